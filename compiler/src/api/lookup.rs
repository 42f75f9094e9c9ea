//! The tables that a pipeline joins and looks up. The library reads no data files: its host supplies the rows.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use remold_runtime::table::{Refusal, Shard, Table, list_columns};
use remold_runtime::{Limits, PADDING, memory};

use crate::diagnostic::{Problem, Source, Span};
use crate::{Context, Error, Runner, Severity, Transform};

/// What a pipeline says of how to read a file. Each is named for a flag of the command line.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Layout {
    /// The format.
    pub from: Option<String>,
    /// The character encoding.
    pub encoding: Option<String>,
    /// What separates cells.
    pub delimiter: Option<String>,
    /// The columns' names, for a file that has no header.
    pub header: Option<Vec<String>>,
    /// Leading lines that are not data.
    pub skip_lines: Option<usize>,
    /// Whether each element of a top-level array is a record.
    pub split: bool,
    /// Whether rows may differ in length.
    pub ragged: bool,
    /// Whether to drop the spaces around cells.
    pub trim: bool,
}

/// A table that a pipeline declares. It is loaded once, before the transform runs, and all threads share it.
///
/// ```
/// use remold::{Language, Transform};
///
/// let pipeline = r#"{"tables": {"pets": {"key": "owner"}}, "steps": [{"join": "pets", "on": "id"}]}"#;
/// let transform = Transform::compile(Language::Pipeline, pipeline)?;
/// let pets = &transform.lookup_tables()[0];
/// let mut loader = pets.loader(None);
/// loader.add(br#"{"owner": "7", "name": "Rex"}"#)?;
/// pets.load(vec![loader])?;
///
/// let mut out = Vec::new();
/// transform.runner().run(br#"{"id": 7}"#, &mut out)?;
/// assert_eq!(out, br#"{"id":7,"pets":[{"owner":"7","name":"Rex"}]}"#);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct LookupTable {
    pub(crate) declared: Declared,
    /// The column types and the steps.
    pub(super) shaping: Option<Transform>,
    pub(super) sources: Vec<Arc<Source>>,
    pub(super) limits: Limits,
}

/// What the front end knows of a table.
pub(crate) struct Declared {
    pub table: Arc<Table>,
    pub span: Span,
    pub file: Option<String>,
    pub layout: Layout,
    pub is_joined: bool,
}

impl LookupTable {
    /// What the pipeline calls it.
    pub fn name(&self) -> &str {
        &self.declared.table.definition.name
    }

    /// The path as the pipeline wrote it, which is relative to [`LookupTable::declared_in`].
    pub fn file(&self) -> Option<&str> {
        self.declared.file.as_deref()
    }

    /// The name of the pipeline's spec.
    pub fn declared_in(&self) -> &str {
        &self.sources[self.declared.span.source.0 as usize].name
    }

    /// How to read its file.
    pub fn layout(&self) -> &Layout {
        &self.declared.layout
    }

    /// None until it is loaded. A table whose rows are written in the pipeline is loaded from the start.
    pub fn rows(&self) -> Option<u64> {
        self.declared.table.rows()
    }

    /// How many rows have matched no record so far. None if no `join` step reads the table.
    pub fn unmatched_rows(&self) -> Option<u64> {
        let rows = self.rows().filter(|_| self.declared.is_joined)?;
        Some(rows - self.declared.table.matched_rows())
    }

    /// The state for one thread to add rows. The table's steps read `context`, and may read earlier tables.
    pub fn loader(&self, context: Option<Context>) -> TableLoader<'_> {
        let mut runner = self.shaping.as_ref().map(Transform::runner);
        if let Some(runner) = &mut runner {
            runner.set_context(context);
        }
        let shard = Shard::new(&self.declared.table.definition, self.limits);
        TableLoader { table: self, runner, shaped: Vec::new(), shard }
    }

    /// Indexes the rows, on as many threads as there are loaders.
    ///
    /// # Panics
    /// If a loader is another table's.
    pub fn load(&self, loaders: Vec<TableLoader<'_>>) -> Result<(), TableError> {
        assert!(loaders.iter().all(|loader| std::ptr::eq(loader.table, self)), "a loader is another table's");
        let threads = loaders.len();
        Ok(self.declared.table.load(loaders.into_iter().map(|loader| loader.shard).collect(), threads)?)
    }
}

/// Collects rows for [`LookupTable::load`].
pub struct TableLoader<'a> {
    table: &'a LookupTable,
    runner: Option<Runner>,
    shaped: Vec<u8>,
    shard: Shard,
}

impl TableLoader<'_> {
    /// Keeps the order of rows that several loaders share: those added next follow all of a lower `batch`.
    pub fn begin_batch(&mut self, batch: u64) {
        self.shard.begin_batch(batch);
    }

    /// Adds one JSON object, or an array of them.
    pub fn add(&mut self, record: &[u8]) -> Result<(), Error> {
        self.add_within(record, 0..record.len())
    }

    /// Adds `buffer[record]`, without first copying it if [`PADDING`] bytes follow.
    #[inline]
    pub fn add_within(&mut self, buffer: &[u8], record: Range<usize>) -> Result<(), Error> {
        let Self { table, runner, shaped, shard } = self;
        let mut store = |buffer, row| {
            shard.add(buffer, row).map_err(Error::Malformed)?.map_err(|fault| Error::Failed {
                kind: fault.kind(),
                diagnostic: Problem::new(table.declared.span, fault.message())
                    .into_diagnostic(Severity::Error, &table.sources),
            })
        };
        let Some(runner) = runner else { return store(buffer, record) };
        shaped.clear();
        runner.load(buffer, record)?.run(shaped)?;
        shaped.extend_from_slice(&[0; PADDING]);
        let mut start = 0;
        memchr::memchr_iter(b'\n', shaped)
            .try_for_each(|end| store(shaped, std::mem::replace(&mut start, end + 1)..end))
    }
}

/// Why rows do not make a table, or records do not join one.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TableError {
    /// There are no rows, and the table does not allow that.
    Empty,
    /// No row has this column of a key.
    NoColumn {
        /// The key's column.
        wanted: String,
        /// Those that there are.
        columns: Vec<String>,
    },
    /// Two rows have this key, in a table that matches `one`.
    Duplicate {
        /// As a message shows it.
        key: String,
    },
    /// A table is loaded once.
    AlreadyLoaded,
    /// The system has no memory for its index.
    OutOfMemory,
}

impl From<Refusal> for TableError {
    fn from(refusal: Refusal) -> Self {
        match refusal {
            Refusal::Empty => Self::Empty,
            Refusal::NoColumn { wanted, columns } => Self::NoColumn { wanted, columns },
            Refusal::Duplicate(key) => Self::Duplicate { key },
            Refusal::AlreadyLoaded => Self::AlreadyLoaded,
            Refusal::OutOfMemory => Self::OutOfMemory,
        }
    }
}

impl fmt::Display for TableError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Empty => f.write_str("the table has no rows"),
            Self::NoColumn { wanted, columns } => {
                write!(f, "there is no key column `{wanted}`: {}", list_columns(columns))
            }
            Self::Duplicate { key } => write!(f, "more than one row has the key {key}"),
            Self::AlreadyLoaded => f.write_str("the table is already loaded"),
            Self::OutOfMemory => f.write_str(memory::REFUSED),
        }
    }
}

impl std::error::Error for TableError {}
