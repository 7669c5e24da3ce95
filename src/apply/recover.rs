//! After a failure: back in, undo, and find out from the router what is left.

use foldhash::HashSet;

use super::run::Run;
use super::walk::Walk;
use super::{Event, OnFailure, Options, Outcome, State, Status};
use crate::error::{Caveat, Code, Error, Result, Warning};
use crate::model::Id;
use crate::model::access::{self, Verdict};
use crate::plan::{self, Change, Goal, GuardMode, Plan, Snapshot};
use crate::survey;
use crate::text::Name;

impl Run<'_> {
    /// `changes` are those that landed or may have, and `ids` the id that each step's row has on the router.
    pub async fn recover(&mut self, failure: &Error, changes: Vec<Change>, ids: &[Id]) -> Result<()> {
        let undoes = self.options.on_failure == OnFailure::Rollback;
        if !changes.is_empty() {
            self.hold.steady(failure.code == Code::AccessLost, undoes).await?;
        }
        if !changes.is_empty() && (undoes || self.hold.guard_has_fired()) {
            let goal = Goal::Undo(changes);
            let mut remaining = self.plan_undo(&goal).await?;
            if undoes && remaining.1.has_changes() {
                (self.options.progress)(Event::Note("undoing what was written".into()));
                let quiet = Options::default();
                let (snapshot, plan) = &remaining;
                if let Err(error) = Walk::new(plan, snapshot, None, &quiet).steps(self.hold, 0..plan.steps.len()).await
                {
                    self.report.warnings.push(Warning::new(
                        Caveat::NotUndone,
                        format!("the undo stopped: {error}"),
                        &error.remedy,
                    ));
                }
                remaining = self.plan_undo(&goal).await?;
            }
            self.mark_undone(&remaining.1, ids, undoes);
        }
        let is_back = |outcome: &Outcome| !matches!(outcome.state, State::Done | State::Unknown);
        if self.report.status == Status::Failed
            && self.report.outcomes.iter().all(is_back)
            && (undoes || self.hold.guard_has_fired())
        {
            self.report.status = Status::RolledBack;
        }
        self.hold.disarm_if_armed().await
    }

    async fn plan_undo(&mut self, goal: &Goal) -> Result<(Snapshot, Plan)> {
        // Going back to where we started is worth a doubt, but never a certain cut.
        let options = plan::Options { allow_lockout: true, guard: GuardMode::Off, ..plan::Options::default() };
        let session =
            self.planned.snapshot.session.clone().ok_or_else(|| Error::internal("an offline plan was applied"))?;
        let mut snapshot = Snapshot::live(access::Session { reconnect: None, ..session });
        let mut plan = survey::plan(&self.hold.client, &mut snapshot, goal, &options).await?;
        for step in plan.steps.iter_mut().skip_while(|step| !matches!(step.risk, Some(Verdict::Lost(_)))) {
            step.error.get_or_insert(Error::new(Code::Lockout, "undoing it would cut off this connection", ""));
        }
        Ok((snapshot, plan))
    }

    /// A step is undone if the undo has nothing left to do for its row.
    fn mark_undone(&mut self, remaining: &Plan, ids: &[Id], was_attempted: bool) {
        let left: HashSet<(&Name, Id)> =
            remaining.steps.iter().filter(|step| step.is_change()).map(|step| (&step.menu.path, step.undoes)).collect();
        for ((step, outcome), id) in self.planned.plan.steps.iter().zip(&mut self.report.outcomes).zip(ids) {
            if matches!(outcome.state, State::Done | State::Unknown)
                && !step.irreversible
                && !left.contains(&(&step.menu.path, *id))
            {
                outcome.state = State::Undone;
            }
        }
        if was_attempted {
            let refused = remaining.steps.iter().filter_map(|step| {
                Some(Warning::new(
                    Caveat::NotUndone,
                    format!("{} was not undone: {}", step.title(), step.error.as_ref()?),
                    "",
                ))
            });
            self.report.warnings.extend(
                refused.chain(remaining.warnings.iter().filter(|warning| warning.is(Caveat::Irreversible)).cloned()),
            );
        }
    }
}
