//! Runs the program over symbolic values, so that the containers between its steps are never built.
//!
//! An object with constant keys becomes a [`Record`](symbolic::Record): one SSA value for each member. An array that
//! a loop fills becomes [`Rows`](symbolic::Rows): a tuple of such values for each element. Later steps read and
//! write those at compile time, and emitting one prints constant text with the values spliced in. Any other use
//! builds a real container, and only of that subtree.
//!
//! Three things are assumed and guarded: that a record's members come into being in their static order, that each
//! row is written in one go after those before it, and that no unlikely branch is taken.

mod build;
mod control;
mod print;
mod read;
mod symbolic;
mod write;

use foldhash::{HashMap, HashSet};
use remold_runtime::builtins::{Builtin, core};

use crate::diagnostic::Span;
use crate::ir::{Builder, Constant, FunctionId, Id, Instruction, Kinds, Op, Program, Region};
use symbolic::{Record, Rows, Symbol, Tree};

/// Why a container is built after all.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Obstacle {
    pub span: Span,
    pub reason: &'static str,
}

/// Gives no program if the fused one would be far larger than the original.
pub fn fuse(program: &Program) -> (Option<Program>, Vec<Obstacle>) {
    let mut fuser = Fuser {
        program,
        ir: Builder::simplifying(),
        symbols: vec![Tree::Leaf(Id::ABSENT); program.values.count()],
        tests: HashMap::default(),
        span: Span::default(),
        obstacles: Vec::new(),
        is_in_copy: false,
        budget: 20_000 + 40 * program.values.count(),
    };
    fuser.define(&[Id::INPUT, Id::CONTEXT], [Id::INPUT, Id::CONTEXT].map(Tree::Leaf));
    program.functions[1..].iter().for_each(|_| _ = fuser.ir.declare_function());
    for (position, function) in program.functions.iter().enumerate().skip(1) {
        let parameters = fuser.ir.open_function(function.parameters.len());
        let result = fuser.region(function, parameters.into_iter().map(Tree::Leaf)).remove(0);
        let result = fuser.built(&result, "a function returns it");
        fuser.ir.close_function(FunctionId(position), result);
    }
    fuser.region(&program.functions[0], []);
    if fuser.is_exhausted() {
        return (
            None,
            vec![Obstacle { span: Span::default(), reason: "the fused program would be too large" }],
        );
    }
    (Some(fuser.ir.finish()), fuser.obstacles)
}

/// The first obstacle at each place where `program` builds a container, or at its very start.
pub fn still_in(program: &Program, mut obstacles: Vec<Obstacle>) -> Vec<Obstacle> {
    let mut places = HashSet::from_iter([Span::default()]);
    program.visit(|instruction| {
        if matches!(instruction.op, Op::Write(_) | Op::Remove | Op::Object { .. } | Op::Array { .. }) {
            places.insert(instruction.span);
        }
    });
    obstacles.retain(|obstacle| places.remove(&obstacle.span));
    obstacles
}

struct Fuser<'a> {
    program: &'a Program,
    ir: Builder,
    /// What each value of `program` stands for.
    symbols: Vec<Symbol>,
    /// For each kind test of `program`, the value and the kinds.
    tests: HashMap<Id, (Id, Kinds)>,
    span: Span,
    obstacles: Vec<Obstacle>,
    /// Whether this is the copy of a `Map` for containers that are not rows.
    is_in_copy: bool,
    /// The work that is left, besides the values made. Once it is spent the rest is skipped, and the result dropped.
    budget: usize,
}

