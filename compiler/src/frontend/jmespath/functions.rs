//! Lowers calls.
//!
//! Names, arity and `&` are checked now, and kinds where the call runs. A function is either a builtin that carries
//! its name, or is listed in `library` and lowered here.

use remold_runtime::FaultKind;
use remold_runtime::builtins::jmespath::{collections as arrays, sorting};
use remold_runtime::builtins::{self, Builtin, Count, Documentation, collections, core, strings};

use super::Dialect;
use super::library::{COLUMN_FUNCTIONS, FUNCTIONS};
use super::lower::Lowering;
use super::syntax::{Call, Expression, Operation};
use crate::diagnostic::{Problem, Span};
use crate::frontend::registered::Registered;
use crate::frontend::signature::Arity;
use crate::ir::{Constant, Control, Id, Kinds, Operator, Precision, WriteMode};

struct Function {
    name: &'static str,
    /// Whether LAT adds it.
    is_extension: bool,
    documentation: &'static Documentation,
    builtin: Option<&'static Builtin>,
}

impl Function {
    fn all() -> impl Iterator<Item = Self> {
        let lowered = FUNCTIONS.iter().chain(COLUMN_FUNCTIONS).map(|documentation| (documentation, None));
        let called = builtins::all().map(|builtin| (&builtin.documentation, Some(builtin)));
        lowered.chain(called).filter_map(|(documentation, builtin)| {
            let (language, name) =
                documentation.names.iter().find(|(it, _)| matches!(*it, "jmespath" | "lat"))?;
            Some(Self { name, is_extension: *language == "lat", documentation, builtin })
        })
    }

    fn find(call: &Call, dialect: Dialect) -> Result<Self, Problem> {
        let known = || Self::all().filter(|function| !function.is_extension || dialect == Dialect::Columns);
        known().find(|function| function.name == &*call.name).ok_or_else(|| {
            let problem = Problem::new(call.name_span, format!("there is no function named `{}`", call.name));
            match Self::all().find(|function| function.name.eq_ignore_ascii_case(&call.name)) {
                Some(function) if function.is_extension && dialect == Dialect::Standard => {
                    problem.help("only column maps and LAT pipelines have it")
                }
                Some(function) => {
                    problem.help(format!("function names are in lower case: write `{}`", function.name))
                }
                None => problem.suggest(&call.name, known().map(|function| function.name)),
            }
        })
    }

    fn check_arguments(&self, call: &Call) -> Result<(), Problem> {
        let parameters = self.documentation.parameters;
        let arity = match (self.builtin.map(Builtin::arity), Arity::of_parameters(parameters)) {
            (Some((least, most)), _) => Arity::new(least, most),
            // Here a repeated parameter may also be left out.
            (None, Arity::AtLeast(least)) => Arity::AtLeast(least - 1),
            (None, arity) => arity,
        };
        let name = self.name;
        arity.check(name, call.arguments.len(), call.span).map_err(|problem| {
            problem.help(format!("it is called as `{name}({})`", parameters.join(", ")))
        })?;
        for (position, argument) in call.arguments.iter().enumerate() {
            let is_reference = parameters.get(position).is_some_and(|parameter| parameter.starts_with('&'));
            if argument.is_reference != is_reference {
                let (what, help) = match is_reference {
                    true => ("an expression to evaluate on each element", "put `&` before it"),
                    false => ("a value", "remove the `&`"),
                };
                let message = format!("`{name}` needs {what} as argument {}", position + 1);
                return Err(Problem::new(argument.expression.span, message).help(help));
            }
        }
        Ok(())
    }
}

