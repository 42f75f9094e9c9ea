//! A compiled transform, shared between threads.
//!
//! A call takes a worker out of a pool and puts it back, so no lock is held while a record runs. Other threads, and
//! functions that call the transform again, take another worker.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::{PyBytes, PyDict, PyString};
use pyo3::{PyTraverseError, PyVisit};
use remold::{Context, Transform};

use crate::batch::{Batch, Lines};
use crate::compile::{ENGINES, Settings, Step, load_tables};
use crate::context::Given;
use crate::errors::Report;
use crate::functions::Function;
use crate::objects::Conventions;
use crate::text::Text;
use crate::worker::Worker;

/// Less input than this is done in tens of microseconds, and a busy thread could keep a released GIL for far longer.
const RELEASE_BYTES: usize = 64 << 10;

/// The native base of `remold.Transform`.
#[pyclass(frozen, subclass, module = "remold._native")]
pub struct Program {
    transform: Transform,
    context: Option<Context>,
    conventions: Conventions,
    callables: Vec<Arc<Py<PyAny>>>,
    #[expect(clippy::vec_box, reason = "each call moves a worker out and back")]
    idle: Mutex<Vec<Box<Worker>>>,
}

impl Program {
    #[expect(clippy::vec_box, reason = "it is the field's type")]
    fn idle(&self) -> MutexGuard<'_, Vec<Box<Worker>>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }

    #[inline]
    fn with_worker<T>(&self, context: Option<Given>, work: impl FnOnce(&mut Worker) -> T) -> T {
        let idle = self.idle().pop();
        let mut worker = idle.unwrap_or_else(|| Box::new(Worker::new(&self.transform)));
        worker.runner.set_context(context.map(|given| given.0).or_else(|| self.context.clone()));
        worker.output.clear();
        let result = work(&mut worker);
        if worker.is_small() {
            self.idle().push(worker);
        }
        result
    }

    /// With Python functions it is kept, or each of their calls would have to wait for it.
    fn releases_gil(&self, input_bytes: usize) -> bool {
        input_bytes >= RELEASE_BYTES && self.callables.is_empty()
    }

    #[inline]
    fn require_one_output(&self) -> PyResult<()> {
        match self.transform.tables().len() {
            0 | 1 => Ok(()),
            count => {
                Err(PyValueError::new_err(format!("this transform writes {count} tables: use `run_tables`")))
            }
        }
    }
}

