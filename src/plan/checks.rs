//! What checks mean for a plan. Running them is the apply's job.
//!
//! They run while the guard is armed, so that the router reverts by itself if we die meanwhile. A plan with checks
//! therefore guards every step that can be guarded, and keeps what could never be taken back until they have passed:
//!
//! ```text
//! Arm, steps, new secrets, Checks, Confirm, removals of secrets, the clock, what is irreversible, Checks
//! ```

use std::borrow::Cow;

use super::schedule::Task;
use super::{Checks, Goal, GuardMode, Options, Plan, Snapshot};
use crate::base::words::{closest, count};
use crate::catalog::{self, scalar::show_duration};
use crate::desired::{Check, Test};
use crate::error::{Code, Error, Hint, Warning, WarningCode};

/// `options` with the checks that this plan is to run.
pub(super) fn with_checks<'a>(options: &'a Options, goal: &Goal) -> Cow<'a, Options> {
    let checks = match goal {
        _ if options.no_checks || options.differences_only || options.script.is_some() => &[][..],
        Goal::State(desired) => &desired.checks,
        Goal::Undo(_) | Goal::Requests(_) => &options.checks.0,
    };
    if checks.is_empty() && options.checks.is_empty() {
        return Cow::Borrowed(options);
    }
    Cow::Owned(Options {
        checks: Checks(checks.to_vec()),
        ..options.clone()
    })
}

/// Gives a scheduled plan its checks, and says what is wrong with them.
pub(super) fn attach(plan: &mut Plan, snapshot: &Snapshot, options: &Options) {
    plan.checks.clone_from(&options.checks.0);
    for check in &options.checks.0 {
        plan.problems.extend(outlasts_guard(check, options));
        plan.warnings.extend(mistyped_menu(check));
    }
    if !snapshot.is_offline() {
        plan.warnings.extend(unguarded_steps(plan, options));
    }
}

/// The guard's time is how long its owner will leave a router broken. A check that a journal has kept was let through
/// once, and must not stand in the way of a rollback.
fn outlasts_guard(check: &Check, options: &Options) -> Option<Error> {
    let (within, place) = (check.within?, check.place.as_ref()?);
    let timeout = options.guard_timeout();
    if options.guard == GuardMode::Off || within < timeout {
        return None;
    }
    let message = format!(
        "the check `{check}` may take {}, but the guard waits only {}",
        show_duration(within),
        show_duration(timeout)
    );
    Some(Error::hinted(Code::ValidationError, message, Hint::ShortenWithin).at(place))
}

/// Only the router can say that it lacks a menu, and then the check fails.
fn mistyped_menu(check: &Check) -> Option<Warning> {
    let Test::Rows(rows) = &check.test else {
        return None;
    };
    if catalog::menu(&rows.menu).is_some() || catalog::is_status(&rows.menu) {
        return None;
    }
    let meant = closest(&rows.menu, catalog::paths().chain(catalog::status_paths()))?;
    let message = format!(
        "the check `{check}` fails unless the router has a menu {}",
        rows.menu
    );
    let error = Error::new(
        Code::UnknownMenu,
        message,
        format!("Did you mean `{meant}`?"),
    );
    Some(error.at(check.place.as_ref()).into())
}

/// Warns of the steps that run before the checks, and that the guard leaves in place.
fn unguarded_steps(plan: &Plan, options: &Options) -> Option<Warning> {
    let guard = plan.guard_script.as_ref();
    let is_said = plan.warnings.iter().any(|it| it.is(WarningCode::Unguarded));
    if options.guard == GuardMode::Off || plan.would_fail() || is_said {
        return None;
    }
    let end = plan.schedule.tasks.iter().find_map(|task| match task {
        Task::Checks { after, .. } => Some(*after),
        _ => None,
    })?;
    let is_guarded = |index| guard.is_some_and(|guard| guard.steps.binary_search(&index).is_ok());
    let mut unguarded = Vec::new();
    for (index, step) in plan.steps.iter().enumerate().take(end) {
        if step.writes() && !is_guarded(index) {
            unguarded.push(step);
        }
    }
    let first = unguarded.first()?;
    let message = format!(
        "the guard cannot take back {} before the checks, such as the change to {}",
        count(unguarded.len(), "step"),
        first.title()
    );
    let hint = "A failed check still undoes what can be undone. But if this run is killed or cut off, that stays.";
    Some(Warning::new(WarningCode::Unguarded, message, hint).at(first.source()))
}
