//! Lowers expressions: chains, conditions, and the conversions that all the other parts use.

use foldhash::HashMap;
use remold_runtime::builtins::jslt::{operators, strings};

use super::link::{Callee, Global, Program};
use super::scope::{Frame, Shared};
use super::syntax::{Block, Expression, Kind, Link};
use crate::diagnostic::{Problem, Span};
use crate::ir::{Builder, Comparison, Control, FunctionId, Id, Kinds};

/// The most arms of an `else if` ladder whose regions nest. Longer ladders run in sequence.
const NESTED_ARMS: usize = 3;

pub type Lowered<T = Id> = Result<T, Problem>;

pub struct Lowering<'a> {
    pub ir: &'a mut Builder,
    pub program: &'a Program,
    pub frame: Frame,
    pub globals: HashMap<Global, Shared>,
    /// The IR function of each routine that is invoked, and those whose bodies are still to be lowered.
    pub functions: HashMap<usize, FunctionId>,
    pub undefined: Vec<(usize, FunctionId)>,
}

impl Control for Lowering<'_> {
    fn ir(&mut self) -> &mut Builder {
        self.ir
    }
}

impl<'a> Lowering<'a> {
    pub fn new(ir: &'a mut Builder, program: &'a Program) -> Self {
        let (globals, functions, undefined) = Default::default();
        Self { ir, program, frame: Frame::new(0, Id::ABSENT), globals, functions, undefined }
    }

    pub fn expression(&mut self, expression: &Expression) -> Lowered {
        let outer = self.ir.at(expression.span);
        let value = match &*expression.kind {
            Kind::Constant(constant) => Ok(self.ir.constant(constant.clone())),
            Kind::Current => self.current(),
            Kind::Variable(name) => Ok(self.variable(name)),
            Kind::Call(name, arguments) => self.call(name, arguments),
            Kind::Chain(start, links) => self.chain(start, links),
            Kind::Operations(first, operations) => self.operations(first, operations),
            Kind::If(arms, otherwise) if arms.len() <= NESTED_ARMS => {
                self.nested_arms(arms, otherwise.as_ref())
            }
            Kind::If(arms, otherwise) => self.sequential_arms(arms, otherwise.as_ref()),
            Kind::Array(elements) => self.expressions(elements).map(|elements| self.ir.array(&elements)),
            Kind::Object(object) => self.object(object),
            Kind::ArrayFor(each) => self.array_for(each),
            Kind::ObjectFor(each, key) => self.object_for(each, key),
        };
        self.ir.at(outer);
        value
    }

    pub fn expressions(&mut self, expressions: &[Expression]) -> Lowered<Vec<Id>> {
        let mut values = Vec::new();
        for expression in expressions {
            values.push(self.expression(expression)?);
        }
        Ok(values)
    }

    fn call(&mut self, name: &str, arguments: &[Expression]) -> Lowered {
        match self.program.callee(self.frame.file, name).expect("linking checked every call") {
            Callee::Builtin(function) => function.lower(self, arguments),
            Callee::Registered(function) => {
                self.expressions(arguments).map(|values| function.lower(self.ir, &values))
            }
            Callee::Routine(routine) => {
                let arguments = self.expressions(arguments)?;
                self.call_routine(routine, arguments)
            }
        }
    }

    fn chain(&mut self, start: &Expression, links: &[(Span, Link)]) -> Lowered {
        let (mut value, links) = match (&*start.kind, links) {
            (Kind::Current, [(_, Link::Key(name)), rest @ ..]) => (self.key_of_current(name), rest),
            _ => (self.expression(start)?, links),
        };
        for (span, link) in links {
            self.ir.at(*span);
            value = match link {
                Link::Key(name) => self.ir.field(value, name.clone()),
                Link::Index(index) => self.index(value, index)?,
                Link::Slice(start, end) => self.slice(value, start.as_ref(), end.as_ref())?,
            };
        }
        Ok(value)
    }

    fn index(&mut self, sequence: Id, index: &Expression) -> Lowered {
        let index = self.subscript(sequence, index)?;
        let is_string = self.ir.is(sequence, Kinds::STRING);
        self.ir.if_else(
            is_string,
            |ir| Ok(ir.call(&operators::CHARACTER_AT, &[sequence, index])),
            |ir| Ok(ir.element(sequence, index)),
        )
    }

    fn slice(&mut self, sequence: Id, start: Option<&Expression>, end: Option<&Expression>) -> Lowered {
        let mut bound = |bound: Option<&Expression>, default: i64| match bound {
            Some(bound) => self.subscript(sequence, bound),
            None => Ok(self.ir.constant(default)),
        };
        let arguments = [sequence, bound(start, 0)?, bound(end, i64::MAX)?];
        Ok(self.ir.call(&operators::SLICE, &arguments))
    }

