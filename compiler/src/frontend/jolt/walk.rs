//! What the operations share while they are lowered: the frames, the values threaded through branches and loops,
//! and the matching of keys.

use std::rc::Rc;

use foldhash::HashSet;
use remold_runtime::builtins::{core, jolt};

use super::aliasing::{Aliases, Place, Step};
use super::key::{Key, Rule, StarKey};
use super::path;
use crate::JoltAppend;
use crate::diagnostic::{Problem, Span};
use crate::frontend::Session;
use crate::ir::{Builder, Comparison, Constant, Control, Id, Kinds, Name};

/// The right side of `a|b` is lowered once for each alternative. This bounds the bytes of spec that may add.
const MAX_EXPANSION: usize = 1 << 20;

pub type Lowered<T = ()> = Result<T, Problem>;

pub struct Walk<'a> {
    pub session: &'a mut Session,
    pub append: JoltAppend,
    /// Innermost last. The first two both stand for the document.
    pub frames: Vec<Frame>,
    /// The values that change as the walk goes on. The first is the draft being written.
    pub carried: Vec<Id>,
    /// The drafts that wait while each entry of one of their containers is edited by itself.
    pub outer_drafts: Vec<Id>,
    /// Where in the document the current rule applies.
    pub place: Place,
    /// How many rules enclose the next.
    pub depth: usize,
    pub aliases: Aliases,
    /// The parts of the spec that have been lowered once.
    begun: HashSet<Span>,
    bytes_left: usize,
}

#[derive(Clone)]
pub struct Frame {
    pub value: Held,
    /// A string, or an array's index.
    pub key: Id,
    pub stars: Option<Rc<StarKey>>,
    /// Its position among the carried values, if anything reads it.
    pub counter: Option<usize>,
    /// The rules that gave it its key and its value. The document's frames have none.
    pub key_rule: Option<Span>,
    pub value_rule: Option<Span>,
}

#[derive(Clone)]
pub enum Held {
    Value(Id),
    /// Whatever is now at `path` in the draft that `scope` outer drafts enclose.
    Slot {
        scope: usize,
        path: Vec<Id>,
    },
}

impl Frame {
    pub fn new<B>(value: Held, key: Id, rule: &Rule<B>) -> Self {
        let stars = if let Key::Stars(stars) = &rule.key { Some(Rc::clone(stars)) } else { None };
        Self { value, key, stars, counter: None, key_rule: Some(rule.span), value_rule: Some(rule.span) }
    }

    pub fn has_capture(&self, capture: usize) -> bool {
        self.stars.as_ref().is_some_and(|key| capture <= key.stars.count())
    }
}

impl Control for Walk<'_> {
    fn ir(&mut self) -> &mut Builder {
        &mut self.session.ir
    }
}

impl<'a> Walk<'a> {
    pub fn new(session: &'a mut Session, append: JoltAppend) -> Self {
        Self {
            session,
            append,
            frames: Vec::new(),
            carried: Vec::new(),
            outer_drafts: Vec::new(),
            place: Vec::new(),
            depth: 0,
            aliases: Aliases::default(),
            bytes_left: MAX_EXPANSION,
            begun: HashSet::default(),
        }
    }

    pub fn start(&mut self, document: Held, draft: Id) {
        let key = self.ir().constant("root");
        let root =
            Frame { value: document, key, stars: None, counter: None, key_rule: None, value_rule: None };
        self.frames = vec![root.clone(), root];
        self.carried = vec![draft];
    }

    /// Starts on the code for a part of the spec.
    pub fn begin(&mut self, span: Span) -> Lowered {
        self.ir().at(span);
        if self.begun.insert(span) {
            return Ok(());
        }
        // A copy is weighed as if it were written out on a line of its own, and indented.
        let left = self.bytes_left.checked_sub(4 * self.place.len() + (span.end - span.start) as usize);
        self.bytes_left = left.ok_or_else(|| {
            Problem::new(span, "with its `|` keys written out, the spec grows past the limit of 1 MiB")
                .help("each `|` multiplies what is below it: use `*` at some levels, or several steps")
        })?;
        Ok(())
    }

    /// Lowers a rule, one level further into the document.
    pub fn within<B, T>(
        &mut self,
        rule: &Rule<B>,
        lower: impl FnOnce(&mut Self) -> Lowered<T>,
    ) -> Lowered<T> {
        self.begin(rule.span)?;
        self.place.push(rule.key.name().map_or(Step::Each(rule.span), Step::Name));
        self.declare_rule(rule.span);
        self.depth += 1;
        let lowered = lower(self);
        self.depth -= 1;
        self.place.pop();
        lowered
    }

    /// Notes that the rule at `span` changes what is at the current place.
    pub fn note_edit(&mut self, span: Span) {
        if let Some(warning) = self.aliases.edit(&self.place, span) {
            self.session.warn(warning);
        }
    }

    /// Threads the carried values through a branch.
    pub fn when(&mut self, condition: Id, then: impl FnOnce(&mut Self) -> Lowered) -> Lowered {
        if condition == Id::TRUE {
            return then(self);
        }
        let before = self.carried.clone();
        self.carried =
            self.branch(condition, |this| then(this).map(|()| this.carried.clone()), |_| Ok(before))?;
        Ok(())
    }

