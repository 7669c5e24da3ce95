//! From a goal and a snapshot to a rehearsed plan. Pure: no I/O and no clock.
//!
//! The folders are the stages, in this order:
//!
//! | Stage | Its job |
//! |---|---|
//! | `reads` | Says what the snapshot still lacks. The caller reads that, and calls again. |
//! | `diff`, `requests`, `undo` | Turn a goal into steps: desired state, single requests, or the undo of an apply. |
//! | `schedule::graph` | Says which steps must come before which. |
//! | `rehearse` | Runs the steps on a model, which fixes their order and finds those that would fail. |
//! | `guard` | Writes the script that takes the steps back if they cut us off. |
//! | `traffic` | Says what the steps do to traffic, and proves the expectations. |
//! | `schedule` | Lists what the apply does: arm the guard, send a stage, check access, confirm. |
//!
//! `check` finds mistakes in what is declared, and `report` words the result and keeps secrets out of it.
//! `checks` says where the checks of a state run.
//! `part` narrows a plan to some menus. `readback` judges a row that does not read back as its step wrote it.
//! `scripts` writes steps as RouterOS scripts, for an apply to send or for a person to run.

mod action;
mod check;
mod checks;
mod diff;
mod edit;
mod goal;
mod guard;
mod part;
mod procedure;
mod readback;
mod reads;
mod rehearse;
mod replacing;
mod report;
mod requests;
mod result;
mod schedule;
mod scripts;
mod step;
mod step_id;
#[cfg(test)]
pub(crate) mod testing;
mod traffic;
mod undo;

pub(crate) use action::Action;
pub use check::validate::validate;
pub(crate) use diff::{
    Chain, Changed, Differences, Known, Link, MenuDifferences, RENEWAL_TIME, Rule, differences,
};
pub use edit::accompany_unsets;
pub use goal::{Checks, Direction, Goal, GuardMode, Options};
pub use guard::{GUARD_NAME, GuardScript, allows_scheduler};
pub(crate) use procedure::{Procedure, Upload, is_running, is_stopped, pin_warning};
pub use readback::{Unrecognised, mismatches};
pub use reads::needs::{DEVICE_MODE, SCHEDULER};
pub use reads::snapshot::{Description, Need, Snapshot};
pub(crate) use reads::traffic::may_affect_traffic;
pub(crate) use rehearse::policies::policies_lacking;
pub use requests::{Intent, Request};
pub use result::{Counts, Plan, PlanDigest, Sequencing, Summary};
pub(crate) use schedule::{Phase, ReadyQueue, Stage, Task};
pub(crate) use scripts::sent;
pub(crate) use step::Role;
pub use step::{Difference, Prediction, Step, StepView, Verb};
pub(crate) use step_id::StepId;
pub(crate) use undo::Knowledge;
pub use undo::UndoRecord;

use crate::base::threads;
use check::lints;
use guard::verdict;
use reads::needs;
use report::secrets;
use schedule::Schedule;
use scripts::printed;
pub(crate) use secrets::fill as fill_gaps;

/// From this many steps, their guard takes longer to write than a thread takes to start.
const MANY_STEPS: usize = 20;

/// The plan, or what must be read first.
pub fn plan(goal: &Goal, snapshot: &Snapshot, options: &Options) -> Result<Plan, Vec<Need>> {
    let (usual, waits) = plan_in_order(goal, snapshot, options, &[])?;
    if waits.is_empty() {
        return Ok(usual);
    }
    // In the usual order a `deny` would lapse between two steps. Another is taken unless it risks our connection more.
    let (other, lapses) = plan_in_order(goal, snapshot, options, &waits)?;
    let is_better = lapses.is_empty() && !other.would_fail() && other.risk() <= usual.risk();
    Ok(if is_better { other } else { usual })
}

