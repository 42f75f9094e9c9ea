//! A program made ready to run, by either back end.

use foldhash::HashMap;
use remold_runtime::{State, Status, memory};

use crate::codegen::MachineCode;
use crate::diagnostic::Span;
use crate::interp::{Interpreter, Registers};
use crate::ir::{Op, Program};

/// What generating code takes at worst, for each value of a program.
const BYTES_PER_NATIVE_VALUE: usize = 8 << 10;
const MOST_NATIVE_VALUES: usize = 200_000;
/// Register allocation takes time quadratic in the number of loops.
const MOST_NATIVE_LOOPS: usize = 1_000;

/// What runs a transform. Results never depend on it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Engine {
    /// Machine code, generated when the spec is compiled.
    #[default]
    Native,
    /// Compiles sooner and runs slower.
    Interpreter,
}

/// Numbers the source positions at which a program can fail.
#[derive(Default)]
pub(crate) struct Sites {
    pub spans: Vec<Span>,
    numbers: HashMap<Span, u32>,
}

impl Sites {
    pub fn number(&mut self, span: Span) -> u32 {
        *self.numbers.entry(span).or_insert_with(|| {
            self.spans.push(span);
            self.spans.len() as u32 - 1
        })
    }
}

pub(crate) struct Executable {
    code: Code,
    sites: Vec<Span>,
}

enum Code {
    Native(MachineCode),
    Interpreted(Interpreter),
}

impl Executable {
    /// Interprets where native code cannot be had: on an unknown processor, without executable memory, or for a huge
    /// program.
    pub fn new(program: &Program, engine: Engine) -> Self {
        let mut sites = Sites::default();
        let (size, mut loops) = (program.values.count(), 0);
        program.visit(|instruction| loops += usize::from(instruction.op == Op::ForEach));
        let fits = size <= MOST_NATIVE_VALUES
            && loops <= MOST_NATIVE_LOOPS
            && (size < 2_000 || memory::is_available(size * BYTES_PER_NATIVE_VALUE));
        let native =
            (engine == Engine::Native && fits).then(|| MachineCode::new(program, &mut sites).ok()).flatten();
        let code =
            native.map_or_else(|| Code::Interpreted(Interpreter::new(program, &mut sites)), Code::Native);
        Self { code, sites: sites.spans }
    }

    pub fn engine(&self) -> Engine {
        if matches!(self.code, Code::Native(_)) { Engine::Native } else { Engine::Interpreter }
    }

    /// `registers` must be used with no other executable.
    #[inline]
    pub fn run(&self, state: &mut State, registers: &mut Registers) -> Status {
        match &self.code {
            Code::Native(code) => code.run(state),
            Code::Interpreted(interpreter) => interpreter.run(state, registers),
        }
    }

    pub fn span(&self, site: u32) -> Span {
        self.sites.get(site as usize).copied().unwrap_or_default()
    }
}
