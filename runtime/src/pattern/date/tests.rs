use jiff::SignedDuration;

use super::*;
use crate::pattern::{Locale, PatternErrorKind};

fn iso(moment: Result<Moment, PatternError>) -> String {
    let mut output = String::new();
    match moment {
        Ok(moment) => moment.format_iso(IsoFraction::Shortest, &mut output),
        Err(error) => output.push_str(error.message().rsplit(": ").next().unwrap()),
    }
    output
}

fn parse(source: &str, text: &str, zone: &str, rules: ParseRules) -> Result<Moment, PatternError> {
    DatePattern::new(source)?.parse(text, Locale::default(), Zone::new(zone)?, rules)
}

/// Prints Sunday 2017-12-31T23:04:05.060Z.
fn print(pattern: Result<DatePattern, PatternError>, locale: &str, zone: &str) -> String {
    let moment = Moment::from_epoch_milliseconds(1_514_761_445_060, Zone::new(zone).unwrap()).unwrap();
    let mut output = String::new();
    pattern.unwrap().format(&moment, Locale::new(locale).unwrap(), &mut output);
    output
}

#[test]
fn formatter_letters_print() {
    for (source, locale, zone, text) in [
        ("yy/M/d h:mm a, k K SS n", "en", "UTC", "17/12/31 11:04 PM, 23 11 06 60000000"),
        ("EEE EEEE MMM MMMM", "PT-br", "UTC", "dom. domingo dez. dezembro"),
        ("YYYY-ww-e D QQQ G", "en-US", "UTC", "2018-01-1 365 Q4 AD"),
        ("YYYY-ww-e", "de-DE", "UTC", "2017-52-7"),
        ("X XX xxx Z O VV", "en", "Asia/Kolkata", "+0530 +0530 +05:30 +0530 GMT+5:30 Asia/Kolkata"),
        ("X x OOOO z", "en", "UTC", "Z +00 GMT UTC"),
        ("HH z zzzz", "en", "America/Sao_Paulo", "21 BRST Brasilia Summer Time"),
        ("HH z", "en", "GMT-3", "20 GMT-03:00"),
        ("h 'o''clock'['']ppm", "en", "Z", "11 o'clock' 4"),
    ] {
        assert_eq!(print(DatePattern::new(source), locale, zone), text);
    }
    assert_eq!(print(DatePattern::simple("u S [X] HHH"), "en", "+05:30"), "1 60 [+05] 004");
}

#[test]
fn strict_parsing() {
    for (source, text, result) in [
        ("yyyyMMddHmmssSSS", "20310506708091", "expected a 3-digit fraction of a second at character 14"),
        ("yyyyMMddHmmssSSS", "2031050670809120", "2031-05-06T07:08:09.12+02:00"),
        ("yyyy-MM-dd[ HH:mm[X]]", "2031-01-02", "2031-01-02T00:00:00+01:00"),
        ("yyyy-MM-dd[ HH:mm[X]]", "2031-01-02 24:00-0330", "2031-01-03T00:00:00-03:30"),
        ("yyyy-MM-dd HH:mm", "2021-03-28 02:30", "2021-03-28T03:30:00+02:00"),
        ("yyyy-MM-dd HH:mm", "2021-10-31 02:30", "2021-10-31T02:30:00+02:00"),
        ("yyyy-MM-dd HH:mm", "9999-12-31 23:59", "9999-12-31T23:59:00+01:00"),
        ("d MMM yy h a z", "4 Jul 76 12 AM EST", "2076-07-04T00:00:00-04:00"),
        ("yyyy-DDD VV", "2020-366 Asia/Tokyo", "2020-12-31T00:00:00+09:00"),
        ("YYYY-ww-e", "2018-01-1", "2017-12-31T00:00:00+01:00"),
        ("yyyy-DDD", "2021-366", "there is no such date"),
        ("yyyy-MM-dd", "2021-13-01", "there is no month 13"),
        ("yyyy-MM-dd", "2021-1-01", "expected the month in 2 digits at character 6"),
        ("yyyy-MM-dd", "2021-01-01é", "expected the end at character 11"),
        ("EEE yyyy-MM-dd", "Mon 2021-01-01", "the weekday disagrees with the rest"),
        ("yyyy-MM", "2021-01", "it gives only part of a date"),
    ] {
        assert_eq!(iso(parse(source, text, "Europe/Oslo", ParseRules::default())), result, "{text}");
    }
}

