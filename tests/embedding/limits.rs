//! Past a limit, a record fails with an error that names it, and the next record works.

use remold::{Compiler, Engine, Language, Limits, Spec};

use crate::outcome;

const MEMORY: &str = "memory limit of 1048576 bytes";
const STEPS: &str = "limit of 1000000 steps";

fn limits() -> Limits {
    let mut limits = Limits::default();
    (limits.memory_bytes, limits.steps, limits.spec_bytes) = (1 << 20, 1_000_000, 10_000);
    limits
}

#[track_caller]
fn check(specs: &[Spec], hostile: &str, error: &str, (next, result): (&str, &str)) {
    for engine in [Engine::Native, Engine::Interpreter] {
        let mut runner = Compiler::new().engine(engine).limits(limits()).compile(specs).unwrap().runner();
        let found = outcome(&mut runner, hostile).map(|output| output.len()).unwrap_err();
        assert!(found.contains(error), "{found}");
        assert_eq!(outcome(&mut runner, next).as_deref(), Ok(result));
    }
}

fn one(language: Language, spec: &str) -> [Spec; 1] {
    [Spec::new(language, spec)]
}

fn jolt(operation: &str, spec: &str) -> Spec {
    Spec::new(Language::Jolt, spec).jolt_operation(operation)
}

fn list(element: &str, count: usize) -> String {
    format!("[{}]", vec![element; count].join(","))
}

