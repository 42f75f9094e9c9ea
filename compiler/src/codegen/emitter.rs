//! The state for translating one function, with its plumbing: blocks, the frame, calls and failure.

use cranelift_codegen::entity::EntitySet;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{
    AbiParam, Block, BlockArg, Function, InstBuilder, InstructionData, MemFlagsData, SigRef, Signature,
    StackSlot, StackSlotData, StackSlotKind, Type, Value as Word,
};
use cranelift_frontend::{FuncInstBuilder, FunctionBuilder, FunctionBuilderContext, Variable};
use cranelift_module::{FuncId, Module};
use foldhash::HashMap;
use remold_runtime::abi::{Import, Link, offset};
use remold_runtime::builtins::{Builtin, core};
use remold_runtime::{Status, Tag};

use super::Links;
use super::operand::{Operand, Pair};
use crate::engine::Sites;
use crate::ir::{Id, Instruction, Op, Program, Region, Sealing};

/// Nothing that generated code touches can fault; text is read unaligned.
pub(super) const MEMORY: MemFlagsData = MemFlagsData::new().with_notrap();

const MOST_INLINE_MEMBERS: usize = 12;

/// The frame starts with the caller's value of the pinned register, and the status of a failure.
const PINNED_SLOT: i32 = 0;
const STATUS_SLOT: i32 = 8;

/// What all the functions of a program share.
pub(super) struct Shared<'a> {
    pub program: &'a Program,
    pub functions: &'a [FuncId],
    pub links: &'a mut Links,
    pub sites: &'a mut Sites,
    pub large: bool,
    /// Whether records come as built values, and not as text.
    pub reads_trees: bool,
}

pub(super) struct Emitter<'e, 'a> {
    pub shared: &'e mut Shared<'a>,
    pub module: &'e mut dyn Module,
    pub builder: FunctionBuilder<'e>,
    /// Each value, with the number of loops around its definition.
    pub operands: HashMap<Id, (Operand, usize)>,
    /// The key and the value of each loop around the current op.
    pub entries: Vec<[Id; 2]>,
    /// Returns the status that is in the frame. As a parameter, it would make register allocation quadratic.
    exit: Block,
    pub site: u32,
    /// The output's cursor, which the state has only around calls that print. A function prints only to its own texts.
    pub cursor: Variable,
    /// The most bytes that may have been printed since the room for output was last checked, if that is known.
    pub unchecked: Option<usize>,
    /// For each open text, the slots with the writer's place before it, and what was unchecked there.
    pub open_texts: Vec<(i32, Option<usize>)>,
    /// Values that live in memory, and the arguments of a call.
    frame: StackSlot,
    arguments: StackSlot,
    failures: Vec<(Block, Status)>,
    signatures: HashMap<(usize, usize), SigRef>,
}

impl<'e, 'a> Emitter<'e, 'a> {
    pub fn translate(
        shared: &'e mut Shared<'a>,
        module: &'e mut dyn Module,
        function: &'e mut Function,
        scratch: &'e mut FunctionBuilderContext,
        position: usize,
    ) {
        let mut builder = FunctionBuilder::new(function, scratch);
        let (entry, exit) = (builder.create_block(), builder.create_block());
        builder.append_block_params_for_function_params(entry);
        builder.switch_to_block(entry);
        let parameters = builder.block_params(entry).to_vec();
        let [frame, arguments] = [16, 16].map(|size| {
            builder.create_sized_stack_slot(StackSlotData::new(StackSlotKind::ExplicitSlot, size, 4))
        });
        let cursor = builder.declare_var(I64);
        let region = &shared.program.functions[position];
        let mut emitter = Self {
            shared,
            module,
            builder,
            operands: HashMap::default(),
            entries: Vec::new(),
            exit,
            site: 0,
            cursor,
            unchecked: Some(0),
            open_texts: Vec::new(),
            frame,
            arguments,
            failures: Vec::new(),
            signatures: HashMap::default(),
        };
        // The state is needed everywhere, so it has a register of its own, which the caller expects back.
        if position == 0 {
            let (frame, callers) = (emitter.frame(), emitter.state());
            emitter.store(frame, PINNED_SLOT, callers);
            emitter.ins().set_pinned_reg(parameters[0]);
            emitter.set_field(offset::TABLE, parameters[1]);
            emitter.reload_cursor();
        }
        for (index, id) in region.parameters.iter().enumerate() {
            let pair = emitter.load_pair(parameters[0], 16 * index as i32);
            emitter.define(*id, Operand::Pair(pair));
        }
        emitter.region(region);
        emitter.finish(region.yields.first().copied());
    }

