//! Tells early that a value is too long to print. Shared parts can make its text exponential in its memory.

use foldhash::HashMap;

use crate::object::Built;
use crate::{Fault, Heap, Kinds, Value, memory};

/// The fewest bytes that `value` can print as.
pub(super) fn least_bytes<'a>(heap: &'a Heap, value: Value<'a>) -> Result<usize, Fault> {
    Measure { heap, known: HashMap::default() }.of(value)
}

struct Measure<'a> {
    heap: &'a Heap,
    /// Of the long containers that have been met.
    known: HashMap<[u64; 2], usize>,
}

impl<'a> Measure<'a> {
    fn of(&mut self, value: Value<'a>) -> Result<usize, Fault> {
        const LONG: usize = 4 << 10;
        if !value.is(Kinds::CONTAINER & !Kinds::SPELLED) {
            return Ok(value.length());
        }
        if let Some(known) = self.known.get(&value.words()) {
            return Ok(*known);
        }
        let (heap, members) = (self.heap, Built::of(value).map_or(&[][..], Built::members));
        let elements = heap.elements(value).unwrap_or_default().iter().copied();
        let mut parts = elements.chain(members.iter().flat_map(|member| [member.key, member.value]));
        // A bracket, a comma or a colon follows each part.
        let bytes = heap.descend(|| {
            parts.try_fold(1, |bytes: usize, part| Ok(bytes.saturating_add(self.of(part)?).saturating_add(1)))
        })?;
        if bytes > LONG {
            memory::granted(self.known.try_reserve(1));
            self.known.insert(value.words(), bytes);
        }
        Ok(bytes)
    }
}
