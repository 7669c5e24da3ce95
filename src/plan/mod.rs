//! From a goal and a snapshot to a rehearsed plan. Pure: no I/O and no clock.
//!
//! Three kinds of goal become steps: desired state (`diff`), single requests (`request`) and the
//! undo of an apply (`undo`). From there they share the graph, the rehearsal and the guard script.
//! When the snapshot lacks something, the planner says what, and is called again.

mod action;
mod check;
mod diff;
mod edit;
mod goal;
mod guard;
mod reads;
mod rehearse;
mod report;
mod requests;
mod result;
mod schedule;
mod step;
#[cfg(test)]
mod testing;
mod undo;

pub(crate) use action::Action;
pub use check::validate::validate;
pub use edit::{accompany_unsets, arguments, mismatches};
pub use goal::{Goal, GuardMode, Options};
pub use guard::{GUARD_NAME, GuardScript, allows_scheduler};
pub use reads::needs::{DEVICE_MODE, SCHEDULER};
pub use reads::snapshot::{Description, Need, Snapshot};
pub use requests::{Intent, Request};
pub use result::{Counts, Plan, PlanDigest, Sequencing, Summary};
pub(crate) use step::Role;
pub use step::{Difference, Prediction, Step, StepView, Verb};
pub use undo::UndoRecord;

use check::lints;
use guard::verdict;
use reads::needs;
use report::secrets;

/// The plan, or what must be read first.
pub fn plan(goal: &Goal, snapshot: &Snapshot, options: &Options) -> Result<Plan, Vec<Need>> {
    needs::for_goal(goal, snapshot, options)?;
    let goal = &*secrets::prepare(goal, snapshot);
    let known_secrets = secrets::Known::from_goal(goal, snapshot);
    let snapshot = &*known_secrets.mark(snapshot);
    let mut plan = match goal {
        Goal::State(desired) => diff::steps(desired, snapshot, options)?,
        Goal::Requests(requests) => requests::steps(requests, snapshot),
        Goal::Undo(changes) => undo::steps(changes, snapshot),
    };
    secrets::note_nearby(&mut plan.steps, &known_secrets);
    let way_in = needs::for_steps(&plan.steps, snapshot, options)?;
    secrets::mark_unseen(&mut plan.steps, goal, snapshot);
    if options.guard == GuardMode::Always || (options.guard == GuardMode::Auto && way_in.is_some())
    {
        let is_chained = plan.is_chained();
        guard::postpone(&mut plan.steps, &snapshot.model, is_chained);
    }
    let after = rehearse::run(&mut plan, snapshot, way_in, options);
    needs::for_rehearsed(&plan, snapshot, options)?;
    if matches!(goal, Goal::Undo(_)) {
        undo::reword(&mut plan);
    }
    guard::attach(&mut plan, snapshot, options);
    verdict::judge(&mut plan, options);
    if snapshot
        .model
        .table(SCHEDULER)
        .is_some_and(|table| table.named(GUARD_NAME.as_bytes()).is_some())
    {
        plan.note_pending_guard();
    }
    lints::attach(&mut plan, snapshot, &after);
    plan.after = plan.has_changes().then_some(after);
    Ok(plan)
}

/// Plans against an export, where a menu that is not mentioned is as on a blank router.
pub fn plan_offline(goal: &Goal, mut snapshot: Snapshot, options: &Options) -> Plan {
    if let Goal::State(desired) = goal {
        snapshot.assume_hardware(desired);
    }
    loop {
        match plan(goal, &snapshot, options) {
            Ok(plan) => return plan,
            Err(needs) => needs.into_iter().for_each(|need| snapshot.assume(need)),
        }
    }
}
