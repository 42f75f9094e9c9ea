//! Lowers the infix operators. The case of two numbers is an op; a builtin takes the rest.

use remold_runtime::builtins::core;
use remold_runtime::builtins::jslt::operators;

use super::lower::{Lowered, Lowering};
use super::scope::Current;
use super::syntax::{Expression, Infix, Operation};
use crate::ir::{Comparison, Control, Id, Kinds, Operator, Precision};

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
                _ => self.expression(right).and_then(|right| self.strict(*operator, value, right)),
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

    /// An operator that always evaluates both sides.
    fn strict(&mut self, operator: Infix, left: Id, right: Id) -> Lowered {
        match operator {
            Infix::Equal => Ok(self.equal(left, right)),
            Infix::NotEqual => {
                let equal = self.equal(left, right);
                Ok(self.ir.not(equal))
            }
            Infix::Less => self.ordered(Comparison::Less, left, right),
            Infix::LessOrEqual => self.ordered(Comparison::LessOrEqual, left, right),
            Infix::Greater => self.ordered(Comparison::Less, right, left),
            Infix::GreaterOrEqual => self.ordered(Comparison::LessOrEqual, right, left),
            Infix::Arithmetic(operator) => self.arithmetic(operator, left, right),
            Infix::Pipe | Infix::Or | Infix::And => unreachable!("{operator:?} controls its right side"),
        }
    }

    fn equal(&mut self, left: Id, right: Id) -> Id {
        let may_be_null = |side| self.ir.kinds(side).overlaps(Kinds::NULLISH);
        let (left, right) = match (left, right) {
            (Id::NULL, other) | (other, Id::NULL) => return self.ir.is(other, Kinds::NULLISH),
            _ if may_be_null(left) && may_be_null(right) => (self.or_null(left), self.or_null(right)),
            sides => sides,
        };
        self.ir.compare(Comparison::Equal, left, right)
    }

    /// Numbers are compared as doubles.
    pub fn ordered(&mut self, comparison: Comparison, left: Id, right: Id) -> Lowered {
        let zero = self.ir.constant(0);
        let doubles =
            [left, right].map(|side| self.ir.arithmetic(Operator::Add, Precision::Double, side, zero));
        let [left_fits, right_fits] = doubles.map(|double| self.ir.is(double, Kinds::NUMBER));
        let both_fit = self.ir.and(left_fits, right_fits);
        self.ir.if_else(
            both_fit,
            |ir| Ok(ir.compare(comparison, doubles[0], doubles[1])),
            |ir| {
                let order = ir.call(&operators::ORDER, &[left, right]);
                Ok(ir.compare(comparison, order, zero))
            },
        )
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
