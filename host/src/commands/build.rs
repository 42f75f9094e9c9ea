//! `remold build`: compiles a spec to an object file and a C header.

use std::io::Write;
use std::path::{Path, PathBuf};

use clap::Args;

use crate::failure::{Failure, Status};
use crate::output::{Destination, is_same_file};
use crate::report::Message;
use crate::spec;

#[derive(Args)]
pub struct Arguments {
    #[arg(value_name = "SPEC", required_unless_present = "expression", conflicts_with = "expression")]
    path: Option<PathBuf>,
    /// The object file. The header goes beside it, and ends in .h
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Export the symbol remold_spec_NAME [default: from the object file's name]
    #[arg(long, value_parser = identifier)]
    name: Option<String>,
    #[command(flatten)]
    spec: spec::Options,
}

fn identifier(text: &str) -> Result<String, &'static str> {
    let is_valid = !text.is_empty() && with_underscores(text) == text;
    is_valid.then(|| text.into()).ok_or("use ASCII letters, digits and `_`")
}

fn with_underscores(text: &str) -> String {
    text.replace(|character: char| !character.is_ascii_alphanumeric(), "_")
}

pub fn execute(Arguments { path, output, name, spec }: &Arguments) -> Result<(), Failure> {
    let refuse = |message: &str| Err(Failure::usage(Message::error(message)));
    let header = output.with_extension("h");
    let Some(stem) = output.file_stem().filter(|_| header != *output && output != Path::new("-")) else {
        return refuse("`-o` must name an object file, such as x.o");
    };
    if path.as_ref().is_some_and(|path| is_same_file(path, output) || is_same_file(path, &header)) {
        return refuse("the output would replace the spec");
    }
    let program = spec.load(path.as_deref())?;
    if program.context.is_some() {
        return refuse("an object file holds no context: the program that runs it passes one");
    }
    let name = name.clone().unwrap_or_else(|| with_underscores(&stem.to_string_lossy()));
    let object = program.transform.to_object(&name);
    let object = object.map_err(|error| Failure::new(Status::Spec, Message::error(error.to_string())))?;
    let drafts = [draft(output, &object.bytes)?, draft(&header, object.header.as_bytes())?];
    drafts.into_iter().try_for_each(Destination::commit)
}

fn draft(path: &Path, bytes: &[u8]) -> Result<Destination, Failure> {
    let mut file = Destination::open(Some(path))?;
    file.write_all(bytes).map_err(|error| Failure::unwritable(path.display(), &error))?;
    Ok(file)
}
