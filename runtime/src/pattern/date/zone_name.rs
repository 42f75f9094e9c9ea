//! The English names of zones, such as `BRT` and `Pacific Standard Time`.
//!
//! Java takes these from CLDR. The table here holds the widely used ones; any other zone prints the
//! IANA database's abbreviation, or failing that its offset, as in `GMT+05:45`.

use super::offset::OffsetStyle;
use super::zone::{Kind, OFFSET_PREFIXES, nearest_timestamp};
use super::{Moment, Zone};

const UTC_NAME: &str = "Coordinated Universal Time";

/// A region, its standard offset in minutes, and its short and full names in winter and summer.
type Row = (&'static str, i32, [&'static str; 2], [&'static str; 2]);

/// Where names clash, parsing takes the first.
#[rustfmt::skip]
static NAMES: &[Row] = &[
    ("America/New_York", -300, ["EST", "EDT"], ["Eastern Standard Time", "Eastern Daylight Time"]),
    ("America/Chicago", -360, ["CST", "CDT"], ["Central Standard Time", "Central Daylight Time"]),
    ("America/Denver", -420, ["MST", "MDT"], ["Mountain Standard Time", "Mountain Daylight Time"]),
    ("America/Los_Angeles", -480, ["PST", "PDT"], ["Pacific Standard Time", "Pacific Daylight Time"]),
    ("America/Anchorage", -540, ["AKST", "AKDT"], ["Alaska Standard Time", "Alaska Daylight Time"]),
    ("Pacific/Honolulu", -600, ["HST", "HDT"], ["Hawaii-Aleutian Standard Time", "Hawaii-Aleutian Daylight Time"]),
    ("America/Halifax", -240, ["AST", "ADT"], ["Atlantic Standard Time", "Atlantic Daylight Time"]),
    ("America/St_Johns", -210, ["NST", "NDT"], ["Newfoundland Standard Time", "Newfoundland Daylight Time"]),
    ("America/Sao_Paulo", -180, ["BRT", "BRST"], ["Brasilia Standard Time", "Brasilia Summer Time"]),
    ("America/Manaus", -240, ["AMT", "AMST"], ["Amazon Standard Time", "Amazon Summer Time"]),
    ("America/Noronha", -120, ["FNT", "FNST"], ["Fernando de Noronha Standard Time", "Fernando de Noronha Summer Time"]),
    ("America/Argentina/Buenos_Aires", -180, ["ART", "ARST"], ["Argentina Standard Time", "Argentina Summer Time"]),
    ("America/Santiago", -240, ["CLT", "CLST"], ["Chile Standard Time", "Chile Summer Time"]),
    ("America/Bogota", -300, ["COT", "COST"], ["Colombia Standard Time", "Colombia Summer Time"]),
    ("America/Lima", -300, ["PET", "PEST"], ["Peru Standard Time", "Peru Summer Time"]),
    ("America/Montevideo", -180, ["UYT", "UYST"], ["Uruguay Standard Time", "Uruguay Summer Time"]),
    ("Europe/London", 0, ["GMT", "BST"], ["Greenwich Mean Time", "British Summer Time"]),
    ("Europe/Lisbon", 0, ["WET", "WEST"], ["Western European Standard Time", "Western European Summer Time"]),
    ("Europe/Paris", 60, ["CET", "CEST"], ["Central European Standard Time", "Central European Summer Time"]),
    ("Europe/Bucharest", 120, ["EET", "EEST"], ["Eastern European Standard Time", "Eastern European Summer Time"]),
    ("Europe/Moscow", 180, ["MSK", "MSD"], ["Moscow Standard Time", "Moscow Summer Time"]),
    ("Africa/Lagos", 60, ["WAT", "WAST"], ["West Africa Standard Time", "West Africa Summer Time"]),
    ("Africa/Maputo", 120, ["CAT", "CAST"], ["Central Africa Time", "Central African Summer Time"]),
    ("Africa/Johannesburg", 120, ["SAST", "SAST"], ["South Africa Standard Time", "South Africa Summer Time"]),
    ("Africa/Nairobi", 180, ["EAT", "EAST"], ["East Africa Time", "Eastern African Summer Time"]),
    ("Asia/Dubai", 240, ["GST", "GDT"], ["Gulf Standard Time", "Gulf Daylight Time"]),
    ("Asia/Karachi", 300, ["PKT", "PKST"], ["Pakistan Standard Time", "Pakistan Summer Time"]),
    ("Asia/Kolkata", 330, ["IST", "IDT"], ["India Standard Time", "India Daylight Time"]),
    ("Asia/Bangkok", 420, ["ICT", "ICST"], ["Indochina Time", "Indochina Summer Time"]),
    ("Asia/Shanghai", 480, ["CST", "CDT"], ["China Standard Time", "China Daylight Time"]),
    ("Asia/Singapore", 480, ["SGT", "SGST"], ["Singapore Standard Time", "Singapore Summer Time"]),
    ("Asia/Hong_Kong", 480, ["HKT", "HKST"], ["Hong Kong Standard Time", "Hong Kong Summer Time"]),
    ("Asia/Tokyo", 540, ["JST", "JDT"], ["Japan Standard Time", "Japan Daylight Time"]),
    ("Asia/Seoul", 540, ["KST", "KDT"], ["Korean Standard Time", "Korean Daylight Time"]),
    ("Australia/Perth", 480, ["AWST", "AWDT"], ["Australian Western Standard Time", "Australian Western Daylight Time"]),
    ("Australia/Adelaide", 570, ["ACST", "ACDT"], ["Australian Central Standard Time", "Australian Central Daylight Time"]),
    ("Australia/Sydney", 600, ["AEST", "AEDT"], ["Australian Eastern Standard Time", "Australian Eastern Daylight Time"]),
    ("Pacific/Auckland", 720, ["NZST", "NZDT"], ["New Zealand Standard Time", "New Zealand Daylight Time"]),
    ("America/Rio_Branco", -300, ["ACT", "ACST"], ["Acre Standard Time", "Acre Summer Time"]),
];

/// The other Brazilian regions, each after the region whose names it shares.
const SHARED_NAMES: [(&str, &[&str]); 2] = [
    (
        "America/Sao_Paulo",
        &[
            "America/Araguaina",
            "America/Bahia",
            "America/Belem",
            "America/Fortaleza",
            "America/Maceio",
            "America/Recife",
            "America/Santarem",
            "Brazil/East",
        ],
    ),
    (
        "America/Manaus",
        &[
            "America/Boa_Vista",
            "America/Campo_Grande",
            "America/Cuiaba",
            "America/Porto_Velho",
            "Brazil/West",
        ],
    ),
];

pub(super) fn print(moment: &Moment, full: bool, output: &mut String) {
    let region = match moment.zone().0 {
        Kind::Fixed { prefix: &"UTC", offset: 0 } if full => return output.push_str(UTC_NAME),
        Kind::Fixed { prefix: &"GMT", offset: 0 } if full => return output.push_str("Greenwich Mean Time"),
        Kind::Fixed { .. } => return moment.zone().print_id(output),
        Kind::Region(region) => region,
    };
    let info = region.rules().to_offset_info(nearest_timestamp(moment.epoch_second()));
    let (abbreviation, season) = (info.abbreviation(), usize::from(info.dst().is_dst()));
    let has_letters = abbreviation.starts_with(char::is_alphabetic);
    let id = SHARED_NAMES
        .iter()
        .find(|(_, others)| others.contains(&&*region.id))
        .map_or(&*region.id, |(id, _)| id);
    let row = NAMES.iter().find(|&&(known, minutes, short, _)| {
        let same_offset = minutes * 60 + season as i32 * 3600 == moment.offset();
        same_offset && if has_letters { short[season] == abbreviation } else { known == id }
    });
    match row {
        Some((_, _, short, long)) => output.push_str(if full { long[season] } else { short[season] }),
        None if full && abbreviation == "UTC" => output.push_str(UTC_NAME),
        None if has_letters => output.push_str(abbreviation),
        None => OffsetStyle::GMT.print(moment.offset(), output),
    }
}

/// Reads the longest name at the start of `text`. Gives its region, the offset that the name
/// itself states, and the text that remains.
pub(super) fn parse_name(text: &str, ignore_case: bool) -> Option<(Zone, i32, &str)> {
    let names = NAMES.iter().flat_map(|(id, minutes, short, full)| {
        let seasons = short.iter().zip([0, 60]).chain(full.iter().zip([0, 60]));
        seasons.map(move |(name, saving)| (*name, *id, (minutes + saving) * 60))
    });
    let begins_text = |name: &str| {
        text.get(..name.len())
            .is_some_and(|start| if ignore_case { start.eq_ignore_ascii_case(name) } else { start == name })
    };
    let (name, id, offset) = [("UTC", "UTC", 0), (UTC_NAME, "UTC", 0)]
        .into_iter()
        .chain(names)
        .filter(|(name, ..)| begins_text(name))
        .min_by_key(|(name, ..)| std::cmp::Reverse(name.len()))?;
    // Greenwich time is London's only in winter.
    let zone = Zone::new(if (id, offset) == ("Europe/London", 0) { "GMT" } else { id }).ok()?;
    Some((zone, offset, &text[name.len()..]))
}

/// Reads the longest zone id at the start of `text`, and gives it with the text that remains.
pub(super) fn parse_id(text: &str) -> Option<(Zone, &str)> {
    const LONGEST_ID: usize = 32;
    if let Some(prefix) = OFFSET_PREFIXES.iter().find(|&prefix| text.starts_with(prefix)) {
        let (offset, rest) = OffsetStyle::prefixed(prefix).parse(text)?;
        return Some((Zone(Kind::Fixed { prefix, offset }), rest));
    }
    let is_part = |byte: &u8| byte.is_ascii_alphanumeric() || b"/_+-".contains(byte);
    let length = text.bytes().take(LONGEST_ID).take_while(is_part).count();
    let region = (2..=length).rev().find_map(|end| Some((Zone::region(&text[..end])?, &text[end..])));
    region.or_else(|| OffsetStyle::ISO.parse(text).map(|(offset, rest)| (Zone::fixed(offset), rest)))
}
