//! The `remold` command.

#![deny(unsafe_code)]

mod commands;
mod context;
mod failure;
mod input;
mod json;
#[cfg(feature = "kafka")]
mod kafka;
mod output;
mod playground;
mod report;
mod serve;
mod spec;
mod stream;
mod tables;

use std::process::ExitCode;

use clap::Parser;

fn main() -> ExitCode {
    let Err(failure) = commands::Command::parse().execute() else { return ExitCode::SUCCESS };
    failure.report();
    ExitCode::from(failure.status as u8)
}
