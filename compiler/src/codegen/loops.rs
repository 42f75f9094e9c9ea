//! Loops. One serves every form that its container may have, so that the body is generated once.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{InstBuilder, Value as Word};
use remold_runtime::abi::{Import, KEY_MULTIPLIER, KEY_ROTATION, Repetition, offset};
use remold_runtime::{Status, Tag};

use super::emitter::Emitter;
use super::operand::{Operand, Pair};
use crate::ir::{Id, Instruction, Kinds, Op};

/// The cursor runs over the text of a spelled container, and over the entries of a built one.
#[derive(Clone, Copy, PartialEq)]
enum Form {
    SpelledObject,
    SpelledArray,
    Array,
    Object,
}

impl Form {
    fn kinds(self) -> Kinds {
        match self {
            Self::SpelledObject => Kinds::OBJECT & Kinds::SPELLED,
            Self::SpelledArray => Kinds::ARRAY & Kinds::SPELLED,
            Self::Array => Kinds::ARRAY & !Kinds::SPELLED,
            Self::Object => Kinds::OBJECT & !Kinds::SPELLED,
        }
    }

    fn entry_bytes(self) -> Option<i64> {
        match self {
            Self::SpelledObject | Self::SpelledArray => None,
            Self::Array => Some(16),
            Self::Object => Some(32),
        }
    }
}

/// The state of a loop, besides what it carries.
#[derive(Clone, Copy)]
struct Turn {
    cursor: Word,
    place: Word,
    index: Word,
}

/// Where in the frame a walk over a spelled object keeps track of its keys.
#[derive(Clone, Copy, Default)]
struct Walk {
    /// A word with two bits set for each key so far.
    filter: i32,
    /// What the runtime last said.
    repetition: i32,
    object: i32,
}

impl Emitter<'_, '_> {
    pub fn for_each(&mut self, Instruction { arguments, results, regions, .. }: &Instruction) {
        let body = &regions[0];
        let (entry, carried) = body.parameters.split_at(2);
        let walks_objects = body.body.first().is_some_and(|first| first.op == Op::GuardKeys);
        let (source, kinds) = self.loop_source(arguments[0], self.kinds(entry[0]), walks_objects);
        let mut forms = vec![Form::SpelledObject, Form::SpelledArray, Form::Array, Form::Object];
        forms.retain(|form| kinds.overlaps(form.kinds()) && (walks_objects || *form != Form::SpelledObject));
        let walk =
            if forms.contains(&Form::SpelledObject) { self.start_walk(source) } else { Walk::default() };

        let carriers = self.carriers(carried);
        let (head, done) = (self.block(&[&[I64; 3][..], &carriers].concat()), self.block(&carriers));
        let (ready, initial) = (self.block(&[I64; 3]), self.carry(&arguments[1..], carried));
        for form in &forms {
            let (next, has_form) = (
                self.block(&[]),
                self.test_meta(source.meta, kinds | self.kinds(arguments[0]), form.kinds()),
            );
            self.go_on_if(has_form, next, &[]);
            let ([start, limit], form) = (self.bounds(source, *form), self.word(*form as i64));
            self.jump(ready, &[start, limit, form]);
            self.enter(next);
        }
        self.jump(done, &initial);
        let [start, limit, actual_form] = self.enter(ready)[..] else { unreachable!() };
        let first = [start, self.place(source.meta), self.word(0)];
        self.jump(head, &[&first[..], &initial].concat());

        let words = self.enter(head);
        let (turn, current) = (Turn { cursor: words[0], place: words[1], index: words[2] }, &words[3..]);
        let more = self.ins().icmp(IntCC::UnsignedLessThan, turn.cursor, limit);
        self.go_on_if(more, done, current);
        self.spend_fuel();
        let fetched = self.block(&[I64; 6]);
        for (position, form) in forms.iter().enumerate() {
            let next = self.block(&[]);
            if position + 1 < forms.len() {
                let has_form = self.ins().icmp_imm_s(IntCC::Equal, actual_form, *form as i64);
                self.go_on_if(has_form, next, &[]);
            }
            let words = self.fetch_entry(*form, turn, walk);
            self.jump(fetched, &words);
            self.enter(next);
        }
        self.jump(done, current);

        let words = self.enter(fetched);
        self.entries.push([entry[0], entry[1]]);
        self.define(entry[0], Operand::Pair(Pair::of(&words)));
        self.define(entry[1], Operand::Pair(Pair::of(&words[2..])));
        self.define_carried(carried, current);
        let (before, mut prints) = (self.unchecked.take(), false);
        self.region(body);
        body.visit(&mut |instruction| prints |= matches!(instruction.op, Op::Print { .. }));
        self.unchecked =
            if prints { before.zip(self.unchecked).map(|(ours, theirs)| ours.max(theirs)) } else { before };
        self.entries.pop();
        let (yields, index) = (self.carry(&body.yields, carried), self.ins().iadd_imm_s(turn.index, 1));
        self.jump(head, &[&[words[4], words[5], index][..], &yields].concat());

        let words = self.enter(done);
        self.define_carried(carried, &words);
        results
            .iter()
            .zip(carried)
            .for_each(|(result, last)| _ = self.operands.insert(*result, self.operands[last]));
    }

