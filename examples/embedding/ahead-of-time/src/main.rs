//! Runs a spec that `build.rs` compiled. The program links no compiler.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut runner = remold_runtime::precompiled!(berths)?.runner();
    let mut out = Vec::new();
    runner.run(br#"{"ships": [{"name": "Tern", "berth": "B2"}]}"#, &mut out)?;
    assert_eq!(out, br#"{"berths":{"B2":"Tern"}}"#);
    Ok(())
}