    /// An index, which is evaluated only if there is something to index.
    fn subscript(&mut self, sequence: Id, index: &Expression) -> Lowered {
        if let Kind::Constant(constant) = &*index.kind
            && constant.kinds() == Kinds::INDEX
        {
            return self.expression(index);
        }
        let is_sequence = self.ir.is(sequence, Kinds::ARRAY | Kinds::STRING);
        let evaluated = |this: &mut Self| {
            let index = this.expression(index)?;
            Ok(this.ir.call(&operators::SUBSCRIPT, &[index]))
        };
        self.if_else(is_sequence, evaluated, |this| Ok(this.ir.constant(0)))
    }

    fn nested_arms(&mut self, arms: &[(Expression, Block)], otherwise: Option<&Block>) -> Lowered {
        let [(test, then), rest @ ..] = arms else {
            return otherwise.map_or(Ok(Id::ABSENT), |block| self.block(block));
        };
        let holds = self.condition(test)?;
        self.if_else(holds, |this| this.block(then), |this| this.nested_arms(rest, otherwise))
    }

    /// The result is absent until an arm is taken.
    fn sequential_arms(&mut self, arms: &[(Expression, Block)], otherwise: Option<&Block>) -> Lowered {
        let mut result = Id::ABSENT;
        for (test, then) in arms {
            result = self.or_else(result, |this| {
                let holds = this.condition(test)?;
                this.if_else(
                    holds,
                    |this| this.block(then).map(|value| this.ir.or_null(value)),
                    |_| Ok(Id::ABSENT),
                )
            })?;
        }
        self.or_else(result, |this| this.nested_arms(&[], otherwise))
    }

    /// `value`, unless it is absent.
    pub fn or_else(&mut self, value: Id, otherwise: impl FnOnce(&mut Self) -> Lowered) -> Lowered {
        let is_present = self.ir.is(value, Kinds::PRESENT);
        self.if_else(is_present, |_| Ok(value), otherwise)
    }

    /// Gives `for_null` if any of `values` is null.
    pub fn unless_null(
        &mut self,
        values: &[Id],
        for_null: Id,
        body: impl FnOnce(&mut Self) -> Lowered,
    ) -> Lowered {
        let tests: Vec<_> = values.iter().map(|value| self.ir.is(*value, !Kinds::NULLISH)).collect();
        match tests.into_iter().reduce(|all, next| self.ir.and(all, next)) {
            Some(has_all) => self.if_else(has_all, body, |_| Ok(for_null)),
            None => body(self),
        }
    }

    pub fn condition(&mut self, test: &Expression) -> Lowered {
        self.expression(test).map(|value| self.truth(value))
    }

    /// Whether `value` is none of false, null, zero, `""`, `[]` and `{}`.
    pub fn truth(&mut self, value: Id) -> Id {
        if self.ir.kinds(value).within(Kinds::FLAG) {
            return value;
        }
        let zero = self.ir.constant(0);
        let is_zero = self.ir.compare(Comparison::Equal, value, zero);
        let (is_off, is_empty) = (self.ir.is(value, Kinds::NULLISH | Kinds::FALSE), self.ir.is_empty(value));
        let is_false = self.ir.or(is_off, is_empty);
        let is_false = self.ir.or(is_false, is_zero);
        self.ir.not(is_false)
    }

    /// Absent in place of null, `[]` and `{}`, which objects and `fallback` drop.
    pub fn filtered(&mut self, value: Id) -> Id {
        let kinds = self.ir.kinds(value);
        if kinds.within(Kinds::SCALAR | Kinds::ABSENT) {
            return value;
        }
        // Most values are scalars, which one test settles.
        let is_suspect = self.ir.is(value, Kinds::NULL | Kinds::CONTAINER);
        let suspect = |ir: &mut Builder| {
            let (is_null, is_empty) = (ir.is(value, Kinds::NULL), ir.is_empty(value));
            let is_dropped = ir.or(is_null, is_empty);
            Ok(ir.select(is_dropped, Id::ABSENT, value))
        };
        self.ir.if_else(is_suspect, suspect, |_| Ok(value)).expect("neither side fails")
    }

    /// As by `string`. A constant string stays one, so that it can be prepared as a pattern.
    pub fn text(&mut self, value: Id) -> Id {
        if self.ir.kinds(value).within(Kinds::STRING) {
            value
        } else {
            self.ir.call(&strings::STRING, &[value])
        }
    }
}
