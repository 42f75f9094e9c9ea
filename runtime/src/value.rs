//! The 16-byte value that both engines and all builtins share.
//!
//! ```text
//! payload  [ pointer, integer or double                                ]
//! meta     [ length: 32                  | place: 27          | tag: 5 ]
//! ```
//!
//! A *spelled* value points at its own compact JSON text, so copying it to the output is one `memcpy`. The place
//! is a spelled container's token in the scanner's index, a built container's capacity, or a key's fingerprint.
//! All text that a value points at is valid UTF-8 and is followed by [`PADDING`](crate::PADDING) readable bytes.

use std::fmt;
use std::marker::PhantomData;
use std::ops::{BitAnd, BitOr, Not};

use crate::Number;

/// How a value is stored. Programs observe only the [`Kinds`] that group these.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum Tag {
    Absent = 0,
    Null = 1,
    False = 2,
    True = 3,
    Integer = 4,
    /// A double that prints as JavaScript prints it: `3`, `1e21`.
    Float = 5,
    /// A double that prints as Java prints it: `3.0`, `1.0E21`.
    Double = 6,
    String = 7,
    /// A string that carries its fingerprint.
    Key = 8,
    Array = 9,
    Object = 10,
    DraftArray = 11,
    DraftObject = 12,
    /// A regex or another pattern, prepared when the program was loaded.
    Pattern = 13,
    /// What a builtin hands to generated code in place of a result.
    Failed = 14,
    SpelledNull = 17,
    SpelledFalse = 18,
    SpelledTrue = 19,
    SpelledNumber = 20,
    SpelledString = 21,
    SpelledArray = 22,
    SpelledObject = 23,
}

impl Tag {
    pub const BITS: u32 = 5;
    pub const MASK: u64 = (1 << Self::BITS) - 1;
    /// The bit that all spelled tags have.
    pub const SPELLED: u64 = 16;

    /// The tag of valid JSON text, by its first byte.
    pub(crate) const BY_FIRST_BYTE: [Tag; 256] = {
        let mut tags = [Tag::SpelledNumber; 256];
        tags[b'n' as usize] = Tag::SpelledNull;
        tags[b'f' as usize] = Tag::SpelledFalse;
        tags[b't' as usize] = Tag::SpelledTrue;
        tags[b'"' as usize] = Tag::SpelledString;
        tags[b'[' as usize] = Tag::SpelledArray;
        tags[b'{' as usize] = Tag::SpelledObject;
        tags
    };
}

/// A set of tags: what a test accepts, or what the compiler knows of a value.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Kinds(u32);

impl Kinds {
    pub const NONE: Self = Self(0);
    pub const ABSENT: Self = Self::of(&[Tag::Absent]);
    pub const NULL: Self = Self::of(&[Tag::Null, Tag::SpelledNull]);
    pub const FALSE: Self = Self::of(&[Tag::False, Tag::SpelledFalse]);
    pub const TRUE: Self = Self::of(&[Tag::True, Tag::SpelledTrue]);
    pub const BOOLEAN: Self = Self::FALSE.or(Self::TRUE);
    pub const NUMBER: Self = Self::of(&[Tag::Integer, Tag::Float, Tag::Double, Tag::SpelledNumber]);
    pub const STRING: Self = Self::of(&[Tag::String, Tag::Key, Tag::SpelledString]);
    pub const ARRAY: Self = Self::of(&[Tag::Array, Tag::DraftArray, Tag::SpelledArray]);
    pub const OBJECT: Self = Self::of(&[Tag::Object, Tag::DraftObject, Tag::SpelledObject]);
    pub const NULLISH: Self = Self::ABSENT.or(Self::NULL);
    /// Booleans, numbers and strings.
    pub const SCALAR: Self = Self::BOOLEAN.or(Self::NUMBER).or(Self::STRING);
    pub const CONTAINER: Self = Self::ARRAY.or(Self::OBJECT);
    pub const PRESENT: Self = Self::NULL.or(Self::SCALAR).or(Self::CONTAINER);
    pub const ANY: Self = Self::PRESENT.or(Self::ABSENT);

