//! Branches, loops and calls of the program's own functions.

use std::collections::BTreeMap;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{Block, InstBuilder, Value as Word};
use cranelift_frontend::Switch;
use remold_runtime::abi::{Import, offset};
use remold_runtime::builtins::core;
use remold_runtime::{Limits, Status, Tag};

use super::emitter::Emitter;
use super::keys::Candidate;
use super::operand::{Operand, Pair};
use crate::ir::{FunctionId, Id, Instruction, Kinds, Name, Op};

impl Emitter<'_, '_> {
    pub fn choose(&mut self, Instruction { op, arguments, results, regions, .. }: &Instruction) {
        let cases: Vec<_> = regions.iter().map(|_| self.block(&[])).collect();
        if let Op::Switch(names) = op {
            self.switch(arguments[0], names, &cases);
        } else {
            let condition = self.flag(arguments[0]);
            self.ins().brif(condition, cases[0], &[], cases[1], &[]);
        }
        let done = self.block(&self.carriers(results));
        let (before, mut after) = (self.unchecked, Some(0));
        for (case, region) in cases.into_iter().zip(regions) {
            if region.body.iter().any(|instruction| instruction.op == Op::Call(&core::FAIL)) {
                self.make_cold(case);
            }
            self.enter(case);
            self.unchecked = before;
            self.region(region);
            after = after.zip(self.unchecked).map(|(ours, theirs)| ours.max(theirs));
            let yields = self.carry(&region.yields, results);
            self.jump(done, &yields);
        }
        self.unchecked = after;
        let words = self.enter(done);
        self.define_carried(results, &words);
    }

    fn switch(&mut self, subject: Id, names: &[Name], cases: &[Block]) {
        let otherwise = cases[names.len()];
        self.require(&[(subject, Kinds::STRING)], otherwise);
        let text = self.replaced(subject, Kinds::STRING & Kinds::SPELLED, |this, text| {
            this.call_helper(Import::Decode, text)
        });
        let length = self.length(text.meta);
        let end = self.ins().iadd(text.payload, length);
        let mut by_length = BTreeMap::<_, Vec<_>>::new();
        for (name, target) in names.iter().zip(cases) {
            let candidate =
                Candidate { bytes: name.as_bytes().to_vec(), target: *target, arguments: Vec::new() };
            by_length.entry(name.len()).or_default().push(candidate);
        }
        let (mut switch, blocks) =
            (Switch::new(), by_length.keys().map(|_| self.block(&[])).collect::<Vec<_>>());
        by_length.keys().zip(&blocks).for_each(|(length, block)| switch.set_entry(*length as u128, *block));
        switch.emit(&mut self.builder, length, otherwise);
        for (candidates, block) in by_length.values_mut().zip(blocks) {
            self.enter(block);
            self.dispatch(text.payload, end, candidates, otherwise);
        }
    }

    /// The value, or what `replace` makes of it if it is of these `kinds`.
    pub fn replaced(&mut self, id: Id, kinds: Kinds, replace: impl FnOnce(&mut Self, Pair) -> Pair) -> Pair {
        let value = self.pair(id);
        if !self.kinds(id).overlaps(kinds) {
            return value;
        }
        let (done, applies) = (self.block(&[I64; 2]), self.test(id, kinds));
        self.go_on_if(applies, done, &value.words());
        let replacement = replace(self, value);
        self.jump(done, &replacement.words());
        Pair::of(&self.enter(done))
    }

    pub fn guard(&mut self, condition: Id) {
        let (holds, failure) = (self.flag(condition), self.ending(Status::GUARD_FAILED));
        self.go_on_if(holds, failure, &[]);
    }

