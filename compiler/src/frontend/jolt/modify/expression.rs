//! The right sides of a modify: constants, lookups and function calls.

use std::sync::Arc;

use remold_runtime::Number;
use remold_runtime::builtins::user::CALL_USER;
use remold_runtime::builtins::{Builtin, jolt};

use crate::frontend::jolt::excerpt::Excerpt;
use crate::frontend::jolt::path::{Lookup, Path};
use crate::frontend::jolt::references::Resolved;
use crate::frontend::jolt::walk::{Lowered, Walk};
use crate::frontend::json::Node;
use crate::frontend::registered::Registered;
use crate::ir::{Builder, Constant, Control, Id, Kinds};

pub enum Expression {
    Constant(Constant),
    Lookup(Lookup),
    Context(Path),
    /// Without arguments, it takes the slot's value.
    Call(&'static Builtin, Vec<Expression>),
    Registered(Registered, Vec<Expression>),
}

impl Expression {
    pub fn lookups(&self) -> Vec<&Lookup> {
        match self {
            Self::Constant(_) => Vec::new(),
            Self::Lookup(lookup) => vec![lookup],
            Self::Context(path) => path.lookups().collect(),
            Self::Call(_, arguments) | Self::Registered(_, arguments) => {
                arguments.iter().flat_map(Self::lookups).collect()
            }
        }
    }

    /// `@...` or `^...`
    fn reference(text: Excerpt<'_>) -> Lowered<Option<Self>> {
        if !text.starts_with('@') {
            return text.after('^').map(|path| Path::parse(path).map(Self::Context)).transpose();
        }
        let length = Lookup::length(text)?;
        let (lookup, rest) = (Lookup::parse(text.part(..length))?, text.part(length..));
        if rest.bytes().any(|byte| byte != b'.') {
            return Err(rest.problem("expected nothing after the lookup").help(
                "put the whole path in parentheses, as in `@(1,a.b)`; to join text, use `=concat(...)`",
            ));
        }
        Ok(Some(Self::Lookup(lookup)))
    }
}

/// Cuts at the commas outside quotes and parentheses.
fn split_arguments(text: Excerpt<'_>) -> Vec<Excerpt<'_>> {
    let (mut quoted, mut enclosed) = (false, false);
    let commas = text.bytes().enumerate().filter_map(|(offset, byte)| {
        match byte {
            b'\'' => quoted = !quoted,
            b'(' | b')' if !quoted => enclosed = byte == b'(',
            _ => {}
        }
        (byte == b',' && !quoted && !enclosed).then_some(offset)
    });
    text.cut(commas).into_iter().map(Excerpt::trimmed).collect()
}

fn literal_argument(text: &str) -> Constant {
    if let Some(quoted) = text.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\'')) {
        return quoted.into();
    }
    match (jolt::read_number(text), jolt::read_boolean(text)) {
        (Some(Number::Integer(integer)), _) => Constant::Integer(integer),
        (Some(Number::Float(double)), _) if double.is_finite() => Constant::Double(double),
        (_, Some(boolean)) => boolean.into(),
        _ if text.is_empty() => Constant::Null,
        _ => text.into(),
    }
}

/// Lowers the functions that need little of their operand to ops. A call would take a snapshot of all of it, which
/// in a loop makes for quadratic time.
fn read_in_place(ir: &mut Builder, function: &'static Builtin, operand: Id) -> Option<Id> {
    if *function == jolt::SIZE {
        let (count, string) = (ir.count(operand), ir.keep(operand, Kinds::STRING, Id::ABSENT));
        let length = ir.call(function, &[string]);
        return Some(ir.keep(count, Kinds::PRESENT, length));
    }
    let ends = [(&jolt::FIRST_ELEMENT, 0), (&jolt::LAST_ELEMENT, -1)];
    let (_, index) = ends.into_iter().find(|(end, _)| *end == function)?;
    let index = ir.constant(Constant::Integer(index));
    let element = ir.element(operand, index);
    Some(ir.snapshot(element))
}

