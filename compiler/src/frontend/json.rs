//! JSON as specs are written in it: strict but for comments, with a span on every value and inside every string.

use std::ops::{Deref, Range};
use std::sync::Arc;

use foldhash::HashMap;
use jsonc_parser::common::Ranged;
use jsonc_parser::errors::ParseErrorKind;
use jsonc_parser::{CollectOptions, ParseOptions, ast, parse_to_ast};

use super::MAX_NESTING;
use crate::diagnostic::{Problem, SourceId, Span};
use crate::ir::Constant;

const STRICT_WITH_COMMENTS: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_loose_object_property_names: false,
    allow_trailing_commas: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub span: Span,
    pub json: Json,
}

#[derive(Clone, Debug)]
pub(crate) enum Json {
    Null,
    Boolean(bool),
    /// As it is spelled.
    Number(Arc<str>),
    String(Text),
    Array(Vec<Node>),
    /// Of repeated names, the last member stands in the first position.
    Object(Vec<(Text, Node)>),
}

/// The content of a string literal, which can tell where each of its bytes was written.
#[derive(Clone, Debug)]
pub(crate) struct Text {
    pub content: Arc<str>,
    /// With the quotes.
    pub span: Span,
    /// Whether this is a key that its object has more than once.
    pub is_repeated: bool,
    /// For the end of each escape, its offset in the content and its offset between the quotes.
    escape_ends: Vec<(usize, usize)>,
}

impl Text {
    fn new(content: &str, span: Span, source: &str) -> Self {
        let written = &source.as_bytes()[span.start as usize + 1..];
        let (mut escape_ends, mut at) = (Vec::new(), 0);
        for (offset, character) in content.char_indices() {
            if written[at] == b'\\' {
                at += if written[at + 1] == b'u' { 6 * character.len_utf16() } else { 2 };
                escape_ends.push((offset + character.len_utf8(), at));
            } else {
                at += character.len_utf8();
            }
        }
        Self { content: content.into(), span, is_repeated: false, escape_ends }
    }

    /// Where these bytes of the content were written.
    pub fn span_of(&self, bytes: Range<usize>) -> Span {
        let in_source = |offset: usize| {
            let before = &self.escape_ends[..self.escape_ends.partition_point(|(end, _)| *end <= offset)];
            let (decoded, written) = before.last().copied().unwrap_or_default();
            self.span.start as usize + 1 + written + (offset - decoded)
        };
        self.span.source.span(in_source(bytes.start)..in_source(bytes.end))
    }
}

impl Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        &self.content
    }
}

impl Node {
    /// Reads one value, which may follow a byte order mark.
    pub fn parse(source: SourceId, text: &str) -> Result<Self, Problem> {
        let content = text.strip_prefix('\u{feff}').unwrap_or(text);
        let reader = Reader { source, text, start: text.len() - content.len() };
        let parsed = parse_to_ast(content, &CollectOptions::default(), &STRICT_WITH_COMMENTS);
        let parsed = parsed.map_err(|error| reader.malformed(error.kind(), reader.span(error.range())))?;
        let value = parsed.value.ok_or_else(|| Problem::new(source.span(0..0), "the spec is empty"))?;
        reader.node(&value, 0)
    }

    pub fn as_text(&self) -> Option<&Text> {
        if let Json::String(text) = &self.json { Some(text) } else { None }
    }

    pub fn as_elements(&self) -> Option<&[Node]> {
        if let Json::Array(elements) = &self.json { Some(elements) } else { None }
    }

    pub fn as_members(&self) -> Option<&[(Text, Node)]> {
        if let Json::Object(members) = &self.json { Some(members) } else { None }
    }

    pub fn member(&self, name: &str) -> Option<&Node> {
        self.as_members()?.iter().find(|(key, _)| **key == *name).map(|(_, value)| value)
    }

    /// The first character, for an error about a value that may run over many lines.
    pub fn opening(&self) -> Span {
        Span { end: self.span.start + 1, ..self.span }
    }

    pub fn as_flag(&self) -> Option<bool> {
        if let Json::Boolean(flag) = self.json { Some(flag) } else { None }
    }

    pub fn as_count(&self) -> Option<usize> {
        if let Json::Number(digits) = &self.json { digits.parse().ok() } else { None }
    }

