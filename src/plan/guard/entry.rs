//! The guard as a plan hands it to an apply, and the scheduler entry that runs it.

use crate::model::Fields;
use crate::rsc::Script;

pub use crate::model::GUARD_NAME;

/// What the router runs by itself unless the apply is confirmed.
#[derive(Debug, Clone)]
pub struct GuardScript {
    /// To be run in this order. None is longer than [`crate::rsc::LONGEST_SCRIPT`].
    pub(crate) parts: Vec<Script>,
    /// The steps that it takes back.
    pub steps: Vec<usize>,
    /// Without a scheduler it can only run as a background job, which is not counted on.
    pub has_scheduler: bool,
    /// The router's release can tell us what a script printed.
    pub(crate) has_script_output: bool,
    /// The policies to run it with: those that it could need and our user has.
    pub(crate) policy: Option<String>,
}

/// Whether this row of `/system/device-mode` lets the guard be armed.
pub fn allows_scheduler(mode: &Fields) -> bool {
    if mode.is_true("flagged") {
        false
    } else if mode.has("scheduler") {
        mode.is_true("scheduler")
    } else {
        mode.str("mode") != "home"
    }
}
