//! JOLT: a chain of operations, each a tree of keys that is walked alongside the document.
//!
//! The walk of the spec happens here, at compile time. Its frames, which `&`, `@`, `$` and `#` refer to, are SSA
//! values, so nothing of them is left when the program runs. `docs/jolt.md` lists where we depart from Java's JOLT.

mod aliasing;
mod cardinality;
mod default;
mod excerpt;
mod key;
mod modify;
mod nifi;
mod path;
mod references;
mod remove;
mod shift;
mod tracing;
mod walk;

use remold_runtime::builtins::jolt::SORT;

use super::Session;
use super::json::{Json, Node, Text};
use crate::Spec;
use crate::diagnostic::{Problem, SourceId, Span};
use crate::ir::Id;
use modify::Mode;
use walk::Walk;

type Members = [(Text, Node)];

#[derive(Clone, Copy, PartialEq)]
enum Operation {
    Shift,
    Default,
    Remove,
    Sort,
    Cardinality,
    Modify(Mode),
}

impl Operation {
    const ALL: [(&str, Self); 11] = [
        ("shift", Self::Shift),
        ("default", Self::Default),
        ("remove", Self::Remove),
        ("sort", Self::Sort),
        ("cardinality", Self::Cardinality),
        ("modify-overwrite", Self::Modify(Mode::Overwrite)),
        ("modify-default", Self::Modify(Mode::Default)),
        ("modify-define", Self::Modify(Mode::Define)),
        ("modify-overwrite-beta", Self::Modify(Mode::Overwrite)),
        ("modify-default-beta", Self::Modify(Mode::Default)),
        ("modify-define-beta", Self::Modify(Mode::Define)),
    ];

    fn name(self) -> &'static str {
        Self::ALL.iter().find(|(_, known)| *known == self).expect("every operation is listed").0
    }

    fn named(name: &str, span: Span) -> Result<Self, Problem> {
        let known = Self::ALL.iter().find(|(known, _)| *known == name);
        known.map(|(_, operation)| *operation).ok_or_else(|| {
            let problem = Problem::new(span, format!("there is no JOLT operation named `{name}`"));
            if name.contains('.') {
                return problem.help("JOLT would load a Java class of this name, which remold cannot do");
            }
            problem.suggest(name, Self::ALL.map(|(known, _)| known)).help(
                "the operations are shift, default, remove, sort, cardinality, modify-overwrite, \
                 modify-default and modify-define",
            )
        })
    }
}

pub(super) fn lower(session: &mut Session, source: SourceId, spec: &Spec, input: Id) -> Result<Id, Problem> {
    let lowered = Node::parse(source, &spec.text).and_then(|root| {
        warn_of_pitfalls(&root, &mut session.warnings);
        let mut walk = Walk::new(session, spec.jolt_append);
        steps(&root, spec)?
            .into_iter()
            .try_fold(input, |input, (operation, spec)| walk.step(operation, spec, input))
    });
    lowered.map_err(|problem| nifi::explain(problem, &spec.text))
}

/// What JOLT accepts, but seldom does what its author meant.
fn warn_of_pitfalls(node: &Node, warnings: &mut Vec<Problem>) {
    match &node.json {
        Json::String(text) => warnings.extend(nifi::warning(text)),
        Json::Array(elements) => elements.iter().for_each(|element| warn_of_pitfalls(element, warnings)),
        Json::Object(members) => {
            for (key, value) in members {
                warnings.extend(nifi::warning(key));
                if key.is_repeated {
                    let problem =
                        Problem::new(key.span, "this key is repeated, so as in JOLT only this one counts");
                    warnings.push(problem.help("merge the two; a shift takes a list of output paths"));
                }
                warn_of_pitfalls(value, warnings);
            }
        }
        _ => {}
    }
}

fn steps<'a>(root: &'a Node, spec: &Spec) -> Result<Vec<(Operation, &'a Node)>, Problem> {
    const EXAMPLE: &str = r#"[{"operation": "shift", "spec": {...}}]"#;
    match (&root.json, &spec.jolt_operation) {
        (Json::Array(steps), None) if !steps.is_empty() => steps.iter().map(step).collect(),
        (Json::Array(_), Some(_)) => Err(Problem::new(root.opening(), "a bare spec must be an object")
            .help("a list of steps names its own operations: leave out `--jolt-op`")),
        (_, Some(name)) => Ok(vec![(Operation::named(name, root.opening())?, root)]),
        (Json::Object(_), None) if root.member("operation").is_some() => Ok(vec![step(root)?]),
        (Json::Object(_), None) => Err(Problem::new(root.opening(), "this spec does not name its operation")
            .help(format!("name it with `--jolt-op`, as in `--jolt-op shift`, or write {EXAMPLE}"))),
        _ => Err(Problem::new(root.span, "a JOLT spec must be a list of one or more steps")
            .help(format!("write {EXAMPLE}"))),
    }
}

fn step(step: &Node) -> Result<(Operation, &Node), Problem> {
    let name = step.required("operation")?.expect_text()?;
    let operation = Operation::named(name, name.span)?;
    Ok((operation, if operation == Operation::Sort { step } else { step.required("spec")? }))
}

impl Walk<'_> {
    fn step(&mut self, operation: Operation, spec: &Node, input: Id) -> Result<Id, Problem> {
        self.session.ir.at(spec.opening());
        let rules = || spec.expect_members();
        let output = match operation {
            Operation::Shift => self.shift(rules()?, spec.span, input)?,
            Operation::Default => self.default(rules()?, input)?,
            Operation::Remove => self.remove(rules()?, input)?,
            Operation::Sort => self.session.ir.call(&SORT, &[input]),
            Operation::Cardinality => self.cardinality(rules()?, spec.span, input)?,
            Operation::Modify(mode) => self.modify(rules()?, mode, input)?,
        };
        self.session.ir.at(spec.opening());
        let sealed = self.session.ir.seal(output);
        let result = self.session.ir.or_null(sealed);
        self.session.probe_step(operation.name(), spec.opening(), result);
        Ok(result)
    }
}
