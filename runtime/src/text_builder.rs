//! A string that is being built, which fails the record if the system has no memory for it.

use std::fmt;
use std::ops::{Deref, DerefMut};

use crate::memory::granted;

#[derive(Default)]
pub struct TextBuilder(pub(crate) String);

impl TextBuilder {
    #[inline]
    pub fn push_str(&mut self, text: &str) {
        self.with_room(text.len()).push_str(text);
    }

    #[inline]
    pub fn push(&mut self, character: char) {
        self.with_room(character.len_utf8()).push(character);
    }

    /// Copies `text`, but leaves to `replace` each character whose first byte `is_special`. Later bytes may be
    /// special only if their first byte is. The test is quickest if it has no branches.
    #[inline]
    pub fn push_mapped(
        &mut self,
        mut text: &str,
        is_special: impl Fn(u8) -> bool,
        mut replace: impl FnMut(&mut Self, char),
    ) {
        let is_plain = |chunk: &&[u8; 16]| chunk.iter().fold(true, |all, byte| all & !is_special(*byte));
        while let Some(&first) = text.as_bytes().first() {
            if is_special(first) {
                let mut characters = text.chars();
                characters.next().into_iter().for_each(|character| replace(self, character));
                text = characters.as_str();
                continue;
            }
            let mut run = 16 * text.as_bytes().as_chunks().0.iter().take_while(is_plain).count();
            run += text.as_bytes()[run..].iter().take_while(|byte| !is_special(**byte)).count();
            self.push_str(&text[..run]);
            text = &text[run..];
        }
    }

    /// The string itself, for code that adds about `bytes` to it.
    #[inline]
    pub fn with_room(&mut self, bytes: usize) -> &mut String {
        if self.0.capacity() - self.0.len() < bytes {
            granted(self.0.try_reserve(bytes));
        }
        &mut self.0
    }

    /// The string itself, for code that adds a number, a date or the like.
    #[inline]
    pub fn for_short_text(&mut self) -> &mut String {
        self.with_room(128)
    }
}

impl Deref for TextBuilder {
    type Target = str;

    #[inline]
    fn deref(&self) -> &str {
        &self.0
    }
}

impl DerefMut for TextBuilder {
    #[inline]
    fn deref_mut(&mut self) -> &mut str {
        &mut self.0
    }
}

impl Extend<char> for TextBuilder {
    #[inline]
    fn extend<I: IntoIterator<Item = char>>(&mut self, characters: I) {
        characters.into_iter().for_each(|character| self.push(character));
    }
}

impl<'a> Extend<&'a str> for TextBuilder {
    #[inline]
    fn extend<I: IntoIterator<Item = &'a str>>(&mut self, texts: I) {
        texts.into_iter().for_each(|text| self.push_str(text));
    }
}

impl fmt::Write for TextBuilder {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.push_str(text);
        Ok(())
    }
}
