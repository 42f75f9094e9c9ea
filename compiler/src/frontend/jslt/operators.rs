//! Lowers the infix operators. The case of two numbers is an op; a builtin takes the rest.

use remold_runtime::builtins::core;
use remold_runtime::builtins::jslt::operators;

use super::lower::{Lowered, Lowering};
use super::scope::Current;
use super::syntax::{Expression, Infix, Operation};
use crate::ir::{Builder, Comparison, Control, Id, Kinds, Operator, Precision};

const PLUS: Infix = Infix::Arithmetic(Operator::Add);

impl Lowering<'_> {
    pub fn operations(&mut self, first: &Expression, operations: &[Operation]) -> Lowered {
        let mut value = self.expression(first)?;
        for run in operations.chunk_by(|left, right| left.operator == PLUS && right.operator == PLUS) {
            let Operation { operator, span, right } = &run[0];
            self.ir.at(*span);
            value = match *operator {
                PLUS => self.sum(value, run),
                Infix::Pipe => self.with_current(Current::Value(value), |this| this.expression(right)),
                Infix::Or | Infix::And => self.logical(*operator, value, right),
                Infix::Compare(comparator) => self
                    .expression(right)
                    .and_then(|right| comparator.lower(self.ir, [value, right], ordered)),
                Infix::Arithmetic(operator) => {
                    self.expression(right).and_then(|right| self.arithmetic(operator, value, right))
                }
            }?;
        }
        Ok(value)
    }

    fn logical(&mut self, operator: Infix, left: Id, right: &Expression) -> Lowered {
        let holds = self.truth(left);
        if operator == Infix::Or {
            self.if_else(holds, |_| Ok(Id::TRUE), |this| this.condition(right))
        } else {
            self.if_else(holds, |this| this.condition(right), |_| Ok(Id::FALSE))
        }
    }

    /// From the first operand that is sure to be a string, a run of `+` is one concatenation.
    fn sum(&mut self, mut total: Id, run: &[Operation]) -> Lowered {
        let mut texts = Vec::new();
        for Operation { span, right, .. } in run {
            let right = self.expression(right)?;
            self.ir.at(*span);
            if texts.is_empty()
                && [total, right].iter().any(|side| self.ir.kinds(*side).within(Kinds::STRING))
            {
                texts.push(self.text(total));
            }
            if texts.is_empty() {
                total = self.arithmetic(Operator::Add, total, right)?;
            } else {
                texts.push(self.text(right));
            }
        }
        Ok(if texts.is_empty() { total } else { self.ir.call(&core::CONCATENATE, &texts) })
    }

    fn arithmetic(&mut self, operator: Operator, left: Id, right: Id) -> Lowered {
        let general = match operator {
            Operator::Add => &operators::ADD,
            Operator::Subtract => &operators::SUBTRACT,
            Operator::Multiply => &operators::MULTIPLY,
            Operator::Divide => &operators::DIVIDE,
        };
        let number = self.ir.arithmetic(operator, Precision::Checked, left, right);
        self.or_else(number, |this| Ok(this.ir.call(general, &[left, right])))
    }
}

/// Numbers are compared as doubles.
pub fn ordered(ir: &mut Builder, comparison: Comparison, left: Id, right: Id) -> Lowered {
    let zero = ir.constant(0);
    let doubles = [left, right].map(|side| ir.arithmetic(Operator::Add, Precision::Double, side, zero));
    let [left_fits, right_fits] = doubles.map(|double| ir.is(double, Kinds::NUMBER));
    let both_fit = ir.and(left_fits, right_fits);
    ir.if_else(
        both_fit,
        |ir| Ok(ir.compare(comparison, doubles[0], doubles[1])),
        |ir| {
            let order = ir.call(&operators::ORDER, &[left, right]);
            Ok(ir.compare(comparison, order, zero))
        },
    )
}
