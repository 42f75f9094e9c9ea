//! shift: builds a new document from what the spec's keys match in the input.
//!
//! Reading below an absent value gives absent, and writing absent does nothing. So literal keys need no branch, and
//! a spec without wildcards or special keys lowers to straight-line reads and writes.

mod append;
mod syntax;

use remold_runtime::builtins::jolt;

use super::Members;
use super::aliasing::{Move, Place, Step, place_of};
use super::key::Key;
use super::path::{self, Path, Segment};
use super::walk::{Frame, Held, Lowered, Walk};
use crate::diagnostic::{Problem, Span};
use crate::ir::{Constant, Control, Id, Kinds, Operator, Precision, WriteMode};
use append::Claims;
use syntax::{Action, Body, Children, ShiftRule};

struct Shift {
    /// Of the enclosing wildcards, outermost first.
    claims: Vec<Claims>,
    /// For each frame, where its value is in the input.
    origins: Vec<Place>,
}

/// What a rule writes, or walks into.
struct Subject {
    value: Id,
    /// Where it is in the input; a key is nowhere.
    origin: Option<Place>,
}

impl Walk<'_> {
    pub(super) fn shift(&mut self, members: &Members, span: Span, input: Id) -> Lowered<Id> {
        let body = Body::object(members, span)?;
        self.start(Held::Value(input), Id::ABSENT);
        let root = self.frames.pop().expect("the walk starts with two frames");
        let mut shift = Shift { claims: Vec::new(), origins: vec![Place::new()] };
        self.enter(&mut shift, &body, root, Subject { value: input, origin: Some(Place::new()) })?;
        self.aliases.finish_shift();
        Ok(self.carried[0])
    }

    /// Pushes the frame of a key, and applies its right side.
    fn enter(&mut self, shift: &mut Shift, body: &Body, mut frame: Frame, subject: Subject) -> Lowered {
        let carried = self.carried.len();
        if body.counters & 1 != 0 && frame.counter.is_none() {
            frame.counter = Some(carried);
            let zero = self.ir().constant(Constant::Integer(0));
            self.carried.push(zero);
        }
        self.frames.push(frame);
        shift.origins.push(self.place.clone());
        match &body.action {
            Action::Write(paths) => {
                paths.iter().try_for_each(|path| self.write_output(shift, path, &subject))?
            }
            Action::Descend(children) if children.specials.is_empty() => {
                self.descend(shift, children, subject.value)?
            }
            Action::Descend(children) => self.when_is(subject.value, Kinds::PRESENT, |this| {
                children.specials.iter().try_for_each(|rule| this.fire(shift, rule, subject.value))?;
                this.descend(shift, children, subject.value)
            })?,
        }
        shift.origins.pop();
        self.frames.pop();
        self.carried.truncate(carried);
        Ok(())
    }

    fn write_output(&mut self, shift: &Shift, path: &Path, subject: &Subject) -> Lowered {
        self.begin(path.span)?;
        let value = subject.value;
        let mut segments = match self.segments(&path.segments) {
            Ok(segments) => segments,
            Err(reference) => return self.when_is(value, Kinds::PRESENT, |this| this.fail_at(reference)),
        };
        if let Some(from) = subject.origin.clone() {
            let repeats = self.place.iter().any(|step| matches!(step, Step::Each(_)) && !from.contains(step));
            let keyed = |(step, segment): (Step, &Segment)| {
                let origin = segment.whole_key().and_then(|level| shift.origins.iter().rev().nth(level));
                origin.and_then(|origin| origin.last().cloned()).unwrap_or(step)
            };
            let to = place_of(path).zip(&path.segments).map(keyed).collect();
            self.aliases.moves.push(Move { from, to, repeats });
        }
        let guard = if shift.claims.is_empty() { Kinds::ANY } else { Kinds::PRESENT };
        self.when_is(value, guard, |this| {
            this.claim_elements(shift, path, &mut segments);
            this.probe_write(path, &segments, value);
            this.carried[0] = this.session.ir.write(this.carried[0], &segments, WriteMode::Collide, value);
            Ok(())
        })
    }

    /// Applies a special key to the `current` value.
    fn fire(&mut self, shift: &mut Shift, rule: &ShiftRule, current: Id) -> Lowered {
        self.begin(rule.span)?;
        self.declare_rule(rule.span);
        let descends = matches!(rule.body.action, Action::Descend(_));
        let enclosing = self.frames[self.frames.len() - 1].clone();
        let here = Subject { value: current, origin: Some(self.place.clone()) };
        let named = |name| {
            let frame =
                Frame { value_rule: enclosing.value_rule, ..Frame::new(Held::Value(current), name, rule) };
            (frame, Subject { value: name, origin: None })
        };
        let resolved = match &rule.key {
            Key::MatchedName(reference) => self.name(reference).map(named),
            Key::Text(text) => {
                let (frame, text) = named(self.ir().constant(&**text));
                Ok((frame, if descends { here } else { text }))
            }
            Key::Lookup(lookup) => self.look_up(lookup).map(|value| {
                let base = shift.origins[shift.origins.len() - 1 - lookup.level].iter().cloned();
                let (held, value_rule) =
                    if descends { (value, Some(rule.span)) } else { (current, enclosing.value_rule) };
                let frame = Frame { value: Held::Value(held), value_rule, ..enclosing };
                (frame, Subject { value, origin: Some(base.chain(place_of(&lookup.path)).collect()) })
            }),
            _ => Ok((enclosing, here)),
        };
        let (frame, subject) = match resolved {
            Ok(resolved) => resolved,
            Err(reference) => return self.fail_at(reference),
        };
        self.probe_kinds(rule.span, subject.value, &[], Kinds::PRESENT);
        if !descends {
            return self.enter(shift, &rule.body, frame, subject);
        }
        let value = subject.value;
        let outer = std::mem::replace(&mut self.place, subject.origin.clone().unwrap_or_default());
        self.depth += 1;
        self.enter(shift, &rule.body, frame, subject)?;
        self.depth -= 1;
        self.place = outer;
        self.count(value)
    }

    /// Matches the keys that `value` offers.
    fn descend(&mut self, shift: &mut Shift, children: &Children, value: Id) -> Lowered {
        let (mut literals, computed) = (&children.matchers.literals[..], &children.matchers.computed[..]);
        if literals.is_empty() && computed.is_empty() {
            return Ok(());
        }
        // A scalar offers its text with a null value, which only special keys make use of, or wildcards meet by chance.
        let has_specials = |rule: &ShiftRule| matches!(&rule.body.action, Action::Descend(inner) if !inner.specials.is_empty());
        let is_anything = !computed.is_empty() && matches!(self.place.last(), Some(Step::Each(_)));
        let expects_scalars = is_anything || children.matchers.iter().any(has_specials);
        let is_scalar = self.ir().is(value, Kinds::SCALAR);
        let source = self.if_else(
            is_scalar,
            |this| {
                if !expects_scalars {
                    this.ir().unlikely();
                }
                Ok(this.ir().call(&jolt::SCALAR_AS_KEY, &[value]))
            },
            |_| Ok(value),
        )?;
        if !children.matchers.compete() {
            for (rule, name) in
                std::mem::take(&mut literals).iter().filter_map(|rule| Some((rule, rule.key.name()?)))
            {
                self.ir().at(rule.span);
                let segment = self.literal_segment(source, &name, path::index(&name));
                let (key, child) = (self.ir().constant(&*name), self.read(source, &[segment]));
                self.matched(shift, rule, key, child)?;
            }
        }
        let Some(first) = computed.first() else { return Ok(()) };
        if let Key::Brackets(_) = first.key {
            let warning = Problem::new(first.span, "a key in brackets matches nothing in a shift");
            self.session.warn(warning.help("match an element by its bare index, such as `0`"));
        }
        self.ir().at(first.span);
        self.each(source, |this, key, child| {
            this.dispatch(key, literals, computed, &mut |this, rule| {
                let key = rule.key.name().map_or(key, |name| this.ir().constant(&*name));
                this.matched(shift, rule, key, child)
            })
        })
    }

    /// `value` is absent if the key did not match after all.
    fn matched(&mut self, shift: &mut Shift, rule: &ShiftRule, key: Id, value: Id) -> Lowered {
        let (carried, enclosing_claims) = (self.carried.len(), shift.claims.len());
        self.within(rule, |this| {
            this.probe_kinds(rule.span, value, &[], Kinds::PRESENT);
            if rule.key.is_wildcard() {
                shift.claims.extend(this.open_claims(&rule.body));
            }
            let subject = Subject { value, origin: Some(this.place.clone()) };
            this.enter(shift, &rule.body, Frame::new(Held::Value(value), key, rule), subject)
        })?;
        shift.claims.truncate(enclosing_claims);
        self.carried.truncate(carried);
        self.count(value)
    }

    /// Counts a finished child of the innermost frame, unless its `value` is absent.
    fn count(&mut self, value: Id) -> Lowered {
        let Some(position) = self.frames.last().and_then(|frame| frame.counter) else { return Ok(()) };
        self.when_is(value, Kinds::PRESENT, |this| {
            let (count, one) = (this.carried[position], this.ir().constant(Constant::Integer(1)));
            this.carried[position] = this.ir().arithmetic(Operator::Add, Precision::Checked, count, one);
            Ok(())
        })
    }
}
