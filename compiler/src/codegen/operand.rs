//! Where generated code keeps a value, and how it reads the fields of one.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8, I32, I64};
use cranelift_codegen::ir::{InstBuilder, Type, Value as Word};
use remold_runtime::abi::{Link, offset};
use remold_runtime::{Tag, Value};

use super::emitter::Emitter;
use crate::ir::{Constant, Id, Kinds};

#[derive(Clone, Copy)]
pub(super) struct Pair {
    pub payload: Word,
    pub meta: Word,
}

impl Pair {
    pub fn of(words: &[Word]) -> Self {
        Self { payload: words[0], meta: words[1] }
    }

    pub fn words(self) -> [Word; 2] {
        [self.payload, self.meta]
    }
}

/// The forms that are read at each use cost no register in between.
#[derive(Clone, Copy)]
pub(super) enum Operand {
    Pair(Pair),
    /// A boolean, as one byte.
    Flag(Word),
    /// At an offset in the frame.
    Slot(i32),
    /// In a tuple, at an offset.
    Field(Word, i32),
    /// Whether another value is of these kinds.
    Test(Id, Kinds),
}

impl Emitter<'_, '_> {
    pub fn kinds(&self, id: Id) -> Kinds {
        self.shared.program.values.kinds(id)
    }

    pub fn define(&mut self, id: Id, mut operand: Operand) {
        if let (Operand::Pair(pair), true) = (operand, self.shared.large) {
            let (frame, slot) = (self.frame(), self.reserve_slots(1));
            self.store_pair(frame, slot, pair);
            operand = Operand::Slot(slot);
        }
        self.operands.insert(id, (operand, self.entries.len()));
    }

    pub fn pair(&mut self, id: Id) -> Pair {
        if let Some(constant) = self.shared.program.values.constant(id) {
            return self.constant(constant);
        }
        match self.operands.get(&id).map(|(operand, _)| *operand) {
            None => {
                let state = self.state();
                self.load_pair(state, if id == Id::INPUT { offset::INPUT } else { offset::CONTEXT })
            }
            Some(Operand::Pair(pair)) => pair,
            Some(Operand::Slot(slot)) => {
                let frame = self.frame();
                self.load_pair(frame, slot)
            }
            Some(Operand::Field(tuple, offset)) => self.load_pair(tuple, offset),
            Some(Operand::Flag(_) | Operand::Test(..)) => {
                let flag = self.flag(id);
                let flag = self.ins().uextend(I64, flag);
                Pair { payload: self.word(0), meta: self.ins().iadd_imm_s(flag, Tag::False as i64) }
            }
        }
    }

    /// Loads no payload, which Cranelift would keep even if unused.
    pub fn meta(&mut self, id: Id) -> Word {
        match self.operands.get(&id).map(|(operand, _)| *operand) {
            Some(Operand::Slot(slot)) => {
                let frame = self.frame();
                self.load(frame, slot + 8)
            }
            Some(Operand::Field(tuple, offset)) => self.load(tuple, offset + 8),
            _ => self.pair(id).meta,
        }
    }

    pub fn constant(&mut self, constant: &Constant) -> Pair {
        let payload = match constant {
            Constant::Absent | Constant::Null | Constant::Boolean(_) => 0,
            Constant::Integer(integer) => *integer,
            Constant::Float(float) | Constant::Double(float) => float.to_bits() as i64,
            _ => {
                let offset = self.shared.links.offset(Link::Constant(constant.clone()));
                let table = self.field(offset::TABLE);
                return self.load_pair(table, offset);
            }
        };
        Pair { payload: self.word(payload), meta: self.word(constant.tag() as i64) }
    }

    pub fn flag(&mut self, id: Id) -> Word {
        match self.operands.get(&id) {
            Some((Operand::Flag(flag), _)) => *flag,
            Some((Operand::Test(tested, kinds), _)) => self.test(*tested, *kinds),
            _ => self.test(id, Kinds::TRUE),
        }
    }

    pub fn test(&mut self, id: Id, wanted: Kinds) -> Word {
        let meta = self.meta(id);
        self.test_meta(meta, self.kinds(id), wanted)
    }

