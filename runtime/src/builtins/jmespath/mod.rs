//! JMESPath's functions. The front end has checked the kind of each argument, but not of its parts.

pub mod collections;
pub mod numbers;
pub mod sorting;
pub mod strings;

use super::core;
use super::measure::Unit;
use crate::{Fault, Heap, Number, Value};

/// A type error. `need` is such as "`join` needs a string as each element".
#[cold]
fn wrong_part<'a>(heap: &'a Heap, need: &str, found: Value<'a>, help: &str) -> Fault {
    let message = format!("{need}, but found {{value}}");
    core::fail(heap, found, true, &message, help).expect_err("it always fails")
}

/// `role` is such as "the width of `pad_left`".
pub(super) fn whole(number: Number, role: &str) -> Result<i64, Fault> {
    match number {
        Number::Integer(integer) => Ok(integer),
        Number::Float(float) if float.fract() == 0.0 => Ok(float as i64),
        Number::Float(float) => Err(Fault::invalid(format!("{role} must be a whole number, but is {float}"))),
    }
}

fn amount(number: Number, role: &str) -> Result<usize, Fault> {
    let whole = whole(number, role)?;
    usize::try_from(whole).map_err(|_| Fault::invalid(format!("{role} cannot be negative, but is {whole}")))
}

/// The positions between the bounds of a slice of `length` items, in rising order whatever the direction.
fn bounds(length: usize, start: Option<i64>, stop: Option<i64>, backwards: bool) -> std::ops::Range<usize> {
    let place = |bound: i64| {
        let from_start = if bound < 0 { bound + length as i64 } else { bound };
        from_start.saturating_add(backwards.into()).clamp(0, length as i64) as usize
    };
    let (low, high) = if backwards { (stop, start) } else { (start, stop) };
    let low = low.map_or(0, place);
    low..high.map_or(length, place).max(low)
}

/// The code points of `text` at these positions.
fn substring(text: &str, positions: std::ops::Range<usize>) -> &str {
    let rest = &text[Unit::CodePoint.prefix(text, positions.start).0..];
    &rest[..Unit::CodePoint.prefix(rest, positions.len()).0]
}
