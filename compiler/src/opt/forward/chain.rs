//! Follows a container through the loop that fills it. Each write gives a new value, a *link*, that replaces the last.

use foldhash::HashSet;
use remold_runtime::builtins::core;

use super::graph::{Graph, Use, key_of};
use crate::ir::{Id, Instruction, Kinds, Name, Op, Region};

/// A container that a loop only adds entries to, and only tests.
pub struct Chain<'p> {
    pub each: &'p Instruction,
    /// Among the carried values.
    pub position: usize,
    /// With the loop's result.
    pub links: HashSet<Id>,
    pub writes: Vec<Write>,
    /// What the loop's key cannot be in the region that is being followed.
    excluded: Vec<Name>,
    /// How often the links have been seen passed on.
    handovers: usize,
}

pub struct Write {
    pub segment: Id,
    /// What the loop's key cannot be there.
    pub excluded: Vec<Name>,
    pub frequency: Frequency,
}

/// How often a write can happen, at most.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Frequency {
    Once,
    EachTurn,
    Any,
}

pub fn is_test(op: &Op) -> bool {
    matches!(op, Op::Is(_) | Op::Count)
}

impl<'p> Chain<'p> {
    pub fn of(graph: &Graph<'p>, each: &'p Instruction, position: usize) -> Option<Self> {
        let mut chain = Self {
            each,
            position,
            links: HashSet::default(),
            writes: Vec::new(),
            excluded: Vec::new(),
            handovers: 0,
        };
        let result = chain.through_loop(graph, each, position, Frequency::EachTurn)?;
        let uses = chain.links.iter().filter(|link| **link != result).flat_map(|link| graph.uses(*link));
        let others = uses.filter(|usage| !matches!(usage, Use::Argument(user, _) if is_test(&user.op)));
        (others.count() == chain.handovers && !chain.writes.is_empty()).then_some(chain)
    }

    pub fn initial(&self) -> Id {
        self.each.arguments[1 + self.position]
    }

    pub fn result(&self) -> Id {
        self.each.results[self.position]
    }

    fn link(&mut self, id: Id, handovers: usize) -> Id {
        self.links.insert(id);
        self.handovers += handovers;
        id
    }

    fn through_loop(
        &mut self,
        graph: &Graph<'_>,
        each: &Instruction,
        position: usize,
        frequency: Frequency,
    ) -> Option<Id> {
        let body = &each.regions[0];
        let first = self.link(body.parameters[2 + position], 0);
        (self.through(graph, body, first, frequency)? == body.yields[position])
            .then(|| self.link(each.results[position], 1))
    }

    /// Gives the last link.
    fn through(
        &mut self,
        graph: &Graph<'_>,
        region: &Region,
        mut current: Id,
        frequency: Frequency,
    ) -> Option<Id> {
        for instruction @ Instruction { op, arguments, results, regions, .. } in &region.body {
            match op {
                Op::Write(_) if arguments[0] == current => {
                    let [segment] = arguments[2..] else { return None };
                    self.writes.push(Write { segment, excluded: self.excluded.clone(), frequency });
                    current = self.link(results[0], 1);
                }
                Op::ForEach if let Some(position) = arguments[1..].iter().position(|id| *id == current) => {
                    self.handovers += 1;
                    current = self.through_loop(graph, instruction, position, Frequency::Any)?;
                }
                Op::If | Op::Switch(_) => {
                    let names = match op {
                        Op::Switch(names)
                            if frequency != Frequency::Any && self.is_key(graph, arguments[0]) =>
                        {
                            &names[..]
                        }
                        _ => &[],
                    };
                    let end = |(case, region)| {
                        if case < names.len() {
                            return self.through(graph, region, current, Frequency::Once);
                        }
                        // An index equals no name, but its digits may.
                        let outer = self.excluded.len();
                        self.excluded
                            .extend(names.iter().filter(|name| name.parse::<u64>().is_err()).cloned());
                        let end = self.through(graph, region, current, frequency);
                        self.excluded.truncate(outer);
                        end
                    };
                    let ends: Vec<_> = regions.iter().enumerate().map(end).collect::<Option<_>>()?;
                    if ends.iter().any(|end| *end != current) {
                        let joins = |at: &usize| {
                            regions.iter().zip(&ends).all(|(region, end)| region.yields[*at] == *end)
                        };
                        current = self.link(results[(0..results.len()).find(joins)?], regions.len());
                    }
                }
                _ => {}
            }
        }
        Some(current)
    }

    /// Whether `id` is the loop's key, or that as a string: different in each turn.
    fn is_key(&self, graph: &Graph<'_>, id: Id) -> bool {
        let key = key_of(self.each);
        id == key
            || graph
                .definition(id)
                .is_some_and(|it| it.op == Op::Call(&core::TO_KEY) && it.arguments == [key])
    }

    /// For a segment that is the loop's key between constant texts: the first text, the key, and the second.
    pub fn affixes(&self, graph: &Graph<'_>, segment: Id) -> Option<(Name, Id, Name)> {
        let values = &graph.program.values;
        let is_name = |id: Id| {
            self.is_key(graph, id) && (id != key_of(self.each) || !values.kinds(id).overlaps(Kinds::INDEX))
        };
        let parts = match graph.definition(segment) {
            Some(joined) if joined.op == Op::Call(&core::CONCATENATE) => &joined.arguments[..],
            _ => &[segment],
        };
        let position = parts.iter().position(|id| is_name(*id))?;
        let text = |ids: &[Id]| {
            ids.iter().map(|id| Some(&**values.constant(*id)?.as_str()?)).collect::<Option<String>>()
        };
        Some((text(&parts[..position])?.into(), parts[position], text(&parts[position + 1..])?.into()))
    }
}
