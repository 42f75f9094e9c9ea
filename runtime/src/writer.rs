//! Writes values as compact JSON, through a cursor that generated code advances too.

use std::{mem, ptr};

use crate::number::FloatText;
use crate::text::{bytes_below, copy_padded, first_marked, repeated};
use crate::{Fault, Heap, Json, Kinds, PADDING, Tag, Value};

/// The spare capacity of a byte buffer. [`PADDING`] bytes past `end` may be overwritten as well.
#[repr(C)]
pub(crate) struct Writer {
    pub(crate) cursor: *mut u8,
    pub(crate) end: *mut u8,
    buffer: Vec<u8>,
    /// Where the current record's output starts.
    start: usize,
}

impl Writer {
    /// Appends to `buffer`.
    #[inline]
    pub(crate) fn new(buffer: Vec<u8>) -> Self {
        let mut writer = Self { cursor: ptr::null_mut(), end: ptr::null_mut(), start: buffer.len(), buffer };
        writer.make_room(0);
        writer
    }

    #[inline]
    pub(crate) fn detached() -> Self {
        Self { cursor: ptr::null_mut(), end: ptr::null_mut(), start: 0, buffer: Vec::new() }
    }

    #[inline]
    pub(crate) fn finish(&mut self) -> Vec<u8> {
        self.commit();
        mem::take(&mut self.buffer)
    }

    #[inline]
    pub(crate) fn length(&self) -> usize {
        self.cursor.addr() - self.buffer.as_ptr().addr()
    }

    /// Takes back the current record's output.
    pub(crate) fn rewind(&mut self) {
        self.cursor = self.buffer.as_mut_ptr().wrapping_add(self.start);
    }

    #[inline]
    fn commit(&mut self) {
        // SAFETY: everything before the cursor has been written.
        unsafe { self.buffer.set_len(self.length()) };
    }

    #[inline]
    fn make_room(&mut self, bytes: usize) {
        self.buffer.reserve(bytes + PADDING);
        let base = self.buffer.as_mut_ptr();
        self.cursor = base.wrapping_add(self.buffer.len());
        self.end = base.wrapping_add(self.buffer.capacity() - PADDING);
    }

    #[inline]
    pub(crate) fn reserve(&mut self, heap: &Heap, bytes: usize) -> Result<(), Fault> {
        if self.cursor.addr() + bytes > self.end.addr() { self.grow(heap, bytes) } else { Ok(()) }
    }

    #[cold]
    fn grow(&mut self, heap: &Heap, bytes: usize) -> Result<(), Fault> {
        self.commit();
        let within_budget = self.buffer.len() - self.start + bytes <= heap.limits.memory_bytes;
        if !within_budget || self.buffer.try_reserve(bytes + PADDING).is_err() {
            return Err(heap.out_of_memory());
        }
        self.make_room(bytes);
        Ok(())
    }

    #[inline]
    pub(crate) fn text(&mut self, heap: &Heap, text: &str) -> Result<(), Fault> {
        self.reserve(heap, text.len())?;
        // SAFETY: the room was just reserved.
        unsafe { ptr::copy_nonoverlapping(text.as_ptr(), self.cursor, text.len()) };
        self.cursor = self.cursor.wrapping_add(text.len());
        Ok(())
    }

    #[inline]
    pub(crate) fn trim_comma(&mut self) {
        // SAFETY: there is a byte before the cursor.
        if self.length() > self.start && unsafe { *self.cursor.sub(1) } == b',' {
            self.cursor = self.cursor.wrapping_sub(1);
        }
    }

