//! Removes the white space between tokens.
//!
//! In valid JSON every run of white space touches punctuation. Checking that keeps `1 2` from becoming `12`; all
//! other faults survive compaction, for the indexing pass to find.

use super::block::{Block, table, within};
use super::escapes::Escapes;
use super::mask::{Mask, continued};
use crate::PADDING;

/// Leaves the compact form of `padded[..length]` and padding in `into`, and returns its length.
///
/// # Safety
/// The processor must have the instructions of `B`.
#[inline(always)]
pub(super) unsafe fn compact<B: Block>(padded: &[u8], length: usize, into: &mut Vec<u8>) -> Option<usize> {
    assert!(padded.len() >= length + PADDING);
    super::grow(into, length + 2 * PADDING)?;
    let (mut escapes, mut inside) = (Escapes::new(), 0);
    let (mut word_carry, mut space_carry, mut glued, mut written) = (0, 0, 0, 0);
    for start in (0..length).step_by(64) {
        // SAFETY: the block lies within the padded text, and no more is written than has been read.
        unsafe {
            let source = padded.as_ptr().add(start);
            let (block, valid) = (B::load(source), within(length - start));
            let quotes = block.equal(b'"') & !escapes.escaped(block.equal(b'\\'));
            let spaces =
                block.listed(&const { table(b" \t\n\r") }) & !continued(B::prefix_xor(quotes), &mut inside);
            let words = !(spaces | block.folded().listed(&const { table(b"{},:") })) & valid;
            let after_words = words.after(&mut word_carry) & spaces;
            glued |= spaces.carry_through(after_words, &mut space_carry) & words;

            let keep = !spaces & valid;
            for (eighth, keep) in keep.to_le_bytes().into_iter().enumerate() {
                B::pack(source.add(8 * eighth), keep, into.as_mut_ptr().add(written));
                written += keep.count_ones() as usize;
            }
        }
    }
    (glued == 0).then_some(written)
}
