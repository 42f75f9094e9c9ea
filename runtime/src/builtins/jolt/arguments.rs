//! How a function's arguments arrive, and how they are read.
//!
//! Among several arguments, an absent one counts as null.

use super::text::is_integer;
use crate::builtins::{Parameter, Pattern, PatternRef, java};
use crate::{ArrayBuilder, Fault, Heap, Kinds, Number, Tag, Value};

/// What a function gives: a value, absent, or a budget that ran out.
pub type Answer<'a> = Result<Option<Value<'a>>, Fault>;

/// The elements of a sole array argument, or else the arguments.
#[inline]
pub fn spread<'v, 'a: 'v>(heap: &'a Heap, arguments: &'v [Value<'a>]) -> &'v [Value<'a>] {
    if let [only] = arguments { heap.elements(*only).unwrap_or(arguments) } else { arguments }
}

/// Several arguments, or the elements of a sole array that has some.
#[inline]
pub fn list<'v, 'a: 'v>(heap: &'a Heap, arguments: &'v [Value<'a>]) -> Option<&'v [Value<'a>]> {
    let items = if let [only] = arguments { heap.elements(*only)? } else { arguments };
    (!items.is_empty()).then_some(items)
}

/// The only argument, if it is not null or an array.
#[inline]
pub fn single<'a>(arguments: &[Value<'a>]) -> Option<Value<'a>> {
    match arguments {
        [only] if only.is(Kinds::SCALAR | Kinds::OBJECT) => Some(*only),
        _ => None,
    }
}

/// A leading parameter, and the items after it: several, or one array.
#[inline]
pub fn led<'v, 'a: 'v>(heap: &'a Heap, arguments: &'v [Value<'a>]) -> Option<(Value<'a>, &'v [Value<'a>])> {
    match spread(heap, arguments) {
        [parameter, only] => Some((*parameter, heap.elements(*only)?)),
        [parameter, items @ ..] if !items.is_empty() => Some((*parameter, items)),
        _ => None,
    }
}

/// Converts a single value, or each item of a list.
#[inline]
pub fn each<'a>(
    heap: &'a Heap,
    arguments: &[Value<'a>],
    convert: impl Fn(Value<'a>) -> Answer<'a>,
) -> Answer<'a> {
    match single(arguments) {
        Some(only) => convert(only),
        None => list(heap, arguments).map_or(Ok(None), |items| each_item(heap, items, convert)),
    }
}

/// An item that cannot be converted stays as it is.
pub fn each_item<'a>(
    heap: &'a Heap,
    items: &[Value<'a>],
    convert: impl Fn(Value<'a>) -> Answer<'a>,
) -> Answer<'a> {
    let mut array = ArrayBuilder::with_capacity(heap, items.len());
    for &item in items {
        heap.charge(1)?;
        array.push(convert(item)?.filter(|converted| !converted.is_absent()).unwrap_or(item));
    }
    Ok(Some(array.finish()))
}

#[inline]
pub fn pattern<'a, P: Pattern>(heap: &'a Heap, argument: Value<'a>) -> Option<PatternRef<'a, P>> {
    PatternRef::take(heap, &[argument], 0).ok()
}

/// The number in decimal text, which is infinite past the doubles. Plain digits that fit 64 bits are an integer.
pub fn read_number(text: &str) -> Option<Number> {
    // Rust also reads words such as `NaN`.
    text.bytes().find(u8::is_ascii_digit)?;
    text.parse().ok().map(Number::Integer).or_else(|| java::trim(text).parse().ok().map(Number::Float))
}

pub fn read_boolean(text: &str) -> Option<bool> {
    let is_true = text.eq_ignore_ascii_case("true");
    (is_true || text.eq_ignore_ascii_case("false")).then_some(is_true)
}

/// A number that is an integer within 64 bits.
#[inline]
pub fn integer(value: Value<'_>) -> Option<i64> {
    match value.number()? {
        Number::Integer(integer) => Some(integer),
        whole => truncated(whole).filter(|_| is_integer(value)),
    }
}

/// A number, or a string that reads as one. One past the doubles counts too, so that no sum leaves it out.
#[inline]
pub fn numeric<'a>(heap: &'a Heap, value: Value<'a>) -> Option<Number> {
    match value.number() {
        Some(double) if value.tag() == Tag::Float => Some(integer(value).map_or(double, Number::Integer)),
        Some(number) => Some(number),
        None => read_number(heap.str(value)?),
    }
}

/// Without its fraction, if that fits 64 bits.
#[inline]
pub fn truncated(number: Number) -> Option<i64> {
    match number {
        Number::Integer(integer) => Some(integer),
        Number::Float(double) => (double.abs() < i64::MAX as f64).then_some(double as i64),
    }
}

#[inline]
pub fn number_value<'a>(number: Number) -> Value<'a> {
    match number {
        Number::Integer(integer) => Value::integer(integer),
        Number::Float(double) => Value::double(double),
    }
}
