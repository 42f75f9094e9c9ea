//! Number patterns with the syntax and semantics of Java 17's `DecimalFormat`.
//!
//! A pattern always writes `.` and `,`; the locale given at each use supplies the characters that
//! are printed and read. Only errors allocate.

mod digits;
mod format;
mod parse;
mod syntax;
#[cfg(test)]
mod tests;

use super::Locale;

/// A prepared number pattern.
#[derive(Debug, Default)]
pub struct DecimalPattern {
    source: Box<str>,
    positive: Affixes,
    negative: Affixes,
    least_integer_digits: usize,
    least_fraction_digits: usize,
    most_fraction_digits: usize,
    always_shows_point: bool,
    /// Digits between group separators, or 0 for no grouping.
    group_size: usize,
    /// The power of ten that `%` or `‰` multiplies by.
    scale: u32,
    scientific: Option<Scientific>,
}

#[derive(Clone, Copy, Debug)]
struct Scientific {
    most_integer_digits: usize,
    least_exponent_digits: usize,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
struct Affixes {
    prefix: Vec<Piece>,
    suffix: Vec<Piece>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Piece {
    Text(String),
    Currency,
    CurrencyCode,
}

impl Piece {
    fn text(&self, locale: Locale) -> &str {
        match self {
            Self::Text(text) => text,
            Self::Currency => locale.0.currency,
            Self::CurrencyCode => locale.0.currency_code,
        }
    }
}
