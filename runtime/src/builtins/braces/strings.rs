//! Strings, measured and indexed in UTF-16 units as Java does.

use memchr::memmem;
use unicode_normalization::char::decompose_canonical;

use super::coercion::{Condition, NEW_STRING_OR_NULL, Subject, Text, Whole};
use crate::builtins::java::{self, slice_utf16, utf16_length};
use crate::builtins::measure::Unit;
use crate::builtins::strings::{NEW_STRING, lower, upper};
use crate::{Fault, Heap, TextBuilder, Value};

/// The byte offsets of the character boundaries at or before, and at or after, an offset in units.
fn boundaries(text: &str, units: i64) -> (usize, usize) {
    let units = units.clamp(0, text.len() as i64) as usize;
    let (after, seen) = Unit::Utf16.prefix(text, units);
    (if seen > units { text.floor_char_boundary(after - 1) } else { after }, after)
}

fn position(text: &str, offset: Option<usize>) -> i64 {
    offset.map_or(-1, |offset| utf16_length(&text[..offset]) as i64)
}

fn padded<'a>(
    heap: &'a Heap,
    text: &str,
    width: Whole,
    pad: Option<Text<'_>>,
    on_the_left: bool,
) -> Result<Value<'a>, Fault> {
    let pad = pad.map(|pad| pad.0).filter(|pad| !pad.is_empty()).unwrap_or(" ");
    let missing = (width.0.max(0) as usize).saturating_sub(utf16_length(text));
    let (repeats, rest) = (missing / utf16_length(pad), missing % utf16_length(pad));
    heap.reserve(repeats.saturating_mul(pad.len()))?;
    let (before, after) = if on_the_left { ("", text) } else { (text, "") };
    Ok(heap.build_string(|out| {
        out.push_str(before);
        out.extend(std::iter::repeat_n(pad, repeats));
        out.push_str(&slice_utf16(pad, 0..rest).unwrap_or_default());
        out.push_str(after);
    }))
}

