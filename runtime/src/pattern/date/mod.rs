//! Date patterns in Java's two syntaxes, `DateTimeFormatter` and the older `SimpleDateFormat`.
//!
//! Both compile to one list of items, which is walked to print or to parse; only errors allocate.
//! Years run from -9999 to 9999. Zone rules come from the bundled IANA database, so the machine's
//! own settings never matter.

mod field;
mod julian;
mod moment;
mod offset;
mod parse;
mod print;
mod resolve;
mod syntax;
#[cfg(test)]
mod tests;
mod zone;
mod zone_name;

use super::PatternError;
pub use moment::{IsoFraction, Moment};
use syntax::{Item, Syntax};
pub use zone::Zone;

/// A prepared date pattern.
#[derive(Debug)]
pub struct DatePattern {
    source: Box<str>,
    syntax: Syntax,
    items: Box<[Item]>,
}

impl DatePattern {
    /// Prepares a `DateTimeFormatter` pattern. Parsing is strict and must use up the text.
    pub fn new(source: &str) -> Result<Self, PatternError> {
        Self::with_syntax(source, Syntax::DateTimeFormatter)
    }

    /// Prepares a `SimpleDateFormat` pattern. Parsing is lenient whatever the [`ParseRules`]: fields
    /// take any number of digits and roll over, missing ones are those of 1970-01-01T00:00, and
    /// trailing text is ignored. A two-digit year falls in the century that began 80 years ago.
    pub fn simple(source: &str) -> Result<Self, PatternError> {
        Self::with_syntax(source, Syntax::SimpleDateFormat)
    }

    fn with_syntax(source: &str, syntax: Syntax) -> Result<Self, PatternError> {
        Ok(Self { source: source.into(), syntax, items: syntax::compile(source, syntax)? })
    }
}

/// The points on which the languages parse differently. The default refuses each of these texts.
/// A text with no time at all always means the start of the day.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ParseRules {
    /// Read 31 April as 30 April, as Java does.
    pub clamp_day_to_month: bool,
    /// Put a text with no date at all on 1970-01-01.
    pub allow_missing_date: bool,
    /// Take the start of the day when the time is incomplete, such as `hh:mm` with no `a`.
    pub ignore_partial_time: bool,
    /// Read the names of months and weekdays in any case.
    pub ignore_case: bool,
}
