//! Reads a cell's text as the type that its column declares.

use super::Members;
use super::tables::Held;
use crate::pattern::Locale;
use crate::pattern::date::{DatePattern, IsoFraction, ParseRules, Zone};
use crate::table::list_columns;
use crate::{Fault, Heap, Kinds, Value, quote};

pub struct Column {
    pub name: String,
    pub kind: ColumnType,
}

pub enum ColumnType {
    Number {
        decimal: char,
        thousands: Option<char>,
    },
    /// The words for false and those for true, which match in any case.
    Boolean([Vec<String>; 2]),
    /// Without `has_time`, only the day is kept.
    Date {
        pattern: DatePattern,
        locale: Locale,
        zone: Zone,
        has_time: bool,
    },
}

impl ColumnType {
    /// A failure says what was wanted.
    fn read<'a>(&self, heap: &'a Heap, text: &str) -> Result<Value<'a>, String> {
        match self {
            Self::Number { decimal, thousands } => {
                number(heap, text, *decimal, *thousands).ok_or_else(|| {
                    let thousands = thousands.map_or_else(String::new, String::from);
                    format!("expected a number such as -1{thousands}234{decimal}5")
                })
            }
            Self::Boolean(words) => {
                let folded = |text| str::chars(text).flat_map(char::to_lowercase);
                let found =
                    words.iter().position(|words| words.iter().any(|word| folded(word).eq(folded(text))));
                found.map(|position| Value::boolean(position == 1)).ok_or_else(|| {
                    format!("expected one of {}, {}", words[1].join(", "), words[0].join(", "))
                })
            }
            Self::Date { pattern, locale, zone, has_time } => {
                let rules = ParseRules { ignore_case: true, ..ParseRules::default() };
                let moment =
                    pattern.parse(text, *locale, *zone, rules).map_err(|error| error.message().to_owned())?;
                Ok(heap.build_string(|out| {
                    let out = out.for_short_text();
                    moment.format_iso(IsoFraction::Thousands, out);
                    out.truncate(out.find('T').filter(|_| !has_time).unwrap_or(out.len()));
                }))
            }
        }
    }
}

/// Respells the number as JSON, keeping every digit. Groups must be of three, or `1.5` could pass for fifteen.
fn number<'a>(heap: &'a Heap, text: &str, decimal: char, thousands: Option<char>) -> Option<Value<'a>> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (mantissa, exponent) = unsigned.split_at(unsigned.find(['e', 'E']).unwrap_or(unsigned.len()));
    let (whole, fraction) = mantissa.split_once(decimal).unwrap_or((mantissa, ""));
    let is_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    // Spreadsheets group with spaces that do not break.
    let is_separator =
        |it: char| Some(it) == thousands || (thousands == Some(' ') && matches!(it, '\u{a0}' | '\u{202f}'));
    let mut groups = whole.split(is_separator);
    let first = groups.next()?;
    let can_lead = (1..=3).contains(&first.len()) && !first.starts_with('0');
    let is_grouped = groups.all(|group| can_lead && group.len() == 3 && is_digits(group));
    if !(is_grouped && is_digits(first) && is_digits(fraction)) || whole.len() + fraction.len() == 0 {
        return None;
    }
    let spelled = heap.build_string(|out| {
        out.extend(text.starts_with('-').then_some('-'));
        let significant = whole.trim_start_matches('0');
        out.extend(significant.is_empty().then_some('0'));
        out.extend(significant.split(is_separator));
        out.extend((!fraction.is_empty()).then_some('.'));
        out.extend([fraction, exponent]);
    });
    heap.spelled_number(heap.str(spelled)?)
}

builtins! {
    /// A blank cell is null, and a value that already has the type stays as it is.
    #[is(returning(Kinds::SCALAR.or(Kinds::NULL)))]
    fn read_cell(heap, column: Held<'a, Column>, cell: Value<'a>) -> Result<Value<'a>, Fault> {
        let Column { name, kind } = column.0;
        let fitting = match kind {
            ColumnType::Number { .. } => Kinds::NUMBER | Kinds::NULL,
            ColumnType::Boolean(_) => Kinds::BOOLEAN | Kinds::NULL,
            ColumnType::Date { .. } => Kinds::NULL,
        };
        if cell.is(fitting) {
            return Ok(cell);
        }
        let text = if cell.is(Kinds::STRING) { cell } else { heap.to_json(cell)? };
        let text = heap.str(text).unwrap_or_default().trim();
        if text.is_empty() {
            return Ok(Value::NULL);
        }
        kind.read(heap, text).map_err(|wanted| {
            let shown = quote(&text[..text.floor_char_boundary(60)]);
            Fault::invalid(format!("{shown} does not fit the column `{name}`")).with_help(wanted)
        })
    }

    fn fail_without_column(_heap, name: &'a str, row: Members<'a>) -> Result<bool, Fault> {
        let columns: Vec<_> = row.0.iter().map(|member| member.name().to_owned()).collect();
        Err(Fault::invalid(format!("there is no column `{name}`")).with_help(list_columns(&columns)))
    }
}
