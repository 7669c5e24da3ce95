//! How an apply is to run, and what it says while it does.

use std::sync::Arc;
use std::time::Duration;

use tokio_util::sync::CancellationToken;

use crate::error::{Code, Error};
use crate::plan;

/// What becomes of the steps that landed before one failed.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum OnFailure {
    /// They are undone.
    #[default]
    Rollback,
    /// They stay, unless the guard has taken them back.
    Keep,
}

/// Progress, as it happens.
#[derive(Debug, Clone)]
pub enum Event {
    /// This many more steps are done.
    Advanced(usize),
    /// What is going on besides steps, such as waiting for the guard.
    Note(String),
}

/// The settings of one apply.
#[derive(Clone)]
pub struct Options {
    /// What to do after a failure.
    pub on_failure: OnFailure,
    /// How long the router waits for the confirmation before its guard runs.
    pub guard_timeout: Duration,
    /// How long after the last write the checks begin.
    pub settle_time: Duration,
    /// Who is applying, for the journal.
    pub identity: String,
    /// What the applies of one command share. A rollout makes it.
    pub run_id: Option<String>,
    /// Stops after the writes in flight, and counts as a failure.
    pub cancel: CancellationToken,
    /// Called for each event.
    pub progress: Arc<dyn Fn(Event) + Send + Sync>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            on_failure: OnFailure::default(),
            guard_timeout: plan::Options::default().guard_timeout(),
            settle_time: Duration::from_secs(1),
            identity: String::new(),
            run_id: None,
            cancel: CancellationToken::new(),
            progress: Arc::new(|_| {}),
        }
    }
}

/// How an apply fails when [`Options::cancel`] stops it.
pub(super) fn interrupted() -> Error {
    let remedy = "Apply again to finish it.";
    Error::new(Code::Interrupted, "the apply was interrupted", remedy)
}
