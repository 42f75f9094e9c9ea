//! The unoptimized interpreter against optimized native code, on chains whose every choice the fuzzer makes.

#![no_main]

use libfuzzer_sys::fuzz_target;
use remold::Engine;
use remold_fuzz::case::Case;

fuzz_target!(|input: &[u8]| {
    if let Some((seed, script)) = input.split_first_chunk() {
        remold_fuzz::check_case(Case::generate(u64::from_le_bytes(*seed), script), (Engine::Native, true));
    }
});
