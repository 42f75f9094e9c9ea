//! Keys, which compare as text: the number `7` is the text `7`, and is not `007`.

use std::hash::{BuildHasher, Hasher};
use std::iter;
use std::sync::LazyLock;

use crate::{Fault, FaultKind, Heap, Kinds, Value, quote};

/// Stands between the parts of a composite key. UTF-8 never has it.
const SEPARATOR: u8 = 0xFF;

/// One seed for the process, because many threads load one table.
static HASHER: LazyLock<foldhash::quality::RandomState> = LazyLock::new(Default::default);

/// None if any part is empty, null or absent: such a key matches nothing.
#[inline]
pub(super) fn encode<'a>(heap: &'a Heap, parts: &[Value<'a>]) -> Result<Option<&'a [u8]>, Fault> {
    if let [only] = parts {
        return Ok(Some(text(heap, *only)?).filter(|text| !text.is_empty()));
    }
    let texts = heap.collect(iter::repeat_n(&[][..], parts.len()));
    for (slot, part) in texts.iter_mut().zip(parts) {
        *slot = text(heap, *part)?;
    }
    if texts.iter().any(|text| text.is_empty()) {
        return Ok(None);
    }
    let length = texts.iter().map(|text| text.len() + 1).sum();
    heap.reserve(length)?;
    let (key, mut start) = (heap.collect(iter::repeat_n(SEPARATOR, length)), 0);
    for text in texts {
        key[start..][..text.len()].copy_from_slice(text);
        start += text.len() + 1;
    }
    Ok(key.split_last().map(|(_, key)| key))
}

#[inline]
fn text<'a>(heap: &'a Heap, part: Value<'a>) -> Result<&'a [u8], Fault> {
    if part.is(Kinds::CONTAINER) {
        let message = format!("a key must be a string, a number or a boolean, but is {}", part.description());
        return Err(Fault::new(FaultKind::InvalidType, message));
    }
    let string = if part.is(Kinds::NUMBER | Kinds::BOOLEAN) { heap.to_json(part)? } else { part };
    Ok(heap.str(string).unwrap_or_default().as_bytes())
}

#[inline]
pub(super) fn hash(key: &[u8]) -> u32 {
    let mut hasher = HASHER.build_hasher();
    hasher.write(key);
    hasher.finish() as u32
}

/// As in `CAMPUS = "north", FLOOR = "2"`.
pub(super) fn describe(columns: &[String], key: &[u8]) -> String {
    let parts = columns.iter().zip(key.split(|byte| *byte == SEPARATOR));
    let parts = parts.map(|(column, part)| format!("{column} = {}", quote(&String::from_utf8_lossy(part))));
    parts.collect::<Vec<_>>().join(", ")
}
