//! Asks the cluster about the topics before any record is read.

use std::time::{Duration, Instant};

use rdkafka::admin::{AdminClient, AdminOptions, OwnedResourceSpecifier, ResourceSpecifier};
use rdkafka::error::RDKafkaErrorCode as Code;
use serde_json::json;
use tokio::sync::watch;

use super::failure;
use super::inbox::Inbox;
use super::plan::Plan;
use super::properties::{Properties, Role};
use crate::failure::Failure;
use crate::report::Message;
use crate::serve::log;

/// A topic that was just created takes a moment to be known to every broker.
const PROPAGATION: Duration = Duration::from_secs(5);

/// A topic that is written.
pub struct Topic {
    pub name: String,
    pub partitions: i32,
    /// Its `max.message.bytes`, which bounds a whole batch. Reading it takes a permission of its own.
    pub max_bytes: Option<usize>,
}

/// Describes the plan's destinations, unless a signal comes first.
pub fn inspect(
    plan: &Plan,
    inbox: &Inbox,
    properties: &Properties,
    patience: Duration,
    stopping: &watch::Receiver<bool>,
) -> Result<Option<Vec<Topic>>, Failure> {
    let mut topics = Vec::new();
    for name in plan.topics() {
        let Some(partitions) = count_partitions(name, inbox, patience, stopping)? else { return Ok(None) };
        topics.push(Topic { name: name.into(), partitions, max_bytes: None });
    }
    let mut topics = topics.split_off(plan.routes.len());
    read_limits(&mut topics, properties)?;
    for topic in topics.iter().filter(|topic| topic.max_bytes.is_none()) {
        log::write("warning", "size limit unknown", json!({"topic": topic.name}));
    }
    Ok(Some(topics))
}

fn count_partitions(
    topic: &str,
    inbox: &Inbox,
    patience: Duration,
    stopping: &watch::Receiver<bool>,
) -> Result<Option<i32>, Failure> {
    let (began, mut first_answer) = (Instant::now(), None);
    while !*stopping.borrow() {
        match inbox.count_partitions(topic)? {
            Some(Ok(count)) => return Ok(Some(count)),
            Some(Err(code)) if first_answer.get_or_insert_with(Instant::now).elapsed() > PROPAGATION => {
                let message = Message::error(format!("cannot use the topic `{topic}`: {code}"));
                let help = "create it, or set `allow.auto.create.topics=true` in `--properties`";
                let is_missing = code == Code::UnknownTopicOrPartition;
                return Err(Failure::usage(if is_missing { message.help(help) } else { message }));
            }
            None if began.elapsed() > patience => {
                let message = Message::error(format!("no broker answered within {patience:?}"));
                return Err(Failure::usage(message.help("check `--brokers`, and any TLS and SASL settings")));
            }
            _ => {}
        }
    }
    Ok(None)
}

fn read_limits(topics: &mut [Topic], properties: &Properties) -> Result<(), Failure> {
    let mut config = properties.config(Role::Producer);
    let admin: AdminClient<_> =
        (config.set("enable.idempotence", "false").create_with_context(properties.events()))
            .map_err(|error| properties.events().failure("cannot start the producer", error))?;
    let asked: Vec<_> = topics.iter().map(|topic| ResourceSpecifier::Topic(&topic.name)).collect();
    let options = AdminOptions::new().request_timeout(Some(Duration::from_secs(15)));
    let runtime = tokio::runtime::Builder::new_current_thread().build().map_err(failure)?;
    for resource in runtime.block_on(admin.describe_configs(&asked, &options)).into_iter().flatten().flatten()
    {
        let is_described =
            |topic: &&mut Topic| resource.specifier == OwnedResourceSpecifier::Topic(topic.name.clone());
        if let Some(topic) = topics.iter_mut().find(is_described) {
            topic.max_bytes =
                resource.get("max.message.bytes").and_then(|entry| entry.value.as_ref()?.parse().ok());
        }
    }
    Ok(())
}