    /// The kind with its article, for messages: "a string", "null".
    pub fn description(&self) -> &'static str {
        match self.json {
            Json::Null => "null",
            Json::Boolean(_) => "a boolean",
            Json::Number(_) => "a number",
            Json::String(_) => "a string",
            Json::Array(_) => "an array",
            Json::Object(_) => "an object",
        }
    }

    pub fn to_constant(&self) -> Constant {
        match &self.json {
            Json::Null => Constant::Null,
            Json::Boolean(boolean) => Constant::Boolean(*boolean),
            Json::Number(spelling) => Constant::Number(Arc::clone(spelling)),
            Json::String(text) => Constant::String(Arc::clone(&text.content)),
            Json::Array(elements) => Constant::Array(elements.iter().map(Self::to_constant).collect()),
            Json::Object(members) => Constant::Object(
                members.iter().map(|(key, value)| (Arc::clone(&key.content), value.to_constant())).collect(),
            ),
        }
    }
}

struct Reader<'a> {
    source: SourceId,
    text: &'a str,
    /// Where the parser's offsets count from.
    start: usize,
}

impl Reader<'_> {
    fn span(&self, range: jsonc_parser::common::Range) -> Span {
        self.source.span(self.start + range.start..self.start + range.end)
    }

    fn malformed(&self, kind: &ParseErrorKind, span: Span) -> Problem {
        if *kind == ParseErrorKind::NestingDepthExceeded {
            return too_deep(span);
        }
        let mut cause = kind.to_string();
        cause[..1].make_ascii_lowercase();
        let problem = Problem::new(span, format!("the spec is not valid JSON: {cause}"));
        match kind {
            ParseErrorKind::String(jsonc_parser::ParseStringErrorKind::InvalidEscape) => {
                problem.help(r"inside a JSON string, write a backslash as `\\`")
            }
            _ => problem,
        }
    }

    fn node(&self, value: &ast::Value<'_>, depth: usize) -> Result<Node, Problem> {
        let span = self.span(value.range());
        if depth > MAX_NESTING {
            return Err(too_deep(span));
        }
        let json = match value {
            ast::Value::NullKeyword(_) => Json::Null,
            ast::Value::BooleanLit(literal) => Json::Boolean(literal.value),
            ast::Value::NumberLit(literal) => Json::Number(literal.value.into()),
            ast::Value::StringLit(literal) => Json::String(Text::new(&literal.value, span, self.text)),
            ast::Value::Array(array) => Json::Array(
                array
                    .elements
                    .iter()
                    .map(|element| self.node(element, depth + 1))
                    .collect::<Result<_, _>>()?,
            ),
            ast::Value::Object(object) => Json::Object(self.members(object, depth + 1)?),
        };
        Ok(Node { span, json })
    }

    fn members(&self, object: &ast::Object<'_>, depth: usize) -> Result<Vec<(Text, Node)>, Problem> {
        let (mut members, mut positions) = (Vec::new(), HashMap::default());
        for ast::ObjectProp { name, value } in &object.properties {
            let member =
                (Text::new(name.as_str(), self.span(name.range()), self.text), self.node(value, depth)?);
            let position = *positions.entry(name.as_str()).or_insert(members.len());
            match members.get_mut(position) {
                Some(earlier) => *earlier = (Text { is_repeated: true, ..member.0 }, member.1),
                None => members.push(member),
            }
        }
        Ok(members)
    }
}

fn too_deep(span: Span) -> Problem {
    Problem::new(span, format!("the spec nests deeper than the limit of {MAX_NESTING} levels"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Result<Node, Problem> {
        Node::parse(SourceId(0), text)
    }

    #[test]
    fn spans_reach_inside_strings_with_escapes() {
        let source = "\u{feff}/* c */ \"é\\n\\u00e9\\ud83d\\ude00\\\\end\" // c";
        let node = parse(source).unwrap();
        let text = node.as_text().unwrap();
        let written = text.char_indices().map(|(at, character)| {
            let span = text.span_of(at..at + character.len_utf8());
            &source[span.start as usize..span.end as usize]
        });
        assert_eq!(
            written.collect::<Vec<_>>(),
            ["é", r"\n", r"\u00e9", r"\ud83d\ude00", r"\\", "e", "n", "d"]
        );
    }

    #[test]
    fn a_repeated_name_keeps_its_first_position_and_last_value() {
        let repeated = parse(r#"{"a":1,"b":2,"a":3}"#).unwrap().to_constant();
        assert_eq!(repeated, parse(r#"{"a":3,"b":2}"#).unwrap().to_constant());
    }

    #[test]
    fn only_comments_go_beyond_json() {
        let deep = |levels| "[".repeat(levels) + &"]".repeat(levels);
        let malformed =
            ["", "[1,]", "[1 2]", "{a:1}", "{1:1}", "'a'", "0x1", "+1", ".5", "1.", "01", "-01", "-"];
        for text in malformed.into_iter().chain(["1e", "NaN", "1 1", r#""\x41""#, &deep(200), &deep(100_000)])
        {
            assert!(parse(text).is_err(), "{text}");
        }
    }
}
