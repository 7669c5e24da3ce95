//! Carries out a plan: lock, check, arm the guard, walk, confirm, read back, and undo on failure.

mod connection;
mod device;
mod dynamic;
pub mod journal;
mod lease;
mod recover;
mod report;
mod run;
mod verify;
mod walk;

use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio_util::sync::CancellationToken;

pub use device::Device;
pub use lease::guard::is_any_armed as has_pending_guard;
pub use report::{Outcome, Report, State, Status};
pub use run::run;

use crate::error::Result;
use crate::plan::{self, Goal, Plan, Snapshot};
use crate::router::Client;
use lease::guard;

/// A plan with everything that it was made from.
#[derive(Debug, Clone)]
pub struct Planned {
    pub router_id: String,
    pub plan: Arc<Plan>,
    pub goal: Goal,
    pub options: plan::Options,
    /// The apply that this plan rolls back.
    pub undoes: Option<String>,
    /// The device that it may be applied to, where a journal or a saved plan has named one.
    pub device: Option<Device>,
    pub(crate) snapshot: Snapshot,
    pub(crate) made: Instant,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum OnFailure {
    #[default]
    Rollback,
    Keep,
}

#[derive(Debug, Clone)]
pub enum Event {
    /// This many more steps are done.
    Advanced(usize),
    /// What is going on besides steps, such as waiting for the guard.
    Note(String),
}

#[derive(Clone)]
pub struct Options {
    pub on_failure: OnFailure,
    pub guard_timeout: Duration,
    /// Who is applying, for the journal.
    pub identity: String,
    /// Stops after the writes in flight, and counts as a failure.
    pub cancel: CancellationToken,
    pub progress: Arc<dyn Fn(Event) + Send + Sync>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            on_failure: OnFailure::default(),
            guard_timeout: Duration::from_secs(120),
            identity: String::new(),
            cancel: CancellationToken::new(),
            progress: Arc::new(|_| {}),
        }
    }
}

impl Planned {
    pub fn report(&self) -> Report {
        Report {
            device: self.device.clone(),
            ..Report::of_plan(&self.router_id, Arc::clone(&self.plan))
        }
    }

    /// "No changes" must not be the last word while the guard of a dead apply is yet to revert them.
    pub(crate) async fn look_for_guard(&mut self, client: &Client) -> Result<()> {
        if !self.needs_apply() && !self.plan.would_fail() && guard::is_any_armed(client).await? {
            Arc::make_mut(&mut self.plan).note_pending_guard();
        }
        Ok(())
    }

    /// Whether an apply has something to do, and nothing stands in its way.
    pub fn is_ready(&self) -> bool {
        self.needs_apply() && !self.plan.would_fail()
    }

    /// Whether an apply has anything to do. A guard left by a dead apply must be dealt with too.
    fn needs_apply(&self) -> bool {
        self.plan.has_changes() || self.plan.has_pending_guard
    }
}
