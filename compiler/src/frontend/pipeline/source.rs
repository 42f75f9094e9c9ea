//! What a pipeline says of a file, be it the input or a table: how to read it, and the types of its columns.

use std::sync::Arc;

use remold_runtime::FaultKind;
use remold_runtime::builtins::column_types::{self, Column, ColumnType};
use remold_runtime::builtins::tables::hold;
use remold_runtime::pattern::date::{DatePattern, Zone};
use remold_runtime::pattern::{Locale, PatternError};

use crate::Layout;
use crate::diagnostic::Problem;
use crate::frontend::Session;
use crate::frontend::json::Node;
use crate::ir::{Builder, Control, Id, Kinds, WriteMode};

pub(super) const KEYS: &[&str] =
    &["columns", "from", "encoding", "delimiter", "header", "skip-lines", "split", "ragged", "trim"];

pub(super) fn lower(session: &mut Session, source: &Node, record: Id) -> Result<Id, Problem> {
    source.allow_only(KEYS)?;
    let layout = layout(source)?;
    if layout != Layout::default() {
        if record != Id::INPUT || session.pipelines.is_in_table {
            return Err(Problem::new(source.span, "only the first spec can say how the input is read")
                .help("keep just \"columns\" here"));
        }
        session.tables.layout = layout;
    }
    typed(&mut session.ir, source, record)
}

pub(super) fn text(settings: &Node, name: &str) -> Result<Option<String>, Problem> {
    settings.member(name).map(|node| Ok(node.expect_text()?.to_string())).transpose()
}

/// One string, or a list of at least one.
pub(super) fn texts(node: &Node) -> Result<Vec<String>, Problem> {
    match node.as_elements().unwrap_or(std::slice::from_ref(node)) {
        [] => Err(Problem::new(node.span, "this list cannot be empty")),
        nodes => nodes.iter().map(|node| Ok(node.expect_text()?.to_string())).collect(),
    }
}

pub(super) fn layout(settings: &Node) -> Result<Layout, Problem> {
    let count = |node: &Node| {
        node.as_count().ok_or_else(|| Problem::new(node.span, "expected a whole number, 0 or more"))
    };
    Ok(Layout {
        from: text(settings, "from")?,
        encoding: text(settings, "encoding")?,
        delimiter: text(settings, "delimiter")?,
        header: settings.member("header").map(texts).transpose()?,
        skip_lines: settings.member("skip-lines").map(count).transpose()?,
        split: settings.flag("split")?.unwrap_or(false),
        ragged: settings.flag("ragged")?.unwrap_or(false),
        trim: settings.flag("trim")?.unwrap_or(false),
    })
}

/// The row, with each cell that has a declared type converted in its place.
pub(super) fn typed(ir: &mut Builder, settings: &Node, row: Id) -> Result<Id, Problem> {
    let Some(types) = settings.member("columns") else { return Ok(row) };
    ir.at(types.span);
    let is_object = ir.is(row, Kinds::OBJECT);
    let (message, help) =
        ("only an object has columns, but this is {kind}", "`\"split\": true` reads an array's elements");
    ir.require(is_object, FaultKind::InvalidType, row, message, Some(help));
    let mut draft = row;
    for (name, declaration) in types.distinct_members("`columns`")? {
        let column = Column { name: name.to_string(), kind: column_type(declaration)? };
        ir.at(name.span);
        let (cell, key) = (ir.field(row, name.content.clone()), ir.constant(name.content.clone()));
        let is_missing = ir.is(cell, Kinds::ABSENT);
        let fail = |ir: &mut Builder| {
            ir.call(&column_types::FAIL_WITHOUT_COLUMN, &[key, row]);
            Ok(Vec::new())
        };
        ir.branch(is_missing, fail, |_| Ok(Vec::new()))?;
        let column = ir.constant(hold(&format!("column {}", column.name), Arc::new(column)));
        let value = ir.call(&column_types::READ_CELL, &[column, cell]);
        draft = ir.write(draft, &[key], WriteMode::Set, value);
    }
    Ok(ir.seal(draft))
}

/// A type's name, or an object with `type` and its settings.
fn column_type(declaration: &Node) -> Result<ColumnType, Problem> {
    let has_settings = declaration.as_members().is_some();
    let name = if has_settings { declaration.required("type")? } else { declaration }.expect_text()?;
    let allow = |keys: &[&str]| if has_settings { declaration.allow_only(keys) } else { Ok(()) };
    match &**name {
        "number" => {
            allow(&["type", "decimal", "thousands"])?;
            let decimal = separator(declaration, "decimal", ".,")?.unwrap_or('.');
            let thousands = separator(declaration, "thousands", &".,' _".replace(decimal, ""))?;
            Ok(ColumnType::Number { decimal, thousands })
        }
        "boolean" => {
            allow(&["type", "true", "false"])?;
            let words = |key, usual: [&str; 5]| {
                let is_usual = declaration.member("true").or(declaration.member("false")).is_none();
                if is_usual { Ok(usual.map(String::from).into()) } else { texts(declaration.required(key)?) }
            };
            let (no, yes) = (["false", "f", "no", "n", "0"], ["true", "t", "yes", "y", "1"]);
            Ok(ColumnType::Boolean([words("false", no)?, words("true", yes)?]))
        }
        "date" | "timestamp" => {
            let has_time = &**name == "timestamp";
            allow(&["type", "pattern", "locale", "zone"][..3 + usize::from(has_time)])?;
            let iso = if has_time { "yyyy-MM-dd'T'HH:mm:ss[.SSS][XXX]" } else { "yyyy-MM-dd" };
            let pattern = prepared(declaration, "pattern", iso, DatePattern::new)?;
            let locale = prepared(declaration, "locale", "en-US", Locale::new)?;
            Ok(ColumnType::Date {
                pattern,
                locale,
                zone: prepared(declaration, "zone", "Z", Zone::new)?,
                has_time,
            })
        }
        other => Err(Problem::new(name.span, format!("there is no column type `{other}`"))
            .help("the types are number, boolean, date and timestamp; other columns stay text")),
    }
}

fn separator(declaration: &Node, key: &str, allowed: &str) -> Result<Option<char>, Problem> {
    let read = |node: &Node| {
        node.expect_text()?.parse().ok().filter(|mark: &char| allowed.contains(*mark)).ok_or_else(|| {
            let marks: Vec<_> = allowed.chars().map(|mark| format!("\"{mark}\"")).collect();
            Problem::new(node.span, format!("`{key}` can here be one of {}", marks.join(" ")))
        })
    };
    declaration.member(key).map(read).transpose()
}

fn prepared<P>(
    declaration: &Node,
    key: &str,
    default: &str,
    prepare: fn(&str) -> Result<P, PatternError>,
) -> Result<P, Problem> {
    prepare(text(declaration, key)?.as_deref().unwrap_or(default)).map_err(|error| {
        let problem = Problem::new(declaration.member(key).unwrap_or(declaration).span, error.message());
        error.help().into_iter().fold(problem, Problem::help)
    })
}
