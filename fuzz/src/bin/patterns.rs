//! Any text as a date pattern, a number pattern or a regex.
//!
//! The fields are `d`, `n` or `r`, the pattern, a text to read, and then a zone, a number or a replacement.

#![no_main]

use std::sync::LazyLock;

use libfuzzer_sys::{Corpus, fuzz_target};
use remold::{Compiler, Error, FaultKind, Language, Spec, Transform};
use remold_runtime::pattern::date::{DatePattern, IsoFraction, Moment, ParseRules, Zone};
use remold_runtime::pattern::decimal::DecimalPattern;
use remold_runtime::pattern::{Locale, PatternError};
use serde::de::IgnoredAny;
use serde_json::json;

const LOCALES: [&str; 4] = ["en", "pt", "de", "fr"];
/// Near both ends of the range, before the Gregorian calendar, and in a gap in Europe's clocks.
const INSTANTS: [i64; 4] =
    [-377_705_000_000_000, -14_000_000_000_001, 1_616_893_200_000, 253_402_200_000_000];

/// The first only finds matches, so every regex engine must agree on it. The others read groups.
static REGEX_USERS: LazyLock<[Transform; 3]> = LazyLock::new(|| {
    [
        (
            Language::Braces,
            r#"[{{ MATCHES(message.text, message.regex) }}, {{ SPLIT(message.text, message.regex) }}]"#,
        ),
        (Language::Braces, "{{ REPLACE(message.text, message.regex, message.replacement) }}"),
        (Language::Jslt, "[test(.text, .regex), capture(.text, .regex)]"),
    ]
    .map(|(language, spec)| {
        Compiler::new().limits(remold_fuzz::case::limits()).compile(&[Spec::new(language, spec)]).unwrap()
    })
});

fuzz_target!(|input: &[u8]| -> Corpus {
    let fields: Vec<_> = str::from_utf8(input).unwrap_or_default().split('\0').collect();
    let locale = Locale::new(LOCALES[input.len() % LOCALES.len()]).unwrap();
    match fields[..] {
        ["d", source, text, zone] => {
            let zone = Zone::new(zone).or_else(|_| Zone::legacy(zone)).unwrap_or(Zone::UTC);
            for pattern in [DatePattern::new(source), DatePattern::simple(source)].iter().flatten() {
                date(pattern, text, locale, zone);
            }
        }
        ["n", source, text, value] => _ = number(source, text, value, locale),
        ["r", source, text, replacement] => regex(source, text, replacement),
        _ => return Corpus::Reject,
    }
    Corpus::Keep
});

fn date(pattern: &DatePattern, text: &str, locale: Locale, zone: Zone) {
    let lenient = ParseRules {
        clamp_day_to_month: true,
        allow_missing_date: true,
        ignore_partial_time: true,
        ignore_case: true,
    };
    let read = [ParseRules::default(), lenient].map(|rules| pattern.parse(text, locale, zone, rules));
    let fixed = INSTANTS.map(|instant| Moment::from_epoch_milliseconds(instant, zone));
    for moment in read.into_iter().chain(fixed).flatten() {
        let mut printed = String::new();
        pattern.format(&moment, locale, &mut printed);
        if let Ok(again) = pattern.parse(&printed, locale, zone, lenient).and_then(|it| it.in_zone(zone)) {
            again.format_iso(IsoFraction::Shortest, &mut printed);
        }
    }
}

fn number(source: &str, text: &str, value: &str, locale: Locale) -> Result<(), PatternError> {
    let (pattern, value) = (DecimalPattern::new(source)?, value.parse().unwrap_or(-1234.5));
    let (mut real, mut whole) = (String::new(), String::new());
    pattern.format(value, locale, &mut real);
    pattern.format_integer(value as i64, locale, &mut whole);
    for text in [text, &real, &whole] {
        let mut read = String::new();
        if pattern.parse(text, locale, &mut read).is_ok() {
            assert!(serde_json::from_str::<IgnoredAny>(&read).is_ok(), "{read} is not JSON");
        }
    }
    Ok(())
}

fn regex(source: &str, text: &str, replacement: &str) {
    let run = |transform: &Transform, regex: &str| {
        let record = json!({"regex": regex, "text": text, "replacement": replacement}).to_string();
        let mut out = Vec::new();
        let result = transform.runner().run(record.as_bytes(), &mut out);
        assert!(!matches!(result, Err(Error::Failed { kind: FaultKind::Internal, .. })), "{result:?}");
        result.ok().map(|()| String::from_utf8(out).unwrap())
    };
    let [finder, others @ ..] = &*REGEX_USERS;
    let Some(found) = run(finder, source) else { return };
    others.iter().for_each(|other| drop(run(other, source)));
    // A look-ahead that always holds changes nothing, but that the backtracker runs.
    if let Some(by_backtracking) = run(finder, &format!("(?![^\\s\\S]){source}")) {
        assert_eq!(found, by_backtracking, "{source:?} on {text:?}");
    }
}
