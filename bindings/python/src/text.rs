//! JSON text as Python holds it. A result has the type of its input: `str` for `str`, and otherwise `bytes`.

use std::borrow::Cow;

use pyo3::buffer::PyBuffer;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyString};

/// Text that no other thread can change, so it may be read without the GIL.
pub struct Text<'a> {
    pub bytes: Cow<'a, [u8]>,
    is_str: bool,
}

impl<'a> Text<'a> {
    #[inline]
    pub fn of(object: &'a Bound<'_, PyAny>) -> PyResult<Self> {
        if let Ok(bytes) = object.cast::<PyBytes>() {
            return Ok(Self { bytes: bytes.as_bytes().into(), is_str: false });
        }
        if let Ok(string) = object.cast::<PyString>()
            && let Ok(string) = string.to_str()
        {
            return Ok(Self { bytes: string.as_bytes().into(), is_str: true });
        }
        Self::copied(object)
    }

    fn copied(object: &Bound<'_, PyAny>) -> PyResult<Self> {
        if object.is_instance_of::<PyString>() {
            // A lone surrogate becomes invalid UTF-8, which the scanner refuses with its record and offset.
            let encoded = object.call_method1("encode", ("utf-8", "surrogatepass"))?;
            return Ok(Self { bytes: encoded.cast::<PyBytes>()?.as_bytes().to_vec().into(), is_str: true });
        }
        let Ok(buffer) = PyBuffer::<u8>::get(object) else {
            let found = object.get_type().name()?;
            let message =
                format!("expected JSON text as bytes or str, but found {found}; `apply` takes objects");
            return Err(PyTypeError::new_err(message));
        };
        Ok(Self { bytes: buffer.to_vec(object.py())?.into(), is_str: false })
    }

    #[inline]
    pub fn answer<'py>(&self, py: Python<'py>, output: &[u8]) -> PyResult<Bound<'py, PyAny>> {
        Ok(if self.is_str {
            PyString::from_bytes(py, output)?.into_any()
        } else {
            PyBytes::new(py, output).into_any()
        })
    }
}
