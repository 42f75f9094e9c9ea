//! Generates JSLT programs.

use remold::Language;
use serde_json::Value;

use crate::dice::{Dice, quoted};
use crate::grammar::{Grammar, Step};

const GRAMMAR: Grammar = Grammar {
    path,
    literal: |json| json,
    builders: &[
        "{%k: %e}",
        "{%k: %e, %k: %e}",
        "{%k: %e, %k: {%k: %p, %k: %p}, %k: %e}",
        "{let w = (%e) %k: $w, %k: [$w, %e]}",
        "{%k: %e, string(%p) : %e}",
        "[%e, %e]",
        "[for (%a) %i]",
        "[for (%a) {%k: %P, %k: %i}]",
        "[for (%a) {%k: %i, * - %k : .} if (%i)]",
        "[for (%o) %m]",
        "{for (%a) string(%P) : %i}",
        "{for (%o) .key : %m if (%m)}",
        "{for (%o) .key + \"_1\" : .value}",
        "(%o | {* - %K : .})",
        "(%o | {%k: %l, * - %K, %K : %i})",
        "(%o + {%k: %e})",
    ],
    others: &[
        "(%p | %l)",
        "(%e or %e)",
        "(%e and %e)",
        "not(%e)",
        "(%e == %e)",
        "(%p != %c)",
        "(%n < %n)",
        "(%s >= %s)",
        "(%n + %n * 2)",
        "(%n - %n / 4)",
        "(%e + %e)",
        "(%s + \"-\" + %e)",
        "(%a + [%e])",
        "(if (%e) %e)",
        "(if (%e) %e else %e)",
        "(if (%p == %c) %e else if (%p) %p else if (%p) %c else if (%e) %p else %e)",
        "(if (%p == %c) error(%p) else %e)",
        "%a[%d]",
        "%a[%n]",
        "%a[%d : %d]",
        "%s[%d : ]",
        "$shared",
        "$global.%K",
        "small(%e)",
        "copy(%e)",
        "leaves(%p)",
        "fallback(%e, %e)",
        "size(%a)",
        "size([for (%a) . if (%i)])",
        "sum([for (%a) number(%N, 0)])",
        "contains(%p, [%t, %t])",
        "contains(%c, %a)",
        "get-key(%o, %s, %c)",
        "is-object(%e)",
        "is-integer(%n)",
        "max(%n, %n)",
        "any(%a)",
        "flatten([%a, %e])",
        "zip-with-index(%a)",
        "string(%e)",
        "from-json(to-json(%e))",
        "join(%a, %t)",
        "split(%s, \",\")",
        "uppercase(%p)",
        "round(%n)",
    ],
};

/// Where `*` follows the keys around it, which it cannot do inside just any expression.
const WHOLE_PROGRAMS: [&str; 4] = [
    "{%k: %e, * : .}",
    "{%k: %e, %k: %e, * - %K : .}",
    "{%O: {* - %K : .}, * : .}",
    "{%O: {%k: %e, * - %K : %i}, %k: %e, * - %k : .}",
];

/// Each with the text that shows that it is needed; one may need those after it.
const DEFINITIONS: [(&str, &str); 4] = [
    ("small(", "def small(x) {%k: $x, %k: .%K}"),
    (
        "copy(",
        "def copy(x) if (is-object($x)) {for ($x) .key : copy(.value) if (.key != %k)} \
         else if (is-array($x)) [for ($x) copy(.)] else ($x)",
    ),
    (
        "leaves(",
        "def leaves(x) if (is-array($x) and $x) leaves($x[0]) + leaves($x[1 : 3]) else [$x, $shared, .%K]",
    ),
    ("$shared", "let shared = (%p)"),
];

fn path(steps: &[Step]) -> String {
    let step = |step: &Step| match step {
        Step::Key(key) => format!(".{}", quoted(key)),
        Step::Index(index) => format!("[{index}]"),
    };
    let path: String = steps.iter().map(step).collect();
    if path.starts_with('.') { path } else { format!(".{path}") }
}

pub fn generate(dice: &mut Dice, sample: &Value) -> (Language, String) {
    let templates = if dice.chance(30) { &WHOLE_PROGRAMS } else { GRAMMAR.builders };
    let (template, depth) = (dice.pick(templates), dice.below(3));
    let mut program = GRAMMAR.fill(dice, template, sample, depth);
    for (mark, definition) in DEFINITIONS {
        if program.contains(mark) {
            program = format!("{} {program}", GRAMMAR.fill(dice, definition, sample, 0));
        }
    }
    (Language::Jslt, program)
}
