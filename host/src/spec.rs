//! The flags of every command that takes a spec, and the program that they describe.

use std::collections::HashSet;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use clap::builder::{PathBufValueParser, PossibleValuesParser, TypedValueParser};
use clap::{Args, Command, FromArgMatches, ValueEnum};
use remold::{
    Compiler, Context, Engine, JoltAppend, Language, Limits, Resolved, Resolver, Runner, Spec, Transform,
};

use crate::context::{self, Variable};
use crate::failure::Failure;
use crate::input::{Uncommented, read_text};
use crate::report::{self, Message};
use crate::tables::Binding;

#[derive(Clone, Copy, Debug, ValueEnum)]
enum EngineName {
    /// Native code
    Jit,
    /// The interpreter
    Interp,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum AppendName {
    /// Every write appends an element, as in JOLT
    PerWrite,
    /// The writes under one wildcard match share one new element
    PerMatch,
}

#[derive(Args, Clone, Debug)]
#[group(id = "spec-options")]
#[command(next_help_heading = "Spec")]
pub struct Options {
    /// The spec itself, in place of a file
    #[arg(short, long, value_name = "TEXT", allow_hyphen_values = true)]
    expression: Option<String>,
    /// The language of the first spec [default: from its file name or shape]
    #[arg(long, value_parser = language_parser())]
    lang: Option<Language>,
    /// A further step, in any language; repeatable
    #[arg(long, value_name = "SPEC")]
    then: Vec<PathBuf>,
    /// A JSON object of values that the spec can read; repeatable
    #[arg(long, value_name = "FILE")]
    context: Vec<PathBuf>,
    /// Put an environment variable into the context; repeatable
    #[arg(long, value_name = "PATH=VARIABLE", value_parser = Variable::parse)]
    context_env: Vec<Variable>,
    /// The file for a pipeline's table, in place of its own; repeatable
    #[arg(long, value_name = "NAME=FILE", value_parser = Binding::parse)]
    table: Vec<Binding>,
    /// The one directory that FILEEXISTS and FILESIZE can see
    #[arg(long, value_name = "DIR")]
    files_dir: Option<PathBuf>,
    /// Read the first JOLT spec as the bare spec of this operation
    #[arg(long, value_name = "OP")]
    jolt_op: Option<String>,
    /// What `[]` means in the output paths of a JOLT shift
    #[arg(long, value_name = "MODE", default_value = "per-write")]
    jolt_append: AppendName,
    /// LAT: the topic or file group to run, if the pipeline has several
    #[arg(long, value_name = "NAME")]
    topic: Option<String>,
    /// What runs the spec; results never depend on it
    #[arg(long, default_value = "jit")]
    engine: EngineName,
    /// Turn the optimizer off; results never depend on it
    #[arg(long)]
    no_opt: bool,
    /// The size of one input record, as in 64M [default: 1G]
    #[arg(long, value_name = "BYTES", value_parser = parse_size, help_heading = "Limits")]
    max_record_size: Option<usize>,
    /// The intermediate values of one record, and separately its output [default: 2G]
    #[arg(long, value_name = "BYTES", value_parser = parse_size, help_heading = "Limits")]
    max_memory: Option<usize>,
    /// The loop iterations, calls and visits of values for one record
    #[arg(long, value_name = "N", default_value_t = Limits::default().steps, help_heading = "Limits")]
    max_steps: u64,
    /// The size of one spec [default: 16M]
    #[arg(long, value_name = "BYTES", value_parser = parse_size, help_heading = "Limits")]
    max_spec_size: Option<usize>,
}

fn language_parser() -> impl TypedValueParser<Value = Language> {
    PossibleValuesParser::new(Language::ALL.iter().map(|(_, name)| name))
        .try_map(|name| Language::named(&name).ok_or("unknown language"))
}

pub fn parse_size(text: &str) -> Result<usize, &'static str> {
    let units = [("K", 10), ("M", 20), ("G", 30), ("", 0)];
    let text = text.to_ascii_uppercase();
    (units.iter())
        .find_map(|(unit, shift)| text.strip_suffix(unit)?.parse::<usize>().ok()?.checked_mul(1 << shift))
        .filter(|size| (1..=Limits::MAX_BYTES).contains(size))
        .ok_or("expected a number of bytes from 1 to 2G, with K, M or G after it if you like")
}

/// A compiled chain of specs, with what it needs to run.
#[derive(Clone)]
pub struct Program {
    pub transform: Transform,
    pub context: Option<Context>,
    pub limits: Limits,
    pub table_files: Vec<Binding>,
}

impl Program {
    pub fn runner(&self) -> Runner {
        let mut runner = self.transform.runner();
        runner.set_context(self.context.clone());
        runner
    }

