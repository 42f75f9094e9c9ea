//! Ocient LAT pipeline files: one topic's records, filtered, become rows of one table or more.
//!
//! Only `extract` and `transform` are read. The settings of services (sources, sinks, workers) are accepted and
//! ignored, so that an existing file runs as it is.

mod extract;

use foldhash::HashSet;
use remold_runtime::FaultKind;

use super::Session;
use super::columns::{ColumnMap, fold_name, parse_expression};
use super::json::{Json, Node, Text};
use crate::Table;
use crate::diagnostic::{Problem, SourceId, Span};
use crate::ir::{Control, Id, Kinds};

pub(super) fn lower(
    session: &mut Session,
    source: SourceId,
    text: &str,
    topic: Option<&str>,
    input: Id,
) -> Result<Id, Problem> {
    let pipeline = Node::parse(source, text)?;
    pipeline.distinct_members("a LAT pipeline")?;
    if let Some(version) = pipeline.member("version")
        && !matches!(&version.json, Json::Number(number) if &**number == "2")
    {
        return Err(Problem::new(version.span, "only version 2 of LAT's pipeline format is supported"));
    }
    let transform = pipeline.required("transform").map_err(|problem| {
        problem.help("for a flat map from columns to expressions, the language is `columns`")
    })?;
    check_keys(session, transform, "`transform`", &["topics", "file_groups", "database", "schema"])?;
    let topics = topics(transform)?;
    let (name, topic) = choose_topic(&topics, topic, transform.span)?;
    let options = extract::options_for(session, &pipeline, name, &topics)?;
    let record = options.map_or(Ok(input), |options| extract::lower(session, options, input))?;

    check_keys(session, topic, "a topic", &["filter", "tables"])?;
    let tables = topic.required("tables")?;
    if tables.distinct_members("`tables`")?.is_empty() {
        return Err(Problem::new(tables.span, "a topic needs at least one table"));
    }
    let (qualifiers, mut names) = (qualifiers(transform)?, HashSet::default());
    filtered(session, topic, record, |session| {
        tables.distinct_members("`tables`")?.iter().try_for_each(|(key, table)| {
            let name = table_name(key, &qualifiers)?;
            if !names.insert(name.clone()) {
                return Err(Problem::new(key.span, format!("two tables are named `{}`", name.join("."))));
            }
            lower_table(session, &name, table, record)
        })
    })?;
    Ok(Id::ABSENT)
}

pub(crate) fn topic_names(text: &str) -> Option<Vec<String>> {
    let pipeline = Node::parse(SourceId::default(), text).ok()?;
    Some(topics(pipeline.member("transform")?).ok()?.iter().map(|(name, _)| name.to_string()).collect())
}

/// A member that is there and is not null.
fn given<'a>(node: &'a Node, key: &str) -> Option<&'a Node> {
    node.member(key).filter(|value| !matches!(value.json, Json::Null))
}

fn is_near_miss(key: &str, known: &str) -> bool {
    strsim::osa_distance(&key.to_lowercase(), &known.to_lowercase()) <= 1
}

/// LAT may have keys that we do not know of, but a near miss is a typo that would load the wrong rows.
fn check_keys(session: &mut Session, node: &Node, role: &str, known: &[&str]) -> Result<(), Problem> {
    for (key, _) in node.distinct_members(role)?.iter().filter(|(key, _)| !known.contains(&&*key.content)) {
        if let Some(meant) = known.iter().find(|known| is_near_miss(key, known)) {
            return Err(
                Problem::new(key.span, format!("{role} has no `{}`", key.content)).suggest(key, [*meant])
            );
        }
        let problem =
            Problem::new(key.span, format!("`{}` is not known in {role}, and is ignored", key.content));
        session.warnings.push(problem.suggest(key, known.iter().copied()));
    }
    Ok(())
}

/// Topics and file groups differ only in where LAT reads them.
fn topics(transform: &Node) -> Result<Vec<&(Text, Node)>, Problem> {
    let mut topics = Vec::new();
    for key in ["topics", "file_groups"] {
        if let Some(section) = given(transform, key) {
            topics.extend(section.distinct_members(&format!("`{key}`"))?);
        }
    }
    Ok(topics)
}

