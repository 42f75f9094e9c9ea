//! Errors as the messages that `remold.RemoldException` is made from. A kind is the name of one of its constants.

use remold::{Diagnostic, Error, FaultKind, Location, SyntaxError, SyntaxErrorKind};
use serde_json::{Value, json};

/// An error with no place.
pub fn plain(kind: &str, reason: &str) -> Value {
    json!({"kind": kind, "reason": reason, "message": reason})
}

pub fn in_spec(kind: &str, diagnostic: &Diagnostic) -> Value {
    let Location { spec, line, column, .. } = diagnostic.location();
    let (reason, message) = (diagnostic.message(), diagnostic.to_string());
    json!({"kind": kind, "reason": reason, "message": message, "spec": spec, "line": line, "column": column})
}

#[cold]
pub fn failed(error: &Error) -> Value {
    match error {
        Error::Malformed(syntax) => malformed(syntax, &error.to_string()),
        Error::Failed { kind, diagnostic } => {
            let kind = match kind {
                FaultKind::InvalidType => "INVALID_TYPE",
                FaultKind::InvalidValue => "INVALID_VALUE",
                FaultKind::Limit => "LIMIT",
                FaultKind::Internal => "INTERNAL",
            };
            in_spec(kind, diagnostic)
        }
    }
}

pub fn malformed_context(error: &SyntaxError) -> Value {
    malformed(error, &format!("the context is malformed at byte {}: {error}", error.offset))
}

fn malformed(error: &SyntaxError, message: &str) -> Value {
    let kind = if error.kind == SyntaxErrorKind::Limit { "LIMIT" } else { "MALFORMED" };
    json!({"kind": kind, "reason": error.message, "message": message, "offset": error.offset})
}
