//! `remold bench`: times both engines, with and without the optimizer, on one thread and on records in memory.
//!
//! The contestants take turns, so that a busy machine slows them alike, and each keeps its fastest pass.

use std::hint::black_box;
use std::ops::Range;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::Args;
use remold::{Engine, Error, FaultKind, PADDING, Runner, Spec};
use serde_json::json;

use crate::failure::Failure;
use crate::input::{self, Flaw, Input, Reader};
use crate::output;
use crate::report::{Message, counted};
use crate::spec::{self, Program};

/// The first is the cheapest to compile, against which the others must pay for themselves.
const SETTINGS: [(Engine, bool); 4] = [
    (Engine::Interpreter, false),
    (Engine::Interpreter, true),
    (Engine::Native, false),
    (Engine::Native, true),
];
const COMPILATIONS: usize = 3;
/// A pass over few records is repeated until it has this many bytes, so that the clock can resolve it.
const PASS_BYTES: usize = 1 << 20;
/// Further runs of each loaded record, whose extra time is the time without scanning.
const REPEATS: u32 = 4;
const FIXED_CLOCK_MILLISECONDS: i64 = 1_700_000_000_000;

#[derive(Args)]
pub struct Arguments {
    /// The spec, unless -e gives it; then the input, which is held in memory
    #[arg(value_name = "FILE", required = true)]
    paths: Vec<PathBuf>,
    /// Print the figures as JSON
    #[arg(long)]
    json: bool,
    /// Keep timing for at least this long
    #[arg(long, value_name = "SECONDS", default_value = "2", value_parser = parse_seconds)]
    time: Duration,
    #[command(flatten)]
    spec: spec::Options,
    #[command(flatten)]
    input: input::Options,
}

fn parse_seconds(text: &str) -> Result<Duration, &'static str> {
    text.parse()
        .ok()
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
        .ok_or("expected a number of seconds")
}

#[derive(Default)]
struct Records {
    text: Vec<u8>,
    ranges: Vec<Range<usize>>,
    /// How many fail in the spec.
    failing: usize,
}

struct Contestant {
    engine: Engine,
    is_optimized: bool,
    runner: Runner,
    compilation: Duration,
    guard_failures: u64,
    /// Seconds for the fastest pass that ran each record once, and that ran it `REPEATS` more times.
    once: f64,
    repeated: f64,
}

pub fn execute(arguments: &Arguments) -> Result<(), Failure> {
    let (path, [input]) = arguments.spec.take_spec(&arguments.paths) else {
        return Err(Failure::usage(Message::error("`bench` takes one spec and one input")));
    };
    let chain = arguments.spec.read_chain(path)?;
    let program = arguments.spec.program(arguments.spec.compiler().compile(&chain)?)?;
    program.report_warnings();
    let contestants = SETTINGS.map(|setting| Contestant::new(&arguments.spec, &chain, &program, setting));
    let mut contestants = contestants.into_iter().collect::<Result<Vec<_>, _>>()?;

    let input = Input::new(input)?;
    let records = read_and_compare(
        Reader::open(
            &input,
            &arguments.input.for_transform(&program.transform)?,
            program.limits.record_bytes,
        )?,
        &mut contestants,
    )?;
    if records.ranges.is_empty() {
        return Err(Failure::usage(Message::error(format!("{} holds no records to time", input.name))));
    }
    contestants
        .iter_mut()
        .for_each(|contestant| contestant.guard_failures = contestant.runner.guard_failures());
    let start = Instant::now();
    loop {
        for contestant in &mut contestants {
            contestant.once = contestant.once.min(records.time(&mut contestant.runner, 1));
            contestant.repeated = contestant.repeated.min(records.time(&mut contestant.runner, 1 + REPEATS));
        }
        if start.elapsed() >= arguments.time {
            break;
        }
    }
    let figures: Vec<_> =
        contestants.iter().map(|contestant| Figures::new(contestant, &contestants[0], &records)).collect();
    output::print(if arguments.json { to_json(&records, &figures) } else { to_table(&records, &figures) })
}

impl Contestant {
    fn new(
        options: &spec::Options,
        chain: &[Spec],
        program: &Program,
        setting: (Engine, bool),
    ) -> Result<Self, Failure> {
        let (engine, is_optimized) = setting;
        let compiler = options.compiler().engine(engine).optimize(is_optimized);
        let (mut program, mut compilation) = (program.clone(), Duration::MAX);
        for _ in 0..COMPILATIONS {
            let start = Instant::now();
            let transform = compiler.compile(chain)?;
            compilation = compilation.min(start.elapsed());
            program.transform = transform;
        }
        crate::tables::load(&program, &[], 1)?;
        let runner = program.runner();
        Ok(Self {
            engine,
            is_optimized,
            runner,
            compilation,
            guard_failures: 0,
            once: f64::MAX,
            repeated: f64::MAX,
        })
    }

    fn engine_name(&self) -> &'static str {
        if self.engine == Engine::Native { "jit" } else { "interp" }
    }

    fn name(&self) -> String {
        format!("{}{}", self.engine_name(), if self.is_optimized { "" } else { " --no-opt" })
    }
}

