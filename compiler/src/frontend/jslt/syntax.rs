//! The syntax tree of a JSLT file.
//!
//! Chains, runs of operators and `else if` ladders are lists, so the tree is only as deep as the text nests.

use crate::diagnostic::Span;
use crate::frontend::operators::Comparator;
use crate::ir::{Constant, Name, Operator};

pub struct Module {
    pub imports: Vec<Import>,
    pub functions: Vec<Function>,
    pub lets: Vec<Let>,
    /// A file that only defines functions has none.
    pub body: Option<Expression>,
    /// Of the lets and the body.
    pub usage: Usage,
}

pub struct Import {
    pub path: Name,
    pub prefix: Name,
    pub span: Span,
}

pub struct Function {
    pub name: Name,
    pub parameters: Vec<Name>,
    pub body: Block,
    pub usage: Usage,
}

/// What a body refers to outside itself. It may list too much, never too little.
#[derive(Default)]
pub struct Usage {
    pub reads_callers_current: bool,
    pub variables: Vec<Name>,
    pub calls: Vec<CallSite>,
    pub tokens: usize,
}

pub struct CallSite {
    pub name: Name,
    pub span: Span,
    pub arguments: usize,
    /// Whether `.` is still the caller's at this place.
    pub passes_callers_current: bool,
}

pub struct Let {
    pub name: Name,
    pub value: Expression,
}

pub struct Block {
    pub lets: Vec<Let>,
    pub value: Expression,
}

pub struct Expression {
    pub span: Span,
    pub kind: Box<Kind>,
}

pub enum Kind {
    Constant(Constant),
    Current,
    Variable(Name),
    Call(Name, Vec<Expression>),
    Chain(Expression, Vec<(Span, Link)>),
    /// Applied from left to right; tighter operators are inside the operands.
    Operations(Expression, Vec<Operation>),
    If(Vec<(Expression, Block)>, Option<Block>),
    Array(Vec<Expression>),
    Object(Object),
    ArrayFor(Loop),
    /// With the key.
    ObjectFor(Loop, Expression),
}

pub enum Link {
    Key(Name),
    Index(Expression),
    Slice(Option<Expression>, Option<Expression>),
}

pub struct Operation {
    pub operator: Infix,
    /// From the first operand to this one.
    pub span: Span,
    pub right: Expression,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Infix {
    Pipe,
    Or,
    And,
    Compare(Comparator),
    Arithmetic(Operator),
}

pub struct Loop {
    pub sequence: Expression,
    pub lets: Vec<Let>,
    pub value: Expression,
    pub test: Option<Expression>,
}

pub struct Object {
    pub lets: Vec<Let>,
    pub pairs: Vec<(Expression, Expression)>,
    pub matcher: Option<Matcher>,
}

/// `* - a, b : value`
pub struct Matcher {
    /// The keys that lead from `.` to the matched object.
    pub path: Vec<Name>,
    /// The literal's own keys and those after `-`, without repeats.
    pub excluded: Vec<Name>,
    pub value: Expression,
}

impl Expression {
    pub fn new(span: Span, kind: Kind) -> Self {
        Self { span, kind: Box::new(kind) }
    }

    pub fn as_string(&self) -> Option<&Name> {
        if let Kind::Constant(constant) = &*self.kind { constant.as_str() } else { None }
    }

    /// Whether this is exactly `.name`.
    pub fn is_key_of_current(&self, name: &str) -> bool {
        let Kind::Chain(start, links) = &*self.kind else { return false };
        matches!((&*start.kind, &links[..]), (Kind::Current, [(_, Link::Key(key))]) if **key == *name)
    }
}
