//! Regular expressions with the syntax and semantics of Java 17's `java.util.regex`.
//!
//! A pattern is translated and handed to the cheapest engine that can run it: substring search for
//! a literal, tables for a few sets of characters, finite automata (linear time) for most others, and a backtracker with a step limit for
//! look-around, back-references and possessive or atomic matching. Only the backtracker allocates
//! in use, once for each match whose groups are read. All matching is charged to the record's steps.
//!
//! Offsets are in bytes, and an empty match never falls inside a character, where Java would split
//! a surrogate pair.

mod class;
mod engine;
mod escape;
mod flags;
mod meter;
mod replace;
mod sets;
#[cfg(test)]
mod tests;
mod translate;

use std::ops::Range;
use std::sync::OnceLock;

use super::PatternError;
use crate::{Heap, stack};
use engine::{Engine, Groups};
pub use flags::Flags;
use meter::Meter;
pub use replace::Replaced;
use translate::{Anchors, Goal, Variant, translate};

const LINE_TERMINATORS: [char; 5] = ['\n', '\r', '\u{85}', '\u{2028}', '\u{2029}'];

/// A prepared regular expression.
#[derive(Debug)]
pub struct Regex {
    source: Box<str>,
    flags: Flags,
    group_count: usize,
    /// Sorted by name.
    named_groups: Vec<(String, usize)>,
    anchors: Anchors,
    /// The engine of the default [`Variant`].
    engine: Engine,
    /// The engines of the other variants, which most programs never need.
    variants: [OnceLock<Result<Box<Engine>, PatternError>>; 5],
}

impl Regex {
    pub fn new(source: &str) -> Result<Self, PatternError> {
        Self::with_flags(source, Flags::NONE)
    }

    pub fn with_flags(source: &str, flags: Flags) -> Result<Self, PatternError> {
        let mut translation = translate(source, flags, Variant::default())?;
        translation.named_groups.sort();
        Ok(Self {
            source: source.into(),
            flags,
            engine: Engine::new(source, &translation)?,
            group_count: translation.group_count,
            named_groups: translation.named_groups,
            anchors: translation.anchors,
            variants: Default::default(),
        })
    }

    /// Tells whether the pattern matches anywhere in `text`, like `Matcher.find`.
    pub fn is_found_in(&self, heap: &Heap, text: &str) -> Result<bool, PatternError> {
        self.engine(Goal::Find, self.needs_exact_anchors(text))?.is_found_in(&Meter::new(heap, text))
    }

    /// Tells whether the pattern matches all of `text`, like `Matcher.matches`.
    pub fn matches_whole(&self, heap: &Heap, text: &str) -> Result<bool, PatternError> {
        match &self.engine {
            Engine::Literal(finder) => Ok(finder.needle() == text.as_bytes()),
            _ => {
                self.engine(Goal::Whole, self.needs_exact_anchors(text))?.is_found_in(&Meter::new(heap, text))
            }
        }
    }