    /// A computed integer, such as an array index. A number from the input is never one.
    pub const INDEX: Self = Self::of(&[Tag::Integer]);
    /// A string that carries its fingerprint.
    pub const KEY: Self = Self::of(&[Tag::Key]);
    /// A computed boolean.
    pub const FLAG: Self = Self::of(&[Tag::False, Tag::True]);
    pub const DRAFT: Self = Self::of(&[Tag::DraftArray, Tag::DraftObject]);
    pub const SPELLED: Self = Self(Self::PRESENT.0 & !0 << Tag::SPELLED);
    /// Anything but a draft.
    pub const SEALED: Self = Self(Self::ANY.0 & !Self::DRAFT.0);

    pub const fn of(tags: &[Tag]) -> Self {
        match tags {
            [] => Self::NONE,
            [first, rest @ ..] => Self(1 << *first as u32).or(Self::of(rest)),
        }
    }

    pub const fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub const fn bits(self) -> u32 {
        self.0
    }

    pub const fn overlaps(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub const fn within(self, other: Self) -> bool {
        self.0 & !other.0 == 0
    }
}

impl BitOr for Kinds {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        self.or(other)
    }
}

impl BitAnd for Kinds {
    type Output = Self;
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Not for Kinds {
    type Output = Self;
    fn not(self) -> Self {
        Self(Self::ANY.0 & !self.0)
    }
}

impl fmt::Debug for Kinds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const NAMES: [(Kinds, &str); 12] = [
            (Kinds::PRESENT, "present"),
            (Kinds::ABSENT, "absent"),
            (Kinds::NULL, "null"),
            (Kinds::SCALAR, "scalar"),
            (Kinds::BOOLEAN, "boolean"),
            (Kinds::FALSE, "false"),
            (Kinds::TRUE, "true"),
            (Kinds::NUMBER, "number"),
            (Kinds::INDEX, "index"),
            (Kinds::STRING, "string"),
            (Kinds::ARRAY, "array"),
            (Kinds::OBJECT, "object"),
        ];
        let mut left = *self;
        let mut names = Vec::new();
        for (kinds, name) in NAMES {
            if kinds.within(left) {
                names.push(name.to_owned());
                left = left & !kinds;
            }
        }
        if left != Self::NONE {
            names.push(format!("{:#x}", left.0));
        }
        f.write_str(&names.join("|"))
    }
}

/// A JSON value, or the absence of one, that lives as long as the current record. A [`Heap`](crate::Heap) reads it.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Value<'a> {
    payload: u64,
    meta: u64,
    record: PhantomData<&'a ()>,
}

impl<'a> Value<'a> {
    pub const ABSENT: Self = Self::immediate(Tag::Absent, 0);
    pub const NULL: Self = Self::immediate(Tag::Null, 0);
    pub(crate) const FAILED: Self = Self::immediate(Tag::Failed, 0);
    /// One more than the largest place, which bounds a record's tokens and a container's entries.
    pub const PLACES: usize = 1 << (32 - Tag::BITS);

    const fn immediate(tag: Tag, payload: u64) -> Self {
        Self { payload, meta: tag as u64, record: PhantomData }
    }

    pub const fn boolean(value: bool) -> Self {
        Self::immediate(if value { Tag::True } else { Tag::False }, 0)
    }

    pub const fn integer(value: i64) -> Self {
        Self::immediate(Tag::Integer, value as u64)
    }

    /// A double that prints as JavaScript prints it. JSON has no infinity or NaN: those are absent.
    pub const fn float(value: f64) -> Self {
        if value.is_finite() { Self::immediate(Tag::Float, value.to_bits()) } else { Self::ABSENT }
    }

    /// A double that prints as Java prints it. JSON has no infinity or NaN: those are absent.
    pub const fn double(value: f64) -> Self {
        if value.is_finite() { Self::immediate(Tag::Double, value.to_bits()) } else { Self::ABSENT }
    }

