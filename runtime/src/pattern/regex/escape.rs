//! Reads what follows a backslash.

use regex_syntax::hir::ClassUnicode;

use super::Flags;
use super::class::{property, shorthand};
use super::translate::Translator;
use crate::pattern::PatternError;
use crate::pattern::error::Excerpt;

/// The meaning of an escape, or of a bare character that has an escape's job.
pub(super) enum Escape {
    /// A code point, which may be a lone surrogate and then matches nothing.
    Character(u32),
    Set(ClassUnicode),
    /// Translated syntax that matches no text.
    Assertion(&'static str),
    /// Translated syntax that matches text.
    Sequence(&'static str),
    Reference(usize),
    LineStart,
    LineEnd {
        multiline: bool,
    },
}

impl Translator<'_> {
    pub(super) fn escape(&mut self) -> Result<Escape, PatternError> {
        let letter = self.next_raw().ok_or_else(|| self.error("it ends in a backslash"))?;
        let code = match letter {
            'a' => Some(0x07),
            'e' => Some(0x1b),
            'f' => Some(0x0c),
            'n' => Some(0x0a),
            'r' => Some(0x0d),
            't' => Some(0x09),
            'c' => self.next().map(|character| u32::from(character) ^ 64),
            '0' => self.octal(),
            'x' if self.eat('{') => self.number(16).filter(|&code| code <= 0x10ffff && self.eat('}')),
            'x' => self.hexadecimal(2),
            'u' => self.utf16(),
            'A' => return Ok(Escape::Assertion(r"\A")),
            'z' => return Ok(Escape::Assertion(r"\z")),
            'G' => return Ok(Escape::Assertion(r"\G")),
            // Java 17 takes any script's letters as word characters here, though not in `\w`.
            'b' => return Ok(Escape::Assertion(r"\b")),
            'B' => return Ok(Escape::Assertion(r"\B")),
            'Z' => return Ok(Escape::LineEnd { multiline: false }),
            'R' => return Ok(Escape::Sequence(r"(?:\r\n|[\n-\r\x{85}\x{2028}\x{2029}])")),
            '1'..='9' => return Ok(self.numbered_reference(letter as usize - '0' as usize)),
            'k' if self.eat('<') => return self.named_reference(),
            'p' | 'P' => return Ok(signed(letter, self.named_set()?)),
            'N' | 'X' => return Err(self.error(format_args!(r"`\{letter}` is not supported"))),
            _ if letter.is_ascii_alphabetic() => {
                let unicode = self.flags.has(Flags::UNICODE_CHARACTER_CLASS);
                let set = shorthand(letter.to_ascii_lowercase(), unicode);
                let set = set.ok_or_else(|| self.error(format_args!(r"there is no escape `\{letter}`")))?;
                return Ok(signed(letter, set));
            }
            _ => Some(letter.into()),
        };
        code.map(Escape::Character)
            .ok_or_else(|| self.error(format_args!(r"`\{letter}` needs a character code")))
    }

    fn octal(&mut self) -> Option<u32> {
        let first = self.digit(8)?;
        let more = if first <= 3 { 2 } else { 1 };
        Some((0..more).map_while(|_| self.digit(8)).fold(first, |code, digit| code * 8 + digit))
    }

    fn hexadecimal(&mut self, digits: usize) -> Option<u32> {
        (0..digits).try_fold(0, |code, _| Some(code * 16 + self.digit(16)?))
    }

    fn utf16(&mut self) -> Option<u32> {
        let unit = self.hexadecimal(4)?;
        let position = self.position;
        if (0xd800..0xdc00).contains(&unit)
            && self.eat('\\')
            && self.eat('u')
            && let Some(low @ 0xdc00..0xe000) = self.hexadecimal(4)
        {
            return Some(0x10000 + ((unit - 0xd800) << 10) + (low - 0xdc00));
        }
        self.position = position;
        Some(unit)
    }

    /// Further digits count only while they name a group that has been opened.
    fn numbered_reference(&mut self, mut number: usize) -> Escape {
        while let Some(digit) = self.peek().and_then(|next| next.to_digit(10))
            && number * 10 + digit as usize <= self.output.group_count
        {
            number = number * 10 + digit as usize;
            self.position += 1;
        }
        Escape::Reference(number)
    }

    fn named_reference(&mut self) -> Result<Escape, PatternError> {
        let name = self.group_name()?;
        match self.output.named_groups.iter().find(|(known, _)| *known == name) {
            Some(&(_, number)) => Ok(Escape::Reference(number)),
            None => Err(self.error(format_args!("no earlier group is named {}", Excerpt(&name)))),
        }
    }

    fn named_set(&mut self) -> Result<ClassUnicode, PatternError> {
        let mut name = String::new();
        if self.eat('{') {
            while !self.eat('}') {
                name.push(self.next().ok_or_else(|| self.error(r"`\p{` is never closed"))?);
            }
        } else {
            name.extend(self.next());
        }
        property(&name, self.flags)
            .ok_or_else(|| self.error(format_args!("{} is no known character property", Excerpt(&name))))
    }
}

/// A capital letter, as in `\D`, stands for the complement.
fn signed(letter: char, mut set: ClassUnicode) -> Escape {
    if letter.is_ascii_uppercase() {
        set.negate();
    }
    Escape::Set(set)
}
