//! Hosts a folder of specs over HTTP. docs/hosting.md describes it from outside.
//!
//! Event loops move bytes and run small records on a short budget. All other work is a *job*: it has a thread
//! to itself and holds one of a fixed number of slots, so that neither a slow spec nor a crowd stalls the rest.

pub mod access;
mod body;
mod catalog;
pub mod connections;
mod document;
mod lines;
pub mod log;
pub mod loops;
pub mod metrics;
pub mod options;
mod playground;
mod problem;
mod quick;
mod recorder;
mod routes;
mod scopes;
mod stream;
mod version;
mod wire;

use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::Arc;
use std::thread;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::failure::Failure;
use crate::report::Message;
use loops::Loops;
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
    /// Further threads that streams may borrow.
    helpers: Arc<Semaphore>,
}

impl Server {
    fn take_slot(&self) -> Result<OwnedSemaphorePermit, Problem> {
        Arc::clone(&self.slots).try_acquire_owned().map_err(|_| Problem::overloaded())
    }
}

/// Serves until a signal has come and the requests under way have ended.
pub fn run(folder: Option<&Path>, options: Options) -> Result<(), Failure> {
    let cores = thread::available_parallelism().map_or(1, NonZeroUsize::get);
    let helpers = cores - 1;
    let server = Arc::new(Server {
        access: access::Access::new(&options.access, options.listen)?,
        catalog: catalog::Catalog::default(),
        scopes: scopes::Scopes::new(&options)?,
        metrics: metrics::Metrics::new(),
        slots: Arc::new(Semaphore::new(options.max_jobs.into())),
        helpers: Arc::new(Semaphore::new(helpers)),
        options,
    });
    if let Some(folder) = folder {
        catalog::watch(folder, &server)?;
    }
    let jobs = usize::from(server.options.max_jobs) + helpers;
    let (runtime, loops) = Loops::start(server.options.loops(cores), jobs)
        .map_err(|error| Failure::usage(Message::error(format!("cannot start the server: {error}"))))?;
    let served = runtime.block_on(serve(&server, &loops));
    runtime.shutdown_background();
    log::flush();
    served
}

async fn serve(server: &Arc<Server>, loops: &Loops) -> Result<(), Failure> {
    let Options { listen, max_connections, idle_timeout, drain_timeout, .. } = server.options;
    let stopping = connections::watch_signals()?;
    let listener = connections::listen(listen).await?;
    let bounds = connections::Bounds { max_connections, idle_timeout, drain_timeout };
    connections::serve(listener, loops, routes::Routes::new(server), bounds, stopping).await;
    Ok(())
}
