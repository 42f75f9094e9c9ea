//! Running on Rust values. They pass through JSON text, in buffers that the runner keeps.

use std::fmt;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde::ser::Error as _;
use serde_json::Value;

use crate::opt::Demand;
use crate::{Error, Limits, PADDING, Runner};

/// Why a Rust value gave no result.
#[derive(Debug)]
pub enum ValueError {
    /// The input cannot be written as JSON.
    Input(serde_json::Error),
    /// The transform refused it.
    Run(Error),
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
        self.convert(|this, text| write_demanded(record, this.transform().demand(), 0, text), read_one)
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
        self.convert(|_, text| serde_json::to_writer(text, record), read_one)
    }

    /// Like [`run_typed`](Self::run_typed), for a transform that can give no document or several.
    pub fn run_typed_all<T: DeserializeOwned>(
        &mut self,
        record: &(impl Serialize + ?Sized),
    ) -> Result<Vec<T>, ValueError> {
        self.convert(|_, text| serde_json::to_writer(text, record), |lines| lines.lines().map(read).collect())
    }

    fn convert<T>(
        &mut self,
        write: impl FnOnce(&Self, &mut Vec<u8>) -> serde_json::Result<()>,
        read: impl FnOnce(&str) -> Result<T, ValueError>,
    ) -> Result<T, ValueError> {
        let Buffers { mut input, mut output } = std::mem::take(&mut self.buffers);
        input.clear();
        output.clear();
        let result = write(self, &mut input).map_err(ValueError::Input).and_then(|()| {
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

/// Writes `value`, which lies `level` deep, without the entries that `demand` does not mention.
pub(crate) fn write_demanded(
    value: &Value,
    demand: &Demand,
    level: usize,
    out: &mut Vec<u8>,
) -> serde_json::Result<()> {
    const MOST_COMPARISONS: usize = 96;
    static WHOLE: Demand = Demand::WHOLE;
    let (open, close) = match value {
        Value::Array(_) => (b'[', b']'),
        Value::Object(_) => (b'{', b'}'),
        scalar => return serde_json::to_writer(out, scalar),
    };
    if level == Limits::DEPTH {
        return Err(serde_json::Error::custom(format!("it nests more than {level} levels deep")));
    }
    out.push(open);
    let mut entry = |key: Option<&str>, value, demand| {
        if let Some(key) = key {
            serde_json::to_writer(&mut *out, key)?;
            out.push(b':');
        }
        write_demanded(value, demand, level + 1, out).map(|()| out.push(b','))
    };
    let is_whole = if value.is_array() { demand.whole_array } else { demand.whole_object };
    match (value, if is_whole { Some(&WHOLE) } else { demand.each.as_deref() }) {
        (Value::Array(elements), Some(each)) => {
            for element in elements {
                entry(None, element, each)?;
            }
        }
        (Value::Object(members), Some(each)) => {
            let named = if is_whole { &[] } else { &demand.members[..] };
            for (key, member) in members {
                let position = named.binary_search_by(|(name, _)| (**name).cmp(key));
                entry(Some(key), member, position.map_or(each, |position| &named[position].1))?;
            }
        }
        // Comparing lengths first leaves most keys unread, where a lookup reads each that it passes.
        (Value::Object(members), None) if members.len() * demand.members.len() <= MOST_COMPARISONS => {
            for (key, member) in members {
                if let Some((name, demand)) = demand.members.iter().find(|(name, _)| **name == **key) {
                    entry(Some(name), member, demand)?;
                }
            }
        }
        (Value::Object(members), None) => {
            for (name, demand) in &demand.members {
                if let Some(member) = members.get(&**name) {
                    entry(Some(name), member, demand)?;
                }
            }
        }
        _ => {}
    }
    out.pop_if(|last| *last == b',');
    out.push(close);
    Ok(())
}
