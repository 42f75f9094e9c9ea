//! Works out which parts of a record a program can observe, so that only those of a parsed value are converted.
//!
//! Each value is mapped to the paths into the record that it may stand for. A container that the program builds
//! stands for *holders*: one for each path that an entry of it may stand for. Lookups and loops lead to longer paths,
//! tests need only a path's kind, a result needs only to say which path it was, and any other use needs all that is
//! under it. A scalar at a demanded path is always kept whole, so only containers are followed.
//!
//! The answer may be too large but never too small; `tests/differential` holds us to that.

use foldhash::HashMap;
use remold_runtime::Tag;
use remold_runtime::builtins::jmespath::{collections as arrays, sorting};
use remold_runtime::builtins::{collections, core};

use crate::ir::{Constant, Id, Instruction, Kinds, Name, Op, Program, Region, WriteMode};

/// Past any of these bounds, all that is under a path is demanded.
const MOST_ALIASES: usize = 128;
const MOST_ROUNDS: usize = 8;
const MOST_LEVELS: usize = 64;
const MOST_VISITS: usize = 100_000;
/// How far into `and`, `or` and `not` a condition is read.
const CONDITION_LEVELS: usize = 4;

/// What is needed of a value. An entry that it does not mention can be left out.
#[derive(Debug, Default)]
pub struct Demand {
    pub whole_array: bool,
    pub whole_object: bool,
    /// In the order of their names. Each includes what `each` asks.
    pub members: Vec<(Name, Demand)>,
    /// Of the first so many entries of an array, and of an object.
    pub each: Option<Box<Demand>>,
    pub array_entries: usize,
    pub object_entries: usize,
}

impl Demand {
    const WHOLE: Self = Self {
        whole_array: true,
        whole_object: true,
        members: Vec::new(),
        each: None,
        array_entries: ALL,
        object_entries: ALL,
    };

    /// `program` delivers its results.
    pub fn of(program: &Program) -> Self {
        let mut analysis = Analysis {
            program,
            paths: vec![Path::default()],
            aliases: vec![Vec::new(); program.values.count()],
            holders: HashMap::default(),
            conditions: HashMap::default(),
            copies: HashMap::default(),
            is_settled: false,
            visits: 0,
        };
        analysis.aliases[Id::INPUT.index()] = vec![(0, CONTAINER)];
        for _ in 0..MOST_ROUNDS {
            analysis.is_settled = true;
            analysis.copies.clear();
            for function in &program.functions {
                analysis.region(function);
                analysis.need_whole(&function.yields);
            }
            if analysis.is_settled {
                analysis.need_held();
                return analysis.unite(&[0], 0);
            }
        }
        Self::WHOLE
    }
}

const ALL: usize = usize::MAX;

/// The kinds of a record's containers.
const CONTAINER: Kinds = Kinds::of(&[Tag::Array, Tag::Object]);

/// Those of them that a built container of these kinds counts as. It may be a draft too.
fn classes(kinds: Kinds) -> Kinds {
    let class = |class| if kinds.overlaps(class) { class } else { Kinds::NONE };
    (class(Kinds::ARRAY) | class(Kinds::OBJECT)) & CONTAINER
}

/// Which entries of a container are read.
#[derive(Clone, Copy)]
enum Step<'a> {
    Named(&'a Name),
    First(usize),
}

/// A node of the trie of paths.
#[derive(Default)]
struct Path {
    whole_array: bool,
    whole_object: bool,
    members: HashMap<Name, usize>,
    each: Option<usize>,
    array_entries: usize,
    object_entries: usize,
    /// If this node is a holder: what the entry stands for.
    held: Option<Alias>,
}

impl Path {
    fn need_whole(&mut self, kinds: Kinds) {
        self.whole_array |= kinds.overlaps(Kinds::ARRAY);
        self.whole_object |= kinds.overlaps(Kinds::OBJECT);
    }
}

/// A path, if the container there is of these kinds.
type Alias = (usize, Kinds);

struct Analysis<'a> {
    program: &'a Program,
    paths: Vec<Path>,
    aliases: Vec<Vec<Alias>>,
    /// For an alias, a later node, outside the trie, for any built container with such an entry.
    holders: HashMap<Alias, usize>,
    conditions: HashMap<Id, &'a Instruction>,
    /// For a value, the latest that is either it or a constant. A test of the first narrows the second's aliases too.
    copies: HashMap<Id, Id>,
    /// No loop has handed its next turn anything new.
    is_settled: bool,
    visits: usize,
}

