//! Works out which values are only tested for their kind or for emptiness, and printed.

use crate::ir::{Id, Instruction, Op, Program, Region, Style, WriteMode};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Need {
    /// Its JSON text would do.
    Text,
    /// It must stay as it is, but for its entries their texts would do.
    Shell,
    Everything,
}

pub struct Needs<'p> {
    program: &'p Program,
    needs: Vec<Need>,
    is_settled: bool,
}

impl<'p> Needs<'p> {
    pub fn of(program: &'p Program) -> Self {
        let mut needs = Self { program, needs: vec![Need::Text; program.values.count()], is_settled: false };
        while !std::mem::replace(&mut needs.is_settled, true) {
            program.functions.iter().for_each(|function| needs.region(function));
        }
        needs
    }

    pub fn is_only_printed(&self, id: Id) -> bool {
        self.needs[id.index()] == Need::Text
    }

    fn raise(&mut self, id: Id, need: Need) {
        if self.needs[id.index()] < need {
            (self.needs[id.index()], self.is_settled) = (need, false);
        }
    }

    fn region(&mut self, region: &Region) {
        region.body.iter().rev().for_each(|instruction| self.instruction(instruction));
    }

    fn instruction(&mut self, Instruction { op, arguments, results, regions, .. }: &Instruction) {
        for region in regions {
            for (position, (yielded, result)) in region.yields.iter().zip(results).enumerate() {
                let mut need = self.needs[result.index()];
                // The kinds of a carried value are settled, so it cannot become a text.
                if *op == Op::ForEach {
                    need = need.max(self.needs[region.parameters[2 + position].index()]).max(Need::Shell);
                    self.raise(arguments[1 + position], need);
                }
                self.raise(*yielded, need);
            }
            self.region(region);
        }
        let result = results.first().map_or(Need::Text, |id| self.needs[id.index()]);
        let entry = if result == Need::Everything { result } else { Need::Text };
        if let Op::Invoke(function) = op {
            self.raise(self.program.functions[function.0].yields[0], result);
        }
        for (position, argument) in arguments.iter().enumerate() {
            let only_adds =
                |mode| arguments.len() == 3 && (mode != WriteMode::Collide || arguments[2] == Id::APPEND);
            let need = match (op, position) {
                (Op::Is(_) | Op::IsEmpty | Op::OpenText | Op::Print { style: Style::Value, .. }, _) => {
                    Need::Text
                }
                (Op::Print { style: Style::Member, .. }, 1) | (Op::ForEach, 1..) => Need::Text,
                (Op::Select, 1..) | (Op::Seal(_), _) => result,
                (Op::Array { .. } | Op::Object { .. }, _) => entry,
                (Op::Write(mode), 0) if only_adds(*mode) => result.max(Need::Shell),
                (Op::Write(mode), 1) if only_adds(*mode) => entry,
                _ => Need::Everything,
            };
            self.raise(*argument, need);
        }
    }
}
