//! `remold explain`: shows what a spec does with some records, or a stage of its compilation.

mod trace;

use std::path::PathBuf;

use clap::Args;
use remold::Listing;

use crate::failure::Failure;
use crate::{input, output, spec};

#[derive(Args)]
pub struct Arguments {
    #[arg(value_name = "SPEC", required_unless_present = "expression", conflicts_with = "expression")]
    path: Option<PathBuf>,
    /// Run these records: each step's output, the rules that matched and the writes that were dropped
    #[arg(long, value_name = "FILE", group = "listing")]
    input: Option<PathBuf>,
    /// remold's own IR, with what could not be fused and why [default]
    #[arg(long, group = "listing")]
    ir: bool,
    /// Cranelift's IR
    #[arg(long, group = "listing")]
    clif: bool,
    /// Machine code
    #[arg(long, group = "listing")]
    asm: bool,
    #[command(flatten)]
    spec: spec::Options,
    #[command(flatten)]
    layout: input::Options,
}

pub fn execute(arguments: &Arguments) -> Result<(), Failure> {
    if let Some(input) = &arguments.input {
        return trace::execute(&arguments.spec, arguments.path.as_deref(), input, &arguments.layout);
    }
    let listing = match arguments {
        Arguments { clif: true, .. } => Listing::Cranelift,
        Arguments { asm: true, .. } => Listing::Assembly,
        _ => Listing::Ir,
    };
    let text = arguments.spec.load(arguments.path.as_deref())?.transform.explain(listing);
    output::print(format!("{}\n", text.trim_end()))
}
