//! Whatever way a text is cut into reads, it gives the same records, rejections and places.

use std::io::{self, Read};

use fastrand::Rng;
use remold::{Compiler, Engine};
use serde_json::{Value, json};

use super::{Batch, Format, Input, OnError, Options, Position, Reader};

/// Gives at most `most` bytes a read, as a pipe may.
struct Trickle {
    text: io::Cursor<Vec<u8>>,
    most: usize,
    random: Rng,
}

impl Read for Trickle {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.random.usize(1..=self.most).min(buffer.len());
        self.text.read(&mut buffer[..count])
    }
}

/// The records, and each rejection as `line:column text`.
fn read_in_pieces(text: &str, options: &Options, most: usize) -> (Vec<String>, Vec<String>) {
    let input = Input { path: None, name: "test".into(), size: (most == usize::MAX).then_some(0) };
    let source = Trickle { text: io::Cursor::new(text.into()), most, random: Rng::with_seed(most as u64) };
    let mut reader = Reader::new(&input, Box::new(source), options, usize::MAX);
    let mut runner = Compiler::new().engine(Engine::Interpreter).compile(&[]).unwrap().runner();
    let (mut batch, mut before, mut out, mut rejected) =
        (Batch::default(), Position::default(), Vec::new(), Vec::new());
    let mut is_broken = false;
    while !is_broken && reader.read(&mut batch).unwrap() {
        let mut rejections = Vec::new();
        let walked = batch.walk(OnError::Skip, &mut rejections, |buffer, record| {
            Ok(runner.load(buffer, record)?.run(&mut out)?)
        });
        for rejection in rejections.into_iter().map(|rejection| rejection.placed_after(before)) {
            is_broken |= rejection.is_fatal;
            rejected.push(format!("{} {}", rejection.place, rejection.text).trim_end().into());
        }
        before = before + walked.distance;
    }
    (String::from_utf8(out).unwrap().lines().map(String::from).collect(), rejected)
}

#[track_caller]
fn assert_reads(text: &str, options: &Options, records: &[impl AsRef<str>], rejected: &[&str]) {
    let records: Vec<&str> = records.iter().map(AsRef::as_ref).collect();
    for most in [usize::MAX, 1, 7, 200] {
        let read = read_in_pieces(text, options, most);
        assert_eq!(read.0, records, "{text:?} in reads of {most}");
        assert_eq!(read.1, rejected, "{text:?} in reads of {most}");
    }
}

fn random_text(random: &mut Rng) -> String {
    let pieces = ["a", "é", "\"", "\\", "\n", "\r\n", ",", "[", "}", "/*", "//", " ", "0123456789abcdefghij"];
    (0..random.usize(0..8)).map(|_| random.choice(pieces).unwrap()).collect()
}

fn random_value(random: &mut Rng, depth: u8) -> Value {
    match random.u8(0..if depth == 0 { 3 } else { 6 }) {
        0 => json!(random.i16(..)),
        1 => json!(random.bool().then_some(true)),
        2 => json!(random_text(random)),
        3 => (0..random.u8(0..4)).map(|_| random_value(random, depth - 1)).collect(),
        _ => (0..random.u8(0..4)).map(|_| (random_text(random), random_value(random, depth - 1))).collect(),
    }
}

/// Values in compact form, and each laid out in some way.
fn random_values(random: &mut Rng) -> (Vec<String>, Vec<String>) {
    let lay_out = |_| {
        let value = random_value(random, 3);
        let spelled = match random.u8(0..3) {
            0 => value.to_string(),
            1 => format!("{value:#}"),
            _ => format!("{value:#}").lines().map(str::trim).collect::<Vec<_>>().join("\n"),
        };
        (value.to_string(), spelled)
    };
    (0..12).map(lay_out).unzip()
}

