//! Lowers each language to the IR. All the steps of a chain become one program.
//!
//! A step takes a sealed value and gives a sealed value; neither is absent.

#![forbid(unsafe_code)]

use std::sync::Arc;

use crate::diagnostic::{Problem, Source, SourceId};
use crate::ir::{Builder, Control, Id};
use crate::{Language, Spec};

/// What the front ends of one compilation share.
pub(crate) struct Session {
    pub ir: Builder,
    pub sources: Vec<Arc<Source>>,
    pub warnings: Vec<Problem>,
}

impl Control for Session {
    fn ir(&mut self) -> &mut Builder {
        &mut self.ir
    }
}

impl Session {
    pub fn new() -> Self {
        Self { ir: Builder::new(), sources: Vec::new(), warnings: Vec::new() }
    }

    pub fn add_source(&mut self, name: &str, text: &Arc<str>) -> SourceId {
        self.sources.push(Arc::new(Source { name: name.into(), text: Arc::clone(text) }));
        SourceId(self.sources.len() as u32 - 1)
    }

    pub fn lower_chain(&mut self, specs: &[Spec]) -> Result<(), Problem> {
        let result = specs.iter().try_fold(Id::INPUT, |input, spec| self.lower_step(spec, input))?;
        self.ir.emit(None, result);
        Ok(())
    }

    fn lower_step(&mut self, spec: &Spec, _input: Id) -> Result<Id, Problem> {
        let source = self.add_source(&spec.name, &spec.text);
        self.ir.at(source.span(0..0));
        match spec.language {
            Language::Jolt => Err(Problem::new(source.span(0..0), "JOLT is not supported")),

            Language::JmesPath => Err(Problem::new(source.span(0..0), "JMESPath is not supported")),
        }
    }
}
