//! Reads the top of a file: its delimiter, the lines above its table, and its header.
//!
//! The sniffer says which delimiter makes a table, and how wide. It is not asked for the header, because it takes a
//! header shorter than the rows below it for a title, which would turn an error into wrong names.

use std::collections::HashSet;

use csv_nose::{Metadata, Quote, Sniffer};
use memchr::memchr2_iter;
use remold::TableError;

use super::cells::{Cells, Row, is_blank};
use super::quotes::line_end;
use super::{Dialect, Table};
use crate::input::reader::Supply;
use crate::input::{Flaw, Options, Position};
use crate::report::{self, Message, counted};

const DELIMITERS: [u8; 4] = *b",;\t|";
const SAMPLE_LINES: usize = 32;
const MAX_SAMPLE_BYTES: usize = 4 << 20;

/// The table and where its rows begin, unless more text is needed or there is no table at all.
pub(super) fn find(
    text: &[u8],
    supply: Supply,
    options: &Options,
    name: &str,
) -> Result<Option<(Table, usize)>, Flaw> {
    let text =
        if supply == Supply::Ended { text } else { &text[..line_end(text, 0, text.len()).unwrap_or(0)] };
    // Excel's way for a file to state its delimiter.
    let stated = match text {
        [b's', b'e', b'p', b'=', delimiter, b'\n' | b'\r', ..] if DELIMITERS.contains(delimiter) => {
            Some(*delimiter)
        }
        _ => None,
    };
    let top =
        line_starts(text).nth(options.skip_lines.unwrap_or(stated.is_some().into())).unwrap_or(text.len());
    let Some(sample) = sample(&text[top..], supply) else { return Ok(None) };
    if text[top..].starts_with(b"```") {
        return Err(Flaw::new("the file starts with a Markdown code fence").help("remove that line").at(top));
    }
    let quote = options.quote.unwrap_or(b'"');
    let (delimiter, width) =
        sniff(sample, options.delimiter.or(stated), quote).map_err(|flaw| flaw.at(top))?;
    let mut cells = Cells::new(Dialect { delimiter, quote, trims: options.trim });
    let line_end = if text.contains(&b'\n') { b'\n' } else { b'\r' };
    if let Some(names) = &options.header {
        check_names(names, options).map_err(|flaw| flaw.at(top))?;
        return Ok(Some((Table::new(cells.dialect, line_end, names, options), top)));
    }

    let Some(first) = next_filled_row(&mut cells, text, top) else { return Ok(None) };
    let start = match options.skip_lines {
        Some(_) => first,
        None => find_header(&mut cells, text, first, width)?,
    };
    if start > first {
        let title = counted(Position::after(&text[..start], line_end).line() - 1, "line");
        let warning = Message::warning(format!("passed over {title} above the header of {name}"));
        report::print(warning.help("`--skip-lines N` says where the table starts"));
    }
    // A space after every delimiter of the header is the file's style, and no part of its cells.
    let header = cells.read(text, start);
    let is_spaced = is_spaced(&header);
    let mut cells = Cells::new(Dialect { delimiter, quote, trims: options.trim || is_spaced });
    let dialect = cells.dialect;
    let header = cells.read(text, start);
    let names = names(text, start, &header)?;
    check_names(&names, options).map_err(|flaw| flaw.at(start))?;
    let rows = match options.lines_below_header {
        0 => Some(header.end),
        // The header's own line end comes first.
        count => line_starts(&text[header.end - 1..])
            .nth(count.saturating_add(1))
            .map(|start| header.end - 1 + start),
    };
    let rows = rows.or((supply == Supply::Ended).then_some(text.len()));
    Ok(rows.map(|rows| (Table::new(dialect, line_end, &names, options), rows)))
}

fn line_starts(text: &[u8]) -> impl Iterator<Item = usize> {
    let ends = memchr2_iter(b'\n', b'\r', text).filter(|end| !text[*end..].starts_with(b"\r\n"));
    std::iter::once(0).chain(ends.map(|end| end + 1))
}

