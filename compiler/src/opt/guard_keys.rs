//! Lets loops that are meant for objects read the members where they stand, without first merging repeated keys.
//!
//! Such a loop meets the first value of a repeated key before it can know, so its body must be unable to fail.

use remold_runtime::builtins::core;

use crate::ir::{Instruction, Kinds, Op, Program, Region, Values};

pub fn add(mut program: Program) -> Program {
    let calls_can_fail =
        program.functions[1..].iter().any(|function| can_fail(function, &program.values, false));
    program.functions.iter_mut().for_each(|function| add_in(function, &program.values, calls_can_fail));
    program
}

fn add_in(region: &mut Region, values: &Values, calls_can_fail: bool) {
    for Instruction { op, arguments, regions, span, .. } in &mut region.body {
        regions.iter_mut().for_each(|inner| add_in(inner, values, calls_can_fail));
        if *op == Op::ForEach
            && values.kinds(arguments[0]).overlaps(Kinds::OBJECT & Kinds::SPELLED)
            && expects_objects(&regions[0], values)
            && !can_fail(&regions[0], values, calls_can_fail)
        {
            let [arguments, results] = Default::default();
            regions[0].body.insert(
                0,
                Instruction { op: Op::GuardKeys, arguments, results, regions: Vec::new(), span: *span },
            );
        }
    }
}

/// The walk adds code, which a loop over arrays would never run.
fn expects_objects(body: &Region, values: &Values) -> bool {
    let key = body.parameters[0];
    let mut uses_names = !values.kinds(key).overlaps(Kinds::INDEX);
    body.visit(&mut |Instruction { op, arguments, .. }| {
        uses_names |= arguments.contains(&key) && *op != Op::Call(&core::TO_INDEX);
    });
    uses_names && values.kinds(key).overlaps(Kinds::STRING)
}

fn can_fail(region: &Region, values: &Values, calls_can_fail: bool) -> bool {
    !region.all(|Instruction { op, arguments, .. }| match op {
        Op::Invoke(_) => !calls_can_fail,
        Op::Call(_) => !op.has_effect(arguments, values),
        // An index from the data may leave too long a gap.
        Op::Write(_) => arguments[2..].iter().all(|id| !values.kinds(*id).overlaps(Kinds::INDEX)),
        _ => true,
    })
}
