//! Strings: decoding spelled ones on demand, and making new ones.

use std::{ptr, slice};

use crate::{Fault, Heap, Kinds, Limits, Tag, Value};

/// Eight copies of `byte`.
pub(crate) const fn repeated(byte: u8) -> u64 {
    u64::from_ne_bytes([byte; 8])
}

/// The high bit of each byte of `word` that is below `bound`. Bits above the first may be false positives.
#[inline]
pub(crate) fn bytes_below(word: u64, bound: u8) -> u64 {
    word.wrapping_sub(repeated(bound)) & !word & repeated(0x80)
}

/// # Safety
/// Eight bytes at `pointer` must be readable.
#[inline]
pub(crate) unsafe fn word_at(pointer: *const u8) -> u64 {
    // SAFETY: the caller's promise.
    u64::from_le(unsafe { pointer.cast::<u64>().read_unaligned() })
}

/// The offset of the first byte that `marks` flags, or at least `length` if there is none.
///
/// # Safety
/// `length` bytes at `start`, and padding after them, must be readable.
#[inline]
pub(crate) unsafe fn first_marked(start: *const u8, length: usize, marks: impl Fn(u64) -> u64) -> usize {
    let mut offset = 0;
    loop {
        // SAFETY: at most 16 bytes past `length` are read.
        let (low, high) =
            unsafe { (marks(word_at(start.add(offset))), marks(word_at(start.add(offset + 8)))) };
        offset += (u128::from(high) << 64 | u128::from(low)).trailing_zeros() as usize / 8;
        if low | high != 0 || offset >= length {
            return offset;
        }
    }
}

/// # Safety
/// Both must point at `length` bytes and padding.
#[inline]
pub(crate) unsafe fn same_bytes(left: *const u8, right: *const u8, length: usize) -> bool {
    let mut offset = 0;
    loop {
        // SAFETY: the word starts within `length`.
        let difference = unsafe { word_at(left.add(offset)) ^ word_at(right.add(offset)) };
        offset += difference.trailing_zeros() as usize / 8;
        if difference != 0 || offset >= length {
            return offset >= length;
        }
    }
}

/// Copies in whole 32-byte strides when that beats a call.
///
/// # Safety
/// Both buffers must have `length` bytes, and 32 more that may be read, or overwritten.
#[inline]
pub(crate) unsafe fn copy_padded(from: *const u8, to: *mut u8, length: usize) {
    // SAFETY: the caller's promise.
    unsafe {
        if length <= 32 {
            to.cast::<[u8; 32]>().write(from.cast::<[u8; 32]>().read());
        } else {
            ptr::copy_nonoverlapping(from, to, length);
        }
    }
}

impl Heap {
    /// The content of a string.
    #[inline]
    pub fn str<'a>(&'a self, value: Value<'a>) -> Option<&'a str> {
        // SAFETY: `decoded` gives a string or a key.
        value.is(Kinds::STRING).then(|| unsafe { self.decoded(value).text() })
    }

    /// A spelled string as a plain one; any other value as it is.
    #[inline]
    pub(crate) fn decoded<'a>(&'a self, value: Value<'a>) -> Value<'a> {
        if value.tag() != Tag::SpelledString {
            return value;
        }
        let (start, length) = (value.pointer::<u8>().wrapping_add(1), value.length() - 2);
        // SAFETY: this is the padded text between the quotes.
        unsafe {
            let content = Value::pointing(Tag::String, start, length, 0);
            let backslash = first_marked(start, length, |word| bytes_below(word ^ repeated(b'\\'), 1));
            if backslash < length { self.unescape(content.text()) } else { content }
        }
    }

    /// The reverse of [`Heap::decoded`], for a string or key that still stands in the record. Nothing but `decoded`
    /// and the keys of spelled objects point there, so it is a whole string without escapes.
    #[inline]
    pub(crate) fn respelled<'a>(&'a self, string: Value<'a>) -> Option<Value<'a>> {
        let start = string.pointer::<u8>();
        (start.addr().wrapping_sub(self.text.addr()) < self.text_length)
            // SAFETY: its quotes are around it.
            .then(|| unsafe { Value::pointing(Tag::SpelledString, start.sub(1), string.length() + 2, 0) })
    }

