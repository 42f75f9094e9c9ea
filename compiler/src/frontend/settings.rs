//! Reading JSON that configures something, with an error at the place of each mistake.

use super::json::{Node, Text};
use crate::diagnostic::Problem;

impl Node {
    /// `wanted` has its article: "a string".
    pub fn mismatch(&self, wanted: &str) -> Problem {
        Problem::new(self.span, format!("expected {wanted}, but found {}", self.description()))
    }

    pub fn expect_text(&self) -> Result<&Text, Problem> {
        self.as_text().ok_or_else(|| self.mismatch("a string"))
    }

    pub fn expect_elements(&self) -> Result<&[Node], Problem> {
        self.as_elements().ok_or_else(|| self.mismatch("an array"))
    }

    pub fn expect_members(&self) -> Result<&[(Text, Node)], Problem> {
        self.as_members().ok_or_else(|| self.mismatch("an object"))
    }

    /// Refuses a repeated key, which would silently undo the first. `role` is such as "a column map".
    pub fn distinct_members(&self, role: &str) -> Result<&[(Text, Node)], Problem> {
        let wrong_kind =
            || Problem::new(self.span, format!("{role} must be an object, but is {}", self.description()));
        let members = self.as_members().ok_or_else(wrong_kind)?;
        match members.iter().find(|(key, _)| key.is_repeated) {
            Some((key, _)) => Err(Problem::new(key.span, format!("{role} has `{}` twice", key.content))),
            None => Ok(members),
        }
    }

    /// The member of this name, if there is one.
    pub fn flag(&self, name: &str) -> Result<Option<bool>, Problem> {
        self.member(name).map(|node| node.as_flag().ok_or_else(|| node.mismatch("true or false"))).transpose()
    }

    /// If the member is missing, the error points at a key that misspells it, or else at the opening brace.
    pub fn required(&self, name: &str) -> Result<&Node, Problem> {
        let keys = self.expect_members()?.iter().map(|(key, _)| key);
        self.member(name).ok_or_else(|| {
            let missing = |span| Problem::new(span, format!("this object needs the key `{name}`"));
            match keys.into_iter().find(|key| strsim::osa_distance(key, name) <= name.len().div_ceil(5)) {
                Some(key) => missing(key.span).suggest(key, [name]),
                None => missing(self.opening()),
            }
        })
    }

    /// Refuses any key but these, and any that is repeated.
    pub fn allow_only(&self, known: &[&str]) -> Result<(), Problem> {
        self.expect_members()?;
        match self.distinct_members("this object")?.iter().find(|(key, _)| !known.contains(&&**key)) {
            Some((key, _)) => Err(Problem::new(key.span, format!("the key `{}` is not known here", &**key))
                .suggest(key, known.iter().copied())
                .help(format!("the keys are {}", known.join(", ")))),
            None => Ok(()),
        }
    }
}
