//! Strings: decoding spelled ones on demand, and making new ones.

use std::slice;

use crate::memory::Shortage;
use crate::wide::{copy_padded, first_of, first_of_32, head_at};
use crate::{Fault, Heap, Kinds, Limits, Tag, TextBuilder, Value};

/// The bytes that JSON escapes with one letter, and that letter.
const SHORT_ESCAPES: [(u8, u8); 7] =
    [(b'\n', b'n'), (b'"', b'"'), (b'\\', b'\\'), (b'\r', b'r'), (b'\t', b't'), (8, b'b'), (12, b'f')];

/// A larger buffer for building strings goes back to the system.
const KEPT_BYTES: usize = 16 << 20;
const BYTES_PER_STEP: usize = 64;

/// What each letter stands for after a backslash.
const BY_LETTER: [u8; 256] = ESCAPE_TABLES.0;
/// What follows the backslash for each byte that must be escaped.
pub(crate) const LETTERS: [u8; 256] = ESCAPE_TABLES.1;
const ESCAPE_TABLES: ([u8; 256], [u8; 256]) = {
    let (mut bytes, mut letters, mut position) = ([b'/'; 256], [b'u'; 256], 0);
    while position < SHORT_ESCAPES.len() {
        let (byte, letter) = SHORT_ESCAPES[position];
        (bytes[letter as usize], letters[byte as usize]) = (byte, letter);
        position += 1;
    }
    (bytes, letters)
};

/// In lower case.
#[inline]
pub(crate) fn hex_digits(byte: u8) -> [u8; 2] {
    [byte >> 4, byte & 15].map(|digit| b"0123456789abcdef"[usize::from(digit)])
}

impl Heap {
    /// The content of a string. A long one costs steps, since its reader may well go through all of it.
    #[inline]
    pub fn str<'a>(&'a self, value: Value<'a>) -> Option<&'a str> {
        value.is(Kinds::STRING).then(|| {
            if value.length() > 4 * BYTES_PER_STEP {
                self.fuel.set(self.fuel.get().saturating_sub((value.length() / BYTES_PER_STEP) as i64));
            }
            // SAFETY: `decoded` gives a string or a key.
            unsafe { self.decoded(value).text() }
        })
    }

    /// A spelled string as a plain one; any other value as it is.
    #[inline(always)]
    pub(crate) fn decoded<'a>(&'a self, value: Value<'a>) -> Value<'a> {
        if value.tag() != Tag::SpelledString {
            return value;
        }
        let (start, length) = (value.pointer::<u8>().wrapping_add(1), value.length() - 2);
        // SAFETY: this is the padded text between the quotes.
        unsafe {
            if first_of(start, length, [b'\\'], 0) < length {
                return self.unescaped(value);
            }
            Value::pointing(Tag::String, start, length, 0)
        }
    }

