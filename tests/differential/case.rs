//! A chain with its records: how one is generated, run and compared. The fuzz targets use it too.

use std::{fmt, panic};

use remold::{Compiler, Context, Engine, Error, FaultKind, Language, Limits, Spec};
use serde_json::Value;

use crate::dice::Dice;
use crate::records::Shape;
use crate::{braces, jmespath, jolt, jslt, pipeline, shrink};

/// Of each record, as [`Shape::record`] takes it. The first is the sample.
const MISCHIEF: [usize; 12] = [0, 0, 2, 3, 5, 5, 8, 8, 12, 15, 25, 40];
pub const CONTEXT: &[u8] = br#"{"global": {"a": [1, {"b": 2.50}], "id": "c"}}"#;

pub type Configuration = (Engine, bool);
pub const ORACLE: Configuration = (Engine::Interpreter, false);
pub const OTHERS: [Configuration; 3] =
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
pub struct Case {
    pub steps: Vec<(Language, String)>,
    pub records: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    Output(String),
    Failed(String),
    OverBudget,
    Refused(String),
    Panicked(String),
}

impl Case {
    /// The `script` makes the first choices of the steps, and the `seed` all others.
    pub fn generate(seed: u64, script: &[u8]) -> Self {
        let dice = &mut Dice::new(seed);
        let generators: Vec<_> =
            GENERATORS.iter().flat_map(|(generator, share)| vec![*generator; *share]).collect();
        let shape = Shape::of_record(dice);
        let records: Vec<_> = MISCHIEF.iter().map(|mischief| shape.record(dice, *mischief)).collect();
        dice.follow(script);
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
    pub fn run(&self, (engine, optimize): Configuration) -> Vec<Outcome> {
        let run = || {
            let specs: Vec<_> =
                self.steps.iter().map(|(language, text)| Spec::new(*language, text)).collect();
            let transform =
                Compiler::new().engine(engine).optimize(optimize).limits(limits()).compile(&specs);
            let mut runner = transform.map_err(|error| Outcome::Refused(error.to_string()))?.runner();
            runner.set_context(Some(Context::from_json(CONTEXT).expect("the context is JSON")));
            let outcome = |record: &String| {
                let mut out = Vec::new();
                runner.make_repeatable(0, 0);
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
    pub fn difference(
        &self,
        expected: &[Outcome],
        configuration: Configuration,
    ) -> Option<(Outcome, Outcome)> {
        expected.iter().cloned().zip(self.run(configuration)).find(|outcomes| match outcomes {
            (Outcome::Panicked(_), _) | (_, Outcome::Panicked(_)) => true,
            (Outcome::OverBudget, _) | (_, Outcome::OverBudget) => false,
            (expected, found) => expected != found,
        })
    }

    pub fn report(mut self, configuration: Configuration) -> String {
        let difference = |case: &Self| case.difference(&case.run(ORACLE), configuration);
        shrink::shrink(&mut self, |case| difference(case).is_some());
        let outcomes = difference(&self).map_or("it does not recur".into(), |(expected, found)| {
            format!("expected {expected}\nfound    {found}")
        });
        format!("{:?}, optimize: {}\n{self}{outcomes}\n", configuration.0, configuration.1)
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
pub fn limits() -> Limits {
    let mut limits = Limits::default();
    (limits.steps, limits.memory_bytes) = (200_000, 2 << 20);
    limits
}
