//! The clients' settings: ours, the user's file over them, and those that the guarantees need over both.
//!
//! No message shows a value from the file, nor a line that could be part of one.

use std::collections::HashMap;
use std::sync::Arc;

use rdkafka::ClientConfig;
use rdkafka::config::RDKafkaLogLevel;
use rdkafka::error::KafkaError;
use rdkafka::types::RDKafkaConfRes;

use super::Options;
use super::events::Events;
use crate::failure::Failure;
use crate::input::read_text;
use crate::report::Message;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Consumer,
    Producer,
}

use Role::{Consumer, Producer};

const MAX_FILE_BYTES: usize = 1 << 20;

const DEFAULTS: &[(Role, &str, &str)] = &[
    (Consumer, "auto.commit.interval.ms", "1000"),
    (Consumer, "check.crcs", "true"),
    (Consumer, "queued.max.messages.kbytes", "16384"),
    // librdkafka would rest for a second whenever that much is waiting, far longer than it takes to work off.
    (Consumer, "fetch.queue.backoff.ms", "10"),
    // The lag comes from these.
    (Consumer, "statistics.interval.ms", "1000"),
    (Producer, "queue.buffering.max.kbytes", "65536"),
];

/// A setting that the guarantees depend on: the values that keep them, ours first, and what others would do.
struct Guarded(Role, &'static str, &'static [&'static str], &'static str);

const GUARDED: &[Guarded] = &[
    Guarded(Consumer, "enable.auto.offset.store", &["false"], "commit records before they are written"),
    Guarded(Consumer, "enable.auto.commit", &["true"], "leave finished records uncommitted"),
    Guarded(Consumer, "auto.offset.reset", &["earliest", "smallest", "beginning", "error"], "skip records"),
    Guarded(Consumer, "isolation.level", &["read_committed"], "pass on aborted transactions"),
    Guarded(Consumer, "enable.partition.eof", &["false"], "report every pause as an error"),
    Guarded(Producer, "acks", &["all", "-1"], "commit records that a broker can still lose"),
    Guarded(Producer, "enable.idempotence", &["true"], "let retries change the order"),
    Guarded(Producer, "message.timeout.ms", &["0"], "drop results while a broker is away"),
    Guarded(Producer, "retries", &["2147483647"], "drop results while a broker is away"),
    Guarded(Producer, "delivery.report.only.error", &["false"], "hide acknowledgements"),
    Guarded(
        Producer,
        "partitioner",
        &["murmur2_random", "murmur2", "consistent", "fnv1a_random", "fnv1a"],
        "scatter records of one key",
    ),
];

const FORBIDDEN: &[(&str, &str)] = &[
    ("transactional.id", "the worker uses no transactions"),
    ("enable.gapless.guarantee", "it makes every refused result fatal"),
    ("debug", "its output can show secrets"),
];

/// librdkafka's second names for the settings that are named here.
const ALIASES: &[(&str, &str)] = &[
    ("request.required.acks", "acks"),
    ("delivery.timeout.ms", "message.timeout.ms"),
    ("message.send.max.retries", "retries"),
    ("auto.commit.enable", "enable.auto.commit"),
    ("metadata.broker.list", "bootstrap.servers"),
];

pub struct Properties {
    consumer: HashMap<String, String>,
    producer: HashMap<String, String>,
    /// The longest first, since one may hold another.
    secrets: Arc<[String]>,
}

impl Properties {
    pub fn read(options: &Options) -> Result<Self, Failure> {
        let mut properties = match &options.properties {
            None => Self::parse("", "")?,
            Some(path) => {
                let text = read_text(path, MAX_FILE_BYTES)
                    .map_err(|error| Failure::unreadable(path.display(), &error))?;
                Self::parse(&path.display().to_string(), &text)?
            }
        };
        properties.set(None, "bootstrap.servers", &options.brokers);
        properties.set(Some(Consumer), "group.id", &options.group);
        Ok(properties)
    }

    fn parse(file: &str, text: &str) -> Result<Self, Failure> {
        let mut properties = Self { consumer: HashMap::new(), producer: HashMap::new(), secrets: [].into() };
        properties.set(None, "client.id", "remold");
        let guarded = GUARDED.iter().map(|Guarded(role, name, values, _)| (*role, *name, values[0]));
        for (role, name, value) in DEFAULTS.iter().copied().chain(guarded) {
            properties.set(Some(role), name, value);
        }
        let (mut settings, mut secrets) = (Vec::new(), Vec::new());
        for (number, line) in (1..).zip(text.lines().map(str::trim)) {
            if !line.is_empty() && !line.starts_with(['#', '!']) {
                let placed = |message: Message| Failure::usage(message.at(format!("{file}:{number}")));
                settings.push(parse_line(line).map_err(placed)?);
            }
        }
        // A setting for one client overrides one for both, wherever it stands.
        settings.sort_by_key(|(role, ..)| role.is_some());
        for (role, name, value) in settings {
            properties.set(role, name, value);
            let is_sensitive = ["sasl.", "ssl.", "https."].iter().any(|start| name.starts_with(start));
            if is_sensitive && !name.starts_with("sasl.mechanism") && !value.is_empty() {
                secrets.push(value.to_owned());
            }
        }
        secrets.sort_by_key(|secret| usize::MAX - secret.len());
        Ok(Self { secrets: secrets.into(), ..properties })
    }

    fn set(&mut self, only: Option<Role>, name: &str, value: &str) {
        for (role, settings) in [(Consumer, &mut self.consumer), (Producer, &mut self.producer)] {
            if only.is_none_or(|only| only == role) {
                settings.insert(name.into(), value.into());
            }
        }
    }

    pub fn config(&self, role: Role) -> ClientConfig {
        let settings = if role == Consumer { &self.consumer } else { &self.producer };
        let mut config: ClientConfig = settings.clone().into_iter().collect();
        config.set_log_level(RDKafkaLogLevel::Warning);
        config
    }

    pub fn events(&self) -> Events {
        Events::new(Arc::clone(&self.secrets))
    }
}

fn parse_line(line: &str) -> Result<(Option<Role>, &str, &str), Message> {
    let is_name = |name: &str| {
        name.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || b"._".contains(&byte))
    };
    let (name, value) = (line.split_once('=').map(|(name, value)| (name.trim(), value.trim())))
        .filter(|(name, _)| is_name(name))
        .ok_or_else(|| Message::error("expected NAME=VALUE, all on one line"))?;
    let (role, name) = match name.split_once('.') {
        Some(("consumer", name)) => (Some(Consumer), name),
        Some(("producer", name)) => (Some(Producer), name),
        _ => (None, name),
    };
    // librdkafka reads `topic.acks` as `acks`.
    let bare = name.strip_prefix("topic.").unwrap_or(name);
    let bare = ALIASES.iter().find(|(alias, _)| *alias == bare).map_or(bare, |(_, name)| name);
    if let Some((_, reason)) = FORBIDDEN.iter().find(|(forbidden, _)| *forbidden == bare) {
        return Err(Message::error(format!("`{name}` cannot be set: {reason}")));
    }
    if role.is_some() && bare == "bootstrap.servers" {
        return Err(Message::error("both clients use the cluster that `--brokers` names"));
    }
    if let Some(Guarded(owner, bare, values, harm)) = GUARDED.iter().find(|guarded| guarded.1 == bare) {
        if !values.iter().any(|allowed| allowed.eq_ignore_ascii_case(value)) {
            let message = Message::error(format!("this value of `{name}` would {harm}"));
            return Err(message.help(format!("leave it out, or use {}", values.join(", "))));
        }
        return Ok((Some(*owner), bare, value));
    }
    // The library's own error would quote the value.
    match ClientConfig::new().set(name, value).create_native_config() {
        Ok(_) => Ok((role, if bare == "bootstrap.servers" { bare } else { name }, value)),
        Err(KafkaError::ClientConfig(RDKafkaConfRes::RD_KAFKA_CONF_UNKNOWN, ..)) => {
            let shown = if name.contains('.') { format!("`{name}`") } else { "of this name".into() };
            Err(Message::error(format!("there is no setting {shown}"))
                .help("the names are librdkafka's, some of which differ from Java's"))
        }
        Err(_) => {
            Err(Message::error(format!("this build of librdkafka does not take this value of `{name}`"))
                .help("docs/kafka.md shows the settings for TLS and SASL"))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn refusal(text: &str) -> String {
        Properties::parse("file", text).err().expect(text).plain_text()
    }

    #[test]
    fn a_prefix_picks_one_client() {
        let text = "# note\n\nproducer.client.id = out\nclient.id=both\nsasl.password=a=b #c\nrequest.required.acks=-1";
        let properties = Properties::parse("file", text).unwrap();
        let [consumer, producer] = [Consumer, Producer].map(|role| properties.config(role));
        assert_eq!([consumer.get("client.id"), producer.get("client.id")], [Some("both"), Some("out")]);
        assert_eq!(consumer.get("sasl.password"), Some("a=b #c"));
        assert_eq!([consumer.get("acks"), producer.get("acks")], [None, Some("-1")]);
        assert!(consumer.create_native_config().is_ok() && producer.create_native_config().is_ok());
    }

    #[test]
    fn the_build_has_what_the_manual_says() {
        let features = "builtin.features=ssl,sasl_plain,sasl_scram,gzip,snappy,lz4,zstd";
        assert!(Properties::parse("file", features).is_ok());
    }

    #[test]
    fn no_spelling_gets_past_a_guard() {
        for line in [
            "acks=1",
            "producer.topic.request.required.acks=0",
            "delivery.timeout.ms=5000",
            "enable.auto.offset.store=1",
            "topic.auto.offset.reset=latest",
            "partitioner=consistent_random",
        ] {
            assert!(refusal(line).contains(" would "), "{line}");
        }
        assert!(refusal("\ntransactional.id=t").contains("file:2"));
    }

    #[test]
    fn nothing_shows_a_value() {
        for line in
            ["hunter2", "hunter2=", "Hunter2.x==", "security.protocol=hunter2", "sasl.pasword=hunter2"]
        {
            assert!(!refusal(line).contains("unter2"), "{line}");
        }
        let properties = Properties::parse("file", "sasl.username=hunt\nsasl.password=hunter2").unwrap();
        assert_eq!(properties.events().scrub("hunt: hunter2?"), "[hidden]: [hidden]?");
    }
}
