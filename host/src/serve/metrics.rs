//! What `/metrics` shows. Labels come from the folder and from status codes, so no client can multiply them.

use axum::http::header;
use axum::response::{IntoResponse, Response};
use prometheus_client::encoding::text;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;

type Labelled<M> = Family<[(&'static str, String); 1], M>;

pub struct Metrics {
    registry: Registry,
    records: Labelled<Counter>,
    errors: Labelled<Counter>,
    seconds: Labelled<Histogram>,
    broken: Labelled<Gauge>,
    pub failures: Labelled<Counter>,
    pub versions: Gauge,
}

/// One transform's series, which outlast its versions.
#[derive(Clone)]
pub struct Series {
    pub records: Counter,
    pub errors: Counter,
    pub seconds: Histogram,
    pub broken: Gauge,
}

impl Metrics {
    pub fn new() -> Self {
        let mut metrics = Self {
            registry: Registry::with_prefix("remold"),
            records: Family::default(),
            errors: Family::default(),
            seconds: Family::new_with_constructor(|| Histogram::new(exponential_buckets(1e-5, 4.0, 11))),
            broken: Family::default(),
            failures: Family::default(),
            versions: Gauge::default(),
        };
        let Self { registry, records, errors, seconds, broken, failures, versions } = &mut metrics;
        registry.register("records", "Records that were transformed", records.clone());
        registry.register("errors", "Records and bodies that failed", errors.clone());
        registry.register(
            "request_duration_seconds",
            "From a request's head to its last result",
            seconds.clone(),
        );
        registry.register("spec_broken", "1 while the files on disk do not compile", broken.clone());
        registry.register("failed_requests", "Responses with a status of 400 or more", failures.clone());
        registry.register(
            "loaded_versions",
            "Compiled transforms in memory, old and current",
            versions.clone(),
        );
        metrics
    }

    pub fn series(&self, transform: &str) -> Series {
        let labels = [("transform", transform.into())];
        Series {
            records: self.records.get_or_create_owned(&labels),
            errors: self.errors.get_or_create_owned(&labels),
            seconds: self.seconds.get_or_create_owned(&labels),
            broken: self.broken.get_or_create_owned(&labels),
        }
    }

    pub fn forget(&self, transform: &str) {
        let labels = [("transform", transform.into())];
        self.records.remove(&labels);
        self.errors.remove(&labels);
        self.seconds.remove(&labels);
        self.broken.remove(&labels);
    }

    pub fn page(&self) -> Response {
        page(&self.registry)
    }
}

pub fn page(registry: &Registry) -> Response {
    let mut page = String::new();
    text::encode(&mut page, registry).expect("a string takes any write");
    let content_type = "application/openmetrics-text; version=1.0.0; charset=utf-8";
    ([(header::CONTENT_TYPE, content_type)], page).into_response()
}
