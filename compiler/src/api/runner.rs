//! Running a transform on records.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use remold_runtime::{Document, Failure, FaultKind, Limits, Loaded, Machine};

use crate::diagnostic::Problem;
use crate::engine::Executable;
use crate::interp::Registers;
use crate::secrecy::{SECRET_SCOPE, redacted};
use crate::{Diagnostic, Severity, SyntaxError, Transform};

/// Why a record gave no output.
#[derive(Clone, Debug)]
pub enum Error {
    /// The record is not one valid JSON value.
    Malformed(SyntaxError),
    /// The spec failed on it, at the place that the diagnostic shows.
    Failed { kind: FaultKind, diagnostic: Diagnostic },
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Malformed(error) => write!(f, "malformed JSON at byte {}: {error}", error.offset),
            Self::Failed { diagnostic, .. } => diagnostic.fmt(f),
        }
    }
}

impl std::error::Error for Error {}

/// Values that a spec can read besides the record. Cheap to clone.
///
/// The member `account` is secret: no error shows it, or anything computed from it.
#[derive(Clone, Debug)]
pub struct Context(Arc<Document>, Secrets);

#[derive(Clone, Copy, Debug, PartialEq)]
enum Secrets {
    None,
    Some,
}

impl Context {
    /// Reads a JSON object.
    pub fn from_json(json: &[u8]) -> Result<Self, SyntaxError> {
        let mut secrets = Secrets::None;
        let document = Document::build(|heap| {
            let root = heap.parse_json(json)?;
            if !heap.member(root, heap.string(SECRET_SCOPE)).is_absent() {
                secrets = Secrets::Some;
            }
            Ok(root)
        })?;
        Ok(Self(Arc::new(document), secrets))
    }
}

/// Runs a transform on one thread. It keeps its memory from record to record, so once warm it allocates nothing.
pub struct Runner {
    machine: Machine,
    program: Program,
}

struct Program {
    transform: Transform,
    context: Option<Context>,
    registers: Registers,
    general_registers: Registers,
    guard_failures: u64,
}

impl Runner {
    pub(super) fn new(transform: Transform, limits: Limits) -> Self {
        let (registers, general_registers) = Default::default();
        let program = Program { transform, context: None, registers, general_registers, guard_failures: 0 };
        Self { machine: Machine::new(limits), program }
    }

    /// Applies to all later records.
    pub fn set_context(&mut self, context: Option<Context>) {
        self.program.context = context;
    }

    /// Stops the clock and restarts randomness, so that runs can be compared.
    pub fn make_repeatable(&mut self, epoch_milliseconds: i64, seed: u64) {
        self.machine.make_repeatable(epoch_milliseconds, seed);
    }

    /// Transforms one JSON value, and appends the result to `out` as compact JSON. If the transform gives several
    /// documents, newlines separate them. On error `out` is as it was.
    #[inline]
    pub fn run(&mut self, record: &[u8], out: &mut Vec<u8>) -> Result<(), Error> {
        let start = out.len();
        self.load(record, 0..record.len())?.run(out)?;
        out.truncate(start.max(out.len().saturating_sub(1)));
        Ok(())
    }

    /// Validates and indexes `buffer[record]`, without copying it if [`PADDING`](crate::PADDING) bytes follow.
    #[inline]
    pub fn load<'a>(&'a mut self, buffer: &'a [u8], record: Range<usize>) -> Result<Record<'a>, Error> {
        let loaded = self.machine.load(buffer, record).map_err(Error::Malformed)?;
        Ok(Record { loaded, program: &mut self.program })
    }

    /// For a transform with several outputs: the one that each document of the last record went to.
    pub fn outputs(&self) -> &[u32] {
        self.machine.outputs()
    }

    /// How many records were run again, more slowly, because they broke an assumption of the optimizer.
    pub fn guard_failures(&self) -> u64 {
        self.program.guard_failures
    }
}

/// A valid record, ready to be transformed.
pub struct Record<'a> {
    loaded: Loaded<'a>,
    program: &'a mut Program,
}

impl Record<'_> {
    /// Whether the context has `account`. If so, a message about the result should not quote it.
    pub fn has_secrets(&self) -> bool {
        self.program.context.as_ref().is_some_and(|context| context.1 == Secrets::Some)
    }

    /// Appends the result to `out` as JSON Lines: each document ends in a newline. On error `out` is as it was.
    #[inline]
    pub fn run(&mut self, out: &mut Vec<u8>) -> Result<(), Error> {
        let Program { transform, context, registers, .. } = self.program;
        let context = context.as_ref().map(|context| &*context.0);
        let result = self.loaded.run(context, out, |state| transform.0.executable.run(state, registers));
        result.or_else(|failure| self.recover(failure, out))
    }

    #[cold]
    fn recover(&mut self, failure: Failure, out: &mut Vec<u8>) -> Result<(), Error> {
        let has_secrets = self.has_secrets();
        let Program { transform, context, general_registers, guard_failures, .. } = self.program;
        let compiled = &transform.0;
        let report = |failure, executable: &Executable| {
            let Failure::Fault { fault, site } = failure else {
                unreachable!("the general program has no guards")
            };
            let span = executable.span(site);
            let fault = if has_secrets && !compiled.is_public(span) { redacted(&fault) } else { fault };
            let problem = Problem::new(span, fault.message());
            let problem = fault.help().into_iter().fold(problem, Problem::help);
            Error::Failed {
                kind: fault.kind(),
                diagnostic: problem.into_diagnostic(Severity::Error, &compiled.sources),
            }
        };
        if !matches!(failure, Failure::Guard) {
            return Err(report(failure, &compiled.executable));
        }
        *guard_failures += 1;
        let (general, context) = (compiled.general(), context.as_ref().map(|context| &*context.0));
        let result = self.loaded.run(context, out, |state| general.run(state, general_registers));
        result.map_err(|failure| report(failure, general))
    }
}