    /// The main function returns its status. Another returns its result, or a failed value that holds the status.
    fn finish(mut self, result: Option<Id>) {
        let returned = match result {
            Some(result) => self.pair(result).words().to_vec(),
            None => {
                self.save_cursor();
                vec![self.ins().iconst(I32, i64::from(Status::DONE.0))]
            }
        };
        self.leave(&returned);
        for (block, status) in std::mem::take(&mut self.failures) {
            self.enter(block);
            let status = self.word(status.0.into());
            self.end_with(status);
        }
        self.make_cold(self.exit);
        self.enter(self.exit);
        let frame = self.frame();
        let status = self.load(frame, STATUS_SLOT);
        let returned = match result {
            Some(_) => vec![status, self.word(Tag::Failed as i64)],
            None => vec![self.ins().ireduce(I32, status)],
        };
        self.leave(&returned);
        self.spread_cold();
        self.builder.seal_all_blocks();
        self.builder.finalize(self.module.target_config());
    }

    /// Ends the current block and the program.
    pub fn end_with(&mut self, status: Word) {
        let frame = self.frame();
        self.store(frame, STATUS_SLOT, status);
        self.jump(self.exit, &[]);
    }

    fn leave(&mut self, returned: &[Word]) {
        if let [_status] = returned {
            let frame = self.frame();
            let callers = self.load(frame, PINNED_SLOT);
            self.ins().set_pinned_reg(callers);
        }
        self.ins().return_(returned);
    }

    pub fn state(&mut self) -> Word {
        self.ins().get_pinned_reg(I64)
    }

    pub fn field(&mut self, offset: i32) -> Word {
        let state = self.state();
        self.load(state, offset)
    }

    pub fn set_field(&mut self, offset: i32, value: Word) {
        let state = self.state();
        self.store(state, offset, value);
    }

    pub fn region(&mut self, region: &Region) {
        for instruction in &region.body {
            self.site = self.shared.sites.number(instruction.span);
            self.instruction(instruction);
        }
    }

    fn instruction(&mut self, instruction: &Instruction) {
        let Instruction { op, arguments, results, .. } = instruction;
        let operand = match op {
            Op::Is(kinds) => Operand::Test(arguments[0], *kinds),
            Op::IsEmpty | Op::Not | Op::And | Op::Or => Operand::Flag(self.logic(op, arguments)),
            Op::Assume(_) => Operand::Pair(self.pair(arguments[0])),
            Op::Select => self.select(arguments, results[0]),
            Op::Compare(_) => Operand::Flag(self.compare(op, arguments)),
            Op::Call(builtin) if **builtin == core::HAS_PREFIX => Operand::Flag(self.compare(op, arguments)),
            Op::Arithmetic(operator, precision) => {
                Operand::Pair(self.arithmetic(op, *operator, *precision, arguments))
            }
            Op::Element => Operand::Pair(self.element(op, arguments)),
            Op::Write(mode) => Operand::Pair(self.write(op, *mode, arguments)),
            Op::Array { .. } | Op::Pack => Operand::Pair(self.array(op, arguments)),
            Op::Call(builtin) if self.concatenates_inline(builtin, arguments) => {
                Operand::Pair(self.concatenate(op, arguments))
            }
            Op::Seal(Sealing::Shell) => Operand::Pair(self.seal_shell(arguments[0])),
            Op::Call(_) | Op::Seal(_) => Operand::Pair(self.call_unless_kept(op, arguments)),
            Op::Count => Operand::Pair(self.count(op, arguments)),
            Op::Object { names, draft: false } if names.len() <= MOST_INLINE_MEMBERS => {
                Operand::Pair(self.object(names, arguments))
            }
            Op::Member | Op::Object { .. } | Op::Remove => Operand::Pair(self.general_case(op, arguments)),
            Op::Invoke(function) => Operand::Pair(self.invoke(*function, arguments)),
            Op::Pick(names) => return self.pick(arguments[0], names, results),
            Op::Unpack => return self.unpack(arguments[0], results),
            Op::If | Op::Switch(_) => return self.choose(instruction),
            Op::ForEach => return self.for_each(instruction),
            Op::Guard => return self.guard(arguments[0]),
            Op::GuardKeys => return,
            Op::Successor => {
                let index = self.pair(arguments[0]);
                Operand::Pair(Pair { payload: self.ins().iadd_imm_s(index.payload, 1), ..index })
            }
            Op::Print { before, style, after } => return self.print(before, *style, arguments, after),
            Op::OpenText => return self.open_text(arguments[0]),
            Op::CloseText(tag) => Operand::Pair(self.close_text(*tag)),
            Op::TrimComma => return self.trim_comma(),
            Op::Route(output) => {
                let output = self.word((*output).into());
                self.call_import(Import::Route, &[output], 0);
                return;
            }
            Op::Map | Op::Emit(_) | Op::Unlikely => unreachable!("the optimizer lowers {op:?}"),
        };
        self.define(results[0], operand);
    }

