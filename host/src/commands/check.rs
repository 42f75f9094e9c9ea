//! `remold check`: compiles specs without running them.

use std::path::PathBuf;

use clap::Args;

use crate::failure::{Failure, Status};
use crate::report::{Message, counted};
use crate::spec;

#[derive(Args)]
pub struct Arguments {
    /// Each is compiled on its own
    #[arg(value_name = "SPEC", required_unless_present = "expression", conflicts_with = "expression")]
    paths: Vec<PathBuf>,
    /// Fail if there is any warning
    #[arg(long)]
    deny_warnings: bool,
    #[command(flatten)]
    spec: spec::Options,
}

pub fn execute(arguments: &Arguments) -> Result<(), Failure> {
    let check = |path: Option<&PathBuf>| {
        let warnings = arguments.spec.check(path.map(PathBuf::as_path))?;
        if arguments.deny_warnings && warnings > 0 {
            let message = format!("`--deny-warnings` refuses {}", counted(warnings, "warning"));
            return Err(Failure::new(Status::Spec, Message::error(message)));
        }
        Ok(())
    };
    if arguments.paths.len() <= 1 {
        return check(arguments.paths.first());
    }
    let failures = arguments.paths.iter().filter_map(|path| check(Some(path)).err());
    let statuses: Vec<Status> = failures.inspect(Failure::report).map(|failure| failure.status).collect();
    let message = Message::error(format!("{} of {} specs failed", statuses.len(), arguments.paths.len()));
    statuses.iter().max().map_or(Ok(()), |status| Err(Failure::new(*status, message)))
}
