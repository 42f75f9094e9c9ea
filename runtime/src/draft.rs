//! Drafts: containers that one writer owns and changes in place.
//!
//! A write to any other container first makes a shallow copy, so sealed values can be shared freely. Nothing below
//! a sealed container is a draft.

use std::ptr;

use crate::object::Built;
use crate::{Fault, Heap, Kinds, Limits, Member, Tag, Value};

/// What a write does with the slot at the end of its path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum WriteMode {
    Set,
    /// Sets a slot that is missing or null.
    Fill,
    /// Fills the slot; else appends to the array in it; else pairs the old value and the new.
    Collide,
}

impl WriteMode {
    pub const ALL: [Self; 3] = [Self::Set, Self::Fill, Self::Collide];
}

/// The segment of a path that stands for a new last element.
const APPEND: Kinds = Kinds::TRUE;

pub struct ArrayBuilder<'a> {
    heap: &'a Heap,
    draft: Value<'a>,
}

impl<'a> ArrayBuilder<'a> {
    #[inline]
    pub fn new(heap: &'a Heap) -> Self {
        Self::with_capacity(heap, 4)
    }

    #[inline]
    pub fn with_capacity(heap: &'a Heap, capacity: usize) -> Self {
        let capacity = capacity.min(Value::PLACES - 1);
        Self {
            heap,
            // SAFETY: the array is empty and has this capacity.
            draft: unsafe { Value::pointing(Tag::DraftArray, heap.allocate::<Value>(capacity), 0, capacity) },
        }
    }

    fn copy(heap: &'a Heap, elements: &[Value<'a>], spare: usize) -> Self {
        let Self { draft, .. } = Self::with_capacity(heap, elements.len() + spare);
        // SAFETY: no array is longer than the largest capacity.
        let draft = unsafe {
            ptr::copy_nonoverlapping(elements.as_ptr(), draft.pointer(), elements.len());
            Value::pointing(Tag::DraftArray, draft.pointer::<Value>(), elements.len(), draft.place())
        };
        Self { heap, draft }
    }

    /// Absent is stored as null.
    #[inline(always)]
    pub fn push(&mut self, value: Value<'a>) {
        let length = self.draft.length();
        if length == self.draft.place() {
            let Some(grown) = Self::grown(self.heap, self.draft) else { return };
            self.draft = grown;
        }
        // SAFETY: there is room for one more, and the builder owns the draft.
        unsafe {
            self.draft.pointer::<Value>().add(length).write(if value.is_absent() {
                Value::NULL
            } else {
                value
            });
            self.draft = self.draft.one_longer();
        }
    }

    /// At the largest capacity the memory budget is spent too, so the record fails.
    #[cold]
    fn grown(heap: &'a Heap, draft: Value<'a>) -> Option<Value<'a>> {
        let elements = heap.elements(draft).filter(|elements| elements.len() < Value::PLACES - 1)?;
        Some(Self::copy(heap, elements, elements.len().max(8)).draft)
    }

    pub(crate) fn draft(self) -> Value<'a> {
        self.draft
    }

    /// The draft with room for just `spare` more. It must be the arena's latest allocation.
    #[inline]
    pub(crate) fn shrunk(self, spare: usize) -> Value<'a> {
        let (start, length) = (self.draft.pointer::<Value>(), self.draft.length());
        let capacity = self.draft.place().min(length + spare);
        self.heap.arena.give_back(start.wrapping_add(capacity).cast());
        // SAFETY: only the capacity changes.
        unsafe { Value::pointing(Tag::DraftArray, start, length, capacity) }
    }

    #[inline]
    pub fn finish(self) -> Value<'a> {
        self.draft.finished()
    }
}

pub struct ObjectBuilder<'a> {
    heap: &'a Heap,
    draft: Built<'a>,
}

impl<'a> ObjectBuilder<'a> {
    #[inline]
    pub fn new(heap: &'a Heap) -> Self {
        Self::with_capacity(heap, 4)
    }

    #[inline]
    pub fn with_capacity(heap: &'a Heap, capacity: usize) -> Self {
        Self { heap, draft: Built::with_capacity(heap, capacity) }
    }

