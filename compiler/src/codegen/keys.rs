//! Tells which of some constant strings stands at an address, by a decision tree over bytes and then whole words.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{Block, InstBuilder, Value as Word};
use remold_runtime::PADDING;

use super::emitter::{Emitter, MEMORY};

/// Bytes to match, and where to go with which arguments if they do. No candidate is a prefix of another.
pub(super) struct Candidate {
    pub bytes: Vec<u8>,
    pub target: Block,
    pub arguments: Vec<i64>,
}

/// Whether JSON spells `text` as it is.
pub(super) fn is_plain(text: &str) -> bool {
    !text.bytes().any(|byte| byte < 0x20 || byte == b'"' || byte == b'\\')
}

impl Emitter<'_, '_> {
    /// Ends the current block. The text at `start` is readable up to `end` and its padding.
    pub fn dispatch(&mut self, start: Word, end: Word, candidates: &mut [Candidate], miss: Block) {
        if candidates.len() <= 3 {
            let first_word = self.load(start, 0);
            for Candidate { bytes, target, arguments } in &*candidates {
                let next = self.block(&[]);
                // Each word is read only once those before it matched, so none lies past the padding.
                for (chunk, offset) in bytes.chunks(8).zip((0..).step_by(8)) {
                    let word = if offset == 0 { first_word } else { self.load(start, offset) };
                    let matches = self.word_matches(word, chunk);
                    self.go_on_if(matches, next, &[]);
                }
                let arguments: Vec<_> = arguments.iter().map(|argument| self.word(*argument)).collect();
                self.jump(*target, &arguments);
                self.enter(next);
            }
            return self.jump(miss, &[]);
        }

        let (position, boundary) = best_split(candidates);
        if position >= PADDING {
            let address = self.ins().iadd_imm_s(start, position as i64);
            let readable = self.ins().icmp(IntCC::UnsignedLessThan, address, end);
            self.go_on_if(readable, miss, &[]);
        }
        candidates.sort_by_key(|candidate| candidate.bytes[position]);
        let (lower, upper) =
            candidates.split_at_mut(candidates.partition_point(|c| c.bytes[position] < boundary));
        let (byte, above) = (self.ins().uload8(I32, MEMORY, start, position as i32), self.block(&[]));
        let is_below = self.ins().icmp_imm_u(IntCC::UnsignedLessThan, byte, i64::from(boundary));
        self.go_on_if(is_below, above, &[]);
        self.dispatch(start, end, lower, miss);
        self.enter(above);
        self.dispatch(start, end, upper, miss);
    }

    /// Whether `word` starts with up to eight `bytes`.
    pub fn word_matches(&mut self, word: Word, bytes: &[u8]) -> Word {
        let (width, mut word) =
            if bytes.len() <= 4 { (I32, self.ins().ireduce(I32, word)) } else { (I64, word) };
        // Shifting the excess bytes out is one instruction; masking them needs a wide constant.
        let excess = i64::from(width.bits()) - 8 * bytes.len() as i64;
        if excess > 0 {
            word = self.ins().ishl_imm_s(word, excess);
        }
        let expected = bytes.iter().rev().fold(0, |word, byte| word << 8 | i64::from(*byte));
        let expected = self.ins().iconst(width, expected << excess);
        self.ins().icmp(IntCC::Equal, word, expected)
    }
}

/// The position and the byte that divide the candidates most evenly into those below it and the rest.
fn best_split(candidates: &[Candidate]) -> (usize, u8) {
    let shortest = candidates.iter().map(|candidate| candidate.bytes.len()).min().unwrap_or(0);
    let splits = (0..shortest).flat_map(|position| {
        let mut bytes: Vec<_> = candidates.iter().map(|candidate| candidate.bytes[position]).collect();
        bytes.sort_unstable();
        let boundaries = (1..bytes.len()).filter(|at| bytes[at - 1] != bytes[*at]);
        boundaries.map(|at| ((2 * at).abs_diff(bytes.len()), position, bytes[at])).min()
    });
    splits.min().map(|(_, position, byte)| (position, byte)).expect("no candidate is a prefix of another")
}
