//! Translates the IR to machine code, through Cranelift.
//!
//! Generated code does the common case of each op inline: walking the index, matching keys, testing kinds,
//! comparing, appending and printing. It calls the op's builtin for the rest. It holds no address, never traps and
//! is never unwound: it reads its imports and constants from a table, and returns a status.

mod access;
mod build;
mod compute;
mod control;
mod divert;
mod emitter;
mod jit;
mod keys;
mod loops;
mod object;
mod operand;
mod output;
mod text;

use cranelift_codegen::Context;
use cranelift_codegen::ir::{AbiParam, types};
use cranelift_frontend::FunctionBuilderContext;
use cranelift_module::{FuncId, Module, ModuleError};
use foldhash::HashMap;
use remold_runtime::abi::Link;
use remold_runtime::builtins::core;

pub(crate) use jit::{MachineCode, listing};
pub(crate) use object::ObjectWriter;

use crate::engine::Sites;
use crate::ir::{Op, Program};
use emitter::Emitter;

/// The table that a program's code expects.
#[derive(Default)]
struct Links {
    list: Vec<Link>,
    positions: HashMap<Link, usize>,
}

impl Links {
    /// The link's offset in the table.
    fn offset(&mut self, link: Link) -> i32 {
        let position = *self.positions.entry(link).or_insert_with_key(|link| {
            self.list.push(link.clone());
            self.list.len() - 1
        });
        16 * position as i32
    }
}

/// Whether a program is so large that compile time matters more than keeping its values in registers.
fn is_large(program: &Program) -> bool {
    let mut size = 0;
    program.visit(|instruction| size += 1 + instruction.results.len());
    size > 3_000
}

/// Defines the program's functions in `module`, showing each to `inspect` once it is compiled, and returns the entry,
/// the links and the most stack that a run takes.
fn generate(
    module: &mut dyn Module,
    program: &Program,
    sites: &mut Sites,
    mut inspect: Option<&mut dyn FnMut(&Context)>,
) -> Result<(FuncId, Vec<Link>, usize), Box<ModuleError>> {
    let word = AbiParam::new(types::I64);
    let (mut entry, mut inner) = (module.make_signature(), module.make_signature());
    (entry.params, entry.returns) = (vec![word; 2], vec![AbiParam::new(types::I32)]);
    (inner.params, inner.returns) = (vec![word], vec![word; 2]);
    let signature = |position| if position == 0 { &entry } else { &inner };
    let declare = |position| module.declare_anonymous_function(signature(position)).map_err(Box::new);
    let functions: Vec<_> = (0..program.functions.len()).map(declare).collect::<Result<_, _>>()?;

    let (mut links, mut context, mut scratch) =
        (Links::default(), module.make_context(), FunctionBuilderContext::new());
    let shared = &mut emitter::Shared {
        program,
        functions: &functions,
        links: &mut links,
        sites,
        large: is_large(program),
        reads_trees: program.has(|op| *op == Op::Call(&core::DELIVER)),
    };
    let mut frames = Vec::new();
    for (position, function) in functions.iter().enumerate() {
        context.func.signature = signature(position).clone();
        context.set_disasm(inspect.is_some());
        Emitter::translate(shared, module, &mut context.func, &mut scratch, position);
        module.define_function(*function, &mut context)?;
        let layout = context.compiled_code().and_then(|code| code.buffer.frame_layout());
        // Above the frame pointer are the return address and the caller's frame pointer.
        frames.push(16 + layout.expect("a compiled function has a frame").frame_to_fp_offset as usize);
        inspect.iter_mut().for_each(|inspect| inspect(&context));
        module.clear_context(&mut context);
    }
    Ok((functions[0], links.list, crate::frames::deepest(program, &frames)))
}
