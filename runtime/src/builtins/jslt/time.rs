//! JSLT's times: seconds since 1970, and text in the patterns of Java's `SimpleDateFormat`.

use super::numbers::{DOUBLE, round_half_up};
use crate::builtins::strings::NEW_STRING;
use crate::builtins::{Pattern, PatternRef};
use crate::pattern::Locale;
use crate::pattern::date::{DatePattern, Moment, ParseRules, Zone};
use crate::{Fault, Value};

pub(crate) struct SimpleFormat(DatePattern);

impl Pattern for SimpleFormat {
    fn prepare(source: &str) -> Result<Self, Fault> {
        Ok(Self(DatePattern::simple(source)?))
    }
}

pub(crate) struct NamedZone(Zone);

impl Pattern for NamedZone {
    fn prepare(source: &str) -> Result<Self, Fault> {
        Ok(Self(Zone::legacy(source)?))
    }
}

builtins! {
    /// The seconds since 1970, as a double.
    #[name(jslt = "now")]
    #[example(jslt, "now() > 1.7e9" => "true")]
    #[is(varying, returning(DOUBLE))]
    fn now(heap) -> Value<'a> {
        seconds(heap.now())
    }

    /// Reads a time as seconds since 1970, in UTC unless the text names a zone. Fields that are out of range roll
    /// over, and trailing text is ignored. Text that does not fit gives `default` or an error.
    #[name(jslt = "parse-time")]
    #[example(jslt, r#"parse-time("1970-01-02 01:00+01", "yyyy-MM-dd HH:mmX")"# => "86400.0")]
    #[example(jslt, r#"parse-time("soon", "yyyy", null)"# => "null")]
    fn parse_time(
        _heap,
        text: &'a str,
        format: PatternRef<'a, SimpleFormat>,
        default: Option<Value<'a>>,
    ) -> Result<Value<'a>, Fault> {
        match format.0.parse(text, Locale::default(), Zone::UTC, ParseRules::default()) {
            Ok(moment) => Ok(seconds(moment.epoch_milliseconds())),
            Err(error) => default.ok_or_else(|| error.into()),
        }
    }

    /// Writes a time, in UTC unless `zone` names another.
    #[name(jslt = "format-time")]
    #[example(jslt, r#"format-time(86400.5, "d MMM HH:mm:ss.SSS", "Asia/Tokyo")"# => r#""2 Jan 09:00:00.500""#)]
    #[is(returning(NEW_STRING))]
    fn format_time(
        heap,
        seconds: f64,
        format: PatternRef<'a, SimpleFormat>,
        zone: Option<PatternRef<'a, NamedZone>>,
    ) -> Result<Value<'a>, Fault> {
        let milliseconds = round_half_up(seconds * 1000.0) as i64;
        let moment = Moment::from_epoch_milliseconds(milliseconds, zone.map_or(Zone::UTC, |zone| zone.0))?;
        Ok(heap.build_string(|out| format.0.format(&moment, Locale::default(), out.for_short_text())))
    }
}

fn seconds<'a>(milliseconds: i64) -> Value<'a> {
    Value::double(milliseconds as f64 / 1000.0)
}
