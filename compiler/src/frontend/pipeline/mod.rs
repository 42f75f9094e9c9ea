//! Pipeline files: a list of steps in any language, lowered in turn into one program.
//!
//! A step is an object with one key that says what it does. `docs/pipeline.schema.json` describes the same keys.

mod source;
mod tables;
mod variables;

use remold_runtime::FaultKind;

use super::Session;
use super::jmespath::{Dialect, Parsed, Written};
use super::json::{Node, Text};
use crate::diagnostic::{Problem, SourceId};
use crate::ir::{Id, Kinds};
use crate::{JoltAppend, Language, Spec};
pub(crate) use tables::Declarations;

/// Gets the value of the step's key, the whole step and the record, and gives the next record.
type Action = fn(&mut Session, &Node, &Node, Id) -> Result<Id, Problem>;

/// What a step with a spec may set, as on the command line, each for one language.
const OPTIONS: [(&str, Language); 3] =
    [("jolt-op", Language::Jolt), ("jolt-append", Language::Jolt), ("topic", Language::Lat)];

/// Each with its key, and the further keys that it takes. The name of any other language is a key too.
const ACTIONS: &[(&str, &[&str], Action)] = &[
    ("file", &["lang", OPTIONS[0].0, OPTIONS[1].0, OPTIONS[2].0], file),
    ("filter", &[], filter),
    ("split", &[], split),
    ("join", &["on", "into"], tables::join),
    ("put", &[], variables::put),
    ("get", &[], variables::get),
    ("delete", &[], variables::delete),
];

/// Pipelines can name one another, so a few small files could otherwise make a huge program.
const MOST_STEPS: usize = 1000;
const DEEPEST: usize = 16;

/// How much of their limits the pipelines of one compilation have used.
#[derive(Default)]
pub(super) struct Usage {
    steps: usize,
    /// The files that are being lowered.
    open_files: Vec<String>,
    /// Whether the steps being lowered are a table's.
    is_in_table: bool,
}

pub(super) fn lower(session: &mut Session, source: SourceId, text: &str, input: Id) -> Result<Id, Problem> {
    let pipeline = Node::parse(source, text)?;
    pipeline.allow_only(&["steps", "source", "tables", "description", "$schema"])?;
    pipeline.member("tables").map_or(Ok(()), |tables| tables::declare_all(session, tables))?;
    let input = pipeline.member("source").map_or(Ok(input), |it| source::lower(session, it, input))?;
    lower_steps(session, pipeline.required("steps")?, input)
}

fn lower_steps(session: &mut Session, steps: &Node, input: Id) -> Result<Id, Problem> {
    steps.expect_elements()?.iter().try_fold(input, |record, step| lower_step(session, step, record))
}

fn lower_step(session: &mut Session, step: &Node, record: Id) -> Result<Id, Problem> {
    session.pipelines.steps += 1;
    if session.pipelines.steps > MOST_STEPS {
        return Err(Problem::new(
            step.span,
            format!("a pipeline may have at most {MOST_STEPS} steps in all"),
        ));
    }
    session.check_not_ended(step.span)?;
    let (key, value) = main_member(step)?;
    let known = ACTIONS.iter().find(|(known, ..)| *known == &**key);
    let (options, action) = match known {
        Some((_, options, action)) => (*options, *action),
        None => (&OPTIONS.map(|(option, _)| option)[..], inline as Action),
    };
    step.allow_only(&[&[&**key, "name", "description"], options].concat())?;
    session.ir.at(value.span);
    let result = action(session, value, step, record)?;
    // A spec, inline or in a file, reports its own steps.
    if let Some((kind, ..)) = known.filter(|(kind, ..)| *kind != "file") {
        session.probe_step(kind, key.span, result);
    }
    if let Some(name) = step.member("name") {
        name_output(session, name.expect_text()?, result)?;
    }
    Ok(result)
}

/// The member that says what the step does.
fn main_member(step: &Node) -> Result<&(Text, Node), Problem> {
    let languages =
        Language::ALL.iter().filter(|(language, _)| *language != Language::Pipeline).map(|(_, name)| *name);
    let kinds: Vec<_> = ACTIONS.iter().map(|(key, ..)| *key).chain(languages).collect();
    let members = step.expect_members()?;
    let mut main = members.iter().filter(|(key, _)| kinds.contains(&&**key));
    match (main.next(), main.next()) {
        (Some(only), None) => Ok(only),
        (Some((first, _)), Some((second, _))) => {
            Err(Problem::new(second.span, format!("this step already is a `{}` step", &**first))
                .help("give each its own object"))
        }
        (None, _) => {
            let stray =
                members.iter().map(|(key, _)| key).find(|key| !["name", "description"].contains(&&***key));
            Err(Problem::new(stray.map_or(step.span, |key| key.span), "this step does not say what to do")
                .suggest(stray.map_or("", |key| key), kinds.iter().copied())
                .help(format!("give it one of the keys {}", kinds.join(", "))))
        }
    }
}

