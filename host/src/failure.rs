//! Why a command did not succeed, and the exit status for each reason.

use std::fmt::Display;
use std::io;

use remold::Diagnostic;

use crate::report::{self, Message};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    /// A record was malformed or failed in the spec.
    Record = 1,
    /// Wrong usage, or a file that could not be read or written.
    Usage = 2,
    /// The spec does not compile.
    Spec = 3,
}

#[derive(Debug)]
pub struct Failure {
    pub status: Status,
    /// As it is shown, with colours.
    text: String,
}

impl Failure {
    pub fn new(status: Status, text: impl Display) -> Self {
        Self { status, text: text.to_string() }
    }

    pub fn usage(message: Message) -> Self {
        Self::new(Status::Usage, message)
    }

    pub fn unreadable(name: impl Display, error: &io::Error) -> Self {
        Self::usage(Message::error(format!("cannot read {name}: {error}")))
    }

    pub fn unwritable(name: impl Display, error: &io::Error) -> Self {
        Self::usage(Message::error(format!("cannot write {name}: {error}")))
    }

    pub fn with_status(self, status: Status) -> Self {
        Self { status, ..self }
    }

    pub fn plain_text(&self) -> String {
        anstream::adapter::strip_str(&self.text).to_string()
    }

    pub fn report(&self) {
        report::print(&self.text);
    }
}

impl From<Diagnostic> for Failure {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::new(Status::Spec, diagnostic.render(true))
    }
}