impl Walk<'_> {
    pub(super) fn parse_expression(&mut self, node: &Node) -> Lowered<Expression> {
        let text = node.as_text().map(Excerpt::of);
        if let Some(call) = text.and_then(|text| text.after('=')) {
            return self.parse_call(call);
        }
        let reference = text.map(Expression::reference).transpose()?.flatten();
        Ok(reference.unwrap_or_else(|| Expression::Constant(node.to_constant())))
    }

    fn parse_call(&mut self, text: Excerpt<'_>) -> Lowered<Expression> {
        let name = text.part(..text.find('(').unwrap_or(text.len()));
        if let Some(function) = self.session.access.functions.find(&name) {
            return self.parse_registered(&function, text, name.len());
        }
        let function = jolt::functions().find(|(known, _)| **known == *name).map(|(_, builtin)| builtin);
        let function = function.ok_or_else(|| {
            let problem = name.problem(format!("there is no function named `{}`", &*name));
            problem.suggest(&name, jolt::functions().map(|(known, _)| known))
        });
        if name.len() == text.len() && !text.ends_with(')') {
            return Ok(function.map(|function| Expression::Call(function, Vec::new())).unwrap_or_else(
                |problem| {
                    self.session.warn(problem.help("as in JOLT, it gives no value, so nothing is written"));
                    Expression::Constant(Constant::Absent)
                },
            ));
        }
        let function = function?;
        let arguments =
            split_arguments(text.part(name.len()..).without_parentheses()?).into_iter().enumerate();
        let arguments = arguments.map(|(position, text)| self.parse_argument(function, position, text));
        Ok(Expression::Call(function, arguments.collect::<Lowered<_>>()?))
    }

    /// Without parentheses, a function of one argument takes the slot's value.
    fn parse_registered(
        &mut self,
        function: &Registered,
        text: Excerpt<'_>,
        name_length: usize,
    ) -> Lowered<Expression> {
        let (list, mut arguments) = (text.part(name_length..), Vec::new());
        if !matches!(&*list, "" | "()") {
            for (position, text) in split_arguments(list.without_parentheses()?).into_iter().enumerate() {
                arguments.push(self.parse_argument(&CALL_USER, position, text)?);
            }
        }
        if !(list.is_empty() && function.arity().least() == 1) {
            function.check_count(arguments.len(), text.span())?;
        }
        Ok(Expression::Registered(function.clone(), arguments))
    }

    fn parse_argument(
        &mut self,
        function: &Builtin,
        position: usize,
        text: Excerpt<'_>,
    ) -> Lowered<Expression> {
        if let Some(reference) = Expression::reference(text)? {
            return Ok(reference);
        }
        let callee = text.trim_start_matches('=').split_once('(').map(|(name, _)| name);
        if jolt::functions().any(|(known, _)| Some(known) == callee) {
            let warning = text.problem("calls do not nest in JOLT, so this argument is plain text");
            self.session
                .warn(warning.help("write the inner call to a key of its own, and read it with `@(1,key)`"));
        }
        let constant = literal_argument(&text);
        let prepared =
            constant.as_str().and_then(|source| jolt::prepare_argument(function, position, source));
        Ok(Expression::Constant(match prepared {
            Some(Ok(pattern)) => Constant::Pattern(Arc::new(pattern)),
            Some(Err(fault)) => {
                let help = fault.help().unwrap_or("the call gives no value, so nothing is written");
                self.session.warn(text.problem(fault.message()).help(help));
                Constant::Null
            }
            None => constant,
        }))
    }

    /// A sealed value, or absent. `current` is what the slot holds.
    pub(super) fn evaluate(&mut self, expression: &Expression, current: Id) -> Resolved {
        let Expression::Call(function, arguments) = expression else {
            return self.operand(expression, current).map(|value| self.ir().snapshot(value));
        };
        let operands = arguments.iter().map(|argument| self.operand(argument, current));
        let mut operands = operands.collect::<Resolved<Vec<_>>>()?;
        if operands.is_empty() {
            operands.push(current);
        }
        let ir = self.ir();
        if let [operand] = operands[..]
            && let Some(result) = read_in_place(ir, function, operand)
        {
            return Ok(result);
        }
        for operand in &mut operands {
            if ir.kinds(*operand).overlaps(Kinds::DRAFT) {
                *operand = ir.snapshot(*operand);
            }
        }
        Ok(ir.call(function, &operands))
    }

    /// May be a part of a draft.
    fn operand(&mut self, expression: &Expression, current: Id) -> Resolved {
        match expression {
            Expression::Constant(constant) => Ok(self.ir().constant(constant.clone())),
            Expression::Lookup(lookup) => self.look_up(lookup),
            Expression::Context(path) => {
                self.segments(&path.segments).map(|path| self.read(Id::CONTEXT, &path))
            }
            Expression::Call(..) => self.evaluate(expression, current),
            Expression::Registered(function, arguments) => {
                let values = arguments.iter().map(|argument| self.evaluate(argument, current));
                let mut values = values.collect::<Resolved<Vec<_>>>()?;
                if values.len() < function.arity().least() {
                    values.push(self.ir().snapshot(current));
                }
                Ok(function.lower(self.ir(), &values))
            }
        }
    }
}
