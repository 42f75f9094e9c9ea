//! Runs the IR without generating code: the oracle for tests, the baseline for benchmarks, and the engine for
//! places that refuse executable memory.
//!
//! It also takes a program as a front end wrote it. Each SSA value has a register. Constants are loaded into theirs
//! once, and each op is decoded once.

use std::collections::VecDeque;
use std::ops::Range;

use remold_runtime::abi::{Link, Table};
use remold_runtime::builtins::{Builtin, core};
use remold_runtime::{Bookmark, Environment, Fault, ObjectBuilder, State, Status, Value, WriteMode, stack};

use crate::engine::Sites;
use crate::ir::{Constant, Id, Instruction, Kinds, Op, Program, Region, Style};

type Register = u32;

/// More than the stack that running one region takes, with the call or the loop that leads to it.
const LEVEL_BYTES: usize = if cfg!(debug_assertions) { 2048 } else { 512 };

pub struct Interpreter {
    functions: Vec<Function>,
    /// The first registers hold these, after the input and the context.
    constants: Table,
    constant_count: usize,
    register_count: usize,
    frame_bytes: usize,
}

struct Function {
    body: Block,
    /// What a recursive call must preserve.
    registers: Range<usize>,
}

struct Block {
    parameters: Box<[Register]>,
    steps: Box<[Step]>,
    yields: Box<[Register]>,
}

struct Step {
    op: Op,
    builtin: Option<&'static Builtin>,
    arguments: Box<[Register]>,
    results: Box<[Register]>,
    blocks: Box<[Block]>,
    site: u32,
}

/// One thread's registers and argument stack.
#[derive(Default)]
pub struct Registers {
    values: Vec<Value<'static>>,
    stack: Vec<Value<'static>>,
    bookmarks: Vec<Bookmark>,
}

impl Interpreter {
    pub fn new(program: &Program, sites: &mut Sites) -> Self {
        let (mut registers, mut links) = (vec![None; program.values.count()], Vec::new());
        (registers[Id::INPUT.index()], registers[Id::CONTEXT.index()]) = (Some(0), Some(1));
        let mut note_all = |ids: &[Id]| {
            for (id, constant) in ids.iter().filter_map(|id| Some((id, program.values.constant(*id)?))) {
                registers[id.index()].get_or_insert_with(|| {
                    links.push(Link::Constant(constant.clone()));
                    links.len() as Register + 1
                });
            }
        };
        program.functions.iter().for_each(|function| note_all(&function.yields));
        program.visit(|instruction| {
            note_all(&instruction.arguments);
            instruction.regions.iter().for_each(|region| note_all(&region.yields));
        });
        let mut leading = VecDeque::new();
        program.visit(|instruction| {
            let start = links.len() as Register + 2;
            links.extend(leading_constants(&instruction.op).into_iter().map(Link::Constant));
            leading.push_back(start..links.len() as Register + 2);
        });

        let mut decoder = Decoder { sites, next: links.len() + 2, leading, registers };
        let decode = |function| {
            let start = decoder.next;
            Function { body: decoder.block(function), registers: start..decoder.next }
        };
        let functions = program.functions.iter().map(decode).collect();
        let frames: Vec<_> =
            program.functions.iter().map(|function| LEVEL_BYTES * levels(function)).collect();
        Self {
            frame_bytes: crate::frames::deepest(program, &frames),
            functions,
            constant_count: links.len(),
            constants: Table::load(links),
            register_count: decoder.next,
        }
    }

    /// `registers` must be used with no other interpreter.
    pub fn run(&self, state: &mut State, registers: &mut Registers) -> Status {
        let environment = state.split();
        // SAFETY: constants live as long as the interpreter, and the verified program writes every other register
        // before it reads it, so no value of an earlier record is used.
        let (values, stack) = unsafe {
            type Both<'r, 'a> = (&'r mut Vec<Value<'a>>, &'r mut Vec<Value<'a>>);
            std::mem::transmute::<Both<'_, 'static>, Both<'_, '_>>((
                &mut registers.values,
                &mut registers.stack,
            ))
        };
        if values.is_empty() {
            values.resize(self.register_count, Value::ABSENT);
            (0..self.constant_count)
                .for_each(|position| values[position + 2] = self.constants.constant(position));
        }
        (values[0], values[1]) = (environment.input, environment.context);
        stack.clear();
        let bookmarks = &mut registers.bookmarks;
        bookmarks.clear();
        let mut run = Run { functions: &self.functions, environment, values, stack, bookmarks };
        stack::with_frames(self.frame_bytes, || run.block(&self.functions[0].body))
            .err()
            .unwrap_or(Status::DONE)
    }
}

/// How deeply regions nest, counting this one.
fn levels(region: &Region) -> usize {
    1 + region.body.iter().flat_map(|instruction| &instruction.regions).map(levels).max().unwrap_or(0)
}

