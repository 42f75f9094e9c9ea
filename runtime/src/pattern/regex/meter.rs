//! Charges matching to the record's steps, since the engines count nothing that they would tell us.
//!
//! The backtracker reads the text through a [`Meter`], so each look at it is counted. One look, or one search by an
//! automaton, may scan all the rest of the text. On a long text only the clock can tell, so time is charged too.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::time::Instant;

use fancy_regex::{Input, Match};

use crate::Heap;

/// Looks between two reckonings.
const LOOKS: usize = 256;
/// Scanning a shorter text at every look costs no more than a few steps do.
const LONG_BYTES: usize = 256;
const MOST_STEPS_PER_BYTE: usize = 64;

pub(super) struct Meter<'a> {
    pub heap: &'a Heap,
    pub text: &'a str,
    looks: Cell<usize>,
    last_reckoning: Cell<Option<Instant>>,
}

/// The record has no steps left.
pub(super) struct Spent;

impl Spent {
    /// Runs the backtracker, which is unwound once the steps are spent.
    pub fn catch<T>(search: impl FnOnce() -> T) -> Result<T, Self> {
        panic::catch_unwind(AssertUnwindSafe(search))
            .map_err(|payload| if payload.is::<Self>() { Self } else { panic::resume_unwind(payload) })
    }
}

impl<'a> Meter<'a> {
    #[inline]
    pub fn new(heap: &'a Heap, text: &'a str) -> Self {
        let start = (text.len() > LONG_BYTES).then(Instant::now);
        Self { heap, text, looks: Cell::new(0), last_reckoning: Cell::new(start) }
    }

    /// Counts one search, or one look of the backtracker's.
    #[inline]
    pub fn count(&self) -> Result<(), Spent> {
        self.looks.set(self.looks.get() + 1);
        if self.looks.get() < LOOKS { Ok(()) } else { self.reckon() }
    }

    fn reckon(&self) -> Result<(), Spent> {
        let looks = self.looks.take();
        let timed = self.last_reckoning.get().map_or(0, |last| {
            let now = Instant::now();
            self.last_reckoning.set(Some(now));
            // A thread that was held up is charged no more than scanning could have cost.
            Heap::steps_in(now - last).min((looks + 1) * self.text.len() * MOST_STEPS_PER_BYTE)
        });
        self.heap.charge(looks.max(timed)).map_err(|_| Spent)
    }

    #[inline]
    fn look(&self) -> &'a str {
        // The backtracker has no other way to be interrupted. Without unwinding, it stops at its own limit.
        if self.count().is_err() && cfg!(panic = "unwind") {
            panic::resume_unwind(Box::new(Spent));
        }
        self.text
    }
}

impl Drop for Meter<'_> {
    /// If that spends the steps, the builtin's caller notices.
    #[inline]
    fn drop(&mut self) {
        _ = self.reckon();
    }
}

impl Input for Meter<'_> {
    type Match<'t>
        = Match<'t>
    where
        Self: 't;

    #[inline]
    fn len(&self) -> usize {
        self.text.len()
    }

    #[inline]
    fn as_bytes(&self) -> &[u8] {
        self.look().as_bytes()
    }

    fn is_char_boundary(&self, offset: usize) -> bool {
        self.text.is_char_boundary(offset)
    }

    fn is_ascii(&self) -> bool {
        self.look().is_ascii()
    }

    fn prev_codepoint_ix(&self, offset: usize) -> usize {
        self.look().prev_codepoint_ix(offset)
    }

    fn make_match<'t>(&'t self, start: usize, end: usize) -> Match<'t> {
        self.text.make_match(start, end)
    }

    fn advance_position(&self, offset: usize) -> usize {
        self.text.advance_position(offset)
    }
}
