//! Branches, and calls of the program's own functions.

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
use super::operand::Pair;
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
        self.require(&[(subject, Kinds::STRING)], cases[names.len()]);
        let text = self.replaced(subject, Kinds::STRING & Kinds::SPELLED, |this, text| {
            this.call_helper(Import::Decode, text)
        });
        self.match_text(text, names, cases);
    }

    /// Ends the current block, for the case of the name that a decoded string equals, or else for the last.
    pub fn match_text(&mut self, text: Pair, names: &[Name], cases: &[Block]) {
        let (otherwise, length) = (cases[names.len()], self.length(text.meta));
        let end = self.ins().iadd(text.payload, length);
        let mut by_length = BTreeMap::<_, Vec<_>>::new();
        for (name, target) in names.iter().zip(cases) {
            let candidate =
                Candidate { bytes: name.as_bytes().to_vec(), target: *target, arguments: Vec::new() };
            by_length.entry(name.len()).or_default().push(candidate);
        }
        let (mut switch, blocks) =
            (Switch::new(), by_length.keys().map(|_| self.block(&[])).collect::<Vec<_>>());
        for (case, block) in by_length.keys().zip(&blocks) {
            // A few comparisons are faster than a jump through a table.
            if blocks.len() > 8 {
                switch.set_entry(*case as u128, *block);
            } else {
                let matches = self.ins().icmp_imm_u(IntCC::Equal, length, *case as i64);
                self.leave_if(matches, *block, &[]);
            }
        }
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

    fn add_to_state(&mut self, field: i32, change: i64) -> Word {
        let value = self.field(field);
        let value = self.ins().iadd_imm_s(value, change);
        self.set_field(field, value);
        value
    }

    pub fn spend_fuel(&mut self) {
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