    /// Absent is written as null.
    #[inline]
    pub(crate) fn value<'a>(&mut self, heap: &'a Heap, value: Value<'a>) -> Result<(), Fault> {
        if value.is(Kinds::SPELLED) { self.raw(heap, value) } else { self.built(heap, value) }
    }

    /// Copies the text that a spelled value or a string points at.
    #[inline]
    pub(crate) fn raw(&mut self, heap: &Heap, value: Value<'_>) -> Result<(), Fault> {
        debug_assert!(value.is(Kinds::SPELLED | Kinds::STRING));
        self.reserve(heap, value.length())?;
        // SAFETY: such text is padded, and so is the reserved room.
        unsafe { copy_padded(value.pointer(), self.cursor, value.length()) };
        self.cursor = self.cursor.wrapping_add(value.length());
        Ok(())
    }

    fn built<'a>(&mut self, heap: &'a Heap, value: Value<'a>) -> Result<(), Fault> {
        let [payload, _] = value.words();
        match value.tag() {
            Tag::String | Tag::Key => self.string(heap, value),
            Tag::Integer => self.text(heap, itoa::Buffer::new().format(payload as i64)),
            Tag::Float | Tag::Double => self.float(heap, value.tag(), f64::from_bits(payload)),
            Tag::True => self.text(heap, "true"),
            Tag::False => self.text(heap, "false"),
            _ => self.container(heap, value),
        }
    }

    /// Out of line, to keep the frames of the recursion small.
    #[inline(never)]
    fn float(&mut self, heap: &Heap, tag: Tag, float: f64) -> Result<(), Fault> {
        self.text(
            heap,
            if tag == Tag::Float { FloatText::javascript(float) } else { FloatText::java(float) }.as_str(),
        )
    }

    fn container<'a>(&mut self, heap: &'a Heap, value: Value<'a>) -> Result<(), Fault> {
        match heap.view(value) {
            Json::Array(elements) => heap.descend(|| {
                self.text(heap, "[")?;
                for element in elements {
                    self.value(heap, *element)?;
                    self.text(heap, ",")?;
                }
                self.trim_comma();
                self.text(heap, "]")
            }),
            Json::Object(members) => heap.descend(|| {
                self.text(heap, "{")?;
                for member in members {
                    self.string(heap, member.key)?;
                    self.text(heap, ":")?;
                    self.value(heap, member.value)?;
                    self.text(heap, ",")?;
                }
                self.trim_comma();
                self.text(heap, "}")
            }),
            _ => self.text(heap, "null"),
        }
    }

    /// `value` is a decoded string or a key.
    #[inline]
    fn string(&mut self, heap: &Heap, value: Value<'_>) -> Result<(), Fault> {
        if let Some(spelled) = heap.respelled(value) {
            return self.raw(heap, spelled);
        }
        let (start, length) = (value.pointer::<u8>(), value.length());
        let needs_escape = |word| {
            bytes_below(word, 0x20)
                | bytes_below(word ^ repeated(b'"'), 1)
                | bytes_below(word ^ repeated(b'\\'), 1)
        };
        // SAFETY: strings are padded, and the room is reserved before it is written.
        unsafe {
            if first_marked(start, length, needs_escape) < length {
                return self.escaped(heap, value.text());
            }
            self.reserve(heap, length + 2)?;
            *self.cursor = b'"';
            copy_padded(start, self.cursor.add(1), length);
            *self.cursor.add(length + 1) = b'"';
            self.cursor = self.cursor.add(length + 2);
        }
        Ok(())
    }

    #[inline(never)]
    fn escaped(&mut self, heap: &Heap, text: &str) -> Result<(), Fault> {
        serde_json::to_writer(Sink(self, heap), text).map_err(|_| heap.out_of_memory())
    }
}

struct Sink<'a>(&'a mut Writer, &'a Heap);

impl std::io::Write for Sink<'_> {
    #[inline]
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        // SAFETY: serde_json writes whole characters.
        self.0.text(self.1, unsafe { str::from_utf8_unchecked(bytes) }).map_err(std::io::Error::other)?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

/// `text` as the writer spells it.
pub fn quote(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

impl Heap {
    /// Appends the compact JSON text of `value`.
    pub fn write_json<'a>(&'a self, value: Value<'a>, out: &mut String) -> Result<(), Fault> {
        let mut writer = Writer::new(mem::take(out).into_bytes());
        let result = writer.value(self, value);
        // SAFETY: the writer appends whole `str`s.
        *out = unsafe { String::from_utf8_unchecked(writer.finish()) };
        result
    }
}
