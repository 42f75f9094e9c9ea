//! Reads the keys of a modify.

use std::rc::Rc;

use super::Mode;
use super::expression::Expression;
use crate::diagnostic::{Problem, Span};
use crate::frontend::jolt::Members;
use crate::frontend::jolt::excerpt::Excerpt;
use crate::frontend::jolt::key::{Key, Matchers, Rule, require_distinct};
use crate::frontend::jolt::path::Segment;
use crate::frontend::jolt::walk::{Lowered, Walk};
use crate::frontend::json::{Json, Node};
use crate::ir::Kinds;

pub struct Edit {
    pub mode: Mode,
    /// `?`: the slot must exist.
    pub only_existing: bool,
    pub action: Rc<Action>,
}

pub enum Action {
    /// Writes the first alternative that is not absent.
    Write(Vec<(Expression, Span)>),
    Descend(Children),
}

pub struct Children {
    /// Of the containers that the keys suit.
    pub kinds: Kinds,
    /// An array is padded to include it.
    pub last_index: Option<i64>,
    pub matchers: Matchers<Edit>,
}

impl Walk<'_> {
    pub(super) fn parse_edits(&mut self, members: &Members, mode: Mode) -> Lowered<Children> {
        let (mut rules, mut kinds, mut last_index) = (Vec::new(), Kinds::CONTAINER, None);
        for (keys, value) in members {
            let action = Rc::new(self.parse_action(value, mode)?);
            for text in Excerpt::of(keys).alternatives() {
                let rule = parse_rule(text, mode, Rc::clone(&action))?;
                kinds = match rule.key {
                    Key::Any => kinds,
                    Key::Brackets(Segment::Index(index)) => {
                        last_index = last_index.max((!rule.body.only_existing).then_some(index));
                        kinds & Kinds::ARRAY
                    }
                    _ => kinds & Kinds::OBJECT,
                };
                if kinds == Kinds::NONE {
                    return Err(
                        text.problem("one object of a modify cannot have both names and indexes as keys")
                    );
                }
                rules.push(rule);
            }
        }
        require_distinct(&rules)?;
        Ok(Children { kinds, last_index, matchers: Matchers::new(rules, |key| !key.is_wildcard()) })
    }

    fn parse_action(&mut self, node: &Node, mode: Mode) -> Lowered<Action> {
        let alternatives = match &node.json {
            Json::Object(members) if !members.is_empty() => {
                return self.parse_edits(members, mode).map(Action::Descend);
            }
            Json::Array(alternatives) if !alternatives.is_empty() => alternatives,
            _ => std::slice::from_ref(node),
        };
        let alternatives = alternatives.iter().map(|node| Ok((self.parse_expression(node)?, node.span)));
        alternatives.collect::<Lowered<_>>().map(Action::Write)
    }
}

fn parse_rule(text: Excerpt<'_>, mode: Mode, action: Rc<Action>) -> Result<Rule<Edit>, Problem> {
    let (mode, name) = match text.chars().next() {
        Some('+') => (Mode::Overwrite, text.part(1..)),
        Some('~') => (Mode::Default, text.part(1..)),
        Some('_') => (Mode::Define, text.part(1..)),
        Some(_) => (mode, text),
        None => return Err(text.problem("a key of a modify cannot be empty")),
    };
    let question_mark = name.marks("?").last().filter(|offset| offset + 1 == name.len() && text.len() > 1);
    let name = name.part(..question_mark.unwrap_or(name.len()));
    if name.starts_with(['@', '$']) {
        name.forbid("@$", "in a key of a modify")?;
    }
    let key = Key::parse(name)?;
    match key {
        Key::Template(_) | Key::Text(_) => name.forbid("&#", "in a key of a modify")?,
        Key::Brackets(_) if key.name().is_none() => {
            return Err(name
                .problem("an index in a key of a modify must be a number")
                .help("`*` matches every element"));
        }
        _ => {}
    }
    Ok(Rule { key, span: text.span(), body: Edit { mode, only_existing: question_mark.is_some(), action } })
}
