//! Compiles the letters of either date syntax to items.

use super::field::Field;
use super::offset::OffsetStyle;
use crate::pattern::PatternError;

/// Optional sections within one another.
const NESTING_LIMIT: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Syntax {
    DateTimeFormatter,
    SimpleDateFormat,
}

#[derive(Debug)]
pub(super) enum Item {
    Literal(char),
    Number(Number),
    /// The last two digits of a year.
    ShortYear(Field),
    /// So many digits of the second's fraction.
    Fraction(u8),
    Name(Field, NameStyle),
    Offset(OffsetStyle),
    ZoneName {
        full: bool,
    },
    ZoneId,
    Optional(Box<[Item]>),
    /// One item, with spaces before it to fill a width.
    Padded(u8, Box<Item>),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Number {
    pub field: Field,
    /// Printing pads to this many digits.
    pub least: u8,
    pub most: u8,
    /// Digits to leave for the fixed-width numbers that follow with no separator, as in `Hmmss`.
    pub reserved: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum NameStyle {
    Short,
    Full,
    /// The initial letter.
    Narrow,
}

impl Item {
    fn fixed_digits(&self) -> Option<u8> {
        match *self {
            Self::Number(Number { least, most, .. }) if least == most => Some(least),
            Self::ShortYear(_) => Some(2),
            Self::Fraction(digits) => Some(digits),
            _ => None,
        }
    }
}

pub(super) fn compile(source: &str, syntax: Syntax) -> Result<Box<[Item]>, PatternError> {
    section(&mut source.chars().peekable(), syntax, 0).map_err(|reason| {
        PatternError::bad_pattern("date pattern", source, reason).with_help(
            "a pattern looks like yyyy-MM-dd'T'HH:mm:ss, with letters that are plain text in single quotes",
        )
    })
}

type Characters<'a> = std::iter::Peekable<std::str::Chars<'a>>;

fn section(characters: &mut Characters, syntax: Syntax, depth: usize) -> Result<Box<[Item]>, String> {
    let modern = syntax == Syntax::DateTimeFormatter;
    let mut items = Vec::new();
    while let Some(character) = characters.next() {
        match character {
            'a'..='z' | 'A'..='Z' => items.push(letters(character, characters, syntax)?),
            '\'' => quoted(characters, &mut items)?,
            '[' if modern && depth == NESTING_LIMIT => {
                return Err(format!("optional sections nest more than {NESTING_LIMIT} deep"));
            }
            '[' if modern => items.push(Item::Optional(section(characters, syntax, depth + 1)?)),
            ']' if modern && depth == 0 => return Err("`]` closes no optional section".into()),
            ']' if modern => break,
            '#' | '{' | '}' if modern => return Err(format!("`{character}` is reserved")),
            _ => items.push(Item::Literal(character)),
        }
    }
    let mut following: u8 = 0;
    for item in items.iter_mut().rev() {
        let digits = item.fixed_digits();
        if let (Item::Number(number), None) = (item, digits) {
            number.reserved = following;
        }
        following = digits.map_or(0, |digits| following.saturating_add(digits));
    }
    Ok(items.into())
}

fn quoted(characters: &mut Characters, items: &mut Vec<Item>) -> Result<(), String> {
    if characters.next_if_eq(&'\'').is_some() {
        items.push(Item::Literal('\''));
        return Ok(());
    }
    loop {
        match characters.next().ok_or("a quote is never closed")? {
            '\'' if characters.next_if_eq(&'\'').is_none() => return Ok(()),
            character => items.push(Item::Literal(character)),
        }
    }
}

fn letters(letter: char, characters: &mut Characters, syntax: Syntax) -> Result<Item, String> {
    let width = repeats(letter, characters)?;
    if (letter, syntax) == ('p', Syntax::DateTimeFormatter) {
        let next = characters.next_if(char::is_ascii_alphabetic).ok_or("`p` must stand before a field")?;
        return Ok(Item::Padded(width, Box::new(field_item(next, repeats(next, characters)?, syntax)?)));
    }
    field_item(letter, width, syntax)
}

/// Counts a run of `letter`, of which one has been read.
fn repeats(letter: char, characters: &mut Characters) -> Result<u8, String> {
    let count = 1 + std::iter::from_fn(|| characters.next_if_eq(&letter)).count();
    u8::try_from(count).map_err(|_| format!("`{letter}` is repeated too often"))
}

fn field_item(letter: char, width: u8, syntax: Syntax) -> Result<Item, String> {
    let item = match syntax {
        Syntax::DateTimeFormatter => formatter_item(letter, width),
        Syntax::SimpleDateFormat => simple_item(letter, width),
    };
    item.ok_or_else(|| format!("`{}` is no known field", letter.to_string().repeat(width.into())))
}

/// The numeric letters that mean the same in both syntaxes.
fn shared_field(letter: char) -> Option<Field> {
    Some(match letter {
        'y' => Field::YearOfEra,
        'Y' => Field::WeekYear,
        'M' | 'L' => Field::Month,
        'd' => Field::Day,
        'D' => Field::DayOfYear,
        'w' => Field::Week,
        'W' => Field::WeekOfMonth,
        'F' => Field::WeekdayInMonth,
        'H' => Field::Hour,
        'k' => Field::ClockHour,
        'K' => Field::HourOfHalfDay,
        'h' => Field::ClockHourOfHalfDay,
        'm' => Field::Minute,
        's' => Field::Second,
        _ => return None,
    })
}

fn formatter_item(letter: char, count: u8) -> Option<Item> {
    let field = shared_field(letter).or(match letter {
        'G' => Some(Field::Era),
        'u' => Some(Field::Year),
        'Q' | 'q' => Some(Field::Quarter),
        'e' | 'c' if count <= 2 => Some(Field::LocalWeekday),
        'E' | 'e' | 'c' => Some(Field::Weekday),
        'a' => Some(Field::HalfDay),
        'n' => Some(Field::Nanosecond),
        'A' => Some(Field::MillisecondOfDay),
        'N' => Some(Field::NanosecondOfDay),
        _ => None,
    });
    let number = |most| Some(Item::Number(Number { field: field?, least: count, most, reserved: 0 }));
    let name = |style| Some(Item::Name(field?, style));
    match (letter, count) {
        ('y' | 'u' | 'Y', 2) => field.map(Item::ShortYear),
        ('y' | 'u' | 'Y', 4..=18) | ('D', 3) | ('e' | 'c' | 'W', 1) => number(count),
        ('y' | 'u' | 'Y' | 'n' | 'A' | 'N', ..=18) => number(18),
        ('D', 2) => number(3),
        ('M' | 'L' | 'Q' | 'q' | 'd' | 'H' | 'k' | 'K' | 'h' | 'm' | 's' | 'w' | 'e', 2) => number(2),
        ('M' | 'L' | 'Q' | 'q' | 'd' | 'H' | 'k' | 'K' | 'h' | 'm' | 's' | 'w' | 'D' | 'F', 1) => number(18),
        ('G' | 'E', ..=3) | ('a', 1) | ('M' | 'L' | 'Q' | 'q' | 'e' | 'c', 3) => name(NameStyle::Short),
        ('G' | 'E' | 'M' | 'L' | 'Q' | 'q' | 'e' | 'c', 4) => name(NameStyle::Full),
        ('G' | 'E' | 'M' | 'L' | 'e' | 'c', 5) => name(NameStyle::Narrow),
        ('S', ..=9) => Some(Item::Fraction(count)),
        ('X' | 'x', ..=5) => Some(Item::Offset(OffsetStyle::iso(count, letter == 'X'))),
        ('Z', ..=3) => Some(Item::Offset(OffsetStyle::iso(2, false))),
        ('Z', 5) => Some(Item::Offset(OffsetStyle::iso(5, true))),
        ('Z' | 'O', 4) => Some(Item::Offset(OffsetStyle::GMT)),
        ('O', 1) => Some(Item::Offset(OffsetStyle::SHORT_GMT)),
        ('z', ..=4) => Some(Item::ZoneName { full: count == 4 }),
        ('V', 2) => Some(Item::ZoneId),
        _ => None,
    }
}

fn simple_item(letter: char, count: u8) -> Option<Item> {
    let number = |field| Item::Number(Number { field, least: count, most: count, reserved: 0 });
    let style = if count >= 4 { NameStyle::Full } else { NameStyle::Short };
    Some(match (letter, count) {
        ('y' | 'Y', 2) => Item::ShortYear(shared_field(letter)?),
        ('M' | 'L', 3..) => Item::Name(Field::Month, style),
        ('G', _) => Item::Name(Field::Era, NameStyle::Short),
        ('E', _) => Item::Name(Field::Weekday, style),
        ('a', _) => Item::Name(Field::HalfDay, style),
        ('u', _) => number(Field::Weekday),
        ('S', _) => number(Field::Millisecond),
        ('z', _) => Item::ZoneName { full: count >= 4 },
        ('Z', _) => Item::Offset(OffsetStyle::iso(2, false)),
        ('X', 1) => Item::Offset(OffsetStyle::HOURS),
        ('X', 2 | 3) => Item::Offset(OffsetStyle::iso(count, true)),
        _ => number(shared_field(letter)?),
    })
}
