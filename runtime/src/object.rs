//! Built objects: members in order, with distinct keys.
//!
//! A small object is searched in order, comparing one word a member: the key's length and fingerprint. A large one
//! has a seeded hash table of member positions right after its capacity, so no choice of keys makes it slow.

use std::hash::BuildHasher;
use std::sync::LazyLock;
use std::{ptr, slice};

use crate::input::Entry;
use crate::wide::{head_at, same_bytes};
use crate::{Heap, Kinds, Tag, Value};

/// The most entries that are searched in order.
pub const SMALL: usize = 32;

/// A key's fingerprint is the top bits of `(first word ^ last word rotated) * multiplier`.
pub const KEY_ROTATION: u32 = 29;
pub const KEY_MULTIPLIER: u64 = 0x9E37_79B9_7F4A_7C15;

/// Whether an object repeats a key.
#[derive(Clone, Copy)]
#[repr(usize)]
pub enum Repetition {
    Found,
    /// Not up to the member that was asked about.
    NotYet,
    Nowhere,
}

/// One seed for the process, because constants and context are shared between threads.
static HASHER: LazyLock<foldhash::fast::RandomState> = LazyLock::new(Default::default);

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Member<'a> {
    pub(crate) key: Value<'a>,
    pub value: Value<'a>,
}

impl<'a> Member<'a> {
    pub fn key(&self) -> Value<'a> {
        self.key
    }

    pub fn name(&self) -> &'a str {
        // SAFETY: a member's key is a `Tag::Key`.
        unsafe { self.key.text() }
    }
}

/// # Safety
/// `start` must point at `length` bytes of padded UTF-8 that live for `'a`.
#[inline(always)]
pub(crate) unsafe fn key_at<'a>(start: *const u8, length: usize) -> Value<'a> {
    // SAFETY: both words lie in the text or its padding.
    unsafe {
        let (head, tail) = (head_at(start, length), head_at(start.add(length.saturating_sub(8)), length));
        let mixed = (head ^ tail.rotate_left(KEY_ROTATION)).wrapping_mul(KEY_MULTIPLIER);
        Value::pointing(Tag::Key, start, length, (mixed >> (32 + Tag::BITS)) as usize)
    }
}

#[inline]
pub(crate) fn same_key(left: Value<'_>, right: Value<'_>) -> bool {
    let ([start, meta], [other_start, other_meta]) = (left.words(), right.words());
    // SAFETY: both are keys, which are padded, and equal words mean equal lengths.
    meta == other_meta
        && (start == other_start || unsafe { same_bytes(left.pointer(), right.pointer(), left.length()) })
}

impl Value<'_> {
    /// One of 64 bits, by a key's fingerprint. Keys with different bits differ.
    #[inline(always)]
    pub(crate) fn filter_bit(self) -> u64 {
        1 << (self.place() >> (32 - Tag::BITS - 6))
    }
}

fn table_length(capacity: usize) -> usize {
    if capacity > SMALL { (2 * capacity).next_power_of_two() } else { 0 }
}

/// The members of a value that is known to be a built object.
#[derive(Clone, Copy)]
pub(crate) struct Built<'a>(Value<'a>);

impl<'a> Built<'a> {
    #[inline]
    pub(crate) fn of(value: Value<'a>) -> Option<Self> {
        value.is(const { Kinds::of(&[Tag::Object, Tag::DraftObject]) }).then_some(Self(value))
    }

    /// An empty draft.
    #[inline]
    pub(crate) fn with_capacity(heap: &'a Heap, capacity: usize) -> Self {
        let table = table_length(capacity);
        let start = heap.allocate::<u8>(capacity * size_of::<Member>() + table * size_of::<u32>());
        // SAFETY: there is room for the members and the table, which starts empty.
        unsafe {
            if table > 0 {
                ptr::write_bytes(start.cast::<Member>().add(capacity).cast::<u32>(), 0, table);
            }
            Self(Value::pointing(Tag::DraftObject, start, 0, capacity))
        }
    }

