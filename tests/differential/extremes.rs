//! Runs every function's examples with some of their literals replaced by extreme values from the record.
//!
//! The literals that stay keep the call sensible, so that an extreme gets past the checks of the other arguments.

use remold::{Engine, Language};
use serde_json::json;

use crate::case::{Case, ORACLE, Outcome};
use crate::dice::Dice;
use crate::setting;

const EXTREMES: &str = r#"0 -0.0 1 -1 2 0.5 -1.5 64 400 -400 65536 2147483647 -2147483648 4294967296 253402300800000
    9223372036854775807 -9223372036854775808 9223372036854775808 1e19 1e308 -1e308 5e-324 1e400 -1e400 1e-400
    123456789012345678901234567890 "" "a" "é" "😀" "a😀é" "İßǅ" "\ud83d" "\ude00x" "\u0000" "\n" "\\" "%" "%F" "%e9é" "&#x110000;" "&#"
    "\\u12é" "$" "$9" "${" "'" "-" "." "+1" "1e400" "NaN" "-9223372036854775808" "0x" "=" "[" "{}" "(" "a://[" "$..*" "$[-1:]"
    null true [] {} [[]] [null] [""] [1e400,-1e400] [9223372036854775807,1] [1,"a",{}] [[1],[1,2]] [[0,1e400]] {"":null} {"a":1,"a":[]}"#;
const HOLES: [&str; 3] = ["x", "y", "z"];
const RECORDS: usize = 24;

type Wrapper = fn(&str) -> String;
/// Each with how it reads a member, and how it makes a spec of an expression.
const LANGUAGES: [(Language, Wrapper, Wrapper); 5] = [
    (Language::JmesPath, str::to_owned, str::to_owned),
    (Language::Lat, str::to_owned, |column| {
        json!({"transform": {"topics": {"t": {"tables": {"t": {"columns": {"it": column}}}}}}}).to_string()
    }),
    (Language::Jslt, |key| format!(".{key}"), str::to_owned),
    (Language::Braces, |key| format!("message.{key}"), |call| format!("{{{{ {call} }}}}")),
    (
        Language::Jolt,
        |key| format!("@(1,{key})"),
        |call| json!({"operation": "modify-overwrite", "spec": {"it": call}}).to_string(),
    ),
];

/// `expression` with about half of its quoted texts and numbers replaced.
fn with_holes(dice: &mut Dice, expression: &str, read: Wrapper) -> String {
    let (mut text, mut rest, mut holes) = (String::new(), expression, HOLES.iter().cycle());
    while let Some(start) = rest.find(|next: char| "'\"`-".contains(next) || next.is_ascii_digit()) {
        let (before, from) = rest.split_at(start);
        let length = match from.as_bytes()[0] {
            quote @ (b'\'' | b'"' | b'`') => from[1..].find(char::from(quote)).map_or(1, |inside| inside + 2),
            _ => 1 + from[1..].bytes().take_while(|next| next.is_ascii_digit() || *next == b'.').count(),
        };
        let is_in_name = before.ends_with(char::is_alphabetic);
        text += before;
        match !is_in_name && dice.chance(50) {
            true => text += &read(holes.next().expect("they cycle")),
            false => text += &from[..length],
        }
        rest = &from[length..];
    }
    text + rest
}

#[test]
fn functions_survive_extreme_arguments() {
    let extremes: Vec<_> = EXTREMES.split_whitespace().collect();
    let first = setting("REMOLD_SEED").unwrap_or(0);
    let (mut report, mut calls, mut answered) = (String::new(), 0, 0);
    for seed in first..first + setting("REMOLD_ROUNDS").map_or(1, |rounds| rounds.div_ceil(200)) {
        let dice = &mut Dice::new(seed);
        for (language, read, spec) in LANGUAGES {
            for (example, _) in language.functions().into_iter().flat_map(|function| function.examples) {
                let steps = vec![(language, spec(&with_holes(dice, example, read)))];
                let mut record = || {
                    format!(
                        "{{{}}}",
                        HOLES.map(|key| format!("\"{key}\":{}", dice.pick(&extremes))).join(",")
                    )
                };
                let case = Case { steps, records: (0..RECORDS).map(|_| record()).collect() };
                let (expected, configuration) = (case.run(ORACLE), (Engine::Native, true));
                calls += 1;
                answered += usize::from(expected.iter().any(|outcome| matches!(outcome, Outcome::Output(_))));
                if case.difference(&expected, configuration).is_some() {
                    report += &case.report(configuration);
                }
            }
        }
    }
    assert!(report.is_empty(), "{report}");
    assert!(answered * 4 > calls * 3, "only {answered} of {calls} calls ever gave output");
}
