//! Cuts one input into batches of whole records.
//!
//! Bytes are read straight into the batch that will be worked on; only the unfinished record at its end is copied.

use std::io::{self, Read};
use std::ops::Range;
use std::sync::Arc;

use remold::{PADDING, memory};

use super::batch::Framing;
use super::open::{Text, decode};
use super::{
    Batch, Cause, Flaw, Format, Input, OnError, Options, Position, Uncommented, csv, sequence, split,
};
use crate::failure::Failure;

/// Small enough that a batch and its output stay in a core's own cache.
const READ_BYTES: usize = 128 << 10;

const KEPT_BYTES: usize = 64 << 20;

/// A record over the size limit is read to its end, so that it can be skipped, unless it is also longer than this.
const SKIPPABLE_BYTES: usize = 16 << 20;

const SPLIT_HELP: &str = "`--split` streams the elements of an array; `--max-record-size` sets the limit";

/// What follows the text read so far.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Supply {
    Flowing,
    /// The next read may wait for ever, so every line that has arrived is due.
    Paused,
    Ended,
}

/// The whole records at the start of a text.
pub(super) struct Cut {
    pub length: usize,
    pub framing: Framing,
}

/// Knows where the records of one format end.
pub(super) trait Framer: Send {
    /// Until there is a cut, each call's text extends the last one's. After it, the text starts at the cut.
    /// Once the supply has ended, no cut means that nothing is left.
    fn cut(&mut self, text: &[u8], supply: Supply) -> Result<Option<Cut>, Flaw>;
}

pub struct Reader {
    name: Arc<str>,
    text: Text,
    may_pause: bool,
    framer: Box<dyn Framer>,
    record_limit: usize,
    /// What followed the last cut.
    unfinished: Vec<u8>,
    has_ended: bool,
    /// The framer was left inside a record, so nothing more can be cut.
    is_broken: bool,
    /// Held back until the records read before it have gone out.
    error: Option<io::Error>,
}

impl Reader {
    /// For bytes that come from no file, and may pause.
    pub fn of_stream(
        name: &str,
        bytes: impl Read + Send + 'static,
        options: &Options,
        record_limit: usize,
    ) -> Self {
        let input = Input { path: None, name: name.into(), size: None };
        Self::new(&input, decode(bytes, options.encoding), options, record_limit)
    }

    pub fn open(input: &Input, options: &Options, record_limit: usize) -> Result<Self, Failure> {
        let text = input.open(options.encoding).map_err(|error| Failure::unreadable(&input.name, &error))?;
        Ok(Self::new(input, text, options, record_limit))
    }

    pub fn new(input: &Input, text: Text, options: &Options, record_limit: usize) -> Self {
        let format = options.from.or(input.format()).unwrap_or(options.implied_format());
        Self {
            name: Arc::clone(&input.name),
            text: if format == Format::Jsonc { Box::new(Uncommented::new(text)) } else { text },
            may_pause: input.size.is_none(),
            framer: match format {
                Format::Csv => Box::new(csv::RowFramer::new(&input.name, options)),
                _ if options.split => Box::new(split::ElementFramer::default()),
                _ => Box::new(sequence::ValueFramer::default()),
            },
            record_limit,
            unfinished: Vec::new(),
            has_ended: false,
            is_broken: false,
            error: None,
        }
    }

    /// Once the input has ended, reads `bytes` as further rows of it.
    #[cfg(feature = "kafka")]
    pub fn followed_by(self, bytes: impl Read + Send + 'static, options: &Options) -> Self {
        Self { text: decode(bytes, options.encoding), has_ended: false, ..self }
    }

    /// Refills `batch`, and tells whether there was anything left.
    pub fn read(&mut self, batch: &mut Batch) -> Result<bool, Failure> {
        if self.is_broken {
            return Ok(false);
        }
        let mut filled = self.unfinished.len();
        room(&mut batch.buffer, 0..filled)
            .map_err(|error| Failure::unreadable(&self.name, &error))?
            .copy_from_slice(&self.unfinished);
        self.unfinished.clear();
        // What one huge record took would be missed by the records after it.
        if batch.buffer.len() > filled + KEPT_BYTES {
            batch.buffer.truncate(filled + PADDING);
            batch.buffer.shrink_to_fit();
        }
        loop {
            if self.error.take_if(|error| error.kind() == io::ErrorKind::OutOfMemory).is_some() {
                self.is_broken = true;
                (batch.length, batch.framing) =
                    (filled, Framing::Broken(Flaw::out_of_memory().help(SPLIT_HELP)));
                return Ok(true);
            }
            if let Some(error) = self.error.take() {
                return Err(Failure::unreadable(&self.name, &error));
            }
            let supply = self.fill(&mut batch.buffer, &mut filled);
            let text = &batch.buffer[..filled];
            let cut = match self.framer.cut(text, supply) {
                Ok(Some(cut)) => cut,
                Ok(None) if supply == Supply::Ended => return Ok(false),
                Ok(None) if filled <= self.record_limit.max(SKIPPABLE_BYTES) => continue,
                Ok(None) => {
                    let message =
                        format!("the record is larger than the limit of {} bytes", self.record_limit);
                    Cut { length: filled, framing: Framing::Broken(Flaw::new(message).help(SPLIT_HELP)) }
                }
                Err(flaw) => Cut { length: filled, framing: Framing::Broken(flaw) },
            };
            self.unfinished.extend_from_slice(&text[cut.length..]);
            self.is_broken = matches!(cut.framing, Framing::Broken(_));
            (batch.length, batch.framing) = (cut.length, cut.framing);
            return Ok(true);
        }
    }

    fn fill(&mut self, buffer: &mut Vec<u8>, filled: &mut usize) -> Supply {
        let wanted = *filled + READ_BYTES;
        while !self.has_ended {
            match room(buffer, *filled..wanted).and_then(|room| self.text.read(room)) {
                Ok(0) => self.has_ended = true,
                Ok(count) => {
                    *filled += count;
                    if self.may_pause {
                        return Supply::Paused;
                    } else if *filled == wanted {
                        return Supply::Flowing;
                    }
                }
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => {
                    self.error = Some(error);
                    return Supply::Paused;
                }
            }
        }
        Supply::Ended
    }

    /// Visits every record on this thread, as [`Batch::walk`] does, and stops at the first that fails.
    pub fn for_each(
        mut self,
        mut visit: impl FnMut(&[u8], Range<usize>) -> Result<(), Cause>,
    ) -> Result<(), Failure> {
        let (mut batch, mut position, mut rejections) = (Batch::default(), Position::default(), Vec::new());
        while self.read(&mut batch)? {
            let walked = batch.walk(OnError::Stop, &mut rejections, &mut visit);
            if let Some(rejection) = rejections.pop() {
                return Err(rejection.placed_after(position).into_failure(&self.name));
            }
            position = position + walked.distance;
        }
        Ok(())
    }
}

/// Grows the buffer so that the runner's padding follows `range`.
fn room(buffer: &mut Vec<u8>, range: Range<usize>) -> io::Result<&mut [u8]> {
    let more = (range.end + PADDING).saturating_sub(buffer.len());
    // Doubling may be refused where the record itself still fits.
    (buffer.try_reserve(more).or_else(|_| buffer.try_reserve_exact(more + buffer.len() / 8)))
        .map_err(|_| io::Error::new(io::ErrorKind::OutOfMemory, memory::REFUSED))?;
    buffer.resize(buffer.len() + more, 0);
    Ok(&mut buffer[range])
}
