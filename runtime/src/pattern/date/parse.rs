//! Reads the fields of a text by a pattern. What they add up to is for `resolve` to say.

use super::field::{FIELD_COUNT, Field};
use super::offset::OffsetStyle;
use super::print::initial;
use super::syntax::{Item, NameStyle, Number, Syntax};
use super::{DatePattern, Moment, ParseRules, Zone, resolve, zone_name};
use crate::pattern::error::Excerpt;
use crate::pattern::{Locale, PatternError};

impl DatePattern {
    /// Reads `text` as a moment in `zone`, unless the text names a zone or offset of its own.
    pub fn parse(
        &self,
        text: &str,
        locale: Locale,
        zone: Zone,
        rules: ParseRules,
    ) -> Result<Moment, PatternError> {
        let lenient = self.syntax == Syntax::SimpleDateFormat;
        let ignore_case = lenient || rules.ignore_case;
        let mut reader = Reader { rest: text, fields: Fields::default(), locale, ignore_case, lenient };
        let mismatch = |reason| PatternError::mismatch("date pattern", &self.source, text, reason);
        let outcome = if lenient { reader.read_leniently(&self.items) } else { reader.read(&self.items) };
        if outcome.is_err() || !(lenient || reader.rest.is_empty()) {
            let expected = outcome.map_or_else(describe, |()| "the end".into());
            let column = text[..text.len() - reader.rest.len()].chars().count() + 1;
            return Err(mismatch(format!("expected {expected} at character {column}")));
        }
        let fields = &reader.fields;
        let local = if lenient {
            resolve::leniently(fields, locale)
        } else {
            resolve::strictly(fields, locale, rules)
        };
        let local = local.map_err(mismatch)?;
        match (fields.offset, fields.zone) {
            (Some(offset), named) => {
                let moment = Moment::from_local(local, Zone::fixed(offset), None)?;
                named.map_or(Ok(moment), |named| moment.in_zone(named))
            }
            (None, named) => {
                // `SimpleDateFormat` reads a repeated wall time as its second occurrence.
                let zone = named.unwrap_or(zone);
                Moment::from_local(local, zone, lenient.then(|| zone.offsets_around(local).1))
            }
        }
    }
}

/// What a text has said so far.
#[derive(Clone, Copy, Default)]
pub(super) struct Fields {
    values: [i64; FIELD_COUNT],
    /// The [`Field::bit`] of each field that was read.
    pub present: u32,
    /// Lenient parsing met a year of two digits, whose century is still open.
    pub short_year: bool,
    /// The first field read with a value that strict parsing refuses.
    pub out_of_range: Option<(Field, i64)>,
    offset: Option<i32>,
    zone: Option<Zone>,
}

impl Fields {
    #[inline]
    pub fn get(&self, field: Field) -> Option<i64> {
        (self.present & field.bit() != 0).then_some(self.values[field as usize])
    }
}

struct Reader<'t> {
    rest: &'t str,
    fields: Fields,
    locale: Locale,
    ignore_case: bool,
    lenient: bool,
}

