//! Replacing the matches of a regex within the memory budget.

use crate::builtins::Pattern;
use crate::pattern::regex::Regex;
use crate::{Fault, Heap, Value};

/// A regex for replacing, with what bounds the size of the result.
pub struct Replacer {
    regex: Regex,
    /// Whether a group can hold text from outside its match.
    looks_around: bool,
}

impl Pattern for Replacer {
    fn prepare(source: &str) -> Result<Self, Fault> {
        let unspaced: String = source.split_whitespace().collect();
        let looks_around = ["(?=", "(?<="].iter().any(|opening| unspaced.contains(opening));
        Ok(Self { regex: Regex::new(source)?, looks_around })
    }
}

impl Replacer {
    /// `Matcher.replaceAll`.
    pub fn replace_all<'a>(&self, heap: &'a Heap, text: &str, template: &str) -> Result<Value<'a>, Fault> {
        self.reserve(heap, text, template)?;
        Ok(heap.try_build_string(|out| self.regex.replace_all(heap, text, template, out).map(drop))?)
    }

    /// Fails if the result could be past the memory budget. Matches are counted only if that is in doubt.
    fn reserve(&self, heap: &Heap, text: &str, template: &str) -> Result<(), Fault> {
        let references = template.bytes().filter(|byte| *byte == b'$').count();
        let bound = |matches: usize| {
            let copies = if self.looks_around { references.saturating_mul(matches) } else { references };
            matches.saturating_mul(template.len()).saturating_add(copies.saturating_mul(text.len()))
        };
        heap.reserve(bound(text.len() + 1)).or_else(|_| {
            (1..)
                .zip(self.regex.find_all(heap, text))
                .try_for_each(|(matches, _)| heap.reserve(bound(matches)))
        })
    }
}
