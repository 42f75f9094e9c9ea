//! The records of a file, whatever its format, as JSON text.
//!
//! A [`Reader`] cuts a file into [`Batch`]es of whole records, looking at as few bytes as it can, because only one
//! thread reads at a time. Any thread can then walk a batch, which is where records are told apart, rows become
//! objects and lines are counted. Use [`Reader::for_each`] to do both on one thread, and
//! [`stream`](crate::stream) for all cores.

mod batch;
mod csv;
mod decode;
mod jsonc;
mod open;
mod options;
mod position;
mod reader;
mod rejection;
mod sequence;
mod split;
#[cfg(test)]
mod tests;

pub use batch::{Batch, OnError, Rejections, Walked};
pub use jsonc::Uncommented;
pub use open::{Input, read_text};
pub use options::{Format, Options, parse_delimiter, parse_encoding};
pub use position::Position;
pub use reader::Reader;
pub use rejection::{Cause, Flaw, Rejection};
