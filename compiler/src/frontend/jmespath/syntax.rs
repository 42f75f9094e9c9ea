//! The syntax tree.
//!
//! Operators that associate to the left are a list of steps, not a nest of nodes, so the tree is as deep as the
//! expression's brackets and projections, however long `a.b.c` or `a || b || c` grows.

use crate::diagnostic::Span;
use crate::frontend::operators::Comparator;
use crate::ir::{Constant, Name, Operator};

pub struct Expression {
    pub span: Span,
    pub head: Head,
    pub head_span: Span,
    pub steps: Vec<Step>,
}

pub enum Head {
    Current,
    Root,
    Field(Name),
    Literal(Constant),
    Variable(Name),
    List(Vec<Expression>),
    Hash(Vec<(Name, Expression)>),
    Call(Call),
    /// The current element of the exploded array with this number.
    Exploded(usize),
    Not(Box<Expression>),
    Sign {
        negative: bool,
        operand: Box<Expression>,
    },
    Let {
        bindings: Vec<(Name, Expression)>,
        body: Box<Expression>,
    },
    Group(Box<Expression>),
}

pub struct Call {
    pub name: Name,
    pub name_span: Span,
    pub span: Span,
    pub arguments: Vec<Argument>,
}

pub struct Argument {
    /// Written with `&`: the function evaluates it for each element.
    pub is_reference: bool,
    pub expression: Expression,
}

/// Something done to the value of all that precedes it.
pub struct Step {
    /// From the start of the expression to the end of this step.
    pub span: Span,
    pub action: Action,
}

pub enum Action {
    /// After `.` or `|`.
    Then(Expression),
    Index(i64),
    Project {
        over: Projected,
        each: Expression,
    },
    Or(Expression),
    And(Expression),
    Compare(Comparator, Expression),
    /// `hint` is what to say if this may be a name with a hyphen.
    Arithmetic {
        operation: Operation,
        right: Expression,
        hint: Option<String>,
    },
    Choose {
        then: Box<Expression>,
        otherwise: Expression,
    },
}

pub enum Projected {
    Elements,
    Values,
    Flattened,
    Slice { start: Option<i64>, stop: Option<i64>, step: i64 },
    Filtered(Box<Expression>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    Basic(Operator),
    FloorDivide,
    Modulo,
}

impl Operation {
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Basic(Operator::Add) => "+",
            Self::Basic(Operator::Subtract) => "-",
            Self::Basic(Operator::Multiply) => "*",
            Self::Basic(Operator::Divide) => "/",
            Self::FloorDivide => "//",
            Self::Modulo => "%",
        }
    }
}
