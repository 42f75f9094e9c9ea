//! remove: deletes what any key matches.

use std::rc::Rc;

use super::excerpt::Excerpt;
use super::key::{Key, Rule};
use super::walk::{Lowered, Walk};
use super::{Members, path};
use crate::diagnostic::Problem;
use crate::frontend::json::Json;
use crate::ir::{Comparison, Constant, Control, Id, Kinds, WriteMode};

#[derive(Default)]
struct Removals {
    descents: Vec<Rule<Rc<Removals>>>,
    deletions: Vec<Rule<()>>,
}

fn parse(members: &Members) -> Lowered<Removals> {
    let mut removals = Removals::default();
    for (keys, value) in members {
        let below = match &value.json {
            Json::Object(members) => Some(Rc::new(parse(members)?)),
            Json::String(text) if text.trim().is_empty() => None,
            _ => {
                return Err(Problem::new(value.span, r#"in a remove, a right side must be "" or an object"#)
                    .help(r#"write "" to delete the key, or an object to delete keys below it"#));
            }
        };
        for text in Excerpt::of(keys).plain_alternatives() {
            let (key, span) = (Key::parse_plain(text)?, text.span());
            match &below {
                Some(below) => removals.descents.push(Rule { key, span, body: Rc::clone(below) }),
                None => removals.deletions.push(Rule { key, span, body: () }),
            }
        }
    }
    Ok(removals)
}

impl Walk<'_> {
    pub(super) fn remove(&mut self, members: &Members, input: Id) -> Lowered<Id> {
        self.prune(input, &parse(members)?)
    }

    /// Deletions come last, so that indexes refer to the array as it was.
    fn prune(&mut self, mut value: Id, removals: &Removals) -> Lowered<Id> {
        for rule in &removals.descents {
            value = self.within(rule, |this| this.prune_below(value, rule))?;
        }
        let mut filtered = Kinds::NONE;
        for rule in &removals.deletions {
            self.within(rule, |this| {
                this.note_edit(rule.span);
                this.aliases.remove(&this.place);
                Ok(())
            })?;
            if let Key::Literal(name) = &rule.key {
                if self.session.is_traced() {
                    let segment = self.literal_segment(value, name, path::index(name));
                    self.probe_kinds(rule.span, value, &[segment], Kinds::PRESENT);
                }
                let name = self.ir().constant(&**name);
                value = self.ir().remove(value, name);
            }
            filtered = filtered | filters(&rule.key);
        }
        if filtered == Kinds::NONE {
            return Ok(value);
        }
        let filter = |this: &mut Self, key, entry| {
            let rules = removals.deletions.iter().filter(|rule| filters(&rule.key) != Kinds::NONE);
            Ok(rules.fold(entry, |entry, rule| {
                let doomed = this.selects(&rule.key, key);
                if rule.key.is_wildcard() {
                    this.probe_match(rule.span, doomed);
                }
                this.ir().select(doomed, Id::ABSENT, entry)
            }))
        };
        let applies = self.ir().is(value, filtered);
        self.if_else(applies, |this| this.map(value, filter), |_| Ok(value))
    }

    fn prune_below(&mut self, container: Id, rule: &Rule<Rc<Removals>>) -> Lowered<Id> {
        let Key::Literal(name) = &rule.key else {
            return self.map(container, |this, key, entry| {
                let selected = this.selects(&rule.key, key);
                this.probe_match(rule.span, selected);
                match selected {
                    Id::TRUE => this.prune(entry, &rule.body),
                    selected => this.if_else(selected, |this| this.prune(entry, &rule.body), |_| Ok(entry)),
                }
            });
        };
        let segment = self.literal_segment(container, name, path::index(name));
        let child = self.read(container, &[segment]);
        self.probe_kinds(rule.span, child, &[], Kinds::PRESENT);
        let pruned = self.prune(child, &rule.body)?;
        Ok(self.ir().write(container, &[segment], WriteMode::Set, pruned))
    }

    /// Whether a wildcard or an index matches a loop's key.
    fn selects(&mut self, wanted: &Key, key: Id) -> Id {
        match wanted {
            Key::Stars(stars) => self.matches(stars, key),
            Key::Literal(name) => {
                let index = self.ir().constant(path::index(name).map_or(Constant::Absent, Constant::Integer));
                self.ir().compare(Comparison::Equal, key, index)
            }
            _ => Id::TRUE,
        }
    }
}

/// The containers that must be looked through, entry by entry, to delete a key.
fn filters(key: &Key) -> Kinds {
    match key {
        Key::Literal(name) => path::index(name).map_or(Kinds::NONE, |_| Kinds::ARRAY),
        Key::Stars(_) => Kinds::OBJECT,
        _ => Kinds::CONTAINER,
    }
}
