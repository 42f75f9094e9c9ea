//! Escaping for JSON, XML, HTML and CSV, by the rules of Apache Commons Text.

use super::coercion::{NEW_STRING_OR_NULL, Subject, choose};
use super::entities::{self, Entities};
use crate::builtins::{Pattern, PatternRef};
use crate::text::hex_digits;
use crate::{Fault, Heap, TextBuilder, Value};

#[derive(Clone, Copy)]
pub enum Syntax {
    Json,
    Markup(Entities),
    Csv,
}

impl Pattern for Syntax {
    fn prepare(source: &str) -> Result<Self, Fault> {
        let [xml, html] = [entities::XML, entities::HTML].map(Self::Markup);
        choose(
            "kind of escape",
            source,
            &[("JSON", Self::Json), ("XML", xml), ("HTML", html), ("CSV", Self::Csv)],
        )
    }
}

const SHORT_ESCAPES: [(char, char); 8] = [
    ('"', '"'),
    ('\\', '\\'),
    ('/', '/'),
    ('\u{8}', 'b'),
    ('\u{c}', 'f'),
    ('\n', 'n'),
    ('\r', 'r'),
    ('\t', 't'),
];
const CSV_SPECIALS: [char; 4] = [',', '"', '\r', '\n'];

fn escape_json(text: &str, out: &mut TextBuilder) {
    let is_special =
        |byte: u8| !(b' '..=0x7F).contains(&byte) | (byte == b'"') | (byte == b'\\') | (byte == b'/');
    out.push_mapped(text, is_special, |out, character| {
        match SHORT_ESCAPES.iter().find(|(plain, _)| *plain == character) {
            Some((_, letter)) => out.extend(['\\', *letter]),
            None => {
                for unit in character.encode_utf16(&mut [0; 2]) {
                    out.push_str("\\u");
                    let digits = unit.to_be_bytes().map(hex_digits);
                    out.extend(
                        digits.as_flattened().iter().map(|digit| char::from(digit.to_ascii_uppercase())),
                    );
                }
            }
        }
    });
}

/// The character and the length of the JSON escape that `text` begins with. Half a surrogate pair becomes U+FFFD.
pub fn json_escape_at(text: &str) -> Option<(char, usize)> {
    let unit = |text: &str| {
        let digits = text.strip_prefix("\\u")?.get(..4).filter(|digits| !digits.starts_with('+'))?;
        u16::from_str_radix(digits, 16).ok()
    };
    let letter = text.strip_prefix('\\')?.chars().next()?;
    if let Some((plain, _)) = SHORT_ESCAPES.iter().find(|(_, known)| *known == letter) {
        return Some((*plain, 2));
    }
    Some(match char::decode_utf16([unit(text)?].into_iter().chain(unit(&text[6..]))).next()? {
        Ok(character) => (character, 6 * character.len_utf16()),
        Err(_) => (char::REPLACEMENT_CHARACTER, 6),
    })
}

/// A backslash that begins no escape is dropped.
pub(super) fn unescape_json(mut rest: &str, out: &mut TextBuilder) -> Result<(), Fault> {
    while let Some(backslash) = rest.find('\\') {
        out.push_str(&rest[..backslash]);
        rest = &rest[backslash..];
        let escape = json_escape_at(rest);
        if escape.is_none() && rest.starts_with(r"\u") {
            return Err(Fault::invalid(r"`\u` needs four hexadecimal digits"));
        }
        out.extend(escape.map(|(character, _)| character));
        rest = &rest[escape.map_or(1, |(_, length)| length)..];
    }
    out.push_str(rest);
    Ok(())
}

fn escape_markup(text: &str, entities: Entities, out: &mut TextBuilder) {
    let may_have_name =
        |byte: u8| b"\"&'<>".iter().fold(!byte.is_ascii(), |any, named| any | (byte == *named));
    out.push_mapped(text, may_have_name, |out, character| {
        match entities.binary_search_by_key(&character, |(known, _)| *known) {
            Ok(found) => out.extend(["&", entities[found].1, ";"]),
            Err(_) => out.push(character),
        }
    });
}

