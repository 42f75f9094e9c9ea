//! Carries out a plan. Beside each link of the container goes a *state*: the number of its entries, then what the
//! reader would carry after them. Nothing uses the links afterwards.

use foldhash::HashMap;
use remold_runtime::builtins::core;
use remold_runtime::{Limits, Tag, quote};

use super::chain::is_test;
use super::graph::key_of;
use super::patch::Patch;
use super::plan::{Plan, Reader};
use crate::ir::{Comparison, Constant, Id, Instruction, Kinds, Op, Program, Region, Style};

pub fn apply(plan: &Plan, program: &mut Program) {
    let patch = &mut Patch::new(&mut program.values);
    let (mut empty, mut kinds) = (vec![patch.constant(0)], vec![Kinds::INDEX]);
    if let Reader::Loop { each, prints } = &plan.reader {
        empty.extend(&each.arguments[1..]);
        kinds.extend(each.regions[0].parameters[2..].iter().map(|id| patch.values.kinds(*id)));
        empty.extend(prints.then_some(Id::ABSENT));
        kinds.extend(prints.then_some(Kinds::ANY));
    }
    let mut rewriter = Rewriter { plan, empty, kinds, states: HashMap::default(), initial: Id::ABSENT };
    program.functions.iter_mut().for_each(|function| rewriter.region(patch, function));
}

struct Rewriter<'p> {
    plan: &'p Plan,
    /// The state before any entry, and the kinds of any state. If the reader is a loop that prints, its text is last.
    empty: Vec<Id>,
    kinds: Vec<Kinds>,
    states: HashMap<Id, Vec<Id>>,
    /// The container before any entry.
    initial: Id,
}

