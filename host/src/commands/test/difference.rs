//! Compares compact JSON texts by value: the order of members, escapes and the spelling of numbers do not matter.
//!
//! Numbers are compared as exact decimals, so a digit lost from a long identifier is a difference.

use std::collections::HashMap;

use anstyle::{AnsiColor, Style};

use crate::json;
use crate::report::counted;

const REMOVED: Style = AnsiColor::Red.on_default();
const ADDED: Style = AnsiColor::Green.on_default();
const SHOWN_CHARACTERS: usize = 200;

/// Stands in for the differences of results that may hold a secret.
pub const HIDDEN: &str = "  the details are hidden, as they may come from `account`\n";

pub struct Differences {
    count: usize,
    most_shown: usize,
    text: String,
}

impl Differences {
    pub fn showing(most_shown: usize) -> Self {
        Self { count: 0, most_shown, text: String::new() }
    }

    /// `path` is that of both values. Either may be missing.
    pub fn compare(&mut self, path: &str, expected: Option<&[u8]>, actual: Option<&[u8]>) {
        match expected.zip(actual) {
            Some((left, right)) if left == right => {}
            Some((left @ [b'{', ..], right @ [b'{', ..])) => self.compare_objects(path, left, right),
            Some((left @ [b'[', ..], right @ [b'[', ..])) => {
                let (mut left, mut right) = (json::elements(left), json::elements(right));
                let pairs = std::iter::from_fn(|| {
                    Some((left.next(), right.next())).filter(|pair| *pair != (None, None))
                });
                for (index, (left, right)) in pairs.enumerate() {
                    self.compare(&format!("{path}[{index}]"), left, right);
                }
            }
            Some((left @ [b'"', ..], right @ [b'"', ..])) if json::text(left) == json::text(right) => {}
            Some((left, right)) if decimal(left).is_some_and(|left| Some(left) == decimal(right)) => {}
            _ => self.add(&format!("at {path}"), &shown(expected), &shown(actual)),
        }
    }

    fn compare_objects(&mut self, path: &str, expected: &[u8], actual: &[u8]) {
        let mut unpaired: HashMap<_, _> = json::entries(actual).collect();
        for (name, value) in json::entries(expected) {
            self.compare(&below(path, &name), Some(value), unpaired.remove(&name));
        }
        for (name, value) in json::entries(actual).filter(|(name, _)| unpaired.contains_key(name)) {
            self.compare(&below(path, &name), None, Some(value));
        }
    }

    pub fn add(&mut self, title: &str, expected: &str, actual: &str) {
        self.count += 1;
        if self.count <= self.most_shown {
            self.text += &format!(
                "  {title}\n    {REMOVED}expected {expected}{REMOVED:#}\n    {ADDED}but got  {actual}{ADDED:#}\n"
            );
        }
    }

    /// Whole lines; none if the values are equal.
    pub fn report(self) -> Option<String> {
        match self.count.saturating_sub(self.most_shown) {
            0 => (self.count > 0).then_some(self.text),
            rest => Some(format!("{}  and {}\n", self.text, counted(rest, "more difference"))),
        }
    }
}

pub fn shown(value: Option<&[u8]>) -> String {
    let text = value.map_or("nothing".into(), String::from_utf8_lossy);
    match text.char_indices().nth(SHOWN_CHARACTERS) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text.into(),
    }
}

fn below(path: &str, name: &str) -> String {
    let is_plain = !name.is_empty() && name.chars().all(|letter| letter.is_alphanumeric() || letter == '_');
    if is_plain { format!("{path}.{name}") } else { format!("{path}[{name:?}]") }
}

/// A number's sign, its significant digits, and the power of ten of the last.
fn decimal(value: &[u8]) -> Option<(bool, String, i128)> {
    let text = str::from_utf8(value).ok().filter(|_| matches!(value, [b'-' | b'0'..=b'9', ..]))?;
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = format!("{whole}{fraction}");
    let trimmed = digits.trim_end_matches('0');
    let power = i128::from(exponent.parse::<i64>().ok()?) + (digits.len() - trimmed.len()) as i128
        - fraction.len() as i128;
    Some(match trimmed.trim_start_matches(['-', '0']) {
        "" => (false, String::new(), 0),
        significant => (text.starts_with('-'), significant.into(), power),
    })
}
