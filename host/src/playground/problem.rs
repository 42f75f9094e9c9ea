//! Errors and warnings, in the form in which the page marks them.

use remold::{Diagnostic, Severity};
use serde_json::{Value, json};

use crate::failure::Failure;
use crate::input::{Cause, Position, Rejection};

pub struct Problem(Value);

impl Problem {
    /// One that has no place.
    pub fn general(message: impl Into<String>) -> Self {
        Self(json!({"severity": "error", "message": message.into()}))
    }

    pub fn at(self, editor: &str, position: Position) -> Self {
        self.with("at", json!({"editor": editor, "line": position.line(), "column": position.column()}))
    }

    fn with(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.0[key] = value.into();
        self
    }

    pub fn into_json(self) -> Value {
        self.0
    }
}

impl From<Diagnostic> for Problem {
    fn from(diagnostic: Diagnostic) -> Self {
        let location = diagnostic.location();
        let at = json!({
            "editor": "spec",
            "line": location.line,
            "column": location.column,
            "start": location.bytes.start,
            "end": location.bytes.end,
        });
        Self::general(diagnostic.message())
            .with("severity", if diagnostic.severity() == Severity::Error { "error" } else { "warning" })
            .with("help", diagnostic.help())
            .with("at", at)
    }
}

impl From<Rejection> for Problem {
    fn from(rejection: Rejection) -> Self {
        match rejection.cause {
            Cause::Spec(diagnostic) => Self::from(diagnostic).with("recordLine", rejection.start.line()),
            _ => Self::general(rejection.reason()).at("input", rejection.place),
        }
    }
}

impl From<Failure> for Problem {
    fn from(failure: Failure) -> Self {
        Self::general(failure.plain_text().trim().trim_start_matches("error: "))
    }
}
