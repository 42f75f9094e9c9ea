//! Slicing and reshaping arrays and objects.

use super::{bounds, substring, wrong_part};
use crate::builtins::collections::NEW_ARRAY;
use crate::builtins::measure::Unit;
use crate::builtins::{Elements, Members};
use crate::{Fault, Kinds, ObjectBuilder, Tag, Value};

const NEW_OBJECT: Kinds = Kinds::of(&[Tag::Object]);

builtins! {
    /// The slice of an array; for a string, an array of its one substring; otherwise absent. `step` is not 0.
    #[is(returning(NEW_ARRAY.or(Kinds::ABSENT)))]
    fn slice(heap, subject: Value<'a>, step: i64, start: Option<i64>, stop: Option<i64>) -> Option<Value<'a>> {
        let (backwards, stride) = (step < 0, usize::try_from(step.unsigned_abs()).unwrap_or(usize::MAX));
        if let Some(elements) = heap.elements(subject) {
            let within = elements[bounds(elements.len(), start, stop, backwards)].iter().copied();
            return Some(if backwards { heap.array(within.rev().step_by(stride)) } else { heap.array(within.step_by(stride)) });
        }
        let text = heap.str(subject)?;
        let within = substring(text, bounds(Unit::CodePoint.count(text), start, stop, backwards));
        Some(heap.array([match step {
            1 => heap.string(within),
            2.. => heap.build_string(|out| out.extend(within.chars().step_by(stride))),
            _ => heap.build_string(|out| out.extend(within.chars().rev().step_by(stride))),
        }]))
    }

    /// Reverses a string or an array.
    #[is(returning(Kinds::of(&[Tag::String, Tag::Array])))]
    fn reverse(heap, subject: Value<'a>) -> Value<'a> {
        match heap.str(subject) {
            Some(text) => heap.build_string(|out| out.extend(text.chars().rev())),
            None => heap.array(heap.elements(subject).unwrap_or_default().iter().rev().copied()),
        }
    }

    /// The members of all the objects. A later value replaces an earlier one in its place; nothing is merged deeply.
    #[name(jmespath = "merge")]
    #[example(jmespath, r#"merge(`{"a": 1, "b": 2}`, `{"c": 3, "a": null}`)"# => r#"{"a":null,"b":2,"c":3}"#)]
    #[is(returning(NEW_OBJECT))]
    fn merge(heap, first: Members<'a>, others: &[Value<'a>]) -> Result<Value<'a>, Fault> {
        let mut merged = ObjectBuilder::with_capacity(heap, first.0.len() + 4);
        first.0.iter().for_each(|member| merged.insert(member.key(), member.value));
        for (number, other) in (2..).zip(others) {
            let members = heap.members(*other).ok_or_else(|| {
                let need = format!("`merge` needs an object as argument {number}");
                wrong_part(heap, &need, *other, "default a missing value with … || `{}`")
            })?;
            heap.charge(members.len())?;
            members.iter().for_each(|member| merged.insert(member.key(), member.value));
        }
        Ok(merged.finish())
    }

    /// The members of `object` as pairs of a key and a value.
    #[name(jmespath = "items")]
    #[example(jmespath, r#"items(`{"b": 1, "a": 2}`)"# => r#"[["b",1],["a",2]]"#)]
    #[is(returning(NEW_ARRAY))]
    fn items(heap, object: Members<'a>) -> Value<'a> {
        heap.array(object.0.iter().map(|member| heap.array([member.key(), member.value])))
    }

    /// The object with these pairs of a key and a value. Of repeated keys, the last wins.
    #[name(jmespath = "from_items")]
    #[example(jmespath, "from_items([['a', `1`], ['b', `2`], ['a', `3`]])" => r#"{"a":3,"b":2}"#)]
    #[is(returning(NEW_OBJECT))]
    fn from_items(heap, pairs: Elements<'a>) -> Result<Value<'a>, Fault> {
        let mut object = ObjectBuilder::with_capacity(heap, pairs.0.len());
        for pair in pairs.0 {
            match heap.elements(*pair) {
                Some([key, value]) if key.is(Kinds::STRING) => object.insert(*key, *value),
                _ => {
                    let need = "`from_items` needs a pair of a string and a value as each element";
                    return Err(wrong_part(heap, need, *pair, "build the pairs as in rows[*].[to_string(id), name]"));
                }
            }
        }
        Ok(object.finish())
    }

    /// For each position, an array of what the arrays hold there. It stops at the end of the shortest.
    #[name(jmespath = "zip")]
    #[example(jmespath, "zip(['a', 'b', 'c'], `[1, 2]`)" => r#"[["a",1],["b",2]]"#)]
    #[is(returning(NEW_ARRAY))]
    fn zip(heap, first: Elements<'a>, others: &[Value<'a>]) -> Result<Value<'a>, Fault> {
        if let Some(position) = others.iter().position(|other| !other.is(Kinds::ARRAY)) {
            let need = format!("`zip` needs an array as argument {}", position + 2);
            return Err(wrong_part(heap, &need, others[position], "default a missing value with … || `[]`"));
        }
        let others = heap.collect(others.iter().map(|other| heap.elements(*other).unwrap_or_default()));
        let length = others.iter().map(|other| other.len()).fold(first.0.len(), usize::min);
        heap.reserve(length.saturating_mul((others.len() + 2) * size_of::<Value>()))?;
        let row = |at: usize| heap.array([first.0[at]].into_iter().chain(others.iter().map(|other| other[at])));
        Ok(heap.array((0..length).map(row)))
    }
}
