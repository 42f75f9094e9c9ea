//! Running many records in one call: the GIL is released once, and taken back only to report a failure.

use std::ops::Range;

use pyo3::exceptions::PyException;
use pyo3::prelude::*;
use remold::Error;

use crate::errors::Report;

/// The lines of JSON Lines that are not blank, each with its number.
pub struct Lines<'a> {
    pub text: &'a [u8],
    start: usize,
    pub next_number: usize,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a [u8], first_number: usize) -> Self {
        Self { text, start: 0, next_number: first_number }
    }
}

impl Iterator for Lines<'_> {
    type Item = (usize, Range<usize>);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let rest = self.text.get(self.start..).filter(|rest| !rest.is_empty())?;
            let line = self.start..self.start + memchr::memchr(b'\n', rest).unwrap_or(rest.len());
            self.start = line.end + 1;
            self.next_number += 1;
            if !self.text[line.clone()].trim_ascii_start().is_empty() {
                return Some((self.next_number - 1, line));
            }
        }
    }
}

pub struct Batch<'a, 'py> {
    pub py: Python<'py>,
    pub releases_gil: bool,
    /// Is given each failure. Without it, the first is raised.
    pub on_error: Option<&'a Bound<'py, PyAny>>,
}

impl Batch<'_, '_> {
    pub fn run<Record>(
        &self,
        records: &mut (impl Iterator<Item = (usize, Record)> + Send),
        mut run: impl FnMut(Record) -> Result<(), Error> + Send,
    ) -> PyResult<()> {
        let py = self.py;
        let mut until_failure = || records.find_map(|(number, record)| Some((number, run(record).err()?)));
        while let Some((number, error)) =
            if self.releases_gil { py.detach(&mut until_failure) } else { until_failure() }
        {
            let error = Report::of_run(&error).in_record(number).raise(py);
            match self.on_error {
                Some(on_error) if error.is_instance_of::<PyException>(py) => on_error.call1((error,))?,
                _ => return Err(error),
            };
        }
        Ok(())
    }
}
