//! Running out of memory, as the error of one record rather than the end of the process.
//!
//! Values are made in hundreds of places that cannot fail. So a shortage unwinds, without a panic message, to the
//! nearest [`catch`]: there is one around each builtin, each run and each compilation. Generated code is never unwound.

use std::any::Any;
use std::hint::black_box;
use std::panic::{self, AssertUnwindSafe};

use crate::{Fault, Heap};

/// What every error says when an allocation fails.
pub const REFUSED: &str =
    "the system refuses more memory; its limit, such as `ulimit -v`, is lower than remold's";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shortage {
    /// The record is past its memory limit, or the program past its size.
    Budget,
    System,
}

impl Shortage {
    #[cold]
    pub fn unwind(self) -> ! {
        panic::resume_unwind(Box::new(self))
    }

    /// The shortage behind an unwinding, unless that is a panic.
    pub(crate) fn of(payload: &(dyn Any + Send)) -> Option<Self> {
        payload.downcast_ref().copied()
    }
}

#[inline(always)]
pub fn catch<T>(work: impl FnOnce() -> T) -> Result<T, Shortage> {
    panic::catch_unwind(AssertUnwindSafe(work))
        .map_err(|payload| Shortage::of(&*payload).unwrap_or_else(|| panic::resume_unwind(payload)))
}

/// Unwinds unless a `try_reserve` succeeded.
#[inline]
pub(crate) fn granted<E>(reserved: Result<(), E>) {
    reserved.unwrap_or_else(|_| Shortage::System.unwind());
}

/// Whether the system has `bytes` to spare, for code that cannot be told to allocate carefully. It is not asked for a
/// small amount.
#[inline]
pub fn is_available(bytes: usize) -> bool {
    bytes < 1 << 20 || black_box(&mut Vec::<u8>::new()).try_reserve_exact(bytes).is_ok()
}

/// Unwinds unless `bytes` are [available](is_available).
#[inline]
pub fn require(bytes: usize) {
    if !is_available(bytes) {
        Shortage::System.unwind();
    }
}

impl Heap {
    /// Like [`catch`]. The record fails, even if the fault is dropped.
    #[inline(always)]
    pub(crate) fn catching<T>(&self, work: impl FnOnce() -> T) -> Result<T, Fault> {
        catch(work).map_err(|shortage| self.run_short(shortage))
    }

    /// Dooms the record, and says why.
    #[cold]
    pub(crate) fn run_short(&self, shortage: Shortage) -> Fault {
        self.shortage.set(Some(shortage));
        self.fuel.set(-1);
        self.exhausted()
    }
}
