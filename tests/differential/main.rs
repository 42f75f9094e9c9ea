//! Runs random chains of specs on random records, and requires that neither the engine nor the optimizer shows.
//!
//! The oracle is the interpreter without the optimizer. Output must agree byte for byte, and errors word for word;
//! only running out of a budget may differ. Each step is generated from a sample of what the steps before it give,
//! so that it matches something.
//!
//! A chain depends on its seed alone. `REMOLD_SEED` is the first seed and `REMOLD_ROUNDS` their number:
//!
//! ```sh
//! REMOLD_SEED=1000 REMOLD_ROUNDS=50000 cargo test --test differential
//! ```
//!
//! With `REMOLD_ROUNDS` set, each seed is shown before it runs, and a lone one with its chain, so that a crash in
//! generated code can be traced.

mod braces;
mod dice;
mod embedding;
mod grammar;
mod jmespath;
mod jolt;
mod jslt;
mod pipeline;
mod records;
mod shrink;

use std::io::{Write, stderr};
use std::{env, fmt, panic};

use remold::{Compiler, Context, Engine, Error, FaultKind, Language, Limits, Spec};
use serde_json::Value;

use dice::Dice;
use records::Shape;

const DEFAULT_ROUNDS: u64 = 200;
const MOST_REPORTS: usize = 8;
/// Of each record, as [`Shape::record`] takes it. The first is the sample.
const MISCHIEF: [usize; 12] = [0, 0, 2, 3, 5, 5, 8, 8, 12, 15, 25, 40];
const CONTEXT: &[u8] = br#"{"global": {"a": [1, {"b": 2.50}], "id": "c"}}"#;

type Configuration = (Engine, bool);
const ORACLE: Configuration = (Engine::Interpreter, false);
const OTHERS: [Configuration; 3] =
    [(Engine::Interpreter, true), (Engine::Native, false), (Engine::Native, true)];

type Generator = fn(&mut Dice, &Value) -> (Language, String);
/// Each with its share of the steps. JOLT has the most ways to write.
const GENERATORS: [(Generator, usize); 5] = [
    (jolt::generate, 9),
    (jmespath::generate, 3),
    (jslt::generate, 4),
    (braces::generate, 3),
    (pipeline::generate, 1),
];

#[derive(Clone)]
struct Case {
    steps: Vec<(Language, String)>,
    records: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
enum Outcome {
    Output(String),
    Failed(String),
    OverBudget,
    Refused(String),
    Panicked(String),
}

impl Case {
    fn generate(seed: u64) -> Self {
        let dice = &mut Dice::new(seed);
        let generators: Vec<_> =
            GENERATORS.iter().flat_map(|(generator, share)| vec![*generator; *share]).collect();
        let shape = Shape::of_record(dice);
        let records: Vec<_> = MISCHIEF.iter().map(|mischief| shape.record(dice, *mischief)).collect();
        let (mut steps, mut sample) = (Vec::new(), records[0].clone());
        for _ in 0..dice.between(1, 4) {
            let (generator, input) =
                (dice.pick(&generators), serde_json::from_str(&sample).unwrap_or_default());
            // A step that leaves little is mostly drawn again. One that does not compile stays, and is counted.
            let (step, outcome) = loop {
                let step = generator(dice, &input);
                let outcome =
                    Self { steps: vec![step.clone()], records: vec![sample.clone()] }.run(ORACLE).remove(0);
                let is_dull = matches!(&outcome, Outcome::Output(output) if output.len() < 24);
                if !(is_dull || matches!(outcome, Outcome::Failed(_))) || dice.chance(12) {
                    break (step, outcome);
                }
            };
            steps.push(step);
            if let Outcome::Output(output) = outcome
                && let Some(first) = output.lines().next()
            {
                sample = first.into();
            }
        }
        Self { steps, records }
    }

    /// An outcome for each record, all from one runner.
    fn run(&self, (engine, optimize): Configuration) -> Vec<Outcome> {
        let run = || {
            let specs: Vec<_> =
                self.steps.iter().map(|(language, text)| Spec::new(*language, text)).collect();
            let transform =
                Compiler::new().engine(engine).optimize(optimize).limits(limits()).compile(&specs);
            let mut runner = transform.map_err(|error| Outcome::Refused(error.to_string()))?.runner();
            runner.set_context(Some(Context::from_json(CONTEXT).expect("the context is JSON")));
            let outcome = |record: &String| {
                let mut out = Vec::new();
                match runner.run(record.as_bytes(), &mut out) {
                    Ok(()) => Outcome::Output(String::from_utf8(out).expect("output is UTF-8")),
                    Err(Error::Failed { kind: FaultKind::Limit, .. }) => Outcome::OverBudget,
                    Err(error @ Error::Failed { kind: FaultKind::Internal, .. }) => {
                        Outcome::Panicked(error.to_string())
                    }
                    Err(error) => Outcome::Failed(error.to_string()),
                }
            };
            Ok(self.records.iter().map(outcome).collect())
        };
        let outcomes = panic::catch_unwind(run).unwrap_or_else(|payload| {
            let message =
                payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref().copied());
            Err(Outcome::Panicked(
                message.and_then(|message| message.lines().next()).unwrap_or_default().into(),
            ))
        });
        outcomes.unwrap_or_else(|outcome| vec![outcome; self.records.len()])
    }

