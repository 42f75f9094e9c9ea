//! Joins a branch to an earlier one on the same condition, so that what the first computes is at hand in the second.
//!
//! The few ops between the two are copied to both sides.

use super::patch::Patch;
use crate::ir::{Id, Instruction, Op, Program, Region};

const MOST_BETWEEN: usize = 12;

/// Tells whether any were joined. If so, the program must be rebuilt.
pub fn join(program: &mut Program) -> bool {
    let patch = &mut Patch::new(&mut program.values);
    program.functions.iter_mut().fold(false, |any, function| join_in(patch, function) | any)
}

fn join_in(patch: &mut Patch<'_>, region: &mut Region) -> bool {
    let mut has_joined = false;
    for instruction in std::mem::take(&mut region.body) {
        let is_copyable =
            |it: &&Instruction| it.regions.is_empty() && !matches!(it.op, Op::OpenText | Op::CloseText(_));
        let start =
            region.body.len() - region.body.iter().rev().take(MOST_BETWEEN).take_while(is_copyable).count();
        match region.body[..start].last() {
            Some(earlier)
                if [&earlier.op, &instruction.op] == [&Op::If; 2]
                    && earlier.arguments == instruction.arguments
                    && !earlier.results.is_empty() =>
            {
                let between = region.body.split_off(start);
                absorb(patch, &mut region.body[start - 1], &between, instruction);
                has_joined = true;
            }
            _ => region.body.push(instruction),
        }
    }
    let inner = region.body.iter_mut().flat_map(|instruction| &mut instruction.regions);
    inner.fold(has_joined, |any, inner| join_in(patch, inner) | any)
}

/// Each side defines all the results for itself, and then yields them.
fn absorb(patch: &mut Patch<'_>, earlier: &mut Instruction, between: &[Instruction], later: Instruction) {
    let made: Vec<Id> =
        earlier.results.iter().chain(between.iter().flat_map(|it| &it.results)).copied().collect();
    for (side, rest) in earlier.regions.iter_mut().zip(later.regions) {
        let addition = patch.region(Vec::new(), |patch| {
            patch.bind(&earlier.results, &side.yields);
            patch.body.extend(between.iter().cloned().chain(rest.body));
            [&made[..], &rest.yields].concat()
        });
        side.body.extend(addition.body);
        side.yields = addition.yields;
    }
    earlier.results = [made, later.results].concat();
}
