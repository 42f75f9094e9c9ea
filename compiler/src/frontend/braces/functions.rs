//! Calls: finds the function, checks the arguments and prepares constant patterns.

use std::sync::{Arc, LazyLock};

use remold_runtime::builtins::braces::coercion;
use remold_runtime::builtins::{self, Builtin, Count, Documentation, Requirement};
use remold_runtime::pattern::Locale;

use super::lower::{Lowering, Operand};
use super::natives;
use super::syntax::{Expression, Word};
use crate::diagnostic::{Problem, Span};
use crate::frontend::signature::Arity;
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
    let checked = if *name == "SWITCHCASE" && (given < 3 || given.is_multiple_of(2)) {
        let message = format!(
            "`{name}` takes a default, then pairs of a condition and a result, not {given} arguments"
        );
        Err(Problem::new(span, message))
    } else {
        Arity::of_parameters(parameters).check(name, given, span)
    };
    checked.map_err(|problem| problem.help(format!("write {name}({})", parameters.join(", "))))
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
            arguments.push(match parameter.prepare {
                Some(_) => self.pattern(*operand, parameter)?,
                None if parameter.count == Count::Optional => {
                    self.ir().keep_or(operand.value, !Kinds::NULLISH, Id::ABSENT)
                }
                None => operand.value,
            });
            if name.ends_with("locale") {
                self.check_locale(*operand);
            }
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
        let source = self.ir().keep_or(text, Kinds::STRING, if_null);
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
            let warning = Problem::new(tag.span, "this tag names no language, so it acts as en-US");
            self.session.warn(error.help().into_iter().fold(warning, Problem::help));
        }
    }
}
