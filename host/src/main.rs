//! The `remold` command.

use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::{fmt, fs};

use clap::{Args, Parser};
use remold::{Compiler, Context, Engine, Language, Spec};
use serde::de::IgnoredAny;

#[derive(Parser)]
#[command(name = "remold", version, about)]
enum Command {
    /// Transform the JSON values on standard input
    Run(Run),
}

#[derive(Args)]
struct Run {
    #[arg(required_unless_present = "expression")]
    spec: Option<PathBuf>,
    #[arg(short, long, allow_hyphen_values = true)]
    expression: Option<String>,
    #[arg(long)]
    lang: String,
    #[arg(long)]
    context: Option<PathBuf>,
    #[arg(long, value_parser = ["jit", "interp"], default_value = "jit")]
    engine: String,
    #[arg(long)]
    no_opt: bool,
    #[arg(long, value_parser = ["json"])]
    from: Option<String>,
}

fn exit<E: fmt::Display>(status: u8) -> impl Fn(E) -> ExitCode {
    move |error| {
        eprintln!("{error}");
        status.into()
    }
}

fn run(arguments: Run) -> Result<(), ExitCode> {
    let language = Language::named(&arguments.lang).ok_or("unknown language").map_err(exit(2))?;
    let text = match arguments.spec {
        Some(path) => fs::read_to_string(path).map_err(exit(2))?,
        None => arguments.expression.unwrap_or_default(),
    };
    let engine = if arguments.engine == "jit" { Engine::Native } else { Engine::Interpreter };
    let compiler = Compiler::new().engine(engine).optimize(!arguments.no_opt);
    let transform = compiler.compile(&[Spec::new(language, &text)]).map_err(exit(3))?;
    transform.warnings().iter().for_each(|warning| eprintln!("{warning}"));
    let mut runner = transform.runner();
    if let Some(path) = arguments.context {
        runner.set_context(Some(Context::from_json(&fs::read(path).map_err(exit(2))?).map_err(exit(2))?));
    }
    let mut input = Vec::new();
    io::stdin().read_to_end(&mut input).map_err(exit(2))?;
    let mut values = serde_json::Deserializer::from_slice(&input).into_iter::<IgnoredAny>();
    let mut start = 0;
    while values.next().transpose().map_err(exit(1))?.is_some() {
        let mut out = Vec::new();
        let record = start..values.byte_offset();
        start = record.end;
        runner.load(&input, record).and_then(|mut record| record.run(&mut out)).map_err(exit(1))?;
        io::stdout().write_all(&out).map_err(exit(2))?;
    }
    Ok(())
}

fn main() -> ExitCode {
    let Command::Run(arguments) = Command::parse();
    run(arguments).err().unwrap_or(ExitCode::SUCCESS)
}
