//! Snapshots of the IR after each pass, from `compiler/tests/ir/*.test`. `REFRESH=1` rewrites them.
//!
//! A file has `--- spec LANGUAGE` sections, which form a chain; `--- ir after PASS` sections; and a `--- run` section
//! of `record => result` lines, which every engine must agree with. `=!>` marks a record that fails a guard.

use std::fs;
use std::path::Path;

use crate::frontend::Session;
use crate::{Compiler, Engine, Language, Spec};

#[test]
fn snapshots_are_current() {
    let files = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/ir")).unwrap();
    let paths: Vec<_> = files.map(|entry| entry.unwrap().path()).collect();
    assert!(!paths.is_empty());
    for path in paths {
        let text = fs::read_to_string(&path).unwrap();
        let current = refreshed(&text);
        if std::env::var_os("REFRESH").is_some() {
            fs::write(&path, current).unwrap();
        } else {
            assert!(current == text, "{} is stale; today it would be:\n{current}", path.display());
        }
    }
}

fn refreshed(text: &str) -> String {
    let sections: Vec<_> =
        text.split("--- ").skip(1).map(|section| section.split_once('\n').unwrap()).collect();
    let spec = |(title, body): &(&str, &str)| {
        Some(Spec::new(Language::named(title.strip_prefix("spec ")?).unwrap(), body))
    };
    let specs: Vec<_> = sections.iter().filter_map(spec).collect();
    let mut session = Session::new(Default::default(), usize::MAX);
    session.lower_chain(&specs).unwrap();
    let mut listings = Vec::new();
    super::fused_showing(&session.ir.finish(), &mut |pass, program| {
        listings.push((format!("ir after {pass}"), program.to_string()))
    });

    let section = |(title, body): &(&str, &str)| {
        let body = match listings.iter().find(|(listed, _)| listed == title) {
            Some((_, listing)) => listing.clone(),
            None if *title == "run" => {
                body.lines().map(|line| run(&specs, line.split("  =").next().unwrap())).collect()
            }
            None if *title == "not fused" => {
                let listing = Compiler::new().compile(&specs).unwrap().explain(crate::Listing::Ir);
                listing.split_inclusive('\n').filter(|line| line.starts_with(';')).collect()
            }
            None if title.starts_with("spec ") => (*body).to_owned(),
            None => panic!("unknown section {title}"),
        };
        format!("--- {title}\n{body}")
    };
    sections.iter().map(section).collect()
}

fn run(specs: &[Spec], record: &str) -> String {
    let results =
        [Compiler::new(), Compiler::new().engine(Engine::Interpreter).optimize(false)].map(|compiler| {
            let (mut runner, mut out) = (compiler.compile(specs).unwrap().runner(), Vec::new());
            runner.run(record.as_bytes(), &mut out).unwrap();
            (String::from_utf8(out).unwrap(), runner.guard_failures())
        });
    assert_eq!(results[0].0, results[1].0);
    format!("{record}  {}  {}\n", if results[0].1 > 0 { "=!>" } else { "=>" }, results[0].0)
}
