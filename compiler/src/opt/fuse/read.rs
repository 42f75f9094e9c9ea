//! Tests and lookups on symbolic values, and the rewrites that go through all of one.

use remold_runtime::builtins::Builtin;

use super::Fuser;
use super::symbolic::{Record, Rows, Stage, Symbol, Tree};
use crate::ir::{Constant, Id, Kinds, Name, Op, Sealing};

impl Fuser<'_> {
    pub(super) fn is(&mut self, symbol: &Symbol, kinds: Kinds) -> Id {
        let (active, container) = match symbol {
            Tree::Leaf(id) => return self.ir.is(*id, kinds),
            Tree::Record(record) if !record.is_list => (record.active, Kinds::OBJECT),
            Tree::Record(list) => (list.active, Kinds::ARRAY),
            Tree::Rows(rows) => (rows.active, Kinds::ARRAY),
        };
        let otherwise = self.ir.is(symbol.unless_container(), kinds);
        if kinds.overlaps(container) {
            return self.ir.or(active, otherwise);
        }
        let inactive = self.ir.not(active);
        self.ir.and(inactive, otherwise)
    }

    pub(super) fn is_empty(&mut self, symbol: &Symbol) -> Id {
        let (active, has_entries) = match symbol {
            Tree::Record(record) if !record.edits => {
                (record.active, self.any_present(record.members.iter().map(|member| &member.value)))
            }
            Tree::Rows(rows) => {
                let data = self.close_row(rows).data;
                (rows.active, self.ir.is(data, Kinds::PRESENT))
            }
            _ => {
                let value = self.built(symbol, "its members are counted");
                return self.ir.is_empty(value);
            }
        };
        let (has_none, otherwise) = (self.ir.not(has_entries), self.ir.is_empty(symbol.unless_container()));
        self.ir.select(active, has_none, otherwise)
    }

    pub(super) fn any_present<'s>(&mut self, symbols: impl Iterator<Item = &'s Symbol>) -> Id {
        symbols.fold(Id::FALSE, |any, symbol| {
            let present = self.is(symbol, Kinds::PRESENT);
            self.ir.or(any, present)
        })
    }

    pub(super) fn count(&mut self, symbol: &Symbol) -> Id {
        let Tree::Rows(rows) = symbol else {
            let value = self.built(symbol, "its members are counted");
            return self.ir.count(value);
        };
        let data = self.close_row(rows).data;
        let (count, otherwise) = (self.row_count(data), self.ir.count(rows.rest));
        self.ir.select(rows.active, count, otherwise)
    }

    pub(super) fn row_count(&mut self, data: Id) -> Id {
        let (count, zero) = (self.ir.count(data), self.ir.constant(0));
        self.ir.keep(count, Kinds::INDEX, zero)
    }

    pub(super) fn field(&mut self, symbol: &Symbol, name: &Name) -> Symbol {
        match symbol {
            Tree::Record(record)
                if !record.is_list
                    && let Some(position) = record.position(name) =>
            {
                record.members[position].value.clone()
            }
            Tree::Record(record) => Tree::Leaf(self.original(record, name)),
            _ => Tree::Leaf(self.ir.field(symbol.unless_container(), name.clone())),
        }
    }

    /// The member of the value that a record edits. It is one value in every branch, so their joins do not hide it.
    pub(super) fn original(&mut self, record: &Record<Id>, name: &Name) -> Id {
        self.ir.beside(record.rest, |ir| ir.field(record.rest, name.clone()))
    }

    pub(super) fn member(&mut self, symbol: &Symbol, key: Id) -> Symbol {
        if let Some(name) = self.ir.constant_of(key).and_then(Constant::as_str).cloned() {
            return self.field(symbol, &name);
        }
        let object = match symbol {
            Tree::Record(record) if !record.is_list => {
                self.built(symbol, "a key from the data is looked up in it")
            }
            _ => symbol.unless_container(),
        };
        Tree::Leaf(self.ir.member(object, key))
    }

    pub(super) fn element(&mut self, symbol: &Symbol, index: Id) -> Symbol {
        let array = match symbol {
            Tree::Rows(rows) => {
                let rows = self.close_row(rows);
                let stored = self.ir.element(rows.data, index);
                let exists = self.ir.is(stored, Kinds::PRESENT);
                return self.if_else(exists, |this, exists| {
                    let row = if exists {
                        this.load_row(stored, &rows.layout)
                    } else {
                        return Tree::Leaf(this.ir.element(rows.rest, index));
                    };
                    this.or_null(&row)
                });
            }
            Tree::Record(list) if list.is_list => self.built(symbol, "an element is looked up in it"),
            _ => symbol.unless_container(),
        };
        Tree::Leaf(self.ir.element(array, index))
    }

    /// The same, but null for absent.
    pub(super) fn or_null(&mut self, symbol: &Symbol) -> Symbol {
        let present = self.is(symbol, Kinds::PRESENT);
        if self.ir.decided(present) == Some(true) {
            return symbol.clone();
        }
        self.keep(symbol, Kinds::PRESENT, &Tree::Leaf(Id::NULL)).expect("every container is present")
    }

    /// The symbol where it is of these `kinds`, else `fallback`, if that takes no branch.
    pub(super) fn keep(&mut self, symbol: &Symbol, kinds: Kinds, fallback: &Symbol) -> Option<Symbol> {
        if (!Kinds::NULLISH).within(kinds) {
            let is_missing = self.is(symbol, !kinds);
            if let Some(filled) = self.filled_with_empty(symbol, is_missing, fallback) {
                return Some(filled);
            }
        }
        let Tree::Leaf(fallback) = *fallback else { return None };
        let rest = self.ir.keep(symbol.unless_container(), kinds, fallback);
        let keeps =
            |container: Kinds| container.within(kinds) && self.ir.kinds(fallback).within(Kinds::NULLISH);
        match symbol {
            Tree::Leaf(_) => Some(Tree::Leaf(rest)),
            Tree::Record(record) => keeps(if record.is_list { Kinds::ARRAY } else { Kinds::OBJECT })
                .then(|| Record { rest, ..(**record).clone() }.into()),
            Tree::Rows(rows) => keeps(Kinds::ARRAY).then(|| Rows { rest, ..(**rows).clone() }.into()),
        }
    }

    /// The symbol, but `empty` where `is_missing`, which it may be only where the symbol is absent or null. If that is an
    /// empty object, later lookups still go to the same value as earlier ones, and can share their pass.
    pub(super) fn filled_with_empty(
        &mut self,
        symbol: &Symbol,
        is_missing: Id,
        empty: &Symbol,
    ) -> Option<Symbol> {
        let mut record = match symbol {
            _ if *empty != Record::of(Vec::new(), false).into() => return None,
            Tree::Leaf(id) if !self.ir.kinds(*id).overlaps(Kinds::DRAFT) => Record::inactive(*id),
            Tree::Record(record) if !record.is_list => (**record).clone(),
            _ => return None,
        };
        (record.active, record.grown) = (self.ir.or(record.active, is_missing), false);
        Some(record.into())
    }

    pub(super) fn seal(&mut self, symbol: &Symbol, sealing: Sealing) -> Symbol {
        match symbol {
            Tree::Leaf(id) => Tree::Leaf(self.ir.op(Op::Seal(sealing), &[*id])[0]),
            Tree::Record(record) => record.with_values(|member| self.seal(&member.value, sealing)).into(),
            Tree::Rows(rows) => {
                let mut sealed = self.close_row(rows).into();
                if self.shape(&sealed).has_drafts() || (sealing == Sealing::Copy && rows.open.is_some()) {
                    sealed = self.map_rows(&sealed, &mut |this, _, row| this.seal(&row, sealing));
                }
                let Tree::Rows(rows) = &sealed else { return sealed };
                // Each owner of rows that have no data yet makes its own.
                let stage = if rows.data == Id::ABSENT { Stage::Growing } else { Stage::Sealed };
                Rows { stage, ..(**rows).clone() }.into()
            }
        }
    }

    /// Applies a builtin that only orders members.
    pub(super) fn order_members(&mut self, builtin: &'static Builtin, symbol: &Symbol) -> Symbol {
        match (symbol, builtin.member_order) {
            (Tree::Record(record), Some(order)) if !record.edits => {
                let mut ordered = record.with_values(|member| self.order_members(builtin, &member.value));
                ordered.members.sort_by(|left, right| order(&left.name, &right.name));
                Record { rest: self.ir.call(builtin, &[record.rest]), ..ordered }.into()
            }
            (Tree::Rows(rows), _) => {
                let symbol = &Rows { rest: self.ir.call(builtin, &[rows.rest]), ..(**rows).clone() }.into();
                let ordered = self.map_rows(symbol, &mut |this, _, row| this.order_members(builtin, &row));
                self.seal(&ordered, Sealing::InPlace)
            }
            _ => {
                let value = self.built(symbol, "members that are not known in advance are sorted");
                Tree::Leaf(self.ir.call(builtin, &[value]))
            }
        }
    }
}
