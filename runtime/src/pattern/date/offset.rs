//! Offsets from UTC in their many spellings, in both directions. An offset is in seconds.

use super::print::push_number;

const LARGEST_OFFSET: i32 = 18 * 3600;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct OffsetStyle {
    prefix: &'static str,
    /// The whole text for offset zero, if that is special.
    pub zero: Option<&'static str>,
    hour_digits: u8,
    separator: &'static str,
    /// How many of hours, minutes and seconds always appear.
    least_parts: usize,
    /// How many appear at most; those beyond the least only when they are not zero.
    most_parts: usize,
}

impl OffsetStyle {
    /// `-03:00`, or `Z`.
    pub const ISO: Self = Self::iso(5, true);
    /// `-03`, whatever the minutes.
    pub const HOURS: Self = Self { most_parts: 1, ..Self::iso(1, true) };
    /// `GMT-03:00`.
    pub const GMT: Self = Self::prefixed("GMT");
    /// `GMT-3`.
    pub const SHORT_GMT: Self = Self { hour_digits: 1, least_parts: 1, ..Self::GMT };

    /// The style of so many letters `X`, or of `x` without `zulu`.
    pub const fn iso(letters: u8, zulu: bool) -> Self {
        Self {
            prefix: "",
            zero: if zulu { Some("Z") } else { None },
            hour_digits: 2,
            separator: if matches!(letters, 3 | 5) { ":" } else { "" },
            least_parts: if letters == 1 { 1 } else { 2 },
            most_parts: if letters >= 4 { 3 } else { 2 },
        }
    }

    pub const fn prefixed(prefix: &'static str) -> Self {
        Self { prefix, zero: Some(prefix), ..Self::ISO }
    }

    pub fn print(&self, offset: i32, output: &mut String) {
        let size = i64::from(offset.abs());
        let parts = &[size / 3600, size / 60 % 60, size % 60][..self.most_parts];
        let needed = parts.iter().rposition(|&part| part != 0).map_or(0, |last| last + 1);
        if let (0, Some(zero)) = (needed, self.zero) {
            return output.push_str(zero);
        }
        output.push_str(self.prefix);
        output.push(if offset < 0 && needed > 0 { '-' } else { '+' });
        push_number(parts[0], self.hour_digits, output);
        for &part in &parts[1..needed.max(self.least_parts)] {
            output.push_str(self.separator);
            push_number(part, 2, output);
        }
    }

    /// Reads an offset from the start of `text`, and gives it with the text that remains.
    #[inline]
    pub fn parse<'t>(&self, text: &'t str) -> Option<(i32, &'t str)> {
        self.parse_signed(text).or_else(|| Some((0, text.strip_prefix(self.zero?)?)))
    }

    fn parse_signed<'t>(&self, text: &'t str) -> Option<(i32, &'t str)> {
        let signed = text.strip_prefix(self.prefix)?;
        let unsigned = signed.strip_prefix(['+', '-'])?;
        let (hours, mut rest) = digits(unsigned, 2).or_else(|| digits(unsigned, self.hour_digits.into()))?;
        let mut size = hours * 3600;
        for (index, scale) in (1..self.most_parts).zip([60, 1]) {
            match rest.strip_prefix(self.separator).and_then(|rest| digits(rest, 2)) {
                Some((part @ ..60, after)) => (size, rest) = (size + part * scale, after),
                None if index >= self.least_parts => break,
                _ => return None,
            }
        }
        (size <= LARGEST_OFFSET).then_some((if signed.starts_with('-') { -size } else { size }, rest))
    }

    /// Reads all of `text` in any form that a zone id may take: `+3`, `+03`, `+0330`, `+03:30`.
    pub fn parse_id(text: &str) -> Option<i32> {
        let whole = |separator| {
            let style = Self { prefix: "", zero: None, separator, ..Self::SHORT_GMT };
            style.parse(text).filter(|(_, rest)| rest.is_empty())
        };
        whole(":").or_else(|| whole("")).map(|(offset, _)| offset)
    }
}

fn digits(text: &str, count: usize) -> Option<(i32, &str)> {
    let (digits, rest) = text.split_at_checked(count)?;
    let value = digits.chars().try_fold(0, |value, digit| Some(value * 10 + digit.to_digit(10)? as i32))?;
    Some((value, rest))
}
