//! Splits JSLT into tokens. The longest one wins, so `a-1` is a name and `1 -2` is two numbers.

use remold_runtime::Number;

use super::syntax::Infix;
use crate::diagnostic::{Problem, SourceId, Span};
use crate::frontend::operators::Comparator;
use crate::frontend::pasted;
use crate::ir::{Constant, Name, Operator};

#[derive(Clone, Debug, PartialEq)]
pub enum Token<'a> {
    /// A number, `true`, `false` or `null`.
    Literal(Constant),
    String(Name),
    Name(&'a str),
    /// `prefix:name`
    ImportedName(&'a str),
    Variable(&'a str),
    Infix(Infix),
    /// A keyword or a punctuation mark.
    Fixed(&'a str),
    End,
}

pub const MINUS: Token = Token::Infix(Infix::Arithmetic(Operator::Subtract));
pub const STAR: Token = Token::Infix(Infix::Arithmetic(Operator::Multiply));

const SYMBOLS: [(&str, Infix); 4] = [
    ("|", Infix::Pipe),
    ("+", Infix::Arithmetic(Operator::Add)),
    ("*", Infix::Arithmetic(Operator::Multiply)),
    ("/", Infix::Arithmetic(Operator::Divide)),
];

/// The last token is [`Token::End`].
pub fn tokenize(source: SourceId, text: &str) -> Result<Vec<(Token<'_>, Span)>, Problem> {
    let mut tokens = Vec::new();
    let mut rest = text.strip_prefix('\u{feff}').unwrap_or(text);
    loop {
        rest = rest.trim_ascii_start();
        let start = text.len() - rest.len();
        let span = |length| source.span(start..start + length);
        if rest.starts_with("//") {
            rest = rest.trim_start_matches(|character| !matches!(character, '\n' | '\r'));
        } else if rest.is_empty() {
            let end = text.trim_ascii_end().len();
            tokens.push((Token::End, source.span(end..end)));
            return Ok(tokens);
        } else {
            let (token, length) = token(rest, span)?;
            tokens.push((token, span(length)));
            rest = &rest[length..];
        }
    }
}

fn token(text: &str, span: impl Fn(usize) -> Span) -> Result<(Token<'_>, usize), Problem> {
    if let Some((symbol, infix)) = SYMBOLS.iter().find(|(symbol, _)| text.starts_with(symbol)) {
        return Ok((Token::Infix(*infix), symbol.len()));
    }
    if let Some((comparator, length)) = Comparator::at_start_of(text) {
        return Ok((Token::Infix(Infix::Compare(comparator)), length));
    }
    let first = &text[..text.ceil_char_boundary(1)];
    let unexpected = || Problem::new(span(first.len()), format!("unexpected character {first:?}"));
    match text.as_bytes()[0] {
        b'(' | b')' | b'[' | b']' | b'{' | b'}' | b',' | b':' | b'.' | b'=' => {
            Ok((Token::Fixed(&text[..1]), 1))
        }
        b'"' => string(text, span),
        b'$' => match name_length(&text[1..]) {
            0 => Err(Problem::new(span(1), "expected a variable's name after `$`")),
            length => Ok((Token::Variable(&text[1..=length]), length + 1)),
        },
        b'!' => Err(unexpected().help("write `not(...)`")),
        b'%' => Err(unexpected().help("write `mod(a, b)`")),
        b'&' => Err(unexpected().help("write `and`")),
        b'\'' => Err(unexpected().help("strings take double quotes")),
        _ if name_length(text) == 0 => Err(unexpected()),
        _ => Ok(word(text)),
    }
}

fn name_length(text: &str) -> usize {
    let belongs = |character: char| match character {
        '_' | '-' => true,
        '\u{80}'.. => pasted::help(character).is_none(),
        _ => character.is_ascii_alphanumeric(),
    };
    text.find(|character| !belongs(character)).unwrap_or(text.len())
}

fn word(text: &str) -> (Token<'_>, usize) {
    let (length, number_length) = (name_length(text), number_length(text));
    if number_length >= length {
        return (Token::Literal(number(&text[..number_length])), number_length);
    }
    if let Some(local @ 1..) = text[length..].strip_prefix(':').map(name_length) {
        return (Token::ImportedName(&text[..length + 1 + local]), length + 1 + local);
    }
    let token = match &text[..length] {
        "-" => MINUS,
        "or" => Token::Infix(Infix::Or),
        "and" => Token::Infix(Infix::And),
        "null" => Token::Literal(Constant::Null),
        "true" => Token::Literal(true.into()),
        "false" => Token::Literal(false.into()),
        keyword @ ("if" | "else" | "for" | "let" | "def" | "import" | "as") => Token::Fixed(keyword),
        name => Token::Name(name),
    };
    (token, length)
}

/// The length of the longest JSON number that starts `text`.
fn number_length(text: &str) -> usize {
    fn digits(text: &str) -> Option<&str> {
        Some(text.trim_start_matches(|character: char| character.is_ascii_digit()))
            .filter(|rest| rest.len() < text.len())
    }
    let unsigned = text.strip_prefix('-').unwrap_or(text);
    let Some(rest) = unsigned.strip_prefix('0').or_else(|| digits(unsigned)) else { return 0 };
    let rest = rest.strip_prefix('.').and_then(digits).unwrap_or(rest);
    let exponent = rest.strip_prefix(['e', 'E']).map(|rest| rest.strip_prefix(['+', '-']).unwrap_or(rest));
    text.len() - exponent.and_then(digits).unwrap_or(rest).len()
}

fn number(text: &str) -> Constant {
    match Number::parse(text) {
        Some(Number::Integer(integer)) => Constant::Integer(integer),
        Some(Number::Float(float)) if float.is_finite() && text.contains(['.', 'e', 'E']) => {
            Constant::Double(float)
        }
        _ => Constant::Number(text.into()),
    }
}

/// A JSON string, except that it may hold line breaks and tabs.
fn string(text: &str, span: impl Fn(usize) -> Span) -> Result<(Token<'_>, usize), Problem> {
    let mut json = String::from('"');
    let mut escaped = false;
    for (at, character) in text.char_indices().skip(1) {
        if character < ' ' && !escaped {
            json += &format!("\\u{:04x}", u32::from(character));
        } else {
            json.push(character);
        }
        if character == '"' && !escaped {
            let content: String = serde_json::from_str(&json).map_err(|_| {
                Problem::new(span(at + 1), "this string has an invalid escape")
                    .help(r"strings take JSON's escapes only, so a regex's `\d` is written `\\d`")
            })?;
            return Ok((Token::String(content.into()), at + 1));
        }
        escaped = character == '\\' && !escaped;
    }
    Err(Problem::new(span(1), "this string is never closed"))
}
