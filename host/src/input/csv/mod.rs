//! Delimited text: each row becomes a JSON object of strings.

mod cells;
mod layout;
mod quotes;
mod rows;

use std::sync::Arc;

use super::batch::Framing;
use super::reader::{Cut, Framer, Supply};
use super::{Flaw, Options};
use quotes::RowEnds;
pub(super) use rows::{Scratch, Table, walk};

#[derive(Clone, Copy, PartialEq, Eq)]
struct Dialect {
    delimiter: u8,
    quote: u8,
    /// Spaces around a cell are not part of it.
    trims: bool,
}

pub(super) struct RowFramer {
    name: Arc<str>,
    options: Options,
    table: Option<Arc<Table>>,
    /// Where the first row begins in the next batch.
    start: usize,
    row_ends: RowEnds,
}

impl RowFramer {
    pub fn new(name: &Arc<str>, options: &Options) -> Self {
        Self {
            name: Arc::clone(name),
            options: options.clone(),
            table: None,
            start: 0,
            row_ends: RowEnds::default(),
        }
    }
}

impl Framer for RowFramer {
    fn cut(&mut self, text: &[u8], supply: Supply) -> Result<Option<Cut>, Flaw> {
        if self.table.is_none()
            && let Some((table, start)) = layout::find(text, supply, &self.options, &self.name)?
        {
            (self.table, self.start) = (Some(Arc::new(table)), start);
        }
        let Some(table) = &self.table else { return Ok(None) };
        let rows = &text[self.start..];
        let length =
            if supply == Supply::Ended { rows.len() } else { self.row_ends.last(rows, table.dialect) };
        let length = self.start + length;
        Ok((length > 0).then(|| {
            self.row_ends = RowEnds::default();
            Cut {
                length,
                framing: Framing::Rows { table: Arc::clone(table), start: std::mem::take(&mut self.start) },
            }
        }))
    }
}
