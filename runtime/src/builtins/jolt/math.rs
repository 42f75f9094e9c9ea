//! JOLT's functions on numbers. Integers are exact within 64 bits, and absent beyond.

use std::cmp::Ordering;

use super::arguments::{
    Answer, each, integer, led, list, number_value, numeric, read_boolean, single, truncated,
};
use super::rounding::{Reading, Rounding};
use super::text::is_integer;
use crate::{Heap, Kinds, Number, Value};

fn extreme<'a>(heap: &'a Heap, arguments: &[Value<'a>], wanted: Ordering) -> Option<Value<'a>> {
    if let Some(only) = single(arguments) {
        return only.is(Kinds::NUMBER).then_some(only);
    }
    let candidates = list(heap, arguments)?.iter().filter_map(|&item| {
        if item.is(Kinds::NUMBER) { Some(item) } else { numeric(heap, item).map(number_value) }
    });
    let double = |item: Value<'_>| item.number().map_or(f64::NAN, Number::to_f64);
    let best = candidates.map(|item| (double(item), item)).reduce(|best, next| {
        match next.0.partial_cmp(&best.0).filter(|order| order.is_ne()).or_else(|| heap.order(next.1, best.1))
        {
            _ if next.1.is_absent() => next,
            Some(Ordering::Equal) if is_integer(next.1) => next,
            order if order == Some(wanted) => next,
            _ => best,
        }
    });
    best.map(|(_, item)| item)
}

fn doubles<'a>(heap: &'a Heap, items: &[Value<'a>]) -> impl Iterator<Item = f64> {
    items.iter().filter_map(|item| numeric(heap, *item)).map(Number::to_f64)
}

fn quotient<'a>(heap: &'a Heap, items: &[Value<'a>]) -> Option<f64> {
    let &[dividend, divisor] = items else { return None };
    Some(numeric(heap, dividend)?.to_f64() / numeric(heap, divisor)?.to_f64())
}

fn product<'a>(heap: &'a Heap, items: &[Value<'a>]) -> Option<Number> {
    let &[left, right] = items else { return None };
    match (numeric(heap, left)?, numeric(heap, right)?) {
        (Number::Integer(left), Number::Integer(right)) => left.checked_mul(right).map(Number::Integer),
        _ if is_integer(left) && is_integer(right) => None,
        (left, right) => Some(Number::Float(left.to_f64() * right.to_f64())),
    }
}

/// Reads `places, [mode,] operands...`.
fn rounding<'v, 'a: 'v>(
    heap: &'a Heap,
    arguments: &'v [Value<'a>],
) -> Option<(i64, Rounding, &'v [Value<'a>])> {
    let (places, items) = led(heap, arguments)?;
    Some(match items {
        [mode, _, _] => (integer(places)?, Rounding::named(heap.str(*mode)?)?, &items[1..]),
        _ => (integer(places)?, Rounding::HalfUp, items),
    })
}

