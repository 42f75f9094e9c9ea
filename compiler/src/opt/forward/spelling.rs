//! Gives what is only printed the form that prints fastest: a constant becomes its JSON text, and a joined string is
//! printed part by part, so that it need not be made.

use foldhash::HashMap;
use remold_runtime::builtins::core;
use remold_runtime::quote;

use super::needs::Needs;
use super::patch::Patch;
use crate::ir::{Constant, Id, Instruction, Op, Program, Region, Style};

/// Tells whether anything changed. If so, the program must be rebuilt.
pub fn prepare(program: &mut Program) -> bool {
    let (needs, mut printed, mut joined) =
        (Needs::of(program), vec![false; program.values.count()], HashMap::default());
    program.visit(|Instruction { op, arguments, results, .. }| {
        results.iter().for_each(|id| printed[id.index()] = needs.is_only_printed(*id));
        if *op == Op::Call(&core::CONCATENATE) {
            joined.insert(results[0], arguments.clone());
        }
    });
    let mut speller = Speller { patch: Patch::new(&mut program.values), printed, joined, has_changed: false };
    program.functions.iter_mut().for_each(|function| speller.region(function));
    speller.has_changed
}

struct Speller<'v> {
    patch: Patch<'v>,
    printed: Vec<bool>,
    /// The parts of each joined string.
    joined: HashMap<Id, Vec<Id>>,
    has_changed: bool,
}

impl Speller<'_> {
    fn region(&mut self, region: &mut Region) {
        let outer = std::mem::take(&mut self.patch.body);
        std::mem::take(&mut region.body).into_iter().for_each(|instruction| self.instruction(instruction));
        region.body = std::mem::replace(&mut self.patch.body, outer);
    }

    fn instruction(&mut self, mut instruction: Instruction) {
        let Instruction { op, arguments, results, regions, span } = &mut instruction;
        self.patch.span = *span;
        match op {
            Op::Print { before, style: Style::Value | Style::Member, after }
                if let Some(parts) = arguments.first().and_then(|id| self.joined.get(id)).cloned() =>
            {
                self.patch.print(before, &[], "\"");
                parts.into_iter().for_each(|part| self.print_content(part));
                self.patch.print(if arguments.len() > 1 { "\":" } else { "\"" }, &arguments[1..], after);
                self.has_changed = true;
                return;
            }
            Op::Print { before, style: Style::Value, .. }
                if let Some(constant @ (Constant::Null | Constant::String(_) | Constant::Integer(_))) =
                    arguments.first().and_then(|id| self.patch.values.constant(*id)) =>
            {
                (*before, *arguments) = (format!("{before}{constant}").into(), Vec::new());
            }
            Op::Select if self.printed[results[0].index()] => {
                arguments[1..].iter_mut().for_each(|id| self.spell(id))
            }
            Op::If | Op::Switch(_) => {
                let yields = regions.iter_mut().flat_map(|region| region.yields.iter_mut().zip(&*results));
                for (id, result) in yields {
                    if self.printed[result.index()] {
                        self.spell(id);
                    }
                }
            }
            _ => {}
        }
        regions.iter_mut().for_each(|region| self.region(region));
        self.patch.body.push(instruction);
    }

    fn spell(&mut self, id: &mut Id) {
        if let Some(spelled) = self.patch.values.constant(*id).and_then(Constant::spelled) {
            (*id, self.has_changed) = (self.patch.constant(spelled), true);
        }
    }

    fn print_content(&mut self, part: Id) {
        match self.patch.values.constant(part).and_then(Constant::as_str).map(|text| quote(text)) {
            Some(quoted) => self.patch.print(&quoted[1..quoted.len() - 1], &[], ""),
            None => self.patch.effect(Op::print("", Style::Content, ""), &[part]),
        }
    }
}
