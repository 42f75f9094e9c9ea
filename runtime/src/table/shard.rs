//! One thread's share of a table that is being loaded.

use std::ops::Range;

use foldhash::HashMap;

use super::row::{self, Shape};
use super::{Definition, key};
use crate::scan::SyntaxError;
use crate::{Failure, Fault, Heap, Limits, Machine, Member, PADDING, Status, Value, memory};

/// Small enough to be written and sorted in a core's own cache.
const SEGMENT_BYTES: usize = 1 << 20;

/// What must be free when a segment is begun: enough for it, and for those of other threads.
const HEADROOM_BYTES: usize = 64 << 20;

/// Rows that follow one another.
pub(super) struct Segment {
    pub batch: u64,
    /// Padded.
    pub bytes: Box<[u8]>,
    /// Sorted. Each is a row's hash in the high half, and its offset in the low half.
    pub entries: Vec<u64>,
    /// What the rows' shape numbers count from.
    pub first_shape: usize,
}

/// A list of names that rows have come with.
pub(super) struct Header {
    pub columns: Shape,
    /// Without the key, if that is not kept.
    pub stored: Shape,
    pub key_positions: Vec<Option<usize>>,
}

pub struct Shard {
    machine: Machine,
    /// A run of the machine needs one, though nothing is printed.
    output: Vec<u8>,
    pub(super) rows: Rows,
}

#[derive(Default)]
pub(super) struct Rows {
    definition: Definition,
    pub count: u64,
    pub segments: Vec<Segment>,
    pub headers: Vec<Header>,
    header_numbers: HashMap<Vec<u8>, usize>,
    latest_header: usize,
    /// The names of a row, as `header_numbers` knows them.
    names: Vec<u8>,
    /// The segment being written.
    batch: u64,
    bytes: Vec<u8>,
    entries: Vec<u64>,
}

impl Shard {
    pub fn new(definition: &Definition, limits: Limits) -> Self {
        let rows = Rows { definition: definition.clone(), ..Rows::default() };
        Self { machine: Machine::new(limits), output: Vec::new(), rows }
    }

    /// The rows that follow come after those of all lower batches, whichever shard has them.
    pub fn begin_batch(&mut self, batch: u64) {
        self.rows.seal();
        self.rows.batch = batch;
    }

    /// Adds an object, or each object of an array.
    #[inline]
    pub fn add(&mut self, buffer: &[u8], record: Range<usize>) -> Result<Result<(), Fault>, SyntaxError> {
        let ran = self.machine.load(buffer, record)?.run(None, &mut self.output, |state| {
            let environment = state.split();
            let (heap, record) = (environment.heap, environment.input);
            let added = match heap.elements(record) {
                Some(rows) => rows.iter().try_for_each(|row| self.rows.add(heap, *row)),
                None => self.rows.add(heap, record),
            };
            added.map_or_else(|fault| environment.fail(fault, 0), |()| Status::DONE)
        });
        Ok(ran.map_err(|failure| match failure {
            Failure::Fault { fault, .. } => fault,
            Failure::Guard => unreachable!("adding a row has no guards"),
        }))
    }
}

impl Rows {
    #[inline]
    fn add<'a>(&mut self, heap: &'a Heap, row: Value<'a>) -> Result<(), Fault> {
        let members = heap.members(row).ok_or_else(|| {
            Fault::invalid(format!("a table's row must be an object, but is {}", row.description()))
        })?;
        if !self.headers.get(self.latest_header).is_some_and(|header| header.columns.fits(members)) {
            self.latest_header = self.header_number(members);
        }
        let key_positions = &self.headers[self.latest_header].key_positions;
        let part = |position: &Option<usize>| position.map_or(Value::ABSENT, |at| members[at].value);
        let key = key::encode(heap, heap.collect(key_positions.iter().map(part)))?;
        self.count += 1;
        let Some(key) = key else { return Ok(()) };

        if self.entries.is_empty() || row.length() > SEGMENT_BYTES {
            memory::require(HEADROOM_BYTES + 3 * row.length());
        }
        self.entries.push(u64::from(key::hash(key)) << 32 | self.bytes.len() as u64);
        row::write_bytes(key, &mut self.bytes);
        row::write_number(self.latest_header, &mut self.bytes);
        for (position, member) in members.iter().enumerate() {
            if self.definition.keeps_key || !key_positions.contains(&Some(position)) {
                let cell = member.value.spelling().expect("every part of a record is spelled");
                row::write_bytes(cell.as_bytes(), &mut self.bytes);
            }
        }
        if self.bytes.len() >= SEGMENT_BYTES {
            self.seal();
        }
        heap.charge(1)
    }

    fn header_number(&mut self, members: &[Member<'_>]) -> usize {
        self.names.clear();
        members.iter().for_each(|member| row::write_bytes(member.name().as_bytes(), &mut self.names));
        if let Some(number) = self.header_numbers.get(&self.names) {
            return *number;
        }
        let Definition { key, keeps_key, .. } = &self.definition;
        let is_stored = |member: &&Member<'_>| *keeps_key || key.iter().all(|name| name != member.name());
        let position = |name: &String| members.iter().position(|member| member.name() == name);
        self.header_numbers.insert(self.names.clone(), self.headers.len());
        self.headers.push(Header {
            columns: Shape::new(members.iter()),
            stored: Shape::new(members.iter().filter(is_stored)),
            key_positions: key.iter().map(position).collect(),
        });
        self.headers.len() - 1
    }

    pub fn seal(&mut self) {
        if self.entries.is_empty() {
            return;
        }
        self.entries.sort_unstable();
        self.bytes.extend_from_slice(&[0; PADDING]);
        let (bytes, entries) = (self.bytes[..].into(), self.entries.clone());
        self.segments.push(Segment { batch: self.batch, bytes, entries, first_shape: 0 });
        self.bytes.clear();
        self.entries.clear();
    }
}
