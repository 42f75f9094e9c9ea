//! Order across threads, and pipes that stay open or close early.

use std::io::{BufRead, BufReader, Write};

use crate::Folder;

/// Enough for many batches.
const COUNT: usize = 30_000;

fn numbered(line: impl Fn(usize) -> String) -> String {
    (0..COUNT).map(line).collect()
}

#[test]
fn results_and_line_numbers_keep_their_order_on_any_number_of_threads() {
    let padding = "x".repeat(30);
    let layouts = [
        ("a.jsonl", "", numbered(|n| format!("{{\"n\":\"{n}\",\"p\":\"{padding}\"}}\n")), COUNT + 1),
        (
            "b.json",
            "",
            numbered(|n| format!("{{\n  \"n\": \"{n}\",\n  \"p\": \"{padding}\"\n}}\n")),
            4 * COUNT + 1,
        ),
        (
            "c.json",
            "--split",
            format!("[{}", numbered(|n| format!("{{\"n\":\"{n}\",\"p\":\"{padding}\"}},\n"))),
            COUNT + 1,
        ),
        ("d.csv", "", format!("n,p\n{}", numbered(|n| format!("{n},\"{padding}\n\"\r\n"))), 2 * COUNT + 2),
    ];
    let expected = format!("n\n{}", numbered(|n| format!("{n}\n")));
    for (name, flags, text, last_line) in layouts {
        let folder = Folder::new().with(name, text + "oops\n");
        for threads in [1, 5] {
            let ran = folder.query(&format!("{{n:n}} {name} {flags} --to csv --threads {threads}"), "");
            assert!(ran.exits(1).says(&format!("{name}:{last_line}:1")).stdout == expected, "{name}");
        }
    }
}

#[test]
fn output_far_larger_than_its_input_keeps_its_order() {
    let text = "x".repeat(300);
    let folder = Folder::new().with("in", numbered(|n| format!("{n}          \n")));
    let ran = folder.query(&format!("[@,'{text}'] in --threads 3"), "").exits(0);
    assert!(ran.stdout == numbered(|n| format!("[{n},\"{text}\"]\n")));
}

#[test]
fn each_result_is_printed_as_its_line_arrives() {
    let conversations = [
        ("", [("{\"a\":1}\n", "1"), ("{\n\"a\": 2\n}\n {\"a\"", "2"), (":3}\n", "3")]),
        ("--split", [("[{\"a\":1},\n", "1"), ("{\"a\":2}\n", "2"), (",{\"a\":3}]\n", "3")]),
        ("--from csv -r", [("a,b\n1,x\n", "1"), ("2,x\n3,\"\n", "2"), ("\"\n", "3")]),
    ];
    for (flags, turns) in conversations {
        let mut child = Folder::new()
            .command(&format!("run --lang jmespath -e a {flags}"))
            .current_dir(".")
            .spawn()
            .unwrap();
        let mut results = BufReader::new(child.stdout.take().unwrap()).lines();
        for (text, result) in turns {
            child.stdin.as_mut().unwrap().write_all(text.as_bytes()).unwrap();
            assert_eq!(results.next().unwrap().unwrap(), result);
        }
        assert!(child.wait().unwrap().success());
    }
}

#[test]
fn the_run_ends_without_waiting_for_more_input() {
    for (line, closes_output, status) in [("[1]\n", true, 0), ("[1}\n", false, 1)] {
        let folder = Folder::new();
        let mut child = folder.command("run --lang jmespath -e @ --threads 2").spawn().unwrap();
        let mut stdin = child.stdin.take().unwrap();
        child.stdout.take_if(|_| closes_output);
        stdin.write_all(line.as_bytes()).unwrap();
        assert_eq!(child.wait().unwrap().code(), Some(status));
    }
}
