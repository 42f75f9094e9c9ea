//! Takes the outcomes of batches in order: writes their output, reports their rejections and keeps the totals.

use std::io::{self, Write};
use std::ops::ControlFlow;

use remold::memory;

use super::{Flow, Outcome};
use crate::failure::Failure;
use crate::input::{OnError, Rejection};
use crate::json;
use crate::output::Destination;
use crate::tables::Withheld;

/// How many skipped records are reported one by one.
const SHOWN_REJECTIONS: u64 = 10;

#[derive(Clone, Copy, Default)]
pub struct Totals {
    pub accepted: u64,
    pub rejected: u64,
    /// Cells kept from running as formulas.
    pub defused: u64,
}

pub struct Ledger<W> {
    pub output: W,
    output_name: String,
    pub rejects: Option<Destination>,
    /// For an output that cannot be taken back.
    pub withheld: Option<Withheld>,
    pub totals: Totals,
    /// The reader of the output closed its pipe, so not every record ran.
    pub is_cut_short: bool,
}

impl<W: Write> Ledger<W> {
    pub fn new(output_name: String, output: W, rejects: Option<Destination>) -> Self {
        Self { output, output_name, rejects, withheld: None, totals: Totals::default(), is_cut_short: false }
    }

    pub(super) fn write(&mut self, bytes: &[u8]) -> Flow {
        let earlier = match self.withheld.as_mut().map_or(Ok(Some(Vec::new())), |held| held.release(bytes)) {
            Ok(Some(earlier)) => earlier,
            Ok(None) => return ControlFlow::Continue(()),
            Err(failure) => return ControlFlow::Break(Err(failure)),
        };
        let written = [&earlier, bytes].into_iter().try_for_each(|bytes| self.output.write_all(bytes));
        match written.and_then(|()| self.output.flush()) {
            Ok(()) => ControlFlow::Continue(()),
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => {
                self.is_cut_short = true;
                ControlFlow::Break(Ok(()))
            }
            Err(error) => ControlFlow::Break(Err(Failure::unwritable(&self.output_name, &error))),
        }
    }

    pub(super) fn enter(&mut self, input_name: &str, outcome: &mut Outcome, on_error: OnError) -> Flow {
        self.totals.accepted += outcome.walked.accepted;
        self.totals.defused += outcome.defused;
        self.write(&outcome.output)?;
        let mut lines = Vec::new();
        for (_, rejection) in outcome.rejections.drain(..) {
            // A record that cannot be kept must not be skipped. Escaping it seldom takes more memory than this.
            let is_lost = self.rejects.is_some()
                && (rejection.text.is_empty() || !memory::is_available(4 * rejection.text.len()));
            if on_error == OnError::Stop || rejection.is_fatal || is_lost {
                return ControlFlow::Break(Err(rejection.into_failure(input_name)));
            }
            if self.rejects.is_some() {
                write_reject(input_name, &rejection, &mut lines);
            }
            self.totals.rejected += 1;
            if self.totals.rejected <= SHOWN_REJECTIONS {
                rejection.into_failure(input_name).report();
            }
        }
        if let Some(rejects) = &mut self.rejects
            && let Err(error) = rejects.write_all(&lines)
        {
            return ControlFlow::Break(Err(Failure::unwritable(&rejects.name, &error)));
        }
        ControlFlow::Continue(())
    }
}

fn write_reject(file: &str, rejection: &Rejection, out: &mut Vec<u8>) {
    out.extend_from_slice(b"{\"file\":");
    json::write_string(file, out);
    out.extend_from_slice(format!(",\"line\":{},\"reason\":", rejection.start.line()).as_bytes());
    json::write_string(rejection.reason(), out);
    out.extend_from_slice(b",\"record\":");
    json::write_string(&rejection.text, out);
    out.extend_from_slice(b"}\n");
}
