//! Finds the bytes that a backslash escapes. Masks are drawn from left to right.
//!
//! ```text
//! text         "a\"b\\\\"
//! backslashes  ..1..1111.
//! escaped      ...1..1.1.
//! ```

use super::mask::Mask;

pub(super) struct Escapes<M> {
    backslash: M,
    even_run: u64,
    escaping: M,
}

impl<M: Mask> Escapes<M> {
    #[inline(always)]
    pub(super) fn new() -> Self {
        Self { backslash: M::splat(0), even_run: 0, escaping: M::splat(0) }
    }

    /// May be skipped for a mask without backslashes, unless the one before ended in a backslash.
    #[inline(always)]
    pub(super) fn escaped(&mut self, backslashes: M) -> M {
        let even = M::splat(0x5555_5555_5555_5555);
        // In each run the first, third and so on escape. Adding its first bit clears a run that starts on an even bit.
        let even_starts = backslashes & !backslashes.after(&mut self.backslash) & even;
        let odd_runs = backslashes.carry_through(even_starts, &mut self.even_run);
        (backslashes & (odd_runs ^ even)).after(&mut self.escaping)
    }
}

/// Whether `text`, which follows a backslash, is a valid escape.
#[inline(always)]
pub(super) fn is_escape(text: &[u8]) -> bool {
    match text {
        [b'u', a, b, c, d, ..] => {
            [a, b, c, d].iter().fold(true, |all, digit| all & digit.is_ascii_hexdigit())
        }
        [first, ..] => b"\"\\/bfnrt".contains(first),
        [] => false,
    }
}
