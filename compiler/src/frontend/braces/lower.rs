//! Lowers expressions, and the coercions that the language applies to their values.

use remold_runtime::builtins::braces::coercion;
use remold_runtime::builtins::{Builtin, core};

use super::Scopes;
use super::syntax::{Expression, Kind};
use crate::diagnostic::{Problem, Span};
use crate::frontend::Session;
use crate::ir::{Builder, Constant, Id, Kinds, WriteMode};

pub(crate) struct Lowering<'a> {
    pub(super) session: &'a mut Session,
    pub(super) scopes: &'a Scopes,
}

/// An expression's value, and where it is written.
#[derive(Clone, Copy)]
pub(super) struct Operand {
    pub value: Id,
    pub span: Span,
}

impl<'a> Lowering<'a> {
    pub fn new(session: &'a mut Session, scopes: &'a Scopes) -> Self {
        Self { session, scopes }
    }

    /// The value, never absent.
    pub fn stored(&mut self, expression: &Expression) -> Result<Id, Problem> {
        let operand = self.operand(expression)?;
        Ok(self.ir().or_null(operand.value))
    }

    /// The value's text.
    pub fn key(&mut self, expression: &Expression) -> Result<Id, Problem> {
        self.operand(expression).map(|operand| self.text(operand))
    }

    /// The value as a condition.
    pub fn test(&mut self, expression: &Expression) -> Result<Id, Problem> {
        self.operand(expression).map(|operand| self.condition(operand))
    }

    pub(super) fn ir(&mut self) -> &mut Builder {
        &mut self.session.ir
    }

    fn operand(&mut self, expression: &Expression) -> Result<Operand, Problem> {
        let span = expression.span;
        let outer = self.ir().at(span);
        let value = match &expression.kind {
            Kind::Constant(constant) => self.ir().constant(constant.clone()),
            Kind::Text(parts) => self.operands(parts).map(|parts| self.joined(&parts))?,
            Kind::Array(elements) => {
                let elements: Vec<_> = self.operands(elements)?.iter().map(|element| element.value).collect();
                self.ir().array(&elements)
            }
            Kind::Object(members) => self.object(members)?,
            Kind::Call { function, arguments } => self.call(function, arguments, span)?,
            Kind::Path { scope, steps } => self.path(scope, steps)?,
        };
        self.ir().at(outer);
        Ok(Operand { value, span })
    }

    pub(super) fn operands(&mut self, expressions: &[Expression]) -> Result<Vec<Operand>, Problem> {
        let mut operands = Vec::new();
        for expression in expressions {
            operands.push(self.operand(expression)?);
        }
        Ok(operands)
    }

    /// From the first computed key on, members are written one by one.
    fn object(&mut self, members: &[(Expression, Expression)]) -> Result<Id, Problem> {
        let (mut fixed, mut written) = (Vec::new(), Vec::new());
        for (key, value) in members {
            match &key.kind {
                Kind::Constant(Constant::String(name)) if written.is_empty() => {
                    fixed.push((name.clone(), self.stored(value)?));
                }
                _ => written.push((self.key(key)?, self.stored(value)?)),
            }
        }
        let ir = self.ir();
        let object = ir.object(fixed);
        if written.is_empty() {
            return Ok(object);
        }
        let draft = written
            .iter()
            .fold(object, |draft, (key, value)| ir.write(draft, &[*key], WriteMode::Set, *value));
        Ok(ir.seal(draft))
    }

    pub(super) fn element(&mut self, array: Id, index: i64) -> Id {
        let index = self.ir().constant(index);
        self.ir().element(array, index)
    }

    /// Applies a coercion, so that its failure points at the operand.
    pub(super) fn coerced(&mut self, coercion: &'static Builtin, operand: Operand) -> Id {
        if self.ir().kinds(operand.value).within(coercion.keeps) {
            return operand.value;
        }
        let outer = self.ir().at(operand.span);
        let value = self.ir().call(coercion, &[operand.value]);
        self.ir().at(outer);
        value
    }

    pub(super) fn condition(&mut self, operand: Operand) -> Id {
        self.coerced(&coercion::AS_CONDITION, operand)
    }

    pub(super) fn text(&mut self, operand: Operand) -> Id {
        let (text, empty) = (self.coerced(&coercion::AS_TEXT, operand), self.ir().constant(""));
        self.ir().keep_or(text, Kinds::STRING, empty)
    }

    pub(super) fn joined(&mut self, parts: &[Operand]) -> Id {
        if let [only] = parts {
            return self.text(*only);
        }
        let texts: Vec<_> = parts.iter().map(|part| self.coerced(&coercion::AS_TEXT, *part)).collect();
        self.ir().call(&core::CONCATENATE, &texts)
    }
}
