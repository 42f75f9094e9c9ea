//! The flat copy of Java's objects that `remold.TreeWriter` makes and describes.

use std::ops::Range;

use memchr::memchr;

use crate::tag::{NAMED, NUMBER, STRING};

/// In narrowed text, stands for itself and for all that is not ASCII.
const WIDE: u8 = 0x7F;
/// Java pads the text to a multiple of this, so that narrowing it has no remainder.
const UNITS: usize = 32;

#[repr(C)]
pub struct Entry {
    head: u64,
    key: u64,
    pub value: u64,
}

impl Entry {
    pub fn tag(&self) -> u32 {
        self.head as u32 & !NAMED
    }

    /// Of a container: how many entries were walked over, and one more if it may have others.
    pub fn size(&self) -> usize {
        (self.head >> 32) as usize
    }

    /// Its name's number, if it was looked up by name.
    pub fn name(&self) -> Option<usize> {
        (self.head as u32 & NAMED != 0).then_some(self.key as usize)
    }
}

fn range(span: u64) -> Range<usize> {
    let start = (span >> 32) as usize;
    start..start + span as u32 as usize
}

pub struct Flat<'a> {
    pub entries: &'a [Entry],
    text: &'a [u8],
}

impl<'a> Flat<'a> {
    /// `copy` has `count` entries, then UTF-16, which goes to `text` as UTF-8. None if the system refuses memory.
    #[inline]
    pub fn new(copy: &'a mut [u8], count: usize, text: &'a mut Vec<u8>) -> Option<Self> {
        let (entries, units) = copy.split_at_mut(count * size_of::<Entry>());
        // SAFETY: any bytes make up these integers.
        let (([], entries, []), ([], blocks, [])) =
            (unsafe { (entries.align_to_mut::<Entry>(), units.align_to::<[u16; UNITS]>()) })
        else {
            unreachable!("the input is aligned, and its text is padded")
        };
        // Most text is ASCII, which keeps its spans when each unit is cut down to a byte.
        text.clear();
        text.try_reserve(blocks.len() * UNITS).ok()?;
        for block in blocks {
            text.extend(block.iter().map(|unit| (*unit).min(WIDE.into()) as u8));
        }
        if let Some(first) = memchr(WIDE, text) {
            decode_wide(entries, blocks.as_flattened(), text, first)?;
        }
        Some(Self { entries, text })
    }

    #[inline]
    pub fn children(&self, container: &Entry) -> &'a [Entry] {
        &self.entries[range(container.value)]
    }

    /// Of a string or a number.
    #[inline]
    pub fn text(&self, entry: &Entry) -> &'a str {
        self.span(entry.value)
    }

    /// Of a member that was walked over.
    #[inline]
    pub fn key(&self, entry: &Entry) -> &'a str {
        self.span(entry.key)
    }

    #[inline]
    fn span(&self, span: u64) -> &'a str {
        // SAFETY: a span of Java's lies in the narrowed text, which is ASCII, and one of ours is a whole decoded string.
        unsafe { str::from_utf8_unchecked(&self.text[range(span)]) }
    }
}

/// Appends each string that has a [`WIDE`] to the text, and points its span there. Spans are in the order of the text.
fn decode_wide(entries: &mut [Entry], units: &[u16], text: &mut Vec<u8>, mut next: usize) -> Option<()> {
    let mut decode = |span: &mut u64| {
        let Range { start, end } = range(*span);
        if end > next {
            let (place, most) = (text.len(), 3 * (end - start));
            text.try_reserve(most).ok()?;
            text.resize(place + most, 0);
            let length = encoding_rs::mem::convert_utf16_to_utf8(&units[start..end], &mut text[place..]);
            text.truncate(place + length);
            *span = (place as u64) << 32 | length as u64;
            next = memchr(WIDE, &text[end..units.len()]).map_or(usize::MAX, |offset| end + offset);
        }
        Some(())
    };
    for entry in entries {
        if entry.name().is_none() {
            decode(&mut entry.key)?;
        }
        if matches!(entry.tag(), STRING | NUMBER) {
            decode(&mut entry.value)?;
        }
    }
    Some(())
}
