//! Records that touch unreadable memory, so that reading one byte too far ends the process.

use std::{ptr, slice};

use remold::{Language, PADDING};

use crate::{outcome, runner};

/// A whole number of pages on any system.
const PART_BYTES: usize = 64 << 10;

/// Memory with an unreadable part on either side. It is never freed.
fn guarded() -> &'static mut [u8] {
    // SAFETY: the mapping is new, and only its middle part, which is made readable and writable, is handed out.
    unsafe {
        let flags = libc::MAP_PRIVATE | libc::MAP_ANON;
        let start = libc::mmap(ptr::null_mut(), 3 * PART_BYTES, libc::PROT_NONE, flags, -1, 0);
        assert_ne!(start, libc::MAP_FAILED);
        assert_eq!(libc::mprotect(start.add(PART_BYTES), PART_BYTES, libc::PROT_READ | libc::PROT_WRITE), 0);
        slice::from_raw_parts_mut(start.add(PART_BYTES).cast(), PART_BYTES)
    }
}

#[test]
fn nothing_is_read_outside_the_buffer() {
    // Generated code compares a long key in whole words, against a last member that is shorter.
    let long_key = format!("[{}, a, keys(@), values(@)]", "k".repeat(200));
    let mut runners = [
        runner(Language::JmesPath, &long_key),
        runner(Language::JmesPath, &format!("[a == '{}', a < `2`, to_string(a)]", "x".repeat(200))),
        runner(Language::Jslt, "[., {for (.) .key + \"!\": string(.value)}]"),
        runner(Language::Jolt, r#"[{"operation": "shift", "spec": {"*": {"@": "&", "$": "keys[]"}}}]"#),
    ];
    let memory = guarded();
    for filler in (0..70).chain([250, 4080]).map(|length| "x".repeat(length)) {
        let lasts = [
            "1",
            "-1.5e3",
            "true",
            r#""x""#,
            r#""\u00e9\\""#,
            "[[]]",
            r#" { "\n" : null } "#,
            r#""\u"#,
            "tru",
        ];
        let objects = lasts.map(|last| format!(r#"{{"f":"{filler}","a":{last}}}"#));
        for record in objects.into_iter().chain([format!("\"{filler}\""), format!("[\"{filler}")]) {
            for runner in &mut runners {
                let expected = outcome(runner, &record).map(|text| text + "\n");
                // Against the start; padded, and so read in place; one byte short of that; against the end.
                for after in [PART_BYTES - record.len(), PADDING, PADDING - 1, 0] {
                    let place = PART_BYTES - after - record.len()..PART_BYTES - after;
                    memory[PART_BYTES - PADDING..].fill(b'"');
                    memory[place.clone()].copy_from_slice(record.as_bytes());
                    let mut out = Vec::new();
                    let ran = runner.load(memory, place).and_then(|mut record| record.run(&mut out));
                    let ran =
                        ran.map(|()| String::from_utf8(out).unwrap()).map_err(|error| error.to_string());
                    assert_eq!(ran, expected, "{record}");
                }
            }
        }
    }
}
