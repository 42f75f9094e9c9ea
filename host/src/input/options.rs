//! The flags that say how to read input.

use clap::{Args, ValueEnum};
use encoding_rs::Encoding;
use remold::{Layout, Transform};

use crate::failure::Failure;
use crate::report::Message;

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
    /// CSV: the column names of a file without a header; an empty name skips its column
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
    /// What encloses a cell, if not a double quote.
    #[arg(skip)]
    pub quote: Option<u8>,
    /// How many lines below the file's own header are not data.
    #[arg(skip)]
    pub lines_below_header: usize,
    /// The columns that a header must have, for a join.
    #[arg(skip)]
    pub key_columns: Vec<String>,
}

impl Options {
    /// For when neither `--from` nor a file's name tells.
    pub fn implied_format(&self) -> Format {
        if self.delimiter.is_some() || self.header.is_some() { Format::Csv } else { Format::Json }
    }

    /// These options, with what they leave open settled by a pipeline.
    pub fn with_layout(self, layout: &Layout) -> Result<Self, Failure> {
        fn read<T>(
            key: &str,
            text: Option<&str>,
            parse: fn(&str) -> Result<T, &'static str>,
        ) -> Result<Option<T>, Failure> {
            let wrong = |reason| Message::error(format!("the pipeline's \"{key}\" is not valid: {reason}"));
            text.map(parse).transpose().map_err(|reason| Failure::usage(wrong(reason)))
        }
        let format = |name: &str| Format::from_str(name, false).map_err(|_| "expected json, jsonc or csv");
        Ok(Self {
            from: self.from.or(read("from", layout.from.as_deref(), format)?),
            encoding: self.encoding.or(read("encoding", layout.encoding.as_deref(), parse_encoding)?),
            delimiter: self.delimiter.or(read("delimiter", layout.delimiter.as_deref(), parse_delimiter)?),
            header: self.header.or_else(|| layout.header.clone()),
            skip_lines: self.skip_lines.or(layout.skip_lines),
            split: self.split || layout.split,
            ragged: self.ragged || layout.ragged,
            trim: self.trim || layout.trim,
            ..self
        })
    }

    /// These options, with what they leave open settled by a pipeline's source or by LAT's extract options.
    pub fn for_transform(&self, transform: &Transform) -> Result<Self, Failure> {
        let Some(extract) = transform.delimited() else {
            return self.clone().with_layout(transform.layout());
        };
        let listed =
            extract.headers.as_ref().map(|names| names.iter().cloned().map(Option::unwrap_or_default));
        let header = self.header.clone().or(listed.map(Vec::from_iter));
        Ok(Self {
            from: self.from.or(Some(Format::Csv)),
            delimiter: self.delimiter.or(Some(extract.delimiter)),
            skip_lines: self.skip_lines.or(Some(if header.is_some() { extract.header_lines } else { 0 })),
            header,
            quote: Some(extract.quote),
            lines_below_header: extract.header_lines.saturating_sub(1),
            ..self.clone()
        })
    }
}

pub fn parse_encoding(name: &str) -> Result<&'static Encoding, &'static str> {
    Encoding::for_label_no_replacement(name.as_bytes())
        .ok_or("expected a name such as windows-1252, iso-8859-2, shift_jis, gbk or utf-16le")
}

pub fn parse_delimiter(text: &str) -> Result<u8, &'static str> {
    match text.as_bytes() {
        b"tab" | b"\\t" => Ok(b'\t'),
        [byte] if !matches!(byte, b'"' | b'\n' | b'\r') => Ok(*byte),
        _ => Err("expected `tab`, or one ASCII character other than a quote or a line break"),
    }
}
