//! Making containers and adding to them.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{Block, InstBuilder, Value as Word};
use remold_runtime::Tag;
use remold_runtime::abi::{Import, SMALL, offset};

use super::emitter::Emitter;
use super::operand::Pair;
use crate::ir::{Id, Kinds, Name, Op, WriteMode};

/// The capacity of a container after its first write.
const FIRST_CAPACITY: i64 = 8;

impl Emitter<'_, '_> {
    pub fn write(&mut self, op: &Op, mode: WriteMode, arguments: &[Id]) -> Pair {
        let (target, value, path) = (arguments[0], arguments[1], &arguments[2..]);
        self.with_general_case(op, arguments, |this, general, done| {
            let unchanged = this.pair(target);
            if this.kinds(value).overlaps(Kinds::ABSENT) {
                let is_present = this.test(value, Kinds::PRESENT);
                this.go_on_if(is_present, done, &unchanged.words());
            }
            match *path {
                [] => {
                    this.require(
                        &[(target, if mode == WriteMode::Set { Kinds::ANY } else { Kinds::NULLISH })],
                        general,
                    );
                    this.pair(value)
                }
                [segment]
                    if this.shared.program.values.constant(segment).is_none()
                        && this.kinds(segment).overlaps(Kinds::STRING) =>
                {
                    let other = this.block(&[]);
                    this.require(&[(segment, Kinds::STRING)], other);
                    let object = this.add_member(target, segment, value, general);
                    this.jump(done, &object.words());
                    this.enter(other);
                    this.append(target, segment, value, general)
                }
                [segment] if this.kinds(segment).overlaps(Kinds::INDEX | Kinds::TRUE) => {
                    this.append(target, segment, value, general)
                }
                _ => {
                    let never = this.word(0);
                    this.go_on_if(never, general, &[]);
                    unchanged
                }
            }
        })
    }

    /// A write just past the end of an array that is missing, empty or has room.
    fn append(&mut self, target: Id, segment: Id, value: Id, general: Block) -> Pair {
        let (array, index) = (self.pair(target), self.pair(segment));
        let length = self.length(array.meta);
        self.require(&[(segment, Kinds::INDEX | Kinds::TRUE)], general);
        if self.kinds(segment).overlaps(Kinds::INDEX) {
            let (appends, at_end) =
                (self.test(segment, Kinds::TRUE), self.ins().icmp(IntCC::Equal, index.payload, length));
            let extends = self.ins().bor(appends, at_end);
            self.go_on_if(extends, general, &[]);
        }
        let array = self.with_room(target, Tag::DraftArray, general);
        let (address, value) = (self.element_address(array.payload, length), self.pair(value));
        self.store_pair(address, 0, value);
        Pair { meta: self.ins().iadd_imm_s(array.meta, 1 << 32), ..array }
    }

    /// A write of a new key to a small object that is missing, empty or has room.
    fn add_member(&mut self, target: Id, name: Id, value: Id, general: Block) -> Pair {
        let key = self
            .replaced(name, Kinds::STRING & !Kinds::KEY, |this, name| this.call_helper(Import::Key, name));
        let object = self.with_room(target, Tag::DraftObject, general);
        let (capacity, length) = (self.place(object.meta), self.length(object.meta));
        let has_table = self.ins().icmp_imm_u(IntCC::UnsignedGreaterThan, capacity, SMALL as i64);
        self.leave_if(has_table, general, &[]);

        // With the key in the free slot, the search needs no other end.
        let offset = self.ins().ishl_imm_s(length, 5);
        let (free, search) = (self.ins().iadd(object.payload, offset), self.block(&[I64]));
        self.store_pair(free, 0, key);
        self.jump(search, &[object.payload]);
        let member = self.enter(search)[0];
        let (meta, next) = (self.load(member, 8), self.ins().iadd_imm_s(member, 32));
        let differs = self.ins().icmp(IntCC::NotEqual, meta, key.meta);
        self.leave_if(differs, search, &[next]);
        let is_new = self.ins().icmp(IntCC::Equal, member, free);
        self.go_on_if(is_new, general, &[]);

        let value = self.pair(value);
        self.store_pair(free, 16, value);
        Pair { meta: self.ins().iadd_imm_s(object.meta, 1 << 32), ..object }
    }

