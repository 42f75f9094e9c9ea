//! A program's demand, with its names ready as keys.

use foldhash::HashMap;
use remold_runtime::{Document, ObjectBuilder, Value};

use crate::ir::{Name, Program};
use crate::opt::Demand;

pub struct Wanted {
    pub demand: Demand,
    /// An object whose members stand in the order of the names' numbers.
    pub names: Document,
}

impl Wanted {
    pub fn by(program: &Program) -> Self {
        let (mut demand, mut numbers) = (Demand::of(program), HashMap::<Name, usize>::default());
        let Ok(names) = Document::build::<std::convert::Infallible>(|heap| {
            let (mut names, mut left) = (ObjectBuilder::new(heap), vec![&mut demand]);
            while let Some(demand) = left.pop() {
                for member in &mut demand.members {
                    let next = numbers.len();
                    member.number = *numbers.entry(member.name.clone()).or_insert(next);
                    names.insert(heap.string(&member.name), Value::NULL);
                    left.push(&mut member.demand);
                }
                left.extend(demand.each.as_deref_mut());
            }
            Ok(names.finish())
        });
        Self { demand, names }
    }
}
