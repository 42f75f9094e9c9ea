//! Running a transform on records.

use std::fmt;
use std::ops::Range;

use remold_runtime::{Context, Failure, FaultKind, Limits, Loaded, Machine, State, Status, memory};

use super::transform::Compiled;
use super::tree::Delivering;
use super::values::Buffers;
use crate::diagnostic::Problem;
use crate::engine::Executable;
use crate::interp::Registers;
use crate::{Diagnostic, Severity, SyntaxError, SyntaxErrorKind, Transform};

/// Why a record gave no output.
#[derive(Clone, Debug)]
pub enum Error {
    /// The record is not one valid JSON value.
    Malformed(SyntaxError),
    /// The spec failed on it, at the place that the diagnostic shows.
    Failed {
        /// The class of the cause.
        kind: FaultKind,
        /// The cause and the place.
        diagnostic: Diagnostic,
    },
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Malformed(error) if error.kind == SyntaxErrorKind::Limit => error.fmt(f),
            Self::Malformed(error) => write!(f, "malformed JSON at byte {}: {error}", error.offset),
            Self::Failed { diagnostic, .. } => diagnostic.fmt(f),
        }
    }
}

impl std::error::Error for Error {}

/// Runs a transform on one thread. It keeps its memory from record to record, so once warm it allocates nothing.
pub struct Runner {
    pub(super) machine: Machine,
    pub(super) delivering: Option<Delivering>,
    pub(super) program: Program,
    pub(super) context: Option<Context>,
    pub(super) buffers: Buffers,
}

pub(super) struct Program {
    pub(super) transform: Transform,
    registers: Registers,
    general_registers: Registers,
    guard_failures: u64,
    /// How many records in a row have been left to the general program.
    streak: u64,
}

/// Once this many records in a row have failed a guard, the fused program is tried on only one in this many.
const PATIENCE: u64 = 16;

impl Runner {
    pub(super) fn new(transform: Transform, limits: Limits) -> Self {
        let (machine, program) = (Machine::new(limits), Program::new(transform));
        Self { machine, program, delivering: None, context: None, buffers: Buffers::default() }
    }

    /// The transform that it runs.
    pub fn transform(&self) -> &Transform {
        &self.program.transform
    }

    /// What it lets one record cost.
    pub fn limits(&self) -> Limits {
        self.machine.limits()
    }

    /// Applies to all later records. It costs next to nothing, so each call can have its own.
    pub fn set_context(&mut self, context: Option<Context>) {
        self.context = context;
    }

    /// Stops the clock and restarts randomness, so that runs can be compared.
    pub fn make_repeatable(&mut self, epoch_milliseconds: i64, seed: u64) {
        self.machine.make_repeatable(epoch_milliseconds, seed);
    }

    /// Transforms one JSON value, and appends the result to `out` as compact JSON. If the transform gives several
    /// documents, newlines separate them. On error `out` is as it was.
    pub fn run(&mut self, record: &[u8], out: &mut Vec<u8>) -> Result<(), Error> {
        let start = out.len();
        self.load(record, 0..record.len())?.run(out)?;
        out.truncate(start.max(out.len().saturating_sub(1)));
        Ok(())
    }

    /// Transforms each line of `lines` that is not blank, and appends the results to `out` as JSON Lines. Gives the
    /// records that failed, each with its line number, from 1; the others are not affected.
    ///
    /// ```
    /// use remold::{Language, Transform};
    ///
    /// let mut runner = Transform::compile(Language::JmesPath, "abs(@)")?.runner();
    /// let mut out = Vec::new();
    /// let failures = runner.run_batch(b"-1\n\"two\"\n-3\n", &mut out);
    /// assert_eq!((&out[..], failures[0].0), (&b"1\n3\n"[..], 2));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use = "records may have failed"]
    pub fn run_batch(&mut self, lines: &[u8], out: &mut Vec<u8>) -> Vec<(usize, Error)> {
        let (mut failures, mut start) = (Vec::new(), 0);
        for (line, end) in (1..).zip(memchr::memchr_iter(b'\n', lines).chain([lines.len()])) {
            let record = std::mem::replace(&mut start, end + 1)..end;
            if !lines[record.clone()].trim_ascii_start().is_empty()
                && let Err(error) = self.load(lines, record).and_then(|mut record| record.run(out))
            {
                failures.push((line, error));
            }
        }
        failures
    }

    /// Validates and indexes `buffer[record]`, without copying it if [`PADDING`](crate::PADDING) bytes follow.
    #[inline(always)]
    pub fn load<'a>(&'a mut self, buffer: &'a [u8], record: Range<usize>) -> Result<Record<'a>, Error> {
        let loaded = self.machine.load(buffer, record).map_err(Error::Malformed)?;
        Ok(Record { loaded, program: &mut self.program, context: self.context.as_ref() })
    }

    /// For a transform with several outputs: the one that each document of the last record went to.
    pub fn outputs(&self) -> &[u32] {
        self.machine.outputs()
    }

