//! Branches and loops over symbolic values: find one shape for every path, then pass its leaves.

use remold_runtime::Tag;

use super::Fuser;
use super::symbolic::{Member, Record, Rows, Shape, Stage, Symbol, Tree};
use crate::ir::{Id, Kinds, Op, Region};
use crate::opt::simplify::{map_start, map_step, open_choice, taken};

/// A loop over a record's members is unrolled if that takes at most this many ops.
const UNROLLED_SIZE: usize = 1_500;
/// A `Map` of this many ops is compiled for arrays and for objects apart.
const COPIED_SIZE: usize = 400;
/// Shapes only grow, but give up on a loop that needs more rounds than this to settle.
const ROUNDS: usize = 12;

/// Takes a key, a value and the carried symbols, and gives the next.
type Body<'b, F, V> = dyn FnMut(&mut F, Id, V, Vec<Symbol>) -> Vec<Symbol> + 'b;

/// The only value of these kinds, which need not be stored or carried.
pub(super) fn only_value(kinds: Kinds) -> Option<Id> {
    let singles =
        [(Tag::Absent, Id::ABSENT), (Tag::Null, Id::NULL), (Tag::False, Id::FALSE), (Tag::True, Id::TRUE)];
    singles.into_iter().find(|(tag, _)| kinds.within(Kinds::of(&[*tag]))).map(|(_, id)| id)
}

/// The leaves that have to be passed for values of these shapes.
pub(super) fn varying(shapes: &[Shape]) -> Vec<Kinds> {
    passed(shapes).filter(|kinds| only_value(*kinds).is_none()).map(|kinds| kinds & Kinds::ANY).collect()
}

fn passed(shapes: &[Shape]) -> impl Iterator<Item = Kinds> {
    shapes.iter().flat_map(|shape| shape.passed().leaves())
}

