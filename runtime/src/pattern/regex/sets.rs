//! Matches the likes of `\s+`, `[^a-z]` and `, *` by looking bytes up in tables.
//!
//! Such matches are short and frequent, so starting an automaton, forwards and then backwards, costs more than they
//! do. Only the last set may repeat a varying number of times, so nothing is ever given back and time is linear.

use std::ops::Range;

use regex_syntax::hir::{Class, Hir, HirKind};

/// A longer pattern is likely to match seldom, and the automata are quicker at passing over text.
const MOST_REQUIRED: usize = 4;
/// A longer source is not worth parsing twice.
const LONGEST_BYTES: usize = 400;

/// Holds either every character beyond ASCII or none, so a first byte tells whether it holds a character.
#[derive(Clone, Debug)]
struct Set([bool; 256]);

#[derive(Debug)]
pub(super) struct Sets {
    /// Each takes one character. There is at least one.
    required: Vec<Set>,
    /// Then this takes as many as it can, up to a count.
    optional: Option<(Set, usize)>,
}

impl Set {
    fn of(ranges: impl Iterator<Item = (char, char)>) -> Option<Self> {
        let mut members = [false; 256];
        for (first, last) in ranges {
            match last {
                ..='\x7F' => members[first as usize..=last as usize].fill(true),
                char::MAX if first <= '\u{80}' => members[first as usize..].fill(true),
                _ => return None,
            }
        }
        Some(Self(members))
    }

    /// One for each character that `pattern` takes.
    fn all_in(pattern: &Hir) -> Option<Vec<Self>> {
        match pattern.kind() {
            HirKind::Class(Class::Unicode(class)) => {
                Some(vec![Self::of(class.iter().map(|range| (range.start(), range.end())))?])
            }
            HirKind::Literal(text) if text.0.len() <= MOST_REQUIRED => {
                text.0.iter().map(|&byte| Self::of([(byte.into(), byte.into())].into_iter())).collect()
            }
            _ => None,
        }
    }

    /// The end of the character at `offset`, if it is a member.
    #[inline]
    fn take(&self, text: &str, offset: usize) -> Option<usize> {
        self.0[usize::from(*text.as_bytes().get(offset)?)].then(|| text.ceil_char_boundary(offset + 1))
    }
}

impl Sets {
    /// `None` if `pattern`, which is in the automata's syntax, is of any other form.
    pub fn new(pattern: &str) -> Option<Self> {
        let whole =
            regex_syntax::parse(Some(pattern).filter(|pattern| pattern.len() <= LONGEST_BYTES)?).ok()?;
        let parts =
            if let HirKind::Concat(parts) = whole.kind() { parts } else { std::slice::from_ref(&whole) };
        let mut sets = Self { required: Vec::new(), optional: None };
        for part in parts {
            match part.kind() {
                _ if sets.optional.is_some() || sets.required.len() > MOST_REQUIRED => return None,
                HirKind::Repetition(repetition)
                    if repetition.greedy && repetition.min as usize <= MOST_REQUIRED =>
                {
                    let [set]: [Set; 1] = Set::all_in(&repetition.sub)?.try_into().ok()?;
                    sets.required.extend(std::iter::repeat_n(set.clone(), repetition.min as usize));
                    let further = repetition.max.map_or(usize::MAX, |most| (most - repetition.min) as usize);
                    sets.optional = (further > 0).then_some((set, further));
                }
                _ => sets.required.append(&mut Set::all_in(part)?),
            }
        }
        (1..=MOST_REQUIRED).contains(&sets.required.len()).then_some(sets)
    }

    #[inline]
    pub fn find(&self, text: &str, mut start: usize) -> Option<Range<usize>> {
        let (first, others) = self.required.split_first()?;
        loop {
            start += text.as_bytes()[start..].iter().position(|byte| first.0[usize::from(*byte)])?;
            let next = text.ceil_char_boundary(start + 1);
            if let Some(end) = others.iter().try_fold(next, |end, set| set.take(text, end)) {
                let Some((set, most)) = &self.optional else { return Some(start..end) };
                let ends = std::iter::successors(set.take(text, end), |end| set.take(text, *end));
                return Some(start..ends.take(*most).last().unwrap_or(end));
            }
            start = next;
        }
    }
}

#[test]
fn sets_find_what_an_automaton_finds() {
    let (mut random, mut eligible) = (fastrand::Rng::with_seed(1), 0);
    for _ in 0..400 {
        let mut part = |_| {
            let set = ["a", "b", "[ab]", "[^a]", "(?s:.)", "é", "[aé]", "(?:ab)"][random.usize(..8)];
            set.to_owned() + ["", "", "+", "*", "?", "{2}", "{1,3}", "+?"][random.usize(..8)]
        };
        let pattern: String = (0..1 + eligible % 3).map(&mut part).collect();
        let Some(sets) = Sets::new(&pattern) else { continue };
        eligible += 1;
        let automaton = regex_automata::meta::Regex::new(&pattern).unwrap();
        for _ in 0..50 {
            let text: String =
                (0..random.usize(..9)).map(|_| ['a', 'b', 'é', '😀'][random.usize(..4)]).collect();
            let expected = automaton.find(&text).map(|found| found.range());
            assert_eq!(sets.find(&text, 0), expected, "{pattern} in {text}");
        }
    }
    assert!(eligible > 10);
}
