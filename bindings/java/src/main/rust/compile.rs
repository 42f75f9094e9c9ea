//! Compiles what `remold.TransformBuilder` asks for.

use remold::{Compiler, FileResolver, JoltAppend, Language, Limits, Spec, Transform};
use serde_json::{Value, json};

use crate::report;
use crate::worker::MOST_BYTES;

/// Gives a handle and the warnings, or else an error.
pub fn answer(request: &[u8]) -> Value {
    match compile(&serde_json::from_slice(request).expect("the builder writes JSON")) {
        Ok(transform) => {
            let warnings: Value = transform.warnings().iter().map(ToString::to_string).collect();
            json!({"warnings": warnings, "handle": crate::handle(transform)})
        }
        Err(error) => json!({"error": error}),
    }
}

fn compile(request: &Value) -> Result<Transform, Value> {
    let steps = request["specs"].as_array().expect("the builder lists its specs");
    let specs: Vec<Spec> = steps.iter().map(spec).collect::<Result<_, _>>()?;
    let mut compiler = Compiler::new().limits(limits(request));
    if steps.iter().all(|step| step["isFile"] == true) {
        compiler = compiler.resolver(FileResolver);
    }
    compiler = request["filesDirectory"].as_str().into_iter().fold(compiler, Compiler::files_directory);
    let transform = compiler.compile(&specs).map_err(|diagnostic| report::in_spec("SPEC", &diagnostic))?;

    if transform.tables().len() > 1 {
        return Err(refusal("a result cannot hold several tables: give each table a pipeline of its own"));
    }
    if let Some(table) = transform.lookup_tables().iter().find(|table| table.rows().is_none()) {
        let name = table.name();
        return Err(refusal(&format!(
            "the Java binding loads no table from a file: give `{name}` its \"rows\""
        )));
    }
    Ok(transform)
}

fn spec(step: &Value) -> Result<Spec, Value> {
    let field = |name: &str| step[name].as_str();
    let name = field("name").expect("a spec has a name");
    let language =
        field("language").map_or_else(|| Language::of_file(name), Language::named).ok_or_else(|| {
            refusal(&format!("the name `{name}` does not tell a language, as `a.jolt.json` and `a.jslt` do"))
        })?;
    let append = if step["appendsPerMatch"] == true { JoltAppend::PerMatch } else { JoltAppend::PerWrite };
    let spec = Spec::new(language, field("text").expect("a spec has a text")).named(name).jolt_append(append);
    let spec = field("joltOperation").into_iter().fold(spec, Spec::jolt_operation);
    Ok(field("topic").into_iter().fold(spec, Spec::topic))
}

fn limits(request: &Value) -> Limits {
    let bytes = |name, default: usize| request[name].as_u64().map_or(default, |n| n as usize).min(MOST_BYTES);
    let mut limits = Limits::default();
    limits.record_bytes = bytes("maxRecordBytes", limits.record_bytes);
    limits.memory_bytes = bytes("maxMemoryBytes", limits.memory_bytes);
    limits.spec_bytes = bytes("maxSpecBytes", limits.spec_bytes);
    limits.steps = request["maxSteps"].as_u64().unwrap_or(limits.steps);
    limits
}

fn refusal(reason: &str) -> Value {
    report::plain("SPEC", reason)
}
