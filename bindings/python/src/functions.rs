//! Python functions that specs call.
//!
//! The library carries only a function's message out of a failed record, so the exception itself waits in a
//! thread-local until that failure is raised.

use std::cell::Cell;
use std::sync::Arc;

use pyo3::exceptions::{PyException, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use remold::{Compiler, FunctionError};

thread_local! {
    /// What a function last raised, with the words that the library was given for it.
    static RAISED: Cell<Option<(PyErr, String)>> = const { Cell::new(None) };
}

/// A name, the least and the most arguments, and a callable from a JSON array of arguments to the JSON of a result.
#[derive(FromPyObject)]
pub struct Function(String, usize, Option<usize>, Py<PyAny>);

impl Function {
    /// Also gives the one reference that the compiler now shares, for the garbage collector to be told of.
    pub fn register(self, compiler: Compiler) -> PyResult<(Compiler, Arc<Py<PyAny>>)> {
        let Self(name, least, most, callable) = self;
        let callable = Arc::new(callable);
        let shared = Arc::clone(&callable);
        let body = move |arguments: &[&str]| Python::attach(|py| call(shared.bind(py), arguments));
        match compiler.json_function(&name, least..=most.unwrap_or(usize::MAX), body) {
            Ok(compiler) => Ok((compiler, callable)),
            Err(error) => Err(PyValueError::new_err(error.to_string())),
        }
    }
}

fn call(callable: &Bound<'_, PyAny>, arguments: &[&str]) -> Result<Vec<u8>, FunctionError> {
    let result = callable.call1((format!("[{}]", arguments.join(",")),));
    result.and_then(|json| Ok(json.cast::<PyBytes>()?.as_bytes().to_vec())).map_err(|error| {
        let words = error.to_string();
        drop(RAISED.replace(Some((error, words.clone()))));
        words.into()
    })
}

/// The exception for a failure with this `message`, chained to what a function raised if that was the reason.
/// `KeyboardInterrupt` and its like are given as they are.
pub fn with_cause(py: Python<'_>, message: &str, describe: impl FnOnce() -> PyErr) -> PyErr {
    match RAISED.take() {
        Some((raised, _)) if !raised.is_instance_of::<PyException>(py) => raised,
        // A message that hides the words, because they may hold a secret, must not be given the exception either.
        // A long message is cut short, so only their start is sought.
        Some((raised, words)) if message.contains(&words[..words.floor_char_boundary(64)]) => {
            let error = describe();
            error.set_cause(py, Some(raised));
            error
        }
        _ => describe(),
    }
}