/// What is not a known reference stays as it is.
fn unescape_markup(text: &str, entities: Entities, out: &mut TextBuilder) {
    let character = |name: &str| match name.strip_prefix('#') {
        Some(number) => {
            let (digits, radix) = number.strip_prefix(['x', 'X']).map_or((number, 10), |digits| (digits, 16));
            char::from_u32(u32::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+'))?)
        }
        None => entities.iter().find(|(_, known)| *known == name).map(|(character, _)| *character),
    };
    let mut pieces = text.split('&');
    out.extend(pieces.next());
    for piece in pieces {
        let reference = piece.split_once(';').and_then(|(name, rest)| Some((character(name)?, rest)));
        let (first, rest) = reference.unwrap_or(('&', piece));
        out.push(first);
        out.push_str(rest);
    }
}

fn push_replacing(text: &str, old: &str, new: &str, out: &mut TextBuilder) {
    let mut pieces = text.split(old);
    out.extend(pieces.next());
    out.extend(pieces.flat_map(|piece| [new, piece]));
}

fn unescaped<'a>(heap: &'a Heap, text: &str, syntax: Syntax) -> Result<Value<'a>, Fault> {
    heap.try_build_string(|out| {
        match syntax {
            Syntax::Json => unescape_json(text, out)?,
            Syntax::Markup(entities) => unescape_markup(text, entities, out),
            Syntax::Csv => match text.strip_prefix('"').and_then(|text| text.strip_suffix('"')) {
                Some(content) => push_replacing(content, "\"\"", "\"", out),
                None => out.push_str(text),
            },
        }
        Ok(())
    })
}

builtins! {
    /// Escapes `text` for `JSON` (the default), `XML`, `HTML` or `CSV`. A template needs no escape for its own JSON.
    #[name(braces = "ESCAPE")]
    #[example(braces, r#"ESCAPE("½ < 1", "HTML")"# => r#""&frac12; &lt; 1""#)]
    #[example(braces, r#"ESCAPE("ü/2")"# => r#""\\u00FC\\/2""#)]
    #[is(returning(NEW_STRING_OR_NULL))]
    fn escape(heap, text: Subject<'a>, kind: Option<PatternRef<'a, Syntax>>) -> Option<Value<'a>> {
        let text = text.0?;
        Some(heap.build_string(|out| match kind.map_or(Syntax::Json, |kind| *kind) {
            Syntax::Json => escape_json(text, out),
            Syntax::Markup(entities) => escape_markup(text, entities, out),
            Syntax::Csv if text.contains(CSV_SPECIALS) => {
                out.push('"');
                push_replacing(text, "\"", "\"\"", out);
                out.push('"');
            }
            Syntax::Csv => out.push_str(text),
        }))
    }

    /// Undoes one `ESCAPE` of that kind. In `XML` and `HTML` it also reads numeric references.
    #[name(braces = "UNESCAPE")]
    #[example(braces, r#"UNESCAPE("&#xFC;ber &amp;amp;", "XML")"# => r#""über &amp;""#)]
    #[is(returning(NEW_STRING_OR_NULL))]
    fn unescape(heap, text: Subject<'a>, kind: Option<PatternRef<'a, Syntax>>) -> Result<Option<Value<'a>>, Fault> {
        text.0.map(|text| unescaped(heap, text, kind.map_or(Syntax::Json, |kind| *kind))).transpose()
    }

    /// The same as `UNESCAPE(text, "JSON")`. The result is a string; `TOJSON` parses one.
    #[name(braces = "UNESCAPEJSON")]
    #[example(braces, r#"UNESCAPEJSON("\\u00FC\\/2")"# => r#""ü/2""#)]
    #[is(returning(NEW_STRING_OR_NULL))]
    fn unescape_as_json(heap, text: Subject<'a>) -> Result<Option<Value<'a>>, Fault> {
        unescape(heap, text, None)
    }
}
