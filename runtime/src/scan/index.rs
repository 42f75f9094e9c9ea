//! Validates compact text and lists its tokens, in four passes over each stretch of it:
//!
//! 1. Transpose the bytes into bit planes.
//! 2. Check the [grammar](super::grammar) on those.
//! 3. Write out the position of each token.
//! 4. Match the brackets.
//!
//! Mispredicted branches would cost more than all of this, so no loop's length depends on one block's contents.

use std::hint::select_unpredictable;
use std::mem::MaybeUninit;
use std::num::NonZero;

use super::Token;
use super::block::Block;
use super::escapes::is_escape;
use super::grammar::Grammar;
use super::mask::Group;
use crate::number::is_json_number;
use crate::{Limits, PADDING, Value};

/// One word has a bit for each, and the passes' data stays in the first-level cache.
const STRETCH_BLOCKS: usize = 64;
pub(super) const STRETCH_BYTES: usize = 64 * STRETCH_BLOCKS;
/// The token before the root's is a dummy, to take the root's length.
pub(super) const ROOT_PLACE: usize = 1;

pub(super) struct Index {
    /// Used through its spare capacity.
    pub(super) tokens: Vec<Token>,
    pub(super) has_escaped_keys: bool,
    /// Whether the last text had more than two tokens a block.
    is_dense: bool,
    scratch: Box<Scratch>,
}

/// A word for each block.
type Row = [u64; STRETCH_BLOCKS];

#[repr(C, align(64))]
struct Scratch {
    tokens: Row,
    brackets: Row,
    misplaced: [Row; 2],
    unusual: Row,
    /// The place of the last token before each block.
    places: Row,
    open: [Open; Limits::DEPTH + 2],
}

/// A bit for each block of a stretch that has any of these.
#[derive(Default)]
struct Occupied {
    tokens: u64,
    brackets: u64,
    unusual: u64,
}

/// A container that has not been closed yet.
#[derive(Clone, Copy)]
struct Open {
    /// Of the token before it.
    place: u32,
    /// The word in `misplaced` at the start of the row for its kind.
    row: u32,
}

impl Default for Index {
    fn default() -> Self {
        // SAFETY: the scratch is all integers.
        let scratch = unsafe { Box::new_zeroed().assume_init() };
        Self { tokens: Vec::new(), has_escaped_keys: false, is_dense: true, scratch }
    }
}

impl Index {
    /// Gives back what a huge record took, if that was refused.
    pub(super) fn release(&mut self) {
        self.tokens.clear();
        self.tokens.shrink_to(1 << 20);
    }
}

/// Indexes `padded[..length]`, which starts with a bracket, and tells whether it is valid compact JSON.
///
/// # Safety
/// The processor must have the instructions of `B`.
#[inline(always)]
pub(super) unsafe fn index<B: Block>(padded: &[u8], length: usize, index: &mut Index) -> bool {
    assert!(padded.len() >= length + PADDING);
    let Index { tokens, has_escaped_keys, is_dense, scratch } = index;
    *has_escaped_keys = false;
    let mut grammar = Grammar::<B::Group>::new();
    let (mut count, mut depth, mut start) = (ROOT_PLACE, 0, 0);
    tokens.clear();

    while start < length {
        let (text, bytes) = (&padded[start..], STRETCH_BYTES.min(length - start));
        if count + bytes >= Value::PLACES || tokens.try_reserve(ROOT_PLACE + bytes + 8).is_err() {
            return false;
        }
        // SAFETY: the blocks lie in the padded text and fit the scratch. There is room for a token a byte, and for
        // the excess of the last group. The tokens up to `count` are written before the length takes them in.
        unsafe {
            tokens.as_mut_ptr().write(Token { position: 0, skip: 0 });
            let Some(blocks) = scratch.check::<B>(&mut grammar, text, bytes, has_escaped_keys) else {
                return false;
            };
            count = scratch.list_tokens(tokens.as_mut_ptr(), count, start, blocks.tokens, *is_dense);
            tokens.set_len(count);
            let is_valid = |block: usize| {
                let places = scratch.unusual[block % 64];
                ones(places & !(places << 1)).all(|at| is_scalar(padded, start + 64 * block + at, length))
            };
            if !ones(blocks.unusual).all(is_valid)
                || !scratch.match_brackets(
                    &padded[start..length],
                    tokens.as_mut_ptr(),
                    blocks.brackets,
                    &mut depth,
                )
            {
                return false;
            }
        }
        start += bytes;
    }
    *is_dense = count > length / 32;
    depth == 0 && (!grammar.doubtful.any() || simdutf8::basic::from_utf8(&padded[..length]).is_ok())
}

