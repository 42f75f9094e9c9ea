//! The `lookup` function, which every language with expressions has.

use std::sync::Arc;

use remold_runtime::builtins::tables::{self, hold};
use remold_runtime::table::Table;

use crate::diagnostic::{Problem, Span};
use crate::ir::{Builder, Constant, Id};

/// The tables declared so far. Cheap to clone.
#[derive(Clone, Default)]
pub(crate) struct Tables(Arc<Vec<Arc<Table>>>);

impl Tables {
    pub fn push(&mut self, table: Arc<Table>) {
        Arc::make_mut(&mut self.0).push(table);
    }

    pub fn position(&self, name: &str, span: Span) -> Result<usize, Problem> {
        let names = || self.0.iter().map(|table| &*table.definition.name);
        names().position(|known| known == name).ok_or_else(|| {
            Problem::new(span, format!("there is no table named `{name}`"))
                .suggest(name, names())
                .help("a pipeline file declares each under \"tables\", before any table that reads it")
        })
    }

    /// `arguments` are the table's name, which is written at `span`, and the key. Gives a sealed value, never absent.
    pub fn lookup(&self, ir: &mut Builder, arguments: &[Id], span: Span) -> Result<Id, Problem> {
        let name = ir.constant_of(arguments[0]).and_then(Constant::as_str);
        let name = name.ok_or_else(|| Problem::new(span, "a table's name must be a constant string"))?;
        lower(ir, &self.0[self.position(name, span)?], &arguments[1..], span)
    }
}

pub(super) fn lower(ir: &mut Builder, table: &Arc<Table>, key: &[Id], span: Span) -> Result<Id, Problem> {
    let (name, columns) = (&table.definition.name, &table.definition.key);
    if key.len() != columns.len() {
        let message =
            format!("the key of `{name}` needs a value for each of its columns, but has {}", key.len());
        return Err(Problem::new(span, message).help(format!("its key is {}", columns.join(", "))));
    }
    let builtin = if table.definition.is_unique { &tables::LOOKUP_ONE } else { &tables::LOOKUP_MANY };
    let held = ir.constant(hold(&format!("table {name}"), Arc::clone(table)));
    Ok(ir.call(builtin, &[&[held], key].concat()))
}
