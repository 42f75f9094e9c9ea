//! The producer. It is idempotent and never times out, so each value is written once and in order, or else refused.

use std::sync::Mutex;
use std::time::Duration;

use rdkafka::config::RDKafkaLogLevel;
use rdkafka::error::{KafkaError, RDKafkaErrorCode as Code};
use rdkafka::message::{BorrowedHeaders, DeliveryResult, Header, OwnedHeaders};
use rdkafka::producer::{BaseProducer, BaseRecord, Producer, ProducerContext};
use rdkafka::{ClientConfig, ClientContext, Message};

use super::events::Events;
use super::inbox::Record;
use super::ledger::{Ledger, Refusal, Ticket};
use super::lock;
use super::properties::{Properties, Role};
use super::reason::Reason;
use super::topics::Topic;
use crate::failure::Failure;

/// librdkafka's own limit, which is just below a broker's default.
const USUAL_BYTES: usize = 1_000_000;
/// More than the header of a batch.
const FRAMING_BYTES: usize = 100;

/// What a record can be the cause of. Anything else, such as a missing permission, would befall every record alike.
const REFUSALS: [Code; 6] = [
    Code::MessageSizeTooLarge,
    Code::MessageBatchTooLarge,
    Code::InvalidMessage,
    Code::InvalidRecord,
    Code::InvalidDifferentRecord,
    Code::InvalidTimestamp,
];

pub struct Outbox {
    producer: BaseProducer<Listener>,
    config: ClientConfig,
    topics: Vec<Topic>,
}

struct Listener {
    events: Events,
    /// A larger value travels alone.
    batch_bytes: usize,
    reports: Mutex<Reports>,
}

#[derive(Default)]
struct Reports {
    received: Vec<(Ticket, Option<Refusal>)>,
    /// The first error that is no refusal, with its topic.
    trouble: Option<(String, Code)>,
}

impl ClientContext for Listener {
    fn log(&self, level: RDKafkaLogLevel, facility: &str, message: &str) {
        self.events.log(level, facility, message);
    }

    fn error(&self, error: KafkaError, reason: &str) {
        self.events.error(error, reason);
    }
}

impl ProducerContext for Listener {
    type DeliveryOpaque = Ticket;

    fn delivery(&self, result: &DeliveryResult<'_>, ticket: Ticket) {
        let mut reports = lock(&self.reports);
        let refusal = result.as_ref().err().map(|(error, sent)| {
            let code = code_of(error);
            if !REFUSALS.contains(&code) {
                reports.trouble.get_or_insert_with(|| (sent.topic().into(), code));
            }
            Refusal { code, is_certain: sent.key_len() + sent.payload_len() > self.batch_bytes }
        });
        reports.received.push((ticket, refusal));
    }
}

fn code_of(error: &KafkaError) -> Code {
    error.rdkafka_error_code().unwrap_or(Code::Fail)
}

fn start(
    config: &ClientConfig,
    events: Events,
    batch_bytes: usize,
) -> Result<BaseProducer<Listener>, Failure> {
    let listener = Listener { events: events.fresh(), batch_bytes, reports: Mutex::default() };
    config.create_with_context(listener).map_err(|error| events.failure("cannot start the producer", error))
}

impl Outbox {
    pub fn new(properties: &Properties, topics: Vec<Topic>) -> Result<Self, Failure> {
        let mut config = properties.config(Role::Producer);
        // librdkafka does not split a batch that is refused for its size, so every batch must fit every topic.
        let limits = topics.iter().filter_map(|topic| topic.max_bytes);
        let wanted = config.get("batch.size").and_then(|size| size.parse().ok()).unwrap_or(USUAL_BYTES);
        let batch_bytes =
            limits.clone().map(|limit| limit.saturating_sub(FRAMING_BYTES)).fold(wanted, usize::min);
        config.set("batch.size", batch_bytes.max(1).to_string());
        if config.get("message.max.bytes").is_none() {
            let most = limits.map(|limit| limit + FRAMING_BYTES).fold(USUAL_BYTES, usize::max);
            config.set("message.max.bytes", most.min(1_000_000_000).to_string());
        }
        Ok(Self { producer: start(&config, properties.events(), batch_bytes)?, config, topics })
    }

    /// Gives up all that is not yet reported. It takes a new producer, because a purged one would use its sequence
    /// numbers again, and a broker would take new values for repeats.
    pub fn abandon(&mut self) -> Result<(), Failure> {
        let Listener { events, batch_bytes, .. } = &**self.producer.context();
        self.producer = start(&self.config, events.fresh(), *batch_bytes)?;
        Ok(())
    }

