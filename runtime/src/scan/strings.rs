//! Finds the strings of a text, block by block. Bit *n* of a mask stands for byte *n*, drawn here left to right.
//!
//! ```text
//! text       {"a\"b":"c\\"}
//! escaped    ....1......1..
//! quotes     .1....1.1...1.
//! inside     .11111..1111..
//! ```

use super::block::Block;

#[derive(Default)]
pub(super) struct Strings {
    /// One if the last block ended in a backslash that escapes.
    pub(super) escape_carry: u64,
    /// All ones if the last block ended in a string.
    inside_carry: u64,
}

impl Strings {
    /// The bytes that a backslash escapes.
    #[inline(always)]
    pub(super) fn escaped(&mut self, backslashes: u64) -> u64 {
        const EVEN: u64 = 0x5555_5555_5555_5555;
        let backslashes = backslashes & !self.escape_carry;
        // In each run the first, third and so on escape. Adding its first bit clears a run that starts on an even bit.
        let even_starts = backslashes & !(backslashes << 1) & EVEN;
        let odd_runs = backslashes & backslashes.wrapping_add(even_starts);
        let escaping = backslashes & (odd_runs ^ EVEN);
        escaping << 1 | std::mem::replace(&mut self.escape_carry, escaping >> 63)
    }

    /// Each string from its opening quote up to, but without, its closing one.
    #[inline(always)]
    pub(super) unsafe fn inside<B: Block>(&mut self, quotes: u64) -> u64 {
        // SAFETY: the caller has checked for the kernel's instructions.
        let inside = unsafe { B::prefix_xor(quotes) } ^ self.inside_carry;
        self.inside_carry = (inside as i64 >> 63) as u64;
        inside
    }
}

/// Whether `text`, which follows a backslash, is a valid escape.
#[inline]
pub(super) fn is_escape(text: &[u8]) -> bool {
    match text {
        [b'u', a, b, c, d, ..] => {
            [a, b, c, d].iter().fold(true, |all, digit| all & digit.is_ascii_hexdigit())
        }
        [first, ..] => matches!(first, b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't'),
        [] => false,
    }
}
