//! Python's objects as a tree that programs read and make.
//!
//! The types that `json.loads` gives are handled here. For any other, `remold._objects.seen_as` says what it is.
//!
//! A value with no JSON form is shown as an object of two members, of which the second cannot be read. A program
//! that only moves it reads neither, and a test of its truth reads one. Any other use fails, with its path.

use std::cell::Cell;
use std::{iter, ptr};

use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyBool, PyDict, PyFloat, PyInt, PyIterator, PyList, PyMapping, PyString, PyTuple, PyType};
use pyo3::{ffi, intern};
use remold::{MakeTree, Name, Tree, View};

use crate::keys::Keys;

type Object<'py> = Bound<'py, PyAny>;
type Pair<'py> = (Object<'py>, Object<'py>);
/// One word wide, so that results stay in registers.
type Outcome<T> = Result<T, Box<PyErr>>;

/// About what the library holds for each node that it reads.
const NODE_BYTES: usize = 32;

/// How a transform treats objects.
pub struct Conventions {
    /// Makes the mappings of a result, in place of `dict`.
    pub dict_class: Option<Py<PyAny>>,
    /// Whether dates and times have no JSON form. Otherwise they are seen as strings.
    pub opaque_dates: bool,
}

pub struct Objects<'a, 'py> {
    pub py: Python<'py>,
    pub keys: &'a Keys,
    pub conventions: &'a Conventions,
    pub bytes_read: Cell<usize>,
    /// Whether a value with no JSON form has been shown.
    pub has_opaque: Cell<bool>,
    pub refuses_opaque: bool,
}

impl<'py> Objects<'_, 'py> {
    #[cold]
    fn view_unusual<'n>(&self, node: &'n Object<'py>) -> Outcome<View<'n>> {
        static SEEN_AS: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
        if let Ok(string) = node.cast::<PyString>() {
            return Ok(View::String(text_of(string)?.into()));
        }
        if node.is_instance_of::<PyDict>() {
            return Ok(View::Object(node.len()?));
        }
        if node.is_instance_of::<PyTuple>() || node.is_instance_of::<PyList>() {
            return Ok(View::Array(node.len()?));
        }
        let seen_as = SEEN_AS.import(self.py, "remold._objects", "seen_as")?;
        let seen = seen_as.call1((node, self.conventions.opaque_dates))?;
        let (kind, content): (Bound<'py, PyString>, Object<'py>) = seen.extract()?;
        Ok(match kind.to_str()? {
            "string" => View::String(content.extract::<String>()?.into()),
            "number" => View::Number(content.extract::<String>()?.into()),
            "array" => View::Array(content.extract()?),
            "object" => View::Object(content.extract()?),
            _ if self.refuses_opaque => return Err(no_json_form(node)),
            _ => {
                self.has_opaque.set(true);
                View::Object(2)
            }
        })
    }

    #[cold]
    fn unusual_members(
        &self,
        object: &Object<'py>,
    ) -> Outcome<Box<dyn Iterator<Item = Outcome<Pair<'py>>> + 'py>> {
        if object.cast::<PyMapping>().is_err() {
            let first = (intern!(self.py, "").clone().into_any(), self.py.None().into_bound(self.py));
            return Ok(Box::new([Ok(first), Err(no_json_form(object))].into_iter()));
        }
        let items = object.call_method0(intern!(self.py, "items"))?.try_iter()?;
        Ok(Box::new(items.map(|item| Ok(item?.extract()?))))
    }

    /// By `get`, which a subclass may override, and which adds nothing to a `defaultdict`.
    #[cold]
    fn unusual_member(
        &self,
        object: &Object<'py>,
        key: Bound<'py, PyString>,
    ) -> Outcome<Option<Object<'py>>> {
        if object.cast::<PyMapping>().is_err() {
            return Ok(None);
        }
        let missing = PyList::empty(self.py);
        let member = object.call_method1(intern!(self.py, "get"), (key, &missing))?;
        Ok(Some(member).filter(|member| !member.is(&missing)))
    }
}

impl<'py> Tree for Objects<'_, 'py> {
    type Node = Object<'py>;
    type Error = Box<PyErr>;

    #[inline(always)]
    fn view<'n>(&self, node: &'n Object<'py>) -> Outcome<View<'n>> {
        self.bytes_read.update(|bytes| bytes + NODE_BYTES);
        if let Ok(string) = node.cast_exact::<PyString>() {
            let text = text_of(string)?;
            self.bytes_read.update(|bytes| bytes + text.len());
            Ok(View::String(text.into()))
        } else if let Ok(dict) = node.cast_exact::<PyDict>() {
            Ok(View::Object(dict.len()))
        } else if let Some(integer) = node.cast_exact::<PyInt>().ok().and_then(small_integer) {
            Ok(View::Integer(integer))
        } else if let Ok(list) = node.cast_exact::<PyList>() {
            Ok(View::Array(list.len()))
        } else if let Some(float) =
            node.cast_exact::<PyFloat>().ok().map(|it| it.value()).filter(|it| it.is_finite())
        {
            Ok(View::Float(float))
        } else if let Ok(boolean) = node.cast_exact::<PyBool>() {
            Ok(View::Boolean(boolean.is_true()))
        } else if node.is_none() {
            Ok(View::Null)
        } else {
            self.view_unusual(node)
        }
    }

    #[inline]
    fn elements(&self, array: &Object<'py>) -> impl Iterator<Item = Outcome<Object<'py>>> {
        let (mut list, mut other) = (array.cast_exact::<PyList>().ok().map(|list| list.iter()), None);
        iter::from_fn(move || match &mut list {
            Some(list) => list.next().map(Ok),
            None => next_of(&mut other, || Ok(PyIterator::from_object(array)?.map(|element| Ok(element?)))),
        })
    }

    #[inline]
    fn members(&self, object: &Object<'py>) -> impl Iterator<Item = Outcome<(impl AsRef<str>, Object<'py>)>> {
        let (mut position, mut other) = (0, None);
        let pairs = iter::from_fn(move || match object.cast_exact::<PyDict>() {
            Ok(dict) => next_pair(dict, &mut position).map(Ok),
            Err(_) => next_of(&mut other, || self.unusual_members(object)),
        });
        pairs.map(|pair| pair.and_then(|(key, value)| Ok((Key::new(key)?, value))))
    }

    #[inline]
    fn member(&self, object: &Object<'py>, name: Name<'_>) -> Outcome<Option<Object<'py>>> {
        let key = self.keys.to_look_up(self.py, name);
        match object.cast_exact::<PyDict>() {
            Ok(dict) => Ok(dict.get_item(key)?),
            Err(_) => self.unusual_member(object, key),
        }
    }
}