impl<'a> Analysis<'a> {
    fn region(&mut self, region: &'a Region) {
        region.body.iter().for_each(|instruction| self.instruction(instruction));
    }

    fn instruction(&mut self, instruction: &'a Instruction) {
        let Instruction { op, arguments, results, regions, .. } = instruction;
        let values = &self.program.values;
        match op {
            Op::Pick(names) => {
                for (name, result) in names.iter().zip(results) {
                    self.descend(arguments[0], Kinds::OBJECT, Step::Named(name), *result);
                }
            }
            Op::Member => {
                let name = values.constant(arguments[1]).and_then(Constant::as_str);
                self.descend(
                    arguments[0],
                    Kinds::OBJECT,
                    name.map_or(Step::First(ALL), Step::Named),
                    results[0],
                );
            }
            Op::Element => {
                let entries = match values.constant(arguments[1]) {
                    Some(Constant::Integer(index @ 0..)) => *index as usize + 1,
                    _ => ALL,
                };
                self.descend(arguments[0], Kinds::ARRAY, Step::First(entries), results[0]);
            }
            Op::Count => _ = self.children(arguments[0], CONTAINER, Step::First(ALL)),
            Op::IsEmpty => _ = self.children(arguments[0], CONTAINER, Step::First(1)),
            Op::Is(_) | Op::Not | Op::And | Op::Or => _ = self.conditions.insert(results[0], instruction),
            Op::Arithmetic(..) | Op::Guard | Op::GuardKeys => {}
            Op::Compare(_) if arguments.iter().any(|id| !values.kinds(*id).overlaps(Kinds::CONTAINER)) => {}
            Op::Emit(_) => {}
            Op::Call(builtin) if **builtin == core::DELIVER => {}
            Op::Call(builtin) if **builtin == collections::KEYS => {
                self.children(arguments[0], Kinds::OBJECT, Step::First(ALL));
            }
            Op::Call(builtin) if **builtin == collections::VALUES => {
                self.gather(arguments[0], Kinds::OBJECT, results[0]);
            }
            Op::Call(builtin) if **builtin == collections::FLATTEN_ONCE => {
                let elements = self.children(arguments[0], Kinds::ARRAY, Step::First(ALL));
                let inner = self.children_of(self.narrow(&elements, Kinds::ARRAY), Step::First(ALL));
                self.hold([self.narrow(&elements, !Kinds::ARRAY), inner].concat(), Kinds::ARRAY, results[0]);
            }
            Op::Call(builtin) if [&arrays::SLICE, &arrays::REVERSE, &sorting::SORT_BY].contains(builtin) => {
                self.gather(arguments[0], Kinds::ARRAY, results[0]);
                self.need_whole(&arguments[1..]);
            }
            Op::Call(builtin) if [&sorting::MAX_BY, &sorting::MIN_BY].contains(builtin) => {
                self.descend(arguments[0], Kinds::ARRAY, Step::First(ALL), results[0]);
                self.need_whole(&arguments[1..]);
            }
            Op::Call(builtin) if **builtin == arrays::MERGE => {
                for source in arguments {
                    self.gather(*source, Kinds::OBJECT, results[0]);
                    // Its error quotes an argument that is no object.
                    if values.kinds(*source).overlaps(Kinds::ARRAY) {
                        let arrays = self.narrowed(*source, Kinds::ARRAY);
                        arrays.into_iter().for_each(|(path, kinds)| self.paths[path].need_whole(kinds));
                    }
                }
            }
            Op::Assume(kinds) => self.pass(arguments[0], *kinds, results[0]),
            Op::Seal(_) => self.pass(arguments[0], CONTAINER, results[0]),
            Op::Array { .. } | Op::Object { .. } | Op::Pack => self.store(arguments, CONTAINER, results[0]),
            Op::Unpack => {
                results
                    .iter()
                    .for_each(|result| self.descend(arguments[0], Kinds::ARRAY, Step::First(ALL), *result));
            }
            Op::Write(mode) if *mode != WriteMode::Collide && arguments.len() == 3 => {
                self.edit(arguments[0], results[0]);
                let fits = |segments, class| {
                    if values.kinds(arguments[2]).overlaps(segments) { class } else { Kinds::NONE }
                };
                let kinds = fits(Kinds::STRING, Kinds::OBJECT) | fits(!Kinds::STRING, Kinds::ARRAY);
                self.store(&arguments[1..2], kinds, results[0]);
            }
            Op::Remove => self.edit(arguments[0], results[0]),
            Op::Select => self.select(arguments, results[0]),
            Op::If => {
                for (region, holds) in regions.iter().zip([true, false]) {
                    self.assuming(arguments[0], holds, |this| this.choice(region, results));
                }
            }
            Op::Switch(_) => regions.iter().for_each(|region| self.choice(region, results)),
            Op::Map => {
                self.descend(arguments[0], CONTAINER, Step::First(ALL), regions[0].parameters[1]);
                self.region(&regions[0]);
                self.store(&regions[0].yields, CONTAINER, results[0]);
            }
            Op::ForEach => {
                let (body, carried) = (&regions[0], &regions[0].parameters[2..]);
                self.descend(arguments[0], CONTAINER, Step::First(ALL), body.parameters[1]);
                self.pass_all(&arguments[1..], carried);
                self.region(body);
                let size =
                    |this: &Self| -> usize { carried.iter().map(|id| this.aliases[id.index()].len()).sum() };
                let before = size(self);
                self.pass_all(&body.yields, carried);
                self.is_settled &= size(self) == before;
                self.pass_all(carried, results);
            }
            _ => {
                self.need_whole(arguments);
                for region in regions {
                    self.region(region);
                    self.need_whole(&region.yields);
                }
            }
        }
    }