    /// How many records ran more slowly because they, or many just before them, broke an assumption of the optimizer.
    pub fn guard_failures(&self) -> u64 {
        self.program.guard_failures + self.delivering.as_ref().map_or(0, |it| it.program.guard_failures)
    }
}

/// A valid record, scanned once and ready for any number of transforms.
///
/// ```
/// use remold::{Language, Transform};
///
/// let mut ids = Transform::compile(Language::JmesPath, "id")?.runner();
/// let mut sizes = Transform::compile(Language::Jslt, "size(.tags)")?.runner();
/// let (json, mut out) = (br#"{"id": 7, "tags": ["a", "b"]}"#, Vec::new());
/// let mut record = ids.load(json, 0..json.len())?;
/// record.run(&mut out)?;
/// record.run_with(&mut sizes, &mut out)?;
/// assert_eq!(out, b"7\n2\n");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Record<'a> {
    loaded: Loaded<'a>,
    program: &'a mut Program,
    context: Option<&'a Context>,
}

impl<'a> Record<'a> {
    /// Gives this record a context in place of its runner's.
    pub fn with_context(self, context: &'a Context) -> Self {
        Self { context: Some(context), ..self }
    }

    /// Whether the context has `account`. If so, a message about the result should not quote it.
    pub fn has_secrets(&self) -> bool {
        self.context.is_some_and(Context::has_secrets)
    }

    /// Appends the result to `out` as JSON Lines: each document ends in a newline. On error `out` is as it was.
    #[inline(always)]
    pub fn run(&mut self, out: &mut Vec<u8>) -> Result<(), Error> {
        self.program.print(&mut self.loaded, self.context, out)
    }

    /// Like [`run`](Self::run), with another runner's transform and settings. The record is not measured again.
    #[inline]
    pub fn run_with(&mut self, runner: &mut Runner, out: &mut Vec<u8>) -> Result<(), Error> {
        runner.program.print(&mut self.loaded.on(&mut runner.machine), runner.context.as_ref(), out)
    }
}

impl Program {
    pub(super) fn new(transform: Transform) -> Self {
        let (registers, general_registers) = Default::default();
        Self { transform, registers, general_registers, guard_failures: 0, streak: 0 }
    }

    #[inline(always)]
    fn print(
        &mut self,
        loaded: &mut Loaded<'_>,
        context: Option<&Context>,
        out: &mut Vec<u8>,
    ) -> Result<(), Error> {
        self.run(context, |attempt| {
            loaded.run(context.map(Context::document), out, |state| attempt.run(state))
        })
    }

    /// Makes one attempt with the fused program, and if need be another with the general one.
    #[inline(always)]
    pub(super) fn run<T>(
        &mut self,
        context: Option<&Context>,
        mut attempt: impl FnMut(Attempt<'_>) -> Result<T, Failure>,
    ) -> Result<T, Error> {
        let Self { transform, registers, streak, .. } = self;
        let result = if *streak > PATIENCE && *streak % PATIENCE != 0 {
            Err(Failure::Guard)
        } else {
            attempt(Attempt { compiled: &transform.0, is_general: false, registers })
        };
        *streak = if matches!(result, Err(Failure::Guard)) { *streak + 1 } else { 0 };
        result.or_else(|failure| self.recover(failure, context, attempt))
    }

    #[cold]
    fn recover<T>(
        &mut self,
        failure: Failure,
        context: Option<&Context>,
        mut attempt: impl FnMut(Attempt<'_>) -> Result<T, Failure>,
    ) -> Result<T, Error> {
        let has_secrets = context.is_some_and(Context::has_secrets);
        let Self { transform, general_registers: registers, guard_failures, .. } = self;
        let compiled = &transform.0;
        // There is no executable if the failure was a lack of memory to compile it.
        let report = |failure, executable: Option<&Executable>| {
            let Failure::Fault { fault, site } = failure else {
                unreachable!("the general program has no guards")
            };
            let span = executable.map(|executable| executable.span(site)).unwrap_or_default();
            let is_public = || memory::catch(|| compiled.is_public(span)).unwrap_or(false);
            let fault = if has_secrets && !is_public() { fault.redacted() } else { fault };
            let problem = Problem::new(span, fault.message());
            let problem = fault.help().into_iter().fold(problem, Problem::help);
            Error::Failed {
                kind: fault.kind(),
                diagnostic: problem.into_diagnostic(Severity::Error, &compiled.sources),
            }
        };
        if !matches!(failure, Failure::Guard) {
            return Err(report(failure, compiled.generated.get().map(|generated| &generated.executable)));
        }
        *guard_failures += 1;
        attempt(Attempt { compiled, is_general: true, registers })
            .map_err(|failure| report(failure, compiled.general.get()))
    }
}

pub(super) struct Attempt<'a> {
    pub compiled: &'a Compiled,
    pub is_general: bool,
    registers: &'a mut Registers,
}

impl Attempt<'_> {
    #[inline]
    pub fn run(self, state: &mut State) -> Status {
        let executable =
            if self.is_general { self.compiled.general() } else { &self.compiled.generated().executable };
        executable.run(state, self.registers)
    }
}
