//! The one intermediate representation: SSA values in nested regions, with no trace of any source language.
//!
//! Every value is a JSON value or *absent*, and its type is the set of [`Kinds`] that it may have. A condition is
//! a value too: it holds when it is `true`.
//!
//! # Drafts
//!
//! [`Op::Write`], [`Op::Remove`] and [`Op::Map`] give a *draft*, which later writes change in place. So a draft has
//! one owner. After writing to it, or storing it in another, use only the result. A part that was read from a
//! draft may be written and put back where it was. For any other use (passing it to a builtin or a constructor,
//! storing it twice, handing it to the next step) it must go through [`Op::Seal`]. Tests, lookups, loops and
//! [`Op::Emit`] may read a draft directly.

#![forbid(unsafe_code)]

mod builder;
mod control;
mod fold;
mod kinds;
mod op;
mod print;
mod verify;

pub use builder::Builder;
pub use control::Control;
pub use op::{Name, Op, Sealing, Style};
pub use remold_runtime::number::{Operator, Precision};
pub use remold_runtime::{Comparison, Constant, Kinds, WriteMode};

use foldhash::HashSet;
use remold_runtime::memory::{self, Shortage};

use crate::diagnostic::Span;

/// An SSA value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Id(u32);

impl Id {
    /// The record, in scope everywhere.
    pub const INPUT: Self = Self(0);
    /// The caller's context object, or absent; in scope everywhere.
    pub const CONTEXT: Self = Self(1);
    pub const ABSENT: Self = Self(2);
    pub const NULL: Self = Self(3);
    pub const FALSE: Self = Self(4);
    pub const TRUE: Self = Self(5);
    /// The path segment for a new last element.
    pub const APPEND: Self = Self::TRUE;

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FunctionId(pub usize);

#[derive(Clone, Debug)]
pub struct Program {
    /// The first runs once for each record.
    pub functions: Vec<Region>,
    pub values: Values,
}

#[derive(Clone, Debug, Default)]
pub struct Region {
    pub parameters: Vec<Id>,
    pub body: Vec<Instruction>,
    pub yields: Vec<Id>,
}

#[derive(Clone, Debug)]
pub struct Instruction {
    pub op: Op,
    pub arguments: Vec<Id>,
    pub results: Vec<Id>,
    pub regions: Vec<Region>,
    pub span: Span,
}

/// What is known of each value. Constants have no instruction and are in scope everywhere.
#[derive(Clone, Debug, Default)]
pub struct Values(Vec<(Kinds, Option<Constant>)>);

impl Values {
    /// Compiling takes a kilobyte or two for each.
    pub const MOST: usize = 2_000_000;

    pub fn kinds(&self, id: Id) -> Kinds {
        self.0[id.index()].0
    }

    pub fn constant(&self, id: Id) -> Option<&Constant> {
        self.0[id.index()].1.as_ref()
    }

    pub fn is_global(&self, id: Id) -> bool {
        id <= Id::CONTEXT || self.constant(id).is_some()
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn add(&mut self, kinds: Kinds, constant: Option<Constant>) -> Id {
        if self.0.len() == Self::MOST {
            Shortage::Budget.unwind();
        } else if self.0.len() % 8192 == 8191 {
            // Every pass makes its values here, so this is the one place to ask ahead for what it will allocate.
            memory::require((16 << 20) + 1024 * self.0.len());
        }
        self.0.push((kinds, constant));
        Id(self.0.len() as u32 - 1)
    }
}

impl Instruction {
    /// Whether it makes no difference when it runs, or if it does, leaving aside its regions and the budgets.
    pub fn is_pure(&self, values: &Values) -> bool {
        !self.op.has_effect(&self.arguments, values)
            && (self.op.is_repeatable() || !matches!(self.op, Op::Call(_)))
    }
}

impl Region {
    /// Visits every instruction, each before those that it contains.
    pub fn visit<'a>(&'a self, visit: &mut impl FnMut(&'a Instruction)) {
        for instruction in &self.body {
            visit(instruction);
            instruction.regions.iter().for_each(|region| region.visit(visit));
        }
    }

    /// The values that it uses, at any depth, and does not define. Some may be listed twice.
    pub fn free_values(&self) -> Vec<Id> {
        let (mut used, mut own) =
            (self.yields.clone(), HashSet::<Id>::from_iter(self.parameters.iter().copied()));
        self.visit(&mut |Instruction { arguments, results, regions, .. }| {
            used.extend(arguments.iter().chain(regions.iter().flat_map(|inner| &inner.yields)));
            own.extend(results.iter().chain(regions.iter().flat_map(|inner| &inner.parameters)));
        });
        used.retain(|id| !own.contains(id));
        used
    }

    /// Whether all of its instructions, at any depth, pass the test.
    pub fn all(&self, test: impl Fn(&Instruction) -> bool) -> bool {
        let mut all = true;
        self.visit(&mut |instruction| all &= test(instruction));
        all
    }

    /// The number of its instructions at any depth, and one for itself.
    pub fn size(&self) -> usize {
        let mut size = 1;
        self.visit(&mut |_| size += 1);
        size
    }
}

impl Program {
    pub fn visit<'a>(&'a self, mut visit: impl FnMut(&'a Instruction)) {
        self.functions.iter().for_each(|function| function.visit(&mut visit));
    }

    pub fn has(&self, test: impl Fn(&Op) -> bool) -> bool {
        let mut found = false;
        self.visit(|instruction| found |= test(&instruction.op));
        found
    }
}

#[test]
fn a_program_has_a_bounded_number_of_values() {
    let mut values = Values::default();
    let added = memory::catch(|| (0..=Values::MOST).for_each(|_| _ = values.add(Kinds::ANY, None)));
    assert_eq!((added, values.count()), (Err(Shortage::Budget), Values::MOST));
}
