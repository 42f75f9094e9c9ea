//! The worker's flags.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use clap::builder::NonEmptyStringValueParser;

use crate::serve::access;
use crate::serve::options::parse_seconds;
use crate::{input, spec};

#[derive(Args)]
#[group(id = "kafka-options")]
pub struct Options {
    /// The spec, unless -e gives it
    #[arg(value_name = "SPEC", required_unless_present = "expression", conflicts_with = "expression")]
    pub(super) path: Option<PathBuf>,
    /// Some brokers of the cluster
    #[arg(long, value_name = "HOST:PORT,...", value_parser = NonEmptyStringValueParser::new())]
    pub(super) brokers: String,
    /// The consumer group; its workers share the partitions
    #[arg(long, value_name = "NAME", value_parser = NonEmptyStringValueParser::new())]
    pub(super) group: String,
    /// A topic to read; repeatable [default: a LAT pipeline's topics]
    #[arg(long, value_name = "TOPIC", value_delimiter = ',')]
    pub(super) from_topic: Vec<String>,
    /// The topic to write. For LAT, {table} or {qualified} stands for a table's name [default there: {table}]
    #[arg(long, value_name = "TOPIC")]
    pub(super) to_topic: Option<String>,
    /// Send bad records here and go on, rather than stop
    #[arg(long, value_name = "TOPIC")]
    pub(super) dead_letter: Option<String>,
    /// librdkafka's settings, such as those for TLS and SASL, as NAME=VALUE lines
    #[arg(long, value_name = "FILE")]
    pub(super) properties: Option<PathBuf>,
    /// How long to wait for a broker at the start; later the worker waits for ever
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = parse_seconds)]
    pub(super) connect_timeout: Duration,
    /// How long to wait for acknowledgements when stopping, or giving up partitions
    #[arg(long, value_name = "SECONDS", default_value = "20", value_parser = parse_seconds)]
    pub(super) drain_timeout: Duration,
    /// Serve /metrics and /healthz at this address and port
    #[arg(long, value_name = "ADDR")]
    pub(super) listen: Option<SocketAddr>,
    #[command(flatten)]
    pub(super) access: access::Options,
    #[command(flatten)]
    pub(super) spec: spec::Options,
    #[command(flatten)]
    pub(super) input: input::Options,
}