    /// The first eight bytes of a string, the first highest, with zeros past its end.
    #[inline(always)]
    pub(crate) fn leading_word<'a>(&'a self, string: Value<'a>) -> u64 {
        // SAFETY: strings are padded.
        self.str(string).map_or(0, |text| unsafe { head_at(text.as_ptr(), text.len()) }.swap_bytes())
    }

    /// Whether a decoded string or a key still stands in the record. Nothing but `decoded` and the keys of spelled
    /// objects point there, so it is then a whole string, between its quotes and without escapes.
    #[inline]
    pub(crate) fn is_in_record(&self, string: Value<'_>) -> bool {
        string.pointer::<u8>().addr().wrapping_sub(self.text.addr()) < self.text_length
    }

    /// A long string is decoded once.
    ///
    /// # Safety
    /// `string` must be a spelled string.
    #[inline(never)]
    unsafe fn unescaped<'a>(&'a self, string: Value<'a>) -> Value<'a> {
        const LONG: usize = 64;
        // SAFETY: this is the padded text between the quotes.
        let unescape = || unsafe { self.unescape(string.pointer::<u8>().add(1), string.length() - 2) };
        if string.length() < LONG {
            return unescape();
        }
        self.remembered(string).unwrap_or_else(|| {
            let decoded = unescape();
            self.remember(string, decoded);
            decoded
        })
    }

    /// Half a surrogate pair becomes U+FFFD.
    ///
    /// # Safety
    /// This must be the padded content of a valid JSON string, followed by its closing quote.
    #[inline(never)]
    unsafe fn unescape(&self, mut from: *const u8, length: usize) -> Value<'_> {
        // No escape is shorter than what it stands for.
        let start = self.allocate::<u8>(length + 32);
        // SAFETY: each escape is complete, and no more is written than has been read, but for a stride.
        unsafe {
            let (end, mut to) = (from.add(length), start);
            let is_unit = |escape: *const u8| escape.cast::<[u8; 2]>().read() == *b"\\u";
            let unit = |escape: *const u8| {
                let text = u32::from_be_bytes(escape.add(2).cast::<[u8; 4]>().read());
                // Only the letters have bit 6, and their low bits are 9 short of their values.
                let digits = (text & 0x0F0F_0F0F) + 9 * (text >> 6 & 0x0101_0101);
                let pairs = digits >> 4 | digits;
                pairs >> 8 & 0xFF00 | pairs & 0xFF
            };
            while from < end {
                // The stride is copied before its end is known, which takes no branch.
                copy_padded(from, to, 32);
                let run = first_of_32(from, b'\\').min(end.offset_from_unsigned(from));
                (from, to) = (from.add(run), to.add(run));
                if run == 32 || from == end {
                    continue;
                }
                if *from.add(1) != b'u' {
                    *to = BY_LETTER[usize::from(*from.add(1))];
                    (from, to) = (from.add(2), to.add(1));
                }
                // Text beyond ASCII is often escaped a word at a time. The closing quote ends this.
                while is_unit(from) {
                    let mut code = unit(from);
                    from = from.add(6);
                    if code >> 10 == 0xD800 >> 10 && is_unit(from) && unit(from) >> 10 == 0xDC00 >> 10 {
                        code = 0x10000 + ((code & 0x3FF) << 10 | unit(from) & 0x3FF);
                        from = from.add(6);
                    }
                    let character = char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER);
                    to = to.add(character.encode_utf8(slice::from_raw_parts_mut(to, 4)).len());
                }
            }
            self.arena.give_back(to);
            Value::pointing(Tag::String, start, to.offset_from_unsigned(start), 0)
        }
    }

    /// Copies `text` into the record's memory.
    #[inline]
    pub fn string(&self, text: &str) -> Value<'_> {
        self.joined(&[text])
    }

    /// The string of what `change` makes of each byte, taken as ASCII.
    #[inline]
    pub(crate) fn mapped_ascii(&self, text: &str, change: impl Fn(&u8) -> u8) -> Value<'_> {
        let bytes = self.collect(text.as_bytes().iter().map(|byte| change(byte) & 0x7F));
        // SAFETY: the bytes are ASCII, and the arena is padded.
        unsafe { Value::pointing(Tag::String, bytes.as_ptr(), bytes.len(), 0) }
    }

    /// The concatenation of `parts`.
    #[inline]
    pub fn joined(&self, parts: &[&str]) -> Value<'_> {
        let length = parts.iter().map(|part| part.len()).sum();
        if length > self.limits.memory_bytes.min(Limits::MAX_BYTES) {
            Shortage::Budget.unwind();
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
    #[inline(always)]
    pub fn concatenate<'a>(&'a self, parts: &[Value<'a>]) -> Result<Value<'a>, Fault> {
        // Decoding only shortens. The length of anything but a string is only excess.
        let bound: usize = parts.iter().map(|part| part.length()).sum();
        if bound > 1 << 16 {
            self.reserve(bound)?;
        }
        let start = self.allocate::<u8>(bound + 32);
        let mut length = 0;
        for part in parts.iter().filter(|part| part.is(Kinds::STRING)) {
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
    pub fn build_string(&self, write: impl FnOnce(&mut TextBuilder)) -> Value<'_> {
        let Ok(value) = self.try_build_string::<std::convert::Infallible>(|out| {
            write(out);
            Ok(())
        });
        value
    }

    #[inline]
    pub fn try_build_string<E>(
        &self,
        write: impl FnOnce(&mut TextBuilder) -> Result<(), E>,
    ) -> Result<Value<'_>, E> {
        let mut bytes = self.scratch.take();
        bytes.clear();
        // SAFETY: it is empty.
        let mut buffer = TextBuilder(unsafe { String::from_utf8_unchecked(bytes) });
        let result = write(&mut buffer).map(|()| self.string(&buffer));
        if buffer.0.capacity() <= KEPT_BYTES {
            self.scratch.set(buffer.0.into_bytes());
        }
        result
    }
}
