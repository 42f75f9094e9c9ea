//! Any text as a JSLT program.

#![no_main]

use libfuzzer_sys::{Corpus, fuzz_target};
use remold::Language;

fuzz_target!(|input: &[u8]| -> Corpus { remold_fuzz::check_spec(&[Language::Jslt], input) });
