//! The calls that front ends add when a chain is lowered for tracing, and what each stands for.
//!
//! Probes are ordinary builtins, so neither the IR nor an engine knows of tracing, and other programs pay nothing.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use remold_runtime::builtins::Builtin;
use remold_runtime::builtins::probes::{PROBE_CONDITION, PROBE_VALUE, Recorder};
use remold_runtime::builtins::tables::hold;

use super::Session;
use crate::diagnostic::Span;
use crate::ir::{Constant, Id, Instruction, Op, Program};
use crate::secrecy;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Event {
    /// The step of this name gives a record.
    Step(&'static str),
    Match,
    /// A write is dropped, for this reason.
    Drop(&'static str),
}

pub(crate) struct Probe {
    pub event: Event,
    pub span: Span,
    /// How many steps come before its own.
    pub step: usize,
}

#[derive(Default)]
pub(crate) struct Probes {
    pub recorder: Arc<Recorder>,
    /// In the order of their numbers.
    pub list: Vec<Probe>,
    /// For each rule, how many others enclose it.
    pub depths: HashMap<Span, usize>,
    /// Each reference, the key that it refers to, its meaning and its step.
    pub references: HashSet<(Span, Option<Span>, String, usize)>,
    numbers: HashMap<(Event, Span), i64>,
    /// How many have ended.
    pub steps: usize,
}

impl Session {
    pub fn is_traced(&self) -> bool {
        self.probes.is_some()
    }

    /// Ends a step, whose `result` is sealed.
    pub fn probe_step(&mut self, name: &'static str, span: Span, result: Id) {
        self.call_probe(&PROBE_VALUE, Event::Step(name), span, result);
        self.probes.iter_mut().for_each(|probes| probes.steps += 1);
    }

    /// Counts the times that `condition` holds here. Every copy of a part of a spec adds to one count.
    pub fn probe(&mut self, event: Event, span: Span, condition: Id) {
        self.call_probe(&PROBE_CONDITION, event, span, condition);
    }

    fn call_probe(&mut self, builtin: &'static Builtin, event: Event, span: Span, subject: Id) {
        let Some(Probes { recorder, list, numbers, steps, .. }) = &mut self.probes else { return };
        let number = *numbers.entry((event, span)).or_insert_with(|| {
            list.push(Probe { event, span, step: *steps });
            list.len() as i64 - 1
        });
        let recorder = self.ir.constant(hold("recorder", Arc::clone(recorder)));
        let number = self.ir.constant(Constant::Integer(number));
        self.ir.call(builtin, &[recorder, number, subject]);
    }
}

/// The numbers of the probes that see a secret, or that a secret decides whether to run.
pub(crate) fn secret_probes(program: &Program) -> HashSet<i64> {
    let mut numbers = HashSet::default();
    secrecy::visit_secret(program, |Instruction { op, arguments, .. }| {
        if [&PROBE_CONDITION, &PROBE_VALUE].map(Op::Call).contains(op)
            && let Some(Constant::Integer(number)) = program.values.constant(arguments[1])
        {
            numbers.insert(*number);
        }
    });
    numbers
}
