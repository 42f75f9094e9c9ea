//! Looks inside spelled containers, which stay spans of the record until then.
//!
//! A small container is walked through the index each time. A large one is expanded into a built container once
//! and remembered, so repeated lookups stay linear.

use std::marker::PhantomData;
use std::slice;

use crate::object::{Built, SMALL, key_at};
use crate::scan::Token;
use crate::wide::{first_of, same_bytes};
use crate::{ArrayBuilder, Heap, Kinds, Member, Tag, Value};

/// The text of one element, or of one `"key":value`.
#[derive(Clone, Copy)]
pub(crate) struct Entry<'a> {
    start: *const u8,
    end: *const u8,
    /// The token that opens the value, if it is a container.
    place: usize,
    record: PhantomData<&'a ()>,
}

impl<'a> Entry<'a> {
    #[inline]
    pub(crate) fn end(self) -> *const u8 {
        self.end
    }

    /// The value that starts `offset` bytes in.
    #[inline]
    pub(crate) fn value(self, offset: usize) -> Value<'a> {
        // SAFETY: the scanner validated the text, and callers skip exactly the key.
        unsafe {
            let start = self.start.add(offset);
            let tag = Tag::BY_FIRST_BYTE[usize::from(*start)];
            Value::pointing(tag, start, self.end.offset_from_unsigned(start), self.place)
        }
    }

    /// For a key without escapes.
    #[inline(always)]
    pub(crate) fn member(self) -> Member<'a> {
        // SAFETY: a member starts with a quoted key, so the search ends within the text.
        unsafe {
            let name = self.start.add(1);
            let length = first_of(name, usize::MAX, [b'"'], 0);
            Member { key: key_at(name, length), value: self.value(length + 3) }
        }
    }

    /// The value, if this member's key, which has no escapes, is `key`.
    #[inline]
    pub(crate) fn value_named(self, key: Value<'_>) -> Option<Value<'a>> {
        // SAFETY: the member is longer than the key, and both are padded.
        let matches = unsafe {
            self.end.offset_from_unsigned(self.start) > key.length() + 3
                && same_bytes(self.start.add(1), key.pointer(), key.length())
        };
        // A key with a quote in it could match across the closing one.
        matches.then(|| self.member()).filter(|member| member.key.length() == key.length()).map(|m| m.value)
    }

    pub(crate) fn escaped_member(self, heap: &'a Heap) -> Member<'a> {
        // SAFETY: a member starts with a valid string, so the search ends within the text.
        unsafe {
            let mut length = 1;
            while *self.start.add(length) != b'"' {
                length += if *self.start.add(length) == b'\\' { 2 } else { 1 };
            }
            let name = heap.decoded(Value::pointing(Tag::SpelledString, self.start, length + 1, 0));
            Member { key: key_at(name.pointer(), name.length()), value: self.value(length + 2) }
        }
    }
}

/// Follows the chain of tokens from an opening bracket, through its commas, to its closer.
#[derive(Clone)]
pub(crate) struct Entries<'a> {
    text: *const u8,
    tokens: *const Token,
    place: usize,
    cursor: *const u8,
    closer: *const u8,
    record: PhantomData<&'a ()>,
}

impl<'a> Entries<'a> {
    /// # Safety
    /// `container` must be a spelled container of the document with this `text` and these `tokens`.
    #[inline]
    pub(crate) unsafe fn new(text: *const u8, tokens: *const Token, container: Value<'a>) -> Self {
        let opener = container.pointer::<u8>().cast_const();
        let (cursor, closer) = (opener.wrapping_add(1), opener.wrapping_add(container.length() - 1));
        Self { text, tokens, place: container.place(), cursor, closer, record: PhantomData }
    }
}

impl<'a> Iterator for Entries<'a> {
    type Item = Entry<'a>;

    #[inline]
    fn next(&mut self) -> Option<Entry<'a>> {
        (self.cursor < self.closer).then(|| {
            // SAFETY: every token before the closer links to the next of its container.
            let (next, end) = unsafe {
                let next = self.place + 1 + (*self.tokens.add(self.place)).skip as usize;
                (next, self.text.add((*self.tokens.add(next)).position as usize))
            };
            let entry = Entry { start: self.cursor, end, place: self.place + 1, record: PhantomData };
            (self.place, self.cursor) = (next, end.wrapping_add(1));
            entry
        })
    }
}

impl Heap {
    /// `container` must be spelled.
    #[inline]
    pub(crate) fn entries<'a>(&'a self, container: Value<'a>) -> Entries<'a> {
        // SAFETY: only the current record has spelled containers.
        unsafe { Entries::new(self.text, self.tokens, container) }
    }

