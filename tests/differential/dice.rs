//! Seeded choices, and the small vocabulary that specs and records share.

use std::collections::VecDeque;

use serde_json::Value;

/// The first few are drawn most. The rest straddle word boundaries, differ only in the middle, or need escapes.
const KEYS: [&str; 16] = [
    "a",
    "b",
    "c",
    "id",
    "rows",
    "x_1",
    "x_2",
    "0",
    "1",
    "eight_ch",
    "eight_chs",
    "a_long_key_of_a_width_past_two_words",
    "a_long_key_of_b_width_past_two_words",
    "é",
    "q\"t",
    "~t",
];

const NUMBERS: [&str; 12] = ["0", "1", "2", "3", "-1", "7", "2.5", "1.50", "-0.0", "1e2", "0.1", "40"];
const TEXTS: [&str; 8] = ["", "Ab c", " pad ", "2", "3.5", "true", "a,b,,c", "line\n😀\\"];

pub struct Dice {
    random: fastrand::Rng,
    script: VecDeque<u8>,
}

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self { random: fastrand::Rng::with_seed(seed), script: VecDeque::new() }
    }

    /// Takes the next choices from `script`, one a byte, so that a fuzzer can steer them.
    pub fn follow(&mut self, script: &[u8]) {
        self.script.extend(script);
    }

    pub fn chance(&mut self, percent: usize) -> bool {
        self.below(100) < percent
    }

    pub fn below(&mut self, bound: usize) -> usize {
        // The same on every pointer width, so that a seed means one thing.
        let roll = || self.random.u32(..bound as u32) as usize;
        self.script.pop_front().map_or_else(roll, |byte| usize::from(byte) % bound)
    }

    pub fn between(&mut self, least: usize, most: usize) -> usize {
        least + self.below(most - least + 1)
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        (1..items.len()).for_each(|position| items.swap(position, self.below(position + 1)));
    }

    pub fn key(&mut self) -> &'static str {
        let common = if self.chance(75) { 7 } else { KEYS.len() };
        self.pick(&KEYS[..common])
    }

    /// Mostly a key or an index that `sample` has.
    pub fn key_of(&mut self, sample: &Value) -> String {
        match sample {
            Value::Object(members) if !members.is_empty() && self.chance(88) => {
                self.pick(&members.keys().collect::<Vec<_>>()).clone()
            }
            Value::Array(elements) if self.chance(88) => self.below(elements.len().min(3) + 1).to_string(),
            _ => self.key().into(),
        }
    }

    /// Any member or element of `sample`, or null.
    pub fn part_of<'v>(&mut self, sample: &'v Value) -> &'v Value {
        match sample {
            Value::Object(members) if !members.is_empty() => self.pick(&members.values().collect::<Vec<_>>()),
            Value::Array(elements) if !elements.is_empty() => &elements[self.below(elements.len())],
            _ => &Value::Null,
        }
    }

    /// JSON text, as are the next three. Strings are often keys, so that computed paths meet written ones.
    pub fn string(&mut self) -> String {
        quoted(if self.chance(55) { self.key() } else { self.pick(&TEXTS) })
    }

    pub fn number(&mut self) -> String {
        self.pick(&NUMBERS).into()
    }

    pub fn scalar(&mut self) -> String {
        match self.below(10) {
            0..4 => self.string(),
            4..8 => self.number(),
            _ => self.pick(&["true", "false", "null"]).into(),
        }
    }

    pub fn constant(&mut self) -> String {
        match self.below(14) {
            0 => self.pick(&["[]", "{}"]).into(),
            1 => format!("[{},{}]", self.scalar(), self.scalar()),
            2 => format!("{{{}:{}}}", quoted(self.key()), self.scalar()),
            _ => self.scalar(),
        }
    }
}

pub fn quoted(text: &str) -> String {
    Value::from(text).to_string()
}

/// The member or element that `key` names, or null.
pub fn child<'v>(sample: &'v Value, key: &str) -> &'v Value {
    key.parse::<usize>().ok().filter(|_| sample.is_array()).map_or(&sample[key], |index| &sample[index])
}
