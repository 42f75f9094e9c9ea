//! Mounts the playground. It compiles what visitors send, so each evaluation is a job, and few run at once.

use std::sync::Arc;

use axum::Router;
use axum::extract::{Request, State};
use axum::http::{StatusCode, Uri, header};
use axum::response::IntoResponse;
use axum::routing::{get, post};
use tokio::sync::Semaphore;
use tokio::task::spawn_blocking;

use super::{Problem, Server, body};
use crate::playground;

const REQUEST_BYTES: usize = 1 << 20;
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self'; \
                      connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

static EVALUATIONS: Semaphore = Semaphore::const_new(4);

pub fn routes() -> Router<Arc<Server>> {
    Router::new()
        .route("/", get(asset))
        .route("/playground/{file}", get(asset))
        .route("/playground/evaluate", post(evaluate))
}

async fn asset(uri: Uri) -> Result<impl IntoResponse, Problem> {
    let (content_type, bytes) = playground::asset(uri.path()).ok_or_else(Problem::no_such_path)?;
    let headers = [
        (header::CONTENT_TYPE, content_type),
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "no-referrer"),
        (header::CACHE_CONTROL, "no-cache"),
    ];
    Ok((headers, bytes))
}

async fn evaluate(server: State<Arc<Server>>, request: Request) -> Result<impl IntoResponse, Problem> {
    // Another site's page cannot send this type without CORS.
    if !body::MediaType::of(request.headers()).is("application/json") {
        return Err(Problem::new(StatusCode::UNSUPPORTED_MEDIA_TYPE, "the body must be application/json"));
    }
    let slot = server.take_slot()?;
    let request = body::collect(request.into_body(), REQUEST_BYTES, server.options.idle_timeout).await?;
    // Typing starts evaluations faster than they end, so they queue; the slots bound the queue.
    let turn = EVALUATIONS.acquire().await;
    let answer = spawn_blocking(move || {
        let _turn = turn;
        body::holding(playground::evaluate(&request), slot)
    });
    Ok(([(header::CONTENT_TYPE, "application/json")], answer.await?))
}