    fn select(&mut self, arguments: &[Id], result: Id) {
        for (side, other, holds) in [(arguments[1], arguments[2], true), (arguments[2], arguments[1], false)]
        {
            self.assuming(arguments[0], holds, |this| this.pass(side, CONTAINER, result));
            if self.program.values.constant(other).is_some() {
                self.copies.insert(side, result);
            }
        }
    }

    fn choice(&mut self, region: &'a Region, results: &[Id]) {
        self.region(region);
        self.pass_all(&region.yields, results);
    }

    /// Runs `inside` with the aliases that remain possible where `condition` holds, or does not.
    fn assuming(&mut self, condition: Id, holds: bool, inside: impl FnOnce(&mut Self)) {
        let mut outside = Vec::new();
        self.assume(condition, holds, CONDITION_LEVELS, &mut outside);
        inside(self);
        outside.into_iter().rev().for_each(|(id, aliases)| self.aliases[id.index()] = aliases);
    }

    fn assume(&mut self, condition: Id, holds: bool, levels: usize, outside: &mut Vec<(Id, Vec<Alias>)>) {
        let Some(&Instruction { op, arguments, .. }) = self.conditions.get(&condition).filter(|_| levels > 0)
        else {
            return;
        };
        match (op, holds) {
            (Op::Is(kinds), _) => {
                let copy = self.copies.get(&arguments[0]).copied();
                for id in [arguments[0]].into_iter().chain(copy) {
                    let narrowed = self.narrowed(id, if holds { *kinds } else { !*kinds });
                    outside.push((id, std::mem::replace(&mut self.aliases[id.index()], narrowed)));
                }
            }
            (Op::Not, _) => self.assume(arguments[0], !holds, levels - 1, outside),
            (Op::And, true) | (Op::Or, false) => {
                arguments.iter().for_each(|part| self.assume(*part, holds, levels - 1, outside));
            }
            _ => {}
        }
    }

    fn narrowed(&self, id: Id, kinds: Kinds) -> Vec<Alias> {
        self.narrow(&self.aliases[id.index()], kinds)
    }

    fn narrow(&self, aliases: &[Alias], kinds: Kinds) -> Vec<Alias> {
        let narrow = |&(path, known): &Alias| {
            let kinds = if self.paths[path].held.is_some() { classes(kinds) } else { kinds };
            known.overlaps(kinds).then_some((path, known & kinds))
        };
        aliases.iter().filter_map(narrow).collect()
    }

    /// `to` may be `from`, where that is of these kinds.
    fn pass(&mut self, from: Id, kinds: Kinds, to: Id) {
        self.add(to, self.narrowed(from, kinds));
    }

    fn pass_all(&mut self, from: &[Id], to: &[Id]) {
        from.iter().zip(to).for_each(|(from, to)| self.pass(*from, CONTAINER, *to));
    }

    fn store(&mut self, parts: &[Id], kinds: Kinds, container: Id) {
        parts.iter().for_each(|part| self.hold(self.aliases[part.index()].clone(), kinds, container));
    }

