//! Lowers each language to the IR. All the steps of a chain become one program.
//!
//! A step takes a sealed value and gives a sealed value; neither is absent. A step that gives no record, or many,
//! calls [`Session::filter`] or [`Session::split`], and all that follows is lowered inside that branch or loop.

#![forbid(unsafe_code)]

pub(crate) mod braces;
mod columns;
pub(crate) mod jmespath;
mod jolt;
pub(crate) mod jslt;
mod json;
pub(crate) mod lat;
mod lookup;
mod operators;
mod pasted;
mod pipeline;
pub(crate) mod probes;
mod registered;
mod settings;
mod signature;
mod transformer;

use std::path::PathBuf;
use std::sync::Arc;

use foldhash::HashSet;
use remold_runtime::{Limits, stack};

use crate::diagnostic::{Origin, Problem, Source, SourceId, Span};
use crate::ir::{Builder, Control, Id, Op};
use crate::{Delimited, Language, Resolved, Resolver, Spec, Table};

/// Of a spec in any language. Front ends recurse once for each level.
const MAX_NESTING: usize = 100;

/// What specs may reach outside themselves.
#[derive(Clone, Debug, Default)]
pub(crate) struct Access {
    pub resolver: Option<Arc<dyn Resolver>>,
    pub files_directory: Option<PathBuf>,
    pub functions: registered::Functions,
}

/// A region that stays open until the end of the chain.
enum Enclosure {
    Filter { condition: Id },
    Split { array: Id },
}

/// What the front ends of one compilation share.
pub(crate) struct Session {
    pub ir: Builder,
    pub sources: Vec<Arc<Source>>,
    pub warnings: Vec<Problem>,
    /// The numbered outputs. A step that adds any emits to them itself and gives absent, so it is the last.
    pub outputs: Vec<Table>,
    /// The row that the latest column map gave, and its keys. It is dropped unless that row ends the chain.
    pub columns: Option<(Id, Vec<String>)>,
    pub delimited: Option<Delimited>,
    pub tables: pipeline::Declarations,
    /// Set if the chain is lowered for tracing.
    pub probes: Option<probes::Probes>,
    /// The places that [`Session::warn`] has warned of.
    warned: HashSet<Span>,
    named: braces::Named,
    pipelines: pipeline::Usage,
    access: Access,
    spec_bytes: usize,
    enclosures: Vec<Enclosure>,
}

impl Control for Session {
    fn ir(&mut self) -> &mut Builder {
        &mut self.ir
    }
}

impl Session {
    pub fn new(access: Access, spec_bytes: usize) -> Self {
        Self {
            ir: Builder::new(),
            sources: Vec::new(),
            warnings: Vec::new(),
            outputs: Vec::new(),
            columns: None,
            delimited: None,
            tables: pipeline::Declarations::default(),
            probes: None,
            warned: HashSet::default(),
            named: braces::Named::default(),
            pipelines: pipeline::Usage::default(),
            access,
            spec_bytes: spec_bytes.min(Limits::MAX_BYTES),
            enclosures: Vec::new(),
        }
    }

    /// Warns once of a place, however often it is lowered.
    pub fn warn(&mut self, warning: Problem) {
        if self.warned.insert(warning.span()) {
            self.warnings.push(warning);
        }
    }

    pub fn add_source(&mut self, name: &str, text: &Arc<str>) -> SourceId {
        self.sources.push(Arc::new(Source { name: name.into(), text: Arc::clone(text), origin: None }));
        SourceId(self.sources.len() as u32 - 1)
    }

    /// Makes a source of a string's content, or of any other value as it is written. Its diagnostics point into the
    /// spec that holds it.
    fn embed(&mut self, node: &json::Node) -> (SourceId, Arc<str>) {
        let (span, start) = (node.span, node.span.start as usize);
        let outer = &self.sources[span.source.0 as usize];
        let (text, origin): (Arc<str>, Origin) = match node.as_text().cloned() {
            Some(text) => (Arc::clone(&text.content), Box::new(move |bytes| text.span_of(bytes))),
            None => (
                outer.text[start..span.end as usize].into(),
                Box::new(move |bytes| span.source.span(start + bytes.start..start + bytes.end)),
            ),
        };
        self.sources.push(Arc::new(Source {
            name: outer.name.clone(),
            text: Arc::clone(&text),
            origin: Some(origin),
        }));
        (SourceId(self.sources.len() as u32 - 1), text)
    }

