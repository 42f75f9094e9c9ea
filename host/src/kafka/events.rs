//! Logs what a client says, without the secrets among its settings.

use std::fmt::Display;
use std::sync::{Arc, Mutex};

use rdkafka::ClientContext;
use rdkafka::config::RDKafkaLogLevel;
use rdkafka::error::KafkaError;
use serde_json::json;

use super::{failure, lock};
use crate::failure::Failure;
use crate::serve::log;

pub struct Events {
    secrets: Arc<[String]>,
    /// A client repeats itself many times a second while no broker answers.
    latest: Mutex<String>,
}

impl Events {
    pub fn new(secrets: Arc<[String]>) -> Self {
        Self { secrets, latest: Mutex::default() }
    }

    /// For another client.
    pub fn fresh(&self) -> Self {
        Self::new(Arc::clone(&self.secrets))
    }

    pub fn scrub(&self, text: impl Display) -> String {
        self.secrets.iter().fold(text.to_string(), |text, secret| text.replace(secret, "[hidden]"))
    }

    pub fn failure(&self, what: &str, cause: impl Display) -> Failure {
        failure(format!("{what}: {}", self.scrub(cause)))
    }

    fn warn(&self, text: &str) {
        let mut latest = lock(&self.latest);
        if *latest != text {
            text.clone_into(&mut latest);
            log::write("warning", "client", json!({"message": self.scrub(text)}));
        }
    }
}

impl ClientContext for Events {
    fn log(&self, _: RDKafkaLogLevel, facility: &str, message: &str) {
        // A failed connection comes as an error too, and each client is given the other's settings.
        if facility != "FAIL" && !message.contains("will be ignored by this") {
            self.warn(message);
        }
    }

    fn error(&self, _: KafkaError, reason: &str) {
        self.warn(reason);
    }
}
