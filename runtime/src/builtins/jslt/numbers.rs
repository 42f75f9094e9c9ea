//! JSLT's numeric functions. A number is a 64-bit integer or a double, and keeps its kind where it can.

use super::operators::calculate;
use crate::builtins::Elements;
use crate::number::Operator;
use crate::{Fault, Heap, Kinds, Number, Tag, Value};

pub(super) const DOUBLE: Kinds = Kinds::of(&[Tag::Double]);

builtins! {
    /// Reads a number from a string in JSON's grammar, or the likes of `007` and `.5`. A number stays as it is.
    /// `default` stands in for null and for anything that cannot be read.
    #[name(jslt = "number")]
    #[example(jslt, r#"number("007")"# => "7")]
    #[example(jslt, r#"number("-.5e1")"# => "-5.0")]
    #[example(jslt, r#"number("n/a", 0)"# => "0")]
    #[example(jslt, r#"number("n/a")"# => "error")]
    #[is(keeping(Kinds::NUMBER))]
    fn number(heap, value: Value<'a>, default: Option<Value<'a>>) -> Result<Value<'a>, Fault> {
        if value.is(Kinds::NUMBER) {
            return Ok(value);
        }
        let parsed = heap.str(value).and_then(|text| parse_number(heap, text));
        parsed.or(default).or(value.is(Kinds::NULLISH).then_some(Value::NULL)).ok_or_else(|| {
            let fault = match value.is(Kinds::STRING) {
                true => Fault::invalid("the string does not spell a number"),
                false => Fault::wrong_type("a number or a string", value),
            };
            fault.with_help("give a default: `number(x, 0)`")
        })
    }

    /// Tells whether `value` is a number with no fraction or exponent.
    #[name(jslt = "is-integer")]
    #[example(jslt, "[is-integer(1), is-integer(1.0), is-integer(null)]" => "[true,false,false]")]
    fn is_integer(_heap, value: Value<'a>) -> bool {
        value.is(Kinds::NUMBER)
            && match value.spelling() {
                Some(text) => !text.contains(['.', 'e', 'E']),
                None => value.is(Kinds::INDEX),
            }
    }

    /// Tells whether `value` is a number with a fraction or an exponent.
    #[name(jslt = "is-decimal")]
    #[example(jslt, "[is-decimal(1), is-decimal(1.0)]" => "[false,true]")]
    fn is_decimal(heap, value: Value<'a>) -> bool {
        value.is(Kinds::NUMBER) && !is_integer(heap, value)
    }

    /// The nearest integer. Halves round upward.
    #[name(jslt = "round")]
    #[example(jslt, "[round(2.5), round(-2.5)]" => "[3,-2]")]
    #[is(keeping(Kinds::INDEX), returning(Kinds::NUMBER))]
    fn round(heap, number: Value<'a>) -> Result<Value<'a>, Fault> {
        whole(heap, number, round_half_up)
    }

    /// The greatest integer that is not above `number`.
    #[name(jslt = "floor")]
    #[example(jslt, "floor(-1.2)" => "-2")]
    #[is(keeping(Kinds::INDEX), returning(Kinds::NUMBER))]
    fn floor(heap, number: Value<'a>) -> Result<Value<'a>, Fault> {
        whole(heap, number, f64::floor)
    }

    /// The least integer that is not below `number`.
    #[name(jslt = "ceiling")]
    #[example(jslt, "ceiling(1.2)" => "2")]
    #[is(keeping(Kinds::INDEX), returning(Kinds::NUMBER))]
    fn ceiling(heap, number: Value<'a>) -> Result<Value<'a>, Fault> {
        whole(heap, number, f64::ceil)
    }

    /// Adds up an array of numbers. The sum is an integer if they all are.
    #[name(jslt = "sum")]
    #[example(jslt, "[sum([]), sum([1, 2]), sum([1, 2.0])]" => "[0,3,3.0]")]
    #[example(jslt, "sum([1, null])" => "error")]
    #[is(returning(Kinds::INDEX.or(DOUBLE)))]
    fn sum(heap, numbers: Elements<'a>) -> Result<Value<'a>, Fault> {
        heap.charge(numbers.0.len())?;
        numbers.0.iter().try_fold(Value::integer(0), |total, number| match number.is(Kinds::NUMBER) {
            true => calculate(Operator::Add, total, *number),
            false => Err(Fault::wrong_type("only numbers in the array", *number)),
        })
    }

    /// The remainder of two integers, which is never negative. Null if either is null.
    #[name(jslt = "mod")]
    #[example(jslt, "[mod(7, 3), mod(-7, 3), mod(-7, -3)]" => "[1,2,2]")]
    #[example(jslt, "mod(7.0, 3)" => "error")]
    fn modulo(_heap, dividend: Value<'a>, divisor: Value<'a>) -> Result<i64, Fault> {
        match (integer(dividend)?, integer(divisor)?) {
            (_, 0) => Err(Fault::invalid("division by zero")),
            (dividend, divisor) => Ok(dividend.wrapping_rem_euclid(divisor)),
        }
    }

    /// A double that is at least 0 and below 1.
    #[name(jslt = "random")]
    #[example(jslt, "floor(random())" => "0")]
    #[is(varying, returning(DOUBLE))]
    fn random(heap) -> Value<'a> {
        Value::double(heap.random(fastrand::Rng::f64))
    }
}

pub(super) fn parse_number<'a>(heap: &'a Heap, text: &str) -> Option<Value<'a>> {
    let unsigned = text.strip_prefix('-').unwrap_or(text);
    let starts_with_digit = |text: &str| text.starts_with(|first: char| first.is_ascii_digit());
    // Rust's grammar is wider: it also takes `+1`, `1.` and `inf`.
    let is_valid = match unsigned.split_once('.') {
        Some((whole, fraction)) => {
            (whole.is_empty() || starts_with_digit(whole)) && starts_with_digit(fraction)
        }
        None => starts_with_digit(unsigned),
    };
    if !is_valid {
        None
    } else if !unsigned.bytes().all(|byte| byte.is_ascii_digit()) {
        text.parse().ok().map(Value::double).filter(|value| !value.is_absent())
    } else if let Ok(integer) = text.parse() {
        Some(Value::integer(integer))
    } else {
        heap.spelled_number(
            &[&text[..text.len() - unsigned.len()], unsigned.trim_start_matches('0')].concat(),
        )
    }
}

pub(super) fn round_half_up(number: f64) -> f64 {
    let below = number.floor();
    if number - below >= 0.5 { below + 1.0 } else { below }
}

fn whole<'a>(heap: &'a Heap, number: Value<'a>, round: fn(f64) -> f64) -> Result<Value<'a>, Fault> {
    match number.number() {
        Some(Number::Float(float)) if (i64::MIN as f64..i64::MAX as f64).contains(&float) => {
            Ok(Value::integer(round(float) as i64))
        }
        Some(_) if is_integer(heap, number) => Ok(number),
        Some(_) => Err(Fault::invalid("the result does not fit a 64-bit integer")),
        None => Err(Fault::wrong_type("a number", number)),
    }
}

pub(super) fn integer(value: Value<'_>) -> Result<i64, Fault> {
    match value.number() {
        Some(Number::Integer(integer)) => Ok(integer),
        Some(Number::Float(_)) => Err(Fault::invalid("expected a 64-bit integer, but found another number")),
        None => Err(Fault::wrong_type("an integer", value)),
    }
}
