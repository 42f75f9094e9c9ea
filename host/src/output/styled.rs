//! JSON for people: indented and coloured as jq does it. Numbers and strings keep their spelling.

use std::io::Write;

use anstyle::AnsiColor;

use super::make_room;
use crate::input::Flaw;
use crate::json;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Style {
    pub indents: bool,
    pub colors: bool,
    /// A document that is a string is written as its text.
    pub unquotes: bool,
}

impl Style {
    /// Indenting can make a document a thousand times larger, so `out` may grow only to `limit` bytes.
    pub fn write(self, document: &[u8], out: &mut Vec<u8>, limit: usize) -> Result<(), Flaw> {
        make_room(out, document.len() + 1, limit)?;
        if self.unquotes && document.starts_with(b"\"") {
            json::unescape(document, out);
        } else if self.indents || self.colors {
            self.write_tokens(document, out, limit)?;
        } else {
            out.extend_from_slice(document);
        }
        out.push(b'\n');
        Ok(())
    }

    fn write_tokens(self, document: &[u8], out: &mut Vec<u8>, limit: usize) -> Result<(), Flaw> {
        /// For a line break, a level of indentation or a colour.
        const TOKEN_BYTES: usize = 32;
        let (mut position, mut depth) = (0, 0);
        while let Some(&byte) = document.get(position) {
            make_room(out, document.len() - position + 2 * depth + TOKEN_BYTES, limit)?;
            let mut end = position + 1;
            match (byte, document.get(end)) {
                (b'[', Some(b']')) | (b'{', Some(b'}')) => {
                    end += 1;
                    out.extend_from_slice(&document[position..end]);
                }
                (b'[' | b'{' | b',', _) => {
                    depth += usize::from(byte != b',');
                    out.push(byte);
                    self.break_line(depth, out);
                }
                (b']' | b'}', _) => {
                    depth -= 1;
                    self.break_line(depth, out);
                    out.push(byte);
                }
                (b':', _) => out.extend_from_slice(if self.indents { b": " } else { b":" }),
                _ => {
                    end = json::value_end(document, position);
                    self.write_scalar(&document[position..end], document.get(end) == Some(&b':'), out);
                }
            }
            position = end;
        }
        Ok(())
    }

    fn write_scalar(self, token: &[u8], is_key: bool, out: &mut Vec<u8>) {
        let color = match token[0] {
            _ if !self.colors => return out.extend_from_slice(token),
            b'"' if is_key => AnsiColor::Blue.on_default().bold(),
            b'"' => AnsiColor::Green.on_default(),
            b'n' => AnsiColor::BrightBlack.on_default(),
            _ => return out.extend_from_slice(token),
        };
        write!(out, "{color}{}{color:#}", String::from_utf8_lossy(token)).expect("a vector takes any write");
    }

    fn break_line(self, depth: usize, out: &mut Vec<u8>) {
        if self.indents {
            out.push(b'\n');
            out.resize(out.len() + 2 * depth, b' ');
        }
    }
}
