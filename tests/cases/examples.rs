//! Runs the case files in `examples/` with `remold test`.

use std::fs;
use std::path::Path;
use std::process::Command;

use remold::Language;
use serde_json::Value;

use crate::children;

#[test]
fn examples_give_their_expected_output() {
    for engine in ["jit", "interp"] {
        let mut command = Command::new(env!("CARGO_BIN_EXE_remold"));
        let output = command.args(["test", "examples", "--engine", engine]).output().expect("remold starts");
        let report = String::from_utf8_lossy(&output.stdout);
        assert_eq!(String::from_utf8_lossy(&output.stderr), "", "on {engine}: {report}");
        assert!(output.status.success(), "on {engine}: {report}");
    }
}

/// The docs run each spec on its `NAME.jsonl`.
#[test]
fn every_sample_record_is_a_case() {
    for spec in children(Path::new("examples")) {
        let file = spec.file_name().expect("it was listed").to_string_lossy();
        let (Some((name, _)), Some(_)) = (file.split_once('.'), Language::of_file(&file)) else { continue };
        let sibling = |suffix| fs::read_to_string(format!("examples/{name}.{suffix}")).expect(suffix);
        let parse = |text: &str| serde_json::from_str::<Value>(text).expect("it is JSON");
        let cases = parse(&sibling("cases.json"));
        for record in sibling("jsonl").lines().map(parse) {
            let mut cases = cases["cases"].as_array().into_iter().flatten();
            assert!(cases.any(|case| case["input"] == record), "{name} has no case for {record}");
        }
    }
}
