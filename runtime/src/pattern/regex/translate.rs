//! Rewrites a Java regex in the syntax that `regex-automata` and `fancy-regex` share.
//!
//! The output leans on none of those engines' defaults: flags are resolved here, every class is
//! spelled out as ranges, and groups are only numbered. Each atom comes out as one repeatable unit.

use std::fmt::Display;

use regex_syntax::hir::ClassUnicode;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::class::{set_of, write_set};
use super::engine::too_large;
use super::escape::Escape;
use super::{Flags, LINE_TERMINATORS};
use crate::pattern::PatternError;

/// Groups and classes together. A level may become two in the output, where `fancy-regex` allows 64.
const NESTING_LIMIT: usize = 30;
/// Bytes of translated pattern.
const LENGTH_LIMIT: usize = 1 << 20;

/// Which use a translation is for.
#[derive(Clone, Copy, Default)]
pub(super) struct Variant {
    pub goal: Goal,
    /// Spell `^` and `$` with look-around. That matters only for a final or non-ASCII line
    /// terminator, so all other texts are spared the backtracker.
    pub exact_anchors: bool,
}

#[derive(Clone, Copy, Default)]
pub(super) enum Goal {
    #[default]
    Find,
    /// The match must span the text.
    Whole,
    /// The match must not begin where the search does.
    FindFurther,
}

/// Which of the anchors that call for a [`Variant`] a pattern has.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Anchors {
    pub text_end: bool,
    pub line_start: bool,
    pub line_end: bool,
    pub previous_match: bool,
}

#[derive(Default)]
pub(super) struct Translation {
    pub pattern: String,
    /// The only text that the pattern matches, if it is a plain literal.
    pub literal: Option<String>,
    pub group_count: usize,
    pub named_groups: Vec<(String, usize)>,
    pub needs_backtracking: bool,
    pub folds_unicode_references: bool,
    pub anchors: Anchors,
}

pub(super) fn translate(source: &str, flags: Flags, variant: Variant) -> Result<Translation, PatternError> {
    if source.len() > LENGTH_LIMIT {
        return Err(too_large(source));
    }
    let mut translator = Translator {
        source,
        input: expand_quotes(source, flags.has(Flags::LITERAL)),
        position: 0,
        depth: 0,
        flags,
        variant,
        output: Translation { literal: Some(String::new()), ..Translation::default() },
    };
    translator.alternatives()?;
    if translator.next().is_some() {
        return Err(translator.error("`)` closes no group"));
    }
    let mut output = translator.output;
    match variant.goal {
        Goal::Find => {}
        Goal::Whole => output.pattern = format!(r"\A(?:{})\z", output.pattern),
        Goal::FindFurther => output.pattern = format!(r"(?!\G)(?:{})", output.pattern),
    }
    Ok(output)
}

/// Turns `\Q...\E` into single escapes, pairing each character with its column in `source`.
fn expand_quotes(source: &str, all_quoted: bool) -> Vec<(char, usize)> {
    let mut expanded = Vec::new();
    let mut quoted = all_quoted;
    let mut characters = source.chars().zip(1..).peekable();
    while let Some((character, column)) = characters.next() {
        let toggle = if quoted { 'E' } else { 'Q' };
        if character == '\\' && !all_quoted && characters.next_if(|&(next, _)| next == toggle).is_some() {
            quoted = !quoted;
        } else if quoted && character.is_ascii() {
            expanded.extend(format!(r"\x{:02x}", u32::from(character)).chars().map(|part| (part, column)));
        } else {
            expanded.push((character, column));
            expanded.extend(characters.next_if(|_| character == '\\'));
        }
    }
    expanded
}

pub(super) struct Translator<'s> {
    source: &'s str,
    input: Vec<(char, usize)>,
    pub position: usize,
    depth: usize,
    pub flags: Flags,
    variant: Variant,
    pub output: Translation,
}

/// Whether an atom can match text. The engines refuse to repeat some of those that cannot.
#[derive(Clone, Copy, PartialEq)]
enum Width {
    Zero,
    Some,
}

