//! `remold join`, and pipelines whose tables are files.

use std::fmt::Write;
use std::fs;

use crate::{Folder, Ran};

const JOIN: &str = "join owners.csv pets.csv --on id=owner --into pets";

fn pets() -> Folder {
    Folder::new()
        .with("owners.csv", "id\n7\n8\n")
        .with("pets.csv", "owner;pet\n7;Rex\n007;Bond\n;Stray\n7;Tib\n")
}

#[test]
fn the_campus_examples_give_their_results() {
    for (arguments, expected) in [
        ("join campuses.csv buildings.csv --on CAMPUS_ID --into BUILDINGS", "join"),
        ("run estate.pipeline.json campuses.csv", "estate"),
    ] {
        let expected = fs::read_to_string(format!("examples/campuses/expected/{expected}.jsonl")).unwrap();
        let ran = Ran::of(Folder::new().command(arguments).current_dir("examples/campuses"), b"");
        assert_eq!(ran.gives(&expected).stderr, "");
    }
}

#[test]
fn a_join_is_shaped_and_counts_children_without_a_parent() {
    let folder = pets().with("names.jmespath", "pets[*].pet");
    let ran = folder.run(&format!("{JOIN} --then names.jmespath"), "");
    ran.gives("[\"Rex\",\"Tib\"]\n[]\n").says("2 of 4 rows of `pets` matched no parent");
}

#[test]
fn either_side_may_be_json_or_standard_input() {
    let folder = pets().with("towns.json", r#"[{"id": 8, "town": "Ayr"}]"#);
    let ran = folder.run("join - towns.json --from csv --on id --into home --one", "id\n7\n8\n");
    ran.gives("{\"id\":\"7\",\"home\":null}\n{\"id\":\"8\",\"home\":{\"id\":8,\"town\":\"Ayr\"}}\n");
    let ran = folder.run("join towns.json - --split --child-header id --on id --into x", "8\n");
    ran.gives("{\"id\":8,\"town\":\"Ayr\",\"x\":[{\"id\":\"8\"}]}\n");
    folder.run("join - - --on id --into x", "").exits(2).says("only one side");
}

#[test]
fn a_key_column_must_exist() {
    let folder = pets().with("owners.jsonl", "{\"name\": \"Al\"}\n{\"id\": 7}\n");
    let join = |arguments: &str| folder.run(&format!("join {arguments} --into x"), "");
    join("owners.csv pets.csv --on id").exits(2).prints("").says("the columns are `owner`, `pet`");
    join("owners.csv pets.csv --on owner").exits(2).prints("").says("the columns are `id`");
    join("owners.csv owners.jsonl --on id=ID").exits(2).prints("").says("the columns are `name`, `id`");
    join("owners.jsonl pets.csv --on owner -o out.jsonl").exits(2).says("no key column `owner`");
    assert!(!folder.path("out.jsonl").exists());
    join("owners.jsonl pets.csv --on owner").exits(2).prints("").says("no key column `owner`");
    join("owners.jsonl pets.csv --on id=owner").exits(0);
}

#[test]
fn output_waits_for_a_parent_that_has_the_key() {
    let join = |count: usize, flags: &str| {
        let folder = pets().with("in.jsonl", "{}\n".repeat(count) + "{\"id\":8}\n");
        let join = "join in.jsonl pets.csv --on id=owner --into x --lang jmespath -e pad_left('',`1000000`)";
        folder.run(&format!("{join} {flags}"), "")
    };
    assert!(join(3, "").exits(0).stdout == format!("\"{}\"\n", " ".repeat(1_000_000)).repeat(4));
    join(20, "").exits(2).prints("").says("no key column `id`").says("`-o FILE`");
    join(20, "-o out.jsonl").exits(0);
}

#[test]
fn a_doubtful_child_file_stops_the_join_before_any_output() {
    pets().run(&format!("{JOIN} --one"), "").exits(1).prints("").says("the key owner = \"7\"");
    pets().run(&format!("{JOIN} --on-error skip --rejects pets.csv"), "").exits(2).says("names an input");
    let empty = pets().with("pets.csv", "owner,pet\n");
    empty.run(JOIN, "").exits(1).prints("").says("--allow-empty");
    empty
        .run(&format!("{JOIN} --allow-empty"), "")
        .gives("{\"id\":\"7\",\"pets\":[]}\n{\"id\":\"8\",\"pets\":[]}\n");
}

#[test]
fn children_keep_their_order_across_batches_and_threads() {
    let (mut random, mut expected) = (fastrand::Rng::with_seed(5), vec![Vec::new(); 300]);
    let (mut owners, mut pets) = (String::from("id\n"), String::from("owner,n,note\n"));
    (0..expected.len()).for_each(|id| writeln!(owners, "{id}").unwrap());
    for number in 0..8000 {
        let owner = random.usize(..expected.len());
        writeln!(pets, "{owner},{number},{}", "x".repeat(random.usize(..200))).unwrap();
        expected[owner].push(number);
    }
    let pipeline = r#"{"tables": {"pets": {"key": "owner", "columns": {"n": "number"}}},
        "steps": [{"join": "pets", "on": "id"}, {"jmespath": "pets[*].n"}]}"#;
    let folder =
        Folder::new().with("owners.csv", owners).with("pets.csv", &pets).with("a.pipeline", pipeline);
    let expected: String = expected.iter().map(|numbers| format!("{numbers:?}\n").replace(' ', "")).collect();
    let run = "run a.pipeline owners.csv --table pets=pets.csv --threads 3";
    folder.run(run, "").gives(&expected);
    folder.run("check a.pipeline", "").exits(0);
    folder.run("run a.pipeline owners.csv", "").exits(2).says("--table pets=FILE");

    let ran = folder.with("pets.csv", pets + "1,many,\n").run(run, "").exits(1).prints("");
    ran.says("\"many\" does not fit the column `n`").says("in pets.csv line 8002");
}

#[test]
fn a_source_says_how_the_input_is_read() {
    let pipeline = r#"{"source": {"delimiter": ";", "header": ["id", "kg"],
        "columns": {"kg": {"type": "number", "decimal": ","}}}, "steps": []}"#;
    let ran = Folder::new().with("a.pipeline", pipeline).run("run a.pipeline", "007;1,50\n008;1.50\n");
    ran.exits(1).prints("{\"id\":\"007\",\"kg\":1.50}\n").says("column `kg`").says("line 2");
}
