//! `/metrics` and `/healthz`, on a thread of their own, under the HTTP host's rules of access.

use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use axum::http::{Method, Request};
use axum::response::{IntoResponse, Response};
use hyper::body::Incoming;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::registry::Registry;
use rdkafka::Statistics;
use tokio::sync::watch;

use super::{Options, failure, lock};
use crate::failure::Failure;
use crate::serve::access::Access;
use crate::serve::connections::{self, Bounds, Site};
use crate::serve::loops::Loops;
use crate::serve::{Problem, metrics};

type Labelled<const N: usize, M> = Family<[(&'static str, String); N], M>;

pub struct Metrics {
    /// Locked while the lag is replaced, so that no page lacks it.
    registry: Mutex<Registry>,
    records: Labelled<1, Counter>,
    errors: Labelled<1, Counter>,
    lag: Labelled<2, Gauge>,
    pub unfinished: Gauge,
}

/// Of one topic that is read.
pub struct Series {
    pub records: Counter,
    pub errors: Counter,
}

impl Metrics {
    fn new() -> Self {
        let metrics = Self {
            registry: Mutex::new(Registry::with_prefix("remold")),
            records: Family::default(),
            errors: Family::default(),
            lag: Family::default(),
            unfinished: Gauge::default(),
        };
        let Self { registry, records, errors, lag, unfinished } = &metrics;
        let mut registry = lock(registry);
        registry.register("records", "Records whose results were acknowledged", records.clone());
        registry.register("errors", "Records that became dead letters", errors.clone());
        registry.register("kafka_lag", "Offsets after the committed one", lag.clone());
        registry.register("kafka_unfinished", "Records read but not yet acknowledged", unfinished.clone());
        drop(registry);
        metrics
    }

    pub fn series(&self, topic: &str) -> Series {
        let labels = [("topic", topic.into())];
        Series {
            records: self.records.get_or_create_owned(&labels),
            errors: self.errors.get_or_create_owned(&labels),
        }
    }

    /// librdkafka's own figure is missing until the first commit, which is when lag is most likely.
    pub fn set_lag(&self, statistics: &Statistics) {
        let _page = lock(&self.registry);
        self.lag.clear();
        for (name, topic) in &statistics.topics {
            for (number, partition) in
                topic.partitions.iter().filter(|(_, each)| each.desired && each.ls_offset >= 0)
            {
                let lag = partition.ls_offset - partition.committed_offset.max(partition.lo_offset).max(0);
                self.lag
                    .get_or_create(&[("topic", name.clone()), ("partition", number.to_string())])
                    .set(lag.max(0));
            }
        }
    }
}

struct Monitor {
    access: Access,
    metrics: Arc<Metrics>,
}

impl Site for Monitor {
    async fn answer(&self, request: Request<Incoming>, is_surplus: bool) -> Response {
        let is_read = matches!(*request.method(), Method::GET | Method::HEAD);
        match (self.access.check(&request), request.uri().path()) {
            (Err(problem), _) => problem.into_response(),
            _ if is_surplus => Problem::overloaded().into_response(),
            (_, "/healthz") if is_read => "ok\n".into_response(),
            (_, "/metrics") if is_read => metrics::page(&lock(&self.metrics.registry)),
            _ => Problem::no_such_path().into_response(),
        }
    }
}

/// Serves for as long as the process lives, if `--listen` was given.
pub fn start(options: &Options) -> Result<Arc<Metrics>, Failure> {
    let metrics = Arc::new(Metrics::new());
    let Some(address) = options.listen else { return Ok(metrics) };
    let monitor = Monitor { access: Access::new(&options.access, address)?, metrics: Arc::clone(&metrics) };
    let (runtime, loops) = Loops::start(1, 1).map_err(failure)?;
    let listener = runtime.block_on(connections::listen(address))?;
    let bounds =
        Bounds { max_connections: 32, idle_timeout: Duration::from_secs(30), drain_timeout: Duration::ZERO };
    let serve = move || {
        let (_never, stopping) = watch::channel(false);
        runtime.block_on(connections::serve(listener, &loops, monitor, bounds, stopping));
    };
    thread::Builder::new().spawn(serve).map_err(failure)?;
    Ok(metrics)
}
