//! An instant as seen in a zone: what a date pattern parses and prints.

use jiff::civil::DateTime;
use jiff::tz::Offset;
use jiff::{SignedDuration, Span, Timestamp};

use super::Zone;
use super::offset::OffsetStyle;
use super::print::push_number;
use super::zone::Kind;
use crate::pattern::{PatternError, PatternErrorKind};

const EPOCH: DateTime = DateTime::constant(1970, 1, 1, 0, 0, 0, 0);
pub(super) const OUT_OF_RANGE: &str = "the date is outside the years -9999 to 9999";

/// Java's `ZonedDateTime`. It holds the wall time, so reformatting within a zone converts nothing,
/// and it reaches 9999-12-31, the usual stand-in for "never", which jiff's own zoned type does not.
#[derive(Clone, Copy, Debug)]
pub struct Moment {
    local: DateTime,
    offset: i32,
    zone: Zone,
}

/// How ISO text shows a fraction of a second. A zero fraction is always left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IsoFraction {
    /// Without trailing zeros: `.12`.
    Shortest,
    /// In three, six or nine digits: `.120`.
    Thousands,
}

impl Moment {
    pub fn from_epoch_milliseconds(milliseconds: i64, zone: Zone) -> Result<Self, PatternError> {
        Self::from_epoch(SignedDuration::from_millis(milliseconds), zone)
    }

    /// The moment that long after 1970-01-01T00:00Z.
    #[inline]
    pub fn from_epoch(elapsed: SignedDuration, zone: Zone) -> Result<Self, PatternError> {
        let offset =
            zone.offset_at(elapsed.as_secs().saturating_sub(elapsed.subsec_nanos().is_negative().into()));
        let shifted = elapsed.saturating_add(SignedDuration::from_secs(offset.into()));
        // The first way is quicker, but misses the first and last days of the range.
        let local = Timestamp::from_duration(shifted)
            .map(|timestamp| Offset::UTC.to_datetime(timestamp))
            .or_else(|_| EPOCH.checked_add(shifted));
        Ok(Self { local: local.map_err(|_| out_of_range())?, offset, zone })
    }

    /// A wall time that the clocks skip moves forward by the gap. One that they repeat takes
    /// the `preferred` offset if that is one of the two, and otherwise the first.
    #[inline]
    pub(super) fn from_local(
        local: DateTime,
        zone: Zone,
        preferred: Option<i32>,
    ) -> Result<Self, PatternError> {
        let (before, after) = zone.offsets_around(local);
        if after > before {
            return Self { local, offset: before, zone }.in_zone(zone);
        }
        Ok(Self { local, offset: preferred.filter(|&offset| offset == after).unwrap_or(before), zone })
    }

    /// The wall time.
    pub fn local(&self) -> DateTime {
        self.local
    }

    /// Seconds ahead of UTC.
    pub fn offset(&self) -> i32 {
        self.offset
    }

    pub fn zone(&self) -> Zone {
        self.zone
    }

    /// Whole seconds since 1970, rounded down.
    pub fn epoch_second(&self) -> i64 {
        let elapsed = self.since_epoch();
        elapsed.as_secs() - i64::from(elapsed.subsec_nanos() < 0)
    }

    /// Whole milliseconds since 1970, rounded down.
    pub fn epoch_milliseconds(&self) -> i64 {
        self.epoch_second() * 1000 + i64::from(self.local.millisecond())
    }

    fn since_epoch(&self) -> SignedDuration {
        self.local.duration_since(EPOCH) - SignedDuration::from_secs(self.offset.into())
    }

    /// The same instant in another zone.
    #[inline]
    pub fn in_zone(&self, zone: Zone) -> Result<Self, PatternError> {
        match zone.0 {
            Kind::Fixed { offset, .. } if offset == self.offset => Ok(Self { zone, ..*self }),
            _ => Self::from_epoch(self.since_epoch(), zone),
        }
    }

    /// Moves along the calendar, keeping the wall time and stopping at the end of a shorter month.
    pub fn plus_calendar(&self, months: i64, days: i64) -> Result<Self, PatternError> {
        let span = |span: Result<Span, _>, from: DateTime| from.checked_add(span?);
        let local = span(Span::new().try_months(months), self.local)
            .and_then(|moved| span(Span::new().try_days(days), moved));
        Self::from_local(local.map_err(|_| out_of_range())?, self.zone, Some(self.offset))
    }

    /// Moves by elapsed time, whatever the clocks do.
    pub fn plus_elapsed(&self, duration: SignedDuration) -> Result<Self, PatternError> {
        Self::from_epoch(self.since_epoch().saturating_add(duration), self.zone)
    }

    /// Appends text such as `2031-05-06T07:08:09.5-03:00`, with `Z` for offset zero.
    pub fn format_iso(&self, fraction: IsoFraction, output: &mut String) {
        let local = self.local;
        push_number(local.year().into(), 4, output);
        let parts = [local.month(), local.day(), local.hour(), local.minute(), local.second()];
        for (separator, part) in ['-', '-', 'T', ':', ':'].into_iter().zip(parts) {
            output.push(separator);
            push_number(part.into(), 2, output);
        }
        let (mut value, mut digits) = (i64::from(local.subsec_nanosecond()), 9);
        if value != 0 {
            let (divisor, step) = if fraction == IsoFraction::Shortest { (10, 1) } else { (1000, 3) };
            while value % divisor == 0 {
                (value, digits) = (value / divisor, digits - step);
            }
            output.push('.');
            push_number(value, digits, output);
        }
        OffsetStyle::ISO.print(self.offset, output);
    }
}

fn out_of_range() -> PatternError {
    PatternError::new(PatternErrorKind::Mismatch, OUT_OF_RANGE.into())
}
