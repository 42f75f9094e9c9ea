//! What a simplifying builder does to each op: fold it, reuse an earlier one, or move it out of loops.

use std::ops::Range;

use remold_runtime::Number;
use remold_runtime::builtins::{Effect, core};

use super::builder::OpenRegion;
use super::{Builder, Comparison, Constant, Id, Kinds, Op, WriteMode};

/// Regions that were set aside to add ops before them, or between their body and their end.
pub struct Suspended(Vec<OpenRegion>);

impl Builder {
    pub(super) fn simplified(&mut self, op: Op, arguments: &[Id]) -> Vec<Id> {
        if op.prints() && arguments.iter().any(|id| self.chosen(*id) != *id) {
            return self.simplified(op, &arguments.iter().map(|id| self.chosen(*id)).collect::<Vec<_>>());
        }
        if let Some(results) = self.fold(&op, arguments) {
            return results;
        }
        if op == Op::Guard {
            self.assume(arguments[0], true);
        }
        if !op.is_repeatable() {
            return self.append(op, arguments);
        }
        let key = (op, arguments.to_vec());
        if let Some(results) =
            self.open[self.function_levels()].iter().rev().find_map(|open| open.computed.get(&key))
        {
            return results.clone();
        }
        // A draft may change under a loop, even though its name does not.
        let movable = !key.0.has_effect(arguments, &self.values)
            && arguments.iter().all(|id| !self.values.kinds(*id).overlaps(Kinds::DRAFT));
        let suspended = if movable { self.leave_loops(arguments) } else { Suspended(Vec::new()) };
        let results = self.append(key.0.clone(), arguments);
        self.innermost().computed.insert(key, results.clone());
        self.resume(suspended);
        results
    }

    /// The open regions of the current function.
    fn function_levels(&self) -> Range<usize> {
        self.open.iter().rposition(|open| open.is_function).unwrap_or(0)..self.open.len()
    }

    pub fn is_in_loop(&self) -> bool {
        self.open[self.function_levels()].iter().any(|open| open.is_loop)
    }

    /// Sets aside the loops in which all of `inputs` are invariant.
    pub fn leave_loops(&mut self, inputs: &[Id]) -> Suspended {
        let defined =
            inputs.iter().map(|id| self.level_of(*id)).fold(self.function_levels().start, usize::max);
        let first_loop = (defined + 1..self.open.len()).find(|level| self.open[*level].is_loop);
        self.suspend(first_loop.unwrap_or(self.open.len()))
    }

    /// Runs `build` in the region that defines `value`, where the branches in between do not apply.
    pub fn beside<T>(&mut self, value: Id, build: impl FnOnce(&mut Self) -> T) -> T {
        let suspended = self.suspend(self.level_of(value).max(self.function_levels().start) + 1);
        let result = build(self);
        self.resume(suspended);
        result
    }

    /// Sets aside the open regions from `level` inwards.
    pub fn suspend(&mut self, level: usize) -> Suspended {
        Suspended(self.open.split_off(level))
    }

    pub fn resume(&mut self, suspended: Suspended) {
        self.open.extend(suspended.0);
    }

    /// The value and the kinds that `condition` tests.
    pub(super) fn tested(&self, condition: Id) -> Option<(Id, Kinds)> {
        match self.conditions.get(&condition)? {
            (Op::Is(kinds), arguments) => Some((arguments[0], *kinds)),
            _ => None,
        }
    }

    /// The condition and the two sides, if `id` is a `Select`.
    fn sides(&self, id: Id) -> Option<[Id; 3]> {
        self.conditions.get(&id).filter(|(op, _)| *op == Op::Select)?.1[..].try_into().ok()
    }

    /// The side that a `Select` is known to take here, or else the value itself.
    fn chosen(&self, id: Id) -> Id {
        let side = |[condition, then, otherwise]: [Id; 3]| {
            Some(if self.decided(condition)? { then } else { otherwise })
        };
        self.sides(id).and_then(side).unwrap_or(id)
    }

    /// A test of a `Select` as its condition, if the test tells the sides apart.
    fn test_of_sides(&mut self, id: Id, kinds: Kinds) -> Option<Id> {
        let [condition, then, otherwise] = self.sides(id)?;
        match (self.known_to_be(then, kinds)?, self.known_to_be(otherwise, kinds)?) {
            (true, false) => Some(self.is(condition, Kinds::TRUE)),
            (false, true) => Some(self.not(condition)),
            _ => None,
        }
    }

