//! An apply's checks: once before its first write, and then until they pass, while the guard is still armed.
//! If one fails, they are awaited once more after the undo.

use super::journal::{HeldBefore, Journal};
use super::lease::Lease;
use super::{Options, Planned};
use crate::base::words::count;
use crate::error::{Code, Error, Result, Warning};
use crate::live::{Changes, CheckResult, CheckStatus, Checker, DeclaredSecrets, Patience};
use crate::plan::Plan;
use crate::router::Client;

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
    let mut checker = Checker::new(plan.checks.clone(), secrets, Patience::UntilFailure)
        .quoting_only(&planned.options.readable);
    for index in 0..plan.checks.len() {
        let client = client_for_look(lease).await?;
        checker
            .look_before(index, &client, planned.earlier.as_ref())
            .await?;
    }
    journal.held_before(HeldBefore {
        checks: checker.held_before(),
        baseline: checker.baseline().cloned(),
    });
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
    let checks = count(checker.results.len(), "check");
    lease.connection.note(format!("running {checks}"));
    lease.keep().await?;
    // A session that a write has doomed may still show as up when the write is answered.
    tokio::time::sleep(options.settle_time).await;
    checker.start(changes, |result| {
        !spares_failing || result.failed_before != Some(true)
    });
    wait(checker, lease, options).await?;
    checker.verdict()
}

/// Warns of the checks that an apply of some menus does not wait for.
pub(super) fn spared(checker: &Checker) -> Vec<Warning> {
    let mut warnings = Vec::new();
    for result in &checker.results {
        if result.failed_before == Some(true) {
            let name = &result.name;
            let message =
                format!("the check `{name}` failed before the apply, and was not run again");
            let remedy = "It may need the steps in other menus, which were left out.";
            let error = Error::new(Code::CheckFailed, message, remedy);
            warnings.push(error.at(result.source.as_ref()).into());
        }
    }
    warnings
}

/// Waits until what held before a failed apply holds again, and warns of what does not.
///
/// A session takes its time to return. The same mistake, applied again before that, would find it down and pass.
pub(super) async fn after_undoing(
    mut checker: Checker,
    lease: &mut Lease,
    plan: &Plan,
    options: &Options,
) -> Vec<Warning> {
    // A row that was removed has come back with another id, so it stays excused.
    let changes = Changes::of(plan, |id| (!id.is_planned()).then_some(id));
    checker.start(changes, |_| true);
    // A check that is left undecided is warned of like one that has failed.
    let _ = wait(&mut checker, lease, options).await;
    let mut warnings = Vec::new();
    for result in checker.results {
        let CheckResult { name, seen, .. } = &result;
        let state = match result.status {
            CheckStatus::Passed => continue,
            CheckStatus::Failed => format!("still fails: {seen}"),
            CheckStatus::Skipped => "was not seen to pass again".to_owned(),
        };
        let message = format!("the apply was undone, but the check `{name}` {state}");
        let remedy = "It passed before the apply. Look at the router before you apply again, since `standard` watches only what is up.";
        let error = Error::new(Code::CheckFailed, message, remedy);
        warnings.push(error.at(result.source.as_ref()).into());
    }
    warnings
}

/// Looks until the checker is done. Fails if the lock or the guard is lost meanwhile.
async fn wait(checker: &mut Checker, lease: &mut Lease, options: &Options) -> Result<()> {
    loop {
        let tell = |note: String| lease.connection.note(note);
        let Some(index) = checker.next_due(&options.cancel, tell).await else {
            return Ok(());
        };
        let client = client_for_look(lease).await?;
        checker.look(index, &client.single_attempt()).await;
    }
}
