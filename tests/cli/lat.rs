//! LAT pipelines: topics, a file for each table, and delimited input.

use std::io::Write;
use std::{fs, thread, time};

use serde_json::{Value, json};

use crate::Folder;

fn pipeline(extract: Value, tables: Value) -> Folder {
    let pipeline = json!({"extract": extract, "transform": {"topics": {"topic": {"tables": tables}}}});
    Folder::new().with("a.lat.json", pipeline.to_string())
}

#[test]
fn the_example_gives_its_tables() {
    let example = |name| fs::read_to_string(format!("examples/bike-trips/{name}")).unwrap();
    for engine in ["jit", "interp"] {
        let folder = Folder::new().with("a.lat.json", example("load.lat.json"));
        let arguments = format!("run a.lat.json --out-dir new/out --to csv-exact --engine {engine}");
        folder.run(&arguments, example("trips.txt")).gives("");
        assert_eq!(folder.read("new/out/trips.csv"), example("expected/trips.csv"));
        assert_eq!(folder.read("new/out/faults.csv"), example("expected/faults.csv"));
    }
}

#[test]
fn tables_keep_input_order_and_lack_failed_records() {
    let tables = json!({
        "all": {"columns": {"n": "n"}},
        "even": {"filter": "n % `2` == `0`", "columns": {"n": "n"}},
        "none": {"filter": "`false`", "columns": {"n": "n"}},
    });
    let rows = |step| (0..40_000).step_by(step).map(|n| format!("{{\"n\":{n}}}\n")).collect::<String>();
    let folder = pipeline(json!({}), tables).with("in.jsonl", rows(1) + "{\"n\":\"x\"}\n");
    let run =
        |flags: &str| folder.run(&format!("run a.lat.json in.jsonl --out-dir out --threads 3 {flags}"), "");
    run("").exits(1).says("needs a number");
    assert_eq!(fs::read_dir(folder.path("out")).unwrap().count(), 0);

    run("--on-error skip --rejects bad.jsonl").gives("").says("skipped 1 of");
    assert!(folder.read("out/all.jsonl") == rows(1) && folder.read("out/even.jsonl") == rows(2));
    assert_eq!(folder.read("out/none.jsonl"), "");
    run("--on-error skip --rejects bad.jsonl --to csv").gives("");
    assert_eq!(folder.read("out/none.csv"), "n\n");
}

#[test]
fn tables_cannot_leave_the_folder_or_replace_other_files() {
    let run = |names: &[&str], flags: &str| {
        let tables = names.iter().map(|name| (*name, json!({"columns": {"n": "n"}}))).collect();
        pipeline(json!({}), tables).with("t.jsonl", "{}").run(&format!("run a.lat.json t.jsonl {flags}"), "")
    };
    run(&["\"../up\""], "--out-dir out").exits(2).says("cannot be a file's");
    run(&["a.t", "b.t"], "--out-dir out").exits(2).says("would both be written to t.jsonl");
    run(&["a", "b"], "").exits(2).says("`--out-dir DIR`");
    run(&["t"], "--out-dir .").exits(2).says("would replace this input");
}

#[test]
fn run_needs_a_topic_and_check_tries_them_all() {
    let topic = |column| json!({"tables": {"t": {"columns": {"n": column}}}});
    let pipeline = json!({"transform": {"topics": {"a": topic("n"), "b": topic("42")}}});
    let folder = Folder::new().with("a.lat.json", pipeline.to_string());
    folder.run("run a.lat.json --topic a --to csv", r#"{"n":1}"#).gives("n\n1\n");
    folder.run("run a.lat.json", "").exits(2).says("choose one with `--topic`: a, b");
    folder.run("run a.lat.json --topic c", "").exits(2).says("no topic `c`");
    folder.run("check a.lat.json", "").exits(3).says("a number needs backticks");
    folder.query("@ --topic a", "").exits(2).says("no LAT pipeline");
}

#[test]
fn extract_options_cut_delimited_text() {
    let run = |mut extract: Value, input: &str| {
        extract["record_type"] = "delimited".into();
        pipeline(extract, json!({"t": {"columns": {"r": "@"}}})).run("run a.lat.json", input)
    };
    for line_end in ["\n", "\r\n"] {
        let options =
            json!({"num_header_lines": 2, "field_delimiter": ";", "field_optionally_enclosed_by": "'"});
        let input = "a;b\nkm;kg\n'x;''y''';\"z\n'1';\n".replace('\n', line_end);
        run(options, &input).gives(concat!(
            r#"{"r":{"a":"x;'y'","b":"\"z"}}"#,
            "\n",
            r#"{"r":{"a":"1","b":null}}"#,
            "\n"
        ));
    }
    run(json!({"num_header_lines": 3}), "a,b\nkm,kg").gives("");
    run(json!({"headers": [null, "b", null]}), "1,2,3\n").gives("{\"r\":{\"b\":\"2\"}}\n");
    run(json!({"headers": [null]}), "1\n").gives("{\"r\":{}}\n");
}

#[test]
fn tables_are_replaced_all_together_or_not_at_all() {
    let table = json!({"columns": {"n": "n"}});
    let folder = pipeline(json!({}), json!({"a": table, "b": table, "c": table})).with("a.jsonl", "old");
    let mut child = folder.command("run a.lat.json --out-dir .").spawn().unwrap();
    while folder.names().iter().filter(|name| name.starts_with(".remold-")).count() < 3 {
        assert!(child.try_wait().unwrap().is_none());
        thread::sleep(time::Duration::from_millis(10));
    }
    fs::create_dir(folder.path("c.jsonl")).unwrap();
    child.stdin.take().unwrap().write_all(b"{\"n\": 1}").unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(2));
    assert_eq!(folder.names(), ["a.jsonl", "a.lat.json", "c.jsonl"]);
    assert_eq!(folder.read("a.jsonl"), "old");
}
