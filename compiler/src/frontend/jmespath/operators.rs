//! Lowers comparisons and arithmetic, and the checks of kinds that they share with functions.

use remold_runtime::FaultKind;
use remold_runtime::builtins::jmespath::numbers;

use super::lower::{Lowering, Need};
use super::syntax::{Expression, Operation};
use crate::diagnostic::{Problem, Span};
use crate::frontend::operators::Comparator;
use crate::ir::{Control, Id, Kinds, Operator, Precision};

/// Each kind that can be asked for, with what to try on a value that is not of it.
const EXPECTATIONS: [(Kinds, &str, &str); 4] = [
    (Kinds::NUMBER, "a number", "convert text with to_number(…), and default a missing value with … || `0`"),
    (Kinds::STRING, "a string", "default a missing value with … || '', and convert others with to_string(…)"),
    (
        Kinds::ARRAY,
        "an array",
        "default a missing value with … || `[]`, and wrap a single one with to_array(…)",
    ),
    (Kinds::OBJECT, "an object", "default a missing value with … || `{}`"),
];

impl Lowering<'_> {
    /// Fails the record unless the value is of these `kinds`. `role` ends the phrase "`user` needs a number".
    pub fn expect(
        &mut self,
        (value, span): (Id, Span),
        kinds: Kinds,
        user: &str,
        role: &str,
        hint: Option<&str>,
    ) {
        if self.ir.kinds(value).within(kinds) {
            return;
        }
        let expectations = || EXPECTATIONS.iter().filter(|(expected, ..)| expected.within(kinds));
        let wanted = expectations().map(|(_, name, _)| *name).collect::<Vec<_>>().join(" or ");
        let message = format!("`{user}` needs {wanted} {role}, but found {{value}}");
        let help = hint.or(expectations().next().map(|(.., help)| *help));
        let outer = self.ir.at(span);
        let (fits, shown) = (self.ir.is(value, kinds), self.ir.or_null(value));
        self.ir.require(fits, FaultKind::InvalidType, shown, &message, help);
        self.ir.at(outer);
    }

    pub fn compare(&mut self, comparator: Comparator, sides: [Id; 2], need: Need) -> Result<Id, Problem> {
        comparator.lower(self.ir, sides, |ir, comparison, left, right| {
            let holds = ir.compare(comparison, left, right);
            if need == Need::Truth {
                return Ok(holds);
            }
            let [numbers, strings] = [Kinds::NUMBER, Kinds::STRING].map(|kinds| {
                let [left, right] = sides.map(|side| ir.is(side, kinds));
                ir.and(left, right)
            });
            let have_order = ir.or(numbers, strings);
            Ok(ir.select(have_order, holds, Id::NULL))
        })
    }

    pub fn sign(&mut self, negative: bool, operand: &Expression, current: Id) -> Result<Id, Problem> {
        let operation = Operation::Basic(if negative { Operator::Subtract } else { Operator::Add });
        let operands =
            [self.ir.constant(0), self.value(operand, current)?].map(|value| (value, operand.span));
        self.arithmetic(operation, operation.symbol(), operands, None)
    }

    /// Tests only the result, and looks for the cause if there is none.
    pub fn arithmetic(
        &mut self,
        operation: Operation,
        name: &str,
        operands: [(Id, Span); 2],
        hint: Option<&str>,
    ) -> Result<Id, Problem> {
        let [(left, _), (right, _)] = operands;
        let result = match operation {
            Operation::Basic(operator) => self.ir.arithmetic(operator, Precision::Widening, left, right),
            Operation::FloorDivide => self.ir.call(&numbers::FLOOR_DIVIDE, &[left, right]),
            Operation::Modulo => self.ir.call(&numbers::MODULO, &[left, right]),
        };
        let explain = |this: &mut Self| {
            for operand in operands {
                this.expect(operand, Kinds::NUMBER, name, "as its operand", hint);
            }
            if !matches!(operation, Operation::Basic(Operator::Add | Operator::Subtract | Operator::Multiply))
            {
                let zero = this.ir.constant(0);
                let is_usable = this.compare(Comparator::NotEqual, [right, zero], Need::Truth)?;
                let help = "test the divisor first, as in: b == `0` ? `null` : a / b";
                this.ir.require(
                    is_usable,
                    FaultKind::InvalidValue,
                    left,
                    "cannot divide {value} by zero",
                    Some(help),
                );
            }
            this.ir.fail(
                FaultKind::InvalidValue,
                left,
                &format!("the result of `{name}` is too large"),
                None,
            );
            Ok(Vec::new())
        };
        let succeeded = self.ir.is(result, Kinds::NUMBER);
        self.branch(succeeded, |_| Ok(Vec::new()), explain)?;
        Ok(result)
    }
}
