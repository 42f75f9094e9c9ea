//! `remold test`: checks specs against case files, or against recorded traffic.

mod cases;
mod difference;
mod replay;

use std::fs;
use std::path::{Path, PathBuf};

use clap::Args;

use crate::failure::{Failure, Status};
use crate::report::{Message, counted};
use crate::{input, output, spec};

#[derive(Args)]
pub struct Arguments {
    /// Folders, NAME.cases.json files or their specs; with --inputs, the one spec
    #[arg(value_name = "PATH", required_unless_present = "expression")]
    paths: Vec<PathBuf>,
    /// Rewrite the cases that fail, so that they expect what the spec now gives
    #[arg(long, conflicts_with = "inputs")]
    update: bool,
    /// Records to replay through the spec
    #[arg(long, value_name = "FILE", requires = "expected")]
    inputs: Option<PathBuf>,
    /// The JSON documents that they should give, in order
    #[arg(long, value_name = "FILE", requires = "inputs")]
    expected: Option<PathBuf>,
    #[command(flatten)]
    spec: spec::Options,
    #[command(flatten)]
    input: input::Options,
}

pub fn execute(arguments: &Arguments) -> Result<(), Failure> {
    let Some((inputs, expected)) = arguments.inputs.as_ref().zip(arguments.expected.as_ref()) else {
        return run_cases(arguments);
    };
    let (path, []) = arguments.spec.take_spec(&arguments.paths) else {
        return Err(Failure::usage(Message::error("`--inputs` are replayed through one spec")));
    };
    replay::run(&arguments.spec.load(path)?, inputs, &arguments.input, expected)
}

fn run_cases(arguments: &Arguments) -> Result<(), Failure> {
    let mut files = Vec::new();
    for path in &arguments.paths {
        if fs::metadata(path).map_err(|error| Failure::unreadable(path.display(), &error))?.is_dir() {
            find_case_files(path, &mut files)?;
        } else {
            files.push(cases::file_for(path));
        }
    }
    let (mut totals, mut broken) = (cases::Totals::default(), Vec::new());
    for file in &files {
        let ran = cases::run(file, &arguments.spec, arguments.update, &mut totals);
        broken.extend(ran.inspect_err(Failure::report).err().map(|failure| failure.status));
    }
    let cases::Totals { passed, failed, updated } = totals;
    let mut summary = format!("{} passed", counted(passed, "case"));
    for (count, fate) in
        [(updated, "updated"), (failed, "failed")].into_iter().filter(|(count, _)| *count > 0)
    {
        summary += &format!(", {count} {fate}");
    }
    match broken.iter().max() {
        Some(status) => {
            let message = format!("{summary}, and {} could not be run", counted(broken.len(), "file"));
            Err(Failure::new(*status, Message::error(message)))
        }
        None if failed > 0 => {
            let help = "if the new results are right, `--update` records them";
            Err(Failure::new(Status::Record, Message::error(summary).help(help)))
        }
        None if passed + updated == 0 => Err(Failure::usage(
            Message::error("no cases were found")
                .help("the cases of x.jolt.json go beside it, in x.cases.json"),
        )),
        None => output::print(summary + "\n"),
    }
}

/// In order of name. Hidden folders and links to folders are passed over.
fn find_case_files(folder: &Path, files: &mut Vec<PathBuf>) -> Result<(), Failure> {
    for (name, path) in children(folder)? {
        if name.ends_with(cases::SUFFIX) {
            files.push(path);
        } else if path.is_dir() && !path.is_symlink() && !name.starts_with('.') {
            find_case_files(&path, files)?;
        }
    }
    Ok(())
}

fn children(folder: &Path) -> Result<Vec<(String, PathBuf)>, Failure> {
    let entries = fs::read_dir(Path::new(".").join(folder)).and_then(Iterator::collect::<Result<Vec<_>, _>>);
    let entries = entries.map_err(|error| Failure::unreadable(folder.display(), &error))?;
    let names = entries.iter().map(fs::DirEntry::file_name);
    let mut children: Vec<_> = names.map(|name| (name.to_string_lossy().into(), folder.join(name))).collect();
    children.sort();
    Ok(children)
}
