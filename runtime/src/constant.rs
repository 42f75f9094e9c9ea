//! Constants as the compiler holds them, and their conversion to and from values.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use crate::builtins::{Builtin, Prepared};
use crate::number::FloatText;
use crate::{Document, Fault, Heap, Json, Kinds, Limits, ObjectBuilder, Tag, Value, quote};

#[derive(Clone, Debug)]
pub enum Constant {
    Absent,
    Null,
    Boolean(bool),
    /// A computed integer, which can serve as an index.
    Integer(i64),
    Float(f64),
    Double(f64),
    /// A number as the spec spells it, in JSON's grammar.
    Number(Arc<str>),
    String(Arc<str>),
    Array(Arc<[Constant]>),
    /// Of repeated keys, the last value stands in the first position.
    Object(Arc<[(Arc<str>, Constant)]>),
    /// Null, a string or an empty container as its JSON text, which prints faster.
    Spelled(Arc<Constant>),
    Pattern(Arc<Prepared>),
    /// Data that the optimizer does not look into, such as a lookup table.
    Document(Arc<Document>),
}

impl Constant {
    pub fn empty_array() -> Self {
        Self::Array(Arc::new([]))
    }

    pub fn empty_object() -> Self {
        Self::Object(Arc::new([]))
    }

    pub fn as_str(&self) -> Option<&Arc<str>> {
        if let Self::String(text) = self { Some(text) } else { None }
    }

    pub fn is_empty_container(&self) -> bool {
        *self == Self::empty_array() || *self == Self::empty_object()
    }

    /// The same value as [`Constant::Spelled`], if it can be.
    pub fn spelled(&self) -> Option<Self> {
        (matches!(self, Self::Null | Self::String(_)) || self.is_empty_container())
            .then(|| Self::Spelled(Arc::new(self.clone())))
    }

    /// The tag that this has as a value.
    pub fn tag(&self) -> Tag {
        match self {
            Self::Absent => Tag::Absent,
            Self::Null => Tag::Null,
            Self::Boolean(false) => Tag::False,
            Self::Boolean(true) => Tag::True,
            Self::Integer(_) => Tag::Integer,
            Self::Float(_) => Tag::Float,
            Self::Double(_) => Tag::Double,
            Self::Number(_) => Tag::SpelledNumber,
            Self::String(_) => Tag::Key,
            Self::Array(_) => Tag::Array,
            Self::Object(_) => Tag::Object,
            Self::Spelled(plain) => match **plain {
                Self::String(_) => Tag::SpelledString,
                Self::Array(_) => Tag::SpelledArray,
                Self::Object(_) => Tag::SpelledObject,
                _ => Tag::SpelledNull,
            },
            Self::Pattern(_) => Tag::Pattern,
            Self::Document(document) => document.root().tag(),
        }
    }

    pub fn kinds(&self) -> Kinds {
        Kinds::of(&[self.tag()])
    }

    pub fn to_value<'a>(&'a self, heap: &'a Heap) -> Value<'a> {
        // SAFETY: the result borrows `self`.
        unsafe { self.to_unbound_value(heap) }
    }

    /// # Safety
    /// The value must not outlive `self`, whose patterns and documents it points at.
    pub(crate) unsafe fn to_unbound_value<'a>(&self, heap: &'a Heap) -> Value<'a> {
        // SAFETY: the caller's promise covers the parts too.
        unsafe {
            match self {
                Self::Absent => Value::ABSENT,
                Self::Null => Value::NULL,
                Self::Boolean(boolean) => Value::boolean(*boolean),
                Self::Integer(integer) => Value::integer(*integer),
                Self::Float(float) => Value::float(*float),
                Self::Double(double) => Value::double(*double),
                Self::Number(text) => heap.spelled_number(text).expect("front ends validate numbers"),
                Self::String(text) => heap.name(text),
                Self::Array(elements) => {
                    heap.array(elements.iter().map(|element| element.to_unbound_value(heap)))
                }
                Self::Object(members) => {
                    let mut object = ObjectBuilder::with_capacity(heap, members.len());
                    members.iter().for_each(|(key, value)| {
                        object.insert(heap.string(key), value.to_unbound_value(heap))
                    });
                    object.finish()
                }
                Self::Spelled(plain) => {
                    assert!(plain.spelled().is_some(), "only the record has tokens");
                    heap.string(&plain.to_string()).with_tag(self.tag())
                }
                Self::Pattern(prepared) => Value::pointing(Tag::Pattern, Arc::as_ptr(prepared), 0, 0),
                Self::Document(document) => std::mem::transmute::<Value<'_>, Value<'a>>(document.root()),
            }
        }
    }

    pub fn from_value<'a>(heap: &'a Heap, value: Value<'a>) -> Result<Self, Fault> {
        let part = |value| heap.descend(|| Self::from_value(heap, value));
        Ok(match heap.view(value) {
            Json::Absent => Self::Absent,
            Json::Null => Self::Null,
            Json::Boolean(boolean) => Self::Boolean(boolean),
            Json::Number(number) => match (value.spelling(), value.index()) {
                (Some(text), _) => Self::Number(text.into()),
                (_, Some(integer)) => Self::Integer(integer),
                _ if value.tag() == Tag::Float => Self::Float(number.to_f64()),
                _ => Self::Double(number.to_f64()),
            },
            Json::String(text) => Self::String(text.into()),
            Json::Array(elements) => {
                Self::Array(elements.iter().copied().map(part).collect::<Result<_, _>>()?)
            }
            Json::Object(members) => {
                let members = members.iter().map(|member| Ok((member.name().into(), part(member.value)?)));
                Self::Object(members.collect::<Result<_, Fault>>()?)
            }
        })
    }

    /// Calls a builtin at compile time, on a small budget.
    pub fn evaluate(builtin: &Builtin, arguments: &[&Self]) -> Result<Self, Fault> {
        let heap = Heap::new(Limits { memory_bytes: 1 << 16, steps: 1 << 12, ..Limits::default() });
        heap.catching(|| {
            let arguments: Vec<_> = arguments.iter().map(|argument| argument.to_value(&heap)).collect();
            let result = builtin.call(&heap, &arguments)?;
            heap.charge(0)?;
            Self::from_value(&heap, result)
        })?
    }
}