    /// `container` may have these entries, where it is of these kinds.
    fn hold(&mut self, entries: Vec<Alias>, kinds: Kinds, container: Id) {
        let kinds = classes(kinds) & classes(self.program.values.kinds(container));
        let holder = |entry: Alias| {
            let next = self.paths.len();
            let holder = *self.holders.entry(entry).or_insert(next);
            self.paths.extend((holder == next).then(|| Path { held: Some(entry), ..Path::default() }));
            (holder, kinds)
        };
        let holders = entries.into_iter().map(holder).collect();
        self.add(container, holders);
    }

    /// `result` is a new container with entries of `source`, where that is of these kinds.
    fn gather(&mut self, source: Id, kinds: Kinds, result: Id) {
        let entries = self.children(source, kinds, Step::First(ALL));
        self.hold(entries, CONTAINER, result);
    }

    /// An edit copies a container's entries into one of the same kind, or leaves it as it is.
    fn edit(&mut self, target: Id, result: Id) {
        for kinds in [Kinds::ARRAY, Kinds::OBJECT] {
            let entries = self.children(target, kinds, Step::First(ALL));
            self.hold(entries, kinds, result);
        }
        self.pass(target, CONTAINER, result);
    }

    /// What is demanded whole need not be followed.
    fn add(&mut self, id: Id, aliases: Vec<Alias>) {
        let known = &mut self.aliases[id.index()];
        for alias in aliases {
            if known.len() == MOST_ALIASES {
                self.paths[alias.0].need_whole(alias.1);
            } else if !known.contains(&alias) {
                known.push(alias);
            }
        }
    }

    /// A holder that is needed whole needs its entry whole.
    fn need_held(&mut self) {
        for holder in (0..self.paths.len()).rev() {
            if let Path { held: Some((held, kinds)), whole_array, whole_object, .. } = self.paths[holder]
                && (whole_array || whole_object)
            {
                self.paths[held].need_whole(kinds);
            }
        }
    }

    /// The paths of some entries of `parent`, where it is of these kinds.
    fn children(&mut self, parent: Id, kinds: Kinds, step: Step<'_>) -> Vec<Alias> {
        self.children_of(self.narrowed(parent, kinds), step)
    }

    fn children_of(&mut self, parents: Vec<Alias>, step: Step<'_>) -> Vec<Alias> {
        let child = |(parent, kinds): Alias| {
            if let Some(held) = self.paths[parent].held {
                return held;
            }
            let next = self.paths.len();
            let Path { members, each, array_entries, object_entries, .. } = &mut self.paths[parent];
            let child = match step {
                Step::Named(name) => *members.entry(name.clone()).or_insert(next),
                Step::First(count) => {
                    for (entries, kind) in [(array_entries, Kinds::ARRAY), (object_entries, Kinds::OBJECT)] {
                        *entries = if kinds.overlaps(kind) { count.max(*entries) } else { *entries };
                    }
                    *each.get_or_insert(next)
                }
            };
            self.paths.extend((child == next).then(Path::default));
            (child, CONTAINER)
        };
        parents.into_iter().map(child).collect()
    }

    fn descend(&mut self, parent: Id, kinds: Kinds, step: Step<'_>, result: Id) {
        let children = self.children(parent, kinds, step);
        self.add(result, children);
    }

    fn need_whole(&mut self, ids: &[Id]) {
        for (path, kinds) in ids.iter().flat_map(|id| &self.aliases[id.index()]) {
            self.paths[*path].need_whole(*kinds);
        }
    }

    /// What all of `paths` ask of one value.
    fn unite(&mut self, paths: &[usize], level: usize) -> Demand {
        self.visits += paths.len();
        let nodes = || paths.iter().map(|path| &self.paths[*path]);
        let (whole_array, whole_object) =
            (nodes().any(|it| it.whole_array), nodes().any(|it| it.whole_object));
        if whole_array && whole_object || level == MOST_LEVELS || self.visits > MOST_VISITS {
            return Demand::WHOLE;
        }
        let each: Vec<_> = nodes().filter_map(|node| node.each).collect();
        let mut members = std::collections::BTreeMap::new();
        for (name, child) in nodes().flat_map(|node| &node.members) {
            members.entry(name.clone()).or_insert_with(|| each.clone()).push(*child);
        }
        Demand {
            whole_array,
            whole_object,
            array_entries: nodes().map(|node| node.array_entries).max().unwrap_or(0),
            object_entries: nodes().map(|node| node.object_entries).max().unwrap_or(0),
            members: members.into_iter().map(|(name, paths)| (name, self.unite(&paths, level + 1))).collect(),
            each: (!each.is_empty()).then(|| Box::new(self.unite(&each, level + 1))),
        }
    }
}
