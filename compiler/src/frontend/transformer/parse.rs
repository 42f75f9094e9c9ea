//! Reads the connector's settings. Exports hold some parts as JSON inside strings, and both forms are accepted.

use std::borrow::Cow;

use super::{Action, Edit};
use crate::diagnostic::{Problem, SourceId};
use crate::frontend::Session;
use crate::frontend::braces::{self, Expression};
use crate::frontend::json::{Json, Node};
use crate::ir::Name;

/// Each with its `type`, and the key of its properties.
const ACTIONS: [(Action, &str, &str); 4] = [
    (Action::Replace, "edit", "keyValueStringEdit"),
    (Action::Rename, "rename", "keyValueStringRename"),
    (Action::Remove, "remove", "keyRemove"),
    (Action::RemoveIf, "removeWithCondition", "keyValueStringRemove"),
];

const LONGEST_PATH: usize = 32;

pub(super) fn edits(session: &mut Session, source: SourceId, text: &str) -> Result<Vec<Edit>, Problem> {
    let settings = Node::parse(source, text)?;
    braces::check_fail_on_error(session, &settings);
    let mut edits = Vec::new();
    for action in unquoted(session, settings.required("actions")?)?.expect_elements()? {
        let name = action.required("type")?.expect_text()?;
        let &(kind, _, key) = ACTIONS.iter().find(|(_, known, _)| *known == &**name).ok_or_else(|| {
            let types = ACTIONS.map(|(_, known, _)| known);
            Problem::new(name.span, format!("there is no action named `{}`", &**name))
                .suggest(name, types)
                .help(format!("the actions are {}", types.join(", ")))
        })?;
        for entry in unquoted(session, action.required("props")?)?.expect_elements()? {
            let properties = properties(&*unquoted(session, entry.required(key)?)?, kind)?;
            edits.push(Edit { span: entry.span, path: path(entry)?, action: kind, properties });
        }
    }
    Ok(edits)
}

fn unquoted<'a>(session: &mut Session, node: &'a Node) -> Result<Cow<'a, Node>, Problem> {
    match node.as_text() {
        Some(text) => Node::parse(session.embed(node).0, text).map(Cow::Owned),
        None => Ok(Cow::Borrowed(node)),
    }
}

fn properties(node: &Node, action: Action) -> Result<Vec<(Name, Expression)>, Problem> {
    if action == Action::Remove {
        let always = |name: &Node| braces::setting(&Node { span: name.span, json: Json::Boolean(true) });
        let names = node.expect_elements()?.iter();
        return names.map(|name| Ok((name.expect_text()?.content.clone(), always(name)?))).collect();
    }
    let members = node.expect_members()?.iter().map(|(name, value)| {
        if action == Action::Rename {
            value.expect_text()?;
        }
        Ok((name.content.clone(), braces::setting(value)?))
    });
    members.collect()
}

fn path(entry: &Node) -> Result<Vec<Name>, Problem> {
    if entry.flag("root")? == Some(true) {
        return Ok(Vec::new());
    }
    let or_root = |problem: Problem| problem.help(r#"for the root, write "root": true"#);
    let path = entry.required("path").map_err(or_root)?.expect_text()?;
    let names: Vec<Name> = path.split('.').map(Name::from).collect();
    if names.iter().any(|name| name.is_empty()) {
        return Err(or_root(Problem::new(path.span, "a path is one or more names with dots between them")));
    }
    if names.len() > LONGEST_PATH {
        return Err(Problem::new(path.span, format!("a path may have at most {LONGEST_PATH} names")));
    }
    if names.iter().any(|name| name.ends_with(']') || &**name == "$" || &**name == "*") {
        return Err(Problem::new(path.span, "a path has no indexes, wildcards or `$`")
            .help("write only the names: every element of an array on the way is reached"));
    }
    Ok(names)
}
