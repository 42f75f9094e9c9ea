//! Errors as C sees them, and the barrier that turns a panic into one.

use std::ffi::{CString, c_char};
use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};

use remold::{Diagnostic, FaultKind, SyntaxError, SyntaxErrorKind};
use remold_runtime::precompiled;

/// The class of an error.
#[derive(Clone, Copy)]
#[repr(C)]
pub enum RemoldErrorKind {
    /// An argument is null, is not UTF-8 or names no language.
    Usage = 1,
    /// The spec does not compile, or an object file is from another version.
    Spec,
    /// The record or the context is not one valid JSON value.
    Malformed,
    /// The spec met a value of the wrong kind.
    InvalidType,
    /// The spec met a value that it cannot use.
    InvalidValue,
    /// The record is past a limit.
    Limit,
    /// A bug in remold.
    Internal,
}

/// Why a call failed. Release it with `remold_error_free`.
#[repr(C)]
pub struct RemoldError {
    pub kind: RemoldErrorKind,
    /// UTF-8, ended by a zero byte. It may have several lines.
    pub message: *mut c_char,
    /// The place in the spec, from 1, or 0 if the error has none.
    pub line: usize,
    /// In characters, from 1, or 0.
    pub column: usize,
    /// For malformed JSON, the offset of the offending byte.
    pub offset: usize,
}

pub(crate) type Outcome = Result<(), RemoldError>;

impl RemoldError {
    pub(crate) fn new(kind: RemoldErrorKind, message: impl Display) -> Self {
        let message = CString::new(message.to_string().replace('\0', "\\u0000")).unwrap_or_default();
        Self { kind, message: message.into_raw(), line: 0, column: 0, offset: 0 }
    }

    fn at(mut self, line: usize, column: usize) -> Self {
        (self.line, self.column) = (line, column);
        self
    }

    pub(crate) fn in_spec(kind: RemoldErrorKind, diagnostic: &Diagnostic) -> Self {
        Self::new(kind, diagnostic).at(diagnostic.location().line, diagnostic.location().column)
    }

    /// `message` stands in for the error's own words.
    pub(crate) fn malformed(error: &SyntaxError, message: impl Display) -> Self {
        let is_limit = error.kind == SyntaxErrorKind::Limit;
        let mut this =
            Self::new(if is_limit { RemoldErrorKind::Limit } else { RemoldErrorKind::Malformed }, message);
        this.offset = error.offset;
        this
    }
}

impl Drop for RemoldError {
    fn drop(&mut self) {
        // SAFETY: `new` made it, and nothing else frees it.
        drop(unsafe { CString::from_raw(self.message) });
    }
}

impl From<FaultKind> for RemoldErrorKind {
    fn from(kind: FaultKind) -> Self {
        match kind {
            FaultKind::InvalidType => Self::InvalidType,
            FaultKind::InvalidValue => Self::InvalidValue,
            FaultKind::Limit => Self::Limit,
            FaultKind::Internal => Self::Internal,
        }
    }
}

impl From<remold::Error> for RemoldError {
    fn from(error: remold::Error) -> Self {
        match &error {
            remold::Error::Malformed(syntax) => Self::malformed(syntax, &error),
            remold::Error::Failed { kind, diagnostic } => Self::in_spec((*kind).into(), diagnostic),
        }
    }
}

impl From<precompiled::Error> for RemoldError {
    fn from(error: precompiled::Error) -> Self {
        match &error {
            precompiled::Error::Malformed(syntax) => Self::malformed(syntax, &error),
            precompiled::Error::Failed { kind, line, column, .. } => {
                Self::new((*kind).into(), &error).at(*line, *column)
            }
        }
    }
}

/// Runs the body of an exported function.
#[inline]
pub(crate) fn guarded(body: impl FnOnce() -> Outcome) -> Option<Box<RemoldError>> {
    let panicked = |_| Err(RemoldError::new(RemoldErrorKind::Internal, "remold panicked, which is a bug"));
    catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(panicked).err().map(Box::new)
}