fn name_output(session: &mut Session, name: &Text, output: Id) -> Result<(), Problem> {
    let is_alias = name.len() <= 30
        && name.starts_with(|first: char| first.is_ascii_lowercase())
        && name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'));
    if !is_alias {
        return Err(Problem::new(name.span, "this is not a valid name for a step")
            .help("use up to 30 lower-case letters, digits and hyphens, and begin with a letter"));
    }
    if session.named.steps.iter().any(|(taken, _)| *taken == name.content) {
        return Err(Problem::new(name.span, format!("an earlier step is also named `{}`", &**name)));
    }
    session.named.steps.push((name.content.clone(), output));
    Ok(())
}

fn with_options(mut spec: Spec, step: &Node) -> Result<Spec, Problem> {
    for (option, language) in OPTIONS {
        if let Some(value) = step.member(option).filter(|_| language != spec.language) {
            return Err(Problem::new(value.span, format!("this step's language has no option `{option}`")));
        }
    }
    if let Some(topic) = step.member("topic") {
        spec = spec.topic(&**topic.expect_text()?);
    }
    if let Some(operation) = step.member("jolt-op") {
        spec = spec.jolt_operation(&**operation.expect_text()?);
    }
    match step.member("jolt-append").map(Node::expect_text).transpose()?.map(|mode| (&**mode, mode.span)) {
        None | Some(("per-write", _)) => Ok(spec),
        Some(("per-match", _)) => Ok(spec.jolt_append(JoltAppend::PerMatch)),
        Some((_, span)) => Err(Problem::new(span, "expected `per-write` or `per-match`")),
    }
}

/// A string holds the spec's text. Any other JSON is the spec itself.
fn inline(session: &mut Session, spec: &Node, step: &Node, record: Id) -> Result<Id, Problem> {
    let language = Language::named(&main_member(step)?.0).expect("other keys have their own actions");
    let (source, text) = session.embed(spec);
    session.lower_source(source, &with_options(Spec::new(language, &text), step)?, record)
}

fn file(session: &mut Session, path: &Node, step: &Node, record: Id) -> Result<Id, Problem> {
    let path = path.expect_text()?;
    let names = || Language::ALL.iter().map(|(_, name)| *name);
    let language = match step.member("lang").map(Node::expect_text).transpose()? {
        Some(name) => Language::named(name).ok_or_else(|| {
            Problem::new(name.span, format!("there is no language named `{}`", &**name))
                .suggest(name, names())
        })?,
        None => {
            Language::of_file(path).or(step.member("jolt-op").map(|_| Language::Jolt)).ok_or_else(|| {
                Problem::new(path.span, "this file's name does not tell its language")
                    .help(r#"name it like `orders.jolt.json` or `orders.braces`, or add "lang" to the step"#)
            })?
        }
    };
    let found = session.resolve(path, path.span)?;
    let open_files = &mut session.pipelines.open_files;
    if open_files.contains(&found.name) {
        return Err(Problem::new(path.span, format!("`{}` leads back to itself", found.name)));
    } else if open_files.len() == DEEPEST {
        return Err(Problem::new(path.span, format!("pipelines may nest at most {DEEPEST} deep")));
    }
    open_files.push(found.name.clone());
    let result =
        session.lower_step(&with_options(Spec::new(language, &found.text).named(found.name), step)?, record);
    session.pipelines.open_files.pop();
    result
}

fn expression(session: &mut Session, text: &Node) -> Result<Parsed, Problem> {
    Parsed::new(Written::Embedded(text.expect_text()?), Dialect::Standard, session)
}

fn filter(session: &mut Session, test: &Node, _: &Node, record: Id) -> Result<Id, Problem> {
    let condition = expression(session, test)?.lower_condition(&mut session.ir, record)?;
    session.filter(condition, test.span).map(|()| record)
}

/// Null has no elements, so it gives no record.
fn split(session: &mut Session, selector: &Node, _: &Node, record: Id) -> Result<Id, Problem> {
    let array = expression(session, selector)?.lower(&mut session.ir, record, &[])?;
    session.ir.at(selector.span);
    let fits = session.ir.is(array, Kinds::ARRAY | Kinds::NULL);
    let help = "`to_array(...)` makes one record of anything else";
    session.ir.require(
        fits,
        FaultKind::InvalidType,
        array,
        "`split` needs an array, but found {kind}",
        Some(help),
    );
    session.split(array, selector.span)
}