builtins! {
    /// `text` in upper case, by Unicode's rules and no locale's.
    #[name(braces = "UPPERCASE")]
    #[example(braces, r#"UPPERCASE("Maß 7")"# => r#""MASS 7""#)]
    #[example(braces, "UPPERCASE(null)" => "null")]
    #[is(returning(NEW_STRING_OR_NULL))]
    fn uppercase(heap, text: Subject<'a>) -> Option<Value<'a>> {
        text.0.map(|text| upper(heap, text))
    }

    /// `text` in lower case, by Unicode's rules and no locale's.
    #[name(braces = "LOWERCASE")]
    #[example(braces, r#"LOWERCASE("ÅRHUS")"# => r#""århus""#)]
    #[is(returning(NEW_STRING_OR_NULL))]
    fn lowercase(heap, text: Subject<'a>) -> Option<Value<'a>> {
        text.0.map(|text| lower(heap, text))
    }

    /// `text` with its first character in upper case.
    #[name(braces = "CAPITALIZE")]
    #[example(braces, r#"CAPITALIZE("état CIVIL")"# => r#""État CIVIL""#)]
    #[is(returning(NEW_STRING_OR_NULL))]
    fn capitalize(heap, text: Subject<'a>) -> Option<Value<'a>> {
        let mut rest = text.0?.chars();
        Some(heap.build_string(|out| {
            out.extend(rest.next().into_iter().flat_map(char::to_uppercase));
            out.push_str(rest.as_str());
        }))
    }

    /// `text` without spaces and control characters at its ends.
    #[name(braces = "TRIM")]
    #[example(braces, r#"TRIM("\t bay 4 ")"# => r#""bay 4""#)]
    fn trim(_heap, text: Subject<'a>) -> Option<&'a str> {
        text.0.map(java::trim)
    }

    /// `text` without accents, and without all else that is not ASCII.
    #[name(braces = "NORMALIZE")]
    #[example(braces, r#"NORMALIZE("Besançon, 5 €")"# => r#""Besancon, 5 ""#)]
    #[is(returning(NEW_STRING_OR_NULL))]
    fn normalize(heap, text: Subject<'a>) -> Option<Value<'a>> {
        let base = |out: &mut TextBuilder, letter| decompose_canonical(letter, |part| out.extend(part.is_ascii().then_some(part)));
        text.0.map(|text| heap.build_string(|out| out.push_mapped(text, |byte| !byte.is_ascii(), base)))
    }

    #[is(returning(NEW_STRING))]
    fn tabs_to_spaces(heap, text: &'a str) -> Value<'a> {
        heap.build_string(|out| out.push_mapped(text, |byte| byte == b'\t', |out, _| out.push(' ')))
    }

    /// Tells whether `part` occurs in `text`. Case matters, and null contains nothing.
    #[name(braces = "CONTAINS")]
    #[example(braces, r#"CONTAINS("pallet", "all")"# => "true")]
    fn contains(_heap, text: Subject<'a>, part: Text<'a>) -> bool {
        text.0.is_some_and(|text| text.contains(part.0))
    }

    /// The first position of `part` in `text` that is not before `from`, or -1. Positions count from 0.
    #[name(braces = "INDEXOF")]
    #[example(braces, r#"INDEXOF("a/b/c", "/", 2)"# => "3")]
    fn index_of(_heap, text: Subject<'a>, part: Text<'a>, from: Option<Whole>) -> i64 {
        let Some(text) = text.0 else { return -1 };
        let (_, start) = boundaries(text, from.map_or(0, |from| from.0));
        position(text, memmem::find(&text.as_bytes()[start..], part.0.as_bytes()).map(|offset| start + offset))
    }

    /// The last position of `part` in `text` that is not after `from`, or -1. Positions count from 0.
    #[name(braces = "LASTINDEXOF")]
    #[example(braces, r#"LASTINDEXOF("a/b/c", "/", 2)"# => "1")]
    fn last_index_of(_heap, text: Subject<'a>, part: Text<'a>, from: Option<Whole>) -> i64 {
        let Some(text) = text.0 else { return -1 };
        let latest = from.map_or(text.len(), |from| boundaries(text, from.0).0);
        let within = &text[..text.floor_char_boundary(latest + part.0.len())];
        position(text, memmem::rfind(within.as_bytes(), part.0.as_bytes()))
    }

    /// The part of `text` from `start` up to `end`. A range that is not within the text is an error, or, if `throw`
    /// is false, gives the whole text.
    #[name(braces = "SUBSTRING")]
    #[example(braces, r#"SUBSTRING("warehouse", 4)"# => r#""house""#)]
    #[example(braces, r#"SUBSTRING("warehouse", 4, 99)"# => "error")]
    #[example(braces, r#"SUBSTRING("warehouse", 4, 99, false)"# => r#""warehouse""#)]
    #[is(returning(NEW_STRING_OR_NULL))]
    fn substring(
        heap, text: Subject<'a>, start: Whole, end: Option<Whole>, throw: Option<Condition>,
    ) -> Result<Value<'a>, Fault> {
        let Some(text) = text.0 else { return Ok(Value::ABSENT) };
        let (start, end) = (start.0, end.map_or_else(|| utf16_length(text) as i64, |end| end.0));
        match (0..=end).contains(&start).then(|| slice_utf16(text, start as usize..end as usize)).flatten() {
            Some(part) => Ok(heap.string(&part)),
            None if throw.is_some_and(|throw| !throw.0) => Ok(heap.string(text)),
            None => {
                let length = utf16_length(text);
                Err(Fault::invalid(format!("cannot cut from {start} to {end} in a string of length {length}"))
                    .with_help("pass `false` as the fourth argument to get the whole string instead"))
            }
        }
    }

    /// `text` brought up to `width` by repeating `pad`, a space by default, before it.
    #[name(braces = "LEFTPAD")]
    #[example(braces, r#"LEFTPAD(73, 5, "0")"# => r#""00073""#)]
    #[is(returning(NEW_STRING_OR_NULL))]
    fn left_pad(heap, text: Subject<'a>, width: Whole, pad: Option<Text<'a>>) -> Result<Option<Value<'a>>, Fault> {
        text.0.map(|text| padded(heap, text, width, pad, true)).transpose()
    }

    /// `text` brought up to `width` by repeating `pad`, a space by default, after it.
    #[name(braces = "RIGHTPAD")]
    #[example(braces, r#"RIGHTPAD("id", 5, ".-")"# => r#""id.-.""#)]
    #[is(returning(NEW_STRING_OR_NULL))]
    fn right_pad(heap, text: Subject<'a>, width: Whole, pad: Option<Text<'a>>) -> Result<Option<Value<'a>>, Fault> {
        text.0.map(|text| padded(heap, text, width, pad, false)).transpose()
    }
}
