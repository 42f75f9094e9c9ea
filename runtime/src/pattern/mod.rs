//! Java's pattern syntaxes, which the spec languages all borrow.
//!
//! Each type here is prepared once from its source text and then shared between threads and used
//! for every record. They work on plain strings and numbers and know nothing of JSON. Where the
//! languages disagree, the difference is an argument, never a question of who is calling.

pub mod date;
pub mod decimal;
mod error;
mod locale;
pub mod regex;

pub use error::{PatternError, PatternErrorKind};
pub use locale::Locale;
