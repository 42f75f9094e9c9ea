//! Records that fail: what is said, what is kept, and the exit status.

use crate::{Folder, query};

const MIXED: &str = "-1\n\"two\"\n[3,}\n-4\n";

#[test]
fn a_failure_names_the_record_and_the_place_in_the_spec() {
    let folder =
        Folder::new().with("x.jmespath", "\n  abs(@)").with("a.json", "-1\n-2\n").with("b.json", MIXED);
    let ran = folder.run("run x.jmespath a.json b.json", "");
    ran.exits(1).prints("1\n2\n1\n").says("x.jmespath:2:").says("in b.json line 2");
}

#[test]
fn malformed_input_names_line_column_and_cause() {
    let expected =
        "error: malformed JSON: expected `:`\n --> <stdin>:3:7\n  = note: the record starts on line 2\n";
    assert_eq!(query("@", "1\n{\n  \"é\" 1\n}\n").exits(1).prints("1\n").stderr, expected);
    query("@", "{\"a\": 1 // one\n}").exits(1).says("<stdin>:1:9").says("--from jsonc");
    query("@", "[1,]").exits(1).says("a trailing comma").says("--from jsonc");
    query("@", "[NaN]").exits(1).says("no NaN");
    query("@", b"[\"Zo\xEB\"]").exits(1).says("not valid UTF-8").says("--encoding");
    query("@", "[".repeat(100_000)).exits(1).says("nests deeper");
}

#[test]
fn skip_goes_on_and_still_fails() {
    query("abs(@) --on-error skip", MIXED).exits(1).prints("1\n4\n").says("skipped 2 of 4 records");
}

#[test]
fn rejects_keep_the_failed_records() {
    let folder = Folder::new();
    folder
        .query("abs(@) --on-error skip --rejects r --max-rejects 2 -o out", MIXED)
        .gives("")
        .says("kept in r");
    assert_eq!(folder.read("out"), "1\n4\n");
    let expected = "[\"<stdin>\",2,\"\\\"two\\\"\",true]\n[\"<stdin>\",3,\"[3,}\",true]\n";
    folder.query("[file,line,record,length(reason)>`0`] r", "").gives(expected);
}

#[test]
fn too_many_rejects_replace_no_file() {
    let folder = Folder::new().with("r", "old").with("out", "old");
    folder
        .query("abs(@) --on-error skip --rejects r --max-rejects 1 -o out", MIXED)
        .exits(1)
        .says("--max-rejects 1");
    folder.query("abs(@) --on-error skip --rejects r -o out", "{} []").exits(1).says("every one failed");
    assert_eq!([folder.read("r"), folder.read("out")], ["old", "old"]);
    assert_eq!(folder.names(), ["out", "r"]);
}

#[test]
fn rejects_may_not_overwrite_the_data() {
    let folder = Folder::new().with("in", "1");
    folder.query("@ in --on-error skip --rejects ./in", "").exits(2);
    folder.query("@ in --on-error skip --rejects out -o out", "").exits(2);
    folder.query("@ in --rejects r", "").exits(2).says("--on-error skip");
}

#[test]
fn each_kind_of_trouble_has_its_status() {
    query("@", " \n").gives("");
    query("@ missing.json", "").exits(2).says("cannot read missing.json");
    query("@ .", "").exits(2).says("cannot read .");
    query("@ -o missing/out", "1").exits(2).says("cannot write missing/out");
    query("a.", "1").exits(3);
}

#[test]
#[cfg(not(feature = "kafka"))]
fn a_build_without_kafka_says_how_to_get_it() {
    for flags in ["", "x.jolt --brokers b --group g", "--brokers b -e x"] {
        Folder::new().run(format!("kafka {flags}").trim(), "").exits(2).says("--features kafka");
    }
}