    /// Half a surrogate pair becomes U+FFFD.
    #[inline(never)]
    fn unescape(&self, mut rest: &str) -> Value<'_> {
        let unit =
            |text: &str| text.strip_prefix("\\u").and_then(|hex| u16::from_str_radix(&hex[..4], 16).ok());
        self.build_string(|out| {
            while let Some(at) = memchr::memchr(b'\\', rest.as_bytes()) {
                out.push_str(&rest[..at]);
                rest = &rest[at..];
                let (character, length) = match rest.as_bytes()[1] {
                    b'b' => ('\u{8}', 2),
                    b'f' => ('\u{c}', 2),
                    b'n' => ('\n', 2),
                    b'r' => ('\r', 2),
                    b't' => ('\t', 2),
                    b'u' => match char::decode_utf16(unit(rest).into_iter().chain(unit(&rest[6..]))).next() {
                        Some(Ok(character)) => (character, 6 * character.len_utf16()),
                        _ => (char::REPLACEMENT_CHARACTER, 6),
                    },
                    other => (char::from(other), 2),
                };
                out.push(character);
                rest = &rest[length..];
            }
            out.push_str(rest);
        })
    }

    /// Copies `text` into the record's memory.
    #[inline]
    pub fn string(&self, text: &str) -> Value<'_> {
        self.joined(&[text])
    }

    /// The concatenation of `parts`.
    #[inline]
    pub fn joined(&self, parts: &[&str]) -> Value<'_> {
        let length = parts.iter().map(|part| part.len()).sum();
        if length > self.limits.memory_bytes.min(Limits::MAX_BYTES) {
            self.fuel.set(-1);
            return self.string("");
        }
        let start = self.allocate::<u8>(length);
        // SAFETY: the arena gave `length` initialised bytes.
        let mut rest = unsafe { slice::from_raw_parts_mut(start, length) };
        for part in parts {
            let target;
            (target, rest) = rest.split_at_mut(part.len());
            target.copy_from_slice(part.as_bytes());
        }
        // SAFETY: the bytes are UTF-8, and the arena is padded.
        unsafe { Value::pointing(Tag::String, start, length, 0) }
    }

    /// The concatenation of the strings among `parts`.
    #[inline]
    pub fn concatenate<'a>(&'a self, parts: &[Value<'a>]) -> Result<Value<'a>, Fault> {
        let strings = || parts.iter().filter(|part| part.is(Kinds::STRING));
        // Decoding only shortens.
        let bound: usize = strings().map(|part| part.length()).sum();
        if bound > 1 << 16 {
            self.reserve(bound)?;
        }
        let start = self.allocate::<u8>(bound + 32);
        let mut length = 0;
        for part in strings() {
            let part = self.decoded(*part);
            // SAFETY: strings are padded, and there is room for `bound` bytes and a stride.
            unsafe { copy_padded(part.pointer(), start.add(length), part.length()) };
            length += part.length();
        }
        // SAFETY: whole strings were copied.
        Ok(unsafe { Value::pointing(Tag::String, start, length, 0) })
    }

    /// The string that `write` leaves in a reused buffer.
    #[inline]
    pub fn build_string(&self, write: impl FnOnce(&mut String)) -> Value<'_> {
        let Ok(value) = self.try_build_string::<std::convert::Infallible>(|out| {
            write(out);
            Ok(())
        });
        value
    }

    #[inline]
    pub fn try_build_string<E>(
        &self,
        write: impl FnOnce(&mut String) -> Result<(), E>,
    ) -> Result<Value<'_>, E> {
        let mut bytes = self.scratch.take();
        bytes.clear();
        // SAFETY: it is empty.
        let mut buffer = unsafe { String::from_utf8_unchecked(bytes) };
        let result = write(&mut buffer).map(|()| self.string(&buffer));
        self.scratch.set(buffer.into_bytes());
        result
    }
}
