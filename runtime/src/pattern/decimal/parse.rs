//! Reads a number by a pattern, exactly: the result is decimal text, never a rounded double.

use super::{DecimalPattern, Piece};
use crate::pattern::{Locale, PatternError};

/// The result is written without an exponent, so a large one would turn a short text into a huge one.
const EXPONENT_LIMIT: u16 = 400;

impl DecimalPattern {
    /// Appends the number in `text` to `output` as a JSON number with no exponent, such as `-1234.50`.
    ///
    /// The prefix and suffix decide the sign, and the pattern's counts of digits do not matter.
    /// Trailing text is ignored as in Java, unless it holds a digit and so shows that the number was cut short.
    pub fn parse(&self, text: &str, locale: Locale, output: &mut String) -> Result<(), PatternError> {
        let mismatch = |reason| PatternError::mismatch("number pattern", &self.source, text, reason);
        let bodies = [&self.positive, &self.negative].map(|affixes| strip(text, &affixes.prefix, locale));
        let body = bodies.into_iter().flatten().min_by_key(|body| body.len());
        let body = body.ok_or_else(|| mismatch("it lacks the pattern's prefix"))?;

        let is_integer_part =
            |next: char| next.is_ascii_digit() || self.group_size > 0 && next == locale.0.group;
        let (integer, rest) = split_while(body, is_integer_part);
        let (fraction, rest) = rest.strip_prefix(locale.0.decimal).map_or_else(
            // A separator with no digit after it belongs to the suffix.
            || ("", &body[integer.trim_end_matches(locale.0.group).len()..]),
            |rest| split_while(rest, |next| next.is_ascii_digit()),
        );
        let digits = integer.bytes().chain(fraction.bytes()).filter(u8::is_ascii_digit);
        if digits.clone().next().is_none() {
            return Err(mismatch("expected a digit"));
        }
        let (exponent, rest) = exponent(rest).ok_or_else(|| mismatch("the exponent is too large"))?;

        let tail = |index: usize, suffix| {
            bodies[index].filter(|own| own.len() == body.len()).and(strip(rest, suffix, locale))
        };
        let (negative, tail) = match (tail(0, &self.positive.suffix), tail(1, &self.negative.suffix)) {
            (Some(positive), Some(negative)) if negative.len() < positive.len() => (true, negative),
            (Some(positive), _) => (false, positive),
            (None, Some(negative)) => (true, negative),
            (None, None) => return Err(mismatch("it lacks the pattern's suffix")),
        };
        if tail.bytes().any(|byte| byte.is_ascii_digit()) {
            return Err(mismatch("more digits follow the number")
                .with_help("check the locale; group separators are read only if the pattern has a `,`"));
        }

        let written_decimals = fraction.len() as isize - exponent;
        let start = output.len();
        write_plain(negative, digits, written_decimals + self.scale as isize, output);
        // Dividing by `%` adds only the decimals that it needs.
        for _ in 0..self.scale {
            if output.ends_with('0') && output[start..].contains('.') {
                output.pop();
            }
        }
        if output.ends_with('.') {
            output.pop();
        }
        Ok(())
    }
}

fn strip<'t>(text: &'t str, affix: &[Piece], locale: Locale) -> Option<&'t str> {
    affix.iter().try_fold(text, |rest, piece| rest.strip_prefix(piece.text(locale)))
}

fn split_while(text: &str, belongs: impl Fn(char) -> bool) -> (&str, &str) {
    text.split_at(text.find(|next| !belongs(next)).unwrap_or(text.len()))
}

/// Reads `E12` or `E-12` if it is there. Gives `None` for one beyond the limit.
fn exponent(text: &str) -> Option<(isize, &str)> {
    let Some(signed) = text.strip_prefix('E') else { return Some((0, text)) };
    let (digits, rest) =
        split_while(signed.strip_prefix('-').unwrap_or(signed), |next| next.is_ascii_digit());
    if digits.is_empty() {
        return Some((0, text));
    }
    let size = digits.parse::<u16>().ok().filter(|&size| size <= EXPONENT_LIMIT)? as isize;
    Some((if signed.starts_with('-') { -size } else { size }, rest))
}

/// Writes `digits × 10^-decimals`.
fn write_plain(
    negative: bool,
    digits: impl Iterator<Item = u8> + Clone,
    decimals: isize,
    output: &mut String,
) {
    let mut digits = digits.skip_while(|&digit| digit == b'0').map(char::from);
    let count = digits.clone().count() as isize;
    if negative && count > 0 {
        output.push('-');
    }
    let integer_digits = count - decimals;
    if count == 0 || integer_digits <= 0 {
        output.push('0');
    } else {
        (0..integer_digits).for_each(|_| output.push(digits.next().unwrap_or('0')));
    }
    if decimals > 0 {
        output.push('.');
        (integer_digits..0).for_each(|_| output.push('0'));
        output.extend(digits);
    }
}