    /// One loop serves spelled arrays, built arrays and objects, so that the body is generated once. Its cursor
    /// runs over the text of the first, and over the entries of the others.
    pub fn for_each(&mut self, Instruction { arguments, results, regions, .. }: &Instruction) {
        let (body, kinds) = (&regions[0], self.kinds(arguments[0]));
        let (entry, carried) = body.parameters.split_at(2);
        let source = self.replaced(arguments[0], Kinds::OBJECT & Kinds::SPELLED, |this, object| {
            this.call_helper(Import::Expand, object)
        });
        // How far the cursor moves; nothing, where the index says.
        let mut forms = vec![
            (Kinds::ARRAY & Kinds::SPELLED, 0),
            (Kinds::ARRAY & !Kinds::SPELLED, 16),
            (Kinds::OBJECT, 32),
        ];
        forms.retain(|(form, _)| kinds.overlaps(*form));

        let carriers = self.carriers(carried);
        let (head, done) = (self.block(&[&[I64; 3][..], &carriers].concat()), self.block(&carriers));
        let (ready, initial) = (self.block(&[I64; 3]), self.carry(&arguments[1..], carried));
        for (form, stride) in &forms {
            let next = self.block(&[]);
            self.require(&[(arguments[0], *form)], next);
            let bounds = if *stride == 0 {
                [self.ins().iadd_imm_s(source.payload, 1), self.closer(source)]
            } else {
                let length = self.length(source.meta);
                let bytes = self.ins().imul_imm_s(length, *stride);
                [source.payload, self.ins().iadd(source.payload, bytes)]
            };
            let stride = self.word(*stride);
            self.jump(ready, &[bounds[0], bounds[1], stride]);
            self.enter(next);
        }
        self.jump(done, &initial);
        let [start, limit, stride] = self.enter(ready)[..] else { unreachable!() };
        let first = [start, self.place(source.meta), self.word(0)];
        self.jump(head, &[&first[..], &initial].concat());

        let words = self.enter(head);
        let ([cursor, place, index], current) =
            (std::array::from_fn(|position| words[position]), &words[3..]);
        let more = self.ins().icmp(IntCC::UnsignedLessThan, cursor, limit);
        self.go_on_if(more, done, current);
        self.spend_fuel();
        let fetched = self.block(&[I64; 6]);
        for (position, (_, form_stride)) in forms.iter().enumerate() {
            let next = self.block(&[]);
            if position + 1 < forms.len() {
                let is_form = self.ins().icmp_imm_s(IntCC::Equal, stride, *form_stride);
                self.go_on_if(is_form, next, &[]);
            }
            let words = self.fetch_entry(*form_stride, cursor, place, index);
            self.jump(fetched, &words);
            self.enter(next);
        }
        self.jump(done, current);

        let words = self.enter(fetched);
        self.loop_depth += 1;
        self.define(entry[0], Operand::Pair(Pair::of(&words)));
        self.define(entry[1], Operand::Pair(Pair::of(&words[2..])));
        self.define_carried(carried, current);
        let (before, mut prints) = (self.unchecked.take(), false);
        self.region(body);
        body.visit(&mut |instruction| prints |= matches!(instruction.op, Op::Print { .. }));
        self.unchecked =
            if prints { before.zip(self.unchecked).map(|(ours, theirs)| ours.max(theirs)) } else { before };
        self.loop_depth -= 1;
        let (yields, index) = (self.carry(&body.yields, carried), self.ins().iadd_imm_s(index, 1));
        self.jump(head, &[&[words[4], words[5], index][..], &yields].concat());

        let words = self.enter(done);
        self.define_carried(carried, &words);
        results
            .iter()
            .zip(carried)
            .for_each(|(result, last)| _ = self.operands.insert(*result, self.operands[last]));
    }

    /// The key and the value at the cursor, then the next cursor and place.
    fn fetch_entry(&mut self, stride: i64, cursor: Word, place: Word, index: Word) -> [Word; 6] {
        let index = Pair { payload: index, meta: self.word(Tag::Integer as i64) };
        let (key, value, cursor, place) = if stride == 0 {
            let record = self.index();
            let (next, end) = self.next_token(record, place);
            (index, self.spelled(cursor, end, place), self.ins().iadd_imm_s(end, 1), next)
        } else {
            let key = if stride == 16 { index } else { self.load_pair(cursor, 0) };
            (key, self.load_pair(cursor, stride as i32 - 16), self.ins().iadd_imm_s(cursor, stride), place)
        };
        [key.payload, key.meta, value.payload, value.meta, cursor, place]
    }

    fn add_to_state(&mut self, field: i32, change: i64) -> Word {
        let value = self.field(field);
        let value = self.ins().iadd_imm_s(value, change);
        self.set_field(field, value);
        value
    }

    fn spend_fuel(&mut self) {
        let fuel = self.add_to_state(offset::FUEL, -1);
        let spent = self.ins().icmp_imm_s(IntCC::SignedLessThan, fuel, 0);
        self.fail_if(spent);
    }

    pub fn invoke(&mut self, function: FunctionId, arguments: &[Id]) -> Pair {
        self.spend_fuel();
        let depth = self.add_to_state(offset::DEPTH, 1);
        let too_deep = self.ins().icmp_imm_u(IntCC::UnsignedGreaterThan, depth, Limits::DEPTH as i64);
        self.fail_if(too_deep);
        let arguments: Vec<_> = arguments.iter().map(|id| self.pair(*id)).collect();
        let arguments = [self.spill(&arguments)];
        let callee = self.module.declare_func_in_func(self.shared.functions[function.0], self.builder.func);
        let call = self.ins().call(callee, &arguments);
        let result = Pair::of(self.builder.inst_results(call));
        let failed = self.ins().icmp_imm_s(IntCC::Equal, result.meta, Tag::Failed as i64);
        let (failure, success) = (self.cold_block(), self.block(&[]));
        self.ins().brif(failed, failure, &[], success, &[]);
        self.enter(failure);
        self.end_with(result.payload);
        self.enter(success);
        self.add_to_state(offset::DEPTH, -1);
        result
    }
}
