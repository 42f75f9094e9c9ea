//! The little that the host must know about JSON text. Validation is the runner's job.

mod block;
mod compact;
mod extent;

pub use block::{Block, first_of};
pub use compact::{compactor, elements, entries, members, text, unescape, value_end};
pub use extent::{Extent, starts_record};

pub fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\n' | b'\r')
}

/// The first position from `start` that holds no white space, or the text's length.
#[inline]
pub fn skip_space(text: &[u8], start: usize) -> usize {
    start + text[start..].iter().take_while(|byte| is_space(**byte)).count()
}

pub fn trim_end(text: &[u8]) -> &[u8] {
    &text[..text.iter().rposition(|byte| !is_space(*byte)).map_or(0, |last| last + 1)]
}

pub fn write_string(text: &str, out: &mut Vec<u8>) {
    serde_json::to_writer(out, text).expect("a vector takes any write");
}
