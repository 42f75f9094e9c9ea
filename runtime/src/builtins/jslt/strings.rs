//! JSLT's functions on text.

use sha2::{Digest, Sha256};

use super::numbers::{integer, is_decimal};
use super::operators::NEW_OBJECT;
use crate::builtins::collections::NEW_ARRAY;
use crate::builtins::strings::{NEW_STRING, to_text, uuid_text};
use crate::builtins::{Elements, PatternRef, java};
use crate::pattern::regex::Regex;
use crate::text::hex_digits;
use crate::{ArrayBuilder, Fault, Heap, Json, Kinds, ObjectBuilder, TextBuilder, Value};

builtins! {
    /// A string as it is, and anything else as JSON text, null too. A decimal is written as Java writes a double.
    #[name(jslt = "string")]
    #[example(jslt, r#"[string("a"), string(null), string([1, 2]), string(1e7)]"# => r#"["a","null","[1,2]","1.0E7"]"#)]
    #[is(total, keeping(Kinds::STRING), returning(Kinds::STRING))]
    fn string(heap, value: Value<'a>) -> Result<Value<'a>, Fault> {
        to_text(heap, respelled(heap, value))
    }

    /// The compact JSON text of `value`, null too.
    #[name(jslt = "to-json")]
    #[example(jslt, r#"to-json("a")"# => r#""\"a\"""#)]
    #[is(total, returning(NEW_STRING))]
    fn to_json(heap, value: Value<'a>) -> Result<Value<'a>, Fault> {
        heap.to_json(value)
    }

    /// Reads JSON text. Blank text gives null, and malformed text gives `default` or an error.
    #[name(jslt = "from-json")]
    #[example(jslt, r#"from-json("[1, true]")"# => "[1,true]")]
    #[example(jslt, r#"from-json("[1,", 0)"# => "0")]
    fn from_json(heap, text: &'a str, default: Option<Value<'a>>) -> Result<Value<'a>, Fault> {
        if text.trim_ascii().is_empty() {
            return Ok(Value::NULL);
        }
        heap.parse_json(text.as_bytes()).or_else(|error| {
            default.ok_or_else(|| Fault::invalid(format!("the text is not JSON at byte {}: {error}", error.offset)))
        })
    }

    /// Tells whether `regex` matches anywhere in `text`. False if `text` is null.
    #[name(jslt = "test")]
    #[example(jslt, r#"test("bay 12", "\\d+$")"# => "true")]
    fn test(heap, text: &'a str, regex: PatternRef<'a, Regex>) -> Result<bool, Fault> {
        Ok(regex.is_found_in(heap, text)?)
    }

    /// The named groups of the first match, sorted by name, or `{}` if there is no match.
    #[name(jslt = "capture")]
    #[example(jslt, r#"capture("K7", "(?<row>[A-Z])(?<bay>\\d)(?<tag>!)?")"# => r#"{"bay":"7","row":"K","tag":null}"#)]
    #[is(returning(NEW_OBJECT))]
    fn capture(heap, text: &'a str, regex: PatternRef<'a, Regex>) -> Result<Value<'a>, Fault> {
        let mut groups = ObjectBuilder::new(heap);
        for (name, group) in regex.named_captures(heap, text)?.into_iter().flatten() {
            groups.insert(heap.string(name), group.map_or(Value::NULL, |group| heap.string(group)));
        }
        Ok(groups.finish())
    }

    /// The pieces of `text` between the matches of `regex`, without the empty ones at the end.
    #[name(jslt = "split")]
    #[example(jslt, r#"split(";a; b;;", "; ?")"# => r#"["","a","b"]"#)]
    #[is(returning(NEW_ARRAY))]
    fn split(heap, text: &'a str, regex: PatternRef<'a, Regex>) -> Result<Value<'a>, Fault> {
        let mut pieces = ArrayBuilder::new(heap);
        for piece in regex.split(heap, text) {
            heap.charge(1)?;
            pieces.push(heap.string(piece?));
        }
        Ok(pieces.finish())
    }

    /// Puts `replacement`, as it stands, in place of every match. An empty match is an error.
    #[name(jslt = "replace")]
    #[example(jslt, r#"replace("a  b c", " +", "$")"# => r#""a$b$c""#)]
    #[example(jslt, r#"replace("ab", "x*", "-")"# => "error")]
    #[is(returning(NEW_STRING))]
    fn replace(heap, text: &'a str, regex: PatternRef<'a, Regex>, replacement: &'a str) -> Result<Value<'a>, Fault> {
        heap.try_build_string(|out| {
            let mut copied = 0;
            for found in regex.find_all(heap, text) {
                let found = found?;
                let start = found.as_ptr().addr() - text.as_ptr().addr();
                // As in JSLT, the search ends with the text.
                if copied == text.len() {
                    break;
                }
                if found.is_empty() {
                    return Err(Fault::invalid("the regex matches the empty string, so there is nothing to replace"));
                }
                heap.reserve(out.len() + replacement.len())?;
                out.extend([&text[copied..start], replacement]);
                copied = start + found.len();
            }
            out.push_str(&text[copied..]);
            Ok(())
        })
    }

    /// Joins the elements of `array`, each as [`string`](#string) writes it.
    #[name(jslt = "join")]
    #[example(jslt, r#"join(["a", 1, null], "/")"# => r#""a/1/null""#)]
    #[is(total, returning(NEW_STRING))]
    fn join(heap, array: Elements<'a>, separator: &'a str) -> Result<Value<'a>, Fault> {
        heap.charge(array.0.len())?;
        let parts = heap.collect(std::iter::repeat_n(separator, (2 * array.0.len()).saturating_sub(1)));
        for (part, element) in parts.iter_mut().step_by(2).zip(array.0) {
            *part = heap.str(string(heap, *element)?).unwrap_or_default();
        }
        heap.reserve(parts.iter().map(|part| part.len()).sum())?;
        Ok(heap.joined(parts))
    }

    /// Strips spaces and control characters from both ends.
    #[name(jslt = "trim")]
    #[example(jslt, r#"trim("\t a b ")"# => r#""a b""#)]
    fn trim(_heap, text: &'a str) -> &'a str {
        java::trim(text)
    }

    /// The SHA-256 digest of the UTF-8 bytes of `text`, in lower-case hexadecimal.
    #[name(jslt = "sha256-hex")]
    #[example(jslt, r#"sha256-hex("abc")[ : 16]"# => r#""ba7816bf8f01cfea""#)]
    #[is(returning(NEW_STRING))]
    fn sha256_hex(heap, text: &'a str) -> Value<'a> {
        let digits = <[u8; 32]>::from(Sha256::digest(text)).map(hex_digits);
        heap.string(str::from_utf8(digits.as_flattened()).expect("they are ASCII"))
    }

    /// A 32-bit hash, which does not depend on the order of keys.
    #[name(jslt = "hash-int")]
    #[example(jslt, r#"hash-int({"a": 1, "b": 2}) == hash-int({"b": 2, "a": 1})"# => "true")]
    #[is(total)]
    fn hash_int(heap, value: Value<'a>) -> Result<i64, Fault> {
        let text = heap.str(canonical_text(heap, value)?).unwrap_or_default();
        Ok(text.encode_utf16().fold(0i32, |hash, unit| hash.wrapping_mul(31).wrapping_add(unit.into())).into())
    }

    /// JSON text that does not depend on the order of keys or on spelling.
    #[is(total, returning(NEW_STRING))]
    fn canonical_text(heap, value: Value<'a>) -> Result<Value<'a>, Fault> {
        heap.try_build_string(|out| write_canonical(heap, value, out))
    }

    #[is(returning(NEW_STRING))]
    fn uuid_of_halves(heap, high: Value<'a>, low: Value<'a>) -> Result<Value<'a>, Fault> {
        if high.is(Kinds::NULLISH) && low.is(Kinds::NULLISH) {
            return Ok(uuid_text(heap, 0));
        }
        let bits = |half: Value| if half.is(Kinds::NULLISH) { Ok(0) } else { integer(half).map(i64::cast_unsigned) };
        let (high, low) = (bits(high)?, bits(low)?);
        let (versioned, with_variant) = (high & !0xFFFF | 0x1000 | (high & 0xFFFF) >> 4, low & u64::MAX >> 2 | 1 << 63);
        Ok(uuid_text(heap, u128::from(versioned) << 64 | u128::from(with_variant)))
    }
}

fn write_canonical<'a>(heap: &'a Heap, value: Value<'a>, out: &mut TextBuilder) -> Result<(), Fault> {
    heap.reserve(out.len())?;
    match heap.view(value) {
        Json::String(text) => heap.write_json(heap.string(text), out)?,
        Json::Array(elements) => {
            out.push('[');
            for (position, element) in elements.iter().enumerate() {
                out.extend((position > 0).then_some(','));
                heap.descend(|| write_canonical(heap, *element, out))?;
            }
            out.push(']');
        }
        Json::Object(members) => {
            let members = heap.collect(members.iter().copied());
            members.sort_unstable_by(|left, right| java::compare_utf16(left.name(), right.name()));
            out.push('{');
            for (position, member) in members.iter().enumerate() {
                out.extend((position > 0).then_some(','));
                heap.write_json(member.key(), out)?;
                out.push(':');
                heap.descend(|| write_canonical(heap, member.value, out))?;
            }
            out.push('}');
        }
        _ => heap.write_json(respelled(heap, value), out)?,
    }
    Ok(())
}

/// A decimal as the double that it stands for; any other value as it is.
fn respelled<'a>(heap: &'a Heap, value: Value<'a>) -> Value<'a> {
    let decimal = is_decimal(heap, value).then(|| value.number()).flatten();
    decimal.map(|number| Value::double(number.to_f64())).filter(|double| !double.is_absent()).unwrap_or(value)
}
