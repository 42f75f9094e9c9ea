//! Runs recorded inputs, and compares the results with recorded outputs. Both files are streamed.

use std::path::Path;
use std::sync::mpsc::{self, SyncSender};
use std::thread;

use remold::{Context, Error};

use super::difference::{Differences, HIDDEN, shown};
use crate::failure::{Failure, Status};
use crate::input::{self, Flaw, Format, Input, Reader};
use crate::report::{Message, counted};
use crate::spec::Program;
use crate::{json, output, tables};

const SHOWN_RECORDS: u64 = 10;
const DOCUMENTS_AHEAD: usize = 16;
/// How a recording starts the document that stands for a failed record.
const FAILED: &[u8] = br#"{"$error":"#;

pub fn run(
    program: &Program,
    inputs: &Path,
    layout: &input::Options,
    expected: &Path,
) -> Result<(), Failure> {
    let (inputs, expected, limit) = (Input::new(inputs)?, Input::new(expected)?, program.limits.record_bytes);
    if inputs.path.is_none() && expected.path.is_none() {
        return Err(Failure::usage(Message::error(
            "`--inputs` and `--expected` cannot both be standard input",
        )));
    }
    tables::load(program, &[inputs.clone(), expected.clone()], 1)?;
    let records = Reader::open(&inputs, &layout.for_transform(&program.transform)?, limit)?;
    let as_json = input::Options { from: Some(Format::Json), ..input::Options::default() };
    let documents = Reader::open(&expected, &as_json, limit)?;
    let (sender, receiver) = mpsc::sync_channel(DOCUMENTS_AHEAD);
    let sending = thread::Builder::new().spawn(move || send_all(documents, &sender));
    let sending = sending.map_err(|error| Failure::unreadable(&expected.name, &error))?;

    let is_secret = program.context.as_ref().is_some_and(Context::has_secrets);
    let (mut runner, mut results, mut report) = (program.runner(), Vec::new(), String::new());
    let (mut count, mut differing) = (0u64, 0);
    records.for_each(|buffer, record| {
        results.clear();
        let mut differences = Differences::showing(1);
        match runner.load(buffer, record)?.run(&mut results) {
            Ok(()) => {
                for result in results.split(|byte| *byte == b'\n').filter(|line| !line.is_empty()) {
                    differences.compare("$", receiver.recv().ok().as_deref(), Some(result));
                }
            }
            Err(Error::Failed { diagnostic, .. }) => {
                let wanted = receiver.recv().ok();
                if !wanted.as_ref().is_some_and(|wanted| wanted.starts_with(FAILED)) {
                    let (at, message) = (diagnostic.location(), diagnostic.message());
                    let title = format!("the spec failed at {}:{}:{}", at.spec, at.line, at.column);
                    differences.add(&title, &shown(wanted.as_deref()), &format!("the error: {message}"));
                }
            }
            Err(error) => return Err(error.into()),
        }
        count += 1;
        if let Some(details) = differences.report() {
            differing += 1;
            if differing <= SHOWN_RECORDS {
                report += &format!("record {count} differs\n{}", if is_secret { HIDDEN } else { &details });
            }
        }
        Ok(())
    })?;
    let surplus = receiver.iter().count();
    sending.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
    output::print_colored(report)?;

    let records = counted(count, "record");
    let surplus_note = format!("{} has {} left over", expected.name, counted(surplus, "document"));
    let summary = Message::error(format!("the results differ for {differing} of {records}"));
    let message = match (differing, surplus) {
        _ if count == 0 => Message::error(format!("{} holds no records", inputs.name)),
        (0, 0) => return output::print(format!("{records} gave what was expected\n")),
        (0, _) => Message::error(surplus_note),
        (_, 0) => summary,
        _ => summary.note(surplus_note),
    };
    Err(Failure::new(Status::Record, message))
}

fn send_all(documents: Reader, sender: &SyncSender<Vec<u8>>) -> Result<(), Failure> {
    let mut compactor = json::compactor();
    let sent = documents.for_each(|buffer, document| {
        let mut compact = Vec::new();
        compactor.load(buffer, document)?.run(&mut compact)?;
        compact.pop();
        sender.send(compact).map_err(|_| Flaw::new("the comparison has ended").into())
    });
    sent.map_err(|failure| failure.with_status(Status::Usage))
}
