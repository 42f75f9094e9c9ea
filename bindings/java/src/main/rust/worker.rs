//! A runner with the two buffers that Java fills and reads.

use std::mem;
use std::panic::{AssertUnwindSafe, catch_unwind};

use remold::{Context, PADDING, Runner, Transform};
use serde_json::{Value, json};

use crate::report;

/// The output's length in the low half, and flags above it. `remold.Worker` has the same constants.
pub type Status = i64;
/// The last view of the output is stale.
const MOVED: Status = 1 << 32;
/// There are failures to take.
const FAILED: Status = 1 << 33;

/// The longest array that every JVM can make.
pub const MOST_BYTES: usize = i32::MAX as usize - 8;

const CACHE_LINE_BYTES: usize = 64;

pub struct Worker {
    runner: Runner,
    context: Option<Context>,
    /// Java's view begins at `start`, on a cache line. [`PADDING`] follows it, so the runner need not copy a record.
    input: Vec<u8>,
    start: usize,
    output: Vec<u8>,
    /// The address and capacity of the output when Java last viewed it.
    viewed: (usize, usize),
    /// Each with its line in a batch, or 0 if it ended the call.
    failures: Vec<(usize, Value)>,
}

impl Worker {
    pub fn new(transform: &Transform) -> Self {
        let (context, input, output, viewed, failures) = Default::default();
        Self { runner: transform.runner(), context, input, start: 0, output, viewed, failures }
    }

    /// None if the system refuses the memory.
    pub fn renew_input(&mut self, capacity: usize) -> Option<*mut u8> {
        (self.input, self.start) = Default::default();
        let bytes = CACHE_LINE_BYTES + capacity + PADDING;
        self.input.try_reserve_exact(bytes).ok()?;
        self.input.resize(bytes, 0);
        self.start = self.input.as_ptr().addr().wrapping_neg() % CACHE_LINE_BYTES;
        Some(self.input.as_mut_ptr().wrapping_add(self.start))
    }

    pub fn view_output(&mut self) -> (*mut u8, usize) {
        self.viewed = (self.output.as_ptr().addr(), self.output.capacity());
        (self.output.as_mut_ptr(), self.output.capacity().min(MOST_BYTES))
    }

    pub fn take_failures(&mut self) -> Value {
        mem::take(&mut self.failures).into_iter().map(|failure| json!(failure)).collect()
    }

    /// Reads the context from the input. An empty one is none.
    pub fn set_context(&mut self, length: usize) -> Status {
        self.attempt(0, |this| {
            let json = &this.input[this.start..][..length];
            let context = (length > 0).then(|| Context::from_json(json)).transpose();
            this.context = context.map_err(|error| report::malformed_context(&error))?;
            this.runner.set_context(this.context.clone());
            Ok(())
        })
    }

    #[inline]
    pub fn run(&mut self, length: usize) -> Status {
        self.attempt(0, |Self { runner, input, start, output, .. }| {
            let result = runner.load(&input[*start..], 0..length).and_then(|mut record| record.run(output));
            output.pop();
            result.map_err(|error| report::failed(&error))
        })
    }

    /// Runs part of a batch, and appends to the first `kept` bytes of the output.
    pub fn run_lines(&mut self, length: usize, kept: usize) -> Status {
        self.attempt(kept, |Self { runner, input, start, output, failures, .. }| {
            let failed = runner.run_batch(&input[*start..][..length], output);
            failures.extend(failed.iter().map(|(line, error)| (*line, report::failed(error))));
            Ok(())
        })
    }

    /// The barrier that no panic crosses.
    #[inline]
    fn attempt(&mut self, kept: usize, body: impl FnOnce(&mut Self) -> Result<(), Value>) -> Status {
        self.output.truncate(kept);
        self.failures.clear();
        match catch_unwind(AssertUnwindSafe(|| body(self))) {
            Ok(Ok(())) if self.output.len() <= MOST_BYTES => {}
            Ok(Ok(())) => self.fail(report::plain("LIMIT", "the output is too large for a Java array")),
            Ok(Err(failure)) => self.fail(failure),
            Err(_) => {
                self.runner = self.runner.transform().runner();
                self.runner.set_context(self.context.clone());
                self.fail(report::plain("INTERNAL", "remold panicked, which is a bug"));
            }
        }
        let has_moved = self.viewed != (self.output.as_ptr().addr(), self.output.capacity());
        let flags = if has_moved { MOVED } else { 0 } | if self.failures.is_empty() { 0 } else { FAILED };
        self.output.len() as Status | flags
    }

    #[cold]
    fn fail(&mut self, failure: Value) {
        self.output.clear();
        self.failures = vec![(0, failure)];
    }
}
