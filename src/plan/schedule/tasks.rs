//! What an apply does, and in which order, as data.
//!
//! For a plan whose second step changes the firewall's input chain:
//!
//! ```text
//! Arm, Stage(0..1), Stage(1..2), CheckAccess, Confirm, Stage(2..5)
//! ```
//!
//! The guard is confirmed as soon as no further step concerns the management path, since it could not take back
//! the steps that come last. With checks it stays armed until those have passed; see `plan::checks`.

use std::ops::Range;

use crate::catalog::{MenuTrait, Trait, USERS};
use crate::lockout::Impact;
use crate::plan::{GuardMode, GuardScript, Options, Role, Step, StepId, Verb};

/// Neighbouring steps that may overlap.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Stage(pub Range<usize>);

impl Stage {
    pub fn steps(&self) -> impl Iterator<Item = StepId> + use<> {
        self.0.clone().map(StepId)
    }

    /// The first step behind it.
    pub fn end(&self) -> StepId {
        StepId(self.0.end)
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Task {
    /// Put the plan's guard on the router.
    Arm,
    /// Send these steps, and wait until each is settled.
    Stage(Stage),
    /// Have the router run these steps as one script, since the connection is down between them.
    CutOver(Stage),
    /// Wait until a new login works.
    CheckAccess,
    /// The same, but only if the router is expected at a new address. An undo is planned without knowing that.
    CheckAccessIfMoving,
    /// Wait until the plan's checks pass, with the steps below `after` done. With `spares_failing`, a later step may
    /// be the cure, so a check that failed before the apply is left for the next time.
    Checks { after: usize, spares_failing: bool },
    /// Check access, then take the guard off the router if one is armed.
    Confirm,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Schedule {
    pub tasks: Vec<Task>,
    /// If the router refuses the guard, the apply stops. Otherwise it warns and goes on.
    pub needs_guard: bool,
}

impl Schedule {
    /// `stages` divide `steps`, which are rehearsed.
    pub fn new(
        steps: &[Step],
        stages: &[Stage],
        guard: Option<&GuardScript>,
        options: &Options,
    ) -> Self {
        let has_checks = !options.checks.is_empty();
        let mut schedule = Self {
            tasks: Vec::new(),
            // The plan has promised a scheduler's guard. A background job is only an attempt, unless it is relied on.
            needs_guard: guard.is_some_and(|guard| guard.has_scheduler)
                || options.guard == GuardMode::Always
                || steps.iter().any(|step| step.access.risk.is_some()),
        };
        let covered = guard.map_or(&[][..], |guard| &guard.steps);
        let last_direct = steps
            .iter()
            .rposition(|step| step.access.impact == Impact::Direct);
        let mut confirmed = 0;
        if let Some(last) = covered.last().copied().or(last_direct) {
            // A change of the clock would upset the timer, so the guard is armed after one where it can be.
            let first = covered.first().copied().unwrap_or(0);
            let clock = steps[..first]
                .iter()
                .rposition(|step| step.menu.is(MenuTrait::SetsClock));
            let armed = clock.map_or(0, |clock| clock + 1);
            confirmed = last + 1;
            // No login can be tried in the middle of a cut-over, even where the guard covers only a part of it.
            while steps
                .get(confirmed)
                .is_some_and(|next| next.shares_cut_over_with(&steps[last]))
            {
                confirmed += 1;
            }
            schedule.add_stages(steps, stages, 0..armed);
            if guard.is_some() {
                schedule.tasks.push(Task::Arm);
            }
            schedule.add_stages(steps, stages, armed..confirmed);
            if has_checks {
                confirmed = schedule.add_checks(steps, stages, confirmed);
            }
            schedule.tasks.push(Task::Confirm);
        } else if has_checks {
            confirmed = schedule.add_checks(steps, stages, 0);
        }
        schedule.add_stages(steps, stages, confirmed..steps.len());
        if last_direct.is_some_and(|last| last >= confirmed) {
            schedule.tasks.push(Task::Confirm);
        }
        if has_checks && steps[confirmed..].iter().any(Step::writes) {
            schedule.tasks.push(Task::Checks {
                after: steps.len(),
                spares_failing: false,
            });
        }
        schedule
    }

    /// Adds the steps from `start` on that need not wait for the checks, and then the checks. Returns where the
    /// remaining steps begin.
    fn add_checks(&mut self, steps: &[Step], stages: &[Stage], start: usize) -> usize {
        let waiting = steps[start..].iter().position(waits_for_checks);
        let after = waiting.map_or(steps.len(), |offset| start + offset);
        self.add_stages(steps, stages, start..after);
        let (done, later) = steps.split_at(after);
        if !done.iter().any(Step::writes) {
            return after;
        }
        // Being locked out is told apart from a check that cannot be read.
        if done.iter().any(|step| step.access.impact == Impact::Direct)
            && self.tasks.last() != Some(&Task::CheckAccess)
        {
            self.tasks.push(Task::CheckAccess);
        }
        let may_cure = |step: &Step| {
            step.writes() && step.verb != Verb::Remove && !step.menu.path.starts_with(USERS)
        };
        self.tasks.push(Task::Checks {
            after,
            spares_failing: later.iter().any(may_cure),
        });
        after
    }

    /// Adds the part of each stage that lies within `span`, with the check that it calls for.
    fn add_stages(&mut self, steps: &[Step], stages: &[Stage], span: Range<usize>) {
        for Stage(whole) in stages {
            let part = whole.start.max(span.start)..whole.end.min(span.end);
            if part.is_empty() {
                continue;
            }
            let members = &steps[part.clone()];
            if members[0].access.cut_over.is_some() {
                self.tasks.push(Task::CutOver(Stage(part)));
            } else {
                self.tasks.push(Task::Stage(Stage(part)));
            }
            if members
                .iter()
                .any(|step| step.access.risk.is_some() || restarts_our_ports(step))
            {
                self.tasks.push(Task::CheckAccess);
            } else if members
                .iter()
                .any(|step| step.access.impact == Impact::Direct)
            {
                self.tasks.push(Task::CheckAccessIfMoving);
            }
        }
    }
}

/// Whether a step is better not run before the checks have passed: no guard could bring its row back, or it would
/// upset the guard. A new secret does run before them, since the row may not work without it.
pub(crate) fn waits_for_checks(step: &Step) -> bool {
    let is_our_account = step.access.impact == Impact::Direct && step.menu.path.starts_with(USERS);
    let is_final = step.irreversible
        || step.role == Role::Postponed
        || (step.verb == Verb::Remove && step.is_beyond_guard());
    step.writes()
        && !step.is_cut_over()
        && (is_final || is_our_account || step.menu.is(MenuTrait::SetsClock))
}

/// A switch such as `vlan-filtering` takes the ports down for a while, so a write sent right after it would be lost.
fn restarts_our_ports(step: &Step) -> bool {
    step.access.impact == Impact::Direct
        && step
            .changed()
            .any(|name| step.menu.field_is(name, Trait::Switch))
}
