//! A plan that is ready to be reviewed and applied.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::device::Device;
use super::report::Report;
use crate::live::Baseline;
use crate::plan::{self, Goal, Plan, Snapshot};

/// A plan with everything that it was made from.
#[derive(Debug, Clone)]
pub struct Planned {
    /// The router's id in routers.yaml.
    pub router_id: String,
    /// The steps.
    pub plan: Arc<Plan>,
    /// What the plan is to achieve. An apply plans it again if the router has changed.
    pub(crate) goal: Goal,
    /// What the user allowed.
    pub options: plan::Options,
    /// The apply that this plan rolls back.
    pub undoes: Option<String>,
    /// The device that it may be applied to, where a journal or a saved plan has named one.
    pub(crate) device: Option<Device>,
    /// In a rollback, what was up before the apply that it undoes.
    pub(crate) earlier: Option<Baseline>,
    pub(crate) snapshot: Snapshot,
    pub(crate) made: Instant,
}

impl Planned {
    /// The report of the plan alone.
    pub fn report(&self) -> Report {
        Report {
            is_rollback: self.undoes.is_some(),
            device: self.device.clone(),
            ..Report::of_plan(&self.router_id, Arc::clone(&self.plan))
        }
    }

    /// Whether an apply has something to do, and nothing stands in its way.
    pub fn is_ready(&self) -> bool {
        self.plan.needs_apply() && !self.plan.would_fail()
    }

    /// Whether it was made a moment ago. Otherwise rows that it does not touch may have changed too.
    pub(super) fn is_fresh(&self) -> bool {
        self.made.elapsed() <= Duration::from_secs(2)
    }
}
