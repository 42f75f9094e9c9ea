//! The tokens of templates: blanks, comments, names, numbers and escapes.

use std::ops::Range;

use remold_runtime::builtins::braces::escapes::json_escape_at;
use remold_runtime::number::is_json_number;

use super::syntax::Word;
use crate::diagnostic::{Problem, Span};
use crate::frontend::{MAX_NESTING, pasted};
use crate::ir::Constant;

pub(super) struct Reader<'a> {
    text: &'a str,
    pub at: usize,
    pub depth: usize,
    /// Where bytes of the text were written.
    locate: &'a dyn Fn(Range<usize>) -> Span,
}

fn is_in_name(character: char) -> bool {
    !character.is_whitespace() && !".,()[]{}\"'".contains(character) && pasted::help(character).is_none()
}

impl<'a> Reader<'a> {
    pub fn new(text: &'a str, locate: &'a dyn Fn(Range<usize>) -> Span) -> Self {
        Self { text, at: 0, depth: 0, locate }
    }

    pub fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    pub fn span(&self, bytes: Range<usize>) -> Span {
        (self.locate)(bytes)
    }

    pub fn since(&self, start: usize) -> Span {
        self.span(start..self.at)
    }

    pub fn next(&mut self) -> Option<char> {
        self.rest().chars().next().inspect(|character| self.at += character.len_utf8())
    }

    pub fn eat(&mut self, token: &str) -> bool {
        let found = self.rest().starts_with(token);
        self.at += if found { token.len() } else { 0 };
        found
    }

    pub fn take_while(&mut self, belongs: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest();
        let taken = &rest[..rest.find(|next| !belongs(next)).unwrap_or(rest.len())];
        self.at += taken.len();
        taken
    }

    pub fn skip_blanks(&mut self) {
        self.take_while(char::is_whitespace);
    }

    /// Takes `token` and the blanks before it, or nothing.
    pub fn eat_spaced(&mut self, token: &str) -> bool {
        let start = self.at;
        self.skip_blanks();
        let found = self.eat(token);
        self.at = if found { self.at } else { start };
        found
    }

    pub fn skip_blanks_and_comments(&mut self) -> Result<(), Problem> {
        loop {
            self.skip_blanks();
            let start = self.at;
            if self.eat("//") {
                self.take_while(|next| !matches!(next, '\n' | '\r'));
            } else if self.eat("/*") {
                let unclosed = || Problem::new(self.since(start), "this comment is never closed");
                self.at += self.rest().find("*/").ok_or_else(unclosed)? + 2;
            } else {
                return Ok(());
            }
        }
    }

    /// An error about the next token.
    pub fn expected(&mut self, wanted: &str) -> Problem {
        self.skip_blanks();
        let start = self.at;
        if self.take_while(is_in_name).is_empty() && !self.eat("}}") {
            self.next();
        }
        let found = match &self.text[start..self.at] {
            "" => "the end".into(),
            token => format!("`{token:.40}`"),
        };
        Problem::new(self.since(start), format!("expected {wanted}, but found {found}"))
    }

    pub fn nested<T>(&mut self, level: impl FnOnce(&mut Self) -> Result<T, Problem>) -> Result<T, Problem> {
        if self.depth == MAX_NESTING {
            let message = format!("the template nests deeper than the limit of {MAX_NESTING} levels");
            return Err(Problem::new(self.since(self.at), message));
        }
        self.depth += 1;
        let result = level(self);
        self.depth -= 1;
        result
    }

    pub fn name(&mut self) -> Option<Word> {
        let start = self.at;
        let text = self.take_while(is_in_name);
        (!text.is_empty()).then(|| Word { text: text.into(), span: self.since(start) })
    }

    /// A number, `true`, `false` or `null`. In a hole, one that goes on as a name is not taken.
    pub fn scalar(&mut self, in_hole: bool) -> Option<Constant> {
        let start = self.at;
        let is_numeral = self.rest().starts_with(|first: char| first.is_ascii_digit() || first == '-');
        let word = self.take_while(|next| next.is_ascii_alphanumeric() || is_numeral && "+-.".contains(next));
        let scalar = match (word, word.parse()) {
            _ if in_hole && self.rest().starts_with(is_in_name) => None,
            ("null", _) => Some(Constant::Null),
            ("true" | "false", _) => Some(Constant::Boolean(word == "true")),
            _ if !is_json_number(word.as_bytes()) => None,
            (_, Ok(integer)) if word != "-0" => Some(Constant::Integer(integer)),
            _ => Some(Constant::Number(word.into())),
        };
        self.at = if scalar.is_some() { self.at } else { start };
        scalar
    }

    pub fn escape(&mut self) -> Option<char> {
        let (character, length) = json_escape_at(self.rest())?;
        self.at += length;
        Some(character)
    }

    /// If the hole that starts here, in a JSON string, is written with that string's escapes: takes it, and gives its
    /// decoded text with the offset at which each byte, and the end, was written.
    pub fn escaped_hole(&mut self) -> Option<(String, Vec<usize>)> {
        let mut pairs = self.rest().as_bytes().windows(2);
        if pairs.find(|pair| matches!(*pair, [b'\\' | b'"', _] | b"}}"))?[0] != b'\\' {
            return None;
        }
        let (mut text, mut offsets) = (String::new(), Vec::new());
        let (mut braces, mut in_literal, mut escaped) = (0, false, false);
        while !self.rest().starts_with('"') {
            let start = self.at;
            let Some(character) = self.escape().or_else(|| self.next()) else { break };
            text.push(character);
            offsets.resize(text.len(), start);
            in_literal ^= character == '"' && !escaped;
            escaped = character == '\\' && !escaped;
            braces += i32::from(character == '{' && !in_literal) - i32::from(character == '}' && !in_literal);
            if braces == 0 {
                break;
            }
        }
        offsets.push(self.at);
        Some((text, offsets))
    }
}
