//! What one call works with. It is kept for the next, so that a warm call allocates little but its result.

use std::cell::Cell;

use pyo3::exceptions::PyException;
use pyo3::prelude::*;
use remold::{Error, FaultKind, Runner, Transform, TreeError};

use crate::batch::{Batch, Lines};
use crate::errors::Report;
use crate::keys::Keys;
use crate::objects::{Conventions, Objects};

pub struct Worker {
    pub runner: Runner,
    pub output: Vec<u8>,
    pub largest_record: usize,
    keys: Keys,
}

impl Worker {
    pub fn new(transform: &Transform) -> Self {
        Self { runner: transform.runner(), output: Vec::new(), largest_record: 0, keys: Keys::default() }
    }

    /// Whether to keep it. An idle transform should hold little memory.
    pub fn is_small(&self) -> bool {
        self.output.capacity().max(self.largest_record) <= 16 << 20
    }

    /// Calls `after` for each line that succeeds.
    pub fn run_lines(
        &mut self,
        batch: &Batch<'_, '_>,
        lines: &mut Lines<'_>,
        mut after: impl FnMut(&mut Self) + Send,
    ) -> PyResult<()> {
        let text = lines.text;
        batch.run(lines, |line| {
            self.largest_record = self.largest_record.max(line.len());
            self.runner.load(text, line)?.run(&mut self.output).map(|()| after(self))
        })
    }

    pub fn apply<'py>(
        &mut self,
        record: &Bound<'py, PyAny>,
        conventions: &Conventions,
        take: &mut dyn FnMut(Bound<'py, PyAny>),
    ) -> PyResult<()> {
        let mut objects = Objects {
            py: record.py(),
            keys: &self.keys,
            conventions,
            bytes_read: Cell::new(0),
            has_opaque: Cell::new(false),
            refuses_opaque: false,
        };
        let result = self.runner.run_tree(&objects, record.clone(), &mut *take);
        self.largest_record = objects.bytes_read.get();
        result.map_err(|error| {
            // The spec may have stumbled on a value with no JSON form. Reading again, which now stops there before
            // anything runs, finds its path.
            objects.refuses_opaque = objects.has_opaque.get() && complains_of_an_object(&error);
            let suspect =
                objects.refuses_opaque.then(|| self.runner.run_tree(&objects, record.clone(), take).err());
            exception(record, error, suspect.flatten())
        })
    }
}

fn complains_of_an_object(error: &TreeError<Box<PyErr>>) -> bool {
    let TreeError::Run(Error::Failed { kind, diagnostic }) = error else { return false };
    *kind == FaultKind::InvalidType && diagnostic.message().contains("an object")
}

#[cold]
fn exception(
    record: &Bound<'_, PyAny>,
    error: TreeError<Box<PyErr>>,
    suspect: Option<TreeError<Box<PyErr>>>,
) -> PyErr {
    let py = record.py();
    match (error, suspect) {
        (TreeError::Output(error), _) => *error,
        (TreeError::Input { error, .. }, _) if !error.is_instance_of::<PyException>(py) => *error,
        (TreeError::Input { path, error }, _) => {
            let message = format!("at @{path}: {}", error.value(py));
            let exception = Report::of_record("unsupported", message).at(&path).raise(py);
            // Only what Python code raised has more to tell.
            exception.set_cause(py, error.traceback(py).map(|_| *error));
            exception
        }
        (TreeError::Run(error), Some(TreeError::Input { path, error: reason })) => {
            let note = format!("at @{path}: {}, and sees it as an object", reason.value(py));
            Report::of_run(&error).at(&path).with_note(note).raise(py)
        }
        (TreeError::Run(error), _) => Report::of_run(&error).raise(py),
        (TreeError::Limit(message), _) => {
            let cycle =
                py.import("remold._objects").and_then(|module| module.call_method1("find_cycle", (record,)));
            match cycle.and_then(|path| path.extract::<Option<String>>()) {
                Ok(Some(path)) => {
                    Report::of_record("limit", format!("{message}; the value at @{path} contains itself"))
                        .at(&path)
                        .raise(py)
                }
                Ok(None) => Report::of_record("limit", message).raise(py),
                Err(error) => error,
            }
        }
    }
}
