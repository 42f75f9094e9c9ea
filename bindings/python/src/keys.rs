//! The `str` objects for keys, made once, so that a call neither allocates nor hashes them.

use std::cell::RefCell;

use foldhash::HashMap;
use pyo3::prelude::*;
use pyo3::types::PyString;
use remold::Name;

/// Keys can come from the data, so only this many are kept, and none longer.
const MOST_KEYS: usize = 1024;
const LONGEST_KEY: usize = 64;

type Known = (Box<str>, Py<PyString>);

#[derive(Default)]
pub struct Keys {
    looked_up: RefCell<Vec<Option<Known>>>,
    written: RefCell<HashMap<Box<str>, Py<PyString>>>,
}

impl Keys {
    /// It is interned, so that a dict which was written in source code matches it by identity.
    #[inline]
    pub fn to_look_up<'py>(&self, py: Python<'py>, name: Name<'_>) -> Bound<'py, PyString> {
        let mut known = self.looked_up.borrow_mut();
        if let Some(Some((text, key))) = known.get(name.number)
            && **text == *name.text
        {
            return key.bind(py).clone();
        }
        let (key, length) = (PyString::intern(py, name.text), known.len().max(name.number + 1));
        known.resize_with(length, || None);
        known[name.number] = Some((name.text.into(), key.clone().unbind()));
        key
    }

    #[inline]
    pub fn to_write<'py>(&self, py: Python<'py>, text: &str) -> Bound<'py, PyString> {
        let mut known = self.written.borrow_mut();
        if let Some(key) = known.get(text) {
            return key.bind(py).clone();
        }
        let key = PyString::new(py, text);
        if known.len() < MOST_KEYS && text.len() <= LONGEST_KEY {
            known.insert(text.into(), key.clone().unbind());
        }
        key
    }
}
