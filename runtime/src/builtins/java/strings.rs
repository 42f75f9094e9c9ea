//! Strings as Java measures, orders and cuts them: in UTF-16 units.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::ops::Range;

use crate::builtins::measure::Unit;
use crate::memory;

/// `String.length`. The length of a prefix is the Java offset of what follows it.
#[inline]
pub fn utf16_length(text: &str) -> usize {
    Unit::Utf16.count(text)
}

/// `String.compareTo`.
#[inline]
pub fn compare_utf16(left: &str, right: &str) -> Ordering {
    // UTF-8 has the same order, except that U+E000 to U+FFFF must follow the surrogate pairs.
    let rank = |byte: u8| if matches!(byte, 0xEE | 0xEF) { byte + 0x10 } else { byte };
    match left.bytes().zip(right.bytes()).find(|(left, right)| left != right) {
        Some((left, right)) => rank(left).cmp(&rank(right)),
        None => left.len().cmp(&right.len()),
    }
}

/// `String.substring`, or `None` where that throws. Half a surrogate pair becomes U+FFFD.
#[inline]
pub fn slice_utf16(text: &str, units: Range<usize>) -> Option<Cow<'_, str>> {
    let (start, before) = Unit::Utf16.prefix(text, units.start);
    let (end, through) = Unit::Utf16.prefix(text, units.end);
    if units.start > units.end || through < units.end {
        return None;
    }
    if units.is_empty() || (before, through) == (units.start, units.end) {
        return Some(text[start..end].into());
    }
    let half = |is_cut| if is_cut { "\u{FFFD}" } else { "" };
    let whole = &text[start..if through > units.end { text.floor_char_boundary(end - 1) } else { end }];
    memory::require(whole.len());
    Some([half(before > units.start), whole, half(through > units.end)].concat().into())
}

/// `String.trim`: strips spaces and control characters.
#[inline]
pub fn trim(text: &str) -> &str {
    text.trim_matches(|character| character <= ' ')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lengths_order_and_slices_agree_with_utf16() {
        let texts =
            ["", "a", "ab", "aé", "é", "\u{d7ff}", "\u{e000}", "\u{ffff}z", "😀", "a😀b", "\u{10ffff}"];
        for text in texts {
            let units: Vec<u16> = text.encode_utf16().collect();
            assert_eq!(utf16_length(text), units.len());
            for other in texts {
                assert_eq!(compare_utf16(text, other), text.encode_utf16().cmp(other.encode_utf16()));
            }
            for range in (0..6).flat_map(|start| (0..6).map(move |end| start..end)) {
                let expected = units.get(range.clone()).map(String::from_utf16_lossy);
                assert_eq!(slice_utf16(text, range).map(Cow::into_owned), expected);
            }
        }
    }
}
