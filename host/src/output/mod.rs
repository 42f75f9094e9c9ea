//! Writes results in the format that was asked for.

mod csv;
mod file;
mod packed;
mod replace;
mod styled;
mod tables;

use std::fmt::Display;
use std::io::IsTerminal;
use std::ops::Range;
use std::path::Path;

use anstream::{AutoStream, ColorChoice};
use clap::{Args, ValueEnum};
use remold::{Runner, Table};

use crate::failure::Failure;
use crate::input::{Cause, Flaw};
pub use file::{Destination, is_same_file, print};
pub use styled::Style;

/// Like [`print`]. Colours are dropped unless standard output is a terminal.
pub fn print_colored(text: impl Display) -> Result<(), Failure> {
    match AutoStream::choice(&std::io::stdout()) {
        ColorChoice::Never => print(anstream::adapter::strip_str(&text.to_string()).to_string()),
        _ => print(text.to_string()),
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Format {
    /// One document a line
    Json,
    /// For spreadsheets: text that would run as a formula gets a leading '
    Csv,
    /// For loaders: cells are unchanged, and null differs from the empty string
    CsvExact,
}

#[derive(Args, Clone, Debug)]
#[group(id = "output-options")]
#[command(next_help_heading = "Output")]
pub struct Options {
    /// The output's format [default: csv for an output named *.csv, else json]
    #[arg(long, value_enum, value_name = "FORMAT")]
    to: Option<Format>,
    /// Indent JSON [default on a terminal]
    #[arg(long, overrides_with = "compact")]
    pretty: bool,
    /// One JSON document a line, even on a terminal
    #[arg(short, long, alias = "compact-output")]
    compact: bool,
    /// Write a result that is a string without its quotes
    #[arg(short, long, alias = "raw-output")]
    raw: bool,
}

impl Options {
    /// For the output with this name, if it has one.
    pub fn format(&self, path: Option<&Path>) -> Format {
        let name = path.and_then(Path::file_name).unwrap_or_default().to_string_lossy().to_lowercase();
        let is_csv = [".csv", ".csv.gz", ".csv.zst"].iter().any(|end| name.ends_with(end));
        self.to.unwrap_or(if is_csv { Format::Csv } else { Format::Json })
    }

    pub fn encoder(&self, path: Option<&Path>, is_stdout: bool) -> Encoder {
        let (stdout, format) = (std::io::stdout(), self.format(path));
        let style = Style {
            indents: self.pretty || (is_stdout && stdout.is_terminal() && !self.compact),
            colors: is_stdout && AutoStream::choice(&stdout) != ColorChoice::Never,
            unquotes: self.raw,
        };
        let kind = match format {
            Format::Json if style == Style::default() => Kind::Compact,
            Format::Json => Kind::Styled(style),
            Format::Csv | Format::CsvExact => Kind::Csv(csv::Writer::new(format == Format::Csv)),
        };
        Encoder { kind, documents: Vec::new() }
    }

    /// For a destination with a file for each table.
    pub fn table_encoder(&self, tables: &[Table]) -> Encoder {
        Encoder { kind: Kind::Tables(tables::Framer::new(tables, self.format(None))), documents: Vec::new() }
    }
}

/// Each thread has a clone. The default writes JSON Lines.
#[derive(Clone, Default)]
pub struct Encoder {
    kind: Kind,
    documents: Vec<u8>,
}

#[derive(Clone, Default)]
enum Kind {
    #[default]
    Compact,
    Styled(Style),
    Csv(csv::Writer),
    Tables(tables::Framer),
}

impl Encoder {
    /// What precedes the results: the CSV header, if the spec lists its columns. Call it before cloning.
    pub fn begin(&mut self, columns: Option<&[String]>) -> Vec<u8> {
        let mut out = Vec::new();
        match (&mut self.kind, columns) {
            (Kind::Csv(writer), Some(columns)) => writer.begin(columns, &mut out),
            (Kind::Tables(framer), _) => out = framer.take_headers(),
            _ => {}
        }
        out
    }

    /// Runs the record and appends its results. On error none of them is in `out`.
    #[inline]
    pub fn run(
        &mut self,
        runner: &mut Runner,
        buffer: &[u8],
        record: Range<usize>,
        out: &mut Vec<u8>,
    ) -> Result<(), Cause> {
        let (start, limit) = (out.len(), out.len().saturating_add(runner.limits().memory_bytes));
        let mut record = runner.load(buffer, record)?;
        self.documents.clear();
        match &mut self.kind {
            Kind::Compact => record.run(out)?,
            Kind::Styled(style) => {
                record.run(&mut self.documents)?;
                lines(&self.documents)
                    .try_for_each(|document| style.write(document, out, limit))
                    .inspect_err(|_| out.truncate(start))?;
            }
            Kind::Csv(writer) => {
                record.run(&mut self.documents)?;
                writer.write(lines(&self.documents), record.has_secrets(), out, limit)?;
            }
            Kind::Tables(framer) => {
                record.run(&mut self.documents)?;
                framer.write(runner.outputs(), &self.documents, out, limit)?;
            }
        }
        Ok(())
    }

    /// Until the first result has fixed a CSV header, records must be run in order.
    pub fn needs_order(&self) -> bool {
        matches!(&self.kind, Kind::Csv(writer) if !writer.has_header())
    }

    /// How many cells were kept from running as formulas since the last call.
    pub fn take_defused(&mut self) -> u64 {
        match &mut self.kind {
            Kind::Csv(writer) => writer.take_defused(),
            Kind::Tables(framer) => framer.take_defused(),
            _ => 0,
        }
    }
}

/// Makes room for `bytes` more, unless `out` would grow past `limit`.
#[inline]
fn make_room(out: &mut Vec<u8>, bytes: usize, limit: usize) -> Result<(), Flaw> {
    if out.len() + bytes > limit {
        return Err(Flaw::new("the record's output, once formatted, needs more than the memory limit")
            .help("`--max-memory` sets it"));
    }
    out.try_reserve(bytes).map_err(|_| Flaw::out_of_memory())
}

fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut start = 0;
    memchr::memchr_iter(b'\n', text).map(move |end| &text[std::mem::replace(&mut start, end + 1)..end])
}
