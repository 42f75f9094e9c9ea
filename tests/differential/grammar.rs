//! Generates expressions from templates, steered by a sample of the value that they will run on.
//!
//! | Hole | Is filled with |
//! |---|---|
//! | `%e` | An expression on the current value |
//! | `%p`, `%s`, `%n`, `%a`, `%o` | A path to anything, a string, a number, an array or an object. It becomes the *subject* |
//! | `%O` | The quoted key of a member that is an object, which becomes the subject |
//! | `%l`, `%i`, `%m` | An expression on the subject, on a part of it, or on one of its `{"key", "value"}` entries |
//! | `%P`, `%S`, `%N` | A path to anything, a string or a number, from a part of the subject |
//! | `%k`, `%K` | A quoted key that is new to this template; one that the subject has |
//! | `%c`, `%t`, `%d` | A constant; a constant string; a small integer |

use serde_json::{Value, json};

use crate::dice::{Dice, child, quoted};

pub enum Step {
    Key(String),
    Index(usize),
}

pub struct Grammar {
    pub path: fn(&[Step]) -> String,
    /// Makes a literal of JSON text.
    pub literal: fn(String) -> String,
    /// Templates that build containers, and the rest.
    pub builders: &'static [&'static str],
    pub others: &'static [&'static str],
}

impl Grammar {
    fn expression(&self, dice: &mut Dice, sample: &Value, depth: usize) -> String {
        let template = match dice.below(20) {
            0 => "%c",
            roll if depth == 0 || roll < 7 => "%p",
            7..13 => dice.pick(self.builders),
            _ => dice.pick(self.others),
        };
        self.fill(dice, template, sample, depth.saturating_sub(1))
    }

    /// `depth` bounds the nesting of the expressions in the holes.
    pub fn fill(&self, dice: &mut Dice, template: &str, sample: &Value, depth: usize) -> String {
        let mut pieces = template.split('%');
        let mut text = String::from(pieces.next().unwrap_or_default());
        let (mut subject, mut keys) = (sample, Vec::new());
        for piece in pieces {
            let (hole, rest) = piece.split_at(1);
            let part = dice.part_of(subject);
            text += &match hole {
                "e" => self.expression(dice, sample, depth),
                "l" => self.expression(dice, subject, depth),
                "i" => self.expression(dice, part, depth),
                "m" => self.expression(dice, &json!({"key": "a", "value": part}), depth),
                "p" | "s" | "n" | "a" | "o" => {
                    let steps;
                    (steps, subject) = path_to(dice, sample, hole);
                    (self.path)(&steps)
                }
                "P" | "S" | "N" => (self.path)(&path_to(dice, part, &hole.to_lowercase()).0),
                "O" => {
                    let key = retry(dice, |dice| dice.key_of(sample), |key| child(sample, key).is_object());
                    subject = child(sample, &key);
                    keys.push(key.clone());
                    quoted(&key)
                }
                "k" => {
                    let key = retry(dice, |dice| dice.key().to_owned(), |key| !keys.contains(key));
                    keys.push(key.clone());
                    quoted(&key)
                }
                "K" => quoted(&dice.key_of(subject)),
                "c" => (self.literal)(dice.constant()),
                "t" => (self.literal)(dice.string()),
                "d" => dice.pick(&["0", "0", "1", "1", "2", "-1", "-2", "33"]).into(),
                _ => panic!("there is no hole `%{hole}`"),
            };
            text += rest;
        }
        text
    }
}

/// The first of a few tries that fits, or else the last.
fn retry<T>(dice: &mut Dice, mut draw: impl FnMut(&mut Dice) -> T, fits: impl Fn(&T) -> bool) -> T {
    (0..12).map(|_| draw(dice)).find(fits).unwrap_or_else(|| draw(dice))
}

fn path_to<'v>(dice: &mut Dice, sample: &'v Value, hole: &str) -> (Vec<Step>, &'v Value) {
    let walk = |dice: &mut Dice| {
        let (mut steps, mut value) = (Vec::new(), sample);
        while dice.chance(match (value.is_array() || value.is_object(), steps.is_empty()) {
            (true, true) => 90,
            (true, false) => 45,
            (false, _) => 3,
        }) {
            let key = dice.key_of(value);
            let index = key.parse().ok().filter(|_| value.is_array());
            value = child(value, &key);
            steps.push(index.map_or(Step::Key(key), Step::Index));
        }
        (steps, value)
    };
    retry(dice, walk, |(_, value)| match hole {
        "s" => value.is_string(),
        "n" => value.is_number(),
        "a" => value.is_array(),
        "o" => value.is_object(),
        _ => true,
    })
}
