//! Hosts a folder of specs over HTTP. docs/hosting.md describes it from outside.
//!
//! Tokio's threads move bytes and run small records on a short budget. All other work is a *job*: it has a thread
//! to itself and holds one of a fixed number of slots, so that neither a slow spec nor a crowd stalls the rest.

pub mod access;
mod body;
mod catalog;
pub mod connections;
mod document;
pub mod log;
pub mod metrics;
pub mod options;
mod playground;
mod problem;
mod routes;
mod scopes;
mod stream;
mod version;

use std::path::Path;
use std::sync::Arc;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::failure::Failure;
use crate::report::Message;
pub use options::Options;
pub use problem::Problem;

/// What all requests share.
struct Server {
    options: Options,
    access: access::Access,
    catalog: catalog::Catalog,
    scopes: scopes::Scopes,
    metrics: metrics::Metrics,
    slots: Arc<Semaphore>,
}

impl Server {
    fn take_slot(&self) -> Result<OwnedSemaphorePermit, Problem> {
        Arc::clone(&self.slots).try_acquire_owned().map_err(|_| Problem::overloaded())
    }
}

/// Serves until a signal has come and the requests under way have ended.
pub fn run(folder: Option<&Path>, options: Options) -> Result<(), Failure> {
    let server = Arc::new(Server {
        access: access::Access::new(&options.access, options.listen)?,
        catalog: catalog::Catalog::default(),
        scopes: scopes::Scopes::new(&options)?,
        metrics: metrics::Metrics::new(),
        slots: Arc::new(Semaphore::new(options.max_jobs.into())),
        options,
    });
    if let Some(folder) = folder {
        catalog::watch(folder, &server)?;
    }
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .enable_all()
        .max_blocking_threads(server.options.max_jobs.into())
        .build()
        .map_err(|error| Failure::usage(Message::error(format!("cannot start the server: {error}"))))?;
    let served = runtime.block_on(serve(&server));
    runtime.shutdown_background();
    log::flush();
    served
}

async fn serve(server: &Arc<Server>) -> Result<(), Failure> {
    let Options { listen, max_connections, idle_timeout, drain_timeout, .. } = server.options;
    let stopping = connections::watch_signals()?;
    let listener = connections::listen(listen).await?;
    let bounds = connections::Bounds { max_connections, idle_timeout, drain_timeout };
    connections::serve(listener, routes::Routes::new(server), bounds, stopping).await;
    Ok(())
}
