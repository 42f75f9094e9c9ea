//! Accepts connections, bounds their number and their silences, and drains them on a signal.

use std::convert::Infallible;
use std::io;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use serde_json::json;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{Semaphore, watch};
use tokio::time::{sleep, timeout};
use tokio_io_timeout::TimeoutWriter;

use super::routes::Routes;
use super::{Server, log};
use crate::failure::Failure;
use crate::report::Message;

/// Connections past the limit that may be open at once to hear 503. Further ones wait in the system's queue.
const SURPLUS: u32 = 64;
/// For a surplus connection's request, and for a client to notice a close.
const MOMENT: Duration = Duration::from_secs(1);
/// Bounds a request's head, and each read.
const BUFFER_BYTES: usize = 256 << 10;

pub async fn serve(server: Arc<Server>) -> Result<(), Failure> {
    let options = &server.options;
    let refusal = |error: io::Error| {
        let message = Message::error(format!("cannot listen on {}: {error}", options.listen));
        Failure::usage(message.help("`--listen` sets the address and the port"))
    };
    let (stop, mut stopping) = watch::channel(false);
    ctrlc::set_handler(move || {
        stop.send_replace(true);
    })
    .map_err(|error| refusal(io::Error::other(error)))?;
    let listener = TcpListener::bind(options.listen).await.map_err(refusal)?;
    log::write(
        "info",
        "listening",
        json!({"url": format!("http://{}", listener.local_addr().map_err(refusal)?)}),
    );

    let (routes, most) = (Arc::new(Routes::new(&server)), u32::from(options.max_connections));
    let [open, admitted] = [most + SURPLUS, most].map(|count| Arc::new(Semaphore::new(count as usize)));
    loop {
        let next = async { (Arc::clone(&open).acquire_owned().await, listener.accept().await) };
        let (place, accepted) = tokio::select! {
            next = next => next,
            _ = stopping.changed() => break,
        };
        match accepted {
            Ok((socket, _)) => {
                let admission = Arc::clone(&admitted).try_acquire_owned();
                let (routes, stopping, patience) =
                    (Arc::clone(&routes), stopping.clone(), options.idle_timeout);
                tokio::spawn(async move {
                    converse(socket, &routes, admission.is_err(), patience, stopping).await;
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
    let is_drained = timeout(options.drain_timeout, open.acquire_many(most + SURPLUS)).await.is_ok();
    log::write("info", "stopped", json!({"drained": is_drained}));
    Ok(())
}

async fn converse(
    mut socket: TcpStream,
    routes: &Routes,
    is_surplus: bool,
    patience: Duration,
    mut stopping: watch::Receiver<bool>,
) {
    // An error here or below is this client's alone, and there is no way left to tell it.
    let _ = socket.set_nodelay(true);
    {
        let mut writer = TimeoutWriter::new(&mut socket);
        writer.set_timeout(Some(patience));
        let service =
            service_fn(
                |request| async move { Ok::<_, Infallible>(routes.answer(request, is_surplus).await) },
            );
        let mut connection = pin!(
            http1::Builder::new()
                .timer(TokioTimer::new())
                .header_read_timeout(if is_surplus { MOMENT } else { patience })
                .keep_alive(!is_surplus)
                .half_close(true)
                .max_buf_size(BUFFER_BYTES)
                .serve_connection(TokioIo::new(Box::pin(writer)), service)
        );
        let ended = tokio::select! {
            biased;
            ended = connection.as_mut() => ended,
            _ = stopping.changed() => {
                connection.as_mut().graceful_shutdown();
                connection.await
            }
        };
        if ended.is_err() {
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
