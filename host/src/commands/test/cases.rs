//! Case files: `NAME.cases.json`, beside the spec `NAME.LANGUAGE`.
//!
//! A file is kept as text throughout, so that `--update` changes neither the order of members nor any number.

use std::collections::hash_map::{Entry, HashMap};
use std::fmt::Display;
use std::io::Write;
use std::path::{Path, PathBuf};

use remold::{Context, Error, Language};

use super::children;
use super::difference::{Differences, HIDDEN, shown};
use crate::failure::Failure;
use crate::input::read_text;
use crate::output::{self, Destination};
use crate::report::{Message, counted};
use crate::spec::{self, Program};
use crate::{json, tables};

pub const SUFFIX: &str = ".cases.json";
const FILE_KEYS: &[&str] = &["spec", "flags", "description", "cases"];
const CASE_KEYS: &[&str] = &["name", "input", "context", "flags", "output", "outputs", "error"];
const EXPECTATIONS: [&str; 3] = ["output", "outputs", "error"];
const SHOWN_DIFFERENCES: usize = 10;

#[derive(Default)]
pub struct Totals {
    pub passed: usize,
    pub failed: usize,
    pub updated: usize,
}

/// The results of a record, or the message of its error.
type Outcome = Result<Vec<Vec<u8>>, String>;

/// An object of the file, each value as compact text.
struct Settings {
    /// For messages.
    place: String,
    members: Vec<(String, Vec<u8>)>,
}

impl Settings {
    fn parse(text: &[u8], keys: &[&str], place: String) -> Result<Self, Failure> {
        let mut settings = Self { place, members: Vec::new() };
        let help = format!("the keys here are {}", keys.join(", "));
        if !text.starts_with(b"{") {
            return Err(Failure::usage(settings.message("expected an object").help(help)));
        }
        settings.members.extend(json::entries(text).map(|(key, value)| (key, value.into())));
        match settings.members.iter().find(|(key, _)| !keys.contains(&&**key)) {
            Some((key, _)) => {
                Err(Failure::usage(settings.message(format!("unknown key `{key}`")).help(help)))
            }
            None => Ok(settings),
        }
    }

    fn message(&self, title: impl Display) -> Message {
        Message::error(title.to_string()).at(&self.place)
    }

    fn get(&self, key: &str) -> Option<&[u8]> {
        self.members.iter().find(|(known, _)| known == key).map(|(_, value)| &value[..])
    }

    /// The member `key`, which must open with the byte `first`.
    fn typed(&self, key: &str, first: u8, kind: &str) -> Result<Option<&[u8]>, Failure> {
        match self.get(key) {
            Some(value) if value[0] != first => {
                Err(Failure::usage(self.message(format!("`{key}` must be {kind}"))))
            }
            value => Ok(value),
        }
    }

    fn text(&self, key: &str) -> Result<Option<String>, Failure> {
        Ok(self.typed(key, b'"', "a string")?.map(json::text))
    }

    fn flags(&self) -> Result<Vec<String>, Failure> {
        serde_json::from_slice(self.get("flags").unwrap_or(b"[]"))
            .map_err(|_| Failure::usage(self.message("`flags` must be an array of strings")))
    }

    /// Puts one member in place of those with these `keys`, or else last.
    fn replace(&mut self, keys: &[&str], key: &str, value: Vec<u8>) {
        let position = self.members.iter().position(|(known, _)| keys.contains(&&**known));
        self.members.retain(|(known, _)| !keys.contains(&&**known));
        self.members.insert(position.unwrap_or(self.members.len()), (key.into(), value));
    }

    fn to_json(&self) -> Vec<u8> {
        let members = self.members.iter().map(|(key, value)| [b"\"", key.as_bytes(), b"\":", value].concat());
        [b"{", &members.collect::<Vec<_>>().join(&b',')[..], b"}"].concat()
    }
}

fn array(elements: &[Vec<u8>]) -> Vec<u8> {
    [b"[", &elements.join(&b',')[..], b"]"].concat()
}

/// A file's name without `.json` and without the language, or the word `cases`, before that.
fn stem(name: &str) -> &str {
    let name = name.strip_suffix(".json").or(name.strip_suffix(".jsonc")).unwrap_or(name);
    let split = name.rsplit_once('.').filter(|(_, last)| *last == "cases" || Language::named(last).is_some());
    split.map_or(name, |(stem, _)| stem)
}

/// The case file of a spec, or the case file itself.
pub fn file_for(path: &Path) -> PathBuf {
    path.with_file_name(format!("{}{SUFFIX}", stem(&path.file_name().unwrap_or_default().to_string_lossy())))
}

