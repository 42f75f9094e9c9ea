//! Makes all the picks from one object a single pass over its members, in the innermost region that holds them all.

use foldhash::HashMap;

use crate::diagnostic::Span;
use crate::ir::{Id, Instruction, Kinds, Name, Op, Program, Region, Values};

pub fn merge(mut program: Program) -> Program {
    for function in &mut program.functions {
        let mut merger = Merger {
            values: &program.values,
            groups: HashMap::default(),
            aliases: HashMap::default(),
            path: Vec::new(),
        };
        merger.gather(function);
        let mut groups: Vec<_> = std::mem::take(&mut merger.groups).into_iter().collect();
        // An object is picked before anything is picked from it.
        groups.sort_by_key(|(_, group)| group.first_seen);
        let mut merged = HashMap::<_, Vec<_>>::default();
        for (object, Group { path, names, results, span, .. }) in groups {
            let pick = Instruction {
                op: Op::Pick(names.into()),
                arguments: vec![object],
                results,
                regions: Vec::new(),
                span,
            };
            merged.entry(path).or_default().push(pick);
        }
        merger.rewrite(function, &mut merged);
    }
    program
}

/// Positions from the function inwards: of an instruction, of one of its regions, of an instruction in that...
type Path = Vec<usize>;

struct Group {
    /// The merged pick goes before this instruction.
    path: Path,
    names: Vec<Name>,
    results: Vec<Id>,
    by_name: HashMap<Name, Id>,
    first_seen: usize,
    span: Span,
}

struct Merger<'a> {
    values: &'a Values,
    groups: HashMap<Id, Group>,
    /// Members that were picked again in another branch.
    aliases: HashMap<Id, Id>,
    path: Path,
}

impl Merger<'_> {
    /// A draft is searched by key, so it gains nothing from one pass.
    fn is_mergeable(&self, instruction: &Instruction) -> bool {
        matches!(instruction.op, Op::Pick(_))
            && !self.values.kinds(instruction.arguments[0]).overlaps(Kinds::DRAFT)
    }

    fn rename(&self, ids: &mut [Id]) {
        ids.iter_mut().for_each(|id| *id = self.aliases.get(id).copied().unwrap_or(*id));
    }

    fn gather(&mut self, region: &mut Region) {
        for (position, instruction) in region.body.iter_mut().enumerate() {
            self.rename(&mut instruction.arguments);
            self.path.push(position);
            if let (Op::Pick(names), true) = (&instruction.op, self.is_mergeable(instruction)) {
                self.add(names, instruction);
            }
            for (position, inner) in instruction.regions.iter_mut().enumerate() {
                self.path.push(position);
                self.gather(inner);
                self.path.pop();
            }
            self.path.pop();
        }
        self.rename(&mut region.yields);
    }

    fn add(&mut self, names: &[Name], pick: &Instruction) {
        let first_seen = self.groups.len();
        let group = self.groups.entry(pick.arguments[0]).or_insert_with(|| Group {
            path: self.path.clone(),
            names: Vec::new(),
            results: Vec::new(),
            by_name: HashMap::default(),
            first_seen,
            span: pick.span,
        });
        let shared =
            group.path.iter().zip(&self.path).take_while(|(earlier, current)| earlier == current).count();
        group.path.truncate(shared / 2 * 2 + 1);
        for (name, result) in names.iter().zip(&pick.results) {
            let first = *group.by_name.entry(name.clone()).or_insert(*result);
            if first == *result {
                group.names.push(name.clone());
                group.results.push(first);
            } else {
                self.aliases.insert(*result, first);
            }
        }
    }

    fn rewrite(&mut self, region: &mut Region, merged: &mut HashMap<Path, Vec<Instruction>>) {
        for (position, mut instruction) in std::mem::take(&mut region.body).into_iter().enumerate() {
            self.path.push(position);
            region.body.extend(merged.remove(&self.path).unwrap_or_default());
            for (position, inner) in instruction.regions.iter_mut().enumerate() {
                self.path.push(position);
                self.rewrite(inner, merged);
                self.path.pop();
            }
            self.path.pop();
            if !self.is_mergeable(&instruction) {
                region.body.push(instruction);
            }
        }
    }
}
