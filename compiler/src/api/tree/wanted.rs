//! A program's demand, laid out for reading a tree: its names are numbered, and ready as keys.

use std::convert::Infallible;
use std::ops::Range;

use remold_runtime::Document;

use super::same_name;
use crate::ir::Name;
use crate::opt::Demand;

pub struct Wanted {
    /// The first is for a node that is needed whole, and the last for the root.
    pub(super) plans: Vec<Plan>,
    names: Vec<Named>,
    /// An array, with the key of each name.
    pub(super) keys: Document,
}

/// What to read of a node.
pub(super) struct Plan {
    pub elements: Entries,
    pub members: Entries,
    /// The members that are read by name, in the order of those.
    pub names: Range<usize>,
    /// A bit for the length of each name, so that most other keys are ruled out unread.
    lengths: u64,
}

/// So many of the first entries are read, by this plan.
#[derive(Clone, Copy)]
pub(super) struct Entries {
    pub count: usize,
    pub plan: usize,
}

pub(super) struct Named {
    pub name: Name,
    pub plan: usize,
}

const WHOLE: Entries = Entries { count: usize::MAX, plan: 0 };

impl Wanted {
    pub fn by(demand: Demand) -> Self {
        let mut plans = vec![Plan { elements: WHOLE, members: WHOLE, names: 0..0, lengths: 0 }];
        let mut names = Vec::new();
        add(demand, &mut plans, &mut names);
        let Ok(keys) =
            Document::build::<Infallible>(|heap| Ok(heap.array(names.iter().map(|it| heap.name(&it.name)))));
        Self { plans, names, keys }
    }

    #[inline]
    pub(super) fn named(&self, number: usize) -> &Named {
        &self.names[number]
    }

    /// The number of `key`, if the plan names it.
    #[inline(always)]
    pub(super) fn number_of(&self, key: &str, plan: &Plan) -> Option<usize> {
        const FEW: usize = 16;
        if plan.lengths & length_bit(key) == 0 {
            return None;
        }
        let names = &self.names[plan.names.clone()];
        let position = match names.len() {
            ..=FEW => names.iter().position(|it| same_name(&it.name, key)),
            _ => names.binary_search_by(|it| (*it.name).cmp(key)).ok(),
        };
        position.map(|position| plan.names.start + position)
    }
}

#[inline]
fn length_bit(name: &str) -> u64 {
    1 << (name.len() % 64)
}

/// Gives the place of the demand's plan.
fn add(demand: Demand, plans: &mut Vec<Plan>, names: &mut Vec<Named>) -> usize {
    let each = demand.each.map(|each| add(*each, plans, names));
    let entries = |is_whole, count| match each {
        _ if is_whole => WHOLE,
        Some(plan) => Entries { count, plan },
        None => Entries { count: 0, ..WHOLE },
    };
    let members = if demand.whole_object { Vec::new() } else { demand.members };
    let own: Vec<_> =
        members.into_iter().map(|(name, it)| Named { name, plan: add(it, plans, names) }).collect();
    plans.push(Plan {
        elements: entries(demand.whole_array, demand.array_entries),
        members: entries(demand.whole_object, demand.object_entries),
        names: names.len()..names.len() + own.len(),
        lengths: own.iter().fold(0, |lengths, it| lengths | length_bit(&it.name)),
    });
    names.extend(own);
    plans.len() - 1
}
