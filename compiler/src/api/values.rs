//! Running on serde's values: a `Value` as a tree, any other through JSON text, in buffers that the runner keeps.

use std::fmt;
use std::marker::PhantomData;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::tree::{Spares, Values};
use crate::{Error, PADDING, Runner, TreeError};

/// Why a Rust value gave no result.
#[derive(Debug)]
pub enum ValueError {
    /// The input cannot be written as JSON.
    Input(serde_json::Error),
    /// The transform refused it.
    Run(Error),
    /// The input or the result is past the limit that this message names.
    Limit(String),
    /// The transform filters or splits records, and gave this many documents instead of one.
    Documents(usize),
    /// The result does not fit the type, or `serde_json`'s own limits of 128 levels and finite numbers.
    Output(serde_json::Error),
}

impl fmt::Display for ValueError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Input(error) => write!(f, "the input is not JSON: {error}"),
            Self::Run(error) => error.fmt(f),
            Self::Limit(message) => f.write_str(message),
            Self::Documents(count) => {
                write!(f, "the transform gave {count} documents; `run_typed_all` takes any number")
            }
            Self::Output(error) => write!(f, "the result does not fit its type: {error}"),
        }
    }
}

impl std::error::Error for ValueError {}

#[derive(Default)]
pub(super) struct Buffers {
    input: Vec<u8>,
    output: Vec<u8>,
    spares: Spares,
    /// Boxed, so that lending it to a run moves one word.
    result: Option<Box<Value>>,
}

impl Runner {
    /// Transforms a parsed value. Only the parts that the spec can read are visited, so the rest cost nothing.
    ///
    /// The runner lends the result, and writes the next one over it. So a loop whose results have one shape soon
    /// allocates nothing.
    ///
    /// ```
    /// use remold::{Language, Transform};
    /// use serde_json::json;
    ///
    /// let mut runner = Transform::compile(Language::JmesPath, "stops[?open].name")?.runner();
    /// let route = json!({"stops": [{"name": "Quay", "open": true}, {"name": "Mill", "open": false}]});
    /// assert_eq!(runner.run_value(&route)?, &json!(["Quay"]));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn run_value(&mut self, record: &Value) -> Result<&Value, ValueError> {
        let mut result = self.buffers.result.take().unwrap_or_default();
        self.run_value_into(record, &mut result)?;
        Ok(self.buffers.result.insert(result))
    }

    /// Like [`run_value`](Self::run_value), for a result that you own. It reuses the strings, arrays and maps of `out`,
    /// which is null after an error.
    ///
    /// ```
    /// use remold::{Language, Transform};
    /// use serde_json::{Value, json};
    ///
    /// let mut runner = Transform::compile(Language::JmesPath, "{stop: name}")?.runner();
    /// let mut out = Value::Null;
    /// for name in ["Quay", "Mill"] {
    ///     runner.run_value_into(&json!({"name": name}), &mut out)?;
    ///     assert_eq!(out, json!({"stop": name}));
    /// }
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn run_value_into(&mut self, record: &Value, out: &mut Value) -> Result<(), ValueError> {
        let (mut spares, mut count) = (std::mem::take(&mut self.buffers.spares), 0);
        let converted = self.convert_tree(&Values(PhantomData), record, |conversion, heap, document| {
            count += 1;
            if count == 1 { conversion.overwrite(heap, document, out, &mut spares) } else { Some(()) }
        });
        self.buffers.spares = spares;
        if converted.is_ok() && count == 1 {
            return Ok(());
        }
        *out = Value::Null;
        Err(converted.err().map_or(ValueError::Documents(count), |error| match *error {
            TreeError::Input { error, .. } => ValueError::Input(error),
            TreeError::Output(error) => ValueError::Output(error),
            TreeError::Run(error) => ValueError::Run(error),
            TreeError::Limit(message) => ValueError::Limit(message),
        }))
    }

    /// Transforms anything that serializes into anything that deserializes.
    ///
    /// ```
    /// use remold::{Language, Transform};
    ///
    /// let mut runner = Transform::compile(Language::Jslt, "[size(.), sum(.)]")?.runner();
    /// let (count, total): (u8, f64) = runner.run_typed(&[1.5, 2.0])?;
    /// assert_eq!((count, total), (2, 3.5));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn run_typed<T: DeserializeOwned>(
        &mut self,
        record: &(impl Serialize + ?Sized),
    ) -> Result<T, ValueError> {
        self.convert(record, read_one)
    }

    /// Like [`run_typed`](Self::run_typed), for a transform that can give no document or several.
    pub fn run_typed_all<T: DeserializeOwned>(
        &mut self,
        record: &(impl Serialize + ?Sized),
    ) -> Result<Vec<T>, ValueError> {
        self.convert(record, |lines| lines.lines().map(read).collect())
    }

    fn convert<T>(
        &mut self,
        record: &(impl Serialize + ?Sized),
        read: impl FnOnce(&str) -> Result<T, ValueError>,
    ) -> Result<T, ValueError> {
        let [mut input, mut output] = [&mut self.buffers.input, &mut self.buffers.output].map(std::mem::take);
        input.clear();
        output.clear();
        let result = serde_json::to_writer(&mut input, record).map_err(ValueError::Input).and_then(|()| {
            let record = 0..input.len();
            input.extend_from_slice(&[b' '; PADDING]);
            self.load(&input, record)
                .and_then(|mut record| record.run(&mut output))
                .map_err(ValueError::Run)?;
            read(str::from_utf8(&output).expect("output is UTF-8"))
        });
        (self.buffers.input, self.buffers.output) = (input, output);
        result
    }
}

fn read<T: DeserializeOwned>(document: &str) -> Result<T, ValueError> {
    serde_json::from_str(document).map_err(ValueError::Output)
}

fn read_one<T: DeserializeOwned>(lines: &str) -> Result<T, ValueError> {
    match memchr::memchr_iter(b'\n', lines.as_bytes()).count() {
        1 => read(lines),
        count => Err(ValueError::Documents(count)),
    }
}