#[test]
fn each_rule_admits_a_text_that_the_default_refuses() {
    let none = ParseRules::default();
    for (rules, source, text, result) in [
        (ParseRules { clamp_day_to_month: true, ..none }, "d/M/y", "31/6/2001", "2001-06-30T00:00:00Z"),
        (ParseRules { allow_missing_date: true, ..none }, "HH", "07", "1970-01-01T07:00:00Z"),
        (ParseRules { ignore_partial_time: true, ..none }, "d/M/y h", "1/6/2001 7", "2001-06-01T00:00:00Z"),
        (ParseRules { ignore_case: true, ..none }, "d MMMM y", "1 JUNE 2001", "2001-06-01T00:00:00Z"),
    ] {
        assert_eq!(iso(parse(source, text, "UTC", rules)), result);
        assert_eq!(parse(source, text, "UTC", none).unwrap_err().kind(), PatternErrorKind::Mismatch);
    }
}

#[test]
fn simple_parsing_is_lenient() {
    for (source, text, result) in [
        ("yyyy-MM-dd", "2001-14-0 and more", "2002-01-31T00:00:00Z"),
        ("yyyyMMdd HH:mm:ss.SSS", "20010203  25:0:0.5", "2001-02-04T01:00:00.005Z"),
        ("MMM d yyyy z", "july 4 2001 EST", "2001-07-04T00:00:00-05:00"),
        ("HH Z", "7 GMT+1:30", "1970-01-01T07:00:00+01:30"),
        ("yyyy-MM-dd", "1582-10-04", "1582-10-14T00:00:00Z"),
        ("yy", "21", "2021-01-01T00:00:00Z"),
        ("yyyy-dd", "2001-2000000000", "the date is outside the years -9999 to 9999"),
    ] {
        let pattern = DatePattern::simple(source).unwrap();
        assert_eq!(iso(pattern.parse(text, Locale::default(), Zone::UTC, ParseRules::default())), result);
    }
}

#[test]
fn simple_patterns_use_the_julian_calendar_before_1582() {
    let pattern = DatePattern::simple("yyyy-MM-dd DDD G").unwrap();
    for text in ["0001-01-01 001 AD", "1500-02-29 060 AD", "1500-12-31 366 AD", "0044-03-15 074 BC"] {
        let moment = pattern.parse(text, Locale::default(), Zone::UTC, ParseRules::default()).unwrap();
        let mut output = String::new();
        pattern.format(&moment, Locale::default(), &mut output);
        assert_eq!(output, text);
    }
}

#[test]
fn moments_convert_and_move() {
    let early = Moment::from_epoch_milliseconds(-1500, Zone::UTC).unwrap();
    assert_eq!((early.epoch_second(), early.epoch_milliseconds()), (-2, -1500));
    let mut output = String::new();
    early.format_iso(IsoFraction::Thousands, &mut output);
    assert_eq!(output, "1969-12-31T23:59:58.500Z");
    assert_eq!(iso(early.in_zone(Zone::legacy("JST").unwrap())), "1970-01-01T08:59:58.5+09:00");
    assert_eq!(iso(Moment::from_epoch_milliseconds(253_402_300_799_000, Zone::UTC)), "9999-12-31T23:59:59Z");

    let noon = parse("y-M-d H", "2021-10-30 12", "Europe/Oslo", ParseRules::default()).unwrap();
    assert_eq!(iso(noon.plus_calendar(0, 1)), "2021-10-31T12:00:00+01:00");
    assert_eq!(iso(noon.plus_elapsed(SignedDuration::from_hours(24))), "2021-10-31T11:00:00+01:00");
    assert_eq!(iso(noon.plus_calendar(4, -1)), "2022-02-27T12:00:00+01:00");
    for extreme in [i64::MIN, i64::MAX] {
        assert!(noon.plus_calendar(extreme, extreme).is_err());
        assert!(noon.plus_elapsed(SignedDuration::from_secs(extreme)).is_err());
        assert!(Moment::from_epoch_milliseconds(extreme, noon.zone()).is_err());
    }
}

#[test]
fn bad_patterns_and_zones_are_refused() {
    for source in ["yyyy-MM-ddTHH", "ddd", "'open", "]", "#", "pp", &"[".repeat(100_000)] {
        assert_eq!(DatePattern::new(source).unwrap_err().kind(), PatternErrorKind::BadPattern);
    }
    for id in ["", "Mars/Olympus", "+19", "GMT+", "PST", "utc"] {
        assert!(Zone::new(id).is_err(), "{id}");
    }
    assert!(Zone::legacy("+01:00").is_err());
}