impl Scratch {
    /// Finding the strings has a long latency, which the next group's transposition hides.
    ///
    /// # Safety
    /// The processor must have the instructions of `B`. `text` must hold `bytes`, from 1 to a stretch, and padding.
    #[inline(always)]
    unsafe fn check<B: Block>(
        &mut self,
        grammar: &mut Grammar<B::Group>,
        text: &[u8],
        bytes: usize,
        has_escaped_keys: &mut bool,
    ) -> Option<Occupied> {
        let (last_block, mut escapes_are_valid) = ((bytes - 1) / 64 * 64, true);
        let mut groups = [const { MaybeUninit::uninit() }; STRETCH_BLOCKS / 4];
        let groups = &mut groups[..bytes.div_ceil(256)];
        for (start, group) in (0..).step_by(256).zip(&mut *groups) {
            // The last block stands in for those past the end.
            let block = |offset: usize| text.as_ptr().wrapping_add(last_block.min(start + offset));
            // SAFETY: the blocks lie in the padded text.
            let [a, b, c, d, e, f, g, h] =
                unsafe { B::transpose([text.as_ptr().add(start), block(64), block(128), block(192)]) };
            let mask = B::Group::from_words;
            let planes = [mask(a), mask(b), mask(c), mask(d), mask(e), mask(f), mask(g), mask(h)];
            group.write(grammar.read(
                planes,
                Group::within(bytes - start),
                #[inline(always)]
                |unusual, closing_quotes| {
                    escapes_are_valid &= all_places(unusual, |at| is_escape(&text[start + at..]));
                    *has_escaped_keys |= !all_places(closing_quotes, |at| text[start + at + 1] != b':');
                },
            ));
        }
        let mut blocks = Occupied::default();
        for (group, text) in groups.iter().enumerate() {
            // SAFETY: the first loop wrote every group.
            let findings = grammar.check(unsafe { text.assume_init_ref() });
            let store = |row: &mut Row, mask: B::Group| row.as_chunks_mut().0[group] = mask.words();
            store(&mut self.tokens, findings.tokens);
            store(&mut self.brackets, findings.brackets);
            store(&mut self.misplaced[0], findings.misplaced[0]);
            store(&mut self.misplaced[1], findings.misplaced[1]);
            store(&mut self.unusual, findings.unusual);
            blocks.tokens |= findings.tokens.occupied() << (4 * group);
            blocks.brackets |= findings.brackets.occupied() << (4 * group);
            blocks.unusual |= findings.unusual.occupied() << (4 * group);
        }
        (escapes_are_valid && !grammar.wrong.any()).then_some(blocks)
    }

    /// Writes from `place` on, and returns the next one.
    ///
    /// # Safety
    /// From `place` on, `tokens` must have room for the tokens of `blocks` and eight more.
    #[inline(always)]
    unsafe fn list_tokens(
        &mut self,
        tokens: *mut Token,
        mut place: usize,
        start: usize,
        blocks: u64,
        is_dense: bool,
    ) -> usize {
        for block in ones(blocks) {
            self.places[block] = place as u64 - 1;
            let (mut bits, mut next) = (self.tokens[block], tokens.wrapping_add(place).cast::<u64>());
            place += bits.count_ones() as usize;
            // Tokens are written in fours, past the last real one. Each is a position and a skip of zero.
            let mut write_four = || {
                for _ in 0..4 {
                    let position = (start + 64 * block) as u64 + u64::from(bits.trailing_zeros());
                    // SAFETY: the caller has room. Being volatile keeps the compiler from gathering them in a vector.
                    unsafe { next.write_volatile(position.to_le()) };
                    (bits, next) = (bits & bits.wrapping_sub(1), next.wrapping_add(1));
                }
                bits != 0
            };
            if is_dense {
                write_four();
            }
            while write_four() {}
        }
        place
    }

