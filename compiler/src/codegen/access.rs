//! Reading from containers.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{Block, InstBuilder, Value as Word};
use remold_runtime::Tag;
use remold_runtime::abi::{Import, SMALL, offset};

use super::emitter::{Emitter, MEMORY};
use super::keys::{Candidate, is_plain};
use super::operand::{Operand, Pair};
use crate::ir::{Constant, Id, Kinds, Name, Op};

pub(super) const BUILT_ARRAY: Kinds = Kinds::of(&[Tag::Array, Tag::DraftArray]);

/// Above this, the names of a pick share the code that stores their values.
const FEW_NAMES: usize = 12;

/// The addresses of the record's text and tokens.
#[derive(Clone, Copy)]
pub(super) struct Index {
    text: Word,
    tokens: Word,
}

impl Emitter<'_, '_> {
    pub fn index(&mut self) -> Index {
        Index { text: self.field(offset::TEXT), tokens: self.field(offset::TOKENS) }
    }

    /// The token after `place` in its container, and that token's address in the text.
    pub fn next_token(&mut self, index: Index, place: Word) -> (Word, Word) {
        let token = |this: &mut Self, place, field| {
            let scaled = this.ins().ishl_imm_s(place, 3);
            let token = this.ins().iadd(index.tokens, scaled);
            this.ins().uload32(MEMORY, token, field)
        };
        let skip = token(self, place, offset::TOKEN_SKIP);
        // As a branch, this lets the processor run ahead over scalars without waiting for each load.
        let (container, found, next) =
            (self.cold_block(), self.block(&[I64]), self.ins().iadd_imm_s(place, 1));
        self.ins().brif(skip, container, &[], found, &[next.into()]);
        self.enter(container);
        let next = self.ins().iadd(next, skip);
        self.jump(found, &[next]);
        let next = self.enter(found)[0];
        let position = token(self, next, offset::TOKEN_POSITION);
        (next, self.ins().iadd(index.text, position))
    }

    /// The value that is spelled from `start` to `end`, after the token at `place`.
    pub fn spelled(&mut self, start: Word, end: Word, place: Word) -> Pair {
        let (state, first_byte) = (self.state(), self.ins().uload8(I64, MEMORY, start, 0));
        let entry = self.ins().iadd(state, first_byte);
        let tag = self.ins().uload8(I64, MEMORY, entry, offset::TAG_BY_FIRST_BYTE);
        let length = self.ins().isub(end, start);
        let length = self.ins().ishl_imm_s(length, 32);
        let place = self.ins().ishl_imm_s(place, i64::from(Tag::BITS));
        let meta = self.ins().iadd(length, place);
        let meta = self.ins().iadd(meta, tag);
        Pair { payload: start, meta: self.ins().iadd_imm_s(meta, 1 << Tag::BITS) }
    }

    /// The address of a spelled container's closing bracket.
    pub fn closer(&mut self, container: Pair) -> Word {
        let length = self.length(container.meta);
        let end = self.ins().iadd(container.payload, length);
        self.ins().iadd_imm_s(end, -1)
    }

    pub fn pick(&mut self, object: Id, names: &[Name], results: &[Id]) {
        let (slots, frame, absent) = (self.reserve_slots(names.len()), self.frame(), self.word(0));
        for (result, slot) in results.iter().zip((slots..).step_by(16)) {
            self.store(frame, slot + 8, absent);
            self.define(*result, Operand::Slot(slot));
        }
        let (other, done, source) = (self.block(&[]), self.block(&[]), self.pair(object));
        // Walking the same object in every iteration could be quadratic. The runtime remembers large ones.
        let repeated = self.operands.get(&object).map_or(0, |(_, depth)| *depth) < self.entries.len();
        if self.shared.reads_trees && names.len() <= FEW_NAMES {
            self.make_cold(other);
            self.require(&[(object, Kinds::OBJECT & !Kinds::SPELLED)], other);
            self.search_members(source, names, slots, other, done);
        } else if self.kinds(object).overlaps(Kinds::OBJECT & Kinds::SPELLED)
            && !repeated
            && !self.shared.reads_trees
        {
            self.make_cold(other);
            let (tag, walkable) = (self.tag(source.meta), self.field(offset::WALKABLE_OBJECT));
            let is_walkable = self.ins().icmp(IntCC::Equal, tag, walkable);
            self.go_on_if(is_walkable, other, &[]);
            self.walk_members(source, names, slots, done);
        } else {
            self.jump(other, &[]);
        }

        self.enter(other);
        let is_object = self.test(object, Kinds::OBJECT);
        self.go_on_if(is_object, done, &[]);
        let (source, names, slots) =
            (self.pair(object), self.constant(&Op::positions(names)), self.slot_address(slots));
        self.call_import(Import::Pick, &[source.payload, source.meta, names.payload, names.meta, slots], 0);
        self.jump(done, &[]);
        self.enter(done);
    }

