//! Takes one row apart into cells.
//!
//! A *plain* row has no quote, backslash or control character. Its cells stay where they are, and are JSON strings
//! as they stand. Any other row goes through the `csv` crate's parser.

use std::ops::Range;

use csv_core::{ReadFieldResult, Reader, ReaderBuilder};

use super::Dialect;
use crate::input::Flaw;
use crate::json::Block;

pub(super) struct Cells {
    pub dialect: Dialect,
    parser: Reader,
    unquoted: Vec<u8>,
    ranges: Vec<Range<usize>>,
}

pub(super) struct Row<'a> {
    /// The position after the row and the first byte of its line end.
    pub end: usize,
    pub is_plain: bool,
    /// Where a cell begins whose quotes are wrong.
    pub misquoted: Option<usize>,
    /// What the ranges point into.
    pub source: &'a [u8],
    pub ranges: &'a [Range<usize>],
}

impl Cells {
    pub fn new(dialect: Dialect) -> Self {
        let parser = ReaderBuilder::new().delimiter(dialect.delimiter).quote(dialect.quote).build();
        Self { dialect, parser, unquoted: Vec::new(), ranges: Vec::new() }
    }

    #[inline]
    pub fn read<'a>(&'a mut self, text: &'a [u8], start: usize) -> Row<'a> {
        if let Some(end) = self.split_plain(text, start) {
            return Row { end, is_plain: true, misquoted: None, source: text, ranges: &self.ranges };
        }
        let (end, misquoted) = self.parse(text, start);
        Row { end, is_plain: false, misquoted, source: &self.unquoted, ranges: &self.ranges }
    }

    #[inline]
    fn split_plain(&mut self, text: &[u8], start: usize) -> Option<usize> {
        self.ranges.clear();
        let (mut base, mut cell) = (start, start);
        let end = loop {
            let block = Block::at(text, base);
            let mut delimiters = block.equal(self.dialect.delimiter);
            let quotes = block.equal(b'"') | block.equal(self.dialect.quote);
            let stops = (block.at_most(0x1F) | quotes | block.equal(b'\\')) & !delimiters;
            let stop = base + stops.trailing_zeros() as usize;
            if stops != 0 && !matches!(text.get(stop), None | Some(b'\n' | b'\r')) {
                return None;
            }
            delimiters &= stops.wrapping_sub(1) & !stops;
            while delimiters != 0 {
                let delimiter = base + delimiters.trailing_zeros() as usize;
                self.ranges.push(cell..delimiter);
                cell = delimiter + 1;
                delimiters &= delimiters - 1;
            }
            if stops != 0 {
                break stop;
            }
            base = stop;
        };
        self.ranges.push(cell..end);
        if self.dialect.trims {
            for cell in &mut self.ranges {
                cell.start += spaces(text[cell.clone()].iter());
                cell.end -= spaces(text[cell.clone()].iter().rev());
            }
        }
        Some(text.len().min(end + 1))
    }

    fn parse(&mut self, text: &[u8], mut position: usize) -> (usize, Option<usize>) {
        self.ranges.clear();
        self.unquoted.resize(self.unquoted.len().max(text.len() + 1), 0);
        let (mut written, mut misquoted) = (0, None);
        loop {
            position += text[position..].iter().take_while(|byte| self.dialect.is_padding(**byte)).count();
            let (result, read, wrote) =
                self.parser.read_field(&text[position..], &mut self.unquoted[written..]);
            let (raw, is_last) = match result {
                ReadFieldResult::Field { record_end } if read > 0 => {
                    (&text[position..][..read - 1], record_end)
                }
                _ => {
                    self.parser.reset();
                    (&text[position..], true)
                }
            };
            let is_quoted = raw.starts_with(&[self.dialect.quote]);
            let padding = if is_quoted || self.dialect.trims { spaces(raw.iter().rev()) } else { 0 };
            let cell = written..written + wrote - padding;
            if is_quoted
                && !is_well_quoted(
                    &raw[..raw.len() - padding],
                    &self.unquoted[cell.clone()],
                    self.dialect.quote,
                )
            {
                misquoted.get_or_insert(position);
            }
            (position, written) = (position + read, cell.end);
            self.ranges.push(cell);
            if is_last {
                return (position, misquoted);
            }
        }
    }
}

fn spaces<'a>(bytes: impl Iterator<Item = &'a u8>) -> usize {
    bytes.take_while(|byte| **byte == b' ').count()
}

/// The parser accepts anything, and would let a stray quote join several rows into one.
fn is_well_quoted(raw: &[u8], cell: &[u8], quote: u8) -> bool {
    raw.ends_with(&[quote])
        && raw.len() == cell.len() + 2 + cell.iter().filter(|byte| **byte == quote).count()
}

impl Row<'_> {
    pub fn cells(&self) -> impl Iterator<Item = &[u8]> {
        self.ranges.iter().map(|range| &self.source[range.clone()])
    }

    #[inline]
    pub fn is_blank(&self) -> bool {
        self.misquoted.is_none() && self.cells().all(is_blank)
    }

    #[inline]
    pub fn check_quotes(&self) -> Result<(), Flaw> {
        self.misquoted.map_or(Ok(()), |cell| {
            Err(Flaw::new("this cell opens with a quote, but does not end with the quote that closes it")
                .help("double each quote inside a quoted cell, or check `--delimiter`")
                .at(cell))
        })
    }
}

#[inline]
pub(super) fn is_blank(cell: &[u8]) -> bool {
    cell.iter().all(|byte| matches!(byte, b' ' | b'\t'))
}
