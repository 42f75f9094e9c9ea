//! Writes to symbolic values. What cannot stay symbolic is built, and written for real.

use super::Fuser;
use super::control::varying;
use super::symbolic::{MOST_MEMBERS, Member, Record, Rows, Shape, Stage, Symbol, Tree, with_gaps};
use crate::ir::{Comparison, Constant, Id, Kinds, Name, Op, WriteMode};

const MOST_ORDER_TESTS: usize = 16;

/// A write on its way down its path.
#[derive(Clone, Copy)]
struct Write<'w> {
    path: &'w [Id],
    mode: WriteMode,
    value: &'w Symbol,
    /// Whether it gets this far. If so, the value is present.
    happens: Id,
    /// The same, taking its indexes as present. A row at an absent index is dropped whole, so it can be filled regardless.
    but_for_indexes: Id,
    is_outermost_row: bool,
}

impl Fuser<'_> {
    pub(super) fn write(&mut self, target: &Symbol, path: &[Id], mode: WriteMode, value: &Symbol) -> Symbol {
        let mut write =
            Write { path, mode, value, happens: Id::TRUE, but_for_indexes: Id::TRUE, is_outermost_row: true };
        let present = self.is(value, Kinds::PRESENT);
        write = self.only_if(write, present);
        for segment in path {
            let usable = self.ir.is(*segment, Kinds::STRING | Kinds::INDEX | Kinds::TRUE);
            let but_for_indexes = write.but_for_indexes;
            write = self.only_if(write, usable);
            if self.ir.kinds(*segment).within(Kinds::INDEX | Kinds::ABSENT) {
                write.but_for_indexes = but_for_indexes;
            }
        }
        self.write_below(target, write)
    }

    fn only_if<'w>(&mut self, write: Write<'w>, condition: Id) -> Write<'w> {
        let [happens, but_for_indexes] =
            [write.happens, write.but_for_indexes].map(|id| self.ir.and(id, condition));
        Write { happens, but_for_indexes, ..write }
    }

    fn write_below(&mut self, target: &Symbol, write: Write<'_>) -> Symbol {
        if self.ir.decided(write.happens) == Some(false) {
            return target.clone();
        }
        let Some((&segment, path)) = write.path.split_first() else { return self.write_slot(target, write) };
        let constant = self.ir.constant_of(segment).cloned();
        let reason = if let Some(Constant::String(name)) = &constant {
            match self.as_record(target, name) {
                Some(record) => return self.write_member(record, name, Write { path, ..write }).into(),
                None => "its object has been built already",
            }
        } else if segment == Id::APPEND
            || (constant.is_none() && self.ir.kinds(segment).within(Kinds::INDEX | Kinds::ABSENT))
        {
            match self.as_rows(target, if segment == Id::APPEND { Stage::Filled } else { Stage::Growing }) {
                Some(rows) => return self.write_row(rows, segment, Write { path, ..write }).into(),
                None => "its array may have elements already",
            }
        } else if constant.is_some() {
            "it is written at a fixed index"
        } else {
            "its keys come from the data"
        };
        self.write_built(target, write, reason)
    }

    fn write_built(&mut self, target: &Symbol, write: Write<'_>, reason: &'static str) -> Symbol {
        self.note(reason);
        let (target, value) = (self.built(target, reason), self.built(write.value, reason));
        let value = self.ir.select(write.happens, value, Id::ABSENT);
        Tree::Leaf(self.ir.write(target, write.path, write.mode, value))
    }

    fn write_slot(&mut self, old: &Symbol, write: Write<'_>) -> Symbol {
        let is_free = self.is(old, Kinds::NULLISH);
        let replaces = match write.mode {
            WriteMode::Collide if self.ir.decided(is_free) != Some(true) => {
                return self.write_built(old, write, "two writes may meet in one place");
            }
            WriteMode::Fill => self.ir.and(write.happens, is_free),
            _ => write.happens,
        };
        if write.mode == WriteMode::Fill
            && let Some(filled) = self.filled_with_empty(old, replaces, write.value)
        {
            return filled;
        }
        // Where the value is absent, so is what it would replace.
        let was_present = self.is(old, Kinds::PRESENT);
        if replaces == self.is(write.value, Kinds::PRESENT) && [Id::FALSE, replaces].contains(&was_present) {
            return write.value.clone();
        }
        self.select(replaces, write.value, old)
    }

    /// The target as a record, if the member `name` can be changed in one.
    fn as_record(&mut self, target: &Symbol, name: &Name) -> Option<Record<Id>> {
        let mut record = match target {
            Tree::Leaf(id) if !self.ir.kinds(*id).overlaps(Kinds::DRAFT) => {
                Record { grown: !self.ir.kinds(*id).overlaps(Kinds::OBJECT), ..Record::inactive(*id) }
            }
            Tree::Record(record) if !record.is_list && record.members.len() < MOST_MEMBERS => {
                (**record).clone()
            }
            _ => return None,
        };
        self.spend(record.members.len() / 32);
        record.edits |= self.ir.kinds(record.rest).overlaps(Kinds::OBJECT);
        // A member that was removed would come back at the end, not in its old place.
        record.position(name).is_none_or(|position| !record.members[position].removed).then_some(record)
    }

    /// The position of a member, which is added if need be.
    fn member_position(&mut self, record: &mut Record<Id>, name: &Name) -> usize {
        if !record.edits {
            record.members.retain(|member| member.name != *name || member.value != Tree::Leaf(Id::ABSENT));
        }
        record.position(name).unwrap_or_else(|| {
            let value = Tree::Leaf(self.original(record, name));
            record.members.push(Member { name: name.clone(), value, removed: false });
            record.members.len() - 1
        })
    }

    /// The write, if it gets into a container that is there where `active` holds, and else is `rest`.
    fn entering<'w>(&mut self, write: Write<'w>, active: Id, rest: Id, kinds: Kinds) -> Write<'w> {
        let fits = self.ir.is(rest, kinds);
        let fits = self.ir.or(active, fits);
        self.only_if(write, fits)
    }

    fn write_member(&mut self, mut record: Record<Id>, name: &Name, write: Write<'_>) -> Record<Id> {
        let position = self.member_position(&mut record, name);
        let write = self.entering(write, record.active, record.rest, Kinds::OBJECT | Kinds::NULLISH);
        let old = record.members[position].value.clone();
        self.guard_order(&record, position, write.happens);
        record.members[position].value = self.write_below(&old, write);
        record.active = self.ir.or(record.active, write.happens);
        record
    }

    /// A member must not come into being after one that stands behind it.
    fn guard_order(&mut self, record: &Record<Id>, position: usize, happens: Id) {
        let was_absent = self.is(&record.members[position].value, Kinds::ABSENT);
        let is_new = self.ir.and(happens, was_absent);
        if position + 1 == record.members.len() || self.ir.decided(is_new) == Some(false) {
            return;
        }
        // Asking each of many would be quadratic, and one of them is nearly sure to be there.
        if record.members.len() - position > MOST_ORDER_TESTS {
            let is_old = self.ir.not(is_new);
            self.ir.op(Op::Guard, &[is_old]);
            return;
        }
        self.choose(&Op::If, is_new, 2, |this, side| {
            for later in record.members[position + 1..].iter().filter(|_| side == 0) {
                let is_added = this.is_added(record, later);
                let in_order = this.ir.not(is_added);
                this.ir.op(Op::Guard, &[in_order]);
            }
            Vec::new()
        });
    }

    /// Whether the member is present, and has no place in an object that the record edits.
    pub(super) fn is_added(&mut self, record: &Record<Id>, member: &Member<Id>) -> Id {
        let original = if record.edits { self.original(record, &member.name) } else { Id::ABSENT };
        let (was_absent, is_present) =
            (self.ir.is(original, Kinds::ABSENT), self.is(&member.value, Kinds::PRESENT));
        self.ir.and(was_absent, is_present)
    }

    pub(super) fn remove(&mut self, target: &Symbol, key: Id) -> Symbol {
        let is_object = self.is(target, Kinds::OBJECT);
        if self.ir.decided(is_object) == Some(false) {
            return target.clone();
        }
        let name = self.ir.constant_of(key).and_then(Constant::as_str).cloned();
        let Some((name, mut record)) =
            name.and_then(|name| Some((name.clone(), self.as_record(target, &name)?)))
        else {
            self.note("its keys come from the data");
            let target = self.built(target, "its keys come from the data");
            return Tree::Leaf(self.ir.remove(target, key));
        };
        let position = self.member_position(&mut record, &name);
        if record.edits {
            record.members[position] = Member { name, value: Tree::Leaf(Id::ABSENT), removed: true };
        } else {
            record.members.remove(position);
        }
        Record { active: is_object, grown: false, ..record }.into()
    }

    fn as_rows(&mut self, target: &Symbol, latest: Stage) -> Option<Rows<Id>> {
        match target {
            Tree::Leaf(id) if !self.ir.kinds(*id).overlaps(Kinds::CONTAINER) => {
                Some(Rows::empty(Id::FALSE, *id))
            }
            Tree::Rows(rows) if rows.stage <= latest && !self.ir.kinds(rows.rest).overlaps(Kinds::ARRAY) => {
                Some((**rows).clone())
            }
            _ => None,
        }
    }

    fn write_row(&mut self, mut rows: Rows<Id>, segment: Id, write: Write<'_>) -> Rows<Id> {
        let write = self.entering(write, rows.active, rows.rest, Kinds::NULLISH);
        let is_only_index =
            segment != Id::APPEND && write.path.iter().all(|id| self.ir.constant_of(*id).is_some());
        let happens =
            if is_only_index && write.is_outermost_row { write.but_for_indexes } else { write.happens };
        let old =
            rows.open.take_if(|(index, _)| *index == segment).map_or(Tree::Leaf(Id::ABSENT), |(_, row)| row);
        let (mut rows, row) = (
            self.close_row(&rows),
            self.write_below(&old, Write { happens, is_outermost_row: false, ..write }),
        );
        if segment == Id::APPEND {
            rows = self.store_row(rows, segment, &row);
        } else {
            rows.open = Some((segment, row));
        }
        Rows { active: self.ir.or(rows.active, write.happens), ..rows }
    }

    /// Moves the open row into the data.
    pub(super) fn close_row(&mut self, rows: &Rows<Id>) -> Rows<Id> {
        let closed = Rows { open: None, ..rows.clone() };
        rows.open.iter().fold(closed, |closed, (index, row)| self.store_row(closed, *index, row))
    }

    pub(super) fn is_written(&mut self, segment: Id, row: &Symbol) -> Id {
        let (has_row, has_place) = (self.is(row, Kinds::PRESENT), self.ir.is(segment, Kinds::PRESENT));
        self.ir.and(has_row, has_place)
    }

    fn store_row(&mut self, rows: Rows<Id>, segment: Id, row: &Symbol) -> Rows<Id> {
        let (present, row) = (self.is_written(segment, row), self.settle(row, 0, false));
        if self.ir.decided(present) == Some(false) {
            return rows;
        }
        self.ir.open_branch(present, true);
        let layout = rows.layout.join(&self.shape(&row));
        self.ir.close(&[]);
        let rows = self.lay_out(rows, &if segment == Id::APPEND { layout } else { with_gaps(&layout) });
        let data = self.if_else(present, |this, present| {
            if !present {
                return Tree::Leaf(rows.data);
            }
            let mut segment = segment;
            if segment != Id::APPEND {
                segment = this.ir.op(Op::Assume(Kinds::INDEX), &[segment])[0];
                let count = this.row_count(rows.data);
                let is_new = this.ir.compare(Comparison::LessOrEqual, count, segment);
                this.ir.op(Op::Guard, &[is_new]);
            }
            let stored = this.stored_row(&row, &rows.layout);
            Tree::Leaf(this.ir.write(rows.data, &[segment], WriteMode::Set, stored))
        });
        Rows { data: data.unless_container(), ..rows }
    }

    fn stored_row(&mut self, row: &Symbol, layout: &Shape) -> Id {
        if let Tree::Leaf(_) = layout {
            return self.built(row, "the elements of its array have different forms");
        }
        let leaves = self.flatten(std::slice::from_ref(row), std::slice::from_ref(layout));
        self.ir.op(Op::Pack, &leaves)[0]
    }

    /// A gap reads as absent or null.
    pub(super) fn load_row(&mut self, stored: Id, layout: &Shape) -> Symbol {
        if let Tree::Leaf(kinds) = layout {
            return Tree::Leaf(self.ir.op(Op::Assume(*kinds), &[stored])[0]);
        }
        let layout = std::slice::from_ref(layout);
        let leaves = self.ir.unpack(stored, &varying(layout));
        self.assemble(layout, &leaves).remove(0)
    }

    /// The same rows in a wider layout, copied unless their tuples can stay as they are.
    pub(super) fn lay_out(&mut self, rows: Rows<Id>, layout: &Shape) -> Rows<Id> {
        let data = match stores_alike(&rows.layout, layout) {
            true => rows.data,
            false => self.collect_rows(&rows, Id::ABSENT, |this, row| this.stored_row(row, layout)),
        };
        Rows { data, layout: layout.clone(), ..rows }
    }
}

/// Whether a row that was stored for one layout reads the same in the other.
fn stores_alike(old: &Shape, new: &Shape) -> bool {
    fn outline(shape: &Shape) -> Tree<Option<Id>> {
        shape.passed().map(&mut super::control::only_value)
    }
    matches!((old, new), (Tree::Leaf(_), Tree::Leaf(_))) || outline(old) == outline(new)
}
