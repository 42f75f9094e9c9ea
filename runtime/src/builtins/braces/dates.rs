//! Reading, printing and moving instants, which the language holds as milliseconds since 1970.

use jiff::SignedDuration;

use super::coercion::{OrNull, Text, Whole, choose};
use super::numbers::{LocaleTag, locale_of};
use crate::builtins::strings::NEW_STRING;
use crate::builtins::{Parameter, Pattern, PatternRef};
use crate::pattern::Locale;
use crate::pattern::date::{DatePattern, IsoFraction, Moment, ParseRules, Zone};
use crate::{Fault, Heap, Kinds, Value};

const RULES: ParseRules = ParseRules {
    clamp_day_to_month: false,
    allow_missing_date: true,
    ignore_partial_time: false,
    ignore_case: true,
};

pub enum Format {
    Timestamp,
    Pattern(DatePattern),
}

impl Pattern for Format {
    fn prepare(source: &str) -> Result<Self, Fault> {
        let is_timestamp = source.eq_ignore_ascii_case("timestamp");
        Ok(if is_timestamp { Self::Timestamp } else { Self::Pattern(DatePattern::new(source)?) })
    }
}

impl Format {
    #[inline]
    fn read<'a>(&self, heap: &'a Heap, date: Value<'a>, locale: Locale, zone: Zone) -> Result<Moment, Fault> {
        Ok(match self {
            _ if date.is(Kinds::NULLISH) => return Err(Fault::wrong_type("a date", date)),
            Self::Timestamp => Moment::from_epoch_milliseconds(Whole::take(heap, &[date], 0)?.0, zone)?,
            Self::Pattern(pattern) => pattern.parse(Text::take(heap, &[date], 0)?.0, locale, zone, RULES)?,
        })
    }
}

#[derive(Clone, Copy)]
pub enum Unit {
    Milliseconds(i64),
    Day,
    Months(i64),
}

const UNITS: [(&str, Unit); 7] = [
    ("millisecond", Unit::Milliseconds(1)),
    ("second", Unit::Milliseconds(1000)),
    ("minute", Unit::Milliseconds(60_000)),
    ("hour", Unit::Milliseconds(3_600_000)),
    ("day", Unit::Day),
    ("month", Unit::Months(1)),
    ("year", Unit::Months(12)),
];

impl Pattern for Unit {
    fn prepare(source: &str) -> Result<Self, Fault> {
        choose("unit", source, &UNITS)
    }
}

/// A unit that can be added: any but the millisecond.
pub struct Stride(Unit);

impl Pattern for Stride {
    fn prepare(source: &str) -> Result<Self, Fault> {
        choose("unit", source, &UNITS[1..]).map(Self)
    }
}

type ZoneId<'a> = Option<PatternRef<'a, Zone>>;

#[inline]
fn zone_of(id: ZoneId<'_>) -> Zone {
    id.map_or(Zone::UTC, |zone| *zone)
}

fn iso_text<'a>(heap: &'a Heap, moment: &Moment) -> Value<'a> {
    heap.build_string(|out| moment.format_iso(IsoFraction::Shortest, out.for_short_text()))
}

/// Counts as Java does: the last day counts only once the time of day is reached.
fn whole_months(start: &Moment, end: &Moment) -> i64 {
    let (start, end) = (start.local(), end.local());
    let last_day = match (end.date().cmp(&start.date()), end.time().cmp(&start.time())) {
        (days, times) if days.is_gt() && times.is_lt() => end.date().yesterday().ok(),
        (days, times) if days.is_lt() && times.is_gt() => end.date().tomorrow().ok(),
        _ => None,
    };
    let rank = |date: jiff::civil::Date| {
        (i64::from(date.year()) * 12 + i64::from(date.month())) * 32 + i64::from(date.day())
    };
    (rank(last_day.unwrap_or(end.date())) - rank(start.date())) / 32
}

