//! Functions of Java's regular expressions.

use super::coercion::{NEW_STRING_OR_NULL, Subject, Text};
use crate::builtins::collections::NEW_ARRAY;
use crate::builtins::java::Replacer;
use crate::builtins::{Pattern, PatternRef};
use crate::pattern::PatternError;
use crate::pattern::regex::{Flags, Regex};
use crate::{ArrayBuilder, Fault, Heap, Value};

/// A regex that is prepared with its flag. The source is the regex, [`Flagged::SEPARATOR`] and the flag's name, if any.
pub struct Flagged(Regex);

impl Flagged {
    pub const SEPARATOR: &str = "\n";
}

impl Pattern for Flagged {
    fn prepare(source: &str) -> Result<Self, Fault> {
        let (regex, flag) = source.rsplit_once(Self::SEPARATOR).unwrap_or((source, ""));
        let flags = if flag.is_empty() { Flags::NONE } else { Flags::new(flag)? };
        Ok(Self(Regex::with_flags(regex, flags)?))
    }
}

fn array_of<'a>(
    heap: &'a Heap,
    pieces: impl Iterator<Item = Result<&'a str, PatternError>>,
) -> Result<Value<'a>, Fault> {
    let mut array = ArrayBuilder::new(heap);
    for piece in pieces {
        heap.charge(1)?;
        array.push(heap.string(piece?));
    }
    Ok(array.finish())
}

builtins! {
    /// Tells whether `regex` matches the whole of `text`.
    #[name(braces = "MATCHES")]
    #[example(braces, r#"MATCHES("bay 12", "\d+")"# => "false")]
    #[example(braces, r#"MATCHES("bay 12", "(?i)BAY \d+")"# => "true")]
    fn matches(heap, text: Subject<'a>, regex: PatternRef<'a, Regex>) -> Result<bool, Fault> {
        Ok(text.0.map_or(Ok(false), |text| regex.matches_whole(heap, text))?)
    }

    /// `text` with every match replaced. In `replacement`, `$1` and `${name}` are groups, and a backslash quotes the
    /// next character.
    #[name(braces = "REPLACE")]
    #[example(braces, r#"REPLACE("3x4, 10x2", "(\d+)x(\d+)", "$2x$1")"# => r#""4x3, 2x10""#)]
    #[is(returning(NEW_STRING_OR_NULL))]
    fn replace(
        heap, text: Subject<'a>, regex: PatternRef<'a, Replacer>, replacement: Text<'a>,
    ) -> Result<Value<'a>, Fault> {
        let Some(text) = text.0 else { return Ok(Value::ABSENT) };
        regex.replace_all(heap, text, replacement.0)
    }

    /// The pieces of `text` between matches, without the empty ones at the end.
    #[name(braces = "SPLIT")]
    #[example(braces, r#"SPLIT("a;;b;", ";")"# => r#"["a","","b"]"#)]
    #[is(returning(NEW_ARRAY.or(Kinds::ABSENT)))]
    fn split(heap, text: Subject<'a>, regex: PatternRef<'a, Regex>) -> Result<Option<Value<'a>>, Fault> {
        text.0.map(|text| array_of(heap, regex.split(heap, text))).transpose()
    }

    #[is(returning(NEW_ARRAY.or(Kinds::ABSENT)))]
    fn all_matches(heap, text: Subject<'a>, regex: PatternRef<'a, Flagged>) -> Result<Option<Value<'a>>, Fault> {
        text.0.map(|text| array_of(heap, regex.0.find_all(heap, text))).transpose()
    }
}
