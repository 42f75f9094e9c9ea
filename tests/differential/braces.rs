//! Generates Double Braces templates, and lists of JSON Transformer actions.

use remold::Language;
use serde_json::{Value, json};

use crate::dice::{Dice, child};
use crate::grammar::{Grammar, Step};

const GRAMMAR: Grammar = Grammar {
    path,
    literal: |json| json,
    builders: &[
        "PUSH(%a, %e)",
        "POP(%a)",
        "REMOVEAT(%a, %d)",
        "CARDINALITYMANY(%e)",
        "DEFAULT(%p, %e)",
        "IF(%e, %e, %e)",
    ],
    others: &[
        "global.a",
        "AND(%e, ISSTRING(%e))",
        "OR(ISNULL(%p), NOT(ISARRAY(%e)))",
        "EQUALTO(%e, %e)",
        "GREATERTHAN(%n, %n)",
        "SWITCHCASE(%e, EQUALTO(%p, %c), %e, ISOBJECT(%p), %e)",
        "SUM(%n, %n, 1)",
        "DIVIDE(%n, %n)",
        "TOINT(MULTIPLY(%n, 1.5))",
        "CONCAT(%e, %t, %p)",
        "JOIN(%t, %p, %e)",
        "TOSTRING(%e)",
        "TOJSON(TOSTRING(%p))",
        "UPPERCASE(%s)",
        "SUBSTRING(%s, 0, 1, false)",
        "SPLIT(%s, \",\")",
        "SIZE(%p, false)",
        "GETELEMENTAT(%a, %d)",
        "LASTELEMENT(%a)",
        "CARDINALITYONE(%e)",
        "JSONPATH(%a, \"$[*].a\")",
        "JSONPATH(%p, \"$..id\")",
        "JSONPATH(%a, \"$[?(@.b > 1)]\")",
    ],
};

const TEMPLATES: [&str; 6] = [
    "{%k: {{ %e }}, %k: {{ %e }} }",
    "{%k: {{ %a }}, %k: {%k: {{ %e }}, %k: %c}, %k: {{ %e }} }",
    "{%k: [{{ %e }}, %c, {%k: {{ %p }} }], %k: {{ %o }} }",
    "{%k: \"{{ %p }}-{{ %p }}\", %k: {{ message.$ }} }",
    "{%k: {{ %e }}, \"{{ %s }}\": {{ %e }}, %k: {{ %e }} }",
    "[{{ %o }}, {{ %e }}]",
];

fn path(steps: &[Step]) -> String {
    let step = |step: &Step| match step {
        Step::Key(key) => format!("['{key}']"),
        Step::Index(index) => format!("[{index}]"),
    };
    format!("message.${}", steps.iter().map(step).collect::<String>())
}

pub fn generate(dice: &mut Dice, sample: &Value) -> (Language, String) {
    if dice.chance(35) {
        let actions: Vec<_> = (0..dice.between(1, 3)).map(|_| action(dice, sample)).collect();
        return (Language::Transformer, json!({"actions": actions}).to_string());
    }
    let (template, depth) = (dice.pick(&TEMPLATES), dice.below(3));
    (Language::Braces, GRAMMAR.fill(dice, template, sample, depth))
}

fn action(dice: &mut Dice, sample: &Value) -> Value {
    let path = (sample.is_object() && dice.chance(60)).then(|| dice.key_of(sample));
    let target = path.as_ref().map_or(sample, |key| child(sample, key));
    let item = if target.is_array() { dice.part_of(target) } else { target };
    let key = dice.key_of(item);
    let mut on_item = |template| GRAMMAR.fill(dice, template, item, 1).replace("message.$", "item.$");
    let (value, condition) = (on_item("{{ %e }}"), on_item("{{ ISSTRING(%p) }}"));
    let (kind, setting, value) = match dice.below(4) {
        0 => ("edit", "keyValueStringEdit", json!({key: value})),
        1 => ("remove", "keyRemove", json!([key])),
        2 => ("rename", "keyValueStringRename", json!({key: dice.key()})),
        _ => ("removeWithCondition", "keyValueStringRemove", json!({key: condition})),
    };
    let place = match path {
        Some(path) => json!({"root": false, "path": path, setting: value}),
        None => json!({"root": true, setting: value}),
    };
    json!({"type": kind, "props": [place]})
}
