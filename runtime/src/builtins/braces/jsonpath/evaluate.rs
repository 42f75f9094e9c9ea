//! Applies a JSONPath, one step at a time to all the matches so far.

use std::cmp::Ordering;

use super::super::coercion::{decimal, finite};
use super::{Function, JsonPath, Key, Operand, Relation, Step, Test};
use crate::builtins::java::utf16_length;
use crate::{ArrayBuilder, Constant, Fault, Heap, Kinds, Number, Value};

pub(super) struct Evaluator<'a> {
    pub heap: &'a Heap,
    pub root: Value<'a>,
}

impl<'a> Evaluator<'a> {
    /// The value itself while every step is to one value; after any other, the array of matches.
    pub fn path(&self, path: &JsonPath, start: Value<'a>) -> Result<Value<'a>, Fault> {
        let (mut reached, mut is_single) = (start, true);
        for step in &path.steps {
            self.heap.charge(1)?;
            if let (Step::Key(key), true) = (step, is_single) {
                reached = self.child(reached, key);
                continue;
            }
            let single = [reached];
            let sources = if is_single { &single } else { self.heap.elements(reached).unwrap_or_default() };
            let mut matches = ArrayBuilder::new(self.heap);
            sources.iter().try_for_each(|source| self.step(step, *source, &mut matches))?;
            (reached, is_single) = (matches.finish(), false);
        }
        path.function.map_or(Ok(reached), |function| self.function(function, reached))
    }

    fn child(&self, parent: Value<'a>, key: &Key) -> Value<'a> {
        match key {
            Key::Name(name) => self.heap.member(parent, self.heap.string(name)),
            Key::Index(index) => self.heap.element(parent, *index),
        }
    }

    fn children(&self, parent: Value<'a>) -> impl Iterator<Item = Value<'a>> + use<'a> {
        let members = self.heap.members(parent).unwrap_or_default().iter().map(|member| member.value);
        self.heap.elements(parent).unwrap_or_default().iter().copied().chain(members)
    }

    fn keep(&self, value: Value<'a>, matches: &mut ArrayBuilder<'a>) -> Result<(), Fault> {
        if !value.is_absent() {
            matches.push(value);
        }
        self.heap.charge(1)
    }

    fn keep_if(&self, test: &Test, value: Value<'a>, matches: &mut ArrayBuilder<'a>) -> Result<(), Fault> {
        self.keep(if self.holds(test, value)? { value } else { Value::ABSENT }, matches)
    }

    fn step(&self, step: &Step, source: Value<'a>, matches: &mut ArrayBuilder<'a>) -> Result<(), Fault> {
        match step {
            Step::Key(key) => self.keep(self.child(source, key), matches),
            Step::Keys(keys) => keys.iter().try_for_each(|key| self.keep(self.child(source, key), matches)),
            Step::Children => self.children(source).try_for_each(|child| self.keep(child, matches)),
            Step::Slice(from, to) => {
                let elements = self.heap.elements(source).unwrap_or_default();
                let length = elements.len() as i64;
                let offset =
                    |index: i64| (if index < 0 { index + length } else { index }).clamp(0, length) as usize;
                let slice = elements.get(from.map_or(0, offset)..to.map_or(elements.len(), offset));
                slice.unwrap_or_default().iter().try_for_each(|element| self.keep(*element, matches))
            }
            Step::Filter(test) if source.is(Kinds::OBJECT) => self.keep_if(test, source, matches),
            Step::Filter(test) => {
                self.children(source).try_for_each(|child| self.keep_if(test, child, matches))
            }
            Step::Scan(_) if !source.is(Kinds::CONTAINER) => self.heap.charge(1),
            Step::Scan(inner) => self.heap.descend(|| {
                let source = self.heap.expanded(source);
                // The objects in an array are tried when the scan reaches them.
                if source.is(Kinds::OBJECT) || !matches!(**inner, Step::Filter(_)) {
                    self.step(inner, source, matches)?;
                }
                self.children(source).try_for_each(|child| self.step(step, child, matches))
            }),
        }
    }

    fn function(&self, function: Function, subject: Value<'a>) -> Result<Value<'a>, Fault> {
        let numbers = || self.children(subject).filter_map(Value::number).map(Number::to_f64);
        let count = self.heap.count(subject);
        let mean = |total: f64| total / numbers().count() as f64;
        self.heap.charge(count.unwrap_or(0))?;
        finite(match function {
            Function::Length => return Ok(count.map_or(Value::ABSENT, |count| Value::integer(count as i64))),
            _ if subject.is(Kinds::NULLISH) => return Ok(Value::ABSENT),
            _ if !subject.is(Kinds::ARRAY) => return Err(Fault::wrong_type("an array of numbers", subject)),
            _ if numbers().next().is_none() => return Err(Fault::invalid("the path reaches no number")),
            Function::Sum => numbers().sum(),
            Function::Least => numbers().fold(f64::INFINITY, f64::min),
            Function::Greatest => numbers().fold(f64::NEG_INFINITY, f64::max),
            Function::Mean => mean(numbers().sum()),
            Function::Deviation => {
                let (sum, squares): (f64, f64) =
                    (numbers().sum(), numbers().map(|number| number * number).sum());
                let variance = mean(squares) - mean(mean(sum * sum));
                // Rounding can take the variance of equal numbers below zero.
                if variance < 0.0 { 0.0 } else { variance.sqrt() }
            }
        })
    }

    fn holds(&self, test: &Test, current: Value<'a>) -> Result<bool, Fault> {
        self.heap.charge(1)?;
        let first_that_is = |wanted: bool, tests: &[Test]| {
            let mut outcomes = tests.iter().map(|test| self.holds(test, current));
            outcomes.find(|outcome| *outcome != Ok(!wanted)).unwrap_or(Ok(!wanted))
        };
        match test {
            Test::Any(tests) => first_that_is(true, tests),
            Test::All(tests) => first_that_is(false, tests),
            Test::Not(test) => Ok(!self.holds(test, current)?),
            Test::Exists(operand) => {
                let found = self.operand(operand, current)?;
                let lists_matches = matches!(operand, Operand::Current(path) | Operand::Root(path)
                    if path.steps.iter().any(|step| !matches!(step, Step::Key(_))));
                Ok(!(found.is_absent() || lists_matches && found.is_empty()))
            }
            Test::Matches(operand, regex) => {
                let value = self.operand(operand, current)?;
                let text = self.heap.str(value).or(value.spelling().filter(|_| value.is(Kinds::SCALAR)));
                Ok(text.map_or(Ok(false), |text| regex.matches_whole(self.heap, text))?)
            }
            Test::Relation(left, relation, right) => {
                self.related(self.operand(left, current)?, *relation, self.operand(right, current)?)
            }
        }
    }

    fn operand(&self, operand: &Operand, current: Value<'a>) -> Result<Value<'a>, Fault> {
        match operand {
            Operand::Literal(constant) => Ok(self.literal(constant)),
            Operand::Current(path) => self.path(path, current),
            Operand::Root(path) => self.path(path, self.root),
        }
    }

    /// A copy, because a path that came from the data may be dropped before the record is.
    fn literal(&self, constant: &Constant) -> Value<'a> {
        match constant {
            Constant::Boolean(boolean) => Value::boolean(*boolean),
            Constant::Integer(integer) => Value::integer(*integer),
            Constant::Double(double) => Value::double(*double),
            Constant::String(text) => self.heap.string(text),
            Constant::Array(elements) => {
                self.heap.array(elements.iter().map(|element| self.literal(element)))
            }
            _ => Value::NULL,
        }
    }

    /// A number also has an order with a string that holds one.
    fn order(&self, left: Value<'a>, right: Value<'a>) -> Option<Ordering> {
        let number = |value: Value<'a>| value.number().or_else(|| decimal(self.heap.str(value)?));
        self.heap.order(left, right).or_else(|| Some(number(left)?.compare(number(right)?)))
    }

    fn equal(&self, left: Value<'a>, right: Value<'a>) -> Result<bool, Fault> {
        self.heap.charge(1)?;
        match self.order(left, right) {
            Some(order) => Ok(order.is_eq()),
            None => Ok(!left.is_absent() && self.heap.equal(left, right)?),
        }
    }

    fn related(&self, left: Value<'a>, relation: Relation, right: Value<'a>) -> Result<bool, Fault> {
        let ordered = |wanted: fn(Ordering) -> bool| Ok(self.order(left, right).is_some_and(wanted));
        let is_listed = || {
            let mut outcomes =
                self.heap.elements(right).unwrap_or_default().iter().map(|it| self.equal(left, *it));
            outcomes.find(|outcome| *outcome != Ok(false)).unwrap_or(Ok(false))
        };
        match relation {
            Relation::Equal => self.equal(left, right),
            Relation::Unequal => Ok(!self.equal(left, right)?),
            Relation::Less => ordered(Ordering::is_lt),
            Relation::LessOrEqual => ordered(Ordering::is_le),
            Relation::Greater => ordered(Ordering::is_gt),
            Relation::GreaterOrEqual => ordered(Ordering::is_ge),
            Relation::In => is_listed(),
            Relation::NotIn => Ok(!is_listed()?),
            Relation::Size => {
                let size = self.heap.count(left).or_else(|| self.heap.str(left).map(utf16_length));
                size.map_or(Ok(false), |size| self.equal(Value::integer(size as i64), right))
            }
            Relation::Empty => {
                Ok(left.is(Kinds::STRING | Kinds::CONTAINER) && left.is_empty() == right.is(Kinds::TRUE))
            }
        }
    }
}
