//! JSLT programs that a case file cannot hold: those of several files, and very long or deep ones.

use std::io;

use remold::{Compiler, Language, Resolved, Resolver, Spec};

use crate::Builds;

#[derive(Debug)]
struct Files;

impl Resolver for Files {
    fn resolve(&self, path: &str, _from: &str) -> io::Result<Resolved> {
        let text = match path {
            "units" => "let factor = (.scale) def scaled(n) $n * $factor",
            "tower" => r#"import "units" as u def tower(n) if ($n == 0) u:scaled(1) else 1 + tower($n - 1)"#,
            "card" => {
                r#"let id = (.id) def tag(n) if ($n) tag(0) else "n" + $id {"tag": tag(1), * - id : .}"#
            }
            "loop" => r#"import "pool" as p 1"#,
            "pool" => r#"import "loop" as l 1"#,
            "broken" => "def f() nope()",
            _ => return Err(io::ErrorKind::NotFound.into()),
        };
        Ok(Resolved { name: path.into(), text: text.into() })
    }
}

/// The output, or the rendered error.
fn run_with_imports(program: &str) -> String {
    let spec = Spec::new(Language::Jslt, program);
    let record = br#"{"scale": 10, "id": 1, "cards": [{"id": 2, "x": 0}]}"#;
    let mut out = Vec::new();
    match Compiler::new().resolver(Files).compile(&[spec]) {
        Ok(transform) => transform.runner().run(record, &mut out).expect("the record goes through"),
        Err(error) => return error.to_string(),
    }
    String::from_utf8(out).expect("output is UTF-8")
}

#[test]
fn imported_functions_see_the_lets_of_their_own_file() {
    let program = r#"import "units" as u import "tower" as t let factor = 0 [u:scaled(2), t:tower(3)]"#;
    assert_eq!(run_with_imports(program), "[20,13]");
}

#[test]
fn an_imported_body_evaluates_its_lets_on_its_argument() {
    let program = r#"import "card" as card [[for (.cards) card(.)], card:tag(1)]"#;
    assert_eq!(run_with_imports(program), r#"[[{"tag":"n2","x":0}],"n1"]"#);
}

#[test]
fn faulty_imports_are_refused() {
    for (program, error) in [
        (r#"import "loop" as l 1"#, "imports form a cycle: loop imports pool imports loop"),
        (r#"import "broken" as b 1"#, "--> broken:1:9"),
        (r#"import "absent" as a 1"#, "cannot read `absent`"),
        (r#"import "units" as u u(1)"#, "the imported file has no expression to run"),
        (r#"import "units" as u u:scale(1)"#, "did you mean `scaled`?"),
    ] {
        let found = run_with_imports(program);
        assert!(found.contains(error), "{program}\n{found}");
    }
}

fn check(program: &str, expected: &str) {
    let builds = Builds::new(&[Spec::new(Language::Jslt, program)]).unwrap_or_else(|error| panic!("{error}"));
    assert_eq!(builds.check("[1]", None, Ok(expected)), Ok(()));
}

#[test]
fn long_programs_do_not_nest() {
    const LENGTH: usize = 500;
    check(&format!(".[0]{}", " + 1".repeat(LENGTH)), "501");
    check(&format!(".a{}", " or .a.b | .".repeat(LENGTH)), "false");
    check(&format!("{}7", "if (.a) 1 else ".repeat(LENGTH)), "7");
    let calls: String = (0..LENGTH).map(|n| format!("def f{n}() f{}() ", n + 1)).collect();
    check(&format!("{calls} def f{LENGTH}() (.) f0()"), "[1]");
}

#[test]
fn inlining_does_not_grow_exponentially() {
    let doubling: String = (0..60).map(|n| format!("def f{n}() f{0}() or f{0}() ", n + 1)).collect();
    check(&format!("{doubling} def f60() (.) f0()"), "true");
}

#[test]
fn nesting_is_bounded() {
    for (opening, closing, expected) in [
        ("if (.) ", "", "[1]"),
        ("fallback(null, ", ")", "[1]"),
        ("{for ([1]) \"k\" : ", " if (.a)}", "{}"),
        ("{\"k\" : 1, * : ", "}", r#"{"k": 1}"#),
    ] {
        let nested = |depth: usize| format!("{}.{}", opening.repeat(depth), closing.repeat(depth));
        check(&nested(5), expected);
        // Optimizing a hundred nested loops is slow in a debug build, which verifies every pass.
        let deepest = Compiler::new().optimize(false).compile(&[Spec::new(Language::Jslt, &nested(98))]);
        Builds(vec![("unoptimized".into(), deepest.unwrap())]).check("[1]", None, Ok(expected)).unwrap();
        let error = Compiler::new().compile(&[Spec::new(Language::Jslt, &nested(10_000))]).unwrap_err();
        assert_eq!(error.message(), "expressions nest deeper than the limit of 100");
    }
}
