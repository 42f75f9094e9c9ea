//! Prints a moment by a pattern.

use super::julian::{self, FIRST_GREGORIAN_DATE};
use super::syntax::{Item, NameStyle, Syntax};
use super::{DatePattern, Moment, zone_name};
use crate::pattern::Locale;

impl DatePattern {
    /// Appends `moment` to `output`, as seen in the moment's own zone.
    pub fn format(&self, moment: &Moment, locale: Locale, output: &mut String) {
        let julian = self.syntax == Syntax::SimpleDateFormat && moment.local().date() < FIRST_GREGORIAN_DATE;
        print(&self.items, moment, locale, julian, output);
    }
}

fn print(items: &[Item], moment: &Moment, locale: Locale, julian: bool, output: &mut String) {
    let local = moment.local();
    let value = |field| {
        let old_style = if julian { julian::field_of(field, local.date()) } else { None };
        old_style.unwrap_or_else(|| field.of(local, locale))
    };
    for item in items {
        match *item {
            Item::Literal(character) => output.push(character),
            Item::Number(number) => push_number(value(number.field), number.least, output),
            Item::ShortYear(field) => push_number(value(field).abs() % 100, 2, output),
            Item::Fraction(digits) => {
                push_number(
                    (local.subsec_nanosecond() / 10_i32.pow((9 - digits).into())).into(),
                    digits,
                    output,
                );
            }
            Item::Name(field, style) => {
                let (names, first) = field.names(locale);
                let index = (value(field) - first) as usize;
                match style {
                    NameStyle::Short => output.push_str(names.short[index]),
                    NameStyle::Full => output.push_str(names.full[index]),
                    NameStyle::Narrow => output.extend(initial(names.full[index])),
                }
            }
            Item::Offset(ref style) => style.print(moment.offset(), output),
            Item::ZoneName { full } => zone_name::print(moment, full, output),
            Item::ZoneId => moment.zone().print_id(output),
            Item::Optional(ref section) => print(section, moment, locale, julian, output),
            Item::Padded(width, ref inner) => {
                let start = output.len();
                print(std::slice::from_ref(inner), moment, locale, julian, output);
                for _ in output[start..].chars().count()..width.into() {
                    output.insert(start, ' ');
                }
            }
        }
    }
}

pub(super) fn initial(name: &str) -> Option<char> {
    name.chars().next().map(|letter| letter.to_ascii_uppercase())
}

/// Appends `value` with zeros before it to make at least `width` digits.
#[inline]
pub(super) fn push_number(value: i64, width: u8, output: &mut String) {
    let mut push_pair = |pair: i64| {
        output.push(char::from(b'0' + (pair as u8 / 10 % 10)));
        output.push(char::from(b'0' + (pair as u8 % 10)));
    };
    match (width, value) {
        (2, 0..100) => push_pair(value),
        (4, 0..10_000) => {
            push_pair(value / 100);
            push_pair(value % 100);
        }
        _ => push_any_number(value, width, output),
    }
}

fn push_any_number(value: i64, width: u8, output: &mut String) {
    if value < 0 {
        output.push('-');
    }
    let mut buffer = itoa::Buffer::new();
    let digits = buffer.format(value.unsigned_abs());
    (digits.len()..width.into()).for_each(|_| output.push('0'));
    output.push_str(digits);
}
