//! Loads the tables that a program joins, each on all threads, and reports on them after the run.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::{mem, panic, thread};

use remold::{LookupTable, TableError, TableLoader, Transform};

use crate::failure::{Failure, Status};
use crate::input::{self, Batch, Input, OnError, Position, Reader, Rejection};
use crate::report::{self, Message, PROGRESS, counted};
use crate::spec::Program;

/// A file that the command line gives for a table.
#[derive(Clone, Debug)]
pub struct Binding {
    pub name: String,
    pub path: PathBuf,
    pub options: input::Options,
}

impl Binding {
    pub fn parse(text: &str) -> Result<Self, &'static str> {
        let (name, path) = text.split_once('=').ok_or("expected a table's name, `=` and a file")?;
        Ok(Self { name: name.into(), path: path.into(), options: input::Options::default() })
    }
}

/// Loads in the order of declaration, since a table's steps may read earlier ones. Gives the files.
pub fn load(program: &Program, inputs: &[Input], threads: usize) -> Result<Vec<Input>, Failure> {
    let unloaded = program.transform.lookup_tables().iter().filter(|table| table.rows().is_none());
    let tables: Vec<_> = unloaded.collect();
    let is_stray = |binding: &&Binding| tables.iter().all(|table| table.name() != binding.name);
    if let Some(Binding { name, .. }) = program.table_files.iter().find(is_stray) {
        return Err(Failure::usage(Message::error(format!("no table named `{name}` is read from a file"))));
    }
    let files = tables.iter().map(|table| file_of(table, &program.table_files));
    let files: Vec<_> = files.collect::<Result<_, _>>()?;
    let is_stdin = |input: &&Input| input.path.is_none();
    if files.iter().map(|(input, _)| input).chain(inputs.iter().find(is_stdin)).filter(is_stdin).count() > 1 {
        return Err(Failure::usage(Message::error("only one side of a join can be standard input")));
    }
    for (table, (input, options)) in tables.iter().zip(&files) {
        let reader = Reader::open(input, options, program.limits.record_bytes)?;
        let loaders = read(table, program, reader, &input.name, threads)?;
        table.load(loaders).map_err(|error| refusal(&error, &input.name, None))?;
    }
    PROGRESS.reset();
    Ok(files.into_iter().map(|(input, _)| input).collect())
}

fn file_of(table: &LookupTable, bindings: &[Binding]) -> Result<(Input, input::Options), Failure> {
    let name = table.name();
    let (input, options) = match (bindings.iter().rfind(|binding| binding.name == name), table.file()) {
        (Some(binding), _) => (Input::new(&binding.path)?, binding.options.clone()),
        (None, Some(file)) => {
            (Input::new(&Path::new(table.declared_in()).with_file_name(file))?, input::Options::default())
        }
        (None, None) => {
            let message = Message::error(format!("the table `{name}` has no file"));
            return Err(Failure::usage(
                message.help(format!("give it \"file\", or use `--table {name}=FILE`")),
            ));
        }
    };
    Ok((input, options.with_layout(table.layout())?))
}

/// What the threads that load one file share.
struct Progress {
    /// None once there is nothing more to read, or no reason to.
    reader: Option<Reader>,
    /// The extent of each batch that was taken, and its failure.
    batches: Vec<(Position, Option<Rejection>)>,
    failure: Option<Failure>,
}

impl Progress {
    fn take_batch(&mut self, batch: &mut Batch) -> Option<usize> {
        let read = self.reader.as_mut()?.read(batch);
        if !matches!(read, Ok(true)) {
            (self.reader, self.failure) = (None, read.err());
            return None;
        }
        self.batches.push(Default::default());
        Some(self.batches.len() - 1)
    }
}

