//! Feeds generated JOLT specs, with records and remold's results, to the judge in `tests/java-jolt`.

use std::collections::HashSet;
use std::io::{BufWriter, Write};
use std::process::{Command, Stdio};

use serde_json::json;

use crate::case::{CONTEXT, Case, ORACLE, Outcome};
use crate::dice::Dice;
use crate::records::Shape;
use crate::{jolt, setting};

const DEFAULT_SPECS: u64 = 50_000;
const MISCHIEF: [usize; 4] = [0, 5, 12, 30];
/// Each spec of a chain is judged by itself, on what the one before it gave.
const CHAIN_LENGTH: usize = 3;
/// The generator's one function that only the community's fork has.
const NOT_IN_JOLT: &str = "=multiply(";

#[test]
#[ignore = "it needs a JVM: run tests/java-jolt/compare"]
fn java_jolt_differs_only_as_documented() {
    let mut judge = Command::new("java")
        .args(["-Xmx128m", "-XX:-OmitStackTraceInFastThrow", "-Dfile.encoding=UTF-8", "Judge"])
        .stdin(Stdio::piped())
        .spawn()
        .expect("Java starts");
    let mut lines = BufWriter::new(judge.stdin.take().expect("it is piped"));
    let context = str::from_utf8(CONTEXT).expect("the context is JSON");
    let (mut specs, wanted) = (HashSet::new(), setting("REMOLD_ROUNDS").unwrap_or(DEFAULT_SPECS) as usize);
    let mut seeds = setting("REMOLD_SEED").unwrap_or(0)..;
    while specs.len() < wanted {
        let dice = &mut Dice::new(seeds.next().expect("seeds do not end"));
        let shape = Shape::of_record(dice);
        let mut records = MISCHIEF.map(|mischief| shape.record(dice, mischief));
        for _ in 0..CHAIN_LENGTH.min(wanted - specs.len()) {
            let (language, spec) =
                jolt::generate(dice, &serde_json::from_str(&records[0]).unwrap_or_default());
            if spec.contains(NOT_IN_JOLT) {
                continue;
            }
            let outcomes =
                Case { steps: vec![(language, spec.clone())], records: records.to_vec() }.run(ORACLE);
            for (record, outcome) in records.iter_mut().zip(outcomes) {
                let mut line = json!({"spec": spec, "record": record, "context": context});
                match outcome {
                    Outcome::Output(output) => {
                        line["output"] = output.as_str().into();
                        *record = output;
                    }
                    Outcome::OverBudget => continue,
                    Outcome::Panicked(message) => panic!("{spec} on {record}: {message}"),
                    failure => line["error"] = failure.to_string().into(),
                }
                writeln!(lines, "{line}").expect("the judge reads");
            }
            specs.insert(spec);
        }
    }
    drop(lines);
    assert!(judge.wait().expect("Java ends").success(), "some differences have no rule");
}
