//! What the first name of a path stands for: a value of the program, or a member of the caller's context.

use remold_runtime::FaultKind;

use super::Lowering;
use super::syntax::{Expression, Step, Word};
use crate::diagnostic::Problem;
use crate::frontend::Session;
use crate::ir::{Id, Kinds, Name};

const SCOPES: [&str; 11] = [
    "message",
    "global",
    "account",
    "metadata",
    "item",
    "step",
    "capsule",
    "replica",
    "iterators",
    "session",
    "trigger",
];

/// The values that a pipeline has named so far. Once it names one, that scope no longer comes from the context.
#[derive(Clone, Default)]
pub(crate) struct Named {
    pub steps: Vec<(Name, Id)>,
    /// A deleted one is absent.
    pub variables: Vec<(Name, Id)>,
}

/// The scopes that are values of the program.
#[derive(Clone)]
pub(crate) struct Scopes {
    message: Option<Id>,
    pub item: Option<Id>,
    named: Named,
}

impl Scopes {
    pub fn new(session: &Session, message: Id) -> Self {
        Self { message: Some(message), item: None, named: session.named.clone() }
    }

    /// Forgets the scopes that none of `expressions` reads.
    pub fn keep_for<'a>(&mut self, expressions: impl Iterator<Item = &'a Expression> + Clone) {
        let is_read = |scope| expressions.clone().any(|expression| expression.reads(scope));
        self.message = self.message.filter(|_| is_read("message"));
        for (scope, values) in [("step", &mut self.named.steps), ("session", &mut self.named.variables)] {
            if !is_read(scope) {
                values.clear();
            }
        }
    }

    /// All but `item`, for passing them to a function.
    pub fn values(&mut self) -> impl Iterator<Item = &mut Id> {
        let named = self.named.steps.iter_mut().chain(&mut self.named.variables);
        self.message.iter_mut().chain(named.map(|(_, value)| value))
    }
}

impl Lowering<'_> {
    pub(super) fn path(&mut self, scope: &Word, steps: &[Step]) -> Result<Id, Problem> {
        if !SCOPES.contains(&&*scope.text) {
            return self.lone_global(scope, steps);
        }
        steps.iter().for_each(|step| self.check_for_operator(step));
        let mut steps = steps.iter().filter(|step| !matches!(step, Step::Whole)).peekable();
        let Scopes { message, item, named } = self.scopes;
        let (own, named, what) = match &*scope.text {
            "message" => (*message, &[][..], ""),
            "item" => (*item, &[][..], ""),
            "step" => (None, &named.steps[..], "is named"),
            "session" => (None, &named.variables[..], "puts the variable"),
            _ => (None, &[][..], ""),
        };
        let start = match (own, steps.peek()) {
            (Some(own), _) => own,
            _ if named.is_empty() => self.supplied(&scope.text),
            (_, Some(Step::Member(Word { text, span }))) => {
                steps.next();
                named.iter().find(|(name, _)| name == text).map(|(_, value)| *value).ok_or_else(|| {
                    Problem::new(*span, format!("no earlier step {what} `{text}`"))
                        .suggest(text, named.iter().map(|(name, _)| &**name))
                })?
            }
            _ => self.session.ir.object(named.iter().cloned()),
        };
        Ok(steps.fold(start, |value, step| match step {
            Step::Member(name) => self.session.ir.field(value, name.text.clone()),
            Step::Element(index) => self.element(value, *index),
            Step::Whole => value,
        }))
    }

    /// A name may hold such marks, so `message.count+1` reads a member that is not there.
    fn check_for_operator(&mut self, step: &Step) {
        let Step::Member(Word { text, span }) = step else { return };
        let written = self.session.sources[span.source.0 as usize].text.as_bytes();
        let is_quoted = written[..span.end as usize].ends_with(b"'");
        if !is_quoted && text.contains(['+', '*', '<', '>', '=', '!', '&', '|', '?']) {
            let problem = Problem::new(*span, format!("there are no operators, so `{text}` is one name"));
            self.session.warn(problem.help(format!("call SUM, EQUALTO and the like, or write ['{text}']")));
        }
    }

    fn lone_global(&mut self, name: &Word, steps: &[Step]) -> Result<Id, Problem> {
        let Word { text, span } = name;
        if !steps.is_empty() {
            return Err(Problem::new(*span, format!("there is no scope named `{text}`"))
                .suggest(text, SCOPES)
                .help(format!("the record is `message`; the other scopes are {}", SCOPES[1..].join(", "))));
        }
        self.session.warn(
            Problem::new(*span, format!("`{text}` has no scope, so it is read as a global"))
                .suggest(text, SCOPES.into_iter().chain(["true", "false", "null"]))
                .help(format!("write `global.{text}`, or `message.{text}` for a field of the record")),
        );
        let globals = self.supplied("global");
        Ok(self.session.ir.field(globals, text.clone()))
    }

    fn supplied(&mut self, scope: &str) -> Id {
        let ir = &mut self.session.ir;
        let value = ir.field(Id::CONTEXT, scope);
        let is_supplied = ir.is(value, Kinds::PRESENT);
        let message = format!("the scope `{scope}` was not supplied");
        let help = format!("pass --context with a JSON object that has a member \"{scope}\"");
        ir.require(is_supplied, FaultKind::InvalidValue, Id::NULL, &message, Some(&help));
        value
    }
}
