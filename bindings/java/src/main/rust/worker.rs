//! A runner with the two buffers that Java fills and reads.

use std::mem;
use std::panic::{AssertUnwindSafe, catch_unwind};

use remold::{Context, PADDING, Runner, Transform, TreeError};
use serde_json::{Value, json};

use crate::flat::Flat;
use crate::recipe::{Keys, Recipe};
use crate::report;
use crate::tree::{Names, Objects};

/// The output's length in the low half, and flags above it. `remold.Worker` has the same constants.
pub type Status = i64;
/// The last view of the output is stale.
const MOVED: Status = 1 << 32;
/// There are failures to take.
const FAILED: Status = 1 << 33;
/// The copy of a tree lacks a part that the program reads.
const UNWRITTEN: Status = 1 << 34;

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
    keys: Keys,
    names: Names,
    /// The strings of a tree, in UTF-8.
    text: Vec<u8>,
}

impl Worker {
    pub fn new(transform: &Transform) -> Self {
        let (context, input, output, viewed, failures, keys, names, text) = Default::default();
        Self {
            runner: transform.runner(),
            context,
            input,
            start: 0,
            output,
            viewed,
            failures,
            keys,
            names,
            text,
        }
    }

    pub fn transform(&self) -> &Transform {
        self.runner.transform()
    }

    /// What the program usually reads, or else what it can.
    pub fn demand(&mut self, is_usual: bool) -> Value {
        let transform = self.runner.transform();
        self.names.describe(&if is_usual { transform.usually_reads() } else { transform.reads() })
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
            // PERF: `and_then` would move the record through memory in pieces, and reading it back stalls.
            match runner.load(&input[*start..], 0..length) {
                Ok(ref mut record) => record.run(output).map_err(|error| report::failed(&error))?,
                Err(ref error) => return Err(report::failed(error)),
            }
            output.pop();
            Ok(())
        })
    }

    /// Runs part of a batch, and appends to the first `kept` bytes of the output.
    pub fn run_lines(&mut self, length: usize, kept: usize) -> Status {
        self.attempt(kept, |Self { runner, input, start, output, failures, .. }| {
            // With blank text after it, the last record is not copied either.
            let lines = &mut input[*start..][..length + PADDING];
            lines[length..].fill(b' ');
            lines[length] = b'\n';
            let failed = runner.run_batch(lines, output);
            failures.extend(failed.iter().map(|(line, error)| (*line, report::failed(error))));
            Ok(())
        })
    }

    /// Runs on a copy of Java's objects, and leaves a recipe for the results. Java has the first `known` keys.
    pub fn run_tree(&mut self, length: usize, entries: usize, known: usize, is_shape_only: bool) -> Status {
        let mut flag = 0;
        let status = self.attempt(0, |Self { runner, input, start, output, keys, names, text, .. }| {
            let refused = || report::plain("LIMIT", "the system refuses memory for the record");
            keys.truncate(known);
            let flat = Flat::new(&mut input[*start..][..length], entries, text).ok_or_else(refused)?;
            let tree = Objects { flat, names, recipe: Recipe::new(output, keys, entries).into() };
            let (root, guard_failures) = (&tree.flat.entries[0], runner.guard_failures());
            match runner.run_tree(&tree, root, |document| tree.recipe.borrow_mut().document(document)) {
                // The general program, and the wording of an error, may look at strings and numbers.
                outcome
                    if is_shape_only && (outcome.is_err() || runner.guard_failures() != guard_failures) =>
                {
                    flag = UNWRITTEN;
                }
                Ok(()) if tree.recipe.borrow().is_short => return Err(refused()),
                Ok(()) => {}
                Err(TreeError::Input { .. } | TreeError::Output(_)) => flag = UNWRITTEN,
                Err(TreeError::Run(error)) => return Err(report::failed(&error)),
                Err(TreeError::Limit(message)) => return Err(report::plain("LIMIT", &message)),
            }
            Ok(())
        });
        status | flag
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