impl Fuser<'_> {
    /// The reverse of [`Fuser::flatten`].
    pub(super) fn assemble(&mut self, shapes: &[Shape], leaves: &[Id]) -> Vec<Symbol> {
        let mut leaves = leaves.iter().copied();
        let mut next =
            |kinds| only_value(kinds).or_else(|| leaves.next()).expect("there is a value for each leaf");
        shapes.iter().map(|shape| self.reactivated(&shape.passed().map(&mut next))).collect()
    }

    fn reactivated(&mut self, symbol: &Symbol) -> Symbol {
        match symbol {
            Tree::Leaf(_) => symbol.clone(),
            Tree::Record(record) => {
                let mut record = record.with_values(|member| self.reactivated(&member.value));
                if record.grown {
                    record.active = self.any_present(record.members.iter().map(|member| &member.value));
                }
                record.into()
            }
            Tree::Rows(rows) => {
                let open = rows.open.as_ref().map(|(index, row)| (*index, self.reactivated(row)));
                let mut active = rows.active;
                if rows.grown {
                    let has_data = self.ir.is(rows.data, Kinds::PRESENT);
                    let has_open =
                        open.as_ref().map_or(Id::FALSE, |(index, row)| self.is_written(*index, row));
                    active = self.ir.or(has_data, has_open);
                }
                Rows { active, open, ..(**rows).clone() }.into()
            }
        }
    }

    pub(super) fn shape(&mut self, symbol: &Symbol) -> Shape {
        let mut size = 0;
        let shape = symbol.map(&mut |id| {
            size += 1;
            self.ir.kinds(id)
        });
        self.spend(size / 4);
        shape
    }

    /// The varying leaves of `symbols`, which must fit `shapes`.
    pub(super) fn flatten(&mut self, symbols: &[Symbol], shapes: &[Shape]) -> Vec<Id> {
        let leaves: Vec<_> = symbols
            .iter()
            .zip(shapes)
            .flat_map(|(symbol, shape)| self.conform(symbol, shape).leaves())
            .collect();
        let kinds = passed(shapes);
        leaves
            .into_iter()
            .zip(kinds)
            .filter(|(_, kinds)| only_value(*kinds).is_none())
            .map(|(id, _)| id)
            .collect()
    }

    /// The same value with the structure of `shape`, which was joined from its own.
    fn conform(&mut self, symbol: &Symbol, shape: &Shape) -> Symbol {
        match (symbol, shape) {
            (_, Tree::Leaf(_)) => Tree::Leaf(self.built(symbol, "it has different forms on different paths")),
            (Tree::Record(record), Tree::Record(wanted)) => {
                let mut own = record.members.iter().peekable();
                let conform = |member: &Member<Kinds>| {
                    let value = match own.next_if(|own| own.name == member.name) {
                        Some(own) => own.value.clone(),
                        None if wanted.is_list => Tree::Leaf(Id::ABSENT),
                        None => Tree::Leaf(self.original(record, &member.name)),
                    };
                    Member {
                        name: member.name.clone(),
                        value: self.conform(&value, &member.value),
                        removed: member.removed,
                    }
                };
                let members = wanted.members.iter().map(conform).collect();
                Record {
                    active: record.active,
                    rest: record.rest,
                    members,
                    edits: wanted.edits,
                    is_list: wanted.is_list,
                    grown: wanted.grown,
                }
                .into()
            }
            (Tree::Rows(rows), Tree::Rows(wanted)) => {
                let mut rows = (**rows).clone();
                rows.open = wanted.open.as_ref().map(|(index, shape)| {
                    let row = rows.open.take().map_or(Tree::Leaf(Id::ABSENT), |(_, row)| row);
                    (*index, self.conform(&row, shape))
                });
                Rows { stage: wanted.stage, grown: wanted.grown, ..self.lay_out(rows, &wanted.layout) }.into()
            }
            (_, Tree::Record(_)) => self.conform(&Record::inactive(symbol.unless_container()).into(), shape),
            (_, Tree::Rows(_)) => {
                let rest = self.built(symbol, "it is an object on one path and an array on another");
                self.conform(&Rows::empty(Id::FALSE, rest).into(), shape)
            }
        }
    }

    /// Readies a symbol to leave the region at `level`: closes the rows whose index does not outlive it, and forgets
    /// rows that cannot exist on this path, so that their layout does not constrain the others'.
    pub(super) fn settle(&mut self, symbol: &Symbol, level: usize, is_missing: bool) -> Symbol {
        match symbol {
            Tree::Leaf(_) => symbol.clone(),
            Tree::Record(record) => {
                let is_blank = self.ir.decided(record.active) == Some(false)
                    && !self.ir.kinds(record.rest).overlaps(Kinds::OBJECT);
                record.with_values(|member| self.settle(&member.value, level, is_missing || is_blank)).into()
            }
            Tree::Rows(_) if is_missing => Tree::Leaf(Id::ABSENT),
            Tree::Rows(rows) if self.ir.decided(rows.active) == Some(false) => Tree::Leaf(rows.rest),
            Tree::Rows(rows) => match &rows.open {
                Some((index, row)) if self.ir.level_of(*index) < level => {
                    Rows { open: Some((*index, self.settle(row, level, false))), ..(**rows).clone() }.into()
                }
                _ => self.close_row(rows).into(),
            },
        }
    }

    /// An `If` or a `Switch` with `count` regions.
    pub(super) fn choose(
        &mut self,
        op: &Op,
        subject: Id,
        count: usize,
        mut case: impl FnMut(&mut Self, usize) -> Vec<Symbol>,
    ) -> Vec<Symbol> {
        if let Some(position) = taken(&self.ir, op, subject) {
            return case(self, position);
        }
        let (level, mut shapes, mut cases) = (self.ir.level() + 1, Vec::new(), Vec::new());
        for position in 0..count {
            open_choice(&mut self.ir, op, subject, position);
            let symbols: Vec<_> =
                case(self, position).iter().map(|symbol| self.settle(symbol, level, false)).collect();
            shapes.resize(symbols.len(), Tree::Leaf(Kinds::NONE));
            shapes
                .iter_mut()
                .zip(&symbols)
                .for_each(|(shape, symbol)| *shape = shape.join(&self.shape(symbol)));
            cases.push((symbols, self.ir.suspend(level)));
        }
        let close = |(symbols, region): (Vec<Symbol>, _)| {
            self.ir.resume(region);
            let leaves = self.flatten(&symbols, &shapes);
            self.spend(leaves.len() / 16);
            self.ir.close(&leaves)
        };
        let regions = cases.into_iter().map(close).collect();
        let results = self.ir.choose(op.clone(), subject, regions);
        self.assemble(&shapes, &results)
    }

    pub(super) fn if_else(
        &mut self,
        condition: Id,
        mut side: impl FnMut(&mut Self, bool) -> Symbol,
    ) -> Symbol {
        self.choose(&Op::If, condition, 2, |this, position| vec![side(this, position == 0)]).remove(0)
    }

    pub(super) fn select(&mut self, condition: Id, then: &Symbol, otherwise: &Symbol) -> Symbol {
        match (then, otherwise) {
            (Tree::Leaf(then), Tree::Leaf(otherwise)) => {
                Tree::Leaf(self.ir.select(condition, *then, *otherwise))
            }
            _ => self.if_else(condition, |_, holds| if holds { then } else { otherwise }.clone()),
        }
    }

    /// A loop over a real container. Its body is tried until the shapes that it carries stop growing.
    pub(super) fn repeat(
        &mut self,
        source: Id,
        initial: Vec<Symbol>,
        body: &mut Body<'_, Self, Id>,
    ) -> Vec<Symbol> {
        if !self.ir.kinds(source).overlaps(Kinds::CONTAINER) {
            return initial;
        }
        let mut shapes: Vec<_> = initial.iter().map(|symbol| self.shape(symbol)).collect();
        for _ in 0..ROUNDS {
            if self.is_exhausted() {
                break;
            }
            let parameters = self.ir.open_loop(source, &varying(&shapes));
            let (level, carried) = (self.ir.level(), self.assemble(&shapes, &parameters[2..]));
            let next = body(self, parameters[0], parameters[1], carried);
            let next: Vec<_> = next.iter().map(|symbol| self.settle(symbol, level, false)).collect();
            let grown: Vec<_> =
                shapes.iter().zip(&next).map(|(shape, symbol)| shape.join(&self.shape(symbol))).collect();
            if grown == shapes {
                let yields = self.flatten(&next, &shapes);
                let (closed, initial) = (self.ir.close(&yields), self.flatten(&initial, &shapes));
                let mut results = self.ir.repeat(source, &initial, closed);
                (0..results.len())
                    .filter(|at| yields[*at] == parameters[2 + at])
                    .for_each(|at| results[at] = initial[at]);
                return self.assemble(&shapes, &results);
            }
            self.ir.close(&[]);
            shapes = grown;
        }
        self.budget = 0;
        initial
    }

    /// A loop over rows, or over anything else once it is built.
    pub(super) fn repeat_over(
        &mut self,
        source: &Symbol,
        initial: Vec<Symbol>,
        body: &mut Body<'_, Self, Symbol>,
    ) -> Vec<Symbol> {
        let Tree::Rows(rows) = source else {
            let source = self.built(source, "a loop runs over members that are not known in advance");
            return self.repeat(source, initial, &mut |this, key, value, carried| {
                body(this, key, Tree::Leaf(value), carried)
            });
        };
        let rows = self.close_row(rows);
        self.repeat(rows.data, initial, &mut |this, index, stored, carried| {
            let row = this.load_row(stored, &rows.layout);
            let row = this.or_null(&row);
            body(this, index, row, carried)
        })
    }

    /// The record, if a loop over it is best run once for each of its members.
    fn unrollable<'s>(&self, source: &'s Symbol, body: &Region) -> Option<&'s Record<Id>> {
        let Tree::Record(record) = source else { return None };
        let is_closed = !record.is_list && !self.ir.kinds(record.rest).overlaps(Kinds::CONTAINER);
        (is_closed && body.size() * record.members.len() <= UNROLLED_SIZE).then_some(record)
    }

    /// Runs `body` for the member if it is present, and else gives `otherwise`.
    fn visit_member(
        &mut self,
        member: &Member<Id>,
        body: &Region,
        carried: &[Symbol],
        otherwise: &[Symbol],
    ) -> Vec<Symbol> {
        let (present, key) = (self.is(&member.value, Kinds::PRESENT), self.ir.constant(member.name.clone()));
        self.choose(&Op::If, present, 2, |this, position| match position {
            0 => {
                this.region(body, [Tree::Leaf(key), member.value.clone()].into_iter().chain(carried.to_vec()))
            }
            _ => otherwise.to_vec(),
        })
    }

    pub(super) fn for_each(&mut self, source: &Symbol, initial: Vec<Symbol>, body: &Region) -> Vec<Symbol> {
        if let Some(record) = self.unrollable(source, body) {
            return record
                .members
                .iter()
                .fold(initial, |carried, member| self.visit_member(member, body, &carried, &carried));
        }
        let mut turn = |this: &mut Self, key, value, carried: Vec<Symbol>| {
            this.region(body, [Tree::Leaf(key), value].into_iter().chain(carried))
        };
        let results = match source {
            Tree::Rows(rows) if self.ir.kinds(rows.rest).overlaps(Kinds::CONTAINER) => {
                self.choose(&Op::If, rows.active, 2, |this, side| {
                    let source = if side == 0 { source } else { &Tree::Leaf(rows.rest) };
                    this.repeat_over(source, initial.clone(), &mut turn)
                })
            }
            _ => self.repeat_over(source, initial, &mut turn),
        };
        if self.ir.is_in_loop() { results } else { results.iter().map(filled).collect() }
    }

    pub(super) fn map(&mut self, source: &Symbol, body: &Region) -> Symbol {
        if let Some(record) = self.unrollable(source, body) {
            return Record {
                grown: false,
                ..record.with_values(|member| {
                    self.visit_member(member, body, &[], &[Tree::Leaf(Id::ABSENT)]).remove(0)
                })
            }
            .into();
        }
        // Arrays become rows, so the body is there twice. The copy for other containers has no further copies in it.
        let (arrays, others) = match source {
            Tree::Rows(rows) => (source.clone(), rows.rest),
            _ => {
                let source = self.built(source, "a loop runs over members that are not known in advance");
                let kinds = self.ir.kinds(source);
                if kinds.overlaps(Kinds::OBJECT)
                    && (!kinds.overlaps(Kinds::ARRAY) || self.is_in_copy || body.size() > COPIED_SIZE)
                {
                    return Tree::Leaf(self.map_built(source, body));
                }
                let others = self.ir.keep(source, !Kinds::ARRAY, Id::ABSENT);
                let arrays = if kinds.overlaps(Kinds::OBJECT) {
                    self.ir.keep(source, Kinds::ARRAY, Id::ABSENT)
                } else {
                    source
                };
                (Tree::Leaf(arrays), others)
            }
        };
        let mapped =
            self.map_rows(&arrays, &mut |this, key, row| this.region(body, [Tree::Leaf(key), row]).remove(0));
        let Tree::Rows(rows) = &mapped else { return mapped };
        let was_in_copy = std::mem::replace(&mut self.is_in_copy, true);
        let rest = self.map_built(others, body);
        self.is_in_copy = was_in_copy;
        Rows { rest: self.ir.seal(rest), ..(**rows).clone() }.into()
    }

    fn map_built(&mut self, source: Id, body: &Region) -> Id {
        if !self.ir.kinds(source).overlaps(Kinds::CONTAINER) {
            return source;
        }
        // Telling objects from the rest gives their loop a constant to start from.
        let is_object = self.ir.is(source, Kinds::OBJECT);
        if self.ir.decided(is_object).is_none() && !self.ir.kinds(source).overlaps(Kinds::ARRAY) {
            let side = |this: &mut Self, _| Tree::Leaf(this.map_built(source, body));
            return self.if_else(is_object, side).unless_container();
        }
        let start = map_start(&mut self.ir, source);
        let mut collect = |this: &mut Self, key, value, carried: Vec<Symbol>| {
            let value = this.region(body, [key, value].map(Tree::Leaf)).remove(0);
            let value = this.built(&value, "it may be a member of an object whose keys come from the data");
            vec![Tree::Leaf(map_step(&mut this.ir, carried[0].unless_container(), key, value))]
        };
        self.repeat(source, vec![Tree::Leaf(start)], &mut collect)[0].unless_container()
    }

    /// Maps the rows, or a value that is no object. What the result is where there is no array is left to the caller.
    pub(super) fn map_rows(
        &mut self,
        source: &Symbol,
        change: &mut dyn FnMut(&mut Self, Id, Symbol) -> Symbol,
    ) -> Symbol {
        let (active, rest) = match source {
            Tree::Rows(rows) => (rows.active, rows.rest),
            _ => (self.is(source, Kinds::ARRAY), Id::ABSENT),
        };
        let mut collect = |this: &mut Self, key, row, carried: Vec<Symbol>| {
            let row = change(this, key, row);
            vec![this.write(&carried[0], &[Id::APPEND], crate::ir::WriteMode::Set, &row)]
        };
        match self.repeat_over(source, vec![Rows::empty(Id::TRUE, Id::ABSENT).into()], &mut collect).remove(0)
        {
            Tree::Rows(rows) => {
                Rows { active, rest, stage: Stage::Filled, grown: false, ..(*rows).clone() }.into()
            }
            abandoned => abandoned,
        }
    }
}

fn filled(symbol: &Symbol) -> Symbol {
    match symbol {
        Tree::Leaf(_) => symbol.clone(),
        Tree::Record(record) => record.with_values(|member| filled(&member.value)).into(),
        Tree::Rows(rows) if rows.data == Id::ABSENT => symbol.clone(),
        Tree::Rows(rows) => Rows { stage: rows.stage.max(Stage::Filled), ..(**rows).clone() }.into(),
    }
}
