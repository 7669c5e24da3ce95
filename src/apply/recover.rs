//! After a failure: back in, undo, and find out from the router what is left.
//!
//! The undo is a plan like any other. It is made from the router as it is now, since someone may have changed that
//! meanwhile, and where it touches the management path it runs under a guard of its own. So an armed guard always leads back to
//! the last state in which a login worked.

use std::sync::Arc;

use foldhash::HashSet;

use super::run::Apply;
use super::walk::{Walk, Walked};
use super::{OnFailure, Options, State, Status, dynamic};
use crate::base::text::Name;
use crate::error::{Code, Error, Hint, Result, Warning, WarningCode};
use crate::lockout::Reachability;
use crate::model::Id;
use crate::plan::{self, Goal, GuardMode, Knowledge, Plan, Snapshot, Step, StepId, UndoRecord};
use crate::router::fetch;

/// A row, by its menu and the id that the undo records know it by.
type RowKey = (Name, Id);

/// An undo plan, and the router that it was made from.
struct Undo {
    plan: Plan,
    before: Snapshot,
}

/// What is known of a failed apply's rows, beyond the outcomes of its steps.
struct Aftermath {
    /// The row of each step.
    rows: Vec<RowKey>,
    /// Steps that timed out, and have not been seen on the router.
    overdue: Vec<StepId>,
    /// Steps whose rows the next apply would add again.
    strays: Vec<StepId>,
    /// Rows to which the undo has sent a write.
    undo_sent: HashSet<RowKey>,
    /// Rows whose undo timed out, and has not been seen on the router.
    undo_overdue: HashSet<RowKey>,
}

fn undone_row(step: &Step) -> RowKey {
    (step.menu.path.clone(), step.row.undoes)
}

/// The rows for which an undo plan has something to do.
fn rows_in(undo: &Plan) -> HashSet<RowKey> {
    undo.steps
        .iter()
        .filter(|step| step.is_change())
        .map(undone_row)
        .collect()
}

/// Fails the first step of an undo that would cut us off, so that it is not sent. The steps behind it were judged
/// with it done, so they are left out too.
fn leave_out_lockouts(steps: &mut [Step]) {
    let mut is_cut = false;
    for step in steps {
        let is_refused = step
            .error
            .as_ref()
            .is_some_and(|error| error.code == Code::Lockout);
        if is_refused || matches!(step.access.risk, Some(Reachability::Lost(_))) {
            is_cut = true;
            let message = "undoing it would cut off this connection";
            step.error
                .get_or_insert(Error::new(Code::Lockout, message, ""));
        } else if is_cut {
            let message = "it comes after a step whose undo could cut off this connection";
            step.error
                .get_or_insert(Error::new(Code::DependencyFailed, message, ""));
        }
    }
}

