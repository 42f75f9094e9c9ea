//! Turns bytes into UTF-8, by their byte-order mark or else by the encoding that was named.
//!
//! Nothing is replaced by U+FFFD, as `encoding_rs_io` would have it. UTF-8 passes through untouched, and a sequence
//! that is not valid in another encoding becomes a byte that is not valid in UTF-8, so either fails its own record.

use std::collections::VecDeque;
use std::io::{self, Read};

use encoding_rs::{Decoder, DecoderResult, Encoding, UTF_8};

const MARKS: [&[u8]; 3] = [b"\xEF\xBB\xBF", b"\xFF\xFE", b"\xFE\xFF"];
const NEVER_IN_UTF8: u8 = 0xFF;
const CHUNK_BYTES: usize = 16 << 10;

pub(super) struct Decoded<R> {
    bytes: R,
    stage: Stage,
    /// Decoded, but not yet read.
    text: VecDeque<u8>,
}

enum Stage {
    /// Holds what may be the start of a mark, and the encoding for when it is not.
    Opening(Vec<u8>, &'static Encoding),
    Passing,
    Decoding(Decoder),
    Ended,
}

impl<R: Read> Decoded<R> {
    pub fn new(bytes: R, encoding: Option<&'static Encoding>) -> Self {
        Self { bytes, stage: Stage::Opening(Vec::new(), encoding.unwrap_or(UTF_8)), text: VecDeque::new() }
    }

    /// An empty chunk is the end.
    fn take_in(&mut self, chunk: &[u8]) {
        match &mut self.stage {
            Stage::Opening(opening, named) => {
                opening.extend_from_slice(chunk);
                let may_become = |mark: &&[u8]| mark.len() > opening.len() && mark.starts_with(opening);
                if !chunk.is_empty() && MARKS.iter().any(may_become) {
                    return;
                }
                let (encoding, mark_length) = Encoding::for_bom(opening).unwrap_or((*named, 0));
                let content = opening.split_off(mark_length);
                self.stage = if encoding == UTF_8 {
                    Stage::Passing
                } else {
                    Stage::Decoding(encoding.new_decoder_without_bom_handling())
                };
                if !content.is_empty() {
                    self.take_in(&content);
                }
                if chunk.is_empty() {
                    self.take_in(chunk);
                }
            }
            Stage::Decoding(decoder) => decode(decoder, chunk, &mut self.text),
            Stage::Passing | Stage::Ended => self.text.extend(chunk),
        }
        if chunk.is_empty() {
            self.stage = Stage::Ended;
        }
    }
}

fn decode(decoder: &mut Decoder, mut bytes: &[u8], text: &mut VecDeque<u8>) {
    let (is_last, mut buffer) = (bytes.is_empty(), [0; CHUNK_BYTES]);
    loop {
        let (result, read, written) = decoder.decode_to_utf8_without_replacement(bytes, &mut buffer, is_last);
        text.extend(&buffer[..written]);
        bytes = &bytes[read..];
        match result {
            DecoderResult::InputEmpty => return,
            DecoderResult::OutputFull => {}
            DecoderResult::Malformed(..) => text.push_back(NEVER_IN_UTF8),
        }
    }
}

impl<R: Read> Read for Decoded<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        while self.text.is_empty() {
            match self.stage {
                Stage::Passing => return self.bytes.read(out),
                Stage::Ended => return Ok(0),
                Stage::Opening(..) | Stage::Decoding(_) => {
                    let mut chunk = [0; CHUNK_BYTES];
                    let length = self.bytes.read(&mut chunk)?;
                    self.take_in(&chunk[..length]);
                }
            }
        }
        self.text.read(out)
    }
}

#[cfg(test)]
mod tests {
    use encoding_rs::{SHIFT_JIS, UTF_16LE, WINDOWS_1252};

    use super::*;

    #[test]
    fn the_text_is_the_same_wherever_a_read_ends() {
        let cases: [(&[u8], _, &[u8]); 9] = [
            (b"", UTF_16LE, b""),
            (b"\xEF\xBB", UTF_8, b"\xEF\xBB"),
            (b"\xEF", WINDOWS_1252, "ï".as_bytes()),
            (b"\xEF\xBB\xBF\xC3\xAB\xEB", WINDOWS_1252, b"\xC3\xAB\xEB"),
            (b"\xFE\xFF\0a\xFF\xFD", UTF_8, "a\u{FFFD}".as_bytes()),
            (b"\xFF\xFEa\0\0\xD8b\0", UTF_8, b"a\xFFb"),
            (b"a\0b", UTF_16LE, b"a\xFF"),
            (b"\x82\xA0", SHIFT_JIS, "あ".as_bytes()),
            (b"a\x82\nb", SHIFT_JIS, b"a\xFF\nb"),
        ];
        for (bytes, encoding, expected) in cases {
            for (first, second) in (0..=bytes.len()).map(|cut| bytes.split_at(cut)) {
                let mut text = Vec::new();
                Decoded::new(first.chain(second), Some(encoding)).read_to_end(&mut text).unwrap();
                assert_eq!(text, expected, "{first:?} {second:?}");
            }
        }
    }
}
