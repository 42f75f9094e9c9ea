//! A record that gave no output: why, and where it stands in its file.

use remold::{Diagnostic, Error, SyntaxError};

use super::Position;
use crate::failure::{Failure, Status};
use crate::report::Message;

/// Something wrong with a record that has no place in the spec.
#[derive(Clone, Debug)]
pub struct Flaw {
    /// In the batch. Without one, the flaw is of the record as a whole.
    pub(super) offset: Option<usize>,
    pub message: String,
    help: Option<&'static str>,
    status: Status,
}

impl Flaw {
    pub fn new(message: impl Into<String>) -> Self {
        Self { offset: None, message: message.into(), help: None, status: Status::Record }
    }

    /// The mistake is in the command rather than in the file.
    pub(super) fn of_usage(self) -> Self {
        Self { status: Status::Usage, ..self }
    }

    pub fn help(self, help: &'static str) -> Self {
        Self { help: Some(help), ..self }
    }

    pub(super) fn at(self, offset: usize) -> Self {
        Self { offset: Some(offset), ..self }
    }

    pub(super) fn malformed(cause: &str) -> Self {
        Self::new(format!("malformed JSON: {cause}"))
    }

    pub fn out_of_memory() -> Self {
        Self::new(remold::memory::REFUSED)
    }

    pub(super) fn comment() -> Self {
        Self::malformed("a comment").help("`--from jsonc` allows comments")
    }

    pub(super) fn trailing_comma() -> Self {
        Self::malformed("a trailing comma").help("`--from jsonc` allows trailing commas")
    }

    pub(super) fn not_utf8(offset: usize) -> Self {
        Self::new("the text is not valid UTF-8, or not valid in the encoding given for it")
            .help("name its encoding, as in `--encoding windows-1252`")
            .at(offset)
    }

    pub(super) fn has_nul(offset: usize) -> Self {
        Self::new("the text holds a NUL byte")
            .help("if it is UTF-16 without a byte-order mark, use `--encoding utf-16le` or `utf-16be`")
            .at(offset)
    }
}

#[derive(Debug)]
pub enum Cause {
    /// The text was not one JSON value, so it may have been the wrong guess at where a record ends.
    Syntax(SyntaxError),
    Flaw(Flaw),
    Spec(Diagnostic),
}

impl Cause {
    pub fn message(&self) -> &str {
        match self {
            Self::Syntax(error) => &error.message,
            Self::Flaw(flaw) => &flaw.message,
            Self::Spec(diagnostic) => diagnostic.message(),
        }
    }
}

impl From<Error> for Cause {
    #[cold]
    fn from(error: Error) -> Self {
        match error {
            Error::Malformed(error) => Self::Syntax(error),
            Error::Failed { diagnostic, .. } => Self::Spec(diagnostic),
        }
    }
}

impl From<Flaw> for Cause {
    fn from(flaw: Flaw) -> Self {
        Self::Flaw(flaw)
    }
}

#[derive(Debug)]
pub struct Rejection {
    pub cause: Cause,
    /// Of the record and of the offending byte: within the batch, until [`Self::placed_after`] is called.
    pub start: Position,
    pub place: Position,
    /// The record as it was written, if records are being skipped and there is memory for it.
    pub text: String,
    /// The rest of the file cannot be told apart into records.
    pub is_fatal: bool,
}

impl Rejection {
    /// Accounts for the part of the file before the batch.
    pub fn placed_after(self, before: Position) -> Self {
        Self { start: before + self.start, place: before + self.place, ..self }
    }

    pub fn reason(&self) -> &str {
        self.cause.message()
    }

    pub fn into_failure(self, file: &str) -> Failure {
        let line = self.start.line();
        if let Cause::Spec(diagnostic) = self.cause {
            let note = match self.start.column() {
                1 => format!("in {file} line {line}"),
                column => format!("in {file} line {line}, column {column}"),
            };
            return Failure::new(Status::Record, diagnostic.with_note(note).render(true));
        }
        let mut message = Message::error(self.reason()).at(format!("{file}:{}", self.place));
        if self.place.line() != line {
            message = message.note(format!("the record starts on line {line}"));
        }
        if let Cause::Flaw(Flaw { help: Some(help), .. }) = self.cause {
            message = message.help(help);
        }
        Failure::new(if let Cause::Flaw(flaw) = self.cause { flaw.status } else { Status::Record }, message)
    }
}