    /// Fetches the spec that `path` names, which is written at `span`.
    pub fn resolve(&self, path: &str, span: Span) -> Result<Resolved, Problem> {
        let cannot = |reason: String| Problem::new(span, format!("cannot read `{path}`: {reason}"));
        let resolver = self.access.resolver.as_ref().ok_or_else(|| {
            cannot("this spec may not name others".into())
                .help("write it inline, or compile with `Compiler::resolver`")
        })?;
        let from = &self.sources[span.source.0 as usize].name;
        let resolved =
            stack::call_back(|| resolver.resolve(path, from)).map_err(|error| cannot(error.to_string()))?;
        self.check_size(&resolved.text).map_err(cannot)?;
        Ok(resolved)
    }

    fn check_size(&self, spec: &str) -> Result<(), String> {
        if spec.len() > self.spec_bytes {
            return Err(format!("the spec is larger than the limit of {} bytes", self.spec_bytes));
        }
        Ok(())
    }

    /// Runs the rest of the chain only where `condition` holds. No region of the calling step may be open.
    pub fn filter(&mut self, condition: Id, span: Span) -> Result<(), Problem> {
        self.enclose(Enclosure::Filter { condition }, span)?;
        self.ir.open_branch(condition, true);
        Ok(())
    }

    /// Runs the rest of the chain for each element of `array`, and gives the element. No region of the calling step
    /// may be open.
    pub fn split(&mut self, array: Id, span: Span) -> Result<Id, Problem> {
        self.split_with_index(array, span).map(|(_, element)| element)
    }

    pub fn split_with_index(&mut self, array: Id, span: Span) -> Result<(Id, Id), Problem> {
        self.enclose(Enclosure::Split { array }, span)?;
        let parameters = self.ir.open_loop(array, &[]);
        Ok((parameters[0], parameters[1]))
    }

    fn enclose(&mut self, enclosure: Enclosure, span: Span) -> Result<(), Problem> {
        const MOST: usize = 32;
        if self.enclosures.len() == MOST {
            return Err(Problem::new(span, format!("a chain may filter or split at most {MOST} times")));
        }
        self.enclosures.push(enclosure);
        Ok(())
    }

    pub fn lower_chain(&mut self, specs: &[Spec]) -> Result<(), Problem> {
        let result = specs.iter().try_fold(Id::INPUT, |input, spec| self.lower_step(spec, input))?;
        self.end_chain(result);
        Ok(())
    }

    fn end_chain(&mut self, result: Id) {
        self.columns.take_if(|(row, _)| *row != result);
        if self.outputs.is_empty() {
            self.ir.emit(None, result);
        }
        while let Some(enclosure) = self.enclosures.pop() {
            let rest = self.ir.close(&[]);
            match enclosure {
                Enclosure::Filter { condition } => {
                    self.ir.open_branch(condition, false);
                    let dropped = self.ir.close(&[]);
                    self.ir.choose(Op::If, condition, vec![rest, dropped])
                }
                Enclosure::Split { array } => self.ir.repeat(array, &[], rest),
            };
        }
    }

    fn lower_step(&mut self, spec: &Spec, input: Id) -> Result<Id, Problem> {
        let source = self.add_source(&spec.name, &spec.text);
        self.check_size(&spec.text).map_err(|reason| Problem::new(source.span(0..0), reason))?;
        self.check_not_ended(source.span(0..0))?;
        self.lower_source(source, spec, input)
    }

    fn check_not_ended(&self, next_step: Span) -> Result<(), Problem> {
        if !self.outputs.is_empty() {
            return Err(Problem::new(next_step, "no step can follow one that writes to tables"));
        }
        Ok(())
    }

    fn lower_source(&mut self, source: SourceId, spec: &Spec, input: Id) -> Result<Id, Problem> {
        self.ir.at(source.span(0..0));
        let result = match spec.language {
            Language::Braces => braces::lower(self, source, &spec.text, input),
            Language::BracesText => braces::lower_text(self, source, &spec.text, input),
            Language::Transformer => transformer::lower(self, source, &spec.text, input),
            Language::Pipeline => pipeline::lower(self, source, &spec.text, input),

            Language::Jolt => jolt::lower(self, source, spec, input),

            Language::Columns => columns::lower(self, source, &spec.text, input),
            Language::Lat => lat::lower(self, source, &spec.text, spec.topic.as_deref(), input),
            Language::JmesPath => jmespath::lower(self, source, &spec.text, input),
            Language::Jslt => jslt::lower(self, source, &spec.text, input),
        };
        let result = result.map_err(|problem| {
            let source = &self.sources[problem.span().source.0 as usize];
            pasted::explain(problem, &source.text)
        })?;
        // These two have steps of their own.
        if !matches!(spec.language, Language::Jolt | Language::Pipeline) {
            self.probe_step(spec.language.name(), source.span(0..0), result);
        }
        Ok(result)
    }
}
