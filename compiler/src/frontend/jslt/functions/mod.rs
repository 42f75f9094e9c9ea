//! The built-in functions: which builtin each one calls, and what becomes of its arguments on the way.

mod lowered;

use remold_runtime::builtins::jslt::{collections, numbers, operators, strings, time, url};
use remold_runtime::builtins::{self, Builtin, Documentation};

use super::lower::{Lowered, Lowering};
use super::syntax::{Expression, Kind};
use crate::frontend::signature::Arity;
use crate::ir::{Control, Id, Name};
use Argument::{Any, Subject, SubjectText, Text};
use Function::{Calls, Ops};
pub(crate) use lowered::LOWERED;

pub enum Function {
    /// Calls a builtin, whose definition has its name and reference text.
    Calls(&'static Builtin, &'static [Argument]),
    /// Is lowered to ops, and evaluates its own arguments.
    Ops(&'static Documentation, fn(&mut Lowering, &[Expression]) -> Lowered),
}

#[derive(Clone, Copy)]
pub enum Argument {
    Any,
    /// Converted as by `string`.
    Text,
    /// If it is null, so is the result.
    Subject,
    SubjectText,
}

static FUNCTIONS: &[Function] = &[
    Calls(&builtins::strings::ENDS_WITH, &[Text, Text]),
    Calls(&builtins::strings::LOWER, &[SubjectText]),
    Calls(&builtins::strings::STARTS_WITH, &[Text, Text]),
    Calls(&builtins::strings::UPPER, &[SubjectText]),
    Calls(&collections::FLATTEN, &[Subject]),
    Calls(&collections::INDEX_OF, &[Subject, Any]),
    Calls(&collections::ZIP, &[Subject, Subject]),
    Calls(&collections::ZIP_WITH_INDEX, &[Subject]),
    Calls(&numbers::CEILING, &[Subject]),
    Calls(&numbers::FLOOR, &[Subject]),
    Calls(&numbers::IS_DECIMAL, &[Any]),
    Calls(&numbers::IS_INTEGER, &[Any]),
    Calls(&numbers::MODULO, &[Subject, Subject]),
    Calls(&numbers::NUMBER, &[Any, Any]),
    Calls(&numbers::RANDOM, &[]),
    Calls(&numbers::ROUND, &[Subject]),
    Calls(&numbers::SUM, &[Subject]),
    Calls(&operators::ITEMS, &[Any]),
    Calls(&strings::CAPTURE, &[SubjectText, Any]),
    Calls(&strings::FROM_JSON, &[SubjectText, Any]),
    Calls(&strings::HASH_INT, &[Subject]),
    Calls(&strings::JOIN, &[Subject, Text]),
    Calls(&strings::REPLACE, &[SubjectText, Any, Text]),
    Calls(&strings::SHA256_HEX, &[SubjectText]),
    Calls(&strings::SPLIT, &[SubjectText, Any]),
    Calls(&strings::STRING, &[Any]),
    Calls(&strings::TO_JSON, &[Any]),
    Calls(&strings::TRIM, &[SubjectText]),
    Calls(&time::FORMAT_TIME, &[Subject, Any, Any]),
    Calls(&time::NOW, &[]),
    Calls(&time::PARSE_TIME, &[SubjectText, Any, Any]),
    Calls(&url::PARSE_URL, &[SubjectText]),
    Ops(&collections::CONTAINS.documentation, contains),
    Ops(&strings::TEST.documentation, |this, arguments| {
        call(this, &strings::TEST, &[SubjectText, Any], arguments, Id::FALSE)
    }),
];

fn all() -> impl Iterator<Item = &'static Function> {
    FUNCTIONS.iter().chain(lowered::FUNCTIONS)
}

pub fn names() -> impl Iterator<Item = &'static str> {
    all().map(Function::name)
}

pub fn named(name: &str) -> Option<&'static Function> {
    all().find(|function| function.name() == name)
}

pub fn experimental(name: &str) -> Option<&'static Function> {
    Some(&lowered::GROUP_BY).filter(|function| function.name() == name)
}

impl Function {
    fn name(&self) -> &'static str {
        let (Calls(Builtin { documentation, .. }, _) | &Ops(documentation, _)) = self;
        documentation.names.iter().find(|(language, _)| *language == "jslt").expect("it has a name in JSLT").1
    }

    pub fn arity(&self) -> Arity {
        match self {
            Calls(builtin, conversions) => Arity::Between(builtin.arity().0, conversions.len()),
            Ops(documentation, _) => Arity::of_parameters(documentation.parameters),
        }
    }

    pub fn lower(&self, lowering: &mut Lowering, arguments: &[Expression]) -> Lowered {
        match self {
            Calls(builtin, conversions) => call(lowering, builtin, conversions, arguments, Id::ABSENT),
            Ops(_, lower) => lower(lowering, arguments),
        }
    }
}

fn call(
    this: &mut Lowering,
    builtin: &'static Builtin,
    conversions: &[Argument],
    arguments: &[Expression],
    for_null: Id,
) -> Lowered {
    let arguments: Vec<_> = this.expressions(arguments)?.into_iter().zip(conversions).collect();
    let call = |this: &mut Lowering| {
        let converted = arguments.iter().map(|&(value, conversion)| match conversion {
            Text | SubjectText => this.text(value),
            Any | Subject => this.ir.or_null(value),
        });
        let converted: Vec<_> = converted.collect();
        Ok(this.ir.call(builtin, &converted))
    };
    let subjects = arguments.iter().filter(|(_, conversion)| matches!(conversion, Subject | SubjectText));
    this.unless_null(&subjects.map(|(value, _)| *value).collect::<Vec<_>>(), for_null, call)
}

/// A search in a literal list of strings is a switch.
fn contains(this: &mut Lowering, arguments: &[Expression]) -> Lowered {
    let names: Option<Vec<Name>> = match &*arguments[1].kind {
        Kind::Array(elements) => elements.iter().map(|element| element.as_string().cloned()).collect(),
        _ => None,
    };
    let Some(mut names) = names.filter(|names| !names.is_empty()) else {
        return call(this, &collections::CONTAINS, &[Any, Any], arguments, Id::FALSE);
    };
    names.sort();
    names.dedup();
    let wanted = this.expression(&arguments[0])?;
    Ok(this.switch(wanted, &names, |this, found| Ok(vec![this.ir.constant(found.is_some())]))?[0])
}