    /// Visits every member, since the last of a repeated key counts.
    fn walk_members(&mut self, object: Pair, names: &[Name], slots: i32, done: Block) {
        let (member, advance) = (self.block(&[I64; 3]), self.block(&[]));
        let length = self.length(object.meta);
        let has_members = self.ins().icmp_imm_u(IntCC::UnsignedGreaterThan, length, 2);
        self.go_on_if(has_members, done, &[]);
        let (index, first) = (self.index(), [self.place(object.meta), object.payload, self.closer(object)]);
        self.jump(member, &first);

        let [place, separator, closer] = self.enter(member)[..] else { unreachable!() };
        let (next, end) = self.next_token(index, place);
        let shared = (names.len() > FEW_NAMES).then(|| self.block(&[I64; 2]));
        let plain = names.iter().zip((slots..).step_by(16)).filter(|(name, _)| is_plain(name));
        let arms: Vec<_> =
            plain.map(|(name, slot)| (name, slot, shared.unwrap_or_else(|| self.block(&[])))).collect();
        // The value follows `,"name":`.
        let value_offset = |name: &Name| name.len() as i64 + 4;
        let candidate = |&(name, slot, target): &(&Name, i32, Block)| Candidate {
            bytes: [name.as_bytes(), b"\""].concat(),
            target,
            arguments: shared.map_or(Vec::new(), |_| vec![slot.into(), value_offset(name)]),
        };
        let key = self.ins().iadd_imm_s(separator, 2);
        self.dispatch(key, end, &mut arms.iter().map(candidate).collect::<Vec<_>>(), advance);

        for &(name, slot, arm) in arms.iter().take(if shared.is_some() { 1 } else { arms.len() }) {
            let (parameters, frame) = (self.enter(arm), self.frame());
            // A constant offset makes the store relative to the stack pointer, as the later loads are.
            let (address, slot, start) = match parameters[..] {
                [slot, offset] => (self.ins().iadd(frame, slot), 0, self.ins().iadd(separator, offset)),
                _ => (frame, slot, self.ins().iadd_imm_s(separator, value_offset(name))),
            };
            let value = self.spelled(start, end, place);
            self.store_pair(address, slot, value);
            self.jump(advance, &[]);
        }

        self.enter(advance);
        let more = self.ins().icmp(IntCC::NotEqual, end, closer);
        self.leave_if(more, member, &[next, end, closer]);
        self.jump(done, &[]);
    }

