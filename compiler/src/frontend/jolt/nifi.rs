//! Finds NiFi's `${...}`, which NiFi replaces in a spec's text before JOLT sees it.

use std::ops::Range;

use crate::diagnostic::Problem;
use crate::frontend::json::Text;

const HELP: &str = "NiFi expands `${...}` before JOLT reads the spec, and remold does not: write the value \
                    in its place, or pass it with `--context` and read it as `^name` in a modify step";

fn placeholders(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut from = 0;
    std::iter::from_fn(move || {
        let start = from + text[from..].find("${")?;
        from = start + text[start..].find('}')? + 1;
        Some(start..from)
    })
}

pub fn warning(text: &Text) -> Option<Problem> {
    // Beside a regex with named groups, `${name}` is a replacement's way to refer to one.
    let placeholder = placeholders(text).next().filter(|_| !text.contains("(?<"))?;
    let message = format!("`{}` is not expanded", &text[placeholder.clone()]);
    Some(Problem::new(text.span_of(placeholder), message).help(HELP))
}

/// Names the real cause of an error that a placeholder gave rise to.
pub fn explain(problem: Problem, source: &str) -> Problem {
    let (start, end) = (problem.span().start as usize, problem.span().end as usize);
    let overlaps = placeholders(source).any(|found| found.start < end && start < found.end);
    if overlaps { problem.help(HELP) } else { problem }
}
