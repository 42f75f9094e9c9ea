//! The memory and the budgets of the current record, through which values are read and made.
//!
//! Allocation does not fail: going over the budget empties the fuel, which the next loop iteration or
//! [`Heap::charge`] reports; code that allocates on regardless is [unwound](crate::memory). Work that can be far larger than its operands asks first, with [`Heap::reserve`],
//! and recursion over values goes through [`Heap::descend`].

use std::cell::{Cell, RefCell};
use std::ptr;
use std::time::Duration;

use foldhash::HashMap;

use crate::arena::Arena;
use crate::builtins::PatternCache;
use crate::memory::{self, Shortage};
use crate::scan::{Scanner, Token};
use crate::{Fault, Kinds, Limits, Member, Number, Tag, Value, stack};

#[repr(C)]
pub struct Heap {
    pub(crate) arena: Arena,
    pub(crate) fuel: Cell<i64>,
    pub(crate) depth: Cell<usize>,
    /// The current record, compact, and its index.
    pub(crate) text: *const u8,
    pub(crate) text_length: usize,
    pub(crate) tokens: *const Token,
    /// The tag of objects whose keys can be matched as they are spelled: none, if any key has an escape.
    pub(crate) walkable_object: u64,
    pub(crate) tag_by_first_byte: [Tag; 256],
    pub(crate) limits: Limits,
    /// Large spelled containers that have been expanded, and long strings that have been decoded, by address.
    pub(crate) expansions: RefCell<HashMap<usize, Value<'static>>>,
    /// The documents that a program has handed over as values, with their outputs.
    pub(crate) delivered: RefCell<Vec<(Value<'static>, Option<u32>)>>,
    pub(crate) patterns: PatternCache,
    /// For JSON text inside strings.
    pub(crate) scanner: Cell<Option<Box<Scanner>>>,
    pub(crate) scratch: Cell<Vec<u8>>,
    pub(crate) fault: Cell<Option<Fault>>,
    pub(crate) shortage: Cell<Option<Shortage>>,
    /// Whether the writer has been diverted to the arena.
    pub(crate) has_made_text: Cell<bool>,
    pub(crate) random: RefCell<fastrand::Rng>,
    pub(crate) fixed_clock: Option<i64>,
}

/// A value, decoded one level deep.
#[derive(Clone, Copy)]
pub enum Json<'a> {
    Absent,
    Null,
    Boolean(bool),
    Number(Number),
    String(&'a str),
    Array(&'a [Value<'a>]),
    Object(&'a [Member<'a>]),
}

impl Heap {
    pub(crate) fn new(limits: Limits) -> Self {
        let limits = Limits {
            record_bytes: limits.record_bytes.min(Limits::MAX_BYTES),
            memory_bytes: limits.memory_bytes.min(Limits::MAX_BYTES),
            steps: limits.steps.min(i64::MAX as u64),
            ..limits
        };
        Self {
            arena: Arena::new(),
            fuel: Cell::new(limits.steps as i64),
            depth: Cell::new(0),
            text: ptr::null(),
            text_length: 0,
            tokens: ptr::null(),
            walkable_object: Tag::SpelledObject as u64,
            tag_by_first_byte: Tag::BY_FIRST_BYTE,
            limits,
            expansions: RefCell::default(),
            delivered: RefCell::default(),
            patterns: PatternCache::default(),
            scanner: Cell::default(),
            scratch: Cell::default(),
            fault: Cell::default(),
            shortage: Cell::default(),
            has_made_text: Cell::default(),
            random: RefCell::default(),
            fixed_clock: None,
        }
    }

    /// Ends the life of every value and refills the budgets.
    #[inline]
    pub(crate) fn reset(&mut self) {
        self.arena.reset();
        self.fuel.set(self.limits.steps as i64);
        self.depth.set(0);
        self.shortage.set(None);
        self.has_made_text.set(false);
        let expansions = self.expansions.get_mut();
        if !expansions.is_empty() {
            expansions.clear();
        }
    }

    #[inline]
    pub fn view<'a>(&'a self, value: Value<'a>) -> Json<'a> {
        if let Some(text) = self.str(value) {
            Json::String(text)
        } else if let Some(number) = value.number() {
            Json::Number(number)
        } else if let Some(elements) = self.elements(value) {
            Json::Array(elements)
        } else if let Some(members) = self.members(value) {
            Json::Object(members)
        } else if value.is(Kinds::BOOLEAN) {
            Json::Boolean(value.is(Kinds::TRUE))
        } else if value.is(Kinds::NULL) {
            Json::Null
        } else {
            Json::Absent
        }
    }

