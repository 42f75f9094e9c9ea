//! What a chain did with some records, as plain data.

use std::ops::Range;

use serde_json::{Value, json};

use crate::{Error, Location};

/// A place in a spec. Lines and columns count from 1; columns count characters.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Place {
    /// The spec's name.
    pub spec: String,
    /// Where it starts.
    pub line: usize,
    /// Where it starts in that line.
    pub column: usize,
    /// Its extent in the spec's text.
    pub bytes: Range<usize>,
}

/// What [`Compiler::trace`](crate::Compiler::trace) saw. What depends on the context's `account` is left out.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Trace {
    /// How many records ran.
    pub records: u64,
    /// How many of those failed.
    pub failed: u64,
    /// The first few that failed, each with its number, from 1.
    pub failures: Vec<(u64, Error)>,
    /// Each JOLT operation, step of a pipeline and other spec, in order.
    pub steps: Vec<TracedStep>,
}

/// One step of a [`Trace`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct TracedStep {
    /// The operation, the kind of pipeline step, or the language.
    pub name: &'static str,
    /// Where it is written.
    pub at: Place,
    /// Whether its results depend on `account`, and so are not shown.
    pub is_hidden: bool,
    /// How many records it gave.
    pub count: u64,
    /// The JSON text of what it gave for the first few records.
    pub outputs: Vec<String>,
    /// The keys of a JOLT spec, as they are ordered there.
    pub rules: Vec<TracedRule>,
    /// The writes that did nothing.
    pub dropped: Vec<DroppedWrite>,
    /// Each `&`, `@`, `$` and `#` that names a level.
    pub references: Vec<LevelReference>,
}

/// A key of a JOLT spec.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TracedRule {
    /// Where it is written.
    pub at: Place,
    /// How it is written.
    pub text: String,
    /// How many other keys enclose it.
    pub depth: usize,
    /// How often it applied.
    pub matches: u64,
}

/// A write that did nothing.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DroppedWrite {
    /// The part of the spec that is to blame.
    pub at: Place,
    /// How that is written.
    pub text: String,
    /// Why.
    pub reason: &'static str,
    /// How often.
    pub count: u64,
}

/// What an `&`, `@`, `$` or `#` refers to.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LevelReference {
    /// Where it is written.
    pub at: Place,
    /// How it is written.
    pub text: String,
    /// The key at that level. The whole document has none, nor has a level that is not there.
    pub to: Option<Place>,
    /// In words.
    pub meaning: String,
}

impl From<Location<'_>> for Place {
    fn from(Location { spec, line, column, bytes }: Location<'_>) -> Self {
        Self { spec: spec.into(), line, column, bytes }
    }
}

impl Place {
    fn to_json(&self) -> Value {
        let Self { spec, line, column, bytes } = self;
        json!({"spec": spec, "line": line, "column": column, "start": bytes.start, "end": bytes.end})
    }
}

impl Trace {
    /// An object with the lists `steps`, `rules`, `dropped`, `references` and `failures`, and the counts `records`
    /// and `failed`. A rule, a dropped write and a reference each give the position of their `step`.
    pub fn to_json(&self) -> Value {
        let (mut steps, mut rules, mut dropped, mut references) = (vec![], vec![], vec![], vec![]);
        for (position, step) in self.steps.iter().enumerate() {
            let TracedStep { name, at, is_hidden, count, outputs, .. } = step;
            steps.push(
                json!({"name": name, "at": at.to_json(), "hidden": is_hidden, "count": count, "outputs": outputs}),
            );
            rules.extend(step.rules.iter().map(|TracedRule { at, text, depth, matches }| {
                json!({"step": position, "at": at.to_json(), "text": text, "depth": depth, "matches": matches})
            }));
            dropped.extend(step.dropped.iter().map(|DroppedWrite { at, text, reason, count }| {
                json!({"step": position, "at": at.to_json(), "text": text, "reason": reason, "count": count})
            }));
            references.extend(step.references.iter().map(|LevelReference { at, text, to, meaning }| {
                let to = to.as_ref().map(Place::to_json);
                json!({"step": position, "at": at.to_json(), "text": text, "to": to, "meaning": meaning})
            }));
        }
        let failures = self.failures.iter().map(|(record, error)| match error {
            Error::Malformed(_) => json!({"record": record, "at": null, "message": error.to_string()}),
            Error::Failed { diagnostic, .. } => {
                let at = Place::from(diagnostic.location()).to_json();
                json!({"record": record, "at": at, "message": diagnostic.message()})
            }
        });
        json!({
            "records": self.records, "failed": self.failed, "failures": failures.collect::<Vec<_>>(),
            "steps": steps, "rules": rules, "dropped": dropped, "references": references,
        })
    }
}