impl Lowering<'_> {
    pub fn call(&mut self, call: &Call, current: Id) -> Result<Id, Problem> {
        if let Some(function) = self.functions.find(&call.name) {
            return self.call_registered(&function, call, current);
        }
        let function = Function::find(call, self.dialect)?;
        function.check_arguments(call)?;
        let mut values = Vec::new();
        for argument in &call.arguments {
            values.push(if argument.is_reference {
                Id::ABSENT
            } else {
                self.value(&argument.expression, current)?
            });
        }
        match (function.builtin, values.first()) {
            (Some(builtin), Some(first)) if function.is_extension => {
                self.unless_null(*first, |this| this.call_builtin(builtin, call, &values))
            }
            (Some(builtin), _) => self.call_builtin(builtin, call, &values),
            (None, _) if call.arguments.iter().any(|argument| argument.is_reference) => {
                self.call_looping(call, &values)
            }
            (None, _) => self.call_lowered(call, &values),
        }
    }

    fn call_registered(&mut self, function: &Registered, call: &Call, current: Id) -> Result<Id, Problem> {
        function.check_count(call.arguments.len(), call.span)?;
        let mut values = Vec::new();
        for argument in &call.arguments {
            if argument.is_reference {
                let message = format!("`{}` takes only values", call.name);
                return Err(Problem::new(argument.expression.span, message).help("remove the `&`"));
            }
            values.push(self.value(&argument.expression, current)?);
        }
        Ok(function.lower(self.ir, &values))
    }

    /// The value at `position`, checked to be of these `kinds`.
    fn argument(&mut self, call: &Call, values: &[Id], position: usize, kinds: Kinds) -> Id {
        let (span, role) =
            (call.arguments[position].expression.span, format!("as argument {}", position + 1));
        self.expect((values[position], span), kinds, &call.name, &role, None);
        values[position]
    }

    fn call_builtin(&mut self, builtin: &'static Builtin, call: &Call, values: &[Id]) -> Result<Id, Problem> {
        let mut arguments = Vec::new();
        for (position, value) in values.iter().enumerate() {
            let requirement = builtin.parameters[position.min(builtin.parameters.len() - 1)];
            arguments.push(match requirement.prepare {
                Some(prepare) => {
                    if let Some(Err(fault)) =
                        self.ir.constant_of(*value).and_then(Constant::as_str).map(|it| prepare(it))
                    {
                        let problem = Problem::new(call.arguments[position].expression.span, fault.message());
                        return Err(fault.help().into_iter().fold(problem, Problem::help));
                    }
                    self.argument(call, values, position, Kinds::STRING)
                }
                None if requirement.count == Count::Rest || requirement.kinds == Kinds::ANY => {
                    self.ir.or_null(*value)
                }
                None => self.argument(call, values, position, requirement.kinds & Kinds::PRESENT),
            });
        }
        Ok(self.ir.call(builtin, &arguments))
    }

    fn call_looping(&mut self, call: &Call, values: &[Id]) -> Result<Id, Problem> {
        let position = usize::from(&*call.name == "map");
        let array = self.argument(call, values, position, Kinds::ARRAY);
        // The check does not narrow the kinds, and the loop would otherwise handle objects too.
        let array = self.ir.keep(array, Kinds::ARRAY, Id::ABSENT);
        let each = &call.arguments[1 - position].expression;
        let finish = match &*call.name {
            "group_by" => return self.group(array, each),
            "max_by" => Some(&sorting::MAX_BY),
            "min_by" => Some(&sorting::MIN_BY),
            "sort_by" => Some(&sorting::SORT_BY),
            _ => None,
        };
        let results = self
            .map(array, |this, _, element| this.value(each, element).map(|value| this.ir.or_null(value)))?;
        let results = self.ir.seal(results);
        Ok(finish.map_or(results, |builtin| self.ir.call(builtin, &[array, results])))
    }

    fn group(&mut self, array: Id, key: &Expression) -> Result<Id, Problem> {
        let none = self.ir.constant(Constant::empty_object());
        let groups = self.for_each(array, &[none], |this, _, element, groups| {
            let name = this.value(key, element)?;
            let help = Some("convert it with to_string(…)");
            this.expect((name, key.span), Kinds::STRING | Kinds::NULLISH, "group_by", "as each key", help);
            let name = this.ir.keep(name, Kinds::STRING, Id::ABSENT);
            Ok(vec![this.ir.write(groups[0], &[name, Id::APPEND], WriteMode::Set, element)])
        })?;
        Ok(self.ir.seal(groups[0]))
    }

    fn call_lowered(&mut self, call: &Call, values: &[Id]) -> Result<Id, Problem> {
        let first = values[0];
        match &*call.name {
            "avg" | "sum" => {
                self.argument(call, values, 0, Kinds::ARRAY);
                let sum = self.sum(&call.name, first, call.arguments[0].expression.span)?;
                if &*call.name == "sum" {
                    return Ok(sum);
                }
                let count = self.ir.count(first);
                Ok(self.ir.arithmetic(Operator::Divide, Precision::Widening, sum, count))
            }
            "contains" => {
                self.argument(call, values, 0, Kinds::STRING | Kinds::ARRAY);
                self.contains(first, values[1])
            }
            "length" => {
                self.argument(call, values, 0, Kinds::STRING | Kinds::CONTAINER);
                let is_string = self.ir.is(first, Kinds::STRING);
                let code_points = |this: &mut Self| Ok(this.ir.call(&strings::COUNT_CODE_POINTS, &[first]));
                self.if_else(is_string, code_points, |this| Ok(this.ir.count(first)))
            }
            "lookup" => self.tables.lookup(self.ir, values, call.arguments[0].expression.span),
            "not_null" => {
                Ok(values.iter().rfold(Id::ABSENT, |rest, value| self.ir.keep(*value, !Kinds::NULLISH, rest)))
            }
            "reverse" => {
                self.argument(call, values, 0, Kinds::STRING | Kinds::ARRAY);
                Ok(self.ir.call(&arrays::REVERSE, &[first]))
            }
            "to_array" => {
                let is_array = self.ir.is(first, Kinds::ARRAY);
                self.if_else(is_array, |_| Ok(first), |this| Ok(this.ir.array(&[first])))
            }
            "type" => Ok(self.type_name(first)),
            "add" => self.nullable_arithmetic(Operator::Add, call, values),
            "subtract" => self.nullable_arithmetic(Operator::Subtract, call, values),
            "multiply" => self.nullable_arithmetic(Operator::Multiply, call, values),
            "divide" => self.nullable_arithmetic(Operator::Divide, call, values),
            "concat" => {
                let mut parts = Vec::new();
                for value in values {
                    let needs_text = self.ir.is(*value, !(Kinds::STRING | Kinds::NULLISH));
                    let text = |this: &mut Self| Ok(this.ir.call(&strings::TO_TEXT, &[*value]));
                    parts.push(self.if_else(needs_text, text, |_| Ok(*value))?);
                }
                Ok(self.ir.call(&core::CONCATENATE, &parts))
            }
            name => unreachable!("`{name}` is documented but has no lowering"),
        }
    }

    fn sum(&mut self, name: &str, array: Id, span: Span) -> Result<Id, Problem> {
        let zero = self.ir.constant(0);
        let sum = self.for_each(array, &[zero], |this, _, element, sum| {
            let help = Some("convert the elements first, as in prices[*].to_number(@)");
            this.expect((element, span), Kinds::NUMBER, name, "as each element", help);
            Ok(vec![this.ir.arithmetic(Operator::Add, Precision::Widening, sum[0], element)])
        })?[0];
        let is_finite = self.ir.is(sum, Kinds::NUMBER);
        self.ir.require(is_finite, FaultKind::InvalidValue, Id::NULL, "the sum is too large", None);
        Ok(sum)
    }

    fn contains(&mut self, subject: Id, wanted: Id) -> Result<Id, Problem> {
        let in_array = |this: &mut Self| {
            let wanted = this.ir.or_null(wanted);
            Ok(this.ir.call(&collections::CONTAINS_ELEMENT, &[subject, wanted]))
        };
        let in_string = |this: &mut Self| {
            let is_string = this.ir.is(wanted, Kinds::STRING);
            let search = |this: &mut Self| Ok(this.ir.call(&strings::CONTAINS_TEXT, &[subject, wanted]));
            this.if_else(is_string, search, |_| Ok(Id::FALSE))
        };
        let is_array = self.ir.is(subject, Kinds::ARRAY);
        self.if_else(is_array, in_array, in_string)
    }

    fn type_name(&mut self, value: Id) -> Id {
        const NAMES: [(Kinds, &str); 5] = [
            (Kinds::BOOLEAN, "boolean"),
            (Kinds::NUMBER, "number"),
            (Kinds::STRING, "string"),
            (Kinds::ARRAY, "array"),
            (Kinds::OBJECT, "object"),
        ];
        NAMES.into_iter().fold(self.ir.constant("null"), |otherwise, (kinds, name)| {
            let (fits, name) = (self.ir.is(value, kinds), self.ir.constant(name));
            self.ir.select(fits, name, otherwise)
        })
    }

    fn nullable_arithmetic(&mut self, operator: Operator, call: &Call, values: &[Id]) -> Result<Id, Problem> {
        let operands = [0, 1].map(|position| (values[position], call.arguments[position].expression.span));
        let compute =
            |this: &mut Self| this.arithmetic(Operation::Basic(operator), &call.name, operands, None);
        self.unless_null(values[0], |this| this.unless_null(values[1], compute))
    }
}
