//! Writes values as compact JSON, through a cursor that generated code advances too.
//!
//! The cursor can be diverted to a *text* in the arena: a container that is made as JSON, to be printed later.

use std::{mem, ptr};

use crate::memory::Shortage;
use crate::number::FloatText;
use crate::object::Built;
use crate::text::{LETTERS, hex_digits};
use crate::wide::{copy_padded, first_of};
use crate::{Fault, Heap, Kinds, Member, PADDING, Tag, TextBuilder, Value};

/// The spare capacity of a byte buffer. [`PADDING`] bytes past `end` may be overwritten as well.
#[repr(C)]
pub(crate) struct Writer {
    pub(crate) cursor: *mut u8,
    pub(crate) end: *mut u8,
    /// The start of the text that the cursor is in, or null if that is in the buffer.
    pub(crate) open_text: *mut u8,
    buffer: Vec<u8>,
    /// Where the current record's output starts.
    start: usize,
}

/// Where a writer was before a text was opened.
pub struct Bookmark([*mut u8; 3]);

// SAFETY: it is used only within one run, and so on one thread.
unsafe impl Send for Bookmark {}

impl Writer {
    /// Borrows `buffer`, to append up to `limit` bytes, until it is detached.
    #[inline]
    pub(crate) fn attach(&mut self, buffer: &mut Vec<u8>, limit: usize) {
        mem::swap(&mut self.buffer, buffer);
        self.start = self.buffer.len();
        self.make_room(0, limit);
    }

    #[inline]
    pub(crate) fn detached() -> Self {
        let null = ptr::null_mut();
        Self { cursor: null, end: null, open_text: null, start: 0, buffer: Vec::new() }
    }

    #[inline]
    pub(crate) fn detach(&mut self, buffer: &mut Vec<u8>) {
        let length = self.length();
        mem::swap(&mut self.buffer, buffer);
        // SAFETY: everything before the cursor has been written.
        unsafe { buffer.set_len(length) };
    }

    #[inline]
    pub(crate) fn length(&self) -> usize {
        self.cursor.addr() - self.buffer.as_ptr().addr()
    }

    /// Takes back the current record's output, and the memory if that ran away.
    pub(crate) fn rewind(&mut self) {
        const KEPT_BYTES: usize = 16 << 20;
        // The cursor is stale if no buffer is attached. The length is that of the last growth.
        let ran_away = self.buffer.len() > self.start + KEPT_BYTES;
        self.buffer.truncate(self.start);
        if ran_away {
            self.buffer.shrink_to(self.start + KEPT_BYTES);
        }
        self.open_text = ptr::null_mut();
        self.make_room(0, 0);
    }

    pub(crate) fn open_text(&mut self, heap: &Heap) -> Bookmark {
        let outer = Bookmark([self.cursor, self.end, self.open_text]);
        heap.has_made_text.set(true);
        self.move_text(heap, 0, 256);
        outer
    }

    /// # Safety
    /// `outer` must be from the latest text that is still open, and `tag` spelled. Nothing may look into the result.
    pub(crate) unsafe fn close_text<'a>(&mut self, outer: Bookmark, tag: Tag) -> Value<'a> {
        // SAFETY: the text is in the arena, which is padded.
        let text = unsafe {
            Value::pointing(tag, self.open_text, self.cursor.offset_from_unsigned(self.open_text), 0)
        };
        [self.cursor, self.end, self.open_text] = outer.0;
        text
    }

    fn move_text(&mut self, heap: &Heap, length: usize, capacity: usize) {
        let start = heap.allocate::<u8>(capacity + PADDING);
        // SAFETY: the open text has this length, which fits the new memory.
        unsafe { ptr::copy_nonoverlapping(self.open_text, start, length) };
        (self.open_text, self.cursor, self.end) =
            (start, start.wrapping_add(length), start.wrapping_add(capacity));
    }

    #[inline]
    fn commit(&mut self) {
        // SAFETY: everything before the cursor has been written.
        unsafe { self.buffer.set_len(self.length()) };
    }

    #[inline]
    fn make_room(&mut self, bytes: usize, limit: usize) {
        self.buffer.reserve(bytes + PADDING);
        let base = self.buffer.as_mut_ptr();
        self.cursor = base.wrapping_add(self.buffer.len());
        self.end =
            base.wrapping_add((self.buffer.capacity() - PADDING).min(self.start.saturating_add(limit)));
    }

