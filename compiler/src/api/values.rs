//! Running on serde's values: a `Value` as a tree, any other through JSON text, in buffers that the runner keeps.

use std::fmt;
use std::marker::PhantomData;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Number, Value};

use crate::{Error, Name, PADDING, Runner, Tree, TreeError, View};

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
}

impl Runner {
    /// Transforms a parsed value. Only the parts that the spec can read are visited, so the rest cost nothing.
    ///
    /// ```
    /// use remold::{Language, Transform};
    /// use serde_json::json;
    ///
    /// let mut runner = Transform::compile(Language::JmesPath, "stops[?open].name")?.runner();
    /// let route = json!({"stops": [{"name": "Quay", "open": true}, {"name": "Mill", "open": false}]});
    /// assert_eq!(runner.run_value(&route)?, json!(["Quay"]));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn run_value(&mut self, record: &Value) -> Result<Value, ValueError> {
        let (mut first, mut count) = (None, 0);
        let keep_first = |document| {
            count += 1;
            first.get_or_insert(document);
        };
        self.run_tree(&Values(PhantomData), record, keep_first).map_err(|error| match error {
            TreeError::Input { error, .. } => ValueError::Input(error),
            TreeError::Output(error) => ValueError::Output(error),
            TreeError::Run(error) => ValueError::Run(error),
            TreeError::Limit(message) => ValueError::Limit(message),
        })?;
        first.filter(|_| count == 1).ok_or(ValueError::Documents(count))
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
        let Buffers { mut input, mut output } = std::mem::take(&mut self.buffers);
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
        self.buffers = Buffers { input, output };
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

struct Values<'v>(PhantomData<&'v Value>);

impl<'v> Tree for Values<'v> {
    type Node = &'v Value;
    type Output = Value;
    type Error = serde_json::Error;

    #[inline]
    fn view<'n>(&self, node: &'n &'v Value) -> serde_json::Result<View<'n>> {
        Ok(match node {
            Value::Null => View::Null,
            Value::Bool(boolean) => View::Boolean(*boolean),
            Value::Number(number) => match (number.as_i64(), number.as_f64().filter(|_| number.is_f64())) {
                (Some(integer), _) => View::Integer(integer),
                // With `arbitrary_precision`, a number may have more digits than a double.
                (_, Some(float)) if Number::from_f64(float).as_ref() == Some(number) => View::Float(float),
                _ => View::Number(number.to_string().into()),
            },
            Value::String(text) => View::String(text.into()),
            Value::Array(elements) => View::Array(elements.len()),
            Value::Object(members) => View::Object(members.len()),
        })
    }

    #[inline]
    fn elements(&self, array: &&'v Value) -> impl Iterator<Item = serde_json::Result<&'v Value>> {
        array.as_array().map_or(&[][..], Vec::as_slice).iter().map(Ok)
    }

    #[inline]
    fn members(
        &self,
        object: &&'v Value,
    ) -> impl Iterator<Item = serde_json::Result<(impl AsRef<str>, &'v Value)>> {
        object.as_object().into_iter().flatten().map(Ok)
    }

    #[inline]
    fn member(&self, object: &&'v Value, name: Name<'_>) -> serde_json::Result<Option<&'v Value>> {
        // Comparing lengths first leaves most keys unread, where a lookup reads each that it passes.
        const FEW: usize = 16;
        Ok(object.as_object().and_then(|members| match members.len() {
            ..=FEW => members.iter().find(|(key, _)| *key == name.text).map(|(_, member)| member),
            _ => members.get(name.text),
        }))
    }

    #[inline]
    fn original(&self, node: &&'v Value) -> serde_json::Result<Value> {
        Ok((*node).clone())
    }

    fn original_bytes(&self, node: &&'v Value) -> usize {
        let (mut bytes, mut left) = (0, vec![*node]);
        while let Some(value) = left.pop() {
            bytes += size_of::<Value>() + value.as_str().map_or(0, str::len);
            left.extend(value.as_array().into_iter().flatten());
            for (key, member) in value.as_object().into_iter().flatten() {
                bytes += size_of::<String>() + key.len();
                left.push(member);
            }
        }
        bytes
    }

    #[inline]
    fn scalar(&self, scalar: View<'_>) -> serde_json::Result<Value> {
        Ok(match scalar {
            View::Boolean(boolean) => boolean.into(),
            View::Integer(integer) => integer.into(),
            View::Float(float) => float.into(),
            View::Number(text) => text.parse::<Number>()?.into(),
            View::String(text) => text.into(),
            View::Null | View::Array(_) | View::Object(_) => Value::Null,
        })
    }

    #[inline]
    fn array(&self, elements: impl ExactSizeIterator<Item = Value>) -> serde_json::Result<Value> {
        Ok(Value::Array(elements.collect()))
    }

    #[inline]
    fn object<'k>(
        &self,
        members: impl ExactSizeIterator<Item = (&'k str, Value)>,
    ) -> serde_json::Result<Value> {
        let mut object = Map::with_capacity(members.len());
        members.for_each(|(key, value)| _ = object.insert(key.to_owned(), value));
        Ok(Value::Object(object))
    }
}
