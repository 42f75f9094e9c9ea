//! Renders `docs/functions/` from the functions' definitions, and runs their examples.

use std::fs;

use remold::{FunctionReference, Spec};

use crate::{Builds, language};

struct Page {
    language: &'static str,
    /// The title, and what holds for all the functions.
    opening: &'static str,
    /// The record on which examples run.
    input: &'static str,
    /// A spec that evaluates an example's expression.
    spec: fn(&str) -> String,
    /// That spec's output, for an example's result other than `error`.
    output: fn(&str) -> String,
}

const PAGES: &[Page] = &[
    Page {
        language: "jolt",
        opening: "# JOLT functions\n\n\
            These are for the right sides of a modify. None fails a record: where it has no answer, the result is\n\
            *absent* and nothing is written. A *list* is several arguments, or one array; among several, a missing one is null.\n\
            `=name` without parentheses takes the slot's own value. Calls do not nest.",
        input: "{}",
        spec: |call| {
            serde_json::json!({"operation": "modify-overwrite", "spec": {"result": call}}).to_string()
        },
        output: |result| if result == "absent" { "{}".into() } else { format!(r#"{{"result":{result}}}"#) },
    },
    Page {
        language: "jmespath",
        opening: "# JMESPath functions\n\n\
            An argument of the wrong type fails the record, and null is a wrong type unless a function says otherwise.\n\
            Counts, widths and bounds must be whole numbers. The examples run on the record `{}`.",
        input: "{}",
        spec: str::to_owned,
        output: str::to_owned,
    },
    Page {
        language: "lat",
        opening: "# Functions of column maps and LAT pipelines\n\n\
            These come on top of [JMESPath's](jmespath.md). Only `to_timestamp`, `now` and `st_geomfromewkb` are names\n\
            confirmed for LAT; [Column maps](../columns.md#functions) says where the others come from. All but `concat`\n\
            give null for a null first argument. The examples run on the record `{}`.",
        input: "{}",
        spec: |expression| {
            let table = serde_json::json!({"columns": {"it": expression}});
            serde_json::json!({"transform": {"topics": {"topic": {"tables": {"table": table}}}}}).to_string()
        },
        output: |result| format!(r#"{{"it":{result}}}"#),
    },
    Page {
        language: "braces",
        opening: "# Double Braces functions\n\n\
        Names ignore case. An optional argument given as null takes its default, and a null `text` gives null unless\n\
        said otherwise. [Double Braces](../braces.md) tells how arguments are read as text, numbers and conditions.",
        input: "{}",
        spec: |expression| format!("{{{{ {expression} }}}}"),
        output: str::to_owned,
    },
    Page {
        language: "jslt",
        opening: "# JSLT functions\n\n\
            Unless a function says otherwise, a null first argument gives null, a value that is passed as text is\n\
            converted as by [`string`](#string), and any other wrong type fails the record. Regexes are Java's, and time\n\
            formats are those of Java's `SimpleDateFormat`.",
        input: "{}",
        spec: str::to_owned,
        output: str::to_owned,
    },
];

/// A code span for a table's cell.
fn code(text: &str) -> String {
    let text = text.replace('|', "\\|");
    if text.contains('`') { format!("`` {text} ``") } else { format!("`{text}`") }
}

fn render(page: &Page) -> String {
    let functions = language(page.language).functions();
    let link =
        |function: &FunctionReference| format!("[{}](#{})", function.name, function.name.to_lowercase());
    let mut text = format!(
        "<!-- Rendered from the functions' definitions by `REFRESH=1 cargo test --test cases reference`. -->\n\n\
         {}\n\n{}\n",
        page.opening,
        functions.iter().map(link).collect::<Vec<_>>().join(" ·\n")
    );
    for FunctionReference { name, parameters, text: description, examples, .. } in &functions {
        text += &format!("\n## {name}\n\n`{name}({})`\n\n{description}\n", parameters.join(", "));
        if !examples.is_empty() {
            text += "\n| Example | Result |\n|---|---|\n";
        }
        for (expression, result) in examples {
            let result = if ["error", "absent"].contains(result) { result.to_string() } else { code(result) };
            text += &format!("| {} | {result} |\n", code(expression));
        }
    }
    text
}

#[test]
fn pages_are_current() {
    for page in PAGES {
        let (path, text) = (format!("docs/functions/{}.md", page.language), render(page));
        if std::env::var_os("REFRESH").is_some() {
            fs::create_dir_all("docs/functions")
                .and_then(|()| fs::write(&path, &text))
                .expect("docs is writable");
        }
        let is_current = fs::read_to_string(&path).is_ok_and(|stored| stored == text);
        assert!(is_current, "{path} is stale: run `REFRESH=1 cargo test --test cases reference`");
    }
}

#[test]
fn examples_give_their_results() {
    let mut report = String::new();
    for page in PAGES {
        let language = language(page.language);
        for (expression, result) in language.functions().into_iter().flat_map(|function| function.examples) {
            let outcome = match Builds::new(&[Spec::new(language, &(page.spec)(expression))]) {
                Ok(builds) if result == "error" => builds.check(page.input, None, Err("")),
                Ok(builds) => builds.check(page.input, None, Ok(&(page.output)(result))),
                Err(error) => Err(format!("it was refused with\n{error}")),
            };
            if let Err(found) = outcome {
                report += &format!("\n{}: {expression} should give {result}\n{found}\n", page.language);
            }
        }
    }
    assert!(report.is_empty(), "{report}");
}
