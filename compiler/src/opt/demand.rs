//! Works out which parts of a record a program can observe, so that only those of a parsed value are converted.
//!
//! Each value is mapped to the paths into the record that it may stand for. Lookups and loops lead to longer paths,
//! tests need only a path's kind, and any other use needs all that is under it. A scalar at a demanded path is always
//! kept whole, so only containers are followed.
//!
//! The answer may be too large but never too small; `tests/differential` holds us to that.

use foldhash::HashMap;

use crate::ir::{Constant, Id, Instruction, Kinds, Name, Op, Program, Region};

/// Past any of these bounds, all that is under a path is demanded.
const MOST_ALIASES: usize = 32;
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
    /// Of every element, and every other member.
    pub each: Option<Box<Demand>>,
}

impl Demand {
    pub const WHOLE: Self = Self { whole_array: true, whole_object: true, members: Vec::new(), each: None };

    /// `program` must have no guards.
    pub fn of(program: &Program) -> Self {
        let mut analysis = Analysis {
            program,
            paths: vec![Path::default()],
            aliases: vec![Vec::new(); program.values.count()],
            conditions: HashMap::default(),
            copies: HashMap::default(),
            visits: 0,
        };
        analysis.aliases[Id::INPUT.index()] = vec![(0, CONTAINER)];
        for function in &program.functions {
            analysis.region(function);
            analysis.need_whole(&function.yields);
        }
        analysis.unite(&[0], 0)
    }
}

/// The kinds of a record's containers.
const CONTAINER: Kinds = Kinds::of(&[remold_runtime::Tag::SpelledArray, remold_runtime::Tag::SpelledObject]);

/// A node of the trie of paths.
#[derive(Default)]
struct Path {
    whole_array: bool,
    whole_object: bool,
    members: HashMap<Name, usize>,
    each: Option<usize>,
}

/// A path, if the container there is of these kinds.
type Alias = (usize, Kinds);

struct Analysis<'a> {
    program: &'a Program,
    paths: Vec<Path>,
    aliases: Vec<Vec<Alias>>,
    conditions: HashMap<Id, &'a Instruction>,
    /// For a value, the latest that is either it or a constant. A test of the first narrows the second's aliases too.
    copies: HashMap<Id, Id>,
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
                    self.descend(arguments[0], Kinds::OBJECT, Some(name), *result);
                }
            }
            Op::Member => {
                let name = values.constant(arguments[1]).and_then(Constant::as_str);
                self.descend(arguments[0], Kinds::OBJECT, name, results[0]);
            }
            Op::Element => self.descend(arguments[0], Kinds::ARRAY, None, results[0]),
            Op::Count | Op::IsEmpty => _ = self.children(arguments[0], CONTAINER, None),
            Op::Is(_) | Op::Not | Op::And | Op::Or => _ = self.conditions.insert(results[0], instruction),
            Op::Arithmetic(..) => {}
            Op::Compare(_) if arguments.iter().any(|id| !values.kinds(*id).overlaps(Kinds::CONTAINER)) => {}
            Op::Assume(kinds) => self.add(results[0], self.narrowed(arguments[0], *kinds)),
            Op::Select => self.select(arguments, results[0]),
            Op::If => {
                for (region, holds) in regions.iter().zip([true, false]) {
                    self.assuming(arguments[0], holds, |this| this.choice(region, results));
                }
            }
            Op::Switch(_) => regions.iter().for_each(|region| self.choice(region, results)),
            // What is carried from turn to turn is not followed.
            Op::ForEach => {
                self.descend(arguments[0], CONTAINER, None, regions[0].parameters[1]);
                self.region(&regions[0]);
                self.need_whole(&arguments[1..]);
                self.need_whole(&regions[0].yields);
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
            self.assuming(arguments[0], holds, |this| this.add(result, this.narrowed(side, CONTAINER)));
            if self.program.values.constant(other).is_some() {
                self.copies.insert(side, result);
            }
        }
    }

    fn choice(&mut self, region: &'a Region, results: &[Id]) {
        self.region(region);
        for (result, yielded) in results.iter().zip(&region.yields) {
            self.add(*result, self.narrowed(*yielded, CONTAINER));
        }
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
        let possible = self.aliases[id.index()].iter().filter(|(_, known)| known.overlaps(kinds));
        possible.map(|(path, known)| (*path, *known & kinds)).collect()
    }

    fn add(&mut self, id: Id, mut aliases: Vec<Alias>) {
        let known = &mut self.aliases[id.index()];
        aliases.retain(|alias| !known.contains(alias));
        known.extend(aliases);
        if known.len() > MOST_ALIASES {
            self.need_whole(&[id]);
            self.aliases[id.index()].clear();
        }
    }

    /// The paths of the member `name`, or else of every entry, of `parent` where it is of these kinds.
    fn children(&mut self, parent: Id, kinds: Kinds, name: Option<&Name>) -> Vec<Alias> {
        let parents = self.narrowed(parent, kinds);
        let child = |(parent, _): Alias| {
            let next = self.paths.len();
            let Path { members, each, .. } = &mut self.paths[parent];
            let child = match name {
                Some(name) => *members.entry(name.clone()).or_insert(next),
                None => *each.get_or_insert(next),
            };
            self.paths.extend((child == next).then(Path::default));
            (child, CONTAINER)
        };
        parents.into_iter().map(child).collect()
    }

    fn descend(&mut self, parent: Id, kinds: Kinds, name: Option<&Name>, result: Id) {
        let children = self.children(parent, kinds, name);
        self.add(result, children);
    }

    fn need_whole(&mut self, ids: &[Id]) {
        for (path, kinds) in ids.iter().flat_map(|id| &self.aliases[id.index()]) {
            self.paths[*path].whole_array |= kinds.overlaps(Kinds::ARRAY);
            self.paths[*path].whole_object |= kinds.overlaps(Kinds::OBJECT);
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
            members: members.into_iter().map(|(name, paths)| (name, self.unite(&paths, level + 1))).collect(),
            each: (!each.is_empty()).then(|| Box::new(self.unite(&each, level + 1))),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::api::write_demanded;
    use crate::{Language, Transform};

    fn demanded(language: Language, spec: &str) -> String {
        let record = json!({"a": {"b": [1], "c": 2}, "list": [{"x": 1, "y": [2]}, {"y": [3]}], "z": "far"});
        let mut text = Vec::new();
        write_demanded(&record, Transform::compile(language, spec).unwrap().demand(), 0, &mut text).unwrap();
        String::from_utf8(text).unwrap()
    }

    #[test]
    fn only_what_can_be_read_is_written() {
        assert_eq!(demanded(Language::JmesPath, "a.b"), r#"{"a":{"b":[1]}}"#);
        assert_eq!(demanded(Language::JmesPath, "list[*].x"), r#"{"list":[{"x":1},{}]}"#);
        assert_eq!(demanded(Language::JmesPath, "length(list)"), r#"{"list":[{},{}]}"#);
        assert_eq!(demanded(Language::Jslt, "{\"n\": .a.c}"), r#"{"a":{"c":2}}"#);
        let shift = r#"[{"operation": "shift", "spec": {"a": {"c": "n"}, "list": {"*": {"x": "all[]"}}}}]"#;
        assert_eq!(demanded(Language::Jolt, shift), r#"{"a":{"c":2},"list":[{"x":1},{}]}"#);
    }
}
