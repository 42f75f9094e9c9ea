//! Numbers.

use crate::{Fault, Kinds, Number, Value};

fn finite<'a>(float: f64) -> Result<Value<'a>, Fault> {
    if float.is_finite() {
        Ok(Value::float(float))
    } else {
        Err(Fault::invalid("the number is too large to compute on"))
    }
}

fn rounded<'a>(number: Number, round: fn(f64) -> f64) -> Result<Value<'a>, Fault> {
    match number {
        Number::Integer(integer) => Ok(Value::integer(integer)),
        Number::Float(float) => finite(round(float)),
    }
}

/// The quotient rounded down, and the remainder with the divisor's sign.
fn floored_division<'a>(left: Value<'_>, right: Value<'_>) -> Option<[Value<'a>; 2]> {
    let (left, right) = (left.number()?, right.number()?);
    if let (Number::Integer(left), Number::Integer(right)) = (left, right)
        && let Some(quotient) = left.checked_div(right)
    {
        let overshot = i64::from(left % right != 0 && (left < 0) != (right < 0));
        return Some([quotient - overshot, left % right + overshot * right].map(Value::integer));
    }
    let (left, right) = (left.to_f64(), right.to_f64());
    let overshot = left % right != 0.0 && (left < 0.0) != (right < 0.0);
    let remainder = if overshot { left % right + right } else { left % right };
    Some([((left - remainder) / right).round(), remainder].map(Value::float))
}

builtins! {
    /// The magnitude of `number`.
    #[name(jmespath = "abs")]
    #[example(jmespath, "abs(`-2.50`)" => "2.5")]
    #[is(returning(Kinds::NUMBER))]
    fn abs(_heap, number: Number) -> Result<Value<'a>, Fault> {
        match number {
            Number::Integer(integer) if integer != i64::MIN => Ok(Value::integer(integer.abs())),
            _ => finite(number.to_f64().abs()),
        }
    }

    /// Rounds `number` up to a whole one.
    #[name(jmespath = "ceil")]
    #[example(jmespath, "ceil(`-2.5`)" => "-2")]
    #[is(returning(Kinds::NUMBER))]
    fn ceil(_heap, number: Number) -> Result<Value<'a>, Fault> {
        rounded(number, f64::ceil)
    }

    /// Rounds `number` down to a whole one.
    #[name(jmespath = "floor")]
    #[example(jmespath, "floor(`-2.5`)" => "-3")]
    #[is(returning(Kinds::NUMBER))]
    fn floor(_heap, number: Number) -> Result<Value<'a>, Fault> {
        rounded(number, f64::floor)
    }

    /// A number as it is, a string in exactly JSON's number syntax as that number, and anything else as null.
    #[name(jmespath = "to_number")]
    #[example(jmespath, "to_number('3.00E-04')" => "0.0003")]
    #[example(jmespath, "to_number('007')" => "null")]
    #[is(keeping(Kinds::NUMBER), returning(Kinds::NUMBER.or(Kinds::ABSENT)))]
    fn to_number(heap, value: Value<'a>) -> Option<Value<'a>> {
        let Some(text) = heap.str(value) else { return value.is(Kinds::NUMBER).then_some(value) };
        match Number::parse(text)? {
            Number::Integer(integer) => Some(Value::integer(integer)),
            Number::Float(float) if float.is_finite() && text.contains(['.', 'e', 'E']) => Some(Value::float(float)),
            // No computed number holds it exactly.
            Number::Float(_) => heap.spelled_number(text),
        }
    }

    /// `//`: absent unless both are numbers and the result is finite.
    #[is(returning(Kinds::NUMBER.or(Kinds::ABSENT)))]
    fn floor_divide(_heap, left: Value<'a>, right: Value<'a>) -> Option<Value<'a>> {
        floored_division(left, right).map(|[quotient, _]| quotient)
    }

    /// `%`: absent unless both are numbers and the result is finite.
    #[is(returning(Kinds::NUMBER.or(Kinds::ABSENT)))]
    fn modulo(_heap, left: Value<'a>, right: Value<'a>) -> Option<Value<'a>> {
        floored_division(left, right).map(|[_, remainder]| remainder)
    }
}
