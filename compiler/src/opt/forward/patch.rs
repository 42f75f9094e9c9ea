//! Adds instructions to a program in place. Their kinds are left to the rebuild that must follow.

use crate::diagnostic::Span;
use crate::ir::{Constant, Id, Instruction, Kinds, Op, Region, Style, Values};

pub struct Patch<'v> {
    pub values: &'v mut Values,
    /// Of the region that is being written.
    pub body: Vec<Instruction>,
    pub span: Span,
}

impl<'v> Patch<'v> {
    pub fn new(values: &'v mut Values) -> Self {
        Self { values, body: Vec::new(), span: Span::default() }
    }

    pub fn constant(&mut self, constant: impl Into<Constant>) -> Id {
        let constant = constant.into();
        self.values.add(constant.kinds(), Some(constant))
    }

    /// New values of these kinds.
    pub fn fresh(&mut self, kinds: &[Kinds]) -> Vec<Id> {
        kinds.iter().map(|kinds| self.values.add(*kinds, None)).collect()
    }

    pub fn add(&mut self, op: Op, arguments: &[Id], results: &[Id], regions: Vec<Region>) {
        let (arguments, results) = (arguments.to_vec(), results.to_vec());
        self.body.push(Instruction { op, arguments, results, regions, span: self.span });
    }

    pub fn value(&mut self, op: Op, arguments: &[Id]) -> Id {
        let result = self.values.add(Kinds::ANY, None);
        self.add(op, arguments, &[result], Vec::new());
        result
    }

    pub fn effect(&mut self, op: Op, arguments: &[Id]) {
        self.add(op, arguments, &[], Vec::new());
    }

    pub fn print(&mut self, before: &str, values: &[Id], after: &str) {
        self.effect(Op::print(before, Style::Value, after), values);
    }

    /// Makes each of `names` stand for one of `values` from here on.
    pub fn bind(&mut self, names: &[Id], values: &[Id]) {
        for (name, value) in names.iter().zip(values) {
            self.add(Op::Assume(Kinds::ANY), &[*value], &[*name], Vec::new());
        }
    }

    pub fn region(&mut self, parameters: Vec<Id>, write: impl FnOnce(&mut Self) -> Vec<Id>) -> Region {
        let outer = std::mem::take(&mut self.body);
        let yields = write(self);
        Region { parameters, body: std::mem::replace(&mut self.body, outer), yields }
    }

    /// What `then` gives where `condition` holds, and else `otherwise`.
    pub fn when(
        &mut self,
        condition: Id,
        otherwise: &[Id],
        then: impl FnOnce(&mut Self) -> Vec<Id>,
    ) -> Vec<Id> {
        let regions = vec![self.region(Vec::new(), then), self.region(Vec::new(), |_| otherwise.to_vec())];
        let results = self.fresh(&vec![Kinds::ANY; otherwise.len()]);
        self.add(Op::If, &[condition], &results, regions);
        results
    }
}
