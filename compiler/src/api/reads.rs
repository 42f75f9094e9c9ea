//! What a transform can read, for hosts that write its records as JSON text from trees of their own.

use std::sync::Arc;

use remold_runtime::stack;

use crate::Transform;
use crate::opt::{self, Demand};

/// The parts of a value that a transform can read. Leaving any other entry out does not change a result.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reads {
    /// If the value is an array, all that is under it.
    pub whole_array: bool,
    /// If the value is an object, all that is under it.
    pub whole_object: bool,
    /// Members that are read by name. Their order matters only beside `each`, which each of them includes.
    pub members: Vec<(Arc<str>, Reads)>,
    /// Of every element, and every other member.
    pub each: Option<Box<Reads>>,
}

impl Reads {
    fn of(demand: &Demand) -> Self {
        Self {
            whole_array: demand.whole_array,
            whole_object: demand.whole_object,
            members: demand.members.iter().map(|(name, it)| (name.clone(), Self::of(it))).collect(),
            each: demand.each.as_deref().map(|each| Box::new(Self::of(each))),
        }
    }
}

impl Transform {
    /// Works out what it can read of a record, which takes about as long as compiling.
    ///
    /// ```
    /// use remold::{Language, Transform};
    ///
    /// let reads = Transform::compile(Language::JmesPath, "ship.name")?.reads();
    /// assert_eq!((&*reads.members[0].0, reads.whole_object, reads.each), ("ship", false, None));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn reads(&self) -> Reads {
        stack::deep(|| Reads::of(&Demand::of(&opt::general(&self.0.written))))
    }
}
