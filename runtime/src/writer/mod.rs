//! The place at which output is written: a cursor that generated code advances too.
//!
//! The cursor can be diverted to a *text* in the arena: a container that is made as JSON, to be printed later.

mod json;
mod size;

use std::{mem, ptr};

pub use json::quote;

use crate::memory::Shortage;
use crate::{Fault, Heap, PADDING, Tag, Value};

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
    /// The built value that is being printed, until it has been measured.
    unmeasured: Value<'static>,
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
        Self {
            cursor: null,
            end: null,
            open_text: null,
            start: 0,
            buffer: Vec::new(),
            unmeasured: Value::ABSENT,
        }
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
        (self.open_text, self.unmeasured) = (ptr::null_mut(), Value::ABSENT);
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
            self.check_length(heap, length, bytes)?;
            heap.reserve(2 * length + bytes).map_err(|_| heap.run_short(Shortage::Budget))?;
            self.move_text(heap, length, 2 * length + bytes + 256);
            return Ok(());
        }
        self.commit();
        self.check_length(heap, self.buffer.len() - self.start, bytes)?;
        self.buffer.try_reserve(bytes + PADDING).map_err(|_| heap.run_short(Shortage::System))?;
        self.make_room(bytes, heap.limits.memory_bytes);
        Ok(())
    }

    /// Fails if `bytes` more pass the limit or, once much is written, if the value that is being printed will.
    fn check_length(&mut self, heap: &Heap, written: usize, bytes: usize) -> Result<(), Fault> {
        const MUCH: usize = 16 << 20;
        let value =
            if written > MUCH { mem::replace(&mut self.unmeasured, Value::ABSENT) } else { Value::ABSENT };
        if size::least_bytes(heap, value)?.max(written + bytes) > heap.limits.memory_bytes {
            return Err(heap.run_short(Shortage::Budget));
        }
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
