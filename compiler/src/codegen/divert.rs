//! Diverting what is printed to a text in the arena, and back.

use cranelift_codegen::ir::InstBuilder;
use cranelift_codegen::ir::condcodes::IntCC;
use remold_runtime::abi::offset;
use remold_runtime::{PADDING, Status, Tag};

use super::emitter::{Emitter, MEMORY};
use super::operand::Pair;
use crate::ir::{Id, Kinds, Op};

/// The first capacity of a text that is made from a built container.
const GUESSED_BYTES: i64 = 512;
/// Little of a huge source may be wanted, so past this a text grows as it needs to.
const MOST_BYTES: i64 = 1 << 20;
/// Room for a few members that the source does not have.
const SPARE_BYTES: i64 = 64;

impl Emitter<'_, '_> {
    pub fn open_text(&mut self, source: Id) {
        if self.shared.program.functions.len() > 1 {
            let (depth, failure) = (self.field(offset::DEPTH), self.ending(Status::GUARD_FAILED));
            let is_deep = self.ins().icmp_imm_u(IntCC::UnsignedGreaterThan, depth, Op::DEEPEST_TEXT as i64);
            self.leave_if(is_deep, failure, &[]);
        }
        let (slots, frame, state, yes) = (self.reserve_slots(2), self.frame(), self.state(), self.word(1));
        self.ins().istore8(MEMORY, yes, state, offset::HAS_MADE_TEXT);
        let outer = [
            self.builder.use_var(self.cursor),
            self.field(offset::OUTPUT_END),
            self.field(offset::OPEN_TEXT),
        ];
        outer.into_iter().zip((slots..).step_by(8)).for_each(|(word, slot)| self.store(frame, slot, word));
        self.open_texts.push((slots, self.unchecked.replace(0)));

        let (meta, is_spelled, guess) =
            (self.meta(source), self.test(source, Kinds::SPELLED), self.word(GUESSED_BYTES));
        let (length, half) = (self.length(meta), self.ins().ushr_imm_s(meta, 33));
        let longer = self.ins().iadd(length, half);
        let (longer, most) = (self.ins().band_imm_s(longer, !7), self.word(MOST_BYTES));
        let longer = self.ins().umin(longer, most);
        let likely = self.ins().select(is_spelled, longer, guess);
        let bytes = self.ins().iadd_imm_s(likely, SPARE_BYTES + PADDING as i64);
        let start = self.allocate_bytes(bytes);
        let end = self.ins().iadd(start, likely);
        let end = self.ins().iadd_imm_s(end, SPARE_BYTES);
        self.set_field(offset::OPEN_TEXT, start);
        self.set_field(offset::OUTPUT_END, end);
        self.builder.def_var(self.cursor, start);
    }

    pub fn close_text(&mut self, tag: Tag) -> Pair {
        let (start, cursor) = (self.field(offset::OPEN_TEXT), self.builder.use_var(self.cursor));
        let length = self.ins().isub(cursor, start);
        let length = self.ins().ishl_imm_s(length, 32);

        let (slots, frame);
        ((slots, self.unchecked), frame) = (self.open_texts.pop().expect("a text is open"), self.frame());
        let [cursor, end, text] = [0, 8, 16].map(|offset| self.load(frame, slots + offset));
        self.builder.def_var(self.cursor, cursor);
        self.set_field(offset::OUTPUT_END, end);
        self.set_field(offset::OPEN_TEXT, text);
        Pair { payload: start, meta: self.ins().iadd_imm_s(length, tag as i64) }
    }
}
