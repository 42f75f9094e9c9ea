//! Compiling specs and loading their tables.

use std::collections::BTreeMap;
use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::pybacked::{PyBackedBytes, PyBackedStr};
use remold::{Compiler, Context, Engine, JoltAppend, Language, Limits, Resolved, Resolver, Spec, Transform};

use crate::batch::Lines;
use crate::errors::Report;
use crate::functions::Function;

/// A spec's language, text and name, then its JOLT operation, its meaning of `[]` and its topic.
#[derive(FromPyObject)]
pub struct Step(PyBackedStr, PyBackedStr, String, Option<String>, Option<PyBackedStr>, Option<String>);

impl Step {
    fn into_spec(self) -> PyResult<Spec> {
        const APPENDS: [(JoltAppend, &str); 2] =
            [(JoltAppend::PerWrite, "per-write"), (JoltAppend::PerMatch, "per-match")];
        let Self(language, text, name, operation, append, topic) = self;
        let mut spec = Spec::new(choose("lang", &language, Language::ALL)?, &text).named(name);
        if let Some(append) = append {
            spec = spec.jolt_append(choose("jolt_append", &append, &APPENDS)?);
        }
        let spec = operation.into_iter().fold(spec, Spec::jolt_operation);
        Ok(topic.into_iter().fold(spec, Spec::topic))
    }
}

pub const ENGINES: [(Engine, &str); 2] = [(Engine::Native, "native"), (Engine::Interpreter, "interpreter")];

fn choose<T: Copy>(parameter: &str, name: &str, choices: &[(T, &str)]) -> PyResult<T> {
    choices.iter().find(|(_, known)| *known == name).map(|(choice, _)| *choice).ok_or_else(|| {
        let names: Vec<&str> = choices.iter().map(|(_, name)| *name).collect();
        PyValueError::new_err(format!("{parameter} is one of {}, not {name:?}", names.join(", ")))
    })
}

/// A callable from a path and the name of the spec that has it, to a name and a text.
#[derive(Debug)]
struct Files(Py<PyAny>);

impl Resolver for Files {
    fn resolve(&self, path: &str, from: &str) -> io::Result<Resolved> {
        Python::attach(|py| match self.0.bind(py).call1((path, from)).and_then(|found| found.extract()) {
            Ok((name, text)) => Ok(Resolved { name, text }),
            Err(error) => Err(io::Error::other(error.value(py).to_string())),
        })
    }
}

pub struct Settings<'a> {
    pub engine: &'a str,
    pub optimize: bool,
    pub lazy: bool,
    pub limits: Option<(usize, usize, u64, usize)>,
    pub functions: Vec<Function>,
    pub files: Option<Py<PyAny>>,
    pub files_directory: Option<PathBuf>,
}

impl Settings<'_> {
    /// Also gives the registered callables.
    pub fn compile(self, py: Python<'_>, steps: Vec<Step>) -> PyResult<(Transform, Vec<Arc<Py<PyAny>>>)> {
        let specs = steps.into_iter().map(Step::into_spec).collect::<PyResult<Vec<_>>>()?;
        let engine = choose("engine", self.engine, &ENGINES)?;
        let mut limits = Limits::default();
        if let Some(given) = self.limits {
            (limits.record_bytes, limits.memory_bytes, limits.steps, limits.spec_bytes) = given;
        }
        let compiler = Compiler::new().engine(engine).optimize(self.optimize).lazy(self.lazy).limits(limits);
        let compiler = self.files.into_iter().map(Files).fold(compiler, Compiler::resolver);
        let mut compiler = self.files_directory.into_iter().fold(compiler, Compiler::files_directory);
        let mut callables = Vec::new();
        for function in self.functions {
            let callable;
            (compiler, callable) = function.register(compiler)?;
            callables.push(callable);
        }
        // Only generating code takes longer than it can take to get the GIL back.
        let compile = || compiler.compile(&specs);
        let transform = if engine == Engine::Native && !self.lazy { py.detach(compile) } else { compile() };
        Ok((transform.map_err(|diagnostic| Report::of_spec(&diagnostic).raise(py))?, callables))
    }
}

/// Fills each table that has no rows of its own from the JSON Lines in `rows`.
pub fn load_tables(
    py: Python<'_>,
    transform: &Transform,
    mut rows: BTreeMap<String, PyBackedBytes>,
    context: Option<&Context>,
) -> PyResult<()> {
    for table in transform.lookup_tables().iter().filter(|table| table.rows().is_none()) {
        let name = table.name();
        let Some(lines) = rows.remove(name) else {
            return Err(PyValueError::new_err(format!(
                "the table `{name}` needs rows: pass tables={{{name:?}: rows}}"
            )));
        };
        let mut loader = table.loader(context.cloned());
        let mut add_all = || {
            Lines::new(&lines, 1).try_for_each(|(number, line)| {
                loader.add_within(&lines, line).map_err(|error| (number, error))
            })
        };
        if let Err((number, error)) = py.detach(&mut add_all) {
            let error = Report::of_run(&error).in_record(number).raise(py);
            error.add_note(py, format!("while loading the table `{name}`"))?;
            return Err(error);
        }
        py.detach(|| table.load(vec![loader]))
            .map_err(|error| PyValueError::new_err(format!("in the table `{name}`, {error}")))?;
    }
    match rows.keys().next() {
        Some(name) => Err(PyValueError::new_err(format!("no pipeline has a table `{name}` that needs rows"))),
        None => Ok(()),
    }
}