    /// The container, expanded if it is an object that will not be walked, and the kinds that it may then have. The
    /// kinds of the `keys` reflect the branches around the loop.
    fn loop_source(&mut self, id: Id, keys: Kinds, walks_objects: bool) -> (Pair, Kinds) {
        let given = |key, container| if keys.overlaps(key) { container } else { Kinds::NONE };
        let kinds =
            self.kinds(id) & (given(Kinds::INDEX, Kinds::ARRAY) | given(Kinds::STRING, Kinds::OBJECT));
        let spelled = kinds & Form::SpelledObject.kinds();
        let source = self.replaced(id, spelled, |this, object| {
            let done = this.block(&[I64; 2]);
            if walks_objects {
                let walkable = this.field(offset::WALKABLE_OBJECT);
                let is_walkable = this.ins().icmp_imm_s(IntCC::Equal, walkable, Tag::SpelledObject as i64);
                let escaped = this.cold_block();
                this.go_on_if(is_walkable, escaped, &[]);
                this.jump(done, &object.words());
                this.enter(escaped);
            }
            let built = this.call_helper(Import::Expand, object);
            this.jump(done, &built.words());
            Pair::of(&this.enter(done))
        });
        (source, if spelled == Kinds::NONE { kinds } else { kinds | Kinds::of(&[Tag::Object]) })
    }

    /// The first cursor, and the limit for it.
    fn bounds(&mut self, source: Pair, form: Form) -> [Word; 2] {
        let Some(entry_bytes) = form.entry_bytes() else {
            return [self.ins().iadd_imm_s(source.payload, 1), self.closer(source)];
        };
        let length = self.length(source.meta);
        let bytes = self.ins().imul_imm_s(length, entry_bytes);
        [source.payload, self.ins().iadd(source.payload, bytes)]
    }

    /// The key and the value at the cursor, then the next cursor and place.
    fn fetch_entry(&mut self, form: Form, turn: Turn, walk: Walk) -> [Word; 6] {
        let Turn { cursor, place, index } = turn;
        let index = Pair { payload: index, meta: self.word(Tag::Integer as i64) };
        let (key, value, cursor, place) = if let Some(bytes) = form.entry_bytes() {
            let key = if form == Form::Array { index } else { self.load_pair(cursor, 0) };
            (key, self.load_pair(cursor, bytes as i32 - 16), self.ins().iadd_imm_s(cursor, bytes), place)
        } else {
            let (key, start) =
                if form == Form::SpelledArray { (index, cursor) } else { self.new_key(turn, walk) };
            let record = self.index();
            let (next, end) = self.next_token(record, place);
            (key, self.spelled(start, end, place), self.ins().iadd_imm_s(end, 1), next)
        };
        [key.payload, key.meta, value.payload, value.meta, cursor, place]
    }

    fn start_walk(&mut self, object: Pair) -> Walk {
        let (slots, frame) = (self.reserve_slots(2), self.frame());
        let walk = Walk { filter: slots, repetition: slots + 8, object: slots + 16 };
        let (empty, not_yet) = (self.word(0), self.word(Repetition::NotYet as i64));
        self.store(frame, walk.filter, empty);
        self.store(frame, walk.repetition, not_yet);
        self.store_pair(frame, walk.object, object);
        walk
    }

