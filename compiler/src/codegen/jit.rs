//! Owns executable memory. No function pointer leaves this module.

use std::mem::ManuallyDrop;
use std::sync::LazyLock;

use cranelift_codegen::Context;
use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_codegen::settings::{self, Configurable};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::ModuleError;
use remold_runtime::abi::{Entry, Table};
use remold_runtime::{State, Status, stack};

use super::{generate, is_large};
use crate::engine::Sites;
use crate::ir::Program;

pub struct MachineCode {
    entry: Entry,
    table: Table,
    frame_bytes: usize,
    _memory: Memory,
}

/// Frees the code on drop, which a bare `JITModule` does not.
struct Memory(ManuallyDrop<Box<JITModule>>);

// SAFETY: once the code is finalized, the module is only ever dropped.
unsafe impl Sync for Memory {}

impl Drop for Memory {
    fn drop(&mut self) {
        // SAFETY: the code runs only through a borrow of its owner, and the module is not used again.
        unsafe { ManuallyDrop::take(&mut self.0).free_memory() }
    }
}

impl Memory {
    fn new(program: &Program) -> Result<Self, String> {
        static TARGETS: [LazyLock<Result<OwnedTargetIsa, String>>; 2] =
            [LazyLock::new(|| target(false, false)), LazyLock::new(|| target(true, false))];
        let target = TARGETS[usize::from(is_large(program))].clone()?;
        Ok(Self(ManuallyDrop::new(Box::new(JITModule::new(JITBuilder::with_isa(
            target,
            cranelift_module::default_libcall_names(),
        ))))))
    }
}

/// A `portable` one is for an object file: position-independent, and without this processor's optional features.
pub(super) fn target(large: bool, portable: bool) -> Result<OwnedTargetIsa, String> {
    // Helpers take and return a value in two registers, as the System V and AArch64 conventions have it.
    if !cfg!(all(unix, any(target_arch = "x86_64", target_arch = "aarch64"))) {
        return Err("there is no code generator for this platform".into());
    }
    let mut flags = settings::builder();
    for (name, value) in [
        ("opt_level", if large { "none" } else { "speed" }),
        ("regalloc_algorithm", if large { "single_pass" } else { "backtracking" }),
        ("enable_verifier", if cfg!(debug_assertions) { "true" } else { "false" }),
        ("enable_probestack", "true"),
        ("probestack_strategy", "inline"),
        ("enable_pinned_reg", "true"),
        ("unwind_info", "false"),
        ("is_pic", if portable { "true" } else { "false" }),
    ] {
        flags.set(name, value).expect("Cranelift has this setting");
    }
    cranelift_native::builder_with_options(!portable)?
        .finish(settings::Flags::new(flags))
        .map_err(|error| error.to_string())
}

fn describe(error: &ModuleError) -> String {
    debug_assert!(!matches!(error, ModuleError::Compilation(_)), "{error:?}");
    error.to_string()
}

impl MachineCode {
    pub fn new(program: &Program, sites: &mut Sites) -> Result<Self, String> {
        let mut memory = Memory::new(program)?;
        let (entry, links, frame_bytes) =
            generate(&mut **memory.0, program, sites, None).map_err(|error| describe(&error))?;
        memory.0.finalize_definitions().map_err(|error| describe(&error))?;
        // SAFETY: the function was declared with the entry's signature.
        let entry =
            unsafe { std::mem::transmute::<*const u8, Entry>(memory.0.get_finalized_function(entry)) };
        Ok(Self { entry, table: Table::load(links), frame_bytes, _memory: memory })
    }

    #[inline]
    pub fn run(&self, state: &mut State) -> Status {
        // SAFETY: the code is alive, and this is the table that it was generated for.
        stack::with_frames(self.frame_bytes, || unsafe { (self.entry)(state, self.table.as_ptr()) })
    }
}

/// The program as optimized Cranelift IR, or as assembly.
pub fn listing(program: &Program, assembly: bool) -> String {
    let mut text = String::new();
    let generated = Memory::new(program).and_then(|mut memory| {
        let mut show =
            |context: &Context| match context.compiled_code().and_then(|code| code.vcode.as_deref()) {
                Some(instructions) if assembly => text += instructions,
                _ => text += &context.func.display().to_string(),
            };
        generate(&mut **memory.0, program, &mut Sites::default(), Some(&mut show))
            .map_err(|error| describe(&error))
    });
    generated.map_or_else(|reason| reason + "\n", |_| text)
}