    #[inline]
    pub(crate) fn value(self) -> Value<'a> {
        self.0
    }

    #[inline]
    pub(crate) fn members(self) -> &'a [Member<'a>] {
        // SAFETY: a built object points at `length` members.
        unsafe { slice::from_raw_parts(self.0.pointer(), self.0.length()) }
    }

    #[inline(always)]
    pub(crate) fn position(self, key: Value<'_>) -> Option<usize> {
        if self.0.place() <= SMALL {
            return self.members().iter().position(|member| same_key(member.key, key));
        }
        self.probe(key).ok()
    }

    /// Whether a member has the length and the fingerprint of `key`.
    #[inline(always)]
    pub(crate) fn may_have(self, key: Value<'_>) -> bool {
        self.members().iter().any(|member| member.key.words()[1] == key.words()[1])
    }

    #[inline(always)]
    fn get(self, key: Value<'_>) -> Value<'a> {
        self.position(key).map_or(Value::ABSENT, |position| self.members()[position].value)
    }

    #[inline(always)]
    fn pick(self, names: Self, found: &mut [Value<'a>]) {
        names.members().iter().zip(found).for_each(|(name, found)| *found = self.get(name.key));
    }

    /// The position of `key`, or else the free table entry where it belongs. Entries hold a position plus one.
    fn probe(self, key: Value<'_>) -> Result<usize, *mut u32> {
        let capacity = self.0.place();
        // SAFETY: the table follows the members, is at most half full, and `key` is a key.
        unsafe {
            let table = self.0.pointer::<Member>().add(capacity).cast::<u32>();
            let mut at = HASHER.hash_one(key.text()) as usize;
            loop {
                let entry = table.add(at & (table_length(capacity) - 1));
                let position = (*entry as usize).wrapping_sub(1);
                match self.members().get(position) {
                    Some(member) if same_key(member.key, key) => return Ok(position),
                    Some(_) => at = at.wrapping_add(1),
                    None => return Err(entry),
                }
            }
        }
    }

    /// A draft with these members and room for `spare` more.
    pub(crate) fn copy(heap: &'a Heap, members: &[Member<'a>], spare: usize) -> Self {
        let capacity = members.len() + spare;
        let mut copy =
            Self::with_capacity(heap, if capacity > SMALL { capacity.max(2 * SMALL) } else { capacity });
        // SAFETY: the draft is new and has room, and the keys are distinct.
        unsafe {
            if capacity <= SMALL {
                ptr::copy_nonoverlapping(members.as_ptr(), copy.0.pointer(), members.len());
                return Self::small(copy.0.pointer(), members.len(), capacity);
            }
            members.iter().for_each(|member| copy.push(heap, *member));
        }
        copy
    }

    /// # Safety
    /// `start` must have room for `capacity` members, at most [`SMALL`], and hold `length` with distinct keys.
    #[inline]
    pub(crate) unsafe fn small(start: *mut Member<'a>, length: usize, capacity: usize) -> Self {
        // SAFETY: the caller's promise.
        Self(unsafe { Value::pointing(Tag::DraftObject, start, length, capacity) })
    }

    /// # Safety
    /// This must be a draft with no borrowed members, and must lack the key.
    #[inline(always)]
    pub(crate) unsafe fn push(&mut self, heap: &'a Heap, member: Member<'a>) {
        let length = self.0.length();
        if length == self.0.place() || self.0.place() > SMALL {
            *self = self.ready_for(heap, member.key);
        }
        // SAFETY: there is room for one more, and the caller owns the draft.
        unsafe {
            self.0.pointer::<Member>().add(length).write(member);
            self.0 = self.0.one_longer();
        }
    }

    /// The draft with room for one more member, and with its key in the table if there is one.
    #[inline(never)]
    fn ready_for(self, heap: &'a Heap, key: Value<'a>) -> Self {
        let length = self.0.length();
        let ready =
            if length == self.0.place() { Self::copy(heap, self.members(), length.max(4)) } else { self };
        if ready.0.place() > SMALL
            && let Err(entry) = ready.probe(key)
        {
            // SAFETY: the entry is in the draft's table.
            unsafe { *entry = length as u32 + 1 };
        }
        ready
    }

    /// Where the value of `key` is kept; a new member is absent until the caller fills it.
    ///
    /// # Safety
    /// This must be a draft with no borrowed members.
    #[inline(always)]
    pub(crate) unsafe fn slot(&mut self, heap: &'a Heap, key: Value<'a>) -> *mut Value<'a> {
        // SAFETY: the caller's promise; the position is below the length.
        unsafe {
            let (length, member) = (self.0.length(), Member { key, value: Value::ABSENT });
            let position = if self.0.place() > SMALL && length < self.0.place() {
                // One search finds the member or the table entry for it.
                self.probe(key).unwrap_or_else(|entry| {
                    *entry = length as u32 + 1;
                    self.0.pointer::<Member>().add(length).write(member);
                    self.0 = self.0.one_longer();
                    length
                })
            } else {
                self.position(key).unwrap_or_else(|| {
                    self.push(heap, member);
                    length
                })
            };
            &raw mut (*self.0.pointer::<Member>().add(position)).value
        }
    }
}

