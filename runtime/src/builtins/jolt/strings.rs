//! JOLT's functions on strings. Lengths and offsets count UTF-16 units.

use super::arguments::{Answer, each, each_item, integer, led, list, pattern, spread};
use super::text::push_text;
use crate::builtins::java::{self, Replacer, slice_utf16, utf16_length};
use crate::builtins::{braces, strings};
use crate::pattern::regex::Regex;
use crate::{ArrayBuilder, Fault, FaultKind, Heap, Kinds, Value};

fn pad<'a>(heap: &'a Heap, arguments: &[Value<'a>], on_left: bool) -> Option<Value<'a>> {
    const WIDEST: i64 = 500;
    let (text, &[width, filler, ..]) = led(heap, arguments)? else { return None };
    let width = integer(width).filter(|width| (1..=WIDEST).contains(width))? as usize;
    let (text, filler) = (heap.str(text)?, heap.str(filler).filter(|filler| utf16_length(filler) == 1)?);
    let (before, after) = if on_left { ("", text) } else { (text, "") };
    Some(heap.build_string(|out| {
        out.push_str(before);
        out.extend(std::iter::repeat_n(filler, width.saturating_sub(utf16_length(text))));
        out.push_str(after);
    }))
}

builtins! {
    /// Converts a string, or each in a list, to lower case.
    #[name(jolt = "toLower")]
    #[example(jolt, "=toLower('ÉCLAIR', 7)" => r#"["éclair",7]"#)]
    #[is(total)]
    fn to_lower(heap, values: &[Value<'a>]) -> Answer<'a> {
        each(heap, values, |value| Ok(heap.str(value).map(|text| strings::lower(heap, text))))
    }

    /// Converts a string, or each in a list, to upper case.
    #[name(jolt = "toUpper")]
    #[example(jolt, "=toUpper('Maß')" => r#""MASS""#)]
    #[is(total)]
    fn to_upper(heap, values: &[Value<'a>]) -> Answer<'a> {
        each(heap, values, |value| Ok(heap.str(value).map(|text| strings::upper(heap, text))))
    }

    /// Strips spaces and control characters from both ends of a string, or of each in a list.
    #[name(jolt = "trim")]
    #[example(jolt, "=trim(' a b ')" => r#""a b""#)]
    #[is(total)]
    fn trim(heap, values: &[Value<'a>]) -> Answer<'a> {
        each(heap, values, |value| Ok(heap.str(value).map(|text| heap.string(java::trim(text)))))
    }

    /// The text of a value, or of each in a list. Containers read as in Java: `[1, a]` and `{k=v}`.
    #[name(jolt = "toString")]
    #[example(jolt, "=toString(1.50, 1e7, true)" => r#"["1.5","1.0E7","true"]"#)]
    #[is(total)]
    fn to_string(heap, values: &[Value<'a>]) -> Answer<'a> {
        each(heap, values, |value| heap.try_build_string(|out| push_text(heap, value, out)).map(Some))
    }

    /// Joins the text of the items of a list, without the nulls.
    #[name(jolt = "concat")]
    #[example(jolt, "=concat('bay ', 4, @(1,missing))" => r#""bay 4""#)]
    #[example(jolt, "=concat('alone')" => "absent")]
    #[is(total, returning(strings::NEW_STRING.or(Kinds::ABSENT)))]
    fn concat(heap, items: &[Value<'a>]) -> Answer<'a> {
        let Some(items) = list(heap, items) else { return Ok(None) };
        if items.iter().all(|item| item.is(Kinds::STRING | Kinds::NULLISH)) {
            return heap.concatenate(items).map(Some);
        }
        let mut kept = items.iter().filter(|item| !item.is(Kinds::NULLISH));
        heap.try_build_string(|out| kept.try_for_each(|item| push_text(heap, *item, out))).map(Some)
    }

    /// `(separator, list)`: joins the text of the items, without nulls and empty strings. A separator follows every
    /// item but the one in last position.
    #[name(jolt = "join")]
    #[example(jolt, "=join('-', 1, '', 'b')" => r#""1-b""#)]
    #[example(jolt, "=join('-', 'a', '')" => r#""a-""#)]
    #[is(total)]
    fn join(heap, arguments: &[Value<'a>]) -> Answer<'a> {
        let parsed = led(heap, arguments).and_then(|(separator, items)| Some((heap.str(separator)?, items)));
        let Some((separator, items)) = parsed else { return Ok(None) };
        let is_blank = |item: Value<'_>| item.is(Kinds::NULLISH) || item.is(Kinds::STRING) && item.is_empty();
        let mut kept = (1..).zip(items).filter(|(_, item)| !is_blank(**item));
        heap.try_build_string(|out| kept.try_for_each(|(count, item)| {
            push_text(heap, *item, out).map(|()| out.push_str(if count < items.len() { separator } else { "" }))
        })).map(Some)
    }

    /// `(text, from, to)`: the part from one offset up to another. It must lie within the text, and not be empty.
    #[name(jolt = "substring")]
    #[example(jolt, "=substring('2031-05-06', 5, 7)" => r#""05""#)]
    #[example(jolt, "=substring('ab', 0, 3)" => "absent")]
    fn substring(heap, arguments: &[Value<'a>]) -> Option<Value<'a>> {
        let &[text, from, to] = list(heap, arguments)? else { return None };
        let offset = |value| usize::try_from(integer(value)?).ok();
        let units = Some(offset(from)?..offset(to)?).filter(|units| !units.is_empty())?;
        Some(heap.string(&slice_utf16(heap.str(text)?, units)?))
    }

    /// `(regex, text)`: the pieces between the matches of a Java regex, without the empty ones at the end. Given a
    /// list, it splits each string in it.
    #[name(jolt = "split")]
    #[example(jolt, "=split(', *', 'a, b,,c,')" => r#"["a","b","","c"]"#)]
    #[is(total)]
    fn split(heap, arguments: &[Value<'a>]) -> Answer<'a> {
        let [regex, texts @ ..] = spread(heap, arguments) else { return Ok(None) };
        let prepared = pattern::<Regex>(heap, *regex);
        // As in JOLT, a bad regex goes unnoticed until there is a string to split.
        let is_string = |value: &Value<'a>| value.is(Kinds::STRING);
        if prepared.is_none() && (!is_string(regex) || spread(heap, texts).iter().any(is_string)) {
            return Ok(None);
        }
        let pieces = |value| {
            let (Some(text), Some(regex)) = (heap.str(value), &prepared) else { return Ok(None) };
            let mut array = ArrayBuilder::new(heap);
            for piece in regex.split(heap, text) {
                heap.charge(1)?;
                array.push(heap.string(piece?));
            }
            Ok(Some(array.finish()))
        };
        match texts {
            [] => Ok(None),
            [only] if !only.is(Kinds::ARRAY) => pieces(*only),
            _ => each_item(heap, spread(heap, texts), pieces),
        }
    }

    /// `(text, width, filler)`: fills a string up to a width of 1 to 500, on the left, with one character.
    #[name(jolt = "leftPad")]
    #[example(jolt, "=leftPad('42', 5, '0')" => r#""00042""#)]
    #[example(jolt, "=leftPad('42', 5, 0)" => "absent")]
    fn left_pad(heap, arguments: &[Value<'a>]) -> Option<Value<'a>> {
        pad(heap, arguments, true)
    }

    /// `(text, width, filler)`: fills a string up to a width of 1 to 500, on the right, with one character.
    #[name(jolt = "rightPad")]
    #[example(jolt, "=rightPad('ab', 4, '.')" => r#""ab..""#)]
    fn right_pad(heap, arguments: &[Value<'a>]) -> Option<Value<'a>> {
        pad(heap, arguments, false)
    }

    /// `(text, old, new)`: replaces every occurrence of one string by another.
    #[name(jolt = "replace")]
    #[example(jolt, "=replace('1.2.3', '.', '/')" => r#""1/2/3""#)]
    #[is(total)]
    fn replace(heap, arguments: &[Value<'a>]) -> Answer<'a> {
        let Some(&[text, old, new]) = list(heap, arguments) else { return Ok(None) };
        let [Some(text), Some(old), Some(new)] = [text, old, new].map(|value| heap.str(value)) else { return Ok(None) };
        strings::replaced(heap, text, old, new, usize::MAX).map(Some)
    }

    /// `(text, regex, new)`: replaces every match of a Java regex. In `new`, `$1` is the first group.
    #[name(jolt = "replaceAll")]
    #[example(jolt, r"=replaceAll('3x4', '(\d)x(\d)', '$2 by $1')" => r#""4 by 3""#)]
    #[is(total)]
    fn replace_all(heap, arguments: &[Value<'a>]) -> Answer<'a> {
        let Some(&[text, regex, new]) = list(heap, arguments) else { return Ok(None) };
        let parsed = (heap.str(text), pattern::<Replacer>(heap, regex), heap.str(new));
        let (Some(text), Some(regex), Some(new)) = parsed else { return Ok(None) };
        match regex.replace_all(heap, text, new) {
            Err(fault) if fault.kind() == FaultKind::Limit => Err(fault),
            replaced => Ok(replaced.ok()),
        }
    }

    /// A new random UUID of version 4. Write it without arguments: `=uuid`.
    #[name(jolt = "uuid")]
    #[is(varying)]
    fn uuid(heap, _ignored: &[Value<'a>]) -> Result<Value<'a>, Fault> {
        braces::system::uuid(heap)
    }
}
