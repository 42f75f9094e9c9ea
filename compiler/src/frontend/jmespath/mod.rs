//! JMESPath: the official language and the community's additions, alone in a file or inside a JSON spec.
//!
//! JMESPath has no notion of absence, so absent stands for null throughout, and is turned into null only where the
//! difference could be seen.

mod functions;
mod lexer;
mod library;
mod lower;
mod mistakes;
mod operators;
mod parser;
mod syntax;

use std::ops::Range;

pub(crate) use library::{COLUMN_FUNCTIONS, FUNCTIONS};
use lower::Lowering;
use syntax::Expression;

use super::Session;
use super::json::Text;
use super::lookup::Tables;
use super::registered::Functions;
use crate::diagnostic::{Problem, SourceId, Span};
use crate::ir::{Builder, Id};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Dialect {
    Standard,
    /// Adds LAT's functions, and is strict about the mistakes that would silently load nulls.
    Columns,
}

/// An expression's text, and where it stands.
#[derive(Clone, Copy)]
pub(super) enum Written<'a> {
    Alone(SourceId, &'a str),
    /// In a string of a JSON spec.
    Embedded(&'a Text),
}

impl<'a> Written<'a> {
    fn text(self) -> &'a str {
        match self {
            Self::Alone(_, text) => text,
            Self::Embedded(text) => text,
        }
    }

    fn span(self, bytes: Range<usize>) -> Span {
        match self {
            Self::Alone(source, _) => source.span(bytes),
            Self::Embedded(text) => text.span_of(bytes),
        }
    }
}

pub(super) struct Parsed {
    dialect: Dialect,
    tables: Tables,
    functions: Functions,
    expression: Expression,
    /// The arguments of its calls of `explode_outer`.
    exploded: Vec<Expression>,
}

impl Parsed {
    /// Evaluates the arrays that the expression explodes. Each may be absent, or of a wrong kind.
    pub fn lower_exploded(&self, ir: &mut Builder, record: Id) -> Result<Vec<(Id, Span)>, Problem> {
        let mut lowering = Lowering::new(ir, self, record, &[]);
        self.exploded.iter().map(|array| Ok((lowering.value(array, record)?, array.span))).collect()
    }

    /// Gives whether the value counts as true.
    pub fn lower_condition(&self, ir: &mut Builder, record: Id) -> Result<Id, Problem> {
        Lowering::new(ir, self, record, &[]).condition(&self.expression, record)
    }

    /// Gives a sealed value that is not absent. `elements` has this row's element of each exploded array.
    pub fn lower(&self, ir: &mut Builder, record: Id, elements: &[Id]) -> Result<Id, Problem> {
        let mut lowering = Lowering::new(ir, self, record, elements);
        let value = lowering.value(&self.expression, record)?;
        Ok(lowering.ir.or_null(value))
    }
}

pub(super) fn lower(session: &mut Session, source: SourceId, text: &str, input: Id) -> Result<Id, Problem> {
    let parsed = Parsed::new(Written::Alone(source, text), Dialect::Standard, session)?;
    parsed.lower(&mut session.ir, input, &[])
}
