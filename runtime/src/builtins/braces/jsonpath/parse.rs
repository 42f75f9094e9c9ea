//! Reads a JSONPath.

use super::super::coercion::{choose, decimal};
use super::super::escapes::unescape_json;
use super::{Function, JsonPath, Key, Operand, Relation, Step, Test};
use crate::pattern::regex::{Flags, Regex};
use crate::{Constant, Fault, Number};

const MAX_NESTING: usize = 32;

const FUNCTIONS: [(&str, Function); 7] = [
    ("length", Function::Length),
    ("size", Function::Length),
    ("sum", Function::Sum),
    ("min", Function::Least),
    ("max", Function::Greatest),
    ("avg", Function::Mean),
    ("stddev", Function::Deviation),
];

/// Each comes before any that it begins with.
const RELATIONS: [(&str, Relation); 10] = [
    ("==", Relation::Equal),
    ("!=", Relation::Unequal),
    ("<=", Relation::LessOrEqual),
    (">=", Relation::GreaterOrEqual),
    ("<", Relation::Less),
    (">", Relation::Greater),
    ("in", Relation::In),
    ("nin", Relation::NotIn),
    ("size", Relation::Size),
    ("empty", Relation::Empty),
];

pub(super) fn parse(source: &str) -> Result<JsonPath, Fault> {
    let mut parser = Parser { source, rest: source.trim(), depth: 0 };
    // The root may be left out: `a.b` is `$.a.b`.
    let rooted = parser.eat("$") || parser.eat("@") || parser.rest.starts_with('[');
    let path = parser.path(!rooted)?;
    if parser.rest.is_empty() { Ok(path) } else { Err(parser.expected("`.` or `[`")) }
}

struct Parser<'a> {
    source: &'a str,
    rest: &'a str,
    /// The filters and parentheses that are open.
    depth: usize,
}

impl<'a> Parser<'a> {
    fn expected(&self, wanted: &str) -> Fault {
        let read = &self.source[..self.source.trim_end().len() - self.rest.len()];
        let (source, column) = (self.source, read.chars().count() + 1);
        Fault::invalid(format!("invalid JSONPath `{source:.60}`: expected {wanted} at character {column}"))
    }

    fn eat(&mut self, token: &str) -> bool {
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn eat_spaced(&mut self, token: &str) -> bool {
        self.rest = self.rest.trim_start();
        self.eat(token)
    }

    fn expect(&mut self, token: &str) -> Result<(), Fault> {
        if self.eat_spaced(token) { Ok(()) } else { Err(self.expected(&format!("`{token}`"))) }
    }

    fn take_while(&mut self, belongs: impl Fn(char) -> bool) -> &'a str {
        let taken;
        (taken, self.rest) =
            self.rest.split_at(self.rest.find(|next| !belongs(next)).unwrap_or(self.rest.len()));
        taken
    }