    /// A repeated key keeps its position. Does nothing if `value` is absent or `key` is no string.
    #[inline]
    pub fn insert(&mut self, key: Value<'a>, value: Value<'a>) {
        if let Some(key) = self.heap.key(key).filter(|_| !value.is_absent()) {
            // SAFETY: the builder owns the draft.
            unsafe { *self.draft.slot(self.heap, key) = value };
        }
    }

    /// Like [`insert`](Self::insert), for a caller who knows that the key is new.
    #[inline(always)]
    pub fn append(&mut self, key: Value<'a>, value: Value<'a>) {
        if key.tag() == Tag::Key && !value.is_absent() {
            // SAFETY: the builder owns the draft. A repeated key would only be a wrong result.
            unsafe { self.draft.push(self.heap, Member { key, value }) };
        }
    }

    pub fn get(&self, key: Value<'a>) -> Value<'a> {
        self.heap.member(self.draft.value(), key)
    }

    #[inline]
    pub fn finish(self) -> Value<'a> {
        self.draft.value().finished()
    }
}

impl Value<'_> {
    /// Seals this container alone.
    #[inline]
    pub(crate) fn finished(self) -> Self {
        // SAFETY: drafts are stored as sealed containers are.
        unsafe {
            match self.tag() {
                Tag::DraftArray => self.with_tag(Tag::Array),
                Tag::DraftObject => self.with_tag(Tag::Object),
                _ => self,
            }
        }
    }
}

impl Heap {
    /// An array of `values`; absent ones become null.
    #[inline]
    pub fn array<'a>(&'a self, values: impl IntoIterator<Item = Value<'a>>) -> Value<'a> {
        let values = values.into_iter();
        let mut array = ArrayBuilder::with_capacity(self, values.size_hint().0);
        values.for_each(|value| array.push(value));
        array.finish()
    }

    /// An array that keeps absent values. It is for a program's own bookkeeping, and must never be printed.
    pub fn tuple<'a>(&'a self, values: &[Value<'a>]) -> Value<'a> {
        ArrayBuilder::copy(self, values, 0).finish()
    }

    /// Puts `value` at `path` below `target` and returns the new target.
    ///
    /// A segment is a string (a member), a computed integer (an element) or `true` (a new last element). An absent
    /// value, or any other segment, skips the write. Missing and null slots on the way become containers, arrays
    /// are padded with null, and a slot of the wrong kind drops the write.
    ///
    /// # Safety
    /// No slice of a draft within `target` may be in use.
    #[inline(always)]
    pub unsafe fn write<'a>(
        &'a self,
        mut target: Value<'a>,
        path: &[Value<'a>],
        mode: WriteMode,
        value: Value<'a>,
    ) -> Result<Value<'a>, Fault> {
        let usable =
            |segment: &Value| segment.is(Kinds::STRING | APPEND) || segment.index().is_some_and(|i| i >= 0);
        if value.is_absent() || !path.iter().all(usable) {
            return Ok(target);
        }
        let mut slot = &raw mut target;
        // SAFETY: `slot` points at `target`, or into a draft that it owns.
        unsafe {
            for &segment in path {
                slot = match self.key(segment) {
                    Some(key) => self.member_slot(slot, key),
                    None => self.element_slot(slot, segment.index())?,
                };
                if slot.is_null() {
                    return Ok(target);
                }
            }
            if mode == WriteMode::Set || (*slot).is(Kinds::NULLISH) {
                *slot = value;
            } else if mode == WriteMode::Collide {
                if !(*slot).is(Kinds::ARRAY) {
                    *slot = ArrayBuilder::copy(self, &[*slot], 3).draft;
                }
                *self.element_slot(slot, None)? = value;
            }
        }
        Ok(target)
    }

