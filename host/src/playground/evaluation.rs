//! Answers one request. Every stage is bounded, since anyone who reaches the page chooses the spec.

use std::io::Cursor;
use std::time::{Duration, Instant};

use remold::{
    Compiler, Context, Engine, JoltAppend, Language, Limits, Listing, PADDING, Runner, Spec, Transform,
};
use serde_json::{Value, json};

use super::problem::Problem;
use crate::input::{Batch, Cause, Input, OnError, Options, Position, Reader};

const SPEC_BYTES: usize = 32 << 10;
const INPUT_BYTES: usize = 256 << 10;
const CONTEXT_BYTES: usize = 32 << 10;
/// For one record's values, and for the output of all records.
const MEMORY_BYTES: usize = 4 << 20;
const STEPS: u64 = 1_000_000;
const RECORDS: usize = 500;
/// One record may give any number of documents. The rest are only counted.
const SHOWN_OUTPUTS: usize = 100;
/// No record is started after this long, in the run or in the trace.
const STAGE_TIME: Duration = Duration::from_secs(1);
const MEASURING_TIME: Duration = Duration::from_millis(30);

pub fn answer(request: &[u8]) -> Result<Value, Problem> {
    let request: Value = serde_json::from_slice(request)
        .map_err(|error| Problem::general(format!("the request is not JSON: {error}")))?;
    let specs = [read_spec(&request)?];
    let input = text(&request, "input", INPUT_BYTES)?;
    let context = read_context(text(&request, "context", CONTEXT_BYTES)?)?;

    let mut limits = Limits::default();
    (limits.record_bytes, limits.memory_bytes, limits.steps) = (MEMORY_BYTES, MEMORY_BYTES, STEPS);
    let compiler = Compiler::new().limits(limits);
    let started = Instant::now();
    let transform = compiler.compile(&specs)?;
    let compile_time = started.elapsed();
    if let Some(table) = transform.lookup_tables().iter().find(|table| table.rows().is_none()) {
        let name = table.name();
        return Err(Problem::general(format!("the playground reads no files: give `{name}` its \"rows\"")));
    }

    let mut runner = transform.runner();
    runner.set_context(context.clone());
    let run = Run::of(&mut runner, input)?;
    let warnings = transform.warnings().iter().cloned().map(Problem::from);
    let speed = run.problems.is_empty().then(|| measure(&mut runner, &run.records)).flatten();
    let started = Instant::now();
    let timely = run.records.iter().map(Vec::as_slice).take_while(|_| started.elapsed() < STAGE_TIME);
    let trace = compiler.trace(&specs, context.as_ref(), timely)?;
    Ok(json!({
        "trace": trace.to_json(),
        "problems": run.problems.into_iter().chain(warnings).map(Problem::into_json).collect::<Value>(),
        "outputs": run.outputs,
        "outputCount": run.output_count,
        "records": run.records.len(),
        "ir": transform.explain(Listing::Ir),
        "native": transform.engine() != Engine::Interpreter,
        "compileSeconds": compile_time.as_secs_f64(),
        "speed": speed,
    }))
}

/// A member that is left out is empty.
fn text<'a>(request: &'a Value, name: &str, limit: usize) -> Result<&'a str, Problem> {
    let text = request.get(name).map_or(Some(""), Value::as_str);
    let text = text.ok_or_else(|| Problem::general(format!("the request's \"{name}\" must be a string")))?;
    if text.len() > limit {
        let limit = limit >> 10;
        return Err(Problem::general(format!(
            "the {name} is larger than the playground's limit of {limit} KiB"
        )));
    }
    Ok(text)
}

fn read_spec(request: &Value) -> Result<Spec, Problem> {
    let name = text(request, "language", SPEC_BYTES)?;
    let language =
        Language::named(name).ok_or_else(|| Problem::general(format!("no language is named `{name}`")))?;
    let append = if request["perMatch"] == true { JoltAppend::PerMatch } else { JoltAppend::PerWrite };
    Ok(Spec::new(language, text(request, "spec", SPEC_BYTES)?).jolt_append(append))
}

fn read_context(text: &str) -> Result<Option<Context>, Problem> {
    let refuse = |message: &str, offset: usize| {
        let position = Position::after(&text.as_bytes()[..offset.min(text.len())], b'\n');
        Problem::general(message).at("context", position)
    };
    match text.trim_ascii_start() {
        "" => Ok(None),
        object if object.starts_with('{') => Context::from_json(text.as_bytes())
            .map(Some)
            .map_err(|error| refuse(&format!("malformed JSON: {error}"), error.offset)),
        other => Err(refuse("the context must be a JSON object", text.len() - other.len())),
    }
}