/// The first lines. A paused input has only to show a header and a row, so that `tail -f` works.
fn sample(text: &[u8], supply: Supply) -> Option<&[u8]> {
    let lines =
        || line_starts(text).zip(line_starts(text).skip(1)).map(|(start, end)| (&text[start..end], end));
    let is_filled =
        |line: &[u8]| line.iter().any(|byte| !byte.is_ascii_whitespace() && !DELIMITERS.contains(byte));
    if let Some((_, end)) = lines().filter(|(line, _)| is_filled(line)).nth(SAMPLE_LINES - 1) {
        return Some(&text[..end]);
    }
    let is_row = |line: &[u8]| is_filled(line) && line.iter().any(|byte| DELIMITERS.contains(byte));
    let is_enough = match supply {
        Supply::Ended => true,
        _ if text.len() >= MAX_SAMPLE_BYTES => true,
        Supply::Paused => lines().filter(|(line, _)| is_row(line)).count() >= 2,
        Supply::Flowing => false,
    };
    is_enough.then_some(text)
}

/// The delimiter, and how many cells most rows have.
fn sniff(sample: &[u8], given: Option<u8>, quote: u8) -> Result<(u8, usize), Flaw> {
    let with = |delimiter: u8| {
        Sniffer::new().delimiter(delimiter).quote(Quote::Some(quote)).sniff_bytes(sample).ok()
    };
    if let Some(delimiter) = given {
        return Ok((delimiter, with(delimiter).map_or(1, |table| table.num_fields)));
    }
    // Left to itself the sniffer also tries spaces, slashes and more, which cuts up a file of one column.
    let present = DELIMITERS.into_iter().filter(|delimiter| sample.contains(delimiter));
    let mut tables: Vec<Metadata> = present.filter_map(with).filter(|table| table.num_fields > 1).collect();
    // Of two tables, the one that starts lower would make a title of the other's header. A tab is seldom text.
    let rank = |table: &Metadata| {
        let delimiter = table.dialect.delimiter;
        let first_line = sample
            .split(|byte| matches!(byte, b'\n' | b'\r'))
            .position(|line| !line.starts_with(b"# ") && line.contains(&delimiter));
        (table.dialect.flexible, first_line, delimiter != b'\t')
    };
    let best_rank = tables.iter().map(rank).min();
    tables.retain(|table| Some(rank(table)) == best_rank);
    if tables.len() > 1 {
        let best = Sniffer::new().sniff_bytes(sample).ok().map(|table| table.dialect.delimiter);
        tables.retain(|table| Some(table.dialect.delimiter) == best);
        if tables.is_empty() {
            return Err(
                Flaw::new("more than one delimiter fits this file").help("name it with `--delimiter`")
            );
        }
    }
    // With no table in sight, a delimiter in the header still makes the rows short, and not the file one column.
    let header = sample.trim_ascii_start().iter().take_while(|byte| !matches!(byte, b'\n' | b'\r'));
    let fallback = header.copied().find(|byte| DELIMITERS.contains(byte)).unwrap_or(b',');
    Ok(tables.first().map_or((fallback, 1), |table| (table.dialect.delimiter, table.num_fields)))
}

fn is_spaced(row: &Row<'_>) -> bool {
    row.ranges.len() > 1 && row.cells().skip(1).all(|cell| cell.starts_with(b" "))
}

fn next_filled_row(cells: &mut Cells, text: &[u8], mut start: usize) -> Option<usize> {
    while start < text.len() {
        let row = cells.read(text, start);
        if !row.is_blank() {
            return Some(start);
        }
        start = row.end;
    }
    None
}

/// Where the header begins, if nothing else could be it. A wrong guess would lose a row and misname the columns.
fn find_header(cells: &mut Cells, text: &[u8], first: usize, width: usize) -> Result<usize, Flaw> {
    let start = if width == 1 { first } else { skip_title(cells, text, first, width)? };
    if width == 1 && could_head_a_title(cells, text, first) {
        return Err(title_or_header(first));
    }
    if cells.read(text, start).cells().next().is_some_and(is_figure) {
        let help = "name the columns with `--header A,B`; if it is the header, say where it is with `--skip-lines N`";
        return Err(Flaw::new("this line starts with a number, so it could be a row and no header")
            .help(help)
            .at(start));
    }
    Ok(start)
}

fn is_figure(cell: &[u8]) -> bool {
    cell.iter().any(u8::is_ascii_digit) && cell.iter().all(|byte| b"0123456789 .,:/+-".contains(byte))
}

