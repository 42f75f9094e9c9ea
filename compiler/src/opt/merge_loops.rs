//! Makes loops over one container a single pass, in which their picks from each entry can merge too.
//!
//! A later loop joins an earlier one of the same region if it has no effects, and needs nothing that is made after the
//! earlier one starts.

use foldhash::HashMap;

use crate::ir::{Id, Instruction, Kinds, Op, Program, Region, Values};

pub fn merge(mut program: Program) -> Program {
    program.functions.iter_mut().for_each(|function| merge_in(function, &program.values));
    program
}

fn merge_in(region: &mut Region, values: &Values) {
    // The latest loop over each source, and the position that defines each value.
    let (mut loops, mut defined) = (HashMap::<Id, usize>::default(), HashMap::<Id, usize>::default());
    for mut instruction in std::mem::take(&mut region.body) {
        let (mut position, results) = (region.body.len(), instruction.results.clone());
        if instruction.op == Op::ForEach {
            let earlier = loops.entry(instruction.arguments[0]).or_insert(position);
            let is_ready = |id: &Id| defined.get(id).is_none_or(|at| at < earlier);
            if *earlier < position
                && needs(&instruction, values).is_some_and(|needs| needs.iter().all(is_ready))
            {
                position = *earlier;
            }
            *earlier = position;
        }
        match region.body.get_mut(position) {
            Some(earlier) => absorb(earlier, &mut instruction),
            None => region.body.push(instruction),
        }
        defined.extend(results.into_iter().map(|id| (id, position)));
    }
    for instruction in &mut region.body {
        instruction.regions.iter_mut().for_each(|inner| merge_in(inner, values));
    }
}

/// The values that a loop takes from outside, if it may run at any time once those exist.
fn needs(each: &Instruction, values: &Values) -> Option<Vec<Id>> {
    let body = &each.regions[0];
    let used = [each.arguments.clone(), body.free_values()].concat();
    // A draft may change, or be read, between the two places.
    let is_sealed = |id: &Id| !values.kinds(*id).overlaps(Kinds::DRAFT);
    (body.all(|instruction| instruction.is_pure(values)) && used.iter().all(is_sealed)).then_some(used)
}

fn absorb(earlier: &mut Instruction, later: &mut Instruction) {
    let (ours, theirs) = (&mut earlier.regions[0], &mut later.regions[0]);
    for position in 0..2 {
        rename(theirs, theirs.parameters[position], ours.parameters[position]);
    }
    ours.parameters.extend(&theirs.parameters[2..]);
    ours.body.append(&mut theirs.body);
    ours.yields.append(&mut theirs.yields);
    earlier.arguments.extend(&later.arguments[1..]);
    earlier.results.append(&mut later.results);
}

fn rename(region: &mut Region, old: Id, new: Id) {
    let replace = |ids: &mut [Id]| ids.iter_mut().filter(|id| **id == old).for_each(|id| *id = new);
    for instruction in &mut region.body {
        replace(&mut instruction.arguments);
        instruction.regions.iter_mut().for_each(|inner| rename(inner, old, new));
    }
    replace(&mut region.yields);
}
