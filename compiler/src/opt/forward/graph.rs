//! Where each value of a program is made and used.

use crate::ir::{Id, Instruction, Op, Program, Region};

#[derive(Clone, Copy)]
pub enum Use<'p> {
    /// With the position among the arguments.
    Argument(&'p Instruction, usize),
    /// By a region of this instruction, with the position among the yields.
    Yield(&'p Instruction, usize),
    Return,
}

pub struct Graph<'p> {
    pub program: &'p Program,
    /// In the order of their starts.
    pub loops: Vec<&'p Instruction>,
    definitions: Vec<Option<&'p Instruction>>,
    uses: Vec<Vec<Use<'p>>>,
    /// For the key of each loop, the number of loops around that one.
    depths: Vec<usize>,
}

impl<'p> Graph<'p> {
    pub fn of(program: &'p Program) -> Self {
        let count = program.values.count();
        let (definitions, uses, depths) = (vec![None; count], vec![Vec::new(); count], vec![0; count]);
        let mut graph = Self { program, loops: Vec::new(), definitions, uses, depths };
        for function in &program.functions {
            graph.add(function, 0);
            function.yields.iter().for_each(|id| graph.uses[id.index()].push(Use::Return));
        }
        graph
    }

    fn add(&mut self, region: &'p Region, depth: usize) {
        for instruction in &region.body {
            for (position, id) in instruction.arguments.iter().enumerate() {
                self.uses[id.index()].push(Use::Argument(instruction, position));
            }
            instruction.results.iter().for_each(|id| self.definitions[id.index()] = Some(instruction));
            let is_loop = instruction.op == Op::ForEach;
            if is_loop {
                self.loops.push(instruction);
                self.depths[key_of(instruction).index()] = depth;
            }
            for inner in &instruction.regions {
                self.add(inner, depth + usize::from(is_loop));
                for (position, id) in inner.yields.iter().enumerate() {
                    self.uses[id.index()].push(Use::Yield(instruction, position));
                }
            }
        }
    }

    pub fn definition(&self, id: Id) -> Option<&'p Instruction> {
        self.definitions[id.index()]
    }

    pub fn uses(&self, id: Id) -> &[Use<'p>] {
        &self.uses[id.index()]
    }

    pub fn depth(&self, each: &Instruction) -> usize {
        self.depths[key_of(each).index()]
    }
}

/// A loop is known by its key.
pub fn key_of(each: &Instruction) -> Id {
    each.regions[0].parameters[0]
}
