//! Turns parsed fields into a wall time, strictly or leniently. An error is the reason why not.

use jiff::civil::{Date, DateTime, Time};
use jiff::tz::Offset;
use jiff::{SignedDuration, Timestamp, ToSpan};

use super::ParseRules;
use super::field::Field::{self, *};
use super::field::{NANOSECONDS_PER_SECOND, SECONDS_PER_DAY, days_into_week};
use super::julian::{self, FIRST_GREGORIAN_DATE};
use super::moment::OUT_OF_RANGE;
use super::parse::Fields;
use crate::pattern::Locale;

const DATE_FIELDS: u32 = HalfDay.bit() - 1;
/// Fields that are always used as they stand, and so need no check against the result.
const DIRECT_FIELDS: u32 =
    YearOfEra.bit() | Month.bit() | Day.bit() | Hour.bit() | Minute.bit() | Second.bit() | Nanosecond.bit();
const CHECKED_DATE_FIELDS: [Field; 10] =
    [Year, Quarter, Month, DayOfYear, Weekday, LocalWeekday, WeekYear, Week, WeekOfMonth, WeekdayInMonth];
const CHECKED_TIME_FIELDS: [Field; 5] = [HalfDay, HourOfHalfDay, Minute, Second, MillisecondOfDay];

pub(super) fn strictly(fields: &Fields, locale: Locale, rules: ParseRules) -> Result<DateTime, String> {
    if let Some((field, value)) = fields.out_of_range {
        return Err(format!("there is no {} {value}", field.describe().0));
    }
    let date = strict_date(fields, locale, rules)?;
    let (time, next_day) = match strict_time(fields) {
        Some((24, 0, 0, 0)) => (Some(Time::midnight()), true),
        Some((hour, minute, second, nanosecond)) => {
            let time = Time::new(hour as i8, minute as i8, second as i8, nanosecond as i32);
            (Some(time.map_err(|_| "the only time in hour 24 is 24:00")?), false)
        }
        None if fields.present & !DATE_FIELDS == 0 || rules.ignore_partial_time => (None, false),
        None if fields.get(ClockHourOfHalfDay).is_some() && fields.get(HalfDay).is_none() => {
            return Err(
                "`h` is the 12-hour clock and needs `a` for AM or PM; `H` is the 24-hour clock".into()
            );
        }
        None => return Err("it gives only part of a time".into()),
    };
    let local = date.to_datetime(time.unwrap_or(Time::midnight()));
    if fields.present & !DIRECT_FIELDS != 0 {
        let time_fields = if time.is_some() { &CHECKED_TIME_FIELDS[..] } else { &[] };
        let disagrees =
            |field: &&Field| fields.get(**field).is_some_and(|value| value != field.of(local, locale));
        if let Some(field) = CHECKED_DATE_FIELDS.iter().chain(time_fields).find(disagrees) {
            return Err(format!("the {} disagrees with the rest", field.describe().0));
        }
    }
    if next_day { local.tomorrow().map_err(|_| OUT_OF_RANGE.into()) } else { Ok(local) }
}

#[inline]
fn strict_date(fields: &Fields, locale: Locale, rules: ParseRules) -> Result<Date, String> {
    let year = year_of_era(fields).or(fields.get(Year));
    if let (Some(year), Some(month), Some(day)) = (year, fields.get(Month), fields.get(Day)) {
        return Date::new(year as i16, month as i8, day as i8).or_else(|_| {
            let last = Date::new(year as i16, month as i8, 1).map_err(|_| OUT_OF_RANGE)?.last_of_month();
            if rules.clamp_day_to_month {
                Ok(last)
            } else {
                Err(format!("that month has only {} days", last.day()))
            }
        });
    }
    let date = if let (Some(year), Some(day)) = (year, fields.get(DayOfYear)) {
        first_of_month(year, 1).and_then(|first| plus_days(first, day - 1))
    } else if let (Some(year), Some(week), Some(weekday)) =
        (fields.get(WeekYear), fields.get(Week), weekday(fields, locale))
    {
        first_of_month(year, 1).and_then(|first| in_week(first, week, weekday, locale))
    } else if fields.present & DATE_FIELDS == 0 {
        return if rules.allow_missing_date {
            Ok(Date::constant(1970, 1, 1))
        } else {
            Err("it gives no date".into())
        };
    } else if year.is_none() && fields.get(WeekYear).is_some() {
        return Err(
            "`Y` is the week-based year and needs a week and weekday; `y` is the calendar year".into()
        );
    } else {
        return Err("it gives only part of a date".into());
    };
    let date = date.ok_or(OUT_OF_RANGE)?;
    let agrees = |given: Option<i64>, actual: i64| given.is_none_or(|given| given == actual);
    if agrees(year, date.year().into()) && agrees(fields.get(Day), date.day().into()) {
        Ok(date)
    } else {
        Err("there is no such date".into())
    }
}

