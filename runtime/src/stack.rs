//! Runs deep recursion on a stack of our own, so that the size of the caller's does not matter.
//!
//! A thread maps one on first need and keeps it; only the pages that are touched take memory. A switch costs about
//! as much as a few calls, so nothing here asks how much of the caller's stack is left. The application's own code is
//! called back on its own stack, since virtual machines check where they run.

use std::cell::Cell;
use std::ops::Deref;
use std::ptr::NonNull;

use corosensei::stack::DefaultStack;
use corosensei::{Coroutine, Yielder};

use crate::Heap;
use crate::memory::{self, Shortage};

/// Room for the deepest spec, pattern and value that the limits allow.
const STACK_BYTES: usize = if cfg!(debug_assertions) { 32 << 20 } else { 16 << 20 };
/// What a program's own frames may take of the caller's stack.
const BORROWED_BYTES: usize = 32 << 10;
/// How many levels of a value are visited on the caller's stack.
const BORROWED_LEVELS: usize = 16;

type Link = Option<NonNull<Yielder<(), ()>>>;

thread_local! {
    /// With its size.
    static SPARE: Cell<Option<(DefaultStack, usize)>> = const { Cell::new(None) };
    /// The way back to the caller's stack, while we are on ours.
    static CALLER: Cell<Link> = const { Cell::new(None) };
}

/// Runs `work`, which may recurse as deeply as the limits allow. Unwinds with a [`Shortage`] if there is no memory for that.
#[inline]
pub fn deep<T>(work: impl FnOnce() -> T) -> T {
    if CALLER.get().is_some() { work() } else { switch(0, work) }
}

/// Runs one `level` of a recursion over values.
#[inline(always)]
pub fn at_level<T>(level: usize, work: impl FnOnce() -> T) -> T {
    if level < BORROWED_LEVELS || CALLER.get().is_some() { work() } else { switch(0, work) }
}

/// Runs a program whose own frames take up to `bytes`.
#[inline(always)]
pub fn with_frames<T>(bytes: usize, program: impl FnOnce() -> T) -> T {
    if bytes <= BORROWED_BYTES { program() } else { switch(bytes, program) }
}

/// Runs the application's code.
#[inline(never)]
pub fn call_back<T>(callback: impl FnOnce() -> T) -> T {
    struct SameThread<F>(F);
    // SAFETY: our coroutines never suspend, so their parent's stack is that of the thread they run on.
    unsafe impl<F> Send for SameThread<F> {}

    let Some(caller) = CALLER.get() else { return callback() };
    let _outside = Linked::to(None);
    let callback = SameThread(callback);
    // SAFETY: the link is set only while its coroutine is the one that runs, so the yielder is alive and ours.
    unsafe { caller.as_ref() }.on_parent_stack(move || { callback }.0())
}

impl Heap {
    /// Like [`call_back`], for a recursion through [`Heap::descend`] that began on the caller's stack.
    #[inline(always)]
    pub fn call_back<T>(&self, callback: impl FnOnce() -> T) -> T {
        if self.depth.get() <= BORROWED_LEVELS { callback() } else { call_back(callback) }
    }
}

#[cold]
#[inline(never)]
fn switch<T>(extra_bytes: usize, work: impl FnOnce() -> T) -> T {
    let (mut work, mut result) = (Some(work), None);
    run_on_spare(STACK_BYTES + extra_bytes, &mut || result = work.take().map(|work| work()));
    result.expect("the work has run")
}

fn run_on_spare(bytes: usize, work: &mut dyn FnMut()) {
    // A thread that is ending may have lost its spare already.
    let spare = SPARE.try_with(Cell::take).ok().flatten().filter(|(_, size)| *size >= bytes);
    let (mut stack, size) = spare
        .unwrap_or_else(|| (DefaultStack::new(bytes).unwrap_or_else(|_| Shortage::System.unwind()), bytes));
    let body = |yielder: &Yielder<(), ()>, ()| {
        let _inside = Linked::to(Some(yielder.into()));
        work();
    };
    // SAFETY: the coroutine never suspends, so it ends within this statement, while all that it borrows is alive.
    unsafe { Coroutine::with_stack_unchecked(&mut stack, body) }.resume(());
    _ = SPARE.try_with(|spare| spare.set(Some((stack, size))));
}

/// Restores the earlier link when it is dropped.
struct Linked(Link);

impl Linked {
    fn to(link: Link) -> Self {
        Self(CALLER.replace(link))
    }
}

impl Drop for Linked {
    fn drop(&mut self) {
        CALLER.set(self.0);
    }
}

/// Holds a value whose parts nest so deeply that dropping it needs our stack.
pub struct Deep<T>(Option<T>);

impl<T> Deep<T> {
    pub fn new(value: T) -> Self {
        Self(Some(value))
    }
}

impl<T> Deref for Deep<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        self.0.as_ref().expect("only dropping takes the value")
    }
}

impl<T> Drop for Deep<T> {
    fn drop(&mut self) {
        // Without memory for a stack, the caller's has to do.
        _ = memory::catch(|| deep(|| self.0 = None));
    }
}
