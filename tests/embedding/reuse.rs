//! Writing a result over an earlier one. Texts are compared, so that with `preserve_order` the order counts too.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use remold::{Language, ValueError};
use serde_json::{Value, json};

use super::runner;

/// Has so few keys and kinds that two of these often share a part of their shape.
fn any_value(random: &mut fastrand::Rng, depth: usize) -> Value {
    const KEYS: [&str; 6] =
        ["", "id", "name", "namé", "a-long-key-1-with-one-end", "a-long-key-2-with-one-end"];
    let length = random.usize(..4);
    match random.usize(..if depth == 0 { 5 } else { 12 }) {
        0 => [Value::Null, true.into(), false.into()][length % 3].clone(),
        1 => random.i64(..).into(),
        2 => [0.5, -0.0, 1e300, 3.0][length].into(),
        3 => (u64::MAX - length as u64).into(),
        4 => "é\"x".repeat(length).into(),
        5 | 6 => (0..length).map(|_| any_value(random, depth - 1)).collect(),
        7 => (0..30 + length * 2).map(|key| (format!("k{key}"), any_value(random, 0))).collect(),
        _ => (0..length).map(|_| (KEYS[random.usize(..KEYS.len())], any_value(random, depth - 1))).collect(),
    }
}

#[test]
fn nothing_of_the_old_value_survives() {
    let mut random = fastrand::Rng::with_seed(1);
    let rebuild = "def rebuild(v) if (is-object($v)) {for ($v) .key: rebuild(.value) if (.value != false)} \
                   else if (is-array($v)) [for ($v) rebuild(.)] else if (is-string($v)) $v + \"!\" else $v rebuild(.)";
    for (language, spec) in [(Language::JmesPath, "@"), (Language::Jslt, rebuild)] {
        let (mut runner, mut out) = (runner(language, spec), Value::Null);
        for _ in 0..2_000 {
            let record = any_value(&mut random, 3);
            runner.run_value_into(&record, &mut out).unwrap();
            assert_eq!(out.to_string(), runner.run_typed::<Value>(&record).unwrap().to_string());
        }
    }
}

#[test]
fn the_old_order_of_members_does_not_survive() {
    for spec in ["@", "{a: a, b: b}"] {
        let mut out = json!({"b": 0, "a": 0});
        runner(Language::JmesPath, spec).run_value_into(&json!({"a": 1, "b": 2}), &mut out).unwrap();
        assert_eq!(out.to_string(), r#"{"a":1,"b":2}"#);
    }
}

#[test]
fn a_failure_leaves_null() {
    let mut out = json!({"secret": "earlier"});
    let failed = runner(Language::JmesPath, "abs(@)").run_value_into(&json!("x"), &mut out);
    assert!(matches!(failed, Err(ValueError::Run(_))) && out.is_null());
    let failed =
        runner(Language::Pipeline, r#"{"steps": [{"split": "@"}]}"#).run_value_into(&json!([1, 2]), &mut out);
    assert!(matches!(failed, Err(ValueError::Documents(2))) && out.is_null());
}

thread_local! {
    static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

struct Counting;

// SAFETY: each call is passed on as it is.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(memory, layout) }
    }
}

#[test]
fn a_warm_loop_allocates_nothing_even_if_arrays_shrink_and_grow() {
    let spec = "{stops: stops[*].{stop: name, label: join('-', [name, name])}, crew: crew}";
    let mut runner = runner(Language::JmesPath, spec);
    let records = [3, 0, 1, 3]
        .map(|stops| json!({"stops": vec![json!({"name": "Quay"}); stops], "crew": {"all": ["Bo"]}}));
    let mut pass = || {
        records.iter().for_each(|record| _ = runner.run_value(record).unwrap());
        ALLOCATIONS.get()
    };
    assert_eq!(pass(), pass());
}
