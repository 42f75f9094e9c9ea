//! Calls: finds the function, checks the arguments and prepares constant patterns.

use std::sync::{Arc, LazyLock};

use remold_runtime::builtins::braces::coercion;
use remold_runtime::builtins::{self, Builtin, Count, Documentation, Requirement};
use remold_runtime::pattern::Locale;

use super::lower::{Lowering, Operand};
use super::natives;
use super::syntax::{Expression, Word};
use crate::diagnostic::{Problem, Span};
use crate::ir::{Constant, Id, Kinds};
use crate::{FunctionReference, Language};

fn find(Word { text, span }: &Word) -> Result<&'static FunctionReference, Problem> {
    static FUNCTIONS: LazyLock<Vec<FunctionReference>> = LazyLock::new(|| Language::Braces.functions());
    if text.eq_ignore_ascii_case("FUZZYMATCH") {
        return Err(Problem::new(
            *span,
            "`FUZZYMATCH` is not supported: its arguments and measure are unknown",
        ));
    }
    FUNCTIONS.iter().find(|function| function.name.eq_ignore_ascii_case(text)).ok_or_else(|| {
        Problem::new(*span, format!("there is no function named `{text}`"))
            .suggest(text, FUNCTIONS.iter().map(|function| function.name))
    })
}

fn check_count(function: &FunctionReference, given: usize, span: Span) -> Result<(), Problem> {
    let FunctionReference { name, parameters, .. } = function;
    let least = parameters.iter().filter(|parameter| !parameter.starts_with('[')).count();
    let (most, repeats) = (parameters.len(), parameters.last().is_some_and(|last| last.ends_with("...")));
    let in_pairs = *name == "SWITCHCASE";
    if given >= least && (repeats || given <= most) && !(in_pairs && given.is_multiple_of(2)) {
        return Ok(());
    }
    let arguments = if most == 1 { "argument" } else { "arguments" };
    let wanted = match (in_pairs, repeats) {
        (true, _) => "a default, then pairs of a condition and a result".into(),
        (_, true) => format!("at least {least} {arguments}"),
        _ if least == most => format!("{least} {arguments}"),
        _ => format!("{least} to {most} {arguments}"),
    };
    Err(Problem::new(span, format!("`{name}` takes {wanted}, but is given {given}"))
        .help(format!("write {name}({})", parameters.join(", "))))
}

impl Lowering<'_> {
    /// Every argument is evaluated, in order, even one that the function will not use.
    pub(super) fn call(&mut self, name: &Word, arguments: &[Expression], span: Span) -> Result<Id, Problem> {
        if let Some(function) = self.session.access.functions.find_in_any_case(&name.text) {
            function.check_count(arguments.len(), span)?;
            let values: Vec<_> = self.operands(arguments)?.iter().map(|operand| operand.value).collect();
            return Ok(function.lower(self.ir(), &values));
        }
        let function = find(name)?;
        check_count(function, arguments.len(), span)?;
        let operands = self.operands(arguments)?;
        let is_it = |documentation: &Documentation| documentation.names.contains(&("braces", function.name));
        match builtins::all().find(|builtin| is_it(&builtin.documentation)) {
            Some(builtin) => self.call_builtin(builtin, &operands),
            None => {
                let position = natives::DOCUMENTATION.iter().position(is_it);
                natives::LOWERINGS[position.expect("a function is a builtin or a native")](self, &operands)
            }
        }
    }

    pub(super) fn call_builtin(
        &mut self,
        builtin: &'static Builtin,
        operands: &[Operand],
    ) -> Result<Id, Problem> {
        let mut arguments = Vec::new();
        for ((operand, parameter), name) in
            operands.iter().zip(builtin.parameters).zip(builtin.documentation.parameters)
        {
            if name.ends_with("locale") {
                self.check_locale(*operand);
            }
            arguments.push(match parameter.prepare {
                Some(_) => self.pattern(*operand, parameter)?,
                None if parameter.count == Count::Optional => {
                    self.keep(operand.value, !Kinds::NULLISH, Id::ABSENT)
                }
                None => operand.value,
            });
        }
        Ok(self.ir().call(builtin, &arguments))
    }

    pub(super) fn constant_text(&mut self, value: Id) -> Option<Arc<str>> {
        self.ir().constant_of(value)?.as_str().cloned()
    }

    fn pattern(&mut self, operand: Operand, parameter: &Requirement) -> Result<Id, Problem> {
        let if_null =
            if parameter.kinds.overlaps(Kinds::ABSENT) { Id::ABSENT } else { self.ir().constant("") };
        let text = self.coerced(&coercion::AS_TEXT, operand);
        let source = self.keep(text, Kinds::STRING, if_null);
        let (Some(prepare), Some(source)) = (parameter.prepare, self.constant_text(source)) else {
            return Ok(source);
        };
        let prepared = prepare(&source).map_err(|fault| {
            fault.help().into_iter().fold(Problem::new(operand.span, fault.message()), Problem::help)
        })?;
        Ok(self.ir().constant(Constant::Pattern(Arc::new(prepared))))
    }

    fn check_locale(&mut self, tag: Operand) {
        if let Some(Err(error)) = self.constant_text(tag.value).map(|tag| Locale::new(&tag)) {
            let warning = Problem::new(tag.span, "this locale is not known, so it acts as en-US");
            self.warn(error.help().into_iter().fold(warning, Problem::help));
        }
    }
}
