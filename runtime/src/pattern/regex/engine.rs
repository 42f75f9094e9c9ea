//! The matching engines behind one interface, and their limits.

use std::error::Error;
use std::ops::Range;

use memchr::memmem::Finder;
use regex_automata::util::primitives::NonMaxUsize;
use regex_automata::{Input, meta};
use smallvec::{SmallVec, smallvec};

use super::meter::{Meter, Spent};
use super::sets::Sets;
use super::translate::Translation;
use crate::pattern::error::Excerpt;
use crate::pattern::{PatternError, PatternErrorKind};

/// Backtracking steps allowed in the search for one match.
const STEP_LIMIT: usize = 10_000_000;
/// Bytes allowed for one compiled automaton.
const SIZE_LIMIT: usize = 10 << 20;

#[derive(Debug)]
pub(super) enum Engine {
    Literal(Box<Finder<'static>>),
    Sets(Box<Sets>),
    Automaton(meta::Regex),
    Backtracker { regex: Box<fancy_regex::Regex>, source: Box<str> },
}

/// The start and end of each group, with the whole match as group 0.
pub(super) struct Groups(SmallVec<[Option<NonMaxUsize>; 32]>);

impl Groups {
    pub fn new(group_count: usize) -> Self {
        Self(smallvec![None; (group_count + 1) * 2])
    }

    pub fn get<'t>(&self, number: usize, text: &'t str) -> Option<&'t str> {
        text.get(self.range(number)?)
    }

    fn range(&self, number: usize) -> Option<Range<usize>> {
        Some(self.0[number * 2]?.get()..self.0[number * 2 + 1]?.get())
    }

    fn set(&mut self, number: usize, range: Option<Range<usize>>) {
        self.0[number * 2] = range.as_ref().and_then(|range| NonMaxUsize::new(range.start));
        self.0[number * 2 + 1] = range.and_then(|range| NonMaxUsize::new(range.end));
    }
}

impl Engine {
    pub fn new(source: &str, translation: &Translation) -> Result<Self, PatternError> {
        if let Some(literal) = &translation.literal {
            return Ok(Self::Literal(Box::new(Finder::new(literal).into_owned())));
        }
        let refusal = |error: &dyn Error| PatternError::bad_pattern("regex", source, error);
        if !translation.needs_backtracking {
            if translation.group_count == 0
                && let Some(sets) = Sets::new(&translation.pattern)
            {
                return Ok(Self::Sets(Box::new(sets)));
            }
            let config = meta::Config::new().nfa_size_limit(Some(SIZE_LIMIT));
            return match meta::Builder::new().configure(config).build(&translation.pattern) {
                Ok(regex) => Ok(Self::Automaton(regex)),
                Err(error) if error.size_limit().is_some() => Err(too_large(source)),
                Err(error) => Err(refusal(&error)),
            };
        }
        let mut builder = fancy_regex::RegexBuilder::new(&translation.pattern);
        builder.backtrack_limit(STEP_LIMIT).delegate_size_limit(SIZE_LIMIT);
        if !translation.folds_unicode_references {
            builder.backref_fold(Some(|character| character.to_ascii_lowercase()));
        }
        match builder.build() {
            Ok(regex) => Ok(Self::Backtracker { regex: Box::new(regex), source: source.into() }),
            Err(fancy_regex::Error::CompileError(error)) => Err(match *error {
                fancy_regex::CompileError::InnerError(inner) if inner.size_limit().is_some() => {
                    too_large(source)
                }
                other => PatternError::bad_pattern("regex", source, other),
            }),
            Err(error) => Err(refusal(&error)),
        }
    }

    pub fn is_found_in(&self, meter: &Meter<'_>) -> Result<bool, PatternError> {
        let text = meter.text;
        match self {
            Self::Literal(finder) => Ok(finder.find(text.as_bytes()).is_some()),
            Self::Sets(sets) => Ok(sets.find(text, 0).is_some()),
            Self::Automaton(regex) => Ok(regex.is_match(text)),
            Self::Backtracker { regex, source } => backtrack(source, meter, |text| regex.is_match(text)),
        }
    }

    /// Finds the first match at or after `start`, and fills in `groups` if they are wanted.
    #[inline(always)]
    pub fn find(
        &self,
        meter: &Meter<'_>,
        start: usize,
        groups: Option<&mut Groups>,
    ) -> Result<Option<Range<usize>>, PatternError> {
        let text = meter.text;
        meter.count().map_err(|Spent| out_of_steps(meter))?;
        let input = || Input::new(text).range(start..);
        let whole = |found: Option<Range<usize>>, groups: Option<&mut Groups>| {
            groups.into_iter().for_each(|groups| groups.set(0, found.clone()));
            found
        };
        Ok(match (self, groups) {
            (Self::Literal(finder), groups) => {
                let offset = finder.find(&text.as_bytes()[start..]);
                whole(offset.map(|offset| start + offset..start + offset + finder.needle().len()), groups)
            }
            (Self::Sets(sets), groups) => whole(sets.find(text, start), groups),
            (Self::Automaton(regex), None) => regex.search(&input()).map(|found| found.range()),
            (Self::Automaton(regex), Some(groups)) => {
                groups.0.fill(None);
                regex.search_slots(&input(), &mut groups.0).and_then(|_| groups.range(0))
            }
            (Self::Backtracker { regex, source }, None) => {
                backtrack(source, meter, |text| regex.find_from_pos(text, start))?.map(|found| found.range())
            }
            (Self::Backtracker { regex, source }, Some(groups)) => {
                let found = backtrack(source, meter, |text| regex.captures_from_pos(text, start))?;
                let Some(captures) = found else { return Ok(None) };
                for (number, group) in captures.iter().enumerate() {
                    groups.set(number, group.map(|group| group.range()));
                }
                groups.range(0)
            }
        })
    }
}

fn backtrack<'m, 't, T>(
    source: &str,
    meter: &'m Meter<'t>,
    search: impl FnOnce(&'m Meter<'t>) -> fancy_regex::Result<T>,
) -> Result<T, PatternError> {
    let found = Spent::catch(|| search(meter)).map_err(|Spent| out_of_steps(meter))?;
    found.map_err(|_| gave_up(source, meter.text))
}

#[cold]
fn out_of_steps(meter: &Meter<'_>) -> PatternError {
    PatternError::new(PatternErrorKind::StepLimit, meter.heap.exhausted().to_string())
}

pub(super) fn too_large(source: &str) -> PatternError {
    PatternError::bad_pattern("regex", source, "it is too large once compiled")
        .with_help("lower the counts in `{...}`, or use `*` or `+`")
}

#[cold]
fn gave_up(source: &str, text: &str) -> PatternError {
    let message = format!(
        "the regex {} backtracks too much on {}, past the limit for one match",
        Excerpt(source),
        Excerpt(text)
    );
    PatternError::new(PatternErrorKind::StepLimit, message)
        .with_help("avoid nested repetition such as `(a+)+`, or do without look-around and back-references")
}
