//! `remold explain --input`: what each step did with some records.

use std::fmt::{self, Display};
use std::path::Path;

use anstyle::{AnsiColor, Style};
use remold::{Error, Place, Trace, TracedRule, TracedStep};

use crate::failure::{Failure, Status};
use crate::input::{self, Input, Reader};
use crate::report::{self, Message, counted};
use crate::{json, output, spec, tables};

const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();
const NOTICE: Style = AnsiColor::Yellow.on_default();
/// A longer output is spread over lines.
const LINE_BYTES: usize = 100;
const MOST_LINES: usize = 60;

pub fn execute(
    spec: &spec::Options,
    path: Option<&Path>,
    input: &Path,
    layout: &input::Options,
) -> Result<(), Failure> {
    let (input, context) = (Input::new(input)?, spec.context()?);
    let mut tracer = spec.compiler().tracer(&spec.read_chain(path)?, context.as_ref())?;
    let program = spec.program_in(tracer.transform().clone(), context);
    program.report_warnings();
    tables::load(&program, std::slice::from_ref(&input), 1)?;
    let mut validator = json::compactor();
    let reader =
        Reader::open(&input, &layout.for_transform(&program.transform)?, program.limits.record_bytes)?;
    reader.for_each(|buffer, record| {
        // The reader may first guess wrong at where a record ends, and a guess must not be counted.
        validator.load(buffer, record.clone())?;
        // The trace lists the failures.
        drop(tracer.run(&buffer[record]));
        Ok(())
    })?;
    let trace = tracer.finish();
    output::print_colored(Report(&trace))?;
    for (record, error) in trace.failures {
        let note = format!("in record {record} of {}", input.name);
        match error {
            Error::Failed { diagnostic, .. } => report::print(diagnostic.with_note(note).render(true)),
            Error::Malformed(_) => report::print(Message::error(error.to_string()).note(note)),
        }
    }
    if trace.failed > 0 {
        let message = format!("{} of {} failed", trace.failed, counted(trace.records, "record"));
        return Err(Failure::new(Status::Record, Message::error(message)));
    }
    Ok(())
}

struct Report<'a>(&'a Trace);

impl Display for Report<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Trace { steps, records, .. } = self.0;
        for (number, step) in (1..).zip(steps) {
            let Place { spec, line, column, .. } = &step.at;
            writeln!(f, "{BOLD}Step {number}: {}{BOLD:#}  {DIM}{spec}:{line}:{column}{DIM:#}", step.name)?;
            write_rules(f, &step.rules)?;
            let references = step.references.iter().map(|it| {
                let line = it.to.as_ref().map(|to| format!(", on line {}", to.line));
                (&it.at, &*it.text, format!("{}{}", it.meaning, line.unwrap_or_default()))
            });
            write_table(f, "References", references.collect())?;
            let dropped = step.dropped.iter().map(|write| {
                (
                    &write.at,
                    &*write.text,
                    format!("{NOTICE}{}: {}{NOTICE:#}", counted(write.count, "time"), write.reason),
                )
            });
            write_table(f, "Dropped writes", dropped.collect())?;
            write_outputs(f, step)?;
            writeln!(f)?;
        }
        let unmatched = steps.iter().flat_map(|step| &step.rules).filter(|rule| rule.matches == 0).count();
        let dropped: u64 = steps.iter().flat_map(|step| &step.dropped).map(|write| write.count).sum();
        write!(f, "{BOLD}{}", counted(records, "record"))?;
        if steps.iter().any(|step| !step.rules.is_empty()) {
            write!(
                f,
                ", {} never matched, {} dropped",
                counted(unmatched, "rule"),
                counted(dropped, "write")
            )?;
        }
        writeln!(f, "{BOLD:#}")
    }
}

/// Of rules that never matched, only the outermost is pointed out: it is the one to correct.
fn write_rules(f: &mut fmt::Formatter<'_>, rules: &[TracedRule]) -> fmt::Result {
    let mut unmatched_depth = None;
    let rows = rules.iter().map(|TracedRule { at, text, depth, matches, .. }| {
        unmatched_depth.take_if(|outer| depth <= outer);
        let remark = match (matches, unmatched_depth) {
            (0, Some(_)) => format!("{DIM}never reached{DIM:#}"),
            (0, None) => {
                unmatched_depth = Some(*depth);
                format!("{NOTICE}never matched{NOTICE:#}")
            }
            _ => counted(matches, "time"),
        };
        (at, "  ".repeat(*depth) + text, remark)
    });
    write_table(f, "Rules", rows.collect())
}

fn write_table(
    f: &mut fmt::Formatter<'_>,
    title: &str,
    rows: Vec<(&Place, impl AsRef<str>, String)>,
) -> fmt::Result {
    let Some(widest) = rows.iter().map(|(_, text, _)| text.as_ref().chars().count()).max() else {
        return Ok(());
    };
    let width = widest.min(40);
    writeln!(f, "  {title}")?;
    rows.iter().try_for_each(|(Place { line, column, .. }, text, remark)| {
        writeln!(f, "  {DIM}{line:>4}:{column:<3}{DIM:#} {:width$}  {remark}", text.as_ref())
    })
}

fn write_outputs(f: &mut fmt::Formatter<'_>, step: &TracedStep) -> fmt::Result {
    match (step.outputs.len(), step.count) {
        _ if step.is_hidden => writeln!(f, "  Output: hidden, as it may come from `account`")?,
        (_, 0) => writeln!(f, "  Output: none")?,
        (0, count) => writeln!(f, "  Output: {}, not shown", counted(count, "record"))?,
        (shown, count) if (shown as u64) < count => writeln!(f, "  Output: the first {shown} of {count}")?,
        _ => writeln!(f, "  Output")?,
    }
    for document in &step.outputs {
        let mut text = Vec::new();
        let style = output::Style { indents: document.len() > LINE_BYTES, colors: true, unquotes: false };
        // Only the first lines are shown, so it does no harm if the rest does not fit.
        _ = style.write(document.as_bytes(), &mut text, 64 << 20);
        let text = String::from_utf8_lossy(&text);
        let mut lines = text.lines();
        lines.by_ref().take(MOST_LINES).try_for_each(|line| writeln!(f, "    {line}"))?;
        if let rest @ 1.. = lines.count() {
            writeln!(f, "    {DIM}... and {}{DIM:#}", counted(rest, "more line"))?;
        }
    }
    Ok(())
}
