//! `remold serve` and `remold playground`

use std::path::PathBuf;

use clap::Args;

use crate::failure::Failure;
use crate::serve;

#[derive(Args)]
pub struct Arguments {
    /// The folder of specs, each named as in orders.jolt.json
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    #[command(flatten)]
    options: serve::Options,
}

pub fn execute_playground(mut options: serve::Options) -> Result<(), Failure> {
    options.playground = true;
    serve::run(None, options)
}

pub fn execute(arguments: Arguments) -> Result<(), Failure> {
    serve::run(Some(&arguments.folder), arguments.options)
}
