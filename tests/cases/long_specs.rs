//! JMESPath too long or too deep to write in a case file. Test threads have 2 MB of stack.

use remold::{Compiler, Error, FaultKind, Language, Limits, Spec, Transform};

use crate::Builds;

fn build(expression: &str) -> Result<Builds, remold::Diagnostic> {
    Builds::new(&[Spec::new(Language::JmesPath, expression)])
}

#[test]
fn long_chains_cost_no_stack() {
    for (link, result) in [(".a", "null"), ("[0]", "null"), (" | @", "1"), (" || a", "1"), (" + a", "501")] {
        let builds = build(&format!("a{}", link.repeat(500))).unwrap();
        builds.check(r#"{"a":1}"#, None, Ok(result)).unwrap();
    }
}

#[test]
fn nesting_works_to_its_limit_and_is_refused_past_it() {
    let wrappers = [("(", ")"), ("!", ""), ("abs(", ")"), ("[", "][0]"), ("{a: ", "}.a"), ("[?", "]")];
    for (open, close) in wrappers {
        let nested = |levels| format!("{}[0]{}", open.repeat(levels), close.repeat(levels));
        let result = match open {
            "!" => "true",
            "[?" => "[]",
            _ => "1",
        };
        // One build is enough to reach every stage, and deep loops are slow to optimize.
        let transform = Transform::compile(Language::JmesPath, &nested(100)).unwrap();
        Builds(vec![("defaults".into(), transform)]).check("[1]", None, Ok(result)).unwrap();
        let error = build(&nested(10_000)).err().unwrap();
        assert!(error.message().contains("nests deeper than the limit"), "{error}");
    }
}

#[test]
fn doubling_at_every_step_compiles_and_meets_the_limit() {
    let mut limits = Limits::default();
    limits.memory_bytes = 1 << 20;
    for (step, undo) in [("[@, @]", "[0]"), ("{a: @, b: @}", "b")] {
        let run = |steps: &[&str]| {
            let spec = Spec::new(Language::JmesPath, &steps.join(" | "));
            let (transform, mut out) = (Compiler::new().limits(limits).compile(&[spec]).unwrap(), Vec::new());
            transform.runner().run(b"7", &mut out).map(|()| out)
        };
        assert!(matches!(run(&[step; 40]), Err(Error::Failed { kind: FaultKind::Limit, .. })));
        assert_eq!(run(&[[step; 40], [undo; 40]].concat()).unwrap(), b"7");
    }
}

#[test]
fn output_that_would_be_far_too_long_is_refused_before_it_is_written() {
    // Too few for the two gigabytes that the memory limit allows.
    let mut limits = Limits::default();
    limits.steps = 1_000_000;
    let spec = Spec::new(Language::JmesPath, &["[@, @]"; 40].join(" | "));
    let mut runner = Compiler::new().limits(limits).compile(&[spec]).unwrap().runner();
    let error = runner.run(format!(r#""{}""#, "x".repeat(200)).as_bytes(), &mut Vec::new()).unwrap_err();
    assert!(error.to_string().contains("memory limit"), "{error}");
}
