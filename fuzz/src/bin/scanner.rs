//! Every kernel of the scanner against `serde_json`, and the index through programs that copy a record.

#![no_main]

use std::sync::LazyLock;

use libfuzzer_sys::fuzz_target;
use remold::{Language, Limits, SyntaxErrorKind, Transform};
use remold_runtime::scan::{Kernel, Scanner};
use serde::de::IgnoredAny;
use serde_json::Value;

/// One passes the record on as text, and one builds every container again.
static COPIES: LazyLock<[Transform; 2]> = LazyLock::new(|| {
    let rebuild = r#"[{"operation": "sort"}]"#;
    [(Language::JmesPath, "@"), (Language::Jolt, rebuild)]
        .map(|(language, spec)| Transform::compile(language, spec).unwrap())
});

fuzz_target!(|input: &[u8]| {
    (0..=input.len().min(3)).for_each(|excess| check(input, &input[..input.len() - excess]));
});

/// `buffer` starts with the record.
fn check(buffer: &[u8], input: &[u8]) {
    let is_valid = str::from_utf8(input).is_ok_and(|text| serde_json::from_str::<IgnoredAny>(text).is_ok());
    let expected = is_valid.then(|| compacted(input));
    // The record is scanned at the end of its buffer, then in the middle of other text.
    let surrounded = [input, buffer, input, &[b' '; remold::PADDING]].concat();
    for kernel in Kernel::available() {
        let mut scanner = Scanner::new(kernel);
        for (buffer, start) in [(input, 0), (&surrounded, input.len())] {
            match scanner.scan(buffer, start..start + input.len(), usize::MAX) {
                Ok(scanned) => assert_eq!(Some(scanned.text()), expected.as_deref(), "{}", kernel.name()),
                Err(error) if error.kind == SyntaxErrorKind::Limit => {
                    assert!(error.offset >= Limits::DEPTH, "{}: {error}", kernel.name());
                }
                Err(error) => assert!(!is_valid && error.offset <= input.len(), "{}: {error}", kernel.name()),
            }
        }
    }
    if let Ok(value) = serde_json::from_slice::<Value>(input) {
        for copy in &*COPIES {
            let mut out = Vec::new();
            copy.runner().run(input, &mut out).unwrap();
            assert_eq!(serde_json::from_slice::<Value>(&out).unwrap(), value);
        }
    }
}

fn compacted(json: &[u8]) -> Vec<u8> {
    let (mut in_string, mut escaped) = (false, false);
    let counts = |byte: &u8| {
        in_string ^= *byte == b'"' && !escaped;
        escaped = *byte == b'\\' && !escaped;
        in_string || !byte.is_ascii_whitespace()
    };
    json.iter().copied().filter(counts).collect()
}
