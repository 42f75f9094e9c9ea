//! Rewrites of the IR. None changes a result or a spec's own error; only running out of a budget may differ.

#![forbid(unsafe_code)]

mod dead_code;
mod demand;
mod forward;
mod fuse;
mod guard_keys;
mod merge_loops;
mod merge_picks;
mod merge_prints;
mod seals;
mod simplify;
#[cfg(test)]
mod tests;

pub use demand::Demand;
pub use fuse::Obstacle;
use remold_runtime::builtins::Effect;

use crate::ir::{Builder, Op, Program};
use simplify::Change;

/// The program as it was written, in the ops that the back ends take.
pub fn unoptimized(program: &Program) -> Program {
    simplify::rebuild(program, Builder::new(), Change::Lower).verified("lowering")
}

/// The same program, but that it hands over its documents as values where it would print them.
pub fn delivering(program: &Program) -> Program {
    simplify::rebuild(program, Builder::new(), Change::Deliver)
}

/// Optimized, but assuming nothing: it has no guards.
pub fn general(program: &Program) -> Program {
    let observe = &mut |_: &str, _: &Program| {};
    finish(lower(program.clone(), observe), observe)
}

/// Optimized and fused, with the reasons for the containers that it still builds.
pub fn fused(program: &Program) -> (Program, Vec<Obstacle>) {
    let (fused, obstacles) = fused_showing(program, &mut |_, _| {});
    if fused.has(is_external) && fused.has(|op| *op == Op::Guard) {
        return (general(program), Vec::new());
    }
    (fused, obstacles)
}

/// A record that fails a guard is run again, and the application's code must not be.
fn is_external(op: &Op) -> bool {
    matches!(op, Op::Call(builtin) if builtin.effect == Effect::External)
}

/// Sees the program after each pass.
type Observer<'a> = dyn FnMut(&str, &Program) + 'a;

fn fused_showing(program: &Program, observe: &mut Observer<'_>) -> (Program, Vec<Obstacle>) {
    let simple =
        after("simplify", simplify::rebuild(program, Builder::simplifying(), Change::InlineLeaves), observe);
    let simple = dead_code::remove(simple);
    let (fused, obstacles) = fuse::fuse(&simple);
    let fused = after("fuse", dead_code::remove(fused.unwrap_or(simple)), observe);
    let mut program = lower(fused, observe);
    if !program.has(is_external) {
        program = after("forward", guard_keys::add(forward::forward(program)), observe);
    }
    let program = finish(program, observe);
    let obstacles = fuse::still_in(&program, obstacles);
    (program, obstacles)
}

fn lower(program: Program, observe: &mut Observer<'_>) -> Program {
    let program = simplify::rebuild(&seals::skip_needless(program), Builder::simplifying(), Change::Lower)
        .verified("lowering");
    let program = after("dead-code", dead_code::remove(program), observe);
    after("merge-loops", merge_loops::merge(program), observe)
}

fn finish(program: Program, observe: &mut Observer<'_>) -> Program {
    let program = after("merge-picks", merge_picks::merge(program), observe);
    after("merge-prints", merge_prints::merge(program), observe)
}

fn after(pass: &str, program: Program, observe: &mut Observer<'_>) -> Program {
    observe(pass, &program);
    program.verified(pass)
}