fn choose_topic<'a>(
    topics: &[&'a (Text, Node)],
    wanted: Option<&str>,
    transform: Span,
) -> Result<&'a (Text, Node), Problem> {
    let chosen: Vec<_> =
        topics.iter().filter(|(name, _)| wanted.is_none_or(|wanted| **name == *wanted)).collect();
    let (span, message) = match (&chosen[..], topics.first(), wanted) {
        ([only], ..) => return Ok(only),
        (_, None, _) => {
            return Err(Problem::new(
                transform,
                "`transform` needs `topics` or `file_groups`, with an entry",
            ));
        }
        ([_, (name, _), ..], _, Some(_)) => return Err(Problem::new(name.span, "a topic has this name too")),
        ([_, (name, _), ..], ..) => (name.span, "the pipeline has several topics".into()),
        ([], Some((name, _)), _) => {
            (name.span, format!("the pipeline has no topic `{}`", wanted.unwrap_or_default()))
        }
    };
    let names: Vec<_> = topics.iter().map(|(name, _)| &*name.content).collect();
    Err(Problem::new(span, message).help(format!("choose one as the `topic`: {}", names.join(", "))))
}

/// The database and then the schema, as far as they are given.
fn qualifiers(transform: &Node) -> Result<Vec<String>, Problem> {
    let parts = [given(transform, "database"), given(transform, "schema")];
    if let [None, Some(schema)] = parts {
        return Err(Problem::new(schema.span, "`schema` needs `database`"));
    }
    parts.into_iter().flatten().map(|part| fold_name(part.expect_text()?, part.span)).collect()
}

/// The parts of a table's name, completed from the left where that makes three.
fn table_name(key: &Text, qualifiers: &[String]) -> Result<Vec<String>, Problem> {
    let mut quoted = false;
    let parts = key.split(|character| {
        quoted ^= character == '"';
        character == '.' && !quoted
    });
    let parts: Vec<_> = parts.map(|part| fold_name(part, key.span)).collect::<Result<_, _>>()?;
    let too_long = || Problem::new(key.span, "a table's name has at most three parts: database.schema.table");
    let missing = 3usize.checked_sub(parts.len()).ok_or_else(too_long)?;
    Ok([qualifiers.get(..missing).unwrap_or_default(), &parts].concat())
}

/// Lowers `body` where the `filter` of `owner`, if it has one, gives true.
fn filtered(
    session: &mut Session,
    owner: &Node,
    record: Id,
    body: impl FnOnce(&mut Session) -> Result<(), Problem>,
) -> Result<(), Problem> {
    let Some(filter) = given(owner, "filter") else { return body(session) };
    let verdict = parse_expression(session, filter, "a filter")?.lower(&mut session.ir, record, &[])?;
    session.ir.at(filter.span);
    let (is_boolean, passes) = (session.ir.is(verdict, Kinds::BOOLEAN), session.ir.is(verdict, Kinds::TRUE));
    let help = "ordering a missing value gives null; to take null as false, write (…) == `true`";
    let message = "a filter must give true or false, but gave {value}";
    session.ir.require(is_boolean, FaultKind::InvalidType, verdict, message, Some(help));
    session.branch(passes, |session| body(session).map(|()| Vec::new()), |_| Ok(Vec::new())).map(drop)
}

fn lower_table(session: &mut Session, name: &[String], table: &Node, record: Id) -> Result<(), Problem> {
    check_keys(session, table, "a table", &["filter", "columns"])?;
    let map = ColumnMap::parse(session, table.required("columns")?)?;
    let output = Some(session.outputs.len() as u32);
    let short_name = name[name.len() - 1].clone();
    session.outputs.push(Table { name: name.join("."), short_name, columns: map.names() });
    filtered(session, table, record, |Session { ir, .. }| {
        let Some(exploded) = map.explode(ir, record)? else {
            return map.row(ir, record, None).map(|row| ir.emit(output, row));
        };
        let rows = ir.for_each(exploded.longest, &[], |ir, index, _, _| {
            let row = map.row(ir, record, Some((&exploded, index)))?;
            ir.emit(output, row);
            Ok(Vec::new())
        });
        rows.map(drop)
    })
}
