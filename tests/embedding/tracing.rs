//! `Compiler::trace`

use remold::{Compiler, Context, Language, Spec, Trace, TracedStep};
use serde_json::json;

fn trace(spec: Spec, context: &str, records: &str) -> Trace {
    let context = Context::from_json(context.as_bytes()).unwrap();
    Compiler::new().trace(&[spec], Some(&context), records.lines().map(str::as_bytes)).unwrap()
}

fn step(operation: &str, spec: &str, records: &str) -> TracedStep {
    trace(Spec::new(Language::Jolt, spec).jolt_operation(operation), "{}", records).steps.remove(0)
}

fn matches(step: &TracedStep) -> String {
    let rules =
        step.rules.iter().map(|rule| format!("{}{}={}", ">".repeat(rule.depth), rule.text, rule.matches));
    rules.collect::<Vec<_>>().join(" ")
}

#[test]
fn every_operation_counts_its_matches() {
    let record = r#"{"a": [{"x": 1}, {"x": null, "y": 2}], "bb": 3}"#;
    for (operation, spec, expected) in [
        ("shift", r#"{"a": {"*": {"x|z": "v", "@y": "w"}}, "b*": "b"}"#, "a=1 >*=2 >>x=2 >>z=0 >>@y=1 b*=1"),
        ("default", r#"{"a[]": {"*": {"x": 0}}, "bb": 0, "c": 0}"#, "a=1 >*=2 >>x=1 bb=0 c=1"),
        ("remove", r#"{"a": {"*": {"y": ""}, "0": ""}, "b*": "", "c": ""}"#, "a=1 >*=2 >>y=1 >0=1 b*=1 c=0"),
        ("cardinality", r#"{"a": {"*": {"y": "MANY"}}, "c": "ONE"}"#, "a=1 >*=2 >>y=1 c=0"),
        ("modify-default", r#"{"a": {"*": {"x": 0}}, "bb": {"c": 1}}"#, "a=1 >*=2 >>x=1 bb=0 >c=0"),
    ] {
        assert_eq!(matches(&step(operation, spec, record)), expected, "{operation}");
    }
}

#[test]
fn a_dropped_write_has_its_first_reason() {
    let dropped = |step: TracedStep| -> Vec<_> {
        step.dropped
            .iter()
            .map(|write| format!("{} {}: {:.25}", write.count, write.text, write.reason))
            .collect()
    };
    let spec = r#"{"a": "v", "b": ["v.w", "v[]", "v.@(1,no)", "l[&0]", "rows[].x"], "missing": "v.z"}"#;
    assert_eq!(
        dropped(step("shift", spec, r#"{"a": 1, "b": 2}"#)),
        [
            "1 v.w: this path needs an object",
            "1 v[]: this path needs an array ",
            "1 @(1,no): this found no string, num",
            "1 &0: this key is not an array "
        ]
    );
    assert_eq!(
        dropped(step("modify-overwrite", r#"{"n": "=toInteger"}"#, "{\"n\": \"x\"}\n{\"n\": \"1\"}")),
        [r#"1 "=toInteger": this gave no value: a loo"#]
    );
}

#[test]
fn references_name_their_keys() {
    let spec = "{\"é-*\": {\n \"*\": {\"$\": \"&(2,1)[#2].@(2,id).&3.&9\"}}}";
    let step = step("shift", spec, "");
    let found = step.references.iter().map(|it| {
        (&*it.text, it.to.as_ref().map(|to| (to.line, to.column, &spec[to.bytes.clone()])), &*it.meaning)
    });
    assert_eq!(
        found.collect::<Vec<_>>(),
        [
            ("$", Some((2, 3, "*")), "the key that `*` matched"),
            ("&(2,1)", Some((1, 3, "é-*")), "what star 1 of `é-*` matched"),
            ("#2", Some((1, 3, "é-*")), "how many keys of the value at `é-*` have matched so far"),
            ("@(2,id)", Some((1, 3, "é-*")), "`id` in the value at `é-*`"),
            ("&3", None, "the word `root`, which is the key of the whole document"),
            ("&9", None, "nothing: the outermost level is 4"),
        ]
    );
}

#[test]
fn a_pipeline_shows_its_first_records_and_counts_all() {
    let spec = r#"{"steps": [{"split": "@"}, {"filter": "@ != `2`"}, {"jmespath": "abs(@)"}]}"#;
    let trace = trace(Spec::new(Language::Pipeline, spec), "{}", "[-1, 2]\n[\"x\"]\n[-3]\n[-4]").to_json();
    let at = json!({"spec": "spec", "line": 1, "column": 29, "start": 28, "end": 36});
    let outputs = ["-1", "\"x\"", "-3"];
    assert_eq!(
        trace["steps"][1],
        json!({"name": "filter", "at": at, "hidden": false, "count": 4, "outputs": outputs})
    );
    assert_eq!(trace["steps"][2]["outputs"], json!(["1", "3"]));
    assert_eq!((&trace["failed"], &trace["failures"][0]["record"]), (&json!(1), &json!(2)));
}

#[test]
fn nothing_in_a_trace_depends_on_a_secret() {
    let jolt = r#"[{"operation": "shift", "spec": {"a": "b"}},
        {"operation": "modify-overwrite", "spec": {"key": "^account.key", "n": "=toInteger(^account.key)"}},
        {"operation": "shift", "spec": {"key": {"12": {"@(2,b)": "c"}}}}]"#;
    let filtered = r#"{"steps": [{"jmespath": "{b: a}", "name": "first"}, {"braces": "{{ account.key }}"},
        {"filter": "@ == '12'"}, {"braces": "1"}]}"#;
    for spec in [Spec::new(Language::Jolt, jolt), Spec::new(Language::Pipeline, filtered)] {
        let [one, other] = ["12", "hunter"]
            .map(|key| trace(spec.clone(), &json!({"account": {"key": key}}).to_string(), r#"{"a": 1}"#));
        assert_eq!(one.to_json(), other.to_json());
        assert_eq!(one.steps[0].outputs, [r#"{"b":1}"#]);
        assert!(one.steps[1..].iter().all(|step| step.is_hidden));
    }
}
