//! Any text as JMESPath, or as a spec that is made of it.

#![no_main]

use libfuzzer_sys::{Corpus, fuzz_target};
use remold::Language;

fuzz_target!(|input: &[u8]| -> Corpus {
    remold_fuzz::check_spec(&[Language::JmesPath, Language::Columns, Language::Lat], input)
});
