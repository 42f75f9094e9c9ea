//! Writes to symbolic values. What cannot stay symbolic is built, and written for real.

use super::Fuser;
use super::control::{assemble, varying};
use super::symbolic::{Member, Record, Rows, Shape, Stage, Symbol, Tree, with_gaps};
use crate::ir::{Comparison, Constant, Id, Kinds, Name, Op, WriteMode};

/// A wider record is built: each write to it copies its list of members.
const MOST_MEMBERS: usize = 600;

/// A write on its way down its path.
#[derive(Clone, Copy)]
struct Write<'w> {
    path: &'w [Id],
    mode: WriteMode,
    value: &'w Symbol,
    /// Whether it gets this far. If so, the value is present.
    happens: Id,
}

impl Fuser<'_> {
    pub(super) fn write(&mut self, target: &Symbol, path: &[Id], mode: WriteMode, value: &Symbol) -> Symbol {
        let happens = path.iter().fold(self.is(value, Kinds::PRESENT), |happens, segment| {
            let usable = self.ir.is(*segment, Kinds::STRING | Kinds::INDEX | Kinds::TRUE);
            self.ir.and(happens, usable)
        });
        self.write_below(target, Write { path, mode, value, happens })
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
            Tree::Leaf(id) if !self.ir.kinds(*id).overlaps(Kinds::DRAFT) => Record::inactive(*id),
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
            let value = Tree::Leaf(self.ir.field(record.rest, name.clone()));
            record.members.push(Member { name: name.clone(), value, removed: false });
            record.members.len() - 1
        })
    }

    /// Whether a write gets into a container that is there where `active` holds, and else is `rest`.
    fn enters(&mut self, happens: Id, active: Id, rest: Id, kinds: Kinds) -> Id {
        let fits = self.ir.is(rest, kinds);
        let fits = self.ir.or(active, fits);
        self.ir.and(happens, fits)
    }

    fn write_member(&mut self, mut record: Record<Id>, name: &Name, write: Write<'_>) -> Record<Id> {
        let position = self.member_position(&mut record, name);
        let happens = self.enters(write.happens, record.active, record.rest, Kinds::OBJECT | Kinds::NULLISH);
        let old = record.members[position].value.clone();
        self.guard_order(&record, position, happens);
        record.members[position].value = self.write_below(&old, Write { happens, ..write });
        record.active = self.ir.or(record.active, happens);
        record
    }

    /// A member must not come into being after one that stands behind it.
    fn guard_order(&mut self, record: &Record<Id>, position: usize, happens: Id) {
        let was_absent = self.is(&record.members[position].value, Kinds::ABSENT);
        let is_new = self.ir.and(happens, was_absent);
        if position + 1 == record.members.len() || self.ir.decided(is_new) == Some(false) {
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
        let original =
            if record.edits { self.ir.field(record.rest, member.name.clone()) } else { Id::ABSENT };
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
        Record { active: is_object, ..record }.into()
    }

    fn as_rows(&mut self, target: &Symbol, latest: Stage) -> Option<Rows<Id>> {
        match target {
            Tree::Leaf(id) if !self.ir.kinds(*id).overlaps(Kinds::CONTAINER) => {
                Some(Rows::empty(Id::FALSE, *id))
            }
            Tree::Rows(rows) if rows.stage <= latest => Some((**rows).clone()),
            _ => None,
        }
    }

    fn write_row(&mut self, mut rows: Rows<Id>, segment: Id, write: Write<'_>) -> Rows<Id> {
        let happens = self.enters(write.happens, rows.active, rows.rest, Kinds::NULLISH);
        let old =
            rows.open.take_if(|(index, _)| *index == segment).map_or(Tree::Leaf(Id::ABSENT), |(_, row)| row);
        let (mut rows, row) = (self.close_row(&rows), self.write_below(&old, Write { happens, ..write }));
        if segment == Id::APPEND {
            rows = self.store_row(rows, segment, &row);
        } else {
            rows.open = Some((segment, row));
        }
        Rows { active: self.ir.or(rows.active, happens), ..rows }
    }

    /// Moves the open row into the data.
    pub(super) fn close_row(&mut self, rows: &Rows<Id>) -> Rows<Id> {
        let closed = Rows { open: None, ..rows.clone() };
        rows.open.iter().fold(closed, |closed, (index, row)| self.store_row(closed, *index, row))
    }

    fn store_row(&mut self, rows: Rows<Id>, segment: Id, row: &Symbol) -> Rows<Id> {
        let (present, row) = (self.is(row, Kinds::PRESENT), self.settle(row, 0, false));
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
            if segment != Id::APPEND {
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
        assemble(layout, &self.ir.unpack(stored, &varying(layout))).remove(0)
    }

    /// The same rows in a wider layout, copied unless their tuples can stay as they are.
    pub(super) fn lay_out(&mut self, rows: Rows<Id>, layout: &Shape) -> Rows<Id> {
        let mut data = rows.data;
        if !stores_alike(&rows.layout, layout) {
            let mut copy = |this: &mut Self, _, stored, carried: Vec<Symbol>| {
                let row = this.load_row(stored, &rows.layout);
                let stored = this.stored_row(&row, layout);
                let stored = this.ir.keep(stored, Kinds::PRESENT, Id::NULL);
                vec![Tree::Leaf(this.ir.write(
                    carried[0].unless_container(),
                    &[Id::APPEND],
                    WriteMode::Set,
                    stored,
                ))]
            };
            data = self.repeat(data, vec![Tree::Leaf(Id::ABSENT)], &mut copy)[0].unless_container();
        }
        Rows { data, layout: layout.clone(), ..rows }
    }
}

/// Whether a row that was stored for one layout reads the same in the other.
fn stores_alike(old: &Shape, new: &Shape) -> bool {
    fn outline(shape: &Shape) -> Tree<Option<Id>> {
        shape.map(&mut super::control::only_value)
    }
    matches!((old, new), (Tree::Leaf(_), Tree::Leaf(_))) || outline(old) == outline(new)
}
