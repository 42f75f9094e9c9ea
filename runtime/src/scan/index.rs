//! Validates compact text and links its tokens, in passes that have no branch on the data to mispredict.
//!
//! The first pass works on masks. It checks what may stand next to what, collects the tokens, and notes for each
//! whether the text before it was a member (it had a colon) or an element:
//!
//! ```text
//! text          {"a":[1,2],"b":3}
//! tokens        1....1.1.11.....1
//! in an object  .....1..........1
//! in an array   1......1.1.......
//! ```
//!
//! The second follows the nesting, checks those notes against it, and links each token to the next of its container.
//! Plain decimal numbers are checked on the masks; any other scalar is set aside and checked on its own.

use std::hint::select_unpredictable;

use super::Token;
use super::block::{Block, after, carry_through, within};
use super::strings::{Strings, is_escape};
use crate::number::is_json_number;
use crate::{Limits, PADDING, Value};

/// The passes alternate over this many blocks, which keeps their data in the first-level cache.
const STRETCH_BLOCKS: usize = 128;
const STRETCH_BYTES: usize = 64 * STRETCH_BLOCKS;

pub(super) struct Index {
    /// Used through its spare capacity.
    pub(super) tokens: Vec<Token>,
    pub(super) has_escaped_keys: bool,
    scratch: Box<Scratch>,
}

struct Scratch {
    /// For each block, the tokens that are wrong in an array, and those that are wrong in an object.
    misplaced: [[u64; 2]; STRETCH_BLOCKS],
    /// The start of a block, and places in it where a scalar is not a plain number.
    unusual: [(usize, u64); STRETCH_BLOCKS + 1],
    /// For each open container, its latest token and whether it is an object.
    open: [(u32, u32); Limits::DEPTH + 2],
}

impl Default for Index {
    fn default() -> Self {
        let scratch = Scratch { misplaced: [[0; 2]; _], unusual: [(0, 0); _], open: [(0, 0); _] };
        Self { tokens: Vec::new(), has_escaped_keys: false, scratch: Box::new(scratch) }
    }
}

/// What the last block leaves to the next.
#[derive(Default)]
struct Carries {
    strings: Strings,
    closing_quote: u64,
    opener: u64,
    closer: u64,
    scalar: u64,
    minus: u64,
    dot: u64,
    leading_zero: u64,
    member: u64,
    fraction: u64,
    escaped_string: u64,
}

/// Indexes `padded[..length]`, which starts with a bracket, and tells whether it is valid compact JSON.
///
/// # Safety
/// The processor must have the instructions of `B`.
#[inline(always)]
pub(super) unsafe fn index<B: Block>(padded: &[u8], length: usize, index: &mut Index) -> bool {
    assert!(padded.len() >= length + PADDING);
    let Index { tokens, has_escaped_keys, scratch } = index;
    *has_escaped_keys = false;
    let mut carries = Carries::default();
    let (mut count, mut depth, mut high) = (0, 0, 0);

    for stretch in (0..length).step_by(STRETCH_BYTES) {
        // SAFETY: the first `count` tokens have been written.
        unsafe { tokens.set_len(count) };
        if count + STRETCH_BYTES >= Value::PLACES || tokens.try_reserve(STRETCH_BYTES + 64).is_err() {
            return false;
        }
        let (tokens, first_token) = (tokens.as_mut_ptr(), count);
        let mut unusual_blocks = 0;

        for (start, misplaced) in (stretch..length).step_by(64).zip(&mut scratch.misplaced) {
            // SAFETY: the block lies within the padded text; a block has at most 64 tokens, and there is room for a
            // stretch of them; each block adds at most one unusual entry.
            unsafe {
                let (block, valid) = (B::load(padded.as_ptr().add(start)), within(length - start));
                let Some(masks) = check_block(block, valid, &padded[start..], &mut carries, has_escaped_keys)
                else {
                    return false;
                };
                high |= block.high();
                *misplaced = masks.misplaced;
                *scratch.unusual.get_unchecked_mut(unusual_blocks) = (start, masks.unusual);
                unusual_blocks += usize::from(masks.unusual != 0);
                write_positions(masks.tokens, start as u32, tokens.add(count));
                count += masks.tokens.count_ones() as usize;
            }
        }

        // SAFETY: these tokens were just written, from this stretch of the text.
        let nests = unsafe { link(padded, tokens, first_token..count, &mut depth, scratch, length) };
        let scalars_valid =
            |&(start, places): &(usize, u64)| ones(places).all(|at| is_scalar(padded, start + at, length));
        if !nests || !scratch.unusual[..unusual_blocks].iter().all(scalars_valid) {
            return false;
        }
    }
    depth == 0 && (high == 0 || simdutf8::basic::from_utf8(&padded[..length]).is_ok())
}

struct Masks {
    tokens: u64,
    misplaced: [u64; 2],
    unusual: u64,
}

