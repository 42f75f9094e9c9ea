//! The Rust types that builtins take and return.

use std::any::{Any, TypeId};
use std::cell::RefCell;
use std::fmt;
use std::ops::Deref;
use std::sync::Arc;
use std::time::Instant;

use crate::{Fault, FaultKind, Heap, Kinds, Member, Number, Tag, Value, memory, stack};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Count {
    One,
    Optional,
    Rest,
}

/// What a parameter accepts.
#[derive(Clone, Copy)]
pub struct Requirement {
    pub count: Count,
    /// Arguments of these kinds never fail to convert.
    pub kinds: Kinds,
    /// For a pattern: prepares a constant one ahead of the records.
    pub prepare: Option<Prepare>,
}

type Prepare = fn(&str) -> Result<Prepared, Fault>;

impl Requirement {
    pub const fn one(kinds: Kinds) -> Self {
        Self { count: Count::One, kinds, prepare: None }
    }
}

pub trait Parameter<'v, 'a>: Sized {
    const REQUIREMENT: Requirement;
    fn take(heap: &'a Heap, arguments: &'v [Value<'a>], position: usize) -> Result<Self, Fault>;
}

#[inline]
fn argument<'a>(arguments: &[Value<'a>], position: usize) -> Value<'a> {
    arguments.get(position).copied().unwrap_or(Value::ABSENT)
}

#[cold]
fn mismatch(position: usize, wanted: &str, found: Value<'_>) -> Fault {
    let message = format!("argument {} must be {wanted}, but is {}", position + 1, found.description());
    Fault::new(FaultKind::InvalidType, message)
}

macro_rules! parameters {
    ($($type:ty: $wanted:literal, $kinds:expr, $convert:expr;)*) => {$(
        impl<'a> Parameter<'_, 'a> for $type {
            const REQUIREMENT: Requirement = Requirement::one($kinds);

            #[inline]
            fn take(heap: &'a Heap, arguments: &[Value<'a>], position: usize) -> Result<Self, Fault> {
                let convert: fn(&'a Heap, Value<'a>) -> Option<Self> = $convert;
                let value = argument(arguments, position);
                convert(heap, value).ok_or_else(|| mismatch(position, $wanted, value))
            }
        }
    )*};
}

parameters! {
    Value<'a>: "a value", Kinds::ANY, |_, value| Some(value);
    bool: "a boolean", Kinds::BOOLEAN, |_, value| value.is(Kinds::BOOLEAN).then(|| value.is(Kinds::TRUE));
    Number: "a number", Kinds::NUMBER, |_, value| value.number();
    f64: "a number", Kinds::NUMBER, |_, value| value.number().map(Number::to_f64);
    i64: "a whole number", Kinds::INDEX, |_, value| match value.number()? {
        Number::Integer(integer) => Some(integer),
        Number::Float(float) => (float.fract() == 0.0).then_some(float as i64),
    };
    usize: "an index", Kinds::NONE, |_, value| value.index().map(|index| index as usize);
    &'a str: "a string", Kinds::STRING, |heap, value| heap.str(value);
    Elements<'a>: "an array", Kinds::ARRAY, |heap, value| heap.elements(value).map(Elements);
    Members<'a>: "an object", Kinds::OBJECT, |heap, value| heap.members(value).map(Members);
}

