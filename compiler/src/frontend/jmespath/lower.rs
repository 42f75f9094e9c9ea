//! Lowers paths, projections, multi-selects and logic.

use foldhash::HashMap;
use remold_runtime::builtins::{collections, jmespath};

use super::syntax::{Action, Expression, Head, Projected};
use super::{Dialect, Parsed, Tables};
use crate::diagnostic::{Problem, Span};
use crate::frontend::registered::Functions;
use crate::ir::{Builder, Constant, Control, Id, Kinds, Name};

pub(super) struct Lowering<'a> {
    pub ir: &'a mut Builder,
    pub dialect: Dialect,
    pub tables: &'a Tables,
    pub functions: &'a Functions,
    root: Id,
    exploded: &'a [Id],
    /// The bindings of each name, innermost last.
    variables: HashMap<Name, Vec<Id>>,
}

impl Control for Lowering<'_> {
    fn ir(&mut self) -> &mut Builder {
        self.ir
    }
}

/// What the user of a result looks at.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Need {
    Value,
    /// Any value that is as true or as false will do.
    Truth,
}

impl<'a> Lowering<'a> {
    pub fn new(
        ir: &'a mut Builder,
        Parsed { dialect, tables, functions, .. }: &'a Parsed,
        root: Id,
        exploded: &'a [Id],
    ) -> Self {
        Self { ir, dialect: *dialect, tables, functions, root, exploded, variables: HashMap::default() }
    }

    pub fn value(&mut self, expression: &Expression, current: Id) -> Result<Id, Problem> {
        self.expression(expression, current, Need::Value)
    }

    pub fn condition(&mut self, expression: &Expression, current: Id) -> Result<Id, Problem> {
        let value = self.expression(expression, current, Need::Truth)?;
        Ok(self.truth(value))
    }

    fn truth(&mut self, value: Id) -> Id {
        if self.ir.kinds(value).within(Kinds::FLAG) {
            return value;
        }
        let (negative, empty) = (self.ir.is(value, Kinds::NULLISH | Kinds::FALSE), self.ir.is_empty(value));
        let is_false = self.ir.or(negative, empty);
        self.ir.not(is_false)
    }

    fn expression(&mut self, expression: &Expression, current: Id, need: Need) -> Result<Id, Problem> {
        // What a step must give depends on those after it.
        let mut needs = vec![need];
        for step in expression.steps.iter().rev() {
            needs.push(match step.action {
                Action::Or(_) | Action::And(_) => needs[needs.len() - 1],
                Action::Choose { .. } => Need::Truth,
                _ => Need::Value,
            });
        }
        let outer = self.ir.at(expression.head_span);
        let mut left_span = expression.head_span;
        let mut value = self.head(&expression.head, left_span, current, needs.pop().unwrap_or(need))?;
        for (step, need) in expression.steps.iter().zip(needs.into_iter().rev()) {
            self.ir.at(step.span);
            value = self.action(&step.action, (value, left_span), current, need)?;
            left_span = step.span;
        }
        self.ir.at(outer);
        Ok(value)
    }

    fn head(&mut self, head: &Head, span: Span, current: Id, need: Need) -> Result<Id, Problem> {
        match head {
            Head::Current => Ok(current),
            Head::Root => Ok(self.root),
            Head::Field(name) => Ok(self.ir.field(current, name.clone())),
            Head::Literal(constant) => Ok(self.ir.constant(constant.clone())),
            Head::Variable(name) => self.variable(name, span),
            Head::List(items) => self.unless_null(current, |this| {
                let values: Vec<_> =
                    items.iter().map(|item| this.value(item, current)).collect::<Result<_, _>>()?;
                Ok(this.ir.array(&values))
            }),
            Head::Hash(members) => self.unless_null(current, |this| {
                let mut values = Vec::new();
                for (name, member) in members {
                    let value = this.value(member, current)?;
                    values.push((name.clone(), this.ir.or_null(value)));
                }
                Ok(this.ir.object(values))
            }),
            Head::Call(call) => self.call(call, current),
            Head::Exploded(number) => self.exploded(*number, span, current),
            Head::Not(operand) => self.condition(operand, current).map(|holds| self.ir.not(holds)),
            Head::Sign { negative, operand } => self.sign(*negative, operand, current),
            Head::Let { bindings, body } => self.bind(bindings, body, current, need),
            Head::Group(inner) => self.expression(inner, current, need),
        }
    }

    /// Null if `subject` is; otherwise what `build` gives.
    pub fn unless_null(
        &mut self,
        subject: Id,
        build: impl FnOnce(&mut Self) -> Result<Id, Problem>,
    ) -> Result<Id, Problem> {
        if !self.ir.kinds(subject).overlaps(Kinds::NULLISH) {
            return build(self);
        }
        let is_something = self.ir.is(subject, !Kinds::NULLISH);
        self.if_else(is_something, build, |_| Ok(Id::NULL))
    }

