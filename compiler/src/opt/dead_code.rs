//! Removes the ops, yields and carried values that nothing depends on.

use crate::ir::{Id, Instruction, Op, Program, Region, Values};

pub fn remove(mut program: Program) -> Program {
    let mut liveness = Liveness { values: &program.values, live: vec![false; program.values.count()] };
    for function in &program.functions {
        function.yields.iter().for_each(|id| liveness.mark(*id));
        liveness.region(function);
    }
    program.functions.iter_mut().for_each(|function| liveness.sweep(function));
    program
}

struct Liveness<'a> {
    values: &'a Values,
    live: Vec<bool>,
}

impl Liveness<'_> {
    fn mark(&mut self, id: Id) {
        self.live[id.index()] = true;
    }

    fn is_live(&self, id: Id) -> bool {
        self.live[id.index()]
    }

    /// Returns whether anything in the region must run.
    fn region(&mut self, region: &Region) -> bool {
        region.body.iter().rev().fold(false, |needed, instruction| self.instruction(instruction) | needed)
    }

    fn instruction(&mut self, instruction: &Instruction) -> bool {
        let Instruction { op, arguments, regions, .. } = instruction;
        let (mut kept, mut needed) = (self.kept_results(instruction), op.has_effect(arguments, self.values));
        // A carried value can turn out to be live only after its loop's body has been seen.
        loop {
            for region in regions {
                region.yields.iter().zip(&kept).filter(|(_, kept)| **kept).for_each(|(id, _)| self.mark(*id));
                needed |= self.region(region);
            }
            if *op != Op::ForEach || std::mem::replace(&mut kept, self.kept_results(instruction)) == kept {
                break;
            }
        }
        needed |= kept.contains(&true);
        if needed {
            let is_used = |position: usize| *op != Op::ForEach || position == 0 || kept[position - 1];
            (0..arguments.len())
                .filter(|position| is_used(*position))
                .for_each(|position| self.mark(arguments[position]));
        }
        needed
    }

    fn kept_results(&self, Instruction { op, results, regions, .. }: &Instruction) -> Vec<bool> {
        let is_carried =
            |position: usize| *op == Op::ForEach && self.is_live(regions[0].parameters[2 + position]);
        results.iter().enumerate().map(|(position, id)| self.is_live(*id) || is_carried(position)).collect()
    }

    fn sweep(&self, region: &mut Region) {
        region.body.retain_mut(|instruction| {
            let kept = self.kept_results(instruction);
            let Instruction { op, arguments, results, regions, .. } = instruction;
            regions.iter_mut().for_each(|region| self.sweep(region));
            let needed = kept.contains(&true)
                || op.has_effect(arguments, self.values)
                || regions.iter().any(|region| !region.body.is_empty());
            if matches!(op, Op::If | Op::Switch(_) | Op::ForEach) {
                retain(results, 0, &kept);
                regions.iter_mut().for_each(|region| retain(&mut region.yields, 0, &kept));
            }
            match op {
                Op::ForEach => {
                    retain(arguments, 1, &kept);
                    retain(&mut regions[0].parameters, 2, &kept);
                }
                Op::Map if !kept[0] => regions[0].yields[0] = Id::ABSENT,
                _ => {}
            }
            needed
        });
    }
}

/// Keeps the first `fixed` ids, and those of the rest that `kept` says.
fn retain(ids: &mut Vec<Id>, fixed: usize, kept: &[bool]) {
    let mut kept = std::iter::repeat_n(true, fixed).chain(kept.iter().copied());
    ids.retain(|_| kept.next().unwrap_or(true));
}