#[test]
fn any_layout_of_values_gives_the_same_records() {
    let mut random = Rng::with_seed(1);
    for _ in 0..150 {
        let (compact, spelled) = random_values(&mut random);
        let separators = ["\n", "\n", "\r\n", " ", "\n\n  "];
        let text: String =
            spelled.iter().flat_map(|value| [value, random.choice(separators).unwrap()]).collect();
        assert_reads(text.trim_end(), &Options::default(), &compact, &[]);
        let array = format!("[{}]\n[]", spelled.join(random.choice([",", ",\n", "\n, "]).unwrap()));
        assert_reads(&array, &Options { split: true, ..Options::default() }, &compact, &[]);
        let commented = format!("/* \" é\n**/[{}, // ] \"\n]", spelled.join("/**/,/*,*/"));
        let options = Options { split: true, from: Some(Format::Jsonc), ..Options::default() };
        assert_reads(&commented, &options, &compact, &[]);
    }
}

#[test]
fn values_longer_than_a_read_are_whole() {
    let long = json!({ "items": vec!["\\\"]}".repeat(100); 2500] });
    let text = format!("{long:#}{long} 1\n{long}\n{}", "[\"0123456789\"]".repeat(100_000));
    for most in [usize::MAX, 60_000] {
        let (records, rejected) = read_in_pieces(&text, &Options::default(), most);
        assert!(records[..4] == [long.to_string(), long.to_string(), "1".into(), long.to_string()]);
        assert_eq!((records.len(), rejected.len()), (100_004, 0));
    }
}

#[test]
fn a_damaged_line_costs_only_itself() {
    let damaged = [
        (r#"{"a":"cut sho"#, "2:14"),
        (r#"{"a":[1,"#, "3:4"),
        (r#"{"é":tru}"#, "2:9"),
        ("not JSON 1 2", "2:2"),
        (r#""key": 1"#, "2:6"),
        ("]", "2:1"),
    ];
    for (line, place) in damaged {
        let text = format!("[1]\n{line}\n[2]\n[3]\n");
        assert_reads(&text, &Options::default(), &["[1]", "[2]", "[3]"], &[&format!("{place} {line}")]);
    }
}

#[test]
fn the_inside_of_a_damaged_document_gives_no_records() {
    let damaged = "{\n  \"a\": [\n    {\"b\": 1}\n    {\"b\": 2}\n  ]\n}";
    assert_reads(
        &format!("1\n{damaged}\n2\n"),
        &Options::default(),
        &["1", "2"],
        &[&format!("5:5 {damaged}")],
    );
}

#[test]
fn a_split_array_is_checked_between_its_elements() {
    let options = Options { split: true, ..Options::default() };
    for (text, place) in
        [("[1 2]", "1:4"), ("[1,]", "1:4"), ("[1,,2]", "1:4"), ("[1,\n", "2:1"), ("[1] {}", "1:5")]
    {
        assert_reads(text, &options, &["1"], &[place]);
    }
    assert_reads("[1,{\"a\"},2]", &options, &["1", "2"], &["1:8 {\"a\"}"]);
}

#[test]
fn comments_hide_no_mistakes() {
    let options = Options { from: Some(Format::Jsonc), ..Options::default() };
    assert_reads("/* é\né */ 1 /* open", &options, &["1"], &["2:8 /"]);
    assert_reads("1\n[,]\n[1,,]\n[1/2]", &options, &["1"], &["2:2 [,]", "3:4 [1,,]", "4:3 [1/2]"]);
}

#[test]
fn any_quoting_of_cells_gives_the_same_rows() {
    let mut random = Rng::with_seed(2);
    let options = Options { delimiter: Some(b','), skip_lines: Some(0), ..Options::default() };
    for _ in 0..60 {
        let (mut text, mut records) = (String::from("a,b,c\n"), Vec::new());
        for _ in 0..60 {
            let cells = [random_text(&mut random), random_text(&mut random) + "x", random_text(&mut random)];
            let spelled = cells.each_ref().map(|cell| {
                let needs_quotes =
                    cell.starts_with('"') || cell.contains([',', '\n']) || random.u8(0..4) == 0;
                if needs_quotes { format!("\"{}\"", cell.replace('"', "\"\"")) } else { cell.clone() }
            });
            text += &(spelled.join(",") + random.choice(["\n", "\r\n", "\r", "\n,,\n"]).unwrap());
            records.push(json!({ "a": cells[0], "b": cells[1], "c": cells[2] }).to_string());
        }
        assert_reads(&text, &options, &records, &[]);
    }
}
