//! Bump allocation that generated code can do inline.
//!
//! Chunks start zeroed and end in [`PADDING`] spare bytes, so wide reads past any allocation see initialised memory.

use std::alloc::{self, Layout};
use std::cell::{Cell, RefCell};
use std::ptr::{self, NonNull};

use crate::PADDING;
use crate::memory::Shortage;

const FIRST_CHUNK_BYTES: usize = 16 << 10;
const LARGEST_STEP_BYTES: usize = 32 << 20;
/// After a reset, a chunk larger than this goes back to the system.
const KEPT_BYTES: usize = 64 << 20;

#[repr(C)]
pub(crate) struct Arena {
    pub(crate) cursor: Cell<*mut u8>,
    pub(crate) end: Cell<*mut u8>,
    chunks: RefCell<Vec<Chunk>>,
    /// The chunks before this one are in use.
    next_chunk: Cell<usize>,
    bytes_in_use: Cell<usize>,
}

struct Chunk(NonNull<[u64]>);

impl Chunk {
    fn new(bytes: usize) -> Self {
        let words = (bytes + PADDING).div_ceil(8);
        // SAFETY: the padding keeps the size above zero.
        let start = Layout::array::<u64>(words)
            .map_or(ptr::null_mut(), |layout| unsafe { alloc::alloc_zeroed(layout) });
        let start = NonNull::new(start.cast()).unwrap_or_else(|| Shortage::System.unwind());
        Self(NonNull::slice_from_raw_parts(start, words))
    }

    fn bytes(&self) -> usize {
        self.0.len() * 8 - PADDING
    }
}

impl Drop for Chunk {
    fn drop(&mut self) {
        // SAFETY: the global allocator gave these words, with the layout of a boxed slice, and they have one owner.
        drop(unsafe { Box::from_raw(self.0.as_ptr()) });
    }
}

impl Arena {
    pub(crate) fn new() -> Self {
        let arena = Self {
            cursor: Cell::new(ptr::null_mut()),
            end: Cell::new(ptr::null_mut()),
            chunks: RefCell::default(),
            next_chunk: Cell::new(0),
            bytes_in_use: Cell::new(0),
        };
        arena.open_chunk(0);
        arena
    }

    /// Takes `bytes`, aligned for words, if the current chunk has them.
    #[inline]
    pub(crate) fn take(&self, bytes: usize) -> Option<*mut u8> {
        let start = self.cursor.get();
        let bytes = bytes.next_multiple_of(8);
        (bytes <= self.end.get().addr() - start.addr()).then(|| {
            self.cursor.set(start.wrapping_add(bytes));
            start
        })
    }

    /// Moves the end of the latest allocation back to `end`.
    #[inline]
    pub(crate) fn give_back(&self, end: *mut u8) {
        self.cursor.set(end.map_addr(|address| address.next_multiple_of(8)));
    }

    /// Continues in a chunk with room for `bytes`, or unwinds with a [`Shortage`].
    #[cold]
    pub(crate) fn open_chunk(&self, bytes: usize) {
        let mut chunks = self.chunks.borrow_mut();
        let index = self.next_chunk.get();
        let bytes = bytes.next_multiple_of(8);
        if chunks.get(index).is_none_or(|chunk| chunk.bytes() < bytes) {
            chunks.truncate(index);
            chunks.push(Chunk::new(
                bytes.max(self.bytes_in_use.get().clamp(FIRST_CHUNK_BYTES, LARGEST_STEP_BYTES)),
            ));
        }
        let chunk = &chunks[index];
        self.cursor.set(chunk.0.as_ptr().cast());
        self.end.set(self.cursor.get().wrapping_add(chunk.bytes()));
        self.next_chunk.set(index + 1);
        self.bytes_in_use.set(self.bytes_in_use.get() + chunk.bytes());
    }

    /// Bytes handed out since the last reset, with the unused tails of full chunks.
    #[inline]
    pub(crate) fn used(&self) -> usize {
        self.bytes_in_use.get() - (self.end.get().addr() - self.cursor.get().addr())
    }

    #[inline]
    pub(crate) fn reset(&mut self) {
        if self.next_chunk.get() == 1 {
            self.cursor.set(self.end.get().wrapping_sub(self.bytes_in_use.get()));
        } else {
            self.return_to_first_chunk();
        }
    }

    #[inline(never)]
    fn return_to_first_chunk(&mut self) {
        let mut kept = 0;
        self.chunks.get_mut().retain(|chunk| {
            kept += chunk.bytes();
            kept <= KEPT_BYTES
        });
        self.next_chunk.set(0);
        self.bytes_in_use.set(0);
        self.open_chunk(0);
    }
}
