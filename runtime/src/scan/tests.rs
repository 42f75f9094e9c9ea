//! Every kernel against `serde_json`, on generated, mutated and truncated documents.

use fastrand::Rng;

use super::{Kernel, Scanner, SyntaxErrorKind};
use crate::{Document, Limits};

const SCALARS: [&str; 16] = [
    "0",
    "-0",
    "7",
    "-12",
    "1200",
    "0.5",
    "-0.05",
    "10.25",
    "1e5",
    "1E-05",
    "-2.5e+30",
    "true",
    "false",
    "null",
    "12345678901234567890123",
    "\"\"",
];
const PIECES: [&str; 14] = [
    "a",
    "key",
    " ",
    "{[,:]}",
    "é",
    "東京",
    "\\\\",
    "\\\"",
    "\\n",
    "\\u00e9",
    "\\ud83d\\ude00",
    "0.1.",
    "-",
    "long enough text",
];
const NOISE: &[u8] = b"{}[]{}[],,::\"\"\\\\ \n\t00119--..+eEtrufalsn\x00\x0c\x1a\x7f\x80\xc3\xe6\xff";

fn string(random: &mut Rng, out: &mut String) {
    out.push('"');
    (0..random.usize(0..5)).for_each(|_| out.push_str(PIECES[random.usize(..PIECES.len())]));
    out.push('"');
}

fn document(random: &mut Rng, depth: usize, spaced: bool, out: &mut String) {
    let space = |random: &mut Rng, out: &mut String| {
        (0..random.usize(0..if spaced { 3 } else { 1 }))
            .for_each(|_| out.push([' ', '\n', '\t', '\r'][random.usize(..4)]));
    };
    space(random, out);
    match random.u8(..if depth == 0 { 2 } else { 6 }) {
        0 => out.push_str(SCALARS[random.usize(..SCALARS.len())]),
        1 => string(random, out),
        kind => {
            let is_object = kind > 3;
            out.push(if is_object { '{' } else { '[' });
            for entry in 0..random.usize(0..6) {
                if entry > 0 {
                    out.push(',');
                }
                if is_object {
                    string(random, out);
                    space(random, out);
                    out.push(':');
                }
                document(random, depth - 1, spaced, out);
            }
            space(random, out);
            out.push(if is_object { '}' } else { ']' });
        }
    }
    space(random, out);
}

fn mutate(random: &mut Rng, text: &mut Vec<u8>) {
    let (at, noise) = (random.usize(..text.len()), NOISE[random.usize(..NOISE.len())]);
    match random.u8(..8) {
        0 => text.truncate(at),
        1..=2 => drop(text.remove(at)),
        3..=5 => text.insert(at, noise),
        _ => text[at] = noise,
    }
}

fn is_valid(text: &[u8]) -> bool {
    str::from_utf8(text).is_ok_and(|text| serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok())
}

#[test]
fn kernels_accept_exactly_what_serde_json_does() {
    let mut scanners: Vec<_> = Kernel::available().into_iter().map(Scanner::new).collect();
    let mut random = Rng::with_seed(1);
    let rounds = std::env::var("REMOLD_ROUNDS").map_or(6_000, |rounds| rounds.parse().unwrap());
    for round in 0..rounds {
        let mut text = String::new();
        document(&mut random, if round % 200 == 0 { 8 } else { round % 4 }, round % 3 == 0, &mut text);
        let mut text = text.into_bytes();
        for _ in 0..3 {
            // What follows a record must not count.
            let mut bytes = text.clone();
            bytes.extend((0..random.usize(0..130)).map(|_| NOISE[random.usize(..NOISE.len())]));
            let results: Vec<_> = (scanners.iter_mut())
                .map(|scanner| {
                    scanner.scan(&bytes, 0..text.len(), usize::MAX).map(|scanned| scanned.text().to_vec())
                })
                .collect();
            assert_eq!(results[0].is_ok(), is_valid(&text), "{}", String::from_utf8_lossy(&text));
            assert!(results.iter().all(|result| *result == results[0]));
            if !text.is_empty() {
                mutate(&mut random, &mut text);
            }
        }
    }
}

#[test]
fn the_index_leads_to_the_values_that_serde_json_reads() {
    let mut random = Rng::with_seed(2);
    for round in 0..1_000 {
        let mut text = String::new();
        document(&mut random, if round % 100 == 0 { 8 } else { 4 }, round % 2 == 0, &mut text);
        let mut written = crate::TextBuilder::default();
        Document::build(|heap| {
            heap.write_json(heap.parse_json(text.as_bytes()).unwrap(), &mut written).map(|()| heap.string(""))
        })
        .unwrap();
        let read = |text| serde_json::from_str::<serde_json::Value>(text).unwrap();
        assert_eq!(read(&written), read(&text));
    }
}

#[test]
fn refusals_name_the_cause_and_the_place() {
    let refusal =
        |text: &[u8]| Scanner::default().scan(text, 0..text.len(), 5_000).err().map(|e| (e.kind, e.offset));
    let nested = |depth| ["[".repeat(depth), "]".repeat(depth)].concat().into_bytes();
    assert_eq!(refusal(b"{\"a\":\n[1,x]}"), Some((SyntaxErrorKind::Invalid, 9)));
    assert_eq!(refusal(b"[\"\xff\"]"), Some((SyntaxErrorKind::Invalid, 2)));
    assert_eq!(refusal(b"{\"a\":"), Some((SyntaxErrorKind::Incomplete, 5)));
    assert_eq!(refusal(b"{} {}"), Some((SyntaxErrorKind::Trailing, 3)));
    assert_eq!(refusal(&nested(Limits::DEPTH)), None);
    assert_eq!(refusal(&nested(Limits::DEPTH + 1)), Some((SyntaxErrorKind::Limit, Limits::DEPTH)));
    assert_eq!(refusal(&[b' '; 5_001]), Some((SyntaxErrorKind::Limit, 0)));
}

#[test]
fn what_follows_a_text_that_is_cut_short_does_not_count() {
    let whole = r#"{"a":[-01,-0.5,00,1.e,2e+3,true,nul],"b\u00e9\\":"é東\n"}"#.as_bytes();
    for kernel in Kernel::available() {
        let mut scanner = Scanner::new(kernel);
        for (start, end) in (0..whole.len()).flat_map(|end| (0..end).map(move |start| (start, end))) {
            let buffer = [b"[", &whole[start..], &[b'0'; crate::PADDING]].concat();
            let is_valid = serde_json::from_slice::<serde_json::Value>(&buffer[..=end - start]).is_ok();
            assert_eq!(
                scanner.scan(&buffer, 0..end - start + 1, usize::MAX).is_ok(),
                is_valid,
                "{start}..{end}"
            );
        }
    }
}
