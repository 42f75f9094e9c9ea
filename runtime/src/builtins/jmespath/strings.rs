//! Strings, measured in code points.

use memchr::memmem;

use super::{amount, bounds, substring, whole, wrong_part};
use crate::builtins::Elements;
use crate::builtins::collections::NEW_ARRAY;
use crate::builtins::measure::Unit;
use crate::builtins::strings::{NEW_STRING, occurrences, replaced};
use crate::{ArrayBuilder, Fault, Heap, Number, Value};

/// `search` gives a byte offset in the part of `text` between the bounds.
fn find(
    text: &str,
    limits: [Option<Number>; 2],
    role: &str,
    search: impl Fn(&str) -> Option<usize>,
) -> Result<Option<usize>, Fault> {
    let [start, end] = limits.map(|limit| limit.map(|limit| whole(limit, role)).transpose());
    let positions = bounds(Unit::CodePoint.count(text), start?, end?, false);
    let within = substring(text, positions.clone());
    Ok(search(within).map(|offset| positions.start + Unit::CodePoint.count(&within[..offset])))
}

fn is_trimmed(characters: Option<&str>) -> impl Fn(char) -> bool {
    move |character| match characters {
        None | Some("") => character.is_whitespace(),
        Some(characters) => characters.contains(character),
    }
}

/// What must be added to `text` to reach `width`.
fn padding(
    heap: &Heap,
    text: &str,
    width: Number,
    fill: Option<&str>,
) -> Result<impl Iterator<Item = char>, Fault> {
    let mut characters = fill.unwrap_or(" ").chars();
    let (Some(fill), None) = (characters.next(), characters.next()) else {
        return Err(Fault::invalid("the fill for padding must be exactly one character"));
    };
    let count = amount(width, "the width to pad to")?.saturating_sub(Unit::CodePoint.count(text));
    heap.reserve(count.saturating_mul(fill.len_utf8()))?;
    Ok(std::iter::repeat_n(fill, count))
}

