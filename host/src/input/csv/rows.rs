//! Writes each row as the compact JSON object that the runner reads.

use std::ops::{ControlFlow, Range};

use remold::{PADDING, memory};

use super::Dialect;
use super::cells::{Cells, Row, is_blank};
use crate::input::batch::{Visit, Walk};
use crate::input::{Cause, Flaw, Options};
use crate::json;
use crate::report::counted;

/// Only a huge row makes a batch larger than this.
const USUAL_BATCH_BYTES: usize = 1 << 20;

/// What all the rows of a file share.
pub(in crate::input) struct Table {
    pub(super) dialect: Dialect,
    pub line_end: u8,
    columns: Vec<Column>,
    allows_ragged_rows: bool,
    /// The user listed the names, so left one out on purpose.
    skips_unnamed: bool,
}

struct Column {
    /// `,"name":`
    key: Vec<u8>,
    /// Spreadsheets leave columns with no name and no values, which are dropped.
    is_named: bool,
}

/// One thread's memory for rows.
#[derive(Default)]
pub(in crate::input) struct Scratch {
    cells: Option<Cells>,
    object: Vec<u8>,
}

pub(in crate::input) fn walk(
    walk: &mut Walk<'_, impl Visit>,
    table: &Table,
    mut start: usize,
    scratch: &mut Scratch,
) -> ControlFlow<()> {
    let (text, object) = (walk.text, &mut scratch.object);
    scratch.cells.take_if(|cells| cells.dialect != table.dialect);
    let cells = scratch.cells.get_or_insert_with(|| Cells::new(table.dialect));
    if text.len() > USUAL_BATCH_BYTES && !memory::is_available(table.bytes_to_read(text)) {
        walk.push(start..start, Flaw::out_of_memory().into(), true);
        return ControlFlow::Break(());
    }
    while start < text.len() {
        let row = cells.read(text, start);
        if !row.is_blank() {
            let written = table.write(&row, object).map_err(Cause::Flaw);
            if let Err(cause) = written.and_then(|record| walk.visit(object, record)) {
                walk.reject(start..row.end, blame_encoding(text, start..row.end, cause))?;
            }
        }
        start = row.end + usize::from(text.get(row.end) == Some(&b'\n'));
    }
    ControlFlow::Continue(())
}

/// The runner checks UTF-8 anyway, so rows are checked here only once they have failed.
#[cold]
fn blame_encoding(text: &[u8], row: Range<usize>, cause: Cause) -> Cause {
    str::from_utf8(&text[row.clone()])
        .map_or_else(|error| Flaw::not_utf8(row.start + error.valid_up_to()).into(), |_| cause)
}

impl Table {
    pub(super) fn new(dialect: Dialect, line_end: u8, names: &[String], options: &Options) -> Self {
        let column = |name: &String| {
            let mut key = vec![b','];
            json::write_string(name, &mut key);
            key.push(b':');
            Column { key, is_named: !name.is_empty() }
        };
        Self {
            dialect,
            line_end,
            columns: names.iter().map(column).collect(),
            allows_ragged_rows: options.ragged,
            skips_unnamed: options.header.is_some(),
        }
    }

    /// An upper bound on the memory for the cells and the objects of these rows, in buffers that grow by doubling.
    #[cold]
    fn bytes_to_read(&self, text: &[u8]) -> usize {
        let escaped = text.iter().filter(|byte| matches!(byte, ..b' ' | b'"' | b'\\')).count();
        let ranges = bytecount::count(text, self.dialect.delimiter) * size_of::<Range<usize>>();
        text.len() + 2 * (text.len() + 5 * escaped + ranges)
    }

    /// Gives the range of the object in `out`.
    #[inline]
    fn write(&self, row: &Row<'_>, out: &mut Vec<u8>) -> Result<Range<usize>, Flaw> {
        row.check_quotes()?;
        if row.ranges.len() != self.columns.len() {
            self.check_ragged(row)?;
        }
        out.clear();
        for (index, (column, cell)) in self.columns.iter().zip(row.cells()).enumerate() {
            if !column.is_named && (self.skips_unnamed || is_blank(cell)) {
                continue;
            }
            // An unnamed first column is how data frames write their index.
            if !column.is_named && index > 0 {
                return Err(Flaw::new(format!(
                    "column {} has a value, but no name in the header",
                    index + 1
                ))
                .help(
                    "`--skip-lines N` passes over lines above the header; `--header A,B` names the columns",
                ));
            }
            out.extend_from_slice(&column.key);
            if row.is_plain {
                out.push(b'"');
                out.extend_from_slice(cell);
                out.push(b'"');
            } else {
                json::write_string(str::from_utf8(cell).map_err(|error| Flaw::new(error.to_string()))?, out);
            }
        }
        for column in self.columns.iter().skip(row.ranges.len()).filter(|column| column.is_named) {
            out.extend_from_slice(&column.key);
            out.extend_from_slice(b"null");
        }
        // This replaces the first member's comma, if there is a member.
        out.resize(out.len().max(1), 0);
        out[0] = b'{';
        out.push(b'}');
        let length = out.len();
        out.extend_from_slice(&[0; PADDING]);
        Ok(0..length)
    }

    #[cold]
    fn check_ragged(&self, row: &Row<'_>) -> Result<(), Flaw> {
        let fits = row.cells().skip(self.columns.len()).all(is_blank);
        if fits && self.allows_ragged_rows {
            return Ok(());
        }
        let (cells, columns) = (counted(row.ranges.len(), "cell"), counted(self.columns.len(), "column"));
        Err(Flaw::new(format!("the row has {cells}, but the header has {columns}")).help(if fits {
            "`--ragged` reads missing cells as null and drops empty extra ones; `--on-error skip` leaves the row out"
        } else {
            "quote cells that hold the delimiter, or check `--delimiter` and `--skip-lines`"
        }))
    }
}
