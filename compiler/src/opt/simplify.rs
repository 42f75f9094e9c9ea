//! Copies a program through a builder. A simplifying one folds, shares and hoists its ops, and branches that are
//! decided by then are taken here.

use remold_runtime::Tag;
use remold_runtime::builtins::core;

use crate::ir::{
    Builder, Constant, FunctionId, Id, Instruction, Kinds, Op, Program, Region, Style, WriteMode,
};

/// What a copy changes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Change {
    Nothing,
    /// A call is not made for a scalar, if the function does next to nothing with one.
    InlineLeaves,
    /// The result has no `Map`, `Emit` or `Unlikely`.
    Lower,
    /// Documents are handed to the caller as values.
    Deliver,
}

pub fn rebuild(program: &Program, mut ir: Builder, change: Change) -> Program {
    program.functions[1..].iter().for_each(|_| _ = ir.declare_function());
    let mut copier = Copier { program, ir, change, renamed: vec![Id::ABSENT; program.values.count()] };
    copier.define(&[Id::INPUT, Id::CONTEXT], &[Id::INPUT, Id::CONTEXT]);
    for (position, function) in program.functions.iter().enumerate().skip(1) {
        let parameters = copier.ir.open_function(function.parameters.len());
        let result = copier.region(function, &parameters)[0];
        copier.ir.close_function(FunctionId(position), result);
    }
    copier.region(&program.functions[0], &[]);
    copier.ir.finish()
}

/// The position of the region that an `If` or `Switch` on `subject` is known to run.
pub(super) fn taken(ir: &Builder, op: &Op, subject: Id) -> Option<usize> {
    let Op::Switch(names) = op else { return ir.decided(subject).map(|holds| usize::from(!holds)) };
    match ir.constant_of(subject).and_then(Constant::as_str) {
        Some(text) => Some(names.iter().position(|name| name == text).unwrap_or(names.len())),
        None => (names.is_empty() || !ir.kinds(subject).overlaps(Kinds::STRING)).then_some(names.len()),
    }
}

/// Starts the region at `position` of an `If` or `Switch`.
pub(super) fn open_choice(ir: &mut Builder, op: &Op, subject: Id, position: usize) {
    if *op == Op::If { ir.open_branch(subject, position == 0) } else { ir.open_case() }
}

/// What a `Map` of `source` starts from.
pub(super) fn map_start(ir: &mut Builder, source: Id) -> Id {
    let (is_array, is_object) = (ir.is(source, Kinds::ARRAY), ir.is(source, Kinds::OBJECT));
    let (array, object) = (ir.constant(Constant::empty_array()), ir.constant(Constant::empty_object()));
    let otherwise = ir.select(is_object, object, source);
    ir.select(is_array, array, otherwise)
}

/// Adds the result for the entry with `key` to what a `Map` has collected.
pub(super) fn map_step(ir: &mut Builder, collected: Id, key: Id, value: Id) -> Id {
    let segment = ir.keep(key, Kinds::STRING, Id::APPEND);
    ir.write(collected, &[segment], WriteMode::Set, value)
}

struct Copier<'a> {
    program: &'a Program,
    ir: Builder,
    change: Change,
    renamed: Vec<Id>,
}

