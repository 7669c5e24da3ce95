//! The exit status of the process.

use crate::apply::{Report, Status};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Exit {
    Done = 0,
    Failed = 1,
    ChangesPending = 2,
}

impl Exit {
    pub fn failed_if(has_failed: bool) -> Self {
        if has_failed { Self::Failed } else { Self::Done }
    }

    /// Fails unless every router succeeded.
    pub fn after(reports: &[Report]) -> Self {
        Self::failed_if(!reports.iter().all(Report::is_success))
    }

    /// As [`Exit::after`], but tells plans with changes from those without.
    pub fn detailed(reports: &[Report]) -> Self {
        let has_changes = reports
            .iter()
            .any(|report| report.status == Status::Changes);
        match Self::after(reports) {
            Self::Done if has_changes => Self::ChangesPending,
            exit => exit,
        }
    }
}
