//! Reads the spec of a shift.

use std::rc::Rc;

use crate::diagnostic::{Problem, Span};
use crate::frontend::jolt::Members;
use crate::frontend::jolt::excerpt::Excerpt;
use crate::frontend::jolt::key::{Key, Matchers, Rule, require_distinct};
use crate::frontend::jolt::path::Path;
use crate::frontend::json::{Json, Node};

pub type ShiftRule = Rule<Rc<Body>>;

pub struct Body {
    pub action: Action,
    /// A bit for each level whose counter is read here or below. Level 0 is the frame of this body's key.
    pub counters: u128,
}

pub enum Action {
    Write(Vec<Path>),
    Descend(Children),
}

pub struct Children {
    /// `@`, `$` and `#` keys, which fire whatever the document holds.
    pub specials: Vec<ShiftRule>,
    pub matchers: Matchers<Rc<Body>>,
}

impl Children {
    pub fn iter(&self) -> impl Iterator<Item = &ShiftRule> {
        self.specials.iter().chain(self.matchers.iter())
    }
}

impl Body {
    pub fn object(members: &Members, span: Span) -> Result<Self, Problem> {
        let mut rules = Vec::new();
        for (keys, value) in members {
            let body = Rc::new(Self::parse(value)?);
            for text in Excerpt::of(keys).alternatives() {
                let key = Key::parse(text)?;
                if matches!((&key, &body.action), (Key::Current | Key::MatchedName(_), Action::Descend(_))) {
                    return Err(text
                        .problem(format!("the key `{}` needs an output path, not an object", &*text))
                        .help("to match on a value, look it up with a key such as `@0` or `@(1,name)`"));
                }
                rules.push(Rule { key, span: text.span(), body: Rc::clone(&body) });
            }
        }
        if rules.is_empty() {
            return Err(Problem::new(span, "an object in a shift needs at least one key")
                .help("to match a key and write nothing, give it `null`"));
        }
        require_distinct(&rules)?;
        let counters = rules.iter().map(counters_above).fold(0, |all, bits| all | bits);
        let (specials, rules) = rules.into_iter().partition(|rule| {
            matches!(rule.key, Key::Current | Key::Lookup(_) | Key::MatchedName(_) | Key::Text(_))
        });
        let matchers = Matchers::new(rules, |key| matches!(key, Key::Literal(_)));
        if let [_, _, ..] = &matchers.computed[..]
            && let Some(rule) = matchers.computed.iter().find(|rule| matches!(rule.key, Key::Brackets(_)))
        {
            return Err(Problem::new(rule.span, "a key in brackets matches nothing in a shift")
                .help("match an element by its bare index, such as `0`"));
        }
        Ok(Self { action: Action::Descend(Children { specials, matchers }), counters })
    }

    fn parse(node: &Node) -> Result<Self, Problem> {
        let paths = match &node.json {
            Json::Object(members) => return Self::object(members, node.span),
            Json::Null => &[],
            Json::Array(paths) => &paths[..],
            _ => std::slice::from_ref(node),
        };
        let paths = paths.iter().map(|path| match path.as_text() {
            Some(text) => Path::parse(Excerpt::of(text)),
            None => Err(path
                .mismatch("an output path")
                .help("shift only moves values; to add a constant, use a `default` step")),
        });
        let paths = paths.collect::<Result<Vec<_>, _>>()?;
        let counters = paths.iter().fold(0, |all, path| all | path.counters());
        Ok(Self { action: Action::Write(paths), counters })
    }
}

/// The counters that a rule reads, as seen from the frame above its own.
fn counters_above(rule: &ShiftRule) -> u128 {
    let own = rule.body.counters;
    match &rule.key {
        Key::Current => own >> 1 | own & 1,
        Key::Lookup(lookup) => own >> 1 | own & 1 | lookup.path.counters(),
        _ => own >> 1,
    }
}