    pub fn report_warnings(&self) {
        self.transform.warnings().iter().for_each(|warning| report::print(warning.render(true)));
    }
}

impl Options {
    /// Separates the spec from the other positional arguments: it is the first, unless `-e` gave it.
    pub fn take_spec<'a>(&self, paths: &'a [PathBuf]) -> (Option<&'a Path>, &'a [PathBuf]) {
        match paths.split_first() {
            Some((spec, rest)) if self.expression.is_none() => (Some(spec), rest),
            _ => (None, paths),
        }
    }

    /// Compiles the chain that starts with the file `first`, or else with `-e`, and reports its warnings.
    pub fn load(&self, first: Option<&Path>) -> Result<Program, Failure> {
        self.load_chain(&self.read_chain(first)?)
    }

    /// Like [`Options::load`], for a chain that starts with `head` and goes on with any `-e` and `--then`.
    pub fn load_after(mut self, head: Spec) -> Result<Program, Failure> {
        let first = (self.expression.is_none() && !self.then.is_empty()).then(|| self.then.remove(0));
        let mut chain = vec![head];
        if first.is_some() || self.expression.is_some() {
            chain.extend(self.read_chain(first.as_deref())?);
        }
        self.load_chain(&chain)
    }

    fn load_chain(&self, chain: &[Spec]) -> Result<Program, Failure> {
        let program = self.program(self.compiler().compile(chain)?)?;
        program.report_warnings();
        Ok(program)
    }

    pub fn program(&self, transform: Transform) -> Result<Program, Failure> {
        Ok(self.program_in(transform, self.context()?))
    }

    pub fn program_in(&self, transform: Transform, context: Option<Context>) -> Program {
        Program { transform, context, limits: self.limits(), table_files: self.table.clone() }
    }

    pub fn context(&self) -> Result<Option<Context>, Failure> {
        context::load(&self.context, &self.context_env)
    }

    /// These options, overridden by `flags` whose paths are relative to `folder`.
    pub fn with_flags(&self, flags: &[String], folder: &Path) -> Result<Self, String> {
        let (for_paths, for_tables) = (folder.to_owned(), folder.to_owned());
        let path = PathBufValueParser::new().map(move |path| for_paths.join(path));
        let table = move |text: &str| {
            Binding::parse(text).map(|table| Binding { path: for_tables.join(&table.path), ..table })
        };
        // A default would override too.
        let command = Self::augment_args_for_update(Command::new("flags").no_binary_name(true))
            .disable_help_flag(true)
            .mut_args(|flag| match flag.get_id().as_str() {
                "then" | "context" | "files_dir" => flag.value_parser(path.clone()),
                "table" => flag.value_parser(table.clone()),
                "no_opt" if self.no_opt => flag.default_value("true"),
                _ => flag.default_value(None),
            });
        let mut options = self.clone();
        let updated =
            command.try_get_matches_from(flags).and_then(|found| options.update_from_arg_matches(&found));
        updated.map(|()| options).map_err(|error| {
            error.to_string().lines().next().unwrap_or_default().trim_start_matches("error: ").into()
        })
    }

    pub fn compiler(&self) -> Compiler {
        let engine = match self.engine {
            EngineName::Jit => Engine::Native,
            EngineName::Interp => Engine::Interpreter,
        };
        let compiler = Compiler::new()
            .engine(engine)
            .optimize(!self.no_opt)
            .limits(self.limits())
            .resolver(Files { limit: self.limits().spec_bytes });
        self.files_dir.iter().fold(compiler, Compiler::files_directory)
    }

    fn limits(&self) -> Limits {
        let mut limits = Limits::default();
        limits.record_bytes = self.max_record_size.unwrap_or(limits.record_bytes);
        limits.memory_bytes = self.max_memory.unwrap_or(limits.memory_bytes);
        limits.steps = self.max_steps;
        limits.spec_bytes = self.max_spec_size.unwrap_or(limits.spec_bytes);
        limits
    }

    pub fn read_chain(&self, first: Option<&Path>) -> Result<Vec<Spec>, Failure> {
        let (mut chain, topics) = self.read_chain_and_topics(first)?;
        if topics.len() > 1 {
            return Err(unchosen_topic("the pipeline has several topics", &topics));
        }
        choose_topic(&mut chain, topics.first());
        Ok(chain)
    }

    /// Like [`Options::load`], for each topic of a LAT pipeline. Gives the number of warnings.
    pub fn check(&self, first: Option<&Path>) -> Result<usize, Failure> {
        let (mut chain, topics) = self.read_chain_and_topics(first)?;
        let mut warnings = HashSet::new();
        for position in 0..topics.len().max(1) {
            choose_topic(&mut chain, topics.get(position));
            for warning in self.program(self.compiler().compile(&chain)?)?.transform.warnings() {
                if warnings.insert(warning.to_string()) {
                    report::print(warning.render(true));
                }
            }
        }
        Ok(warnings.len())
    }

    /// Those of a LAT pipeline that `--topic` admits.
    #[cfg(feature = "kafka")]
    pub fn topics(&self, first: Option<&Path>) -> Result<Vec<String>, Failure> {
        Ok(self.read_chain_and_topics(first)?.1)
    }

    #[cfg(feature = "kafka")]
    pub fn with_topic(self, topic: Option<String>) -> Self {
        Self { topic, ..self }
    }

    /// The topics are those of the last step that `--topic` admits.
    fn read_chain_and_topics(&self, first: Option<&Path>) -> Result<(Vec<Spec>, Vec<String>), Failure> {
        let chain = self.read_specs(first)?;
        let topics = chain.last().map(Spec::topics).unwrap_or_default();
        match &self.topic {
            None => Ok((chain, topics)),
            Some(topic) if topics.contains(topic) => Ok((chain, vec![topic.clone()])),
            Some(topic) if !topics.is_empty() => {
                Err(unchosen_topic(&format!("the pipeline has no topic `{topic}`"), &topics))
            }
            Some(_) => {
                // A mistake in the pipeline is the likelier cause.
                self.compiler().compile(&chain)?;
                Err(Failure::usage(Message::error(
                    "`--topic` was given, but the last spec is no LAT pipeline",
                )))
            }
        }
    }

    fn read_specs(&self, first: Option<&Path>) -> Result<Vec<Spec>, Failure> {
        let read = |path: &Path| {
            let text = read_text(path, self.limits().spec_bytes)
                .map_err(|error| Failure::unreadable(path.display(), &error))?;
            Ok((path.display().to_string(), text))
        };
        let first = match (first, &self.expression) {
            (Some(path), _) => read(path),
            (None, Some(text)) => Ok(("<expression>".into(), text.clone())),
            (None, None) => Err(Failure::usage(
                Message::error("no spec was given").help("name its file, or use `-e TEXT`"),
            )),
        };
        let (mut stated, mut operation) = (self.lang, self.jolt_op.as_ref());
        let append = match self.jolt_append {
            AppendName::PerWrite => JoltAppend::PerWrite,
            AppendName::PerMatch => JoltAppend::PerMatch,
        };
        let steps = std::iter::once(first).chain(self.then.iter().map(|path| read(path))).map(|step| {
            let (name, text) = step?;
            let language = (stated.take().or_else(|| Language::of_file(&name)))
                .or((operation.is_some() || is_list_of_operations(&text)).then_some(Language::Jolt))
                .ok_or_else(|| unknown_language(&name))?;
            let spec = Spec::new(language, &text).named(name).jolt_append(append);
            Ok(match operation.take_if(|_| language == Language::Jolt) {
                Some(operation) => spec.jolt_operation(operation),
                None => spec,
            })
        });
        let chain = steps.collect::<Result<_, Failure>>()?;
        match operation {
            Some(_) => Err(Failure::usage(Message::error("`--jolt-op` was given, but no spec is JOLT"))),
            None => Ok(chain),
        }
    }
}