/// The plan whose steps keep to `waits`, and further waits if a `deny` lapses in it.
fn plan_in_order(
    goal: &Goal,
    snapshot: &Snapshot,
    options: &Options,
    waits: &[traffic::Wait],
) -> Result<(Plan, Vec<traffic::Wait>), Vec<Need>> {
    let goal = &*check::shape::fit_goal(goal, snapshot.model.version);
    let options = &*checks::with_checks(options, goal);
    needs::for_goal(goal, snapshot, options)?;
    let goal = &*secrets::prepare(goal, snapshot);
    let known_secrets = secrets::Known::from_goal(goal, snapshot);
    let snapshot = &*known_secrets.mark(snapshot);
    let mut plan = match goal {
        Goal::State(desired) => diff::steps(desired, snapshot, options)?,
        Goal::Requests(requests) => requests::steps(requests, snapshot),
        Goal::Undo(changes) => undo::steps(changes, snapshot),
    };
    if let Goal::State(desired) = goal {
        part::narrow(&mut plan, desired, options);
    }
    replacing::prepare(&mut plan.steps, snapshot);
    secrets::note_nearby(&mut plan.steps, &known_secrets);
    let path = needs::for_steps(&plan.steps, goal, snapshot, options)?;
    secrets::mark_unseen(&mut plan.steps, goal, snapshot);
    rehearse::policies::mark_lasting_removals(&mut plan, snapshot);
    if options.guards_every_step() || (options.guard == GuardMode::Auto && path.is_some()) {
        let is_chained = plan.is_chained();
        guard::postpone(&mut plan.steps, &snapshot.model, is_chained);
    }
    traffic::add_waits(&mut plan.steps, waits);
    let rehearsed = rehearse::run(&mut plan, goal, snapshot, path, options);
    needs::for_rehearsed(&plan, snapshot, options)?;
    if matches!(goal, Goal::Undo(_)) {
        undo::reword(&mut plan);
    }
    traffic::note_places(&mut plan);
    let (study, guard) = threads::both(
        plan.steps.len() >= MANY_STEPS,
        || traffic::study(&plan, goal, snapshot, &rehearsed.after, options),
        || guard::write(&plan.steps, snapshot, options),
    );
    guard::attach(&mut plan, guard, options);
    verdict::judge(&mut plan, options);
    if snapshot
        .model
        .table(SCHEDULER)
        .is_some_and(|table| table.named(GUARD_NAME.as_bytes()).is_some())
    {
        plan.note_pending_guard();
    }
    let lapses = study.attach(&mut plan, snapshot);
    lints::attach(&mut plan, snapshot, &rehearsed.after, &options.readable);
    plan.schedule = Schedule::new(
        &plan.steps,
        &rehearsed.stages,
        plan.guard_script.as_ref(),
        options,
    );
    checks::attach(&mut plan, snapshot, options);
    plan.version = Some(snapshot.model.version);
    plan.after = plan.has_changes().then_some(rehearsed.after);
    if let Some(direction) = options.script {
        attach_script(&mut plan, snapshot, direction, options)?;
    }
    Ok((plan, lapses))
}

/// Writes a finished plan, or its undo, as a script. What stops that fails the plan.
fn attach_script(
    plan: &mut Plan,
    snapshot: &Snapshot,
    direction: Direction,
    options: &Options,
) -> Result<(), Vec<Need>> {
    if plan.would_fail() {
        return Ok(());
    }
    let script = match direction {
        Direction::Forward => printed::write(&plan.steps, &snapshot.model, direction, options),
        Direction::Undo => {
            let (records, after) = printed::as_applied(plan, snapshot);
            // The script runs on the router as a whole, so no connection is at stake between its steps.
            let options = Options {
                differences_only: true,
                show_scripts: options.show_scripts,
                ..Options::default()
            };
            let undo = self::plan(&Goal::Undo(records), &after, &options)?;
            plan.problems.extend(undo.errors().cloned());
            plan.warnings.extend(undo.warnings);
            printed::write(&undo.steps, &after.model, direction, &options)
        }
    };
    match script {
        Ok(script) if !plan.would_fail() => plan.script = Some(script),
        Ok(_) => {}
        Err(error) => plan.problems.push(error),
    }
    Ok(())
}

/// Plans against an export, where a menu that is not mentioned is as on a blank router.
pub fn plan_offline(goal: &Goal, mut snapshot: Snapshot, options: &Options) -> Plan {
    if let Goal::State(desired) = goal {
        snapshot.assume_hardware(desired);
        snapshot.assume_menus(desired);
    }
    loop {
        match plan(goal, &snapshot, options) {
            Ok(plan) => return plan,
            Err(needs) => {
                for need in needs {
                    snapshot.assume(need);
                }
            }
        }
    }
}
