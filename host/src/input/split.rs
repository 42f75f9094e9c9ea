//! The elements of top-level arrays as records, so that an array of any size streams.
//!
//! The framer checks the brackets and commas between the elements; the runner checks the elements.

use std::ops::{ControlFlow, Range};

use super::Flaw;
use super::batch::{Framing, Visit, Walk};
use super::reader::{Cut, Framer, Supply};
use super::sequence::visit_exactly;
use crate::json::{Extent, skip_space};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Expecting {
    #[default]
    Array,
    FirstElement,
    Element,
    Comma,
}

#[derive(Default)]
pub(super) struct ElementFramer {
    expecting: Expecting,
    /// The search for the end of an element at the start of the text.
    unfinished: Option<Extent>,
}

impl Framer for ElementFramer {
    fn cut(&mut self, text: &[u8], supply: Supply) -> Result<Option<Cut>, Flaw> {
        let (mut elements, mut position) = (Vec::new(), skip_space(text, 0));
        let mut flaw = None;
        while let Some(byte) = text.get(position) {
            let mut end = position + 1;
            self.expecting = match (self.expecting, byte) {
                (Expecting::Array, b'[') => Expecting::FirstElement,
                (Expecting::FirstElement | Expecting::Comma, b']') => Expecting::Array,
                (Expecting::Comma, b',') => Expecting::Element,
                (_, b'/' | b',' | b']' | b'}') | (Expecting::Array | Expecting::Comma, _) => {
                    flaw = Some(self.unexpected(*byte).at(0));
                    break;
                }
                (Expecting::FirstElement | Expecting::Element, _) => {
                    let mut element = self.unfinished.take().unwrap_or_else(|| Extent::new(position));
                    let Some(element_end) = element.end(text) else {
                        self.unfinished = (position == 0).then_some(element);
                        break;
                    };
                    end = element_end;
                    elements.push(position..end);
                    Expecting::Comma
                }
            };
            position = skip_space(text, end);
        }
        // A flaw waits for the next call, so that the elements before it go out.
        if position > 0 {
            return Ok(Some(Cut { length: position, framing: Framing::Elements(elements) }));
        }
        if flaw.is_none() && supply == Supply::Ended && self.expecting != Expecting::Array {
            flaw = Some(Flaw::malformed("the input ends before its array does").at(text.len()));
        }
        flaw.map_or(Ok(None), Err)
    }
}

impl ElementFramer {
    fn unexpected(&self, byte: u8) -> Flaw {
        match (self.expecting, byte) {
            (_, b'/') => Flaw::comment(),
            (Expecting::Array, _) => Flaw::new("`--split` needs an array here"),
            (Expecting::Comma, _) => Flaw::malformed("expected `,` or `]`"),
            (_, b']') => Flaw::trailing_comma(),
            _ => Flaw::malformed("expected value"),
        }
    }
}

pub(super) fn walk(walk: &mut Walk<'_, impl Visit>, elements: &[Range<usize>]) -> ControlFlow<()> {
    elements.iter().try_for_each(|element| visit_exactly(walk, element.clone()))
}
