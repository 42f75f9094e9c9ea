//! Writes objects as CSV rows. The first one fixes the header, unless the spec lists its columns.
//!
//! Cells are quoted here, because the `csv` crate's writer cannot tell null from the empty string.

use std::collections::HashMap;
use std::mem;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use memchr::memchr_iter;

use super::make_room;
use crate::input::Flaw;
use crate::json;

#[derive(Default)]
struct Header {
    /// As the first record spelled them, with their quotes.
    keys: Vec<Vec<u8>>,
    by_name: HashMap<Vec<u8>, usize>,
}

#[derive(Clone)]
pub(super) struct Writer {
    /// Shared by all clones.
    header: Arc<OnceLock<Header>>,
    cells: CellWriter,
    /// Where each column's value stands in the current document; empty if it has none.
    values: Vec<Range<usize>>,
}

#[derive(Clone)]
struct CellWriter {
    is_for_spreadsheets: bool,
    defused: u64,
    text: Vec<u8>,
}

impl Writer {
    pub fn new(is_for_spreadsheets: bool) -> Self {
        let cells = CellWriter { is_for_spreadsheets, defused: 0, text: Vec::new() };
        Self { header: Arc::default(), cells, values: Vec::new() }
    }

    /// Fixes the header before any result has, and writes it.
    pub fn begin(&mut self, columns: &[String], out: &mut Vec<u8>) {
        let keys: Vec<String> =
            columns.iter().map(|column| serde_json::Value::from(&**column).to_string()).collect();
        self.header.get_or_init(|| Header::write(keys.iter().map(String::as_bytes), &mut self.cells, out));
    }

    pub fn has_header(&self) -> bool {
        self.header.get().is_some()
    }

    pub fn take_defused(&mut self) -> u64 {
        mem::take(&mut self.cells.defused)
    }

    /// Writes all of one record's documents, or none.
    pub fn write<'a>(
        &mut self,
        documents: impl Iterator<Item = &'a [u8]>,
        may_be_secret: bool,
        out: &mut Vec<u8>,
        limit: usize,
    ) -> Result<(), Flaw> {
        let mut before = (out.len(), self.cells.defused);
        let mut write_document = |document: &[u8]| {
            if !document.starts_with(b"{") {
                return Err(Flaw::new("the result is not an object, so it cannot be a CSV row")
                    .help("give one object per row; `--split` reads an array's elements as records"));
            }
            if document == b"{}" && self.header.get().is_none() {
                return Err(Flaw::new("the first result has no members, so it cannot give the CSV header"));
            }
            let header = self.header.get_or_init(|| {
                let keys = json::members(document).map(|(key, _)| &document[key]);
                let header = Header::write(keys, &mut self.cells, out);
                before = (out.len(), self.cells.defused);
                header
            });
            // Quotes are doubled, and a missing member takes a comma.
            make_room(out, 2 * document.len() + header.keys.len(), limit)?;
            self.cells.text.clear();
            make_room(&mut self.cells.text, document.len(), usize::MAX)?;
            header.arrange(document, may_be_secret, &mut self.values, &mut self.cells.text)?;
            self.cells.write_row(self.values.iter().map(|value| &document[value.clone()]), out);
            Ok(())
        };
        { documents }.try_for_each(&mut write_document).inspect_err(|_| {
            out.truncate(before.0);
            self.cells.defused = before.1;
        })
    }
}

impl Header {
    fn write<'a>(keys: impl Iterator<Item = &'a [u8]>, cells: &mut CellWriter, out: &mut Vec<u8>) -> Self {
        let mut header = Self::default();
        for key in keys {
            let mut name = Vec::new();
            json::unescape(key, &mut name);
            header.by_name.entry(name).or_insert_with(|| {
                header.keys.push(key.into());
                header.keys.len() - 1
            });
        }
        cells.write_row(header.keys.iter().map(Vec::as_slice), out);
        header
    }

    /// Puts the object's values in the order of the columns.
    fn arrange(
        &self,
        object: &[u8],
        may_be_secret: bool,
        values: &mut Vec<Range<usize>>,
        name: &mut Vec<u8>,
    ) -> Result<(), Flaw> {
        values.clear();
        values.resize(self.keys.len(), 0..0);
        let mut column = 0;
        for (key, value) in json::members(object) {
            if self.keys.get(column).is_none_or(|expected| *expected != object[key.clone()]) {
                name.clear();
                json::unescape(&object[key], name);
                column = *self.by_name.get(name).ok_or_else(|| {
                    let name = if may_be_secret { "(hidden)".into() } else { String::from_utf8_lossy(name) };
                    Flaw::new(format!("the result has a member `{name}`, which the CSV header lacks")).help(
                        "the first result fixes the header: have the spec give every column, if only as null",
                    )
                })?;
            }
            values[column] = value;
            column += 1;
        }
        Ok(())
    }
}

impl CellWriter {
    fn write_row<'a>(&mut self, values: impl Iterator<Item = &'a [u8]>, out: &mut Vec<u8>) {
        let start = out.len();
        for value in values {
            self.write(value, out);
            out.push(b',');
        }
        out.truncate(start.max(out.len().saturating_sub(1)));
        // Most readers pass over an empty line, but COPY reads it as a null.
        if out.len() == start && self.is_for_spreadsheets {
            out.extend_from_slice(b"\"\"");
        }
        out.push(b'\n');
    }

    #[inline]
    fn write(&mut self, value: &[u8], out: &mut Vec<u8>) {
        match value {
            [] | [b'n', ..] => {}
            b"\"\"" if self.is_for_spreadsheets => {}
            [b'"', b'=' | b'+' | b'-' | b'@' | b'"', ..] => self.write_text(value, out),
            [b'"', text @ .., _] if json::first_of(*b"\\,", text).is_none() => out.extend_from_slice(text),
            [b'"', ..] => self.write_text(value, out),
            [b'[' | b'{', ..] => write_quoted(value, out),
            _ => out.extend_from_slice(value),
        }
    }

    fn write_text(&mut self, literal: &[u8], out: &mut Vec<u8>) {
        let text = &mut self.text;
        text.clear();
        json::unescape(literal, text);
        if self.is_for_spreadsheets && runs_as_formula(text) {
            text.insert(0, b'\'');
            self.defused += 1;
        }
        // Unquoted, COPY reads the first as null and the second as the end of the data.
        let is_special = matches!(&text[..], b"" | b"\\.");
        if is_special || json::first_of(*b",\"\n\r", text).is_some() {
            write_quoted(text, out);
        } else {
            out.extend_from_slice(text);
        }
    }
}

fn runs_as_formula(text: &[u8]) -> bool {
    let is_number = || {
        text.iter().all(|byte| byte.is_ascii_digit() || b"+-.eE".contains(byte))
            && str::from_utf8(text).is_ok_and(|text| text.parse::<f64>().is_ok())
    };
    matches!(text.first(), Some(b'=' | b'+' | b'-' | b'@' | b'\t' | b'\r')) && !is_number()
}

fn write_quoted(text: &[u8], out: &mut Vec<u8>) {
    out.push(b'"');
    let mut start = 0;
    for quote in memchr_iter(b'"', text) {
        // The quote ends this piece and starts the next.
        out.extend_from_slice(&text[start..=quote]);
        start = quote;
    }
    out.extend_from_slice(&text[start..]);
    out.push(b'"');
}
