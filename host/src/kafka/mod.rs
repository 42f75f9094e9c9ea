//! Transforms records from topic to topic, at least once. docs/kafka.md describes it from outside.
//!
//! One thread takes each record from the [`inbox`], runs its [`route`] and hands the results to the [`outbox`];
//! librdkafka's threads do the networking. The [`ledger`] holds a record until all its results are acknowledged, and
//! no offset is committed past a record that it holds. Whatever else goes wrong can therefore only repeat records.

mod events;
mod inbox;
mod ledger;
mod monitor;
mod options;
mod outbox;
mod plan;
mod properties;
mod reason;
mod route;
mod topics;
mod worker;

use std::fmt::Display;
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::failure::Failure;
use crate::report::Message;
use crate::serve::{connections, log};
pub use options::Options;

/// Works until a signal comes, or something that the worker may not pass over.
pub fn run(options: Options) -> Result<(), Failure> {
    let plan = plan::Plan::new(&options)?;
    let properties = properties::Properties::read(&options)?;
    let stopping = connections::watch_signals()?;
    let metrics = monitor::start(&options)?;
    let worked = inbox::Inbox::new(&properties, &metrics).and_then(|inbox| {
        let Some(topics) = topics::inspect(&plan, &inbox, &properties, options.connect_timeout, &stopping)?
        else {
            return Ok(());
        };
        let outbox = outbox::Outbox::new(&properties, topics)?;
        worker::Worker::new(plan, inbox, outbox, metrics, options.drain_timeout).run(&stopping)
    });
    log::flush();
    worked
}

fn failure(message: impl Display) -> Failure {
    Failure::usage(Message::error(message.to_string()))
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
