//! Finds a line end that is not inside a quoted cell, usually without looking at more than the last row.
//!
//! A run of quotes of even length changes nothing. An odd run at the start of a cell opens a quoted cell, or closes
//! the one that is open. After an odd run anywhere else no cell is open, whatever came before: it either closed one,
//! or was plain text, as in `5" nail`.

use memchr::{memchr_iter, memrchr_iter, memrchr2};

use super::Dialect;

/// A search that resumes where it stopped when the text has grown.
#[derive(Default)]
pub(super) struct RowEnds {
    /// The start of a line, and whether a cell is open there.
    settled: usize,
    is_open: bool,
    searched: usize,
}

impl RowEnds {
    /// The position after the last complete row of `text`, or 0.
    pub fn last(&mut self, text: &[u8], dialect: Dialect) -> usize {
        let searched = std::mem::replace(&mut self.searched, text.len());
        let Some(end) = line_end(text, searched, text.len()) else { return 0 };
        let (start, lines) = (self.settled, &text[..end]);
        let odd_run = |quote: usize| dialect.odd_run(lines, start + quote);

        let mut toggled = false;
        let mut runs = memrchr_iter(dialect.quote, &lines[start..]).filter_map(odd_run);
        let reached_start = runs.all(|(_, starts_cell)| {
            toggled ^= starts_cell;
            starts_cell
        });
        if toggled == (reached_start && self.is_open) {
            return end;
        }

        let (mut last, mut previous) = (0, start);
        for (run, starts_cell) in memchr_iter(dialect.quote, &lines[start..]).filter_map(odd_run) {
            if !self.is_open {
                last = line_end(text, previous, run).unwrap_or(last);
            }
            (self.is_open, previous) = (starts_cell && !self.is_open, run);
        }
        self.settled = end;
        last
    }
}

/// The position after the last line end in `text[from..to]`.
pub(super) fn line_end(text: &[u8], from: usize, to: usize) -> Option<usize> {
    memrchr2(b'\n', b'\r', &text[from..to]).map(|last| from + last + 1)
}

impl Dialect {
    /// If `quote` is the first of an odd run: its position, and whether a cell could start there.
    fn odd_run(self, text: &[u8], quote: usize) -> Option<(usize, bool)> {
        let before = &text[..quote];
        if before.ends_with(&[self.quote])
            || text[quote..].iter().take_while(|byte| **byte == self.quote).count() % 2 == 0
        {
            return None;
        }
        let previous = before.iter().rfind(|byte| !self.is_padding(**byte));
        Some((quote, previous.is_none_or(|byte| *byte == self.delimiter || matches!(byte, b'\n' | b'\r'))))
    }

    pub(super) fn is_padding(self, byte: u8) -> bool {
        self.trims && byte == b' ' && self.delimiter != b' '
    }
}
