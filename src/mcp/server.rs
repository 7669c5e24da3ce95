//! What all calls share: the engine, the identities, and the plans and confirmations that are waiting.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use indexmap::IndexMap;
use jiff::SignedDuration;
use tokio::sync::Mutex;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::metrics::Metrics;
use super::steps::StepCall;
use crate::config::{Identities, Identity};
use crate::engine::Engine;
use crate::engine::tickets::{Confirmations, Reviewed, Tickets};
use crate::error::{Error, Result};
use crate::plan::Goal;

/// What a `planId` stands for.
pub(super) struct Proposal {
    /// By router.
    pub goals: IndexMap<String, Goal>,
    /// The routers that needed no change.
    pub unchanged: foldhash::HashSet<String>,
    /// The caller's steps, which is none for desired state. `None` for a fleet, which is answered router by router.
    pub steps: Option<Vec<StepCall>>,
    pub reviewed: Reviewed,
}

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
    pub(super) engine: Arc<Engine>,
    pub(super) options: Options,
    pub(super) identities: Identities,
    pub(super) plans: Tickets<Proposal>,
    pub(super) confirmations: Confirmations,
    /// Held from planning to the last write, so that a queued apply sees what the one before it did.
    pub(super) turns: HashMap<String, Mutex<()>>,
    pub(super) metrics: Metrics,
    pub(super) calls: TaskTracker,
    pub(super) stop: CancellationToken,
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
        let retention = engine.environment.snapshot_retention()?;
        let pruner = Arc::clone(&engine);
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

    /// Whether `apply_plan` is of any use to this caller. Nobody else is told of it.
    pub(super) fn lets_write(&self, identity: &Identity) -> bool {
        !self.options.read_only
            && identity.check_write().is_ok()
            && identity.allows_tool("apply_plan")
    }

    /// Stops the calls in flight, and waits until each apply has left its router in order.
    pub(super) async fn finish(&self) {
        self.stop.cancel();
        self.calls.close();
        self.calls.wait().await;
    }
}
