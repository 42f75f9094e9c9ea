//! Places in a text, as distances, so that each batch can be counted alone and the counts added in order.

use std::fmt;
use std::ops::Add;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Position {
    line_ends: u64,
    /// Since the last line end.
    characters: u64,
}

impl Position {
    pub fn after(text: &[u8], line_end: u8) -> Self {
        let last_line = memchr::memrchr(line_end, text).map_or(0, |last| last + 1);
        Self {
            line_ends: bytecount::count(&text[..last_line], line_end) as u64,
            characters: bytecount::num_chars(&text[last_line..]) as u64,
        }
    }

    /// Counted from 1.
    pub fn line(self) -> u64 {
        self.line_ends + 1
    }

    /// Counted from 1, in characters.
    pub fn column(self) -> u64 {
        self.characters + 1
    }
}

impl Add for Position {
    type Output = Self;

    fn add(self, further: Self) -> Self {
        let characters = further.characters + if further.line_ends == 0 { self.characters } else { 0 };
        Self { line_ends: self.line_ends + further.line_ends, characters }
    }
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.line(), self.column())
    }
}
