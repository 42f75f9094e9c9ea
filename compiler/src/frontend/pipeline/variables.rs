//! Session variables. They exist only while compiling: each is a name for a value of the program.

use remold_runtime::FaultKind;

use crate::diagnostic::Problem;
use crate::frontend::Session;
use crate::frontend::braces::{self, Lowering, Scopes};
use crate::frontend::json::{Node, Text};
use crate::ir::{Id, Kinds, WriteMode};

/// An object gives each variable's template, and a list names fields of the record. All see the earlier values.
pub(super) fn put(session: &mut Session, variables: &Node, _: &Node, record: Id) -> Result<Id, Problem> {
    let scopes = Scopes::new(session, record);
    let mut values = Vec::new();
    if let Some(members) = variables.as_members() {
        for (name, template) in members {
            values.push((name, Lowering::new(session, &scopes).stored(&braces::setting(template)?)?));
        }
    } else {
        for name in variables.as_elements().ok_or_else(|| variables.mismatch("an object or an array"))? {
            let name = name.expect_text()?;
            values.push((name, session.ir.field(record, name.content.clone())));
        }
    }
    for (name, value) in values {
        match variable(session, name) {
            Ok(earlier) => *earlier = value,
            Err(_) => session.named.variables.push((name.content.clone(), value)),
        }
    }
    Ok(record)
}

/// Sets a field of the record for each variable that has a value.
pub(super) fn get(session: &mut Session, names: &Node, _: &Node, record: Id) -> Result<Id, Problem> {
    let is_object = session.ir.is(record, Kinds::OBJECT);
    let message = "`get` adds fields to an object, but the record is {kind}";
    session.ir.require(is_object, FaultKind::InvalidType, record, message, None);
    let draft = names.expect_elements()?.iter().try_fold(record, |draft, name| {
        let name = name.expect_text()?;
        let (value, key) = (*variable(session, name)?, session.ir.constant(name.content.clone()));
        Ok(session.ir.write(draft, &[key], WriteMode::Set, value))
    })?;
    Ok(session.ir.seal(draft))
}

pub(super) fn delete(session: &mut Session, names: &Node, _: &Node, record: Id) -> Result<Id, Problem> {
    for name in names.expect_elements()? {
        *variable(session, name.expect_text()?)? = Id::ABSENT;
    }
    Ok(record)
}

fn variable<'a>(session: &'a mut Session, name: &Text) -> Result<&'a mut Id, Problem> {
    let variables = &mut session.named.variables;
    match variables.iter().position(|(known, _)| *known == name.content) {
        Some(position) => Ok(&mut variables[position].1),
        None => Err(Problem::new(name.span, format!("no earlier step puts the variable `{}`", &**name))
            .suggest(name, variables.iter().map(|(known, _)| &**known))),
    }
}
