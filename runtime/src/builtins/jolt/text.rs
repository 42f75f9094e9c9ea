//! Values as text, the way Java's `toString` gives it: `1.0E7`, `[1, a]`, `{k=v}`.

use crate::number::FloatText;
use crate::{Fault, Heap, Json, Kinds, Number, Tag, TextBuilder, Value};

/// Whether the JSON text of a number, however long, has neither a fraction nor an exponent.
#[inline]
pub fn is_integer(value: Value<'_>) -> bool {
    match (value.tag(), value.spelling()) {
        (Tag::SpelledNumber, Some(text)) => text.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-'),
        (Tag::Float, _) => {
            value.number().map(Number::to_f64).is_some_and(|float| float.fract() == 0.0 && float.abs() < 1e21)
        }
        (tag, _) => tag == Tag::Integer,
    }
}

#[inline]
pub fn push_scalar<'a>(heap: &'a Heap, value: Value<'a>, out: &mut TextBuilder) {
    if let Some(digits) = value.spelling().filter(|text| is_integer(value) && *text != "-0") {
        return out.push_str(digits);
    }
    match heap.view(value) {
        Json::String(text) => out.push_str(text),
        Json::Number(Number::Integer(integer)) => out.push_str(itoa::Buffer::new().format(integer)),
        Json::Number(Number::Float(double)) => match value.spelling() {
            Some(digits) if !double.is_finite() => out.push_str(digits),
            _ if is_integer(value) => out.push_str(FloatText::javascript(double).as_str()),
            _ => out.push_str(FloatText::java(double).as_str()),
        },
        Json::Boolean(boolean) => out.push_str(if boolean { "true" } else { "false" }),
        _ => out.push_str("null"),
    }
}

#[inline]
pub fn scalar_text<'a>(heap: &'a Heap, value: Value<'a>) -> Value<'a> {
    if value.is(Kinds::STRING) { value } else { heap.build_string(|out| push_scalar(heap, value, out)) }
}

pub fn push_text<'a>(heap: &'a Heap, value: Value<'a>, out: &mut TextBuilder) -> Result<(), Fault> {
    heap.reserve(out.len())?;
    let mut push_entries =
        |brackets: [char; 2], entries: &mut dyn Iterator<Item = (Option<&str>, Value<'a>)>| {
            out.push(brackets[0]);
            for (position, (name, value)) in entries.enumerate() {
                out.push_str(if position == 0 { "" } else { ", " });
                out.extend(name.into_iter().flat_map(|name| [name, "="]));
                heap.descend(|| push_text(heap, value, out))?;
            }
            out.push(brackets[1]);
            Ok(())
        };
    if let Some(elements) = heap.elements(value) {
        push_entries(['[', ']'], &mut elements.iter().map(|element| (None, *element)))
    } else if let Some(members) = heap.members(value) {
        push_entries(['{', '}'], &mut members.iter().map(|member| (Some(member.name()), member.value)))
    } else {
        push_scalar(heap, value, out);
        Ok(())
    }
}
