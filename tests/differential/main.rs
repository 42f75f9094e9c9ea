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
mod case;
mod dice;
mod embedding;
mod extremes;
mod grammar;
mod java_jolt;
mod jmespath;
mod jolt;
mod jslt;
mod pipeline;
mod records;
mod shrink;

use std::env;
use std::io::{Write, stderr};

use case::{Case, ORACLE, OTHERS, Outcome};

const DEFAULT_ROUNDS: u64 = 200;
const MOST_REPORTS: usize = 8;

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
        let case = Case::generate(seed, &[]);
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
            show(&format!("\nREMOLD_SEED={seed}: {}", case.report(configuration)));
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
