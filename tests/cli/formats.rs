//! JSON as it is saved, and every form of output.

use crate::{Folder, Ran, query, utf16};

#[test]
fn json_may_be_saved_as_windows_saves_it() {
    let text = "\u{FEFF}{\"a\": \"é\"}\r\n\r\n[1.10, 1e400]\r\n";
    for bytes in [text.into(), utf16(text)] {
        query("@", bytes).gives("{\"a\":\"é\"}\n[1.10,1e400]\n");
    }
    Folder::new().with("a.jsonc", "[1, /* two */ 2,]").query("@ a.jsonc --split", "").gives("1\n2\n");
}

#[test]
fn pretty_output_keeps_spellings() {
    let document = r#"{"a":[1.10,{},[]],"b\"":{"c":"[,]"}}"#;
    let pretty =
        "{\n  \"a\": [\n    1.10,\n    {},\n    []\n  ],\n  \"b\\\"\": {\n    \"c\": \"[,]\"\n  }\n}\n";
    query("@ --pretty", document).gives(pretty);
    query("@ --pretty -c", document).gives(&format!("{document}\n"));
}

#[test]
fn raw_output_unquotes_only_whole_strings() {
    query("@ -r", r#""a\tb\u00e9\ud83d\ude00\ud800!" ["a"]"#).gives("a\tbé😀\u{FFFD}!\n[\"a\"]\n");
}

#[test]
fn colours_go_to_the_terminal_and_never_to_a_file() {
    let folder = Folder::new();
    let run = |flags: &str| {
        let mut command = folder.command(&format!("run --lang jmespath -e @ {flags}"));
        Ran::of(command.env_remove("NO_COLOR").env("CLICOLOR_FORCE", "1"), b"[\"a\"]")
    };
    run("").gives("[\x1b[32m\"a\"\x1b[0m]\n");
    run("-o out").gives("");
    assert_eq!(folder.read("out"), "[\"a\"]\n");
}

#[test]
fn exact_csv_tells_null_from_the_empty_string() {
    let records =
        r#"{"a":null,"b":"","c,":"=1"} {"c,":[1,"x"],"\u0061":"q\"\n"} {"b":"\\.","a":1.10,"a":true}"#;
    query("@ --to csv-exact", records)
        .gives("a,b,\"c,\"\n,\"\",=1\n\"q\"\"\n\",,\"[1,\"\"x\"\"]\"\ntrue,\"\\.\",\n");
}

#[test]
fn spreadsheet_csv_defuses_formulas() {
    let cells = ["=1+1", "+a", "-1+1", "@x", "\\tx", "\\u003d1", "-inf", "-5", "+1.5e3", ""];
    let records: String = cells.iter().map(|cell| format!("{{\"=a\":\"{cell}\"}}")).collect();
    let expected = "'=a\n'=1+1\n'+a\n'-1+1\n'@x\n'\tx\n'=1\n'-inf\n-5\n+1.5e3\n\"\"\n";
    query("@ --to csv", records).gives(expected).says("8 cells").says("csv-exact");
}

#[test]
fn csv_drops_no_data() {
    query("@ --to csv", "{\"a\":1}\n{\"a\":2,\"b\":3}")
        .exits(1)
        .prints("a\n1\n")
        .says("`b`")
        .says("<stdin>:2:1");
    query("@ --to csv", "[1]").exits(1).says("not an object");
}

#[test]
fn a_column_map_gives_the_header_even_without_records() {
    Folder::new()
        .with("x.columns.json", r#"{"A": "a", "b": "b"}"#)
        .run("run x.columns.json --to csv", "")
        .gives("a,b\n");
}
