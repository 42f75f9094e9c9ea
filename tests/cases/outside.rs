//! Specs that reach outside themselves, or press on the limits of nesting and length.

use std::fs;
use std::path::Path;
use std::process::Command;

use remold::{Compiler, Engine, FileResolver, Language, Spec, Transform};

fn run(transform: &Transform, record: &str) -> Result<String, String> {
    let mut out = Vec::new();
    transform.runner().run(record.as_bytes(), &mut out).map_err(|error| error.to_string())?;
    Ok(String::from_utf8(out).unwrap())
}

fn compile_pipeline(folder: &Path, files: &[(&str, &str)]) -> Result<Transform, String> {
    for (name, text) in files {
        fs::create_dir_all(folder.join(name).parent().unwrap()).unwrap();
        fs::write(folder.join(name), text).unwrap();
    }
    let spec = Spec::new(Language::Pipeline, files[0].1).named(folder.join(files[0].0).display().to_string());
    Compiler::new().resolver(FileResolver).compile(&[spec]).map_err(|error| error.to_string())
}

#[test]
fn steps_are_found_relative_to_the_file_that_names_them() {
    let folder = tempfile::tempdir().unwrap();
    let files = [
        (
            "main.pipeline.json",
            r#"{"steps": [{"file": "sub/in.pipeline.json"}, {"file": "end.txt", "lang": "braces-text"}]}"#,
        ),
        (
            "sub/in.pipeline.json",
            r#"{"steps": [{"name": "first", "file": "pick.jmespath"}, {"split": "@"}]}"#,
        ),
        ("sub/pick.jmespath", "bins"),
        ("end.txt", "{{ message.$ }} of {{ SIZE(step.first) }}\n"),
    ];
    let transform = compile_pipeline(folder.path(), &files).unwrap();
    assert_eq!(run(&transform, r#"{"bins": [1, 2]}"#).unwrap(), "\"1 of 2\"\n\"2 of 2\"");
}

#[test]
fn pipelines_that_loop_or_multiply_are_refused() {
    let folder = tempfile::tempdir().unwrap();
    let looping = [("a.pipeline", r#"{"steps": [{"file": "./a.pipeline"}]}"#)];
    assert!(compile_pipeline(folder.path(), &looping).unwrap_err().contains("leads back to itself"));

    let many = |name| format!(r#"{{"steps": [{}]}}"#, vec![format!(r#"{{"file": "{name}"}}"#); 40].join(","));
    let files =
        [("a.pipeline", &*many("b.pipeline")), ("b.pipeline", &many("c.jmespath")), ("c.jmespath", "@")];
    assert!(compile_pipeline(folder.path(), &files).unwrap_err().contains("at most 1000 steps"));
}

#[test]
#[cfg(unix)]
fn file_functions_see_only_their_directory() {
    use std::os::unix::fs::symlink;

    let folder = tempfile::tempdir().unwrap();
    let (allowed, sibling) = (folder.path().join("in"), folder.path().join("in-not"));
    for directory in [&allowed, &sibling] {
        fs::create_dir(directory).unwrap();
        fs::write(directory.join("a.csv"), "12345").unwrap();
    }
    symlink("a.csv", allowed.join("near")).unwrap();
    symlink("../in-not/a.csv", allowed.join("far")).unwrap();
    symlink(&sibling, allowed.join("door")).unwrap();

    let compile =
        |text| Compiler::new().files_directory(&allowed).compile(&[Spec::new(Language::Braces, text)]);
    let [exists, size] =
        ["{{ FILEEXISTS(message.$) }}", "{{ FILESIZE(message.$) }}"].map(|text| compile(text).unwrap());
    for name in [r#""a.csv""#, r#""./near""#] {
        assert_eq!([run(&exists, name).unwrap(), run(&size, name).unwrap()], ["true", "5"]);
    }
    for name in [r#""b.csv""#, r#""far""#, r#""door/a.csv""#, r#"".""#, r#""a\u0000""#] {
        assert_eq!(run(&exists, name).unwrap(), "false");
        assert!(run(&size, name).unwrap_err().contains("there is no file"));
    }
    for name in [Path::new("../in-not/a.csv"), Path::new("door/../in/a.csv"), &allowed.join("a.csv")] {
        assert!(run(&exists, &format!("{name:?}")).unwrap_err().contains("must be relative"));
    }
}

#[test]
fn deep_templates_are_refused_and_long_ones_run() {
    let nested =
        |open: &str, inner: &str, close: &str, depth| open.repeat(depth) + inner + &close.repeat(depth);
    let in_hole = |expression: String| format!("{{{{ {expression} }}}}");
    for depth in [100, 101, 100_000] {
        for template in [
            nested(r#"{"a":"#, "{{ message.$ }}", "} ", depth),
            in_hole(nested("NOT(", "message.$", ")", depth)),
            in_hole(nested("(", "1", ")", depth)),
        ] {
            match Transform::compile(Language::Braces, &template) {
                Ok(transform) => assert!(depth == 100 && run(&transform, "1").is_ok()),
                Err(error) => assert!(depth > 100 && error.message().contains("limit of 100 levels")),
            }
        }
    }
    let cases =
        in_hole(format!("SWITCHCASE(message{}, {} true, 1)", ".a".repeat(500), "message.b, 0, ".repeat(500)));
    assert_eq!(run(&Transform::compile(Language::Braces, &cases).unwrap(), "{}").unwrap(), "1");
}

#[test]
fn the_deepest_record_can_be_scanned_and_edited() {
    let deep = |inner| "[".repeat(990) + inner + &"]".repeat(990);
    let scan = Transform::compile(Language::Braces, r#"{{ JSONPATH(message.$, "$..[?(@.a)].a") }}"#).unwrap();
    assert_eq!(run(&scan, &deep(r#"{"a":1}"#)).unwrap(), "[1]");
    let actions = r#"{"actions": [{"type": "remove", "props": [{"root": true, "keyRemove": ["a"]}]}]}"#;
    let remove = Transform::compile(Language::Transformer, actions).unwrap();
    assert_eq!(run(&remove, &deep(r#"{"a":1}"#)).unwrap(), deep("{}"));
}

#[test]
fn a_damaged_template_runs_or_gets_an_error_with_a_place() {
    let template = r#"/*é*/{"é{{ CONCAT(\"\u00e9}}\", message['é'][0]) }}\n": [-1.5e3, {{ JSONPATH(message.$, "$..é[?(!(@['é\''] in [1,'é']) && @ =~ /é/i)][-1:].sum()") }}]}"#;
    let compiler = Compiler::new().engine(Engine::Interpreter);
    let cuts: Vec<_> = template.char_indices().map(|(offset, _)| offset).collect();
    for (start, end) in cuts.windows(4).flat_map(|at| [at[1], at[3], template.len()].map(|end| (at[0], end)))
    {
        let damaged = [&template[..start], &template[end..]].concat();
        let outcome =
            compiler.compile(&[Spec::new(Language::Braces, &damaged)]).map_err(|error| error.to_string());
        if let Err(error) = outcome.and_then(|transform| run(&transform, r#"{"é": [["é"]]}"#)) {
            assert!(error.contains("--> spec:1:") && !error.contains("bug"), "{error}");
        }
    }
}

#[test]
fn a_csv_error_does_not_name_a_secret_key() {
    let folder = tempfile::tempdir().unwrap();
    let input = folder.path().join("in.jsonl");
    fs::write(&input, "true\nfalse\n").unwrap();
    let output = Command::new(env!("CARGO_BIN_EXE_remold"))
        .args(["run", "--to", "csv", "--context-env", "account.key=KEY", "--lang", "braces"])
        .args(["-e", r#"{"{{ IF(message.$, "a", account.key) }}": 1}"#])
        .arg(input)
        .env("KEY", "hunter2")
        .output()
        .unwrap();
    let error = String::from_utf8(output.stderr).unwrap();
    assert!(error.contains("the CSV header lacks") && !error.contains("hunter2"), "{error}");
}

/// The compiler lists the keys of a step when it finds none.
#[test]
fn the_pipeline_schema_has_every_kind_of_step() {
    let error = Transform::compile(Language::Pipeline, r#"{"steps": [{}]}"#).unwrap_err();
    let listed = error.help().unwrap().strip_prefix("give it one of the keys ").unwrap();
    let schema: serde_json::Value =
        serde_json::from_slice(&fs::read("docs/pipeline.schema.json").unwrap()).unwrap();
    let step = &schema["$defs"]["step"];
    let mut known: Vec<_> = listed.split(", ").collect();
    let mut described: Vec<_> =
        step["oneOf"].as_array().unwrap().iter().map(|it| it["required"][0].as_str().unwrap()).collect();
    known.sort_unstable();
    described.sort_unstable();
    assert_eq!(described, known);
    assert!(known.iter().all(|key| step["properties"][key].is_object()));
}