    fn separated<T>(
        &mut self,
        separator: &str,
        item: impl Fn(&mut Self) -> Result<T, Fault>,
    ) -> Result<Vec<T>, Fault> {
        let mut items = vec![item(self)?];
        while self.eat_spaced(separator) {
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn path(&mut self, mut after_dot: bool) -> Result<JsonPath, Fault> {
        let mut steps = Vec::new();
        loop {
            let scans = self.eat("..");
            let dotted = std::mem::take(&mut after_dot) || scans || self.eat(".");
            let step = if self.eat("[") {
                self.bracket()?
            } else if !dotted {
                return Ok(JsonPath { steps, function: None });
            } else if self.eat("*") {
                Step::Children
            } else {
                let ends = if self.depth == 0 { ".[(" } else { ".[]()<>=!&|,~" };
                let name = self.take_while(|next| !next.is_whitespace() && !ends.contains(next));
                if name.is_empty() {
                    return Err(self.expected("a name"));
                }
                if !scans && self.eat("()") {
                    return Ok(JsonPath {
                        steps,
                        function: Some(choose("JSONPath function", name, &FUNCTIONS)?),
                    });
                }
                Step::Key(Key::Name(name.into()))
            };
            steps.push(if scans { Step::Scan(Box::new(step)) } else { step });
        }
    }

    fn bracket(&mut self) -> Result<Step, Fault> {
        let start = self.rest;
        let step = if self.eat_spaced("*") {
            Step::Children
        } else if self.eat("?") {
            self.expect("(")?;
            Step::Filter(self.parenthesized()?)
        } else if self.rest.starts_with('(') {
            return Err(self.expected("an index, not a script,").with_help("the last element is `[-1]`"));
        } else if let (from, true) = (self.integer(), self.eat_spaced(":")) {
            Step::Slice(from, self.integer())
        } else {
            self.rest = start;
            match <[Key; 1]>::try_from(self.separated(",", Self::key)?) {
                Ok([key]) => Step::Key(key),
                Err(keys) => Step::Keys(keys),
            }
        };
        self.expect("]")?;
        Ok(step)
    }

    fn integer(&mut self) -> Option<i64> {
        let start = self.rest.trim_start();
        self.rest = start;
        let integer = self.take_while(|next| next.is_ascii_digit() || next == '-').parse().ok();
        if integer.is_none() {
            self.rest = start;
        }
        integer
    }

    fn key(&mut self) -> Result<Key, Fault> {
        match self.integer() {
            Some(index) => Ok(Key::Index(index)),
            None => self.quoted()?.map(Key::Name).ok_or_else(|| self.expected("an index or a quoted name")),
        }
    }

    /// The text up to the next `end` that no backslash quotes.
    fn delimited(&mut self, end: char) -> Result<&'a str, Fault> {
        let mut escaped = false;
        let length = self.rest.chars().take_while(|next| {
            let goes_on = escaped || *next != end;
            escaped = !escaped && *next == '\\';
            goes_on
        });
        let content;
        (content, self.rest) = self.rest.split_at(length.map(char::len_utf8).sum());
        self.expect(&end.to_string()).map(|()| content)
    }

    fn quoted(&mut self) -> Result<Option<String>, Fault> {
        let Some(quote) = self.rest.chars().next().filter(|next| ['\'', '"'].contains(next)) else {
            return Ok(None);
        };
        self.rest = &self.rest[1..];
        let mut text = crate::TextBuilder::default();
        unescape_json(self.delimited(quote)?, &mut text)?;
        Ok(Some(text.0))
    }

    /// Reads what follows a `(`.
    fn parenthesized(&mut self) -> Result<Test, Fault> {
        if self.depth == MAX_NESTING {
            return Err(Fault::invalid(format!("a JSONPath may nest at most {MAX_NESTING} levels")));
        }
        self.depth += 1;
        let test = Test::Any(self.separated("||", |this| this.separated("&&", Self::test).map(Test::All))?);
        self.depth -= 1;
        self.expect(")").map(|()| test)
    }

    fn test(&mut self) -> Result<Test, Fault> {
        let negated = self.eat_spaced("!");
        let test = if self.eat_spaced("(") { self.parenthesized()? } else { self.relation()? };
        Ok(if negated { Test::Not(Box::new(test)) } else { test })
    }

    fn relation(&mut self) -> Result<Test, Fault> {
        let left = self.operand()?;
        if self.eat_spaced("=~") {
            self.expect("/")?;
            let source = self.delimited('/')?;
            let letters = self.take_while(|letter| Flags::from_letter(letter).is_some());
            let flags = letters.chars().filter_map(Flags::from_letter).fold(Flags::NONE, Flags::with);
            return Ok(Test::Matches(left, Box::new(Regex::with_flags(source, flags)?)));
        }
        match (RELATIONS.iter().find(|(token, _)| self.eat(token)), left) {
            (Some((_, relation)), left) => Ok(Test::Relation(left, *relation, self.operand()?)),
            (None, Operand::Literal(_)) => Err(self.expected("a comparison")),
            (None, path) => Ok(Test::Exists(path)),
        }
    }

    fn operand(&mut self) -> Result<Operand, Fault> {
        Ok(if self.eat_spaced("@") {
            Operand::Current(self.path(false)?)
        } else if self.eat("$") {
            Operand::Root(self.path(false)?)
        } else if !self.eat("[") {
            Operand::Literal(self.scalar()?)
        } else if self.eat_spaced("]") {
            Operand::Literal(Constant::empty_array())
        } else {
            let elements = self.separated(",", Self::scalar)?;
            self.expect("]")?;
            Operand::Literal(Constant::Array(elements.into()))
        })
    }

    fn scalar(&mut self) -> Result<Constant, Fault> {
        self.rest = self.rest.trim_start();
        if let Some(text) = self.quoted()? {
            return Ok(text.as_str().into());
        }
        let start = self.rest;
        let word = self.take_while(|next| next.is_ascii_alphanumeric() || "+-.".contains(next));
        match (word, decimal(word)) {
            ("true" | "false", _) => Ok((word == "true").into()),
            ("null", _) => Ok(Constant::Null),
            (_, Some(Number::Integer(integer))) => Ok(integer.into()),
            (_, Some(Number::Float(float))) if float.is_finite() => Ok(Constant::Double(float)),
            _ => {
                self.rest = start;
                Err(self.expected("a path or a value"))
            }
        }
    }
}
