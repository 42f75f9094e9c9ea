//! Takes apart what the runner wrote, which is always valid and compact.

use std::fmt;
use std::ops::Range;

use remold::{Compiler, Engine, Runner};
use serde::Deserializer as _;
use serde::de::Visitor;

use super::{Extent, first_of};

/// A runner that gives each record back, valid and compact.
pub fn compactor() -> Runner {
    Compiler::new().engine(Engine::Interpreter).compile(&[]).expect("an empty chain compiles").runner()
}

/// The position after the value that begins at `start`.
#[inline]
pub fn value_end(text: &[u8], start: usize) -> usize {
    Extent::new(start).end(text).unwrap_or(text.len())
}

/// Where each key, with its quotes, and each value stands in `object`.
pub fn members(object: &[u8]) -> impl Iterator<Item = (Range<usize>, Range<usize>)> {
    let mut start = 1;
    std::iter::from_fn(move || {
        (object.get(start) == Some(&b'"')).then(|| {
            let key = start..value_end(object, start);
            let value = key.end + 1..value_end(object, key.end + 1);
            start = value.end + 1;
            (key, value)
        })
    })
}

/// Each member's name and value.
pub fn entries(object: &[u8]) -> impl Iterator<Item = (String, &[u8])> {
    members(object).map(|(key, value)| (text(&object[key]), &object[value]))
}

pub fn elements(array: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut start = 1;
    std::iter::from_fn(move || {
        (start + 1 < array.len()).then(|| {
            let element = &array[start..value_end(array, start)];
            start += element.len() + 1;
            element
        })
    })
}

/// The text of a string literal.
pub fn text(literal: &[u8]) -> String {
    let mut text = Vec::new();
    unescape(literal, &mut text);
    String::from_utf8_lossy(&text).into()
}

/// Appends the text of a string literal. Half a surrogate pair, which UTF-8 cannot hold, becomes U+FFFD.
pub fn unescape(literal: &[u8], out: &mut Vec<u8>) {
    if let [_, text @ .., _] = literal
        && first_of([b'\\'], text).is_none()
    {
        return out.extend_from_slice(text);
    }
    let mut reader = serde_json::Deserializer::from_slice(literal);
    reader.deserialize_bytes(Append(out)).expect("the runner writes valid strings");
}

struct Append<'a>(&'a mut Vec<u8>);

impl<'de> Visitor<'de> for Append<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string")
    }

    fn visit_bytes<E>(self, text: &[u8]) -> Result<(), E> {
        const SURROGATE_LEAD: u8 = 0xED;
        for chunk in text.utf8_chunks() {
            self.0.extend_from_slice(chunk.valid().as_bytes());
            if chunk.invalid().first() == Some(&SURROGATE_LEAD) {
                self.0.extend_from_slice("\u{FFFD}".as_bytes());
            }
        }
        Ok(())
    }
}
