//! The loop that moves records from the inbox to the outbox.

use std::sync::Arc;
use std::time::{Duration, Instant};

use rdkafka::{Message as _, TopicPartitionList};
use serde_json::json;
use tokio::sync::watch;

use super::inbox::{self, Arrival, Inbox, Record};
use super::ledger::{Entry, Ledger, Source, Ticket};
use super::monitor::{Metrics, Series};
use super::outbox::Outbox;
use super::plan::Plan;
use super::reason::Reason;
use super::route::Results;
use crate::failure::{Failure, Status};
use crate::report::Message;
use crate::serve::log;

/// How long records are taken before reports and signals are looked at, and how long one wait for reports lasts.
const BURST: Duration = Duration::from_millis(2);
/// One wait when nothing is expected soon.
const REST: Duration = Duration::from_millis(50);
const STORE_INTERVAL: Duration = Duration::from_millis(200);
/// How long the consumer may go unpolled for want of room. Pausing it sooner would waste what it has fetched.
const STALL: Duration = Duration::from_secs(1);
/// For the last commit, and for leaving the group.
const CLOSING: Duration = Duration::from_secs(8);

pub struct Worker {
    plan: Plan,
    inbox: Inbox,
    outbox: Outbox,
    ledger: Ledger<Record>,
    /// Of the ledger's next record.
    results: Results,
    metrics: Arc<Metrics>,
    /// One for each route.
    series: Vec<Series>,
    drain_timeout: Duration,
    /// Revoked, but not yet released.
    leaving: Option<TopicPartitionList>,
}

impl Worker {
    pub fn new(
        plan: Plan,
        inbox: Inbox,
        outbox: Outbox,
        metrics: Arc<Metrics>,
        drain_timeout: Duration,
    ) -> Self {
        let series = plan.routes.iter().map(|route| metrics.series(&route.topic)).collect();
        let (ledger, results) = (Ledger::new(), Results::default());
        Self { plan, inbox, outbox, ledger, results, metrics, series, drain_timeout, leaving: None }
    }

    pub fn run(mut self, stopping: &watch::Receiver<bool>) -> Result<(), Failure> {
        let worked = self.work(stopping).and_then(|()| self.drain(self.drain_timeout));
        if worked.is_err() {
            // What was sent before the failure can still be committed.
            let began = Instant::now();
            while self.ledger.is_waiting()
                && self.outbox.check_health().is_ok()
                && began.elapsed() < self.drain_timeout
            {
                let _already_failing = self.outbox.collect(&mut self.ledger, BURST);
            }
            self.retire();
        }
        let stored = self.store();
        // Unsent results must not come after those of the partitions' next owner.
        drop(self.outbox);
        let released = self.leaving.map_or(Ok(()), |partitions| self.inbox.release(&partitions));
        let has_left = self.inbox.close(CLOSING);
        log::write("info", "stopped", json!({"abandoned": self.ledger.len(), "left_group": has_left}));
        worked.and(stored).and(released)
    }

    fn work(&mut self, stopping: &watch::Receiver<bool>) -> Result<(), Failure> {
        self.inbox.subscribe(&self.plan.topics().take(self.plan.routes.len()).collect::<Vec<_>>())?;
        let (mut last_room, mut last_store) = (Instant::now(), Instant::now());
        while !*stopping.borrow() {
            if self.ledger.has_room() {
                self.inbox.resume()?;
                self.take_burst()?;
                last_room = Instant::now();
                self.step(Duration::ZERO)?;
            } else if last_room.elapsed() < STALL {
                self.step(BURST)?;
            } else {
                self.inbox.pause()?;
                self.take(Duration::ZERO)?;
                self.step(5 * BURST)?;
            }
            if last_store.elapsed() >= STORE_INTERVAL {
                self.outbox.check_health()?;
                self.store()?;
                last_store = Instant::now();
            }
        }
        log::write("info", "draining", json!({"unfinished": self.ledger.len()}));
        Ok(())
    }

    fn take_burst(&mut self) -> Result<(), Failure> {
        let mut patience = if self.ledger.is_waiting() { 5 * BURST } else { REST };
        let mut end = None;
        while self.ledger.has_room() && self.take(patience)? {
            self.send()?;
            let now = Instant::now();
            if now > *end.get_or_insert(now + BURST) {
                break;
            }
            patience = Duration::ZERO;
        }
        Ok(())
    }