/// `text` starts at the block.
#[inline(always)]
unsafe fn check_block<B: Block>(
    block: B,
    valid: u64,
    text: &[u8],
    carries: &mut Carries,
    has_escaped_keys: &mut bool,
) -> Option<Masks> {
    // SAFETY: the caller has checked for the instructions.
    unsafe {
        let (mut quotes, backslashes) = (block.equal(b'"'), block.equal(b'\\') & valid);
        let inside;
        if backslashes | carries.strings.escape_carry | carries.escaped_string == 0 {
            inside = carries.strings.inside::<B>(quotes);
        } else {
            let escaped = carries.strings.escaped(backslashes);
            quotes &= !escaped;
            inside = carries.strings.inside::<B>(quotes);
            if !ones(escaped).all(|at| is_escape(&text[at..])) {
                return None;
            }
            let closing_quotes =
                carry_through(inside, backslashes & inside, &mut carries.escaped_string) & !inside;
            *has_escaped_keys |= ones(closing_quotes).any(|at| text[at + 1] == b':');
        }
        let outside = !(inside | quotes) & valid;
        let mut wrong = block.between(0, 0x1F) & valid;

        let openers = block.folded().equal(b'{') & outside;
        let (object_closers, array_closers) = (block.equal(b'}') & outside, block.equal(b']') & outside);
        let (commas, colons) = (block.equal(b',') & outside, block.equal(b':') & outside);
        let closers = object_closers | array_closers;
        let tokens = openers | closers | commas;
        let scalars = outside & !(tokens | colons);

        let after_string = after(quotes & !inside, &mut carries.closing_quote);
        let after_closer = after(closers, &mut carries.closer);
        let after_scalar = after(scalars, &mut carries.scalar);
        let after_value = after_string | after_closer | after_scalar;
        let empty_closers = closers & after(openers, &mut carries.opener);
        let scalar_starts = scalars & !after_scalar;
        wrong |= (quotes & inside | openers | scalar_starts) & after_value & valid;
        wrong |= (commas | closers ^ empty_closers) & !after_value;

        // A colon carries a bit to the next token, and a second one on the way stays set.
        let after_member = carry_through(!tokens, colons, &mut carries.member);
        wrong |= colons & (!after_string | after_member);
        let telling = !(after_closer | empty_closers);
        let misplaced = [telling & after_member | object_closers, telling & !after_member | array_closers];

        let (digits, minuses, dots) =
            (block.between(b'0', b'9'), block.equal(b'-') & scalars, block.equal(b'.') & scalars);
        let after_minus = after(minuses, &mut carries.minus);
        wrong |= (after_minus | after(dots, &mut carries.dot)) & !digits;
        let after_leading_zero =
            after((scalar_starts | after_minus) & block.equal(b'0'), &mut carries.leading_zero);
        let unusual = scalars & !(digits | minuses | dots)
            | minuses & after_scalar
            | dots & (scalar_starts | carry_through(scalars, dots, &mut carries.fraction))
            | after_leading_zero & digits;
        (wrong == 0).then_some(Masks { tokens, misplaced, unusual: unusual & !(unusual << 1) })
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

/// Writes whole groups, past the last real token, since an exact loop would mispredict in every block.
#[inline(always)]
unsafe fn write_positions(mut bits: u64, start: u32, mut to: *mut Token) {
    loop {
        for _ in 0..8 {
            // SAFETY: the caller has room for 64 tokens.
            unsafe {
                (&raw mut (*to).position).write_volatile(start + bits.trailing_zeros());
                to = to.add(1);
            }
            bits &= bits.wrapping_sub(1);
        }
        if bits == 0 {
            return;
        }
    }
}

/// For each token's byte: how it changes the depth, whether it opens a container, and whether that is an object.
static STEPS: [(i8, u8, u8, u8); 256] = {
    let mut steps = [(0, 0, 0, 0); 256];
    (steps[b'[' as usize], steps[b'{' as usize]) = ((1, 1, 0, 0), (1, 1, 1, 0));
    (steps[b']' as usize], steps[b'}' as usize]) = ((-1, 0, 0, 0), (-1, 0, 0, 0));
    steps
};

/// Tells whether the tokens nest properly, and whether only the last byte of the text closes the record.
#[inline(always)]
unsafe fn link(
    text: &[u8],
    tokens: *mut Token,
    range: std::ops::Range<usize>,
    depth: &mut usize,
    scratch: &mut Scratch,
    length: usize,
) -> bool {
    let (mut level, mut wrong) = (*depth, 0);
    for place in range {
        // SAFETY: positions lie in the text, `level` is at most the limit, and `open` holds earlier tokens.
        unsafe {
            let position = (*tokens.add(place)).position as usize;
            let (change, opens, is_object, _) = STEPS[usize::from(*text.get_unchecked(position))];
            let (latest, in_object) = *scratch.open.get_unchecked(level);
            wrong |= scratch.misplaced[position / 64 % STRETCH_BLOCKS].get_unchecked(in_object as usize)
                >> (position % 64);
            // An opening bracket is linked too, until its container's comma or closer replaces it.
            (*tokens.add(latest as usize)).next = place as u32;
            scratch.open.get_unchecked_mut(level + 1).1 = is_object.into();
            scratch.open.get_unchecked_mut(level + usize::from(opens)).0 = place as u32;
            level = level.wrapping_add_signed(change.into());
            if level.wrapping_sub(1) >= Limits::DEPTH {
                *depth = level;
                return wrong & 1 == 0 && level == 0 && position + 1 == length;
            }
        }
    }
    *depth = level;
    wrong & 1 == 0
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
