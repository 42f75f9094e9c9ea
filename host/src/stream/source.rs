//! The batches of several inputs in turn, numbered.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::vec;

use crate::failure::Failure;
use crate::input::{Batch, Input, Options, Reader};

/// The input that a batch came from.
pub(super) struct Origin {
    pub name: Arc<str>,
    pub is_first_batch: bool,
}

/// A batch, or how the inputs ended.
type Read = ControlFlow<Result<(), Failure>, Origin>;

pub struct Source {
    inputs: vec::IntoIter<Input>,
    options: Options,
    record_limit: usize,
    current: Option<(Arc<str>, Reader)>,
    /// Of the next batch; none after the end.
    number: Option<u64>,
}

impl Source {
    pub fn new(inputs: Vec<Input>, options: Options, record_limit: usize) -> Self {
        Self { inputs: inputs.into_iter(), options, record_limit, current: None, number: Some(0) }
    }

    /// For one input that is already open, and that no message names.
    pub fn of_reader(reader: Reader) -> Self {
        Self { current: Some((Arc::default(), reader)), ..Self::new(Vec::new(), Options::default(), 0) }
    }

    /// The end is numbered like a batch, so that it takes its turn. After it there is nothing.
    pub(super) fn read(&mut self, batch: &mut Batch) -> Option<(u64, Read)> {
        let number = self.number?;
        let read = match self.next_batch(batch) {
            Ok(Some(origin)) => ControlFlow::Continue(origin),
            end => ControlFlow::Break(end.map(drop)),
        };
        self.number = read.is_continue().then_some(number + 1);
        Some((number, read))
    }

    fn next_batch(&mut self, batch: &mut Batch) -> Result<Option<Origin>, Failure> {
        let mut is_first_batch = false;
        loop {
            if let Some((name, reader)) = &mut self.current
                && reader.read(batch)?
            {
                return Ok(Some(Origin { name: Arc::clone(name), is_first_batch }));
            }
            let Some(input) = self.inputs.next() else { return Ok(None) };
            let reader = Reader::open(&input, &self.options, self.record_limit)?;
            (self.current, is_first_batch) = (Some((input.name, reader)), true);
        }
    }
}