impl Apply<'_> {
    /// Completes the report of an apply that stopped with `failure`.
    pub async fn recover(&mut self, mut failure: Error, walked: Walked) {
        let steps = self.report.plan.steps.iter();
        let mut aftermath = Aftermath {
            rows: steps
                .zip(walked.ids)
                .map(|(step, id)| (step.menu.path.clone(), id))
                .collect(),
            overdue: walked.overdue,
            strays: walked.strays,
            undo_sent: HashSet::default(),
            undo_overdue: HashSet::default(),
        };
        if walked.changes.is_empty() {
            // If this fails, the release of the lease reports the guard.
            let _ = self.lease.disarm_if_armed().await;
            if self.report.status == Status::Failed && self.undoes() {
                self.report.status = Status::RolledBack;
            }
        } else if let Err(trouble) = self
            .take_back(&failure, walked.changes, &mut aftermath)
            .await
        {
            self.mark_unknown(&aftermath);
            let message =
                format!("it is not known that what was written has been undone: {trouble}");
            let hint = Hint::ApplyAgainOrRollBack {
                journal_id: self.journal.id().to_owned(),
            };
            self.report
                .warnings
                .push(Warning::hinted(WarningCode::NotUndone, message, &hint));
        }
        if let Some(&id) = aftermath.overdue.first() {
            let title = self.report.plan.steps[id].title();
            let message = format!(
                "{title} got no reply and was not on the router, but may still be carried out"
            );
            let hint =
                "Plan again in a minute. If it has landed by then, `rollback` takes it back.";
            self.report
                .warnings
                .push(Warning::new(WarningCode::MayStillLand, message, hint));
        }
        if self
            .report
            .outcomes
            .iter()
            .any(|outcome| outcome.state == State::Unknown)
        {
            failure = failure.outcome_unknown();
        } else {
            failure = failure.outcome_known();
        }
        self.report.error = Some(failure);
    }

    fn undoes(&self) -> bool {
        self.options.on_failure == OnFailure::Rollback
    }

    /// Fails if the router cannot be read at the end, or a guard may still change it.
    async fn take_back(
        &mut self,
        failure: &Error,
        mut records: Vec<UndoRecord>,
        aftermath: &mut Aftermath,
    ) -> Result<()> {
        // From the new address of `--reconnect`, a guard that is still armed is the surest way back to the old one.
        let needs_guard = failure.code == Code::AccessLost
            || (self.undoes() && self.lease.connection.has_moved());
        self.lease.reconnect_after_failure(needs_guard).await?;
        // While we were cut off, someone may have come to the router's aid.
        let was_cut_off = failure.code == Code::AccessLost || self.lease.guard_has_fired();
        for record in &mut records {
            record.knowledge = if was_cut_off {
                Knowledge::Unread
            } else {
                Knowledge::JustWritten
            };
        }
        if !self.undoes() {
            self.lease.disarm_if_armed().await?;
            if !self.lease.guard_has_fired() {
                self.take_back_strays(records.clone(), aftermath).await?;
                if !self.lease.guard_may_have_fired() {
                    return Ok(());
                }
            }
        }
        let mut undo = self.plan_undo(&records).await?;
        self.note_late_arrivals(&undo.plan, aftermath);
        if undo.plan.guard_script.is_some() && self.lease.is_guarded() {
            // The apply's guard would finish an undo that cuts us off, so it makes way for the undo's.
            self.lease.disarm_if_armed().await?;
            if self.lease.guard_has_fired() {
                undo = self.plan_undo(&records).await?;
            }
        }
        let mut is_out_of_date = self.lease.is_guarded();
        if self.undoes()
            && undo
                .plan
                .steps
                .iter()
                .any(|step| step.writes() && step.error.is_none())
        {
            self.walk_undo(&undo, aftermath).await?;
            is_out_of_date = true;
            self.note_blind_resets(&undo.plan, &mut records, aftermath);
        }
        self.lease.disarm_if_armed().await?;
        if is_out_of_date {
            undo = self.plan_undo(&records).await?;
        }
        self.mark_undone(&undo.plan, aftermath);
        Ok(())
    }

    /// Even where finished steps are to stay, a row that each rerun would add again does not.
    async fn take_back_strays(
        &mut self,
        mut records: Vec<UndoRecord>,
        aftermath: &mut Aftermath,
    ) -> Result<()> {
        let strays = aftermath.strays.iter();
        let strays: HashSet<RowKey> = strays.map(|id| aftermath.rows[*id].clone()).collect();
        records.retain(|record| strays.contains(&(record.menu.clone(), record.id)));
        if records.is_empty() {
            return Ok(());
        }
        let undo = self.plan_undo(&records).await?;
        self.walk_undo(&undo, aftermath).await?;
        self.note_blind_resets(&undo.plan, &mut records, aftermath);
        self.lease.disarm_if_armed().await?;
        let left = rows_in(&self.plan_undo(&records).await?.plan);
        for (outcome, row) in self.report.outcomes.iter_mut().zip(&aftermath.rows) {
            if strays.contains(row) && !left.contains(row) {
                outcome.state = State::Undone;
            }
        }
        Ok(())
    }

    /// No read can show that a field which the router never shows has been reset, so it is done once.
    fn note_blind_resets(
        &mut self,
        undo: &Plan,
        records: &mut [UndoRecord],
        aftermath: &Aftermath,
    ) {
        for record in records {
            if aftermath
                .undo_sent
                .contains(&(record.menu.clone(), record.id))
            {
                record.unseen.clear();
            }
        }
        let warnings = undo.warnings.iter();
        self.report.warnings.extend(
            warnings
                .filter(|warning| warning.is(WarningCode::ReadsBackDifferently))
                .cloned(),
        );
    }

    async fn plan_undo(&self, records: &[UndoRecord]) -> Result<Undo> {
        let goal = &Goal::Undo(records.to_vec());
        let asked = &self.planned.options;
        let is_unguarded = asked.guard == GuardMode::Off;
        let options = plan::Options {
            // Going back is worth a doubt that no guard covers only if the user accepts such risks.
            allow_lockout: asked.allow_lockout || is_unguarded,
            guard: if is_unguarded {
                GuardMode::Off
            } else {
                GuardMode::Auto
            },
            no_traffic: true,
            ..plan::Options::default()
        };
        let session = self
            .planned
            .snapshot
            .session
            .as_ref()
            .ok_or_else(|| Error::internal("an offline plan was applied"))?;
        let mut before = Snapshot::live(self.lease.connection.session_now(session));
        let mut plan = fetch::plan(self.lease.client(), &mut before, goal, &options).await?;
        leave_out_lockouts(&mut plan.steps);
        // Going back without a guard is better than not going back, unless it could cut us off.
        let is_risky = plan
            .steps
            .iter()
            .any(|step| step.access.risk.is_some() && step.error.is_none());
        plan.schedule.needs_guard = is_risky && !asked.allow_lockout;
        Ok(Undo { plan, before })
    }

    /// Fails only if we cannot get back in afterwards.
    async fn walk_undo(
        &mut self,
        Undo { plan, before }: &Undo,
        aftermath: &mut Aftermath,
    ) -> Result<()> {
        self.lease.connection.note("undoing what was written");
        let in_the_way = dynamic::in_the_way(self.lease.client(), plan, None).await?;
        // Nothing cancels an undo, and it does not count as progress.
        let quiet = Options::default();
        let mut walk = Walk::new(plan, before, in_the_way, &quiet);
        let result = walk.run(&mut self.lease).await;
        let walked = walk.finish();
        for (step, outcome) in plan.steps.iter().zip(&walked.outcomes) {
            if outcome.state.may_be_in_place() {
                aftermath.undo_sent.insert(undone_row(step));
            }
        }
        for id in walked.overdue {
            aftermath.undo_sent.insert(undone_row(&plan.steps[id]));
            aftermath.undo_overdue.insert(undone_row(&plan.steps[id]));
        }
        let Err(error) = result else { return Ok(()) };
        let is_cut_off = error.code == Code::AccessLost;
        self.report.warnings.push(Warning::new(
            WarningCode::NotUndone,
            format!("the undo stopped: {error}"),
            error.advice(),
        ));
        self.lease.reconnect_after_failure(is_cut_off).await
    }

    /// A write that had timed out has landed after all if the undo has work on a row that nothing else wrote.
    fn note_late_arrivals(&mut self, undo: &Plan, aftermath: &mut Aftermath) {
        let mut unexplained = rows_in(undo);
        for (row, outcome) in aftermath.rows.iter().zip(&self.report.outcomes) {
            if outcome.state.may_be_in_place() {
                unexplained.remove(row);
            }
        }
        for id in std::mem::take(&mut aftermath.overdue) {
            if unexplained.contains(&aftermath.rows[id]) {
                self.report.outcomes[id].state = State::Done;
            } else {
                aftermath.overdue.push(id);
            }
        }
    }

    /// A step is undone if the undo has nothing left to do for its row.
    fn mark_undone(&mut self, remaining: &Plan, aftermath: &Aftermath) {
        let plan = Arc::clone(&self.report.plan);
        let left = rows_in(remaining);
        let mut is_all_back = true;
        for ((step, outcome), row) in plan
            .steps
            .iter()
            .zip(&mut self.report.outcomes)
            .zip(&aftermath.rows)
        {
            if !outcome.state.may_be_in_place() {
                continue;
            }
            if !step.irreversible && !left.contains(row) {
                outcome.state = State::Undone;
                outcome.error = outcome.error.take().map(Error::outcome_known);
                continue;
            }
            is_all_back = false;
            if aftermath.undo_overdue.contains(row) {
                outcome.state = State::Unknown;
            }
        }
        if is_all_back {
            self.report.status = Status::RolledBack;
        }
        if !self.undoes() {
            return;
        }
        for step in &remaining.steps {
            if let Some(error) = &step.error {
                let message = format!("{} was not undone: {error}", step.title());
                self.report
                    .warnings
                    .push(Warning::new(WarningCode::NotUndone, message, ""));
            }
        }
        self.report.warnings.extend(
            remaining
                .warnings
                .iter()
                .filter(|warning| warning.is(WarningCode::Irreversible))
                .cloned(),
        );
    }

    /// Without a last read, a step is known to be in place only if neither the undo nor a guard can have reached it.
    fn mark_unknown(&mut self, aftermath: &Aftermath) {
        let plan = Arc::clone(&self.report.plan);
        let guard_may_act = self.lease.is_guarded() || self.lease.guard_has_fired();
        for (number, (outcome, row)) in self
            .report
            .outcomes
            .iter_mut()
            .zip(&aftermath.rows)
            .enumerate()
        {
            let may_be_reverted = guard_may_act
                && plan
                    .guard_script
                    .as_ref()
                    .is_some_and(|guard| guard.steps.contains(&number));
            if outcome.state == State::Done
                && (may_be_reverted || aftermath.undo_sent.contains(row))
            {
                outcome.state = State::Unknown;
            }
        }
    }
}