builtins! {
    /// Joins an array of strings, with `separator` between them.
    #[name(jmespath = "join")]
    #[example(jmespath, "join(', ', ['a', 'b'])" => r#""a, b""#)]
    #[example(jmespath, "join(', ', `[1]`)" => "error")]
    #[is(returning(NEW_STRING))]
    fn join(heap, separator: &'a str, strings: Elements<'a>) -> Result<Value<'a>, Fault> {
        heap.charge(strings.0.len())?;
        heap.try_build_string(|out| {
            for (position, element) in strings.0.iter().enumerate() {
                let text = heap.str(*element).ok_or_else(|| {
                    let need = format!("`join` needs a string for the element at index {position}");
                    wrong_part(heap, &need, *element, "drop nulls with [*], and convert others with [*].to_string(@)")
                })?;
                heap.reserve(out.len())?;
                out.extend([if position == 0 { "" } else { separator }, text]);
            }
            Ok(())
        })
    }

    /// The position of the first `part` in `text`, between bounds that work as in a slice. Null if there is none, or
    /// if `part` is empty.
    #[name(jmespath = "find_first")]
    #[example(jmespath, "find_first('é-a-b', '-')" => "1")]
    #[example(jmespath, "find_first('é-a-b', '-', `2`, `3`)" => "null")]
    fn find_first(_heap, text: &'a str, part: &'a str, start: Option<Number>, end: Option<Number>) -> Result<Option<usize>, Fault> {
        find(text, [start, end], "a bound of `find_first`", |within| memmem::find(within.as_bytes(), part.as_bytes()).filter(|_| !part.is_empty()))
    }

    /// Like [`find_first`](#find_first), for the last `part`.
    #[name(jmespath = "find_last")]
    #[example(jmespath, "find_last('é-a-b', '-')" => "3")]
    fn find_last(_heap, text: &'a str, part: &'a str, start: Option<Number>, end: Option<Number>) -> Result<Option<usize>, Fault> {
        find(text, [start, end], "a bound of `find_last`", |within| memmem::rfind(within.as_bytes(), part.as_bytes()).filter(|_| !part.is_empty()))
    }

    /// Strips any of `characters` from both ends; Unicode white space if they are left out or empty.
    #[name(jmespath = "trim")]
    #[example(jmespath, "trim(' a b ')" => r#""a b""#)]
    #[example(jmespath, "trim('<a>', '><')" => r#""a""#)]
    fn trim(_heap, text: &'a str, characters: Option<&'a str>) -> &'a str {
        text.trim_start_matches(is_trimmed(characters)).trim_end_matches(is_trimmed(characters))
    }

    /// Like [`trim`](#trim), at the start only.
    #[name(jmespath = "trim_left")]
    #[example(jmespath, "trim_left('0070', '0')" => r#""70""#)]
    fn trim_left(_heap, text: &'a str, characters: Option<&'a str>) -> &'a str {
        text.trim_start_matches(is_trimmed(characters))
    }

    /// Like [`trim`](#trim), at the end only.
    #[name(jmespath = "trim_right")]
    #[example(jmespath, "trim_right('0070', '0')" => r#""007""#)]
    fn trim_right(_heap, text: &'a str, characters: Option<&'a str>) -> &'a str {
        text.trim_end_matches(is_trimmed(characters))
    }

    /// Puts `fill`, one character and by default a space, before `text` until it is `width` long.
    #[name(jmespath = "pad_left")]
    #[example(jmespath, "pad_left('7', `3`, '0')" => r#""007""#)]
    #[is(returning(NEW_STRING))]
    fn pad_left(heap, text: &'a str, width: Number, fill: Option<&'a str>) -> Result<Value<'a>, Fault> {
        let padding = padding(heap, text, width, fill)?;
        Ok(heap.build_string(|out| {
            out.extend(padding);
            out.push_str(text);
        }))
    }

    /// Like [`pad_left`](#pad_left), after `text`.
    #[name(jmespath = "pad_right")]
    #[example(jmespath, "pad_right('é', `3`)" => r#""é  ""#)]
    #[is(returning(NEW_STRING))]
    fn pad_right(heap, text: &'a str, width: Number, fill: Option<&'a str>) -> Result<Value<'a>, Fault> {
        let padding = padding(heap, text, width, fill)?;
        Ok(heap.build_string(|out| {
            out.push_str(text);
            out.extend(padding);
        }))
    }

    /// Replaces the literal text `old` with `new`, from the left, at most `count` times.
    #[name(jmespath = "replace")]
    #[example(jmespath, "replace('1.2.3', '.', '-', `1`)" => r#""1-2.3""#)]
    #[is(returning(NEW_STRING))]
    fn replace(heap, text: &'a str, old: &'a str, new: &'a str, count: Option<Number>) -> Result<Value<'a>, Fault> {
        let count = count.map_or(Ok(usize::MAX), |count| amount(count, "the count of `replace`"))?;
        replaced(heap, text, old, new, count)
    }

    /// Cuts `text` at the literal `separator`, from the left, at most `count` times. An empty separator cuts between
    /// code points.
    #[name(jmespath = "split")]
    #[example(jmespath, "split('a;;b', ';')" => r#"["a","","b"]"#)]
    #[example(jmespath, "split('abc', '', `1`)" => r#"["a","bc"]"#)]
    #[is(returning(NEW_ARRAY))]
    fn split(heap, text: &'a str, separator: &'a str, count: Option<Number>) -> Result<Value<'a>, Fault> {
        let count = count.map_or(Ok(usize::MAX), |count| amount(count, "the count of `split`"))?;
        let cuts = occurrences(text, separator);
        let (mut pieces, mut start) = (ArrayBuilder::new(heap), 0);
        for cut in cuts.filter(|cut| !separator.is_empty() || (1..text.len()).contains(cut)).take(count) {
            heap.charge(1)?;
            pieces.push(heap.string(&text[start..cut]));
            start = cut + separator.len();
        }
        if !(text.is_empty() && separator.is_empty()) {
            pieces.push(heap.string(&text[start..]));
        }
        Ok(pieces.finish())
    }
}
