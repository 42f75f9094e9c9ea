//! Time zones by id.
//!
//! A zone is a plain copyable value: regions live in one table for the life of the process and load
//! on first use, so threads that share a zone share no lock and no reference count.

use std::sync::{LazyLock, OnceLock};

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::{AmbiguousOffset, TimeZone, TimeZoneDatabase};

use super::offset::OffsetStyle;
use crate::pattern::PatternError;

/// The prefixes that an offset may have in a zone id, longest first.
pub(super) const OFFSET_PREFIXES: [&str; 3] = ["UTC", "GMT", "UT"];

/// The three-letter ids that `java.util.TimeZone` keeps from before the IANA database.
const LEGACY_IDS: &str = "ACT Australia/Darwin AET Australia/Sydney AGT America/Argentina/Buenos_Aires \
    ART Africa/Cairo AST America/Anchorage BET America/Sao_Paulo BST Asia/Dhaka CAT Africa/Harare \
    CNT America/St_Johns CST America/Chicago CTT Asia/Shanghai EAT Africa/Addis_Ababa ECT Europe/Paris \
    IET America/Indiana/Indianapolis IST Asia/Kolkata JST Asia/Tokyo MIT Pacific/Apia NET Asia/Yerevan \
    NST Pacific/Auckland PLT Asia/Karachi PNT America/Phoenix PRT America/Puerto_Rico \
    PST America/Los_Angeles SST Pacific/Guadalcanal VST Asia/Ho_Chi_Minh";

/// A region of the IANA database or a fixed offset. The default is UTC.
#[derive(Clone, Copy, Debug)]
pub struct Zone(pub(super) Kind);

#[derive(Clone, Copy, Debug)]
pub(super) enum Kind {
    /// The prefix is empty or one of [`OFFSET_PREFIXES`].
    Fixed {
        prefix: &'static &'static str,
        offset: i32,
    },
    Region(&'static Region),
}

#[derive(Debug)]
pub(super) struct Region {
    pub id: Box<str>,
    rules: OnceLock<TimeZone>,
}

/// Sorted by id.
static REGIONS: LazyLock<Vec<Region>> = LazyLock::new(|| {
    let database = TimeZoneDatabase::bundled();
    let mut regions: Vec<_> =
        database.available().map(|id| Region { id: id.as_str().into(), rules: OnceLock::new() }).collect();
    regions.sort_by(|left, right| left.id.cmp(&right.id));
    regions
});

impl Region {
    pub fn rules(&self) -> &TimeZone {
        self.rules
            .get_or_init(|| TimeZoneDatabase::bundled().get(&self.id).expect("the database lists this id"))
    }
}

impl Zone {
    pub const UTC: Self = Self(Kind::Fixed { prefix: &"UTC", offset: 0 });

    /// Reads an id as `ZoneId.of` does: `Europe/Lisbon`, `UTC`, `Z`, `-03:00`, or `GMT-3`, which is
    /// three hours behind UTC.
    pub fn new(id: &str) -> Result<Self, PatternError> {
        Self::fixed_by_id(id).or_else(|| Self::region(id)).ok_or_else(|| {
            unknown(id).with_help("use an id such as America/Sao_Paulo or UTC, or an offset such as -03:00")
        })
    }

    /// Reads one of the ids that `java.util.TimeZone` lists: regions and the likes of `PST`, but no offsets.
    pub fn legacy(id: &str) -> Result<Self, PatternError> {
        let alias = || LEGACY_IDS.split(' ').skip_while(|&word| word != id).nth(1).and_then(Self::region);
        let found = if id == "UTC" { Some(Self::UTC) } else { Self::region(id).or_else(alias) };
        found.ok_or_else(|| unknown(id).with_help("use an id such as Europe/Oslo or UTC"))
    }

    pub(super) fn fixed(offset: i32) -> Self {
        Self(Kind::Fixed { prefix: &"", offset })
    }

    pub(super) fn region(id: &str) -> Option<Self> {
        let index = REGIONS.binary_search_by(|region| (*region.id).cmp(id)).ok()?;
        Some(Self(Kind::Region(&REGIONS[index])))
    }

    fn fixed_by_id(id: &str) -> Option<Self> {
        let prefix = OFFSET_PREFIXES.iter().find(|&prefix| id.starts_with(prefix)).unwrap_or(&"");
        let offset = if id == "Z" || OFFSET_PREFIXES.contains(&id) {
            0
        } else {
            OffsetStyle::parse_id(&id[prefix.len()..])?
        };
        Some(Self(Kind::Fixed { prefix, offset }))
    }

    pub(super) fn print_id(self, output: &mut String) {
        match self.0 {
            Kind::Fixed { prefix: &"", offset } => OffsetStyle::ISO.print(offset, output),
            Kind::Fixed { prefix, offset } => OffsetStyle::prefixed(prefix).print(offset, output),
            Kind::Region(region) => output.push_str(&region.id),
        }
    }

    #[inline]
    pub(super) fn offset_at(self, epoch_second: i64) -> i32 {
        match self.0 {
            Kind::Fixed { offset, .. } => offset,
            Kind::Region(region) => region.rules().to_offset(nearest_timestamp(epoch_second)).seconds(),
        }
    }

    /// The offsets before and after the change of clocks that skips or repeats `local`. At any other
    /// time they are the same.
    #[inline]
    pub(super) fn offsets_around(self, local: DateTime) -> (i32, i32) {
        match self.0 {
            Kind::Fixed { offset, .. } => (offset, offset),
            Kind::Region(region) => match region.rules().to_ambiguous_timestamp(local).offset() {
                AmbiguousOffset::Unambiguous { offset } => (offset.seconds(), offset.seconds()),
                AmbiguousOffset::Gap { before, after } | AmbiguousOffset::Fold { before, after } => {
                    (before.seconds(), after.seconds())
                }
            },
        }
    }
}

impl Default for Zone {
    fn default() -> Self {
        Self::UTC
    }
}

/// Timestamps stop a day short of 9999-12-31; no clocks change in that day.
pub(super) fn nearest_timestamp(epoch_second: i64) -> Timestamp {
    Timestamp::from_second(epoch_second).unwrap_or(if epoch_second < 0 {
        Timestamp::MIN
    } else {
        Timestamp::MAX
    })
}

fn unknown(id: &str) -> PatternError {
    PatternError::bad_pattern("time zone", id, "there is no such zone")
}
