//! The library, as an application uses it.

mod functions;
#[cfg(unix)]
mod guard_page;
mod limits;
mod reuse;
mod small_stack;
mod tracing;
mod trees;

use std::collections::BTreeMap;

use remold::{Compiler, Context, Error, FaultKind, Language, Limits, Runner, Spec, Transform, ValueError};
use serde_json::{Value, json};

fn runner(language: Language, spec: &str) -> Runner {
    Transform::compile(language, spec).unwrap().runner()
}

/// The output, or the error's text.
fn outcome(runner: &mut Runner, record: &str) -> Result<String, String> {
    let mut out = Vec::new();
    runner.run(record.as_bytes(), &mut out).map_err(|error| error.to_string())?;
    Ok(String::from_utf8(out).unwrap())
}

fn nested(open: &str, inside: &str, close: &str, levels: usize) -> String {
    format!("{}{inside}{}", open.repeat(levels), close.repeat(levels))
}

fn context(json: &str) -> Context {
    Context::from_json(json.as_bytes()).unwrap()
}

#[test]
fn a_batch_goes_on_after_a_failure() {
    let mut out = b"kept\n".to_vec();
    let failures =
        runner(Language::JmesPath, "abs(n)").run_batch(b"{\"n\":-1}\r\n\n{\n{}\n \n{\"n\":2}", &mut out);
    assert_eq!(out, b"kept\n1\n2\n");
    assert!(matches!(
        failures[..],
        [(3, Error::Malformed(_)), (4, Error::Failed { kind: FaultKind::InvalidType, .. })]
    ));
}

#[test]
fn a_value_keeps_its_numbers_and_strings() {
    let mut random = fastrand::Rng::with_seed(1);
    let floats: Vec<_> =
        (0..500).map(|_| f64::from_bits(random.u64(..))).filter(|it| it.is_finite()).collect();
    let kept = json!([floats, u64::MAX, i64::MIN, {"\"\n\u{0}é😀": "\\\u{1f}"}, [], {}]);
    assert_eq!(runner(Language::JmesPath, "kept").run_value(&json!({"kept": kept})).unwrap(), &kept);
}

#[test]
fn a_deep_value_fails_only_if_it_is_read() {
    let deep = (0..Limits::DEPTH).fold(Value::Null, |inner, _| Value::Array(vec![inner]));
    let record = Value::from_iter([("deep", deep), ("id", 7.into())]);
    assert_eq!(runner(Language::JmesPath, "id").run_value(&record).unwrap(), 7);
    assert!(matches!(
        runner(Language::JmesPath, "to_string(deep)").run_value(&record),
        Err(ValueError::Limit(_))
    ));
}

#[test]
fn typed_runs_say_which_side_failed() {
    let mut split = runner(Language::Pipeline, r#"{"steps": [{"split": "@"}]}"#);
    assert_eq!(split.run_typed_all::<u8>(&[1, 2]).unwrap(), [1, 2]);
    assert_eq!(split.run_typed::<u8>(&[3]).unwrap(), 3);
    assert!(matches!(split.run_typed::<u8>(&[1, 2]), Err(ValueError::Documents(2))));
    assert!(matches!(split.run_value(&json!([])), Err(ValueError::Documents(0))));
    assert!(matches!(split.run_typed::<u8>(&[300]), Err(ValueError::Output(_))));
    assert!(matches!(split.run_typed::<u8>(&BTreeMap::from([([1], 2)])), Err(ValueError::Input(_))));
}

#[test]
fn each_runner_on_a_shared_scan_keeps_its_own_settings() {
    let mut limits = Limits::default();
    limits.steps = 3;
    let looping = [Spec::new(Language::Jslt, "[for (.) . + 1]")];
    let mut limited = Compiler::new().limits(limits).compile(&looping).unwrap().runner();
    let (mut first, mut second) =
        (runner(Language::Jslt, "$site"), runner(Language::Jslt, "[$site, size(.)]"));
    first.set_context(Some(context(r#"{"site": "runner"}"#)));
    second.set_context(Some(context(r#"{"site": "second"}"#)));

    let (json, own, mut out) = (b"[1, 2, 3, 4, 5, 6]", context(r#"{"site": "call"}"#), Vec::new());
    let mut record = first.load(json, 0..json.len()).unwrap().with_context(&own);
    assert!(matches!(
        record.run_with(&mut limited, &mut out),
        Err(Error::Failed { kind: FaultKind::Limit, .. })
    ));
    record.run_with(&mut second, &mut out).unwrap();
    record.run(&mut out).unwrap();
    first.run(json, &mut out).unwrap();
    assert_eq!(str::from_utf8(&out).unwrap(), "[\"second\",6]\n\"call\"\n\"runner\"");
}

#[test]
fn the_context_of_one_call_is_secret_too() {
    let (mut runner, secret) =
        (runner(Language::Jslt, "error($account.key)"), context(r#"{"account": {"key": "hush"}}"#));
    let error =
        runner.load(b"1", 0..1).unwrap().with_context(&secret).run(&mut Vec::new()).unwrap_err().to_string();
    assert!(error.contains("hidden") && !error.contains("hush"), "{error}");
}

#[test]
fn an_object_file_refuses_what_lives_in_this_process() {
    let compiler = Compiler::new().function("one", || Ok(1)).unwrap();
    let refusal = |language, spec, name| {
        compiler.compile(&[Spec::new(language, spec)]).unwrap().to_object(name).unwrap_err().to_string()
    };
    let join = r#"{"tables": {"pets": {"key": "owner"}}, "steps": [{"join": "pets", "on": "id"}]}"#;
    assert!(refusal(Language::Pipeline, join, "x").ends_with("cannot hold the lookup table pets"));
    assert!(refusal(Language::Jslt, "one()", "x").ends_with("cannot hold the registered function one"));
    assert!(refusal(Language::Jslt, "1", "a-b").contains("letters, digits"));
}