fn leading_constants(op: &Op) -> Vec<Constant> {
    match op {
        Op::Pick(names) | Op::Switch(names) => vec![Op::positions(names)],
        _ => op.general_case().map(|(_, constants)| constants).unwrap_or_default(),
    }
}

struct Decoder<'a> {
    sites: &'a mut Sites,
    /// For each instruction that is yet to come, the constants that precede its arguments.
    leading: VecDeque<Range<Register>>,
    registers: Vec<Option<Register>>,
    next: usize,
}

impl Decoder<'_> {
    fn register(&mut self, id: Id) -> Register {
        *self.registers[id.index()].get_or_insert_with(|| {
            self.next += 1;
            self.next as Register - 1
        })
    }

    fn registers(&mut self, ids: &[Id]) -> Box<[Register]> {
        ids.iter().map(|id| self.register(*id)).collect()
    }

    fn block(&mut self, region: &Region) -> Block {
        Block {
            parameters: self.registers(&region.parameters),
            steps: region.body.iter().map(|instruction| self.step(instruction)).collect(),
            yields: self.registers(&region.yields),
        }
    }

    fn step(&mut self, Instruction { op, arguments, results, regions, span }: &Instruction) -> Step {
        let leading = self.leading.pop_front().expect("both walks go in the same order");
        Step {
            op: op.clone(),
            builtin: op.general_case().map(|(builtin, _)| builtin),
            arguments: leading.chain(arguments.iter().map(|id| self.register(*id))).collect(),
            results: self.registers(results),
            blocks: regions.iter().map(|region| self.block(region)).collect(),
            site: self.sites.number(*span),
        }
    }
}

struct Run<'r, 'a> {
    functions: &'r [Function],
    environment: Environment<'a>,
    values: &'r mut [Value<'a>],
    stack: &'r mut Vec<Value<'a>>,
    /// One for each open text.
    bookmarks: &'r mut Vec<Bookmark>,
}