impl Translator<'_> {
    /// Blames the character read last.
    pub fn error(&self, reason: impl Display) -> PatternError {
        let column = self.input[..self.position].last().map_or(1, |&(_, column)| column);
        PatternError::bad_pattern("regex", self.source, format_args!("{reason} (at character {column})"))
    }

    pub fn peek_raw(&self, ahead: usize) -> Option<char> {
        self.input.get(self.position + ahead).map(|&(character, _)| character)
    }

    pub fn next_raw(&mut self) -> Option<char> {
        self.peek_raw(0).inspect(|_| self.position += 1)
    }

    /// Looks at the next character that is no blank or comment.
    pub fn peek(&mut self) -> Option<char> {
        let mut in_comment = false;
        while self.flags.has(Flags::COMMENTS) {
            match self.peek_raw(0)? {
                '#' => in_comment = true,
                character if in_comment => in_comment = !self.terminators().contains(&character),
                ' ' | '\t'..='\r' => {}
                _ => break,
            }
            self.position += 1;
        }
        self.peek_raw(0)
    }

    pub fn next(&mut self) -> Option<char> {
        self.peek().inspect(|_| self.position += 1)
    }

    pub fn eat(&mut self, expected: char) -> bool {
        self.peek() == Some(expected) && self.next().is_some()
    }

    pub fn digit(&mut self, radix: u32) -> Option<u32> {
        self.peek()?.to_digit(radix).inspect(|_| self.position += 1)
    }

    /// Reads one or more digits. A number too large for any use saturates.
    pub fn number(&mut self, radix: u32) -> Option<u32> {
        let mut number = self.digit(radix)?;
        while let Some(digit) = self.digit(radix) {
            number = number.saturating_mul(radix).saturating_add(digit);
        }
        Some(number)
    }

    pub fn nested<T>(
        &mut self,
        read: impl FnOnce(&mut Self) -> Result<T, PatternError>,
    ) -> Result<T, PatternError> {
        if self.depth == NESTING_LIMIT {
            return Err(self.error(format_args!("groups and classes nest more than {NESTING_LIMIT} deep")));
        }
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }

    fn terminators(&self) -> &'static [char] {
        if self.flags.has(Flags::UNIX_LINES) { &['\n'] } else { &LINE_TERMINATORS }
    }

    fn emit(&mut self, syntax: &str) {
        self.output.literal = None;
        self.output.pattern.push_str(syntax);
    }

    fn emit_backtracking(&mut self, syntax: &str) {
        self.output.needs_backtracking = true;
        self.emit(syntax);
    }

    fn emit_set(&mut self, set: &ClassUnicode) {
        self.output.literal = None;
        write_set(set, &mut self.output.pattern);
    }

    fn emit_character(&mut self, code: u32) {
        let set = self.fold_case(set_of(code, code));
        match (&mut self.output.literal, char::from_u32(code)) {
            (Some(literal), Some(character)) if set.literal().is_some() => literal.push(character),
            (literal, _) => *literal = None,
        }
        write_set(&set, &mut self.output.pattern);
    }

    fn alternatives(&mut self) -> Result<Width, PatternError> {
        let mut width = Width::Zero;
        while let Some(character) = self.peek().filter(|&character| character != ')') {
            let start = self.output.pattern.len();
            if start > LENGTH_LIMIT {
                return Err(too_large(self.source));
            }
            if self.eat('|') {
                self.emit("|");
                continue;
            }
            // Java lets a count stand after nothing, where it repeats the empty string.
            let atom = if character == '{' { Some(Width::Zero) } else { self.atom(character)? };
            if let Some(atom) = atom {
                self.repetition(start, atom)?;
                width = if atom == Width::Some { atom } else { width };
            }
        }
        Ok(width)
    }

    /// Gives `None` for a group that only sets flags.
    fn atom(&mut self, first: char) -> Result<Option<Width>, PatternError> {
        self.position += 1;
        let escape = match first {
            '(' => return self.nested(Self::group),
            '*' | '+' | '?' => {
                let error = self.error(format_args!("`{first}` has nothing to repeat"));
                return Err(error.with_help("put a backslash before it to match the character itself"));
            }
            '[' => Escape::Set(self.nested(Self::class)?),
            '.' => {
                let excluded = if self.flags.has(Flags::DOTALL) { &[] } else { self.terminators() };
                let mut set = ClassUnicode::empty();
                excluded.iter().for_each(|&end| set.union(&set_of(end.into(), end.into())));
                set.negate();
                self.emit_set(&set);
                return Ok(Some(Width::Some));
            }
            '^' => Escape::LineStart,
            '$' => Escape::LineEnd { multiline: self.flags.has(Flags::MULTILINE) },
            '\\' => self.escape()?,
            _ => Escape::Character(first.into()),
        };
        let width = match escape {
            Escape::Assertion(_) | Escape::LineStart | Escape::LineEnd { .. } => Width::Zero,
            _ => Width::Some,
        };
        let canonical = self.flags.has(Flags::CANON_EQ) && !self.flags.has(Flags::LITERAL);
        match escape {
            Escape::Character(code) if canonical => self.canonical_character(code),
            Escape::Character(code) => self.emit_character(code),
            Escape::Set(set) if canonical && first == '[' => self.canonical_set(&set),
            Escape::Set(set) => self.emit_set(&set),
            Escape::Assertion(r"\G") => {
                self.output.anchors.previous_match = true;
                // The branch that never matches keeps `fancy-regex` from ending the search at the
                // first miss, which is wrong inside a look-behind.
                self.emit_backtracking(r"(?:\G|\b\B)");
            }
            Escape::Assertion(syntax) | Escape::Sequence(syntax) => self.emit(syntax),
            Escape::LineStart => self.line_start(),
            Escape::LineEnd { multiline } => self.line_end(multiline),
            Escape::Reference(number) => {
                let folds = self.flags.has(Flags::CASE_INSENSITIVE);
                self.output.folds_unicode_references |= folds && self.flags.has(Flags::UNICODE_CASE);
                self.emit_backtracking(&format!(r"(?{}:\{number})", if folds { "i" } else { "" }));
            }
        }
        Ok(Some(width))
    }

    /// Matches a letter and its accents whether they are composed or not.
    fn canonical_character(&mut self, code: u32) {
        let Some(base) = char::from_u32(code) else { return self.emit_character(code) };
        let mut cluster = String::from(base);
        while self.peek_raw(0).is_some_and(is_combining_mark) {
            cluster.extend(self.next_raw());
        }
        self.emit("(?:");
        cluster.nfd().for_each(|part| self.emit_character(part.into()));
        self.emit("|");
        cluster.nfc().for_each(|part| self.emit_character(part.into()));
        self.emit(")");
    }

    /// Also matches the decomposed forms of the set's accented letters, from Latin up to kana.
    fn canonical_set(&mut self, set: &ClassUnicode) {
        self.emit("(?:");
        for member in set.iter().flat_map(|range| range.start()..=range.end().min('\u{30ff}')) {
            if member.nfd().count() > 1 {
                member.nfd().for_each(|part| self.emit_set(&set_of(part.into(), part.into())));
                self.emit("|");
            }
        }
        self.emit_set(set);
        self.emit(")");
    }

    fn line_start(&mut self) {
        self.output.anchors.line_start |= self.flags.has(Flags::MULTILINE);
        match (self.flags.has(Flags::MULTILINE), self.flags.has(Flags::UNIX_LINES)) {
            (false, _) => self.emit(r"\A"),
            (true, true) if !self.variant.exact_anchors => self.emit("(?m:^)"),
            (true, false) if !self.variant.exact_anchors => self.emit("(?mR:^)"),
            (true, true) => self.emit_backtracking(r"(?m:^)(?!\z)"),
            (true, false) => self.emit_backtracking(r"(?:(?mR:^)|(?<=[\x{85}\x{2028}\x{2029}]))(?!\z)"),
        }
    }

    fn line_end(&mut self, multiline: bool) {
        self.output.anchors.text_end |= !multiline;
        self.output.anchors.line_end |= multiline;
        match (multiline, self.flags.has(Flags::UNIX_LINES)) {
            (true, true) => self.emit("(?m:$)"),
            (true, false) if !self.variant.exact_anchors => self.emit("(?mR:$)"),
            (true, false) => self.emit_backtracking(r"(?:(?mR:$)|(?=[\x{85}\x{2028}\x{2029}]))"),
            (false, _) if !self.variant.exact_anchors => self.emit(r"\z"),
            (false, true) => self.emit_backtracking(r"(?=\n?\z)"),
            (false, false) => self.emit_backtracking(r"(?=(?:\r\n|(?<!\r)\n|[\r\x{85}\x{2028}\x{2029}])?\z)"),
        }
    }

    fn group(&mut self) -> Result<Option<Width>, PatternError> {
        let outer_flags = self.flags;
        let opening = if !self.eat('?') {
            "("
        } else if self.eat('=') {
            "(?="
        } else if self.eat('!') {
            "(?!"
        } else if self.eat('>') {
            "(?>"
        } else if !self.eat('<') {
            self.inline_flags();
            match self.next() {
                Some(')') => return Ok(None),
                Some(':') => "(?:",
                _ => return Err(self.error("unknown flag or kind of group")),
            }
        } else if self.eat('=') {
            "(?<="
        } else if self.eat('!') {
            "(?<!"
        } else {
            let name = self.group_name()?;
            if self.output.named_groups.iter().any(|(known, _)| *known == name) {
                return Err(self.error("an earlier group has the same name"));
            }
            self.output.named_groups.push((name, self.output.group_count + 1));
            "("
        };
        self.output.group_count += usize::from(opening == "(");
        self.output.needs_backtracking |= !matches!(opening, "(" | "(?:");
        self.emit(opening);
        let width = self.alternatives()?;
        if !self.eat(')') {
            return Err(self.error("`(` is never closed"));
        }
        self.emit(")");
        self.flags = outer_flags;
        Ok(Some(if opening.ends_with(['=', '!']) { Width::Zero } else { width }))
    }

    fn inline_flags(&mut self) {
        let mut enable = true;
        loop {
            if let Some(flag) = self.peek().and_then(Flags::from_letter) {
                self.position += 1;
                self.flags = if enable { self.flags.with(flag) } else { self.flags.without(flag) };
            } else if enable && self.eat('-') {
                enable = false;
            } else {
                return;
            }
        }
    }

    /// Reads `name>`.
    pub fn group_name(&mut self) -> Result<String, PatternError> {
        let mut name = String::new();
        loop {
            match self.next() {
                Some('>') if !name.is_empty() => return Ok(name),
                Some(letter) if letter.is_ascii_alphabetic() => name.push(letter),
                Some(digit) if digit.is_ascii_digit() && !name.is_empty() => name.push(digit),
                _ => return Err(self.error("a group name is a letter, then letters or digits, then `>`")),
            }
        }
    }

    /// Applies a quantifier, if one follows, to the atom that begins at `start` in the output.
    fn repetition(&mut self, start: usize, atom: Width) -> Result<(), PatternError> {
        let Some(symbol @ ('?' | '*' | '+' | '{')) = self.peek() else { return Ok(()) };
        self.position += 1;
        let (least, most) = match symbol {
            '?' => (0, Some(1)),
            '*' => (0, None),
            '+' => (1, None),
            _ => self.counts()?,
        };
        let lazy = self.eat('?');
        let possessive = !lazy && self.eat('+');
        if atom == Width::Some {
            let most = most.map_or(String::new(), |most| most.to_string());
            self.emit(&format!("{{{least},{most}}}{}", if lazy { "?" } else { "" }));
        } else if least == 0 {
            self.output.pattern.insert_str(start, "(?:");
            self.emit("|)");
        }
        if possessive {
            self.output.pattern.insert_str(start, "(?>");
            self.emit_backtracking(")");
        }
        Ok(())
    }

    fn counts(&mut self) -> Result<(u32, Option<u32>), PatternError> {
        let least = self.number(10);
        let most = if self.eat(',') { self.number(10) } else { least };
        match least {
            Some(least) if most.is_some_and(|most| most < least) => {
                Err(self.error("the counts are out of order"))
            }
            Some(least) if self.eat('}') => Ok((least, most)),
            _ => Err(self
                .error("`{` must begin a count such as `{2,5}`")
                .with_help(r"write `\{` to match a brace")),
        }
    }
}