    /// Uninterpreted room for `count` items.
    #[inline]
    pub(crate) fn allocate<T>(&self, count: usize) -> *mut T {
        let bytes = count * size_of::<T>();
        self.arena.take(bytes).unwrap_or_else(|| self.allocate_in_new_chunk(bytes)).cast()
    }

    #[cold]
    fn allocate_in_new_chunk(&self, bytes: usize) -> *mut u8 {
        if self.arena.used() > self.limits.memory_bytes {
            Shortage::Budget.unwind();
        }
        self.arena.open_chunk(bytes);
        let start = self.arena.take(bytes).expect("the chunk was opened for this size");
        if self.arena.used() > self.limits.memory_bytes {
            self.fuel.set(-1);
        }
        start
    }

    /// A working copy of `items` that lasts for the record, for sorting and the like.
    #[allow(clippy::mut_from_ref, reason = "each call returns fresh memory")]
    pub fn collect<T: Copy>(&self, items: impl ExactSizeIterator<Item = T>) -> &mut [T] {
        const { assert!(align_of::<T>() <= 8) };
        let capacity = items.len();
        let start = self.allocate::<T>(capacity);
        let mut length = 0;
        for item in items.take(capacity) {
            // SAFETY: `length < capacity`.
            unsafe { start.add(length).write(item) };
            length += 1;
        }
        // SAFETY: `length` items were just written, and nothing else refers to them.
        unsafe { std::slice::from_raw_parts_mut(start, length) }
    }

    /// Fails unless `bytes` more fit the memory budget.
    #[inline]
    pub fn reserve(&self, bytes: usize) -> Result<(), Fault> {
        if self.arena.used().saturating_add(bytes) > self.limits.memory_bytes {
            return Err(self.out_of_memory());
        }
        Ok(())
    }

    /// Counts `steps` of work, and fails once either budget is spent.
    #[inline]
    pub fn charge(&self, steps: usize) -> Result<(), Fault> {
        self.fuel.set(self.fuel.get().saturating_sub_unsigned(steps as u64));
        if self.fuel.get() < 0 { Err(self.exhausted()) } else { Ok(()) }
    }

    /// What work that nothing counts is charged. A step takes far less time, so a busy machine is no reason to fail.
    pub(crate) fn steps_in(time: Duration) -> usize {
        (time.as_nanos() / 32) as usize
    }

    /// Runs one level of a recursion, within the limits on nesting, steps and memory.
    #[inline]
    pub fn descend<T>(&self, level: impl FnOnce() -> Result<T, Fault>) -> Result<T, Fault> {
        self.charge(1)?;
        let depth = self.depth.get();
        if depth >= Limits::DEPTH {
            return Err(Self::too_deep());
        }
        self.depth.set(depth + 1);
        let result = stack::at_level(depth, level);
        self.depth.set(depth);
        result
    }

    /// Milliseconds since 1970.
    pub fn now(&self) -> i64 {
        self.fixed_clock.unwrap_or_else(|| jiff::Timestamp::now().as_millisecond())
    }

    pub fn random<T>(&self, draw: impl FnOnce(&mut fastrand::Rng) -> T) -> T {
        draw(&mut self.random.borrow_mut())
    }

    #[cold]
    pub(crate) fn too_deep() -> Fault {
        Fault::limit(format!("values or calls nest deeper than the limit of {}", Limits::DEPTH))
    }

    #[cold]
    pub(crate) fn out_of_memory(&self) -> Fault {
        Fault::limit(format!(
            "the record needs more than the memory limit of {} bytes",
            self.limits.memory_bytes
        ))
    }

    pub(crate) fn is_short_of_memory(&self) -> bool {
        self.shortage.get().is_some() || self.arena.used() > self.limits.memory_bytes
    }

    #[cold]
    pub(crate) fn exhausted(&self) -> Fault {
        if self.shortage.get() == Some(Shortage::System) {
            return Fault::limit(memory::REFUSED);
        }
        if self.is_short_of_memory() {
            return self.out_of_memory();
        }
        Fault::limit(format!("the record needs more than the limit of {} steps", self.limits.steps))
    }
}