    /// Records that from here to the end of the region, `condition` holds or does not.
    pub fn assume(&mut self, condition: Id, holds: bool) {
        let mut facts = vec![(condition, holds)];
        // Conditions share their parts, so following all of them could take exponential time.
        for _ in 0..16 {
            let Some((condition, holds)) = facts.pop() else { return };
            self.narrow(condition, Kinds::TRUE, holds);
            match self.conditions.get(&condition).cloned() {
                Some((Op::Is(kinds), arguments)) => self.narrow(arguments[0], kinds, holds),
                Some((Op::Not, arguments)) => facts.push((arguments[0], !holds)),
                Some((op @ (Op::And | Op::Or), arguments)) if (op == Op::And) == holds => {
                    facts.extend(arguments.iter().map(|id| (*id, holds)))
                }
                _ => {}
            }
        }
    }

    fn narrow(&mut self, id: Id, kinds: Kinds, holds: bool) {
        if self.constant_of(id).is_none() {
            let narrowed = self.kinds(id) & if holds { kinds } else { !kinds };
            self.innermost().narrowed.insert(id, narrowed);
        }
    }

    /// Whether `condition` holds, if that is known here.
    pub fn decided(&self, condition: Id) -> Option<bool> {
        self.known_to_be(condition, Kinds::TRUE).or_else(|| {
            let (id, kinds) = self.tested(condition)?;
            self.known_to_be(id, kinds)
        })
    }

    fn known_to_be(&self, id: Id, wanted: Kinds) -> Option<bool> {
        let kinds = self.kinds(id);
        if kinds.overlaps(wanted) { kinds.within(wanted).then_some(true) } else { Some(false) }
    }

    fn fold(&mut self, op: &Op, arguments: &[Id]) -> Option<Vec<Id>> {
        match op {
            Op::Guard => (self.decided(arguments[0]) == Some(true)).then(Vec::new),
            Op::Print { before, after, .. } => {
                (arguments.is_empty() && before.is_empty() && after.is_empty()).then(Vec::new)
            }
            Op::Pick(names) if names.len() > 1 => {
                Some(names.iter().map(|name| self.field(arguments[0], name.clone())).collect())
            }
            Op::Not | Op::And | Op::Or | Op::Select | Op::Is(_) => {
                self.fold_logic(op, arguments).map(|id| vec![id])
            }
            _ => self.fold_value(op, arguments).or_else(|| self.evaluate(op, arguments)).map(|id| vec![id]),
        }
    }

    fn fold_logic(&mut self, op: &Op, arguments: &[Id]) -> Option<Id> {
        let first = arguments[0];
        let is_flag = |builder: &Self, id| builder.values.kinds(id).within(Kinds::FLAG);
        match op {
            Op::Is(kinds) => match self.known_to_be(first, *kinds) {
                Some(known) => Some(self.constant(known)),
                None if is_flag(self, first) => {
                    Some(if kinds.overlaps(Kinds::TRUE) { first } else { self.not(first) })
                }
                None => self.test_of_sides(first, *kinds),
            },
            Op::Not => match (self.decided(first), self.conditions.get(&first).cloned()) {
                (Some(known), _) => Some(self.constant(!known)),
                (_, Some((Op::Is(kinds), tested))) => Some(self.is(tested[0], !kinds)),
                (_, Some((Op::Not, negated))) if is_flag(self, negated[0]) => Some(negated[0]),
                _ => None,
            },
            Op::And | Op::Or => {
                let (second, absorbing) = (arguments[1], *op == Op::Or);
                let other = match (self.decided(first), self.decided(second)) {
                    (Some(known), _) | (_, Some(known)) if known == absorbing => {
                        return Some(self.constant(known));
                    }
                    (Some(_), _) => second,
                    (_, Some(_)) => first,
                    _ if first == second => first,
                    _ => {
                        let ((id, left), (same, right)) = (self.tested(first)?, self.tested(second)?);
                        return (id == same)
                            .then(|| self.is(id, if absorbing { left | right } else { left & right }));
                    }
                };
                Some(self.is(other, Kinds::TRUE))
            }
            _ => match (self.decided(first), arguments[1], arguments[2]) {
                (Some(true), chosen, _) | (Some(false), _, chosen) => Some(chosen),
                (_, then, otherwise) if then == otherwise => Some(then),
                (_, Id::FALSE, Id::TRUE) => Some(self.not(first)),
                (_, then, otherwise)
                    if let Some([same, inner, _]) = self.sides(then)
                        && same == first =>
                {
                    Some(self.select(first, inner, otherwise))
                }
                (_, Id::TRUE, otherwise) if is_flag(self, otherwise) => Some(self.or(first, otherwise)),
                (_, then, Id::FALSE) if is_flag(self, then) => Some(self.and(first, then)),
                (_, then, otherwise) => {
                    // `x` where it is present, else absent, is `x`.
                    let (id, kinds) = self.tested(first)?;
                    let (rest, fallback) = match id {
                        _ if id == then => (!kinds, otherwise),
                        _ if id == otherwise => (kinds, then),
                        _ => return None,
                    };
                    let same = if fallback == Id::ABSENT { Kinds::ABSENT } else { Kinds::NONE };
                    (self.kinds(id) & rest).within(same).then_some(id)
                }
            },
        }
    }

