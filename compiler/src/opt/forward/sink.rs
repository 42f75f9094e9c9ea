//! Moves the making of a text to the one place that prints it, where it can go straight to the output.

use foldhash::HashMap;

use super::graph::Graph;
use super::patch::Patch;
use crate::ir::{Id, Instruction, Kinds, Op, Program, Region, Style, Values};

/// Tells whether any moved. If so, the program must be rebuilt.
pub fn texts(program: &mut Program) -> bool {
    if !program.has(|op| *op == Op::OpenText) {
        return false;
    }
    let (graph, mut uses) = (Graph::of(program), HashMap::default());
    program
        .visit(|instruction| uses.extend(instruction.results.iter().map(|id| (*id, graph.uses(*id).len()))));
    let mut sinker =
        Sinker { patch: Patch::new(&mut program.values), uses, moving: HashMap::default(), has_moved: false };
    program.functions.iter_mut().for_each(|function| sinker.region(function));
    sinker.has_moved
}

struct Sinker<'v> {
    patch: Patch<'v>,
    uses: HashMap<Id, usize>,
    /// What prints each text that has left its place.
    moving: HashMap<Id, Vec<Instruction>>,
    has_moved: bool,
}

impl Sinker<'_> {
    fn region(&mut self, region: &mut Region) {
        let (outer, mut starts) = (std::mem::take(&mut self.patch.body), Vec::new());
        let mut left = std::mem::take(&mut region.body).into_iter();
        while let Some(mut instruction) = left.next() {
            instruction.regions.iter_mut().for_each(|inner| self.region(inner));
            match &instruction.op {
                Op::OpenText => starts.push(self.patch.body.len()),
                Op::CloseText(_) => {
                    let (start, text) = (starts.pop().expect("a text is open"), instruction.results[0]);
                    if self.can_move(&self.patch.body[start + 1..], text, left.as_slice()) {
                        self.moving.insert(text, self.patch.body.drain(start..).skip(1).collect());
                        continue;
                    }
                }
                Op::Print { before, after, .. }
                    if let Some(making) =
                        instruction.arguments.first().and_then(|id| self.moving.remove(id)) =>
                {
                    (self.patch.span, self.has_moved) = (instruction.span, true);
                    self.patch.print(before, &[], "");
                    self.patch.body.extend(making);
                    self.patch.print("", &[], after);
                    continue;
                }
                _ => {}
            }
            self.patch.body.push(instruction);
        }
        region.body = std::mem::replace(&mut self.patch.body, outer);
    }

    fn can_move(&self, making: &[Instruction], text: Id, later: &[Instruction]) -> bool {
        let (mut uses_within, mut is_free) = (HashMap::<Id, usize>::default(), true);
        let making = Region { body: making.to_vec(), ..Region::default() };
        making.visit(&mut |instruction| {
            let used = instruction
                .arguments
                .iter()
                .chain(instruction.regions.iter().flat_map(|inner| &inner.yields));
            used.for_each(|id| *uses_within.entry(*id).or_default() += 1);
            is_free &= can_wait(instruction, self.patch.values);
        });
        let is_private = |id: &Id| self.uses[id] == uses_within.get(id).copied().unwrap_or(0);
        self.uses[&text] == 1
            && making.body.iter().flat_map(|instruction| &instruction.results).all(is_private)
            && if is_free {
                prints(later, text)
            } else {
                later.first().is_some_and(|next| is_print_of(next, text))
            }
    }
}

/// Whether it may run later, or not at all.
fn can_wait(instruction @ Instruction { op, arguments, .. }: &Instruction, values: &Values) -> bool {
    (instruction.is_pure(values) || op.prints() || *op == Op::GuardKeys)
        && arguments.iter().all(|id| !values.kinds(*id).overlaps(Kinds::DRAFT))
}

fn is_print_of(instruction: &Instruction, text: Id) -> bool {
    matches!(instruction.op, Op::Print { style: Style::Value, .. }) && instruction.arguments == [text]
}

/// Whether `text` is printed here, and not in a loop.
fn prints(instructions: &[Instruction], text: Id) -> bool {
    instructions.iter().any(|instruction| {
        is_print_of(instruction, text)
            || instruction.op != Op::ForEach
                && instruction.regions.iter().any(|inner| prints(&inner.body, text))
    })
}
