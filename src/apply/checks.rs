//! An apply's checks: once before its first write, and then until they pass, while the guard is still armed.

use super::journal::{HeldBefore, Journal};
use super::lease::Lease;
use super::{Options, Planned};
use crate::base::words::count;
use crate::error::Result;
use crate::live::{Changes, Checker, DeclaredSecrets, Patience};
use crate::plan::Plan;
use crate::router::Client;

impl HeldBefore {
    fn of(checker: &Checker) -> Self {
        let mut checks = Vec::new();
        for (check, result) in checker.checks().iter().zip(&checker.results) {
            if result.failed_before == Some(false) {
                checks.push(check.clone());
            }
        }
        Self {
            checks,
            baseline: checker.baseline().cloned(),
        }
    }
}

/// Renews the lock and the guard if they are due, so that the look which follows cannot overlap that.
async fn client_for_look(lease: &mut Lease) -> Result<Client> {
    lease.keep().await?;
    // A failing resolver is no reason to stop talking to the router.
    Ok(lease.writer(false).past_breaker())
}

/// Looks once at each check of `plan`, and tells the journal which held. Only a baseline that cannot be read fails this.
pub(super) async fn before_writing(
    lease: &mut Lease,
    plan: &Plan,
    planned: &Planned,
    journal: &mut Journal,
) -> Result<Option<Checker>> {
    if plan.checks.is_empty() {
        return Ok(None);
    }
    let secrets = DeclaredSecrets::of(&planned.goal);
    let mut checker = Checker::new(plan.checks.clone(), secrets, Patience::UntilFailure);
    for index in 0..plan.checks.len() {
        let client = client_for_look(lease).await?;
        checker
            .look_before(index, &client, planned.earlier.as_ref())
            .await?;
    }
    journal.held_before(HeldBefore::of(&checker));
    Ok(Some(checker))
}

/// Waits until the checks pass. With `spares_failing`, those that failed before the apply are left for later.
pub(super) async fn after_writing(
    checker: &mut Checker,
    lease: &mut Lease,
    changes: Changes,
    spares_failing: bool,
    options: &Options,
) -> Result<()> {
    let checks = count(checker.checks().len(), "check");
    lease.connection.note(format!("running {checks}"));
    lease.keep().await?;
    // A session that a write has doomed may still show as up when the write is answered.
    tokio::time::sleep(options.settle_time).await;
    checker.start(changes, |result| {
        !spares_failing || result.failed_before != Some(true)
    });
    let mut said = String::new();
    loop {
        let tell = |note: String| {
            if note != said {
                lease.connection.note(note.clone());
                said = note;
            }
        };
        let Some(index) = checker.next_due(&options.cancel, tell).await else {
            return checker.verdict();
        };
        let client = client_for_look(lease).await?;
        checker.look(index, &client.single_attempt()).await;
    }
}
