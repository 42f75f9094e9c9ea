//! A sequence of JSON values: one per line, several per line, or spread over many.
//!
//! The framer looks only at the end of what was read, for a line that [`starts_record`]. It follows brackets just
//! when there is none for a long way, or when the input has paused. The walk guesses that each line is a record,
//! and follows brackets from where that fails until it holds again.

use std::mem;
use std::ops::{ControlFlow, Range};

use memchr::{memchr, memchr_iter, memrchr, memrchr_iter};
use remold::{SyntaxError, SyntaxErrorKind};

use super::batch::{Framing, Visit, Walk};
use super::reader::{Cut, Framer, Supply};
use super::{Cause, Flaw};
use crate::json::{Extent, skip_space, starts_record, trim_end};

/// Past this much text with no line that starts a record, a cut may fall within a line.
const LONG_BYTES: usize = 1 << 20;

#[derive(Default)]
pub(super) struct ValueFramer {
    /// No line before this starts a record.
    searched: usize,
    following: Option<Following>,
}

/// The state of following brackets.
struct Following {
    /// Between two values.
    position: usize,
    value: Option<Extent>,
    first_end: Option<usize>,
}

impl Framer for ValueFramer {
    fn cut(&mut self, text: &[u8], supply: Supply) -> Result<Option<Cut>, Flaw> {
        let mut length = 0;
        if self.following.is_none() && supply != Supply::Ended {
            let from = mem::replace(&mut self.searched, text.len().saturating_sub(1));
            let mut line_starts = memrchr_iter(b'\n', &text[from..]).map(|line_end| from + line_end + 1);
            length = line_starts.find(|start| starts_record(text, *start)).unwrap_or(0);
            let line_is_due = supply == Supply::Paused && memchr(b'\n', &text[from.max(length)..]).is_some();
            if line_is_due || (length == 0 && text.len() >= LONG_BYTES) {
                self.following = Some(Following { position: length, value: None, first_end: None });
            }
        }
        let starts_at_first = length == 0;
        if let Some(following) = &mut self.following {
            length = length.max(following.advance(text));
        }
        if supply == Supply::Ended {
            length = text.len();
        }
        Ok((length > 0).then(|| {
            let first_end = mem::take(self).following.and_then(|following| following.first_end);
            let first_end = first_end.filter(|end| starts_at_first && *end <= length);
            Cut { length, framing: Framing::Values { first_end } }
        }))
    }
}

impl Following {
    /// Passes every complete value, and gives the last place to cut, or 0.
    fn advance(&mut self, text: &[u8]) -> usize {
        let mut cut = 0;
        loop {
            if self.value.is_none() {
                let start = skip_space(text, self.position);
                cut = memrchr(b'\n', &text[self.position..start]).map_or(cut, |end| self.position + end + 1);
                self.position = start;
                self.value = (start < text.len()).then(|| Extent::new(start));
            }
            let Some(end) = self.value.as_mut().and_then(|value| value.end(text)) else {
                return if cut == 0 && text.len() >= LONG_BYTES { self.position } else { cut };
            };
            (self.position, self.value) = (end, None);
            self.first_end.get_or_insert(end);
        }
    }
}

pub(super) fn walk(walk: &mut Walk<'_, impl Visit>, mut first_end: Option<usize>) -> ControlFlow<()> {
    let (buffer, text) = (walk.buffer, walk.text);
    let mut expects_lines = first_end.is_none();
    let mut start = skip_space(text, 0);
    while start < text.len() {
        let mut end = match first_end.take() {
            Some(end) => end,
            None if expects_lines => {
                memchr(b'\n', &text[start..]).map_or(text.len(), |length| start + length)
            }
            None => Extent::new(start).end(text).unwrap_or(text.len()),
        };
        // With this after it, a scalar is a scrap of some container and no record.
        if !expects_lines && !matches!(text[start], b'{' | b'[') {
            end += usize::from(matches!(text.get(end), Some(b',' | b':' | b']' | b'}')));
        }
        match walk.visit(buffer, start..end) {
            Ok(()) => {}
            Err(Cause::Syntax(_)) if mem::take(&mut expects_lines) => continue,
            Err(Cause::Syntax(error)) => end = recover(walk, start..end, error)?,
            Err(cause) => walk.reject(start..end, cause)?,
        }
        expects_lines = expects_lines || is_one_line(text, start..end);
        start = skip_space(text, end);
    }
    ControlFlow::Continue(())
}

