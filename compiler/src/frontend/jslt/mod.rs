//! JSLT: parsed, linked with its imports, then lowered.
//!
//! JSLT does not tell a missing value from null, so an expression may give either. Absent is turned into null only
//! where the IR would treat the two differently. Every expression gives a sealed value.

mod containers;
mod functions;
mod lexer;
mod link;
mod lower;
mod operators;
mod parser;
mod scope;
mod syntax;

pub(crate) use functions::LOWERED;

use super::Session;
use crate::diagnostic::{Problem, SourceId};
use crate::ir::Id;

pub(super) fn lower(session: &mut Session, source: SourceId, text: &str, input: Id) -> Result<Id, Problem> {
    let program =
        link::Program { tables: session.tables.visible.clone(), ..link::link(session, source, text)? };
    lower::Lowering::new(&mut session.ir, &program).program(input)
}
