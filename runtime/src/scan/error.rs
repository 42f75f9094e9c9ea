//! Says why a record was refused, and where.

use std::fmt;

use serde::de::IgnoredAny;

use super::index::STRETCH_BYTES;
use crate::{Limits, Value, memory};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SyntaxErrorKind {
    Invalid,
    /// The text ends before its value does.
    Incomplete,
    /// More text follows a complete value.
    Trailing,
    /// The text is too long, nests too deeply or does not fit in memory.
    Limit,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    pub kind: SyntaxErrorKind,
    pub message: Box<str>,
    /// Of the offending byte, from the start of the record.
    pub offset: usize,
}

impl SyntaxError {
    #[cold]
    pub(super) fn too_large(limit: usize) -> Self {
        Self::limit(format!("the record is larger than the limit of {limit} bytes"), 0)
    }

    #[cold]
    pub(crate) fn refused() -> Self {
        Self::limit(memory::REFUSED.into(), 0)
    }

    fn limit(message: String, offset: usize) -> Self {
        Self { kind: SyntaxErrorKind::Limit, message: message.into(), offset }
    }
}

impl fmt::Display for SyntaxError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for SyntaxError {}

/// Validates without the index, and reports the first fault.
pub(super) fn check(text: &[u8]) -> Result<(), SyntaxError> {
    let mut reader = serde_json::Deserializer::from_slice(text);
    let value = <IgnoredAny as serde::Deserialize>::deserialize(&mut reader).map(drop);
    let trailing = value.is_ok();
    let grammar = value.and_then(|()| reader.end()).err().map(|error| {
        let line_start: usize =
            text.split_inclusive(|byte| *byte == b'\n').take(error.line() - 1).map(<[u8]>::len).sum();
        let (kind, offset) = match (error.is_eof(), trailing) {
            (true, _) => (SyntaxErrorKind::Incomplete, text.len()),
            (_, true) => (SyntaxErrorKind::Trailing, line_start + error.column() - 1),
            _ => (SyntaxErrorKind::Invalid, (line_start + error.column()).saturating_sub(1)),
        };
        let message = error.to_string();
        SyntaxError {
            kind,
            message: message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause).into(),
            offset,
        }
    });
    let encoding = simdutf8::compat::from_utf8(text).err().map(|error| SyntaxError {
        kind: SyntaxErrorKind::Invalid,
        message: "the text is not valid UTF-8".into(),
        offset: error.valid_up_to(),
    });
    encoding.into_iter().chain(grammar).min_by_key(|error| error.offset).map_or(Ok(()), Err)
}

/// For text that the vector passes refused.
#[cold]
pub(super) fn explain(text: &[u8]) -> SyntaxError {
    let too_deep = first_too_deep(text);
    // `serde_json` would take a byte of memory for each further level.
    let fault = check(too_deep.map_or(text, |offset| &text[..=offset])).err();
    let too_deep = too_deep.map(|offset| {
        SyntaxError::limit(format!("the record nests deeper than the limit of {}", Limits::DEPTH), offset)
    });
    fault.into_iter().chain(too_deep).min_by_key(|error| error.offset).unwrap_or_else(|| {
        let tokens = text.iter().filter(|byte| matches!(byte, b'{' | b'}' | b'[' | b']' | b',')).count();
        if tokens + STRETCH_BYTES + 1 < Value::PLACES {
            return SyntaxError::refused();
        }
        SyntaxError::limit(format!("the record has more than the limit of {} values", Value::PLACES), 0)
    })
}

fn first_too_deep(text: &[u8]) -> Option<usize> {
    let (mut depth, mut in_string, mut escaped) = (0usize, false, false);
    text.iter().position(|byte| {
        match byte {
            _ if escaped => escaped = false,
            b'\\' => escaped = true,
            b'"' => in_string = !in_string,
            b'[' | b'{' if !in_string => depth += 1,
            b']' | b'}' if !in_string => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth > Limits::DEPTH
    })
}
