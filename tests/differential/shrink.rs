//! Makes a failing case smaller, by deleting records, steps and comma-separated pieces of text.
//!
//! It knows no grammar. A deletion that breaks a spec or a record breaks it for every configuration alike, so it
//! shows no difference and is undone.

use std::ops::Range;

use crate::case::Case;

pub fn shrink(case: &mut Case, still_fails: impl Fn(&Case) -> bool) {
    let attempt = |case: &mut Case, edit: &dyn Fn(&mut Case)| {
        let mut smaller = case.clone();
        edit(&mut smaller);
        still_fails(&smaller).then(|| *case = smaller).is_some()
    };
    for position in (0..case.records.len()).rev() {
        attempt(case, &|case| drop(case.records.remove(position)));
    }
    for _ in 0..2 {
        for position in (0..case.steps.len()).rev() {
            attempt(case, &|case| drop(case.steps.remove(position)));
        }
        for position in 0..case.steps.len() + case.records.len() {
            let mut next = 0;
            while let Some(piece) = pieces(text(case, position)).get(next) {
                next += usize::from(!attempt(case, &|case| {
                    text(case, position).replace_range(piece.clone(), "")
                }));
            }
        }
    }
}

fn text(case: &mut Case, position: usize) -> &mut String {
    case.steps
        .iter_mut()
        .map(|(_, text)| text)
        .chain(&mut case.records)
        .nth(position)
        .expect("it was counted")
}

/// Each item between brackets, with one comma beside it, in the order in which they start.
fn pieces(text: &str) -> Vec<Range<usize>> {
    let (mut pieces, mut starts) = (Vec::new(), Vec::new());
    let (mut in_string, mut escaped) = (false, false);
    for (at, byte) in text.bytes().enumerate() {
        match byte {
            b'"' if !escaped => in_string = !in_string,
            _ if in_string => {}
            b'(' | b'[' | b'{' => starts.push(at + 1),
            b',' => pieces.extend(starts.last_mut().map(|start| std::mem::replace(start, at + 1)..at + 1)),
            b')' | b']' | b'}' => {
                pieces
                    .extend(starts.pop().map(|start| start - usize::from(text[..start].ends_with(','))..at));
            }
            _ => {}
        }
        escaped = byte == b'\\' && !escaped;
    }
    pieces.retain(|piece| !piece.is_empty());
    pieces.sort_by_key(|piece| piece.start);
    pieces
}

#[test]
fn only_what_matters_is_left() {
    let records = [r#"{"a":1}"#, r#"{"a":[1,{"b":"x,]","needle":0},3],"c":2}"#].map(String::from).into();
    let mut case = Case { steps: vec![(remold::Language::Jslt, ".".into())], records };
    shrink(&mut case, |case| case.records.iter().any(|record| record.contains("needle")));
    assert!(case.steps.is_empty());
    assert_eq!(case.records, [r#"{"a":[{"needle":0}]}"#]);
}
