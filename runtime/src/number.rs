//! Reading, comparing, computing on and printing numbers.

use std::cmp::Ordering;

use crate::wide::{repeated, word_at};
use crate::{Heap, Tag, Value};

/// The powers of ten. A double holds each exactly.
const POWERS: [i64; 16] = {
    let (mut powers, mut exponent) = ([1; 16], 1);
    while exponent < powers.len() {
        powers[exponent] = 10 * powers[exponent - 1];
        exponent += 1;
    }
    powers
};

/// A number to compute on. Text without a fraction or an exponent that fits 64 bits is an integer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    Integer(i64),
    /// Infinite only for a spelling such as `1e400`.
    Float(f64),
}

impl Number {
    /// Reads text in exactly JSON's number grammar.
    pub fn parse(text: &str) -> Option<Self> {
        is_json_number(text.as_bytes()).then(|| Self::parse_valid(text))
    }

    #[inline(never)]
    fn parse_valid(text: &str) -> Self {
        text.parse().map_or_else(|_| Self::Float(text.parse().unwrap_or(0.0)), Self::Integer)
    }

    /// Reads up to eight digits and a point without a loop, whose length would mispredict.
    ///
    /// # Safety
    /// `text` must be a padded number in JSON's grammar.
    #[inline(always)]
    unsafe fn parse_spelled(text: &str) -> Self {
        let negative = usize::from(text.starts_with('-'));
        let length = text.len() - negative;
        // SAFETY: the word starts within the text. The shift leaves the last digit in the top byte.
        let word =
            unsafe { word_at(text.as_ptr().add(negative)) }.wrapping_shl((64 - 8 * length.min(8)) as u32);
        // Of the bytes of a number, only an exponent's letter has bit 6, and then only the point lacks bit 4.
        if length > 8 || word & repeated(0x40) != 0 {
            // SAFETY: the caller's promise.
            return unsafe { Self::parse_long(text) };
        }
        let point = word >> 1 & !word & repeated(0x10);
        let through_point = if point == 0 { 0 } else { (point << 4).wrapping_sub(1) };
        let mantissa = eight_digits(word << 8 & through_point | word & !through_point);
        let sign = 1 - 2 * negative as i64;
        match point {
            0 => Self::Integer(sign * mantissa),
            // Both are exact doubles, so the one division rounds correctly.
            _ => Self::Float(
                sign as f64 * (mantissa as f64 / POWERS[point.leading_zeros() as usize / 8 % 8] as f64),
            ),
        }
    }

    /// Reads integers of up to 18 digits, and decimals of up to 15, a word at a time.
    ///
    /// # Safety
    /// As for [`Self::parse_spelled`].
    #[inline(never)]
    unsafe fn parse_long(text: &str) -> Self {
        let unsigned = text.strip_prefix('-').unwrap_or(text).as_bytes();
        let sign = if unsigned.len() < text.len() { -1 } else { 1 };
        // SAFETY: the number is padded, so each of its tails is.
        match unsafe { append_digits(0, unsigned) } {
            (whole, []) if unsigned.len() <= 18 => Self::Integer(sign * whole),
            (_, []) => Self::parse_valid(text),
            (whole, [b'.', fraction @ ..])
                if unsigned.len() <= 16
                    // SAFETY: as above.
                    && let (mantissa, []) = unsafe { append_digits(whole, fraction) } =>
            {
                Self::Float(sign as f64 * (mantissa as f64 / POWERS[fraction.len()] as f64))
            }
            _ => Self::Float(text.parse().unwrap_or(0.0)),
        }
    }

    #[inline]
    pub fn to_f64(self) -> f64 {
        match self {
            Self::Integer(integer) => integer as f64,
            Self::Float(float) => float,
        }
    }

    /// Orders by exact value.
    #[inline]
    pub fn compare(self, other: Self) -> Ordering {
        match (self, other) {
            (Self::Integer(left), Self::Integer(right)) => left.cmp(&right),
            _ => self.to_f64().partial_cmp(&other.to_f64()).unwrap_or(Ordering::Equal).then_with(|| {
                let whole = |number| match number {
                    Self::Integer(integer) => i128::from(integer),
                    Self::Float(float) => float as i128,
                };
                whole(self).cmp(&whole(other))
            }),
        }
    }
}

/// The last digit is in the top byte, and bytes before the first are zero.
#[inline(always)]
fn eight_digits(word: u64) -> i64 {
    let digits = word & repeated(0x0F);
    let pairs = (digits * 10 + (digits >> 8)) & 0x00FF_00FF_00FF_00FF;
    let fours = (pairs * 100 + (pairs >> 16)) & 0x0000_FFFF_0000_FFFF;
    i64::from(fours as u32) * 10_000 + (fours >> 32) as i64
}

