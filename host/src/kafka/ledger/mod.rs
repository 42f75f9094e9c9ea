//! Holds every record from when it is read until the broker has acknowledged all that was sent for it.
//!
//! Records are sent and retired in the order they came. A broker refuses whole batches, so a refusal does not always
//! show which record is at fault, and later batches may get through. The ledger then sends again from the first refused
//! record on, one record at first and one more with each success, until the culprit is refused alone. The last copies
//! of a partition's records are thus in order, and the repeats stay in proportion to the input.

use std::collections::{HashMap, HashSet, VecDeque};

use rdkafka::error::RDKafkaErrorCode;

const MAX_RECORDS: usize = 50_000;
const MAX_BYTES: usize = 32 << 20;

/// Names a record in delivery reports.
pub type Ticket = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Source {
    pub route: usize,
    pub partition: i32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Refusal {
    pub code: RDKafkaErrorCode,
    /// No other record can be the cause.
    pub is_certain: bool,
}

pub struct Entry<R> {
    pub record: R,
    pub source: Source,
    pub offset: i64,
    /// What was sent for it is its dead letter.
    pub is_dead_letter: bool,
    bytes: usize,
    awaited: usize,
    refusal: Option<Refusal>,
    /// It needs no repeating, though records before it do.
    is_done: bool,
}

impl<R> Entry<R> {
    fn is_acknowledged(&self) -> bool {
        self.awaited == 0 && self.refusal.is_none()
    }
}

pub struct Ledger<R> {
    entries: VecDeque<Entry<R>>,
    first_ticket: Ticket,
    /// How many entries are wholly sent, and how many may be.
    sent: usize,
    window: usize,
    /// How many results of the next entry are sent, once it has been transformed.
    pub progress: Option<usize>,
    bytes: usize,
    awaited: usize,
    /// Entries with a refusal. While there are any, nothing more is sent.
    refused: usize,
    /// The partitions that have given a record since they were assigned.
    sources: HashSet<Source>,
}

impl<R> Ledger<R> {
    pub fn new() -> Self {
        Self {
            entries: VecDeque::new(),
            first_ticket: 0,
            sent: 0,
            window: MAX_RECORDS,
            progress: None,
            bytes: 0,
            awaited: 0,
            refused: 0,
            sources: HashSet::new(),
        }
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn is_waiting(&self) -> bool {
        self.awaited > 0
    }

    pub fn has_room(&self) -> bool {
        self.sent == self.len() && self.may_send() && self.bytes < MAX_BYTES
    }

    fn may_send(&self) -> bool {
        self.refused == 0 && self.sent < self.window
    }

    pub fn push(&mut self, record: R, source: Source, offset: i64, bytes: usize) {
        if self.entries.back().is_none_or(|last| last.source != source) {
            self.sources.insert(source);
        }
        self.bytes += bytes;
        let (is_dead_letter, is_done) = (false, false);
        let entry =
            Entry { record, source, offset, is_dead_letter, bytes, awaited: 0, refusal: None, is_done };
        self.entries.push_back(entry);
    }

    pub fn entry(&self, ticket: Ticket) -> &Entry<R> {
        &self.entries[ticket.wrapping_sub(self.first_ticket)]
    }

    fn entry_mut(&mut self, ticket: Ticket) -> &mut Entry<R> {
        &mut self.entries[ticket.wrapping_sub(self.first_ticket)]
    }

    /// The record to send now, until [`Self::advance`] is called.
    pub fn next(&mut self) -> Option<Ticket> {
        while self.entries.get(self.sent)?.is_done {
            self.sent += 1;
        }
        self.may_send().then(|| self.first_ticket.wrapping_add(self.sent))
    }

    pub fn advance(&mut self) {
        (self.sent, self.progress) = (self.sent + 1, None);
    }

    /// One more report is due. A dead letter takes the place of any results that were refused or are still unsent.
    pub fn expect(&mut self, ticket: Ticket, is_dead_letter: bool) {
        self.awaited += 1;
        let entry = self.entry_mut(ticket);
        (entry.awaited, entry.is_dead_letter) = (entry.awaited + 1, is_dead_letter);
        if is_dead_letter {
            let was_refused = entry.refusal.take().is_some();
            self.refused -= usize::from(was_refused);
            if ticket == self.first_ticket.wrapping_add(self.sent) {
                self.advance();
            }
        }
    }

    pub fn report(&mut self, ticket: Ticket, refusal: Option<Refusal>) {
        self.awaited -= 1;
        let entry = self.entry_mut(ticket);
        entry.awaited -= 1;
        if refusal.is_some() {
            // Certain only if all are: were it blamed at once, a record that shared its batch would seem refused alone.
            let earlier = entry.refusal;
            entry.refusal = earlier.filter(|earlier| !earlier.is_certain).or(refusal);
            self.refused += usize::from(earlier.is_none());
        }
    }

    /// Removes the first record, if it is finished.
    pub fn retire(&mut self) -> Option<Entry<R>> {
        let entry = self.entries.pop_front_if(|first| self.sent > 0 && first.is_acknowledged())?;
        self.first_ticket = self.first_ticket.wrapping_add(1);
        self.sent -= 1;
        self.bytes -= entry.bytes;
        self.window = MAX_RECORDS.min(self.window + 1);
        Some(entry)
    }

    /// Once all reports are in and the first record is a refused one, either blames it or prepares to send again.
    pub fn culprit(&mut self) -> Option<(Ticket, RDKafkaErrorCode)> {
        let refusal = self.entries.front()?.refusal.filter(|_| !self.is_waiting())?;
        if refusal.is_certain || self.refused == 1 {
            return Some((self.first_ticket, refusal.code));
        }
        self.rewind();
        self.window = 1;
        None
    }

    /// Prepares to send each partition again from its first unfinished record. No earlier report may come after this.
    pub fn rewind(&mut self) {
        let mut broken = HashSet::new();
        for (position, entry) in self.entries.iter_mut().enumerate().take(self.sent + 1) {
            let is_finished = entry.is_done || (position < self.sent && entry.is_acknowledged());
            if !is_finished {
                broken.insert(entry.source);
            }
            entry.is_done = is_finished && (entry.is_dead_letter || !broken.contains(&entry.source));
            entry.is_dead_letter &= entry.is_done;
            (entry.awaited, entry.refusal) = (0, None);
        }
        (self.sent, self.progress, self.awaited, self.refused) = (0, None, 0, 0);
    }

    /// Rewinds, and leaves the records of `revoked` to the partitions' next owner.
    pub fn forget(&mut self, revoked: &HashSet<Source>) {
        self.rewind();
        self.entries.retain(|entry| !revoked.contains(&entry.source));
        self.sources.retain(|source| !revoked.contains(source));
        self.bytes = self.entries.iter().map(|entry| entry.bytes).sum();
    }

    /// For each partition that has given a record, the offset of the first that is still held, if one is.
    pub fn frontier(&self) -> HashMap<Source, Option<i64>> {
        let mut frontier: HashMap<_, _> = self.sources.iter().map(|source| (*source, None)).collect();
        let mut previous = None;
        for entry in self.entries.iter().filter(|entry| previous.replace(entry.source) != Some(entry.source))
        {
            frontier.entry(entry.source).or_default().get_or_insert(entry.offset);
        }
        frontier
    }
}

#[cfg(test)]
mod tests;
