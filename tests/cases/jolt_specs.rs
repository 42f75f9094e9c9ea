//! JOLT specs and records that are too deep, wide or long for a case file.

use remold::{Compiler, Engine, Language, Limits, Spec, Transform};

fn run(transform: &Transform, record: &str) -> String {
    let mut out = Vec::new();
    transform.runner().run(record.as_bytes(), &mut out).expect("the record goes through");
    String::from_utf8(out).expect("output is UTF-8")
}

fn bare(operation: &str, spec: &str) -> [Spec; 1] {
    [Spec::new(Language::Jolt, spec).jolt_operation(operation)]
}

fn nested(key: &str, levels: usize, leaf: &str) -> String {
    format!(r#"{{"{key}":"#).repeat(levels) + leaf + &"}".repeat(levels)
}

#[test]
fn every_operation_lowers_at_the_nesting_limit() {
    // Optimizing a hundred nested loops is slow in a debug build, which verifies every pass.
    lowers_at(100, false);
    lowers_at(5, true);
}

fn lowers_at(levels: usize, optimize: bool) {
    for (operation, leaf, before, after) in [
        ("shift", r#""""#, "1", "1".to_owned()),
        ("default", "1", "null", nested("ab", levels, "1")),
        ("remove", r#""""#, "1", nested("ab", levels - 1, "{}")),
        ("cardinality", r#""MANY""#, "1", nested("ab", levels, "[1]")),
        ("modify-overwrite", r#""=toString""#, "1", nested("ab", levels, r#""1""#)),
    ] {
        for key in ["ab", if operation == "default" { "*" } else { "a*" }] {
            let spec = bare(operation, &nested(key, levels, leaf));
            let transform =
                Compiler::new().engine(Engine::Interpreter).optimize(optimize).compile(&spec).unwrap();
            assert_eq!(run(&transform, &nested("ab", levels, before)), after, "{operation} {key}");
        }
    }
}

#[test]
fn specs_past_a_limit_are_refused() {
    let refusal = |operation, spec: &str| {
        Compiler::new().compile(&bare(operation, spec)).unwrap_err().message().to_owned()
    };
    assert!(refusal("shift", &nested("a", 101, "null")).contains("limit of 100 levels"));
    assert!(
        refusal("shift", &format!(r#"{{"a":"{}"}}"#, "b.".repeat(101))).contains("limit of 100 segments")
    );
    for operation in ["shift", "default", "remove", "modify-overwrite"] {
        let spec = format!(r#"{{"*":{}}}"#, nested("a|b|c", 60, r#""""#));
        assert!(refusal(operation, &spec).contains("limit of 1 MiB"), "{operation}");
    }
}

#[test]
fn reading_the_ends_of_an_array_while_editing_it_takes_linear_memory() {
    let spec = r#"{"*": {"count": "=size(@2)", "last": "=lastElement(@2)"}}"#;
    let mut limits = Limits::default();
    limits.memory_bytes = 16 << 20;
    let transform = Compiler::new().limits(limits).compile(&bare("modify-overwrite", spec)).unwrap();
    let array = |element: &str| format!("[{}0]", format!("{element},").repeat(9_999));
    assert_eq!(run(&transform, &array("{}")), array(r#"{"count":10000,"last":0}"#));
}
