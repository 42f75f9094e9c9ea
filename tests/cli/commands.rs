//! Specs, their context, and the commands other than `run`.

use serde_json::Value;

use crate::{Folder, Ran, query, utf16};

const SHIFT: &str = r#"[{"operation": "shift", "spec": {"a": "b"}}]"#;

#[test]
fn the_language_comes_from_the_flag_the_name_or_the_shape() {
    let folder = (Folder::new().with("chain.json", format!("// a comment\n{SHIFT}")))
        .with("pick.JMESPath", "b")
        .with("bare.json", r#"{"a": "b"}"#);
    folder.run("run chain.json --then pick.JMESPath", r#"{"a":1.10}"#).gives("1.10\n");
    folder.run("run bare.json", "").exits(2).says("--lang").says("--jolt-op");
    folder.run("run bare.json --jolt-op shift", r#"{"a":1}"#).gives("{\"b\":1}\n");
    folder.run("run bare.json --lang cobol", "").exits(2).says("jmespath");
    folder.run("run pick.JMESPath --jolt-op shift", "").exits(2).says("no spec is JOLT");
    folder.run("run missing.jolt", "").exits(2).says("cannot read missing.jolt");
}

#[test]
fn specs_may_be_saved_as_windows_saves_them() {
    let folder = (Folder::new().with("marked.jolt", format!("\u{FEFF}{SHIFT}\r\n")))
        .with("wide.jolt", utf16(&format!("\u{FEFF}{SHIFT}\r\n")))
        .with("wide.jslt", utf16("\u{FEFF}def twice(n) $n * 2"))
        .with("imports.jslt", "import \"wide.jslt\" as m {\"b\": m:twice(.a)}")
        .with("legacy.jmespath", b"\n'\xE9'");
    folder.run("run marked.jolt", r#"{"a":1}"#).gives("{\"b\":1}\n");
    folder.run("run wide.jolt", r#"{"a":1}"#).gives("{\"b\":1}\n");
    folder.run("run imports.jslt", r#"{"a":1}"#).gives("{\"b\":2}\n");
    folder.run("run legacy.jmespath", "").exits(2).says("line 2 is not valid UTF-8");
}

#[test]
fn context_files_and_variables_merge() {
    let folder = (Folder::new()
        .with("all.jolt", r#"[{"operation": "modify-overwrite-beta", "spec": {"c": "^g"}}]"#))
    .with("one.json", r#"{"g": {"a": 1.10, "b": 2}}"#)
    .with("two.json", utf16("\u{FEFF}{\"g\": {\"b\": [3]}} // later\r\n"));
    let mut command =
        folder.command("run all.jolt --context one.json --context two.json --context-env g.t=TOKEN");
    Ran::of(command.env("TOKEN", "a\"b"), b"{}").gives("{\"c\":{\"a\":1.10,\"b\":[3],\"t\":\"a\\\"b\"}}\n");
    Ran::of(command.env_remove("TOKEN"), b"{}").exits(2).says("TOKEN is not set");
}

#[test]
fn a_bad_context_is_wrong_usage_and_is_not_shown() {
    for (text, cause) in [
        ("{\"key\": \"hunter2\" 1}", "c.json:1:19"),
        ("[]", "one JSON object"),
        ("{} {}", "one JSON object"),
        ("", "one JSON object"),
    ] {
        let ran = Folder::new().with("c.json", text).query("@ --context c.json", "1").exits(2).says(cause);
        assert!(!ran.stderr.contains("hunter2"));
    }
}

#[test]
fn limits_have_flags() {
    query("@ --max-record-size 1K --on-error skip", format!("1\n\"{}\"\n2\n", "x".repeat(2000)))
        .exits(1)
        .prints("1\n2\n")
        .says("limit of 1024 bytes");
    query("[*].[@,@] --max-memory 1K", format!("[{}1]", "1,".repeat(100_000))).exits(1).says("limit");
    query("[*].abs(@) --max-steps 10", format!("[{}1]", "1,".repeat(1000))).exits(1).says("steps");
    query("@ --max-memory 3G", "").exits(2).says("2G");
}

#[test]
fn check_reports_every_spec() {
    let folder =
        (Folder::new().with("good.jolt", SHIFT).with("a.jmespath", "a.").with("b.jmespath", "lenght(a)"))
            .with("warns.columns.json", r#"{"a": "true"}"#);
    folder.run("check good.jolt warns.columns.json", "").gives("").says("warning");
    folder
        .run("check a.jmespath good.jolt b.jmespath", "")
        .exits(3)
        .says("a.jmespath:1")
        .says("b.jmespath:1")
        .says("2 of 3");
    folder.run("check warns.columns.json --deny-warnings", "").exits(3);
}

#[test]
fn explain_shows_each_stage() {
    let folder = Folder::new().with("x.jolt", SHIFT);
    let [default, ir, clif, asm] = ["", "--ir", "--clif", "--asm"]
        .map(|flag| folder.run(&format!("explain x.jolt {flag}"), "").exits(0).stdout);
    assert!(
        default == ir
            && ir.contains("\"a\"")
            && clif.contains("block0")
            && asm != clif
            && asm.contains("ret")
    );
    folder.run("explain x.jolt --ir --asm", "").exits(2);
}

#[test]
fn bench_compares_four_settings_with_randomness_fixed() {
    let record = format!("{{\"a\":\"{}\"}}\n", "x".repeat(50_000));
    let folder = Folder::new()
        .with("x.jslt", r#"{"r": random(), "t": now(), "n": size(.a)}"#)
        .with("in.jsonl", record.repeat(2));
    let report: Value =
        serde_json::from_str(&folder.run("bench x.jslt in.jsonl --json --time 0", "").exits(0).stdout)
            .unwrap();
    assert_eq!(report["records"], 2);
    let results = report["results"].as_array().unwrap();
    assert_eq!(
        results.iter().map(|result| &result["engine"]).collect::<Vec<_>>(),
        ["interp", "interp", "jit", "jit"]
    );
    assert!(results.iter().all(|result| result["megabytes_per_second"].as_f64().unwrap() > 0.0));
    folder.run("bench x.jslt -", "").exits(2).says("no records");
    folder.run("bench x.jslt -", "{").exits(1).says("malformed");
}

#[test]
fn completions_and_manual_pages_list_the_flags() {
    let folder = Folder::new();
    assert!(folder.run("completions bash", "").exits(0).stdout.contains("--on-error"));
    assert!(folder.run("man run", "").exits(0).stdout.contains(r"on\-error"));
}
