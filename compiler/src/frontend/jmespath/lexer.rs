//! Cuts an expression into tokens.

use std::ops::Range;

use super::Written;
use super::syntax::Operation;
use crate::diagnostic::Problem;
use crate::frontend::operators::Comparator;
use crate::ir::{Name, Operator};

#[derive(Clone, Debug, PartialEq)]
pub enum Token {
    Identifier,
    Quoted(Name),
    RawString(Name),
    /// The text between backticks.
    Literal(Name),
    Number(i64),
    Variable,
    Comparator(Comparator),
    /// Any but `*`, which is also the wildcard.
    Operation(Operation),
    /// Punctuation.
    Mark(&'static str),
    End,
}

/// Longer spellings come before their prefixes.
const SYMBOLS: &[(&str, Token)] = &[
    ("+", Token::Operation(Operation::Basic(Operator::Add))),
    ("-", Token::Operation(Operation::Basic(Operator::Subtract))),
    ("−", Token::Operation(Operation::Basic(Operator::Subtract))),
    ("×", Token::Operation(Operation::Basic(Operator::Multiply))),
    ("//", Token::Operation(Operation::FloorDivide)),
    ("/", Token::Operation(Operation::Basic(Operator::Divide))),
    ("÷", Token::Operation(Operation::Basic(Operator::Divide))),
    ("%", Token::Operation(Operation::Modulo)),
];

const MARKS: &[&str] = &[
    "[]", "[?", "||", "&&", ".", "*", "[", "]", "{", "}", "(", ")", ",", ":", "|", "&", "!", "?", "=", "@",
    "$",
];

pub fn is_word_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

fn starts_word(text: &str) -> bool {
    text.starts_with(|first: char| is_word_character(first) && !first.is_ascii_digit())
}

fn length_while(text: &str, test: impl Fn(char) -> bool) -> usize {
    text.len() - text.trim_start_matches(test).len()
}

/// The last token is [`Token::End`].
pub fn tokens(written: Written<'_>) -> Result<Vec<(Token, Range<usize>)>, Problem> {
    let text = written.text();
    let mut tokens = Vec::new();
    let mut end = length_while(text, |character| character == '\u{feff}');
    loop {
        let start = end + length_while(&text[end..], |character| " \t\r\n".contains(character));
        if start == text.len() {
            tokens.push((Token::End, end..end));
            return Ok(tokens);
        }
        let (token, length) = token_at(written, start)?;
        end = start + length;
        tokens.push((token, start..end));
    }
}

fn token_at(written: Written<'_>, start: usize) -> Result<(Token, usize), Problem> {
    let rest = &written.text()[start..];
    let unsigned = rest.strip_prefix('-').unwrap_or(rest);
    if starts_word(rest) {
        Ok((Token::Identifier, length_while(rest, is_word_character)))
    } else if let Some(name) = rest.strip_prefix('$').filter(|name| starts_word(name)) {
        Ok((Token::Variable, 1 + length_while(name, is_word_character)))
    } else if let digits @ 1.. = length_while(unsigned, |character| character.is_ascii_digit()) {
        let sign = rest.len() - unsigned.len();
        // No array is so long that a larger index would act differently.
        let magnitude = unsigned[..digits].parse().unwrap_or(i64::MAX);
        Ok((Token::Number(if sign == 0 { magnitude } else { -magnitude }), sign + digits))
    } else if rest.starts_with(['"', '\'', '`']) {
        delimited(written, start)
    } else if let Some((comparator, length)) = Comparator::at_start_of(rest) {
        Ok((Token::Comparator(comparator), length))
    } else if let Some((symbol, token)) = SYMBOLS.iter().find(|(symbol, _)| rest.starts_with(symbol)) {
        Ok((token.clone(), symbol.len()))
    } else if let Some(mark) = MARKS.iter().find(|mark| rest.starts_with(*mark)) {
        Ok((Token::Mark(mark), mark.len()))
    } else {
        let bytes = start..start + rest.ceil_char_boundary(1);
        let message = format!("unexpected character `{}`", written.text()[bytes.clone()].escape_debug());
        let help = written.quoting_help(written.word_around(bytes.clone()));
        Err(Problem::new(written.span(bytes), message).help(help))
    }
}

fn delimited(written: Written<'_>, start: usize) -> Result<(Token, usize), Problem> {
    let rest = &written.text()[start..];
    let delimiter = &rest[..1];
    let mut escaped = false;
    let closes = |byte: u8| {
        let closes = !escaped && delimiter.as_bytes() == [byte];
        escaped = !escaped && byte == b'\\';
        closes
    };
    let Some(length) = rest.bytes().skip(1).position(closes) else {
        return Err(Problem::new(
            written.span(start..start + 1),
            format!("this {delimiter} is never closed"),
        ));
    };
    let content = || rest[1..=length].replace(&format!("\\{delimiter}"), delimiter).into();
    let token = match delimiter {
        "'" => Token::RawString(content()),
        "`" => Token::Literal(content()),
        _ => Token::Quoted(json_string(&rest[1..=length]).ok_or_else(|| {
            Problem::new(written.span(start..start + length + 2), "a quoted name must be a valid JSON string")
        })?),
    };
    Ok((token, length + 2))
}

/// Decodes what stands between the quotes of a JSON string.
pub fn json_string(body: &str) -> Option<Name> {
    serde_json::from_str::<String>(&format!("\"{body}\"")).ok().map(Name::from)
}