impl Reader<'_> {
    /// Fails with the item that did not fit, and with `rest` at the place where it should have.
    fn read<'p>(&mut self, items: &'p [Item]) -> Result<(), &'p Item> {
        for item in items {
            match *item {
                Item::Literal(character) => self.literal(character),
                Item::Number(number) => self.number(number),
                Item::ShortYear(field) => self.fixed_digits(field, 2, |year| 2000 + year),
                Item::Fraction(digits) => self
                    .fixed_digits(Field::Nanosecond, digits, |value| value * 10_i64.pow((9 - digits).into())),
                Item::Name(field, style) => self.name(field, style),
                Item::Offset(ref style) => self.offset(style),
                Item::ZoneName { .. } => self.zone(true),
                Item::ZoneId => self.zone(false),
                Item::Optional(ref section) => {
                    let before = (self.rest, self.fields);
                    if self.read(section).is_err() {
                        (self.rest, self.fields) = before;
                    }
                    Some(())
                }
                Item::Padded(width, ref inner) => self.padded(width, inner),
            }
            .ok_or(item)?;
        }
        Ok(())
    }

    fn read_leniently<'p>(&mut self, items: &'p [Item]) -> Result<(), &'p Item> {
        for (index, item) in items.iter().enumerate() {
            let start = self.rest;
            if !matches!(item, Item::Literal(_)) {
                self.rest = start.trim_start_matches([' ', '\t']);
            }
            // The count of letters matters only where the next number follows with no separator.
            let touches = matches!(items.get(index + 1), Some(Item::Number(_) | Item::ShortYear(_)));
            let blanks = start.len() - self.rest.len();
            let width = |count: u8| touches.then(|| usize::from(count).saturating_sub(blanks));
            match *item {
                Item::Number(Number { field, least, .. }) => {
                    self.lenient_number(field, width(least), least <= 2)
                }
                Item::ShortYear(field) => self.lenient_number(field, width(2), true),
                Item::Name(field, _) => {
                    self.name(field, NameStyle::Full).or_else(|| self.name(field, NameStyle::Short))
                }
                Item::ZoneName { .. } | Item::Offset(OffsetStyle { zero: None, .. }) => self.lenient_zone(),
                _ => self.read(std::slice::from_ref(item)).ok(),
            }
            .ok_or(item)?;
        }
        Ok(())
    }

    #[inline]
    fn literal(&mut self, character: char) -> Option<()> {
        let mut characters = self.rest.chars();
        (characters.next() == Some(character)).then(|| self.rest = characters.as_str())
    }

    /// Records a field that took `length` bytes. Under strict parsing a repeated field must agree.
    #[inline]
    fn accept(&mut self, field: Field, value: i64, length: usize) -> Option<()> {
        if self.fields.get(field).is_some_and(|earlier| earlier != value && !self.lenient) {
            return None;
        }
        if !field.describe().1.contains(&value) {
            self.fields.out_of_range.get_or_insert((field, value));
        }
        self.fields.values[field as usize] = value;
        self.fields.present |= field.bit();
        self.rest = &self.rest[length..];
        Some(())
    }

    #[inline]
    fn fixed_digits(&mut self, field: Field, count: u8, convert: impl FnOnce(i64) -> i64) -> Option<()> {
        let value = decimal(self.rest.as_bytes().get(..count.into())?)?;
        self.accept(field, convert(value), count.into())
    }

    #[inline]
    fn number(&mut self, Number { field, least, most, reserved }: Number) -> Option<()> {
        let negative = field == Field::Year && self.rest.starts_with('-');
        if least == most && !negative {
            return self.fixed_digits(field, least, |value| value);
        }
        let digits = &self.rest.as_bytes()[negative.into()..];
        let count = count_digits(digits).saturating_sub(reserved.into()).clamp(least.into(), most.into());
        let value = decimal(digits.get(..count)?)?;
        self.accept(field, if negative { -value } else { value }, count + usize::from(negative))
    }

    fn lenient_number(&mut self, field: Field, width: Option<usize>, may_be_short_year: bool) -> Option<()> {
        let bytes = self.rest.as_bytes().get(..width.unwrap_or(self.rest.len()))?;
        let negative = bytes.first() == Some(&b'-');
        let digits = &bytes[negative.into()..];
        let count = count_digits(digits);
        // Java's fields are 32 bits wide, which also keeps the sums in `resolve` from overflowing.
        let value = decimal(&digits[..count]).filter(|&value| count > 0 && value <= i32::MAX.into())?;
        if matches!(field, Field::YearOfEra | Field::WeekYear) {
            self.fields.short_year = may_be_short_year && count == 2 && !negative;
        }
        self.accept(field, if negative { -value } else { value }, count + usize::from(negative))
    }

    fn name(&mut self, field: Field, style: NameStyle) -> Option<()> {
        let (names, first) = field.names(self.locale);
        let names = if style == NameStyle::Short { names.short } else { names.full };
        let (value, length) = names.iter().zip(first..).find_map(|(name, value)| {
            let length = match style {
                NameStyle::Narrow => self.prefix_length(initial(name).into_iter()),
                _ => self.prefix_length(name.chars()),
            };
            Some((value, length?))
        })?;
        self.accept(field, value, length)
    }

    fn prefix_length(&self, mut name: impl Iterator<Item = char>) -> Option<usize> {
        let mut characters = self.rest.chars();
        let same = |left: char, right: char| {
            left == right || self.ignore_case && left.to_lowercase().eq(right.to_lowercase())
        };
        name.all(|wanted| characters.next().is_some_and(|found| same(found, wanted)))
            .then(|| self.rest.len() - characters.as_str().len())
    }

    fn offset(&mut self, style: &OffsetStyle) -> Option<()> {
        let (offset, rest) = style.parse(self.rest)?;
        let agrees = self.lenient || self.fields.offset.is_none_or(|earlier| earlier == offset);
        agrees.then(|| (self.fields.offset, self.rest) = (Some(offset), rest))
    }

    /// A name stands for its region, whatever the season: `EST` in July is New York's summer time.
    fn zone(&mut self, names: bool) -> Option<()> {
        let named = names.then(|| zone_name::parse_name(self.rest, self.ignore_case)).flatten();
        let candidates =
            named.map(|(zone, _, rest)| (zone, rest)).into_iter().chain(zone_name::parse_id(self.rest));
        let (zone, rest) = candidates.min_by_key(|(_, rest)| rest.len())?;
        (self.fields.zone, self.rest) = (Some(zone), rest);
        Some(())
    }

    /// Here a name stands for its offset: `EST` in July is five hours behind UTC.
    fn lenient_zone(&mut self) -> Option<()> {
        self.offset(&OffsetStyle::iso(2, false)).or_else(|| self.offset(&OffsetStyle::SHORT_GMT)).or_else(
            || {
                let (_, offset, rest) = zone_name::parse_name(self.rest, true)?;
                (self.fields.offset, self.rest) = (Some(offset), rest);
                Some(())
            },
        )
    }

    fn padded(&mut self, width: u8, inner: &Item) -> Option<()> {
        let text = self.rest;
        let (last, character) = text.char_indices().nth(usize::from(width) - 1)?;
        let (cell, after) = text.split_at(last + character.len_utf8());
        self.rest = cell.trim_start_matches(' ');
        let fits = self.read(std::slice::from_ref(inner)).is_ok() && self.rest.is_empty();
        self.rest = if fits { after } else { text };
        fits.then_some(())
    }
}

