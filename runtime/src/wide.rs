//! Searches, compares and copies short padded texts a word or a vector at a time, where a call would cost more.

use std::ptr;

/// Eight copies of `byte`.
pub(crate) const fn repeated(byte: u8) -> u64 {
    u64::from_ne_bytes([byte; 8])
}

/// # Safety
/// Eight bytes at `pointer` must be readable.
#[inline]
pub(crate) unsafe fn word_at(pointer: *const u8) -> u64 {
    // SAFETY: the caller's promise.
    u64::from_le(unsafe { pointer.cast::<u64>().read_unaligned() })
}

/// Up to eight bytes of a text, with zeros past its end.
///
/// # Safety
/// Eight bytes at `start` must be readable.
#[inline(always)]
pub(crate) unsafe fn head_at(start: *const u8, length: usize) -> u64 {
    const MASKS: [u64; 9] = [0, !0 >> 56, !0 >> 48, !0 >> 40, !0 >> 32, !0 >> 24, !0 >> 16, !0 >> 8, !0];
    // SAFETY: the caller's promise.
    MASKS[length.min(8)] & unsafe { word_at(start) }
}

/// The offset of the first byte that is one of `bytes` or is below `bound`; at least `length` if there is none.
///
/// # Safety
/// The text at `start` must be readable up to that offset, and padded.
#[inline(always)]
pub(crate) unsafe fn first_of<const N: usize>(
    start: *const u8,
    length: usize,
    bytes: [u8; N],
    bound: u8,
) -> usize {
    let mut offset = 0;
    loop {
        // SAFETY: at most 16 bytes past the offset are read.
        let found = first_in(unsafe { start.add(offset).cast::<[u8; 16]>().read() }, bytes, bound);
        if found < 16 || offset + 16 >= length {
            return offset + found;
        }
        // Adding `found` would make each load wait for the search before it.
        offset += 16;
    }
}

/// The offset of the first `byte` in the 32 at `start`, or 32.
///
/// # Safety
/// All of them must be readable.
#[inline(always)]
pub(crate) unsafe fn first_of_32(start: *const u8, byte: u8) -> usize {
    // SAFETY: the caller's promise.
    let [low, high] = unsafe { start.cast::<[[u8; 16]; 2]>().read() }.map(|half| first_in(half, [byte], 0));
    low + high * (low / 16)
}

#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn first_in<const N: usize>(text: [u8; 16], bytes: [u8; N], bound: u8) -> usize {
    use std::arch::x86_64::*;
    // SAFETY: every x86-64 has SSE2.
    unsafe {
        let text = _mm_loadu_si128(text.as_ptr().cast());
        let below = match bound.checked_sub(1) {
            Some(most) => _mm_cmpeq_epi8(_mm_min_epu8(text, _mm_set1_epi8(most as i8)), text),
            None => _mm_setzero_si128(),
        };
        let found = bytes
            .iter()
            .fold(below, |found, byte| _mm_or_si128(found, _mm_cmpeq_epi8(text, _mm_set1_epi8(*byte as i8))));
        (_mm_movemask_epi8(found) | 1 << 16).trailing_zeros() as usize
    }
}

#[cfg(not(target_arch = "x86_64"))]
use first_in_words as first_in;

#[cfg(any(test, not(target_arch = "x86_64")))]
#[inline(always)]
fn first_in_words<const N: usize>(text: [u8; 16], bytes: [u8; N], bound: u8) -> usize {
    let all = |byte| u128::from_ne_bytes([byte; 16]);
    // A borrow can only mark bytes after the first true one.
    let below = |text: u128, bound| text.wrapping_sub(all(bound)) & !text & all(0x80);
    let text = u128::from_le_bytes(text);
    bytes.iter().fold(below(text, bound), |found, byte| found | below(text ^ all(*byte), 1)).trailing_zeros()
        as usize
        / 8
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

/// # Safety
/// Both buffers must have `length` bytes, and 32 more that may be read, or overwritten.
#[inline(always)]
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

#[test]
fn both_searches_find_the_first_byte() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..5_000 {
        let text: [u8; 16] = std::array::from_fn(|_| random.u8(0x18..));
        let expected = text.iter().position(|byte| *byte < 0x20 || b"\"\\".contains(byte)).unwrap_or(16);
        assert_eq!(
            (first_in(text, *b"\"\\", 0x20), first_in_words(text, *b"\"\\", 0x20)),
            (expected, expected)
        );
    }
}
