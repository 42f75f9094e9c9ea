//! A part of a string in the spec, which knows where it was written and which characters `\` makes ordinary.

use std::ops::{Bound, Deref, RangeBounds};

use remold_runtime::builtins::java;

use crate::diagnostic::{Problem, Span};
use crate::frontend::json::Text;

#[derive(Clone, Copy)]
pub struct Excerpt<'a> {
    text: &'a Text,
    start: usize,
    end: usize,
}

impl Deref for Excerpt<'_> {
    type Target = str;

    fn deref(&self) -> &str {
        &self.text[self.start..self.end]
    }
}

impl<'a> Excerpt<'a> {
    pub fn of(text: &'a Text) -> Self {
        Self { text, start: 0, end: text.len() }
    }

    pub fn span(self) -> Span {
        if self.is_empty() { self.text.span } else { self.text.span_of(self.start..self.end) }
    }

    pub fn problem(self, message: impl Into<String>) -> Problem {
        Problem::new(self.span(), message)
    }

    pub fn part(self, bytes: impl RangeBounds<usize>) -> Self {
        let start = if let Bound::Included(start) = bytes.start_bound() { *start } else { 0 };
        let end = match bytes.end_bound() {
            Bound::Included(last) => last + 1,
            Bound::Excluded(end) => *end,
            Bound::Unbounded => self.len(),
        };
        Self { text: self.text, start: self.start + start, end: self.start + end }
    }

    pub fn after(self, prefix: char) -> Option<Self> {
        self.starts_with(prefix).then(|| self.part(prefix.len_utf8()..))
    }

    /// What lies between an opening parenthesis and a final closing one; without the first, the whole.
    pub fn without_parentheses(self) -> Result<Self, Problem> {
        match self.after('(') {
            Some(inner) if inner.ends_with(')') => Ok(inner.part(..inner.len() - 1)),
            Some(_) => Err(self.problem("expected `)` at the end of this")),
            None => Ok(self),
        }
    }

    pub fn trimmed(self) -> Self {
        let start = self.find(|character| character > ' ').unwrap_or(0);
        self.part(start..start + java::trim(&self).len())
    }

    /// The offsets of those of `marks` that are not escaped.
    pub fn marks(self, marks: &'static str) -> impl Iterator<Item = usize> + use<'a> {
        let mut escaped = false;
        self.text[self.start..self.end].char_indices().filter_map(move |(offset, character)| {
            let is_mark = !escaped && marks.contains(character);
            escaped = !escaped && character == '\\';
            is_mark.then_some(offset)
        })
    }

    pub fn mark(self, marks: &'static str) -> Option<usize> {
        self.marks(marks).next()
    }

    /// Fails at the first of `marks`, which has no meaning in this `place`.
    pub fn forbid(self, marks: &'static str, place: &str) -> Result<(), Problem> {
        let Some(mark) = self.mark(marks).map(|offset| self.part(offset..=offset)) else { return Ok(()) };
        let problem = mark.problem(format!("`{}` cannot be used {place}", &*mark));
        Err(problem.help(format!(r"for the character itself, write `\\{}`", &*mark)))
    }

    pub fn unescaped(self) -> String {
        let mut characters = self.chars();
        std::iter::from_fn(|| match characters.next()? {
            '\\' => characters.next(),
            ordinary => Some(ordinary),
        })
        .collect()
    }

    /// The pieces between these one-byte separators.
    pub fn cut(self, separators: impl Iterator<Item = usize>) -> Vec<Self> {
        let mut start = 0;
        let ends = separators.chain([self.len()]);
        ends.map(|end| self.part(std::mem::replace(&mut start, end + 1)..end)).collect()
    }

    /// The keys that `|` separates, in an operation that has escapes.
    pub fn alternatives(self) -> Vec<Self> {
        self.alternatives_at(self.marks("|"))
    }

    /// The keys that `|` separates, in an operation where `\` is an ordinary character.
    pub fn plain_alternatives(self) -> Vec<Self> {
        self.alternatives_at(self.match_indices('|').map(|(offset, _)| offset))
    }

    fn alternatives_at(self, bars: impl Iterator<Item = usize>) -> Vec<Self> {
        let mut pieces = self.cut(bars);
        while !self.is_empty() && pieces.pop_if(|piece| piece.is_empty()).is_some() {}
        pieces
    }
}
