//! Tells whether a program only moves a record's strings and numbers, so that a host need not hand it their content.
//!
//! A value *carries* the record if it may be or hold one of those. That spreads along the ops that move values, and
//! every other use of such a value counts as looking at it. The answer may be a needless no, never a wrong yes;
//! `tests/differential` holds us to that.

use remold_runtime::builtins::{Effect, core};

use crate::Transform;
use crate::ir::{Id, Instruction, Kinds, Op, Program};

impl Transform {
    /// Whether the result for a tree follows from the context and the tree's *shape*: all but the content of its
    /// strings and numbers. That does not hold for a record that fails, or is among the
    /// [`guard_failures`](crate::Runner::guard_failures). It compiles the program for trees.
    ///
    /// ```
    /// use remold::{Language, Transform};
    ///
    /// assert!(Transform::compile(Language::JmesPath, "crew[*].{who: name}")?.depends_only_on_shape());
    /// assert!(!Transform::compile(Language::JmesPath, "crew[?age > `30`]")?.depends_only_on_shape());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn depends_only_on_shape(&self) -> bool {
        let delivering = self.delivering();
        remold_runtime::stack::deep(|| depends_only_on_shape(delivering.0.lowered()))
    }
}

fn depends_only_on_shape(program: &Program) -> bool {
    let count = program.values.count();
    let mut uses = Uses { moves: vec![Vec::new(); count], is_looked_at: vec![false; count], varies: false };
    program.visit(|instruction| uses.add(instruction));
    program.functions.iter().for_each(|function| uses.look_at(&function.yields));

    let (mut carries, mut left) = (vec![false; count], vec![Id::INPUT]);
    while let Some(id) = left.pop() {
        let has_content = program.values.kinds(id).overlaps(!(Kinds::NULLISH | Kinds::BOOLEAN));
        if has_content && !std::mem::replace(&mut carries[id.index()], true) {
            if uses.is_looked_at[id.index()] {
                return false;
            }
            left.extend(&uses.moves[id.index()]);
        }
    }
    !uses.varies
}

struct Uses {
    /// For each value, those that it may become, or be part of, or give a part to.
    moves: Vec<Vec<Id>>,
    is_looked_at: Vec<bool>,
    varies: bool,
}

impl Uses {
    fn add(&mut self, Instruction { op, arguments, results, regions, .. }: &Instruction) {
        let moved = match op {
            Op::Is(_) | Op::Count => return,
            Op::Call(builtin) if [&core::DELIVER, &core::FAIL].contains(builtin) => return,
            Op::ForEach => {
                let (body, carried) = (&regions[0], &regions[0].parameters[2..]);
                self.pair(&arguments[..1], &body.parameters[1..2]);
                self.pair(&arguments[1..], carried);
                self.pair(&body.yields, carried);
                return self.pair(carried, results);
            }
            Op::If | Op::Switch(_) => {
                regions.iter().for_each(|region| self.pair(&region.yields, results));
                0
            }
            Op::Select | Op::Array { .. } | Op::Object { .. } | Op::Pack => arguments.len(),
            Op::Write(_) => 2,
            Op::Pick(_)
            | Op::Member
            | Op::Element
            | Op::Remove
            | Op::Seal(_)
            | Op::Assume(_)
            | Op::Unpack => 1,
            _ => {
                let is_pure = !matches!(op, Op::Call(builtin) if builtin.effect != Effect::Pure);
                self.varies |= !is_pure || !regions.is_empty();
                0
            }
        };
        arguments[..moved].iter().for_each(|id| self.moves[id.index()].extend(results));
        self.look_at(&arguments[moved..]);
    }

    fn look_at(&mut self, ids: &[Id]) {
        ids.iter().for_each(|id| self.is_looked_at[id.index()] = true);
    }

    fn pair(&mut self, from: &[Id], to: &[Id]) {
        from.iter().zip(to).for_each(|(from, to)| self.moves[from.index()].push(*to));
    }
}