    /// Tells whether there was room.
    pub fn send_result(
        &self,
        ledger: &mut Ledger<Record>,
        ticket: Ticket,
        (destination, value): (usize, Option<&[u8]>),
    ) -> Result<bool, Failure> {
        let original = &ledger.entry(ticket).record;
        let outcome = self.producer.send(BaseRecord {
            payload: value,
            timestamp: original.timestamp().to_millis(),
            headers: original.headers().map(BorrowedHeaders::detach),
            ..self.address(original, ticket, destination)
        });
        let error = outcome.err().map(|(error, _)| code_of(&error));
        self.account(ledger, ticket, destination, error, false)
    }

    /// Tells whether there was room. The letter is stamped with the present, so that retention starts now, and so
    /// that a timestamp which was refused is not refused again.
    pub fn send_dead_letter(
        &self,
        ledger: &mut Ledger<Record>,
        ticket: Ticket,
        destination: usize,
        reason: &Reason,
    ) -> Result<bool, Failure> {
        let original = &ledger.entry(ticket).record;
        let notes = [
            ("remold.reason", reason.in_full()),
            ("remold.topic", original.topic().into()),
            ("remold.partition", original.partition().to_string()),
            ("remold.offset", original.offset().to_string()),
            ("remold.timestamp", original.timestamp().to_millis().unwrap_or(-1).to_string()),
        ];
        let own = original.headers().map_or_else(OwnedHeaders::new, BorrowedHeaders::detach);
        let headers =
            notes.iter().fold(own, |all, (key, value)| all.insert(Header { key, value: Some(value) }));
        let outcome = self.producer.send(BaseRecord {
            payload: original.payload(),
            headers: Some(headers),
            ..self.address(original, ticket, destination)
        });
        let error = outcome.err().map(|(error, _)| code_of(&error));
        self.account(ledger, ticket, destination, error, true)
    }

    /// A key picks the partition. Records without one would be scattered, so they follow their own partition's number.
    fn address<'a>(
        &'a self,
        original: &'a Record,
        ticket: Ticket,
        to: usize,
    ) -> BaseRecord<'a, [u8], [u8], Ticket> {
        let (topic, key) = (&self.topics[to], original.key());
        let partition = key.is_none().then(|| original.partition() % topic.partitions);
        BaseRecord { key, partition, ..BaseRecord::with_opaque_to(&topic.name, ticket) }
    }

    fn account(
        &self,
        ledger: &mut Ledger<Record>,
        ticket: Ticket,
        destination: usize,
        error: Option<Code>,
        is_dead_letter: bool,
    ) -> Result<bool, Failure> {
        match error {
            None => ledger.expect(ticket, is_dead_letter),
            Some(Code::QueueFull) if ledger.is_waiting() => return Ok(false),
            // An empty queue is full only for a value that is larger than all of it.
            Some(Code::QueueFull | Code::MessageSizeTooLarge) => {
                ledger.expect(ticket, is_dead_letter);
                ledger.report(ticket, Some(Refusal { code: Code::MessageSizeTooLarge, is_certain: true }));
            }
            Some(code) => return Err(self.trouble(&self.topics[destination].name, code)),
        }
        Ok(true)
    }

    fn trouble(&self, topic: &str, code: Code) -> Failure {
        let events = &self.producer.context().events;
        self.check_health()
            .err()
            .unwrap_or_else(|| events.failure(&format!("cannot write to `{topic}`"), code))
    }

    pub fn check_health(&self) -> Result<(), Failure> {
        let Some((_, cause)) = self.producer.client().fatal_error() else { return Ok(()) };
        Err(self.producer.context().events.failure("cannot go on writing", cause))
    }

    /// Waits for all of `patience`, and enters the reports that have come. After an error, no refusal may be blamed on
    /// a record.
    pub fn collect(&self, ledger: &mut Ledger<Record>, patience: Duration) -> Result<(), Failure> {
        let reports = &self.producer.context().reports;
        self.producer.poll(patience);
        loop {
            let mut reports = lock(reports);
            if reports.received.is_empty() {
                return reports
                    .trouble
                    .as_ref()
                    .map_or(Ok(()), |(topic, code)| Err(self.trouble(topic, *code)));
            }
            reports.received.drain(..).for_each(|(ticket, refusal)| ledger.report(ticket, refusal));
            drop(reports);
            // Each call serves one batch.
            self.producer.poll(Duration::ZERO);
        }
    }
}
