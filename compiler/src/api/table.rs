//! What a host must know to feed a column map or a LAT pipeline, and to store its rows.

/// One output of a LAT pipeline.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Table {
    /// `database.schema.table`, as far as the pipeline gives it, folded and without quotes.
    pub name: String,
    /// The last part of the name. A quoted one may hold any character, `/` included.
    pub short_name: String,
    /// The keys of every row, in order.
    pub columns: Vec<String>,
}

/// How a LAT pipeline wants delimited text cut into records, each an object of strings. The transform itself
/// applies the other extract options.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Delimited {
    /// What separates fields.
    pub delimiter: u8,
    /// What encloses a field.
    pub quote: u8,
    /// The fields' names by position; `None` skips a field. Without them, the first header line gives the names.
    pub headers: Option<Vec<Option<String>>>,
    /// Leading lines that are not data.
    pub header_lines: usize,
}
