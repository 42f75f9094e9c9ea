//! Base64 and form encoding, of text in a named character set.

use std::borrow::Cow;

use base64::engine::general_purpose::{GeneralPurpose, PAD_INDIFFERENT, STANDARD, URL_SAFE_NO_PAD};
use base64::{Engine, alphabet};
use encoding_rs::{Encoding, UTF_8, mem};

use super::coercion::{NEW_STRING_OR_NULL, Subject};
use crate::builtins::{Pattern, PatternRef};
use crate::{Fault, Heap, TextBuilder, Value, memory};

/// As in Java, a character that the set lacks is written `?`, and a byte that it lacks is read as U+FFFD.
#[derive(Clone, Copy)]
pub enum Charset {
    Ascii,
    /// The web's libraries read this name as windows-1252.
    Latin1,
    Web(&'static Encoding),
}

impl Pattern for Charset {
    fn prepare(source: &str) -> Result<Self, Fault> {
        let web = Encoding::for_label(source.as_bytes());
        match (source.to_ascii_lowercase().as_str(), web) {
            ("us-ascii" | "ascii", _) => Ok(Self::Ascii),
            ("iso-8859-1" | "iso8859-1" | "iso_8859_1" | "latin1", _) => Ok(Self::Latin1),
            ("utf-8" | "utf8" | "cp1252", Some(web)) => Ok(Self::Web(web)),
            (name, Some(web)) if web.is_single_byte() && web.name().eq_ignore_ascii_case(name) => {
                Ok(Self::Web(web))
            }
            _ => Err(Fault::invalid(format!("the character set `{source:.60}` is not supported"))
                .with_help("use UTF-8, US-ASCII, or a single-byte set such as ISO-8859-1 or windows-1252")),
        }
    }
}

type CharsetName<'a> = Option<PatternRef<'a, Charset>>;

fn encode<'t>(text: &'t str, charset: CharsetName<'_>) -> Cow<'t, [u8]> {
    let charset = charset.map_or(Charset::Web(UTF_8), |charset| *charset);
    if text.is_ascii() || matches!(charset, Charset::Web(web) if web == UTF_8) {
        return text.as_bytes().into();
    }
    let byte = |character: char| match charset {
        Charset::Ascii => u8::try_from(character).ok().filter(u8::is_ascii),
        Charset::Latin1 => u8::try_from(character).ok(),
        Charset::Web(web) => match web.encode(character.encode_utf8(&mut [0; 4])) {
            (bytes, _, false) => Some(bytes[0]),
            _ => None,
        },
    };
    memory::require(2 * text.len());
    text.chars().map(|character| byte(character).unwrap_or(b'?')).collect()
}

fn decode(bytes: &[u8], charset: &CharsetName<'_>, out: &mut TextBuilder) {
    let ascii = |byte: &u8| if byte.is_ascii() { char::from(*byte) } else { char::REPLACEMENT_CHARACTER };
    // The decoders make a string of their own.
    memory::require(4 * bytes.len());
    match charset.as_deref().unwrap_or(&Charset::Web(UTF_8)) {
        Charset::Ascii => out.extend(bytes.iter().map(ascii)),
        Charset::Latin1 => out.push_str(&mem::decode_latin1(bytes)),
        Charset::Web(web) => out.push_str(&web.decode_without_bom_handling(bytes).0),
    }
}

const fn lenient(alphabet: &alphabet::Alphabet) -> GeneralPurpose {
    GeneralPurpose::new(alphabet, PAD_INDIFFERENT.with_decode_allow_trailing_bits(true))
}

static STANDARD_READER: GeneralPurpose = lenient(&alphabet::STANDARD);
static URL_READER: GeneralPurpose = lenient(&alphabet::URL_SAFE);

fn from_base64<'a>(
    heap: &'a Heap,
    text: &str,
    charset: &CharsetName<'_>,
    reader: &GeneralPurpose,
) -> Result<Value<'a>, Fault> {
    let bytes = heap.collect(std::iter::repeat_n(0, base64::decoded_len_estimate(text.len())));
    let length = reader.decode_slice(text, bytes);
    let length = length.map_err(|error| Fault::invalid(format!("the text is not valid Base64: {error}")))?;
    Ok(heap.build_string(|out| decode(&bytes[..length], charset, out)))
}

