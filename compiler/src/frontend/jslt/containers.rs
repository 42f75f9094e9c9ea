//! Lowers object literals, `*` and `for`.

use remold_runtime::FaultKind;
use remold_runtime::builtins::jslt::operators;

use super::lower::{Lowered, Lowering};
use super::scope::Current;
use super::syntax::{Expression, Loop, Matcher, Object};
use crate::ir::{Constant, Control, Id, Kinds, WriteMode};

impl Lowering<'_> {
    pub fn object(&mut self, Object { lets, pairs, matcher }: &Object) -> Lowered {
        self.with_lets(lets, |this| {
            let literal = pairs.iter().take_while(|(key, _)| key.as_string().is_some()).count();
            let mut members = Vec::new();
            for (key, value) in &pairs[..literal] {
                let value = this.expression(value)?;
                members.extend(key.as_string().map(|name| (name.clone(), this.filtered(value))));
            }
            let object = this.ir.object(members);
            match matcher {
                Some(matcher) => this.matching(matcher, object),
                None => this.with_computed_keys(object, &pairs[literal..]),
            }
        })
    }

    fn with_computed_keys(&mut self, mut object: Id, pairs: &[(Expression, Expression)]) -> Lowered {
        for (key, value) in pairs {
            let value = self.expression(value)?;
            let (name, value) = self.entry(key, value)?;
            let earlier = self.ir.member(object, name);
            let is_new = self.ir.is(earlier, Kinds::ABSENT);
            self.require_at(
                key,
                is_new,
                FaultKind::InvalidValue,
                name,
                "the key {value} appears twice in its object",
            );
            object = self.ir.write(object, &[name], WriteMode::Set, value);
        }
        Ok(self.ir.seal(object))
    }

    /// The key and the value of a member. Both are absent if the value is dropped, and the key is not evaluated.
    fn entry(&mut self, key: &Expression, value: Id) -> Lowered<(Id, Id)> {
        let value = self.filtered(value);
        let is_kept = self.ir.is(value, Kinds::PRESENT);
        let name = |this: &mut Self| {
            let name = this.expression(key)?;
            let is_string = this.ir.is(name, Kinds::STRING);
            this.require_at(
                key,
                is_string,
                FaultKind::InvalidType,
                name,
                "a key must be a string, but this is {kind}",
            );
            Ok(this.ir.keep(name, Kinds::STRING, Id::ABSENT))
        };
        Ok((self.if_else(is_kept, name, |_| Ok(Id::ABSENT))?, value))
    }

    pub fn require_at(
        &mut self,
        place: &Expression,
        condition: Id,
        kind: FaultKind,
        subject: Id,
        message: &str,
    ) {
        let outer = self.ir.at(place.span);
        self.ir.require(condition, kind, subject, message, None);
        self.ir.at(outer);
    }

    /// Adds the matched members to those that are `written`.
    fn matching(&mut self, Matcher { path, excluded, value }: &Matcher, written: Id) -> Lowered {
        let mut matched = match path.first() {
            Some(name) => self.key_of_current(name),
            None => self.current()?,
        };
        for name in path.iter().skip(1) {
            matched = self.ir.field(matched, name.clone());
        }
        let matched = self.ir.keep(matched, Kinds::OBJECT, Id::ABSENT);
        let object = self.for_each(matched, &[written], |this, key, old, object| {
            this.switch(key, excluded, |this, name| {
                if name.is_some() {
                    return Ok(object.to_vec());
                }
                let new = this.with_current(Current::Value(old), |this| this.expression(value))?;
                let new = this.ir.or_null(new);
                Ok(vec![this.ir.write(object[0], &[key], WriteMode::Set, new)])
            })
        })?;
        Ok(self.ir.seal(object[0]))
    }

    /// The array or null that a `for` over `sequence` walks.
    pub fn items(&mut self, sequence: &Expression) -> Lowered {
        let value = self.expression(sequence)?;
        let outer = self.ir.at(sequence.span);
        let items = self.ir.call(&operators::ITEMS, &[value]);
        self.ir.at(outer);
        Ok(items)
    }

    pub fn array_for(&mut self, each: &Loop) -> Lowered {
        let items = self.items(&each.sequence)?;
        let array = self.map(items, |this, _, item| {
            this.iteration(each, Current::Value(item), Id::ABSENT, |this, value| Ok(this.ir.or_null(value)))
        })?;
        Ok(self.ir.seal(array))
    }

    pub fn object_for(&mut self, each: &Loop, key: &Expression) -> Lowered {
        let source = self.expression(&each.sequence)?;
        let is_walkable = self.ir.is(source, !Kinds::SCALAR);
        let message = "expected an array or an object, but found {kind}";
        self.require_at(&each.sequence, is_walkable, FaultKind::InvalidType, source, message);
        let is_object = self.ir.kinds(source).within(Kinds::OBJECT);
        if is_object && key.is_key_of_current("key") {
            let object = self.map(source, |this, key, value| {
                let item = Current::Item { is_member: Id::TRUE, key, value };
                this.iteration(each, item, Id::ABSENT, |this, value| Ok(this.filtered(value)))
            })?;
            return Ok(self.ir.seal(object));
        }
        let is_member = if is_object { Id::TRUE } else { self.ir.is(source, Kinds::OBJECT) };
        let (is_container, empty) =
            (self.ir.is(source, Kinds::CONTAINER), self.ir.constant(Constant::empty_object()));
        let start = self.ir.select(is_container, empty, Id::ABSENT);
        let object = self.for_each(source, &[start], |this, name, value, object| {
            let item = Current::Item { is_member, key: name, value };
            let object = this.iteration(each, item, object[0], |this, value| {
                let (key, value) = this.entry(key, value)?;
                Ok(this.ir.write(object[0], &[key], WriteMode::Set, value))
            })?;
            Ok(vec![object])
        })?;
        Ok(self.ir.seal(object[0]))
    }

    /// The lets, then the test, then the value, which `finish` gets. Gives `skipped` where the test fails.
    fn iteration(
        &mut self,
        each: &Loop,
        item: Current,
        skipped: Id,
        finish: impl FnOnce(&mut Self, Id) -> Lowered,
    ) -> Lowered {
        let body = |this: &mut Self| this.expression(&each.value).and_then(|value| finish(this, value));
        self.with_current(item, |this| {
            this.with_lets(&each.lets, |this| {
                let Some(test) = &each.test else { return body(this) };
                let holds = this.condition(test)?;
                this.if_else(holds, body, |_| Ok(skipped))
            })
        })
    }
}
