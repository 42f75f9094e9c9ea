//! Compiles a spec when the program starts, and runs it on bytes, values and the program's own types.

use remold::{Compiler, Language, Spec, Transform};
use serde_derive::{Deserialize, Serialize};
use serde_json::json;

#[derive(Serialize)]
struct Parcel {
    code: &'static str,
    grams: Vec<u32>,
}

#[derive(Debug, Deserialize, PartialEq)]
struct Label {
    code: String,
    cents: u32,
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let compiler = Compiler::new().function("postage", |grams: u32| Ok(90 + grams.div_ceil(100) * 15))?;
    let spec = Spec::new(Language::JmesPath, "{code: code, cents: postage(sum(grams))}");
    let mut labels = compiler.compile(&[spec])?.runner();

    // Bytes to bytes, into a buffer that can be reused.
    let (record, mut out) = (br#"{"code": "P1", "grams": [120, 30]}"#, Vec::new());
    labels.run(record, &mut out)?;
    assert_eq!(out, br#"{"code":"P1","cents":120}"#);

    // A batch, in which a bad record fails alone.
    out.clear();
    for (line, error) in
        labels.run_batch(b"{\"grams\": \"?\"}\n{\"code\": \"P2\", \"grams\": []}\n", &mut out)
    {
        println!("line {line}: {error}");
    }
    assert_eq!(out, b"{\"code\":\"P2\",\"cents\":90}\n");

    // Parsed values, and structs.
    assert_eq!(labels.run_value(&json!({"code": "P3", "grams": [1]}))?["cents"], 105);
    let mut reused = json!(null);
    for code in ["P5", "P6"] {
        labels.run_value_into(&json!({"code": code, "grams": []}), &mut reused)?;
        assert_eq!(reused, json!({"code": code, "cents": 90}));
    }
    let label: Label = labels.run_typed(&Parcel { code: "P4", grams: vec![250] })?;
    assert_eq!(label, Label { code: "P4".into(), cents: 135 });

    // One scan for two transforms.
    let mut counts = Transform::compile(Language::Jslt, "size(.grams)")?.runner();
    out.clear();
    let mut scanned = labels.load(record, 0..record.len())?;
    scanned.run(&mut out)?;
    scanned.run_with(&mut counts, &mut out)?;
    assert_eq!(out, b"{\"code\":\"P1\",\"cents\":120}\n2\n");
    Ok(())
}
