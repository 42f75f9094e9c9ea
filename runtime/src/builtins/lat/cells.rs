//! Cleaning the strings of a record, and rounding numbers.

use std::fmt::Display;
use std::io::{Cursor, Write};

use memchr::memmem;

use crate::builtins::Elements;
use crate::builtins::jmespath::whole;
use crate::{ArrayBuilder, Fault, Heap, Json, Kinds, Number, ObjectBuilder, Value};

/// Whether JSON text surely holds no string that is one of `strings`.
fn lacks<'a>(heap: &'a Heap, json: &str, strings: Elements<'a>) -> bool {
    let sign = |string: &Value<'a>| heap.str(*string).filter(|text| !text.is_empty()).unwrap_or("\"\"");
    let mut signs = strings.0.iter().map(sign).chain(["\\"]);
    signs.all(|sign| memmem::find(json.as_bytes(), sign.as_bytes()).is_none())
}

fn cleaned<'a>(
    heap: &'a Heap,
    value: Value<'a>,
    trim: bool,
    nulls: Elements<'a>,
) -> Result<Value<'a>, Fault> {
    if !value.is(Kinds::STRING | Kinds::CONTAINER) {
        return Ok(value);
    }
    match heap.view(value) {
        Json::String(whole) => {
            let text = if trim { whole.trim() } else { whole };
            let is_null = nulls.0.iter().any(|null| heap.str(*null) == Some(text));
            Ok(if is_null {
                Value::NULL
            } else if text.len() < whole.len() {
                heap.string(text)
            } else {
                value
            })
        }
        Json::Array(elements) => heap.descend(|| {
            let mut array = ArrayBuilder::with_capacity(heap, elements.len());
            for element in elements {
                array.push(cleaned(heap, *element, trim, nulls)?);
            }
            Ok(array.finish())
        }),
        Json::Object(members) => heap.descend(|| {
            let mut object = ObjectBuilder::with_capacity(heap, members.len());
            for member in members {
                object.insert(member.key(), cleaned(heap, member.value, trim, nulls)?);
            }
            Ok(object.finish())
        }),
        _ => Ok(value),
    }
}

/// `number` times ten to the `power`, worked on its decimal digits: 1.005 becomes 100.5, not 100.49999999999999.
fn shifted(number: f64, power: i64) -> Option<f64> {
    fn print(buffer: &mut [u8], text: impl Display) -> Option<&str> {
        let mut cursor = Cursor::new(buffer);
        write!(cursor, "{text}").ok()?;
        let length = cursor.position() as usize;
        str::from_utf8(&cursor.into_inner()[..length]).ok()
    }
    let [mut before, mut after] = [[0; 32]; 2];
    let (mantissa, exponent) = print(&mut before, format_args!("{number:e}"))?.split_once('e')?;
    print(&mut after, format_args!("{mantissa}e{}", exponent.parse::<i64>().ok()? + power))?.parse().ok()
}

builtins! {
    /// At every depth, trims strings if asked, and then makes null of those among `nulls`.
    #[is(total)]
    fn clean(heap, record: Value<'a>, trim: bool, nulls: Elements<'a>) -> Result<Value<'a>, Fault> {
        // Most records need no change, and are then still read lazily.
        if !trim && record.spelling().is_some_and(|json| lacks(heap, json, nulls)) {
            return Ok(record);
        }
        cleaned(heap, record, trim, nulls)
    }

    /// Rounds to `digits` decimal places, by default 0. Halves go away from zero.
    #[name(lat = "round")]
    #[example(lat, "round(`-2.5`)" => "-3")]
    #[example(lat, "round(`1.005`, `2`)" => "1.01")]
    #[example(lat, "round(`1250`, `-2`)" => "1300")]
    #[is(returning(Kinds::NUMBER))]
    fn round(_heap, number: Number, digits: Option<Number>) -> Result<Value<'a>, Fault> {
        // Past 400 places either way, every double is rounded alike.
        let digits = digits.map_or(Ok(0), |digits| whole(digits, "the digits of `round`"))?.clamp(-400, 400);
        let rounded = match number {
            Number::Integer(integer) => {
                let unit = 10i128.pow((-digits).clamp(0, 20) as u32);
                let exact = (i128::from(integer) + i128::from(integer.signum()) * unit / 2) / unit * unit;
                Some(exact.try_into().map_or(Value::float(exact as f64), Value::integer))
            }
            Number::Float(float) if digits == 0 => Some(Value::float(float.round())),
            Number::Float(float) => shifted(float, digits).and_then(|scaled| {
                if scaled.fract().abs() > 0.0 { shifted(scaled.round(), -digits) } else if scaled == 0.0 { Some(0.0) } else { Some(float) }
            }).map(Value::float),
        };
        rounded.filter(|value| !value.is_absent()).ok_or_else(|| Fault::invalid("the number is too large to round"))
    }
}
