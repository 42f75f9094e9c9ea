//! Printing. Stores are whole vectors: the output has spare bytes past its end, and so has every text.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8X16, I64};
use cranelift_codegen::ir::{Block, ConstantData, InstBuilder, Value as Word};
use remold_runtime::abi::{Import, offset};
use remold_runtime::{PADDING, Tag};

use super::emitter::{Emitter, MEMORY};
use super::operand::{Operand, Pair};
use crate::ir::{Constant, Id, Kinds, Style};

/// Longer constant text is copied by the runtime.
const LONGEST_INLINE_TEXT: usize = 128;

/// What is printed between two constant texts.
#[derive(Clone, Copy)]
enum Middle {
    Nothing,
    Flag(Word),
    /// An address and a length.
    Bytes(Word, Word),
}

impl From<(Word, Word)> for Middle {
    fn from((start, length): (Word, Word)) -> Self {
        Self::Bytes(start, length)
    }
}

impl Emitter<'_, '_> {
    pub fn print(&mut self, before: &str, style: Style, values: &[Id], after: &str) {
        if let [key, value] = *values {
            return self.print_member(before, key, value, after);
        }
        let value = values.first().copied();
        // Short text fits the output's padding, with the excess of its last store.
        let length = before.len() + after.len();
        self.unchecked = self
            .unchecked
            .map(|earlier| earlier + length)
            .filter(|all| value.is_none() && all + 16 <= PADDING);
        if self.unchecked.is_some() {
            let cursor = self.builder.use_var(self.cursor);
            self.store_text(cursor, 0, &[before, after].concat());
            let end = self.ins().iadd_imm_s(cursor, length as i64);
            return self.builder.def_var(self.cursor, end);
        }
        self.unchecked = Some(0);

        let (general, done) = (self.block(&[]), self.block(&[]));
        if length + 2 <= LONGEST_INLINE_TEXT {
            self.print_inline([before, after], style, value, general, done);
        }
        self.jump(general, &[]);

        self.enter(general);
        self.print_by_call(before, style, value, after);
        self.jump(done, &[]);
        self.enter(done);
    }

    fn print_by_call(&mut self, before: &str, style: Style, value: Option<Id>, after: &str) {
        let texts = match value {
            Some(_) => Constant::Array([before.into(), after.into()].into()),
            None => Constant::Array([[before, after].concat().as_str().into()].into()),
        };
        let (texts, value) = (self.constant(&texts), self.pair(value.unwrap_or(Id::ABSENT)));
        self.save_cursor();
        let helper = if style == Style::Content { Import::PrintContent } else { Import::Print };
        let result = self.call_import(helper, &[texts.words(), value.words()].concat(), 2);
        self.check(Pair::of(&result));
        self.reload_cursor();
    }

    pub fn save_cursor(&mut self) {
        let cursor = self.builder.use_var(self.cursor);
        self.set_field(offset::OUTPUT_CURSOR, cursor);
    }

    pub fn reload_cursor(&mut self) {
        let cursor = self.field(offset::OUTPUT_CURSOR);
        self.builder.def_var(self.cursor, cursor);
    }

    /// A member that stands in the record as it is to be printed takes one copy.
    fn print_member(&mut self, before: &str, key: Id, value: Id, after: &str) {
        if !before.is_empty() {
            self.print(before, Style::Value, &[], "");
        }
        if !self.kinds(value).overlaps(Kinds::SPELLED) || self.shared.program.values.is_global(value) {
            self.print("", Style::Value, &[key], ":");
            return self.print("", Style::Value, &[value], after);
        }
        let (apart, rest) = (self.block(&[]), self.block(&[I64; 2]));
        let (start, length) = self.key_in_record(key, apart);
        let (spelling, colon) = (self.pair(value), self.ins().iadd(start, length));
        let after_colon = self.ins().iadd_imm_s(colon, 1);
        let follows = self.ins().icmp(IntCC::Equal, spelling.payload, after_colon);
        self.go_on_if(follows, apart, &[]);
        self.require(&[(value, Kinds::SPELLED)], apart);
        let extra = self.ins().isub(after_colon, start);
        let extra = self.ins().ishl_imm_s(extra, 32);
        let meta = self.ins().iadd(spelling.meta, extra);
        self.jump(rest, &[start, meta]);

        self.enter(apart);
        // A loop's own value is seldom apart from its key.
        if self.entries.last() == Some(&[key, value]) {
            self.make_cold(apart);
            self.print_by_call("", Style::Value, Some(key), ":");
        } else {
            self.print("", Style::Value, &[key], ":");
        }
        let spelling = self.pair(value);
        self.jump(rest, &spelling.words());

        let (rest, own) = (Pair::of(&self.enter(rest)), self.operands[&value]);
        self.operands.insert(value, (Operand::Pair(rest), own.1));
        self.print("", Style::Value, &[value], after);
        self.operands.insert(value, own);
    }

