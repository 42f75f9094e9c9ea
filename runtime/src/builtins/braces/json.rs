//! Functions of arrays, and of JSON inside strings.

use super::coercion::{Condition, Whole};
use crate::builtins::collections::NEW_ARRAY;
use crate::builtins::{Elements, java};
use crate::scan::SyntaxErrorKind;
use crate::{Fault, ObjectBuilder, Value};

builtins! {
    /// The value that a string holds as JSON. Any other string or value is given as it is.
    #[name(braces = "TOJSON")]
    #[example(braces, r#"TOJSON("[1, true]")"# => "[1,true]")]
    #[example(braces, r#"TOJSON("[1,")"# => r#""[1,""#)]
    #[is(total, keeping(Kinds::NULLISH.or(Kinds::BOOLEAN).or(Kinds::NUMBER).or(Kinds::CONTAINER)))]
    fn parse_if_json(heap, value: Value<'a>) -> Result<Value<'a>, Fault> {
        match heap.str(value).map(|text| heap.parse_json(text.as_bytes())) {
            Some(Ok(parsed)) => Ok(parsed),
            Some(Err(error)) if error.kind == SyntaxErrorKind::Limit => Err(Fault::limit(error.message)),
            _ => Ok(value),
        }
    }

    /// The length of a string or an array, or the number of an object's keys. Anything else is an error, or, if
    /// `throw` is false, gives null.
    #[name(braces = "SIZE")]
    #[example(braces, r#"SIZE({"a": [1, 2]})"# => "1")]
    #[example(braces, "SIZE(40)" => "error")]
    #[example(braces, "SIZE(40, false)" => "null")]
    fn size(heap, value: Value<'a>, throw: Option<Condition>) -> Result<Option<usize>, Fault> {
        match heap.count(value).or_else(|| heap.str(value).map(java::utf16_length)) {
            None if throw.is_none_or(|throw| throw.0) => Err(Fault::wrong_type("a string, an array or an object", value)
                .with_help("pass `false` as the second argument to get null instead")),
            size => Ok(size),
        }
    }

    /// The element at `index`, counted from 0, or null.
    #[name(braces = "GETELEMENTAT")]
    #[example(braces, "GETELEMENTAT([5, 6, 7], 1)" => "6")]
    #[example(braces, "GETELEMENTAT([5, 6, 7], -1)" => "null")]
    fn element_at(_heap, array: Elements<'a>, index: Whole) -> Option<Value<'a>> {
        array.0.get(usize::try_from(index.0).ok()?).copied()
    }

    /// `array` without the element at `index`, if it has one.
    #[name(braces = "REMOVEAT")]
    #[example(braces, "REMOVEAT([5, 6, 7], 1)" => "[5,7]")]
    #[is(returning(NEW_ARRAY))]
    fn remove_at(heap, array: Elements<'a>, index: Whole) -> Value<'a> {
        heap.array((0..).zip(array.0).filter(|(position, _)| *position != index.0).map(|(_, element)| *element))
    }

    /// `array` with `value` as one more element.
    #[name(braces = "PUSH")]
    #[example(braces, "PUSH([5], [6])" => "[5,[6]]")]
    #[is(returning(NEW_ARRAY))]
    fn push(heap, array: Elements<'a>, value: Value<'a>) -> Value<'a> {
        heap.array(array.0.iter().copied().chain([value]))
    }

    /// The last element and the rest, as an object. An empty array gives an empty array.
    #[name(braces = "POP")]
    #[example(braces, "POP([5, 6, 7])" => r#"{"array":[5,6],"element":7}"#)]
    fn pop(heap, array: Elements<'a>) -> Value<'a> {
        let Some((last, rest)) = array.0.split_last() else { return heap.array([]) };
        let mut parts = ObjectBuilder::with_capacity(heap, 2);
        parts.insert(heap.string("array"), heap.array(rest.iter().copied()));
        parts.insert(heap.string("element"), *last);
        parts.finish()
    }
}
