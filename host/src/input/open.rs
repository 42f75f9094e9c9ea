//! Turns a path into UTF-8 text: unpacked and decoded.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use encoding_rs::Encoding;
use flate2::read::MultiGzDecoder;

use super::decode::Decoded;
use super::{Format, Position};
use crate::failure::Failure;
use crate::report::PROGRESS;

pub type Text = Box<dyn Read + Send>;

/// A file that exists, or standard input.
#[derive(Clone, Debug)]
pub struct Input {
    pub path: Option<PathBuf>,
    pub name: Arc<str>,
    /// Known for regular files. Any other input may pause, so what has arrived must not wait for more.
    pub size: Option<u64>,
}

impl Input {
    /// `-` is standard input.
    pub fn new(path: &Path) -> Result<Self, Failure> {
        if path == "-" {
            return Ok(Self { path: None, name: "<stdin>".into(), size: None });
        }
        let metadata = fs::metadata(path).map_err(|error| Failure::unreadable(path.display(), &error))?;
        let size = metadata.is_file().then_some(metadata.len());
        Ok(Self { path: Some(path.into()), name: path.display().to_string().into(), size })
    }

    /// Standard input if there are no paths.
    pub fn all(paths: &[PathBuf]) -> Result<Vec<Self>, Failure> {
        match paths {
            [] => Ok(vec![Self::new(Path::new("-"))?]),
            _ => paths.iter().map(|path| Self::new(path)).collect(),
        }
    }

    /// The format that the name tells: CSV for `a.CSV.gz`.
    pub fn format(&self) -> Option<Format> {
        let name = self.name.to_ascii_lowercase();
        let name = name.trim_end_matches(".gz").trim_end_matches(".zst");
        match name.rsplit_once('.')?.1 {
            "json" | "jsonl" | "ndjson" => Some(Format::Json),
            "jsonc" => Some(Format::Jsonc),
            "csv" | "tsv" => Some(Format::Csv),
            _ => None,
        }
    }

    pub(super) fn open(&self, encoding: Option<&'static Encoding>) -> io::Result<Text> {
        let Some(path) = &self.path else {
            return Ok(decode(PROGRESS.wrap_read(io::stdin()), encoding));
        };
        let file = PROGRESS.wrap_read(File::open(path)?);
        Ok(match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("gz") => decode(MultiGzDecoder::new(file), encoding),
            Some("zst") => decode(zstd::Decoder::new(file)?, encoding),
            _ => decode(file, encoding),
        })
    }
}

pub(super) fn decode(bytes: impl Read + Send + 'static, encoding: Option<&'static Encoding>) -> Text {
    Box::new(Decoded::new(bytes, encoding))
}

/// The whole of a small file, such as a spec, which may have `limit` bytes.
pub fn read_text(path: &Path, limit: usize) -> io::Result<String> {
    let mut bytes = Vec::new();
    decode(File::open(path)?, None).take(limit as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > limit {
        return Err(io::Error::new(
            io::ErrorKind::FileTooLarge,
            format!("it is larger than the limit of {limit} bytes"),
        ));
    }
    String::from_utf8(bytes).map_err(|error| {
        let line = Position::after(&error.as_bytes()[..error.utf8_error().valid_up_to()], b'\n').line();
        io::Error::new(
            io::ErrorKind::InvalidData,
            format!("line {line} is not valid UTF-8, or UTF-16 with a mark; save the file as UTF-8"),
        )
    })
}