#[pymethods]
impl Program {
    #[new]
    #[pyo3(signature = (
        steps, engine, optimize=true, lazy=false, dict_class=None, opaque_dates=false, functions=Vec::new(),
        limits=None, context=None, tables=BTreeMap::new(), files=None, files_directory=None,
    ))]
    #[expect(clippy::too_many_arguments, reason = "they are Python's keywords")]
    fn new(
        py: Python<'_>,
        steps: Vec<Step>,
        engine: &str,
        optimize: bool,
        lazy: bool,
        dict_class: Option<Py<PyAny>>,
        opaque_dates: bool,
        functions: Vec<Function>,
        limits: Option<(usize, usize, u64, usize)>,
        context: Option<Given>,
        tables: BTreeMap<String, PyBackedBytes>,
        files: Option<Py<PyAny>>,
        files_directory: Option<PathBuf>,
    ) -> PyResult<Self> {
        let settings = Settings { engine, optimize, lazy, limits, functions, files, files_directory };
        let (transform, callables) = settings.compile(py, steps)?;
        let context = context.map(|given| given.0);
        load_tables(py, &transform, tables, context.as_ref())?;
        let conventions = Conventions { dict_class, opaque_dates };
        Ok(Self { transform, context, conventions, callables, idle: Mutex::default() })
    }

    /// Transforms one JSON text into compact JSON: `str` for `str`, and otherwise `bytes`.
    ///
    /// If the transform filters or splits, newlines separate its documents, and none gives empty text.
    #[pyo3(signature = (record, /, *, context=None))]
    fn run<'py>(&self, record: &Bound<'py, PyAny>, context: Option<Given>) -> PyResult<Bound<'py, PyAny>> {
        self.require_one_output()?;
        let (py, text) = (record.py(), Text::of(record)?);
        self.with_worker(context, |Worker { runner, output, largest_record, .. }| {
            *largest_record = text.bytes.len();
            let mut run = || runner.run(&text.bytes, output);
            let result = if self.releases_gil(text.bytes.len()) { py.detach(run) } else { run() };
            result.map_err(|error| Report::of_run(&error).raise(py))?;
            text.answer(py, output)
        })
    }

    /// Transforms Python objects, reading only the parts that the spec inspects.
    ///
    /// The record is not changed. What the spec only moves is shared with it, not copied.
    #[pyo3(signature = (record, /, *, context=None))]
    fn apply<'py>(&self, record: &Bound<'py, PyAny>, context: Option<Given>) -> PyResult<Bound<'py, PyAny>> {
        self.require_one_output()?;
        let (mut last, mut count) = (None, 0);
        let mut take = |document| (last, count) = (Some(document), count + 1);
        self.with_worker(context, |worker| worker.apply(record, &self.conventions, &mut take))?;
        last.filter(|_| count == 1).ok_or_else(|| {
            let message = format!("the transform gave {count} documents; `apply_all` takes any number");
            Report::of_record("documents", message).raise(record.py())
        })
    }

    /// `apply` for a transform that filters or splits: gives a list of its documents.
    #[pyo3(signature = (record, /, *, context=None))]
    fn apply_all<'py>(
        &self,
        record: &Bound<'py, PyAny>,
        context: Option<Given>,
    ) -> PyResult<Vec<Bound<'py, PyAny>>> {
        self.require_one_output()?;
        let mut documents = Vec::new();
        let mut take = |document| documents.push(document);
        self.with_worker(context, |worker| worker.apply(record, &self.conventions, &mut take))?;
        Ok(documents)
    }

    /// Gives a list with what `run` would give for each record.
    ///
    /// The first failure is raised, unless `on_error` is given: it is then called with each, and the result is `None`.
    #[pyo3(signature = (records, /, *, context=None, on_error=None))]
    fn run_many<'py>(
        &self,
        records: &Bound<'py, PyAny>,
        context: Option<Given>,
        on_error: Option<&Bound<'py, PyAny>>,
    ) -> PyResult<Vec<Option<Bound<'py, PyAny>>>> {
        self.require_one_output()?;
        if records.is_instance_of::<PyString>() || records.is_instance_of::<PyBytes>() {
            return Err(PyTypeError::new_err(
                "expected many records, but found one text; `run_lines` takes JSON Lines",
            ));
        }
        let (py, records) = (records.py(), records.try_iter()?.collect::<PyResult<Vec<_>>>()?);
        let texts = records.iter().map(Text::of).collect::<PyResult<Vec<_>>>()?;
        let releases_gil = self.releases_gil(texts.iter().map(|text| text.bytes.len()).sum());
        let mut results = vec![None; texts.len()];
        self.with_worker(context, |Worker { runner, output, largest_record, .. }| {
            Batch { py, releases_gil, on_error }.run(
                &mut (1..).zip(texts.iter().zip(&mut results)),
                |(text, result)| {
                    let start = output.len();
                    *largest_record = text.bytes.len().max(*largest_record);
                    runner.run(&text.bytes, output).map(|()| *result = Some(start..output.len()))
                },
            )?;
            let answers = texts.iter().zip(results);
            answers
                .map(|(text, result)| result.map(|range| text.answer(py, &output[range])).transpose())
                .collect()
        })
    }

    /// Transforms JSON Lines into JSON Lines. Blank lines are skipped.
    ///
    /// The first failure is raised, unless `on_error` is given: it is then called with each, and the rest go on.
    #[pyo3(signature = (lines, /, *, context=None, on_error=None))]
    fn run_lines<'py>(
        &self,
        lines: &Bound<'py, PyAny>,
        context: Option<Given>,
        on_error: Option<&Bound<'py, PyAny>>,
    ) -> PyResult<Bound<'py, PyAny>> {
        Ok(self._run_part(lines, 1, context, on_error)?.0)
    }

    /// `run_lines` for part of a file. Also gives the number of the line that follows.
    fn _run_part<'py>(
        &self,
        lines: &Bound<'py, PyAny>,
        first_line: usize,
        context: Option<Given>,
        on_error: Option<&Bound<'py, PyAny>>,
    ) -> PyResult<(Bound<'py, PyAny>, usize)> {
        self.require_one_output()?;
        let (py, text) = (lines.py(), Text::of(lines)?);
        let batch = Batch { py, releases_gil: self.releases_gil(text.bytes.len()), on_error };
        let mut lines = Lines::new(&text.bytes, first_line);
        self.with_worker(context, |worker| {
            worker.run_lines(&batch, &mut lines, |_| {})?;
            Ok((text.answer(py, &worker.output)?, lines.next_number))
        })
    }

    /// `run_lines` for a LAT pipeline: gives the JSON Lines of each of its tables, by name.
    #[pyo3(signature = (lines, /, *, context=None, on_error=None))]
    fn run_tables<'py>(
        &self,
        lines: &Bound<'py, PyAny>,
        context: Option<Given>,
        on_error: Option<&Bound<'py, PyAny>>,
    ) -> PyResult<Bound<'py, PyDict>> {
        let (py, text, tables) = (lines.py(), Text::of(lines)?, self.transform.tables());
        if tables.is_empty() {
            return Err(PyValueError::new_err("this transform writes no tables: use `run_lines`"));
        }
        let batch = Batch { py, releases_gil: self.releases_gil(text.bytes.len()), on_error };
        let mut outputs = vec![Vec::new(); tables.len()];
        self.with_worker(context, |worker| {
            worker.run_lines(&batch, &mut Lines::new(&text.bytes, 1), |Worker { runner, output, .. }| {
                for (position, (_, row)) in Lines::new(output, 1).enumerate() {
                    let table = runner.outputs().get(position).map_or(0, |table| *table as usize);
                    outputs[table].extend_from_slice(&output[row.start..=row.end]);
                }
                output.clear();
            })
        })?;
        let result = PyDict::new(py);
        for (table, output) in tables.iter().zip(outputs) {
            result.set_item(&table.name, text.answer(py, &output)?)?;
        }
        Ok(result)
    }

    /// Raises `ValueError` if records have reached a join, and none had a column of its key.
    fn check_join_keys(&self) -> PyResult<()> {
        self.transform
            .check_join_keys()
            .map_err(|error| PyValueError::new_err(format!("in the records, {error}")))
    }

    /// The keys of every document, in order, if the transform ends in a column map or has just one table.
    #[getter]
    fn columns(&self) -> Option<&[String]> {
        self.transform.columns()
    }

    /// The engine in use. The interpreter also stands in where the system refuses executable memory.
    #[getter]
    fn engine(&self) -> Option<&'static str> {
        ENGINES.iter().find(|(engine, _)| *engine == self.transform.engine()).map(|(_, name)| *name)
    }

    /// What is legal in the specs, but likely a mistake.
    #[getter]
    fn warnings(&self) -> Vec<String> {
        self.transform.warnings().iter().map(ToString::to_string).collect()
    }

    // A function is often a method of the object that holds the transform. Like a tuple, a program is immutable, so
    // any cycle has another member that can break it.
    fn __traverse__(&self, visit: PyVisit<'_>) -> Result<(), PyTraverseError> {
        visit.call(&self.conventions.dict_class)?;
        self.callables.iter().try_for_each(|callable| visit.call(&**callable))
    }
}