#[test]
fn an_index_from_data() {
    let shift = [jolt("shift", r#"{"v": "list[@(1,at)]"}"#)];
    let next = (r#"{"at": 1, "v": 7}"#, r#"{"list":[null,7]}"#);
    check(&shift, r#"{"at": 2000000000, "v": 7}"#, "past the limit of 10000000 nulls", next);
    check(&shift, r#"{"at": 9000000, "v": 7}"#, MEMORY, next);
}

#[test]
fn padding_to_a_huge_width() {
    for (language, spec) in [
        (Language::JmesPath, "pad_left('', @, 'x')"),
        (Language::Jslt, r#""x" * ."#),
        (Language::Braces, r#"{{ LEFTPAD("", message.$, "x") }}"#),
    ] {
        check(&one(language, spec), "2000000000", MEMORY, ("2", r#""xx""#));
    }
}

#[test]
fn doubling_forty_times() {
    let doubling = vec![jolt("shift", r#"{"a": ["a.l", "a.r"]}"#); 40];
    check(&doubling, r#"{"a": 1}"#, MEMORY, ("{}", "null"));
    for (language, step) in [
        (Language::Jslt, ". + ."),
        (Language::JmesPath, "join('', [@, @])"),
        (Language::Braces, "{{ CONCAT(message.$, message.$) }}"),
    ] {
        check(&vec![Spec::new(language, step); 40], r#""x""#, MEMORY, (r#""""#, r#""""#));
    }
}

#[test]
fn one_builtin_cannot_run_far_past_the_memory_limit() {
    // Unchecked, this is 10 GB.
    let record = format!(r#"{{"s": "{}", "n": {}}}"#, "x".repeat(500_000), list("0", 20_000));
    let specs = [
        Spec::new(Language::Jslt, r#"let s = .s {"a": [for (.n) $s]}"#),
        jolt("modify-overwrite-beta", r#"{"a": "=trim(@(1,a))"}"#),
    ];
    check(&specs, &record, MEMORY, (r#"{"s": " x", "n": [0]}"#, r#"{"a":["x"]}"#));
}

#[test]
fn the_output_limit_does_not_depend_on_the_buffer() {
    let mut runner =
        Compiler::new().limits(limits()).compile(&one(Language::Jslt, "[., .]")).unwrap().runner();
    let error = runner.run(list("1", 300_000).as_bytes(), &mut Vec::with_capacity(8 << 20)).unwrap_err();
    assert!(error.to_string().contains(MEMORY), "{error}");
}

#[test]
fn regex_work_adds_up_over_a_record() {
    // Each match is far below the limit for one.
    let spec = one(Language::Jslt, r#"[for (.) test(., "(a|aa)+\\1b")]"#);
    let text = format!("\"{}\"", "a".repeat(16));
    check(&spec, &list(&text, 20_000), STEPS, (&list(&text, 1), "[false]"));
    check(&spec, &list(&format!("\"{}\"", "a".repeat(80)), 1), STEPS, (r#"["aab"]"#, "[true]"));
}

#[test]
fn a_regex_that_rescans_its_text_is_stopped() {
    let text = format!("\"{}\"", "A".repeat(900_000));
    check(&one(Language::Jslt, r#"test(., "(?=.*[^A])A")"#), &text, STEPS, (r#""Ab""#, "true"));
    check(&one(Language::Jslt, r#"replace(., ".*[^A]|A", "")"#), &text, STEPS, (r#""AA""#, r#""""#));
}

#[test]
fn compiling_regexes_from_data_costs_steps() {
    let patterns: Vec<_> = (0..5_000).map(|number| format!("\\pL{{20}}{number}")).collect();
    let record = serde_json::to_string(&patterns).unwrap();
    check(&one(Language::Jslt, r#"[for (.) test("a", .)]"#), &record, STEPS, (r#"["a"]"#, "[true]"));
}

#[test]
fn reading_a_long_string_costs_steps() {
    let spec = one(Language::Jslt, "let s = string(.s) ([for (.n) . if (contains(., $s))])");
    let record = format!(r#"{{"s": "{}", "n": {}}}"#, "x".repeat(500_000), list(r#""y""#, 10_000));
    check(&spec, &record, STEPS, (r#"{"s": "xy", "n": ["y"]}"#, r#"["y"]"#));
}

#[test]
fn keys_built_to_collide_are_told_apart() {
    // They share a length and their first and last eight bytes, and Java's hash code too.
    let key =
        |number: u32| (0..15).map(|bit| if number >> bit & 1 == 0 { "Aa" } else { "BB" }).collect::<String>();
    let members: Vec<_> =
        (0..1 << 15).map(|number| format!(r#""xxxxxxxx{}xxxxxxxx":{number}"#, key(number))).collect();
    let record = format!("{{{}}}", members.join(","));
    let mut runner = crate::runner(Language::Jslt, "{for (.) .key: .value}");
    assert!(outcome(&mut runner, &record) == Ok(record));
}

#[test]
fn a_large_spec_is_refused() {
    let compile =
        |bytes| Compiler::new().limits(limits()).compile(&one(Language::Jslt, &format!("{:bytes$}", ".")));
    assert!(compile(10_000).is_ok());
    assert_eq!(compile(10_001).unwrap_err().message(), "the spec is larger than the limit of 10000 bytes");
}

#[test]
fn a_program_of_very_many_loops_is_interpreted() {
    let spec = one(Language::JmesPath, &format!("l{}", "[]".repeat(1_100)));
    let transform = Compiler::new().compile(&spec).unwrap();
    let mut out = Vec::new();
    transform.runner().run(br#"{"l":[[1],[[2]]]}"#, &mut out).unwrap();
    assert_eq!((transform.engine(), &out[..]), (Engine::Interpreter, &b"[1,2]"[..]));
}

#[test]
fn warnings_are_bounded() {
    let spec = one(Language::JmesPath, &list("a == true", 150));
    assert_eq!(Compiler::new().engine(Engine::Interpreter).compile(&spec).unwrap().warnings().len(), 100);
}

#[test]
fn an_object_that_repeats_its_key_is_expanded_once() {
    // Expanded for each lookup, it would take more than the memory limit.
    let record =
        format!(r#"{{"o": {{{}}}, "l": {}}}"#, vec![r#""a":1,"b":2"#; 200].join(","), list(r#""a""#, 20_000));
    let spec = one(Language::Jslt, "let o = (.o) size([for (.l) . if (get-key($o, .) == 2)])");
    let mut runner = Compiler::new().limits(limits()).compile(&spec).unwrap().runner();
    assert_eq!(outcome(&mut runner, &record).as_deref(), Ok("0"));
}

#[test]
fn a_message_quotes_only_the_start_of_huge_data() {
    let error =
        outcome(&mut crate::runner(Language::Jslt, "error(.)"), &format!("\"{}\"", "é".repeat(50_000)))
            .unwrap_err();
    assert!(error.len() < 5_000 && error.contains("é…"), "{}", error.len());
}