    #[inline]
    pub(crate) fn reserve(&mut self, heap: &Heap, bytes: usize) -> Result<(), Fault> {
        if self.cursor.addr() + bytes > self.end.addr() { self.grow(heap, bytes) } else { Ok(()) }
    }

    #[cold]
    fn grow(&mut self, heap: &Heap, bytes: usize) -> Result<(), Fault> {
        if !self.open_text.is_null() {
            let length = self.cursor.addr() - self.open_text.addr();
            heap.reserve(2 * length + bytes).map_err(|_| heap.run_short(Shortage::Budget))?;
            self.move_text(heap, length, 2 * length + bytes + 256);
            return Ok(());
        }
        self.commit();
        if self.buffer.len() - self.start + bytes > heap.limits.memory_bytes {
            return Err(heap.run_short(Shortage::Budget));
        }
        self.buffer.try_reserve(bytes + PADDING).map_err(|_| heap.run_short(Shortage::System))?;
        self.make_room(bytes, heap.limits.memory_bytes);
        Ok(())
    }

    #[inline(always)]
    pub(crate) fn text(&mut self, heap: &Heap, text: &str) -> Result<(), Fault> {
        self.reserve(heap, text.len())?;
        // SAFETY: the room was just reserved.
        self.cursor = unsafe { put(self.cursor, text) };
        Ok(())
    }

    #[inline]
    pub(crate) fn trim_comma(&mut self) {
        let is_empty = if self.open_text.is_null() {
            self.length() == self.start
        } else {
            self.cursor == self.open_text
        };
        // SAFETY: there is a byte before the cursor.
        if !is_empty && unsafe { *self.cursor.sub(1) } == b',' {
            self.cursor = self.cursor.wrapping_sub(1);
        }
    }

