//! How a row is stored: about as large as its CSV, and quick to turn into an object.
//!
//! ```text
//! [length][key] [shape] [length][cell] [length][cell] ...
//! ```
//!
//! Numbers are LEB128. A cell is compact JSON text, so a scalar reaches the program as a spelled value that points
//! into the table, and reaches the output as one copy. The names are in the *shape*, which like rows share.

use crate::object::{Built, key_at, same_key};
use crate::{Fault, Heap, Kinds, Member, PADDING, Tag, Value};

/// The distinct names of a row's cells, in order.
pub(super) struct Shape {
    keys: Box<[Value<'static>]>,
    /// The padded text that the keys point at.
    _names: Vec<u8>,
}

impl Shape {
    pub fn new<'a>(members: impl Iterator<Item = &'a Member<'a>> + Clone) -> Self {
        let names: Vec<u8> =
            members.clone().flat_map(|member| member.name().bytes()).chain([0; PADDING]).collect();
        let mut start = 0;
        let keys = members.map(|member| {
            let (name, length) = (names[start..].as_ptr(), member.name().len());
            start += length;
            // SAFETY: this is a whole name in padded text, which lives unchanged as long as the shape.
            unsafe { key_at(name, length) }
        });
        Self { keys: keys.collect(), _names: names }
    }

    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> {
        // SAFETY: they are keys.
        self.keys.iter().map(|key| unsafe { key.text() })
    }

    #[inline]
    pub fn fits(&self, members: &[Member<'_>]) -> bool {
        self.keys.len() == members.len()
            && self.keys.iter().zip(members).all(|(key, member)| same_key(*key, member.key))
    }
}

#[inline]
pub(super) fn write_number(mut number: usize, out: &mut Vec<u8>) {
    while number >= 0x80 {
        out.push(number as u8 | 0x80);
        number >>= 7;
    }
    out.push(number as u8);
}

#[inline]
pub(super) fn write_bytes(bytes: &[u8], out: &mut Vec<u8>) {
    write_number(bytes.len(), out);
    out.extend_from_slice(bytes);
}

/// What is left to read of a row, with all that follows it.
pub(super) struct Cursor<'a>(pub &'a [u8]);

impl<'a> Cursor<'a> {
    #[inline]
    pub fn number(&mut self) -> usize {
        let (mut number, mut shift) = (0, 0);
        loop {
            let byte = self.0[0];
            self.0 = &self.0[1..];
            number |= usize::from(byte & 0x7F) << shift;
            if byte < 0x80 {
                return number;
            }
            shift += 7;
        }
    }

    #[inline]
    pub fn bytes(&mut self) -> &'a [u8] {
        let (length, bytes) = (self.number(), self.0);
        self.0 = &bytes[length..];
        &bytes[..length]
    }

    /// # Safety
    /// The cursor must be at the first cell of a row of this shape, in a padded segment.
    #[inline]
    pub unsafe fn object(mut self, heap: &'a Heap, shape: &'a Shape) -> Result<Value<'a>, Fault> {
        let mut object = Built::with_capacity(heap, shape.keys.len());
        for key in &shape.keys {
            let cell = self.bytes();
            let tag = Tag::BY_FIRST_BYTE[usize::from(cell[0])];
            let value = if Kinds::of(&[tag]).within(Kinds::CONTAINER) {
                heap.parse_json(cell).map_err(|error| Fault::limit(error.to_string()))?
            } else {
                // SAFETY: the cell is the padded text of a scalar that the scanner accepted.
                unsafe { Value::pointing(tag, cell.as_ptr(), cell.len(), 0) }
            };
            // SAFETY: the draft is new, and a shape's keys are distinct.
            unsafe { object.push(heap, Member { key: *key, value }) };
        }
        Ok(object.value().finished())
    }
}
