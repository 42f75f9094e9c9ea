//! Why a program gave up on a record.

use std::borrow::Cow;
use std::fmt;

use crate::Value;

/// A message may quote data, which must not flood a log.
pub(crate) const MESSAGE_BYTES: usize = 4096;

/// The first `bytes` of `text`, with an ellipsis if there is more.
pub(crate) fn shortened(text: &str, bytes: usize) -> Cow<'_, str> {
    if text.len() <= bytes {
        text.into()
    } else {
        format!("{}…", &text[..text.floor_char_boundary(bytes)]).into()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FaultKind {
    /// An operand was of the wrong kind.
    InvalidType,
    /// An operand was of the right kind, but unusable.
    InvalidValue,
    /// The record needs more memory, steps or nesting than allowed.
    Limit,
    /// A bug in remold.
    Internal,
}

/// A run-time error, without its place. One word wide, so that results stay cheap.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Fault(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Details {
    kind: FaultKind,
    message: String,
    help: Option<String>,
}

impl Fault {
    #[cold]
    pub fn new(kind: FaultKind, message: impl Into<String>) -> Self {
        Self(Box::new(Details {
            kind,
            message: shortened(&message.into(), MESSAGE_BYTES).into(),
            help: None,
        }))
    }

    /// `wanted` has its article: "a string".
    #[cold]
    pub fn wrong_type(wanted: &str, found: Value<'_>) -> Self {
        Self::new(FaultKind::InvalidType, format!("expected {wanted}, but found {}", found.description()))
    }

    #[cold]
    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(FaultKind::InvalidValue, message)
    }

    #[cold]
    pub fn limit(message: impl Into<String>) -> Self {
        Self::new(FaultKind::Limit, message)
    }

    pub fn with_help(mut self, help: impl Into<String>) -> Self {
        self.0.help = Some(help.into());
        self
    }

    pub fn kind(&self) -> FaultKind {
        self.0.kind
    }

    pub fn message(&self) -> &str {
        &self.0.message
    }

    pub fn help(&self) -> Option<&str> {
        self.0.help.as_deref()
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.message())
    }
}

impl std::error::Error for Fault {}
