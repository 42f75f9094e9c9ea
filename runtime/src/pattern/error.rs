//! The one error type of all pattern syntaxes.

use std::fmt;

/// Who is at fault, which decides whether a language may turn the error into a default value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PatternErrorKind {
    /// The pattern, replacement, flag or zone is malformed, unknown or too large.
    BadPattern,
    /// The text or number does not fit the pattern.
    Mismatch,
    /// Matching was given up, so the answer is unknown.
    StepLimit,
}

/// A failure worded for the author of a spec. Boxed, to keep results small on the path that succeeds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PatternError(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    kind: PatternErrorKind,
    message: String,
    help: Option<&'static str>,
}

impl PatternError {
    pub fn kind(&self) -> PatternErrorKind {
        self.0.kind
    }

    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// What to try instead.
    pub fn help(&self) -> Option<&'static str> {
        self.0.help
    }

    #[cold]
    pub(super) fn new(kind: PatternErrorKind, message: String) -> Self {
        Self(Box::new(Details { kind, message, help: None }))
    }

    /// `syntax` names what `source` was meant to be, such as "regex".
    #[cold]
    pub(super) fn bad_pattern(syntax: &str, source: &str, reason: impl fmt::Display) -> Self {
        Self::new(PatternErrorKind::BadPattern, format!("invalid {syntax} {}: {reason}", Excerpt(source)))
    }

    #[cold]
    pub(super) fn mismatch(syntax: &str, source: &str, text: &str, reason: impl fmt::Display) -> Self {
        let message = format!("{} does not fit the {syntax} {}: {reason}", Excerpt(text), Excerpt(source));
        Self::new(PatternErrorKind::Mismatch, message)
    }

    pub(super) fn with_help(mut self, help: &'static str) -> Self {
        self.0.help = Some(help);
        self
    }
}

impl fmt::Display for PatternError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.message())
    }
}

impl std::error::Error for PatternError {}

/// Quotes the start of a text on one line, so that a huge or hostile value cannot flood a message.
pub(super) struct Excerpt<'a>(pub &'a str);

impl fmt::Display for Excerpt<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut characters = self.0.chars();
        formatter.write_str("`")?;
        for character in characters.by_ref().take(60) {
            if character.is_control() {
                write!(formatter, "{}", character.escape_default())?;
            } else {
                write!(formatter, "{character}")?;
            }
        }
        formatter.write_str(if characters.next().is_some() { "...`" } else { "`" })
    }
}