fn choose_topic(chain: &mut [Spec], topic: Option<&String>) {
    if let (Some(last), Some(topic)) = (chain.last_mut(), topic) {
        *last = last.clone().topic(topic);
    }
}

fn unchosen_topic(message: &str, topics: &[String]) -> Failure {
    Failure::usage(Message::error(message).help(format!("choose one with `--topic`: {}", topics.join(", "))))
}

/// Reads the specs that a spec names, relative to it, in any encoding that the first may have.
#[derive(Debug)]
pub struct Files {
    /// Of one file's bytes.
    pub limit: usize,
}

impl Resolver for Files {
    fn resolve(&self, path: &str, from: &str) -> io::Result<Resolved> {
        Resolved::of_file(path, from, |file| read_text(file, self.limit))
    }
}

/// Looks no closer than it must, so that a chain with a mistake in it still gets JOLT's own error.
fn is_list_of_operations(text: &str) -> bool {
    let mut code = String::new();
    let is_read = Uncommented::new(text.as_bytes()).read_to_string(&mut code).is_ok();
    code.retain(|character| !character.is_whitespace());
    is_read && code.starts_with("[{\"") && code.contains("\"operation\":\"")
}

fn unknown_language(name: &str) -> Failure {
    let names: Vec<&str> = Language::ALL.iter().map(|(_, name)| *name).collect();
    Failure::usage(
        Message::error(format!("cannot tell the language of {name}"))
            .help(format!("`--lang` names the first spec's: {}", names.join(", ")))
            .help("a file name such as x.jmespath or x.jolt.json names any spec's")
            .help("for the bare spec of one JOLT operation, use `--jolt-op`, as in `--jolt-op shift`"),
    )
}
