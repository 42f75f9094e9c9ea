//! The text form of a program. Values are numbered in the order of their definitions.

use std::fmt::{self, Display, Formatter};

use foldhash::HashMap;
use remold_runtime::quote;

use super::{Id, Instruction, Name, Op, Program, Region, Sealing, Style, Values};

impl Display for Program {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut printer = Printer { values: &self.values, numbers: HashMap::default() };
        for (position, function) in self.functions.iter().enumerate() {
            match position {
                0 => writeln!(f, "program:")?,
                _ => writeln!(f, "function f{position}({}):", printer.define(&function.parameters))?,
            }
            printer.region(f, function, 1)?;
        }
        Ok(())
    }
}

struct Printer<'a> {
    values: &'a Values,
    numbers: HashMap<Id, usize>,
}

impl Printer<'_> {
    fn define(&mut self, ids: &[Id]) -> String {
        for id in ids {
            self.numbers.insert(*id, self.numbers.len());
        }
        self.list(ids)
    }

    fn value(&self, id: Id) -> String {
        match (id, self.values.constant(id), self.numbers.get(&id)) {
            (Id::INPUT, ..) => "input".into(),
            (Id::CONTEXT, ..) => "context".into(),
            (_, Some(constant), _) => constant.to_string(),
            (_, _, Some(number)) => format!("v{number}"),
            _ => format!("<undefined {}>", id.index()),
        }
    }

    fn list(&self, ids: &[Id]) -> String {
        ids.iter().map(|id| self.value(*id)).collect::<Vec<_>>().join(", ")
    }

    fn region(&mut self, f: &mut Formatter<'_>, region: &Region, depth: usize) -> fmt::Result {
        let indent = "    ".repeat(depth);
        for instruction in &region.body {
            let results = self.define(&instruction.results);
            let assignment = if results.is_empty() { results } else { results + " = " };
            writeln!(f, "{indent}{assignment}{}", self.head(instruction))?;
            for (position, inner) in instruction.regions.iter().enumerate() {
                match &instruction.op {
                    Op::If if position > 0 && inner.body.is_empty() && inner.yields.is_empty() => {}
                    Op::If if position > 0 => writeln!(f, "{indent}else:")?,
                    Op::Switch(names) => match names.get(position) {
                        Some(name) => writeln!(f, "{indent}case {}:", quote(name))?,
                        None => writeln!(f, "{indent}else:")?,
                    },
                    _ => {}
                }
                self.region(f, inner, depth + 1)?;
            }
        }
        if region.yields.is_empty() {
            Ok(())
        } else {
            writeln!(f, "{indent}yield {}", self.list(&region.yields))
        }
    }

    fn head(&mut self, Instruction { op, arguments, regions, .. }: &Instruction) -> String {
        let all = self.list(arguments);
        let first = arguments.first().map(|id| self.value(*id)).unwrap_or_default();
        let quoted = |names: &[Name]| names.iter().map(|name| quote(name)).collect::<Vec<_>>();
        let lower = |name: &dyn fmt::Debug| format!("{name:?}").to_lowercase();
        let draft = |draft: &bool| if *draft { "draft " } else { "" };
        match op {
            Op::Pick(names) => format!("pick {first}, {}", quoted(names).join(", ")),
            Op::Is(kinds) => format!("is {first}, {kinds:?}"),
            Op::Assume(_) => format!("assume {all}"),
            Op::IsEmpty => format!("is_empty {all}"),
            Op::Compare(comparison) => {
                format!("{} {all}", ["equal", "less", "less_or_equal"][*comparison as usize])
            }
            Op::Arithmetic(operator, precision) => format!("{}.{} {all}", lower(operator), lower(precision)),
            Op::Call(builtin) => {
                format!("call {}({all})", builtin.symbol.rsplit("::").next().unwrap_or_default())
            }
            Op::Invoke(function) => format!("invoke f{}({all})", function.0),
            Op::Array { draft: is_draft } => format!("{}array [{all}]", draft(is_draft)),
            Op::Object { names, draft: is_draft } => {
                let members = quoted(names)
                    .into_iter()
                    .zip(arguments)
                    .map(|(name, id)| format!("{name}: {}", self.value(*id)));
                format!("{}object {{{}}}", draft(is_draft), members.collect::<Vec<_>>().join(", "))
            }
            Op::Write(mode) => {
                let segment =
                    |id: &Id| if *id == Id::APPEND { "[]".into() } else { format!("[{}]", self.value(*id)) };
                let path: String = arguments[2..].iter().map(segment).collect();
                format!("write.{} {first}{path}, {}", lower(mode), self.value(arguments[1]))
            }
            Op::Seal(sealing) => {
                format!("{} {all}", if *sealing == Sealing::Copy { "snapshot" } else { "seal" })
            }
            Op::If => format!("if {all}:"),
            Op::Switch(_) => format!("switch {all}"),
            Op::ForEach | Op::Map => {
                let (entry, carried) = regions[0].parameters.split_at(2);
                let head = format!(
                    "{} {} in {first}",
                    if *op == Op::Map { "map" } else { "for" },
                    self.define(entry)
                );
                match carried {
                    [] => head + ":",
                    _ => {
                        format!("{head} carrying {} = {}:", self.define(carried), self.list(&arguments[1..]))
                    }
                }
            }
            Op::Emit(None) => format!("emit {all}"),
            Op::Emit(Some(output)) => format!("emit {all} to {output}"),
            Op::Print { before, style, after } => {
                let all = if *style == Style::Value { all } else { format!("{}({all})", lower(style)) };
                let text = |text: &str| {
                    if text.is_empty() { String::new() } else { format!(" `{}`", text.replace('\n', "\\n")) }
                };
                format!("print{}{}{all}{}", text(before), if all.is_empty() { "" } else { " " }, text(after))
            }
            Op::OpenText => format!("open_text {all}"),
            Op::CloseText(_) => "close_text".into(),
            Op::GuardKeys => "guard_keys".into(),
            Op::Unlikely => "unlikely".into(),
            Op::TrimComma => "trim_comma".into(),
            Op::Route(output) => format!("route {output}"),
            _ => format!("{} {all}", lower(op)),
        }
    }
}
