//! The paths, and what every request goes through.
//!
//! Transforms are reached without the router, whose boxes and maps cost as much as transforming a record.

use std::sync::Arc;
use std::time::Instant;

use axum::Router;
use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::{HeaderMap, HeaderName, HeaderValue, Method, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use hyper::body::Incoming;
use hyper::service::Service;
use hyper_util::service::TowerToHyperService;
use percent_encoding::percent_decode_str;
use serde_json::json;

use super::connections::Site;
use super::version::Version;
use super::{Problem, Server, body, document, log, playground, quick, stream};
use crate::input::{self, Format};

type Shared = State<Arc<Server>>;

const JSON: [(HeaderName, &str); 1] = [(header::CONTENT_TYPE, "application/json")];

pub struct Routes {
    server: Arc<Server>,
    router: TowerToHyperService<Router>,
}

impl Routes {
    pub fn new(server: &Arc<Server>) -> Self {
        let mut router = Router::new()
            .route("/v1/transforms", get(async |server: Shared| (JSON, server.catalog.listing().to_string())))
            .route("/healthz", get(async || "ok\n"))
            .route("/metrics", get(async |server: Shared| server.metrics.page()))
            .route("/openapi.json", get(async || (JSON, include_str!("openapi.json"))))
            .fallback(async || Problem::no_such_path());
        if server.options.has_playground() {
            router = router.merge(playground::routes());
        }
        let router = router.method_not_allowed_fallback(async || Problem::wrong_method());
        Self {
            server: Arc::clone(server),
            router: TowerToHyperService::new(router.with_state(Arc::clone(server))),
        }
    }

    async fn route(&self, request: Request<Incoming>, began: Instant) -> Response {
        let (server, path) = (&*self.server, request.uri().path());
        let Some(name) = path.strip_prefix("/v1/transforms/") else {
            if server.options.echo && path == "/v1/echo" {
                return echo(server, request.into_body()).await.into_response();
            }
            return self.router.call(request).await.into_response();
        };
        if request.method() != Method::POST {
            return ([(header::ALLOW, "POST")], Problem::wrong_method()).into_response();
        }
        let name = percent_decode_str(name).decode_utf8();
        let Some(version) = name.ok().and_then(|name| server.catalog.get(&name)) else {
            let detail = "no transform of this name is loaded; /v1/transforms lists them";
            return Problem::new(StatusCode::NOT_FOUND, detail).into_response();
        };
        let (head, body) = request.into_parts();
        transform(server, &version, &head.headers, body, began).await
    }
}

impl Site for Routes {
    async fn answer(&self, request: Request<Incoming>, is_surplus: bool) -> Response {
        let (server, began) = (&self.server, Instant::now());
        let (method, uri) = (request.method().clone(), request.uri().clone());
        let response = match server.access.check(&request) {
            Err(problem) => problem.into_response(),
            Ok(()) if is_surplus => Problem::overloaded().into_response(),
            Ok(()) => self.route(request, began).await,
        };
        let status = response.status().as_u16();
        if status >= 400 {
            server.metrics.failures.get_or_create(&[("status", status.to_string())]).inc();
        }
        if status >= 400 || server.options.access_log {
            let fields = json!({
                "method": format!("{:.16}", method.as_str()),
                "path": format!("{:.200}", uri.path()),
                "status": status,
                "microseconds": began.elapsed().as_micros() as u64,
            });
            log::write(if status >= 400 { "warning" } else { "info" }, "request", fields);
        }
        response
    }
}

async fn echo(server: &Server, body: Incoming) -> Result<Response, Problem> {
    let bytes = body::collect(body, quick::RECORD_BYTES, server.options.idle_timeout).await?;
    Ok(([(header::CONTENT_TYPE, const { HeaderValue::from_static("application/json") })], Body::from(bytes))
        .into_response())
}

async fn transform(
    server: &Server,
    version: &Arc<Version>,
    headers: &HeaderMap,
    body: Incoming,
    began: Instant,
) -> Response {
    let (series, input) = (&version.series, stream_options(headers, &version.input));
    let is_stream = input.is_some();
    let result = run(server, version, input, headers, body).await;
    // A stream that has begun counts for itself.
    if result.is_err() || !is_stream {
        if result.is_err() { &series.errors } else { &series.records }.inc();
        series.seconds.observe(began.elapsed().as_secs_f64());
    }
    let mut response = result.into_response();
    response
        .headers_mut()
        .insert(const { HeaderName::from_static("remold-spec-hash") }, version.hash.clone());
    response
}

async fn run(
    server: &Server,
    version: &Arc<Version>,
    input: Option<Box<input::Options>>,
    headers: &HeaderMap,
    body: Incoming,
) -> Result<Response, Problem> {
    let context = server.scopes.of_request(headers)?;
    let is_gzip = body::is_gzip(headers)?;
    match input {
        // Boxed, so that the far commoner document does not carry this future's size.
        Some(input) => {
            Box::pin(stream::transform(server, version, context, Body::new(body), is_gzip, &input)).await
        }
        None => document::transform(server, version, context, body, is_gzip).await,
    }
}

/// How to read the body, unless it is one document.
fn stream_options(headers: &HeaderMap, own: &input::Options) -> Option<Box<input::Options>> {
    let media_type = body::MediaType::of(headers);
    let (format, delimiter) = if media_type.is("text/csv") {
        (Format::Csv, own.delimiter)
    } else if media_type.is("text/tab-separated-values") {
        (Format::Csv, Some(b'\t'))
    } else if own.split || media_type.is("application/x-ndjson") || media_type.is("application/jsonl") {
        (Format::Json, None)
    } else {
        return None;
    };
    // No title is passed over by guesswork, since the client would not see the warning.
    Some(Box::new(input::Options {
        from: Some(format),
        delimiter,
        skip_lines: own.skip_lines.or(Some(0)),
        ..own.clone()
    }))
}
