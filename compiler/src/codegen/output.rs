//! Printing. Stores are whole vectors: the output has spare bytes past its end, and so has every text.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8X16, I64};
use cranelift_codegen::ir::{Block, ConstantData, InstBuilder, Value as Word};
use remold_runtime::PADDING;
use remold_runtime::abi::{Import, offset};

use super::emitter::{Emitter, MEMORY};
use super::operand::Pair;
use crate::ir::{Constant, Id, Kinds, Name};

/// Longer constant text is copied by the runtime.
const LONGEST_INLINE_TEXT: usize = 128;

impl Emitter<'_, '_> {
    pub fn print(&mut self, before: &Name, value: Option<Id>, after: &Name) {
        // Short text fits the output's padding, with the excess of its last store.
        let length = before.len() + after.len();
        self.unchecked = self
            .unchecked
            .map(|earlier| earlier + length)
            .filter(|all| value.is_none() && all + 16 <= PADDING);
        if self.unchecked.is_some() {
            let cursor = self.builder.use_var(self.cursor);
            self.store_text(cursor, 0, &[&**before, after].concat());
            let end = self.ins().iadd_imm_s(cursor, length as i64);
            return self.builder.def_var(self.cursor, end);
        }
        self.unchecked = Some(0);

        let (general, done) = (self.block(&[]), self.block(&[]));
        let kinds = value.map(|id| self.kinds(id));
        let has_inline_case = kinds
            .is_none_or(|kinds| kinds.overlaps(Kinds::SPELLED | Kinds::KEY) || kinds.within(Kinds::FLAG));
        if has_inline_case && before.len() + after.len() <= LONGEST_INLINE_TEXT {
            self.make_cold(general);
            self.print_inline(before, value, after, general);
            self.jump(done, &[]);
        } else {
            self.jump(general, &[]);
        }

        self.enter(general);
        let texts = match value {
            Some(_) => Constant::Array([before.clone().into(), after.clone().into()].into()),
            None => Constant::Array([[&**before, after].concat().as_str().into()].into()),
        };
        let (texts, value) = (self.constant(&texts), self.pair(value.unwrap_or(Id::ABSENT)));
        self.save_cursor();
        let result = self.call_import(Import::Print, &[texts.words(), value.words()].concat(), 2);
        self.check(Pair::of(&result));
        self.reload_cursor();
        self.jump(done, &[]);
        self.enter(done);
    }

    pub fn save_cursor(&mut self) {
        let cursor = self.builder.use_var(self.cursor);
        self.set_field(offset::OUTPUT_CURSOR, cursor);
    }

    pub fn reload_cursor(&mut self) {
        let cursor = self.field(offset::OUTPUT_CURSOR);
        self.builder.def_var(self.cursor, cursor);
    }

    fn print_inline(&mut self, before: &str, value: Option<Id>, after: &str, general: Block) {
        let flag = value.filter(|id| self.kinds(*id).within(Kinds::FLAG)).map(|id| self.flag(id));
        let spelled = value.filter(|_| flag.is_none()).map(|id| self.spelling(id, general));
        let length = match (flag, spelled) {
            (Some(flag), _) => self.either(flag, 4, 5),
            (_, Some(spelled)) => self.length(spelled.meta),
            _ => self.word(0),
        };
        let (cursor, limit) = (self.builder.use_var(self.cursor), self.field(offset::OUTPUT_END));
        let moved = self.ins().iadd(cursor, length);
        let end = self.ins().iadd_imm_s(moved, (before.len() + after.len()) as i64);
        let fits = self.ins().icmp(IntCC::UnsignedLessThanOrEqual, end, limit);
        self.go_on_if(fits, general, &[]);
        self.builder.def_var(self.cursor, end);

        let offset = before.len() as i32;
        self.store_text(cursor, 0, before);
        if let Some(flag) = flag {
            let word = self.either(flag, i64::from_le_bytes(*b"true    "), i64::from_le_bytes(*b"false   "));
            self.store(cursor, offset, word);
        } else if let Some(spelled) = spelled {
            self.copy(spelled.payload, cursor, offset, length);
        }
        self.store_text(moved, offset, after);
    }

    /// The value's JSON text. A key has one if it still stands in the record, between its quotes.
    fn spelling(&mut self, id: Id, general: Block) -> Pair {
        let value = self.pair(id);
        if self.kinds(id).overlaps(Kinds::SPELLED) {
            self.require(&[(id, Kinds::SPELLED)], general);
            return value;
        }
        self.require(&[(id, Kinds::KEY)], general);
        let (text, length) = (self.field(offset::TEXT), self.field(offset::TEXT_LENGTH));
        let position = self.ins().isub(value.payload, text);
        let in_record = self.ins().icmp(IntCC::UnsignedLessThan, position, length);
        self.go_on_if(in_record, general, &[]);
        Pair {
            payload: self.ins().iadd_imm_s(value.payload, -1),
            meta: self.ins().iadd_imm_s(value.meta, 2 << 32),
        }
    }

    pub fn either(&mut self, flag: Word, then: i64, otherwise: i64) -> Word {
        let (then, otherwise) = (self.word(then), self.word(otherwise));
        self.ins().select(flag, then, otherwise)
    }

    pub fn store_text(&mut self, address: Word, offset: i32, text: &str) {
        for (chunk, offset) in text.as_bytes().chunks(16).zip((offset..).step_by(16)) {
            let mut bytes = [0; 16];
            bytes[..chunk.len()].copy_from_slice(chunk);
            let value = if chunk.len() <= 8 {
                self.word(u128::from_le_bytes(bytes) as i64)
            } else {
                let constant = self.builder.func.dfg.constants.insert(ConstantData::from(&bytes[..]));
                self.ins().vconst(I8X16, constant)
            };
            self.store(address, offset, value);
        }
    }

    /// Most values take one stride.
    fn copy(&mut self, from: Word, to: Word, offset: i32, length: Word) {
        const STRIDE: i64 = 48;
        let stride = |this: &mut Self, from, to| {
            for part in (0..STRIDE as i32).step_by(16) {
                let bytes = this.ins().load(I8X16, MEMORY, from, part);
                this.store(to, offset + part, bytes);
            }
        };
        let (further, done) = (self.block(&[I64]), self.block(&[]));
        self.make_cold(further);
        stride(self, from, to);
        let (is_long, copied) =
            (self.ins().icmp_imm_u(IntCC::UnsignedGreaterThan, length, STRIDE), self.word(STRIDE));
        self.ins().brif(is_long, further, &[copied.into()], done, &[]);

        let copied = self.enter(further)[0];
        let (from, to) = (self.ins().iadd(from, copied), self.ins().iadd(to, copied));
        stride(self, from, to);
        let copied = self.ins().iadd_imm_s(copied, STRIDE);
        let more = self.ins().icmp(IntCC::UnsignedLessThan, copied, length);
        self.ins().brif(more, further, &[copied.into()], done, &[]);
        self.enter(done);
    }

    /// An opening bracket has been printed, so there is a byte to look at.
    pub fn trim_comma(&mut self) {
        let cursor = self.builder.use_var(self.cursor);
        let last = self.ins().uload8(I64, MEMORY, cursor, -1);
        let is_comma = self.ins().icmp_imm_s(IntCC::Equal, last, i64::from(b','));
        let back = self.ins().uextend(I64, is_comma);
        let cursor = self.ins().isub(cursor, back);
        self.builder.def_var(self.cursor, cursor);
    }
}
