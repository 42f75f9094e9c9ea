//! Sorting and extremes. Each key is decoded once, and the keys must be all numbers or all strings.

use std::cmp::Ordering;

use super::wrong_part;
use crate::builtins::Elements;
use crate::builtins::collections::NEW_ARRAY;
use crate::{Fault, Heap, Kinds, Number, Value};

#[derive(Clone, Copy)]
enum Key<'a> {
    Number(Number),
    String(&'a str),
}

impl<'a> Key<'a> {
    #[inline]
    fn new(heap: &'a Heap, value: Value<'a>) -> Self {
        value.number().map_or_else(|| Self::String(heap.str(value).unwrap_or_default()), Self::Number)
    }

    #[inline]
    fn compare(self, other: Self) -> Ordering {
        match (self, other) {
            (Self::Number(left), Self::Number(right)) => left.compare(right),
            (Self::String(left), Self::String(right)) => left.cmp(right),
            _ => Ordering::Equal,
        }
    }
}

/// Each key with its position.
fn decoded<'a>(
    heap: &'a Heap,
    function: &str,
    keys: &'a [Value<'a>],
) -> Result<impl ExactSizeIterator<Item = (usize, Key<'a>)>, Fault> {
    heap.charge(keys.len())?;
    let kinds =
        if keys.first().is_some_and(|first| first.is(Kinds::NUMBER)) { Kinds::NUMBER } else { Kinds::STRING };
    if let Some(position) = keys.iter().position(|key| !key.is(kinds)) {
        let wanted = match (position, kinds) {
            (0, _) => "a number or a string",
            (_, Kinds::NUMBER) => "a number, like the first,",
            _ => "a string, like the first,",
        };
        let need = format!("`{function}` needs {wanted} for the element at index {position}");
        let help = "filter such elements out first, or give a default with … || `0` or … || ''";
        return Err(wrong_part(heap, &need, keys[position], help));
    }
    Ok(keys.iter().map(|key| Key::new(heap, *key)).enumerate())
}

fn sorted<'a>(
    heap: &'a Heap,
    function: &str,
    array: Elements<'a>,
    keys: Elements<'a>,
) -> Result<Value<'a>, Fault> {
    let order = heap.collect(decoded(heap, function, keys.0)?);
    // Breaking ties by position is stable without the memory that a stable sort allocates.
    order.sort_unstable_by(|left, right| left.1.compare(right.1).then(left.0.cmp(&right.0)));
    Ok(heap.array(order.iter().map(|(position, _)| array.0[*position])))
}

/// The first element whose key no other key lies `beyond`.
fn extreme<'a>(
    heap: &'a Heap,
    function: &str,
    array: Elements<'a>,
    keys: Elements<'a>,
    beyond: Ordering,
) -> Result<Value<'a>, Fault> {
    let best = decoded(heap, function, keys.0)?
        .reduce(|best, next| if next.1.compare(best.1) == beyond { next } else { best });
    Ok(best.map_or(Value::NULL, |(position, _)| array.0[position]))
}

builtins! {
    /// Sorts an array of numbers by value, or of strings by code point.
    #[name(jmespath = "sort")]
    #[example(jmespath, "sort(['b', 'a', 'Z'])" => r#"["Z","a","b"]"#)]
    #[example(jmespath, "sort(['b', `1`])" => "error")]
    #[is(returning(NEW_ARRAY))]
    fn sort(heap, array: Elements<'a>) -> Result<Value<'a>, Fault> {
        sorted(heap, "sort", array, array)
    }

    /// The greatest in an array of numbers or of strings; null if it is empty.
    #[name(jmespath = "max")]
    #[example(jmespath, "max(`[9, 10.0]`)" => "10.0")]
    fn max(heap, array: Elements<'a>) -> Result<Value<'a>, Fault> {
        extreme(heap, "max", array, array, Ordering::Greater)
    }

    /// The least in an array of numbers or of strings; null if it is empty.
    #[name(jmespath = "min")]
    #[example(jmespath, "min(['9', '10'])" => r#""10""#)]
    fn min(heap, array: Elements<'a>) -> Result<Value<'a>, Fault> {
        extreme(heap, "min", array, array, Ordering::Less)
    }

    /// `keys` has one for each element.
    #[is(returning(NEW_ARRAY))]
    fn sort_by(heap, array: Elements<'a>, keys: Elements<'a>) -> Result<Value<'a>, Fault> {
        sorted(heap, "sort_by", array, keys)
    }

    fn max_by(heap, array: Elements<'a>, keys: Elements<'a>) -> Result<Value<'a>, Fault> {
        extreme(heap, "max_by", array, keys, Ordering::Greater)
    }

    fn min_by(heap, array: Elements<'a>, keys: Elements<'a>) -> Result<Value<'a>, Fault> {
        extreme(heap, "min_by", array, keys, Ordering::Less)
    }
}
