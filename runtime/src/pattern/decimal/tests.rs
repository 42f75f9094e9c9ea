use super::*;
use crate::pattern::PatternErrorKind;

#[test]
fn doubles_print_as_in_java() {
    for (source, locale, value, text) in [
        ("#,##0.00", "en", 9_876_543.215, "9,876,543.21"),
        ("¤ #,##0.00", "pt-BR", -4321.5, "-R$ 4.321,50"),
        ("#,####", "fr", 1e8, "1\u{202f}0000\u{202f}0000"),
        ("0.00", "en", 0.625, "0.62"),
        ("0.00", "en", 0.005, "0.01"),
        ("0.00", "en", 1.005, "1.00"),
        ("0.0", "en", 99.96, "100.0"),
        ("0.0", "en", -0.001, "-0.0"),
        ("#.0#", "en", 0.25, ".25"),
        ("#.##", "en", 0.25, "0.25"),
        ("#", "en", 0.5, "0"),
        ("00.", "en", 3.5, "04."),
        ("0.#%;(0%)", "en", -0.0725, "(7.2%)"),
        ("'#'0''", "en", 7.0, "#7'"),
        ("0.0#E00", "en", 0.000_456_7, "4.57E-04"),
        ("##0.##E0", "en", 45_678.9, "45.679E3"),
        ("0", "en", 1e21, "1000000000000000000000"),
    ] {
        let mut output = String::new();
        DecimalPattern::new(source).unwrap().format(value, Locale::new(locale).unwrap(), &mut output);
        assert_eq!(output, text, "{source}");
    }
}

#[test]
fn integers_keep_every_digit() {
    let mut output = String::new();
    DecimalPattern::new("#,###%").unwrap().format_integer(i64::MIN, Locale::default(), &mut output);
    assert_eq!(output, "-922,337,203,685,477,580,800%");
}

#[test]
fn parsing_is_exact() {
    for (source, locale, text, number) in [
        ("#,##0.0", "de", "-1.23.4,560", Some("-1234.560")),
        ("0", "en", "0012345678901234567890.1 kg", Some("12345678901234567890.1")),
        ("0'C';0'D'", "en", ".5D", Some("-0.5")),
        ("0%", "en", "50%", Some("0.5")),
        ("0%", "en", "300%", Some("3")),
        ("0", "en", "1.5E3", Some("1500")),
        ("0", "en", "15E-3", Some("0.015")),
        ("0", "en", "-0", Some("0")),
        ("0", "en", "7,000", None),
        ("0", "en", "+7", None),
        ("0", "en", "1E999999", None),
        ("$0", "en", "7", None),
        ("0%", "en", "7", None),
    ] {
        let mut output = String::new();
        let result =
            DecimalPattern::new(source).unwrap().parse(text, Locale::new(locale).unwrap(), &mut output);
        assert_eq!(result.ok().map(|()| output.as_str()), number, "{text}");
    }
}

#[test]
fn bad_patterns_are_refused() {
    for source in ["0.0.0", "0#", "#.#0", "#,", "#.##0,00", "0E", "0%%", "'0", ";0"] {
        assert_eq!(DecimalPattern::new(source).unwrap_err().kind(), PatternErrorKind::BadPattern, "{source}");
    }
}
