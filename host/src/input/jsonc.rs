//! Makes JSON of JSON with comments, as it streams.
//!
//! Comments and trailing commas become spaces, so everything else keeps its line and column. Whatever is wrong with
//! the text is left in it for the runner to report.

use std::io::{self, Read};

use crate::json;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum State {
    #[default]
    Code,
    String,
    Escape,
    Slash,
    LineComment,
    BlockComment,
    Star,
}

pub struct Uncommented<R> {
    source: R,
    state: State,
    /// Converted text, of which `delivered` bytes have been read.
    text: Vec<u8>,
    delivered: usize,
    /// Positions in `text` whose fate depends on what follows.
    comma: Option<usize>,
    block_comment: Option<usize>,
    follows_value: bool,
}

impl<R: Read> Uncommented<R> {
    pub fn new(source: R) -> Self {
        let (state, text) = Default::default();
        Self { source, state, text, delivered: 0, comma: None, block_comment: None, follows_value: false }
    }

    /// The plain parts of strings, which are most of a text, are copied whole.
    fn extend(&mut self, mut bytes: &[u8]) {
        while let [first, rest @ ..] = bytes {
            self.push(*first);
            bytes = rest;
            if self.state == State::String {
                let plain;
                (plain, bytes) = bytes.split_at(json::first_of(*b"\"\\\n", bytes).unwrap_or(bytes.len()));
                self.text.extend_from_slice(plain);
            }
        }
    }

    #[inline]
    fn push(&mut self, byte: u8) {
        let was_comment = matches!(self.state, State::LineComment | State::BlockComment | State::Star);
        self.state = match (self.state, byte) {
            (State::Code, b'/') => State::Slash,
            (State::Code, _) => self.code(byte),
            (State::Slash, b'/') => State::LineComment,
            (State::Slash, b'*') => {
                self.block_comment = Some(self.text.len());
                State::BlockComment
            }
            (State::Slash, _) => {
                self.code(b'/');
                self.text.push(b'/');
                self.code(byte)
            }
            (State::String, b'\\') => State::Escape,
            (State::String, b'"' | b'\n') | (State::LineComment, b'\n' | b'\r') => State::Code,
            (State::String | State::Escape, _) => State::String,
            (State::LineComment, _) => State::LineComment,
            (State::BlockComment | State::Star, b'*') => State::Star,
            (State::Star, b'/') => {
                self.block_comment = None;
                State::Code
            }
            (State::BlockComment | State::Star, _) => State::BlockComment,
        };
        match (was_comment, self.state, byte) {
            (false, State::Slash, _) | (true, _, 0x80..0xC0) => {}
            (false, State::LineComment | State::BlockComment, _) => self.text.extend(b"  "),
            (false, ..) | (true, _, b'\n' | b'\r') => self.text.push(byte),
            (true, ..) => self.text.push(b' '),
        }
    }

    fn code(&mut self, byte: u8) -> State {
        if !json::is_space(byte) {
            if let (Some(comma), b']' | b'}') = (self.comma, byte) {
                self.text[comma] = b' ';
            }
            self.comma = (byte == b',' && self.follows_value).then_some(self.text.len());
            self.follows_value = !matches!(byte, b',' | b':' | b'[' | b'{');
        }
        if byte == b'"' { State::String } else { State::Code }
    }

    fn finish(&mut self) {
        if let Some(start) = self.block_comment {
            self.text[start] = b'/';
        } else if self.state == State::Slash {
            self.text.push(b'/');
        }
        (self.state, self.comma, self.block_comment) = (State::Code, None, None);
    }

    fn settled(&self) -> usize {
        self.comma.or(self.block_comment).unwrap_or(self.text.len())
    }
}

impl<R: Read> Read for Uncommented<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.delivered == self.settled() && !buffer.is_empty() {
            self.text.drain(..self.delivered);
            self.comma.iter_mut().chain(&mut self.block_comment).for_each(|held| *held -= self.delivered);
            self.delivered = 0;
            let count = self.source.read(buffer)?;
            if count == 0 {
                self.finish();
                break;
            }
            self.extend(&buffer[..count]);
        }
        let count = (&self.text[self.delivered..self.settled()]).read(buffer)?;
        self.delivered += count;
        Ok(count)
    }
}
