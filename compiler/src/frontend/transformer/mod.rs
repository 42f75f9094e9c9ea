//! Digibee's JSON Transformer: a list of actions that edit the message in place, with Double Braces for values.

mod lower;
mod parse;

use super::Session;
use super::braces::{Expression, Scopes};
use crate::diagnostic::{Problem, SourceId, Span};
use crate::ir::{Id, Name};

/// One entry of an action's `props`.
struct Edit {
    span: Span,
    /// Leads to the objects to change, through any arrays on the way. Empty for the root.
    path: Vec<Name>,
    action: Action,
    /// Each with the new value, the new name or the condition for removing it.
    properties: Vec<(Name, Expression)>,
}

#[derive(Clone, Copy, PartialEq)]
enum Action {
    Replace,
    Rename,
    Remove,
    RemoveIf,
}

pub(super) fn lower(session: &mut Session, source: SourceId, text: &str, input: Id) -> Result<Id, Problem> {
    let edits = parse::edits(session, source, text)?;
    edits.iter().try_fold(input, |document, edit| {
        let mut scopes = Scopes::new(session, input);
        scopes.keep_for(edit.properties.iter().map(|(_, expression)| expression));
        lower::apply(session, edit, scopes, document)
    })
}