/// An argument that is an array.
#[derive(Clone, Copy)]
pub struct Elements<'a>(pub &'a [Value<'a>]);

/// An argument that is an object.
#[derive(Clone, Copy)]
pub struct Members<'a>(pub &'a [Member<'a>]);

/// An argument that may be left out, or absent.
impl<'v, 'a, T: Parameter<'v, 'a>> Parameter<'v, 'a> for Option<T> {
    const REQUIREMENT: Requirement = Requirement {
        count: Count::Optional,
        kinds: T::REQUIREMENT.kinds.or(Kinds::ABSENT),
        ..T::REQUIREMENT
    };

    #[inline]
    fn take(heap: &'a Heap, arguments: &'v [Value<'a>], position: usize) -> Result<Self, Fault> {
        (!argument(arguments, position).is_absent()).then(|| T::take(heap, arguments, position)).transpose()
    }
}

/// All the remaining arguments.
impl<'v, 'a> Parameter<'v, 'a> for &'v [Value<'a>] {
    const REQUIREMENT: Requirement = Requirement { count: Count::Rest, ..Requirement::one(Kinds::ANY) };

    #[inline]
    fn take(_: &'a Heap, arguments: &'v [Value<'a>], position: usize) -> Result<Self, Fault> {
        Ok(arguments.get(position..).unwrap_or_default())
    }
}

/// Text that is worth parsing once: a regex, a date format, a zone.
pub trait Pattern: Any + Send + Sync + Sized {
    fn prepare(source: &str) -> Result<Self, Fault>;
}

/// A [`Pattern`] of any type, with its source.
pub struct Prepared {
    source: Box<str>,
    pattern: Arc<dyn Any + Send + Sync>,
    /// The pattern's type, to be compared without a virtual call.
    kind: TypeId,
}

impl Prepared {
    pub fn new<P: Pattern>(source: &str) -> Result<Self, Fault> {
        Ok(Self::of(source, Arc::new(P::prepare(source)?)))
    }

    pub(crate) fn of<P: Any + Send + Sync>(source: &str, pattern: Arc<P>) -> Self {
        Self { source: source.into(), pattern, kind: TypeId::of::<P>() }
    }

    #[inline]
    pub(crate) fn get<P: Any>(&self) -> Option<&P> {
        // SAFETY: the type was just compared.
        (self.kind == TypeId::of::<P>()).then(|| unsafe { &*Arc::as_ptr(&self.pattern).cast() })
    }

    pub(crate) fn has_type_of(&self, other: &Self) -> bool {
        (*self.pattern).type_id() == (*other.pattern).type_id()
    }

    pub fn source(&self) -> &str {
        &self.source
    }
}

impl fmt::Debug for Prepared {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.source.fmt(f)
    }
}

/// An argument that is a pattern: prepared with the program if it is constant, else on first use.
pub enum PatternRef<'a, P> {
    Constant(&'a P),
    Computed(Arc<P>),
}

impl<P> Deref for PatternRef<'_, P> {
    type Target = P;

    #[inline]
    fn deref(&self) -> &P {
        match self {
            Self::Constant(pattern) => pattern,
            Self::Computed(pattern) => pattern,
        }
    }
}

impl<'a, P: Pattern> Parameter<'_, 'a> for PatternRef<'a, P> {
    const REQUIREMENT: Requirement =
        Requirement { prepare: Some(Prepared::new::<P>), ..Requirement::one(Kinds::of(&[Tag::Pattern])) };

    #[inline(always)]
    fn take(heap: &'a Heap, arguments: &[Value<'a>], position: usize) -> Result<Self, Fault> {
        let value = argument(arguments, position);
        // SAFETY: the program's constants outlive the record.
        let prepared = (value.tag() == Tag::Pattern).then(|| unsafe { &*value.pointer::<Prepared>() });
        let source = match prepared {
            Some(prepared) if let Some(pattern) = prepared.get() => return Ok(Self::Constant(pattern)),
            Some(prepared) => &prepared.source,
            None => <&str>::take(heap, arguments, position)?,
        };
        heap.patterns.get(heap, source).map(Self::Computed)
    }
}

/// The few patterns that came from data most recently.
#[derive(Default)]
pub(crate) struct PatternCache(RefCell<Vec<Prepared>>);

impl PatternCache {
    const CAPACITY: usize = 32;
    /// A thread that was held up for long is not charged for all of that time.
    const MOST_STEPS: usize = 10_000_000;
    const BYTES_PER_SOURCE_BYTE: usize = 64;

    #[inline(never)]
    fn get<P: Pattern>(&self, heap: &Heap, source: &str) -> Result<Arc<P>, Fault> {
        let mut cache = self.0.borrow_mut();
        let is_it = |known: &Prepared| *known.source == *source && known.kind == TypeId::of::<P>();
        let position = cache.iter().position(is_it);
        if position.is_none() {
            cache.truncate(Self::CAPACITY - 1);
            memory::require(source.len().saturating_mul(Self::BYTES_PER_SOURCE_BYTE));
            let start = Instant::now();
            let prepared = stack::deep(|| Prepared::new::<P>(source));
            // A few bytes of regex can take a tenth of a second to compile.
            heap.charge(Heap::steps_in(start.elapsed()).min(Self::MOST_STEPS))?;
            cache.insert(0, prepared?);
        }
        Ok(Arc::clone(&cache[position.unwrap_or(0)].pattern).downcast().expect("the type was just compared"))
    }
}

/// What a builtin may return.
pub trait Outcome<'a> {
    const KINDS: Kinds;
    const FALLIBLE: bool = false;
    fn into_value(self, heap: &'a Heap) -> Result<Value<'a>, Fault>;
}

macro_rules! outcomes {
    ($($type:ty: $kinds:expr, $convert:expr;)*) => {$(
        impl<'a> Outcome<'a> for $type {
            const KINDS: Kinds = $kinds;

            #[inline]
            fn into_value(self, heap: &'a Heap) -> Result<Value<'a>, Fault> {
                let convert: fn(&'a Heap, Self) -> Value<'a> = $convert;
                Ok(convert(heap, self))
            }
        }
    )*};
}

outcomes! {
    Value<'a>: Kinds::SEALED, |_, value| value;
    bool: Kinds::FLAG, |_, boolean| Value::boolean(boolean);
    i64: Kinds::INDEX, |_, integer| Value::integer(integer);
    usize: Kinds::INDEX, |_, count| Value::integer(count as i64);
    &str: Kinds::of(&[Tag::String]), |heap, text| heap.string(text);
}

/// `None` is absent.
impl<'a, T: Outcome<'a>> Outcome<'a> for Option<T> {
    const KINDS: Kinds = T::KINDS.or(Kinds::ABSENT);
    const FALLIBLE: bool = T::FALLIBLE;

    #[inline]
    fn into_value(self, heap: &'a Heap) -> Result<Value<'a>, Fault> {
        self.map_or(Ok(Value::ABSENT), |outcome| outcome.into_value(heap))
    }
}

impl<'a, T: Outcome<'a>> Outcome<'a> for Result<T, Fault> {
    const KINDS: Kinds = T::KINDS;
    const FALLIBLE: bool = true;

    #[inline]
    fn into_value(self, heap: &'a Heap) -> Result<Value<'a>, Fault> {
        self?.into_value(heap)
    }
}
