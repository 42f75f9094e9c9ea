//! The consumer. librdkafka commits only the offsets that are stored here: regularly, and when partitions are given up.

use std::ffi::CStr;
use std::ptr;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use rdkafka::bindings::{rd_kafka_header_get_all, rd_kafka_message_headers};
use rdkafka::config::RDKafkaLogLevel;
use rdkafka::consumer::{BaseConsumer, Consumer, ConsumerContext, RebalanceProtocol};
use rdkafka::error::{KafkaError, KafkaResult, RDKafkaErrorCode as Code};
use rdkafka::message::BorrowedMessage;
use rdkafka::types::RDKafkaRespErr;
use rdkafka::{ClientContext, Offset, Statistics, TopicPartitionList};
use serde_json::json;

use super::events::Events;
use super::lock;
use super::monitor::Metrics;
use super::properties::{Properties, Role};
use crate::failure::Failure;
use crate::serve::log;

pub type Record = BorrowedMessage<'static>;

/// librdkafka skips a batch that it cannot decode, and goes on with the next.
const SKIPPING: [Code; 5] = [
    Code::BadMessage,
    Code::BadCompression,
    Code::NotImplemented,
    Code::CriticalSystemResource,
    Code::Underflow,
];
/// Waiting would not help.
const LASTING: [Code; 4] =
    [Code::AutoOffsetReset, Code::TopicAuthorizationFailed, Code::GroupAuthorizationFailed, Code::Fatal];

pub enum Arrival {
    Record(Record),
    /// The group waits until the partitions are [released](Inbox::release).
    Revocation {
        partitions: TopicPartitionList,
        is_lost: bool,
    },
    Nothing,
}

pub struct Inbox {
    /// Never dropped, since dropping waits without limit for a broker.
    consumer: &'static BaseConsumer<Listener>,
    paused: Option<TopicPartitionList>,
}

struct Listener {
    events: Events,
    metrics: Arc<Metrics>,
    /// Answered after the poll has returned, where the worker's state is at hand.
    rebalance: Mutex<Option<(RDKafkaRespErr, TopicPartitionList)>>,
}

impl ClientContext for Listener {
    fn log(&self, level: RDKafkaLogLevel, facility: &str, message: &str) {
        self.events.log(level, facility, message);
    }

    fn error(&self, error: KafkaError, reason: &str) {
        self.events.error(error, reason);
    }

    fn stats(&self, statistics: Statistics) {
        self.metrics.set_lag(&statistics);
    }
}

impl ConsumerContext for Listener {
    fn rebalance(&self, _: &BaseConsumer<Self>, kind: RDKafkaRespErr, partitions: &mut TopicPartitionList) {
        *lock(&self.rebalance) = Some((kind, partitions.clone()));
    }

    fn commit_callback(&self, result: KafkaResult<()>, _: &TopicPartitionList) {
        if let Some(code) = result.err().and_then(|error| error.rdkafka_error_code())
            && code != Code::NoOffset
        {
            log::write("warning", "commit failed", json!({"error": code.to_string()}));
        }
    }
}

impl Inbox {
    pub fn new(properties: &Properties, metrics: &Arc<Metrics>) -> Result<Self, Failure> {
        let listener = Listener {
            events: properties.events(),
            metrics: Arc::clone(metrics),
            rebalance: Mutex::default(),
        };
        let consumer = (properties.config(Role::Consumer).create_with_context(listener))
            .map_err(|error| properties.events().failure("cannot start the consumer", error))?;
        Ok(Self { consumer: Box::leak(Box::new(consumer)), paused: None })
    }

    fn check<T>(&self, result: KafkaResult<T>) -> Result<T, Failure> {
        result.map_err(|error| {
            let cause = self.consumer.client().fatal_error().map_or(error.to_string(), |(_, cause)| cause);
            self.consumer.context().events.failure("cannot go on reading", cause)
        })
    }

    /// For before subscribing. Gives nothing if no broker answers soon.
    pub fn count_partitions(&self, topic: &str) -> Result<Option<Result<i32, Code>>, Failure> {
        let metadata = self.consumer.fetch_metadata(Some(topic), Duration::from_secs(3)).ok();
        let answer = metadata.as_ref().and_then(|metadata| metadata.topics().first()).map(|topic| {
            match (topic.error(), topic.partitions().len() as i32) {
                (None, count @ 1..) => Ok(count),
                (error, _) => Err(error.map_or(Code::LeaderNotAvailable, Code::from)),
            }
        });
        // Polling logs why, and paces the attempts.
        while !matches!(answer, Some(Ok(_)))
            && let Some(result) = self.consumer.poll(Duration::from_millis(50))
        {
            if let Err(KafkaError::MessageConsumption(code @ Code::Authentication)) = result {
                return Err(self.consumer.context().events.failure("the broker refused the login", code));
            }
        }
        Ok(answer)
    }

    pub fn subscribe(&self, topics: &[&str]) -> Result<(), Failure> {
        self.check(self.consumer.subscribe(topics))
    }