impl Copier<'_> {
    fn define(&mut self, old: &[Id], new: &[Id]) {
        old.iter().zip(new).for_each(|(old, new)| self.renamed[old.index()] = *new);
    }

    fn rename(&mut self, ids: &[Id]) -> Vec<Id> {
        let rename = |id: &Id| match self.program.values.constant(*id) {
            Some(constant) => self.ir.constant(constant.clone()),
            None => self.renamed[id.index()],
        };
        ids.iter().map(rename).collect()
    }

    /// The kinds that values had, with those of the constants that may now stand in for them.
    fn kinds(&self, ids: &[Id]) -> Vec<Kinds> {
        const STAND_INS: [(Kinds, Tag); 6] = [
            (Kinds::NULL, Tag::Null),
            (Kinds::FALSE, Tag::False),
            (Kinds::TRUE, Tag::True),
            (Kinds::STRING, Tag::Key),
            (Kinds::ARRAY, Tag::Array),
            (Kinds::OBJECT, Tag::Object),
        ];
        let widen = |kinds: Kinds, (class, tag)| {
            if kinds.overlaps(class) { kinds | Kinds::of(&[tag]) } else { kinds }
        };
        ids.iter().map(|id| STAND_INS.into_iter().fold(self.program.values.kinds(*id), widen)).collect()
    }

    fn region(&mut self, region: &Region, parameters: &[Id]) -> Vec<Id> {
        self.define(&region.parameters, parameters);
        for instruction in &region.body {
            let outer = self.ir.at(instruction.span);
            let results = self.instruction(instruction);
            self.define(&instruction.results, &results);
            self.ir.at(outer);
        }
        self.rename(&region.yields)
    }

    fn instruction(&mut self, instruction: &Instruction) -> Vec<Id> {
        let Instruction { op, regions, .. } = instruction;
        let arguments = self.rename(&instruction.arguments);
        match op {
            Op::If | Op::Switch(_) => self.choice(op, arguments[0], regions),
            Op::ForEach | Op::Map if !self.ir.kinds(arguments[0]).overlaps(Kinds::CONTAINER) => {
                arguments[usize::from(*op == Op::ForEach)..].to_vec()
            }
            Op::ForEach => self.for_each(arguments[0], &arguments[1..], &regions[0]),
            Op::Map => vec![self.map(arguments[0], &regions[0])],
            Op::Emit(output) if self.change == Change::Lower => {
                output.iter().for_each(|output| _ = self.ir.op(Op::Route(*output), &[]));
                self.ir.op(Op::print("", Style::Value, "\n"), &arguments)
            }
            Op::Emit(output) if self.change == Change::Deliver => {
                let output = output.map_or(Id::ABSENT, |output| self.ir.constant(i64::from(output)));
                let document = self.ir.snapshot(arguments[0]);
                self.ir.call(&core::DELIVER, &[document, output]);
                Vec::new()
            }
            Op::Unlikely if self.change == Change::Lower => Vec::new(),
            Op::Assume(Kinds::ANY) => arguments,
            Op::Assume(_) => self.ir.op(Op::Assume(self.kinds(&instruction.results)[0]), &arguments),
            Op::Unpack => self.ir.unpack(arguments[0], &self.kinds(&instruction.results)),
            Op::Invoke(function) if self.change == Change::InlineLeaves => {
                vec![self.invoke(*function, &arguments)]
            }
            Op::Call(builtin) => vec![self.ir.call(builtin, &arguments)],
            _ => self.ir.op(op.clone(), &arguments),
        }
    }

    /// Most calls of a function that walks a tree are for its leaves.
    fn invoke(&mut self, function: FunctionId, arguments: &[Id]) -> Id {
        const LARGEST_PROGRAM: usize = 2_000;
        const LARGEST_LEAF: usize = 12;
        for argument in arguments.iter().take(if self.renamed.len() <= LARGEST_PROGRAM { 4 } else { 0 }) {
            let is_container = self.ir.is(*argument, Kinds::CONTAINER);
            if self.ir.decided(is_container).is_some() {
                continue;
            }
            // The function may be the one that is being copied.
            let (renamed, size) = (self.renamed.clone(), self.ir.size());
            self.ir.open_branch(is_container, false);
            self.change = Change::Nothing;
            let result = self.region(&self.program.functions[function.0], arguments);
            (self.renamed, self.change) = (renamed, Change::InlineLeaves);
            let leaf = self.ir.close(&result);
            if self.ir.size() - size <= LARGEST_LEAF && !leaf.invokes() {
                self.ir.open_branch(is_container, true);
                let result = self.ir.invoke(function, arguments);
                let call = self.ir.close(&[result]);
                return self.ir.choose(Op::If, is_container, vec![call, leaf])[0];
            }
        }
        self.ir.invoke(function, arguments)
    }

    fn choice(&mut self, op: &Op, subject: Id, regions: &[Region]) -> Vec<Id> {
        if let Some(position) = taken(&self.ir, op, subject) {
            return self.region(&regions[position], &[]);
        }
        let copy = |(position, region)| {
            open_choice(&mut self.ir, op, subject, position);
            let yields = self.region(region, &[]);
            self.ir.close(&yields)
        };
        let regions = regions.iter().enumerate().map(copy).collect();
        self.ir.choose(op.clone(), subject, regions)
    }

    /// A value that the body hands on unchanged is not carried.
    fn for_each(&mut self, source: Id, initial: &[Id], body: &Region) -> Vec<Id> {
        let changing: Vec<_> =
            (0..initial.len()).filter(|at| body.yields[*at] != body.parameters[2 + at]).collect();
        let only_changing = |ids: &[Id]| changing.iter().map(|at| ids[*at]).collect::<Vec<_>>();
        let with_unchanged = |changed: &[Id]| {
            let mut all = initial.to_vec();
            changing.iter().zip(changed).for_each(|(at, id)| all[*at] = *id);
            all
        };
        let parameters = self.ir.open_loop(source, &self.kinds(&only_changing(&body.parameters[2..])));
        let yields = self.region(body, &[&parameters[..2], &with_unchanged(&parameters[2..])].concat());
        let body = self.ir.close(&only_changing(&yields));
        with_unchanged(&self.ir.repeat(source, &only_changing(initial), body))
    }

    fn map(&mut self, source: Id, body: &Region) -> Id {
        if self.change != Change::Lower {
            let parameters = self.ir.open_loop(source, &[]);
            let yields = self.region(body, &parameters);
            let body = self.ir.close(&yields);
            return self.ir.collect(source, body);
        }
        let start = map_start(&mut self.ir, source);
        let parameters = self.ir.open_loop(source, &[self.ir.kinds(start) | Kinds::DRAFT]);
        let value = self.region(body, &parameters[..2])[0];
        let collected = map_step(&mut self.ir, parameters[2], parameters[0], value);
        let body = self.ir.close(&[collected]);
        self.ir.repeat(source, &[start], body)[0]
    }
}
