//! How the suite drives a contestant that stays running. `Protocol.java` and `simdjson.cpp` do the same.
//!
//! The first two arguments name an input and an output file. The input is read into memory and cut into
//! records, each ending at a newline that comes before `{`, so that a record may be pretty-printed. One
//! pass is written to the output file, for checking, and `ready` is printed. Each line of standard input
//! then asks for passes for at least that many seconds, and is answered with the mean seconds per pass.

use std::error::Error;
use std::hint::black_box;
use std::ops::Range;
use std::time::Instant;
use std::{fs, io};

use serde::Serialize;
use serde_json::Value;

pub type Outcome = Result<(), Box<dyn Error>>;

/// Spare bytes after the input, for parsers that read in wide words.
const PADDING: usize = 64;

/// `transform` appends one line for the record at the given range of the input.
pub fn serve(
    input: &str,
    output: &str,
    mut transform: impl FnMut(&[u8], Range<usize>, &mut Vec<u8>) -> Outcome,
) -> Outcome {
    let mut text = fs::read(input)?;
    let mut start = 0;
    let records: Vec<Range<usize>> = (0..text.len())
        .filter(|&at| text[at] == b'\n' && text.get(at + 1).is_none_or(|&next| next == b'{'))
        .map(|end| std::mem::replace(&mut start, end + 1)..end)
        .collect();
    text.resize(text.len() + PADDING, b' ');

    let mut pass = |out: &mut Vec<u8>| {
        out.clear();
        records.iter().try_for_each(|record| transform(&text, record.clone(), out))
    };
    let mut out = Vec::new();
    pass(&mut out)?;
    fs::write(output, &out)?;
    println!("ready");

    for request in io::stdin().lines() {
        let wanted: f64 = request?.parse()?;
        let (began, mut passes) = (Instant::now(), 0u32);
        while passes == 0 || began.elapsed().as_secs_f64() < wanted {
            pass(black_box(&mut out))?;
            passes += 1;
        }
        println!("{}", began.elapsed().as_secs_f64() / f64::from(passes));
    }
    Ok(())
}

/// For contestants that take a parsed record, and [`show`] their result. Parsing the record, and printing the result,
/// are left to the untimed first pass.
pub fn serve_values(
    input: &str,
    output: &str,
    mut transform: impl FnMut(&Value, Option<&mut Vec<u8>>) -> Outcome,
) -> Outcome {
    let (mut values, mut position) = (Vec::new(), 0);
    serve(input, output, |text, record, out| {
        position = if record.start == 0 { 0 } else { position + 1 };
        if let Some(value) = values.get(position) {
            return transform(value, None);
        }
        values.push(serde_json::from_slice(&text[record])?);
        transform(&values[position], Some(out))
    })
}

pub fn show(result: impl Serialize, out: Option<&mut Vec<u8>>) -> Outcome {
    if let Some(out) = out {
        serde_json::to_writer(&mut *out, &result)?;
        out.push(b'\n');
    }
    black_box(result);
    Ok(())
}
