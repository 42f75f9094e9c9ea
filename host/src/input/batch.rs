//! A run of whole records, and the walk that hands each to a visitor.

use std::ops::{ControlFlow, Range};
use std::sync::Arc;

use clap::ValueEnum;
use remold::memory;

use super::{Cause, Flaw, Position, Rejection, csv, sequence, split};
use crate::json;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum OnError {
    /// Stop at the first record that fails, after writing every earlier one
    #[default]
    Stop,
    /// Go on with the next record, and report the count
    Skip,
}

/// How a batch's text divides into records.
pub(super) enum Framing {
    /// JSON values. Where the first ends may already be known.
    Values {
        first_end: Option<usize>,
    },
    Elements(Vec<Range<usize>>),
    Rows {
        table: Arc<csv::Table>,
        start: usize,
    },
    /// It does not, and neither does anything after it.
    Broken(Flaw),
}

/// Reused from read to read, so that its memory stays in cache.
pub struct Batch {
    /// The text, and then at least the runner's padding.
    pub(super) buffer: Vec<u8>,
    pub(super) length: usize,
    pub(super) framing: Framing,
    rows: csv::Scratch,
}

impl Default for Batch {
    fn default() -> Self {
        let framing = Framing::Values { first_end: None };
        Self { buffer: Vec::new(), length: 0, framing, rows: csv::Scratch::default() }
    }
}

#[derive(Clone, Copy, Default)]
pub struct Walked {
    pub accepted: u64,
    /// From the start of the batch to its end.
    pub distance: Position,
}

/// Takes each rejection as it happens, between the visits before and after it.
pub trait Rejections {
    fn push(&mut self, rejection: Rejection);
}

impl Rejections for Vec<Rejection> {
    fn push(&mut self, rejection: Rejection) {
        Vec::push(self, rejection);
    }
}

impl Batch {
    /// Calls `visit` with a padded buffer and the range of one record in it, as `Runner::load` takes them.
    ///
    /// The range is a guess, which is what makes JSON Lines fast: `visit` must load it before it does anything
    /// else, and pass on the syntax error if that fails.
    pub fn walk(
        &mut self,
        on_error: OnError,
        rejections: &mut dyn Rejections,
        visit: impl FnMut(&[u8], Range<usize>) -> Result<(), Cause>,
    ) -> Walked {
        let line_end = match &self.framing {
            Framing::Rows { table, .. } => table.line_end,
            _ => b'\n',
        };
        let (buffer, text) = (&self.buffer[..], &self.buffer[..self.length]);
        let counted = (0, Position::default());
        let mut walk = Walk { buffer, text, visit, on_error, rejections, accepted: 0, line_end, counted };
        let _ = match &self.framing {
            Framing::Values { first_end } => sequence::walk(&mut walk, *first_end),
            Framing::Elements(elements) => split::walk(&mut walk, elements),
            Framing::Rows { table, start } => csv::walk(&mut walk, table, *start, &mut self.rows),
            Framing::Broken(flaw) => {
                let start = flaw.offset.unwrap_or_else(|| json::skip_space(text, 0));
                walk.push(start..start, flaw.clone().into(), true);
                ControlFlow::Break(())
            }
        };
        Walked { accepted: walk.accepted, distance: walk.position_of(text.len()) }
    }
}

pub(super) trait Visit: FnMut(&[u8], Range<usize>) -> Result<(), Cause> {}

impl<F: FnMut(&[u8], Range<usize>) -> Result<(), Cause>> Visit for F {}

/// What the walks of all formats share.
pub(super) struct Walk<'a, V> {
    pub buffer: &'a [u8],
    pub text: &'a [u8],
    visit: V,
    on_error: OnError,
    rejections: &'a mut dyn Rejections,
    accepted: u64,
    line_end: u8,
    /// How far lines have been counted, and the count.
    counted: (usize, Position),
}

impl<V: Visit> Walk<'_, V> {
    #[inline]
    pub fn visit(&mut self, buffer: &[u8], record: Range<usize>) -> Result<(), Cause> {
        (self.visit)(buffer, record).map(|()| self.accepted += 1)
    }

    /// Records must be rejected in order.
    #[cold]
    pub fn reject(&mut self, record: Range<usize>, cause: Cause) -> ControlFlow<()> {
        self.push(record, cause, false);
        if self.on_error == OnError::Skip { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    }

    /// After a fatal rejection nothing more is read.
    pub fn push(&mut self, record: Range<usize>, cause: Cause, is_fatal: bool) {
        let start = self.position_of(record.start);
        let offset = match cause {
            Cause::Flaw(Flaw { offset: Some(offset), .. }) => offset,
            _ => record.start,
        };
        let place = start + Position::after(&self.text[record.start..offset], self.line_end);
        let record = &self.text[record];
        let text = match self.on_error {
            OnError::Skip if memory::is_available(record.len()) => {
                String::from_utf8_lossy(record).trim_end_matches(['\n', '\r']).into()
            }
            _ => String::new(),
        };
        self.rejections.push(Rejection { cause, start, place, text, is_fatal });
    }

    fn position_of(&mut self, offset: usize) -> Position {
        let (counted, position) = self.counted;
        self.counted = (offset, position + Position::after(&self.text[counted..offset], self.line_end));
        self.counted.1
    }
}
