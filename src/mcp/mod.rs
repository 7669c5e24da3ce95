//! The MCP server: a thin face over the engine. See `docs/mcp.md`.
//!
//! A call comes in (`handler`), is checked against its schema (`arguments`), admitted and audited (`call`), carried
//! out (`look`, `describe`, `read`, `plan`, `write`) and put into words (`reply`, `outcome`).

mod arguments;
mod bearer;
mod call;
mod describe;
mod handler;
mod http;
mod listener;
mod look;
mod metrics;
mod outcome;
mod peers;
mod plan;
mod read;
mod reply;
mod steps;
mod tools;
mod write;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use jiff::SignedDuration;
use rmcp::ServiceExt;
use tokio::sync::Mutex;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use crate::config::Identities;
use crate::engine::Engine;
use crate::engine::tickets::{Confirmations, Tickets};
use crate::error::{Error, Result};
use handler::Handler;
use metrics::Metrics;

#[derive(Debug, Clone, Default)]
pub struct Options {
    pub read_only: bool,
    /// Offer the step tools on their own too.
    pub step_tools: bool,
    /// What the `path` of a plan lies under.
    pub state_dir: Option<PathBuf>,
    /// Files that are never desired state, wherever they lie.
    pub not_state: Vec<PathBuf>,
    /// Names that the `Host` header may have, beyond addresses, `localhost` and the bind host.
    pub allowed_hosts: Vec<String>,
    pub allowed_origins: Vec<String>,
}

pub struct Server {
    engine: Arc<Engine>,
    options: Options,
    identities: Identities,
    plans: Tickets<plan::Proposal>,
    confirmations: Confirmations,
    /// Held from planning to the last write, so that a queued apply sees what the one before it did.
    turns: HashMap<String, Mutex<()>>,
    metrics: Metrics,
    calls: TaskTracker,
    stop: CancellationToken,
}

impl Server {
    /// It serves until `stop` is cancelled, which also stops the calls in flight.
    pub fn new(
        engine: Arc<Engine>,
        options: Options,
        stop: CancellationToken,
    ) -> Result<Arc<Self>> {
        let canonical = |path: &PathBuf| {
            path.canonicalize()
                .map_err(|cause| Error::unreadable(path, &cause))
        };
        let state_dir = options.state_dir.as_ref().map(canonical).transpose()?;
        let (retention, pruner) = (
            engine.environment.snapshot_retention()?,
            Arc::clone(&engine),
        );
        let server = Self {
            options: Options {
                state_dir,
                ..options
            },
            identities: Identities::load(&engine.environment)?,
            plans: Tickets::new(SignedDuration::from_mins(15)),
            confirmations: Confirmations::default(),
            turns: engine
                .routers
                .iter()
                .map(|router| (router.id.clone(), Mutex::default()))
                .collect(),
            metrics: Metrics::default(),
            calls: TaskTracker::new(),
            stop,
            engine,
        };
        server
            .calls
            .spawn_blocking(move || pruner.journals.prune(retention));
        Ok(Arc::new(server))
    }

    /// Serves one client, until it closes our standard input.
    pub async fn stdio(self: Arc<Self>) -> Result<()> {
        let identity = Some(Arc::new(self.identities.stdio(&self.engine.environment)?));
        let serving = Handler {
            server: Arc::clone(&self),
            identity,
        }
        .serve(rmcp::transport::stdio());
        match self.stop.run_until_cancelled(serving).await {
            Some(Ok(service)) => {
                let (close, mut closed) = (
                    service.cancellation_token(),
                    std::pin::pin!(service.waiting()),
                );
                if self.stop.run_until_cancelled(&mut closed).await.is_none() {
                    // The client is still there, and should hear how its calls ended.
                    self.finish().await;
                    close.cancel();
                    let _ = closed.await;
                }
            }
            // The cause may quote the client's message.
            Some(Err(_)) => tracing::warn!("the client left, or did not begin with an MCP request"),
            None => {}
        }
        self.finish().await;
        Ok(())
    }

    /// Whether the routers are those of `--lab`, which clients are told.
    fn is_simulated(&self) -> bool {
        self.engine.journals.simulated
    }

    /// Stops the calls in flight, and waits until each apply has left its router in order.
    async fn finish(&self) {
        self.stop.cancel();
        self.calls.close();
        self.calls.wait().await;
    }
}
