//! What [`Runner::run_tree`](crate::Runner::run_tree) asks of a tree, for hosts that must gather it beforehand.

use std::collections::BTreeSet;
use std::sync::Arc;

use remold_runtime::stack;

use crate::Transform;
use crate::opt::Demand;

/// Past this many nodes, all that is under a value is read.
const MOST_NODES: usize = 400_000;

/// The entries of a value that are asked for.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Reads {
    /// If the value is an array, all that is under it.
    pub whole_array: bool,
    /// If the value is an object, all that is under it.
    pub whole_object: bool,
    /// How many of an array's first elements.
    pub array_entries: usize,
    /// How many of an object's first members.
    pub object_entries: usize,
    /// Of each of those.
    pub each: Option<Box<Reads>>,
    /// Members that are asked for by name, in order. Each includes what `each` asks.
    pub members: Vec<(Arc<str>, Reads)>,
}

impl Reads {
    /// What any of `demands` asks.
    fn of(demands: &[&Demand], nodes: &mut usize) -> Self {
        *nodes += 1;
        if *nodes > MOST_NODES {
            return Self { whole_array: true, whole_object: true, ..Self::default() };
        }
        let each: Vec<_> = demands.iter().filter_map(|demand| demand.each.as_deref()).collect();
        let names: BTreeSet<_> = demands.iter().flat_map(|it| &it.members).map(|(name, _)| name).collect();
        let member = |name: &Arc<str>| {
            let named = demands.iter().filter_map(|demand| {
                let position = demand.members.binary_search_by(|(other, _)| other.cmp(name));
                position.map_or(demand.each.as_deref(), |position| Some(&demand.members[position].1))
            });
            (name.clone(), Self::of(&named.collect::<Vec<_>>(), nodes))
        };
        Self {
            whole_array: demands.iter().any(|demand| demand.whole_array),
            whole_object: demands.iter().any(|demand| demand.whole_object),
            array_entries: demands.iter().map(|demand| demand.array_entries).max().unwrap_or(0),
            object_entries: demands.iter().map(|demand| demand.object_entries).max().unwrap_or(0),
            members: names.into_iter().map(member).collect(),
            each: (!each.is_empty()).then(|| Box::new(Self::of(&each, nodes))),
        }
    }
}

impl Transform {
    /// What is read of a tree that keeps to the optimizer's assumptions, as most do. It compiles the program for trees.
    ///
    /// ```
    /// use remold::{Language, Transform};
    ///
    /// let reads = Transform::compile(Language::JmesPath, "ship.name")?.usually_reads();
    /// assert_eq!((&*reads.members[0].0, reads.whole_object, reads.each), ("ship", false, None));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn usually_reads(&self) -> Reads {
        let compiled = self.delivering().0;
        stack::deep(|| Reads::of(&[&compiled.find_demand(false)], &mut 0))
    }

    /// What can be read of any tree.
    pub fn reads(&self) -> Reads {
        let compiled = self.delivering().0;
        stack::deep(|| Reads::of(&[&compiled.find_demand(false), &compiled.find_demand(true)], &mut 0))
    }
}