fn is_one_line(text: &[u8], value: Range<usize>) -> bool {
    matches!(text[..value.start].last(), None | Some(b'\n'))
        && matches!(text.get(value.end), Some(b'\n' | b'\r'))
        && memchr(b'\n', &text[value]).is_none()
}

/// Rejects a malformed value, and gives the position at which to go on.
///
/// An unclosed bracket takes in the lines after it, which may be good records: each gets its own try.
#[cold]
fn recover(
    walk: &mut Walk<'_, impl Visit>,
    value: Range<usize>,
    error: SyntaxError,
) -> ControlFlow<(), usize> {
    let text = walk.text;
    if error.kind == SyntaxErrorKind::Limit && Extent::new(value.start).end(text).is_some() {
        walk.reject(value.clone(), describe(text, value.clone(), error).into())?;
        return ControlFlow::Continue(value.end);
    }
    let mut end = paragraph_end(text, value.start);
    walk.reject(value.start..end, describe(text, value.clone(), error).into())?;
    while end < value.end {
        let start = skip_space(text, end);
        end = paragraph_end(text, start);
        if start < end {
            visit_exactly(walk, start..end)?;
        }
    }
    ControlFlow::Continue(end)
}

/// For a range that is a record or nothing.
#[inline]
pub(super) fn visit_exactly(walk: &mut Walk<'_, impl Visit>, record: Range<usize>) -> ControlFlow<()> {
    match walk.visit(walk.buffer, record.clone()) {
        Ok(()) => ControlFlow::Continue(()),
        Err(Cause::Syntax(error)) => walk.reject(record.clone(), describe(walk.text, record, error).into()),
        Err(cause) => walk.reject(record, cause),
    }
}

/// Where the next line begins that is not, by its indentation or a closing bracket, part of the record at `start`.
/// The inner lines of a damaged, pretty-printed record must not pass for records themselves.
fn paragraph_end(text: &[u8], start: usize) -> usize {
    let indentation =
        |line: usize| text[line..].iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
    let own = indentation(memrchr(b'\n', &text[..start]).map_or(0, |line_end| line_end + 1));
    let stands_alone = |line: &usize| {
        let depth = indentation(*line);
        depth <= own && !matches!(text.get(line + depth), Some(b']' | b'}' | b',' | b'\n' | b'\r'))
    };
    let mut line_starts = memchr_iter(b'\n', &text[start..]).map(|length| start + length + 1);
    line_starts.find(stands_alone).unwrap_or(text.len())
}

#[cold]
fn describe(text: &[u8], value: Range<usize>, error: SyntaxError) -> Flaw {
    let offset = (value.start + error.offset).min(trim_end(&text[..value.end]).len()).max(value.start);
    let malformed = |cause: &str| Flaw::malformed(cause).at(offset);
    let (before, rest) = (trim_end(&text[..offset]), &text[offset..text.len().min(offset + 16)]);
    match (error.kind, rest) {
        (SyntaxErrorKind::Limit, _) => Flaw::new(error.message).at(offset),
        (_, [0, ..]) => Flaw::has_nul(offset),
        (_, [_, ..]) if rest.utf8_chunks().next().is_some_and(|chunk| chunk.valid().is_empty()) => {
            Flaw::not_utf8(offset)
        }
        (_, [b'/', b'/' | b'*', ..]) => Flaw::comment().at(offset),
        (SyntaxErrorKind::Invalid, [b']' | b'}', ..]) if before.ends_with(b",") => {
            Flaw::trailing_comma().at(offset)
        }
        (_, [b'`', b'`', b'`', ..]) => malformed("a Markdown code fence").help("remove that line"),
        (_, [b'N', b'a', b'N', ..] | [b'I', b'n', b'f', ..]) => malformed("JSON has no NaN or Infinity"),
        (SyntaxErrorKind::Incomplete, _) => malformed("the record ends before its value does"),
        _ if offset == 0 && rest.first().is_some_and(u8::is_ascii_alphabetic) => {
            malformed(&error.message).help("for delimited text, use `--from csv`")
        }
        _ => malformed(&error.message),
    }
}
