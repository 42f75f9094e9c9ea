//! Hands each entry that a loop collects straight to whatever would read it, so that the container is never built.
//!
//! ```text
//! rows = for item in items: append row      for item in items: consume row
//! for row in rows: consume row
//! ```
//!
//! The reader is one later loop, or else the printer. Printing cannot start where the loop is, so it goes to a *text*,
//! which then stands for the container. One container is forwarded at a time, and the program is simplified after each.

mod branches;
mod chain;
mod graph;
mod needs;
mod patch;
mod plan;
mod rewrite;
mod sink;
mod spelling;

use super::dead_code;
use super::simplify::{Change, rebuild};
use crate::ir::{Builder, Program, Region};
use plan::Plan;

/// These bound the time, which is their product.
const MOST_CONTAINERS: usize = 64;
const LARGEST_PROGRAM: usize = 3_000;

pub fn forward(mut program: Program) -> Program {
    if program.functions.iter().map(Region::size).sum::<usize>() > LARGEST_PROGRAM {
        return program;
    }
    for _ in 0..MOST_CONTAINERS {
        let Some(plan) = Plan::first_in(&program) else { break };
        rewrite::apply(&plan, &mut program);
        program = tidied(&program);
    }
    if branches::join(&mut program) {
        program = tidied(&program);
    }
    if spelling::prepare(&mut program) | sink::texts(&mut program) { tidied(&program) } else { program }
}

fn tidied(program: &Program) -> Program {
    dead_code::remove(rebuild(program, Builder::simplifying(), Change::Nothing).verified("forwarding"))
}
