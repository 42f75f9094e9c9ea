use serde_json::{Value, json};

use super::{asset, evaluate};

fn ask(request: &Value) -> Value {
    serde_json::from_slice(&evaluate(request.to_string().as_bytes())).expect("the answer is JSON")
}

fn run(language: &str, spec: &str, input: &str) -> Value {
    ask(&json!({"language": language, "spec": spec, "input": input}))
}

#[track_caller]
fn assert_refused(answer: &Value, cause: &str) {
    let message = answer["problems"][0]["message"].as_str().unwrap_or_default();
    assert!(message.contains(cause), "{message:?} lacks {cause:?}");
}

#[test]
fn every_file_that_the_page_names_is_embedded() {
    let page = str::from_utf8(asset("/").unwrap().1).unwrap();
    let paths: Vec<_> = page.split('"').filter(|part| part.starts_with("/playground/")).collect();
    assert_eq!(paths.len(), 5);
    assert!(paths.iter().all(|path| asset(path).is_some()));
    assert_eq!(asset("/playground/package.json"), None);
}

#[test]
fn outputs_keep_the_spelling_of_numbers() {
    let answer = run("jmespath", "a", "{\"a\": 2.50}\n{\n  \"a\": 12345678901234567890123\n}");
    assert_eq!(answer["outputs"][0]["text"], "2.50");
    assert_eq!(answer["outputs"][1]["text"], "12345678901234567890123");
    assert!(answer["speed"]["recordsPerSecond"].as_f64().unwrap() > 0.0);
}

#[test]
fn the_trace_covers_every_record() {
    let answer =
        run("jolt", r#"[{"operation": "shift", "spec": {"a": "&", "b": "c"}}]"#, r#"{"a":1} {"a":2}"#);
    let rules = &answer["trace"]["rules"];
    assert_eq!((&rules[0]["matches"], &rules[1]["matches"]), (&json!(2), &json!(0)));
}

#[test]
fn outputs_past_those_shown_are_counted() {
    let answer = run("pipeline", r#"{"steps": [{"split": "@"}]}"#, &format!("{:?}", [0; 80]).repeat(3));
    assert_eq!((answer["outputs"].as_array().unwrap().len(), &answer["outputCount"]), (100, &json!(240)));
}

#[test]
fn bad_records_are_placed_and_the_others_run() {
    let answer = run("jmespath", "abs(@)", "-1\n\"two\"\n[1, ?]\n-4\n");
    assert_eq!(answer["outputs"][1]["text"], "4");
    assert_eq!(answer["problems"][0]["at"]["editor"], "spec");
    assert_eq!(answer["problems"][0]["recordLine"], 2);
    assert_eq!(answer["problems"][1]["at"], json!({"editor": "input", "line": 3, "column": 5}));
}

#[test]
fn the_context_is_the_visitors_own() {
    let with = |context| {
        ask(&json!({"language": "braces", "spec": "[{{ global.a }}]", "input": "{}", "context": context}))
    };
    assert_eq!(with(r#"{"global": {"a": 1}}"#)["outputs"][0]["text"], "[1]");
    assert_eq!(with("{\n?")["problems"][0]["at"], json!({"editor": "context", "line": 2, "column": 1}));
    assert_refused(&with("[]"), "must be a JSON object");
}

#[test]
fn no_spec_reaches_a_file() {
    for (language, spec) in [
        ("pipeline", r#"{"steps": [{"file": "examples/clinic-day.jmespath"}]}"#),
        ("jslt", r#"import "examples/ferry-manifest.jslt" as ferry ferry(.)"#),
        ("braces", r#"[{{ FILEEXISTS("Cargo.toml") }}]"#),
    ] {
        let answer = run(language, spec, "{}");
        assert_eq!((&answer["problems"][0]["severity"], &answer["outputs"]), (&json!("error"), &Value::Null));
    }
    let table = r#"{"tables": {"t": {"file": "examples/campuses/rooms.jsonl", "key": "room"}},
        "steps": [{"jmespath": "lookup('t', '0.01')"}]}"#;
    assert_refused(&run("pipeline", table, "{}"), "reads no files");
}

#[test]
fn what_is_past_a_limit_is_refused() {
    assert_refused(&run("jmespath", &" ".repeat(40_000), ""), "the spec is larger");
    assert_refused(&run("jmespath", "@", &" ".repeat(300_000)), "the input is larger");
    assert_refused(&run("jmespath", "@", &"1\n".repeat(501)), "the rest was not run");
    let doubling = "def f(n) if ($n > 0) f($n - 1) + f($n - 1) else 1 f(.)";
    assert_refused(&run("jslt", doubling, "60"), "steps");
}

#[test]
fn a_wrong_request_is_answered() {
    assert_refused(&serde_json::from_slice(&evaluate(b"{")).unwrap(), "not JSON");
    assert_refused(&ask(&json!([])), "no language");
    assert_refused(&ask(&json!({"language": "jolt", "spec": 1})), "must be a string");
}
