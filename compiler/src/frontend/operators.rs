//! Comparisons, and the treatment of a missing value as null, which the languages with expressions share.

use crate::diagnostic::Problem;
use crate::ir::{Builder, Comparison, Id, Kinds};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparator {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

impl Comparator {
    /// The one that `text` starts with, and its length.
    pub fn at_start_of(text: &str) -> Option<(Self, usize)> {
        let spellings = [
            ("==", Self::Equal),
            ("!=", Self::NotEqual),
            ("<=", Self::LessOrEqual),
            (">=", Self::GreaterOrEqual),
            ("<", Self::Less),
            (">", Self::Greater),
        ];
        let (spelling, comparator) =
            spellings.into_iter().find(|(spelling, _)| text.starts_with(spelling))?;
        Some((comparator, spelling.len()))
    }

    /// Equality is alike in every language. `order` lowers `<` or `<=`, which are not.
    pub fn lower(
        self,
        ir: &mut Builder,
        [left, right]: [Id; 2],
        order: impl FnOnce(&mut Builder, Comparison, Id, Id) -> Result<Id, Problem>,
    ) -> Result<Id, Problem> {
        match self {
            Self::Equal => Ok(ir.equal_as_json(left, right)),
            Self::NotEqual => {
                let equal = ir.equal_as_json(left, right);
                Ok(ir.not(equal))
            }
            Self::Less => order(ir, Comparison::Less, left, right),
            Self::LessOrEqual => order(ir, Comparison::LessOrEqual, left, right),
            Self::Greater => order(ir, Comparison::Less, right, left),
            Self::GreaterOrEqual => order(ir, Comparison::LessOrEqual, right, left),
        }
    }
}

impl Builder {
    /// As [`Builder::keep`], with no op where the kinds decide. So a constant stays one, and can be a pattern.
    pub(super) fn keep_or(&mut self, value: Id, kinds: Kinds, fallback: Id) -> Id {
        match self.kinds(value) {
            known if known.within(kinds) => value,
            known if !known.overlaps(kinds) => fallback,
            _ => self.keep(value, kinds, fallback),
        }
    }

    pub(super) fn or_null(&mut self, value: Id) -> Id {
        if self.kinds(value).overlaps(Kinds::ABSENT) {
            self.keep_or(value, Kinds::PRESENT, Id::NULL)
        } else {
            value
        }
    }

    /// Deep equality, in which absent is null.
    pub(super) fn equal_as_json(&mut self, left: Id, right: Id) -> Id {
        let may_be_null = |side| self.kinds(side).overlaps(Kinds::NULLISH);
        let (left, right) = match (left, right) {
            (Id::NULL, other) | (other, Id::NULL) => return self.is(other, Kinds::NULLISH),
            _ if may_be_null(left) && may_be_null(right) => (self.or_null(left), self.or_null(right)),
            sides => sides,
        };
        self.compare(Comparison::Equal, left, right)
    }
}
