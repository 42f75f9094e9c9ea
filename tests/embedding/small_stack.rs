//! The deepest specs, records and recursions, on a thread such as a virtual machine's.

use std::thread;

use remold::{Compiler, Context, Engine, Language, Limits, Listing, Spec};

use crate::{nested, outcome};

const STACK_BYTES: usize = 256 << 10;

/// Everything is made and dropped on the small stack.
fn on_small_stack(test: impl Fn(Compiler) + Sync) {
    for engine in [Engine::Native, Engine::Interpreter] {
        thread::scope(|scope| {
            let small = thread::Builder::new().stack_size(STACK_BYTES);
            small.spawn_scoped(scope, || test(Compiler::new().engine(engine))).unwrap();
        });
    }
}

fn jolt(operation: &str, spec: &str) -> String {
    format!(r#"[{{"operation": "{operation}", "spec": {spec}}}]"#)
}

#[test]
fn the_deepest_specs_compile_run_and_drop() {
    let objects = |levels, inside| nested(r#"{"a":"#, inside, "}", levels);
    let (record, arrays) = (objects(98, "1"), nested("[", "1", "]", 99));
    let cases = [
        (Language::JmesPath, nested("abs(", "@", ")", 100), "-1", "1"),
        (Language::JmesPath, nested("[", "@", "]", 99), "1", &*arrays),
        (Language::Columns, format!(r#"{{"n": "{}"}}"#, nested("(", "@", ")", 100)), "1", r#"{"n":1}"#),
        (Language::Jslt, nested("if (.) (", "7", ")", 49), "1", "7"),
        (Language::Jslt, nested("[", ".", "]", 99), "1", &arrays),
        (Language::Braces, nested("[", "{{ message.$ }}", "]", 99), "1", &arrays),
        (
            Language::Braces,
            format!("{{{{ {} }}}}", nested("TRIM(", "message.$", ")", 99)),
            r#"" a""#,
            r#""a""#,
        ),
        (Language::Jolt, jolt("shift", &objects(98, r#""b""#)), &record, r#"{"b":1}"#),
        (Language::Jolt, jolt("default", &objects(98, "1")), "{}", &record),
    ];
    on_small_stack(|compiler| {
        for (language, spec, record, result) in &cases {
            let specs = [Spec::new(*language, spec)];
            let transform = compiler.compile(&specs).unwrap();
            assert_eq!(outcome(&mut transform.runner(), record).as_deref(), Ok(*result));
            assert!(transform.explain(Listing::Ir).contains("print"));
            if transform.engine() == Engine::Interpreter {
                assert_eq!(compiler.trace(&specs, None, [record.as_bytes()]).unwrap().failed, 0);
            }
        }
    });
}

#[test]
fn open_brackets_are_refused_in_every_language() {
    on_small_stack(|compiler| {
        for (language, name) in Language::ALL {
            let spec = match language {
                Language::BracesText => format!("{{{{ {}", "TRIM(".repeat(100_000)),
                _ => "[".repeat(100_000),
            };
            let spec = Spec::new(*language, &spec);
            assert!(spec.topics().is_empty());
            let error = compiler.compile(&[spec]).unwrap_err().to_string();
            assert!(error.contains("the limit of 100"), "{name}: {error}");
        }
    });
}

#[test]
fn the_deepest_record_is_compared_rebuilt_and_written() {
    let record = nested(r#"{"a":["#, "1", "]}", Limits::DEPTH / 2);
    let cases = [
        (Language::Jslt, "from-json(to-json(.))".into(), &*record),
        (
            Language::Jslt,
            "[. == from-json(to-json(.)), hash-int(.) == hash-int($deep), flatten($deep)]".into(),
            "[true,false,[1]]",
        ),
        (Language::JmesPath, "a == merge(@).a".into(), "true"),
        (Language::Jolt, r#"[{"operation": "sort"}]"#.into(), &record),
        (Language::Jolt, jolt("modify-overwrite-beta", r#"{"a": "=recursivelySquashNulls"}"#), &record),
        (Language::Braces, r#"{{ SIZE(JSONPATH(message.$, "$..a")) }}"#.to_owned(), "500"),
    ];
    on_small_stack(|compiler| {
        let context = format!(r#"{{"deep": {}}}"#, nested("[", "1", "]", Limits::DEPTH - 1));
        let context = Context::from_json(context.as_bytes()).unwrap();
        for (language, spec, result) in &cases {
            let mut runner = compiler.compile(&[Spec::new(*language, spec)]).unwrap().runner();
            runner.set_context(Some(context.clone()));
            assert_eq!(outcome(&mut runner, &record).as_deref(), Ok(*result), "{spec}");
        }
    });
}

#[test]
fn the_deepest_tree_is_read() {
    let tree = (0..Limits::DEPTH).fold(1.into(), |inner, _| serde_json::Value::Array(vec![inner]));
    on_small_stack(|compiler| {
        let mut runner = compiler.compile(&[Spec::new(Language::Jslt, "size(to-json(.))")]).unwrap().runner();
        assert_eq!(runner.run_value(&tree).unwrap(), 2 * Limits::DEPTH + 1);
    });
}

#[test]
fn recursion_reaches_its_limit_with_large_frames() {
    let members: String = (0..40).map(|number| format!(r#""m{number}": string($n + {number}), "#)).collect();
    let call = nested("if ($n > 0) (", "down($n - 1) + 1", ") else 0", 30);
    let spec = format!(r#"def down(n) from-json(to-json({{{members}"last": {call}}})).last  down(.)"#);
    on_small_stack(|compiler| {
        let mut runner = compiler.compile(&[Spec::new(Language::Jslt, &spec)]).unwrap().runner();
        assert!(outcome(&mut runner, "5000").unwrap_err().contains("deeper than the limit of 1000"));
        assert_eq!(outcome(&mut runner, "990").as_deref(), Ok("990"));
    });
}

#[test]
fn a_chain_that_nests_ever_deeper_meets_the_limit() {
    on_small_stack(|compiler| {
        for start in ["@", "`1`"] {
            let run = |levels| {
                let spec = format!("{start}{}", " | [@]".repeat(levels));
                outcome(&mut compiler.compile(&[Spec::new(Language::JmesPath, &spec)]).unwrap().runner(), "1")
            };
            assert_eq!(run(Limits::DEPTH), Ok(nested("[", "1", "]", Limits::DEPTH)));
            assert!(run(2 * Limits::DEPTH + 100).unwrap_err().contains("deeper than the limit of 1000"));
        }
    });
}

#[test]
fn the_general_program_is_compiled_late() {
    let shift = nested(r#"{"a":"#, r#"{"x": "o.x", "y": "p", "z": "o.z"}"#, "}", 97);
    let record = nested(r#"{"a":"#, r#"{"y": 1, "z": 2}"#, "}", 97);
    on_small_stack(|compiler| {
        let mut runner =
            compiler.compile(&[Spec::new(Language::Jolt, &jolt("shift", &shift))]).unwrap().runner();
        assert_eq!(outcome(&mut runner, &record).as_deref(), Ok(r#"{"p":1,"o":{"z":2}}"#));
        assert_eq!(runner.guard_failures(), 1);
    });
}

#[test]
fn the_deepest_patterns_come_from_data() {
    on_small_stack(|compiler| {
        let run = |language, spec, pattern: String| {
            let record = format!(r#"{{"text": "a", "pattern": "{pattern}"}}"#);
            outcome(&mut compiler.compile(&[Spec::new(language, spec)]).unwrap().runner(), &record)
        };
        let regex = |open, levels| {
            run(
                Language::Braces,
                "{{ MATCHES(message.text, message.pattern) }}",
                nested(open, "a", ")+", levels),
            )
        };
        assert_eq!((regex("(", 30).as_deref(), regex("(?>", 30).as_deref()), (Ok("true"), Ok("true")));
        assert!(regex("(", 100_000).is_err());
        let path = |levels| format!("$[?({})].text", nested("(", "@.text", " && @.text)", levels));
        let query = "{{ JSONPATH(message.$, message.pattern) }}";
        assert_eq!(run(Language::Braces, query, path(29)).as_deref(), Ok(r#"["a"]"#));
        assert!(run(Language::Braces, query, path(100_000)).is_err());
    });
}

#[test]
fn the_application_is_called_on_its_own_stack() {
    let position = || std::ptr::from_ref(std::hint::black_box(&Vec::<u8>::new())).addr();
    on_small_stack(|compiler| {
        let caller = position();
        let compiler = compiler.function("is_home", move || Ok(position().abs_diff(caller) < STACK_BYTES));
        let spec = Spec::new(Language::Jslt, "def down(n) if ($n > 0) down($n - 1) else is_home()  down(.)");
        let mut runner = compiler.unwrap().compile(&[spec]).unwrap().runner();
        assert_eq!(outcome(&mut runner, "900").as_deref(), Ok("true"));
    });
}
