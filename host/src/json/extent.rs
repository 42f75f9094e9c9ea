//! Finds where a JSON value ends, without validating it.
//!
//! The answer is exact for valid text. For any other it is some later position, and the runner refuses that range.

use super::{Block, first_of, is_space, trim_end};

/// Whether a top-level value begins at `position`, the first byte of a line, judging by its neighbours alone.
///
/// A line break is never inside a string, and inside a container a comma or colon stands between any two values.
/// So in valid text this is never wrong, and in damaged text it keeps the damage from spreading to later records.
pub fn starts_record(text: &[u8], position: usize) -> bool {
    let starts_value = |byte: &u8| *byte > b' ' && !matches!(byte, b',' | b':' | b']' | b'}');
    let ends_value = |byte: &u8| !matches!(byte, b',' | b':' | b'[' | b'{');
    text.get(position).is_some_and(starts_value) && trim_end(&text[..position]).last().is_some_and(ends_value)
}

/// A search for the end of one value. It resumes where it stopped when the text has grown.
#[derive(Clone, Copy)]
pub struct Extent {
    start: usize,
    position: usize,
    depth: usize,
    in_string: bool,
    /// What the byte before `position` was.
    after_escape: bool,
    after_line_feed: bool,
}

impl Extent {
    pub fn new(start: usize) -> Self {
        Self {
            start,
            position: start + 1,
            depth: 1,
            in_string: false,
            after_escape: false,
            after_line_feed: false,
        }
    }

    /// The position after the value, unless the text ends first.
    #[inline]
    pub fn end(&mut self, text: &[u8]) -> Option<usize> {
        match text[self.start] {
            b'{' | b'[' => self.container_end(text),
            b'"' => self.string_end(text),
            _ => self.word_end(text),
        }
    }

    #[inline]
    fn word_end(&mut self, text: &[u8]) -> Option<usize> {
        let ends_word =
            |byte: &u8| is_space(*byte) || matches!(byte, b',' | b'"' | b'[' | b']' | b'{' | b'}');
        self.position += text[self.position..].iter().take_while(|byte| !ends_word(byte)).count();
        (self.position < text.len()).then_some(self.position)
    }

    #[inline]
    fn string_end(&mut self, text: &[u8]) -> Option<usize> {
        while let Some(distance) = first_of(*b"\"\\\n", &text[self.position..]) {
            self.position += distance;
            match text[self.position..] {
                [b'"', ..] => return Some(self.position + 1),
                [b'\n', ..] => return Some(self.position),
                [_, b'\n', ..] => self.position += 1,
                [_, _, ..] => self.position += 2,
                _ => return None,
            }
        }
        self.position = text.len();
        None
    }

    fn container_end(&mut self, text: &[u8]) -> Option<usize> {
        while self.position + Block::SIZE <= text.len() {
            if let Some(end) = self.step(text) {
                return Some(end);
            }
        }
        // The last block is partial, and is looked at again when it has grown.
        { *self }.step(text)
    }

    #[inline(always)]
    fn step(&mut self, text: &[u8]) -> Option<usize> {
        let (base, block) = (self.position, Block::at(text, self.position));
        self.position += Block::SIZE;
        let outside = !self.strings(&block);
        let (opens, closes) = (block.brackets(b'{') & outside, block.brackets(b'}') & outside);
        let line_feeds = block.equal(b'\n');
        let unindented = (line_feeds << 1 | u64::from(self.after_line_feed)) & !block.at_most(b' ');
        self.after_line_feed = line_feeds >> 63 == 1;

        let mut events = opens | closes | unindented;
        while events != 0 {
            let bit = events.trailing_zeros() as usize;
            if unindented >> bit & 1 == 1 && starts_record(text, base + bit) {
                return Some(trim_end(&text[..base + bit]).len());
            }
            self.depth = self.depth + (opens >> bit & 1) as usize - (closes >> bit & 1) as usize;
            if self.depth == 0 {
                return Some(base + bit + 1);
            }
            events &= events - 1;
        }
        None
    }

    /// The bytes of the block that are inside strings.
    #[inline(always)]
    fn strings(&mut self, block: &Block) -> u64 {
        let mut escaped = u64::from(std::mem::take(&mut self.after_escape));
        let mut backslashes = block.equal(b'\\') & !escaped;
        while backslashes != 0 {
            let escape = 1 << backslashes.trailing_zeros();
            escaped |= escape << 1;
            self.after_escape = escape >> 63 == 1;
            backslashes &= !(escape | escape << 1);
        }
        let mut inside = (block.equal(b'"') & !escaped) ^ u64::from(self.in_string);
        for shift in [1, 2, 4, 8, 16, 32] {
            inside ^= inside << shift;
        }
        self.in_string = inside >> 63 == 1;
        inside
    }
}
