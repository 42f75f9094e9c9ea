//! Running on a value that the caller builds, and taking the results as values: no JSON text on either side.
//!
//! The caller can *mark* the strings and containers that it builds with a number, to know them again in a result. A
//! string keeps the number as its place, and a container in the slot after its last entry. Any other value has
//! arbitrary bits there, so the caller must check that the value is the very one that it marked.

use std::mem;

use crate::object::Built;
use crate::wide::word_at;
use crate::{Document, Failure, Heap, Kinds, Machine, Member, State, Status, Tag, Value, memory};

/// The documents of one record, each with its output if the program has several.
pub type Delivery<'a> = [(Value<'a>, Option<u32>)];

const TEXT: Kinds = Kinds::of(&[Tag::String, Tag::SpelledNumber]);

impl Machine {
    /// Runs `program` on the sealed value that `build` gives, if it gives one, and shows `take` what was delivered.
    /// The value may use parts of `parts`.
    #[inline]
    pub fn run_on_value<S, T>(
        &mut self,
        context: Option<&Document>,
        parts: &Document,
        caller: &mut S,
        build: impl for<'a> FnOnce(&mut S, &'a Heap, Value<'a>) -> Result<Value<'a>, T>,
        program: impl FnOnce(&mut State) -> Status,
        take: impl for<'a> FnOnce(&mut S, &'a Heap, &Delivery<'a>) -> T,
    ) -> Result<T, Failure> {
        let state = &mut *self.state;
        state.heap.reset();
        state.heap.text_length = 0;
        state.heap.delivered.get_mut().clear();
        let input = match memory::catch(|| build(caller, &state.heap, parts.root())) {
            Ok(Ok(input)) => input,
            Ok(Err(outcome)) => return Ok(outcome),
            Err(shortage) => return Err(state.abandon_for(shortage)),
        };
        assert!(input.is(Kinds::PRESENT & Kinds::SEALED));
        // SAFETY: the heap is not reset again before the value's last use.
        state.input = unsafe { mem::transmute::<Value<'_>, Value<'static>>(input) };
        state.run(context, program)?;
        let delivered = state.heap.delivered.borrow();
        state.outputs.extend(delivered.iter().filter_map(|(_, output)| *output));
        let taken = memory::catch(|| take(caller, &state.heap, &delivered));
        drop(delivered);
        taken.map_err(|shortage| state.abandon_for(shortage))
    }
}

impl Heap {
    pub(crate) fn deliver<'a>(&'a self, document: Value<'a>, output: Option<u32>) {
        // Counts the entry against the memory budget.
        self.allocate::<Value>(2);
        // SAFETY: the list is cleared together with the arena, before it is next read.
        let document = unsafe { mem::transmute::<Value<'a>, Value<'static>>(document) };
        memory::granted(self.delivered.borrow_mut().try_reserve(1));
        self.delivered.borrow_mut().push((document, output));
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
