//! What `&`, `$`, `@` and `#` stand for: the key, the value or the count of an enclosing frame.

use remold_runtime::builtins::{core, jolt};

use super::path::{Lookup, Part, Reference, Segment, Template};
use super::tracing::Taken;
use super::walk::{Frame, Held, Lowered, Walk};
use crate::FaultKind;
use crate::diagnostic::{Problem, Span};
use crate::ir::{Constant, Control, Id, Kinds};

/// A reference to a frame or a capture that is not there.
pub struct OutOfRange {
    pub span: Span,
    pub message: String,
    /// The segments before it. If one is absent, it is never reached.
    pub after: Vec<Id>,
}

pub type Resolved<T = Id> = Result<T, OutOfRange>;

impl Walk<'_> {
    /// May be a part of a draft.
    fn value_of(&mut self, held: &Held) -> Id {
        match held {
            Held::Value(value) => *value,
            Held::Slot { scope, path } => {
                self.read(*self.outer_drafts.get(*scope).unwrap_or(&self.carried[0]), path)
            }
        }
    }

    fn frame(&mut self, level: usize, span: Span, taken: Taken) -> Resolved<Frame> {
        let frame = self.frames.iter().rev().nth(level).cloned();
        self.note_reference(span, taken, frame.as_ref());
        frame.ok_or_else(|| {
            let message =
                format!("there is no level {level} here: the outermost is {}", self.frames.len() - 1);
            OutOfRange { span, message, after: Vec::new() }
        })
    }

    /// A string, or an array's index.
    fn referent(&mut self, &Reference { level, capture, span }: &Reference) -> Resolved {
        let taken = if capture == 0 { Taken::Key } else { Taken::Capture(capture) };
        let Frame { key, stars, .. } = self.frame(level, span, taken)?;
        match stars {
            _ if capture == 0 => Ok(key),
            Some(stars) if capture <= stars.stars.count() => {
                let (pattern, name) = (self.ir().constant(&*stars.source), self.as_name(key));
                let number = self.ir().constant(Constant::Integer(capture as i64));
                Ok(self.ir().call(&jolt::CAPTURE, &[pattern, name, number]))
            }
            _ => {
                let count = stars.map_or(0, |stars| stars.stars.count());
                let message = format!("there is no capture {capture}: the key at level {level} has {count}");
                Err(OutOfRange { span, message, after: Vec::new() })
            }
        }
    }

    pub fn name(&mut self, reference: &Reference) -> Resolved {
        self.referent(reference).map(|key| self.as_name(key))
    }

    pub fn expand(&mut self, template: &Template) -> Resolved {
        let parts = template.0.iter().map(|part| match part {
            Part::Text(text) => Ok(self.ir().constant(&**text)),
            Part::Reference(reference) => self.name(reference),
        });
        let parts = parts.collect::<Resolved<Vec<_>>>()?;
        Ok(if let [only] = parts[..] { only } else { self.ir().call(&core::CONCATENATE, &parts) })
    }

    /// May be a part of a draft.
    pub fn look_up(&mut self, lookup: &Lookup) -> Resolved {
        let taken =
            if lookup.path.segments.is_empty() { Taken::Value } else { Taken::Below(lookup.path.span) };
        let frame = self.frame(lookup.level, lookup.span, taken)?;
        let (from, path) = (self.value_of(&frame.value), self.segments(&lookup.path.segments)?);
        Ok(self.read(from, &path))
    }

    pub fn segments(&mut self, segments: &[Segment]) -> Resolved<Vec<Id>> {
        let mut path = Vec::new();
        for segment in segments {
            match self.segment(segment) {
                Ok(segment) => path.push(segment),
                Err(reference) => {
                    return Err(OutOfRange { after: [path, reference.after].concat(), ..reference });
                }
            }
        }
        Ok(path)
    }

    fn segment(&mut self, segment: &Segment) -> Resolved {
        let key = match segment {
            Segment::Name(template) => return self.expand(template),
            Segment::NameFrom(lookup) => return self.name_from(lookup),
            Segment::Append(_) => return Ok(Id::APPEND),
            Segment::Index(index) => return Ok(self.ir().constant(Constant::Integer(*index))),
            Segment::Counter { level, span } => match self.frame(*level, *span, Taken::Count)?.counter {
                Some(position) => self.carried[position],
                None => self.ir().constant(Constant::Integer(0)),
            },
            Segment::IndexFromKey(reference) => self.referent(reference)?,
            Segment::IndexFrom(lookup) => self.name_from(lookup)?,
        };
        Ok(self.ir().call(&core::TO_INDEX, &[key]))
    }

    fn name_from(&mut self, lookup: &Lookup) -> Resolved {
        let value = self.look_up(lookup)?;
        let scalar = self.ir().keep(value, Kinds::SCALAR, Id::ABSENT);
        Ok(self.ir().call(&jolt::NAME_FROM, &[scalar]))
    }

    /// Warns now, and fails the records that get this far.
    pub fn fail_at(&mut self, OutOfRange { span, message, after }: OutOfRange) -> Lowered {
        const HELP: &str = "levels count upwards from 0, the key itself; captures count its stars from 1";
        self.session
            .warn(Problem::new(span, &message).help(format!("a record that gets here will fail; {HELP}")));
        let reached = after.into_iter().fold(Id::TRUE, |reached, segment| {
            let usable = self.ir().is(segment, Kinds::PRESENT);
            self.both(reached, usable)
        });
        self.ir().at(span);
        self.when(reached, |this| {
            this.ir().fail(FaultKind::InvalidValue, Id::ABSENT, &message, Some(HELP));
            Ok(())
        })
    }
}
