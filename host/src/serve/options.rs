//! The server's flags.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, value_parser};
use remold::Limits;

use super::access;
use crate::context::Variable;
use crate::spec::parse_size;

#[derive(Args, Clone, Debug)]
#[group(id = "server-options")]
pub struct Options {
    /// The address and port; port 0 takes any that is free
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:8080")]
    pub listen: SocketAddr,
    /// How many threads serve connections [default: all cores; on loopback, one fewer]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..))]
    threads: Option<u16>,
    /// Log every request, and not just those that fail
    #[arg(long)]
    pub access_log: bool,
    /// Answer `POST /v1/echo` with its body: the baseline of benchmarks
    #[arg(long, hide = true)]
    pub echo: bool,

    #[command(flatten)]
    pub access: access::Options,
    /// Serve the playground beyond loopback, or behind a proxy; it compiles what visitors send
    #[arg(long, help_heading = "Access")]
    pub playground: bool,
    /// Do not serve the playground, even on loopback
    #[arg(long, conflicts_with = "playground", help_heading = "Access")]
    no_playground: bool,

    /// A JSON object of values that specs can read; repeatable
    #[arg(long, value_name = "FILE", help_heading = "Specs")]
    pub context: Vec<PathBuf>,
    /// Put an environment variable into the context; repeatable
    #[arg(long, value_name = "PATH=VARIABLE", value_parser = Variable::parse, help_heading = "Specs")]
    pub context_env: Vec<Variable>,
    /// The one directory that FILEEXISTS and FILESIZE can see
    #[arg(long, value_name = "DIR", help_heading = "Specs")]
    pub files_dir: Option<PathBuf>,

    /// One document, or one record of a stream, after unpacking
    #[arg(long, value_name = "BYTES", default_value = "16M", value_parser = parse_size, help_heading = "Limits")]
    pub max_body_size: usize,
    /// A whole stream, after unpacking
    #[arg(long, value_name = "BYTES", default_value = "2G", value_parser = parse_size, help_heading = "Limits")]
    pub max_stream_size: usize,
    /// The intermediate values of one record, and separately its output
    #[arg(long, value_name = "BYTES", default_value = "128M", value_parser = parse_size, help_heading = "Limits")]
    max_memory: usize,
    /// The loop iterations, calls and visits of values for one record
    #[arg(long, value_name = "N", default_value_t = 100_000_000, help_heading = "Limits")]
    max_steps: u64,
    /// Streams, large documents and slow records at one time
    #[arg(long, value_name = "N", default_value_t = 64, value_parser = value_parser!(u16).range(1..), help_heading = "Limits")]
    pub max_jobs: u16,
    /// Open connections
    #[arg(long, value_name = "N", default_value_t = 900, value_parser = value_parser!(u16).range(1..), help_heading = "Limits")]
    pub max_connections: u16,
    /// How long a client may stay silent, leave a response unread, or take over a document
    #[arg(long, value_name = "SECONDS", default_value = "30", value_parser = parse_seconds, help_heading = "Limits")]
    pub idle_timeout: Duration,
    /// How long requests may go on after SIGTERM
    #[arg(long, value_name = "SECONDS", default_value = "25", value_parser = parse_seconds, help_heading = "Limits")]
    pub drain_timeout: Duration,
}

impl Options {
    pub(super) fn limits(&self) -> Limits {
        let mut limits = Limits::default();
        limits.record_bytes = self.max_body_size;
        limits.memory_bytes = self.max_memory;
        limits.steps = self.max_steps;
        limits
    }

    /// On loopback the clients need a core too, and a loop that takes turns with them leaves the others waiting.
    pub(super) fn loops(&self, cores: usize) -> usize {
        let for_clients = usize::from(access::is_loopback(self.listen.ip()));
        self.threads.map_or((cores - for_clients).max(1), usize::from)
    }

    pub(super) fn has_playground(&self) -> bool {
        !self.no_playground && (self.playground || self.access.is_local(self.listen))
    }
}

pub fn parse_seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| (0.001..=86_400.0).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("expected a number of seconds from 0.001 to 86400")
}

#[cfg(test)]
mod tests {
    use clap::{Command, FromArgMatches};

    use super::*;

    #[test]
    fn a_core_is_left_to_clients_on_loopback_only() {
        let loops = |flag: &str, cores| {
            let matches = Options::augment_args(Command::new("serve")).get_matches_from(["serve", flag]);
            Options::from_arg_matches(&matches).unwrap().loops(cores)
        };
        assert_eq!([1, 2, 8].map(|cores| loops("--listen=[::1]:0", cores)), [1, 1, 7]);
        assert_eq!(loops("--listen=0.0.0.0:0", 8), 8);
        assert_eq!(loops("--threads=3", 2), 3);
    }
}