impl<'a> Run<'_, 'a> {
    fn block(&mut self, block: &Block) -> Result<(), Status> {
        block.steps.iter().try_for_each(|step| match step.op {
            Op::If | Op::Switch(_) => self.choose(step),
            Op::ForEach => self.repeat(step),
            Op::Map => self.map(step),
            Op::Unlikely => Ok(()),
            Op::Invoke(function) => self.invoke(step, &self.functions[function.0]),
            Op::Guard if !self.argument(step, 0).is(Kinds::TRUE) => Err(Status::GUARD_FAILED),
            Op::OpenText if self.bookmarks.len() > Op::DEEPEST_TEXT => Err(Status::GUARD_FAILED),
            _ => self.simple(step).map_err(|fault| self.environment.fail(fault, step.site)),
        })
    }

    #[inline]
    fn argument(&self, step: &Step, position: usize) -> Value<'a> {
        self.values[step.arguments[position] as usize]
    }

    /// Pushes the values of `registers`, and returns where they start.
    #[inline]
    fn push(&mut self, registers: &[Register]) -> usize {
        let start = self.stack.len();
        self.stack.extend(registers.iter().map(|register| self.values[*register as usize]));
        start
    }

    #[inline]
    fn pop(&mut self, start: usize, into: &[Register]) {
        into.iter()
            .zip(&self.stack[start..])
            .for_each(|(register, value)| self.values[*register as usize] = *value);
        self.stack.truncate(start);
    }

    /// All reads come before all writes, since a loop may yield its own parameters.
    #[inline]
    fn assign(&mut self, from: &[Register], into: &[Register]) {
        let start = self.push(from);
        self.pop(start, into);
    }

    /// Out of line, to keep the frames of the recursion small.
    #[inline(never)]
    fn simple(&mut self, step: &Step) -> Result<(), Fault> {
        let heap = self.environment.heap;
        let holds = |position| self.argument(step, position).is(Kinds::TRUE);
        let result = match &step.op {
            Op::Is(kinds) => Value::boolean(self.argument(step, 0).is(*kinds)),
            Op::Assume(_) => self.argument(step, 0),
            Op::IsEmpty => Value::boolean(self.argument(step, 0).is_empty()),
            Op::Not => Value::boolean(!holds(0)),
            Op::And => Value::boolean(holds(0) && holds(1)),
            Op::Or => Value::boolean(holds(0) || holds(1)),
            Op::Select => self.argument(step, if holds(0) { 1 } else { 2 }),
            Op::Emit(output) => return self.environment.emit(self.argument(step, 0), *output),
            Op::Pick(_) | Op::Unpack => {
                let (start, source) = (self.stack.len(), self.argument(step, step.arguments.len() - 1));
                if step.op == Op::Unpack {
                    self.stack.extend(heap.elements(source).unwrap_or_default());
                }
                self.stack.resize(start + step.results.len(), Value::ABSENT);
                if step.op != Op::Unpack {
                    heap.pick(source, self.argument(step, 0), &mut self.stack[start..]);
                }
                self.pop(start, &step.results);
                return Ok(());
            }
            Op::Successor => Value::integer(self.argument(step, 0).index().unwrap_or(0) + 1),
            Op::Print { before, style, after } => {
                self.environment.print_text(before)?;
                for (position, register) in step.arguments.iter().enumerate() {
                    let value = self.values[*register as usize];
                    if position > 0 {
                        self.environment.print_text(":")?;
                    }
                    match style {
                        Style::Content => self.environment.print_content(value),
                        Style::Value | Style::Member => self.environment.print(value),
                    }?;
                }
                return self.environment.print_text(after);
            }
            Op::CloseText(tag) => {
                let outer = self.bookmarks.pop().expect("a text is open");
                // SAFETY: the optimizer makes texts only of what is tested and printed.
                unsafe { self.environment.close_text(outer, *tag) }
            }
            Op::OpenText | Op::TrimComma | Op::Route(_) | Op::Guard | Op::GuardKeys => {
                match step.op {
                    Op::OpenText => self.bookmarks.push(self.environment.open_text()),
                    Op::TrimComma => self.environment.trim_comma(),
                    Op::Route(output) => self.environment.route(output),
                    _ => {}
                }
                return Ok(());
            }
            _ => {
                let start = self.push(&step.arguments);
                let result = match step.builtin {
                    Some(builtin) => builtin.call(heap, &self.stack[start..])?,
                    None => heap.tuple(&self.stack[start..]),
                };
                self.stack.truncate(start);
                result
            }
        };
        self.values[step.results[0] as usize] = result;
        Ok(())
    }

    fn choose(&mut self, step: &Step) -> Result<(), Status> {
        let position = match step.op {
            Op::If => usize::from(!self.argument(step, 0).is(Kinds::TRUE)),
            _ => (self.environment.heap.member(self.argument(step, 0), self.argument(step, 1)).index())
                .map_or(step.blocks.len() - 1, |position| position as usize),
        };
        self.block(&step.blocks[position])?;
        self.assign(&step.blocks[position].yields, &step.results);
        Ok(())
    }

    fn repeat(&mut self, step: &Step) -> Result<(), Status> {
        let (heap, body) = (self.environment.heap, &step.blocks[0]);
        let (source, carried) = (heap.expanded(self.argument(step, 0)), &body.parameters[2..]);
        self.assign(&step.arguments[1..], carried);
        for (key, value) in (0..).map_while(|position| heap.entry(source, position)) {
            heap.charge(1).map_err(|fault| self.environment.fail(fault, step.site))?;
            self.values[body.parameters[0] as usize] = key;
            self.values[body.parameters[1] as usize] = value;
            self.block(body)?;
            self.assign(&body.yields, carried);
        }
        self.assign(carried, &step.results);
        Ok(())
    }

    fn map(&mut self, step: &Step) -> Result<(), Status> {
        let (heap, body) = (self.environment.heap, &step.blocks[0]);
        let source = heap.expanded(self.argument(step, 0));
        let mut collected = match source {
            _ if source.is(Kinds::ARRAY) => heap.array([]),
            _ if source.is(Kinds::OBJECT) => ObjectBuilder::with_capacity(heap, 0).finish(),
            _ => source,
        };
        for (key, value) in (0..).map_while(|position| heap.entry(source, position)) {
            heap.charge(1).map_err(|fault| self.environment.fail(fault, step.site))?;
            self.values[body.parameters[0] as usize] = key;
            self.values[body.parameters[1] as usize] = value;
            self.block(body)?;
            let segment = if key.is(Kinds::STRING) { key } else { Value::boolean(true) };
            let mode = Value::integer(WriteMode::Set as i64);
            collected = (core::WRITE
                .call(heap, &[mode, collected, self.values[body.yields[0] as usize], segment]))
            .map_err(|fault| self.environment.fail(fault, step.site))?;
        }
        self.values[step.results[0] as usize] = collected;
        Ok(())
    }

    fn invoke(&mut self, step: &Step, function: &Function) -> Result<(), Status> {
        let saved = self.stack.len();
        self.stack.extend_from_slice(&self.values[function.registers.clone()]);
        self.assign(&step.arguments, &function.body.parameters);
        let heap = self.environment.heap;
        heap.descend(|| Ok(self.block(&function.body)))
            .map_err(|fault| self.environment.fail(fault, step.site))??;
        let result = self.values[function.body.yields[0] as usize];
        self.values[function.registers.clone()].copy_from_slice(&self.stack[saved..]);
        self.stack.truncate(saved);
        self.values[step.results[0] as usize] = result;
        Ok(())
    }
}