    /// Visits the members of a spelled object, repeated keys too. Returns false, perhaps after some visits, if
    /// the value is anything else or is better expanded.
    #[inline]
    pub(crate) fn visit_small_object<'a>(&'a self, object: Value<'a>, visit: impl FnMut(Entry<'a>)) -> bool {
        if object.tag() as u64 != self.walkable_object || self.remembered(object).is_some() {
            return false;
        }
        let mut entries = self.entries(object);
        entries.by_ref().take(SMALL).for_each(visit);
        entries.next().is_none()
    }

    /// What a spelled value was turned into, if that took long.
    #[inline]
    pub(crate) fn remembered<'a>(&'a self, spelled: Value<'a>) -> Option<Value<'a>> {
        let expansions = self.expansions.borrow();
        if expansions.is_empty() { None } else { expansions.get(&spelled.pointer::<u8>().addr()).copied() }
    }

    #[inline(never)]
    pub(crate) fn remember<'a>(&'a self, spelled: Value<'a>, built: Value<'a>) {
        // SAFETY: the map is cleared together with the arena.
        let built = unsafe { std::mem::transmute::<Value<'a>, Value<'static>>(built) };
        crate::memory::granted(self.expansions.borrow_mut().try_reserve(1));
        self.expansions.borrow_mut().insert(spelled.pointer::<u8>().addr(), built);
    }

    /// A spelled container as a built one; any other value as it is.
    #[inline]
    pub fn expanded<'a>(&'a self, value: Value<'a>) -> Value<'a> {
        if value.is(Kinds::SPELLED & Kinds::CONTAINER) { self.expand_sealed(value) } else { value }
    }

    #[inline]
    fn expand_sealed<'a>(&'a self, container: Value<'a>) -> Value<'a> {
        if let Some(known) = self.remembered(container) {
            return known;
        }
        let built = self.expand(container, 0).finished();
        // An object that repeats its keys is long to walk, however few members it has.
        if built.length() > SMALL || container.length() > 1024 && self.entries(container).nth(SMALL).is_some()
        {
            self.remember(container, built);
        }
        built
    }

    /// A new draft with the entries of a spelled container and, if it is a small object, room for `spare` more.
    #[inline]
    pub(crate) fn expand<'a>(&'a self, container: Value<'a>, spare: usize) -> Value<'a> {
        if container.is(Kinds::ARRAY) {
            self.expand_array(container, spare)
        } else {
            self.expand_object(container, spare)
        }
    }

    #[inline(never)]
    fn expand_array<'a>(&'a self, container: Value<'a>, spare: usize) -> Value<'a> {
        // An array has at most half as many elements as bytes, so a short one needs no counting.
        let bound = container.length() / 2;
        let count = if bound <= 16 * SMALL { bound } else { self.entries(container).count() };
        let mut array = ArrayBuilder::with_capacity(self, count + spare);
        self.entries(container).for_each(|entry| array.push(entry.value(0)));
        array.shrunk(spare)
    }

    #[inline(never)]
    fn expand_object<'a>(&'a self, container: Value<'a>, spare: usize) -> Value<'a> {
        let (mut entries, is_plain) =
            (self.entries(container), container.tag() as u64 == self.walkable_object);
        let (start, mut length, mut seen) = (self.allocate::<Member>(SMALL), 0, 0u64);
        // SAFETY: at most `SMALL` members are written, into the latest allocation, and a key whose bit is not yet in
        // `seen` is new.
        unsafe {
            while is_plain
                && length < SMALL
                && let Some(member) = entries.clone().next().map(Entry::member)
            {
                let bit = member.key.filter_bit();
                if seen & bit != 0 && Built::small(start, length, SMALL).may_have(member.key) {
                    break;
                }
                start.add(length).write(member);
                (length, seen) = (length + 1, seen | bit);
                entries.next();
            }
            let capacity = SMALL.min(length + spare);
            self.arena.give_back(start.add(capacity).cast());
            let object = Built::small(start, length, capacity);
            if entries.cursor < entries.closer {
                self.expand_rest(object, entries, is_plain)
            } else {
                object.value()
            }
        }
    }

    /// For an object that is large, or has escaped or repeated keys.
    ///
    /// # Safety
    /// `object` must be a draft with no borrowed members.
    #[cold]
    unsafe fn expand_rest<'a>(
        &'a self,
        mut object: Built<'a>,
        entries: Entries<'a>,
        is_plain: bool,
    ) -> Value<'a> {
        for member in entries.map(|entry| if is_plain { entry.member() } else { entry.escaped_member(self) })
        {
            // SAFETY: the caller's promise.
            unsafe { *object.slot(self, member.key) = member.value };
        }
        object.value()
    }

    #[inline]
    pub fn elements<'a>(&'a self, value: Value<'a>) -> Option<&'a [Value<'a>]> {
        value.is(Kinds::ARRAY).then(|| {
            let built = self.expanded(value);
            // SAFETY: a built array points at `length` values.
            unsafe { slice::from_raw_parts(built.pointer(), built.length()) }
        })
    }

    /// The element at `index`, counted from the end if negative; absent if there is none, or no array.
    #[inline]
    pub fn element<'a>(&'a self, array: Value<'a>, index: i64) -> Value<'a> {
        if array.tag() == Tag::SpelledArray && (0..SMALL as i64).contains(&index) {
            return self.entries(array).nth(index as usize).map_or(Value::ABSENT, |entry| entry.value(0));
        }
        let elements = self.elements(array).unwrap_or_default();
        let position = if index < 0 { index + elements.len() as i64 } else { index };
        elements.get(position as usize).copied().unwrap_or(Value::ABSENT)
    }

    /// The number of elements, or of distinct keys.
    #[inline]
    pub fn count<'a>(&'a self, value: Value<'a>) -> Option<usize> {
        if value.tag() == Tag::SpelledArray
            && let count @ ..=SMALL = self.entries(value).take(SMALL + 1).count()
        {
            return Some(count);
        }
        value.is(Kinds::CONTAINER).then(|| self.expanded(value).length())
    }

    /// The index or key, and the value, at `position` of a built container. Unlike a slice, this may be used
    /// between writes to a draft.
    #[inline]
    pub fn entry<'a>(&'a self, container: Value<'a>, position: usize) -> Option<(Value<'a>, Value<'a>)> {
        match Built::of(container) {
            Some(object) => object.members().get(position).map(|member| (member.key, member.value)),
            None => Some((Value::integer(position as i64), *self.elements(container)?.get(position)?)),
        }
    }
}