impl<'py> MakeTree for Objects<'_, 'py> {
    type Output = Object<'py>;

    #[inline]
    fn original(&self, node: &Object<'py>) -> Outcome<Object<'py>> {
        Ok(node.clone())
    }

    #[inline]
    fn scalar(&self, scalar: View<'_>) -> Outcome<Object<'py>> {
        let py = self.py;
        Ok(match scalar {
            View::Boolean(boolean) => PyBool::new(py, boolean).to_owned().into_any(),
            View::Integer(integer) => PyInt::new(py, integer).into_any(),
            View::Float(float) => PyFloat::new(py, float).into_any(),
            View::Number(text) if text.contains(['.', 'e', 'E']) => {
                py.get_type::<PyFloat>().call1((text,))?
            }
            View::Number(text) => py.get_type::<PyInt>().call1((text,))?,
            View::String(text) => PyString::new(py, &text).into_any(),
            View::Null | View::Array(_) | View::Object(_) => py.None().into_bound(py),
        })
    }

    #[inline]
    fn array(&self, elements: impl ExactSizeIterator<Item = Object<'py>>) -> Outcome<Object<'py>> {
        Ok(PyList::new(self.py, elements)?.into_any())
    }

    #[inline]
    fn object<'k>(
        &self,
        members: impl ExactSizeIterator<Item = (&'k str, Object<'py>)>,
    ) -> Outcome<Object<'py>> {
        let dict = PyDict::new(self.py);
        for (key, value) in members {
            dict.set_item(self.keys.to_write(self.py, key), value)?;
        }
        match &self.conventions.dict_class {
            None => Ok(dict.into_any()),
            Some(class) => {
                let mapping = class.bind(self.py).call0()?;
                dict.iter().try_for_each(|(key, value)| mapping.set_item(key, value))?;
                Ok(mapping)
            }
        }
    }
}

/// A key that is known to be text.
struct Key<'py>(Bound<'py, PyString>);

impl<'py> Key<'py> {
    #[inline]
    fn new(key: Object<'py>) -> Outcome<Self> {
        let key = key.cast_into::<PyString>().map_err(|error| {
            let found = error.into_inner().get_type();
            PyTypeError::new_err(format!("a key must be a str, but one is of type {}", name_of(&found)))
        })?;
        text_of(&key)?;
        Ok(Self(key))
    }
}

impl AsRef<str> for Key<'_> {
    #[inline]
    fn as_ref(&self) -> &str {
        self.0.to_str().expect("it has been encoded before")
    }
}

#[inline]
fn text_of<'a>(string: &'a Bound<'_, PyString>) -> Outcome<&'a str> {
    string
        .to_str()
        .map_err(|_| PyValueError::new_err("a str with a lone surrogate is not Unicode text").into())
}

#[cold]
fn no_json_form(value: &Object<'_>) -> Box<PyErr> {
    let what = if value.ne(value).unwrap_or(false) {
        "NaN".into()
    } else {
        format!("a value of type {}", name_of(&value.get_type()))
    };
    PyTypeError::new_err(format!("{what} has no JSON form, so a spec can only pass it on")).into()
}

fn name_of(class: &Bound<'_, PyType>) -> String {
    class.name().map_or_else(|error| error.to_string(), |name| name.to_string())
}

#[inline]
fn small_integer(integer: &Bound<'_, PyInt>) -> Option<i64> {
    let mut overflow = 0;
    // SAFETY: it is an `int`, for which the call cannot fail.
    let value = unsafe { ffi::PyLong_AsLongLongAndOverflow(integer.as_ptr(), &mut overflow) };
    (overflow == 0).then_some(value)
}

/// PyO3's own iterator panics if the dict changes, which any Python code that runs in between can bring about.
#[inline]
fn next_pair<'py>(dict: &Bound<'py, PyDict>, position: &mut ffi::Py_ssize_t) -> Option<Pair<'py>> {
    let (py, mut key, mut value) = (dict.py(), ptr::null_mut(), ptr::null_mut());
    // SAFETY: the module needs the GIL, so the borrowed pair lives until it is owned here.
    unsafe {
        (ffi::PyDict_Next(dict.as_ptr(), position, &mut key, &mut value) != 0)
            .then(|| (Bound::from_borrowed_ptr(py, key), Bound::from_borrowed_ptr(py, value)))
    }
}

/// The next item of an iterator that is made on first need.
#[cold]
fn next_of<T, I: Iterator<Item = Outcome<T>>>(
    iterator: &mut Option<I>,
    make: impl FnOnce() -> Outcome<I>,
) -> Option<Outcome<T>> {
    match iterator {
        Some(iterator) => iterator.next(),
        None => make().map_or_else(|error| Some(Err(error)), |made| iterator.insert(made).next()),
    }
}
