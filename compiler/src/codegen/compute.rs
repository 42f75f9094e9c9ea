//! Logic, comparisons and arithmetic.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{F64, I8, I64};
use cranelift_codegen::ir::{Block, InstBuilder, MemFlagsData, Value as Word};
use remold_runtime::Tag;
use remold_runtime::abi::Import;

use super::emitter::Emitter;
use super::keys::is_plain;
use super::operand::{Operand, Pair};
use crate::ir::{Comparison, Id, Kinds, Op, Operator, Precision};

const COMPUTED_NUMBER: Kinds = Kinds::of(&[Tag::Integer, Tag::Float, Tag::Double]);
const BARE: Kinds = Kinds::of(&[Tag::Absent, Tag::Null, Tag::False, Tag::True]);

impl Emitter<'_, '_> {
    pub fn logic(&mut self, op: &Op, arguments: &[Id]) -> Word {
        if *op == Op::IsEmpty {
            let meta = self.pair(arguments[0]).meta;
            let (length, spelled) = (self.length(meta), self.spelled_bit(meta));
            let delimiters = self.ins().iadd(spelled, spelled);
            let has_length = self.test(arguments[0], Kinds::STRING | Kinds::CONTAINER);
            let has_nothing = self.ins().icmp(IntCC::Equal, length, delimiters);
            return self.ins().band(has_length, has_nothing);
        }
        let flags: Vec<_> = arguments.iter().map(|id| self.flag(*id)).collect();
        match op {
            Op::Not => self.ins().icmp_imm_s(IntCC::Equal, flags[0], 0),
            Op::And => self.ins().band(flags[0], flags[1]),
            _ => self.ins().bor(flags[0], flags[1]),
        }
    }

    /// One if the value is spelled, else zero.
    pub fn spelled_bit(&mut self, meta: Word) -> Word {
        let shifted = self.ins().ushr_imm_s(meta, i64::from(Tag::SPELLED.trailing_zeros()));
        self.ins().band_imm_s(shifted, 1)
    }

    pub fn select(&mut self, arguments: &[Id], result: Id) -> Operand {
        let condition = self.flag(arguments[0]);
        if self.kinds(result).within(Kinds::FLAG) {
            let (then, otherwise) = (self.flag(arguments[1]), self.flag(arguments[2]));
            return Operand::Flag(self.ins().select(condition, then, otherwise));
        }
        let (mut then, mut otherwise) = (self.pair(arguments[1]), self.pair(arguments[2]));
        // Nothing reads the payload of absent, null or a boolean.
        if self.kinds(arguments[1]).within(BARE) {
            then.payload = otherwise.payload;
        } else if self.kinds(arguments[2]).within(BARE) {
            otherwise.payload = then.payload;
        }
        Operand::Pair(self.select_pair(condition, then, otherwise))
    }

    pub fn call_unless_kept(&mut self, op: &Op, arguments: &[Id]) -> Pair {
        let kept = if let Op::Call(builtin) = op { builtin.keeps } else { Kinds::SEALED };
        match arguments.first() {
            Some(first) if self.kinds(*first).overlaps(kept) => {
                self.replaced(*first, !kept, |this, _| this.general_case(op, arguments))
            }
            _ => self.general_case(op, arguments),
        }
    }

    /// Does a comparison, or a test for a prefix.
    pub fn compare(&mut self, op: &Op, arguments: &[Id]) -> Word {
        let (general, done) = (self.block(&[]), self.block(&[I8]));
        let short_text = |id: Id| self.constant_text(id).filter(|text| text.len() <= 16 && is_plain(text));
        match (op, short_text(arguments[0]), short_text(arguments[1])) {
            (Op::Compare(Comparison::Equal), _, Some(text)) => {
                self.starts_with(arguments[0], &text, IntCC::Equal, general, done)
            }
            (Op::Compare(Comparison::Equal), Some(text), _) => {
                self.starts_with(arguments[1], &text, IntCC::Equal, general, done)
            }
            (Op::Compare(comparison), ..) => self.compare_numbers(*comparison, arguments, general, done),
            (_, _, Some(text)) => {
                self.starts_with(arguments[0], &text, IntCC::UnsignedGreaterThanOrEqual, general, done)
            }
            _ => self.jump(general, &[]),
        }
        self.enter(general);
        let result = self.general_case(op, arguments);
        let holds = self.test_meta(result.meta, Kinds::FLAG, Kinds::TRUE);
        self.jump(done, &[holds]);
        self.enter(done)[0]
    }

    /// Whether a string starts with `text`, and has a length that compares so. If it has no backslash among that many
    /// bytes, it does only byte for byte.
    fn starts_with(&mut self, id: Id, text: &str, lengths: IntCC, general: Block, done: Block) {
        self.make_cold(general);
        let (value, is_string, no) = (self.pair(id), self.test(id, Kinds::STRING), self.ins().iconst(I8, 0));
        self.go_on_if(is_string, done, &[no]);
        let quote = self.spelled_bit(value.meta);
        let start = self.ins().iadd(value.payload, quote);
        let backslashes = self.backslashes(start, 0);
        let backslashes = self.ins().band_imm_u(backslashes, (1 << text.len()) - 1);
        self.leave_if(backslashes, general, &[]);

        let (length, quotes) = (self.length(value.meta), self.ins().iadd(quote, quote));
        let length = self.ins().isub(length, quotes);
        let mut equal = self.ins().icmp_imm_s(lengths, length, text.len() as i64);
        for (chunk, offset) in text.as_bytes().chunks(8).zip([0, 8]) {
            let word = self.load(start, offset);
            let matches = self.word_matches(word, chunk);
            equal = self.ins().band(equal, matches);
        }
        self.jump(done, &[equal]);
    }

