//! Runs a small record on the thread that read it, within a short budget: a change of threads costs more than most
//! records do. Running has no effects, so a record that needs more can start afresh as a job.

use std::cell::Cell;
use std::time::{Duration, Instant};

use remold::{Context, Error, FaultKind, Limits, Runner, Transform};
use thread_local::ThreadLocal;

pub const RECORD_BYTES: usize = 64 << 10;
/// About a millisecond: what a record may take of a thread that other connections are waiting for.
const STEPS: u64 = 100_000;
const MEMORY_BYTES: usize = 1 << 20;
/// Steps only approximate time. After a record that takes this long, jobs take all of its loop's for a while.
const OVERRUN: Duration = Duration::from_millis(50);
const PROBATION: Duration = Duration::from_secs(5);

pub struct Quick {
    transform: Transform,
    limits: Limits,
    loops: ThreadLocal<State>,
}

/// What one event loop keeps.
#[derive(Default)]
struct State {
    runner: Cell<Option<Box<Runner>>>,
    barred_until: Cell<Option<Instant>>,
}

impl Quick {
    pub fn new(transform: Transform, mut limits: Limits) -> Self {
        limits.steps = limits.steps.min(STEPS);
        limits.memory_bytes = limits.memory_bytes.min(MEMORY_BYTES);
        Self { transform, limits, loops: ThreadLocal::new() }
    }

    /// None if the record is for a job.
    pub fn run(&self, record: &[u8], context: Option<&Context>) -> Option<Result<Vec<u8>, Error>> {
        let (state, began) = (self.loops.get_or_default(), Instant::now());
        if state.barred_until.get() > Some(began) {
            return None;
        }
        let mut runner =
            state.runner.take().unwrap_or_else(|| self.transform.runner_within(self.limits).into());
        let mut attempt = |began: Instant| {
            let mut out = Vec::with_capacity(1000);
            let ran = runner.load(record, 0..record.len()).and_then(|mut record| match context {
                Some(context) => record.with_context(context).run(&mut out),
                None => record.run(&mut out),
            });
            (ran.map(|()| out), began.elapsed() > OVERRUN)
        };
        let (ran, is_slow) = attempt(began);
        // A thread that the system set aside for a while looks just the same, but not twice.
        if is_slow && attempt(Instant::now()).1 {
            state.barred_until.set(Some(Instant::now() + PROBATION));
        }
        state.runner.set(Some(runner));
        Some(ran).filter(|ran| !matches!(ran, Err(Error::Failed { kind: FaultKind::Limit, .. })))
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering};
    use std::thread;

    use remold::{Compiler, Language, Spec};

    use super::*;

    /// Whether the transform is barred after one record, if its first `stalls` runs are slow.
    fn is_barred_after(stalls: usize) -> bool {
        let runs = AtomicUsize::new(0);
        let stall = move |_: &[&str]| {
            if runs.fetch_add(1, Ordering::Relaxed) < stalls {
                thread::sleep(OVERRUN * 2);
            }
            Ok(b"1".to_vec())
        };
        let compiler = Compiler::new().json_function("stall", 1..=1, stall).unwrap();
        let transform = compiler.compile(&[Spec::new(Language::Jslt, "stall(.)")]).unwrap();
        let quick = Quick::new(transform, Limits::default());
        assert_eq!(quick.run(b"0", None).unwrap().unwrap(), b"1\n");
        quick.run(b"0", None).is_none()
    }

    #[test]
    fn a_slow_record_bars_its_transform_and_a_stalled_thread_does_not() {
        // On a busy machine, a second run can be held up too.
        assert!((0..10).any(|_| !is_barred_after(1)));
        assert!(is_barred_after(2));
    }
}