builtins! {
    /// Drops the fraction of a number or a numeric string, or of each in a list.
    #[name(jolt = "toInteger", jolt = "toLong")]
    #[example(jolt, "=toInteger('-3.9')" => "-3")]
    #[example(jolt, "=toLong(3000000000, 'x')" => r#"[3000000000,"x"]"#)]
    #[is(total)]
    fn to_integer(heap, values: &[Value<'a>]) -> Answer<'a> {
        each(heap, values, |value| Ok(numeric(heap, value).and_then(truncated).map(Value::integer)))
    }

    /// Makes a double of a number or a numeric string, or of each in a list.
    #[name(jolt = "toDouble")]
    #[example(jolt, "=toDouble('12')" => "12.0")]
    #[is(total)]
    fn to_double(heap, values: &[Value<'a>]) -> Answer<'a> {
        each(heap, values, |value| Ok(numeric(heap, value).map(|number| Value::double(number.to_f64()))))
    }

    /// Reads `true` or `false`, in any case, from a string or from each in a list.
    #[name(jolt = "toBoolean")]
    #[example(jolt, "=toBoolean('TRUE')" => "true")]
    #[example(jolt, "=toBoolean(1)" => "absent")]
    #[is(total)]
    fn to_boolean(heap, values: &[Value<'a>]) -> Answer<'a> {
        each(heap, values, |value| {
            let read = heap.str(value).and_then(read_boolean).map(Value::boolean);
            Ok(read.or(value.is(Kinds::BOOLEAN).then_some(value)))
        })
    }

    /// The absolute value of a number or a numeric string, or of each in a list.
    #[name(jolt = "abs")]
    #[example(jolt, "=abs(-2, '-1.5')" => "[2,1.5]")]
    #[is(total)]
    fn abs(heap, values: &[Value<'a>]) -> Answer<'a> {
        each(heap, values, |value| Ok(numeric(heap, value).and_then(|number| match number {
            Number::Integer(integer) => integer.checked_abs().map(Value::integer),
            Number::Float(double) => (!is_integer(value)).then(|| Value::double(double.abs())),
        })))
    }

    /// The least of the numbers and numeric strings in a list. An integer wins a tie.
    #[name(jolt = "min")]
    #[example(jolt, "=min(-1, '-1.5', 'x')" => "-1.5")]
    fn min(heap, items: &[Value<'a>]) -> Option<Value<'a>> {
        extreme(heap, items, Ordering::Less)
    }

    /// The greatest of the numbers and numeric strings in a list. An integer wins a tie.
    #[name(jolt = "max")]
    #[example(jolt, "=max(2.0, 2, 1)" => "2")]
    fn max(heap, items: &[Value<'a>]) -> Option<Value<'a>> {
        extreme(heap, items, Ordering::Greater)
    }

    /// Adds the numbers and numeric strings in a list, each without its fraction.
    #[name(jolt = "intSum", jolt = "longSum")]
    #[example(jolt, "=intSum(1.9, '2', 'x')" => "3")]
    #[example(jolt, "=longSum(5)" => "absent")]
    fn integer_sum(heap, items: &[Value<'a>]) -> Option<i64> {
        let numbers = list(heap, items)?.iter().filter_map(|item| numeric(heap, *item));
        numbers.map(|number| truncated(number).map(i128::from)).sum::<Option<i128>>()?.try_into().ok()
    }

    /// Adds the numbers and numeric strings in a list, as doubles.
    #[name(jolt = "doubleSum")]
    #[example(jolt, "=doubleSum(1, '2')" => "3.0")]
    fn double_sum(heap, items: &[Value<'a>]) -> Option<Value<'a>> {
        Some(Value::double(doubles(heap, list(heap, items)?).fold(0.0, |sum, double| sum + double)))
    }

    /// The mean of the numbers and numeric strings in a list.
    #[name(jolt = "avg")]
    #[example(jolt, "=avg(1, 2, 'x')" => "1.5")]
    fn average(heap, items: &[Value<'a>]) -> Option<Value<'a>> {
        let add = |(sum, count), double| (sum + double, count + 1.0);
        let (sum, count) = doubles(heap, list(heap, items)?).fold((0.0, 0.0), add);
        Some(Value::double(sum / count))
    }

    /// `(a, b)`: the difference of two integers. Strings are not converted.
    #[name(jolt = "intSubtract", jolt = "longSubtract")]
    #[example(jolt, "=intSubtract(5, 3)" => "2")]
    #[example(jolt, "=intSubtract('5', 3)" => "absent")]
    fn integer_subtract(heap, operands: &[Value<'a>]) -> Option<i64> {
        let &[left, right] = list(heap, operands)? else { return None };
        integer(left)?.checked_sub(integer(right)?)
    }

    /// `(a, b)`: the difference of two doubles. Integers and strings are not converted.
    #[name(jolt = "doubleSubtract")]
    #[example(jolt, "=doubleSubtract(5.0, 1.5)" => "3.5")]
    #[example(jolt, "=doubleSubtract(5, 1.5)" => "absent")]
    fn double_subtract(heap, operands: &[Value<'a>]) -> Option<Value<'a>> {
        let &[left, right] = list(heap, operands)? else { return None };
        let double = |value: Value<'a>| value.number().filter(|_| !is_integer(value)).map(Number::to_f64);
        Some(Value::double(double(left)? - double(right)?))
    }

    /// `(a, b)`: the quotient of two numbers or numeric strings, as a double.
    #[name(jolt = "divide")]
    #[example(jolt, "=divide(6, '3')" => "2.0")]
    #[example(jolt, "=divide(6, 0)" => "absent")]
    fn divide(heap, operands: &[Value<'a>]) -> Option<Value<'a>> {
        quotient(heap, list(heap, operands)?).map(Value::double)
    }

    /// `(a, b)`: the product of two numbers or numeric strings; an integer if both are.
    #[name(jolt = "multiply")]
    #[example(jolt, "=multiply('6', 7)" => "42")]
    fn multiply(heap, operands: &[Value<'a>]) -> Option<Value<'a>> {
        product(heap, list(heap, operands)?).map(number_value)
    }

    /// `(places, [mode,] a, b)`: rounds the quotient's exact binary value. The modes are `UP`, `DOWN`, `CEILING`,
    /// `FLOOR`, `HALF_UP` (the default), `HALF_DOWN`, `HALF_EVEN` and `UNNECESSARY`.
    #[name(jolt = "divideAndRound")]
    #[example(jolt, "=divideAndRound(2, 2, 3)" => "0.67")]
    #[example(jolt, "=divideAndRound(2, 2.675, 1)" => "2.67")]
    #[example(jolt, "=divideAndRound(-2, 'UP', 1901, 2)" => "1000.0")]
    fn divide_and_round(heap, arguments: &[Value<'a>]) -> Option<Value<'a>> {
        let (places, rounding, operands) = rounding(heap, arguments)?;
        rounding.apply(heap, quotient(heap, operands)?, places, Reading::Exact).map(Value::double)
    }

    /// `(places, [mode,] a, b)`: rounds the product as it would be printed, with the modes of `divideAndRound`.
    /// A product of integers stays as it is.
    #[name(jolt = "multiplyAndRound")]
    #[example(jolt, "=multiplyAndRound(2, 2.675, 1)" => "2.68")]
    #[example(jolt, "=multiplyAndRound(0, 'HALF_EVEN', 0.5, 9)" => "4.0")]
    fn multiply_and_round(heap, arguments: &[Value<'a>]) -> Option<Value<'a>> {
        let (places, rounding, operands) = rounding(heap, arguments)?;
        match product(heap, operands)? {
            Number::Integer(integer) => Some(Value::integer(integer)),
            Number::Float(double) => rounding.apply(heap, double, places, Reading::Shortest).map(Value::double),
        }
    }
}