    /// The first pair of the oracle's outcome and another that disagree. A panic agrees with nothing.
    fn difference(&self, expected: &[Outcome], configuration: Configuration) -> Option<(Outcome, Outcome)> {
        expected.iter().cloned().zip(self.run(configuration)).find(|outcomes| match outcomes {
            (Outcome::Panicked(_), _) | (_, Outcome::Panicked(_)) => true,
            (Outcome::OverBudget, _) | (_, Outcome::OverBudget) => false,
            (expected, found) => expected != found,
        })
    }

    fn report(mut self, seed: u64, configuration: Configuration) -> String {
        let difference = |case: &Self| case.difference(&case.run(ORACLE), configuration);
        shrink::shrink(&mut self, |case| difference(case).is_some());
        let outcomes = difference(&self).map_or("it does not recur".into(), |(expected, found)| {
            format!("expected {expected}\nfound    {found}")
        });
        format!(
            "\nREMOLD_SEED={seed}: {:?}, optimize: {}\n{self}{outcomes}\n",
            configuration.0, configuration.1
        )
    }
}

impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.steps
            .iter()
            .try_for_each(|(language, text)| writeln!(f, "{:8} {text}", format!("{language:?}")))?;
        self.records.iter().try_for_each(|record| writeln!(f, "in       {record}"))
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Output(text) | Self::Failed(text) | Self::Refused(text) => f.write_str(text),
            Self::Panicked(message) => write!(f, "a panic: {message}"),
            Self::OverBudget => f.write_str("a spent budget"),
        }
    }
}

/// Tight, because a step that copies a container into each of its own members grows exponentially.
fn limits() -> Limits {
    let mut limits = Limits::default();
    (limits.steps, limits.memory_bytes) = (200_000, 2 << 20);
    limits
}

/// Unlike `eprint!`, this is not captured, so it outlives a crash or an interrupted run.
fn show(text: &str) {
    stderr().write_all(text.as_bytes()).expect("standard error is open");
}

fn setting(name: &str) -> Option<u64> {
    env::var(name).ok().map(|text| text.parse().unwrap_or_else(|_| panic!("{name} must be a whole number")))
}

#[test]
fn engines_and_optimizer_agree() {
    let (first, asked_rounds) = (setting("REMOLD_SEED").unwrap_or(0), setting("REMOLD_ROUNDS"));
    let rounds = asked_rounds.unwrap_or(DEFAULT_ROUNDS);
    let (mut failed_seeds, mut refusals) = (Vec::new(), Vec::new());
    let (mut outcomes, mut outputs) = (0, 0);
    for seed in first..first + rounds {
        let case = Case::generate(seed);
        match asked_rounds {
            Some(1) => show(&case.to_string()),
            Some(_) => show(&format!("seed {seed}\r")),
            None => {}
        }
        let expected = case.run(ORACLE);
        if let Outcome::Refused(error) = &expected[0] {
            refusals.push(error.clone());
        }
        outcomes += expected.len();
        outputs += expected
            .iter()
            .filter(|outcome| matches!(outcome, Outcome::Output(text) if !["", "null"].contains(&&**text)))
            .count();
        if let Some(configuration) =
            OTHERS.into_iter().find(|other| case.difference(&expected, *other).is_some())
        {
            show(&case.report(seed, configuration));
            failed_seeds.push(seed);
        }
        if failed_seeds.len() == MOST_REPORTS {
            break;
        }
    }
    assert!(failed_seeds.is_empty(), "the configurations differ on the seeds {failed_seeds:?}");
    println!("{} of {rounds} chains were refused; {outputs} of {outcomes} runs gave output", refusals.len());
    if rounds >= DEFAULT_ROUNDS {
        assert!(
            refusals.len() as u64 * 20 < rounds,
            "too many chains were refused:\n{}",
            refusals.join("\n")
        );
        assert!(outputs * 3 > outcomes * 2, "too few runs gave output");
    }
}