/// `number` with the digits that `text` starts with, which may wrap around, and the rest of the text.
///
/// # Safety
/// `text` must be a padded tail of a number in JSON's grammar.
#[inline(always)]
unsafe fn append_digits(mut number: i64, mut text: &[u8]) -> (i64, &[u8]) {
    loop {
        // SAFETY: the caller's promise.
        let word = unsafe { word_at(text.as_ptr()) };
        // Of the bytes of a number, only the digits have bit 4.
        let count = text.len().min((!word & repeated(0x10)).trailing_zeros() as usize / 8);
        let digits = eight_digits(word.unbounded_shl(64 - 8 * count as u32));
        (number, text) = (number.wrapping_mul(POWERS[count]).wrapping_add(digits), &text[count..]);
        if count < 8 {
            return (number, text);
        }
    }
}

impl Value<'_> {
    #[inline]
    pub fn number(self) -> Option<Number> {
        let [payload, _] = self.words();
        match self.tag() {
            Tag::Integer => Some(Number::Integer(payload as i64)),
            Tag::Float | Tag::Double => Some(Number::Float(f64::from_bits(payload))),
            // SAFETY: a spelling is valid and padded.
            Tag::SpelledNumber => Some(unsafe { Number::parse_spelled(self.text()) }),
            _ => None,
        }
    }
}

impl Heap {
    /// A number that keeps every digit of `text`, if that is in JSON's grammar.
    pub fn spelled_number(&self, text: &str) -> Option<Value<'_>> {
        // SAFETY: the string is the JSON text of a number.
        is_json_number(text.as_bytes()).then(|| unsafe { self.string(text).with_tag(Tag::SpelledNumber) })
    }
}

pub fn is_json_number(text: &[u8]) -> bool {
    fn after_digits(text: &[u8]) -> Option<&[u8]> {
        let count = text.iter().take_while(|byte| byte.is_ascii_digit()).count();
        (count > 0).then(|| &text[count..])
    }
    let unsigned = text.strip_prefix(b"-").unwrap_or(text);
    let rest = unsigned.strip_prefix(b"0").or_else(|| after_digits(unsigned));
    let rest = rest.and_then(|rest| rest.strip_prefix(b".").map_or(Some(rest), after_digits));
    let rest = match rest {
        Some([b'e' | b'E', b'+' | b'-', exponent @ ..] | [b'e' | b'E', exponent @ ..]) => {
            after_digits(exponent)
        }
        other => other,
    };
    rest.is_some_and(<[u8]>::is_empty)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    /// Real division; two integers give an integer only if it is exact.
    Divide,
}

/// What becomes of integers in arithmetic, and how other results print.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Precision {
    /// Integers stay exact while they fit; other results are [`Tag::Float`].
    Widening,
    /// Integers stay exact, and are absent if they do not fit; other results are [`Tag::Double`].
    Checked,
    /// Every result is a [`Tag::Double`].
    Double,
}

impl Operator {
    pub const ALL: [Self; 4] = [Self::Add, Self::Subtract, Self::Multiply, Self::Divide];

    /// Absent unless both operands are numbers and the result is finite.
    #[inline]
    pub fn apply<'a>(self, precision: Precision, left: Value<'_>, right: Value<'_>) -> Value<'a> {
        let (Some(left), Some(right)) = (left.number(), right.number()) else { return Value::ABSENT };
        if let (Number::Integer(left), Number::Integer(right), false) =
            (left, right, precision == Precision::Double)
            && (self != Self::Divide || (right != 0 && left.wrapping_rem(right) == 0))
        {
            let exact = match self {
                Self::Add => left.checked_add(right),
                Self::Subtract => left.checked_sub(right),
                Self::Multiply => left.checked_mul(right),
                Self::Divide => left.checked_div(right),
            };
            if exact.is_some() || precision == Precision::Checked {
                return exact.map_or(Value::ABSENT, Value::integer);
            }
        }
        let (left, right) = (left.to_f64(), right.to_f64());
        let result = match self {
            Self::Add => left + right,
            Self::Subtract => left - right,
            Self::Multiply => left * right,
            Self::Divide => left / right,
        };
        if precision == Precision::Widening { Value::float(result) } else { Value::double(result) }
    }
}

impl Precision {
    pub const ALL: [Self; 3] = [Self::Widening, Self::Checked, Self::Double];
}

/// The text of a finite double, with the shortest digits that read back. For the usual magnitudes, that is just what
/// the library prints.
pub struct FloatText {
    bytes: [u8; 40],
    length: usize,
}

impl FloatText {
    /// `3`, `0.000001`, `1e-7`, `1e+21`.
    pub fn javascript(value: f64) -> Self {
        if value.abs() < 1e15 && value as i64 as f64 == value {
            return Self::of(itoa::Buffer::new().format(value as i64));
        }
        if (1e-4..1e15).contains(&value.abs()) {
            return Self::of(zmij::Buffer::new().format_finite(value));
        }
        let (mut text, digits, exponent) = Self::start(value);
        if (-6..21).contains(&exponent) {
            text.push_plain(digits.as_str(), exponent, "");
        } else {
            text.push_plain(digits.as_str(), 0, "");
            text.push(if exponent < 0 { "e" } else { "e+" });
            text.push(itoa::Buffer::new().format(exponent));
        }
        text
    }