    fn fold_value(&mut self, op: &Op, arguments: &[Id]) -> Option<Id> {
        let first = *arguments.first()?;
        let kinds = self.kinds(first);
        match op {
            Op::Pick(_) | Op::Member if !kinds.overlaps(Kinds::OBJECT) => Some(Id::ABSENT),
            Op::Count if !kinds.overlaps(Kinds::CONTAINER) => Some(Id::ABSENT),
            Op::Element if !kinds.overlaps(Kinds::ARRAY) => Some(Id::ABSENT),
            Op::Pick(names) => {
                let Constant::Object(members) = self.constant_of(first)? else { return None };
                let found =
                    members.iter().rev().find(|(name, _)| *name == names[0]).map(|(_, value)| value.clone());
                Some(self.constant(found.unwrap_or(Constant::Absent)))
            }
            Op::Member => {
                self.constant_of(arguments[1])?.as_str().cloned().map(|name| self.field(first, name))
            }
            Op::IsEmpty if !kinds.overlaps(Kinds::STRING | Kinds::CONTAINER) => Some(Id::FALSE),
            Op::IsEmpty => match self.constant_of(first)? {
                Constant::String(text) => Some(text.is_empty()),
                Constant::Array(elements) => Some(elements.is_empty()),
                Constant::Object(members) => Some(members.is_empty()),
                _ => None,
            }
            .map(|is_empty| self.constant(is_empty)),
            Op::Compare(Comparison::Equal) if let Some((id, kinds)) = self.equality_as_test(arguments) => {
                Some(self.is(id, kinds))
            }
            Op::Compare(_) | Op::Arithmetic(..) => {
                // Short spellings read back exactly, so they need not be parsed for each record.
                let (position, number) =
                    arguments.iter().enumerate().find_map(|(position, id)| {
                        match self.constant_of(*id)? {
                            Constant::Number(text) if text.len() <= 18 => match Number::parse(text)? {
                                Number::Integer(integer) => Some((position, Constant::Integer(integer))),
                                Number::Float(float) => {
                                    float.is_finite().then_some((position, Constant::Float(float)))
                                }
                            },
                            _ => None,
                        }
                    })?;
                let mut arguments = arguments.to_vec();
                arguments[position] = self.constant(number);
                Some(self.one(op.clone(), &arguments))
            }
            Op::Call(builtin) if builtin.keeps != Kinds::NONE && kinds.within(builtin.keeps) => Some(first),
            Op::Assume(known) if self.values.kinds(first).within(*known) => Some(first),
            Op::Seal(_) if !kinds.overlaps(Kinds::DRAFT) => Some(first),
            Op::Remove if !kinds.overlaps(Kinds::OBJECT) || arguments[1] == Id::ABSENT => Some(first),
            Op::Write(_) if arguments[1..].iter().any(|id| self.kinds(*id) == Kinds::ABSENT) => Some(first),
            Op::Write(mode) if arguments.len() == 2 => {
                let fills = *mode == WriteMode::Fill && !kinds.within(Kinds::NULLISH);
                (*mode != WriteMode::Collide || kinds.within(Kinds::NULLISH)).then(|| {
                    let written = self.keep(arguments[1], Kinds::PRESENT, first);
                    if fills { self.keep(first, !Kinds::NULLISH, written) } else { written }
                })
            }
            _ => None,
        }
    }

    /// Being equal to absent, null or a boolean is being of its kind.
    fn equality_as_test(&self, operands: &[Id]) -> Option<(Id, Kinds)> {
        [(operands[0], operands[1]), (operands[1], operands[0])].into_iter().find_map(|(id, other)| {
            let mut single = [Kinds::ABSENT, Kinds::NULL, Kinds::FALSE, Kinds::TRUE].into_iter();
            Some((id, single.find(|kinds| self.kinds(other).within(*kinds))?))
        })
    }

    /// Runs an op whose arguments are all constant. One that fails is left to fail on each record that reaches it.
    fn evaluate(&mut self, op: &Op, arguments: &[Id]) -> Option<Id> {
        let constants: Vec<_> = arguments.iter().map(|id| self.constant_of(*id)).collect::<Option<_>>()?;
        let (builtin, leading) = op.general_case().filter(|_| op.is_repeatable())?;
        if builtin.effect != Effect::Pure
            || *builtin == core::FAIL
            || constants.iter().any(|c| matches!(c, Constant::Document(_)))
        {
            return None;
        }
        let result =
            Constant::evaluate(builtin, &leading.iter().chain(constants).collect::<Vec<_>>()).ok()?;
        Some(self.constant(result))
    }
}
