//! Recognises the mistakes that people commonly make, and gives the right spelling.

use std::ops::Range;

use remold_runtime::number::is_json_number;

use super::lexer::{Token, is_word_character};
use super::parser::Parser;
use super::{Dialect, Written};
use crate::diagnostic::Problem;

impl Written<'_> {
    /// Widens `bytes` to what may have been meant as one name.
    pub(super) fn word_around(self, bytes: Range<usize>) -> Range<usize> {
        let belongs = |character: char| character.is_alphanumeric() || "_-".contains(character);
        let text = self.text();
        text[..bytes.start].trim_end_matches(belongs).len()
            ..text.len() - text[bytes.end..].trim_start_matches(belongs).len()
    }

    /// The name as it must be written in this file.
    fn quoted(self, name: Range<usize>) -> String {
        let quote = if matches!(self, Self::Embedded(_)) { "\\\"" } else { "\"" };
        format!("{quote}{}{quote}", &self.text()[name])
    }

    pub(super) fn quoting_help(self, name: Range<usize>) -> String {
        format!("if this is a field's name, quote it: {}", self.quoted(name))
    }
}

impl Parser<'_> {
    fn previous(&self) -> Option<&(Token, Range<usize>)> {
        self.tokens[..self.position].last()
    }

    /// The error for a next token that is not `wanted`.
    pub fn unexpected(&self, wanted: &str) -> Problem {
        let (bytes, written) = (self.bytes(), self.written);
        let previous = self.previous().map(|(token, _)| token);
        let help = match (previous, self.peek(0)) {
            (_, Token::End) => {
                return Problem::new(
                    written.span(bytes),
                    format!("expected {wanted}, but the expression ends"),
                );
            }
            (_, Token::Number(_)) => return self.bare_number(),
            (Some(Token::Quoted(_)), Token::Mark("(")) => Some("a function's name takes no quotes"),
            (None | Some(Token::Mark("|" | "(" | "[?" | ":" | ",")), Token::Mark(".")) => {
                Some("a path does not start with a dot: write a.b, or @ for the current value")
            }
            (_, Token::Mark("=")) => Some("to compare, write `==`"),
            (_, Token::Mark("&")) => {
                Some("`&` marks an argument of `sort_by` and the like; for \"and\", write `&&`")
            }
            (Some(Token::Mark("{")), Token::Mark("}")) => {
                Some("an empty object is written in backticks: `{}`")
            }
            (Some(Token::Mark("[")), Token::Identifier | Token::Quoted(_) | Token::RawString(_)) => {
                Some("write a member as a.name, a list as a.[x, y] and a filter as a[?x]")
            }
            (_, Token::Identifier) if matches!(self.spelling(), "and" | "or") => Some("write `&&` or `||`"),
            _ => None,
        };
        let problem = Problem::new(written.span(bytes), format!("expected {wanted}"));
        help.into_iter().fold(problem, Problem::help)
    }

    /// Digits stand alone only in an index or a slice.
    fn bare_number(&self) -> Problem {
        let (bytes, written) = (self.bytes(), self.written);
        let rest = &written.text()[bytes.start..];
        let after =
            rest.trim_start_matches(|character| is_word_character(character) || ".+-".contains(character));
        let number = &rest[..rest.len() - after.len()];
        let word = written.word_around(bytes.clone());
        let after_dot = matches!(self.previous(), Some((Token::Mark("."), _)));
        if word.start == bytes.start && !after_dot && is_json_number(number.as_bytes()) {
            return Problem::new(
                written.span(bytes.start..bytes.start + number.len()),
                "a number needs backticks",
            )
            .help(format!("write `{number}`"));
        }
        Problem::new(
            written.span(word.clone()),
            "a name that starts with a digit or holds a hyphen needs quotes",
        )
        .help(format!("write {}", written.quoted(word)))
    }

    /// If the next token is a hyphen between two words: an error in a column, and elsewhere a hint for later.
    pub fn check_hyphen(&self) -> Result<Option<String>, Problem> {
        let (bytes, written) = (self.bytes(), self.written);
        let joins_words = self.spelling() == "-"
            && matches!(self.previous(), Some((Token::Identifier, before)) if before.end == bytes.start)
            && matches!(&self.tokens[self.position + 1], (Token::Identifier, after) if after.start == bytes.end)
            && *self.peek(2) != Token::Mark("(");
        // Only a word's first hyphen looks at the whole of it.
        let is_first =
            || self.position < 2 || !written.text()[..self.tokens[self.position - 1].1.start].ends_with('-');
        if !joins_words || !is_first() {
            return Ok(None);
        }
        let word = written.word_around(bytes);
        match self.dialect {
            Dialect::Standard => Ok(Some(written.quoting_help(word))),
            Dialect::Columns => {
                Err(Problem::new(written.span(word.clone()), "a name with a hyphen needs quotes")
                    .help(format!("write {}; to subtract, put spaces around the `-`", written.quoted(word))))
            }
        }
    }

    /// Warns if the expression that starts here looks like a literal that lacks its backticks.
    pub fn check_bare_literal(&mut self) {
        let is_suspect = match self.previous() {
            Some((Token::Mark("." | "|"), _)) => false,
            Some((Token::Comparator(_), _)) => true,
            _ => self.dialect == Dialect::Columns,
        };
        let spelling = self.spelling();
        let effect = match spelling {
            "true" | "false" | "null" => "reads the field of that name",
            "[]" => "flattens the current value",
            _ => return,
        };
        if is_suspect && !matches!(self.peek(1), Token::Mark("." | "[" | "[?" | "[]" | "(")) {
            let problem = Problem::new(
                self.written.span(self.bytes()),
                format!("without backticks, {spelling} {effect}"),
            );
            self.warnings.push(problem.help(format!("for the constant, write `{spelling}`")));
        }
    }
}
