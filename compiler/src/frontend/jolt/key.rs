//! The left sides of a spec, and the order in which they are tried.

use std::cmp::Reverse;
use std::mem::discriminant;
use std::rc::Rc;

use foldhash::HashSet;
use remold_runtime::builtins::Pattern;
use remold_runtime::builtins::jolt::Stars;

use super::excerpt::Excerpt;
use super::path::{Lookup, Reference, Segment, Template};
use crate::diagnostic::{Problem, Span};
use crate::ir::Name;

pub enum Key {
    Literal(Name),
    /// `*`
    Any,
    /// `a*b*`
    Stars(Rc<StarKey>),
    /// `a&1`
    Template(Template),
    /// `[0]`
    Brackets(Segment),
    /// `@`
    Current,
    /// `@(1,a)`
    Lookup(Lookup),
    /// `$1`
    MatchedName(Reference),
    /// `#text`
    Text(Name),
}

pub struct StarKey {
    pub source: String,
    pub stars: Stars,
}

impl Key {
    /// A key of shift or modify.
    pub fn parse(text: Excerpt<'_>) -> Result<Self, Problem> {
        match text.chars().next() {
            Some('@') if text.len() == 1 => return Ok(Self::Current),
            Some('@') => return Lookup::parse(text).map(Self::Lookup),
            Some('$') => return Reference::parse(text).map(Self::MatchedName),
            Some('[') => {
                let (segment, length) = Segment::parse(text)?;
                if length < text.len() {
                    return Err(text.part(length..).problem("a key must end at its `]`"));
                }
                return Ok(Self::Brackets(segment));
            }
            _ => text.forbid("@", "in the middle of a key")?,
        }
        if text.mark("&").is_some() {
            text.forbid("*", "in a key that has `&`")?;
            Template::parse(text).map(Self::Template)
        } else if text.mark("*").is_some() {
            Self::wildcard(text, text.to_string())
        } else if let Some(rest) = text.after('#') {
            if rest.is_empty() {
                text.forbid("#", "without the text that it stands for")?;
            }
            Ok(Self::Text(rest.without_parentheses()?.unescaped().into()))
        } else {
            Ok(Self::Literal(text.unescaped().into()))
        }
    }

    /// A key in which only `*` is special.
    pub fn parse_plain(text: Excerpt<'_>) -> Result<Self, Problem> {
        if text.contains('*') {
            Self::wildcard(text, text.replace('\\', r"\\"))
        } else {
            Ok(Self::Literal((*text).into()))
        }
    }

    fn wildcard(text: Excerpt<'_>, source: String) -> Result<Self, Problem> {
        if source == "*" {
            return Ok(Self::Any);
        }
        let stars = Stars::prepare(&source).map_err(|fault| {
            text.problem(fault.message()).help("one `*` takes any text, and looks only one level deep")
        })?;
        Ok(Self::Stars(Rc::new(StarKey { source, stars })))
    }

    /// The one key of the document that this matches.
    pub fn name(&self) -> Option<Name> {
        match self {
            Self::Literal(name) => Some(name.clone()),
            Self::Brackets(Segment::Index(index)) => Some(index.to_string().into()),
            _ => None,
        }
    }

    pub fn is_wildcard(&self) -> bool {
        matches!(self, Self::Any | Self::Stars(_))
    }

    fn normal_form(&self) -> String {
        match self {
            Self::Literal(text) | Self::Text(text) => text.to_string(),
            Self::Any | Self::Current => String::new(),
            Self::Stars(key) => key.source.clone(),
            Self::Template(template) => template.to_string(),
            Self::Brackets(segment) => segment.to_string(),
            Self::Lookup(lookup) => lookup.to_string(),
            Self::MatchedName(reference) => reference.to_string(),
        }
    }

    /// Of the computed keys that match, the least wins.
    fn precedence(&self) -> impl Ord + use<> {
        let (rank, text) = match self {
            Self::Template(template) => (4, template.to_string()),
            Self::Stars(key) => (key.stars.count().min(3), key.stars.to_string()),
            _ => (0, String::new()),
        };
        let units: Vec<_> = text.encode_utf16().collect();
        (Reverse((rank, units.len())), units)
    }
}

/// One key of a spec, with its right side.
pub struct Rule<B> {
    pub key: Key,
    pub span: Span,
    pub body: B,
}

/// The rules of one object that match keys of the document.
pub struct Matchers<B> {
    /// In the spec's order. Each has a [`Key::name`].
    pub literals: Vec<Rule<B>>,
    /// In the order in which they are tried.
    pub computed: Vec<Rule<B>>,
}

impl<B> Matchers<B> {
    pub fn new(rules: Vec<Rule<B>>, is_literal: impl Fn(&Key) -> bool) -> Self {
        let (literals, mut computed): (Vec<_>, Vec<_>) =
            rules.into_iter().partition(|rule| is_literal(&rule.key));
        computed.sort_by_cached_key(|rule| rule.key.precedence());
        Self { literals, computed }
    }

    /// Whether one key of the document could match both a literal and a computed rule.
    pub fn compete(&self) -> bool {
        self.computed.iter().any(|rule| match &rule.key {
            Key::Stars(key) => {
                self.literals.iter().filter_map(|rule| rule.key.name()).any(|name| key.stars.matches(&name))
            }
            _ => true,
        })
    }

    pub fn iter(&self) -> impl Iterator<Item = &Rule<B>> {
        self.literals.iter().chain(&self.computed)
    }
}

pub fn require_distinct<B>(rules: &[Rule<B>]) -> Result<(), Problem> {
    let mut seen = HashSet::default();
    match rules.iter().find(|rule| !seen.insert((discriminant(&rule.key), rule.key.normal_form()))) {
        Some(rule) => Err(Problem::new(rule.span, "this key means the same as an earlier one in its object")
            .help("merge the two into one")),
        None => Ok(()),
    }
}
