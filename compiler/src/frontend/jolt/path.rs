//! Paths, and the references to the walk within them. Each displays in a normal form, by which keys are compared.

use std::fmt;

use super::excerpt::Excerpt;
use crate::diagnostic::{Problem, Span};
use crate::ir::Name;

const MAX_SEGMENTS: usize = 100;

/// `&(level,capture)`: the key of a frame, or what one of its stars took.
pub struct Reference {
    pub level: usize,
    pub capture: usize,
    pub span: Span,
}

/// A name, put together from text and references.
pub struct Template(pub Vec<Part>);

pub enum Part {
    Text(Name),
    Reference(Reference),
}

/// `@(level,path)`: a value below a frame.
pub struct Lookup {
    pub level: usize,
    pub path: Path,
    pub span: Span,
}

pub struct Path {
    pub segments: Vec<Segment>,
    pub span: Span,
}

pub enum Segment {
    Name(Template),
    NameFrom(Lookup),
    /// `[]`
    Append(Span),
    Index(i64),
    IndexFromKey(Reference),
    IndexFrom(Lookup),
    /// `[#level]`
    Counter {
        level: usize,
        span: Span,
    },
}

/// The index that `text` spells, if it is a non-negative 32-bit integer.
pub fn index(text: &str) -> Option<i64> {
    text.parse::<i32>().ok().filter(|index| *index >= 0).map(i64::from)
}

fn number(text: Excerpt<'_>, wanted: &str) -> Result<usize, Problem> {
    let number =
        index(&text).ok_or_else(|| text.problem(format!("expected {wanted}, a number from 0 up")))?;
    Ok(number as usize)
}

impl Reference {
    /// `text` starts with `&` or `$`.
    pub fn parse(text: Excerpt<'_>) -> Result<Self, Problem> {
        let (sigil, rest) = (&text[..1], text.part(1..));
        let numbers = || {
            let inner = rest.without_parentheses()?;
            Ok(match inner.find(',').filter(|_| rest.starts_with('(')) {
                Some(comma) => {
                    (number(inner.part(..comma), "a level")?, number(inner.part(comma + 1..), "a capture")?)
                }
                None if rest.is_empty() => (0, 0),
                None => (number(inner, "a level")?, 0),
            })
        };
        let (level, capture) = numbers().map_err(|problem: Problem| {
            problem.help(format!(
                r"write `{sigil}`, `{sigil}1` or `{sigil}(1,2)`, or `\\{sigil}` for the character itself"
            ))
        })?;
        Ok(Self { level, capture, span: text.span() })
    }
}

impl Template {
    pub fn parse(mut text: Excerpt<'_>) -> Result<Self, Problem> {
        let mut parts = Vec::new();
        while !text.is_empty() {
            let length = if let Some(rest) = text.after('&') {
                let length = 1 + rest.bytes().take_while(|byte| b"0123456789(),".contains(byte)).count();
                parts.push(Part::Reference(Reference::parse(text.part(..length))?));
                length
            } else {
                let length = text.mark("&").unwrap_or(text.len());
                parts.push(Part::Text(text.part(..length).unescaped().into()));
                length
            };
            text = text.part(length..);
        }
        Ok(Self(parts))
    }
}

impl Lookup {
    /// `text` starts with `@`.
    pub fn parse(text: Excerpt<'_>) -> Result<Self, Problem> {
        let inner = text.part(1..).without_parentheses()?;
        if inner.is_empty() {
            return Err(text.problem("`@` needs a level or a path here").help(
                r"write `@0` for the current value, `@(1,name)` for its sibling, or `\\@` for the character",
            ));
        }
        inner.forbid("@*$", "in a lookup")?;
        let (level, path) = if inner.starts_with(|first: char| first.is_ascii_digit()) {
            let comma = inner.find(',').unwrap_or(inner.len());
            let level = number(inner.part(..comma), "a level")
                .map_err(|problem| problem.help("a comma parts the level from the path: `@(1,name)`"))?;
            (level, inner.part(inner.len().min(comma + 1)..))
        } else {
            (0, inner)
        };
        let path = Path::parse(path)?;
        if let Some(Segment::Append(span)) = path.segments.iter().find(|s| matches!(s, Segment::Append(_))) {
            return Err(Problem::new(*span, "`[]` cannot be used in a lookup").help("give an index: `[0]`"));
        }
        Ok(Self { level, path, span: text.span() })
    }

    /// How far the lookup at the start of a path reaches.
    pub fn length(text: Excerpt<'_>) -> Result<usize, Problem> {
        if !text.starts_with("@(") {
            let name = text.part(text.len().min(if text.starts_with("@[") { 2 } else { 1 })..);
            return Ok(text.len() - name.len() + name.mark(".[").unwrap_or(name.len()));
        }
        let inner = text.part(2..);
        match inner.mark("()") {
            Some(end) if inner[end..].starts_with(')') => Ok(end + 3),
            Some(nested) => Err(inner
                .part(nested..=nested)
                .problem("parentheses cannot be nested in this `@( )`")
                .help("a reference to a whole key needs none: `&1`")),
            None => Err(text.problem("this `@(` is never closed")),
        }
    }
}

