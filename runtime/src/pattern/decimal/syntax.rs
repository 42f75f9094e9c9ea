//! Reads a number pattern: `prefix digits suffix`, then perhaps `;` and a negative form.

use std::iter::Peekable;
use std::str::Chars;

use super::{Affixes, DecimalPattern, Piece, Scientific};
use crate::pattern::PatternError;

/// Enough for the smallest double.
const ALL_FRACTION_DIGITS: usize = 340;

impl DecimalPattern {
    pub fn new(source: &str) -> Result<Self, PatternError> {
        compile(source).map_err(|reason| {
            PatternError::bad_pattern("number pattern", source, reason)
                .with_help("a pattern looks like #,##0.00 in every locale, with plain text in single quotes")
        })
    }
}

fn compile(source: &str) -> Result<DecimalPattern, &'static str> {
    let mut characters = source.chars().peekable();
    let form = Form::read(&mut characters)?;
    let mut negative = Form::read(&mut characters)?.affixes;
    if source.ends_with(';') && negative == Affixes::default()
        || !form.has_negative
        || negative == form.affixes
    {
        negative = form.affixes.clone();
        negative.prefix.insert(0, Piece::Text("-".into()));
    }

    let Form { mut leading, mut zeros, trailing, point, .. } = form;
    let total = leading + zeros + trailing;
    if let (0, 1.., Some(point)) = (zeros, leading, point) {
        // Java reads `#.##` as `0.##`, and `.##` as `.0#`.
        (leading, zeros) = (point.max(1) - 1, 1);
    }
    if point.map_or(trailing > 0, |point| point < leading || point > leading + zeros) {
        return Err(
            "`#` may stand only before the zeros of the integer part and after those of the fraction",
        );
    }
    if form.group_size == Some(0) {
        return Err("`,` must have digits after it, before any `.`");
    }
    let integer_digits = point.unwrap_or(total);
    let scientific = form.exponent_digits.map(|least_exponent_digits| Scientific {
        most_integer_digits: integer_digits,
        least_exponent_digits,
    });
    Ok(DecimalPattern {
        source: source.into(),
        positive: form.affixes,
        negative,
        least_integer_digits: integer_digits - leading,
        least_fraction_digits: leading + zeros - integer_digits,
        most_fraction_digits: if source.is_empty() { ALL_FRACTION_DIGITS } else { total - integer_digits },
        always_shows_point: point == Some(0) || point == Some(total),
        group_size: if source.is_empty() { 3 } else { form.group_size.unwrap_or(0) },
        scale: form.scale,
        scientific,
    })
}

/// One side of the `;`, as written.
#[derive(Default)]
struct Form {
    affixes: Affixes,
    /// The `#`s before the first `0`.
    leading: usize,
    zeros: usize,
    /// The `#`s after the last `0`.
    trailing: usize,
    /// How many digits stand before the `.`.
    point: Option<usize>,
    group_size: Option<usize>,
    exponent_digits: Option<usize>,
    scale: u32,
    has_negative: bool,
}

impl Form {
    fn read(characters: &mut Peekable<Chars>) -> Result<Self, &'static str> {
        let mut form = Self::default();
        let (mut quoted, mut seen_digits, mut after_digit) = (false, false, false);
        while let Some(character) = characters.next() {
            let follows_digit = std::mem::take(&mut after_digit);
            let affix = if seen_digits { &mut form.affixes.suffix } else { &mut form.affixes.prefix };
            match character {
                '\'' if characters.next_if_eq(&'\'').is_none() => quoted = !quoted,
                _ if quoted => push_text(affix, character),
                '#' | '0' | ',' | '.' => {
                    form.digit(character)?;
                    (seen_digits, after_digit) = (true, true);
                }
                'E' if follows_digit => {
                    let digits = std::iter::from_fn(|| characters.next_if_eq(&'0')).count();
                    if digits == 0 || form.leading + form.zeros == 0 {
                        return Err("`E` needs digits before it and `0` after it");
                    }
                    form.exponent_digits = Some(digits);
                }
                ';' if !seen_digits => return Err("`;` must follow digits"),
                ';' => {
                    form.has_negative = true;
                    break;
                }
                '%' | '‰' if form.scale != 0 => return Err("it has more than one `%` or `‰`"),
                '%' | '‰' => {
                    form.scale = if character == '%' { 2 } else { 3 };
                    push_text(affix, character);
                }
                '¤' if characters.next_if_eq(&'¤').is_some() => affix.push(Piece::CurrencyCode),
                '¤' => affix.push(Piece::Currency),
                _ => push_text(affix, character),
            }
        }
        if quoted { Err("a quote is never closed") } else { Ok(form) }
    }

    fn digit(&mut self, symbol: char) -> Result<(), &'static str> {
        match symbol {
            ',' => self.group_size = Some(0),
            '.' if self.point.is_some() => return Err("it has more than one `.`"),
            '.' => self.point = Some(self.leading + self.zeros + self.trailing),
            '#' if self.zeros == 0 => self.leading += 1,
            '#' => self.trailing += 1,
            _ if self.trailing > 0 => return Err("`0` cannot follow a trailing `#`"),
            _ => self.zeros += 1,
        }
        if let ('#' | '0', None, Some(size)) = (symbol, self.point, &mut self.group_size) {
            *size += 1;
        }
        Ok(())
    }
}

fn push_text(affix: &mut Vec<Piece>, character: char) {
    match affix.last_mut() {
        Some(Piece::Text(text)) => text.push(character),
        _ => affix.push(Piece::Text(character.into())),
    }
}
