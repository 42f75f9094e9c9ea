//! Transforms a body of many records while it arrives.
//!
//! The status waits for the first line of output, so a body that is unusable from its start gets a plain error. After
//! that, every failure is a line in its place, and one that ends the stream says `"fatal": true`.

use std::cell::RefCell;
use std::convert::Infallible;
use std::mem;
use std::sync::Arc;
use std::time::Instant;

use axum::body::{Body, Bytes, HttpBody};
use axum::http::header;
use axum::response::{IntoResponse, Response};
use futures_util::{StreamExt, stream};
use remold::{Context, Runner};
use tokio::runtime::Handle;
use tokio::sync::Semaphore;
use tokio::sync::mpsc::{self, UnboundedSender};
use tokio::task::spawn_blocking;

use super::body::{self, Patience, Unpacked};
use super::metrics::Series;
use super::version::Version;
use super::{Problem, Server};
use crate::input::{self, Batch, OnError, Position, Reader, Rejection, Rejections};

/// Output that may wait for the client. Many clients read nothing until they have sent everything.
const BACKLOG_BYTES: usize = 16 << 20;
const PIECE_BYTES: usize = 256 << 10;
/// What a waiting piece costs besides its bytes.
const PIECE_OVERHEAD_BYTES: usize = 128;

pub async fn transform(
    server: &Server,
    version: &Arc<Version>,
    context: Option<Context>,
    body: Body,
    is_gzip: bool,
    input: input::Options,
) -> Result<Response, Problem> {
    let (options, began) = (&server.options, Instant::now());
    let (limit, record_limit) = (options.max_stream_size, options.max_body_size);
    if !is_gzip && body.size_hint().lower() > limit as u64 {
        return Err(Problem::too_large(limit));
    }
    let (slot, patience) = (server.take_slot()?, Patience::ForEachPiece(options.idle_timeout));
    let (sender, mut pieces) = mpsc::unbounded_channel();
    let (version, series) = (Arc::clone(version), version.series.clone());
    let job = spawn_blocking(move || {
        let bytes = Unpacked::new(body, is_gzip, limit, patience);
        let problem = Arc::clone(&bytes.problem);
        let reader = Reader::of_stream("the body", bytes, &input, record_limit);
        let output = RefCell::new(Output::new(sender, version.series.clone()));
        pump(reader, version.runner(context), &output);
        (output.into_inner().fatal.or_else(|| problem.get().cloned()), slot)
    });
    let content_type = [(header::CONTENT_TYPE, "application/x-ndjson")];
    let Some(first) = pieces.recv().await else {
        if let (Some(problem), _) = job.await? {
            return Err(problem);
        }
        series.seconds.observe(began.elapsed().as_secs_f64());
        return Ok((content_type, Body::empty()).into_response());
    };
    // The job's result holds the slot, so the backlog counts against it.
    let last = async move {
        let mut line = Vec::new();
        if let Some(problem) = job.await.map_or_else(|panic| Some(panic.into()), |(problem, _)| problem) {
            series.errors.inc();
            problem.with("fatal", true).write_line(&mut line);
        }
        series.seconds.observe(began.elapsed().as_secs_f64());
        Bytes::from(line)
    };
    let middle = stream::poll_fn(move |task| pieces.poll_recv(task));
    let all = stream::iter([first]).chain(middle).chain(stream::once(last));
    Ok((content_type, Body::from_stream(all.map(Ok::<_, Infallible>))).into_response())
}

fn pump(mut reader: Reader, mut runner: Runner, mut output: &RefCell<Output>) {
    let (mut batch, shared) = (Batch::default(), output);
    // The body keeps its own account of a failure to read.
    while !shared.borrow().has_ended() && matches!(reader.read(&mut batch), Ok(true)) {
        let walked = batch.walk(OnError::Skip, &mut output, |buffer, range| {
            let (mut record, mut output) = (runner.load(buffer, range)?, shared.borrow_mut());
            if !output.has_ended() {
                record.run(&mut output.lines)?;
                output.records += 1;
                output.send_from(PIECE_BYTES);
            }
            Ok(())
        });
        let mut output = shared.borrow_mut();
        output.position = output.position + walked.distance;
        output.send_from(0);
    }
}

struct Output {
    lines: Vec<u8>,
    /// Not yet counted in the series.
    records: u64,
    series: Series,
    /// Of the batch in the body.
    position: Position,
    fatal: Option<Problem>,
    backlog: Arc<Semaphore>,
    sender: UnboundedSender<Bytes>,
}

impl Output {
    fn new(sender: UnboundedSender<Bytes>, series: Series) -> Self {
        let backlog = Arc::new(Semaphore::new(BACKLOG_BYTES));
        Self {
            lines: Vec::new(),
            records: 0,
            series,
            position: Position::default(),
            fatal: None,
            backlog,
            sender,
        }
    }

    fn has_ended(&self) -> bool {
        self.fatal.is_some() || self.sender.is_closed()
    }

    /// Sends the lines if they are at least `size` bytes, waiting for room in the backlog.
    fn send_from(&mut self, size: usize) {
        if self.lines.len() < size {
            return;
        }
        self.series.records.inc_by(mem::take(&mut self.records));
        if self.lines.is_empty() {
            return;
        }
        let next = Vec::with_capacity(self.lines.len().min(PIECE_BYTES));
        let piece = mem::replace(&mut self.lines, next);
        let cost = (piece.capacity() + PIECE_OVERHEAD_BYTES).min(BACKLOG_BYTES) as u32;
        let room = Handle::current().block_on(Arc::clone(&self.backlog).acquire_many_owned(cost));
        // If the client has gone, `has_ended` tells.
        let _ = self.sender.send(body::holding(piece, room.expect("the backlog is never closed")));
    }
}

impl Rejections for &RefCell<Output> {
    fn push(&mut self, rejection: Rejection) {
        let output = &mut *self.borrow_mut();
        let is_fatal = rejection.is_fatal;
        let problem = Problem::from(rejection.placed_after(output.position));
        if is_fatal {
            output.fatal = Some(problem);
        } else {
            output.series.errors.inc();
            problem.write_line(&mut output.lines);
            output.send_from(PIECE_BYTES);
        }
    }
}
