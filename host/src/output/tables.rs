//! Writes each table of a LAT pipeline to a file of its own.
//!
//! The stream orders one run of bytes, so rows travel through it in frames: a table's number, a length, and that many
//! bytes of the table's file. The stream only ever cuts between records, so every write holds whole frames.

use std::collections::HashMap;
use std::io::{self, Write};
use std::path::Path;
use std::{fs, mem};

use remold::Table;

use super::{Destination, Format, csv, is_same_file, lines, make_room};
use crate::failure::Failure;
use crate::input::Flaw;
use crate::report::Message;

const WORD: usize = size_of::<usize>();

/// Frames rows, as JSON Lines or as CSV.
#[derive(Clone)]
pub(super) struct Framer {
    /// One for each table, or none for JSON Lines.
    writers: Vec<csv::Writer>,
    /// The frames of the CSV headers.
    headers: Vec<u8>,
}

fn frame<T>(table: usize, out: &mut Vec<u8>, write: impl FnOnce(&mut Vec<u8>) -> T) -> T {
    out.extend_from_slice([table.to_ne_bytes(), [0; WORD]].as_flattened());
    let start = out.len();
    let result = write(out);
    let length = out.len() - start;
    out[start - WORD..start].copy_from_slice(&length.to_ne_bytes());
    result
}

impl Framer {
    pub fn new(tables: &[Table], format: Format) -> Self {
        let (mut writers, mut headers) = (Vec::new(), Vec::new());
        for (number, table) in tables.iter().enumerate().filter(|_| format != Format::Json) {
            let mut writer = csv::Writer::new(format == Format::Csv);
            frame(number, &mut headers, |out| writer.begin(&table.columns, out));
            writers.push(writer);
        }
        Self { writers, headers }
    }

    pub fn take_headers(&mut self) -> Vec<u8> {
        mem::take(&mut self.headers)
    }

    /// `rows` has a line for each of `tables`. On error none of them is in `out`.
    pub fn write(
        &mut self,
        tables: &[u32],
        rows: &[u8],
        out: &mut Vec<u8>,
        limit: usize,
    ) -> Result<(), Flaw> {
        let start = out.len();
        let written =
            tables.iter().map(|table| *table as usize).zip(lines(rows)).try_for_each(|(table, row)| {
                make_room(out, 2 * WORD + row.len() + 1, limit)?;
                frame(table, out, |out| match self.writers.get_mut(table) {
                    // The spec fixes a table's keys, so none is secret.
                    Some(writer) => writer.write([row].into_iter(), false, out, limit),
                    None => {
                        out.extend_from_slice(row);
                        out.push(b'\n');
                        Ok(())
                    }
                })
            });
        written.inspect_err(|_| out.truncate(start))
    }

    pub fn take_defused(&mut self) -> u64 {
        self.writers.iter_mut().map(csv::Writer::take_defused).sum()
    }
}

/// Takes frames, and hands their content to the tables' files.
pub(super) struct Folder {
    /// Each with the bytes that await the next flush.
    files: Vec<(Destination, Vec<u8>)>,
}

impl Folder {
    /// The user did not spell out the files' names, so none may be one of `in_use`.
    pub fn open(path: &Path, tables: &[Table], format: Format, in_use: &[&Path]) -> Result<Self, Failure> {
        let refuse = |message: String| Err(Failure::usage(Message::error(message)));
        let (mut paths, mut owners) = (Vec::new(), HashMap::new());
        for Table { name, short_name, .. } in tables {
            let file = format!("{short_name}.{}", if format == Format::Json { "jsonl" } else { "csv" });
            if short_name.contains(['/', '\\', ':']) || short_name.contains(char::is_control) {
                return refuse(format!("the name of the table `{}` cannot be a file's", name.escape_debug()));
            }
            // Some file systems ignore case.
            if let Some(other) = owners.insert(file.to_lowercase(), name) {
                return refuse(format!("the tables `{other}` and `{name}` would both be written to {file}"));
            }
            paths.push(path.join(file));
        }
        fs::create_dir_all(path).map_err(|error| Failure::unwritable(path.display(), &error))?;
        if let Some(taken) = paths.iter().find(|path| in_use.iter().any(|other| is_same_file(path, other))) {
            let message =
                Message::error("a table would replace this input or `--rejects` file").at(taken.display());
            return Err(Failure::usage(message.help("choose another `--out-dir`")));
        }
        let open = |path: &_| Ok((Destination::open(Some(Path::new(path)))?, Vec::new()));
        Ok(Self { files: paths.iter().map(open).collect::<Result<_, Failure>>()? })
    }

    pub fn into_files(self) -> impl Iterator<Item = Destination> {
        self.files.into_iter().map(|(file, _)| file)
    }
}

impl Write for Folder {
    fn write(&mut self, frames: &[u8]) -> io::Result<usize> {
        let mut rest = frames;
        while let ([table, length, ..], _) = rest.as_chunks::<WORD>() {
            let content;
            (content, rest) = rest[2 * WORD..].split_at(usize::from_ne_bytes(*length));
            self.files[usize::from_ne_bytes(*table)].1.extend_from_slice(content);
        }
        Ok(frames.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        for (file, pending) in &mut self.files {
            // One table's pipe closing must not pass for the reader having seen enough of all of them.
            file.write_all(pending).map_err(|error| io::Error::other(format!("{}: {error}", file.name)))?;
            pending.clear();
        }
        Ok(())
    }
}