    /// `3.0`, `0.001`, `1.0E-4`, `1.0E7`.
    pub fn java(value: f64) -> Self {
        if value == 0.0 || (1e-3..1e7).contains(&value.abs()) {
            return Self::of(zmij::Buffer::new().format_finite(value));
        }
        let (mut text, digits, exponent) = Self::start(value);
        text.push_plain(digits.as_str(), 0, ".0");
        text.push("E");
        text.push(itoa::Buffer::new().format(exponent));
        text
    }

    #[inline]
    fn of(whole: &str) -> Self {
        let mut text = Self { bytes: [0; 40], length: 0 };
        text.push(whole);
        text
    }

    pub fn as_str(&self) -> &str {
        // SAFETY: only whole `str`s were pushed.
        unsafe { str::from_utf8_unchecked(&self.bytes[..self.length]) }
    }

    /// The sign, the significant digits, and the power of ten of the first, for anything but zero.
    fn start(value: f64) -> (Self, Self, i32) {
        let [mut sign, mut digits] = [const { Self { bytes: [0; 40], length: 0 } }; 2];
        if value.is_sign_negative() {
            sign.push("-");
        }
        let mut buffer = zmij::Buffer::new();
        let printed = buffer.format_finite(value.abs());
        let (mantissa, exponent) =
            printed.split_once('e').map_or((printed, 0), |(m, e)| (m, e.parse().unwrap_or(0)));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let exponent = if whole != "0" {
            digits.push(whole);
            digits.push(fraction);
            exponent + whole.len() as i32 - 1
        } else {
            digits.push(fraction.trim_start_matches('0'));
            exponent - (fraction.len() - digits.length) as i32 - 1
        };
        digits.length = digits.as_str().trim_end_matches('0').len();
        (sign, digits, exponent)
    }

    fn push_plain(&mut self, digits: &str, exponent: i32, if_whole: &str) {
        const ZEROS: &str = "000000000000000000000";
        let parts = match usize::try_from(exponent + 1) {
            Ok(whole) if whole >= digits.len() => [digits, &ZEROS[..whole - digits.len()], if_whole],
            Ok(whole) if whole > 0 => [&digits[..whole], ".", &digits[whole..]],
            _ => ["0.", &ZEROS[..(-exponent - 1) as usize], digits],
        };
        parts.into_iter().for_each(|part| self.push(part));
    }

    fn push(&mut self, text: &str) {
        self.bytes[self.length..][..text.len()].copy_from_slice(text.as_bytes());
        self.length += text.len();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn doubles_print_in_both_styles() {
        for (value, javascript, java) in [
            (3.0, "3", "3.0"),
            (-0.0, "0", "-0.0"),
            (1200.0, "1200", "1200.0"),
            (-12.75, "-12.75", "-12.75"),
            (0.001, "0.001", "0.001"),
            (0.00012, "0.00012", "1.2E-4"),
            (0.0001, "0.0001", "1.0E-4"),
            (9999999.0, "9999999", "9999999.0"),
            (999999999999999.0, "999999999999999", "9.99999999999999E14"),
            (1e-7, "1e-7", "1.0E-7"),
            (12345678.9, "12345678.9", "1.23456789E7"),
            (1e20, "100000000000000000000", "1.0E20"),
            (2e23, "2e+23", "2.0E23"),
            (5e-324, "5e-324", "5.0E-324"),
        ] {
            assert_eq!(FloatText::javascript(value).as_str(), javascript);
            assert_eq!(FloatText::java(value).as_str(), java);
        }
    }

    #[test]
    fn printed_doubles_and_short_decimals_read_back() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let short = random.i64(-99_999_999..99_999_999) as f64 / 10f64.powi(random.i32(0..8));
            for value in [short, f64::from_bits(random.u64(..))].into_iter().filter(|value| value.is_finite())
            {
                for text in [FloatText::java(value), FloatText::javascript(value)] {
                    assert_eq!(Number::parse(text.as_str()).map(Number::to_f64), Some(value));
                }
            }
        }
    }

    #[test]
    fn spellings_read_as_the_standard_library_reads_them() {
        let (heap, mut random) = (Heap::new(crate::Limits::default()), fastrand::Rng::with_seed(2));
        for _ in 0..50_000 {
            let text: String = (0..random.usize(1..23))
                .map(|_| char::from(b"001234567890123456789..-eE"[random.usize(..26)]))
                .collect();
            let spelled = heap.spelled_number(&text).and_then(Value::number);
            assert_eq!(format!("{spelled:?}"), format!("{:?}", Number::parse(&text)), "{text}");
        }
    }

    #[test]
    fn integers_compare_exactly_with_doubles() {
        let above = Number::Integer((1 << 53) + 1);
        assert_eq!(above.compare(Number::Float((1u64 << 53) as f64)), Ordering::Greater);
        assert_eq!(Number::Integer(2).compare(Number::Float(2.0)), Ordering::Equal);
    }
}
