//! Drives one connection with few wake-ups and few writes.
//!
//! Hyper's task wakes itself once for each request that has a body. Tokio would take that for new work and wake another
//! thread to steal it, so the connection is polled again on the spot instead. Small responses are gathered until the
//! connection has nothing more to do, so requests that came in one packet are answered in one.

use std::future::poll_fn;
use std::io::{self, IoSlice};
use std::pin::{Pin, pin};
use std::sync::atomic::{AtomicU8, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll, Wake, Waker, ready};
use std::time::Duration;

use futures_util::task::AtomicWaker;
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::TcpStream;
use tokio_io_timeout::TimeoutWriter;

const GATHERED_BYTES: usize = 16 << 10;
/// After this many, other connections get their turn.
const POLLS_IN_A_ROW: usize = 2;

/// A socket whose writes are complete only under [`Wire::drive`]. Hyper and the driver share it, in one task.
pub struct Wire<'a>(Mutex<Gathering<'a>>);

struct Gathering<'a> {
    socket: Pin<Box<TimeoutWriter<&'a mut TcpStream>>>,
    unsent: Vec<u8>,
}

impl<'a> Wire<'a> {
    /// `patience` is for a client that does not read.
    pub fn new(socket: &'a mut TcpStream, patience: Duration) -> Self {
        let mut socket = TimeoutWriter::new(socket);
        socket.set_timeout(Some(patience));
        Self(Mutex::new(Gathering { socket: Box::pin(socket), unsent: Vec::new() }))
    }

    fn lock(&self) -> MutexGuard<'_, Gathering<'a>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Runs a connection that uses this wire to its end. The last that it wrote may be left for [`Self::flush`].
    pub async fn drive<T>(&self, connection: impl Future<Output = T>) -> io::Result<T> {
        let (mut connection, alarm) = (pin!(connection), Arc::new(Alarm::default()));
        let waker = Waker::from(Arc::clone(&alarm));
        poll_fn(|task| {
            alarm.task.register(task.waker());
            // A socket keeps one waker for writing, so both of its writers must give the same.
            let own = &mut Context::from_waker(&waker);
            let ended = alarm.poll(|| connection.as_mut().poll(own));
            match self.lock().send(own) {
                Poll::Ready(Err(error)) => Poll::Ready(Err(error)),
                _ => ended.map(Ok),
            }
        })
        .await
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
        let (mut wire, count) = (self.lock(), parts.iter().map(|part| part.len()).sum());
        if wire.unsent.len() + count > GATHERED_BYTES {
            ready!(wire.send(task))?;
            return wire.socket.as_mut().poll_write_vectored(task, parts);
        }
        parts.iter().for_each(|part| wire.unsent.extend_from_slice(part));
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

/// Passes on to the task only the wake-ups that come between its polls.
#[derive(Default)]
struct Alarm {
    state: AtomicU8,
    task: AtomicWaker,
}

impl Alarm {
    const ASLEEP: u8 = 0;
    const POLLING: u8 = 1;
    const WOKEN: u8 = 2;

    fn poll<T>(&self, mut poll: impl FnMut() -> Poll<T>) -> Poll<T> {
        for _ in 0..POLLS_IN_A_ROW {
            self.state.swap(Self::POLLING, Ordering::AcqRel);
            let polled = poll();
            if polled.is_ready() || self.state.swap(Self::ASLEEP, Ordering::AcqRel) == Self::POLLING {
                return polled;
            }
        }
        self.task.wake();
        Poll::Pending
    }
}

impl Wake for Alarm {
    fn wake(self: Arc<Self>) {
        self.wake_by_ref();
    }

    fn wake_by_ref(self: &Arc<Self>) {
        if self.state.swap(Self::WOKEN, Ordering::AcqRel) == Self::ASLEEP {
            self.task.wake();
        }
    }
}
