//! Builds the real value that a symbol stands for.

use super::Fuser;
use super::symbolic::{Record, Rows, Symbol, Tree};
use crate::ir::{Constant, Id, Kinds, Op, Sealing, WriteMode};

impl Fuser<'_> {
    /// The result is sealed, unless the symbol holds drafts.
    pub(super) fn built(&mut self, symbol: &Symbol, reason: &'static str) -> Id {
        if let Tree::Leaf(id) = symbol {
            return *id;
        }
        if self.is_exhausted() {
            return Id::ABSENT;
        }
        self.note(reason);
        if self.shape(symbol).has_drafts() {
            return self.build(symbol, true);
        }
        // Building it in each iteration of a loop that does not change it could be quadratic.
        let symbol = self.settle(symbol, 0, false);
        let suspended = self.ir.leave_loops(&symbol.leaves());
        let value = self.build(&symbol, false);
        self.ir.resume(suspended);
        value
    }

    pub(super) fn build(&mut self, symbol: &Symbol, draft: bool) -> Id {
        let active = match symbol {
            Tree::Leaf(id) => return *id,
            Tree::Record(record) => record.active,
            Tree::Rows(rows) => rows.active,
        };
        let build = |this: &mut Self, active: bool| {
            let value = match symbol {
                Tree::Record(record) if active && record.edits => this.build_edit(record, draft),
                Tree::Record(record) if active => {
                    let values: Vec<_> =
                        record.members.iter().map(|member| this.build(&member.value, draft)).collect();
                    let names = record.members.iter().map(|member| member.name.clone()).collect();
                    this.ir.op(
                        if record.is_list { Op::Array { draft } } else { Op::Object { names, draft } },
                        &values,
                    )[0]
                }
                Tree::Rows(rows) if active => this.build_rows(rows, draft),
                _ => return Tree::Leaf(symbol.unless_container()),
            };
            Tree::Leaf(if draft { value } else { this.ir.op(Op::Seal(Sealing::Shell), &[value])[0] })
        };
        self.if_else(active, build).unless_container()
    }

    fn build_edit(&mut self, record: &Record<Id>, draft: bool) -> Id {
        let empty = self.ir.constant(Constant::empty_object());
        record.members.iter().fold(self.ir.keep(record.rest, Kinds::OBJECT, empty), |object, member| {
            let (key, value) = (self.ir.constant(member.name.clone()), self.build(&member.value, draft));
            let object = self.ir.write(object, &[key], WriteMode::Set, value);
            let is_gone = if member.removed { self.ir.is(value, Kinds::ABSENT) } else { Id::FALSE };
            let key = self.ir.select(is_gone, key, Id::ABSENT);
            self.ir.remove(object, key)
        })
    }

    fn build_rows(&mut self, rows: &Rows<Id>, draft: bool) -> Id {
        let (rows, empty) = (self.close_row(rows), self.ir.constant(Constant::empty_array()));
        // Rows that may be sealed lend their data only as a sealed array, so nothing writes to it.
        if matches!(rows.layout, Tree::Leaf(_)) && !draft {
            return self.ir.keep(rows.data, Kinds::PRESENT, empty);
        }
        self.collect_rows(&rows, empty, |this, row| this.build(row, draft))
    }

    /// Appends to `start` what `convert` makes of each closed row, or null for absent.
    pub(super) fn collect_rows(
        &mut self,
        rows: &Rows<Id>,
        start: Id,
        mut convert: impl FnMut(&mut Self, &Symbol) -> Id,
    ) -> Id {
        let mut append = |this: &mut Self, _, stored, carried: Vec<Symbol>| {
            let row = this.load_row(stored, &rows.layout);
            let element = convert(this, &row);
            let element = this.ir.keep(element, Kinds::PRESENT, Id::NULL);
            vec![Tree::Leaf(this.ir.write(
                carried[0].unless_container(),
                &[Id::APPEND],
                WriteMode::Set,
                element,
            ))]
        };
        self.repeat(rows.data, vec![Tree::Leaf(start)], &mut append)[0].unless_container()
    }
}
