//! `remold explain --input` and `remold test`.

use crate::{Folder, Ran};

impl Ran {
    #[track_caller]
    fn shows(self, text: &str) -> Self {
        assert!(self.stdout.contains(text), "{text:?} is not in:\n{}", self.stdout);
        self
    }
}

#[test]
fn explain_reports_rules_references_and_dropped_writes() {
    let spec = r#"[{"operation": "shift", "spec": {
  "crew": {"*": "names[&0]"},
  "shpi": {"name": "vessel"}}}]"#;
    let records = "{\"crew\":\n[\"Ada\"]}\n{\"crew\": {\"cook\": \"Bo\"}}";
    Folder::new().with("x.jolt", spec).run("explain x.jolt --input -", records).gives(
        r#"Step 1: shift  x.jolt:1:33
  Rules
     2:4   crew    2 times
     2:13    *     2 times
     3:4   shpi    never matched
     3:13    name  never reached
  References
     2:24  &0  the key that `*` matched, on line 2
  Dropped writes
     2:24  &0  1 time: this key is not an array index
  Output
    {"names":["Ada"]}
    null

2 records, 2 rules never matched, 1 write dropped
"#,
    );
}

#[test]
fn explain_goes_on_after_a_failure_and_loads_tables() {
    let ran = Folder::new().run("explain --lang jmespath -e abs(@) --input -", "\"x\" -2");
    ran.exits(1).shows("    2\n").says("in record 1 of").says("1 of 2 records failed");
    let pipeline = r#"{"tables": {"pets": {"file": "pets.csv", "key": "id", "steps": [{"jmespath": "@"}]}},
        "steps": [{"join": "pets"}]}"#;
    let folder = Folder::new().with("x.pipeline", pipeline).with("pets.csv", "id,name\n7,Rex\n");
    folder.run("explain x.pipeline --input -", r#"{"id": 7}"#).exits(0).shows("Step 1: join").shows("Rex");
}

#[test]
fn cases_pass_by_value_with_their_contexts_and_flags() {
    let cases = r#"{"cases": [
        {"input": {"n": 100}, "context": {"session": {"id": "é"}}, "output": {"id": "\u00e9", "n": 1.0e2}},
        {"input": {"n": -1}, "context": {"session": {"id": 1}},
         "flags": ["--then", "size.jmespath"], "outputs": [1]},
        {"input": {"n": "x"}, "context": {"session": {"id": 2}},
         "flags": ["--then", "size.jmespath"], "error": "abs"}]}"#;
    let folder = Folder::new();
    std::fs::create_dir(folder.path("in")).unwrap();
    let folder = (folder.with("in/x.braces", r#"{"n": {{ message.n }}, "id": {{ session.id }}}"#))
        .with("in/size.jmespath", "abs(n)")
        .with("in/x.cases.json", cases);
    for path in [".", "in/x.braces", "in/x.cases.json --engine interp"] {
        folder.run(&format!("test {path}"), "").gives("3 cases passed\n");
    }
    folder.run("test . --max-record-size 2", "").exits(1);
}

#[test]
fn a_failed_case_shows_its_differences_until_it_is_updated() {
    let cases = r#"{"cases": [{"name": "ids", "input": {"id": 9007199254740993, "a b": [1.50]},
        "output": {"id": 9007199254740992, "a b": [1.5, 2]}}, {"input": 1}]}"#;
    let folder = Folder::new().with("x.jmespath", "@").with("x.cases.json", cases);
    (folder.run("test x.jmespath", "").exits(1).says("0 cases passed, 2 failed"))
        .shows("FAILED x.cases.json, case 1: ids\n  at output.id\n    expected 9007199254740992\n")
        .shows("  at output[\"a b\"][1]\n    expected 2\n    but got  nothing\n");
    assert_eq!(folder.read("x.cases.json"), cases);
    folder.run("test . --update", "").exits(0).shows("0 cases passed, 2 updated");
    folder.run("test .", "").gives("2 cases passed\n");
    assert_eq!(folder.read("x.cases.json").matches("1.50").count(), 2);
}

#[test]
fn a_broken_case_file_is_refused() {
    Folder::new().run("test .", "").exits(2).says("no cases were found");
    for (cases, message) in [
        ("{\n\"cases\": [}", "x.cases.json:2"),
        ("[]", "expected an object"),
        (r#"{"cases": [{"input": 1, "ouput": 1}]}"#, "unknown key `ouput`"),
        (r#"{"cases": [{"output": 1}]}"#, "`input` is missing"),
        (r#"{"cases": [{"input": 1, "output": 1, "error": "x"}]}"#, "only one of"),
        (r#"{"flags": ["--fast"], "cases": []}"#, "--fast"),
    ] {
        Folder::new()
            .with("x.jmespath", "@")
            .with("x.cases.json", cases)
            .run("test .", "")
            .exits(2)
            .says(message);
    }
    let folder = Folder::new().with("x.cases.json", r#"{"cases": [{"input": 1}]}"#);
    folder.run("test .", "").exits(2).says("found 0 specs");
    folder.with("x.jmespath", "[").run("test . --update", "").exits(3);
}

#[test]
fn a_secret_is_neither_shown_nor_recorded() {
    let folder = (Folder::new().with("x.braces", "{{ account.key }}"))
        .with("x.cases.json", r#"{"cases": [{"input": 1, "output": 1}]}"#)
        .with("context.json", r#"{"account": {"key": "hunter"}}"#)
        .with("one.json", "1");
    for command in [
        "test . --update",
        "test x.braces --inputs one.json --expected one.json",
        "explain x.braces --input one.json",
    ] {
        let ran = folder.run(&format!("{command} --context context.json"), "").shows("hidden");
        assert!(!(format!("{ran:?}") + &folder.read("x.cases.json")).contains("hunter"));
    }
}

#[test]
fn a_replay_names_the_first_differing_path() {
    let folder =
        Folder::new().with("x.jmespath", "{n: [abs(@)], m: `0`}").with("in.jsonl", "-1\n\"x\"\n-3\n");
    let replay = |expected: &str| folder.run("test x.jmespath --inputs in.jsonl --expected -", expected);
    let start = "{\"m\": -0.0,\n \"n\": [1.0]} {\"$error\": \"any\"}";
    replay(&format!(r#"{start} {{"n": [3], "m": 0}}"#)).gives("3 records gave what was expected\n");
    replay(&format!(r#"{start} {{"n": [4], "m": 1}}"#))
        .exits(1)
        .prints("record 3 differs\n  at $.n[0]\n    expected 4\n    but got  3\n  and 1 more difference\n");
    replay(start).exits(1).shows("expected nothing");
    replay(&format!(r#"{start} {{"n": [3], "m": 0}} 5"#)).exits(1).says("1 document left over");
    replay("1 2 3").exits(1).shows("the spec failed at x.jmespath:1:").says("3 of 3 records");
    replay("{").exits(2).says("malformed");
}
