//! Parses templates, and the expressions in their holes.

use std::ops::Range;

use super::reader::Reader;
use super::syntax::{Expression, Kind, Step, Word};
use crate::diagnostic::{Problem, SourceId};
use crate::frontend::json::Node;

pub(super) fn json_template(source: SourceId, text: &str) -> Result<Expression, Problem> {
    let locate = |bytes| source.span(bytes);
    let mut reader = Reader::new(text, &locate);
    reader.eat("\u{feff}");
    let template = reader.json(Place::Template)?;
    reader.skip_blanks_and_comments()?;
    if reader.rest().is_empty() { Ok(template) } else { Err(reader.expected("the end").help(PLAIN_TEXT)) }
}

/// The line break that ends a file is not part of its template.
pub(super) fn text_template(source: SourceId, text: &str) -> Result<Expression, Problem> {
    let text = text.strip_suffix("\r\n").or(text.strip_suffix('\n')).unwrap_or(text);
    let locate = |bytes| source.span(bytes);
    let mut reader = Reader::new(text, &locate);
    reader.eat("\u{feff}");
    Ok(Expression { kind: Kind::Text(reader.plain_text()?), span: source.span(0..text.len()) })
}

/// A value in a connector's settings. A string is a plain-text template, except that one that is a single hole has
/// that hole's value. Anything else is a constant.
pub(crate) fn setting(node: &Node) -> Result<Expression, Problem> {
    let Some(text) = node.as_text().filter(|text| text.contains("{{")) else {
        return Ok(Expression { span: node.span, kind: Kind::Constant(node.to_constant()) });
    };
    Ok(match <[Expression; 1]>::try_from(Reader::new(text, &|bytes| text.span_of(bytes)).plain_text()?) {
        Ok([hole]) => hole,
        Err(parts) => Expression { span: node.span, kind: Kind::Text(parts) },
    })
}

const PLAIN_TEXT: &str =
    "text needs quotes here; for a template that is not JSON, use the language `braces-text`";

/// Where JSON is written.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    /// With comments and holes.
    Template,
    /// Constant, and lenient about escapes.
    Hole,
}

