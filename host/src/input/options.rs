//! The flags that say how to read input.

use clap::{Args, ValueEnum};
use encoding_rs::Encoding;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Format {
    /// Any sequence of JSON values, one per line or spread over many
    Json,
    /// JSON with comments and trailing commas
    Jsonc,
    /// Delimited text: each row is an object of strings
    #[value(alias = "tsv")]
    Csv,
}

#[derive(Args, Clone, Debug, Default)]
#[group(id = "input-options")]
#[command(next_help_heading = "Input")]
pub struct Options {
    /// The input's format [default: from the file name, else json]
    #[arg(long, value_name = "FORMAT")]
    pub from: Option<Format>,
    /// Each element of a top-level array is a record
    #[arg(long)]
    pub split: bool,
    /// The encoding of input without a byte-order mark, such as windows-1252 [default: utf-8]
    #[arg(long, value_name = "NAME", value_parser = parse_encoding)]
    pub encoding: Option<&'static Encoding>,
    /// CSV: the character between cells, or `tab` [default: sniffed]
    #[arg(long, value_name = "CHARACTER", value_parser = parse_delimiter)]
    pub delimiter: Option<u8>,
    /// CSV: the column names of a file without a header
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    pub header: Option<Vec<String>>,
    /// CSV: how many lines stand above the table [default: those of a title]
    #[arg(long, value_name = "N")]
    pub skip_lines: Option<usize>,
    /// CSV: cells that a short row lacks are null, and empty cells past the last column are dropped
    #[arg(long)]
    pub ragged: bool,
    /// CSV: drop spaces around cells
    #[arg(long)]
    pub trim: bool,
}

fn parse_encoding(name: &str) -> Result<&'static Encoding, &'static str> {
    Encoding::for_label_no_replacement(name.as_bytes())
        .ok_or("expected a name such as windows-1252, iso-8859-2, shift_jis, gbk or utf-16le")
}

fn parse_delimiter(text: &str) -> Result<u8, &'static str> {
    match text.as_bytes() {
        b"tab" | b"\\t" => Ok(b'\t'),
        [byte] if !matches!(byte, b'"' | b'\n' | b'\r') => Ok(*byte),
        _ => Err("expected `tab`, or one ASCII character other than a quote or a line break"),
    }
}
