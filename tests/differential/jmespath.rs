//! Generates JMESPath expressions.

use remold::Language;
use serde_json::Value;

use crate::dice::{Dice, quoted};
use crate::grammar::{Grammar, Step};

pub const GRAMMAR: Grammar = Grammar {
    path,
    literal: |json| format!("`{json}`"),
    builders: &[
        "{%k: %e}",
        "{%k: %e, %k: %e}",
        "{%k: %e, %k: %e, %k: %e}",
        "{%k: %p, %k: %a[*].{%k: %i, %k: %P}}",
        "[%e, %e]",
        "(%a[*].{%k: %i, %k: %i})",
        "(%a[*].[%P, %i])",
        "(%a[?%i].{%k: %P, %k: %i})",
        "(%a[?%N > `1`])",
        "(%a[?%P != %c] | [*].{%k: %P})",
        "(%a[].[%i])",
        "(%o.{%k: %l, %k: %l})",
        "(%o.*.[%i])",
        "(%a | map(&%i, @))",
        "merge(%o, {%k: %e})",
        "merge({%k: %e, %k: %c}, %o)",
        "(let $v = %e in {%k: $v, %k: %a[*].[$v, %i]})",
    ],
    others: &[
        "(%p | %l)",
        "(%e | [@, @])",
        "(%e || %e)",
        "(%e && %e)",
        "(!(%e))",
        "(%e == %e)",
        "(%p != %c)",
        "(%n < %n)",
        "(%p >= %p)",
        "(%n + %n)",
        "(%n * `2` - %n / `4`)",
        "(%e ? %e : %e)",
        "(%a[%d])",
        "(%a[%d:%d])",
        "(%a[::-1])",
        "(%a[])",
        "(%a[*].*[])",
        "(%a[?%i] | [0])",
        "(%a[*].[$.%K, %P])",
        "(%o.*)",
        "length(%a[?%i])",
        "length(%o)",
        "length(%s)",
        "keys(%o)",
        "values(%o)",
        "items(%o)",
        "from_items(items(%o))",
        "type(%e)",
        "not_null(%p, %e)",
        "to_array(%e)",
        "to_string(%e)",
        "to_number(%p)",
        "contains(%a, %c)",
        "starts_with(%s, %t)",
        "join('-', %a[*].to_string(%P))",
        "sum(%a[*].to_number(%N))",
        "max(%a[*].to_number(%N))",
        "sort_by(%a, &to_string(%P))",
        "group_by(%a, &type(%P))",
        "reverse(%a)",
        "upper(%s)",
    ],
};

fn path(steps: &[Step]) -> String {
    let step = |step: &Step| match step {
        Step::Key(key) => format!(".{}", quoted(key)),
        Step::Index(index) => format!("[{index}]"),
    };
    let path: String = steps.iter().map(step).collect();
    path.strip_prefix('.').map_or_else(|| format!("@{path}"), String::from)
}

pub fn generate(dice: &mut Dice, sample: &Value) -> (Language, String) {
    let templates = if dice.chance(90) { GRAMMAR.builders } else { GRAMMAR.others };
    let (template, depth) = (dice.pick(templates), dice.below(3));
    (Language::JmesPath, GRAMMAR.fill(dice, template, sample, depth))
}
