//! The ops behind the functions in `natives`.

use remold_runtime::builtins::braces::jsonpath::{self, JsonPath, Key};
use remold_runtime::builtins::braces::regexes::{self, Flagged};
use remold_runtime::builtins::braces::{coercion, json};
use remold_runtime::builtins::{Builtin, Pattern};
use remold_runtime::{FaultKind, Number};

use super::lower::{Lowering, Operand};
use crate::diagnostic::{Problem, Span};
use crate::ir::{Builder, Comparison, Constant, Id, Kinds, Operator, Precision};

impl Lowering<'_> {
    pub(super) fn logic(&mut self, operands: &[Operand], combine: fn(&mut Builder, Id, Id) -> Id) -> Id {
        let first = self.condition(operands[0]);
        operands[1..].iter().fold(first, |left, operand| {
            let right = self.condition(*operand);
            combine(self.ir(), left, right)
        })
    }

    pub(super) fn first_case(&mut self, default: Operand, cases: &[Operand]) -> Id {
        cases.rchunks(2).fold(default.value, |otherwise, case| {
            let condition = self.condition(case[0]);
            self.ir().select(condition, case[1].value, otherwise)
        })
    }

    pub(super) fn order(&mut self, operands: &[Operand], comparison: Comparison, reversed: bool) -> Id {
        let [left, right] = [0, 1].map(|side| self.number(&coercion::AS_NUMBER_OR_NULL, operands[side]));
        let ((low, high), ir) = (if reversed { (right, left) } else { (left, right) }, self.ir());
        let (by_value, mut by_null) = (ir.compare(comparison, low, high), ir.is(low, Kinds::NULLISH));
        if comparison == Comparison::Less {
            let is_number = ir.is(high, Kinds::NUMBER);
            by_null = ir.and(by_null, is_number);
        }
        ir.or(by_value, by_null)
    }

    /// A constant fraction is parsed now.
    fn number(&mut self, coercion: &'static Builtin, operand: Operand) -> Id {
        if let Some(Constant::Number(spelling)) = self.ir().constant_of(operand.value)
            && spelling.contains('.')
            && let Some(double) =
                Number::parse(spelling).map(Number::to_f64).filter(|double| double.is_finite())
        {
            return self.ir().constant(Constant::Double(double));
        }
        self.coerced(coercion, operand)
    }

    /// An overflow makes every later result absent, so one check at the end is enough.
    fn fold_numbers(&mut self, operator: Operator, numbers: &[Id]) -> Id {
        let ir = self.ir();
        let (operator, rest) = match &numbers[1..] {
            [] => (Operator::Multiply, &[ir.constant(Constant::Double(1.0))][..]),
            rest => (operator, rest),
        };
        let result = rest
            .iter()
            .fold(numbers[0], |left, right| ir.arithmetic(operator, Precision::Double, left, *right));
        let is_finite = ir.is(result, Kinds::NUMBER);
        let help = (operator == Operator::Divide).then_some("is the divisor zero?");
        ir.require(is_finite, FaultKind::InvalidValue, Id::NULL, coercion::NOT_FINITE, help);
        result
    }

    pub(super) fn compute(&mut self, operator: Operator, operands: &[Operand]) -> Id {
        let numbers: Vec<_> =
            operands.iter().map(|operand| self.number(&coercion::AS_NUMBER, *operand)).collect();
        self.fold_numbers(operator, &numbers)
    }

    pub(super) fn extreme(&mut self, operands: &[Operand], greatest: bool) -> Id {
        let [left, right] = [0, 1].map(|side| self.number(&coercion::AS_NUMBER, operands[side]));
        let rises = self.ir().compare(Comparison::Less, left, right);
        let (if_rises, otherwise) = if greatest { (right, left) } else { (left, right) };
        let chosen = self.ir().select(rises, if_rises, otherwise);
        self.fold_numbers(Operator::Multiply, &[chosen])
    }

    /// Adding to zero, or subtracting from it, also clears the sign of `-0.0`.
    pub(super) fn absolute(&mut self, operand: Operand) -> Id {
        let (number, zero) =
            (self.number(&coercion::AS_NUMBER, operand), self.ir().constant(Constant::Double(0.0)));
        let (kept, ir) = (self.fold_numbers(Operator::Add, &[zero, number]), self.ir());
        let negated = ir.arithmetic(Operator::Subtract, Precision::Double, zero, kept);
        let is_negative = ir.compare(Comparison::Less, kept, zero);
        ir.select(is_negative, negated, kept)
    }

    pub(super) fn all_matches(&mut self, operands: &[Operand]) -> Result<Id, Problem> {
        let (regex, flag) =
            (operands[1], operands.get(2).copied().unwrap_or(Operand { value: Id::NULL, ..operands[1] }));
        let separator = Operand { value: self.ir().constant(Flagged::SEPARATOR), ..regex };
        let parts = [regex, separator, flag].map(|part| Operand { value: self.text(part), ..part });
        let value = match parts.iter().map(|part| self.constant_text(part.value)).collect::<Option<Vec<_>>>()
        {
            Some(texts) => self.ir().constant(texts.concat().as_str()),
            None => self.joined(&parts),
        };
        let span = Span { end: flag.span.end, ..regex.span };
        self.call_builtin(&regexes::ALL_MATCHES, &[operands[0], Operand { value, span }])
    }

    pub(super) fn query(&mut self, subject: Operand, path: Operand) -> Result<Id, Problem> {
        let root = self.coerced(&json::PARSE_IF_JSON, subject);
        let constant = self.constant_text(path.value).and_then(|source| JsonPath::prepare(&source).ok());
        let Some(keys) = constant.as_ref().and_then(JsonPath::keys) else {
            return self.call_builtin(&jsonpath::QUERY, &[Operand { value: root, ..subject }, path]);
        };
        Ok(keys.into_iter().fold(root, |value, key| match key {
            Key::Name(name) => self.ir().field(value, name.as_str()),
            Key::Index(index) => self.element(value, *index),
        }))
    }

    pub(super) fn on_file(&mut self, builtin: &'static Builtin, name: Operand) -> Result<Id, Problem> {
        let directory = self.session.access.files_directory.as_ref().ok_or_else(|| {
            Problem::new(name.span, "this spec may not look at files").help(
                "name the one directory that it may see, with --files-dir or `Compiler::files_directory`",
            )
        })?;
        let unusable =
            |reason: &str| Problem::new(name.span, format!("cannot use `{}`: {reason}", directory.display()));
        let canonical = directory.canonicalize().map_err(|error| unusable(&error.to_string()))?;
        let text = canonical.to_str().ok_or_else(|| unusable("its path is not UTF-8"))?;
        let directory = self.ir().constant(text);
        Ok(self.ir().call(builtin, &[directory, name.value]))
    }
}
