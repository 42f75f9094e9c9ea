//! Drives one connection with few writes, in bursts.
//!
//! Small responses are gathered, and sent on the connection's next turn, after the loop's other ready connections
//! have had theirs. So requests that came in one packet are answered in one, and a client with many connections is
//! woken once for all their answers. While anything is unsent, the task is either scheduled or waits for the socket.

use std::future::poll_fn;
use std::io::{self, IoSlice};
use std::mem;
use std::pin::{Pin, pin};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll, ready};
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::TcpStream;
use tokio::task::yield_now;
use tokio_io_timeout::TimeoutWriter;

const GATHERED_BYTES: usize = 16 << 10;

/// A socket whose writes are complete only under [`Wire::drive`]. Hyper and the driver share it, in one task.
pub struct Wire<'a>(Mutex<Gathering<'a>>);

struct Gathering<'a> {
    socket: Pin<Box<TimeoutWriter<&'a mut TcpStream>>>,
    unsent: Vec<u8>,
    /// Whether hyper wrote in the last turn.
    has_written: bool,
}

impl<'a> Wire<'a> {
    /// `patience` is for a client that does not read.
    pub fn new(socket: &'a mut TcpStream, patience: Duration) -> Self {
        let mut socket = TimeoutWriter::new(socket);
        socket.set_timeout(Some(patience));
        Self(Mutex::new(Gathering { socket: Box::pin(socket), unsent: Vec::new(), has_written: false }))
    }

    fn lock(&self) -> MutexGuard<'_, Gathering<'a>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Runs a connection that uses this wire to its end. The last that it wrote may be left for [`Self::flush`].
    pub async fn drive<T>(&self, connection: impl Future<Output = T>) -> io::Result<T> {
        let mut connection = pin!(connection);
        loop {
            let stretch = poll_fn(|task| {
                // A client that does not read may still write, so this is not waited for.
                let _ = self.lock().send(task)?;
                if mem::take(&mut self.lock().has_written) {
                    return Poll::Ready(io::Result::Ok(None));
                }
                connection.as_mut().poll(task).map(|ended| Ok(Some(ended)))
            });
            match stretch.await? {
                Some(ended) => return Ok(ended),
                // Tokio looks for events only now and then while a task is ready, as one with pipelined requests stays.
                None => yield_now().await,
            }
        }
    }

    pub async fn flush(&self) -> io::Result<()> {
        poll_fn(|task| self.lock().send(task)).await
    }
}

impl Gathering<'_> {
    fn send(&mut self, task: &mut Context<'_>) -> Poll<io::Result<()>> {
        while !self.unsent.is_empty() {
            match ready!(self.socket.as_mut().poll_write(task, &self.unsent))? {
                0 => return Poll::Ready(Err(io::ErrorKind::WriteZero.into())),
                count => drop(self.unsent.drain(..count)),
            }
        }
        Poll::Ready(Ok(()))
    }
}

impl AsyncRead for &Wire<'_> {
    fn poll_read(
        self: Pin<&mut Self>,
        task: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        self.lock().socket.as_mut().poll_read(task, buffer)
    }
}

impl AsyncWrite for &Wire<'_> {
    fn poll_write(self: Pin<&mut Self>, task: &mut Context<'_>, bytes: &[u8]) -> Poll<io::Result<usize>> {
        self.poll_write_vectored(task, &[IoSlice::new(bytes)])
    }

    fn poll_write_vectored(
        self: Pin<&mut Self>,
        task: &mut Context<'_>,
        parts: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        let (mut wire, mut count) = (self.lock(), parts.iter().map(|part| part.len()).sum());
        if wire.unsent.len() + count > GATHERED_BYTES {
            ready!(wire.send(task))?;
            count = ready!(wire.socket.as_mut().poll_write_vectored(task, parts))?;
        } else {
            parts.iter().for_each(|part| wire.unsent.extend_from_slice(part));
        }
        if !mem::replace(&mut wire.has_written, true) {
            task.waker().wake_by_ref();
        }
        Poll::Ready(Ok(count))
    }

    fn is_write_vectored(&self) -> bool {
        true
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn poll_shutdown(self: Pin<&mut Self>, task: &mut Context<'_>) -> Poll<io::Result<()>> {
        let mut wire = self.lock();
        ready!(wire.send(task))?;
        wire.socket.as_mut().poll_shutdown(task)
    }
}