    /// The target, if it is such a `draft` and is not full, or a new one if it is missing or empty.
    fn with_room(&mut self, target: Id, draft: Tag, general: Block) -> Pair {
        let (sealed, width) = if draft == Tag::DraftArray { (Tag::Array, 1) } else { (Tag::Object, 2) };
        let (container, first, has_room) = (self.pair(target), self.block(&[]), self.block(&[I64; 2]));
        let length = self.length(container.meta);
        self.require(&[(target, Kinds::of(&[draft]))], first);
        let capacity = self.place(container.meta);
        let is_full = self.ins().icmp(IntCC::Equal, length, capacity);
        self.leave_if(is_full, general, &[]);
        self.jump(has_room, &container.words());

        self.enter(first);
        self.require(&[(target, Kinds::of(&[Tag::Absent, sealed]))], general);
        self.leave_if(length, general, &[]);
        let fresh =
            [self.allocate(width * FIRST_CAPACITY), self.word(FIRST_CAPACITY << Tag::BITS | draft as i64)];
        self.jump(has_room, &fresh);
        Pair::of(&self.enter(has_room))
    }

    pub fn seal_shell(&mut self, id: Id) -> Pair {
        const DRAFTED: i64 = Tag::DraftArray as i64 - Tag::Array as i64;
        const { assert!(DRAFTED == Tag::DraftObject as i64 - Tag::Object as i64) };
        self.replaced(id, Kinds::DRAFT, |this, draft| Pair {
            meta: this.ins().iadd_imm_s(draft.meta, -DRAFTED),
            ..draft
        })
    }

    pub fn allocate(&mut self, values: i64) -> Word {
        let bytes = self.word(16 * values);
        self.allocate_bytes(bytes)
    }

    /// `bytes` must be a multiple of eight.
    pub fn allocate_bytes(&mut self, bytes: Word) -> Word {
        let (new_chunk, done) = (self.cold_block(), self.block(&[I64]));
        let (start, limit) = (self.field(offset::ARENA_CURSOR), self.field(offset::ARENA_END));
        let end = self.ins().iadd(start, bytes);
        let fits = self.ins().icmp(IntCC::UnsignedLessThanOrEqual, end, limit);
        self.go_on_if(fits, new_chunk, &[]);
        self.set_field(offset::ARENA_CURSOR, end);
        self.jump(done, &[start]);
        self.enter(new_chunk);
        let start = self.call_import(Import::Allocate, &[bytes], 1);
        let refused = self.ins().icmp_imm_s(IntCC::Equal, start[0], 0);
        self.fail_if(refused);
        self.jump(done, &start);
        self.enter(done)[0]
    }

    /// A sealed object. The place of an absent member is taken by the next.
    pub fn object(&mut self, names: &[Name], values: &[Id]) -> Pair {
        let start = self.allocate(2 * names.len() as i64);
        let mut end = start;
        for (name, id) in names.iter().zip(values) {
            let (key, value, is_present) =
                (self.constant(&name.clone().into()), self.pair(*id), self.test(*id, Kinds::PRESENT));
            self.store_pair(end, 0, key);
            self.store_pair(end, 16, value);
            let bytes = self.either(is_present, 32, 0);
            end = self.ins().iadd(end, bytes);
        }
        let bytes = self.ins().isub(end, start);
        let length = self.ins().ishl_imm_s(bytes, 32 - 5);
        Pair {
            payload: start,
            meta: self.ins().iadd_imm_s(length, (names.len() as i64) << Tag::BITS | Tag::Object as i64),
        }
    }

    /// An array or a tuple.
    pub fn array(&mut self, op: &Op, elements: &[Id]) -> Pair {
        let count = elements.len() as i64;
        let start = self.allocate(count);
        for (element, offset) in elements.iter().zip((0..).step_by(16)) {
            let mut value = self.pair(*element);
            if *op != Op::Pack && self.kinds(*element).overlaps(Kinds::ABSENT) {
                let null = self.word(Tag::Null as i64);
                value.meta = self.ins().select(value.meta, value.meta, null);
            }
            self.store_pair(start, offset, value);
        }
        let tag = if *op == (Op::Array { draft: true }) { Tag::DraftArray } else { Tag::Array };
        Pair { payload: start, meta: self.word(count << 32 | count << Tag::BITS | tag as i64) }
    }
}
