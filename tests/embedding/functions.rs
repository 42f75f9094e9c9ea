//! Functions that the application registers.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use remold::{Compiler, Context, Engine, Error, FaultKind, Language, Runner, Spec};

fn compiler() -> Compiler {
    let times = |text: String, count: Option<usize>| match count {
        Some(0) => Err("nothing is left".into()),
        Some(13) => panic!("unlucky {text}"),
        _ => Ok([text.repeat(count.unwrap_or(1))]),
    };
    let compiler = Compiler::new().function("times", times).unwrap();
    compiler.function("negated", |number: i64| Ok(-number)).unwrap().function("seven", || Ok(7)).unwrap()
}

/// One for each way of compiling.
fn runners(compiler: &Compiler, specs: &[Spec]) -> [Runner; 4] {
    [
        (Engine::Native, true),
        (Engine::Native, false),
        (Engine::Interpreter, true),
        (Engine::Interpreter, false),
    ]
    .map(|(engine, optimize)| {
        compiler.clone().engine(engine).optimize(optimize).compile(specs).unwrap().runner()
    })
}

fn run(runner: &mut Runner, record: &str) -> Result<String, Error> {
    let mut out = Vec::new();
    runner.run(record.as_bytes(), &mut out).map(|()| String::from_utf8(out).unwrap())
}

#[test]
fn every_language_calls_them() {
    let modify = r#"[{"operation": "modify-overwrite-beta",
        "spec": {"a": "=times(@(1,a),@(1,n))", "n": "=negated", "s": "=seven()"}}]"#;
    let columns = r#"{"a": "times(a, n)", "n": "negated(n)", "s": "seven()"}"#;
    for (language, spec) in [
        (Language::Jolt, modify),
        (Language::JmesPath, "{a: times(a, n), n: negated(n), s: seven()}"),
        (Language::Columns, columns),
        (Language::Jslt, r#"{"a": times(.a, .n), "n": negated(.n), "s": seven()}"#),
        (
            Language::Braces,
            r#"{"a": {{ TIMES(message.a, message.n) }}, "n": {{ negated(message.n) }}, "s": {{ SEVEN() }}}"#,
        ),
        (Language::Pipeline, &format!(r#"{{"steps": [{{"columns": {columns}}}]}}"#)),
    ] {
        for mut runner in runners(&compiler(), &[Spec::new(language, spec)]) {
            assert_eq!(
                run(&mut runner, r#"{"a": "\"é", "n": 2}"#).unwrap(),
                r#"{"a":["\"é\"é"],"n":-2,"s":7}"#
            );
        }
    }
}

#[test]
fn the_number_of_arguments_is_checked_when_compiling() {
    for (language, spec) in [
        (Language::Jolt, r#"[{"operation": "modify-overwrite-beta", "spec": {"a": "=times"}}]"#),
        (Language::JmesPath, "times(a)"),
        (Language::Jslt, "times(.a)"),
        (Language::Braces, "{{ TIMES(1, 2, 3) }}"),
    ] {
        let error = compiler().compile(&[Spec::new(language, spec)]).unwrap_err();
        assert!(error.message().contains("takes 2 arguments"), "{error}");
    }
}

#[test]
fn a_failure_costs_one_record() {
    for mut runner in runners(&compiler(), &[Spec::new(Language::JmesPath, "[\ntimes(a, n)]")]) {
        for (record, expected, message) in [
            (r#"{"a": "x", "n": 0}"#, FaultKind::InvalidValue, "`times` failed: nothing is left"),
            (r#"{"a": "x", "n": 13}"#, FaultKind::InvalidValue, "`times` panicked: unlucky x"),
            (
                "{}",
                FaultKind::InvalidType,
                "`times` cannot take argument 1: invalid type: null, expected a string",
            ),
        ] {
            let Err(Error::Failed { kind, diagnostic }) = run(&mut runner, record) else {
                panic!("{record} ran")
            };
            assert_eq!((kind, diagnostic.message(), diagnostic.location().line), (expected, message, 2));
            assert_eq!(run(&mut runner, r#"{"a": "x"}"#).unwrap(), r#"[["x"]]"#);
        }
    }
}

#[test]
fn a_failure_shows_no_secret() {
    for mut runner in runners(&compiler(), &[Spec::new(Language::Jslt, "negated($account.key)")]) {
        runner.set_context(Some(Context::from_json(br#"{"account": {"key": "hush"}}"#).unwrap()));
        let error = run(&mut runner, "1").unwrap_err().to_string();
        assert!(error.contains("hidden") && !error.contains("hush"), "{error}");
    }
}

#[test]
fn each_call_is_made_once_even_if_a_record_breaks_an_assumption() {
    let calls = Arc::new(AtomicUsize::new(0));
    let counter = Arc::clone(&calls);
    let compiler = Compiler::new().function("tally", move || Ok(counter.fetch_add(1, Relaxed))).unwrap();
    let shift =
        Spec::new(Language::Jolt, r#"[{"operation": "shift", "spec": {"a": "o.x", "b": "p", "c": "o.y"}}]"#);
    let chain = |first| [Spec::new(Language::JmesPath, first), shift.clone()];
    let record = r#"{"b": 2, "c": 3}"#;

    let [mut guarded, ..] = runners(&compiler, &chain("[`1`, @][1]"));
    let expected = run(&mut guarded, record).unwrap();
    assert_eq!(guarded.guard_failures(), 1);
    for mut runner in runners(&compiler, &chain("[tally(), tally(), @][2]")) {
        assert_eq!(run(&mut runner, record).unwrap(), expected);
        assert_eq!(calls.swap(0, Relaxed), 2);
    }
}

#[test]
fn a_name_must_be_new_and_callable() {
    for name in ["TIMES", "length", "toUpper", "Concat", "lookup", "if", "", "9a", "a-b"] {
        let error = compiler().function(name, || Ok(())).unwrap_err().to_string();
        assert!(error.starts_with(&format!("a function cannot be named `{name}`: ")), "{error}");
    }
}
