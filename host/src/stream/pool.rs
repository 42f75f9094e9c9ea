//! Shares the batches of a source among any threads that join in, and gives their outcomes to a sink in order.
//!
//! There is no reading or writing thread. Each worker reads a batch, transforms it while it is in its core's cache,
//! and hands in the outcome; whoever hands in the one that is next in order enters it, and any that waited on it.
//! The outcomes are a fixed number, so a slow batch or a slow sink holds the others back.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ops::ControlFlow;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use std::{iter, mem, thread};

use remold::Runner;

use super::source::{Origin, Source};
use crate::failure::Failure;
use crate::input::{Batch, OnError, Position, Rejection, Rejections, Walked};
use crate::output::Encoder;

const OUTCOMES_PER_THREAD: usize = 4;
/// A batch that has made this much output, or of rejections, waits for its turn and enters what it has so far.
const SPILL_BYTES: usize = 2 << 20;
/// About what a rejection takes besides its reason.
const REJECTION_BYTES: usize = 512;

/// Breaks when the run is over.
pub type Flow = ControlFlow<Result<(), Failure>>;

/// How a run ended, unless a worker panicked.
pub type Ending = thread::Result<Result<(), Failure>>;

pub trait Sink {
    /// Takes a batch's outcome, whole or in parts. The rejections' positions are those in the input.
    fn enter(&mut self, input_name: &str, outcome: &mut Outcome) -> Flow;

    fn end(self, ending: Ending);
}

/// What became of one batch.
#[derive(Default)]
pub struct Outcome {
    pub output: Vec<u8>,
    /// Each with the length that the output had when it happened.
    pub rejections: Vec<(usize, Rejection)>,
    pub walked: Walked,
    pub defused: u64,
    rejected_bytes: usize,
}

pub struct Pool<S> {
    source: Mutex<Source>,
    queue: Mutex<Queue>,
    turn_changed: Condvar,
    /// With the position of the next batch in its input. Taken when the run ends.
    sink: Mutex<Option<(S, Position)>>,
    /// Set only while the queue is locked.
    is_over: AtomicBool,
    on_error: OnError,
}

struct Queue {
    /// The number of the batch to enter next.
    turn: u64,
    waiting: HashMap<u64, Finished>,
    spare: Vec<Outcome>,
}

/// A batch's outcome, or how the source ended.
type Finished = ControlFlow<Result<(), Failure>, (Origin, Outcome)>;

/// A batch that is being walked.
struct Underway<'a, S> {
    pool: &'a Pool<S>,
    number: u64,
    origin: Origin,
    outcome: RefCell<Outcome>,
}

impl<S: Sink> Pool<S> {
    /// `threads` is the most that will work at one time.
    pub fn new(source: Source, sink: S, on_error: OnError, threads: usize) -> Arc<Self> {
        let spare = iter::repeat_with(Outcome::default).take(threads * OUTCOMES_PER_THREAD).collect();
        Arc::new(Self {
            source: Mutex::new(source),
            queue: Mutex::new(Queue { turn: 0, waiting: HashMap::new(), spare }),
            turn_changed: Condvar::new(),
            sink: Mutex::new(Some((sink, Position::default()))),
            is_over: AtomicBool::new(false),
            on_error,
        })
    }

    /// Works on this thread until nothing is left, or until `goes_on`, which is told how long each batch took to
    /// transform, says no. One thread must stay to the end.
    pub fn work(
        &self,
        runner: impl FnOnce() -> Runner,
        mut encoder: Encoder,
        mut goes_on: impl FnMut(Duration) -> bool,
    ) {
        let worked = panic::catch_unwind(AssertUnwindSafe(|| {
            let (mut runner, mut batch) = (runner(), Batch::default());
            while self.take_batch(&mut runner, &mut encoder, &mut batch).is_some_and(&mut goes_on) {}
        }));
        if let Err(panic) = worked {
            self.end(Err(panic));
        }
    }

