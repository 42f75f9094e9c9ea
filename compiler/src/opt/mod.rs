//! Rewrites of the IR. None changes a result or a spec's own error; `tests/differential` holds them to that.

#![forbid(unsafe_code)]

mod simplify;

use crate::ir::{Builder, Program};

/// The program as it was written, in the ops that the back ends take.
pub fn unoptimized(program: &Program) -> Program {
    simplify::rebuild(program, Builder::new(), true).verified("lowering")
}
