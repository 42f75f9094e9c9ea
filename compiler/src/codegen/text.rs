//! Joining short strings.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8, I8X16, I32};
use cranelift_codegen::ir::{InstBuilder, Value as Word};
use remold_runtime::Tag;
use remold_runtime::builtins::{Builtin, core};

use super::emitter::{Emitter, MEMORY};
use super::operand::Pair;
use crate::ir::{Constant, Id, Kinds, Name, Op};

/// The longest part that is copied inline.
const STRIDE: i64 = 32;
const MOST_PARTS: usize = 8;

impl Emitter<'_, '_> {
    /// A bit for each backslash among the 16 bytes at an offset.
    pub fn backslashes(&mut self, start: Word, offset: i32) -> Word {
        let (bytes, backslash) =
            (self.ins().load(I8X16, MEMORY, start, offset), self.ins().iconst(I8, i64::from(b'\\')));
        let backslashes = self.ins().splat(I8X16, backslash);
        let found = self.ins().icmp(IntCC::Equal, bytes, backslashes);
        self.ins().vhigh_bits(I32, found)
    }

    fn constant_text(&self, id: Id) -> Option<Name> {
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
                this.require(&[(*part, Kinds::STRING)], general);
                let string = this.pair(*part);
                let (quote, length) = (this.spelled_bit(string.meta), this.length(string.meta));
                let (from, quotes) = (this.ins().iadd(string.payload, quote), this.ins().iadd(quote, quote));
                let length = this.ins().isub(length, quotes);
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
