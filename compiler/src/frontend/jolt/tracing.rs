//! What a trace says of a JOLT spec. None of this adds an op unless the session is traced.

use super::path::{Path, Segment};
use super::walk::{Frame, Walk};
use crate::diagnostic::Span;
use crate::frontend::probes::Event;
use crate::ir::{Control, Id, Kinds};

/// What a reference takes from its frame.
#[derive(Clone, Copy)]
pub enum Taken {
    Key,
    Capture(usize),
    Value,
    /// What is at the path that is written here.
    Below(Span),
    Count,
}

impl Walk<'_> {
    pub fn declare_rule(&mut self, rule: Span) {
        if let Some(probes) = &mut self.session.probes {
            probes.depths.insert(rule, self.depth);
        }
    }

    pub fn probe_match(&mut self, rule: Span, condition: Id) {
        self.session.probe(Event::Match, rule, condition);
    }

    /// The rule matches where what is at `path` below `from` is of these `kinds`.
    pub fn probe_kinds(&mut self, rule: Span, from: Id, path: &[Id], kinds: Kinds) {
        if self.session.is_traced() {
            let value = self.read(from, path);
            let fits = self.ir().is(value, kinds);
            self.probe_match(rule, fits);
        }
    }

    /// Comes before a modify stores `value`.
    pub fn probe_computed(&mut self, expression: Span, value: Id) {
        if self.session.is_traced() {
            let is_absent = self.ir().is(value, Kinds::ABSENT);
            let reason =
                "this gave no value: a lookup found nothing, or a function could not use its arguments";
            self.session.probe(Event::Drop(reason), expression, is_absent);
        }
    }

    /// Comes before a shift writes `value`, and counts the first reason for which the write will do nothing.
    pub fn probe_write(&mut self, path: &Path, segments: &[Id], value: Id) {
        if !self.session.is_traced() {
            return;
        }
        let (mut unusable, mut blocked, mut container) = (Vec::new(), Vec::new(), self.carried[0]);
        for (segment, &id) in path.segments.iter().zip(segments) {
            unusable.extend(why_unusable(segment).map(|(span, reason)| (span, reason, id, Kinds::ABSENT)));
            let (wanted, reason) = match segment {
                Segment::Name(_) | Segment::NameFrom(_) => {
                    (Kinds::OBJECT, "this path needs an object where an earlier write put something else")
                }
                _ => (Kinds::ARRAY, "this path needs an array where an earlier write put something else"),
            };
            blocked.push((path.span, reason, container, !(wanted | Kinds::NULLISH)));
            container = if id == Id::APPEND { Id::ABSENT } else { self.read(container, &[id]) };
        }
        let mut pending = self.ir().is(value, Kinds::PRESENT);
        for (span, reason, subject, kinds) in unusable.into_iter().chain(blocked) {
            let ir = self.ir();
            let applies = ir.is(subject, kinds);
            let (drops, passes) = (ir.and(pending, applies), ir.not(applies));
            pending = ir.and(pending, passes);
            self.session.probe(Event::Drop(reason), span, drops);
        }
    }

    pub fn note_reference(&mut self, span: Span, taken: Taken, frame: Option<&Frame>) {
        if !self.session.is_traced() {
            return;
        }
        let to = frame.and_then(|frame| match taken {
            Taken::Key | Taken::Capture(_) | Taken::Count => frame.key_rule,
            Taken::Value | Taken::Below(_) => frame.value_rule,
        });
        let key = to.map(|rule| self.quoted(rule));
        let value = key.as_ref().map_or("the whole document".into(), |key| format!("the value at {key}"));
        let meaning = match (taken, key) {
            _ if frame.is_none() => format!("nothing: the outermost level is {}", self.frames.len() - 1),
            (Taken::Key, Some(key)) => format!("the key that {key} matched"),
            (Taken::Key, None) => "the word `root`, which is the key of the whole document".into(),
            (Taken::Capture(star), Some(key)) if frame.is_some_and(|frame| frame.has_capture(star)) => {
                format!("what star {star} of {key} matched")
            }
            (Taken::Capture(star), _) => format!("nothing: that level has no star {star}"),
            (Taken::Value, _) => value,
            (Taken::Below(path), _) => format!("{} in {value}", self.quoted(path)),
            (Taken::Count, _) => format!("how many keys of {value} have matched so far"),
        };
        if let Some(probes) = &mut self.session.probes {
            probes.references.insert((span, to, meaning, probes.steps));
        }
    }

    fn quoted(&self, span: Span) -> String {
        let text = &self.session.sources[span.source.0 as usize].text[span.start as usize..span.end as usize];
        format!("`{text:.60}`")
    }
}

fn why_unusable(segment: &Segment) -> Option<(Span, &'static str)> {
    match segment {
        Segment::NameFrom(lookup) => {
            Some((lookup.span, "this found no string, number or boolean to use as a key"))
        }
        Segment::IndexFrom(lookup) => Some((lookup.span, "this found no array index")),
        Segment::IndexFromKey(reference) => Some((reference.span, "this key is not an array index")),
        _ => None,
    }
}