    /// Tells whether the brackets nest and suit their contents, and whether only the last byte closes the record.
    /// It notes each container's length in the token before it.
    ///
    /// # Safety
    /// `text` must start with the stretch whose `blocks` have been checked and listed in `tokens`.
    #[inline(always)]
    unsafe fn match_brackets(
        &mut self,
        text: &[u8],
        tokens: *mut Token,
        mut blocks: u64,
        depth: &mut usize,
    ) -> bool {
        let (mut level, mut wrong) = (depth.wrapping_sub(1), 0);
        let mut block = blocks.trailing_zeros() as usize % 64;
        let mut bits = self.brackets[block];
        // SAFETY: a row has 64 words, and each of `blocks` has a bracket of the text. The stack stays within the
        // limit, and holds the places of earlier tokens, or zero.
        unsafe {
            while blocks != 0 {
                let bit = NonZero::new_unchecked(bits).trailing_zeros() as usize;
                let earlier = self.tokens.get_unchecked(block) & !(!0 << bit);
                let before = *self.places.get_unchecked(block) as u32 + earlier.count_ones();
                let bracket = usize::from(*text.get_unchecked(64 * block + bit));
                let top = self.open.as_mut_ptr().add(level.wrapping_add(1));
                wrong |= *self.misplaced.as_ptr().cast::<u64>().add((*top).row as usize + block) >> bit;
                // An opening bracket does this too, but its container's closer comes later. A closing one pushes
                // above the new top of the stack.
                (*tokens.add((*top).place as usize)).skip = before + 1 - (*top).place;
                *top.add(1) = Open { place: before, row: (bracket / 32 % 2 * size_of::<Row>() / 8) as u32 };
                // Bit 1 is set in `[` and `{`.
                level = level.wrapping_add(bracket & 2).wrapping_sub(1);
                if level >= Limits::DEPTH {
                    *depth = level.wrapping_add(1);
                    return wrong & 1 == 0 && *depth == 0 && 64 * block + bit + 1 == text.len();
                }

                let later = blocks & (blocks - 1);
                let next_block = later.trailing_zeros() as usize % 64;
                bits &= bits - 1;
                let is_spent = bits == 0;
                blocks = select_unpredictable(is_spent, later, blocks);
                block = select_unpredictable(is_spent, next_block, block);
                bits = select_unpredictable(is_spent, *self.brackets.get_unchecked(next_block), bits);
            }
        }
        *depth = level.wrapping_add(1);
        wrong & 1 == 0
    }
}

#[inline(always)]
fn ones(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lowest
    })
}

#[inline(always)]
fn all_places(mask: impl Group, test: impl Fn(usize) -> bool) -> bool {
    let words = mask.words();
    ones(mask.occupied()).all(|block| ones(words[block % 4]).all(|at| test(64 * block + at)))
}

/// Whether the scalar around `at` is a literal or a number.
#[inline(always)]
fn is_scalar(padded: &[u8], at: usize, length: usize) -> bool {
    let ends = |byte: u8| (byte == b',') | (byte | 0x20 == b'}');
    let precedes = |byte: u8| (byte == b':') | (byte == b',') | (byte == b'[');
    if let Some(&[before, first, b, c, d, e, f]) = padded[at - 1..].first_chunk() {
        let is_false = ([first, b, c, d] == *b"fals") & (e == b'e');
        let is_literal = is_false | ([first, b, c, d] == *b"true") | ([first, b, c, d] == *b"null");
        if is_literal & precedes(before) & ends(select_unpredictable(is_false, f, e)) {
            return true;
        }
    }
    let start = padded[..at].iter().rposition(|byte| precedes(*byte)).map_or(0, |before| before + 1);
    let end = padded[at..length].iter().position(|byte| ends(*byte)).map_or(length, |rest| at + rest);
    let scalar = &padded[start..end];
    is_json_number(scalar) || matches!(scalar, b"true" | b"false" | b"null")
}
