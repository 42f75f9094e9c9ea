//! Prints a number by a pattern.

use super::digits::Digits;
use super::{DecimalPattern, Scientific};
use crate::pattern::Locale;

impl DecimalPattern {
    /// Appends `value`, rounded half to even. A negative value that rounds to zero keeps its sign.
    pub fn format(&self, value: f64, locale: Locale, output: &mut String) {
        if value.is_nan() {
            return output.push_str("NaN");
        }
        let magnitude = value.abs() * f64::from(10_u32.pow(self.scale));
        let digits = magnitude.is_finite().then(|| Digits::of_finite(magnitude));
        self.print(value.is_sign_negative(), digits, locale, output);
    }

    /// Appends `value` with all its digits, also beyond those that a double holds.
    pub fn format_integer(&self, value: i64, locale: Locale, output: &mut String) {
        let magnitude = u128::from(value.unsigned_abs()) * 10_u128.pow(self.scale);
        self.print(value < 0, Some(Digits::of_integer(magnitude)), locale, output);
    }

    fn print(&self, negative: bool, digits: Option<Digits>, locale: Locale, output: &mut String) {
        let affixes = if negative { &self.negative } else { &self.positive };
        output.extend(affixes.prefix.iter().map(|piece| piece.text(locale)));
        match (digits, self.scientific) {
            (None, _) => output.push('∞'),
            (Some(digits), None) => self.print_plain(digits, locale, output),
            (Some(digits), Some(scientific)) => self.print_scientific(digits, scientific, locale, output),
        }
        output.extend(affixes.suffix.iter().map(|piece| piece.text(locale)));
    }

    fn print_plain(&self, mut digits: Digits, locale: Locale, output: &mut String) {
        digits.round(digits.point + self.most_fraction_digits as isize);
        let fraction_digits = (digits.count() - digits.point).max(self.least_fraction_digits as isize);
        let integer_digits =
            digits.point.max(self.least_integer_digits as isize).max((fraction_digits == 0).into());
        for remaining in (0..integer_digits).rev() {
            output.push(digits.at(digits.point - 1 - remaining));
            if remaining > 0 && (remaining as usize).is_multiple_of(self.group_size) {
                output.push(locale.0.group);
            }
        }
        if fraction_digits > 0 || self.always_shows_point {
            output.push(locale.0.decimal);
        }
        (0..fraction_digits).for_each(|index| output.push(digits.at(digits.point + index)));
    }

    fn print_scientific(
        &self,
        mut digits: Digits,
        scientific: Scientific,
        locale: Locale,
        output: &mut String,
    ) {
        let (least, most) = (self.least_integer_digits as isize, scientific.most_integer_digits as isize);
        digits.round(most + self.most_fraction_digits as isize);
        // With spare integer digits, as in `##0.0E0`, the exponent is a multiple of their count.
        let engineering = most > 1 && most > least;
        let (integer_digits, exponent) = match (digits.count(), engineering) {
            (0, _) => (if engineering { 1 } else { least }, 0),
            (_, true) => {
                ((digits.point - 1).rem_euclid(most) + 1, (digits.point - 1).div_euclid(most) * most)
            }
            (_, false) => (least, digits.point - least),
        };
        let total = digits.count().max(integer_digits).max(least + self.least_fraction_digits as isize);
        (0..integer_digits).for_each(|index| output.push(digits.at(index)));
        if total > integer_digits || self.always_shows_point {
            output.push(locale.0.decimal);
        }
        (integer_digits..total).for_each(|index| output.push(digits.at(index)));
        output.push_str(if exponent < 0 { "E-" } else { "E" });
        let mut buffer = itoa::Buffer::new();
        let exponent = buffer.format(exponent.unsigned_abs());
        (exponent.len()..scientific.least_exponent_digits).for_each(|_| output.push('0'));
        output.push_str(exponent);
    }
}