/// Keeps the records, and checks that every contestant gives the same bytes or the same error for each.
fn read_and_compare(reader: Reader, contestants: &mut [Contestant]) -> Result<Records, Failure> {
    let mut records = Records::default();
    let compared = reader.for_each(|buffer, range| {
        let mut results = Vec::new();
        for Contestant { runner, .. } in contestants.iter_mut() {
            runner.make_repeatable(FIXED_CLOCK_MILLISECONDS, records.ranges.len() as u64);
            let mut out = Vec::new();
            results.push(runner.load(buffer, range.clone())?.run(&mut out).map(|()| out));
        }
        if let Some(other) = results.iter().position(|result| !agree(result, &results[0])) {
            let (first, other) = (contestants[0].name(), contestants[other].name());
            let message = format!("`--engine {other}` and `--engine {first}` disagree on this record");
            return Err(Flaw::new(message).help("this is a bug in remold").into());
        }
        records.failing += usize::from(results[0].is_err());
        records.ranges.push(records.text.len()..records.text.len() + range.len());
        records.text.extend_from_slice(&buffer[range]);
        Ok(())
    });
    records.text.extend_from_slice(&[0; PADDING]);
    compared.map(|()| records)
}

/// Only where a budget runs out may depend on the engine.
fn agree(first: &Result<Vec<u8>, Error>, second: &Result<Vec<u8>, Error>) -> bool {
    let is_past_limit =
        |result: &Result<_, _>| matches!(result, Err(Error::Failed { kind: FaultKind::Limit, .. }));
    is_past_limit(first)
        || is_past_limit(second)
        || first.as_ref().map_err(Error::to_string) == second.as_ref().map_err(Error::to_string)
}

impl Records {
    fn bytes(&self) -> usize {
        self.text.len() - PADDING
    }

    /// Seconds to load each record and run it `runs` times.
    fn time(&self, runner: &mut Runner, runs: u32) -> f64 {
        let (rounds, mut out) = (PASS_BYTES.div_ceil(self.bytes()), Vec::new());
        let start = Instant::now();
        for range in self.ranges.iter().cycle().take(rounds * self.ranges.len()) {
            let Ok(mut record) = runner.load(&self.text, range.clone()) else { continue };
            for _ in 0..runs {
                out.clear();
                black_box((record.run(&mut out).is_ok(), &out));
            }
        }
        start.elapsed().as_secs_f64() / rounds as f64
    }
}

struct Figures<'a> {
    contestant: &'a Contestant,
    megabytes_per_second: f64,
    records_per_second: f64,
    nanoseconds_per_record: f64,
    nanoseconds_without_scanning: f64,
    compile_milliseconds: f64,
    /// None if it is no faster than the baseline.
    pays_off_after: Option<u64>,
}

impl<'a> Figures<'a> {
    fn new(contestant: &'a Contestant, baseline: &Contestant, records: &Records) -> Self {
        let count = records.ranges.len() as f64;
        let saving = (baseline.once - contestant.once) / count;
        let cost = contestant.compilation.saturating_sub(baseline.compilation).as_secs_f64();
        let without_scanning = (contestant.repeated - contestant.once) / f64::from(REPEATS);
        Self {
            contestant,
            megabytes_per_second: records.bytes() as f64 / 1e6 / contestant.once,
            records_per_second: count / contestant.once,
            nanoseconds_per_record: contestant.once * 1e9 / count,
            nanoseconds_without_scanning: without_scanning.clamp(0.0, contestant.once) * 1e9 / count,
            compile_milliseconds: contestant.compilation.as_secs_f64() * 1e3,
            pays_off_after: (saving > 0.0).then(|| (cost / saving).ceil() as u64),
        }
    }
}

fn to_json(records: &Records, figures: &[Figures<'_>]) -> String {
    let result = |figures: &Figures<'_>| {
        json!({
            "engine": figures.contestant.engine_name(),
            "optimized": figures.contestant.is_optimized,
            "megabytes_per_second": figures.megabytes_per_second,
            "records_per_second": figures.records_per_second,
            "nanoseconds_per_record": figures.nanoseconds_per_record,
            "nanoseconds_without_scanning": figures.nanoseconds_without_scanning,
            "compile_milliseconds": figures.compile_milliseconds,
            "pays_off_after_records": figures.pays_off_after,
            "guard_failures": figures.contestant.guard_failures,
        })
    };
    let results: Vec<_> = figures.iter().map(result).collect();
    let (count, bytes) = (records.ranges.len(), records.bytes());
    format!(
        "{}\n",
        json!({ "records": count, "bytes": bytes, "failing_records": records.failing, "results": results })
    )
}

fn to_table(records: &Records, figures: &[Figures<'_>]) -> String {
    let line = |[name, speed, rate, time, unscanned, compile, pays_off, guards]: [String; 8]| {
        format!(
            "{name:<16}{speed:>8}{rate:>12}{time:>11}{unscanned:>15}{compile:>12}{pays_off:>17}{guards:>15}\n"
        )
    };
    let titles = [
        "engine",
        "MB/s",
        "records/s",
        "ns/record",
        "less scanning",
        "compile ms",
        "pays off after",
        "failed guards",
    ];
    let rows = figures.iter().enumerate().map(|(index, figures)| {
        line([
            figures.contestant.name(),
            format!("{:.0}", figures.megabytes_per_second),
            format!("{:.0}", figures.records_per_second),
            format!("{:.0}", figures.nanoseconds_per_record),
            format!("{:.0}", figures.nanoseconds_without_scanning),
            format!("{:.2}", figures.compile_milliseconds),
            figures
                .pays_off_after
                .map_or(if index == 0 { "-" } else { "never" }.into(), |count| counted(count, "record")),
            figures.contestant.guard_failures.to_string(),
        ])
    });
    let (count, megabytes) = (counted(records.ranges.len(), "record"), records.bytes() as f64 / 1e6);
    let failing = if records.failing > 0 {
        format!(", {} failing in the spec", records.failing)
    } else {
        String::new()
    };
    let heading = format!("{count} ({megabytes:.1} MB{failing}) on one thread; the engines agree\n\n");
    heading + &line(titles.map(String::from)) + &rows.collect::<String>()
}
