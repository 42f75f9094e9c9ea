//! The state that one thread needs to run programs, reused from record to record.

use std::mem;
use std::ops::Range;

use crate::scan::{Scanned, Scanner, SyntaxError};
use crate::writer::{Bookmark, Writer};
use crate::{Document, Fault, FaultKind, Heap, Limits, Tag, Value, memory};

/// How a program ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Status(pub u32);

impl Status {
    pub const DONE: Self = Self(0);
    /// An assumption of a fused program does not hold for this record.
    pub const GUARD_FAILED: Self = Self(1);

    /// Failure at the program's numbered source position.
    pub const fn failed_at(site: u32) -> Self {
        Self(site + 2)
    }
}

/// Why a program produced no output for a record.
#[derive(Debug)]
pub enum Failure {
    Guard,
    Fault { fault: Fault, site: u32 },
}

pub struct Machine {
    scanner: Scanner,
    pub(crate) state: Box<State>,
}

/// What a running program sees.
#[repr(C)]
pub struct State {
    pub(crate) heap: Heap,
    pub(crate) writer: Writer,
    pub(crate) input: Value<'static>,
    pub(crate) context: Value<'static>,
    pub(crate) outputs: Vec<u32>,
    /// Where generated code keeps the address of its table.
    pub(crate) table: usize,
}

// SAFETY: the pointers lead into memory that the machine owns, or borrows only while a `Loaded` lives.
unsafe impl Send for Machine {}

impl Machine {
    pub fn new(limits: Limits) -> Self {
        let state = State {
            heap: Heap::new(limits),
            writer: Writer::detached(),
            input: Value::ABSENT,
            context: Value::ABSENT,
            outputs: Vec::new(),
            table: 0,
        };
        Self { scanner: Scanner::default(), state: Box::new(state) }
    }

    pub fn limits(&self) -> Limits {
        self.state.heap.limits
    }

    /// Stops the clock and restarts randomness, so that runs can be compared.
    pub fn make_repeatable(&mut self, epoch_milliseconds: i64, seed: u64) {
        self.state.heap.fixed_clock = Some(epoch_milliseconds);
        self.state.heap.random.get_mut().seed(seed);
    }

    /// Validates and indexes `bytes[record]`. It is not copied if [`PADDING`](crate::PADDING) bytes follow it.
    #[inline(always)]
    pub fn load<'a>(&'a mut self, bytes: &'a [u8], record: Range<usize>) -> Result<Loaded<'a>, SyntaxError> {
        let scanned = self.scanner.scan(bytes, record, self.state.heap.limits.record_bytes)?;
        Ok(Loaded { scanned, state: &mut self.state })
    }

    /// The output that each document of the last run went to, if the program has several.
    pub fn outputs(&self) -> &[u32] {
        &self.state.outputs
    }
}

/// A scanned record, on which any number of programs can run.
pub struct Loaded<'a> {
    scanned: Scanned<'a>,
    state: &'a mut State,
}

impl Loaded<'_> {
    /// The same record, for another machine to run on.
    #[inline]
    pub fn on<'a>(&'a self, machine: &'a mut Machine) -> Loaded<'a> {
        Loaded { scanned: self.scanned, state: &mut machine.state }
    }

    /// Appends the program's documents to `out`, each with a newline. On failure `out` is as it was.
    #[inline(always)]
    pub fn run(
        &mut self,
        context: Option<&Document>,
        out: &mut Vec<u8>,
        program: impl FnOnce(&mut State) -> Status,
    ) -> Result<(), Failure> {
        let state = &mut *self.state;
        state.heap.reset();
        state.heap.text = self.scanned.text().as_ptr();
        state.heap.text_length = self.scanned.text().len();
        state.heap.tokens = self.scanned.tokens();
        state.heap.walkable_object =
            if self.scanned.has_escaped_keys() { u64::MAX } else { Tag::SpelledObject as u64 };
        // SAFETY: the state is reachable only by `program`, while the record is borrowed.
        state.input = unsafe { self.scanned.root_in(state.heap.text) };
        state.writer.attach(out, state.heap.limits.memory_bytes);
        let result = state.run(context, program);
        state.writer.detach(out);
        result
    }
}