    fn require_numbers(&mut self, ids: &[Id], otherwise: Block, arguments: &[Word]) {
        for id in ids {
            let is_number = self.test(*id, Kinds::NUMBER);
            self.go_on_if(is_number, otherwise, arguments);
        }
    }

    /// Two numbers as computed ones. Goes on only if they are integers, and else leaves for `mixed`.
    fn integers(&mut self, arguments: &[Id], mixed: Block) -> [Pair; 2] {
        let numbers = [arguments[0], arguments[1]].map(|id| {
            self.replaced(id, Kinds::NUMBER & Kinds::SPELLED, |this, text| {
                this.call_helper(Import::Number, text)
            })
        });
        for (number, id) in numbers.iter().zip(arguments) {
            let kinds = self.kinds(*id);
            let kinds =
                if kinds.overlaps(Kinds::SPELLED) { COMPUTED_NUMBER } else { kinds & COMPUTED_NUMBER };
            let is_integer = self.test_meta(number.meta, kinds, Kinds::INDEX);
            self.go_on_if(is_integer, mixed, &[]);
        }
        numbers
    }

    fn float(&mut self, number: Pair) -> Word {
        let is_integer = self.test_meta(number.meta, COMPUTED_NUMBER, Kinds::INDEX);
        let converted = self.ins().fcvt_from_sint(F64, number.payload);
        let converted = self.ins().bitcast(I64, MemFlagsData::new(), converted);
        let bits = self.ins().select(is_integer, converted, number.payload);
        self.ins().bitcast(F64, MemFlagsData::new(), bits)
    }

    fn compare_numbers(&mut self, comparison: Comparison, arguments: &[Id], general: Block, done: Block) {
        if arguments.iter().any(|id| !self.kinds(*id).overlaps(Kinds::NUMBER)) {
            return self.jump(general, &[]);
        }
        let (integers, floats) = match comparison {
            Comparison::Equal => (IntCC::Equal, FloatCC::Equal),
            Comparison::Less => (IntCC::SignedLessThan, FloatCC::LessThan),
            Comparison::LessOrEqual => (IntCC::SignedLessThanOrEqual, FloatCC::LessThanOrEqual),
        };
        // Nothing else equals a number, or is in order with one.
        if arguments.iter().any(|id| self.kinds(*id).within(Kinds::NUMBER)) {
            let no = self.ins().iconst(I8, 0);
            self.require_numbers(arguments, done, &[no]);
        } else {
            self.require_numbers(arguments, general, &[]);
        }
        let mixed = self.block(&[]);
        let [left, right] = self.integers(arguments, mixed);
        let holds = self.ins().icmp(integers, left.payload, right.payload);
        self.jump(done, &[holds]);

        // Numbers that round to one double may still differ.
        self.enter(mixed);
        let (left, right) = (self.float(left), self.float(right));
        let differ = self.ins().fcmp(FloatCC::NotEqual, left, right);
        self.go_on_if(differ, general, &[]);
        let holds = self.ins().fcmp(floats, left, right);
        self.jump(done, &[holds]);
    }

    pub fn arithmetic(
        &mut self,
        op: &Op,
        operator: Operator,
        precision: Precision,
        arguments: &[Id],
    ) -> Pair {
        self.with_general_case(op, arguments, |this, general, done| {
            let (mixed, absent) = (this.block(&[]), this.pair(Id::ABSENT));
            this.require_numbers(arguments, done, &absent.words());
            let [left, right] = this.integers(arguments, mixed);
            if precision == Precision::Double {
                this.jump(mixed, &[]);
            } else if operator == Operator::Divide {
                this.jump(general, &[]);
            } else {
                let (exact, overflowed) = match operator {
                    Operator::Add => this.ins().sadd_overflow(left.payload, right.payload),
                    Operator::Subtract => this.ins().ssub_overflow(left.payload, right.payload),
                    _ => this.ins().smul_overflow(left.payload, right.payload),
                };
                this.leave_if(overflowed, general, &[]);
                let integer = this.word(Tag::Integer as i64);
                this.jump(done, &[exact, integer]);
            }

            this.enter(mixed);
            let (left, right) = (this.float(left), this.float(right));
            let result = match operator {
                Operator::Add => this.ins().fadd(left, right),
                Operator::Subtract => this.ins().fsub(left, right),
                Operator::Multiply => this.ins().fmul(left, right),
                Operator::Divide => this.ins().fdiv(left, right),
            };
            let (magnitude, infinity) = (this.ins().fabs(result), this.ins().f64const(f64::INFINITY));
            let is_finite = this.ins().fcmp(FloatCC::LessThan, magnitude, infinity);
            this.go_on_if(is_finite, general, &[]);
            let tag = if precision == Precision::Widening { Tag::Float } else { Tag::Double };
            Pair {
                payload: this.ins().bitcast(I64, MemFlagsData::new(), result),
                meta: this.word(tag as i64),
            }
        })
    }
}
