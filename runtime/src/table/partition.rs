//! The index of the rows whose hashes begin alike. Each is small enough to be built in cache, on any thread.

use std::ops::Range;
use std::sync::atomic::AtomicBool;
use std::sync::{Mutex, PoisonError};
use std::{iter, thread};

use foldhash::HashMap;

use super::shard::Segment;

const PARTITION_BITS: u32 = 6;

/// Orders rows as their file does.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Place {
    pub segment: u32,
    pub offset: u32,
}

#[derive(Default)]
pub(super) struct Partition {
    /// The places of the rows with each hash. They are in order, and nearly always have one key.
    pub groups: HashMap<u32, Range<usize>>,
    pub places: Vec<Place>,
    /// For each place, whether a lookup has given that row.
    pub matched: Vec<AtomicBool>,
}

impl Partition {
    #[inline]
    pub fn number(hash: u32) -> usize {
        (hash >> (u32::BITS - PARTITION_BITS)) as usize
    }

    pub fn build_all(segments: &[Segment], threads: usize) -> Vec<Self> {
        let mut partitions: Vec<_> = iter::repeat_with(Self::default).take(1 << PARTITION_BITS).collect();
        let unbuilt = Mutex::new(partitions.iter_mut().enumerate());
        let next = || unbuilt.lock().unwrap_or_else(PoisonError::into_inner).next();
        let work = || iter::from_fn(next).for_each(|(number, slot)| *slot = Self::build(segments, number));
        thread::scope(|scope| {
            for _ in 1..threads.min(segments.len()).min(1 << PARTITION_BITS) {
                // A thread that cannot start leaves its share to the others.
                let _ = thread::Builder::new().spawn_scoped(scope, work);
            }
            work();
        });
        partitions
    }

    /// A counting sort by hash, which keeps the rows' order.
    fn build(segments: &[Segment], number: usize) -> Self {
        let hash = |entry: &u64| (entry >> 32) as u32;
        let mut rows = Vec::new();
        for (segment, Segment { entries, .. }) in (0..).zip(segments) {
            let start = entries.partition_point(|entry| Self::number(hash(entry)) < number);
            let own = entries[start..].iter().take_while(|entry| Self::number(hash(entry)) == number);
            rows.extend(own.map(|entry| (hash(entry), Place { segment, offset: *entry as u32 })));
        }
        let mut groups = HashMap::<u32, Range<usize>>::default();
        rows.iter().for_each(|(hash, _)| groups.entry(*hash).or_default().end += 1);
        let mut start = 0;
        for group in groups.values_mut() {
            (*group, start) = (start..start, start + group.end);
        }
        let mut places = vec![Place::default(); rows.len()];
        for (hash, place) in &rows {
            let group = groups.entry(*hash).or_default();
            places[group.end] = *place;
            group.end += 1;
        }
        Self { groups, places, matched: iter::repeat_with(AtomicBool::default).take(rows.len()).collect() }
    }
}
