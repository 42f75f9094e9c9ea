//! Errors and warnings that point into a spec.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

pub(crate) struct Source {
    pub name: String,
    pub text: Arc<str>,
    /// For a spec that is written inside another: where its bytes stand in that one.
    pub origin: Option<Origin>,
}

pub(crate) type Origin = Box<dyn Fn(Range<usize>) -> Span + Send + Sync>;

impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.name.fmt(f)
    }
}

/// A source's position in the list of those that make up a program.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct SourceId(pub u32);

/// Bytes of a source.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Span {
    pub source: SourceId,
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// The same bytes, in the spec that the user wrote.
    pub fn outermost(mut self, sources: &[Arc<Source>]) -> Self {
        while let Some(origin) = &sources[self.source.0 as usize].origin {
            self = origin(self.start as usize..self.end as usize);
        }
        self
    }
}

impl SourceId {
    pub fn span(self, bytes: Range<usize>) -> Span {
        Span { source: self, start: bytes.start as u32, end: bytes.end as u32 }
    }
}

/// A diagnostic that has not yet been joined with its source.
#[derive(Clone, Debug)]
pub(crate) struct Problem(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    span: Span,
    message: String,
    label: Option<String>,
    notes: Vec<String>,
    help: Option<String>,
}

impl Problem {
    pub fn new(span: Span, message: impl Into<String>) -> Self {
        Self(Box::new(Details { span, message: message.into(), label: None, notes: Vec::new(), help: None }))
    }

    pub fn span(&self) -> Span {
        self.0.span
    }

    /// What to try.
    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.0.help = Some(help.into());
        self
    }

    /// Labels the span with the candidate that `name` most likely misspells, if any is close.
    pub fn suggest<'a>(mut self, name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Self {
        let distance =
            |candidate: &str| strsim::osa_distance(&name.to_lowercase(), &candidate.to_lowercase());
        let closest = candidates.into_iter().min_by_key(|candidate| distance(candidate));
        let close = closest.filter(|candidate| distance(candidate) <= name.len().div_ceil(3));
        self.0.label = close.map(|candidate| format!("did you mean `{candidate}`?"));
        self
    }

    pub fn into_diagnostic(mut self, severity: Severity, sources: &[Arc<Source>]) -> Diagnostic {
        self.0.span = self.0.span.outermost(sources);
        Diagnostic { severity, source: Arc::clone(&sources[self.0.span.source.0 as usize]), details: self.0 }
    }
}

/// How much a diagnostic matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// The spec does not compile, or a record failed.
    Error,
    /// Legal, but likely a mistake.
    Warning,
}

/// A place in a spec. Lines and columns count from 1; columns count characters.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location<'a> {
    /// The spec's name.
    pub spec: &'a str,
    /// Where it starts.
    pub line: usize,
    /// Where it starts in that line.
    pub column: usize,
    /// Its extent in the spec's text.
    pub bytes: Range<usize>,
}

/// An error or warning about a spec. It displays as `rustc`'s do, with an excerpt.
#[derive(Clone, Debug)]
pub struct Diagnostic {
    severity: Severity,
    source: Arc<Source>,
    details: Box<Details>,
}

impl Diagnostic {
    /// Whether it is an error or a warning.
    pub fn severity(&self) -> Severity {
        self.severity
    }

    /// The cause, without the excerpt.
    pub fn message(&self) -> &str {
        &self.details.message
    }

    /// What to try.
    pub fn help(&self) -> Option<&str> {
        self.details.help.as_deref().or(self.details.label.as_deref())
    }

    /// The place in the spec.
    pub fn location(&self) -> Location<'_> {
        let (text, span) = (&*self.source.text, self.details.span);
        let start = text.floor_char_boundary(span.start as usize);
        let line_start = text[..start].rfind('\n').map_or(0, |newline| newline + 1);
        Location {
            spec: &self.source.name,
            line: text[..start].matches('\n').count() + 1,
            column: text[line_start..start].chars().count() + 1,
            bytes: start..text.ceil_char_boundary(span.end as usize).max(start),
        }
    }

    /// Adds a line below the excerpt, such as the record that failed.
    pub fn with_note(mut self, note: impl Into<String>) -> Self {
        self.details.notes.push(note.into());
        self
    }

    /// The whole report, with or without ANSI colours.
    pub fn render(&self, colored: bool) -> String {
        let Details { message, label, notes, help, .. } = &*self.details;
        let level = if self.severity == Severity::Error { Level::ERROR } else { Level::WARNING };
        let annotation = AnnotationKind::Primary.span(self.location().bytes).label(label.as_deref());
        let report = (level.primary_title(message))
            .element(Snippet::source(&*self.source.text).path(&self.source.name).annotation(annotation))
            .elements(notes.iter().map(|note| Level::NOTE.message(note)))
            .elements(help.iter().map(|help| Level::HELP.message(help)));
        if colored { Renderer::styled() } else { Renderer::plain() }.render(&[report])
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(false))
    }
}

impl std::error::Error for Diagnostic {}
