//! Runs a chain with probes in it, on the unoptimized interpreter, and gathers what they saw.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use remold_runtime::stack;

use crate::diagnostic::{Source, Span};
use crate::frontend::probes::{Event, Probe, Probes, secret_probes};
use crate::{
    Compiler, Context, Diagnostic, DroppedWrite, Engine, Error, LevelReference, Place, Runner, Spec, Trace,
    TracedRule, TracedStep, Transform,
};

const SAMPLED_RECORDS: u64 = 3;
const KEPT_FAILURES: usize = 3;

/// Takes records one at a time, and gives their [`Trace`]. Its memory does not grow with their number.
pub struct Tracer {
    runner: Runner,
    probes: Probes,
    /// The probes whose findings must not be shown.
    hidden: HashSet<i64>,
    trace: Trace,
}

impl Compiler {
    /// Runs a chain on some records, and says what each step gave, which rules matched and which writes were dropped.
    ///
    /// ```
    /// use remold::{Compiler, Language, Spec};
    ///
    /// let spec = Spec::new(Language::Jolt, r#"{"name": "vessel", "tonnage": "size"}"#).jolt_operation("shift");
    /// let trace = Compiler::new().trace(&[spec], None, [&br#"{"name": "Tern", "tons": 90}"#[..]])?;
    /// assert_eq!(trace.steps[0].outputs, [r#"{"vessel":"Tern"}"#]);
    /// let rules: Vec<_> = trace.steps[0].rules.iter().map(|rule| (&*rule.text, rule.matches)).collect();
    /// assert_eq!(rules, [("name", 1), ("tonnage", 0)]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn trace<'a>(
        &self,
        specs: &[Spec],
        context: Option<&Context>,
        records: impl IntoIterator<Item = &'a [u8]>,
    ) -> Result<Trace, Diagnostic> {
        let mut tracer = self.tracer(specs, context)?;
        // The trace lists the failures.
        records.into_iter().for_each(|record| drop(tracer.run(record)));
        Ok(tracer.finish())
    }

    /// Like [`Compiler::trace`], for records that come from a stream, or a chain whose tables must be loaded.
    pub fn tracer(&self, specs: &[Spec], context: Option<&Context>) -> Result<Tracer, Diagnostic> {
        let compiler = self.clone().engine(Engine::Interpreter).optimize(false);
        let (transform, probes) = compiler.compile_with(specs, Some(Probes::default()))?;
        let secret = context.filter(|context| context.has_secrets());
        let hidden = secret.map(|_| stack::deep(|| secret_probes(&transform.0.written))).unwrap_or_default();
        let mut runner = transform.runner();
        runner.set_context(context.cloned());
        Ok(Tracer { runner, probes: probes.unwrap_or_default(), hidden, trace: Trace::default() })
    }
}

impl Tracer {
    /// For its warnings, its input's layout and the tables to load.
    pub fn transform(&self) -> &Transform {
        self.runner.transform()
    }

    /// Runs one JSON value. A failure is noted in the trace too, with all that the record did before it.
    pub fn run(&mut self, record: &[u8]) -> Result<(), Error> {
        let trace = &mut self.trace;
        trace.records += 1;
        self.probes.recorder.log().is_sampling = trace.records <= SAMPLED_RECORDS;
        self.runner.run(record, &mut Vec::new()).inspect_err(|error| {
            trace.failed += 1;
            if trace.failures.len() < KEPT_FAILURES {
                trace.failures.push((trace.records, error.clone()));
            }
        })
    }

    /// What the records so far have done.
    pub fn finish(self) -> Trace {
        let Self { runner, probes: Probes { recorder, list, depths, references, .. }, hidden, trace } = self;
        let sources = &runner.transform().0.sources;
        let referring = references.iter().flat_map(|(span, to, ..)| to.iter().chain([span]));
        let places = places(list.iter().map(|probe| &probe.span).chain(referring), sources);
        let text = |span: Span| {
            sources[span.source.0 as usize].text[span.start as usize..span.end as usize].to_string()
        };
        let mut steps = vec![TracedStep::default(); list.last().map_or(0, |probe| probe.step + 1)];
        for (number, &Probe { event, span, step }) in (0..).zip(&list) {
            let (step, at, is_hidden) = (&mut steps[step], places[&span].clone(), hidden.contains(&number));
            let tally = recorder.log().tallies.remove(&number).filter(|_| !is_hidden).unwrap_or_default();
            match event {
                Event::Step(name) => {
                    (step.name, step.at, step.is_hidden) = (name, at, is_hidden);
                    (step.count, step.outputs) = (tally.count, tally.samples);
                }
                Event::Match if !is_hidden => {
                    let depth = depths[&span];
                    step.rules.push(TracedRule { at, text: text(span), depth, matches: tally.count });
                }
                Event::Drop(reason) if tally.count > 0 => {
                    step.dropped.push(DroppedWrite { at, text: text(span), reason, count: tally.count });
                }
                _ => {}
            }
        }
        for (span, to, meaning, step) in references {
            let (at, to) = (places[&span].clone(), to.map(|to| places[&to].clone()));
            steps[step].references.push(LevelReference { at, text: text(span), to, meaning });
        }
        for step in &mut steps {
            step.rules.sort_by_key(|rule| rule.at.bytes.start);
            step.dropped.sort_by_key(|write| write.at.bytes.start);
            step.references.sort_by_key(|it| (it.at.bytes.start, it.to.as_ref().map(|to| to.bytes.start)));
        }
        Trace { steps, ..trace }
    }
}

/// Finds every line and column in one pass over each source, since a spec may have a place every few bytes.
fn places<'a>(spans: impl Iterator<Item = &'a Span>, sources: &[Arc<Source>]) -> HashMap<Span, Place> {
    let mut spans: Vec<_> = spans.map(|span| (span.outermost(sources), *span)).collect();
    spans.sort_by_key(|(outer, _)| (outer.source.0, outer.start));
    let mut places = HashMap::default();
    for spans in spans.chunk_by(|left, right| left.0.source == right.0.source) {
        let Source { name, text, .. } = &*sources[spans[0].0.source.0 as usize];
        let (mut reached, mut line, mut column) = (0, 1, 1);
        for (outer, span) in spans {
            let start = text.floor_char_boundary(outer.start as usize);
            for character in text[std::mem::replace(&mut reached, start)..start].chars() {
                (line, column) = if character == '\n' { (line + 1, 1) } else { (line, column + 1) };
            }
            places
                .insert(*span, Place { spec: name.clone(), line, column, bytes: start..outer.end as usize });
        }
    }
    places
}
