//! String builtins on which the languages agree.

use std::fmt::Write;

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
        heap.build_string(|out| {
            if text.is_ascii() {
                out.push_str(text);
                out.make_ascii_uppercase();
            } else {
                out.extend(text.chars().flat_map(char::to_uppercase));
            }
        })
    }

    /// Converts `text` to lower case by Unicode's default rules.
    #[name(jmespath = "lower", jslt = "lowercase")]
    #[example(jslt, r#"lowercase("Bay A")"# => r#""bay a""#)]
    #[example(jmespath, "lower('ÉCOLE-7')" => r#""école-7""#)]
    #[is(returning(NEW_STRING))]
    fn lower(heap, text: &'a str) -> Value<'a> {
        heap.build_string(|out| {
            if text.is_ascii() {
                out.push_str(text);
                out.make_ascii_lowercase();
            } else if text.contains('Σ') {
                // The one letter whose lower case depends on its neighbours.
                memory::require(3 * text.len());
                out.push_str(&text.to_lowercase());
            } else {
                out.extend(text.chars().flat_map(char::to_lowercase));
            }
        })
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
        text.chars().count()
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

/// The usual text of a UUID, in lower case.
pub(crate) fn uuid_text(heap: &Heap, bits: u128) -> Value<'_> {
    heap.build_string(|out| {
        write!(out, "{bits:032x}").expect("a string takes any text");
        [8, 13, 18, 23].into_iter().for_each(|position| out.for_short_text().insert(position, '-'));
    })
}