    /// The cheapest test that tells `wanted` from the rest of `possible`.
    pub fn test_meta(&mut self, meta: Word, possible: Kinds, wanted: Kinds) -> Word {
        let (yes, no) = (possible & wanted, possible & !wanted);
        for (kinds, condition) in [(yes, IntCC::Equal), (no, IntCC::NotEqual)] {
            if kinds == Kinds::NONE {
                return self.ins().iconst(I8, i64::from(condition == IntCC::NotEqual));
            }
        }
        for (kinds, condition) in [(yes, IntCC::Equal), (no, IntCC::NotEqual)] {
            if kinds.bits().is_power_of_two() {
                // These have neither a length nor a place.
                let bare = kinds.bits() <= 1 << Tag::Double as u32;
                let tag = if bare { meta } else { self.tag(meta) };
                return self.ins().icmp_imm_s(condition, tag, i64::from(kinds.bits().trailing_zeros()));
            }
        }
        let bit = if yes.within(Kinds::SPELLED) && !no.overlaps(Kinds::SPELLED) {
            self.ins().band_imm_s(meta, Tag::SPELLED as i64)
        } else {
            // A 32-bit shift reads only the low five bits of its count.
            let set = self.ins().iconst(I32, i64::from(yes.bits()));
            let shifted = self.ins().ushr(set, meta);
            self.ins().band_imm_s(shifted, 1)
        };
        self.ins().icmp_imm_s(IntCC::NotEqual, bit, 0)
    }

    pub fn tag(&mut self, meta: Word) -> Word {
        self.ins().band_imm_s(meta, Tag::MASK as i64)
    }

    pub fn length(&mut self, meta: Word) -> Word {
        self.ins().ushr_imm_s(meta, 32)
    }

    pub fn place(&mut self, meta: Word) -> Word {
        let shifted = self.ins().ushr_imm_s(meta, i64::from(Tag::BITS));
        self.ins().band_imm_s(shifted, Value::PLACES as i64 - 1)
    }

    pub fn load_pair(&mut self, address: Word, offset: i32) -> Pair {
        Pair { payload: self.load(address, offset), meta: self.load(address, offset + 8) }
    }

    pub fn store_pair(&mut self, address: Word, offset: i32, pair: Pair) {
        self.store(address, offset, pair.payload);
        self.store(address, offset + 8, pair.meta);
    }

    pub fn select_pair(&mut self, condition: Word, then: Pair, otherwise: Pair) -> Pair {
        let payload = self.ins().select(condition, then.payload, otherwise.payload);
        Pair { payload, meta: self.ins().select(condition, then.meta, otherwise.meta) }
    }

    /// The block parameters that carry `ids`: one for a boolean or an index, else two.
    pub fn carriers(&self, ids: &[Id]) -> Vec<Type> {
        let types = |id: &Id| match self.kinds(*id) {
            kinds if kinds.within(Kinds::FLAG) => &[I8][..],
            Kinds::INDEX => &[I64],
            _ => &[I64; 2],
        };
        ids.iter().flat_map(types).copied().collect()
    }

    /// `values`, as the block parameters for `targets` take them.
    pub fn carry(&mut self, values: &[Id], targets: &[Id]) -> Vec<Word> {
        let words = |(value, target): (&Id, &Id)| match self.carriers(&[*target])[..] {
            [I8] => vec![self.flag(*value)],
            ref types => self.pair(*value).words()[..types.len()].to_vec(),
        };
        values.iter().zip(targets).flat_map(words).collect()
    }

    pub fn define_carried(&mut self, ids: &[Id], mut words: &[Word]) {
        for id in ids {
            let types = self.carriers(&[*id]);
            let operand = match types[..] {
                [I8] => Operand::Flag(words[0]),
                [_] => Operand::Pair(Pair { payload: words[0], meta: self.word(Tag::Integer as i64) }),
                _ => Operand::Pair(Pair::of(words)),
            };
            self.define(*id, operand);
            words = &words[types.len()..];
        }
    }
}