    /// Tells whether a record came.
    fn take(&mut self, patience: Duration) -> Result<bool, Failure> {
        match self.inbox.poll(patience)? {
            Arrival::Record(record) => {
                let source = self.source(record.topic(), record.partition());
                let (offset, bytes) = (record.offset(), inbox::size(&record));
                self.ledger.push(record, source, offset, bytes);
                return Ok(true);
            }
            Arrival::Revocation { partitions, is_lost } => self.give_up(partitions, is_lost)?,
            Arrival::Nothing => {}
        }
        Ok(false)
    }

    fn source(&self, topic: &str, partition: i32) -> Source {
        let route = self.plan.routes.iter().position(|route| route.topic == topic);
        Source { route: route.expect("only the routes' topics are subscribed to"), partition }
    }

    /// Enters reports, deals with refusals, and sends whatever that makes room for.
    fn step(&mut self, patience: Duration) -> Result<(), Failure> {
        self.outbox.collect(&mut self.ledger, patience)?;
        self.retire();
        if let Some((ticket, code)) = self.ledger.culprit() {
            let entry = self.ledger.entry(ticket);
            if entry.is_dead_letter {
                let message = Message::error(format!("the dead letter was refused: {code}"));
                return Err(stop_at(
                    entry,
                    message.help("let the dead-letter topic accept it, then start again"),
                ));
            }
            let reason = Reason::plain(format!("a result was refused: {code}"));
            let destination = self.dead_letter_topic(ticket, &reason)?;
            self.outbox.send_dead_letter(&mut self.ledger, ticket, destination, &reason)?;
        }
        // A long replay must not keep the consumer from being polled.
        let end = Instant::now() + BURST;
        while self.send()? && Instant::now() < end {}
        Ok(())
    }

    fn retire(&mut self) {
        while let Some(entry) = self.ledger.retire() {
            let series = &self.series[entry.source.route];
            if entry.is_dead_letter { &series.errors } else { &series.records }.inc();
        }
        self.metrics.unfinished.set(self.ledger.len() as i64);
    }

    /// Tells whether it got through one more record.
    fn send(&mut self) -> Result<bool, Failure> {
        let Some(ticket) = self.ledger.next() else { return Ok(false) };
        if self.ledger.progress.is_none() {
            let entry = self.ledger.entry(ticket);
            let route = &mut self.plan.routes[entry.source.route];
            if let Err(reason) = route.run(entry.record.payload(), &mut self.results) {
                let destination = self.dead_letter_topic(ticket, &reason)?;
                return self.outbox.send_dead_letter(&mut self.ledger, ticket, destination, &reason);
            }
        }
        let mut position = self.ledger.progress.unwrap_or(0);
        while let Some(result) = self.results.get(position) {
            if !self.outbox.send_result(&mut self.ledger, ticket, result)? {
                self.ledger.progress = Some(position);
                return Ok(false);
            }
            position += 1;
        }
        self.ledger.advance();
        Ok(true)
    }

    fn dead_letter_topic(&self, ticket: Ticket, reason: &Reason) -> Result<usize, Failure> {
        self.plan.dead_letter.ok_or_else(|| {
            let mut message = Message::error(&reason.public);
            if reason.private.is_some() {
                message = message.note("the details could quote the record; `remold run` shows them");
            }
            let help = "`--dead-letter TOPIC` keeps bad records, with their reasons, and goes on";
            stop_at(self.ledger.entry(ticket), message.help(help))
        })
    }

    fn drain(&mut self, patience: Duration) -> Result<(), Failure> {
        let began = Instant::now();
        while self.ledger.len() > 0 && began.elapsed() < patience {
            self.step(BURST)?;
        }
        Ok(())
    }

    /// Lost partitions may have a new owner already, whose results must not be overtaken by old ones.
    fn give_up(&mut self, partitions: TopicPartitionList, is_lost: bool) -> Result<(), Failure> {
        let revoked =
            partitions.elements().iter().map(|each| self.source(each.topic(), each.partition())).collect();
        self.leaving = Some(partitions);
        if !is_lost {
            self.drain(self.drain_timeout)?;
            self.store()?;
        }
        if self.ledger.is_waiting() {
            self.outbox.abandon()?;
        }
        self.ledger.forget(&revoked);
        self.leaving.take().map_or(Ok(()), |partitions| self.inbox.release(&partitions))
    }

    fn store(&self) -> Result<(), Failure> {
        let frontier = self.ledger.frontier();
        self.inbox.store(|topic, partition| frontier.get(&self.source(topic, partition)).copied())
    }
}

fn stop_at(entry: &Entry<Record>, message: Message) -> Failure {
    let place =
        format!("{}, partition {}, offset {}", entry.record.topic(), entry.source.partition, entry.offset);
    Failure::new(Status::Record, message.note(format!("stopped before {place}")))
}
