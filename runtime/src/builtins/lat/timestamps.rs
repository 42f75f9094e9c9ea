//! Timestamps, which are all written as UTC text.

use jiff::SignedDuration;

use crate::builtins::PatternRef;
use crate::builtins::jmespath::whole;
use crate::builtins::strings::NEW_STRING;
use crate::pattern::Locale;
use crate::pattern::date::{DatePattern, IsoFraction, Moment, ParseRules, Zone};
use crate::{Fault, Heap, Number, Value};

fn written(heap: &Heap, moment: Moment) -> Value<'_> {
    heap.build_string(|out| moment.format_iso(IsoFraction::Thousands, out.for_short_text()))
}

fn since_epoch(heap: &Heap, count: Number, unit: fn(i64) -> SignedDuration) -> Result<Value<'_>, Fault> {
    let whole = whole(count, "a count of time since 1970")?;
    // `whole` saturates, and the most nanoseconds that it can give are still a date.
    if count.compare(Number::Integer(whole)).is_ne() {
        return Err(Fault::invalid("a count of time since 1970 must fit 64 bits"));
    }
    Ok(written(heap, Moment::from_epoch(unit(whole), Zone::UTC)?))
}

builtins! {
    /// Reads `text` by a pattern of Java's `DateTimeFormatter`, and writes it in UTC with 0, 3, 6 or 9 digits of
    /// fraction. A text with no offset is in UTC. A mismatch, or a day that does not exist, fails the record.
    #[name(lat = "to_timestamp")]
    #[example(lat, r"to_timestamp('2029-01-01T01:30:00.250+02', 'yyyy-MM-dd\'T\'HH:mm:ss[.SSS]X')" => r#""2028-12-31T23:30:00.250Z""#)]
    #[example(lat, "to_timestamp('17/08/2029', 'dd/MM/yyyy')" => r#""2029-08-17T00:00:00Z""#)]
    #[example(lat, "to_timestamp('31/04/2029', 'dd/MM/yyyy')" => "error")]
    #[example(lat, "to_timestamp(missing, 'dd/MM/yyyy')" => "null")]
    #[is(returning(NEW_STRING))]
    fn to_timestamp(heap, text: &'a str, pattern: PatternRef<'a, DatePattern>) -> Result<Value<'a>, Fault> {
        let moment = pattern.parse(text, Locale::default(), Zone::UTC, ParseRules::default())?;
        Ok(written(heap, moment.in_zone(Zone::UTC)?))
    }

    /// The time of loading, to the millisecond.
    #[name(lat = "now")]
    #[example(lat, "now()" => r#""2031-05-06T07:08:09.120Z""#)]
    #[is(varying, returning(NEW_STRING))]
    fn now(heap) -> Result<Value<'a>, Fault> {
        since_epoch(heap, Number::Integer(heap.now()), SignedDuration::from_millis)
    }

    /// The timestamp that many milliseconds after 1970 began.
    #[name(lat = "millis_to_timestamp")]
    #[example(lat, "millis_to_timestamp(`-1`)" => r#""1969-12-31T23:59:59.999Z""#)]
    #[is(returning(NEW_STRING))]
    fn millis_to_timestamp(heap, count: Number) -> Result<Value<'a>, Fault> {
        since_epoch(heap, count, SignedDuration::from_millis)
    }

    /// The timestamp that many microseconds after 1970 began.
    #[name(lat = "micros_to_timestamp")]
    #[example(lat, "micros_to_timestamp(`1500`)" => r#""1970-01-01T00:00:00.001500Z""#)]
    #[is(returning(NEW_STRING))]
    fn micros_to_timestamp(heap, count: Number) -> Result<Value<'a>, Fault> {
        since_epoch(heap, count, SignedDuration::from_micros)
    }

    /// The timestamp that many nanoseconds after 1970 began.
    #[name(lat = "nanos_to_timestamp")]
    #[example(lat, "nanos_to_timestamp(`1935817689000000001`)" => r#""2031-05-06T07:08:09.000000001Z""#)]
    #[example(lat, "nanos_to_timestamp(`1e30`)" => "error")]
    #[is(returning(NEW_STRING))]
    fn nanos_to_timestamp(heap, count: Number) -> Result<Value<'a>, Fault> {
        since_epoch(heap, count, SignedDuration::from_nanos)
    }
}