impl Rewriter<'_> {
    fn state(&self, id: Id) -> Vec<Id> {
        self.states.get(&id).unwrap_or(&self.empty).clone()
    }

    fn new_state(&mut self, patch: &mut Patch<'_>, link: Id) -> Vec<Id> {
        let state = patch.fresh(&self.kinds);
        self.states.insert(link, state.clone());
        state
    }

    fn region(&mut self, patch: &mut Patch<'_>, region: &mut Region) {
        let outer = std::mem::take(&mut patch.body);
        std::mem::take(&mut region.body)
            .into_iter()
            .for_each(|instruction| self.instruction(patch, instruction));
        region.body = std::mem::replace(&mut patch.body, outer);
    }

    fn instruction(&mut self, patch: &mut Patch<'_>, mut instruction: Instruction) {
        patch.span = instruction.span;
        let Instruction { op, arguments, results, .. } = &instruction;
        let takes_link = arguments.first().is_some_and(|id| self.states.contains_key(id));
        match op {
            Op::ForEach if key_of(&instruction) == self.plan.filler.0 => {
                return self.filler(patch, instruction);
            }
            Op::ForEach if takes_link => return self.finish_reader(patch, &instruction),
            _ if takes_link && is_test(op) => return self.test(patch, &instruction),
            Op::Write(_) if takes_link => {
                let state = self.write(patch, self.state(arguments[0]), arguments[2], arguments[1]);
                self.states.insert(results[0], state);
            }
            Op::Seal(_) if takes_link => _ = self.states.insert(results[0], self.state(arguments[0])),
            _ => self.thread(patch, &mut instruction),
        }
        patch.body.push(instruction);
    }

    /// Passes a state wherever a branch or a loop passes a link.
    fn thread(
        &mut self,
        patch: &mut Patch<'_>,
        Instruction { op, arguments, results, regions, .. }: &mut Instruction,
    ) {
        let positions: Vec<_> =
            (0..results.len()).filter(|at| self.plan.links.contains(&results[*at])).collect();
        for region in regions {
            for position in positions.iter().filter(|_| *op == Op::ForEach) {
                arguments.extend(self.state(arguments[1 + position]));
                let state = self.new_state(patch, region.parameters[2 + position]);
                region.parameters.extend(state);
            }
            self.region(patch, region);
            positions.iter().for_each(|position| region.yields.extend(self.state(region.yields[*position])));
        }
        for position in positions {
            let state = self.new_state(patch, results[position]);
            results.extend(state);
        }
    }

    fn filler(&mut self, patch: &mut Patch<'_>, mut each: Instruction) {
        let (position, span) = (self.plan.filler.1, each.span);
        let (result, source) = (each.results[position], each.arguments[0]);
        self.initial = each.arguments[1 + position];
        if self.plan.prints() {
            patch.effect(Op::OpenText, &[source]);
        }
        match &self.plan.reader {
            Reader::Nobody | Reader::Loop { .. } => {}
            Reader::Elements => patch.print("[", &[], ""),
            Reader::Members { first, .. } => {
                patch.print("{", &[], "");
                for (name, value) in first {
                    let present = patch.value(Op::Is(Kinds::PRESENT), &[*value]);
                    patch.when(present, &[], |patch| {
                        patch.print(&format!("{}:", quote(name)), &[*value], ",");
                        Vec::new()
                    });
                }
            }
        }
        self.thread(patch, &mut each);
        patch.span = span;
        patch.body.push(each);

        let (closer, tag) = match self.plan.reader {
            Reader::Nobody | Reader::Loop { prints: false, .. } => return,
            Reader::Loop { prints: true, .. } => {
                let text = patch.value(Op::CloseText(Tag::SpelledArray), &[]);
                self.states.entry(result).and_modify(|state| state[self.empty.len() - 1] = text);
                return;
            }
            Reader::Elements => ("]", Tag::SpelledArray),
            Reader::Members { .. } => ("}", Tag::SpelledObject),
        };
        patch.effect(Op::TrimComma, &[]);
        patch.print("", &[], closer);
        let (text, exists) = (patch.value(Op::CloseText(tag), &[]), self.exists(patch, result));
        let container = patch.value(Op::Select, &[exists, text, Id::ABSENT]);
        patch.bind(&[result], &[container]);
        self.states.remove(&result);
    }

    fn exists(&self, patch: &mut Patch<'_>, link: Id) -> Id {
        if self.initial != Id::ABSENT {
            return Id::TRUE;
        }
        patch.value(Op::Compare(Comparison::Less), &[self.empty[0], self.state(link)[0]])
    }

    fn test(&self, patch: &mut Patch<'_>, Instruction { op, arguments, results, .. }: &Instruction) {
        let kind = if let Reader::Members { .. } = self.plan.reader { Kinds::OBJECT } else { Kinds::ARRAY };
        let [if_there, if_not] = match op {
            Op::Is(kinds) => [kind, Kinds::ABSENT].map(|kind| patch.constant(kinds.overlaps(kind))),
            _ => [self.state(arguments[0])[0], Id::ABSENT],
        };
        let exists = self.exists(patch, arguments[0]);
        patch.add(Op::Select, &[exists, if_there, if_not], results, Vec::new());
    }

    fn finish_reader(&self, patch: &mut Patch<'_>, each: &Instruction) {
        let state = self.state(each.arguments[0]);
        patch.bind(&each.results, &state[1..]);
        if let [text] = state[1 + each.results.len()..] {
            let present = patch.value(Op::Is(Kinds::PRESENT), &[text]);
            patch.when(present, &[], |patch| {
                patch.print("", &[text], "");
                Vec::new()
            });
        }
    }

    /// Gives the state after a write.
    fn write(&self, patch: &mut Patch<'_>, state: Vec<Id>, segment: Id, value: Id) -> Vec<Id> {
        let [has_value, has_place] = [value, segment].map(|id| patch.value(Op::Is(Kinds::PRESENT), &[id]));
        let happens = patch.value(Op::And, &[has_value, has_place]);
        patch.when(happens, &state, |patch| {
            let mut state = state.clone();
            if !matches!(self.plan.reader, Reader::Members { .. }) && segment != Id::APPEND {
                state = self.fill_gap(patch, &state, segment);
            }
            self.add_entry(patch, state, segment, value)
        })
    }

    /// Gives the state after nulls up to `index`.
    fn fill_gap(&self, patch: &mut Patch<'_>, state: &[Id], index: Id) -> Vec<Id> {
        let known = patch.fresh(&[Kinds::INDEX]);
        patch.add(Op::Assume(Kinds::INDEX), &[index], &known, Vec::new());
        let (count, index) = (state[0], known[0]);
        let is_next = patch.value(Op::Compare(Comparison::Equal), &[count, index]);
        let has_gap = patch.value(Op::Not, &[is_next]);
        let filled = patch.when(has_gap, &state[1..], |patch| {
            let longest = patch.constant(Constant::Integer(Limits::GAP as i64));
            for pair in [[count, index], [index, longest]] {
                let rises = patch.value(Op::Compare(Comparison::Less), &pair);
                patch.effect(Op::Guard, &[rises]);
            }
            let gap = patch.value(Op::Call(&core::INDEXES), &[count, index]);
            let parameters = patch.fresh(&[&[Kinds::INDEX], &self.kinds[..]].concat());
            let body = patch.region(parameters.clone(), |patch| {
                let mut state = [&patch.fresh(&[Kinds::INDEX]), &parameters[2..]].concat();
                patch.add(Op::Assume(Kinds::INDEX), &parameters[1..2], &state[..1], Vec::new());
                state = self.add_entry(patch, state, Id::APPEND, Id::NULL);
                state.split_off(1)
            });
            let results = patch.fresh(&self.kinds[1..]);
            patch.add(Op::ForEach, &[&[gap], &state[1..]].concat(), &results, vec![body]);
            results
        });
        [vec![index], filled].concat()
    }

    /// Hands the reader one more entry.
    fn add_entry(&self, patch: &mut Patch<'_>, mut state: Vec<Id>, segment: Id, value: Id) -> Vec<Id> {
        match &self.plan.reader {
            Reader::Loop { each, .. } => {
                let body = &each.regions[0];
                patch.bind(&body.parameters, &[&[state[0], value], &state[1..]].concat());
                patch.body.extend(body.body.iter().cloned());
                // The next copy of the body will define its values again.
                let yields = patch.fresh(&self.kinds[1..=body.yields.len()]);
                patch.bind(&yields, &body.yields);
                state.splice(1..=yields.len(), yields);
            }
            Reader::Nobody => {}
            Reader::Elements => patch.print("", &[value], ","),
            Reader::Members { clashes, .. } => {
                match patch.values.constant(segment).and_then(Constant::as_str) {
                    Some(name) => patch.print(&format!("{}:", quote(name)), &[value], ","),
                    None => {
                        let (key, names) = clashes.as_ref().expect("the plan knows the computed key");
                        let case = |position| {
                            patch.region(Vec::new(), |patch| {
                                patch.effect(
                                    Op::Guard,
                                    &[if position < names.len() { Id::FALSE } else { Id::TRUE }],
                                );
                                Vec::new()
                            })
                        };
                        let cases = (0..=names.len()).map(case).collect();
                        patch.add(Op::Switch(names[..].into()), &[*key], &[], cases);
                        patch.effect(Op::print("", Style::Member, ","), &[segment, value]);
                    }
                }
            }
        }
        state[0] = patch.value(Op::Successor, &[state[0]]);
        state
    }
}