impl Fuser<'_> {
    fn is_exhausted(&self) -> bool {
        self.ir.size() >= self.budget
    }

    fn spend(&mut self, work: usize) {
        self.budget = self.budget.saturating_sub(work);
    }

    fn note(&mut self, reason: &'static str) {
        self.obstacles.push(Obstacle { span: self.span, reason });
    }

    fn define(&mut self, ids: &[Id], symbols: impl IntoIterator<Item = Symbol>) {
        ids.iter().zip(symbols).for_each(|(id, symbol)| self.symbols[id.index()] = symbol);
    }

    fn lookup(&mut self, ids: &[Id]) -> Vec<Symbol> {
        let lookup = |id: &Id| match self.program.values.constant(*id) {
            Some(Constant::Object(members)) if members.is_empty() => Record::of(Vec::new(), false).into(),
            Some(Constant::Array(elements)) if elements.is_empty() => {
                Rows::empty(Id::TRUE, Id::ABSENT).into()
            }
            Some(constant) => Tree::Leaf(self.ir.constant(constant.clone())),
            None => self.symbols[id.index()].clone(),
        };
        ids.iter().map(lookup).collect()
    }

    fn region(&mut self, region: &Region, parameters: impl IntoIterator<Item = Symbol>) -> Vec<Symbol> {
        self.define(&region.parameters, parameters);
        let outer = self.span;
        for instruction in &region.body {
            if self.is_exhausted() {
                return vec![Tree::Leaf(Id::ABSENT); region.yields.len()];
            }
            self.spend(1);
            self.span = instruction.span;
            self.ir.at(self.span);
            let results = self.instruction(instruction);
            self.define(&instruction.results, results);
        }
        self.span = outer;
        self.ir.at(outer);
        self.lookup(&region.yields)
    }

    fn instruction(&mut self, instruction: &Instruction) -> Vec<Symbol> {
        let Instruction { op, arguments: ids, results, regions, .. } = instruction;
        let mut arguments = self.lookup(ids);
        match op {
            Op::Object { .. } | Op::Array { .. } => self.bound(&mut arguments),
            Op::Write(_) => self.bound(&mut arguments[1..2]),
            _ => {}
        }
        let is_opaque = arguments.iter().all(|argument| matches!(argument, Tree::Leaf(_)));
        vec![match op {
            Op::If if let Some(unlikely) = regions.iter().position(is_unlikely) => {
                let holds = self.is(&arguments[0], Kinds::TRUE);
                let taken = self.ir.decided(holds).map_or(1 - unlikely, |holds| usize::from(!holds));
                let expected = if taken == 0 { holds } else { self.ir.not(holds) };
                self.ir.op(Op::Guard, &[expected]);
                return self.region(&regions[taken], []);
            }
            Op::Unlikely => return Vec::new(),
            Op::If | Op::Switch(_) => {
                let subject = if *op == Op::If {
                    self.is(&arguments[0], Kinds::TRUE)
                } else {
                    arguments[0].unless_container()
                };
                return self.choose(op, subject, regions.len(), |this, position| {
                    this.region(&regions[position], [])
                });
            }
            Op::ForEach => return self.for_each(&arguments[0], arguments[1..].to_vec(), &regions[0]),
            Op::Map => self.map(&arguments[0], &regions[0]),
            Op::Emit(output) => {
                output.iter().for_each(|output| _ = self.ir.op(Op::Route(*output), &[]));
                self.print(&arguments[0], "", "\n");
                return Vec::new();
            }
            Op::Object { names, .. } => {
                Record::of(names.iter().cloned().zip(arguments).collect(), false).into()
            }
            Op::Array { .. } => {
                let elements = arguments.iter().map(|element| ("".into(), self.or_null(element)));
                Record::of(elements.collect(), true).into()
            }
            Op::Write(mode) => {
                let path: Vec<_> = arguments[2..].iter().map(Tree::unless_container).collect();
                self.write(&arguments[0], &path, *mode, &arguments[1])
            }
            Op::Remove => self.remove(&arguments[0], arguments[1].unless_container()),
            Op::Pick(names) => return names.iter().map(|name| self.field(&arguments[0], name)).collect(),
            Op::Call(builtin) if is_opaque => Tree::Leaf(self.call(builtin, &arguments)),
            Op::Call(builtin) if builtin.member_order.is_some() => self.order_members(builtin, &arguments[0]),
            Op::Is(kinds) => {
                self.tests.insert(results[0], (ids[0], *kinds));
                Tree::Leaf(self.is(&arguments[0], *kinds))
            }
            Op::IsEmpty => Tree::Leaf(self.is_empty(&arguments[0])),
            Op::Count => Tree::Leaf(self.count(&arguments[0])),
            Op::Member => self.member(&arguments[0], arguments[1].unless_container()),
            Op::Element => self.element(&arguments[0], arguments[1].unless_container()),
            Op::Select
                if let Some(&(tested, kinds)) = self.tests.get(&ids[0])
                    && tested == ids[1]
                    && let Some(kept) = self.keep(&arguments[1], kinds, &arguments[2]) =>
            {
                kept
            }
            Op::Select => {
                let condition = self.is(&arguments[0], Kinds::TRUE);
                self.select(condition, &arguments[1], &arguments[2])
            }
            Op::Seal(sealing) => self.seal(&arguments[0], *sealing),
            _ => {
                let arguments: Vec<_> = arguments
                    .iter()
                    .map(|argument| self.built(argument, "a function or operator takes it whole"))
                    .collect();
                Tree::Leaf(self.ir.op(op.clone(), &arguments)[0])
            }
        }]
    }

    /// Charges for the parts that go into a container. Putting one in twice doubles it, so large ones are built.
    fn bound(&mut self, parts: &mut [Symbol]) {
        const LARGEST_PART: usize = 1_000;
        for part in parts {
            let size = part.size();
            self.spend(size / 4);
            if size > LARGEST_PART || self.is_exhausted() {
                *part = Tree::Leaf(self.built(part, "it has too many parts to follow"));
            }
        }
    }

    /// An index is converted where its argument is, so that all the writes at one index see the same value.
    fn call(&mut self, builtin: &'static Builtin, arguments: &[Symbol]) -> Id {
        let arguments: Vec<_> = arguments.iter().map(Tree::unless_container).collect();
        match arguments[..] {
            [argument] if *builtin == core::TO_INDEX => {
                self.ir.beside(argument, |ir| ir.call(builtin, &arguments))
            }
            _ => self.ir.call(builtin, &arguments),
        }
    }
}

fn is_unlikely(region: &Region) -> bool {
    region.body.first().is_some_and(|first| first.op == Op::Unlikely)
}
