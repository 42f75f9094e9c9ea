//! Values that outlive a record: constants, context and lookup tables.

use std::fmt;

use crate::input::Entries;
use crate::memory::Shortage;
use crate::scan::{Scanned, SyntaxError};
use crate::{ArrayBuilder, Fault, Heap, Kinds, Limits, ObjectBuilder, Tag, Value, stack};

/// An immutable value with its own memory, which any number of threads may read.
pub struct Document {
    root: Value<'static>,
    _memory: Box<Heap>,
}

// SAFETY: the heap is never used again, and the root is sealed and holds no spelled container, so reading it
// touches nothing mutable.
unsafe impl Send for Document {}
// SAFETY: as above.
unsafe impl Sync for Document {}

impl Document {
    /// Keeps the value that `build` makes.
    pub fn build<E>(build: impl for<'a> FnOnce(&'a Heap) -> Result<Value<'a>, E>) -> Result<Self, E> {
        let mut heap = Box::new(Heap::new(Limits { steps: u64::MAX, ..Limits::default() }));
        // A document is as large as its owner wants; only single values are bounded.
        heap.limits.memory_bytes = usize::MAX;
        // SAFETY: the value lives in the arena's chunks, which the document keeps.
        let root = unsafe { std::mem::transmute::<Value<'_>, Value<'static>>(build(&heap)?) };
        Ok(Self { root, _memory: heap })
    }

    pub fn parse(json: &[u8]) -> Result<Self, SyntaxError> {
        Self::build(|heap| heap.parse_json(json))
    }

    pub fn root(&self) -> Value<'_> {
        self.root
    }
}

impl fmt::Debug for Document {
    /// Contents may be secret.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("<document>")
    }
}

impl Heap {
    /// Reads one JSON value into built containers. Scalars keep their spelling.
    pub fn parse_json(&self, json: &[u8]) -> Result<Value<'_>, SyntaxError> {
        let mut scanner = self.scanner.take().unwrap_or_default();
        let result = scanner.scan(json, 0..json.len(), self.limits.record_bytes).map(|scanned| {
            let text = self.collect(scanned.text().iter().copied());
            // SAFETY: this is the scanned text again, padded by the arena.
            self.build_tree(&scanned, text.as_ptr(), unsafe { scanned.root_in(text.as_ptr()) }, 0)
        });
        // Callers may put a default in place of malformed text, but this is no fault of the text.
        if result.as_ref().is_err_and(|error| *error == SyntaxError::refused()) {
            Shortage::System.unwind();
        }
        self.scanner.set(Some(scanner));
        result
    }

    /// The scanner bounds the depth of this recursion.
    fn build_tree<'a>(
        &'a self,
        scanned: &Scanned<'_>,
        text: *const u8,
        value: Value<'a>,
        level: usize,
    ) -> Value<'a> {
        if !value.is(Kinds::CONTAINER) {
            return value;
        }
        // SAFETY: the container is part of this document.
        let entries = || unsafe { Entries::new(text, scanned.tokens(), value) };
        let part = |part| stack::at_level(level, || self.build_tree(scanned, text, part, level + 1));
        if value.tag() == Tag::SpelledArray {
            let mut array = ArrayBuilder::with_capacity(self, entries().count());
            entries().for_each(|entry| array.push(part(entry.value(0))));
            return array.finish();
        }
        let mut object = ObjectBuilder::with_capacity(self, entries().count());
        for member in entries().map(|entry| entry.escaped_member(self)) {
            object.insert(member.key, part(member.value));
        }
        object.finish()
    }

    /// The compact JSON text of `value`, as a string.
    pub fn to_json<'a>(&'a self, value: Value<'a>) -> Result<Value<'a>, Fault> {
        self.try_build_string(|out| self.write_json(value, out))
    }
}
