//! What the fuzz targets share, which is mostly the generators and the oracle of `tests/differential`.
//!
//! An input of several fields has a NUL between them. Fields are plain text, so that `seed.py` can write them and
//! people can read a crash.

#[path = "../../tests/differential/braces.rs"]
mod braces;
#[path = "../../tests/differential/case.rs"]
pub mod case;
#[path = "../../tests/differential/dice.rs"]
mod dice;
#[path = "../../tests/differential/grammar.rs"]
mod grammar;
#[path = "../../tests/differential/jmespath.rs"]
mod jmespath;
#[path = "../../tests/differential/jolt.rs"]
mod jolt;
#[path = "../../tests/differential/jslt.rs"]
mod jslt;
#[path = "../../tests/differential/pipeline.rs"]
mod pipeline;
#[path = "../../tests/differential/records.rs"]
mod records;
#[path = "../../tests/differential/shrink.rs"]
mod shrink;

use libfuzzer_sys::Corpus;
use remold::{Engine, Language};

use case::{Case, Configuration, ORACLE, Outcome};

/// Cranelift takes far longer than a front end, so it compiles only one spec in this many.
const NATIVE_PERIOD: usize = 16;

/// Compiles and runs an input whose fields are a digit that picks one of `languages`, a spec, and records.
pub fn check_spec(languages: &[Language], input: &[u8]) -> Corpus {
    let fields: Vec<_> = str::from_utf8(input).unwrap_or_default().split('\0').collect();
    let [choice, spec, records @ ..] = &fields[..] else { return Corpus::Reject };
    let Some(language) = choice.parse().ok().and_then(|choice: usize| languages.get(choice)) else {
        return Corpus::Reject;
    };
    let records = records.iter().chain(&["{}"]).map(ToString::to_string).collect();
    let engine = if input.len().is_multiple_of(NATIVE_PERIOD) { Engine::Native } else { Engine::Interpreter };
    check_case(Case { steps: vec![(*language, spec.to_string())], records }, (engine, true));
    Corpus::Keep
}

/// Panics, with a small case, unless `configuration` agrees with the oracle.
pub fn check_case(case: Case, configuration: Configuration) {
    let expected = case.run(ORACLE);
    if !matches!(expected[0], Outcome::Refused(_)) && case.difference(&expected, configuration).is_some() {
        panic!("{}", case.report(configuration));
    }
}
