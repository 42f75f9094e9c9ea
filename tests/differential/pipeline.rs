//! Generates the pipeline steps that give no record, or many.

use remold::Language;
use serde_json::{Value, json};

use crate::dice::Dice;
use crate::jmespath::GRAMMAR;

pub fn generate(dice: &mut Dice, sample: &Value) -> (Language, String) {
    let (action, template) = dice.pick(&[
        ("filter", "%e"),
        ("filter", "%p != %c"),
        ("split", "%a"),
        ("split", "%a[*].{%k: %P, %k: %i}"),
        ("split", "[@, %o]"),
    ]);
    (Language::Pipeline, json!({"steps": [{action: GRAMMAR.fill(dice, template, sample, 1)}]}).to_string())
}