fn count_digits(bytes: &[u8]) -> usize {
    bytes.iter().take_while(|byte| byte.is_ascii_digit()).count()
}

/// Gives `None` unless `digits` are all digits, and few enough for 64 bits.
#[inline]
fn decimal(digits: &[u8]) -> Option<i64> {
    let digit = |byte: u8| byte.is_ascii_digit().then(|| i64::from(byte - b'0'));
    match *digits {
        [tens, ones] => Some(digit(tens)? * 10 + digit(ones)?),
        _ if digits.len() > 18 => None,
        _ => digits.iter().try_fold(0, |value, &byte| Some(value * 10 + digit(byte)?)),
    }
}

fn describe(item: &Item) -> String {
    match *item {
        Item::Literal(character) => Excerpt(&character.to_string()).to_string(),
        Item::Number(Number { field, least: least @ 2.., .. }) => {
            format!("the {} in {least} digits", field.describe().0)
        }
        Item::Number(Number { field, .. }) | Item::ShortYear(field) => format!("the {}", field.describe().0),
        Item::Fraction(digits) => format!("a {digits}-digit fraction of a second"),
        Item::Name(field, _) => format!("the name of the {}", field.describe().0),
        Item::Offset(ref style) => {
            let mut example = String::from("an offset such as ");
            style.print(-3 * 3600, &mut example);
            example
        }
        Item::ZoneName { .. } | Item::ZoneId => "a time zone".into(),
        Item::Optional(_) => "an optional section".into(),
        Item::Padded(_, ref inner) => describe(inner),
    }
}