    /// The key at the cursor and the address of its value, guarding that the key has not been met before.
    fn new_key(&mut self, turn: Turn, walk: Walk) -> (Pair, Word) {
        let start = self.ins().iadd_imm_s(turn.cursor, 1);
        let length = self.distance_to_quote(start);
        let hash = self.hash(start, length);
        let (fingerprint, length_bits) = (self.ins().ushr_imm_s(hash, 32), self.ins().ishl_imm_s(length, 32));
        let fingerprint = self.ins().band_imm_s(fingerprint, !Tag::MASK as i64);
        let meta = self.ins().iadd(length_bits, fingerprint);
        let key = Pair { payload: start, meta: self.ins().iadd_imm_s(meta, Tag::Key as i64) };

        self.guard_key(key, hash, turn.index, walk);
        let quote = self.ins().iadd(start, length);
        (key, self.ins().iadd_imm_s(quote, 2))
    }

    /// The runtime is asked only about a key whose bits in the filter are both taken.
    fn guard_key(&mut self, key: Pair, hash: Word, position: Word, walk: Walk) {
        let (one, frame, doubtful, new) = (self.word(1), self.frame(), self.cold_block(), self.block(&[]));
        // A shift reads only the low six bits of its count.
        let [first, second] = [58, 52].map(|shift| {
            let bit = self.ins().ushr_imm_s(hash, shift);
            self.ins().ishl(one, bit)
        });
        let (bits, met) = (self.ins().bor(first, second), self.load(frame, walk.filter));
        let (now_met, new_bits) = (self.ins().bor(met, bits), self.ins().band_not(bits, met));
        self.store(frame, walk.filter, now_met);
        self.ins().brif(new_bits, new, &[], doubtful, &[]);

        self.enter(doubtful);
        let (known, settled) = (self.load(frame, walk.repetition), self.block(&[]));
        let is_settled = self.ins().icmp_imm_s(IntCC::Equal, known, Repetition::Nowhere as i64);
        self.leave_if(is_settled, settled, &[]);
        let arguments = [&self.load_pair(frame, walk.object).words()[..], &key.words(), &[position]].concat();
        let (repetition, failure) =
            (self.call_import(Import::Repetition, &arguments, 1)[0], self.ending(Status::GUARD_FAILED));
        self.store(frame, walk.repetition, repetition);
        let is_found = self.ins().icmp_imm_s(IntCC::Equal, repetition, Repetition::Found as i64);
        self.ins().brif(is_found, failure, &[], new, &[]);

        // Emptying the filter keeps most of the later keys from coming here.
        self.enter(settled);
        let empty = self.word(0);
        self.store(frame, walk.filter, empty);
        self.jump(new, &[]);
        self.enter(new);
    }

    fn distance_to_quote(&mut self, start: Word) -> Word {
        const QUOTE: [(IntCC, u8); 1] = [(IntCC::Equal, b'"')];
        let (further, found) = (self.block(&[I64]), self.block(&[I64]));
        self.make_cold(further);
        let search = |this: &mut Self, skipped: Word| {
            let (address, next) = (this.ins().iadd(start, skipped), this.ins().iadd_imm_s(skipped, 16));
            let quotes = this.bytes_that(address, 0, &QUOTE);
            this.go_on_if(quotes, further, &[next]);
            let first = this.ins().ctz(quotes);
            let first = this.ins().uextend(I64, first);
            let distance = this.ins().iadd(skipped, first);
            this.jump(found, &[distance]);
        };
        let none = self.word(0);
        search(self, none);
        let skipped = self.enter(further)[0];
        search(self, skipped);
        self.enter(found)[0]
    }

    /// The word whose top bits the runtime takes as a key's fingerprint.
    fn hash(&mut self, start: Word, length: Word) -> Word {
        let (all, eight) = (self.word(-1), self.word(8));
        let (is_short, bits) =
            (self.ins().icmp(IntCC::UnsignedLessThan, length, eight), self.ins().ishl_imm_s(length, 3));
        let excess = self.ins().ishl(all, bits);
        let (none, last) = (self.word(0), self.ins().isub(length, eight));
        let (excess, last) =
            (self.ins().select(is_short, excess, none), self.ins().select(is_short, none, last));
        let last = self.ins().iadd(start, last);
        let [head, tail] = [start, last].map(|address| {
            let word = self.load(address, 0);
            self.ins().band_not(word, excess)
        });
        let tail = self.ins().rotl_imm_s(tail, i64::from(KEY_ROTATION));
        let mixed = self.ins().bxor(head, tail);
        self.ins().imul_imm_s(mixed, KEY_MULTIPLIER as i64)
    }
}