fn read<'a>(
    table: &'a LookupTable,
    program: &Program,
    reader: Reader,
    file: &str,
    threads: usize,
) -> Result<Vec<TableLoader<'a>>, Failure> {
    let progress = Mutex::new(Progress { reader: Some(reader), batches: Vec::new(), failure: None });
    let lock = || progress.lock().unwrap_or_else(PoisonError::into_inner);
    let work = || {
        let (mut loader, mut batch) = (table.loader(program.context.clone()), Batch::default());
        let mut rejections = Vec::new();
        loop {
            let Some(number) = lock().take_batch(&mut batch) else { return loader };
            loader.begin_batch(number as u64);
            let walked =
                batch.walk(OnError::Stop, &mut rejections, |buffer, row| Ok(loader.add_within(buffer, row)?));
            let mut progress = lock();
            progress.reader.take_if(|_| !rejections.is_empty());
            progress.batches[number] = (walked.distance, rejections.pop());
        }
    };
    let loaders = thread::scope(|scope| {
        let spawn = |_| thread::Builder::new().spawn_scoped(scope, work);
        let workers = (0..threads).map(spawn).collect::<Result<Vec<_>, _>>().map_err(|error| {
            Failure::usage(
                Message::error(format!("cannot start a thread: {error}")).help("lower `--threads`"),
            )
        });
        let finished = workers?.into_iter().map(|worker| worker.join());
        Ok(finished.map(|loader| loader.unwrap_or_else(|panic| panic::resume_unwind(panic))).collect())
    });
    let Progress { batches, failure, .. } = progress.into_inner().unwrap_or_else(PoisonError::into_inner);
    let mut position = Position::default();
    for (distance, rejection) in batches {
        if let Some(rejection) = rejection {
            return Err(rejection.placed_after(position).into_failure(file));
        }
        position = position + distance;
    }
    failure.map_or(loaders, Err)
}

fn refusal(error: &TableError, place: &str, note: Option<&str>) -> Failure {
    let message = note.into_iter().fold(Message::error(error.to_string()).at(place), Message::note);
    let (status, help) = match error {
        TableError::Empty => {
            (Status::Record, "`--allow-empty`, or \"allow-empty\" in a pipeline, accepts that")
        }
        TableError::OutOfMemory => {
            (Status::Record, "a table is held in memory; its `steps` can drop rows and columns")
        }
        TableError::Duplicate { .. } => {
            (Status::Record, "a join of `one` needs distinct keys; any other keeps every match")
        }
        _ => (
            Status::Usage,
            "`--on PARENT_KEY=CHILD_KEY`, or \"on\" in a pipeline, joins columns of different names",
        ),
    };
    Failure::new(status, message.help(help))
}

/// Output that waits until a parent has had each column of a join's key, so that a mistyped key prints nothing.
pub struct Withheld {
    transform: Transform,
    output: Vec<u8>,
}

impl Withheld {
    const MOST_BYTES: usize = 16 << 20;

    pub fn new(program: &Program) -> Self {
        Self { transform: program.transform.clone(), output: Vec::new() }
    }

    /// Keeps `output`, or else gives what was kept before, which is to be written ahead of it.
    pub fn release(&mut self, output: &[u8]) -> Result<Option<Vec<u8>>, Failure> {
        match self.transform.check_join_keys() {
            Ok(()) => Ok(Some(mem::take(&mut self.output))),
            Err(error) if self.output.len() + output.len() > Self::MOST_BYTES => {
                let note = "if only later parents have it, use `-o FILE`, which waits for all of them";
                Err(refusal(&error, "the parents of the first 16 MiB of a join", Some(note)))
            }
            Err(_) => {
                self.output.extend_from_slice(output);
                Ok(None)
            }
        }
    }
}

/// For when every record has been read.
pub fn conclude(program: &Program) -> Result<(), Failure> {
    program.transform.check_join_keys().map_err(|error| refusal(&error, "the parents of a join", None))?;
    for table in program.transform.lookup_tables() {
        if let Some(count @ 1..) = table.unmatched_rows() {
            let (rows, name) = (counted(table.rows().unwrap_or(count), "row"), table.name());
            report::print(Message::warning(format!("{count} of {rows} of `{name}` matched no parent")));
        }
    }
    Ok(())
}
