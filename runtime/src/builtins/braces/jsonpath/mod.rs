//! JSONPath in Jayway's dialect.
//!
//! A path may come from the data, so it is a prepared pattern, like a regex. The front end lowers the constant paths
//! that are only members and indexes to ops.

mod evaluate;
mod parse;

use crate::builtins::{Pattern, PatternRef};
use crate::pattern::regex::Regex;
use crate::{Constant, Fault, Value};

pub struct JsonPath {
    steps: Vec<Step>,
    function: Option<Function>,
}

/// A step to one value.
pub enum Key {
    Name(String),
    /// A negative one counts from the end.
    Index(i64),
}

enum Step {
    Key(Key),
    Keys(Vec<Key>),
    Children,
    Slice(Option<i64>, Option<i64>),
    Filter(Test),
    /// The step, from every depth.
    Scan(Box<Step>),
}

#[derive(Clone, Copy)]
enum Function {
    Length,
    Sum,
    Least,
    Greatest,
    Mean,
    Deviation,
}

enum Test {
    Any(Vec<Test>),
    All(Vec<Test>),
    Not(Box<Test>),
    Exists(Operand),
    Relation(Operand, Relation, Operand),
    Matches(Operand, Box<Regex>),
}

#[derive(Clone, Copy)]
enum Relation {
    Equal,
    Unequal,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    In,
    NotIn,
    Size,
    Empty,
}

enum Operand {
    Literal(Constant),
    Current(JsonPath),
    Root(JsonPath),
}

impl JsonPath {
    /// The steps, if each is a single member or index and no function follows.
    pub fn keys(&self) -> Option<Vec<&Key>> {
        let keys = self.steps.iter().map(|step| if let Step::Key(key) = step { Some(key) } else { None });
        keys.collect::<Option<_>>().filter(|_| self.function.is_none())
    }
}

impl Pattern for JsonPath {
    fn prepare(source: &str) -> Result<Self, Fault> {
        parse::parse(source)
    }
}

builtins! {
    fn query(heap, root: Value<'a>, path: PatternRef<'a, JsonPath>) -> Result<Value<'a>, Fault> {
        evaluate::Evaluator { heap, root }.path(&path, root)
    }
}
