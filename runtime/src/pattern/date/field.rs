//! The numbers that a pattern letter can stand for, and how each follows from a date and time.

use std::ops::RangeInclusive;

use jiff::civil::{Date, DateTime};

use crate::pattern::Locale;
use crate::pattern::locale::Names;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Field {
    Era,
    YearOfEra,
    Year,
    Quarter,
    Month,
    Day,
    DayOfYear,
    /// Monday is 1.
    Weekday,
    /// The locale's first day of the week is 1.
    LocalWeekday,
    WeekYear,
    Week,
    WeekOfMonth,
    /// 2 on the month's second Friday.
    WeekdayInMonth,
    HalfDay,
    Hour,
    /// 1 to 24.
    ClockHour,
    HourOfHalfDay,
    /// 1 to 12.
    ClockHourOfHalfDay,
    Minute,
    Second,
    Millisecond,
    Nanosecond,
    MillisecondOfDay,
    NanosecondOfDay,
}

pub(super) const FIELD_COUNT: usize = Field::NanosecondOfDay as usize + 1;
pub(super) const NANOSECONDS_PER_SECOND: i64 = 1_000_000_000;
pub(super) const SECONDS_PER_DAY: i64 = 86_400;

impl Field {
    pub const fn bit(self) -> u32 {
        1 << self as u32
    }

    #[inline]
    pub fn of(self, local: DateTime, locale: Locale) -> i64 {
        let (year, day, hour) = (i64::from(local.year()), i64::from(local.day()), i64::from(local.hour()));
        match self {
            Self::Era => i64::from(year > 0),
            Self::YearOfEra => year.max(1 - year),
            Self::Year => year,
            Self::Quarter => (i64::from(local.month()) + 2) / 3,
            Self::Month => local.month().into(),
            Self::Day => day,
            Self::DayOfYear => local.day_of_year().into(),
            Self::Weekday => local.weekday().to_monday_one_offset().into(),
            Self::LocalWeekday => days_into_week(local.date(), locale) + 1,
            Self::WeekYear => week_date(local.date(), locale).0,
            Self::Week => week_date(local.date(), locale).1,
            Self::WeekOfMonth => (day - 1 + days_to_anchor(local.date(), locale)).div_euclid(7) + 1,
            Self::WeekdayInMonth => (day + 6) / 7,
            Self::HalfDay => hour / 12,
            Self::Hour => hour,
            Self::ClockHour => (hour + 23) % 24 + 1,
            Self::HourOfHalfDay => hour % 12,
            Self::ClockHourOfHalfDay => (hour + 11) % 12 + 1,
            Self::Minute => local.minute().into(),
            Self::Second => local.second().into(),
            Self::Millisecond => local.millisecond().into(),
            Self::Nanosecond => local.subsec_nanosecond().into(),
            Self::MillisecondOfDay => nanosecond_of_day(local) / 1_000_000,
            Self::NanosecondOfDay => nanosecond_of_day(local),
        }
    }

    /// The field's name in messages, and the values that strict parsing accepts.
    #[inline]
    pub fn describe(self) -> (&'static str, RangeInclusive<i64>) {
        match self {
            Self::Era => ("era", 0..=1),
            Self::YearOfEra => ("year", 1..=9999),
            Self::Year => ("year", -9999..=9999),
            Self::Quarter => ("quarter", 1..=4),
            Self::Month => ("month", 1..=12),
            Self::Day => ("day", 1..=31),
            Self::DayOfYear => ("day of the year", 1..=366),
            Self::Weekday | Self::LocalWeekday => ("weekday", 1..=7),
            Self::WeekYear => ("week-based year", -9999..=9999),
            Self::Week => ("week", 1..=53),
            Self::WeekOfMonth => ("week of the month", 0..=6),
            Self::WeekdayInMonth => ("count of the weekday", 1..=5),
            Self::HalfDay => ("AM or PM marker", 0..=1),
            Self::Hour | Self::ClockHour => ("hour", 0..=24),
            Self::HourOfHalfDay => ("hour", 0..=11),
            Self::ClockHourOfHalfDay => ("hour", 0..=12),
            Self::Minute => ("minute", 0..=59),
            Self::Second => ("second", 0..=59),
            Self::Millisecond => ("millisecond", 0..=999),
            Self::Nanosecond => ("fraction of a second", 0..=NANOSECONDS_PER_SECOND - 1),
            Self::MillisecondOfDay => ("millisecond of the day", 0..=SECONDS_PER_DAY * 1000 - 1),
            Self::NanosecondOfDay => {
                ("nanosecond of the day", 0..=SECONDS_PER_DAY * NANOSECONDS_PER_SECOND - 1)
            }
        }
    }

    /// The names of a field that has them, with the value of the first.
    pub fn names(self, Locale(symbols): Locale) -> (Names, i64) {
        match self {
            Self::Era => (symbols.eras, 0),
            Self::Quarter => (symbols.quarters, 1),
            Self::Month => (symbols.months, 1),
            Self::Weekday => (symbols.weekdays, 1),
            _ => (Names { short: symbols.half_days, full: symbols.half_days }, 0),
        }
    }
}

fn nanosecond_of_day(local: DateTime) -> i64 {
    let second = (i64::from(local.hour()) * 60 + i64::from(local.minute())) * 60 + i64::from(local.second());
    second * NANOSECONDS_PER_SECOND + i64::from(local.subsec_nanosecond())
}

pub(super) fn days_into_week(date: Date, locale: Locale) -> i64 {
    date.weekday().since(locale.0.first_weekday).into()
}

/// A week belongs to the year or month that holds its anchor day: Thursday for ISO weeks.
fn days_to_anchor(date: Date, locale: Locale) -> i64 {
    7 - locale.0.days_in_first_week - days_into_week(date, locale)
}

/// The week-based year and the week within it.
fn week_date(date: Date, locale: Locale) -> (i64, i64) {
    let year = i64::from(date.year());
    let anchor = i64::from(date.day_of_year()) - 1 + days_to_anchor(date, locale);
    if anchor >= date.days_in_year().into() {
        (year + 1, 1)
    } else if anchor < 0 {
        let days_last_year = date.first_of_year().yesterday().map_or(366, Date::days_in_year);
        (year - 1, (anchor + i64::from(days_last_year)) / 7 + 1)
    } else {
        (year, anchor / 7 + 1)
    }
}
