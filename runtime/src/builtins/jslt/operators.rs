//! Arithmetic on anything but two numbers, order, subscripts, and what `for` walks.

use super::numbers::parse_number;
use super::strings::string;
use crate::builtins::collections::NEW_ARRAY;
use crate::builtins::java::{compare_utf16, slice_utf16, utf16_length};
use crate::builtins::strings::NEW_STRING;
use crate::number::{Operator, Precision};
use crate::object::Built;
use crate::{Fault, FaultKind, Heap, Json, Kinds, Member, Number, ObjectBuilder, Tag, Value};

pub(super) const NEW_OBJECT: Kinds = Kinds::of(&[Tag::Object]);
const WALKED: Kinds = Kinds::of(&[Tag::Array, Tag::SpelledArray]).or(Kinds::NULLISH);
const COMPUTED: Kinds = Kinds::of(&[Tag::Absent, Tag::Integer, Tag::Double]);

builtins! {
    fn add(heap, left: Value<'a>, right: Value<'a>) -> Result<Value<'a>, Fault> {
        if left.is(Kinds::STRING) || right.is(Kinds::STRING) {
            return heap.concatenate(&[string(heap, left)?, string(heap, right)?]);
        }
        match (heap.view(left), heap.view(right)) {
            (Json::Array(first), Json::Array(second)) => {
                heap.reserve(size_of_val(first) + size_of_val(second))?;
                heap.charge(first.len() + second.len())?;
                Ok(heap.array(first.iter().chain(second).copied()))
            }
            (Json::Object(winners), Json::Object(others)) => {
                heap.charge(winners.len() + others.len())?;
                let mut merged = ObjectBuilder::with_capacity(heap, winners.len() + others.len());
                others.iter().chain(winners).for_each(|member| merged.insert(member.key(), member.value));
                Ok(merged.finish())
            }
            (Json::Array(_) | Json::Object(_), Json::Null | Json::Absent) => Ok(left),
            (Json::Null | Json::Absent, Json::Array(_) | Json::Object(_)) => Ok(right),
            _ => calculate(Operator::Add, left, right),
        }
    }

    #[is(returning(COMPUTED))]
    fn subtract(heap, left: Value<'a>, right: Value<'a>) -> Result<Value<'a>, Fault> {
        calculate(Operator::Subtract, numeric(heap, left), numeric(heap, right))
    }

    #[is(returning(COMPUTED.or(NEW_STRING)))]
    fn multiply(heap, left: Value<'a>, right: Value<'a>) -> Result<Value<'a>, Fault> {
        let repetition = heap.str(left).zip(right.number()).or(heap.str(right).zip(left.number()));
        let Some((text, count)) = repetition else { return calculate(Operator::Multiply, left, right) };
        let count = if text.is_empty() { 0 } else { count.to_f64() as usize };
        heap.reserve(text.len().saturating_mul(count))?;
        Ok(heap.build_string(|out| out.extend(std::iter::repeat_n(text, count))))
    }

    #[is(returning(COMPUTED))]
    fn divide(heap, left: Value<'a>, right: Value<'a>) -> Result<Value<'a>, Fault> {
        calculate(Operator::Divide, numeric(heap, left), numeric(heap, right))
    }

    /// -1, 0 or 1. Null is below everything.
    fn order(heap, left: Value<'a>, right: Value<'a>) -> Result<i64, Fault> {
        let ordering = match (heap.str(left).zip(heap.str(right)), left.number().zip(right.number())) {
            (Some((left, right)), _) => compare_utf16(left, right),
            (_, Some((left, right))) => Number::Float(left.to_f64()).compare(Number::Float(right.to_f64())),
            _ if left.is(Kinds::NULLISH) || right.is(Kinds::NULLISH) => {
                right.is(Kinds::NULLISH).cmp(&left.is(Kinds::NULLISH))
            }
            _ => return Err(mismatch("compare", left, right)),
        };
        Ok(ordering as i64)
    }

    /// A number as an index, without its fraction.
    #[is(keeping(Kinds::INDEX))]
    fn subscript(_heap, index: Value<'a>) -> Result<i64, Fault> {
        match index.number() {
            Some(Number::Integer(integer)) => Ok(integer),
            Some(Number::Float(float)) => Ok(float as i64),
            None => Err(Fault::wrong_type("a number as the index", index)
                .with_help("to look up a computed key, write `get-key(object, key)`")),
        }
    }

    #[is(returning(NEW_STRING))]
    fn character_at(heap, text: &'a str, index: i64) -> Result<Value<'a>, Fault> {
        let position = usize::try_from(if index < 0 { index + utf16_length(text) as i64 } else { index });
        // Up to the first byte that is not ASCII, a unit is a byte.
        if let Ok(position) = position
            && text.as_bytes().get(..=position).is_some_and(<[u8]>::is_ascii)
        {
            return Ok(heap.mapped_ascii(&text[position..=position], u8::clone));
        }
        let unit = position.ok().and_then(|position| slice_utf16(text, position..position.saturating_add(1)));
        unit.map(|unit| heap.string(&unit)).ok_or_else(|| {
            Fault::invalid(format!("index {index} is outside a string of length {}", utf16_length(text)))
        })
    }

    /// Part of an array, which it shares, or of a string.
    #[is(returning(NEW_ARRAY.or(NEW_STRING).or(Kinds::ABSENT)))]
    fn slice(heap, sequence: Value<'a>, start: i64, end: i64) -> Option<Value<'a>> {
        let within = |length: usize| {
            let clamped = |index: i64| (if index < 0 { index + length as i64 } else { index }).clamp(0, length as i64);
            clamped(start).min(clamped(end)) as usize..clamped(end) as usize
        };
        if let Some(text) = heap.str(sequence) {
            return Some(heap.string(&slice_utf16(text, within(utf16_length(text)))?));
        }
        let elements = heap.elements(sequence)?;
        let part = &elements[within(elements.len())];
        // SAFETY: the array is sealed, so its elements stay as they are for the record.
        Some(unsafe { Value::pointing(Tag::Array, part.as_ptr(), part.len(), part.len()) })
    }

    /// An array as it is, and an object as its entries. It is what `for` walks.
    #[name(jslt = "array")]
    #[example(jslt, r#"array({"mm": 4})"# => r#"[{"key":"mm","value":4}]"#)]
    #[example(jslt, "array(7)" => "error")]
    #[is(keeping(WALKED), returning(WALKED))]
    fn items(heap, container: Value<'a>) -> Result<Value<'a>, Fault> {
        if container.is(WALKED) {
            return Ok(container);
        }
        let members = heap.members(container).ok_or_else(|| Fault::wrong_type("an array or an object", container))?;
        heap.charge(members.len())?;
        let entry = pair_maker(heap, ["key", "value"]);
        Ok(heap.array(members.iter().map(|member: &Member| entry(member.key(), member.value))))
    }
}

/// Makes objects with these two distinct keys, of values that are present.
pub(super) fn pair_maker<'a>(
    heap: &'a Heap,
    names: [&str; 2],
) -> impl Fn(Value<'a>, Value<'a>) -> Value<'a> + use<'a> {
    let names = names.map(|name| heap.name(name));
    move |first, second| {
        let members = [Member { key: names[0], value: first }, Member { key: names[1], value: second }];
        Built::copy(heap, &members, 0).value().finished()
    }
}

/// The number that a string spells; any other value as it is.
fn numeric<'a>(heap: &'a Heap, value: Value<'a>) -> Value<'a> {
    heap.str(value).and_then(|text| parse_number(heap, text)).unwrap_or(value)
}

/// Absent if either side is null.
#[inline(always)]
pub(super) fn calculate<'a>(
    operator: Operator,
    left: Value<'a>,
    right: Value<'a>,
) -> Result<Value<'a>, Fault> {
    let result = operator.apply(Precision::Checked, left, right);
    if !result.is_absent() || left.is(Kinds::NULLISH) || right.is(Kinds::NULLISH) {
        return Ok(result);
    }
    Err(match (left.number(), right.number()) {
        (Some(_), Some(divisor)) if operator == Operator::Divide && divisor.to_f64() == 0.0 => {
            Fault::invalid("division by zero")
        }
        (Some(Number::Integer(_)), Some(Number::Integer(_))) => {
            Fault::invalid("the result does not fit a 64-bit integer")
                .with_help("multiply by 1.0 to compute in doubles")
        }
        (Some(_), Some(_)) => Fault::invalid("the result does not fit a double"),
        _ => mismatch(["add", "subtract", "multiply", "divide"][operator as usize], left, right),
    })
}

#[cold]
fn mismatch(verb: &str, left: Value<'_>, right: Value<'_>) -> Fault {
    Fault::new(
        FaultKind::InvalidType,
        format!("cannot {verb} {} and {}", left.description(), right.description()),
    )
}
