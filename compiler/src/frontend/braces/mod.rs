//! Double Braces: JSON or plain text with `{{ expression }}` holes.
//!
//! A template is parsed once, and becomes constructors around its holes. Data is never spliced into JSON text, so
//! no value can alter the structure. Inside an expression null may be absent; it is made null where it is stored.

mod functions;
mod lower;
mod natives;
mod operations;
mod parse;
mod reader;
mod scopes;
mod syntax;

pub(super) use lower::Lowering;
pub(crate) use natives::DOCUMENTATION;
pub(super) use parse::setting;
pub(super) use scopes::{Named, Scopes};
pub(super) use syntax::Expression;

use super::Session;
use crate::diagnostic::{Problem, SourceId};
use crate::ir::Id;

/// The JSON Generator.
pub(super) fn lower(session: &mut Session, source: SourceId, text: &str, input: Id) -> Result<Id, Problem> {
    let template = parse::json_template(source, text)?;
    let scopes = Scopes::new(session, input);
    Lowering::new(session, &scopes).stored(&template)
}

/// A plain-text template, which gives a string.
pub(super) fn lower_text(
    session: &mut Session,
    source: SourceId,
    text: &str,
    input: Id,
) -> Result<Id, Problem> {
    let template = parse::text_template(source, text)?;
    let scopes = Scopes::new(session, input);
    Lowering::new(session, &scopes).stored(&template)
}