    /// Yields every match. Unlike in Rust's engines, an empty match may directly follow another match.
    pub fn find_all<'t>(
        &self,
        heap: &'t Heap,
        text: &'t str,
    ) -> impl Iterator<Item = Result<&'t str, PatternError>> {
        let mut search = Search::new(self, heap, text);
        std::iter::from_fn(move || search.next(None).transpose()).map(|range| Ok(&text[range?]))
    }

    /// Gives the `(?<name>...)` groups of the first match, sorted by name, or `None` with no match.
    /// A group that took no part in the match has no text.
    pub fn named_captures<'t>(
        &self,
        heap: &'t Heap,
        text: &'t str,
    ) -> Result<Option<impl Iterator<Item = (&str, Option<&'t str>)>>, PatternError> {
        let mut groups = Groups::new(self.group_count);
        let found = Search::new(self, heap, text).next(Some(&mut groups))?;
        let names = self.named_groups.iter();
        Ok(found.map(|_| names.map(move |(name, number)| (name.as_str(), groups.get(*number, text)))))
    }

    /// Yields the pieces between matches, like `String.split`: trailing empty pieces are dropped, an
    /// empty match at the start makes no piece, and with no match the only piece is `text`.
    pub fn split<'t>(
        &self,
        heap: &'t Heap,
        text: &'t str,
    ) -> impl Iterator<Item = Result<&'t str, PatternError>> {
        Split {
            search: Search::new(self, heap, text),
            start: 0,
            empty_pieces: 0,
            piece: text.is_empty().then_some(""),
        }
    }

    /// Tells whether Java's `^` and `$` may differ on `text` from the anchors that automata have.
    #[inline]
    fn needs_exact_anchors(&self, text: &str) -> bool {
        let Anchors { text_end, line_start, line_end, .. } = self.anchors;
        (text_end || line_start) && (text.is_empty() || text.ends_with(LINE_TERMINATORS))
            || (line_start || line_end) && !text.is_ascii() && text.contains(&LINE_TERMINATORS[2..])
    }

    #[inline(always)]
    fn engine(&self, goal: Goal, exact_anchors: bool) -> Result<&Engine, PatternError> {
        match (goal as usize * 2 + usize::from(exact_anchors)).checked_sub(1) {
            None => Ok(&self.engine),
            Some(index) => self.variant(index, Variant { goal, exact_anchors }),
        }
    }

    fn variant(&self, index: usize, variant: Variant) -> Result<&Engine, PatternError> {
        let engine = self.variants[index].get_or_init(|| {
            stack::deep(|| {
                let translation = translate(&self.source, self.flags, variant)?;
                Engine::new(&self.source, &translation).map(Box::new)
            })
        });
        engine.as_deref().map_err(Clone::clone)
    }
}

/// Steps through the matches in one text. It ends after an error.
struct Search<'r, 't> {
    regex: &'r Regex,
    meter: Meter<'t>,
    exact_anchors: bool,
    goal: Goal,
    position: Option<usize>,
}

impl<'r, 't> Search<'r, 't> {
    fn new(regex: &'r Regex, heap: &'t Heap, text: &'t str) -> Self {
        Self {
            regex,
            meter: Meter::new(heap, text),
            exact_anchors: regex.needs_exact_anchors(text),
            goal: Goal::Find,
            position: Some(0),
        }
    }

    #[inline]
    fn next(&mut self, groups: Option<&mut Groups>) -> Result<Option<Range<usize>>, PatternError> {
        let Some(position) = self.position.take() else { return Ok(None) };
        let found = self.regex.engine(self.goal, self.exact_anchors)?.find(&self.meter, position, groups)?;
        self.position = match &found {
            // `\G` matches where a search starts, so that must remain the end of this match.
            Some(range) if self.regex.anchors.previous_match => {
                self.goal = if range.is_empty() { Goal::FindFurther } else { Goal::Find };
                Some(range.end)
            }
            Some(range) if range.is_empty() => {
                self.meter.text[range.end..].chars().next().map(|next| range.end + next.len_utf8())
            }
            Some(range) => Some(range.end),
            None => None,
        };
        Ok(found)
    }
}

struct Split<'r, 't> {
    search: Search<'r, 't>,
    start: usize,
    /// Empty pieces are held back until `piece` proves that they are not trailing.
    empty_pieces: usize,
    piece: Option<&'t str>,
}

impl<'t> Iterator for Split<'_, 't> {
    type Item = Result<&'t str, PatternError>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let text = self.search.meter.text;
        while self.piece.is_none() {
            if self.start == text.len() {
                return None;
            }
            let separator = match self.search.next(None) {
                Ok(found) => found.unwrap_or(text.len()..text.len()),
                Err(error) => {
                    self.start = text.len();
                    return Some(Err(error));
                }
            };
            if separator.start > self.start {
                self.piece = Some(&text[self.start..separator.start]);
            } else if separator.end > 0 {
                self.empty_pieces += 1;
            }
            self.start = separator.end;
        }
        if self.empty_pieces > 0 {
            self.empty_pieces -= 1;
            return Some(Ok(""));
        }
        self.piece.take().map(Ok)
    }
}