impl From<&str> for Constant {
    fn from(text: &str) -> Self {
        Self::String(text.into())
    }
}

impl From<Arc<str>> for Constant {
    fn from(text: Arc<str>) -> Self {
        Self::String(text)
    }
}

impl From<bool> for Constant {
    fn from(boolean: bool) -> Self {
        Self::Boolean(boolean)
    }
}

impl From<i64> for Constant {
    fn from(integer: i64) -> Self {
        Self::Integer(integer)
    }
}

/// Identity of representation, not equality of JSON values.
impl PartialEq for Constant {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Integer(left), Self::Integer(right)) => left == right,
            (Self::Float(left), Self::Float(right)) | (Self::Double(left), Self::Double(right)) => {
                left.to_bits() == right.to_bits()
            }
            (Self::Number(left), Self::Number(right)) | (Self::String(left), Self::String(right)) => {
                left == right
            }
            (Self::Array(left), Self::Array(right)) => left == right,
            (Self::Object(left), Self::Object(right)) => left == right,
            (Self::Spelled(left), Self::Spelled(right)) => left == right,
            (Self::Pattern(left), Self::Pattern(right)) => Arc::ptr_eq(left, right),
            (Self::Document(left), Self::Document(right)) => Arc::ptr_eq(left, right),
            (Self::Absent | Self::Null | Self::Boolean(_), Self::Absent | Self::Null | Self::Boolean(_)) => {
                self.tag() == other.tag()
            }
            _ => false,
        }
    }
}

impl Eq for Constant {}

impl Hash for Constant {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u8(self.tag() as u8);
        match self {
            Self::Integer(integer) => integer.hash(state),
            Self::Float(float) | Self::Double(float) => float.to_bits().hash(state),
            Self::Number(text) | Self::String(text) => text.hash(state),
            Self::Array(elements) => elements.hash(state),
            Self::Object(members) => members.hash(state),
            Self::Spelled(plain) => plain.hash(state),
            Self::Pattern(prepared) => Arc::as_ptr(prepared).hash(state),
            Self::Absent | Self::Null | Self::Boolean(_) | Self::Document(_) => {}
        }
    }
}

/// Compact JSON, for everything that is JSON.
impl fmt::Display for Constant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let list = |parts: Vec<String>| parts.join(",");
        match self {
            Self::Absent => f.write_str("absent"),
            Self::Null => f.write_str("null"),
            Self::Boolean(boolean) => boolean.fmt(f),
            Self::Integer(integer) => integer.fmt(f),
            Self::Float(float) => f.write_str(FloatText::javascript(*float).as_str()),
            Self::Double(double) => f.write_str(FloatText::java(*double).as_str()),
            Self::Number(text) => f.write_str(text),
            Self::String(text) => f.write_str(&quote(text)),
            Self::Array(elements) => write!(f, "[{}]", list(elements.iter().map(Self::to_string).collect())),
            Self::Object(members) => {
                write!(
                    f,
                    "{{{}}}",
                    list(members.iter().map(|(key, value)| format!("{}:{value}", quote(key))).collect())
                )
            }
            Self::Spelled(plain) => plain.fmt(f),
            Self::Pattern(prepared) => write!(f, "pattern {}", quote(prepared.source())),
            Self::Document(document) => write!(f, "{document:?}"),
        }
    }
}