fn spec_for(path: &Path, folder: &Path, file: &Settings) -> Result<PathBuf, Failure> {
    if let Some(spec) = file.text("spec")? {
        return Ok(folder.join(spec));
    }
    let mut specs = children(folder)?;
    specs.retain(|(name, spec)| Language::of_file(name).is_some() && file_for(spec) == path);
    match &specs[..] {
        [(_, spec)] => Ok(spec.clone()),
        _ => Err(Failure::usage(
            file.message(format!("found {} of this file's name beside it", counted(specs.len(), "spec")))
                .help(r#"name the one to test, as in "spec": "orders.json""#),
        )),
    }
}

fn read(path: &Path) -> Result<Settings, Failure> {
    let text = read_text(path, remold::Limits::MAX_BYTES)
        .map_err(|error| Failure::unreadable(path.display(), &error))?;
    let mut compact = Vec::new();
    json::compactor().run(text.as_bytes(), &mut compact).map_err(|error| {
        let offset = if let Error::Malformed(error) = &error { error.offset } else { 0 };
        let line = 1 + text.bytes().take(offset).filter(|byte| *byte == b'\n').count();
        Failure::usage(Message::error(error.to_string()).at(format!("{}:{line}", path.display())))
    })?;
    Settings::parse(&compact, FILE_KEYS, path.display().to_string())
}

/// Runs one file, with its flags on top of the command line's `options`.
pub fn run(path: &Path, options: &spec::Options, updates: bool, totals: &mut Totals) -> Result<(), Failure> {
    let (mut file, folder) = (read(path)?, path.parent().unwrap_or(Path::new("")));
    let with_flags = |options: &spec::Options, settings: &Settings| {
        options
            .with_flags(&settings.flags()?, folder)
            .map_err(|reason| Failure::usage(settings.message(reason)))
    };
    let (spec, options) = (spec_for(path, folder, &file)?, with_flags(options, &file)?);
    let cases = file.typed("cases", b'[', "an array")?;
    let cases = cases.ok_or_else(|| Failure::usage(file.message("`cases` is missing")))?;
    let (mut programs, mut rewritten, mut updated) = (HashMap::new(), Vec::new(), 0);
    for (number, case) in (1..).zip(json::elements(cases)) {
        let mut case = Settings::parse(case, CASE_KEYS, format!("{}, case {number}", file.place))?;
        let program = match programs.entry(case.flags()?) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let program = with_flags(&options, &case)?.load(Some(&spec))?;
                tables::load(&program, &[], 1)?;
                new.insert(program)
            }
        };
        // A case's own context is in its file for all to see. One from the flags is not.
        let is_secret =
            case.get("context").is_none() && program.context.as_ref().is_some_and(Context::has_secrets);
        let outcome = outcome(program, &case)?;
        match judge(&case, &outcome)? {
            None => totals.passed += 1,
            Some(details) => {
                let name = case.text("name")?.map(|name| format!(": {name}")).unwrap_or_default();
                let fate = if updates && !is_secret {
                    expect(&mut case, &outcome);
                    updated += 1;
                    "updated"
                } else {
                    totals.failed += 1;
                    "FAILED"
                };
                let details = if is_secret { HIDDEN } else { &details };
                output::print_colored(format!("{fate} {}{name}\n{details}\n", case.place))?;
            }
        }
        rewritten.push(case.to_json());
    }
    if updated > 0 {
        file.replace(&["cases"], "cases", array(&rewritten));
        let (mut text, mut destination) = (Vec::new(), Destination::open(Some(path))?);
        output::Style { indents: true, ..output::Style::default() }
            .write(&file.to_json(), &mut text, usize::MAX)
            .map_err(|flaw| std::io::Error::other(flaw.message))
            .and_then(|()| destination.write_all(&text))
            .map_err(|error| Failure::unwritable(path.display(), &error))?;
        destination.commit()?;
        totals.updated += updated;
    }
    Ok(())
}

fn outcome(program: &Program, case: &Settings) -> Result<Outcome, Failure> {
    let input = case.get("input").ok_or_else(|| Failure::usage(case.message("`input` is missing")))?;
    let (mut runner, mut results) = (program.runner(), Vec::new());
    if let Some(context) = case.typed("context", b'{', "an object")? {
        runner.set_context(Some(
            Context::from_json(context).map_err(|error| Failure::usage(case.message(error)))?,
        ));
    }
    Ok(match runner.run(input, &mut results) {
        Ok(()) => {
            Ok(results.split(|byte| *byte == b'\n').filter(|line| !line.is_empty()).map(Vec::from).collect())
        }
        Err(Error::Failed { diagnostic, .. }) => Err(diagnostic.message().into()),
        Err(error) => Err(error.to_string()),
    })
}

/// How the outcome differs from what the case expects, if it does.
fn judge(case: &Settings, outcome: &Outcome) -> Result<Option<String>, Failure> {
    let mut differences = Differences::showing(SHOWN_DIFFERENCES);
    let actual = || match outcome.as_deref() {
        Ok([]) => "no output".into(),
        Ok([only]) => shown(Some(only)),
        Ok(several) => format!("{} outputs: {}", several.len(), shown(Some(&array(several)))),
        Err(message) => format!("the error: {message}"),
    };
    let expectations = (case.get("output"), case.typed("outputs", b'[', "an array")?, case.text("error")?);
    match (expectations, outcome.as_deref()) {
        ((Some(output), None, None), Ok([only])) => differences.compare("output", Some(output), Some(only)),
        ((None, Some(outputs), None), Ok(all)) => {
            differences.compare("outputs", Some(outputs), Some(&array(all)))
        }
        ((None, None, Some(part)), Err(message)) if message.contains(&part) => {}
        ((None, None, Some(part)), _) => {
            differences.add("as a whole", &format!("an error with: {part}"), &actual())
        }
        ((one, several, None), _) if one.and(several).is_none() => {
            let unstated = || "`output`, `outputs` or `error` in the case".into();
            let expected = one.or(several).map_or_else(unstated, |expected| shown(Some(expected)));
            differences.add("as a whole", &expected, &actual());
        }
        _ => {
            return Err(Failure::usage(
                case.message("a case has only one of `output`, `outputs` and `error`"),
            ));
        }
    }
    Ok(differences.report())
}

fn expect(case: &mut Settings, outcome: &Outcome) {
    match outcome.as_deref() {
        Ok([only]) => case.replace(&EXPECTATIONS, "output", only.clone()),
        Ok(all) => case.replace(&EXPECTATIONS, "outputs", array(all)),
        Err(message) => {
            let mut text = Vec::new();
            json::write_string(message, &mut text);
            case.replace(&EXPECTATIONS, "error", text);
        }
    }
}
