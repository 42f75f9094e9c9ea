//! Builtins of no particular language: conversions that paths need, and the general case of the IR's own ops.

use crate::fault::{MESSAGE_BYTES, shortened};
use crate::number::{Operator, Precision};
use crate::object::Built;
use crate::{ArrayBuilder, Comparison, Fault, FaultKind, Kinds, Member, Tag, TextBuilder, Value, WriteMode};

builtins! {
    /// A path segment for an object: a string as it is, an index as its digits, anything else absent.
    #[is(keeping(Kinds::STRING), returning(Kinds::STRING.or(Kinds::ABSENT)))]
    fn to_key(heap, key: Value<'a>) -> Option<Value<'a>> {
        let digits = key.index().map(|index| heap.string(itoa::Buffer::new().format(index)));
        digits.or(key.is(Kinds::STRING).then_some(key))
    }

    /// A path segment for an array: an index as it is, the text of a non-negative 32-bit integer as that index,
    /// anything else absent.
    #[is(keeping(Kinds::INDEX))]
    fn to_index(heap, key: Value<'a>) -> Option<i64> {
        key.index().or_else(|| heap.str(key)?.parse::<i32>().ok().filter(|index| *index >= 0).map(i64::from))
    }

    /// Joins the arguments that are strings.
    #[is(total, returning(Kinds::of(&[Tag::String])))]
    fn concatenate(heap, parts: &[Value<'a>]) -> Result<Value<'a>, Fault> {
        heap.concatenate(parts)
    }

    /// Whether `value` is a string that starts with `prefix`.
    fn has_prefix(heap, value: Value<'a>, prefix: &'a str) -> bool {
        heap.str(value).is_some_and(|text| text.starts_with(prefix))
    }

    #[is(returning(Kinds::ANY))]
    fn member(heap, object: Value<'a>, key: Value<'a>) -> Value<'a> {
        heap.member(object, key)
    }

    #[is(returning(Kinds::ANY))]
    fn element(heap, array: Value<'a>, index: Value<'a>) -> Option<Value<'a>> {
        index.index().map(|index| heap.element(array, index))
    }

    fn count(heap, container: Value<'a>) -> Option<usize> {
        heap.count(container)
    }

    /// For printing an edit of the members that `names` has: the object with each run of other members as one.
    #[is(returning(Kinds::of(&[Tag::Absent, Tag::Object])))]
    fn in_runs(heap, object: Value<'a>, names: Value<'a>) -> Value<'a> {
        if object.is(Kinds::OBJECT) { heap.in_runs(object, names) } else { Value::ABSENT }
    }

    fn compare(heap, comparison: usize, left: Value<'a>, right: Value<'a>) -> Result<bool, Fault> {
        Comparison::ALL[comparison].holds(heap, left, right)
    }

    fn arithmetic(_heap, operator: usize, precision: usize, left: Value<'a>, right: Value<'a>) -> Value<'a> {
        Operator::ALL[operator].apply(Precision::ALL[precision], left, right)
    }

    /// `names` is an object with the keys for `values`.
    #[is(returning(Kinds::ANY))]
    fn make_object(heap, draft: bool, names: Value<'a>, values: &[Value<'a>]) -> Value<'a> {
        // A draft is there to be added to.
        let mut object = Built::with_capacity(heap, values.len() + if draft { 8 } else { 0 });
        for (name, &value) in heap.members(names).unwrap_or_default().iter().zip(values) {
            if !value.is_absent() {
                // SAFETY: the draft is new, and the keys of an object are distinct.
                unsafe { object.push(heap, Member { key: name.key(), value }) };
            }
        }
        if draft { object.value() } else { object.value().finished() }
    }

    #[is(returning(Kinds::ANY))]
    fn make_array(heap, draft: bool, values: &[Value<'a>]) -> Value<'a> {
        let mut array = ArrayBuilder::with_capacity(heap, values.len());
        values.iter().for_each(|value| array.push(*value));
        if draft { array.draft() } else { array.finish() }
    }

    /// The indexes from `start` up to `end`.
    #[is(returning(Kinds::of(&[Tag::Array])))]
    fn indexes(heap, start: usize, end: usize) -> Value<'a> {
        heap.array((start..end).map(|index| Value::integer(index as i64)))
    }

    #[is(returning(Kinds::ANY))]
    fn remove(heap, target: Value<'a>, key: Value<'a>) -> Value<'a> {
        heap.remove(target, key)
    }

    #[is(returning(Kinds::ANY))]
    fn write(heap, mode: usize, target: Value<'a>, value: Value<'a>, path: &[Value<'a>]) -> Result<Value<'a>, Fault> {
        // SAFETY: both engines read drafts entry by entry, and pass them to no other builtin.
        unsafe { heap.write(target, path, WriteMode::ALL[mode], value) }
    }

    fn seal(heap, copy: bool, value: Value<'a>) -> Result<Value<'a>, Fault> {
        // SAFETY: as for `write`.
        unsafe { heap.seal(value, copy) }
    }

    /// Hands a document to the caller as a value, for the first output or a numbered one.
    #[is(varying)]
    fn deliver(heap, document: Value<'a>, output: Value<'a>) -> Result<bool, Fault> {
        heap.deliver(document, output.index().map(|output| output as u32));
        Ok(true)
    }

    /// Always fails. In `message`, `{kind}` and `{value}` describe `subject`, and `{text}` is its content.
    fn fail(heap, subject: Value<'a>, wrong_type: bool, message: &'a str, help: &'a str) -> Result<bool, Fault> {
        const PREVIEW_BYTES: usize = 60;
        let mut message = message.replace("{kind}", subject.description());
        if message.contains("{value}") {
            let mut preview = TextBuilder::default();
            heap.write_json(subject, &mut preview)?;
            message = message.replace("{value}", &shortened(&preview, PREVIEW_BYTES));
        } else {
            message = message.replace("{text}", &shortened(heap.str(subject).unwrap_or_default(), MESSAGE_BYTES));
        }
        let fault = Fault::new(if wrong_type { FaultKind::InvalidType } else { FaultKind::InvalidValue }, message);
        Err(if help.is_empty() { fault } else { fault.with_help(help) })
    }
}