    fn take_batch(&self, runner: &mut Runner, encoder: &mut Encoder, batch: &mut Batch) -> Option<Duration> {
        let outcome = self.wait_until(|queue| !queue.spare.is_empty())?.spare.pop()?;
        let mut source = lock(&self.source);
        let (number, read) = source.read(batch)?;
        let exclusive = encoder.needs_order().then_some(source);
        let began = Instant::now();
        let finished = read.map_continue(|origin| {
            Underway { pool: self, number, origin, outcome: RefCell::new(outcome) }
                .walk(runner, encoder, batch)
        });
        let time = began.elapsed();
        drop(exclusive);
        self.hand_in(number, finished);
        Some(time)
    }

    /// Gives nothing once the run is over.
    fn wait_until(&self, condition: impl Fn(&Queue) -> bool) -> Option<MutexGuard<'_, Queue>> {
        let queue =
            self.turn_changed.wait_while(lock(&self.queue), |queue| !self.is_over() && !condition(queue));
        queue.ok().filter(|_| !self.is_over())
    }

    fn hand_in(&self, number: u64, finished: Finished) {
        let mut queue = lock(&self.queue);
        queue.waiting.insert(number, finished);
        loop {
            let turn = queue.turn;
            let Some(finished) = queue.waiting.remove(&turn) else { return };
            drop(queue);
            let (origin, mut outcome) = match finished {
                ControlFlow::Continue(batch) => batch,
                ControlFlow::Break(result) => return self.end(Ok(result)),
            };
            self.enter(&origin, &mut outcome);
            queue = lock(&self.queue);
            queue.turn += 1;
            queue.spare.push(outcome);
            self.turn_changed.notify_all();
        }
    }

    /// Only for the batch whose turn it is. Leaves the outcome empty.
    fn enter(&self, origin: &Origin, outcome: &mut Outcome) {
        let flow = lock(&self.sink).as_mut().filter(|_| !self.is_over()).map(|(sink, position)| {
            let before = if origin.is_first_batch { Position::default() } else { *position };
            *position = before + outcome.walked.distance;
            let unplaced = mem::take(&mut outcome.rejections).into_iter();
            outcome.rejections = unplaced.map(|(at, each)| (at, each.placed_after(before))).collect();
            sink.enter(&origin.name, outcome)
        });
        outcome.output.clear();
        *outcome = Outcome { output: mem::take(&mut outcome.output), ..Outcome::default() };
        if let Some(ControlFlow::Break(result)) = flow {
            self.end(Ok(result));
        }
    }

    /// Only the first ending reaches the sink.
    pub fn end(&self, ending: Ending) {
        // Taken first: workers that leave early must not be able to end the run as a success.
        let sink = lock(&self.sink).take();
        self.abandon();
        if let Some((sink, _)) = sink {
            sink.end(ending);
        }
    }

    /// Makes each worker leave after its record, without waiting for that. The sink is given no more.
    pub fn abandon(&self) {
        let _queue = lock(&self.queue);
        self.is_over.store(true, Ordering::Relaxed);
        self.turn_changed.notify_all();
    }

    fn is_over(&self) -> bool {
        self.is_over.load(Ordering::Relaxed)
    }
}

impl<S: Sink> Underway<'_, S> {
    fn walk(self, runner: &mut Runner, encoder: &mut Encoder, batch: &mut Batch) -> (Origin, Outcome) {
        let walked = batch.walk(self.pool.on_error, &mut &self, |buffer, record| {
            if !self.pool.is_over() {
                let mut outcome = self.outcome.borrow_mut();
                encoder.run(runner, buffer, record, &mut outcome.output)?;
                if outcome.output.len() >= SPILL_BYTES {
                    self.spill(&mut outcome);
                }
            }
            Ok(())
        });
        (self.origin, Outcome { walked, defused: encoder.take_defused(), ..self.outcome.into_inner() })
    }

    #[cold]
    fn spill(&self, outcome: &mut Outcome) {
        drop(self.pool.wait_until(|queue| queue.turn == self.number));
        self.pool.enter(&self.origin, outcome);
    }
}

impl<S: Sink> Rejections for &Underway<'_, S> {
    fn push(&mut self, rejection: Rejection) {
        let outcome = &mut *self.outcome.borrow_mut();
        outcome.rejected_bytes += REJECTION_BYTES + rejection.reason().len();
        outcome.rejections.push((outcome.output.len(), rejection));
        if outcome.rejected_bytes >= SPILL_BYTES {
            self.spill(outcome);
        }
    }
}

/// A panic ends the run by itself, so a poisoned lock needs no handling of its own.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
