//! The other ways of running a chain, each against bytes through code generated at run time.

use std::collections::HashMap;
use std::ffi::{CString, c_char, c_int, c_void};
use std::fs;
use std::process::Command;

use remold::{Compiler, Context, Engine, Error, FaultKind, Spec, Transform, ValueError};
use remold_runtime::precompiled::{self, Object};
use serde_json::Value;

use crate::case::{CONTEXT, Case, limits};
use crate::setting;

fn chains(compiler: &Compiler, default_rounds: u64) -> impl Iterator<Item = (u64, Case, Transform)> {
    let first = setting("REMOLD_SEED").unwrap_or(0);
    (first..first + setting("REMOLD_ROUNDS").unwrap_or(default_rounds)).filter_map(|seed| {
        let case = Case::generate(seed, &[]);
        let specs: Vec<_> = case.steps.iter().map(|(language, text)| Spec::new(*language, text)).collect();
        Some((seed, case, compiler.clone().limits(limits()).compile(&specs).ok()?))
    })
}

#[test]
fn demand_never_changes_a_result() {
    let mut out = Value::Null;
    for compiler in [Compiler::new(), Compiler::new().engine(Engine::Interpreter).optimize(false)] {
        for (seed, case, transform) in chains(&compiler, 200) {
            let mut runner = transform.runner();
            runner.set_context(Context::from_json(CONTEXT).ok());
            for record in case.records.iter().filter_map(|record| serde_json::from_str::<Value>(record).ok())
            {
                let over_the_last = runner.run_value_into(&record, &mut out).map(|()| out.clone());
                let outcomes = [runner.run_typed::<Value>(&record), over_the_last];
                if !matches!(outcomes[0], Err(ValueError::Run(Error::Failed { kind: FaultKind::Limit, .. })))
                {
                    let [whole, demanded] =
                        outcomes.map(|outcome| outcome.map_err(|error| error.to_string()));
                    assert_eq!(whole, demanded, "REMOLD_SEED={seed}\n{case}on {record}");
                }
            }
        }
    }
}

/// Replaces each string and number, at any depth.
fn replace_content(value: &mut Value, replace: &mut impl FnMut(&mut Value)) {
    match value {
        Value::Array(elements) => elements.iter_mut().for_each(|it| replace_content(it, replace)),
        Value::Object(members) => members.values_mut().for_each(|it| replace_content(it, replace)),
        Value::String(_) | Value::Number(_) => replace(value),
        Value::Null | Value::Bool(_) => {}
    }
}

#[test]
fn content_never_changes_a_result_that_depends_only_on_shape() {
    let mut compared = 0;
    for (seed, case, transform) in chains(&Compiler::new(), 200).filter(|it| it.2.depends_only_on_shape()) {
        for record in case.records.iter().filter_map(|record| serde_json::from_str::<Value>(record).ok()) {
            let mut runner = transform.runner();
            runner.set_context(Context::from_json(CONTEXT).ok());
            let (mut shape, mut contents) = (record.clone(), HashMap::new());
            replace_content(&mut shape, &mut |value| {
                let number = 987_654_000 + contents.len();
                let stand_in: Value =
                    if value.is_string() { format!("#{number}").into() } else { number.into() };
                contents.insert(stand_in.clone(), std::mem::replace(value, stand_in));
            });
            if let (Ok(mut found), 0) = (runner.run_value(&shape).cloned(), runner.guard_failures()) {
                replace_content(&mut found, &mut |value| {
                    *value = contents.get(value).unwrap_or(value).clone()
                });
                assert_eq!(
                    runner.run_value(&record).cloned().ok(),
                    Some(found),
                    "REMOLD_SEED={seed}\n{case}on {record}"
                );
                compared += 1;
            }
        }
    }
    assert!(compared > 50 || setting("REMOLD_ROUNDS").is_some(), "only {compared} records were compared");
}

unsafe extern "C" {
    fn dlopen(path: *const c_char, flags: c_int) -> *mut c_void;
    fn dlsym(library: *mut c_void, symbol: *const c_char) -> *const Object;
}

#[test]
fn object_files_give_the_same_bytes_and_errors() {
    const RTLD_NOW: c_int = 2;
    let (folder, chains) = (tempfile::tempdir().unwrap(), chains(&Compiler::new(), 80).collect::<Vec<_>>());
    let (mut link, library) = (Command::new("cc"), folder.path().join("chains.so"));
    for (seed, _, transform) in &chains {
        let path = folder.path().join(format!("{seed}.o"));
        fs::write(&path, transform.to_object(&seed.to_string()).unwrap().bytes).unwrap();
        link.arg(path);
    }
    assert!(link.args(["-shared", "-o"]).arg(&library).status().unwrap().success());
    let path = CString::new(library.to_str().unwrap()).unwrap();
    // SAFETY: the library holds only generated code, and stays loaded.
    let library = unsafe { dlopen(path.as_ptr(), RTLD_NOW) };

    let mut guard_failures = 0;
    for (seed, case, transform) in chains {
        let symbol = CString::new(format!("remold_spec_{seed}")).unwrap();
        // SAFETY: this symbol is an `Object`.
        let object = unsafe { dlsym(library, symbol.as_ptr()).as_ref() }.unwrap();
        let (mut now, mut ahead) =
            (transform.runner(), precompiled::Transform::load(object).unwrap().runner());
        now.set_context(Context::from_json(CONTEXT).ok());
        ahead.set_context(Context::from_json(CONTEXT).ok());
        for record in &case.records {
            let (mut expected, mut found) = (Vec::new(), Vec::new());
            let expected_error = now.run(record.as_bytes(), &mut expected).err().map(|error| match error {
                Error::Malformed(_) => error.to_string(),
                Error::Failed { diagnostic, .. } => {
                    let place = diagnostic.location();
                    format!("{}:{}:{}: {}", place.spec, place.line, place.column, diagnostic.message())
                }
            });
            let error = ahead.run(record.as_bytes(), &mut found).err().map(|error| error.to_string());
            assert_eq!((found, error), (expected, expected_error), "REMOLD_SEED={seed}\n{case}on {record}");
        }
        guard_failures += now.guard_failures();
    }
    assert!(guard_failures > 0 || setting("REMOLD_ROUNDS").is_some(), "no general program ran");
}
