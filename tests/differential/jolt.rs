//! Generates JOLT operations that walk a sample of their input.

use remold::Language;
use serde_json::Value;

use crate::dice::{Dice, child, quoted};

const MAX_DEPTH: usize = 4;
const UNARY: [&str; 23] = [
    "toLower",
    "toLong",
    "avg",
    "squashDuplicates",
    "isPresent",
    "isNull",
    "toUpper",
    "trim",
    "toInteger",
    "toDouble",
    "toString",
    "toBoolean",
    "abs",
    "size",
    "firstElement",
    "lastElement",
    "toList",
    "sort",
    "intSum",
    "max",
    "squashNulls",
    "recursivelySquashNulls",
    "notNull",
];
const BINARY: [&str; 15] = [
    "longSum",
    "intSubtract",
    "doubleSubtract",
    "max",
    "sort",
    "split",
    "concat",
    "intSum",
    "doubleSum",
    "min",
    "divide",
    "multiply",
    "toList",
    "join",
    "elementAt",
];

/// One matched key on the way down.
#[derive(Clone, Copy)]
struct Level<'v> {
    value: &'v Value,
    is_index: bool,
    is_wild: bool,
    has_capture: bool,
}

/// Part of an output path. It names levels by their depth, so that it means the same further down.
#[derive(Clone)]
enum Segment {
    Text(String),
    /// The text before and after the level's number.
    Reference(&'static str, usize, String),
}

struct Walk<'d, 'v> {
    dice: &'d mut Dice,
    levels: Vec<Level<'v>>,
    /// Whether to use only the forms that most real specs keep to, which are those that fuse.
    is_tame: bool,
}

pub fn generate(dice: &mut Dice, sample: &Value) -> (Language, String) {
    let (root, is_tame) =
        (Level { value: sample, is_index: false, is_wild: false, has_capture: false }, dice.chance(50));
    let mut walk = Walk { dice, levels: vec![root], is_tame };
    let (operation, spec) = match walk.dice.below(20) {
        0..9 => ("shift", walk.shift(&[])),
        9..11 => ("default", walk.default()),
        11..13 => ("remove", walk.pruning(&|_| "")),
        13 => ("cardinality", walk.pruning(&|dice| dice.pick(&["ONE", "MANY"]))),
        14 => ("sort", "{}".into()),
        _ => {
            let modes = [
                "modify-overwrite-beta",
                "modify-overwrite-beta",
                "modify-default-beta",
                "modify-define-beta",
            ];
            (walk.dice.pick(&modes), walk.modify())
        }
    };
    (Language::Jolt, format!(r#"[{{"operation":"{operation}","spec":{spec}}}]"#))
}

impl<'v> Walk<'_, 'v> {
    fn here(&self) -> &'v Value {
        self.levels[self.levels.len() - 1].value
    }

    fn wild_chance(&mut self, percent: usize) -> bool {
        !self.is_tame && self.dice.chance(percent)
    }

    /// A left side that matches something here.
    fn matcher(&mut self) -> (String, Level<'v>) {
        let here = self.here();
        let level = Level {
            value: self.dice.part_of(here),
            is_index: here.is_array(),
            is_wild: true,
            has_capture: false,
        };
        if self.dice.chance(if here.is_array() { 85 } else { 12 }) {
            return ("*".into(), level);
        }
        if self.wild_chance(12) {
            return (
                self.dice.pick(&["x_*", "*_*", "*s", "a*"]).into(),
                Level { has_capture: true, ..level },
            );
        }
        let key =
            here.as_str().filter(|text| text.len() == 1).map_or_else(|| self.dice.key_of(here), String::from);
        let level = Level { value: child(here, &key), is_wild: false, ..level };
        // In modify, `~` is a prefix.
        (if key.starts_with('~') { "a".into() } else { key }, level)
    }

    /// An object of a few entries, without repeated keys.
    fn node(&mut self, mut entry: impl FnMut(&mut Self) -> (String, String)) -> String {
        let mut entries: Vec<(String, String)> = Vec::new();
        let most = if self.here().is_object() { 4 } else { 1 + usize::from(!self.is_tame) };
        for _ in 0..self.dice.between(1 + most / 4, most) {
            let (key, value) = entry(self);
            let names = |key: &str| {
                key.split('|').map(|name| name.trim_matches(['?', '+', '~']).into()).collect::<Vec<String>>()
            };
            if entries.iter().all(|(known, _)| names(known).iter().all(|name| !names(&key).contains(name))) {
                entries.push((key, value));
            }
        }
        let entries: Vec<_> = entries.iter().map(|(key, value)| format!("{}:{value}", quoted(key))).collect();
        format!("{{{}}}", entries.join(","))
    }

    /// Calls `side` within `level`, and tells it whether to go deeper.
    fn within(&mut self, level: Level<'v>, side: impl FnOnce(&mut Self, bool) -> String) -> String {
        let is_container = level.value.is_array() || level.value.is_object();
        let descends = self.levels.len() < MAX_DEPTH && self.dice.chance(if is_container { 75 } else { 7 });
        self.levels.push(level);
        let side = side(self, descends);
        self.levels.pop();
        side
    }

    fn shift(&mut self, prefix: &[Segment]) -> String {
        self.node(|walk| {
            let here = walk.here();
            if walk.dice.chance(if walk.is_tame { 8 } else { 22 }) {
                let lookup = format!("@(0,{})", walk.dice.key_of(here));
                let key = walk.dice.pick(&["@", "$", "#a", &lookup]).to_owned();
                let level = Level { value: here, is_index: false, is_wild: false, has_capture: false };
                let descends = key == lookup && walk.dice.chance(30);
                return (
                    key,
                    walk.within(
                        level,
                        |walk, _| if descends { walk.shift(prefix) } else { walk.outputs(prefix) },
                    ),
                );
            }
            let (mut key, level) = walk.matcher();
            let other = walk.dice.key();
            if !level.is_wild && key != other && walk.wild_chance(10) {
                key = format!("{key}|{other}");
            } else if walk.wild_chance(3) {
                key = "&".into();
            }
            let side = walk.within(level, |walk, descends| {
                let mut prefix = prefix.to_vec();
                if level.is_wild && walk.dice.chance(88) {
                    prefix.push(walk.per_match(walk.levels.len() - 1));
                } else if descends && walk.dice.chance(70) {
                    prefix.push(walk.segment());
                }
                if descends { walk.shift(&prefix) } else { walk.outputs(&prefix) }
            });
            (key, side)
        })
    }

    /// A segment that differs for each match of the key at `depth`.
    fn per_match(&mut self, depth: usize) -> Segment {
        let Level { is_index, has_capture, .. } = self.levels[depth];
        match self.dice.below(10) {
            0 | 1 => Segment::Reference("[#", depth.saturating_sub(1), "]".into()),
            2 => Segment::Text("[]".into()),
            3..9 if is_index => Segment::Reference("[&", depth, "]".into()),
            3..7 if has_capture => Segment::Reference(".&(", depth, ",1)".into()),
            3 => Segment::Reference(".x_&", depth, String::new()),
            _ => Segment::Reference(".&", depth, String::new()),
        }
    }

    fn segment(&mut self) -> Segment {
        if !self.wild_chance(35) {
            return Segment::Text(format!(".{}", self.dice.key()));
        }
        let depth = self.dice.below(self.levels.len());
        let lookup = format!(",{})", self.dice.key_of(self.levels[depth].value));
        match self.dice.below(8) {
            0 | 1 => Segment::Reference(".@(", depth, lookup),
            2 => Segment::Reference("[@(", depth, lookup + "]"),
            3 => Segment::Text(self.dice.pick(&["[0]", "[1]", "[3]"]).into()),
            _ => self.per_match(depth),
        }
    }

    fn outputs(&mut self, prefix: &[Segment]) -> String {
        match self.dice.below(30) {
            0 => "null".into(),
            1..4 => format!("[{},{}]", self.output(prefix), self.output(prefix)),
            _ => self.output(prefix),
        }
    }

    fn output(&mut self, prefix: &[Segment]) -> String {
        let mut path = if self.wild_chance(15) { Vec::new() } else { prefix.to_vec() };
        for _ in 0..self.dice.pick(&[0, 1, 1, 1, 1, 1, 1, 2, 2]) {
            path.push(self.segment());
        }
        if path.is_empty() && !self.wild_chance(30) {
            path.push(Segment::Reference(".&", self.levels.len() - 1, String::new()));
        }
        let text = |segment: &Segment| match segment {
            Segment::Text(text) => text.clone(),
            Segment::Reference(before, depth, after) => {
                format!("{before}{}{after}", self.levels.len() - 1 - depth)
            }
        };
        quoted(path.iter().map(text).collect::<String>().trim_start_matches('.'))
    }

    fn default(&mut self) -> String {
        self.node(|walk| {
            let (mut key, level) = walk.matcher();
            if level.has_capture || (level.is_index && key.parse::<usize>().is_err()) {
                key = "*".into();
            } else if !level.is_index && walk.dice.chance(35) {
                key = walk.dice.key().into();
            }
            let side = walk
                .within(level, |walk, descends| if descends { walk.default() } else { walk.dice.scalar() });
            (if level.value.is_array() && side.starts_with('{') { key + "[]" } else { key }, side)
        })
    }

    /// For remove and cardinality.
    fn pruning(&mut self, leaf: &dyn Fn(&mut Dice) -> &'static str) -> String {
        self.node(|walk| {
            let (key, level) = walk.matcher();
            (
                key,
                walk.within(
                    level,
                    |walk, descends| if descends { walk.pruning(leaf) } else { quoted(leaf(walk.dice)) },
                ),
            )
        })
    }

    fn modify(&mut self) -> String {
        self.node(|walk| {
            let (mut key, mut level) = walk.matcher();
            if level.is_index {
                key = key.parse::<usize>().map_or("*".into(), |index| format!("[{index}]"));
            } else if walk.dice.chance(30) {
                key = walk.dice.pick(&["a", "b", "c", "id", "x_1"]).into();
                level.value = child(walk.here(), &key);
            } else if !level.is_wild && walk.wild_chance(25) {
                key = walk.dice.pick(&[format!("{key}?"), format!("~{key}"), format!("+{key}")]);
            }
            let side = walk.within(level, |walk, descends| match walk.dice.below(8) {
                _ if descends => walk.modify(),
                0 => format!("[{},{}]", walk.computed(), walk.dice.constant()),
                1 => walk.dice.scalar(),
                _ => walk.computed(),
            });
            (key, side)
        })
    }

    fn computed(&mut self) -> String {
        quoted(&match self.dice.below(10) {
            0 | 1 => self.lookup(),
            2..4 => format!("={}", self.dice.pick(&UNARY)),
            4..6 => format!("={}({})", self.dice.pick(&UNARY), self.lookup()),
            6 => format!("=concat({},'-',{})", self.lookup(), self.lookup()),
            7 if self.dice.chance(50) => {
                let calls = [
                    "=substring(_,1,3)",
                    "=leftPad(_,4,'0')",
                    "=rightPad(_,3,'é')",
                    "=divideAndRound(1,_,4)",
                ];
                self.dice.pick(&calls).replace('_', &self.lookup())
            }
            _ => {
                let lookup = self.lookup();
                let first = self.dice.pick(&[&lookup, &lookup, "1", "','"]);
                format!("={}({first},{})", self.dice.pick(&BINARY), self.lookup())
            }
        })
    }

    fn lookup(&mut self) -> String {
        let level = if self.dice.chance(70) { 1 } else { self.dice.below(self.levels.len()) };
        let value = self.levels[self.levels.len() - 1 - level].value;
        let key = self.dice.key_of(value);
        match self.dice.below(14) {
            0 => "^global.a".into(),
            1 => format!("@{level}"),
            2 => "@(1,&)".into(),
            3..6 => format!("@({level},{key}.{})", self.dice.key_of(child(value, &key))),
            _ => format!("@({level},{key})"),
        }
    }
}
