//! Values that a spec can read besides the record.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyType};

/// Values that a spec can read besides the record, converted once. No error shows the member `account`.
#[pyclass(frozen, module = "remold")]
pub struct Context {
    context: remold::Context,
    json: Py<PyBytes>,
}

#[pymethods]
impl Context {
    #[new]
    fn new(values: &Bound<'_, PyAny>) -> PyResult<Self> {
        let json =
            values.py().import("remold._json")?.call_method1("text_of", (values,))?.cast_into::<PyBytes>()?;
        if !json.as_bytes().trim_ascii_start().starts_with(b"{") {
            return Err(PyValueError::new_err("a context is a mapping, or the JSON text of an object"));
        }
        // The scanner's own words could quote a secret.
        let context = remold::Context::from_json(json.as_bytes()).map_err(|error| {
            PyValueError::new_err(format!("the context is malformed JSON at byte {}", error.offset))
        })?;
        Ok(Self { context, json: json.unbind() })
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> (Bound<'py, PyType>, (&Py<PyBytes>,)) {
        (py.get_type::<Self>(), (&self.json,))
    }
}

/// A `Context`, or anything that makes one.
pub struct Given(pub remold::Context);

impl FromPyObject<'_, '_> for Given {
    type Error = PyErr;

    fn extract(values: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        Ok(Self(match values.cast::<Context>() {
            Ok(converted) => converted.get().context.clone(),
            Err(_) => Context::new(&values)?.context,
        }))
    }
}
