//! Column maps: a JSON object from each column's name to a JMESPath expression.

use foldhash::HashSet;
use remold_runtime::FaultKind;

use super::Session;
use super::jmespath::{Dialect, Parsed, Written};
use super::json::Node;
use crate::diagnostic::{Problem, SourceId, Span};
use crate::ir::{Builder, Comparison, Constant, Id, Kinds, Name};

pub(super) struct ColumnMap {
    span: Span,
    columns: Vec<(Name, Parsed)>,
}

/// The arrays that a record's rows are drawn from.
pub(super) struct Exploded {
    /// Has an element for each row, so is never empty.
    pub longest: Id,
    /// Those of each column.
    arrays: Vec<Vec<Id>>,
}

/// A name as the database stores it: in lower case, unless it is in double quotes.
pub(super) fn fold_name(name: &str, span: Span) -> Result<String, Problem> {
    let quoted = name.strip_prefix('"').and_then(|name| name.strip_suffix('"'));
    let folded = quoted.map_or_else(|| name.to_lowercase(), |name| name.replace("\"\"", "\""));
    if folded.is_empty() {
        return Err(Problem::new(span, "a name cannot be empty"));
    }
    if quoted.is_none() && (name.starts_with('"') || name.ends_with('"')) {
        return Err(Problem::new(span, "this name has a quote at only one end"));
    }
    Ok(folded)
}

/// `role` is such as "a filter".
pub(super) fn parse_expression(session: &mut Session, node: &Node, role: &str) -> Result<Parsed, Problem> {
    let text = node.as_text().ok_or_else(|| {
        Problem::new(node.span, format!("{role} must be a string of JMESPath, but is {}", node.description()))
            .help("a constant goes in backticks, inside the string: \"`1`\"")
    })?;
    Parsed::new(Written::Embedded(text), Dialect::Columns, session)
}

impl ColumnMap {
    pub fn parse(session: &mut Session, node: &Node) -> Result<Self, Problem> {
        let (mut columns, mut names) = (Vec::new(), HashSet::default());
        for (key, value) in node.distinct_members("a column map")? {
            let name = Name::from(fold_name(key, key.span)?);
            if !names.insert(name.clone()) {
                return Err(Problem::new(key.span, format!("two columns are named `{name}`"))
                    .help(r#"names fold to lower case; to keep its case, quote a name: "\"myCol\"""#));
            }
            columns.push((name, parse_expression(session, value, "a column")?));
        }
        Ok(Self { span: node.span, columns })
    }

    pub fn names(&self) -> Vec<String> {
        self.columns.iter().map(|(name, _)| name.to_string()).collect()
    }

    /// `None` if a record makes exactly one row.
    pub fn explode(&self, ir: &mut Builder, record: Id) -> Result<Option<Exploded>, Problem> {
        let mut longest = ir.constant(Constant::Array([Constant::Null].into()));
        let mut arrays = Vec::new();
        for (_, column) in &self.columns {
            let exploded = column.lower_exploded(ir, record)?;
            for &(array, span) in &exploded {
                ir.at(span);
                let fits = ir.is(array, Kinds::ARRAY | Kinds::NULLISH);
                let (message, help) =
                    ("only an array can be exploded, but this is {value}", "wrap it in to_array(…)");
                ir.require(fits, FaultKind::InvalidType, array, message, Some(help));
                let (most, count) = (ir.count(longest), ir.count(array));
                let is_longer = ir.compare(Comparison::Less, most, count);
                longest = ir.select(is_longer, array, longest);
            }
            arrays.push(exploded.into_iter().map(|(array, _)| array).collect::<Vec<_>>());
        }
        Ok(arrays.iter().any(|arrays| !arrays.is_empty()).then_some(Exploded { longest, arrays }))
    }

    /// `place` has the row's index, if the record is exploded.
    pub fn row(&self, ir: &mut Builder, record: Id, place: Option<(&Exploded, Id)>) -> Result<Id, Problem> {
        ir.at(self.span);
        let mut cells = Vec::new();
        for (position, (name, column)) in self.columns.iter().enumerate() {
            let elements: Vec<_> = place.map_or_else(Vec::new, |(exploded, index)| {
                exploded.arrays[position].iter().map(|array| ir.element(*array, index)).collect()
            });
            cells.push((name.clone(), column.lower(ir, record, &elements)?));
        }
        Ok(ir.object(cells))
    }
}

pub(super) fn lower(session: &mut Session, source: SourceId, text: &str, record: Id) -> Result<Id, Problem> {
    let node = Node::parse(source, text)?;
    let map = ColumnMap::parse(session, &node)?;
    let exploded = map.explode(&mut session.ir, record)?;
    let place = match &exploded {
        Some(exploded) => Some((exploded, session.split_with_index(exploded.longest, node.span)?.0)),
        None => None,
    };
    let row = map.row(&mut session.ir, record, place)?;
    session.columns = Some((row, map.names()));
    Ok(row)
}
