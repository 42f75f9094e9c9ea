//! A pipeline's tables, and the step that joins one.
//!
//! A table's column types and steps are a program of their own, which runs on each row as it loads.

use std::mem;
use std::sync::Arc;

use remold_runtime::builtins::tables::{NOTE_COLUMN, ParentColumn, hold};
use remold_runtime::table::{Definition, Shard, Table};
use remold_runtime::{FaultKind, Limits};

use super::source::{self, text, texts};
use crate::api::Declared;
use crate::diagnostic::Problem;
use crate::frontend::json::{Node, Text};
use crate::frontend::{Session, lookup};
use crate::ir::{Builder, Control, Id, Kinds, Program, WriteMode};
use crate::{Layout, TableError, secrecy};

const MOST_TABLES: usize = 100;
const KEYS: &[&str] = &["key", "match", "keep-key", "allow-empty", "description"];

/// What the pipelines of one compilation declare about their data.
#[derive(Default)]
pub(crate) struct Declarations {
    /// Of the input.
    pub layout: Layout,
    pub visible: lookup::Tables,
    /// In the same order, each with the program that shapes its rows.
    pub tables: Vec<(Declared, Option<Program>)>,
    pub parent_columns: Vec<(String, Arc<ParentColumn>)>,
}

pub(super) fn declare_all(session: &mut Session, tables: &Node) -> Result<(), Problem> {
    tables.distinct_members("`tables`")?.iter().try_for_each(|(name, table)| declare(session, name, table))
}

fn declare(session: &mut Session, name: &Text, settings: &Node) -> Result<(), Problem> {
    let rows = settings.member("rows");
    let origin: &[&[&str]] = if rows.is_some() { &[&["rows"]] } else { &[&["file", "steps"], source::KEYS] };
    settings.allow_only(&[KEYS, &origin.concat()].concat())?;
    let is_unique = match text(settings, "match")?.as_deref() {
        None | Some("many") => false,
        Some("one") => true,
        Some(_) => return Err(Problem::new(settings.required("match")?.span, "expected `one` or `many`")),
    };
    let table = Arc::new(Table::new(Definition {
        name: name.to_string(),
        key: texts(settings.required("key")?)?,
        is_unique,
        keeps_key: settings.flag("keep-key")?.unwrap_or(true),
        allows_empty: settings.flag("allow-empty")?.unwrap_or(false),
    }));
    if let Some(rows) = rows {
        load_written(&table, rows)?;
    }
    let is_shaped = settings.member("columns").or(settings.member("steps")).is_some();
    let shaping = is_shaped.then(|| shaping(session, settings)).transpose()?;

    if session.tables.visible.position(name, name.span).is_ok() {
        return Err(Problem::new(name.span, format!("an earlier table is also named `{}`", &**name)));
    } else if session.tables.tables.len() == MOST_TABLES {
        return Err(Problem::new(
            name.span,
            format!("a pipeline may have at most {MOST_TABLES} tables in all"),
        ));
    }
    session.tables.visible.push(Arc::clone(&table));
    let (file, layout) = (text(settings, "file")?, source::layout(settings)?);
    session
        .tables
        .tables
        .push((Declared { table, span: name.span, file, layout, is_joined: false }, shaping));
    Ok(())
}

fn load_written(table: &Table, rows: &Node) -> Result<(), Problem> {
    let mut shard = Shard::new(&table.definition, Limits::default());
    for row in rows.expect_elements()? {
        row.expect_members()?;
        let text = row.to_constant().to_string();
        let added = shard.add(text.as_bytes(), 0..text.len());
        added
            .map_err(|error| Problem::new(row.span, error.to_string()))?
            .map_err(|fault| Problem::new(row.span, fault.message()))?;
    }
    table
        .load(vec![shard], 1)
        .map_err(|refusal| Problem::new(rows.span, TableError::from(refusal).to_string()))
}

/// Sets the program that is being lowered aside, with all that refers to its values.
fn shaping(session: &mut Session, settings: &Node) -> Result<Program, Problem> {
    let ir = mem::replace(&mut session.ir, Builder::new());
    let probes = session.probes.take();
    let was_in_table = mem::replace(&mut session.pipelines.is_in_table, true);
    let outer = (mem::take(&mut session.named), mem::take(&mut session.enclosures), session.columns.take());
    let mut row = source::typed(&mut session.ir, settings, Id::INPUT)?;
    if let Some(steps) = settings.member("steps") {
        row = super::lower_steps(session, steps, row)?;
        if !session.outputs.is_empty() {
            return Err(Problem::new(steps.span, "a table's steps cannot end in a LAT pipeline"));
        }
    }
    session.end_chain(row);
    (session.named, session.enclosures, session.columns) = outer;
    session.probes = probes;
    session.pipelines.is_in_table = was_in_table;
    without_secrets(mem::replace(&mut session.ir, ir).finish())
}

/// Errors quote a table's rows freely, so no secret may get into one.
fn without_secrets(shaping: Program) -> Result<Program, Problem> {
    let (public, mut secret) = (secrecy::public_places(&shaping), None);
    shaping.visit(|instruction| {
        secret = secret.or(Some(instruction.span).filter(|span| !public.contains(span)))
    });
    secret.map_or(Ok(shaping), |span| {
        Err(Problem::new(
            span,
            format!("a table's steps cannot read the secret scope `{}`", secrecy::SECRET_SCOPE),
        ))
    })
}

/// Gives the record a last member with the table's rows that match it.
pub(super) fn join(session: &mut Session, name: &Node, step: &Node, record: Id) -> Result<Id, Problem> {
    let (ir, declarations, name) = (&mut session.ir, &mut session.tables, name.expect_text()?);
    let (declared, _) = &mut declarations.tables[declarations.visible.position(name, name.span)?];
    declared.is_joined = true;
    let on = step.member("on").map_or_else(|| Ok(declared.table.definition.key.clone()), texts)?;
    let into = step.member("into").map_or(Ok(name), Node::expect_text)?;

    let is_object = ir.is(record, Kinds::OBJECT);
    let (message, help) = (
        "a join's parent must be an object, but is {kind}",
        "`--split` makes a record of each element of an array",
    );
    ir.require(is_object, FaultKind::InvalidType, record, message, Some(help));
    ir.at(into.span);
    let (member, taken) = (ir.constant(into.content.clone()), ir.field(record, into.content.clone()));
    let is_free = ir.is(taken, Kinds::ABSENT);
    let (message, help) = ("the parent already has a column `{text}`", "join `into` another name");
    ir.require(is_free, FaultKind::InvalidValue, member, message, Some(help));

    let span = step.member("on").map_or(name.span, |on| on.span);
    ir.at(span);
    let mut key = Vec::new();
    for column in on {
        let (part, marks) = (ir.field(record, &*column), Arc::<ParentColumn>::default());
        let held = ir.constant(hold(&format!("column {column}"), Arc::clone(&marks)));
        let note = |lacking| move |ir: &mut Builder| Ok(ir.call(&NOTE_COLUMN, &[held, lacking]));
        let is_missing = ir.is(part, Kinds::ABSENT);
        ir.if_else(is_missing, note(record), note(Id::ABSENT))?;
        declarations.parent_columns.push((column, marks));
        key.push(part);
    }
    let rows = lookup::lower(ir, &declared.table, &key, span)?;
    let draft = ir.write(record, &[member], WriteMode::Set, rows);
    Ok(ir.seal(draft))
}
