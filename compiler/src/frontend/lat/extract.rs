//! Extract options. Those that cut text into fields go to the host; those that change values are compiled.

use foldhash::HashSet;
use remold_runtime::builtins::lat::cells;

use super::{check_keys, given, is_near_miss};
use crate::Delimited;
use crate::diagnostic::Problem;
use crate::frontend::Session;
use crate::frontend::json::{Json, Node, Text};
use crate::ir::{Constant, Id};

const OPTIONS: &[&str] = &[
    "record_type",
    "null_strings",
    "empty_as_null",
    "trim_whitespace",
    "headers",
    "num_header_lines",
    "exclude_columns",
    "field_delimiter",
    "field_optionally_enclosed_by",
    "skip_blank_lines",
];

/// The options stand under the topic's name, or directly in `extract` for every topic.
pub(super) fn options_for<'a>(
    session: &mut Session,
    pipeline: &'a Node,
    topic: &str,
    topics: &[&(Text, Node)],
) -> Result<Option<&'a Node>, Problem> {
    let Some(extract) = given(pipeline, "extract") else { return Ok(None) };
    let entries = extract.distinct_members("`extract`")?;
    if entries.iter().all(|(_, value)| value.as_members().is_none()) {
        return Ok(Some(extract));
    }
    let names: HashSet<_> = topics.iter().map(|(name, _)| &*name.content).collect();
    for (key, _) in entries.iter().filter(|(key, _)| !names.contains(&*key.content)) {
        if OPTIONS.contains(&&*key.content) {
            return Err(Problem::new(key.span, "`extract` cannot hold both options and topics")
                .help("move this option into each topic"));
        }
        let problem = Problem::new(key.span, "`transform` has no such topic, so these options are not used");
        if extract.member(topic).is_none() && topic.len() > 2 && is_near_miss(key, topic) {
            return Err(problem.suggest(key, [topic]));
        }
        session.warnings.push(problem);
    }
    Ok(given(extract, topic))
}

/// Gives the record as the expressions see it.
pub(super) fn lower(session: &mut Session, options: &Node, mut record: Id) -> Result<Id, Problem> {
    check_keys(session, options, "`extract`", OPTIONS)?;
    let record_type = given(options, "record_type").map(Node::expect_text).transpose()?;
    let is_delimited = record_type.is_some_and(|name| name.eq_ignore_ascii_case("delimited"));
    if let Some(name) = record_type.filter(|name| !is_delimited && !name.eq_ignore_ascii_case("json")) {
        return Err(Problem::new(name.span, "`record_type` must be `json` or `delimited`"));
    }
    if is_delimited {
        session.delimited = Some(delimited(options)?).filter(|_| record == Id::INPUT);
    }
    let mut null_strings = strings(options, "null_strings")?;
    if flag(options, "empty_as_null")?.unwrap_or(is_delimited) {
        null_strings.push("".into());
    }
    let trim = flag(options, "trim_whitespace")?.unwrap_or(false);

    let ir = &mut session.ir;
    ir.at(options.opening());
    for name in strings(options, "exclude_columns")? {
        let name = ir.constant(name);
        record = ir.remove(record, name);
    }
    record = ir.seal(record);
    if trim || !null_strings.is_empty() {
        let arguments = [record, ir.constant(trim), ir.constant(Constant::Array(null_strings.into()))];
        record = ir.call(&cells::CLEAN, &arguments);
    }
    Ok(record)
}

fn delimited(options: &Node) -> Result<Delimited, Problem> {
    let header_lines = option(options, "num_header_lines", "a whole number", Node::as_count)?;
    let headers = option(options, "headers", "an array of distinct strings and nulls", |node| {
        let mut seen = HashSet::default();
        let header = |node: &Node| match &node.json {
            Json::String(name) => seen.insert(name.content.clone()).then(|| Some(name.to_string())),
            Json::Null => Some(None),
            _ => None,
        };
        node.as_elements()?.iter().map(header).collect()
    })?;
    if headers.is_none() && header_lines.unwrap_or(0) == 0 {
        return Err(Problem::new(options.opening(), "nothing names the fields of these delimited records")
            .help("list them in `headers`, or set `num_header_lines` to take them from the first line"));
    }
    let character = |key| {
        option(options, key, "one ASCII character, and no line break", |node| {
            match node.as_text()?.as_bytes() {
                [byte] if !b"\r\n".contains(byte) => Some(*byte),
                _ => None,
            }
        })
    };
    let delimiter = character("field_delimiter")?.unwrap_or(b',');
    let quote = character("field_optionally_enclosed_by")?.unwrap_or(b'"');
    if delimiter == quote {
        return Err(Problem::new(options.opening(), "the delimiter and the quote character must differ"));
    }
    Ok(Delimited { delimiter, quote, headers, header_lines: header_lines.unwrap_or(0) })
}

/// The value of `key`, if it is given. `read` gives `None` for one that is not what is `wanted`.
fn option<T>(
    options: &Node,
    key: &str,
    wanted: &str,
    read: impl Fn(&Node) -> Option<T>,
) -> Result<Option<T>, Problem> {
    let read = |node| read(node).ok_or_else(|| Problem::new(node.span, format!("`{key}` must be {wanted}")));
    given(options, key).map(read).transpose()
}

fn flag(options: &Node, key: &str) -> Result<Option<bool>, Problem> {
    option(options, key, "true or false", Node::as_flag)
}

fn strings(options: &Node, key: &str) -> Result<Vec<Constant>, Problem> {
    let read =
        |node: &Node| node.as_elements()?.iter().map(|it| it.as_text().map(|_| it.to_constant())).collect();
    option(options, key, "an array of strings", read).map(Option::unwrap_or_default)
}
