//! Branches and loops as closures, for any type that holds a [`Builder`].

use super::{Builder, Id, Kinds, Name, Op};
use crate::diagnostic::Problem;

/// After an error the builder is unusable: compilation stops at the first.
pub trait Control: Sized {
    fn ir(&mut self) -> &mut Builder;

    /// Both sides give the same number of values.
    fn branch(
        &mut self,
        condition: Id,
        then: impl FnOnce(&mut Self) -> Result<Vec<Id>, Problem>,
        otherwise: impl FnOnce(&mut Self) -> Result<Vec<Id>, Problem>,
    ) -> Result<Vec<Id>, Problem> {
        self.ir().open_branch(condition, true);
        let yields = then(self)?;
        let then = self.ir().close(&yields);
        self.ir().open_branch(condition, false);
        let yields = otherwise(self)?;
        let otherwise = self.ir().close(&yields);
        Ok(self.ir().choose(Op::If, condition, vec![then, otherwise]))
    }

    fn if_else(
        &mut self,
        condition: Id,
        then: impl FnOnce(&mut Self) -> Result<Id, Problem>,
        otherwise: impl FnOnce(&mut Self) -> Result<Id, Problem>,
    ) -> Result<Id, Problem> {
        Ok(self.branch(condition, |this| Ok(vec![then(this)?]), |this| Ok(vec![otherwise(this)?]))?[0])
    }

    /// `case` gets the position of the name that `subject` equals, or `None` for any other value.
    fn switch(
        &mut self,
        subject: Id,
        names: &[Name],
        mut case: impl FnMut(&mut Self, Option<usize>) -> Result<Vec<Id>, Problem>,
    ) -> Result<Vec<Id>, Problem> {
        let mut regions = Vec::new();
        for position in (0..names.len()).map(Some).chain([None]) {
            self.ir().open_case();
            let yields = case(self, position)?;
            regions.push(self.ir().close(&yields));
        }
        Ok(self.ir().choose(Op::Switch(names.into()), subject, regions))
    }

    /// `body` gets the key, the value and the carried values, and gives the next carried values.
    fn for_each(
        &mut self,
        source: Id,
        initial: &[Id],
        body: impl FnOnce(&mut Self, Id, Id, &[Id]) -> Result<Vec<Id>, Problem>,
    ) -> Result<Vec<Id>, Problem> {
        let parameters = self.ir().open_loop(source, &vec![Kinds::ANY; initial.len()]);
        let yields = body(self, parameters[0], parameters[1], &parameters[2..])?;
        let body = self.ir().close(&yields);
        Ok(self.ir().repeat(source, initial, body))
    }

    /// `body` gets the key and the value, and gives the new value, or absent to drop the entry.
    fn map(
        &mut self,
        source: Id,
        body: impl FnOnce(&mut Self, Id, Id) -> Result<Id, Problem>,
    ) -> Result<Id, Problem> {
        let parameters = self.ir().open_loop(source, &[]);
        let value = body(self, parameters[0], parameters[1])?;
        let body = self.ir().close(&[value]);
        Ok(self.ir().collect(source, body))
    }
}

impl Control for Builder {
    fn ir(&mut self) -> &mut Builder {
        self
    }
}