    /// Null if `slot` holds something other than an object.
    ///
    /// # Safety
    /// `slot` must be writable, and no slice of a draft in it may be in use.
    #[inline(always)]
    unsafe fn member_slot<'a>(&'a self, slot: *mut Value<'a>, key: Value<'a>) -> *mut Value<'a> {
        // SAFETY: as for `write`.
        unsafe {
            if (*slot).tag() != Tag::DraftObject {
                *slot = self.drafted(*slot, Kinds::OBJECT);
            }
            let Some(mut object) = Built::of(*slot) else { return ptr::null_mut() };
            let inner = object.slot(self, key);
            *slot = object.value();
            inner
        }
    }

    /// Null if `slot` holds something other than an array.
    ///
    /// # Safety
    /// As for `member_slot`.
    #[inline(always)]
    unsafe fn element_slot<'a>(
        &'a self,
        slot: *mut Value<'a>,
        index: Option<i64>,
    ) -> Result<*mut Value<'a>, Fault> {
        // SAFETY: as for `write`; the array is padded to include the index.
        unsafe {
            if (*slot).tag() != Tag::DraftArray {
                *slot = self.drafted(*slot, Kinds::ARRAY);
                if (*slot).tag() != Tag::DraftArray {
                    return Ok(ptr::null_mut());
                }
            }
            let length = (*slot).length();
            let index = index.map_or(length, |index| index as usize);
            if index == length && length < (*slot).place() {
                (*slot).pointer::<Value>().add(index).write(Value::NULL);
                *slot = (*slot).one_longer();
            } else if index >= length {
                if index - length > 64 || index >= Value::PLACES - 1 {
                    self.check_padding(index, length)?;
                }
                let mut array = ArrayBuilder { heap: self, draft: *slot };
                (length..=index).for_each(|_| array.push(Value::NULL));
                *slot = array.draft;
            }
            Ok((*slot).pointer::<Value>().add(index))
        }
    }

    #[cold]
    fn check_padding(&self, index: usize, length: usize) -> Result<(), Fault> {
        if index - length > Limits::GAP {
            return Err(Fault::limit(format!(
                "index {index} leaves a gap past the limit of {} nulls",
                Limits::GAP
            )));
        }
        self.reserve(4 * index * size_of::<Value>())
    }

    /// A draft to stand in for `value`, if that is missing, null or of the `wanted` kind.
    fn drafted<'a>(&'a self, value: Value<'a>, wanted: Kinds) -> Value<'a> {
        const SPARE: usize = 2;
        if value.is(Kinds::NULLISH) {
            let array = wanted == Kinds::ARRAY;
            if array { ArrayBuilder::new(self).draft } else { Built::with_capacity(self, 8).value() }
        } else if !value.is(wanted) {
            value
        } else if value.is(Kinds::SPELLED) {
            self.expand(value, SPARE)
        } else if let Some(object) = Built::of(value) {
            Built::copy(self, object.members(), SPARE).value()
        } else {
            ArrayBuilder::copy(self, self.elements(value).unwrap_or_default(), SPARE).draft
        }
    }

    /// An object without the member `key`, as a draft; any other value as it is.
    pub fn remove<'a>(&'a self, target: Value<'a>, key: Value<'a>) -> Value<'a> {
        let (Some(key), true) = (self.key(key), target.is(Kinds::OBJECT)) else { return target };
        let draft = if target.is(Kinds::DRAFT) { target } else { self.drafted(target, Kinds::OBJECT) };
        let found = Built::of(draft).and_then(|object| Some((object.members(), object.position(key)?)));
        let Some((members, position)) = found else { return draft };
        let mut rest = Built::copy(self, &members[..position], members.len() - position);
        // SAFETY: the draft is new, and the keys are distinct.
        members[position + 1..].iter().for_each(|member| unsafe { rest.push(self, *member) });
        rest.value()
    }

    /// Makes a draft and every draft within it immutable: in place, or in a copy if its owner will write on.
    ///
    /// # Safety
    /// No slice of a draft within `value` may be in use.
    pub unsafe fn seal<'a>(&'a self, value: Value<'a>, copy: bool) -> Result<Value<'a>, Fault> {
        if !value.is(Kinds::DRAFT) {
            return Ok(value);
        }
        let is_object = value.is(Kinds::OBJECT);
        let value = if copy {
            self.drafted(value, if is_object { Kinds::OBJECT } else { Kinds::ARRAY })
        } else {
            value
        };
        self.descend(|| {
            for position in 0..value.length() {
                // SAFETY: the position is below the length, and the caller owns the draft.
                unsafe {
                    let slot = match is_object {
                        true => &raw mut (*value.pointer::<Member>().add(position)).value,
                        false => value.pointer::<Value>().add(position),
                    };
                    if (*slot).is(Kinds::DRAFT) {
                        *slot = self.seal(*slot, copy)?;
                    }
                }
            }
            Ok(value.finished())
        })
    }
}
