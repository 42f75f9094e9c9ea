//! Large records for loops that read objects where they stand, and print what they make as they go.

use remold::{Compiler, Engine, Language, Limits, Spec};

/// The output on both engines, and whether native code left the record to the general program.
fn run(specs: &[(Language, &str)], memory_bytes: usize, record: &str) -> (String, bool) {
    let specs: Vec<_> = specs.iter().map(|(language, text)| Spec::new(*language, text)).collect();
    let mut limits = Limits::default();
    limits.memory_bytes = memory_bytes;
    let [native, interpreted] = [Engine::Native, Engine::Interpreter].map(|engine| {
        let mut runner = Compiler::new().engine(engine).limits(limits).compile(&specs).unwrap().runner();
        let mut out = Vec::new();
        runner.run(record.as_bytes(), &mut out).unwrap();
        (String::from_utf8(out).unwrap(), runner.guard_failures() > 0)
    });
    assert_eq!(native.0, interpreted.0);
    native
}

/// An object whose keys have every length below `count`.
fn object(count: usize, value: impl Fn(usize) -> usize) -> String {
    let name = |length| "abcdefghijklmnopqrstuvwxyz".chars().cycle().take(length).collect::<String>();
    let members: Vec<_> =
        (0..count).map(|length| format!(r#""{}":{}"#, name(length), value(length))).collect();
    format!("{{{}}}", members.join(","))
}

#[test]
fn a_repeated_key_is_noticed_at_any_distance() {
    let copy = [(Language::Jslt, "{* : .}")];
    for count in [2, 16, 17, 33, 200] {
        let distinct = object(count, |position| position);
        assert_eq!(run(&copy, 1 << 20, &distinct), (distinct.clone(), false));
        let repeated = distinct.replace('}', r#","a":1000}"#);
        let merged = object(count, |position| if position == 1 { 1000 } else { position });
        assert_eq!(run(&copy, 1 << 20, &repeated), (merged, true));
    }
}

#[test]
fn keys_of_any_length_are_found_again() {
    let spec = "let copy = {* : .} {for (.) .key : get-key($copy, .key)}";
    let record = object(70, |position| position);
    assert_eq!(run(&[(Language::Jslt, spec)], 1 << 20, &record), (record, false));
}

#[test]
fn a_text_grows_past_its_source() {
    let spec = r#"{"rows": [for (.) {"a rather long name": .}]}"#;
    let list = |entry| vec![entry; 100_000].join(",");
    let expected = format!(r#"{{"rows":[{}]}}"#, list(r#"{"a rather long name":1}"#));
    assert_eq!(run(&[(Language::Jslt, spec)], 1 << 30, &format!("[{}]", list("1"))), (expected, false));
}

#[test]
fn a_text_that_is_never_printed_does_not_spend_the_memory() {
    let shift =
        r#"[{"operation": "shift", "spec": {"show": "show", "rows": {"*": {"@(2,long)": "rows[]"}}}}]"#;
    let record =
        format!(r#"{{"show":false,"long":"{}","rows":[{}0]}}"#, "x".repeat(10_000), "0,".repeat(1_000));
    let chain = [(Language::Jolt, shift), (Language::JmesPath, "show && {rows: rows}")];
    assert_eq!(run(&chain, 1 << 20, &record), ("false".to_owned(), true));
}
