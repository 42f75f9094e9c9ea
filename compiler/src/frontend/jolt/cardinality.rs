//! cardinality: makes a value one item, or an array of items.

use super::excerpt::Excerpt;
use super::key::{Key, Matchers, Rule};
use super::walk::{Lowered, Walk};
use super::{Members, path};
use crate::diagnostic::{Problem, Span};
use crate::frontend::json::Node;
use crate::ir::{Constant, Control, Id, Kinds, WriteMode};

#[derive(Clone, Copy)]
enum Cardinality {
    One,
    Many,
}

struct Body {
    /// From a leaf, or from `@`. It applies before the children do.
    own: Option<Cardinality>,
    children: Matchers<Body>,
}

impl Cardinality {
    fn parse(node: &Node) -> Lowered<Self> {
        match node.as_text().map_or("", |text| text) {
            "ONE" => Ok(Self::One),
            "MANY" => Ok(Self::Many),
            other => {
                Err(Problem::new(node.span, r#"expected "ONE" or "MANY""#).suggest(other, ["ONE", "MANY"]))
            }
        }
    }
}

impl Body {
    fn new(own: Option<Cardinality>, rules: Vec<Rule<Self>>) -> Self {
        Self { own, children: Matchers::new(rules, |key| !key.is_wildcard()) }
    }

    fn object(members: &Members, span: Span) -> Lowered<Self> {
        if members.is_empty() {
            return Err(Problem::new(span, "an object in a cardinality needs at least one key"));
        }
        let (mut own, mut rules) = (None, Vec::new());
        for (key, value) in members {
            let text = Excerpt::of(key);
            if &*text == "@" {
                own = Some(Cardinality::parse(value)?);
                continue;
            }
            if text.contains('@') {
                return Err(text
                    .problem("in a cardinality, `@` must be the whole key")
                    .help("match such a name with `*` in place of the `@`"));
            }
            let body = match value.as_members() {
                Some(members) => Self::object(members, value.span)?,
                None => Self::new(Some(Cardinality::parse(value)?), Vec::new()),
            };
            rules.push(Rule { key: Key::parse_plain(text)?, span: text.span(), body });
        }
        Ok(Self::new(own, rules))
    }
}

impl Walk<'_> {
    pub(super) fn cardinality(&mut self, members: &Members, span: Span, input: Id) -> Lowered<Id> {
        self.adjust(input, &Body::object(members, span)?)
    }

    /// `value` is sealed; if it is absent, so is the result.
    fn adjust(&mut self, value: Id, Body { own, children }: &Body) -> Lowered<Id> {
        let value = match own {
            Some(Cardinality::One) => self.one(value)?,
            Some(Cardinality::Many) => self.many(value)?,
            None => value,
        };
        if !children.computed.is_empty() {
            return self.edit_entries(value, |this, key, entry| {
                this.dispatch(key, &children.literals, &children.computed, &mut |this, rule| {
                    this.carried[0] = this.adjust_child(entry, rule)?;
                    Ok(())
                })
            });
        }
        let mut draft = value;
        for (rule, name) in children.literals.iter().filter_map(|rule| Some((rule, rule.key.name()?))) {
            let index = path::index(&name).filter(|index| index.to_string() == *name);
            let segment = self.literal_segment(value, &name, index);
            let child = self.read(value, &[segment]);
            let adjusted = self.adjust_child(child, rule)?;
            draft = self.ir().write(draft, &[segment], WriteMode::Set, adjusted);
        }
        Ok(draft)
    }

    fn adjust_child(&mut self, child: Id, rule: &Rule<Body>) -> Lowered<Id> {
        self.within(rule, |this| {
            this.probe_kinds(rule.span, child, &[], Kinds::PRESENT);
            if rule.body.own.is_some() {
                this.note_edit(rule.span);
            }
            this.adjust(child, &rule.body)
        })
    }

    fn one(&mut self, value: Id) -> Lowered<Id> {
        let (is_array, zero) = (self.ir().is(value, Kinds::ARRAY), self.ir().constant(Constant::Integer(0)));
        let first = |this: &mut Self| {
            let first = this.ir().element(value, zero);
            Ok(this.ir().or_null(first))
        };
        self.if_else(is_array, first, |_| Ok(value))
    }

    fn many(&mut self, value: Id) -> Lowered<Id> {
        let is_item = self.ir().is(value, Kinds::SCALAR | Kinds::OBJECT);
        let empty = self.ir().constant(Constant::empty_array());
        self.if_else(
            is_item,
            |this| Ok(this.ir().array(&[value])),
            |this| Ok(this.ir().keep(value, !Kinds::NULL, empty)),
        )
    }
}
