//! Runs the case files in this folder, whose format `README.md` gives.

mod examples;
mod jolt_specs;
mod jslt_programs;
mod long_specs;
mod outside;
mod reference;
mod texts;

use std::fs;
use std::path::{Path, PathBuf};

use remold::{Compiler, Context, Diagnostic, Engine, JoltAppend, Language, Spec, Transform};

const CLOCK_MILLISECONDS: i64 = 1_935_817_689_120;

/// One chain of specs, compiled in every way that must give the same results.
struct Builds(Vec<(String, Transform)>);

impl Builds {
    fn new(specs: &[Spec]) -> Result<Self, Diagnostic> {
        let mut builds = Vec::new();
        for engine in [Engine::Interpreter, Engine::Native] {
            for optimize in [false, true] {
                let transform = Compiler::new().engine(engine).optimize(optimize).compile(specs)?;
                builds.push((format!("{engine:?}, optimize: {optimize}"), transform));
            }
        }
        Ok(Self(builds))
    }

    /// `expected` is the output, or part of the error.
    fn check(
        &self,
        input: &str,
        context: Option<&Context>,
        expected: Result<&str, &str>,
    ) -> Result<(), String> {
        for (settings, transform) in &self.0 {
            let mut runner = transform.runner();
            runner.set_context(context.cloned());
            runner.make_repeatable(CLOCK_MILLISECONDS, 1);
            let mut out = Vec::new();
            let result = runner.run(input.as_bytes(), &mut out).map_err(|error| error.to_string());
            let mut output = String::from_utf8(out).expect("output is UTF-8");
            if let tables @ [_, _, ..] = transform.tables() {
                let rows = runner.outputs().iter().zip(output.lines());
                output =
                    rows.map(|(table, row)| format!("{}:{row}\n", tables[*table as usize].name)).collect();
            }
            match (result, expected) {
                (Ok(()), Ok(expected)) if output.replace('\n', "") == without_spacing(expected) => {}
                (Err(error), Err(expected)) if error.contains(expected) => {}
                (Ok(()), _) => return Err(format!("({settings}) it gave\n{output}")),
                (Err(error), _) => return Err(format!("({settings}) it failed with\n{error}")),
            }
        }
        Ok(())
    }
}

fn without_spacing(json: &str) -> String {
    let (mut in_string, mut escaped) = (false, false);
    let significant = |character: &char| {
        in_string ^= *character == '"' && !escaped;
        escaped = *character == '\\' && !escaped;
        in_string || !character.is_ascii_whitespace()
    };
    json.chars().filter(significant).collect()
}

struct Entry<'a> {
    line: usize,
    keyword: &'a str,
    text: String,
}

fn first_word(text: &str) -> (&str, &str) {
    text.split_once(char::is_whitespace).map_or((text, ""), |(word, rest)| (word, rest.trim_start()))
}

fn entries(file: &str) -> Vec<Entry<'_>> {
    let mut entries: Vec<Entry> = Vec::new();
    for (line, content) in (1..).zip(file.lines()) {
        if let (Some(more), Some(entry)) = (content.strip_prefix("  "), entries.last_mut()) {
            if !entry.text.is_empty() {
                entry.text.push('\n');
            }
            entry.text.push_str(more);
        } else if !content.is_empty() && !content.starts_with('#') {
            let (keyword, text) = first_word(content);
            entries.push(Entry { line, keyword, text: text.into() });
        }
    }
    entries
}

fn language(name: &str) -> Language {
    Language::named(name).unwrap_or_else(|| panic!("there is no language `{name}`"))
}

fn with_flag(spec: Spec, flag: &str) -> Spec {
    match first_word(flag) {
        ("jolt-op", operation) => spec.jolt_operation(operation),
        ("jolt-append", "per-match") => spec.jolt_append(JoltAppend::PerMatch),
        ("topic", topic) => spec.topic(topic),
        _ => panic!("there is no flag `{flag}`"),
    }
}

/// What lasts from one case of a file to the next.
struct CaseFile {
    language: Language,
    input: String,
    context: Option<Context>,
    /// Each with its line.
    failures: Vec<(usize, String)>,
}

impl CaseFile {
    fn specs(&self, case: &[Entry]) -> Vec<Spec> {
        let mut specs = Vec::new();
        for Entry { keyword, text, .. } in case {
            let spec = match (*keyword, first_word(text)) {
                ("spec", _) => Spec::new(self.language, text),
                ("then", (name, text)) => Spec::new(language(name), text),
                ("flag", _) => with_flag(specs.pop().expect("a flag follows a spec"), text),
                _ => continue,
            };
            specs.push(spec);
        }
        specs
    }

    fn run(&mut self, case: &[Entry]) {
        let specs = self.specs(case);
        let compiled = Builds::new(&specs);
        let mut warnings =
            compiled.iter().flat_map(|builds| builds.0[0].1.warnings()).map(Diagnostic::to_string);
        let holds =
            |rendered: String, text: &str| if rendered.contains(text) { Ok(()) } else { Err(rendered) };
        let mut checks = 0;
        for Entry { line, keyword, text } in case {
            let outcome = match (*keyword, &compiled) {
                ("spec" | "then" | "flag", _) => continue,
                ("in", _) => {
                    self.input.clone_from(text);
                    continue;
                }
                ("context", _) => {
                    let parse = || Context::from_json(text.as_bytes()).expect("the context is JSON");
                    self.context = (!text.is_empty()).then(parse);
                    continue;
                }
                ("refused", Ok(_)) => Err("it compiled".into()),
                ("refused", Err(error)) => holds(error.to_string(), text),
                (_, Err(error)) => Err(format!("it was refused with\n{error}")),
                ("warns", _) => {
                    warnings.next().ok_or("it gave no warning".into()).and_then(|it| holds(it, text))
                }
                ("out", Ok(builds)) => builds.check(&self.input, self.context.as_ref(), Ok(text)),
                ("fails", Ok(builds)) => builds.check(&self.input, self.context.as_ref(), Err(text)),
                _ => Err("there is no such keyword".into()),
            };
            checks += 1;
            self.failures.extend(outcome.err().map(|found| (*line, format!("{keyword} {text}\n{found}"))));
        }
        self.failures.extend(warnings.map(|warning| (case[0].line, format!("unexpected {warning}"))));
        if checks == 0 && !specs.is_empty() {
            self.failures.push((case[0].line, "the case checks nothing".into()));
        }
    }
}

fn children(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).expect("the folder is readable");
    let mut paths: Vec<_> = entries.map(|entry| entry.expect("the folder is readable").path()).collect();
    paths.sort();
    paths
}

#[test]
fn case_files() {
    let wanted = std::env::var("CASES").unwrap_or_default();
    let mut report = String::new();
    for folder in children(Path::new("tests/cases")).into_iter().filter(|path| path.is_dir()) {
        let language = language(&folder.file_name().expect("it was listed").to_string_lossy());
        for path in children(&folder).into_iter().filter(|path| path.to_string_lossy().contains(&wanted)) {
            let text = fs::read_to_string(&path).expect("the case file is UTF-8");
            let mut file = CaseFile { language, input: "{}".into(), context: None, failures: Vec::new() };
            entries(&text).chunk_by(|_, next| next.keyword != "spec").for_each(|case| file.run(case));
            for (line, failure) in file.failures {
                report += &format!("\n{}:{line}: {failure}\n", path.display());
            }
        }
    }
    assert!(report.is_empty(), "{report}");
}
