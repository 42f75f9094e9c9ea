//! How Double Braces reads any value as text, a number or a condition, and the parameter types that do so.

use crate::builtins::{Parameter, Requirement, core, strings};
use crate::{Fault, Heap, Kinds, Number, Tag, Value};

pub(super) const DOUBLE: Kinds = Kinds::of(&[Tag::Double]);
pub(super) const NEW_STRING_OR_NULL: Kinds = strings::NEW_STRING.or(Kinds::ABSENT);
const TEXT_OR_NULL: Kinds = Kinds::STRING.or(Kinds::NULLISH);
const NUMBER_OR_NULL: Kinds = Kinds::NUMBER.or(Kinds::NULLISH);

builtins! {
    /// A string or null as it is, and any other value as its JSON text.
    #[is(total, keeping(TEXT_OR_NULL), returning(TEXT_OR_NULL))]
    fn as_text(heap, value: Value<'a>) -> Result<Value<'a>, Fault> {
        if value.is(TEXT_OR_NULL) { Ok(value) } else { heap.to_json(value) }
    }

    /// A number as it is, or the one that a string holds.
    #[is(keeping(Kinds::NUMBER), returning(Kinds::NUMBER))]
    fn as_number(heap, value: Value<'a>) -> Result<Value<'a>, Fault> {
        if value.is(Kinds::NUMBER) {
            return Ok(value);
        }
        match number(heap, value)? {
            Number::Integer(integer) => Ok(Value::integer(integer)),
            Number::Float(float) => finite(float),
        }
    }

    #[is(keeping(NUMBER_OR_NULL), returning(NUMBER_OR_NULL))]
    fn as_number_or_null(heap, value: Value<'a>) -> Result<Value<'a>, Fault> {
        if value.is(Kinds::NULLISH) { Ok(value) } else { as_number(heap, value) }
    }

    /// `true` for `true` and for that word in any case; `false` for all else. Every condition is read in this way.
    #[name(braces = "TOBOOLEAN")]
    #[example(braces, r#"TOBOOLEAN("True")"# => "true")]
    #[example(braces, "TOBOOLEAN(1)" => "false")]
    #[is(keeping(Kinds::BOOLEAN), returning(Kinds::BOOLEAN))]
    fn as_condition(heap, value: Value<'a>) -> bool {
        value.is(Kinds::TRUE) || heap.str(value).is_some_and(|text| text.eq_ignore_ascii_case("true"))
    }
}

#[inline]
fn text<'a>(heap: &'a Heap, value: Value<'a>) -> Result<Option<&'a str>, Fault> {
    Ok(heap.str(as_text(heap, value)?))
}

#[inline]
pub(super) fn number<'a>(heap: &'a Heap, value: Value<'a>) -> Result<Number, Fault> {
    value.number().or_else(|| decimal(heap.str(value)?)).ok_or_else(|| not_a_number(heap, value))
}

/// Unlike JSON, allows a plus sign, leading zeros and a bare point.
pub(super) fn decimal(text: &str) -> Option<Number> {
    let is_numeral = text.bytes().all(|byte| byte.is_ascii_digit() || b"+-.eE".contains(&byte));
    let float = || text.parse().ok().filter(|_| is_numeral).map(Number::Float);
    text.parse().ok().map(Number::Integer).or_else(float)
}

/// Drops the fraction. Digits do not pass through a double, and the result is wide enough to tell an overflow.
#[inline]
pub(super) fn truncated<'a>(heap: &'a Heap, value: Value<'a>) -> Result<i128, Fault> {
    Ok(match number(heap, value)? {
        Number::Integer(integer) => integer.into(),
        Number::Float(float) => {
            let plain = heap.str(value).or(value.spelling()).filter(|text| !text.contains(['e', 'E']));
            plain.and_then(|text| text.split('.').next()?.parse().ok()).unwrap_or(float as i128)
        }
    })
}

pub(super) fn finite<'a>(result: f64) -> Result<Value<'a>, Fault> {
    if result.is_finite() { Ok(Value::double(result)) } else { Err(Fault::invalid(NOT_FINITE)) }
}

pub const NOT_FINITE: &str = "the result is infinite or not a number";

#[cold]
fn not_a_number<'a>(heap: &'a Heap, value: Value<'a>) -> Fault {
    match value.is(Kinds::STRING) {
        true => about(heap, value, "expected a number, but found the string {value}"),
        false => Fault::wrong_type("a number", value),
    }
}

/// A fault whose `message` shows the start of `subject` in place of `{value}`.
#[cold]
pub(super) fn about<'a>(heap: &'a Heap, subject: Value<'a>, message: &'a str) -> Fault {
    core::fail(heap, subject, false, message, "").expect_err("it always fails")
}

/// Finds `name` among `choices`, in any case. `what` names them in the error.
pub(super) fn choose<T: Copy>(what: &str, name: &str, choices: &[(&str, T)]) -> Result<T, Fault> {
    let chosen = choices.iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
    chosen.map(|(_, choice)| *choice).ok_or_else(|| {
        let names: Vec<_> = choices.iter().map(|(known, _)| *known).collect();
        Fault::invalid(format!("there is no {what} `{name:.60}`"))
            .with_help(format!("use one of {}", names.join(", ")))
    })
}

/// Any value as text. Null is empty.
pub struct Text<'a>(pub &'a str);

/// The text that a function works on, or `None` for null.
pub struct Subject<'a>(pub Option<&'a str>);

/// A number, or a string that holds one.
pub struct Real(pub f64);

/// Like [`Real`], truncated and clamped to 64 bits.
#[derive(Clone, Copy)]
pub struct Whole(pub i64);

#[derive(Clone, Copy)]
pub struct Condition(pub bool);

macro_rules! coerced {
    ($($type:ty: $kinds:expr, $convert:expr;)*) => {$(
        impl<'a> Parameter<'_, 'a> for $type {
            const REQUIREMENT: Requirement = Requirement::one($kinds);

            #[inline]
            fn take(heap: &'a Heap, arguments: &[Value<'a>], position: usize) -> Result<Self, Fault> {
                let convert: fn(&'a Heap, Value<'a>) -> Result<Self, Fault> = $convert;
                convert(heap, Value::take(heap, arguments, position)?)
            }
        }
    )*};
}

coerced! {
    Text<'a>: Kinds::ANY, |heap, value| Ok(Text(text(heap, value)?.unwrap_or_default()));
    Subject<'a>: Kinds::ANY, |heap, value| text(heap, value).map(Subject);
    Real: Kinds::NUMBER, |heap, value| Ok(Real(number(heap, value)?.to_f64()));
    Whole: Kinds::NUMBER, |heap, value| Ok(Whole(truncated(heap, value)?.clamp(i64::MIN.into(), i64::MAX.into()) as i64));
    Condition: Kinds::ANY, |heap, value| Ok(Condition(as_condition(heap, value)));
}

/// An argument that must be written, but may be null.
pub struct OrNull<T>(pub Option<T>);

impl<'v, 'a, T: Parameter<'v, 'a>> Parameter<'v, 'a> for OrNull<T> {
    const REQUIREMENT: Requirement = Requirement { count: T::REQUIREMENT.count, ..Option::<T>::REQUIREMENT };

    #[inline]
    fn take(heap: &'a Heap, arguments: &'v [Value<'a>], position: usize) -> Result<Self, Fault> {
        <Option<T> as Parameter>::take(heap, arguments, position).map(Self)
    }
}
