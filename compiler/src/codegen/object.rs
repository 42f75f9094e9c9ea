//! Writes programs to an object file, whose one export is a [`remold_runtime::precompiled::Object`].

use cranelift_module::{DataDescription, FuncId, Linkage, Module, default_libcall_names};
use cranelift_object::{ObjectBuilder, ObjectModule};
use remold_runtime::abi::Link;

use super::jit::target;
use super::{generate, is_large};
use crate::engine::Sites;
use crate::ir::Program;

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

pub struct ObjectWriter {
    module: ObjectModule,
    entries: Vec<FuncId>,
}

impl ObjectWriter {
    /// `first` decides how hard the code is optimized.
    pub fn new(symbol: &str, first: &Program) -> Outcome<Self> {
        let builder = ObjectBuilder::new(target(is_large(first), true)?, symbol, default_libcall_names())?;
        Ok(Self { module: ObjectModule::new(builder), entries: Vec::new() })
    }

    /// There is room for two. Gives the links, and the most stack that a run takes.
    pub fn add(&mut self, program: &Program, sites: &mut Sites) -> Outcome<(Vec<Link>, usize)> {
        let (entry, links, frame_bytes) = generate(&mut self.module, program, sites, None)?;
        self.entries.push(entry);
        Ok((links, frame_bytes))
    }

    pub fn finish(self, symbol: &str, descriptor: String) -> Outcome<Vec<u8>> {
        let Self { mut module, entries } = self;
        let (mut text, mut object) = (DataDescription::new(), DataDescription::new());
        object.define([0, descriptor.len() as u64, 0, 0].map(u64::to_ne_bytes).concat().into());
        object.set_align(8);
        text.define(descriptor.into_bytes().into());
        let text_id = module.declare_anonymous_data(false, false)?;
        module.define_data(text_id, &text)?;

        let address = module.declare_data_in_data(text_id, &mut object);
        object.write_data_addr(0, address, 0);
        for (offset, entry) in [16, 24].into_iter().zip(entries) {
            let address = module.declare_func_in_data(entry, &mut object);
            object.write_function_addr(offset, address);
        }
        let object_id = module.declare_data(symbol, Linkage::Export, false, false)?;
        module.define_data(object_id, &object)?;
        Ok(module.finish().emit()?)
    }
}
