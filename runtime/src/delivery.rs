//! Running on a value that the caller builds, and taking the results as values: no JSON text on either side.
//!
//! The caller can *mark* the strings and containers that it builds with a number, to know them again in a result. A
//! string keeps the number as its place, and a container in the slot after its last entry. Any other value has
//! arbitrary bits there, so the caller must check that the value is the very one that it marked.

use std::mem;

use crate::object::Built;
use crate::wide::word_at;
use crate::{
    Document, Environment, Failure, Fault, Heap, Kinds, Machine, Member, State, Status, Tag, Value, memory,
};

const TEXT: Kinds = Kinds::of(&[Tag::String, Tag::SpelledNumber]);

impl Machine {
    /// Runs `program` on the sealed value that `build` gives, which may use parts of `parts`, and shows `take` each
    /// document that was delivered. Either ends the run by giving nothing.
    #[inline]
    pub fn run_on_value<S>(
        &mut self,
        context: Option<&Document>,
        parts: &Document,
        caller: &mut S,
        build: impl for<'a> FnOnce(&mut S, &'a Heap, Value<'a>) -> Option<Value<'a>>,
        program: impl FnOnce(&mut State) -> Status,
        mut take: impl for<'a> FnMut(&mut S, &'a Heap, Value<'a>) -> Option<()>,
    ) -> Result<(), Failure> {
        let state = &mut *self.state;
        state.heap.reset();
        state.heap.text_length = 0;
        state.heap.delivered.get_mut().clear();
        let input = match memory::catch(|| build(caller, &state.heap, parts.root())) {
            Ok(Some(input)) => input,
            Ok(None) => return Ok(()),
            Err(shortage) => return Err(state.abandon_for(shortage)),
        };
        assert!(input.is(Kinds::PRESENT & Kinds::SEALED));
        // SAFETY: the heap is not reset again before the value's last use.
        state.input = unsafe { mem::transmute::<Value<'_>, Value<'static>>(input) };
        state.run(context, program)?;
        let taken = memory::catch(|| {
            state.heap.delivered.borrow().iter().try_for_each(|(document, output)| {
                state.outputs.extend(*output);
                take(caller, &state.heap, *document)
            });
        });
        taken.map_err(|shortage| state.abandon_for(shortage))
    }
}

impl<'a> Environment<'a> {
    /// Prints a document if the record is text, and delivers it if that is a value.
    pub fn emit(&mut self, document: Value<'a>, output: Option<u32>) -> Result<(), Fault> {
        let heap = self.heap;
        if heap.text_length > 0 {
            output.into_iter().for_each(|output| self.route(output));
            return self.print(document).and_then(|()| self.print_text("\n"));
        }
        // SAFETY: sealing a copy changes no draft.
        unsafe { heap.seal(document, true) }.map(|document| heap.deliver(document, output))
    }
}

impl Heap {
    #[inline]
    pub(crate) fn deliver<'a>(&'a self, document: Value<'a>, output: Option<u32>) {
        // Counts the entry against the memory budget.
        self.allocate::<Value>(2);
        // SAFETY: the list is cleared together with the arena, before it is next read.
        let document = unsafe { mem::transmute::<Value<'a>, Value<'static>>(document) };
        let mut delivered = self.delivered.borrow_mut();
        memory::granted(delivered.try_reserve(1));
        delivered.push((document, output));
    }
}

impl Value<'_> {
    /// The same value with a mark, if it is a plain string, a spelled number or a container with room to spare.
    #[inline]
    pub fn marked(self, mark: usize) -> Option<Self> {
        if self.is(TEXT) && mark < Value::PLACES {
            // SAFETY: such text has no use for its place.
            return Some(unsafe { Value::pointing(self.tag(), self.pointer::<u8>(), self.length(), mark) });
        }
        let slot = self.slot_after_entries().filter(|_| self.length() < self.place())?;
        // SAFETY: the slot is within the capacity, and a sealed container never uses it.
        unsafe { slot.cast::<u64>().write((mark as u64).to_le()) };
        Some(self)
    }

    /// The mark, if this value was given one.
    #[inline]
    pub fn possible_mark(self) -> Option<usize> {
        if self.is(TEXT) {
            return Some(self.place());
        }
        // SAFETY: the arena is initialised and padded.
        self.slot_after_entries().map(|slot| unsafe { word_at(slot) } as usize)
    }

    #[inline]
    fn slot_after_entries(self) -> Option<*mut u8> {
        let entry = if Built::of(self).is_some() { size_of::<Member>() } else { size_of::<Value>() };
        self.is(const { Kinds::of(&[Tag::Array, Tag::Object]) })
            .then(|| self.pointer::<u8>().wrapping_add(self.length() * entry))
    }
}
