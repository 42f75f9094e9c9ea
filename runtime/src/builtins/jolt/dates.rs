//! JOLT's functions on dates, with the patterns of Java's `DateTimeFormatter`.

use std::sync::LazyLock;

use jiff::fmt::temporal::SpanParser;
use jiff::{SignedDuration, Span};

use super::arguments::{integer, list, pattern, single};
use crate::pattern::Locale;
use crate::pattern::date::{DatePattern, Moment, ParseRules, Zone};
use crate::{Heap, Value};

static ISO_SECONDS: LazyLock<DatePattern> =
    LazyLock::new(|| DatePattern::new("yyyy-MM-dd'T'HH:mm:ssX").expect("the pattern is valid"));

fn zone<'a>(heap: &'a Heap, id: Value<'a>) -> Option<Zone> {
    pattern::<Zone>(heap, id).map(|zone| *zone)
}

fn parse<'a>(heap: &'a Heap, text: Value<'a>, format: Value<'a>, zone: Zone) -> Option<Moment> {
    let rules = ParseRules { clamp_day_to_month: true, ..ParseRules::default() };
    pattern::<DatePattern>(heap, format)?.parse(heap.str(text)?, Locale::default(), zone, rules).ok()
}

fn print<'a>(heap: &'a Heap, moment: &Moment, format: Option<Value<'a>>) -> Option<Value<'a>> {
    let print = |format: &DatePattern| {
        heap.build_string(|out| format.format(moment, Locale::default(), out.for_short_text()))
    };
    format.map_or_else(
        || Some(print(&ISO_SECONDS)),
        |format| pattern(heap, format).map(|format| print(&format)),
    )
}

/// `settings` is a pattern and a zone, or nothing.
fn print_epoch<'a>(heap: &'a Heap, milliseconds: i64, settings: &[Value<'a>]) -> Option<Value<'a>> {
    let (format, zone) = match *settings {
        [] => (None, Zone::UTC),
        [format, id] => (Some(format), zone(heap, id)?),
        _ => return None,
    };
    print(heap, &Moment::from_epoch_milliseconds(milliseconds, zone).ok()?, format)
}

fn shifted<'a>(heap: &'a Heap, arguments: &[Value<'a>], direct: fn(Span) -> Span) -> Option<Value<'a>> {
    let &[text, format, duration, id] = list(heap, arguments)? else { return None };
    let span = direct(SpanParser::new().parse_span(heap.str(duration)?).ok()?);
    let months = 12 * i64::from(span.get_years()) + i64::from(span.get_months());
    let days = 7 * i64::from(span.get_weeks()) + i64::from(span.get_days());
    let elapsed = SignedDuration::try_from(span.years(0).months(0).weeks(0).days(0)).ok()?;
    let moment = parse(heap, text, format, zone(heap, id)?)?.plus_calendar(months, days).ok()?;
    print(heap, &moment.plus_elapsed(elapsed).ok()?, Some(format))
}

builtins! {
    /// `(milliseconds [, pattern, zone])`: formats an instant counted from 1970; by default as ISO 8601 in UTC.
    #[name(jolt = "fromEpochMilli")]
    #[example(jolt, "=fromEpochMilli(86400000)" => r#""1970-01-02T00:00:00Z""#)]
    #[example(jolt, "=fromEpochMilli(0, 'd MMM HH:mm', '-03:00')" => r#""31 Dec 21:00""#)]
    fn from_epoch_milliseconds(heap, arguments: &[Value<'a>]) -> Option<Value<'a>> {
        let (instant, settings) = single(arguments).map_or_else(|| list(heap, arguments), |_| Some(arguments))?.split_first()?;
        print_epoch(heap, integer(*instant)?, settings)
    }

    /// `(text, pattern, zone)`: reads a date as milliseconds since 1970. An offset in the text beats the zone.
    #[name(jolt = "toEpochMilli")]
    #[example(jolt, "=toEpochMilli('02/01/1970', 'dd/MM/yyyy', 'UTC')" => "86400000")]
    fn to_epoch_milliseconds(heap, arguments: &[Value<'a>]) -> Option<i64> {
        let &[text, format, id] = list(heap, arguments)? else { return None };
        Some(parse(heap, text, format, zone(heap, id)?)?.epoch_milliseconds())
    }

    /// `(text, from, to [, zone [, toZone]])`: reads a date with one pattern and writes it with another. The zone is
    /// UTC by default.
    #[name(jolt = "formatDate")]
    #[example(jolt, "=formatDate('2031-07-01 09', 'yyyy-MM-dd HH', 'HH:mm', 'Europe/Lisbon', 'Asia/Tokyo')" => r#""17:00""#)]
    fn format_date(heap, arguments: &[Value<'a>]) -> Option<Value<'a>> {
        let &[text, from, to, ref zones @ ..] = list(heap, arguments)? else { return None };
        let (from_zone, to_zone) = match *zones {
            [] => (Zone::UTC, Zone::UTC),
            [id] => zone(heap, id).map(|zone| (zone, zone))?,
            [from, to] => (zone(heap, from)?, zone(heap, to)?),
            _ => return None,
        };
        print(heap, &parse(heap, text, from, from_zone)?.in_zone(to_zone).ok()?, Some(to))
    }

    /// `(text, pattern, duration, zone)`: a date later by an ISO 8601 duration, in the same pattern.
    #[name(jolt = "dateAdd")]
    #[example(jolt, "=dateAdd('2031-03-31', 'yyyy-MM-dd', 'P1M', 'UTC')" => r#""2031-04-30""#)]
    fn date_add(heap, arguments: &[Value<'a>]) -> Option<Value<'a>> {
        shifted(heap, arguments, |span| span)
    }

    /// `(text, pattern, duration, zone)`: a date earlier by an ISO 8601 duration, in the same pattern.
    #[name(jolt = "dateSubstract")]
    #[example(jolt, "=dateSubstract('2031-01-01 00', 'yyyy-MM-dd HH', 'P1DT2H', 'UTC')" => r#""2030-12-30 22""#)]
    fn date_subtract(heap, arguments: &[Value<'a>]) -> Option<Value<'a>> {
        shifted(heap, arguments, Span::negate)
    }

    /// `([pattern, zone])`: the current time; by default as ISO 8601 in UTC.
    #[name(jolt = "now")]
    #[example(jolt, "=now('yyyy-MM-dd HH:mm', 'Asia/Tokyo')" => r#""2031-05-06 16:08""#)]
    #[is(varying)]
    fn now(heap, arguments: &[Value<'a>]) -> Option<Value<'a>> {
        print_epoch(heap, heap.now(), if arguments.len() > 1 { arguments } else { &[] })
    }

    /// The current time, in milliseconds since 1970.
    #[name(jolt = "nowEpochMillis")]
    #[example(jolt, "=nowEpochMillis" => "1935817689120")]
    #[is(varying)]
    fn now_epoch_milliseconds(heap, _ignored: &[Value<'a>]) -> i64 {
        heap.now()
    }
}