/// The hour, minute, second and nanosecond. Small units may be missing, but none between two others.
#[inline]
fn strict_time(fields: &Fields) -> Option<(i64, i64, i64, i64)> {
    if let Some(total) =
        fields.get(NanosecondOfDay).or(fields.get(MillisecondOfDay).map(|total| total * 1_000_000))
    {
        let second = total / NANOSECONDS_PER_SECOND;
        return Some((second / 3600, second / 60 % 60, second % 60, total % NANOSECONDS_PER_SECOND));
    }
    let hour = hour_of_day(fields).or_else(|| Some(fields.get(HalfDay)? * 12 + hour_of_half_day(fields)?))?;
    match (fields.get(Minute), fields.get(Second), fields.get(Nanosecond)) {
        (None, Some(_), _) | (_, None, Some(_)) => None,
        (minute, second, nanosecond) => {
            Some((hour, minute.unwrap_or(0), second.unwrap_or(0), nanosecond.unwrap_or(0)))
        }
    }
}

pub(super) fn leniently(fields: &Fields, locale: Locale) -> Result<DateTime, String> {
    let local = if fields.short_year {
        let start = Offset::UTC.to_datetime(Timestamp::now()).saturating_sub(80.years());
        let century = i64::from(start.year()) / 100 * 100;
        lenient_local(fields, century, locale)
            .filter(|&local| local >= start)
            .or_else(|| lenient_local(fields, century + 100, locale))
    } else {
        lenient_local(fields, 0, locale)
    };
    local.ok_or_else(|| OUT_OF_RANGE.into())
}

fn lenient_date(fields: &Fields, century: i64, locale: Locale, julian: bool) -> Option<Date> {
    let or = |field, default| fields.get(field).unwrap_or(default);
    let year = year_of_era(fields).or(fields.get(WeekYear)).unwrap_or(1970) + century;
    let weekday = weekday(fields, locale).unwrap_or(0);
    let start_of = |month| {
        let first = first_of_month(year, month)?;
        if julian {
            plus_days(first, julian::lag(first.year().into(), first.month().into()))
        } else {
            Some(first)
        }
    };
    let (new_year, month) = (|| start_of(1), || start_of(or(Month, 1)));
    if fields.get(YearOfEra).is_none() && fields.get(WeekYear).is_some() {
        in_week(new_year()?, or(Week, 1), weekday, locale)
    } else if let Some(day) = fields.get(Day) {
        plus_days(month()?, day - 1)
    } else if let Some(day) = fields.get(DayOfYear) {
        plus_days(new_year()?, day - 1)
    } else if let Some(week) = fields.get(Week) {
        in_week(new_year()?, week, weekday, locale)
    } else if let Some(week) = fields.get(WeekOfMonth) {
        in_week(month()?, week, weekday, locale)
    } else if fields.present & (Weekday.bit() | WeekdayInMonth.bit()) != 0 {
        let first = month()?;
        plus_days(
            first,
            (weekday - days_into_week(first, locale)).rem_euclid(7) + (or(WeekdayInMonth, 1) - 1) * 7,
        )
    } else {
        month()
    }
}

fn lenient_local(fields: &Fields, century: i64, locale: Locale) -> Option<DateTime> {
    let or = |field, default| fields.get(field).unwrap_or(default);
    let gregorian = lenient_date(fields, century, locale, false).filter(|&date| date >= FIRST_GREGORIAN_DATE);
    let date = gregorian.or_else(|| lenient_date(fields, century, locale, true));
    let hour = hour_of_day(fields).unwrap_or(or(HalfDay, 0) * 12 + hour_of_half_day(fields).unwrap_or(0));
    let milliseconds = ((hour * 60 + or(Minute, 0)) * 60 + or(Second, 0)) * 1000 + or(Millisecond, 0);
    date?.to_datetime(Time::midnight()).checked_add(SignedDuration::from_millis(milliseconds)).ok()
}

fn year_of_era(fields: &Fields) -> Option<i64> {
    fields.get(YearOfEra).map(|year| if fields.get(Era) == Some(0) { 1 - year } else { year })
}

fn hour_of_day(fields: &Fields) -> Option<i64> {
    fields.get(Hour).or(fields.get(ClockHour).map(|hour| if hour == 24 { 0 } else { hour }))
}

fn hour_of_half_day(fields: &Fields) -> Option<i64> {
    fields.get(ClockHourOfHalfDay).map(|hour| if hour == 12 { 0 } else { hour }).or(fields.get(HourOfHalfDay))
}

/// Days since the start of the locale's week.
fn weekday(fields: &Fields, locale: Locale) -> Option<i64> {
    let first = i64::from(locale.0.first_weekday.to_monday_one_offset());
    fields.get(LocalWeekday).map(|day| day - 1).or(fields.get(Weekday).map(|day| (day - first).rem_euclid(7)))
}

/// A month outside 1 to 12 rolls over into other years.
fn first_of_month(year: i64, month: i64) -> Option<Date> {
    let year = i16::try_from(year + (month - 1).div_euclid(12)).ok()?;
    Date::new(year, (month - 1).rem_euclid(12) as i8 + 1, 1).ok()
}

fn plus_days(date: Date, days: i64) -> Option<Date> {
    date.checked_add(SignedDuration::from_secs(days * SECONDS_PER_DAY)).ok()
}

/// A day of a numbered week in the year or month that begins on `first`.
fn in_week(first: Date, week: i64, weekday: i64, locale: Locale) -> Option<Date> {
    let days_before = days_into_week(first, locale);
    let first_week_is_short = 7 - days_before < locale.0.days_in_first_week;
    plus_days(first, (week - 1 + i64::from(first_week_is_short)) * 7 + weekday - days_before)
}
