//! Finds the seals whose results are only read and printed, which a draft allows too.

use crate::ir::{Instruction, Kinds, Op, Program, Region, Sealing};

/// Turns each into an op that does nothing. Types are stale afterwards, until the program is rebuilt.
pub fn skip_needless(mut program: Program) -> Program {
    let mut needs_seal = vec![false; program.values.count()];
    for function in &mut program.functions {
        function.yields.iter().for_each(|id| needs_seal[id.index()] = true);
        visit(function, &mut needs_seal);
    }
    program
}

/// Goes backwards, so that a value's uses are known before its definition is reached.
fn visit(region: &mut Region, needs_seal: &mut [bool]) {
    for Instruction { op, arguments, results, regions, .. } in region.body.iter_mut().rev() {
        for inner in &mut *regions {
            for (yielded, result) in inner.yields.iter().zip(&*results) {
                needs_seal[yielded.index()] |=
                    matches!(op, Op::ForEach | Op::Map) || needs_seal[result.index()];
            }
            visit(inner, needs_seal);
        }
        let passes_on = results.iter().any(|result| needs_seal[result.index()]);
        for (position, argument) in arguments.iter().enumerate() {
            needs_seal[argument.index()] |= match op {
                Op::Is(_) | Op::IsEmpty | Op::Count | Op::Print { .. } | Op::Emit(_) => false,
                Op::Select | Op::Pick(_) | Op::Member | Op::Element => passes_on,
                Op::ForEach if position == 0 => needs_seal[regions[0].parameters[1].index()],
                _ => true,
            };
        }
        if matches!(op, Op::Seal(Sealing::InPlace | Sealing::Shell)) && !passes_on {
            *op = Op::Assume(Kinds::ANY);
        }
    }
}