    pub fn when_is(&mut self, value: Id, kinds: Kinds, then: impl FnOnce(&mut Self) -> Lowered) -> Lowered {
        let condition =
            if self.ir().kinds(value).within(kinds) { Id::TRUE } else { self.ir().is(value, kinds) };
        self.when(condition, then)
    }

    /// Threads the carried values through a loop. `body` gets each key and value.
    pub fn each(&mut self, source: Id, body: impl FnOnce(&mut Self, Id, Id) -> Lowered) -> Lowered {
        let before = self.carried.clone();
        self.carried = self.for_each(source, &before, |this, key, value, carried| {
            this.carried = carried.to_vec();
            body(this, key, value).map(|()| this.carried.clone())
        })?;
        Ok(())
    }

    /// Maps a container. For `body`, the entry's value is the draft being written.
    pub fn edit_entries(
        &mut self,
        source: Id,
        body: impl FnOnce(&mut Self, Id, Id) -> Lowered,
    ) -> Lowered<Id> {
        let outer = std::mem::take(&mut self.carried);
        let mapped = self.map(source, |this, key, value| {
            this.carried = vec![value];
            body(this, key, value).map(|()| this.carried[0])
        });
        self.carried = outer;
        mapped
    }

    /// Hands a key to its literal, or else to the first computed rule that matches it.
    pub fn dispatch<B>(
        &mut self,
        key: Id,
        literals: &[Rule<B>],
        computed: &[Rule<B>],
        apply: &mut dyn FnMut(&mut Self, &Rule<B>) -> Lowered,
    ) -> Lowered {
        let names: Vec<Name> = literals.iter().filter_map(|rule| rule.key.name()).collect();
        if names.is_empty() {
            return self.first_match(key, computed, apply);
        }
        let matches_elements = names.iter().any(|name| path::index(name).is_some());
        let subject = if matches_elements { self.as_name(key) } else { key };
        let before = self.carried.clone();
        self.carried = self.switch(subject, &names, |this, position| {
            this.carried.clone_from(&before);
            match position {
                Some(position) => apply(this, &literals[position])?,
                None => this.first_match(key, computed, apply)?,
            }
            Ok(this.carried.clone())
        })?;
        Ok(())
    }

    fn first_match<B>(
        &mut self,
        key: Id,
        rules: &[Rule<B>],
        apply: &mut dyn FnMut(&mut Self, &Rule<B>) -> Lowered,
    ) -> Lowered {
        let mut unmatched = Id::TRUE;
        for rule in rules {
            let matches = match &rule.key {
                Key::Any => return self.when(unmatched, |this| apply(this, rule)),
                Key::Stars(stars) => {
                    let name = self.as_name(key);
                    self.matches(stars, name)
                }
                Key::Template(template) => match self.expand(template) {
                    Ok(wanted) => {
                        let name = self.as_name(key);
                        self.ir().compare(Comparison::Equal, name, wanted)
                    }
                    Err(reference) => return self.when(unmatched, |this| this.fail_at(reference)),
                },
                _ => continue,
            };
            let (wins, misses) = (self.both(unmatched, matches), self.ir().not(matches));
            self.when(wins, |this| apply(this, rule))?;
            unmatched = self.both(unmatched, misses);
        }
        Ok(())
    }

    pub fn both(&mut self, left: Id, right: Id) -> Id {
        if left == Id::TRUE { right } else { self.ir().and(left, right) }
    }

    pub fn matches(&mut self, stars: &StarKey, name: Id) -> Id {
        let pattern = self.ir().constant(&*stars.source);
        let matches = |ir: &mut Builder| Ok(ir.call(&jolt::MATCHES_STARS, &[pattern, name]));
        // Generated code tests a prefix without a call, which settles most keys.
        let ir = self.ir();
        let prefix = ir.constant(stars.stars.prefix());
        let may_match = if stars.stars.prefix().is_empty() {
            Id::TRUE
        } else {
            ir.call(&core::HAS_PREFIX, &[name, prefix])
        };
        ir.if_else(may_match, matches, |_| Ok(Id::FALSE)).expect("neither side fails")
    }

    pub fn as_name(&mut self, key: Id) -> Id {
        if self.ir().kinds(key).within(Kinds::STRING) { key } else { self.ir().call(&core::TO_KEY, &[key]) }
    }

    /// The segment that a literal key is in `container`: its `index` in an array, or else its name.
    pub fn literal_segment(&mut self, container: Id, name: &Name, index: Option<i64>) -> Id {
        let name = self.ir().constant(&**name);
        let Some(index) = index else { return name };
        let (is_array, index) =
            (self.ir().is(container, Kinds::ARRAY), self.ir().constant(Constant::Integer(index)));
        self.ir().select(is_array, index, name)
    }

    /// What is at a path of names and indexes.
    pub fn read(&mut self, from: Id, path: &[Id]) -> Id {
        let ir = self.ir();
        path.iter().fold(from, |container, &segment| {
            let kinds = ir.kinds(segment);
            if let Some(name) = ir.constant_of(segment).and_then(Constant::as_str).cloned() {
                ir.field(container, name)
            } else if !kinds.overlaps(Kinds::INDEX) {
                ir.member(container, segment)
            } else if !kinds.overlaps(Kinds::STRING) {
                ir.element(container, segment)
            } else {
                let (member, element) = (ir.member(container, segment), ir.element(container, segment));
                ir.keep(member, Kinds::PRESENT, element)
            }
        })
    }
}
