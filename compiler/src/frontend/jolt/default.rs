//! default: fills slots that are missing or null.

use std::rc::Rc;

use super::Members;
use super::excerpt::Excerpt;
use super::key::{Key, Rule};
use super::path;
use super::walk::{Lowered, Walk};
use crate::FaultKind;
use crate::diagnostic::Span;
use crate::frontend::json::Node;
use crate::ir::{Constant, Control, Id, Kinds, WriteMode};

struct Body {
    /// Whether a missing slot is filled too. Alternatives fill only nulls.
    creates: bool,
    filler: Rc<Filler>,
}

enum Filler {
    Value(Constant, Span),
    /// For an object or an array.
    Container(Kinds, Vec<Rule<Body>>),
}

/// The rules for a container of these kinds, in the order in which they apply.
fn parse(members: &Members, kinds: Kinds) -> Lowered<Vec<Rule<Body>>> {
    let mut ranked = Vec::new();
    for (written, value) in members {
        let text = Excerpt::of(written);
        let (text, inner) = match text.strip_suffix("[]") {
            Some(name) => (text.part(..name.len()), Kinds::ARRAY),
            None => (text, Kinds::OBJECT),
        };
        if text.contains('*') && text.len() > 1 {
            return Err(text
                .problem("in a default, `*` must be the whole key")
                .help("a `modify-default` step can match keys by pattern"));
        }
        let (filler, alternatives) = (Rc::new(Filler::parse(value, inner)?), text.plain_alternatives());
        let rank = match &*text {
            "*" => (2, 0, Vec::new()),
            _ if text.contains('|') => (1, alternatives.len(), text.encode_utf16().collect()),
            _ => (0, 0, Vec::new()),
        };
        let mut rules = Vec::new();
        for alternative in alternatives {
            let key = Key::parse_plain(alternative)?;
            if kinds == Kinds::ARRAY && !fits_array(&key) {
                return Err(alternative.problem(format!("`{}` is not an array index", &*alternative)).help(
                    "below a key that ends in `[]`, use indexes such as `0`, or `*` for every element",
                ));
            }
            let body = Body { creates: !text.contains('|'), filler: Rc::clone(&filler) };
            rules.push(Rule { key, span: alternative.span(), body });
        }
        ranked.push((rank, rules));
    }
    ranked.sort_by(|left, right| left.0.cmp(&right.0));
    Ok(ranked.into_iter().flat_map(|(_, rules)| rules).collect())
}

fn fits_array(key: &Key) -> bool {
    key.name().is_none_or(|name| path::index(&name).is_some())
}

impl Filler {
    fn parse(node: &Node, kinds: Kinds) -> Lowered<Self> {
        Ok(match node.as_members() {
            Some(members) => Self::Container(kinds, parse(members, kinds)?),
            None => Self::Value(node.to_constant(), node.span),
        })
    }
}

impl Walk<'_> {
    pub(super) fn default(&mut self, members: &Members, input: Id) -> Lowered<Id> {
        let rules = parse(members, Kinds::CONTAINER)?;
        let empty = self.ir().constant(Constant::empty_object());
        let document = self.ir().keep(input, !Kinds::NULLISH, empty);
        let Some(named) = rules.iter().find(|rule| !fits_array(&rule.key)) else {
            return self.fill_container(document, Kinds::CONTAINER, &rules);
        };
        self.ir().at(named.span);
        let fits = self.ir().is(document, !Kinds::ARRAY);
        let (message, help) = (
            "the document is an array, but this key is not an index",
            "to reach each element, put the keys below `*`",
        );
        self.ir().require(fits, FaultKind::InvalidType, Id::ABSENT, message, Some(help));
        self.fill_container(document, Kinds::OBJECT, &rules)
    }

    fn fill_container(&mut self, container: Id, kinds: Kinds, rules: &[Rule<Body>]) -> Lowered<Id> {
        let fits = self.ir().is(container, kinds);
        let fill = |this: &mut Self| {
            rules.iter().try_fold(container, |container, rule| {
                this.within(rule, |this| this.fill(container, kinds, rule))
            })
        };
        self.if_else(fits, fill, |_| Ok(container))
    }

    fn fill(&mut self, container: Id, kinds: Kinds, rule: &Rule<Body>) -> Lowered<Id> {
        self.note_edit(rule.span);
        let Body { creates, filler } = &rule.body;
        let entered = if let Filler::Container(kinds, _) = **filler { kinds } else { Kinds::NONE };
        let Some(name) = rule.key.name() else {
            return self.map(container, |this, _, value| {
                this.probe_kinds(rule.span, value, &[], Kinds::NULL | entered);
                this.filled(value, Kinds::NULL, filler)
            });
        };
        let segment = match path::index(&name).filter(|_| kinds != Kinds::OBJECT) {
            Some(index) if kinds == Kinds::ARRAY => self.ir().constant(Constant::Integer(index)),
            index => self.literal_segment(container, &name, index),
        };
        let vacant = if *creates { Kinds::NULLISH } else { Kinds::NULL };
        self.probe_kinds(rule.span, container, &[segment], vacant | entered);
        if let (true, Filler::Value(constant, span)) = (creates, &**filler) {
            self.begin(*span)?;
            let value = self.ir().constant(constant.clone());
            return Ok(self.ir().write(container, &[segment], WriteMode::Fill, value));
        }
        let old = self.read(container, &[segment]);
        let new = self.filled(old, vacant, filler)?;
        Ok(self.ir().write(container, &[segment], WriteMode::Set, new))
    }

    /// `value` with its defaults. It is replaced if it is of the `vacant` kinds.
    fn filled(&mut self, value: Id, vacant: Kinds, filler: &Filler) -> Lowered<Id> {
        let stand_in = match filler {
            Filler::Value(constant, span) => self.begin(*span).map(|()| constant.clone())?,
            Filler::Container(Kinds::ARRAY, _) => Constant::empty_array(),
            Filler::Container(..) => Constant::empty_object(),
        };
        let stand_in = self.ir().constant(stand_in);
        let value = self.ir().keep(value, !vacant, stand_in);
        match filler {
            Filler::Value(..) => Ok(value),
            Filler::Container(kinds, rules) => self.fill_container(value, *kinds, rules),
        }
    }
}