/// What became of the input.
#[derive(Default)]
struct Run {
    /// Those that are well formed, as JSON.
    records: Vec<Vec<u8>>,
    outputs: Vec<Value>,
    output_count: usize,
    output_bytes: usize,
    problems: Vec<Problem>,
}

impl Run {
    /// Reads `text` as `remold run` reads a file, and goes on after a record that fails.
    fn of(runner: &mut Runner, text: &str) -> Result<Self, Problem> {
        let input = Input { path: None, name: "input".into(), size: Some(text.len() as u64) };
        let options = Options::default().for_transform(runner.transform())?;
        let mut reader = Reader::new(&input, Box::new(Cursor::new(text.to_owned())), &options, MEMORY_BYTES);
        let (mut run, mut batch, mut position) = (Self::default(), Batch::default(), Position::default());
        let (started, mut rejections, mut excess) = (Instant::now(), Vec::new(), None);
        while excess.is_none() && reader.read(&mut batch)? {
            let walked = batch.walk(OnError::Skip, &mut rejections, |buffer, record| {
                runner.load(buffer, record.clone())?;
                excess = excess.take().or_else(|| run.excess(started));
                if excess.is_some() { Ok(()) } else { run.add(runner, &buffer[record]) }
            });
            let has_ended = rejections.iter().any(|rejection| rejection.is_fatal);
            let reported = rejections.drain(..).take(RECORDS - run.problems.len());
            run.problems.extend(reported.map(|rejection| rejection.placed_after(position).into()));
            position = position + walked.distance;
            if has_ended {
                break;
            }
        }
        let stop =
            |limit| Problem::general(format!("the rest was not run: the playground stops after {limit}"));
        run.problems.extend(excess.map(stop));
        Ok(run)
    }

    /// The limit that forbids another record, if any.
    fn excess(&self, started: Instant) -> Option<String> {
        if self.records.len() == RECORDS {
            Some(format!("{RECORDS} records"))
        } else if self.output_bytes > MEMORY_BYTES {
            Some(format!("{} MiB of output", MEMORY_BYTES >> 20))
        } else {
            (started.elapsed() > STAGE_TIME).then(|| format!("{STAGE_TIME:?}"))
        }
    }

    fn add(&mut self, runner: &mut Runner, record: &[u8]) -> Result<(), Cause> {
        let mut out = Vec::new();
        self.records.push(record.into());
        runner.run(record, &mut out)?;
        self.output_bytes += out.len();
        let documents = String::from_utf8_lossy(&out);
        self.output_count += documents.lines().count();
        for (index, document) in documents.lines().enumerate().take(SHOWN_OUTPUTS - self.outputs.len()) {
            let table = table_name(runner.transform(), runner.outputs().get(index));
            self.outputs.push(json!({"text": document, "table": table}));
        }
        Ok(())
    }
}

fn table_name<'a>(transform: &'a Transform, output: Option<&u32>) -> Option<&'a str> {
    Some(&transform.tables().get(*output? as usize)?.name)
}

/// Runs the records over and over on this thread, from bytes to bytes.
fn measure(runner: &mut Runner, records: &[Vec<u8>]) -> Option<Value> {
    let padded: Vec<_> = records.iter().map(|record| [record, &[b' '; PADDING][..]].concat()).collect();
    let (mut records, mut out, started) = (padded.iter().cycle(), Vec::new(), Instant::now());
    let (mut count, mut bytes) = (0, 0);
    while started.elapsed() < MEASURING_TIME {
        // Reading the clock costs as much as a small record, so it is read ever less often.
        for _ in 0..=count / 8 {
            let record = records.next()?;
            let length = record.len() - PADDING;
            out.clear();
            runner.load(record, 0..length).ok()?.run(&mut out).ok()?;
            (count, bytes) = (count + 1, bytes + length);
        }
    }
    let seconds = started.elapsed().as_secs_f64();
    Some(json!({
        "recordsPerSecond": f64::from(count) / seconds,
        "bytesPerSecond": bytes as f64 / seconds,
        "debugBuild": cfg!(debug_assertions),
    }))
}
