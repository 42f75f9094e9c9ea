//! String builtins on which the languages agree.

use memchr::memmem;

use super::measure::Unit;
use crate::text::hex_digits;
use crate::{Fault, Heap, Kinds, Tag, Value, memory};

/// What a builtin returns that always makes a new string.
pub(crate) const NEW_STRING: Kinds = Kinds::of(&[Tag::String]);

builtins! {
    /// Converts `text` to upper case by Unicode's default rules.
    #[name(jmespath = "upper", jslt = "uppercase")]
    #[example(jslt, r#"uppercase("é1")"# => r#""É1""#)]
    #[example(jmespath, "upper('Straße 7')" => r#""STRASSE 7""#)]
    #[is(returning(NEW_STRING))]
    fn upper(heap, text: &'a str) -> Value<'a> {
        if text.is_ascii() {
            return heap.mapped_ascii(text, u8::to_ascii_uppercase);
        }
        heap.build_string(|out| {
            out.push_mapped(text, may_have_case, |out, letter| out.extend(letter.to_uppercase()));
            out.make_ascii_uppercase();
        })
    }

    /// Converts `text` to lower case by Unicode's default rules.
    #[name(jmespath = "lower", jslt = "lowercase")]
    #[example(jslt, r#"lowercase("Bay A")"# => r#""bay a""#)]
    #[example(jmespath, "lower('ÉCOLE-7')" => r#""école-7""#)]
    #[is(returning(NEW_STRING))]
    fn lower(heap, text: &'a str) -> Value<'a> {
        if text.is_ascii() {
            return heap.mapped_ascii(text, u8::to_ascii_lowercase);
        }
        let mut has_sigma = false;
        let lowered = heap.build_string(|out| {
            out.push_mapped(text, may_have_case, |out, letter| {
                has_sigma |= letter == 'Σ';
                out.extend(letter.to_lowercase());
            });
            out.make_ascii_lowercase();
        });
        if !has_sigma {
            return lowered;
        }
        // The one letter whose lower case depends on its neighbours.
        memory::require(3 * text.len());
        heap.string(&text.to_lowercase())
    }

    /// Tells whether `text` begins with `prefix`. Case matters.
    #[name(jmespath = "starts_with", jslt = "starts-with")]
    #[example(jslt, r#"[starts-with(1207, 12), starts-with(null, "nu")]"# => "[true,true]")]
    #[example(jmespath, "starts_with('HFD-01', 'HFD')" => "true")]
    #[example(jmespath, "starts_with(`7`, 'HFD')" => "error")]
    fn starts_with(_heap, text: &'a str, prefix: &'a str) -> bool {
        text.starts_with(prefix)
    }

    /// Tells whether `text` ends with `suffix`. Case matters.
    #[name(jmespath = "ends_with", jslt = "ends-with")]
    #[example(jslt, r#"[ends-with("a.pdf", ".pdf"), ends-with(null, ".pdf")]"# => "[true,false]")]
    #[example(jmespath, "ends_with('scan.PDF', '.pdf')" => "false")]
    fn ends_with(_heap, text: &'a str, suffix: &'a str) -> bool {
        text.ends_with(suffix)
    }

    /// Tells whether `part` occurs in `text`. Case matters.
    fn contains_text(_heap, text: &'a str, part: &'a str) -> bool {
        text.contains(part)
    }

    /// The number of code points in `text`.
    fn count_code_points(_heap, text: &'a str) -> usize {
        Unit::CodePoint.count(text)
    }

    /// A string as it is, and any other value as its compact JSON text.
    #[name(jmespath = "to_string")]
    #[example(jmespath, "to_string(`[1.50, null]`)" => r#""[1.50,null]""#)]
    #[example(jmespath, "to_string('é')" => r#""é""#)]
    #[is(total, keeping(Kinds::STRING), returning(Kinds::STRING))]
    fn to_text(heap, value: Value<'a>) -> Result<Value<'a>, Fault> {
        if value.is(Kinds::STRING) {
            return Ok(value);
        }
        heap.try_build_string(|out| heap.write_json(if value.is_absent() { Value::NULL } else { value }, out))
    }
}

/// Whether a character that starts with `byte` is beyond ASCII, and may be a letter of a script with two cases.
#[inline]
fn may_have_case(byte: u8) -> bool {
    matches!(byte, 0xC2..=0xD6) | matches!(byte, 0xE1 | 0xE2) | (byte == 0xEA) | (byte >= 0xEF)
}

/// The usual text of a UUID, in lower case.
pub(crate) fn uuid_text(heap: &Heap, bits: u128) -> Value<'_> {
    let digits = bits.to_be_bytes().map(hex_digits);
    let digits = str::from_utf8(digits.as_flattened()).expect("they are ASCII");
    heap.joined(&[
        &digits[..8],
        "-",
        &digits[8..12],
        "-",
        &digits[12..16],
        "-",
        &digits[16..20],
        "-",
        &digits[20..],
    ])
}

/// The byte offsets of `part` in `text`, from the left and without overlap. An empty part is at every boundary.
#[inline]
pub(crate) fn occurrences(text: &str, part: &str) -> impl Iterator<Item = usize> {
    memmem::find_iter(text.as_bytes(), part).filter(|offset| text.is_char_boundary(*offset))
}

/// `text` with `new` in place of the first `count` occurrences of `old`.
pub(crate) fn replaced<'a>(
    heap: &'a Heap,
    text: &str,
    old: &str,
    new: &str,
    count: usize,
) -> Result<Value<'a>, Fault> {
    heap.try_build_string(|out| {
        let mut copied = 0;
        for offset in occurrences(text, old).take(count) {
            heap.reserve(out.len())?;
            out.extend([&text[copied..offset], new]);
            copied = offset + old.len();
        }
        out.push_str(&text[copied..]);
        Ok(())
    })
}

#[test]
fn case_changes_as_the_standard_library_has_it() {
    let heap = Heap::new(crate::Limits::default());
    let all: String = ('\0'..='\u{1FFFF}').filter(|letter| *letter != 'Σ').collect();
    for text in [&all, "ΟΔΟΣ Σ A"] {
        assert_eq!(heap.str(upper(&heap, text)), Some(&*text.to_uppercase()));
        assert_eq!(heap.str(lower(&heap, text)), Some(&*text.to_lowercase()));
    }
}