    /// After an error it must not be called again, since it may have passed over records.
    pub fn poll(&mut self, patience: Duration) -> Result<Arrival, Failure> {
        match self.consumer.poll(patience) {
            Some(Ok(record)) => Ok(Arrival::Record(record)),
            Some(Err(KafkaError::MessageConsumption(code)))
                if !SKIPPING.contains(&code) && !LASTING.contains(&code) =>
            {
                Ok(Arrival::Nothing)
            }
            Some(Err(error)) => self.check(Err(error)),
            None => self.take_rebalance(),
        }
    }

    fn is_cooperative(&self) -> bool {
        matches!(self.consumer.rebalance_protocol(), RebalanceProtocol::Cooperative)
    }

    fn take_rebalance(&mut self) -> Result<Arrival, Failure> {
        let Some((kind, partitions)) = lock(&self.consumer.context().rebalance).take() else {
            return Ok(Arrival::Nothing);
        };
        // A pause would outlast the assignment.
        self.resume()?;
        if kind != RDKafkaRespErr::RD_KAFKA_RESP_ERR__ASSIGN_PARTITIONS {
            return Ok(Arrival::Revocation { partitions, is_lost: self.consumer.assignment_lost() });
        }
        log_partitions("assigned", &partitions);
        self.check(match self.is_cooperative() {
            true => self.consumer.incremental_assign(&partitions),
            false => self.consumer.assign(&partitions),
        })?;
        Ok(Arrival::Nothing)
    }

    pub fn release(&self, partitions: &TopicPartitionList) -> Result<(), Failure> {
        log_partitions(if self.consumer.assignment_lost() { "lost" } else { "revoked" }, partitions);
        self.check(match self.is_cooperative() {
            true => self.consumer.incremental_unassign(partitions),
            false => self.consumer.unassign(),
        })
    }

    /// Lets the worker poll, and so stay in its group, without being given records.
    pub fn pause(&mut self) -> Result<(), Failure> {
        if self.paused.is_none() {
            let partitions = self.check(self.consumer.assignment())?;
            self.check(self.consumer.pause(&partitions))?;
            self.paused = Some(partitions);
        }
        Ok(())
    }

    pub fn resume(&mut self) -> Result<(), Failure> {
        self.paused.take().map_or(Ok(()), |partitions| self.check(self.consumer.resume(&partitions)))
    }

    /// `frontier` is the ledger's. Where that holds nothing, the consumer's position is stored, which also passes the
    /// markers and aborted records of transactions.
    pub fn store(&self, frontier: impl Fn(&str, i32) -> Option<Option<i64>>) -> Result<(), Failure> {
        let mut offsets = TopicPartitionList::new();
        for position in self.check(self.consumer.position())?.elements() {
            let (topic, partition) = (position.topic(), position.partition());
            let offset =
                frontier(topic, partition).map(|held| held.map_or(position.offset(), Offset::Offset));
            if let Some(offset @ Offset::Offset(_)) = offset {
                self.check(offsets.add_partition_offset(topic, partition, offset))?;
            }
        }
        if offsets.count() > 0
            && let Err(error) = self.consumer.store_offsets(&offsets)
        {
            log::write("warning", "commit failed", json!({"error": error.to_string()}));
        }
        Ok(())
    }

    /// Commits what is stored and leaves the group. Tells whether that ended in time.
    pub fn close(&mut self, patience: Duration) -> bool {
        let began = Instant::now();
        let mut is_sound = self.consumer.close_queue().is_ok();
        while is_sound && !self.consumer.closed() && began.elapsed() < patience {
            if let Ok(Arrival::Revocation { partitions, .. }) = self.poll(Duration::from_millis(20)) {
                is_sound = self.release(&partitions).is_ok();
            }
        }
        self.consumer.closed()
    }
}

/// The bytes of the key, the value and the headers. `Headers::get` would panic on a name that is not UTF-8.
#[allow(unsafe_code)]
pub fn size(record: &Record) -> usize {
    const SUCCESS: RDKafkaRespErr = RDKafkaRespErr::RD_KAFKA_RESP_ERR_NO_ERROR;
    const BYTES_A_HEADER: usize = 64;
    let mut total = record.key_len() + record.payload_len();
    let (mut headers, mut name, mut value, mut length) = (ptr::null_mut(), ptr::null(), ptr::null(), 0);
    // SAFETY: the record is alive, and owns its headers. Each call fills in its results when it succeeds, and a name
    // ends in NUL.
    unsafe {
        let mut index = 0;
        while rd_kafka_message_headers(record.ptr(), &mut headers) == SUCCESS
            && rd_kafka_header_get_all(headers, index, &mut name, &mut value, &mut length) == SUCCESS
        {
            total += BYTES_A_HEADER + CStr::from_ptr(name).count_bytes() + length;
            index += 1;
        }
    }
    total
}

fn log_partitions(event: &str, partitions: &TopicPartitionList) {
    let names: Vec<_> =
        partitions.elements().iter().map(|each| format!("{}-{}", each.topic(), each.partition())).collect();
    log::write("info", event, json!({"partitions": names}));
}
