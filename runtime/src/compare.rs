//! Equality and order by value, whatever the representation.

use std::cmp::Ordering;

use crate::{Fault, Heap, Json, Kinds, Number, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Comparison {
    Equal,
    Less,
    LessOrEqual,
}

impl Comparison {
    pub const ALL: [Self; 3] = [Self::Equal, Self::Less, Self::LessOrEqual];

    /// Values that have no order between them are neither less nor greater.
    #[inline]
    pub fn holds<'a>(self, heap: &'a Heap, left: Value<'a>, right: Value<'a>) -> Result<bool, Fault> {
        match self {
            Self::Equal => heap.equal(left, right),
            Self::Less => Ok(heap.order(left, right).is_some_and(Ordering::is_lt)),
            Self::LessOrEqual => Ok(heap.order(left, right).is_some_and(Ordering::is_le)),
        }
    }
}

impl Heap {
    /// Orders two numbers by value, or two strings by code point.
    #[inline]
    pub fn order<'a>(&'a self, left: Value<'a>, right: Value<'a>) -> Option<Ordering> {
        let (Some(left_number), Some(right_number)) = (left.number(), right.number()) else {
            return Some(self.str(left)?.cmp(self.str(right)?));
        };
        Some(left_number.compare(right_number).then_with(|| {
            match (left_number, left.spelling(), right.spelling()) {
                (Number::Float(_), Some(left), Some(right)) => order_long_integers(left, right),
                _ => Ordering::Equal,
            }
        }))
    }

    /// Deep equality: numbers by value, members in any order.
    pub fn equal<'a>(&'a self, left: Value<'a>, right: Value<'a>) -> Result<bool, Fault> {
        let same_kind = |kinds| left.is(kinds) && right.is(kinds);
        if same_kind(Kinds::NUMBER | Kinds::STRING) {
            return Ok(self.order(left, right) == Some(Ordering::Equal));
        }
        if !same_kind(Kinds::ARRAY) && !same_kind(Kinds::OBJECT) {
            return Ok([Kinds::ABSENT, Kinds::NULL, Kinds::FALSE, Kinds::TRUE].into_iter().any(same_kind));
        }
        let right = self.expanded(right);
        self.descend(|| {
            self.charge(right.length())?;
            let differs = |result: &Result<bool, Fault>| !matches!(result, Ok(true));
            let difference = match (self.view(left), self.view(right)) {
                (Json::Array(ours), Json::Array(theirs)) if ours.len() == theirs.len() => {
                    ours.iter().zip(theirs).map(|(ours, theirs)| self.equal(*ours, *theirs)).find(differs)
                }
                (Json::Object(ours), Json::Object(theirs)) if ours.len() == theirs.len() => {
                    ours.iter().map(|ours| self.equal(ours.value, self.member(right, ours.key))).find(differs)
                }
                _ => Some(Ok(false)),
            };
            difference.unwrap_or(Ok(true))
        })
    }
}

/// Tells apart integers beyond 64 bits that round to the same double.
fn order_long_integers(left: &str, right: &str) -> Ordering {
    if [left, right].iter().any(|text| text.contains(['.', 'e', 'E'])) {
        return Ordering::Equal;
    }
    let magnitude = (left.len(), left).cmp(&(right.len(), right));
    if left.starts_with('-') { magnitude.reverse() } else { magnitude }
}
