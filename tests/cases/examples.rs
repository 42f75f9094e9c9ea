//! Runs everything in `examples/` through the command line.
//!
//! An example is a spec `NAME.LANGUAGE[.json]`, its input `NAME.jsonl` and its output `NAME.expected.jsonl`.
//! `NAME.flags` holds any further arguments.

use std::fs;
use std::path::Path;
use std::process::Command;

use remold::Language;

use crate::children;

#[test]
fn examples_give_their_expected_output() {
    let mut count = 0;
    for spec in children(Path::new("examples")) {
        let file = spec.file_name().expect("it was listed").to_string_lossy();
        let (Some((name, _)), Some(_)) = (file.split_once('.'), Language::of_file(&file)) else { continue };
        let sibling = |suffix| format!("examples/{name}.{suffix}");
        let expected = fs::read_to_string(sibling("expected.jsonl")).expect("a spec has its expected output");
        let flags = fs::read_to_string(sibling("flags")).unwrap_or_default();
        for engine in ["jit", "interp"] {
            let mut command = Command::new(env!("CARGO_BIN_EXE_remold"));
            command.arg("run").arg(&spec).arg(sibling("jsonl")).args(["--engine", engine]);
            let output = command.args(flags.split_whitespace()).output().expect("remold starts");
            assert_eq!(String::from_utf8_lossy(&output.stderr), "", "{file} on {engine}");
            assert_eq!(String::from_utf8_lossy(&output.stdout), expected, "{file} on {engine}");
            assert!(output.status.success(), "{file} on {engine}");
        }
        count += 1;
    }
    assert!(count > 0);
}
