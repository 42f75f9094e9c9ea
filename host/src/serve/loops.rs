//! Event loops: threads that each have a Tokio runtime to themselves.
//!
//! A connection stays on the loop that it was dealt to, so no request wakes a second thread or moves between caches.

use std::sync::Arc;
use std::{future, io, thread};

use tokio::runtime::{Builder, Handle, Runtime};

/// Each task holds its loop's `Arc`, whose count is therefore the loop's load.
pub struct Loops(Vec<Arc<Handle>>);

impl Loops {
    /// The first loop is for the caller to drive; the others run until the process ends. Each may have as many as
    /// `jobs` blocking tasks at one time.
    pub fn start(count: usize, jobs: usize) -> io::Result<(Runtime, Self)> {
        let runtime = || Builder::new_current_thread().enable_all().max_blocking_threads(jobs).build();
        let first = runtime()?;
        let mut handles = vec![Arc::new(first.handle().clone())];
        for _ in 1..count {
            let runtime = runtime()?;
            handles.push(Arc::new(runtime.handle().clone()));
            thread::Builder::new().spawn(move || runtime.block_on(future::pending::<()>()))?;
        }
        Ok((first, Self(handles)))
    }

    /// Runs a task on the loop that has the fewest.
    pub fn deal(&self, task: impl Future<Output = ()> + Send + 'static) {
        let handle =
            self.0.iter().min_by_key(|handle| Arc::strong_count(handle)).expect("there is a first loop");
        let load = Arc::clone(handle);
        handle.spawn(async move {
            task.await;
            drop(load);
        });
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use super::*;

    #[test]
    fn a_task_goes_to_the_loop_with_the_fewest() {
        let (first, loops) = Loops::start(3, 1).unwrap();
        thread::spawn(move || first.block_on(future::pending::<()>()));
        let (sender, threads) = mpsc::channel();
        let deal = |stays: bool| {
            let sender = sender.clone();
            loops.deal(async move {
                sender.send(thread::current().id()).unwrap();
                if stays {
                    future::pending().await
                }
            });
            threads.recv().unwrap()
        };
        let [first, second, third] = [true, true, false].map(deal);
        assert!(first != second && second != third && third != first);
        while Arc::strong_count(&loops.0[2]) > 1 {
            thread::yield_now();
        }
        assert_eq!([true, true].map(deal), [third, first]);
    }
}