/// Whether this row is more than text with a comma in it, such as `Lee, Ann`: it has no figure, and the table has
/// many columns, or a figure in its next row.
fn looks_like_header(cells: &mut Cells, text: &[u8], start: usize) -> bool {
    let row = cells.read(text, start);
    let (is_wide, has_figure) = (row.ranges.len() > 2 && !is_spaced(&row), row.cells().any(is_figure));
    let below = row_below(cells, text, start);
    !has_figure && (is_wide || below.is_some_and(|(next, _)| cells.read(text, next).cells().any(is_figure)))
}

fn title_or_header(start: usize) -> Flaw {
    let help =
        "`--skip-lines N` passes over a title; for a header, use `--skip-lines 0`, and check `--delimiter`";
    Flaw::new("this line could be a title, or a header with one name").help(help).at(start)
}

/// The next row that has text, and whether an empty one comes before it.
fn row_below(cells: &mut Cells, text: &[u8], start: usize) -> Option<(usize, bool)> {
    let end = cells.read(text, start).end;
    let next_line = end + usize::from(text[end - 1..].starts_with(b"\r\n"));
    next_filled_row(cells, text, next_line).map(|next| (next, next > next_line))
}

/// Whether an empty line sets this row off from the rest. In a double-spaced file it sets off nothing.
fn is_set_off(cells: &mut Cells, text: &[u8], start: usize) -> bool {
    matches!(row_below(cells, text, start), Some((next, true)) if !matches!(row_below(cells, text, next), Some((_, true))))
}

/// For a file of one column, where a title has the shape of any other row.
fn could_head_a_title(cells: &mut Cells, text: &[u8], first: usize) -> bool {
    let is_alone = cells.read(text, first).cells().skip(1).all(is_blank);
    is_alone && (text[first] == b'#' || is_set_off(cells, text, first))
}

/// Passes over comments, and lines whose only text is in their first cell.
fn skip_title(cells: &mut Cells, text: &[u8], first: usize, width: usize) -> Result<usize, Flaw> {
    let mut start = first;
    loop {
        let row = cells.read(text, start);
        let is_comment = text[start] == b'#' && row.ranges.len() != width;
        if row.misquoted.is_some() || !(is_comment || row.cells().skip(1).all(is_blank)) {
            return Ok(start);
        }
        let is_one_word = row.cells().all(|cell| !cell.trim_ascii().contains(&b' '));
        let count = row.ranges.len();
        let Some((next, _)) = row_below(cells, text, start) else { return Ok(first) };
        // A spreadsheet pads its titles with delimiters, but so does a header whose last columns have no names.
        let could_be_header = match count {
            _ if is_comment => false,
            1 => is_one_word || !looks_like_header(cells, text, next),
            _ => start == first && (is_one_word || count == 2),
        };
        let is_wide = !cells.read(text, next).cells().skip(1).all(is_blank);
        if could_be_header && is_wide && !is_set_off(cells, text, start) {
            return Err(title_or_header(first));
        }
        start = next;
    }
}

fn names(text: &[u8], start: usize, header: &Row<'_>) -> Result<Vec<String>, Flaw> {
    let line = &text[start..header.end];
    if let Some(nul) = memchr::memchr(0, line) {
        return Err(Flaw::has_nul(start + nul));
    }
    str::from_utf8(line).map_err(|error| Flaw::not_utf8(start + error.valid_up_to()))?;
    header.check_quotes()?;
    Ok(header.cells().map(|cell| String::from_utf8_lossy(cell).trim().into()).collect())
}

fn check_names(names: &[String], options: &Options) -> Result<(), Flaw> {
    if let Some(wanted) = options.key_columns.iter().find(|wanted| !names.contains(wanted)) {
        let error = TableError::NoColumn { wanted: wanted.clone(), columns: names.to_vec() };
        return Err(Flaw::new(error.to_string()).of_usage());
    }
    let mut seen = HashSet::new();
    names.iter().find(|name| !name.is_empty() && !seen.insert(*name)).map_or(Ok(()), |name| {
        Err(Flaw::new(format!("the header has more than one column named `{name}`"))
            .help("`--header A,B` names the columns, and `--skip-lines 1` passes over the file's own header"))
    })
}