impl Reader<'_> {
    fn finished(&self, start: usize, kind: Kind) -> Expression {
        Expression { span: self.since(start), kind }
    }

    fn plain_text(&mut self) -> Result<Vec<Expression>, Problem> {
        let mut parts = Vec::new();
        while !self.rest().is_empty() {
            let (start, rest) = (self.at, self.rest());
            parts.push(match rest.find("{{").unwrap_or(rest.len()) {
                0 => self.hole()?,
                length => {
                    self.at += length;
                    self.finished(start, Kind::Constant(rest[..length].into()))
                }
            });
        }
        Ok(parts)
    }

    fn json(&mut self, place: Place) -> Result<Expression, Problem> {
        self.skip_blanks_and_comments()?;
        let start = self.at;
        let kind = if place == Place::Template && self.rest().starts_with("{{") {
            return self.hole();
        } else if self.eat("{") {
            Kind::Object(self.entries("}", |this| this.member(place))?)
        } else if self.eat("[") {
            Kind::Array(self.entries("]", |this| this.json(place))?)
        } else if self.rest().starts_with('"') {
            self.string(place)?
        } else if let Some(scalar) = self.scalar(false) {
            Kind::Constant(scalar)
        } else {
            return Err(match place {
                Place::Template if self.depth == 0 => {
                    self.expected("a JSON value or a hole").help(PLAIN_TEXT)
                }
                Place::Template => self.expected("a JSON value or a hole"),
                Place::Hole => self.expected("a constant").help("build arrays and objects outside the hole"),
            });
        };
        Ok(self.finished(start, kind))
    }

    /// Reads what follows an opening bracket.
    fn entries<T>(
        &mut self,
        end: &str,
        entry: impl Fn(&mut Self) -> Result<T, Problem>,
    ) -> Result<Vec<T>, Problem> {
        let mut entries = Vec::new();
        loop {
            self.skip_blanks_and_comments()?;
            if self.eat(end) {
                return Ok(entries);
            }
            if !entries.is_empty() && !self.eat(",") {
                return Err(self.expected(&format!("`,` or `{end}`")));
            }
            entries.push(self.nested(&entry)?);
        }
    }

    fn member(&mut self, place: Place) -> Result<(Expression, Expression), Problem> {
        self.skip_blanks_and_comments()?;
        let start = self.at;
        if self.eat("{{") {
            let problem = Problem::new(self.since(start), "a key cannot be a bare hole");
            return Err(problem.help(r#"put it in quotes: "{{ ... }}""#));
        }
        if !self.rest().starts_with('"') {
            return Err(self.expected("a key in double quotes"));
        }
        let key = self.json(place)?;
        self.skip_blanks_and_comments()?;
        if self.eat(":") { Ok((key, self.json(place)?)) } else { Err(self.expected("`:`")) }
    }

    fn string(&mut self, place: Place) -> Result<Kind, Problem> {
        let (start, strict) = (self.at, place == Place::Template);
        let (mut parts, mut text) = (Vec::new(), String::new());
        self.next();
        while !self.eat("\"") {
            let here = self.at;
            if strict && self.rest().starts_with("{{") {
                parts.extend(self.constant_part(start, &mut text));
                parts.push(self.hole_in_string()?);
            } else if let Some(character) = self.escape() {
                text.push(character);
            } else {
                match self.next() {
                    Some('\\') if strict => {
                        return Err(Problem::new(self.since(here), "JSON has no such escape")
                            .help(r"write a backslash as `\\`"));
                    }
                    Some(character) if !strict || !matches!(character, '\n' | '\r') => text.push(character),
                    _ => return Err(Problem::new(self.span(start..here), "this string is never closed")),
                }
            }
        }
        if parts.is_empty() {
            return Ok(Kind::Constant(text.as_str().into()));
        }
        parts.extend(self.constant_part(start, &mut text));
        Ok(Kind::Text(parts))
    }

    fn constant_part(&self, start: usize, text: &mut String) -> Option<Expression> {
        (!text.is_empty()).then(|| self.finished(start, Kind::Constant(std::mem::take(text).as_str().into())))
    }

    fn hole_in_string(&mut self) -> Result<Expression, Problem> {
        let Some((text, offsets)) = self.escaped_hole() else { return self.hole() };
        let locate = |bytes: Range<usize>| self.span(offsets[bytes.start]..offsets[bytes.end]);
        let mut decoded = Reader::new(&text, &locate);
        decoded.depth = self.depth;
        decoded.hole()
    }

    fn hole(&mut self) -> Result<Expression, Problem> {
        self.eat("{{");
        let expression = self.expression()?;
        if self.eat_spaced("}}") {
            return Ok(expression);
        }
        let is_operator =
            self.rest().trim_start().starts_with(['+', '-', '*', '/', '<', '>', '=', '!', '&', '|', '?']);
        let problem = self.expected("`}}`");
        Err(if is_operator {
            problem.help("there are no operators: call SUM, EQUALTO, AND and the like")
        } else {
            problem
        })
    }

    fn expression(&mut self) -> Result<Expression, Problem> {
        self.skip_blanks();
        let start = self.at;
        let kind = if self.eat("(") {
            let inner = self.nested(Self::expression)?;
            return if self.eat_spaced(")") { Ok(inner) } else { Err(self.expected("`)`")) };
        } else if self.rest().starts_with(['"', '[', '{']) {
            return self.json(Place::Hole);
        } else if let Some(scalar) = self.scalar(true) {
            Kind::Constant(scalar)
        } else if self.rest().starts_with('\'') {
            return Err(self.expected("an expression").help("strings take double quotes"));
        } else {
            let name = self.name().ok_or_else(|| self.expected("an expression"))?;
            if name.text.strip_prefix('-').unwrap_or(&name.text).bytes().all(|byte| byte.is_ascii_digit()) {
                return Err(Problem::new(name.span, "this is not a number as JSON writes it"));
            } else if self.eat_spaced("(") {
                Kind::Call { function: name, arguments: self.entries(")", Self::expression)? }
            } else {
                Kind::Path {
                    scope: name,
                    steps: std::iter::from_fn(|| self.step().transpose()).collect::<Result<_, _>>()?,
                }
            }
        };
        Ok(self.finished(start, kind))
    }

    fn step(&mut self) -> Result<Option<Step>, Problem> {
        let dotted = self.eat_spaced(".");
        if self.eat_spaced("[") {
            let step = self.bracketed()?;
            return if self.eat_spaced("]") { Ok(Some(step)) } else { Err(self.expected("`]`")) };
        }
        if !dotted {
            return Ok(None);
        }
        self.skip_blanks();
        let name = self.name().ok_or_else(|| self.expected("a name"))?;
        Ok(Some(if &*name.text == "$" { Step::Whole } else { Step::Member(name) }))
    }

    fn bracketed(&mut self) -> Result<Step, Problem> {
        self.skip_blanks();
        let start = self.at;
        if self.eat("'") {
            let text = self.take_while(|next| next != '\'').into();
            return match self.eat("'") {
                true => Ok(Step::Member(Word { text, span: self.since(start) })),
                false => Err(Problem::new(self.span(start..start + 1), "this name is never closed")),
            };
        }
        match self.take_while(|next| next.is_ascii_digit()) {
            "" => Err(self
                .expected("an index or a name in single quotes")
                .help("for wildcards and filters use JSONPATH, and for a computed index GETELEMENTAT")),
            // An index too large to hold is past the end of any array.
            digits => Ok(Step::Element(digits.parse().unwrap_or(i64::MAX))),
        }
    }
}
