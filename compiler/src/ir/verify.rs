//! Checks the invariants that the back ends rely on:
//!
//! - a value is defined once, and used only where its definition is in scope;
//! - each op has the arguments, results and regions that it should, and regions yield what their op gives;
//! - the names of a `Pick`, an `Object` or a `Switch` are distinct.

use foldhash::HashSet;

use super::{Id, Instruction, Op, Program, Region, Style};

impl Program {
    /// The first broken invariant, if there is one.
    pub fn verify(&self) -> Result<(), String> {
        let mut verifier = Verifier { program: self, states: vec![State::Undefined; self.values.count()] };
        let mut functions = self.functions.iter().enumerate();
        functions.try_for_each(|(position, function)| verifier.region(function, usize::from(position > 0)))
    }

    /// Stops a debug build at the first pass that breaks the program.
    pub fn verified(self, after: &str) -> Self {
        if cfg!(debug_assertions)
            && let Err(error) = self.verify()
        {
            panic!("invalid IR after {after}: {error}\n{self}");
        }
        self
    }
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Undefined,
    InScope,
    OutOfScope,
}

struct Verifier<'a> {
    program: &'a Program,
    states: Vec<State>,
}

impl Verifier<'_> {
    fn region(&mut self, region: &Region, yields: usize) -> Result<(), String> {
        self.define(&region.parameters)?;
        for instruction in &region.body {
            self.instruction(instruction).map_err(|error| format!("{error}, in {:?}", instruction.op))?;
        }
        self.used(&region.yields)?;
        for id in region.body.iter().flat_map(|instruction| &instruction.results).chain(&region.parameters) {
            self.states[id.index()] = State::OutOfScope;
        }
        if region.yields.len() == yields {
            Ok(())
        } else {
            Err(format!("a region should yield {yields} values"))
        }
    }

    fn instruction(
        &mut self,
        Instruction { op, arguments, results, regions, .. }: &Instruction,
    ) -> Result<(), String> {
        self.used(arguments)?;
        let (given, gives) = (arguments.len(), results.len());
        let (wanted_arguments, wanted_results, wanted_regions, parameters) = match op {
            Op::Pick(names) => (1, names.len(), 0, 0),
            Op::Count | Op::Assume(_) | Op::Is(_) | Op::IsEmpty | Op::Not | Op::Seal(_) => (1, 1, 0, 0),
            Op::Member
            | Op::Element
            | Op::And
            | Op::Or
            | Op::Compare(_)
            | Op::Arithmetic(..)
            | Op::Remove => (2, 1, 0, 0),
            Op::Select => (3, 1, 0, 0),
            Op::Call(builtin) => {
                (given.clamp(builtin.arity().0, builtin.arity().1.unwrap_or(usize::MAX)), 1, 0, 0)
            }
            Op::Invoke(function) => (self.program.functions[function.0].parameters.len(), 1, 0, 0),
            Op::Array { .. } | Op::Pack => (given, 1, 0, 0),
            Op::Object { names, .. } => (names.len(), 1, 0, 0),
            Op::Write(_) => (given.max(2), 1, 0, 0),
            Op::If => (1, gives, 2, 0),
            Op::Switch(names) => (1, gives, names.len() + 1, 0),
            Op::ForEach => (gives + 1, gives, 1, gives + 2),
            Op::Map => (1, 1, 1, 2),
            Op::Successor => (1, 1, 0, 0),
            Op::CloseText(_) => (0, 1, 0, 0),
            Op::Emit(_) | Op::Guard | Op::OpenText => (1, 0, 0, 0),
            Op::Print { style: Style::Member, .. } => (2, 0, 0, 0),
            Op::Print { .. } => (given.min(1), 0, 0, 0),
            Op::TrimComma | Op::Route(_) | Op::Unlikely | Op::GuardKeys => (0, 0, 0, 0),
            Op::Unpack => (1, gives, 0, 0),
        };
        if (given, gives, regions.len()) != (wanted_arguments, wanted_results, wanted_regions)
            || regions.iter().any(|region| region.parameters.len() != parameters)
        {
            return Err("wrong number of arguments, results, regions or parameters".into());
        }
        if let Op::Pick(names) | Op::Object { names, .. } | Op::Switch(names) = op
            && names.iter().collect::<HashSet<_>>().len() < names.len()
        {
            return Err("a name is repeated".into());
        }
        regions.iter().try_for_each(|region| self.region(region, gives))?;
        self.define(results)
    }

    fn define(&mut self, ids: &[Id]) -> Result<(), String> {
        ids.iter().try_for_each(|id| match std::mem::replace(&mut self.states[id.index()], State::InScope) {
            State::Undefined if !self.program.values.is_global(*id) => Ok(()),
            _ => Err(format!("{id:?} is defined twice")),
        })
    }

    fn used(&self, ids: &[Id]) -> Result<(), String> {
        match ids
            .iter()
            .find(|id| self.states[id.index()] != State::InScope && !self.program.values.is_global(**id))
        {
            Some(id) => Err(format!("{id:?} is not in scope")),
            None => Ok(()),
        }
    }
}
