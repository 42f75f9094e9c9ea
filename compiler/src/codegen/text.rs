//! Searching and joining short strings.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8, I8X16, I32, I64};
use cranelift_codegen::ir::{Block, InstBuilder, Value as Word};
use remold_runtime::Tag;
use remold_runtime::builtins::{Builtin, core};

use super::emitter::{Emitter, MEMORY};
use super::operand::Pair;
use crate::ir::{Constant, Id, Kinds, Name, Op};

/// The longest part that is copied inline.
const STRIDE: i64 = 32;
const MOST_PARTS: usize = 8;

impl Emitter<'_, '_> {
    /// A bit for each of the 16 bytes at an offset that passes one of the comparisons.
    pub fn bytes_that(&mut self, start: Word, offset: i32, comparisons: &[(IntCC, u8)]) -> Word {
        let (bytes, mut found) = (self.ins().load(I8X16, MEMORY, start, offset), None);
        for (comparison, byte) in comparisons {
            let byte = self.ins().iconst(I8, i64::from(*byte));
            let all = self.ins().splat(I8X16, byte);
            let passing = self.ins().icmp(*comparison, bytes, all);
            found = Some(found.map_or(passing, |earlier| self.ins().bor(earlier, passing)));
        }
        self.ins().vhigh_bits(I32, found.expect("there is a comparison"))
    }

    pub fn backslashes(&mut self, start: Word, offset: i32) -> Word {
        self.bytes_that(start, offset, &[(IntCC::Equal, b'\\')])
    }

    /// The address and the length of a string without its quotes, if it has any.
    fn unquoted(&mut self, id: Id, general: Block) -> (Word, Word) {
        self.require(&[(id, Kinds::STRING)], general);
        let string = self.pair(id);
        let (quote, length) = (self.spelled_bit(string.meta), self.length(string.meta));
        let (start, quotes) = (self.ins().iadd(string.payload, quote), self.ins().iadd(quote, quote));
        (start, self.ins().isub(length, quotes))
    }

    /// The same, if the string is short and has no escape and needs none.
    pub fn short_content(&mut self, id: Id, general: Block) -> (Word, Word) {
        const SPECIAL: [(IntCC, u8); 3] =
            [(IntCC::Equal, b'"'), (IntCC::Equal, b'\\'), (IntCC::UnsignedLessThanOrEqual, 0x1F)];
        let (start, length) = self.unquoted(id, general);
        let [low, high] = [0, 16].map(|offset| self.bytes_that(start, offset, &SPECIAL));
        let high = self.ins().ishl_imm_s(high, 16);
        let special = self.ins().bor(low, high);
        let plain = self.ins().ctz(special);
        let plain = self.ins().uextend(I64, plain);
        let is_plain = self.ins().icmp(IntCC::UnsignedLessThanOrEqual, length, plain);
        self.go_on_if(is_plain, general, &[]);
        (start, length)
    }

    pub fn constant_text(&self, id: Id) -> Option<Name> {
        self.shared.program.values.constant(id).and_then(Constant::as_str).cloned()
    }

    pub fn concatenates_inline(&self, builtin: &Builtin, parts: &[Id]) -> bool {
        let is_short = |id: &Id| self.constant_text(*id).is_none_or(|text| text.len() <= STRIDE as usize);
        *builtin == core::CONCATENATE
            && !self.shared.large
            && parts.len() <= MOST_PARTS
            && parts.iter().all(is_short)
    }

    /// The builtin takes over if a part is long, is no string, or has a backslash in or just after it.
    pub fn concatenate(&mut self, op: &Op, parts: &[Id]) -> Pair {
        self.with_general_case(op, parts, |this, general, _| {
            let start = this.allocate(parts.len() as i64 * STRIDE / 16);
            let mut end = start;
            for part in parts {
                if let Some(text) = this.constant_text(*part) {
                    this.store_text(end, 0, &text);
                    end = this.ins().iadd_imm_s(end, text.len() as i64);
                    continue;
                }
                let (from, length) = this.unquoted(*part, general);
                let is_long = this.ins().icmp_imm_u(IntCC::UnsignedGreaterThan, length, STRIDE);
                this.leave_if(is_long, general, &[]);
                for offset in [0, 16] {
                    if this.kinds(*part).overlaps(Kinds::SPELLED) {
                        let backslashes = this.backslashes(from, offset);
                        this.leave_if(backslashes, general, &[]);
                    }
                    let bytes = this.ins().load(I8X16, MEMORY, from, offset);
                    this.store(end, offset, bytes);
                }
                end = this.ins().iadd(end, length);
            }
            let length = this.ins().isub(end, start);
            let length = this.ins().ishl_imm_s(length, 32);
            Pair { payload: start, meta: this.ins().iadd_imm_s(length, Tag::String as i64) }
        })
    }
}
