//! Counts the units of a text and finds positions in it, a chunk of bytes at a time.

/// The units of this many bytes fit a byte, which lets the compiler count them in vectors.
const CHUNK: usize = 64;

#[derive(Clone, Copy, PartialEq)]
pub enum Unit {
    CodePoint,
    Utf16,
}

impl Unit {
    /// A character's units all count at its first byte.
    #[inline(always)]
    fn in_byte(self, byte: u8) -> u8 {
        u8::from(byte & 0xC0 != 0x80) + u8::from(self == Self::Utf16 && byte >= 0xF0)
    }

    #[inline(always)]
    fn in_chunk(self, bytes: &[u8]) -> usize {
        bytes.iter().map(|byte| self.in_byte(*byte)).sum::<u8>().into()
    }

    #[inline(always)]
    pub fn count(self, text: &str) -> usize {
        let (chunks, rest) = text.as_bytes().as_chunks::<CHUNK>();
        let in_rest = if rest.is_ascii() { rest.len() } else { self.in_chunk(rest) };
        chunks.iter().map(|chunk| self.in_chunk(chunk)).sum::<usize>() + in_rest
    }

    /// The bytes and the units of the shortest prefix that has `wanted` units, or of all the text if it has fewer.
    /// That is one unit too many if `wanted` falls inside a surrogate pair.
    #[inline(always)]
    pub fn prefix(self, text: &str, wanted: usize) -> (usize, usize) {
        let bytes = text.as_bytes();
        let mut offset = wanted.min(bytes.len());
        if bytes[..offset].is_ascii() {
            return (offset, offset);
        }
        let mut seen;
        (offset, seen) = (0, 0);
        while let Some(chunk) = bytes[offset..].first_chunk::<CHUNK>()
            && let after = seen + self.in_chunk(chunk)
            && after <= wanted
        {
            (offset, seen) = (offset + CHUNK, after);
        }
        while offset < bytes.len() && (seen < wanted || !text.is_char_boundary(offset)) {
            (offset, seen) = (offset + 1, seen + usize::from(self.in_byte(bytes[offset])));
        }
        (offset, seen)
    }
}

#[test]
fn prefixes_agree_with_counting_characters() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..100 {
        let kinds = random.usize(1..=4);
        let text: String =
            (0..random.usize(..100)).map(|_| ['a', '😀', 'é', '€'][random.usize(..kinds)]).collect();
        for (unit, width) in [(Unit::CodePoint, (|_| 1) as fn(char) -> usize), (Unit::Utf16, char::len_utf16)]
        {
            let (mut offset, mut seen) = (0, 0);
            for character in text.chars() {
                assert_eq!(unit.prefix(&text, seen), (offset, seen));
                let inside = unit.prefix(&text, seen + 1);
                (offset, seen) = (offset + character.len_utf8(), seen + width(character));
                assert_eq!(inside, (offset, seen));
            }
            assert_eq!((unit.count(&text), unit.prefix(&text, usize::MAX)), (seen, (offset, seen)));
        }
    }
}
