//! The contract between generated code and the runtime: field offsets, and the helpers that are not builtins.
//!
//! Generated code holds no address. It gets the [`State`] and a table of words with its imports and constants.

use std::mem::offset_of;
use std::slice;

use crate::builtins::{Builtin, enter};
pub use crate::object::{KEY_MULTIPLIER, KEY_ROTATION, Repetition, SMALL};
use crate::scan::Token;
use crate::writer::Writer;
use crate::{Constant, Document, Fault, Heap, State, Status, Tag, Value};

pub type Entry = unsafe extern "C" fn(*mut State, table: *const u64) -> Status;

/// Offsets into the [`State`], which starts with its heap.
pub mod offset {
    use super::{State, Token, offset_of};

    pub const ARENA_CURSOR: i32 = offset_of!(State, heap.arena.cursor) as i32;
    pub const ARENA_END: i32 = offset_of!(State, heap.arena.end) as i32;
    pub const FUEL: i32 = offset_of!(State, heap.fuel) as i32;
    pub const DEPTH: i32 = offset_of!(State, heap.depth) as i32;
    pub const TEXT: i32 = offset_of!(State, heap.text) as i32;
    pub const TEXT_LENGTH: i32 = offset_of!(State, heap.text_length) as i32;
    pub const TOKENS: i32 = offset_of!(State, heap.tokens) as i32;
    pub const WALKABLE_OBJECT: i32 = offset_of!(State, heap.walkable_object) as i32;
    pub const TAG_BY_FIRST_BYTE: i32 = offset_of!(State, heap.tag_by_first_byte) as i32;
    pub const OUTPUT_CURSOR: i32 = offset_of!(State, writer.cursor) as i32;
    pub const OUTPUT_END: i32 = offset_of!(State, writer.end) as i32;
    pub const OPEN_TEXT: i32 = offset_of!(State, writer.open_text) as i32;
    pub const HAS_MADE_TEXT: i32 = offset_of!(State, heap.has_made_text) as i32;
    pub const TABLE: i32 = offset_of!(State, table) as i32;
    pub const INPUT: i32 = offset_of!(State, input) as i32;
    pub const CONTEXT: i32 = offset_of!(State, context) as i32;

    /// Offsets into a token of the index.
    pub const TOKEN_POSITION: i32 = offset_of!(Token, position) as i32;
    pub const TOKEN_SKIP: i32 = offset_of!(Token, skip) as i32;
}

const _: () = assert!(offset_of!(State, heap) == 0 && size_of::<Value>() == 16 && size_of::<Token>() == 8);

/// A function that generated code calls. Each takes the state, then words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Import {
    /// `(arguments, count) -> value`, which may be failed.
    Builtin(&'static Builtin),
    /// `(bytes) -> address`, which is null if the record has failed.
    Allocate,
    /// `(object, names, slots)`
    Pick,
    /// `(spelled number) -> value`: an integer, or a float that may be infinite.
    Number,
    /// `(spelled string) -> value`: a plain string.
    Decode,
    /// `(string) -> value`: a key.
    Key,
    /// `(spelled object) -> value`: a built one.
    Expand,
    /// `(spelled object, key, its position) -> repetition`
    Repetition,
    /// `(texts, value) -> value`, which may be failed. `texts` is an array of the text before the value and the
    /// text after it, or of one text to print alone.
    Print,
    /// The same, for what is between the quotes of a string.
    PrintContent,
    /// `(output)`
    Route,
}

impl Import {
    fn address(self) -> *const () {
        match self {
            Self::Builtin(builtin) => builtin.native as *const (),
            Self::Allocate => allocate as *const (),
            Self::Pick => pick as *const (),
            Self::Number => number as *const (),
            Self::Decode => decode as *const (),
            Self::Key => key as *const (),
            Self::Expand => expand as *const (),
            Self::Repetition => repetition as *const (),
            Self::Print => print as *const (),
            Self::PrintContent => print_content as *const (),
            Self::Route => route as *const (),
        }
    }
}

/// Two words of a program's table.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Link {
    Import(Import),
    Constant(Constant),
}

/// A program's links, resolved for this process.
pub struct Table {
    words: Vec<[u64; 2]>,
    /// Keep alive what the words point at.
    _links: Vec<Link>,
    _values: Document,
}