    /// Tries each form that the value may have and that needs no call. Goes on if it has none of them.
    fn print_inline(
        &mut self,
        texts: [&str; 2],
        style: Style,
        value: Option<Id>,
        general: Block,
        done: Block,
    ) {
        let attempt = |this: &mut Self, texts: [&str; 2], find: &dyn Fn(&mut Self, Block) -> Middle| {
            let next = this.cold_block();
            this.make_cold(general);
            let middle = find(this, next);
            this.store_between(texts, middle, general);
            this.jump(done, &[]);
            this.enter(next);
        };
        let Some(id) = value else { return attempt(self, texts, &|_, _| Middle::Nothing) };
        let kinds = self.kinds(id);
        if style == Style::Content {
            return attempt(self, texts, &|this, next| this.short_content(id, next).into());
        }
        if kinds.within(Kinds::FLAG) {
            return attempt(self, texts, &|this, _| Middle::Flag(this.flag(id)));
        }
        if kinds.overlaps(Kinds::SPELLED) {
            attempt(self, texts, &|this, next| {
                this.require(&[(id, Kinds::SPELLED)], next);
                let spelling = this.pair(id);
                Middle::Bytes(spelling.payload, this.length(spelling.meta))
            });
        }
        if kinds.within(Kinds::STRING | Kinds::NULLISH) && kinds.overlaps(Kinds::of(&[Tag::String])) {
            let [before, after] = [format!("{}\"", texts[0]), format!("\"{}", texts[1])];
            attempt(self, [&before, &after], &|this, next| this.short_content(id, next).into());
        } else if kinds.overlaps(Kinds::KEY) && !kinds.overlaps(Kinds::SPELLED) {
            attempt(self, texts, &|this, next| this.key_in_record(id, next).into());
        }
    }

    /// Leaves for `general` if the output lacks room.
    fn store_between(&mut self, [before, after]: [&str; 2], middle: Middle, general: Block) {
        let length = match middle {
            Middle::Nothing => self.word(0),
            Middle::Flag(flag) => self.either(flag, 4, 5),
            Middle::Bytes(_, length) => length,
        };
        let (cursor, limit) = (self.builder.use_var(self.cursor), self.field(offset::OUTPUT_END));
        let moved = self.ins().iadd(cursor, length);
        let end = self.ins().iadd_imm_s(moved, (before.len() + after.len()) as i64);
        let fits = self.ins().icmp(IntCC::UnsignedLessThanOrEqual, end, limit);
        self.go_on_if(fits, general, &[]);
        self.builder.def_var(self.cursor, end);

        let offset = before.len() as i32;
        self.store_text(cursor, 0, before);
        if let Middle::Flag(flag) = middle {
            let word = self.either(flag, i64::from_le_bytes(*b"true    "), i64::from_le_bytes(*b"false   "));
            self.store(cursor, offset, word);
        } else if let Middle::Bytes(start, _) = middle {
            self.copy(start, cursor, offset, length);
        }
        self.store_text(moved, offset, after);
    }

    /// The address and the length of a key with its quotes, if it still stands in the record.
    fn key_in_record(&mut self, id: Id, general: Block) -> (Word, Word) {
        let value = self.pair(id);
        self.require(&[(id, Kinds::KEY)], general);
        let (text, length) = (self.field(offset::TEXT), self.field(offset::TEXT_LENGTH));
        let position = self.ins().isub(value.payload, text);
        let in_record = self.ins().icmp(IntCC::UnsignedLessThan, position, length);
        self.go_on_if(in_record, general, &[]);
        let length = self.length(value.meta);
        (self.ins().iadd_imm_s(value.payload, -1), self.ins().iadd_imm_s(length, 2))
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