impl Path {
    pub fn parse(text: Excerpt<'_>) -> Result<Self, Problem> {
        let mut segments = Vec::new();
        let mut rest = if text.trim().is_empty() { text.part(..0) } else { text };
        while !rest.is_empty() {
            if let Some(next) = rest.after('.') {
                rest = next;
                continue;
            }
            if segments.len() == MAX_SEGMENTS {
                return Err(text.problem(format!("this path is past the limit of {MAX_SEGMENTS} segments")));
            }
            let (segment, length) = Segment::parse(rest)?;
            segments.push(segment);
            rest = rest.part(length..);
        }
        Ok(Self { segments, span: text.span() })
    }

    pub fn lookups(&self) -> impl Iterator<Item = &Lookup> {
        self.segments.iter().filter_map(|segment| match segment {
            Segment::NameFrom(lookup) | Segment::IndexFrom(lookup) => Some(lookup),
            _ => None,
        })
    }

    /// A bit for each level whose counter the path reads.
    pub fn counters(&self) -> u128 {
        let own = self.segments.iter().map(|segment| match segment {
            Segment::Counter { level, .. } => 1u128.unbounded_shl(*level as u32),
            _ => 0,
        });
        own.chain(self.lookups().map(|lookup| lookup.path.counters())).fold(0, |all, bits| all | bits)
    }
}

impl Segment {
    /// The segment at the start of `text`, and its length.
    pub fn parse(text: Excerpt<'_>) -> Result<(Self, usize), Problem> {
        if text.starts_with('@') {
            let length = Lookup::length(text)?;
            return Ok((Self::NameFrom(Lookup::parse(text.part(..length))?), length));
        }
        if let Some(inner) = text.after('[') {
            let lookup = if inner.starts_with("@(") { Lookup::length(inner)? } else { 0 };
            let end = inner.part(lookup..).mark("]").ok_or_else(|| {
                text.problem("this `[` is never closed").help(r"for the character itself, write `\\[`")
            })?;
            let length = lookup + end + 2;
            let rest = text.part(length..);
            if !rest.is_empty() && !rest.starts_with(['.', '[']) {
                return Err(rest.problem("expected `.` or `[` after `]`"));
            }
            return Ok((Self::brackets(text.part(..length))?, length));
        }
        let name = text.part(..text.mark(".[").unwrap_or(text.len()));
        name.forbid("@", "in the middle of a segment")?;
        name.forbid("*$", "in a path; `&` stands for the key that matched")?;
        if name.starts_with('#') && name.mark("&").is_none() {
            name.forbid("#", "outside `[ ]` in a path")?;
        }
        Ok((Self::Name(Template::parse(name)?), name.len()))
    }

    fn brackets(text: Excerpt<'_>) -> Result<Self, Problem> {
        let inner = text.part(1..text.len() - 1);
        Ok(match inner.chars().next() {
            None => Self::Append(text.span()),
            Some('&') => Self::IndexFromKey(Reference::parse(inner)?),
            Some('@') => Self::IndexFrom(Lookup::parse(inner)?),
            Some('#') => {
                let level = if inner.len() == 1 { 0 } else { number(inner.part(1..), "a level")? };
                Self::Counter { level, span: inner.span() }
            }
            Some(_) => Self::Index(index(&inner).ok_or_else(|| {
                inner
                    .problem(format!("`{}` is not an array index", &*inner))
                    .help("write `[]`, `[0]`, `[&1]`, `[#2]` or `[@(1,name)]`")
            })?),
        })
    }

    /// The level, if it is only the key of a frame.
    pub fn whole_key(&self) -> Option<usize> {
        let reference = match self {
            Self::IndexFromKey(reference) => reference,
            Self::Name(Template(parts)) if let [Part::Reference(reference)] = &parts[..] => reference,
            _ => return None,
        };
        (reference.capture == 0).then_some(reference.level)
    }

    /// The name, if it is only text.
    pub fn literal(&self) -> Option<&Name> {
        match self {
            Self::Name(Template(parts)) => match &parts[..] {
                [Part::Text(name)] => Some(name),
                _ => None,
            },
            _ => None,
        }
    }
}

pub fn normal_form(segments: &[Segment]) -> String {
    segments.iter().map(Segment::to_string).collect::<Vec<_>>().join(".")
}

impl fmt::Display for Reference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "&({},{})", self.level, self.capture)
    }
}

impl fmt::Display for Template {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|part| match part {
            Part::Text(text) => text.fmt(f),
            Part::Reference(reference) => reference.fmt(f),
        })
    }
}

impl fmt::Display for Lookup {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "@({},{})", self.level, normal_form(&self.path.segments))
    }
}

impl fmt::Display for Segment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Name(template) => write!(f, "{:?}", template.to_string()),
            Self::NameFrom(lookup) => lookup.fmt(f),
            Self::Append(_) => f.write_str("[]"),
            Self::Index(index) => write!(f, "[{index}]"),
            Self::IndexFromKey(reference) => write!(f, "[{reference}]"),
            Self::IndexFrom(lookup) => write!(f, "[{lookup}]"),
            Self::Counter { level, .. } => write!(f, "[#{level}]"),
        }
    }
}
