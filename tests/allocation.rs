//! A warm runner never calls the allocator, and a dropped transform gives back all that it took.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use remold::{Compiler, Engine, Language, Spec, Transform};

struct Counting;

thread_local! {
    static CALLS: Cell<usize> = const { Cell::new(0) };
    static BYTES_HELD: Cell<isize> = const { Cell::new(0) };
}

// SAFETY: all the work is the system allocator's.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        CALLS.set(CALLS.get() + 1);
        BYTES_HELD.set(BYTES_HELD.get() + layout.size() as isize);
        // SAFETY: the caller's promises are passed on.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        BYTES_HELD.set(BYTES_HELD.get() - layout.size() as isize);
        // SAFETY: as above.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

const SPECS: [(Language, &str); 7] = [
    (
        Language::Jolt,
        r#"[{"operation": "shift", "spec": {"id": "key", "stops": {"*": {"town": "route[&1].at"}}}}]"#,
    ),
    (
        Language::Jolt,
        r#"[{"operation": "shift", "spec": {"stops": {"*": {"km": "by.@(1,town)[]"}}, "*": "rest.x_&"}}]"#,
    ),
    (
        Language::Jolt,
        r#"[{"operation": "remove", "spec": {"note": ""}}, {"operation": "default", "spec": {"late": false}},
            {"operation": "modify-overwrite-beta", "spec": {"stops": {"*": {"town": "=toUpper", "id": "=concat(@(3,id),'/',@(1,km))"}}}},
            {"operation": "sort"}]"#,
    ),
    (
        Language::JmesPath,
        "{far: stops[?km > `2`].town, last: max_by(stops, &km), all: join(',', sort(stops[*].town))}",
    ),
    (Language::JmesPath, "[sum(stops[].km), to_string(@), sort_by(stops, &town)[0], note]"),
    (
        Language::Braces,
        r#"{"on": {{ FORMATDATE(message.day, "yyyy-MM-dd", "dd/MM/yy") }}, "n": "{{ UPPERCASE(message.note) }}!"}"#,
    ),
    (Language::Jslt, r#"{"towns": [for (.stops) lowercase(.town) if (.km > 1)], * - note: .}"#),
];

fn records() -> Vec<String> {
    let stop = |number: usize| format!(r#"{{"town": "Töwn {}", "km": {number}.5}}"#, number % 7);
    let record = |stops: usize| {
        let stops = (0..stops).map(stop).collect::<Vec<_>>().join(",");
        format!(r#"{{"id":{},"day":"2026-03-04","stops":[{stops}],"note":"say \"when\"\n"}}"#, stops.len())
    };
    [1, 3, 50, 2].map(record).into()
}

#[test]
fn a_warm_runner_does_not_allocate() {
    let records = records();
    for (language, text) in SPECS {
        for engine in [Engine::Native, Engine::Interpreter] {
            let transform = Compiler::new().engine(engine).compile(&[Spec::new(language, text)]).unwrap();
            let (mut runner, mut out) = (transform.runner(), Vec::new());
            let mut calls_in_pass = || {
                let before = CALLS.get();
                out.clear();
                records.iter().for_each(|record| runner.run(record.as_bytes(), &mut out).unwrap());
                CALLS.get() - before
            };
            assert!(calls_in_pass() > 0);
            calls_in_pass();
            assert_eq!(calls_in_pass(), 0, "{engine:?}: {text}");
        }
    }
}

#[test]
fn compiling_and_dropping_holds_no_memory() {
    let cycle = || {
        let transform = Transform::compile(SPECS[0].0, SPECS[0].1).unwrap();
        assert_eq!(transform.engine(), Engine::Native);
    };
    cycle();
    let held = BYTES_HELD.get();
    (0..5).for_each(|_| cycle());
    assert_eq!(BYTES_HELD.get(), held);
}
