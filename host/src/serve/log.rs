//! Events as JSON lines on standard error. No field may come from a request's body, query or headers.
//!
//! A thread of its own writes them, so a log that nobody reads loses lines and stalls no request.

use std::io::{self, Write};
use std::sync::LazyLock;
use std::sync::mpsc::{self, Sender, SyncSender};
use std::thread;
use std::time::{Duration, SystemTime};

use serde_json::Value;

enum Entry {
    Line(String),
    /// Dropped when all before it is written.
    Marker(Sender<()>),
}

static QUEUE: LazyLock<SyncSender<Entry>> = LazyLock::new(|| {
    let (sender, receiver) = mpsc::sync_channel(4096);
    thread::spawn(move || {
        for entry in receiver {
            match entry {
                Entry::Line(line) => drop(io::stderr().write_all(line.as_bytes())),
                Entry::Marker(marker) => drop(marker),
            }
        }
    });
    sender
});

/// `fields` is an object.
pub fn write(level: &str, event: &str, mut fields: Value) {
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
    fields["time"] = (now.as_millis() as f64 / 1e3).into();
    fields["level"] = level.into();
    fields["event"] = event.into();
    let _ = QUEUE.try_send(Entry::Line(format!("{fields}\n")));
}

pub fn flush() {
    let (marker, dropped) = mpsc::channel();
    let _ = QUEUE.try_send(Entry::Marker(marker));
    let _ = dropped.recv_timeout(Duration::from_secs(1));
}
