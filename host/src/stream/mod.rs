//! Runs a transform over inputs on many threads, in bounded memory, with the results in input order.
//!
//! There is no reading or writing thread. Each worker reads a batch, transforms it while it is in its core's cache,
//! and hands in the result; whoever hands in the result that is next in order writes it, and any that waited on it.
//! The results are a fixed pool, so a slow batch or a slow reader of the output holds the others back.

mod ledger;
mod source;

use std::collections::HashMap;
use std::io::Write;
use std::ops::ControlFlow;
use std::panic::{self, AssertUnwindSafe};
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;

use crate::failure::Failure;
use crate::input::{self, Batch, Input, OnError, Rejection, Walked};
use crate::output::Encoder;
use crate::report::Message;
use crate::spec::Program;
pub use ledger::{Ledger, Totals};
use source::{Origin, Source};

const RESULTS_PER_THREAD: usize = 4;
/// A batch that has made this much output waits for its turn and writes it, however much the spec amplifies.
const SPILL_BYTES: usize = 2 << 20;

pub struct Job {
    pub program: Program,
    pub inputs: Vec<Input>,
    pub options: input::Options,
    pub encoder: Encoder,
    pub on_error: OnError,
    pub threads: usize,
}

/// What became of one batch.
#[derive(Default)]
struct Outcome {
    origin: Option<Origin>,
    output: Vec<u8>,
    rejections: Vec<Rejection>,
    walked: Walked,
    defused: u64,
    /// Set in place of the rest when there was no batch to read.
    end: Option<Result<(), Failure>>,
}

struct Queue {
    /// The number of the batch to write next.
    turn: u64,
    waiting: HashMap<u64, Outcome>,
    spare: Vec<Outcome>,
    is_over: bool,
}

type Ending<W> = thread::Result<Result<Ledger<W>, Failure>>;

struct Shared<W> {
    source: Mutex<Source>,
    queue: Mutex<Queue>,
    turn_changed: Condvar,
    /// Taken when the run is over.
    ledger: Mutex<Option<Ledger<W>>>,
    ending: Sender<Ending<W>>,
    on_error: OnError,
}

/// Returns as soon as the outcome is known, without waiting for a worker that is blocked on a silent pipe.
pub fn run<W: Write + Send + 'static>(mut job: Job, mut ledger: Ledger<W>) -> Result<Ledger<W>, Failure> {
    if let ControlFlow::Break(result) = ledger.write(&job.encoder.begin(job.program.transform.columns())) {
        return result.map(|()| ledger);
    }
    ledger.totals.defused = job.encoder.take_defused();
    let spare = std::iter::repeat_with(Outcome::default).take(job.threads * RESULTS_PER_THREAD).collect();
    let (ending, ended) = mpsc::channel();
    let shared = Arc::new(Shared {
        source: Mutex::new(Source::new(job.inputs, job.options, job.program.limits.record_bytes)),
        queue: Mutex::new(Queue { turn: 0, waiting: HashMap::new(), spare, is_over: false }),
        turn_changed: Condvar::new(),
        ledger: Mutex::new(Some(ledger)),
        ending,
        on_error: job.on_error,
    });
    for _ in 0..job.threads {
        let (worker, program, encoder) = (Arc::clone(&shared), job.program.clone(), job.encoder.clone());
        let spawned = thread::Builder::new().spawn(move || {
            if let Err(panic) = panic::catch_unwind(AssertUnwindSafe(|| worker.work(&program, encoder))) {
                lock(&worker.ledger).take();
                worker.end(Err(panic));
            }
        });
        if let Err(error) = spawned {
            lock(&shared.ledger).take();
            let message = Message::error(format!("cannot start a thread: {error}")).help("lower `--threads`");
            shared.end(Ok(Err(Failure::usage(message))));
            break;
        }
    }
    ended.recv().expect("this thread holds a sender").unwrap_or_else(|panic| panic::resume_unwind(panic))
}

impl<W: Write> Shared<W> {
    fn work(&self, program: &Program, mut encoder: Encoder) {
        let (mut runner, mut batch) = (program.runner(), Batch::default());
        while let Some(mut outcome) =
            self.wait_until(|queue| !queue.spare.is_empty()).and_then(|mut queue| queue.spare.pop())
        {
            let mut source = lock(&self.source);
            let Some((number, read)) = source.read(&mut batch) else { return };
            let exclusive = encoder.needs_order().then_some(source);
            match read {
                ControlFlow::Break(end) => outcome.end = Some(end),
                ControlFlow::Continue(origin) => {
                    let output = &mut outcome.output;
                    outcome.walked = batch.walk(self.on_error, &mut outcome.rejections, |buffer, record| {
                        encoder.run(&mut runner, buffer, record, output)?;
                        if output.len() >= SPILL_BYTES {
                            self.spill(number, output);
                        }
                        Ok(())
                    });
                    (outcome.origin, outcome.defused) = (Some(origin), encoder.take_defused());
                }
            }
            drop(exclusive);
            self.hand_in(number, outcome);
        }
    }

    /// Gives nothing once the run is over.
    fn wait_until(&self, condition: impl Fn(&Queue) -> bool) -> Option<MutexGuard<'_, Queue>> {
        let queue =
            self.turn_changed.wait_while(lock(&self.queue), |queue| !queue.is_over && !condition(queue));
        queue.ok().filter(|queue| !queue.is_over)
    }

    #[cold]
    fn spill(&self, number: u64, output: &mut Vec<u8>) {
        drop(self.wait_until(|queue| queue.turn == number));
        self.enter(|ledger| ledger.write(output));
        output.clear();
    }

    fn hand_in(&self, number: u64, outcome: Outcome) {
        let mut queue = lock(&self.queue);
        queue.waiting.insert(number, outcome);
        loop {
            let turn = queue.turn;
            let Some(mut outcome) = queue.waiting.remove(&turn) else { return };
            drop(queue);
            self.enter(|ledger| ledger.enter(&mut outcome, self.on_error));
            queue = lock(&self.queue);
            queue.turn += 1;
            queue.spare.push(outcome);
            self.turn_changed.notify_all();
        }
    }

    fn enter(&self, entry: impl FnOnce(&mut Ledger<W>) -> ControlFlow<Result<(), Failure>>) {
        let mut slot = lock(&self.ledger);
        if let Some(ControlFlow::Break(result)) = slot.as_mut().map(entry)
            && let Some(ledger) = slot.take()
        {
            self.end(Ok(result.map(|()| ledger)));
        }
    }

    fn end(&self, ending: Ending<W>) {
        lock(&self.queue).is_over = true;
        self.turn_changed.notify_all();
        // Only the first ending is received.
        let _ = self.ending.send(ending);
    }
}

/// A panic ends the run by itself, so a poisoned lock needs no handling of its own.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
