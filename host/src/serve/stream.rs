//! Transforms a body of many records while it arrives.
//!
//! The status waits for the first line of output, so a body that is unusable from its start gets a plain error. After
//! that, every failure is a line in its place, and one that ends the stream says `"fatal": true`.
//!
//! The job's own thread stays to the end. While it is the bottleneck it calls in helpers, of which the whole server
//! has few. Each leaves after a short shift, so that no stream keeps them from the others.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::body::{Body, Bytes, HttpBody};
use axum::http::header;
use axum::response::{IntoResponse, Response};
use futures_util::{StreamExt, stream};
use remold::Context;
use tokio::sync::mpsc::UnboundedReceiver;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::task::{JoinHandle, spawn_blocking};
use tokio::time::sleep;

use super::body::{Patience, Unpacked};
use super::lines::{Lines, Piece};
use super::version::Version;
use super::{Problem, Server};
use crate::input::{self, OnError, Reader};
use crate::output::Encoder;
use crate::stream::{Pool, Source};

/// One connection cannot feed more.
const MAX_THREADS: usize = 4;
/// Work that a stream does alone, since a helper takes a while to start.
const SOLO: Duration = Duration::from_millis(2);
const SHIFT: Duration = Duration::from_millis(100);
/// After a piece this large, more are likely. Letting them gather saves a wake-up and a write for each.
const BULK_BYTES: usize = 16 << 10;
const GATHERING: Duration = Duration::from_millis(1);

/// What the threads of one stream share.
struct Work {
    pool: Arc<Pool<Lines>>,
    version: Arc<Version>,
    context: Option<Context>,
}

/// The response's side of a stream. Dropping it stops the work.
struct Results {
    work: Arc<Work>,
    pieces: UnboundedReceiver<Piece>,
    /// Its result is its slot, so results that wait for the client count against that.
    job: JoinHandle<OwnedSemaphorePermit>,
    is_bulk: bool,
    /// Set once the status is 200. Until then the caller times the request.
    began: Option<Instant>,
}

pub async fn transform(
    server: &Server,
    version: &Arc<Version>,
    context: Option<Context>,
    body: Body,
    is_gzip: bool,
    input: &input::Options,
) -> Result<Response, Problem> {
    let (options, began) = (&server.options, Instant::now());
    if !is_gzip && body.size_hint().lower() > options.max_stream_size as u64 {
        return Err(Problem::too_large(options.max_stream_size));
    }
    let (slot, helpers) = (server.take_slot()?, Arc::clone(&server.helpers));
    let patience = Patience::ForEachPiece(options.idle_timeout);
    let bytes = Unpacked::new(body, is_gzip, options.max_stream_size, patience);
    let (lines, pieces) = Lines::new(version.series.clone(), Arc::clone(&bytes.problem));
    let source = Source::of_reader(Reader::of_stream("the body", bytes, input, options.max_body_size));
    let pool = Pool::new(source, lines, OnError::Skip, MAX_THREADS);
    let work = Arc::new(Work { pool, version: Arc::clone(version), context });
    let own = Arc::clone(&work);
    let job = spawn_blocking(move || {
        own.lead(&helpers);
        slot
    });
    let mut results = Results { work, pieces, job, is_bulk: false, began: None };
    let first = results.pieces.recv().await.transpose();
    if first.is_err() {
        results.release_slot().await;
    }
    let first = first?;
    results.began = Some(began);
    let rest = stream::unfold(results, Results::next);
    let body = Body::from_stream(stream::iter(first).chain(rest).map(Ok::<_, Infallible>));
    Ok(([(header::CONTENT_TYPE, "application/x-ndjson")], body).into_response())
}

impl Work {
    fn join(&self, goes_on: impl FnMut(Duration) -> bool) {
        self.pool.work(|| self.version.runner(self.context.clone()), Encoder::default(), goes_on);
    }

    fn lead(self: &Arc<Self>, helpers: &Arc<Semaphore>) {
        let places = Arc::new(Semaphore::new(MAX_THREADS - 1));
        let (mut since, mut busy) = (Instant::now(), Duration::ZERO);
        self.join(|time| {
            busy += time;
            if busy < SOLO {
                return true;
            }
            if busy > since.elapsed() / 2
                && let Ok(place) = Arc::clone(&places).try_acquire_owned()
                && let Ok(helper) = Arc::clone(helpers).try_acquire_owned()
            {
                let (work, end) = (Arc::clone(self), Instant::now() + SHIFT);
                spawn_blocking(move || {
                    work.join(|_| Instant::now() < end);
                    drop((place, helper));
                });
            }
            (since, busy) = (Instant::now(), Duration::ZERO);
            true
        });
    }
}

impl Results {
    async fn next(mut self) -> Option<(Bytes, Self)> {
        if self.is_bulk && self.pieces.is_empty() && !self.pieces.is_closed() {
            sleep(GATHERING).await;
        }
        let lines = match self.pieces.recv().await {
            Some(Ok(lines)) => lines,
            Some(Err(problem)) => {
                self.work.version.series.errors.inc();
                problem.with("fatal", true).into_line().into()
            }
            None => {
                self.release_slot().await;
                return None;
            }
        };
        self.is_bulk = lines.len() >= BULK_BYTES;
        Some((lines, self))
    }

    /// Before the response ends, since the client's next request may need it.
    async fn release_slot(&mut self) {
        drop((&mut self.job).await);
    }
}

impl Drop for Results {
    fn drop(&mut self) {
        self.work.pool.abandon();
        if let Some(began) = self.began {
            self.work.version.series.seconds.observe(began.elapsed().as_secs_f64());
        }
    }
}
