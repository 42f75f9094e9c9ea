//! What each language's functions are called and what they do, for reference pages and editors.

use remold_runtime::builtins::{self, Count, Documentation};

use crate::Language;

/// A function that specs can call.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FunctionReference {
    /// As a spec writes it.
    pub name: &'static str,
    /// An optional one is written `[name]`, and a repeated one `name...`.
    pub parameters: Vec<String>,
    /// Markdown.
    pub text: String,
    /// Expressions, each with its result: JSON text, `absent` or `error`.
    pub examples: Vec<(&'static str, &'static str)>,
}

/// Functions that a front end lowers to ops, or calls otherwise than its users do.
const LOWERED: &[&[Documentation]] = &[
    crate::frontend::jmespath::FUNCTIONS,
    crate::frontend::jmespath::COLUMN_FUNCTIONS,
    crate::frontend::braces::DOCUMENTATION,
    crate::frontend::jslt::LOWERED,
];

impl Language {
    /// The functions that this language adds, in the order of their names.
    pub fn functions(self) -> Vec<FunctionReference> {
        let language = self.name();
        let lowered = LOWERED.iter().copied().flatten().map(|documentation| (documentation, &[][..]));
        let called = builtins::all().map(|builtin| (&builtin.documentation, builtin.parameters));
        let mut functions = Vec::new();
        for (documentation, requirements) in lowered.chain(called) {
            let parameter = |(position, name): (usize, &&str)| match requirements
                .get(position)
                .map(|requirement| requirement.count)
            {
                Some(Count::Optional) => format!("[{name}]"),
                Some(Count::Rest) => format!("{name}..."),
                Some(Count::One) | None => name.to_string(),
            };
            let examples = documentation.examples.iter().filter(|example| example.language == language);
            let names = documentation.names.iter().filter(|(owner, _)| *owner == language);
            functions.extend(names.map(|(_, name)| FunctionReference {
                name,
                parameters: documentation.parameters.iter().enumerate().map(parameter).collect(),
                text: documentation.text.lines().map(str::trim).collect::<Vec<_>>().join("\n"),
                examples: examples.clone().map(|example| (example.expression, example.result)).collect(),
            }));
        }
        functions.sort_by_key(|function| function.name);
        functions
    }
}