    pub fn ins(&mut self) -> FuncInstBuilder<'_, 'e> {
        self.builder.ins()
    }

    pub fn word(&mut self, value: i64) -> Word {
        self.ins().iconst(I64, value)
    }

    pub fn load(&mut self, address: Word, offset: i32) -> Word {
        self.ins().load(I64, MEMORY, address, offset)
    }

    pub fn store(&mut self, address: Word, offset: i32, value: Word) {
        self.ins().store(MEMORY, value, address, offset);
    }

    pub fn block(&mut self, parameters: &[Type]) -> Block {
        let block = self.builder.create_block();
        parameters.iter().for_each(|kind| _ = self.builder.append_block_param(block, *kind));
        block
    }

    /// Cold blocks go last, so all that they use would be live until then: too much for a large program's allocator.
    pub fn make_cold(&mut self, block: Block) {
        if !self.shared.large {
            self.builder.set_cold_block(block);
        }
    }

    /// What only cold blocks lead to is cold too, or the common path would have to jump over it.
    fn spread_cold(&mut self) {
        let function = &mut *self.builder.func;
        let (mut warm, mut left) = (EntitySet::new(), Vec::from_iter(function.layout.entry_block()));
        while let Some(block) = left.pop() {
            if !function.layout.is_cold(block) && warm.insert(block) {
                left.extend(function.block_successors(block));
            }
        }
        let cold: Vec<_> = function.layout.blocks().filter(|block| !warm.contains(*block)).collect();
        cold.into_iter().for_each(|block| self.make_cold(block));
    }

    pub fn cold_block(&mut self) -> Block {
        let block = self.block(&[]);
        self.make_cold(block);
        block
    }

    /// Continues in `block`, and returns its parameters.
    pub fn enter(&mut self, block: Block) -> Vec<Word> {
        self.builder.switch_to_block(block);
        self.builder.block_params(block).to_vec()
    }

    pub fn jump(&mut self, block: Block, arguments: &[Word]) {
        self.ins().jump(block, &block_arguments(arguments));
    }

    /// Goes on if `condition` holds, and else leaves for `otherwise`.
    pub fn go_on_if(&mut self, condition: Word, otherwise: Block, arguments: &[Word]) {
        self.leave_when(condition, false, otherwise, arguments);
    }

    /// Leaves for `target` if `condition` holds, and else goes on.
    pub fn leave_if(&mut self, condition: Word, target: Block, arguments: &[Word]) {
        self.leave_when(condition, true, target, arguments);
    }

    /// Cranelift would compile both sides of a constant condition.
    fn leave_when(&mut self, condition: Word, holds: bool, target: Block, arguments: &[Word]) {
        let graph = &self.builder.func.dfg;
        let leaves = match graph.value_def(condition).inst().map(|definition| graph.insts[definition]) {
            Some(InstructionData::UnaryImm { imm, .. }) => Some((imm.bits() != 0) == holds),
            _ => None,
        };
        if leaves == Some(false) {
            return;
        }
        let (next, arguments) = (self.block(&[]), block_arguments(arguments));
        match (leaves, holds) {
            (Some(_), _) => self.ins().jump(target, &arguments),
            (_, true) => self.ins().brif(condition, target, &arguments, next, &[]),
            // Cranelift lays out the second target first, so that it takes no jump.
            (_, false) => {
                let fails = self.ins().icmp_imm_s(IntCC::Equal, condition, 0);
                self.ins().brif(fails, target, &arguments, next, &[])
            }
        };
        self.enter(next);
    }

