//! Splits URLs as `java.net.URL` does: at the delimiters, with nothing normalised but the scheme's case.

use super::operators::NEW_OBJECT;
use crate::builtins::core::{seal, write};
use crate::builtins::java::trim;
use crate::builtins::strings::lower;
use crate::{Fault, Heap, ObjectBuilder, Value, WriteMode, memory};

builtins! {
    /// The parts that the URL has of `host`, `port`, `path`, `scheme`, `query`, `fragment` and `userinfo`. With a
    /// query comes `parameters`, which lists the decoded values of each name, with null for an empty one.
    #[name(jslt = "parse-url")]
    #[example(jslt, r#"parse-url("https://shop.test:8443/a#top")"# => r#"{"host":"shop.test","port":8443,"path":"/a","scheme":"https","fragment":"top"}"#)]
    #[example(jslt, r#"parse-url("http://shop.test?q=a+b&q=%26&all").parameters"# => r#"{"q":["a b","&"],"all":[null]}"#)]
    #[example(jslt, r#"parse-url("shop.test/a")"# => "error")]
    #[is(returning(NEW_OBJECT))]
    fn parse_url(heap, text: &'a str) -> Result<Value<'a>, Fault> {
        let cut = |text: &'a str, delimiter| text.split_once(delimiter).unwrap_or((text, ""));
        let (rest, fragment) = cut(trim(text), '#');
        let (rest, query) = cut(rest, '?');
        let (scheme, rest) = (rest.split_once(':').filter(|(scheme, _)| is_scheme(scheme)))
            .ok_or_else(|| Fault::invalid("the URL does not start with a scheme, such as `https:`"))?;
        let (authority, path) = match rest.strip_prefix("//") {
            Some(rest) => rest.split_at(rest.find('/').unwrap_or(rest.len())),
            None => ("", rest),
        };
        let (userinfo, address) = authority.rsplit_once('@').unwrap_or(("", authority));
        let (host, port) = address.rsplit_once(':').filter(|_| !address.ends_with(']')).unwrap_or((address, ""));
        let port = match port.parse::<u32>() {
            Ok(port) => Value::integer(port.into()),
            Err(_) if port.is_empty() => Value::ABSENT,
            Err(_) => return Err(Fault::invalid("the URL's port is not a number")),
        };
        let part = |text: &str| if text.is_empty() { Value::ABSENT } else { heap.string(text) };
        let parts = [
            ("host", part(host)),
            ("port", port),
            ("path", part(path)),
            ("scheme", lower(heap, scheme)),
            ("query", part(query)),
            ("parameters", parameters(heap, query)?),
            ("fragment", part(fragment)),
            ("userinfo", part(userinfo)),
        ];
        let mut url = ObjectBuilder::with_capacity(heap, parts.len());
        parts.into_iter().for_each(|(name, value)| url.insert(heap.string(name), value));
        Ok(url.finish())
    }
}

fn is_scheme(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_alphabetic())
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(&byte))
}

/// Absent if there are none.
fn parameters<'a>(heap: &'a Heap, query: &str) -> Result<Value<'a>, Fault> {
    const APPEND: Value = Value::boolean(true);
    memory::require(4 * query.len());
    let mut lists = Value::ABSENT;
    for (name, value) in form_urlencoded::parse(query.as_bytes()) {
        heap.charge(1)?;
        let value = if value.is_empty() { Value::NULL } else { heap.string(&value) };
        lists = write(heap, WriteMode::Set as usize, lists, value, &[heap.string(&name), APPEND])?;
    }
    seal(heap, false, lists)
}
