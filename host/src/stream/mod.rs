//! Runs a transform over inputs on many threads, in bounded memory, with the results in input order.
//!
//! The [`Pool`] does that for any [`Sink`]. [`run`] is the command line's use of it, and the server has another.

mod ledger;
mod pool;
mod source;

use std::io::Write;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::mpsc::{self, Sender};
use std::{panic, thread};

use crate::failure::Failure;
use crate::input::{self, Input, OnError};
use crate::output::Encoder;
use crate::report::Message;
use crate::spec::Program;
pub use ledger::{Ledger, Totals};
pub use pool::{Ending, Flow, Outcome, Pool, Sink};
pub use source::Source;

pub struct Job {
    pub program: Program,
    pub inputs: Vec<Input>,
    pub options: input::Options,
    pub encoder: Encoder,
    pub on_error: OnError,
    pub threads: usize,
}

/// A ledger that goes back to the thread that lent it.
struct Lent<W> {
    ledger: Ledger<W>,
    on_error: OnError,
    owner: Sender<(Ledger<W>, Ending)>,
}

impl<W: Write> Sink for Lent<W> {
    fn enter(&mut self, input_name: &str, outcome: &mut Outcome) -> Flow {
        self.ledger.enter(input_name, outcome, self.on_error)
    }

    fn end(self, ending: Ending) {
        let _ = self.owner.send((self.ledger, ending));
    }
}

/// Returns as soon as the outcome is known, without waiting for a worker that is blocked on a silent pipe.
pub fn run<W: Write + Send + 'static>(mut job: Job, mut ledger: Ledger<W>) -> Result<Ledger<W>, Failure> {
    if let ControlFlow::Break(result) = ledger.write(&job.encoder.begin(job.program.transform.columns())) {
        return result.map(|()| ledger);
    }
    ledger.totals.defused = job.encoder.take_defused();
    let (owner, returned) = mpsc::channel();
    let source = Source::new(job.inputs, job.options, job.program.limits.record_bytes);
    let sink = Lent { ledger, on_error: job.on_error, owner };
    let pool = Pool::new(source, sink, job.on_error, job.threads);
    for _ in 0..job.threads {
        let (shared, program, encoder) = (Arc::clone(&pool), job.program.clone(), job.encoder.clone());
        let work = move || shared.work(|| program.runner(), encoder, |_| true);
        if let Err(error) = thread::Builder::new().spawn(work) {
            let message = Message::error(format!("cannot start a thread: {error}")).help("lower `--threads`");
            pool.end(Ok(Err(Failure::usage(message))));
            break;
        }
    }
    let (ledger, ending) = returned.recv().expect("the pool keeps its sink until it ends");
    ending.unwrap_or_else(|panic| panic::resume_unwind(panic)).map(|()| ledger)
}
