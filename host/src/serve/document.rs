//! Transforms a body that is one JSON document.

use std::sync::Arc;

use axum::body::{Body, Bytes, HttpBody};
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use hyper::body::Incoming;
use remold::Context;
use tokio::task::spawn_blocking;
use tokio::time::Instant;

use super::body::{self, Patience, Unpacked};
use super::version::Version;
use super::{Problem, Server, quick};

pub async fn transform(
    server: &Server,
    version: &Arc<Version>,
    context: Option<Context>,
    body: Incoming,
    is_gzip: bool,
) -> Result<Response, Problem> {
    let (limit, patience) = (server.options.max_body_size, server.options.idle_timeout);
    let body = match body.size_hint().exact().filter(|_| !is_gzip) {
        Some(size) if size > limit as u64 => return Err(Problem::too_large(limit)),
        Some(size) if size <= quick::RECORD_BYTES as u64 => {
            let record = body::collect(body, quick::RECORD_BYTES, patience).await?;
            if let Some(output) = version.run_quickly(&record, context.as_ref()) {
                return Ok(respond(output?.into()));
            }
            Body::from(record)
        }
        _ => Body::new(body),
    };
    let (slot, version) = (server.take_slot()?, Arc::clone(version));
    let job = spawn_blocking(move || {
        let record =
            Unpacked::new(body, is_gzip, limit, Patience::Until(Instant::now() + patience)).read_whole()?;
        let mut output = Vec::new();
        version.runner(context).load(&record, 0..record.len())?.run(&mut output)?;
        Ok(respond(body::holding(output, slot)))
    });
    job.await?
}

/// A pipeline can filter a record out, or split it into several.
fn respond(lines: Bytes) -> Response {
    let content_type = match memchr::memchr(b'\n', &lines) {
        None => return StatusCode::NO_CONTENT.into_response(),
        Some(end) if end + 1 == lines.len() => const { HeaderValue::from_static("application/json") },
        Some(_) => const { HeaderValue::from_static("application/x-ndjson") },
    };
    ([(header::CONTENT_TYPE, content_type)], Body::from(lines)).into_response()
}
