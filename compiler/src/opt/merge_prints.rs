//! Joins constant text to the print beside it, and settles at compile time the commas that it can.
//!
//! Text may move across any op that prints nothing: if that op fails, the record's output is taken back anyway.

use crate::ir::{Instruction, Name, Op, Program, Region};

pub fn merge(mut program: Program) -> Program {
    program.functions.iter_mut().for_each(|function| _ = merge_in(function));
    program
}

/// Returns whether the region prints.
fn merge_in(region: &mut Region) -> bool {
    // The position of the last op that printed, if that was a print of this region.
    let (mut last, mut prints): (Option<usize>, _) = (None, false);
    for mut instruction in std::mem::take(&mut region.body) {
        let prints_inside = instruction.regions.iter_mut().fold(false, |any, inner| merge_in(inner) | any);
        if last.is_some_and(|last| absorb(&mut region.body[last], &instruction)) {
            continue;
        }
        if prints_inside || instruction.op.prints() {
            // Text alone goes in front of the value that follows.
            if let (Some(position), Op::Print { before, .. }) = (last, &mut instruction.op)
                && let Instruction { op: Op::Print { before: first, after: second, .. }, arguments, .. } =
                    &region.body[position]
                && arguments.is_empty()
            {
                *before = joined(&[first, second, before]);
                region.body.remove(position);
            }
            last = matches!(instruction.op, Op::Print { .. }).then_some(region.body.len());
            prints = true;
        }
        region.body.push(instruction);
    }
    prints
}

/// Folds `next` into the end of `print`, if it needs no value.
fn absorb(print: &mut Instruction, next: &Instruction) -> bool {
    let Op::Print { after: text, .. } = &mut print.op else { return false };
    *text = match &next.op {
        Op::Print { before, after, .. } if next.arguments.is_empty() => joined(&[text, before, after]),
        Op::TrimComma if !text.is_empty() => text.strip_suffix(',').unwrap_or(text).into(),
        _ => return false,
    };
    true
}

fn joined(parts: &[&str]) -> Name {
    parts.concat().into()
}
