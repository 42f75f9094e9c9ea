//! Any text as Double Braces, as a transformer's actions or as a pipeline.

#![no_main]

use libfuzzer_sys::{Corpus, fuzz_target};
use remold::Language;

fuzz_target!(|input: &[u8]| -> Corpus {
    remold_fuzz::check_spec(
        &[Language::Braces, Language::BracesText, Language::Transformer, Language::Pipeline],
        input,
    )
});
