//! The syntax tree. A template is an expression too: its text and containers are constructors.

use crate::diagnostic::Span;
use crate::ir::{Constant, Name};

pub(crate) struct Expression {
    pub span: Span,
    pub(super) kind: Kind,
}

pub(super) enum Kind {
    Constant(Constant),
    /// A string: the text of each part, joined.
    Text(Vec<Expression>),
    Array(Vec<Expression>),
    /// Each key is a constant string or a text.
    Object(Vec<(Expression, Expression)>),
    Call {
        function: Word,
        arguments: Vec<Expression>,
    },
    Path {
        scope: Word,
        steps: Vec<Step>,
    },
}

pub(super) struct Word {
    pub text: Name,
    pub span: Span,
}

pub(super) enum Step {
    Member(Word),
    Element(i64),
    /// `.$`: the value reached so far.
    Whole,
}

impl Expression {
    pub fn is_constant(&self) -> bool {
        matches!(self.kind, Kind::Constant(_))
    }

    /// Whether any path in it starts at the scope of this name.
    pub(super) fn reads(&self, name: &str) -> bool {
        match &self.kind {
            Kind::Constant(_) => false,
            Kind::Text(parts) | Kind::Array(parts) | Kind::Call { arguments: parts, .. } => {
                parts.iter().any(|part| part.reads(name))
            }
            Kind::Object(members) => members.iter().any(|(key, value)| key.reads(name) || value.reads(name)),
            Kind::Path { scope, .. } => *scope.text == *name,
        }
    }
}
