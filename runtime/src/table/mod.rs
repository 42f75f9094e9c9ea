//! The tables that joins and lookups read: loaded by many threads, indexed once, then shared.
//!
//! A row is written once, into its loader's current segment, and never moves. Only its hash and place are sorted, so
//! loading never looks back at a row. A lookup compares the keys of the rows that it is about to read anyway.

mod key;
mod partition;
mod row;
mod shard;

use std::hint::black_box;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;

use foldhash::HashSet;

use crate::{ArrayBuilder, Fault, Heap, PADDING, Value, memory};
use partition::{Partition, Place};
use row::{Cursor, Shape};
pub use shard::Shard;
use shard::{Header, Segment};

/// At worst, when every row has a key of its own.
const INDEX_BYTES_PER_ROW: usize = 72;

#[derive(Clone, Debug, Default)]
pub struct Definition {
    pub name: String,
    /// The columns that rows are found by.
    pub key: Vec<String>,
    /// A key has at most one row, and a lookup gives that row rather than an array.
    pub is_unique: bool,
    pub keeps_key: bool,
    pub allows_empty: bool,
}

/// Why rows do not make a table.
#[derive(Debug)]
pub enum Refusal {
    Empty,
    /// No row has this column of the key.
    NoColumn {
        wanted: String,
        columns: Vec<String>,
    },
    /// The first key that is repeated, in words.
    Duplicate(String),
    AlreadyLoaded,
    OutOfMemory,
}

/// Programs hold it from when they are compiled, and it gets its rows before they run.
pub struct Table {
    pub definition: Definition,
    index: OnceLock<Index>,
}

struct Index {
    /// With those whose key is empty, which are not stored.
    rows: u64,
    segments: Vec<Segment>,
    shapes: Vec<Shape>,
    partitions: Vec<Partition>,
}

impl Table {
    pub fn new(definition: Definition) -> Self {
        Self { definition, index: OnceLock::new() }
    }

    pub fn load(&self, shards: Vec<Shard>, threads: usize) -> Result<(), Refusal> {
        let (mut rows, mut segments, mut headers) = (0, Vec::new(), Vec::new());
        for Shard { rows: mut share, .. } in shards {
            share.seal();
            rows += share.count;
            let first_shape = headers.len();
            segments.extend(share.segments.into_iter().map(|segment| Segment { first_shape, ..segment }));
            headers.append(&mut share.headers);
        }
        match rows {
            0 if !self.definition.allows_empty => return Err(Refusal::Empty),
            0 => {}
            _ => self.check_key_columns(&headers)?,
        }
        if !memory::is_available(rows as usize * INDEX_BYTES_PER_ROW) {
            return Err(Refusal::OutOfMemory);
        }
        segments.sort_by_key(|segment| segment.batch);
        let partitions = Partition::build_all(&segments, threads);
        segments.iter_mut().for_each(|segment| segment.entries = Vec::new());
        let shapes = headers.into_iter().map(|header| header.stored).collect();
        let index = Index { rows, segments, shapes, partitions };
        if self.definition.is_unique
            && let Some(place) = index.first_duplicate()
        {
            return Err(Refusal::Duplicate(key::describe(&self.definition.key, index.row(place).bytes())));
        }
        self.index.set(index).map_err(|_| Refusal::AlreadyLoaded)
    }

    fn check_key_columns(&self, headers: &[Header]) -> Result<(), Refusal> {
        let is_missing = |part: &usize| headers.iter().all(|header| header.key_positions[*part].is_none());
        let Some(part) = (0..self.definition.key.len()).find(is_missing) else { return Ok(()) };
        let mut seen = HashSet::default();
        let columns = headers.iter().flat_map(|header| header.columns.names());
        let columns = columns.filter(|name| seen.insert(*name)).map(str::to_owned).collect();
        Err(Refusal::NoColumn { wanted: self.definition.key[part].clone(), columns })
    }

    /// None until it is loaded.
    pub fn rows(&self) -> Option<u64> {
        self.index.get().map(|index| index.rows)
    }

    /// How many rows some lookup has given.
    pub fn matched_rows(&self) -> u64 {
        let partitions = self.index.get().into_iter().flat_map(|index| &index.partitions);
        partitions.flat_map(|partition| &partition.matched).filter(|flag| flag.load(Relaxed)).count() as u64
    }

    /// The array of the rows with this key; from a unique table, the row or null.
    #[inline]
    pub(crate) fn lookup<'a>(&'a self, heap: &'a Heap, key: &[Value<'a>]) -> Result<Value<'a>, Fault> {
        let index = self.index.get().ok_or_else(|| {
            Fault::invalid(format!("the table `{}` has not been loaded", self.definition.name))
                .with_help("load each of `Transform::lookup_tables` first")
        })?;
        let rows =
            key::encode(heap, key)?.map_or_else(|| Ok(heap.array([])), |key| index.gather(heap, key))?;
        let first = || heap.elements(rows).and_then(<[_]>::first).copied().unwrap_or(Value::NULL);
        Ok(if self.definition.is_unique { first() } else { rows })
    }
}

impl Index {
    #[inline]
    fn row(&self, place: Place) -> Cursor<'_> {
        Cursor(&self.segments[place.segment as usize].bytes[place.offset as usize..])
    }

    fn gather<'a>(&'a self, heap: &'a Heap, key: &[u8]) -> Result<Value<'a>, Fault> {
        let hash = key::hash(key);
        let partition = &self.partitions[Partition::number(hash)];
        let group = partition.groups.get(&hash).cloned().unwrap_or_default();
        let (places, flags) = (&partition.places[group.clone()], &partition.matched[group]);
        heap.reserve(places.len() * size_of::<Value>())?;
        // The rows lie far apart. Touching them all first makes their cache misses overlap.
        let lines = places.iter().map(|place| self.row(*place).0).map(|row| row[0] ^ row[PADDING]);
        black_box(lines.fold(0, u8::wrapping_add));

        let mut rows = ArrayBuilder::with_capacity(heap, places.len());
        for (place, matched) in places.iter().zip(flags) {
            heap.charge(1)?;
            let mut row = self.row(*place);
            if row.bytes() != key {
                continue;
            }
            let shape = &self.shapes[self.segments[place.segment as usize].first_shape + row.number()];
            // SAFETY: the row's key and shape have just been read.
            rows.push(unsafe { row.object(heap, shape) }?);
            // Threads that only read a flag do not fight over its cache line.
            if !matched.load(Relaxed) {
                matched.store(true, Relaxed);
            }
        }
        Ok(rows.finish())
    }

    /// Few keys share a hash, so the search of a group ends within its first few rows.
    fn first_duplicate(&self) -> Option<Place> {
        let key = |place: &Place| self.row(*place).bytes();
        let in_group = |places: &[Place]| {
            let repeats = |at: &usize| places[..*at].iter().any(|earlier| key(earlier) == key(&places[*at]));
            (1..places.len()).find(repeats).map(|at| places[at])
        };
        let in_partition = |partition: &Partition| {
            partition.groups.values().filter_map(|group| in_group(&partition.places[group.clone()])).min()
        };
        self.partitions.iter().filter_map(in_partition).min()
    }
}

/// Says which columns there are, to someone who named another.
pub fn list_columns(columns: &[String]) -> String {
    const MOST: usize = 100;
    let listed: Vec<_> = columns.iter().take(MOST).map(|name| format!("`{}`", name.escape_debug())).collect();
    match columns.len() {
        0 => "there are no columns".into(),
        1..=MOST => format!("the columns are {}", listed.join(", ")),
        count => format!("the columns are {} and {} more", listed.join(", "), count - MOST),
    }
}
