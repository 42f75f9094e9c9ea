//! Errors as RFC 9457 describes them: a whole response, or a line of a stream.

use std::io;

use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use remold::{Diagnostic, Error, SyntaxErrorKind};
use serde_json::{Value, json};
use tokio::task::JoinError;

use crate::failure::Failure;
use crate::input::{Cause, Rejection};

#[derive(Clone, Debug)]
pub struct Problem {
    status: StatusCode,
    members: Value,
}

impl Problem {
    pub fn new(status: StatusCode, detail: impl AsRef<str>) -> Self {
        let title = status.canonical_reason();
        Self {
            status,
            members: json!({"status": status.as_u16(), "title": title, "detail": detail.as_ref()}),
        }
    }

    pub fn no_such_path() -> Self {
        Self::new(StatusCode::NOT_FOUND, "there is nothing at this path")
    }

    pub fn overloaded() -> Self {
        Self::new(StatusCode::SERVICE_UNAVAILABLE, "the server is at its limit; try again shortly")
    }

    pub fn too_large(limit: usize) -> Self {
        Self::new(
            StatusCode::PAYLOAD_TOO_LARGE,
            format!("the body is larger than the limit of {limit} bytes"),
        )
    }

    pub fn timed_out() -> Self {
        Self::new(StatusCode::REQUEST_TIMEOUT, "the body did not arrive in time")
    }

    pub fn unreadable(cause: impl std::fmt::Display) -> Self {
        Self::new(StatusCode::BAD_REQUEST, format!("cannot read the body: {cause}"))
    }

    /// For a failure to read that is the server's own, such as a lack of memory.
    pub fn of_failure(failure: &Failure) -> Self {
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, failure.plain_text().trim())
    }

    pub fn bug() -> Self {
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, "remold failed, which is a bug")
    }

    pub fn wrong_method() -> Self {
        Self::new(StatusCode::METHOD_NOT_ALLOWED, "this path does not take this method")
    }

    /// Names the place in the spec, but does not quote the spec.
    fn in_spec(diagnostic: &Diagnostic) -> Self {
        let place = diagnostic.location();
        let file = std::path::Path::new(place.spec).file_name().unwrap_or_default().to_string_lossy();
        Self::new(StatusCode::UNPROCESSABLE_ENTITY, diagnostic.message())
            .with("spec", json!({"file": file, "line": place.line, "column": place.column}))
    }

    pub fn with(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.members[key] = value.into();
        self
    }

    pub fn into_line(self) -> Vec<u8> {
        format!("{{\"$error\":{}}}\n", self.members).into()
    }
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        match &error {
            Error::Failed { diagnostic, .. } => Self::in_spec(diagnostic),
            Error::Malformed(syntax) if syntax.kind == SyntaxErrorKind::Limit => {
                Self::new(StatusCode::BAD_REQUEST, &syntax.message)
            }
            Error::Malformed(_) => Self::new(StatusCode::BAD_REQUEST, error.to_string()),
        }
    }
}

impl From<Rejection> for Problem {
    fn from(rejection: Rejection) -> Self {
        let problem = match &rejection.cause {
            Cause::Spec(diagnostic) => Self::in_spec(diagnostic),
            _ => Self::new(StatusCode::BAD_REQUEST, rejection.reason()),
        };
        problem.with("line", rejection.start.line())
    }
}

impl From<&io::Error> for Problem {
    fn from(error: &io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::TimedOut => Self::timed_out(),
            _ => Self::unreadable(error),
        }
    }
}

impl From<JoinError> for Problem {
    fn from(_: JoinError) -> Self {
        Self::bug()
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let content_type = [(header::CONTENT_TYPE, "application/problem+json")];
        let mut response = (self.status, content_type, format!("{}\n", self.members)).into_response();
        let advice = match self.status {
            StatusCode::UNAUTHORIZED => Some((header::WWW_AUTHENTICATE, "Bearer")),
            StatusCode::SERVICE_UNAVAILABLE => Some((header::RETRY_AFTER, "1")),
            _ => None,
        };
        response.headers_mut().extend(advice.map(|(name, value)| (name, HeaderValue::from_static(value))));
        response
    }
}
