//! Validates a record and indexes its brackets and commas.
//!
//! The index is made for *compact* text, in which every grammar rule is a statement about neighbouring bytes.
//! Text with white space between its tokens is compacted first. So nothing after the scanner ever skips a space,
//! and any container can be copied to the output as it stands.
//!
//! The vector passes only say yes or no. When they say no, `serde_json` words the reason.

mod block;
mod compact;
mod error;
mod escapes;
mod grammar;
mod index;
mod kernel;
mod mask;
#[cfg(test)]
mod tests;

use std::ops::Range;

pub use error::{SyntaxError, SyntaxErrorKind};
pub use kernel::Kernel;

use crate::{PADDING, Tag, Value};
use index::{Index, ROOT_PLACE};

const HUGE_BYTES: usize = 4 << 20;

/// One of `{ } [ ] ,` outside strings.
#[derive(Clone, Copy)]
#[repr(C, align(8))]
pub(crate) struct Token {
    pub(crate) position: u32,
    /// The number of tokens in the value that follows: none, unless it is a container. Past them is the next comma
    /// of this token's container, or its closing bracket.
    pub(crate) skip: u32,
}

pub struct Scanner {
    kernel: Kernel,
    index: Index,
    copies: Copies,
    /// Whether the last record was so large that its memory should not be kept for small ones.
    was_huge: bool,
}

#[derive(Default)]
struct Copies {
    /// The record, if it had to be padded.
    padded: Vec<u8>,
    /// The record, if it had to be compacted.
    compacted: Vec<u8>,
    /// Streams keep to one style, so the last record says what to try first.
    expects_spaces: bool,
}

/// A valid, compact and padded JSON text with its index.
#[derive(Clone, Copy)]
pub struct Scanned<'a> {
    text: &'a [u8],
    index: &'a Index,
}

impl Default for Scanner {
    fn default() -> Self {
        Self::new(Kernel::chosen())
    }
}

impl Scanner {
    pub fn new(kernel: Kernel) -> Self {
        Self { kernel, index: Index::default(), copies: Copies::default(), was_huge: false }
    }

    #[cold]
    fn change_scale(&mut self) {
        *self = Self { was_huge: !self.was_huge, ..Self::new(self.kernel) };
    }

    /// Scans `bytes[record]`, which must be one JSON value of at most `limit` bytes.
    #[inline(always)]
    pub fn scan<'a>(
        &'a mut self,
        bytes: &'a [u8],
        record: Range<usize>,
        limit: usize,
    ) -> Result<Scanned<'a>, SyntaxError> {
        let whole = &bytes[record.clone()];
        if whole.len() > limit.min(crate::Limits::MAX_BYTES) {
            return Err(SyntaxError::too_large(limit));
        }
        if self.was_huge != (whole.len() > HUGE_BYTES) {
            self.change_scale();
        }
        let text = self.copies.index(&self.kernel, &bytes[record.start..], whole.len(), &mut self.index);
        Ok(Scanned { text: text.map_err(|error| *error)?, index: &self.index })
    }
}

impl Copies {
    /// Gives the text that was indexed for the first `length` bytes. With its error boxed, the result fits in
    /// registers: reading a larger one back from memory would stall each record.
    fn index<'a>(
        &'a mut self,
        kernel: &Kernel,
        bytes: &'a [u8],
        length: usize,
        index: &mut Index,
    ) -> Result<&'a [u8], Box<SyntaxError>> {
        let whole = &bytes[..length];
        let (leading, length) = match whole {
            [b'{' | b'[', .., b'}' | b']'] => (0, length),
            _ => trimmed(whole),
        };
        let mut source = &bytes[leading..];
        if source.len() < length + PADDING {
            grow(&mut self.padded, length + PADDING).ok_or_else(SyntaxError::refused)?;
            self.padded[..length].copy_from_slice(&source[..length]);
            source = &self.padded;
        }

        if length == 0 || !matches!(whole[leading], b'{' | b'[') {
            error::check(whole)?;
        } else if self.expects_spaces || !kernel.index(source, length, index) {
            let compact_length = kernel.compact(source, length, &mut self.compacted);
            let valid = compact_length.filter(|length| kernel.index(&self.compacted, *length, index));
            let compact_length = valid.ok_or_else(|| {
                index.release();
                error::explain(whole)
            })?;
            self.expects_spaces = compact_length < length;
            return Ok(&self.compacted[..compact_length]);
        }
        Ok(&source[..length])
    }
}

/// Makes `buffer` at least this long, without keeping its contents.
#[inline(always)]
fn grow(buffer: &mut Vec<u8>, length: usize) -> Option<()> {
    #[cold]
    fn replace(buffer: &mut Vec<u8>, length: usize) -> Option<()> {
        *buffer = Vec::new();
        buffer.try_reserve_exact(length).ok()?;
        buffer.resize(length, 0);
        Some(())
    }
    if buffer.len() < length { replace(buffer, length + length / 4) } else { Some(()) }
}

/// The start and the length of the text without the white space around it.
fn trimmed(text: &[u8]) -> (usize, usize) {
    let is_text = |byte: &u8| !matches!(byte, b' ' | b'\t' | b'\n' | b'\r');
    text.iter()
        .position(is_text)
        .zip(text.iter().rposition(is_text))
        .map_or((0, 0), |(first, last)| (first, last + 1 - first))
}

impl<'a> Scanned<'a> {
    pub fn text(&self) -> &'a [u8] {
        self.text
    }

    pub(crate) fn tokens(&self) -> *const Token {
        self.index.tokens.as_ptr()
    }

    pub(crate) fn has_escaped_keys(&self) -> bool {
        self.index.has_escaped_keys
    }

    /// # Safety
    /// `text` must be this text or a padded copy of it, and live for `'v`.
    #[inline]
    pub(crate) unsafe fn root_in<'v>(&self, text: *const u8) -> Value<'v> {
        // SAFETY: the text is one valid value, and the first token opens it if it is a container.
        unsafe {
            Value::pointing(Tag::BY_FIRST_BYTE[usize::from(self.text[0])], text, self.text.len(), ROOT_PLACE)
        }
    }
}
