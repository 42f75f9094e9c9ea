//! Turns the outcomes of a stream's batches into the lines of its response, and bounds those that wait to be sent.

use std::mem;
use std::ops::ControlFlow;
use std::sync::{Arc, OnceLock};

use axum::body::Bytes;
use tokio::runtime::Handle;
use tokio::sync::Semaphore;
use tokio::sync::mpsc::{self, UnboundedReceiver, UnboundedSender};

use super::metrics::Series;
use super::{Problem, body};
use crate::stream::{Ending, Flow, Outcome, Sink};

/// Output that may wait for the client. Many clients read nothing until they have sent everything.
const BACKLOG_BYTES: usize = 16 << 20;
const PIECE_BYTES: usize = 256 << 10;
/// What a waiting piece costs besides its bytes.
const PIECE_OVERHEAD_BYTES: usize = 128;

/// Some of the response, or why there is no more.
pub type Piece = Result<Bytes, Problem>;

pub struct Lines {
    unsent: Vec<u8>,
    backlog: Arc<Semaphore>,
    /// Sending fails only when the client has gone, which stops the pool.
    sender: UnboundedSender<Piece>,
    series: Series,
    /// The body's own account of a failure to read it, which has the right status.
    unreadable: Arc<OnceLock<Problem>>,
}

impl Lines {
    pub fn new(series: Series, unreadable: Arc<OnceLock<Problem>>) -> (Self, UnboundedReceiver<Piece>) {
        let (sender, pieces) = mpsc::unbounded_channel();
        let backlog = Arc::new(Semaphore::new(BACKLOG_BYTES));
        (Self { unsent: Vec::new(), backlog, sender, series, unreadable }, pieces)
    }

    fn write(&mut self, lines: &[u8]) {
        for part in lines.chunks(PIECE_BYTES) {
            self.unsent.extend_from_slice(part);
            if self.unsent.len() >= PIECE_BYTES {
                self.send();
            }
        }
    }

    /// Waits for room in the backlog.
    fn send(&mut self) {
        if self.unsent.is_empty() {
            return;
        }
        let mut piece = mem::take(&mut self.unsent);
        piece.shrink_to_fit();
        let room = Arc::clone(&self.backlog).acquire_many_owned((piece.len() + PIECE_OVERHEAD_BYTES) as u32);
        let room = Handle::current().block_on(room).expect("the backlog is never closed");
        let _ = self.sender.send(Ok(body::holding(piece, room)));
    }
}

impl Sink for Lines {
    fn enter(&mut self, _: &str, outcome: &mut Outcome) -> Flow {
        self.series.records.inc_by(outcome.walked.accepted);
        let mut written = 0;
        for (place, rejection) in outcome.rejections.drain(..) {
            self.write(&outcome.output[mem::replace(&mut written, place)..place]);
            if rejection.is_fatal {
                self.send();
                let _ = self.sender.send(Err(rejection.into()));
                return ControlFlow::Break(Ok(()));
            }
            self.series.errors.inc();
            self.write(&Problem::from(rejection).into_line());
        }
        self.write(&outcome.output[written..]);
        self.send();
        // A pool has many outcomes, and each would keep the room of the largest result that it ever held.
        outcome.output.clear();
        outcome.output.shrink_to(PIECE_BYTES);
        if self.sender.is_closed() { ControlFlow::Break(Ok(())) } else { ControlFlow::Continue(()) }
    }

    fn end(self, ending: Ending) {
        let problem = match ending {
            Ok(Ok(())) => return,
            Ok(Err(failure)) => {
                self.unreadable.get().cloned().unwrap_or_else(|| Problem::of_failure(&failure))
            }
            Err(_) => Problem::bug(),
        };
        let _ = self.sender.send(Err(problem));
    }
}

#[cfg(test)]
mod tests {
    use std::io;

    use super::*;
    use crate::failure::Failure;
    use crate::serve::metrics::Metrics;

    #[test]
    fn a_failure_that_is_not_the_bodys_is_told_too() {
        let (lines, mut pieces) = Lines::new(Metrics::new().series("t"), Arc::default());
        lines.end(Ok(Err(Failure::unreadable("the body", &io::ErrorKind::OutOfMemory.into()))));
        let line = String::from_utf8(pieces.try_recv().unwrap().unwrap_err().into_line()).unwrap();
        assert!(line.contains("out of memory") && line.contains("500"), "{line}");
    }
}