    /// Absent is written as null.
    #[inline]
    pub(crate) fn value<'a>(&mut self, heap: &'a Heap, value: Value<'a>) -> Result<(), Fault> {
        if value.is(Kinds::SPELLED) { self.raw(heap, value) } else { self.built(heap, value) }
    }

    /// Copies the text that a spelled value or a string points at.
    #[inline(always)]
    pub(crate) fn raw(&mut self, heap: &Heap, value: Value<'_>) -> Result<(), Fault> {
        debug_assert!(value.is(Kinds::SPELLED | Kinds::STRING));
        // SAFETY: such text is padded.
        unsafe { self.between(heap, "", value.pointer(), value.length(), [""; 2]) }
    }

    fn built<'a>(&mut self, heap: &'a Heap, value: Value<'a>) -> Result<(), Fault> {
        let [payload, _] = value.words();
        match value.tag() {
            Tag::String | Tag::Key => self.string(heap, value, ""),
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
        if let Some(object) = Built::of(value) {
            heap.descend(|| {
                self.text(heap, "{")?;
                for member in object.members() {
                    self.member(heap, member)?;
                }
                self.close(heap, value, "}")
            })
        } else if let Some(elements) = heap.elements(value) {
            heap.descend(|| {
                self.text(heap, "[")?;
                for element in elements {
                    self.entry(heap, *element)?;
                }
                self.close(heap, value, "]")
            })
        } else {
            self.text(heap, "null")
        }
    }

    /// The bracket takes the place of the last entry's comma.
    #[inline(always)]
    fn close(&mut self, heap: &Heap, container: Value<'_>, bracket: &str) -> Result<(), Fault> {
        self.cursor = self.cursor.wrapping_sub(usize::from(container.length() > 0));
        self.text(heap, bracket)
    }

    #[inline(always)]
    fn member<'a>(&mut self, heap: &'a Heap, Member { key, value }: &Member<'a>) -> Result<(), Fault> {
        let (name, name_length, length) = (key.pointer::<u8>(), key.length(), value.length());
        // SAFETY: keys and spellings are padded, and so is the room that is reserved for them.
        unsafe {
            if !value.is(Kinds::SPELLED) || first_to_escape(name, name_length) < name_length {
                self.string(heap, *key, ":")?;
                return self.entry(heap, *value);
            }
            self.reserve(heap, name_length + length + 4)?;
            let cursor = put(self.cursor, "\"");
            copy_padded(name, cursor, name_length);
            let cursor = put(cursor.add(name_length), "\":");
            copy_padded(value.pointer(), cursor, length);
            self.cursor = put(cursor.add(length), ",");
        }
        Ok(())
    }

    #[inline(always)]
    fn entry<'a>(&mut self, heap: &'a Heap, value: Value<'a>) -> Result<(), Fault> {
        if value.is(Kinds::SPELLED) {
            // SAFETY: a spelling is padded.
            return unsafe { self.between(heap, "", value.pointer(), value.length(), [",", ""]) };
        }
        self.built(heap, value)?;
        self.text(heap, ",")
    }

    /// `value` is a decoded string or a key.
    #[inline(always)]
    fn string(&mut self, heap: &Heap, value: Value<'_>, after: &str) -> Result<(), Fault> {
        let (start, length) = (value.pointer::<u8>(), value.length());
        // SAFETY: strings are padded.
        unsafe {
            if heap.is_in_record(value) || first_to_escape(start, length) >= length {
                return self.between(heap, "\"", start, length, ["\"", after]);
            }
        }
        self.text(heap, "\"")?;
        self.escaped(heap, value)?;
        self.text(heap, "\"")?;
        self.text(heap, after)
    }

    /// Writes a string without its quotes, and nothing for any other value.
    pub(crate) fn content<'a>(&mut self, heap: &'a Heap, value: Value<'a>) -> Result<(), Fault> {
        if value.is(Kinds::STRING) { self.escaped(heap, heap.decoded(value)) } else { Ok(()) }
    }

    #[inline(never)]
    fn escaped(&mut self, heap: &Heap, value: Value<'_>) -> Result<(), Fault> {
        let (mut start, mut left) = (value.pointer::<u8>().cast_const(), value.length());
        // SAFETY: the string is padded, and is cut only around ASCII bytes.
        unsafe {
            while let run = first_to_escape(start, left)
                && run < left
            {
                let byte = *start.add(run);
                // Each arm has a constant length to copy.
                match LETTERS[usize::from(byte)] {
                    b'u' => self.between(
                        heap,
                        "",
                        start,
                        run,
                        ["\\u00", str::from_utf8_unchecked(&hex_digits(byte))],
                    ),
                    letter => self.between(heap, "", start, run, ["\\", str::from_utf8_unchecked(&[letter])]),
                }?;
                (start, left) = (start.add(run + 1), left - run - 1);
            }
            self.between(heap, "", start, left, [""; 2])
        }
    }

    /// # Safety
    /// `start` must point at `length` bytes of padded UTF-8.
    #[inline(always)]
    unsafe fn between(
        &mut self,
        heap: &Heap,
        before: &str,
        start: *const u8,
        length: usize,
        after: [&str; 2],
    ) -> Result<(), Fault> {
        self.reserve(heap, before.len() + length + after[0].len() + after[1].len())?;
        // SAFETY: the room was just reserved, and is padded.
        unsafe {
            let cursor = put(self.cursor, before);
            copy_padded(start, cursor, length);
            self.cursor = put(put(cursor.add(length), after[0]), after[1]);
        }
        Ok(())
    }
}

/// Gives the end of what it wrote.
///
/// # Safety
/// There must be room for `text` at `cursor`.
#[inline(always)]
unsafe fn put(cursor: *mut u8, text: &str) -> *mut u8 {
    // SAFETY: the caller's promise.
    unsafe {
        ptr::copy_nonoverlapping(text.as_ptr(), cursor, text.len());
        cursor.add(text.len())
    }
}

/// # Safety
/// `start` must point at `length` bytes and padding.
#[inline(always)]
unsafe fn first_to_escape(start: *const u8, length: usize) -> usize {
    // SAFETY: the caller's promise.
    unsafe { first_of(start, length, *b"\"\\", 0x20) }
}

/// `text` as the writer spells it.
pub fn quote(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

impl Heap {
    /// Appends the compact JSON text of `value`.
    pub fn write_json<'a>(&'a self, value: Value<'a>, out: &mut TextBuilder) -> Result<(), Fault> {
        // SAFETY: the writer appends whole `str`s.
        let (mut writer, bytes) = (Writer::detached(), unsafe { out.with_room(PADDING).as_mut_vec() });
        writer.attach(bytes, self.limits.memory_bytes);
        let result = writer.value(self, value);
        writer.detach(bytes);
        result
    }
}