impl State {
    #[inline(always)]
    pub(crate) fn run(
        &mut self,
        context: Option<&Document>,
        program: impl FnOnce(&mut State) -> Status,
    ) -> Result<(), Failure> {
        let context = context.map_or(Value::ABSENT, Document::root);
        // SAFETY: only `program` reads it, while the context is borrowed.
        self.context = unsafe { mem::transmute::<Value<'_>, Value<'static>>(context) };
        self.outputs.clear();
        let status = memory::catch(|| program(self)).map_err(|shortage| self.abandon_for(shortage))?;
        if status == Status::DONE && self.heap.fuel.get() >= 0 { Ok(()) } else { Err(self.abandon(status)) }
    }

    #[cold]
    pub(crate) fn abandon_for(&mut self, shortage: memory::Shortage) -> Failure {
        self.heap.run_short(shortage);
        self.abandon(Status::failed_at(0))
    }

    #[cold]
    fn abandon(&mut self, status: Status) -> Failure {
        self.writer.rewind();
        self.outputs.clear();
        // Texts can take more memory than the containers that they stand for.
        if self.heap.has_made_text.get() && self.heap.is_short_of_memory() {
            self.heap.fault.set(None);
            self.heap.reset();
            return Failure::Guard;
        }
        if self.heap.shortage.get().is_some() {
            self.heap.fault.set(Some(self.heap.exhausted()));
            self.heap.reset();
        } else if status == Status::GUARD_FAILED {
            return Failure::Guard;
        }
        // Generated code checks fuel and depth inline, and leaves the wording to us.
        let fault = self.heap.fault.take().unwrap_or_else(|| match self.heap.fuel.get() {
            ..0 => self.heap.exhausted(),
            _ if self.heap.depth.get() >= Limits::DEPTH => Heap::too_deep(),
            _ => Fault::new(
                FaultKind::Internal,
                "the program failed without a reason, which is a bug in remold",
            ),
        });
        Failure::Fault { fault, site: status.0.saturating_sub(2) }
    }

    /// The parts that an interpreter works with.
    pub fn split(&mut self) -> Environment<'_> {
        let Self { heap, writer, input, context, outputs, .. } = self;
        Environment { heap, input: *input, context: *context, writer, outputs }
    }
}

pub struct Environment<'a> {
    pub heap: &'a Heap,
    pub input: Value<'a>,
    /// Absent if the caller gave none.
    pub context: Value<'a>,
    writer: &'a mut Writer,
    outputs: &'a mut Vec<u32>,
}

impl<'a> Environment<'a> {
    #[inline]
    pub fn print_text(&mut self, text: &str) -> Result<(), Fault> {
        self.writer.text(self.heap, text)
    }

    #[inline]
    pub fn print(&mut self, value: Value<'a>) -> Result<(), Fault> {
        self.writer.value(self.heap, value)
    }

    /// Prints a string without its quotes, and nothing for any other value.
    pub fn print_content(&mut self, value: Value<'a>) -> Result<(), Fault> {
        self.writer.content(self.heap, value)
    }

    /// Diverts what is printed from here on.
    pub fn open_text(&mut self) -> Bookmark {
        self.writer.open_text(self.heap)
    }

    /// Gives what was diverted.
    ///
    /// # Safety
    /// `outer` must be from the latest text that is still open, and `tag` spelled. Nothing may look into the result.
    pub unsafe fn close_text(&mut self, outer: Bookmark, tag: Tag) -> Value<'a> {
        // SAFETY: the caller's promise.
        unsafe { self.writer.close_text(outer, tag) }
    }

    /// Takes back the comma after a container's last entry, if there was one.
    #[inline]
    pub fn trim_comma(&mut self) {
        self.writer.trim_comma();
    }

    pub fn route(&mut self, output: u32) {
        match self.outputs.try_reserve(1) {
            Ok(()) => self.outputs.push(output),
            Err(_) => _ = self.heap.run_short(memory::Shortage::System),
        }
    }

    pub fn fail(&self, fault: Fault, site: u32) -> Status {
        self.heap.fault.set(Some(fault));
        Status::failed_at(site)
    }
}
