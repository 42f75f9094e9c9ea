//! remold as a contestant: one thread, through the public API, in the workspace's own build profile.
//!
//! ```text
//! contestant INPUT OUTPUT native|interpreter|no-opt|separate|call|value|new-value LANGUAGE=SPEC...
//! contestant compile LANGUAGE=SPEC...     prints the seconds that the process's first compilation takes
//! contestant cycles COUNT                 compiles, runs and drops a tiny spec, and fails if memory grows
//! contestant languages
//! ```

mod protocol;

use std::error::Error;
use std::process::ExitCode;
use std::time::Instant;

use protocol::{Outcome, serve, serve_values, show};
use remold::{Compiler, Engine, Language, PADDING, Spec, Transform};

/// The peers' allocator. It matters only where results are `Value`s.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    run().inspect_err(|error| eprintln!("{error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn run() -> Outcome {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>().as_slice() {
        ["languages"] => Language::ALL.iter().for_each(|(_, name)| println!("{name}")),
        ["cycles", count] => cycles(count.parse()?)?,
        ["compile", specs @ ..] => {
            let (specs, began) = (read(specs)?, Instant::now());
            let _transform = Compiler::new().compile(&specs)?;
            println!("{}", began.elapsed().as_secs_f64());
        }
        [input, output, "separate", specs @ ..] => separately(input, output, &read(specs)?)?,
        [input, output, "call", specs @ ..] => {
            let mut runner = Compiler::new().compile(&read(specs)?)?.runner();
            serve(input, output, |text, record, out| {
                Ok(runner.run(&text[record], out).map(|()| out.push(b'\n'))?)
            })?;
        }
        [input, output, "value", specs @ ..] => {
            let mut runner = Compiler::new().compile(&read(specs)?)?.runner();
            serve_values(input, output, |record, out| show(runner.run_value(record)?, out))?;
        }
        [input, output, "new-value", specs @ ..] => {
            let mut runner = Compiler::new().compile(&read(specs)?)?.runner();
            serve_values(input, output, |record, out| {
                let mut result = serde_json::Value::Null;
                runner.run_value_into(record, &mut result)?;
                show(result, out)
            })?;
        }
        [input, output, mode, specs @ ..] => {
            let compiler = match *mode {
                "native" => Compiler::new(),
                "interpreter" => Compiler::new().engine(Engine::Interpreter),
                "no-opt" => Compiler::new().optimize(false),
                _ => return Err(format!("there is no mode named {mode}").into()),
            };
            let mut runner = compiler.compile(&read(specs)?)?.runner();
            serve(input, output, |text, record, out| Ok(runner.load(text, record)?.run(out)?))?;
        }
        _ => return Err("usage: contestant INPUT OUTPUT MODE LANGUAGE=SPEC...".into()),
    }
    Ok(())
}

fn read(specs: &[&str]) -> Result<Vec<Spec>, Box<dyn Error>> {
    let read_one = |argument: &&str| {
        let (name, path) = argument.split_once('=').ok_or("a spec is given as LANGUAGE=PATH")?;
        let language = Language::named(name).ok_or(format!("there is no language named {name}"))?;
        Ok(Spec::new(language, &std::fs::read_to_string(path)?).named(path))
    };
    specs.iter().map(read_one).collect()
}

/// Mapped memory counts as well as resident, since leaked code would be mapped for good.
fn cycles(count: usize) -> Outcome {
    const SLACK_KILOBYTES: usize = 1024;
    let after = |cycles: usize| -> Result<Vec<usize>, Box<dyn Error>> {
        for cycle in 0..cycles {
            let transform = Transform::compile(Language::JmesPath, &format!("k{cycle}"))?;
            assert_eq!(transform.engine(), Engine::Native);
            transform.runner().run(b"{}", &mut Vec::new())?;
        }
        let status = std::fs::read_to_string("/proc/self/status")?;
        let field = |name| status.split_once(name)?.1.split_whitespace().next()?.parse().ok();
        Ok(["VmSize:", "VmRSS:"].into_iter().map(field).collect::<Option<_>>().ok_or("no memory figures")?)
    };
    let (warm, last) = (after(1000)?, after(count)?);
    println!("mapped and resident kB: {warm:?} when warm, {last:?} after {count} more cycles");
    let is_flat = warm.iter().zip(&last).all(|(warm, last)| *last <= warm + SLACK_KILOBYTES);
    if is_flat { Ok(()) } else { Err("memory grew".into()) }
}

/// Compiles each step alone, and hands each record from step to step as JSON text.
fn separately(input: &str, output: &str, specs: &[Spec]) -> Outcome {
    let mut runners = Vec::new();
    for spec in specs.chunks(1) {
        runners.push(Compiler::new().compile(spec)?.runner());
    }
    let [first, middle @ .., last] = runners.as_mut_slice() else {
        return Err("running separately takes at least two specs".into());
    };
    // Padding saves the next step a copy.
    let pad = |buffer: &mut Vec<u8>| {
        buffer.extend_from_slice(&[b' '; PADDING]);
        0..(buffer.len() - PADDING).saturating_sub(1)
    };
    let (mut current, mut next) = (Vec::new(), Vec::new());
    serve(input, output, |text, record, out| {
        current.clear();
        first.load(text, record)?.run(&mut current)?;
        for runner in &mut *middle {
            let record = pad(&mut current);
            next.clear();
            runner.load(&current, record)?.run(&mut next)?;
            std::mem::swap(&mut current, &mut next);
        }
        let record = pad(&mut current);
        Ok(last.load(&current, record)?.run(out)?)
    })
}
