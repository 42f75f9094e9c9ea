//! Turns the library's errors into the exceptions of `remold._errors`.

use std::fmt::Display;

use pyo3::prelude::*;
use pyo3::types::PyDict;
use remold::{Diagnostic, Error, FaultKind, SyntaxErrorKind};

use crate::functions;

/// An exception that is being described.
pub struct Report<'a> {
    class: &'static str,
    kind: &'static str,
    message: String,
    diagnostic: Option<&'a Diagnostic>,
    offset: Option<usize>,
    path: Option<String>,
    record: Option<usize>,
    note: Option<String>,
}

impl<'a> Report<'a> {
    pub fn of_record(kind: &'static str, message: impl Display) -> Self {
        let message = message.to_string();
        Self {
            class: "RecordError",
            kind,
            message,
            diagnostic: None,
            offset: None,
            path: None,
            record: None,
            note: None,
        }
    }

    pub fn of_spec(diagnostic: &'a Diagnostic) -> Self {
        Self {
            class: "SpecError",
            diagnostic: Some(diagnostic),
            ..Self::of_record("spec", diagnostic.message())
        }
    }

    pub fn of_run(error: &'a Error) -> Self {
        match error {
            Error::Malformed(syntax) => {
                let kind = if syntax.kind == SyntaxErrorKind::Limit { "limit" } else { "malformed" };
                Self { offset: Some(syntax.offset), ..Self::of_record(kind, error) }
            }
            Error::Failed { kind, diagnostic } => {
                let kind = match kind {
                    FaultKind::InvalidType => "invalid_type",
                    FaultKind::InvalidValue => "invalid_value",
                    FaultKind::Limit => "limit",
                    FaultKind::Internal => "internal",
                };
                Self { diagnostic: Some(diagnostic), ..Self::of_record(kind, diagnostic.message()) }
            }
        }
    }

    pub fn at(self, path: &str) -> Self {
        Self { path: Some(format!("@{path}")), ..self }
    }

    /// Adds a line below the excerpt.
    pub fn with_note(self, note: String) -> Self {
        Self { note: Some(note), ..self }
    }

    /// `record` counts from 1.
    pub fn in_record(self, record: usize) -> Self {
        Self { record: Some(record), ..self }
    }

    /// Call it on the thread that ran the record, which holds what a registered function raised.
    #[cold]
    pub fn raise(self, py: Python<'_>) -> PyErr {
        functions::with_cause(py, &self.message, || {
            self.instantiate(py).map_or_else(|error| error, PyErr::from_value)
        })
    }

    fn instantiate<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let details = PyDict::new(py);
        details.set_item("offset", self.offset)?;
        details.set_item("path", &self.path)?;
        details.set_item("record", self.record)?;
        if let Some(diagnostic) = self.diagnostic {
            let location = diagnostic.location();
            details.set_item(
                "report",
                self.note.iter().fold(diagnostic.clone(), Diagnostic::with_note).to_string(),
            )?;
            details.set_item("help", diagnostic.help())?;
            details.set_item("spec", location.spec)?;
            details.set_item("line", location.line)?;
            details.set_item("column", location.column)?;
        }
        py.import("remold._errors")?.call_method(self.class, (&self.message, self.kind), Some(&details))
    }
}
