//! `remold join`: a pipeline of one table and one join, written from the flags.

use std::path::PathBuf;

use clap::Args;
use encoding_rs::Encoding;
use remold::{Language, Spec};
use serde_json::json;

use super::run;
use crate::failure::Failure;
use crate::input::{self, Format, Input};
use crate::spec;
use crate::tables::Binding;

#[derive(Args)]
pub struct Arguments {
    /// The file with one record for each document of the output; - is standard input
    parent: PathBuf,
    /// The file whose rows are nested; it is held in memory
    child: PathBuf,
    /// The column that must be equal in both; repeat it for a composite key
    #[arg(long, required = true, value_name = "KEY[=CHILD_KEY]")]
    on: Vec<String>,
    /// The new member, which holds the matching rows
    #[arg(long, value_name = "NAME")]
    into: String,
    /// Nest one row, or null, rather than an array; a repeated key in the child file is an error
    #[arg(long)]
    one: bool,
    /// Accept a child file with no rows
    #[arg(long)]
    allow_empty: bool,
    #[command(flatten)]
    spec: spec::Options,
    #[command(flatten)]
    options: run::Options,
    #[command(flatten)]
    child_options: ChildOptions,
}

#[derive(Args)]
#[command(next_help_heading = "Child file")]
struct ChildOptions {
    /// As --from [default: from the file name, else --from]
    #[arg(long, value_name = "FORMAT")]
    child_from: Option<Format>,
    /// As --encoding [default: --encoding]
    #[arg(long, value_name = "NAME", value_parser = input::parse_encoding)]
    child_encoding: Option<&'static Encoding>,
    /// As --delimiter [default: --delimiter]
    #[arg(long, value_name = "CHARACTER", value_parser = input::parse_delimiter)]
    child_delimiter: Option<u8>,
    /// As --header, which is for the parent file only
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    child_header: Option<Vec<String>>,
    /// As --skip-lines, which is for the parent file only
    #[arg(long, value_name = "N")]
    child_skip_lines: Option<usize>,
}

impl ChildOptions {
    fn over(self, parent: &input::Options, child: &Input) -> input::Options {
        input::Options {
            from: self.child_from.or(child.format()).or(parent.from),
            encoding: self.child_encoding.or(parent.encoding),
            delimiter: self.child_delimiter.or(parent.delimiter),
            header: self.child_header,
            skip_lines: self.child_skip_lines,
            ragged: parent.ragged,
            trim: parent.trim,
            ..input::Options::default()
        }
    }
}

pub fn execute(arguments: Arguments) -> Result<(), Failure> {
    let Arguments { parent, child, on, into, one, allow_empty, spec, mut options, child_options } = arguments;
    let (parent_key, child_key): (Vec<_>, Vec<_>) =
        on.iter().map(|on| on.split_once('=').unwrap_or((on, on))).unzip();
    let table =
        json!({"key": child_key, "match": if one { "one" } else { "many" }, "allow-empty": allow_empty});
    let (name, step) = (json!(into), json!({"join": into, "on": parent_key}));
    let pipeline = format!("{{\"tables\": {{\n{name}: {table}\n}}, \"steps\": [\n{step}\n]}}");
    let mut program = spec.load_after(Spec::new(Language::Pipeline, &pipeline).named("<join>"))?;

    let mut child_options = child_options.over(&options.input, &Input::new(&child)?);
    child_options.key_columns = child_key.into_iter().map(String::from).collect();
    program.table_files.push(Binding { name: into, path: child, options: child_options });
    options.input.key_columns = parent_key.into_iter().map(String::from).collect();
    options.run(program, vec![Input::new(&parent)?])
}