impl Table {
    pub fn load(links: Vec<Link>) -> Self {
        let mut words = Vec::with_capacity(links.len());
        let Ok(values) = Document::build::<std::convert::Infallible>(|heap| {
            words.extend(links.iter().map(|link| match link {
                Link::Import(import) => [import.address().expose_provenance() as u64, 0],
                // SAFETY: the table keeps the links.
                Link::Constant(constant) => unsafe { constant.to_unbound_value(heap) }.words(),
            }));
            Ok(Value::ABSENT)
        });
        Self { words, _links: links, _values: values }
    }

    pub fn as_ptr(&self) -> *const u64 {
        self.words.as_ptr().cast()
    }

    /// The value of the link at `position`, if that is a constant.
    #[inline]
    pub fn constant(&self, position: usize) -> Value<'_> {
        match self.words[position] {
            [_, 0] => Value::ABSENT,
            // SAFETY: these are the words of a value that the table keeps alive.
            words => unsafe { std::mem::transmute::<[u64; 2], Value<'_>>(words) },
        }
    }
}

extern "C" fn allocate(heap: &Heap, bytes: usize) -> *mut u8 {
    heap.catching(|| heap.allocate(bytes)).unwrap_or_default()
}

/// # Safety
/// `slots` must point at one absent value for each of `names`.
unsafe extern "C" fn pick<'a>(heap: &'a Heap, object: Value<'a>, names: Value<'a>, slots: *mut Value<'a>) {
    // SAFETY: generated code has one slot for each name, and has marked them absent.
    let slots = unsafe { slice::from_raw_parts_mut(slots, names.length()) };
    // Without memory the slots stay absent, and the record fails at the next check of its fuel.
    _ = heap.catching(|| heap.pick(object, names, slots));
}

extern "C" fn number<'a>(_: &'a Heap, value: Value<'a>) -> Value<'a> {
    value.number().map_or(value, Value::unchecked_number)
}

extern "C" fn decode<'a>(heap: &'a Heap, string: Value<'a>) -> Value<'a> {
    or_empty(heap, Tag::String, || heap.decoded(string))
}

extern "C" fn key<'a>(heap: &'a Heap, string: Value<'a>) -> Value<'a> {
    or_empty(heap, Tag::Key, || heap.key(string).unwrap_or(string))
}

extern "C" fn expand<'a>(heap: &'a Heap, object: Value<'a>) -> Value<'a> {
    or_empty(heap, Tag::Object, || heap.expanded(object))
}

/// Without memory the code goes on with an empty value, and the record fails at the next check of its fuel.
#[inline(always)]
fn or_empty<'a>(heap: &'a Heap, tag: Tag, make: impl FnOnce() -> Value<'a>) -> Value<'a> {
    // SAFETY: the value is empty, and the arena is padded and aligned.
    heap.catching(make).unwrap_or_else(|_| unsafe { Value::pointing(tag, heap.arena.cursor.get(), 0, 0) })
}

extern "C" fn repetition<'a>(
    heap: &'a Heap,
    object: Value<'a>,
    key: Value<'a>,
    position: usize,
) -> Repetition {
    heap.catching(|| heap.repetition(object, key, position)).unwrap_or(Repetition::Nowhere)
}

extern "C" fn print<'a>(state: &'a mut State, texts: Value<'a>, value: Value<'a>) -> Value<'a> {
    print_between(state, texts, |writer, heap| writer.value(heap, value))
}

extern "C" fn print_content<'a>(state: &'a mut State, texts: Value<'a>, value: Value<'a>) -> Value<'a> {
    print_between(state, texts, |writer, heap| writer.content(heap, value))
}

#[inline(always)]
fn print_between<'a>(
    state: &'a mut State,
    texts: Value<'a>,
    middle: impl FnOnce(&mut Writer, &'a Heap) -> Result<(), Fault>,
) -> Value<'a> {
    let State { heap, writer, .. } = state;
    let heap = &*heap;
    enter(heap, || {
        let texts = heap.elements(texts).unwrap_or_default();
        writer.raw(heap, texts[0])?;
        if let Some(after) = texts.get(1) {
            middle(writer, heap)?;
            writer.raw(heap, *after)?;
        }
        Ok(Value::ABSENT)
    })
}

extern "C" fn route(state: &mut State, output: usize) {
    state.split().route(output as u32);
}