builtins! {
    /// The present, in milliseconds since 1970.
    #[name(braces = "NOW")]
    #[example(braces, "GREATERTHAN(NOW(), 1700000000000)" => "true")]
    #[is(varying)]
    fn now(heap) -> i64 {
        heap.now()
    }

    /// Reads `date` by the pattern `from`, moves it to `to_zone`, and prints it by the pattern `to`. Patterns are
    /// those of Java's `DateTimeFormatter`, or `timestamp` for milliseconds since 1970. A null `to` gives ISO text.
    /// The defaults are en-US, UTC and the zone that the date was read in.
    #[name(braces = "FORMATDATE")]
    #[example(braces, r#"FORMATDATE("2031-05-06", "yyyy-MM-dd", "EEE d MMM yyyy")"# => r#""Tue 6 May 2031""#)]
    #[example(braces, r#"FORMATDATE(0, "timestamp", "HH:mm", null, null, null, "Asia/Kolkata")"# => r#""05:30""#)]
    #[example(braces, r#"FORMATDATE("31/06/2031", "dd/MM/yyyy", "timestamp")"# => "error")]
    #[is(returning(NEW_STRING.or(Kinds::INDEX)))]
    fn format_date(
        heap, date: Value<'a>, from: PatternRef<'a, Format>, to: OrNull<PatternRef<'a, Format>>,
        from_locale: LocaleTag<'a>, from_zone: ZoneId<'a>, to_locale: LocaleTag<'a>, to_zone: ZoneId<'a>,
    ) -> Result<Value<'a>, Fault> {
        let mut moment = from.read(heap, date, locale_of(from_locale), zone_of(from_zone))?;
        if let Some(zone) = to_zone {
            moment = moment.in_zone(*zone)?;
        }
        Ok(match to.0.as_deref() {
            None => iso_text(heap, &moment),
            Some(Format::Timestamp) => Value::integer(moment.epoch_milliseconds()),
            Some(Format::Pattern(pattern)) => heap.build_string(|out| pattern.format(&moment, locale_of(to_locale), out.for_short_text())),
        })
    }

    /// Reads `date` as `FORMATDATE` does, and prints it as ISO 8601 text in the same zone.
    #[name(braces = "TOISODATE")]
    #[example(braces, r#"TOISODATE("6.5.2031", "d.M.yyyy", null, "GMT+2")"# => r#""2031-05-06T00:00:00+02:00""#)]
    #[is(returning(NEW_STRING))]
    fn to_iso_date(
        heap, date: Value<'a>, from: PatternRef<'a, Format>, locale: LocaleTag<'a>, zone: ZoneId<'a>,
    ) -> Result<Value<'a>, Fault> {
        Ok(iso_text(heap, &from.read(heap, date, locale_of(locale), zone_of(zone))?))
    }

    /// Adds `amount` of `second`, `minute`, `hour`, `day`, `month` or `year`. The last three move the calendar of
    /// `zone`, UTC by default: the wall time stays, and a shorter month ends the count.
    #[name(braces = "SUMDATE")]
    #[example(braces, r#"SUMDATE(0, "day", -2)"# => "-172800000")]
    fn sum_date(
        _heap, milliseconds: Whole, unit: PatternRef<'a, Stride>, amount: Whole, zone: ZoneId<'a>,
    ) -> Result<i64, Fault> {
        let start = Moment::from_epoch_milliseconds(milliseconds.0, zone_of(zone))?;
        let end = match unit.0 {
            Unit::Milliseconds(each) => start.plus_elapsed(SignedDuration::from_millis(amount.0.saturating_mul(each))),
            Unit::Day => start.plus_calendar(0, amount.0),
            Unit::Months(each) => start.plus_calendar(amount.0.saturating_mul(each), 0),
        };
        Ok(end?.epoch_milliseconds())
    }

    /// The whole units from `start` to `end`, both in milliseconds. The units are `millisecond` and those of
    /// `SUMDATE`; months and years follow the UTC calendar.
    #[name(braces = "DIFFDATE")]
    #[example(braces, r#"DIFFDATE(9000000, 0, "hour")"# => "-2")]
    fn date_difference(_heap, start: Whole, end: Whole, unit: PatternRef<'a, Unit>) -> Result<i64, Fault> {
        let in_utc = |instant: Whole| Moment::from_epoch_milliseconds(instant.0, Zone::UTC);
        let (first, last) = (in_utc(start)?, in_utc(end)?);
        Ok(match *unit {
            Unit::Milliseconds(each) => (end.0 - start.0) / each,
            Unit::Day => (end.0 - start.0) / 86_400_000,
            Unit::Months(each) => whole_months(&first, &last) / each,
        })
    }
}
