//! `remold run`: transforms inputs into one output.

use std::io::{self, IsTerminal};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::thread;

use clap::Args;
use remold::Table;

use crate::failure::{Failure, Status};
use crate::input::{self, Input, OnError};
use crate::output::{self, Destination, Encoder, is_same_file};
use crate::report::{self, Message, PROGRESS, counted};
use crate::spec::{self, Program};
use crate::stream::{self, Job, Ledger, Totals};
use crate::tables;

/// Less input than this is done before a progress bar could be read.
const PROGRESS_BYTES: u64 = 16 << 20;

#[derive(Args)]
pub struct Arguments {
    /// The spec, unless -e gives it; then the inputs. None, or -, is standard input
    #[arg(value_name = "FILE", required_unless_present = "expression")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    spec: spec::Options,
    #[command(flatten)]
    options: Options,
}

/// The flags that say where records come from and go to.
#[derive(Args)]
pub struct Options {
    #[command(flatten)]
    pub input: input::Options,
    #[command(flatten)]
    format: output::Options,
    /// Write to a file, which appears whole or not at all, and may be an input
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// LAT: write each table to DIR/<table>.jsonl or .csv, creating DIR
    #[arg(long, value_name = "DIR", conflicts_with_all = ["output", "pretty"])]
    out_dir: Option<PathBuf>,
    /// What to do when a record is malformed or fails in the spec
    #[arg(long, value_enum, default_value_t, value_name = "ACTION", help_heading = "Failed records")]
    on_error: OnError,
    /// With `--on-error skip`: keep failed records here as JSON Lines, and exit 0 unless all failed
    #[arg(long, value_name = "FILE", help_heading = "Failed records")]
    rejects: Option<PathBuf>,
    /// Exit 1 if more than this many records are rejected
    #[arg(long, value_name = "N", requires = "rejects", help_heading = "Failed records")]
    max_rejects: Option<u64>,
    /// How many threads to use; output order is input order [default: all cores]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024), help_heading = "Limits")]
    threads: Option<u16>,
}

pub fn execute(arguments: Arguments) -> Result<(), Failure> {
    let (spec, inputs) = arguments.spec.take_spec(&arguments.paths);
    let program = arguments.spec.load(spec)?;
    arguments.options.run(program, Input::all(inputs)?)
}

impl Options {
    pub fn run(self, program: Program, inputs: Vec<Input>) -> Result<(), Failure> {
        let cores = || thread::available_parallelism().map_or(1, NonZeroUsize::get);
        let threads = self.threads.map_or_else(cores, usize::from);
        let files = [tables::load(&program, &inputs, threads)?, inputs.clone()].concat();
        let rejects = self.open_rejects(&files)?;
        let (output, encoder) = self.open_output(program.transform.tables(), &files)?;
        let is_typed = io::stdin().is_terminal() && inputs.iter().any(|input| input.path.is_none());
        let shows_results = io::stdout().is_terminal() && !output.is_draft();
        let size = inputs.iter().map(|input| input.size).sum::<Option<u64>>();
        // Between two pipes, a bar would only get in the way of whatever prints next.
        if !is_typed && !shows_results && size.map_or(output.is_draft(), |size| size >= PROGRESS_BYTES) {
            report::show_progress(size);
        }
        let job = Job {
            options: self.input.for_transform(&program.transform)?,
            program: program.clone(),
            inputs,
            encoder,
            on_error: self.on_error,
            threads,
        };
        let mut ledger = Ledger::new(output.name.clone(), output, rejects);
        ledger.withheld = (!ledger.output.is_draft()).then(|| tables::Withheld::new(&program));
        let ledger = stream::run(job, ledger);
        PROGRESS.finish_and_clear();
        let ledger = ledger?;
        if !ledger.is_cut_short {
            tables::conclude(&program)?;
        }
        let is_input = |output: &PathBuf| {
            files.iter().filter_map(|file| file.path.as_ref()).any(|input| is_same_file(output, input))
        };
        self.conclude(ledger, self.output.as_ref().is_some_and(is_input))
    }

    fn open_output(&self, tables: &[Table], inputs: &[Input]) -> Result<(Destination, Encoder), Failure> {
        match (&self.out_dir, tables.len()) {
            (None, 0 | 1) => {
                let output = Destination::open(self.output.as_deref())?;
                let encoder = self.format.encoder(self.output.as_deref(), output.is_stdout());
                Ok((output, encoder))
            }
            (None, count) => Err(Failure::usage(
                Message::error(format!("the pipeline writes to {count} tables"))
                    .help("`--out-dir DIR` gives each a file"),
            )),
            (Some(_), 0) => Err(Failure::usage(
                Message::error("`--out-dir` is for the tables of a LAT pipeline").help("use `-o FILE`"),
            )),
            (Some(folder), _) => {
                let in_use: Vec<_> = inputs
                    .iter()
                    .filter_map(|input| input.path.as_deref())
                    .chain(self.rejects.as_deref())
                    .collect();
                Ok((
                    Destination::open_tables(folder, tables, self.format.format(None), &in_use)?,
                    self.format.table_encoder(tables),
                ))
            }
        }
    }

    fn open_rejects(&self, inputs: &[Input]) -> Result<Option<Destination>, Failure> {
        let Some(path) = &self.rejects else { return Ok(None) };
        if self.on_error != OnError::Skip {
            return Err(Failure::usage(Message::error("`--rejects` needs `--on-error skip`")));
        }
        let mut others = inputs.iter().filter_map(|input| input.path.as_ref()).chain(&self.output);
        if others.any(|other| is_same_file(path, other)) {
            return Err(Failure::usage(
                Message::error("`--rejects` names an input or the output").at(path.display()),
            ));
        }
        Destination::open(Some(path)).map(Some)
    }

    fn conclude(&self, ledger: Ledger<Destination>, replaces_input: bool) -> Result<(), Failure> {
        let Ledger { output, rejects, totals: Totals { accepted, rejected, defused }, .. } = ledger;
        if defused > 0 {
            let cells = counted(defused, "cell");
            let warning =
                Message::warning(format!("put a ' before {cells} that a spreadsheet would run as a formula"));
            report::print(warning.help("`--to csv-exact` leaves cells as they are"));
        }
        let summary = format!("skipped {rejected} of {}", counted(accepted + rejected, "record"));
        let message = match (&rejects, self.max_rejects) {
            _ if rejected == 0 => None,
            (None, _) => Some(Message::error(&summary).help("`--rejects FILE` keeps them, and exits 0")),
            (_, Some(most)) if rejected > most => {
                Some(Message::error(format!("{summary}, more than `--max-rejects {most}`")))
            }
            _ if accepted == 0 => Some(Message::error(format!("{summary}: every one failed"))),
            (Some(rejects), _) => {
                report::print(Message::warning(format!("{summary}, kept in {}", rejects.name)));
                None
            }
        };
        let Some(mut message) = message else {
            // The rejects go first: once the output has replaced its input, they are the only copy.
            return Destination::commit_all(rejects.into_iter().chain([output]), replaces_input);
        };
        if output.is_draft() {
            message = message.note(format!("{} was not written", output.name));
        }
        if let Some(rejects) = rejects {
            let name = rejects.name.clone();
            let fate = if rejects.commit_if_new() { "holds the failed records" } else { "was not replaced" };
            message = message.note(format!("{name} {fate}"));
        }
        Err(Failure::new(Status::Record, message))
    }
}
