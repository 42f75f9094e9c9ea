//! Reads request bodies, within limits of size and time.

use std::cell::LazyCell;
use std::error::Error;
use std::io::{self, Read};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use axum::body::{Body, Bytes, HttpBody};
use axum::http::{HeaderMap, StatusCode, header};
use flate2::read::MultiGzDecoder;
use futures_util::FutureExt;
use http_body_util::{BodyExt, LengthLimitError, Limited};
use tokio::runtime::Handle;
use tokio::sync::OwnedSemaphorePermit;
use tokio::time::{Instant, timeout, timeout_at};

use super::Problem;

/// `Content-Type` without its parameters.
pub struct MediaType<'a>(&'a [u8]);

impl<'a> MediaType<'a> {
    pub fn of(headers: &'a HeaderMap) -> Self {
        let value = headers.get(header::CONTENT_TYPE).map_or(&[][..], |value| value.as_bytes());
        Self(value.split(|byte| *byte == b';').next().unwrap_or_default().trim_ascii())
    }

    pub fn is(&self, name: &str) -> bool {
        self.0.eq_ignore_ascii_case(name.as_bytes())
    }
}

pub fn is_gzip(headers: &HeaderMap) -> Result<bool, Problem> {
    match headers.get(header::CONTENT_ENCODING).map(|value| value.as_bytes().to_ascii_lowercase()).as_deref()
    {
        None | Some(b"identity") => Ok(false),
        Some(b"gzip" | b"x-gzip") => Ok(true),
        Some(_) => Err(Problem::new(StatusCode::UNSUPPORTED_MEDIA_TYPE, "the only Content-Encoding is gzip")),
    }
}

/// For a body so small that every connection may hold one.
pub async fn collect<B>(mut body: B, limit: usize, patience: Duration) -> Result<Bytes, Problem>
where
    B: HttpBody<Data = Bytes, Error: Error + Send + Sync + 'static> + Unpin,
{
    // Most came whole with their head, and need no timer and no copy.
    let first = body.frame().now_or_never().flatten().transpose().map_err(Problem::unreadable)?;
    let first = first.and_then(|frame| frame.into_data().ok()).unwrap_or_default();
    let room = limit.checked_sub(first.len()).ok_or_else(|| Problem::too_large(limit))?;
    if body.is_end_stream() {
        return Ok(first);
    }
    match timeout(patience, Limited::new(body, room).collect()).await.map_err(|_| Problem::timed_out())? {
        Ok(rest) => Ok([first, rest.to_bytes()].concat().into()),
        Err(error) if error.is::<LengthLimitError>() => Err(Problem::too_large(limit)),
        Err(error) => Err(Problem::unreadable(error)),
    }
}

/// Output that keeps its permit until it has been sent, so that clients who do not read cannot pile it up.
pub fn holding(output: Vec<u8>, permit: OwnedSemaphorePermit) -> Bytes {
    struct Held {
        output: Vec<u8>,
        _permit: OwnedSemaphorePermit,
    }
    impl AsRef<[u8]> for Held {
        fn as_ref(&self) -> &[u8] {
            &self.output
        }
    }
    Bytes::from_owner(Held { output, _permit: permit })
}

/// How long a job waits for its body.
pub enum Patience {
    Until(Instant),
    ForEachPiece(Duration),
}

/// The bytes as they come, for a thread that may block.
struct Arriving {
    body: Body,
    piece: Bytes,
    patience: Patience,
}

impl Read for Arriving {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.piece.is_empty() {
            let deadline = match self.patience {
                Patience::Until(deadline) => deadline,
                Patience::ForEachPiece(time) => Instant::now() + time,
            };
            let Some(frame) = Handle::current().block_on(timeout_at(deadline, self.body.frame()))? else {
                return Ok(0);
            };
            self.piece = frame.map_err(io::Error::other)?.into_data().unwrap_or_default();
        }
        let count = buffer.len().min(self.piece.len());
        buffer[..count].copy_from_slice(&self.piece.split_to(count));
        Ok(count)
    }
}

type Source = Box<dyn Read + Send>;

/// A job's body, unpacked. It fails past the limit.
pub struct Unpacked {
    /// Made on first use, since a decoder reads as it is made, and only a job may block.
    bytes: LazyCell<Source, Box<dyn FnOnce() -> Source + Send>>,
    limit: usize,
    count: usize,
    /// Why reading failed, for an owner who has handed this reader on.
    pub problem: Arc<OnceLock<Problem>>,
}

impl Unpacked {
    pub fn new(body: Body, is_gzip: bool, limit: usize, patience: Patience) -> Self {
        let arriving = Arriving { body, piece: Bytes::new(), patience };
        let open = move || -> Source {
            if is_gzip { Box::new(MultiGzDecoder::new(arriving)) } else { Box::new(arriving) }
        };
        Self { bytes: LazyCell::new(Box::new(open)), limit, count: 0, problem: Arc::default() }
    }

    pub fn read_whole(mut self) -> Result<Vec<u8>, Problem> {
        let mut whole = Vec::new();
        let read = self.read_to_end(&mut whole);
        read.map(|_| whole).map_err(|error| self.problem.get_or_init(|| (&error).into()).clone())
    }
}

impl Read for Unpacked {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        // Everything up to the limit is delivered, and one byte more is the error.
        let wanted = buffer.len().min(self.limit.saturating_sub(self.count).max(1));
        let read = self.bytes.read(&mut buffer[..wanted]);
        let count = read.inspect_err(|error| drop(self.problem.set(error.into())))?;
        self.count += count;
        if self.count > self.limit {
            self.problem.get_or_init(|| Problem::too_large(self.limit));
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        Ok(count)
    }
}