impl Heap {
    /// A string as a member's key.
    #[inline(always)]
    pub(crate) fn key<'a>(&'a self, value: Value<'a>) -> Option<Value<'a>> {
        if value.tag() == Tag::Key {
            return Some(value);
        }
        value.is(Kinds::STRING).then(|| {
            let text = self.decoded(value);
            // SAFETY: a decoded string is padded UTF-8.
            unsafe { key_at(text.pointer(), text.length()) }
        })
    }

    /// Copies `text` into the record's memory, as a member's key.
    pub fn name(&self, text: &str) -> Value<'_> {
        self.key(self.string(text)).expect("it is a string")
    }

    /// The members of an object. Of repeated keys, the last value stands in the first position.
    #[inline]
    pub fn members<'a>(&'a self, value: Value<'a>) -> Option<&'a [Member<'a>]> {
        self.built(value).map(Built::members)
    }

    /// The member that the string `key` names; absent if there is none, or no object.
    #[inline]
    pub fn member<'a>(&'a self, object: Value<'a>, key: Value<'a>) -> Value<'a> {
        let Some(wanted) = self.key(key) else { return Value::ABSENT };
        let mut found = Value::ABSENT;
        let visit = |entry: Entry<'a>| {
            if let Some(value) = entry.value_named(wanted) {
                found = value;
            }
        };
        if self.visit_small_object(object, visit) {
            return found;
        }
        self.built(object).map_or(Value::ABSENT, |object| object.get(wanted))
    }

    /// Looks up every key of `names`, a built object, in one pass. `found` must start absent.
    #[inline]
    pub fn pick<'a>(&'a self, object: Value<'a>, names: Value<'a>, found: &mut [Value<'a>]) {
        let Some(names) = Built::of(names) else { return };
        match Built::of(object) {
            Some(object) => object.pick(names, found),
            None => self.pick_spelled(object, names, found),
        }
    }

    /// Out of line, so that a pick from a built object saves few registers.
    #[inline(never)]
    fn pick_spelled<'a>(&'a self, object: Value<'a>, names: Built<'a>, found: &mut [Value<'a>]) {
        let visit = |entry: Entry<'a>| {
            let member = entry.member();
            if let Some(position) = names.position(member.key) {
                found[position] = member.value;
            }
        };
        if !self.visit_small_object(object, visit)
            && let Some(object) = self.built(object)
        {
            object.pick(names, found);
        }
    }

    /// Looks for a repeated key in a spelled object without escaped ones, whose keys differ before `position`.
    pub(crate) fn repetition<'a>(&'a self, object: Value<'a>, key: Value<'a>, position: usize) -> Repetition {
        if position > SMALL / 2 {
            let are_distinct = self.expanded(object).length() == self.entries(object).count();
            return if are_distinct { Repetition::Nowhere } else { Repetition::Found };
        }
        let is_new = self.entries(object).take(position).all(|entry| entry.value_named(key).is_none());
        if is_new { Repetition::NotYet } else { Repetition::Found }
    }

    #[inline]
    fn built<'a>(&'a self, object: Value<'a>) -> Option<Built<'a>> {
        object.is(Kinds::OBJECT).then(|| Built::of(self.expanded(object))).flatten()
    }
}