    /// For a built object. Leaves for `large` if its table would be faster.
    fn search_members(&mut self, object: Pair, names: &[Name], slots: i32, large: Block, done: Block) {
        let (next, length) = (self.block(&[I64]), self.length(object.meta));
        let is_large = self.ins().icmp_imm_u(IntCC::UnsignedGreaterThan, length, SMALL as i64);
        self.leave_if(is_large, large, &[]);
        let bytes = self.ins().ishl_imm_s(length, 5);
        let end = self.ins().iadd(object.payload, bytes);
        self.jump(next, &[object.payload]);

        let member = self.enter(next)[0];
        let more = self.ins().icmp(IntCC::NotEqual, member, end);
        self.go_on_if(more, done, &[]);
        let (key, cases) =
            (self.load_pair(member, 0), (0..=names.len()).map(|_| self.block(&[])).collect::<Vec<_>>());
        self.match_text(key, names, &cases);
        for (position, case) in cases.into_iter().enumerate() {
            self.enter(case);
            if position < names.len() {
                let (value, frame) = (self.load_pair(member, 16), self.frame());
                self.store_pair(frame, slots + 16 * position as i32, value);
            }
            let after = self.ins().iadd_imm_s(member, 32);
            self.jump(next, &[after]);
        }
    }

    pub fn element(&mut self, op: &Op, arguments: &[Id]) -> Pair {
        let is_first = self.shared.program.values.constant(arguments[1]) == Some(&Constant::Integer(0));
        self.with_general_case(op, arguments, |this, general, done| {
            let (array, index, built) = (this.pair(arguments[0]), this.pair(arguments[1]), this.block(&[]));
            if is_first {
                let is_spelled = this.test(arguments[0], Kinds::ARRAY & Kinds::SPELLED);
                this.go_on_if(is_spelled, built, &[]);
                let (place, start) = (this.place(array.meta), this.ins().iadd_imm_s(array.payload, 1));
                let record = this.index();
                let end = this.next_token(record, place).1;
                let (mut first, absent) = (this.spelled(start, end, place), this.word(0));
                let is_empty = this.ins().icmp(IntCC::Equal, start, end);
                first.meta = this.ins().select(is_empty, absent, first.meta);
                this.jump(done, &first.words());
            } else {
                this.jump(built, &[]);
            }
            this.enter(built);
            this.require(&[(arguments[0], BUILT_ARRAY), (arguments[1], Kinds::INDEX)], general);
            let length = this.length(array.meta);
            let in_range = this.ins().icmp(IntCC::UnsignedLessThan, index.payload, length);
            this.go_on_if(in_range, general, &[]);
            let address = this.element_address(array.payload, index.payload);
            this.load_pair(address, 0)
        })
    }

    pub fn count(&mut self, op: &Op, arguments: &[Id]) -> Pair {
        self.with_general_case(op, arguments, |this, general, _| {
            this.require(&[(arguments[0], !(Kinds::CONTAINER & Kinds::SPELLED))], general);
            let (meta, is_container) =
                (this.pair(arguments[0]).meta, this.test(arguments[0], Kinds::CONTAINER));
            Pair {
                payload: this.length(meta),
                meta: this.either(is_container, Tag::Integer as i64, Tag::Absent as i64),
            }
        })
    }

    /// Goes on if each value is of its kinds.
    pub fn require(&mut self, tests: &[(Id, Kinds)], otherwise: Block) {
        for (id, kinds) in tests {
            if !self.kinds(*id).within(*kinds) {
                let holds = self.test(*id, *kinds);
                self.go_on_if(holds, otherwise, &[]);
            }
        }
    }

    pub fn element_address(&mut self, elements: Word, index: Word) -> Word {
        let offset = self.ins().ishl_imm_s(index, 4);
        self.ins().iadd(elements, offset)
    }

    pub fn unpack(&mut self, tuple: Id, results: &[Id]) {
        let (gap, done, pair) = (self.cold_block(), self.block(&[I64]), self.pair(tuple));
        self.require(&[(tuple, BUILT_ARRAY)], gap);
        self.jump(done, &[pair.payload]);
        self.enter(gap);
        let (slots, frame, absent) = (self.reserve_slots(results.len()), self.frame(), self.word(0));
        (slots..).step_by(16).take(results.len()).for_each(|slot| self.store(frame, slot + 8, absent));
        let blank = self.slot_address(slots);
        self.jump(done, &[blank]);
        let fields = self.enter(done)[0];
        results
            .iter()
            .zip((0..).step_by(16))
            .for_each(|(id, offset)| self.define(*id, Operand::Field(fields, offset)));
    }
}