    /// A block that ends the program with `status`.
    pub fn ending(&mut self, status: Status) -> Block {
        if self.failures.last().is_none_or(|(_, last)| *last != status) {
            let block = self.cold_block();
            self.failures.push((block, status));
        }
        self.failures[self.failures.len() - 1].0
    }

    pub fn fail_if(&mut self, condition: Word) {
        let failure = self.ending(Status::failed_at(self.site));
        self.leave_if(condition, failure, &[]);
    }

    pub fn check(&mut self, result: Pair) {
        let failed = self.ins().icmp_imm_s(IntCC::Equal, result.meta, Tag::Failed as i64);
        self.fail_if(failed);
    }

    /// Reserves room in the frame for `count` values, and returns its offset.
    pub fn reserve_slots(&mut self, count: usize) -> i32 {
        let size = &mut self.builder.func.sized_stack_slots[self.frame].size;
        *size += 16 * count as u32;
        *size as i32 - 16 * count as i32
    }

    pub fn frame(&mut self) -> Word {
        self.slot_address(0)
    }

    pub fn slot_address(&mut self, slot: i32) -> Word {
        let frame = self.frame;
        self.ins().stack_addr(I64, frame, slot)
    }

    /// Lays out `values` for a call, and returns their address.
    pub fn spill(&mut self, values: &[Pair]) -> Word {
        let slot = self.arguments;
        let size = &mut self.builder.func.sized_stack_slots[slot].size;
        *size = (*size).max(16 * values.len() as u32);
        let address = self.ins().stack_addr(I64, slot, 0);
        values
            .iter()
            .enumerate()
            .for_each(|(index, value)| self.store_pair(address, 16 * index as i32, *value));
        address
    }

    pub fn call_import(&mut self, import: Import, arguments: &[Word], results: usize) -> Vec<Word> {
        let convention = self.module.isa().default_call_conv();
        let signature = *self.signatures.entry((arguments.len(), results)).or_insert_with(|| {
            let word = AbiParam::new(I64);
            let (params, returns) = (vec![word; 1 + arguments.len()], vec![word; results]);
            self.builder.import_signature(Signature { params, returns, call_conv: convention })
        });
        let offset = self.shared.links.offset(Link::Import(import));
        let table = self.field(offset::TABLE);
        let (address, arguments) = (self.load(table, offset), [&[self.state()], arguments].concat());
        let call = self.ins().call_indirect(signature, address, &arguments);
        self.builder.inst_results(call).to_vec()
    }

    /// For a helper that takes a value, gives one, and cannot fail.
    pub fn call_helper(&mut self, helper: Import, value: Pair) -> Pair {
        Pair::of(&self.call_import(helper, &value.words(), 2))
    }

    pub fn call_builtin(&mut self, builtin: &'static Builtin, arguments: &[Pair]) -> Pair {
        let arguments = [self.spill(arguments), self.word(arguments.len() as i64)];
        let result = Pair::of(&self.call_import(Import::Builtin(builtin), &arguments, 2));
        self.check(result);
        result
    }

    /// Does an op by calling its builtin.
    pub fn general_case(&mut self, op: &Op, arguments: &[Id]) -> Pair {
        let (builtin, leading) = op.general_case().expect("the op has a builtin");
        let mut values: Vec<_> = leading.iter().map(|constant| self.constant(constant)).collect();
        values.extend(arguments.iter().map(|id| self.pair(*id)));
        self.call_builtin(builtin, &values)
    }

    /// Does an op inline. `fast` may leave for its first block to have the builtin do it, or for its second with a result.
    pub fn with_general_case(
        &mut self,
        op: &Op,
        arguments: &[Id],
        fast: impl FnOnce(&mut Self, Block, Block) -> Pair,
    ) -> Pair {
        let (general, done) = (self.cold_block(), self.block(&[I64; 2]));
        let result = fast(self, general, done);
        self.jump(done, &result.words());
        self.enter(general);
        let result = self.general_case(op, arguments);
        self.jump(done, &result.words());
        Pair::of(&self.enter(done))
    }
}

fn block_arguments(words: &[Word]) -> Vec<BlockArg> {
    words.iter().map(|word| BlockArg::Value(*word)).collect()
}
