//! Accepts connections, bounds their number and their silences, and drains them on a signal.

use std::convert::Infallible;
use std::io;
use std::net::SocketAddr;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use axum::http::Request;
use axum::response::Response;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use serde_json::json;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{Semaphore, watch};
use tokio::time::{sleep, timeout};

use super::log;
use super::loops::Loops;
use super::wire::Wire;
use crate::failure::Failure;
use crate::report::Message;

/// Connections past the limit that may be open at once to hear 503. Further ones wait in the system's queue.
const SURPLUS: u32 = 64;
/// For a surplus connection's request, and for a client to notice a close.
const MOMENT: Duration = Duration::from_secs(1);
const HEAD_BYTES: usize = 64 << 10;
/// Bounds each read and each write. Reads grow to it only while they are filled, and each costs a stream a wake-up.
const BUFFER_BYTES: usize = 1 << 20;

/// What answers the requests.
pub trait Site: Send + Sync + 'static {
    /// `is_surplus` tells that the connection is past the limit.
    fn answer(&self, request: Request<Incoming>, is_surplus: bool) -> impl Future<Output = Response> + Send;
}

pub struct Bounds {
    pub max_connections: u16,
    pub idle_timeout: Duration,
    pub drain_timeout: Duration,
}

/// Turns true on SIGTERM or SIGINT.
pub fn watch_signals() -> Result<watch::Receiver<bool>, Failure> {
    let (stop, stopping) = watch::channel(false);
    let handled = ctrlc::set_handler(move || {
        stop.send_replace(true);
    });
    handled.map_err(|error| Failure::usage(Message::error(format!("cannot handle signals: {error}"))))?;
    Ok(stopping)
}

pub async fn listen(address: SocketAddr) -> Result<TcpListener, Failure> {
    let refusal = |error: io::Error| {
        let message = Message::error(format!("cannot listen on {address}: {error}"));
        Failure::usage(message.help("`--listen` sets the address and the port"))
    };
    let listener = TcpListener::bind(address).await.map_err(refusal)?;
    let url = format!("http://{}", listener.local_addr().map_err(refusal)?);
    log::write("info", "listening", json!({"url": url}));
    Ok(listener)
}

pub async fn serve(
    listener: TcpListener,
    loops: &Loops,
    site: impl Site,
    bounds: Bounds,
    mut stopping: watch::Receiver<bool>,
) {
    let (site, most) = (Arc::new(site), u32::from(bounds.max_connections));
    let [open, admitted] = [most + SURPLUS, most].map(|count| Arc::new(Semaphore::new(count as usize)));
    loop {
        let next = async { (Arc::clone(&open).acquire_owned().await, listener.accept().await) };
        let (place, accepted) = tokio::select! {
            next = next => next,
            _ = stopping.changed() => break,
        };
        match accepted.and_then(|(socket, _)| socket.into_std()) {
            Ok(socket) => {
                let admission = Arc::clone(&admitted).try_acquire_owned();
                let (site, stopping, patience) = (Arc::clone(&site), stopping.clone(), bounds.idle_timeout);
                loops.deal(async move {
                    converse(socket, &*site, admission.is_err(), patience, stopping).await;
                    drop((admission, place));
                });
            }
            // Most likely there are no file descriptors left, until some connection ends.
            Err(error) => {
                log::write("error", "accept failed", json!({"error": error.to_string()}));
                sleep(MOMENT / 20).await;
            }
        }
    }
    drop(listener);
    log::write("info", "draining", json!({}));
    let is_drained = timeout(bounds.drain_timeout, open.acquire_many(most + SURPLUS)).await.is_ok();
    log::write("info", "stopped", json!({"drained": is_drained}));
}

async fn converse(
    socket: std::net::TcpStream,
    site: &impl Site,
    is_surplus: bool,
    patience: Duration,
    mut stopping: watch::Receiver<bool>,
) {
    // An error here or below is this client's alone, and there is no way left to tell it.
    let Ok(mut socket) = TcpStream::from_std(socket) else { return };
    let _ = socket.set_nodelay(true);
    {
        let wire = Wire::new(&mut socket, patience);
        let service =
            service_fn(|request| async move { Ok::<_, Infallible>(site.answer(request, is_surplus).await) });
        let mut connection = pin!(
            http1::Builder::new()
                .timer(TokioTimer::new())
                .header_read_timeout(if is_surplus { MOMENT } else { patience })
                .keep_alive(!is_surplus)
                .half_close(true)
                .max_header_size(HEAD_BYTES)
                .max_buf_size(BUFFER_BYTES)
                .serve_connection(TokioIo::new(&wire), service)
        );
        let ended = tokio::select! {
            biased;
            ended = wire.drive(connection.as_mut()) => ended,
            _ = stopping.changed() => {
                connection.as_mut().graceful_shutdown();
                wire.drive(connection).await
            }
        };
        // Requests before a faulty one are still owed their answers.
        let Ok(ended) = ended else { return };
        if wire.flush().await.is_err() || ended.is_err() {
            return;
        }
    }
    let _ = timeout(MOMENT, discard_input(&socket)).await;
}

/// Closing with input unread resets the connection, which can cost the client an early answer such as 413.
async fn discard_input(socket: &TcpStream) -> io::Result<()> {
    let mut scrap = vec![0; 16 << 10];
    loop {
        socket.readable().await?;
        match socket.try_read(&mut scrap) {
            Ok(0) => return Ok(()),
            Err(error) if error.kind() != io::ErrorKind::WouldBlock => return Err(error),
            _ => tokio::task::yield_now().await,
        }
    }
}