builtins! {
    /// `text` in standard, padded Base64. `charset` is UTF-8 by default, or a single-byte set such as ISO-8859-1.
    #[name(braces = "BASEENCODE")]
    #[example(braces, r#"BASEENCODE("ü?>")"# => r#""w7w/Pg==""#)]
    #[example(braces, r#"BASEENCODE("€", "windows-1252")"# => r#""gA==""#)]
    #[is(returning(NEW_STRING_OR_NULL))]
    fn base64_encode(heap, text: Subject<'a>, charset: CharsetName<'a>) -> Option<Value<'a>> {
        text.0.map(|text| heap.build_string(|out| STANDARD.encode_string(encode(text, charset), out.with_room(text.len() / 3 * 4 + 4))))
    }

    /// The text that standard Base64 holds.
    #[name(braces = "BASEDECODE")]
    #[example(braces, r#"BASEDECODE("/A==", "ISO-8859-1")"# => r#""ü""#)]
    #[example(braces, r#"BASEDECODE("no!")"# => "error")]
    #[is(returning(NEW_STRING_OR_NULL))]
    fn base64_decode(heap, text: Subject<'a>, charset: CharsetName<'a>) -> Result<Option<Value<'a>>, Fault> {
        text.0.map(|text| from_base64(heap, text, &charset, &STANDARD_READER)).transpose()
    }

    /// `text` in URL-safe Base64, without padding.
    #[name(braces = "BASEURLENCODE")]
    #[example(braces, r#"BASEURLENCODE("ü?>")"# => r#""w7w_Pg""#)]
    #[is(returning(NEW_STRING_OR_NULL))]
    fn base64_url_encode(heap, text: Subject<'a>, charset: CharsetName<'a>) -> Option<Value<'a>> {
        text.0.map(|text| heap.build_string(|out| URL_SAFE_NO_PAD.encode_string(encode(text, charset), out.with_room(text.len() / 3 * 4 + 4))))
    }

    /// The text that URL-safe Base64 holds, padded or not.
    #[name(braces = "BASEURLDECODE")]
    #[example(braces, r#"BASEURLDECODE("w7w_Pg")"# => r#""ü?>""#)]
    #[is(returning(NEW_STRING_OR_NULL))]
    fn base64_url_decode(heap, text: Subject<'a>, charset: CharsetName<'a>) -> Result<Option<Value<'a>>, Fault> {
        text.0.map(|text| from_base64(heap, text, &charset, &URL_READER)).transpose()
    }

    /// `text` as an HTML form encodes it: a space is `+`, and all but letters, digits and `.-*_` is `%XX`.
    #[name(braces = "URIENCODE")]
    #[example(braces, r#"URIENCODE("1 + ü")"# => r#""1+%2B+%C3%BC""#)]
    #[is(returning(NEW_STRING_OR_NULL))]
    fn uri_encode(heap, text: Subject<'a>, charset: CharsetName<'a>) -> Option<Value<'a>> {
        let bytes = encode(text.0?, charset);
        Some(heap.build_string(|out| out.extend(form_urlencoded::byte_serialize(&bytes))))
    }

    /// Undoes `URIENCODE`.
    #[name(braces = "URIDECODE")]
    #[example(braces, r#"URIDECODE("1+%2B+%FC", "ISO-8859-1")"# => r#""1 + ü""#)]
    #[example(braces, r#"URIDECODE("100%")"# => "error")]
    #[is(returning(NEW_STRING_OR_NULL))]
    fn uri_decode(heap, text: Subject<'a>, charset: CharsetName<'a>) -> Result<Value<'a>, Fault> {
        let Some(text) = text.0 else { return Ok(Value::ABSENT) };
        heap.try_build_string(|out| {
            let mut rest = text;
            while let Some(special) = memchr::memchr2(b'%', b'+', rest.as_bytes()) {
                out.push_str(&rest[..special]);
                rest = &rest[special..];
                if let Some(after) = rest.strip_prefix('+') {
                    out.push(' ');
                    rest = after;
                    continue;
                }
                // Only escapes are in the character set; the text around them is already decoded.
                let is_escape = |escape: &&[u8]| matches!(escape, [b'%', high, low] if high.is_ascii_hexdigit() && low.is_ascii_hexdigit());
                let escapes;
                (escapes, rest) = rest.split_at(3 * rest.as_bytes().chunks(3).take_while(is_escape).count());
                if escapes.is_empty() {
                    return Err(Fault::invalid("`%` needs two hexadecimal digits"));
                }
                decode(&Cow::from(percent_encoding::percent_decode_str(escapes)), &charset, out);
            }
            out.push_str(rest);
            Ok(())
        })
    }
}