    fn variable(&self, name: &str, span: Span) -> Result<Id, Problem> {
        self.variables.get(name).and_then(|bindings| bindings.last().copied()).ok_or_else(|| {
            Problem::new(span, format!("the variable `{name}` is not defined here")).help(format!(
                "bind it with `let {name} = … in …`; the record's member is `$.{}`",
                &name[1..]
            ))
        })
    }

    fn bind(
        &mut self,
        bindings: &[(Name, Expression)],
        body: &Expression,
        current: Id,
        need: Need,
    ) -> Result<Id, Problem> {
        let values: Vec<_> =
            bindings.iter().map(|(_, bound)| self.value(bound, current)).collect::<Result<_, _>>()?;
        for ((name, _), value) in bindings.iter().zip(values) {
            self.variables.entry(name.clone()).or_default().push(value);
        }
        let result = self.expression(body, current, need)?;
        for (name, _) in bindings {
            self.variables.get_mut(name).and_then(Vec::pop);
        }
        Ok(result)
    }

    fn exploded(&self, number: usize, span: Span, current: Id) -> Result<Id, Problem> {
        if current != self.root {
            return Err(Problem::new(
                span,
                "an explode cannot follow a dot or a pipe, or stand in a projection",
            )
            .help("move the path into its argument, as in `explode_outer(order.lines[*].sku)`"));
        }
        let misplaced = || Problem::new(span, "an explode cannot stand in a filter or in another explode");
        self.exploded.get(number).copied().ok_or_else(misplaced)
    }

    fn action(&mut self, action: &Action, left: (Id, Span), current: Id, need: Need) -> Result<Id, Problem> {
        let (value, _) = left;
        match action {
            Action::Then(next) => self.expression(next, value, need),
            Action::Index(index) => {
                let index = self.ir.constant(*index);
                Ok(self.ir.element(value, index))
            }
            Action::Project { over, each } => self.project(value, over, each),
            Action::Or(right) | Action::And(right) => {
                let (holds, is_or) = (self.truth(value), matches!(action, Action::Or(_)));
                let settled = if need == Need::Truth { self.ir.constant(is_or) } else { value };
                let undecided = if is_or { self.ir.not(holds) } else { holds };
                let right = |this: &mut Self| match need {
                    Need::Value => this.value(right, current),
                    Need::Truth => this.condition(right, current),
                };
                self.if_else(undecided, right, |_| Ok(settled))
            }
            Action::Compare(comparator, right) => {
                self.value(right, current).and_then(|right| self.compare(*comparator, [value, right], need))
            }
            Action::Arithmetic { operation, right, hint } => {
                let right = (self.value(right, current)?, right.span);
                self.arithmetic(*operation, operation.symbol(), [left, right], hint.as_deref())
            }
            Action::Choose { then, otherwise } => {
                let holds = self.truth(value);
                self.if_else(
                    holds,
                    |this| this.expression(then, current, need),
                    |this| this.expression(otherwise, current, need),
                )
            }
        }
    }

    fn project(&mut self, subject: Id, over: &Projected, each: &Expression) -> Result<Id, Problem> {
        let array = match over {
            Projected::Elements | Projected::Filtered(_) => self.ir.keep(subject, Kinds::ARRAY, Id::ABSENT),
            Projected::Flattened => self.ir.call(&collections::FLATTEN_ONCE, &[subject]),
            Projected::Values => {
                let is_object = self.ir.is(subject, Kinds::OBJECT);
                self.if_else(
                    is_object,
                    |this| Ok(this.ir.call(&collections::VALUES, &[subject])),
                    |_| Ok(Id::ABSENT),
                )?
            }
            Projected::Slice { start, stop, step } => {
                let [start, stop, step] = [*start, *stop, Some(*step)]
                    .map(|bound| self.ir.constant(bound.map_or(Constant::Absent, Constant::Integer)));
                self.ir.call(&jmespath::collections::SLICE, &[subject, step, start, stop])
            }
        };
        let projected = self.map(array, |this, _, element| {
            let result = |this: &mut Self| {
                this.value(each, element).map(|value| this.ir.keep(value, !Kinds::NULLISH, Id::ABSENT))
            };
            let Projected::Filtered(condition) = over else { return result(this) };
            let holds = this.condition(condition, element)?;
            this.if_else(holds, result, |_| Ok(Id::ABSENT))
        })?;
        let projected = self.ir.seal(projected);
        if !matches!(over, Projected::Slice { .. }) {
            return Ok(projected);
        }
        // A substring comes as an array of one, so that `each` is lowered once for both kinds.
        let (is_string, zero) = (self.ir.is(subject, Kinds::STRING), self.ir.constant(0));
        let only = self.ir.element(projected, zero);
        Ok(self.ir.select(is_string, only, projected))
    }
}
