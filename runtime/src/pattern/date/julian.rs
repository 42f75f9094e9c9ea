//! The Julian calendar, which `SimpleDateFormat` uses for dates before 15 October 1582.

use jiff::civil::Date;

use super::field::Field;

pub(super) const FIRST_GREGORIAN_DATE: Date = Date::constant(1582, 10, 15);

/// How many days after the Gregorian month of the same name a Julian month begins.
pub(super) fn lag(year: i64, month: i64) -> i64 {
    let century = (year - i64::from(month <= 2)).div_euclid(100);
    century - century.div_euclid(4) - 2
}

/// The Julian value of a field, for the fields that name a date.
pub(super) fn field_of(field: Field, date: Date) -> Option<i64> {
    const DAYS_IN_FOUR_YEARS: i64 = 1461;
    // Years begin in March here, which puts the leap day last.
    let days = date.duration_since(Date::constant(0, 2, 28)).as_hours() / 24;
    let march_year = (4 * days + 3).div_euclid(DAYS_IN_FOUR_YEARS);
    let since_march = days - (march_year * DAYS_IN_FOUR_YEARS).div_euclid(4);
    let months = (5 * since_march + 2) / 153;
    let year = march_year + months / 10;
    Some(match field {
        Field::Era => i64::from(year > 0),
        Field::YearOfEra => year.max(1 - year),
        Field::Month => (months + 2) % 12 + 1,
        Field::Day => since_march - (153 * months + 2) / 5 + 1,
        Field::DayOfYear if months >= 10 => since_march - 305,
        Field::DayOfYear => since_march + 60 + i64::from(year % 4 == 0),
        _ => return None,
    })
}
