//! modify: writes computed values into the document, where every later lookup sees them.
//!
//! So frames hold paths into the draft, not values. Below a wildcard, each entry becomes a draft of its own, unless
//! a lookup may read the container while its entries are being edited.

mod expression;
mod syntax;

use super::Members;
use super::aliasing::place_of;
use super::key::{Key, Rule};
use super::path::{Lookup, Segment};
use super::references::OutOfRange;
use super::walk::{Frame, Held, Lowered, Walk};
use crate::diagnostic::{Problem, Span};
use crate::ir::{Comparison, Constant, Control, Id, Kinds, WriteMode};
use expression::Expression;
use syntax::{Action, Children, Edit};

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Overwrite,
    Default,
    Define,
}

impl Edit {
    /// What the slot may hold, if it is to be written.
    fn writable(&self) -> Kinds {
        let kinds = match self.mode {
            Mode::Overwrite => Kinds::ANY,
            Mode::Default => Kinds::NULLISH,
            Mode::Define => Kinds::ABSENT,
        };
        if self.only_existing { kinds & Kinds::PRESENT } else { kinds }
    }
}

/// A member or an element of the draft.
struct Slot {
    path: Vec<Id>,
    key: Id,
    /// Absent also for a null that only pads an array.
    value: Id,
}

impl Walk<'_> {
    pub(super) fn modify(&mut self, members: &Members, mode: Mode, input: Id) -> Lowered<Id> {
        let children = self.parse_edits(members, mode)?;
        self.start(self.held(&[]), input);
        self.when_is(input, children.kinds, |this| this.edit_children(&children, mode, &[]))?;
        Ok(self.carried[0])
    }

    fn held(&self, path: &[Id]) -> Held {
        Held::Slot { scope: self.outer_drafts.len(), path: path.to_vec() }
    }

    fn store(&mut self, path: &[Id], mode: WriteMode, value: Id) {
        self.carried[0] = self.session.ir.write(self.carried[0], path, mode, value);
    }

    /// The container at `path` is of the kind that the children need.
    fn edit_children(&mut self, children: &Children, mode: Mode, path: &[Id]) -> Lowered {
        let (mut literals, computed) = (&children.matchers.literals[..], &children.matchers.computed[..]);
        let below = |segment| [path, &[segment]].concat();
        let unpadded = children.last_index.map(|last| {
            let array = self.read(self.carried[0], path);
            let (length, last) = (self.ir().count(array), self.ir().constant(Constant::Integer(last)));
            self.store(&below(last), WriteMode::Fill, Id::NULL);
            length
        });
        let in_index_order = mode == Mode::Define && children.kinds == Kinds::ARRAY && !computed.is_empty();
        if !in_index_order {
            for rule in std::mem::take(&mut literals) {
                let key = self.ir().constant(match &rule.key {
                    Key::Brackets(Segment::Index(index)) => Constant::Integer(*index),
                    key => key.name().map_or(Constant::Absent, Constant::String),
                });
                let value = self.read(self.carried[0], &below(key));
                let value = self.unless_padding(value, key, unpadded);
                self.edit(rule, &Slot { path: below(key), key, value })?;
            }
        }
        let Some(first) = computed.first() else { return Ok(()) };
        self.ir().at(first.span);
        let edit_entry = |this: &mut Self, path, key, value| {
            let slot = Slot { path, key, value: this.unless_padding(value, key, unpadded) };
            this.dispatch(key, literals, computed, &mut |this, rule| this.edit(rule, &slot))
        };
        let container = self.read(self.carried[0], path);
        if self.any_reads_container(literals.iter().chain(computed), 1) {
            let entries = self.ir().snapshot(container);
            return self.each(entries, |this, key, value| edit_entry(this, below(key), key, value));
        }
        self.outer_drafts.push(self.carried[0]);
        let edited =
            self.edit_entries(container, |this, key, value| edit_entry(this, Vec::new(), key, value))?;
        self.outer_drafts.pop();
        self.store(path, WriteMode::Set, edited);
        Ok(())
    }

    fn unless_padding(&mut self, element: Id, index: Id, unpadded_length: Option<Id>) -> Id {
        let Some(length) = unpadded_length else { return element };
        let ir = self.ir();
        let (beyond, is_null) =
            (ir.compare(Comparison::LessOrEqual, length, index), ir.is(element, Kinds::NULL));
        let is_padding = ir.and(beyond, is_null);
        ir.select(is_padding, Id::ABSENT, element)
    }

    /// Whether a lookup in rules that are `depth` frames below the innermost may read that frame's container.
    fn any_reads_container<'r>(&self, rules: impl Iterator<Item = &'r Rule<Edit>>, depth: usize) -> bool {
        let mut actions: Vec<&Action> = rules.map(|rule| &*rule.body.action).collect();
        actions.sort_by_key(|action| &raw const **action);
        actions.dedup_by_key(|action| &raw const **action);
        actions.into_iter().any(|action| match action {
            Action::Descend(children) => self.any_reads_container(children.matchers.iter(), depth + 1),
            Action::Write(alternatives) => {
                let mut lookups = alternatives.iter().flat_map(|(expression, _)| expression.lookups());
                lookups.any(|lookup| self.reads_container(lookup, depth))
            }
        })
    }

    fn reads_container(&self, lookup: &Lookup, depth: usize) -> bool {
        let Some(above) = lookup.level.checked_sub(depth) else { return false };
        let way_down = &self.frames[self.frames.len().saturating_sub(above).max(2)..];
        let turns_off = way_down.iter().zip(&lookup.path.segments).any(|(frame, segment)| {
            let key = self.session.ir.constant_of(frame.key).and_then(Constant::as_str);
            key.zip(segment.literal()).is_some_and(|(key, name)| key != name)
        });
        !turns_off
    }

    fn edit(&mut self, rule: &Rule<Edit>, slot: &Slot) -> Lowered {
        self.within(rule, |this| {
            let value = match &*rule.body.action {
                Action::Write(_) => Held::Value(this.ir().or_null(slot.value)),
                Action::Descend(_) => this.held(&slot.path),
            };
            this.frames.push(Frame::new(value, slot.key, rule));
            match &*rule.body.action {
                Action::Write(alternatives) => {
                    this.note_edit(rule.span);
                    this.when_is(slot.value, rule.body.writable(), |this| {
                        this.probe_match(rule.span, Id::TRUE);
                        this.write_first(alternatives, slot)
                    })?;
                }
                Action::Descend(children) => this.edit_container(children, rule, slot)?,
            }
            this.frames.pop();
            Ok(())
        })
    }

    fn edit_container(&mut self, children: &Children, rule: &Rule<Edit>, slot: &Slot) -> Lowered {
        let (mode, writable) = (rule.body.mode, rule.body.writable());
        let (vacant, empty) = match children.kinds {
            Kinds::OBJECT => (writable & Kinds::NULLISH, Constant::empty_object()),
            Kinds::ARRAY => (writable & Kinds::NULLISH, Constant::empty_array()),
            _ => (Kinds::NONE, Constant::Absent),
        };
        self.when_is(slot.value, children.kinds | vacant, |this| {
            this.probe_match(rule.span, Id::TRUE);
            if this.ir().kinds(slot.value).overlaps(vacant) {
                let empty = this.ir().constant(empty);
                this.store(&slot.path, WriteMode::Fill, empty);
            }
            this.edit_children(children, mode, &slot.path)
        })
    }

    fn write_first(&mut self, alternatives: &[(Expression, Span)], slot: &Slot) -> Lowered {
        let mut value = Id::ABSENT;
        for (expression, span) in alternatives {
            self.begin(*span)?;
            let evaluate = |this: &mut Self| Ok(this.alternative(expression, slot));
            value = if value == Id::ABSENT {
                evaluate(self)?
            } else {
                let found = self.ir().is(value, Kinds::PRESENT);
                self.if_else(found, |_| Ok(value), evaluate)?
            };
        }
        if let Some((_, span)) = alternatives.last() {
            self.probe_computed(*span, value);
        }
        self.store(&slot.path, WriteMode::Set, value);
        Ok(())
    }

    fn alternative(&mut self, expression: &Expression, slot: &Slot) -> Id {
        if let Expression::Lookup(lookup) = expression
            && lookup.level < self.frames.len()
        {
            let base = self.place[..self.place.len().saturating_sub(lookup.level)].iter().cloned();
            self.aliases.copy(base.chain(place_of(&lookup.path)).collect(), self.place.clone());
        }
        self.evaluate(expression, slot.value).unwrap_or_else(|OutOfRange { span, message, .. }| {
            self.session
                .warn(Problem::new(span, message).help("as in JOLT, this alternative never gives a value"));
            Id::ABSENT
        })
    }
}
