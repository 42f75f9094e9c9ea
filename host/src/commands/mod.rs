//! The subcommands.

mod bench;
mod build;
mod check;
mod explain;
mod join;
mod kafka;
mod run;
mod serve;
mod test;

use clap::{CommandFactory, Parser};
use clap_complete::Shell;

use crate::failure::Failure;
use crate::output;

#[derive(Parser)]
#[command(name = "remold", version, about)]
pub enum Command {
    /// Transform files, or standard input
    #[command(
        override_usage = "remold run [OPTIONS] SPEC [INPUT]...\n       remold run [OPTIONS] -e TEXT --lang LANG [INPUT]..."
    )]
    Run(run::Arguments),
    /// Nest one file's rows in another's
    Join(join::Arguments),
    /// Compile specs and report their errors and warnings
    Check(check::Arguments),
    /// Run the cases beside specs, or replay recorded traffic
    Test(test::Arguments),
    /// Show what a spec does with some records, or what it compiles to
    Explain(explain::Arguments),
    /// Time the interpreter against native code
    #[command(override_usage = "remold bench [OPTIONS] SPEC INPUT")]
    Bench(bench::Arguments),
    /// Compile ahead of time, to an object file and a C header
    Build(build::Arguments),
    /// Host a folder of specs over HTTP
    Serve(serve::Arguments),
    /// Try specs in a browser
    Playground(crate::serve::Options),
    /// Transform records from one Kafka topic to another
    Kafka(kafka::Arguments),
    /// Print a shell's completion script
    Completions { shell: Shell },
    /// Print a manual page, in roff
    Man {
        /// The command to describe [default: remold itself]
        command: Option<String>,
    },
}

impl Command {
    pub fn execute(self) -> Result<(), Failure> {
        match self {
            Self::Run(arguments) => run::execute(arguments),
            Self::Join(arguments) => join::execute(arguments),
            Self::Check(arguments) => check::execute(&arguments),
            Self::Test(arguments) => test::execute(&arguments),
            Self::Explain(arguments) => explain::execute(&arguments),
            Self::Bench(arguments) => bench::execute(&arguments),
            Self::Build(arguments) => build::execute(&arguments),
            Self::Serve(arguments) => serve::execute(arguments),
            Self::Playground(options) => serve::execute_playground(options),
            Self::Kafka(arguments) => kafka::execute(arguments),
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Self::command(), "remold", &mut script);
                output::print(script)
            }
            Self::Man { command } => print_manual(command.as_deref()),
        }
    }
}

fn print_manual(name: Option<&str>) -> Result<(), Failure> {
    let mut root = Command::command().disable_help_subcommand(true);
    root.build();
    let command = name.map_or(Some(&root), |name| root.find_subcommand(name)).ok_or_else(|| {
        Failure::usage(crate::report::Message::error(format!(
            "there is no command `{}`",
            name.unwrap_or_default()
        )))
    })?;
    let mut page = Vec::new();
    clap_mangen::Man::new(command.clone()).render(&mut page).expect("a vector takes any write");
    output::print(page)
}