    /// For arithmetic only: it may be infinite.
    pub(crate) fn unchecked_number(number: Number) -> Self {
        match number {
            Number::Integer(integer) => Self::integer(integer),
            Number::Float(float) => Self::immediate(Tag::Float, float.to_bits()),
        }
    }

    /// # Safety
    /// `pointer`, `length` and `place` must describe what `tag` promises, for `'a`.
    #[inline]
    pub(crate) unsafe fn pointing<T>(tag: Tag, pointer: *const T, length: usize, place: usize) -> Self {
        debug_assert!(length <= u32::MAX as usize && place < Self::PLACES);
        let meta = (length as u64) << 32 | (place as u64) << Tag::BITS | tag as u64;
        Self { payload: pointer.expose_provenance() as u64, meta, record: PhantomData }
    }

    /// # Safety
    /// `tag` must be stored in the same way as the current one.
    #[inline]
    pub(crate) unsafe fn with_tag(self, tag: Tag) -> Self {
        Self { meta: self.meta & !Tag::MASK | tag as u64, ..self }
    }

    /// # Safety
    /// The container must hold one more initialised entry than its length says.
    #[inline]
    pub(crate) unsafe fn one_longer(self) -> Self {
        Self { meta: self.meta + (1 << 32), ..self }
    }

    #[inline]
    pub fn tag(self) -> Tag {
        // SAFETY: every constructor stores a `Tag` in these bits.
        unsafe { std::mem::transmute((self.meta & Tag::MASK) as u8) }
    }

    #[inline]
    pub fn is(self, kinds: Kinds) -> bool {
        kinds.0.wrapping_shr(self.meta as u32) & 1 != 0
    }

    #[inline]
    pub fn is_absent(self) -> bool {
        self.meta == 0
    }

    /// The two words, as generated code holds them.
    pub fn words(self) -> [u64; 2] {
        [self.payload, self.meta]
    }

    /// The kind with its article, for messages: "a string", "null".
    pub fn description(self) -> &'static str {
        const NAMES: [(Kinds, &str); 5] = [
            (Kinds::BOOLEAN, "a boolean"),
            (Kinds::NUMBER, "a number"),
            (Kinds::STRING, "a string"),
            (Kinds::ARRAY, "an array"),
            (Kinds::OBJECT, "an object"),
        ];
        NAMES.iter().find(|(kinds, _)| self.is(*kinds)).map_or("null", |(_, name)| name)
    }

    /// Whether this is `""`, `[]` or `{}`.
    #[inline]
    pub fn is_empty(self) -> bool {
        let delimiters = if self.is(Kinds::SPELLED) { 2 } else { 0 };
        self.is(Kinds::STRING | Kinds::CONTAINER) && self.length() == delimiters
    }

    /// A computed integer. For a number of any origin, see [`Value::number`].
    #[inline]
    pub fn index(self) -> Option<i64> {
        self.is(Kinds::INDEX).then_some(self.payload as i64)
    }

    /// The JSON text of a value that was copied from a document.
    #[inline]
    pub fn spelling(self) -> Option<&'a str> {
        // SAFETY: a spelled value points at its text.
        self.is(Kinds::SPELLED).then(|| unsafe { self.text() })
    }

    /// # Safety
    /// The value must be spelled, a string or a key.
    #[inline]
    pub(crate) unsafe fn text(self) -> &'a str {
        // SAFETY: such values point at `length` bytes of UTF-8.
        unsafe { str::from_utf8_unchecked(std::slice::from_raw_parts(self.pointer(), self.length())) }
    }

    #[inline]
    pub(crate) fn pointer<T>(self) -> *mut T {
        std::ptr::with_exposed_provenance_mut(self.payload as usize)
    }

    #[inline]
    pub(crate) fn length(self) -> usize {
        (self.meta >> 32) as usize
    }

    #[inline]
    pub(crate) fn place(self) -> usize {
        (self.meta as u32 >> Tag::BITS) as usize
    }
}
