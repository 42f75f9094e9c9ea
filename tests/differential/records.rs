//! Generates records: one regular shape, printed with more and more surprises.

use crate::dice::{Dice, quoted};

/// More entries than the runtime searches in order.
const MANY: usize = 33;
const EXTREME_SCALARS: [&str; 8] = [
    "9223372036854775807",
    "-9223372036854775808",
    "9007199254740993",
    "123456789012345678901234567890",
    "1e400",
    "-0",
    r#""\u0061""#,
    r#""a string that is longer than one block of the scanner, with \"quotes\", \\ and {[:,]} in it""#,
];

pub enum Shape {
    String,
    Number,
    Scalar,
    Array(Box<Shape>),
    Object(Vec<(&'static str, Shape)>),
}

impl Shape {
    pub fn of_record(dice: &mut Dice) -> Self {
        if dice.chance(10) {
            Self::Array(Box::new(Self::object(dice, 2, 2)))
        } else {
            Self::object(dice, 3, 4)
        }
    }

    fn object(dice: &mut Dice, depth: usize, width: usize) -> Self {
        let mut members: Vec<(&str, Self)> = Vec::new();
        for _ in 0..dice.between(width, width + 3) {
            let key = dice.key();
            if members.iter().all(|(known, _)| *known != key) {
                members.push((key, Self::any(dice, depth - 1)));
            }
        }
        Self::Object(members)
    }

    fn any(dice: &mut Dice, depth: usize) -> Self {
        match dice.below(if depth == 0 { 5 } else { 11 }) {
            0 | 1 => Self::String,
            2 | 3 => Self::Number,
            4 => Self::Scalar,
            5 | 6 => Self::object(dice, depth, 2),
            7..10 => Self::Array(Box::new(Self::object(dice, depth, 2))),
            _ => Self::Array(Box::new(Self::any(dice, depth - 1))),
        }
    }

    /// `mischief` is the percentage of places at which the record departs from its shape.
    pub fn record(&self, dice: &mut Dice, mischief: usize) -> String {
        let mut style = || dice.chance(3 * mischief.min(12));
        let (spaced, shuffled, escaped, wide) = (style(), style(), style(), style());
        let mut printer =
            Printer { dice, mischief, spaced, shuffled, escaped, wide_containers: 2 * usize::from(wide) };
        printer.value(self)
    }
}

struct Printer<'d> {
    dice: &'d mut Dice,
    mischief: usize,
    spaced: bool,
    shuffled: bool,
    escaped: bool,
    /// How many more may be made.
    wide_containers: usize,
}

impl Printer<'_> {
    fn surprise(&mut self) -> bool {
        self.dice.chance(self.mischief)
    }

    fn widen(&mut self) -> bool {
        let widen = self.wide_containers > 0 && self.dice.chance(35);
        self.wide_containers -= usize::from(widen);
        widen
    }

    fn value(&mut self, shape: &Shape) -> String {
        if self.surprise() {
            return self.misfit(shape);
        }
        match shape {
            Shape::String => self.dice.string(),
            Shape::Number => self.dice.number(),
            Shape::Scalar => self.dice.scalar(),
            Shape::Array(element) => {
                let least = if self.mischief == 0 { 2 } else { 0 };
                let length = if self.widen() {
                    self.dice.between(MANY - 2, MANY + 6)
                } else {
                    self.dice.between(least, 4)
                };
                let elements: Vec<_> = (0..length).map(|_| self.value(element)).collect();
                self.container('[', &elements, ']')
            }
            Shape::Object(members) => self.object(members),
        }
    }

    fn misfit(&mut self, shape: &Shape) -> String {
        match (self.dice.below(8), shape) {
            (0 | 1, _) => "null".into(),
            (2, _) => self.dice.pick(&["[]", "{}"]).into(),
            (3, _) => self.dice.pick(&EXTREME_SCALARS).into(),
            (4, Shape::Array(element)) => self.value(element),
            (5, Shape::Array(element)) => {
                let members =
                    [self.dice.pick(&["1", "0", "a"]), self.dice.key()].map(|key| self.member(key, element));
                self.container('{', &members, '}')
            }
            (4, _) => format!("[{}]", self.value(shape)),
            _ => self.dice.constant(),
        }
    }

    fn object(&mut self, shapes: &[(&str, Shape)]) -> String {
        let mut members = Vec::new();
        for (key, shape) in shapes {
            let times = if self.surprise() { self.dice.pick(&[0, 0, 2]) } else { 1 };
            members.extend((0..times).map(|_| self.member(key, shape)));
        }
        let mut strangers: Vec<String> =
            self.surprise().then(|| self.dice.key().into()).into_iter().collect();
        if self.widen() {
            strangers.extend((3..self.dice.between(MANY - 2, MANY + 6)).map(|number| format!("x_{number}")));
        }
        for key in strangers {
            let member = self.member(&key, &Shape::Number);
            members.insert(self.dice.below(members.len() + 1), member);
        }
        if self.shuffled {
            self.dice.shuffle(&mut members);
        }
        self.container('{', &members, '}')
    }

    fn member(&mut self, key: &str, shape: &Shape) -> String {
        let key = match self.escaped && self.dice.chance(25) {
            true => {
                format!("\"{}\"", key.encode_utf16().map(|unit| format!("\\u{unit:04x}")).collect::<String>())
            }
            false => quoted(key),
        };
        format!("{key}{}:{}{}", self.space(), self.space(), self.value(shape))
    }

    fn container(&mut self, opener: char, entries: &[String], closer: char) -> String {
        let comma = format!("{},{}", self.space(), self.space());
        format!("{opener}{}{}{}{closer}", self.space(), entries.join(&comma), self.space())
    }

    fn space(&mut self) -> &'static str {
        if self.spaced { self.dice.pick(&["", " ", " ", "\t "]) } else { "" }
    }
}
