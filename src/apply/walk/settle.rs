//! Finds out by reading what became of steps whose request failed.

use std::collections::BTreeSet;

use foldhash::HashSet;

use super::Walk;
use super::reply::Doubt;
use crate::apply::lease::Lease;
use crate::apply::verify::{self, Landing};
use crate::apply::{Outcome, State};
use crate::base::text::Name;
use crate::error::{Category, Error, Result, RouterFault, Warning, WarningCode};
use crate::model::Id;
use crate::plan::{Snapshot, StepId};
use crate::router::fetch;

/// What there is to go by.
struct Evidence<'a> {
    /// The router with the menus in doubt read again; `None` if that failed.
    now: Option<Snapshot>,
    /// New rows that a step accounts for already.
    taken: HashSet<(&'a Name, Id)>,
    /// The guard has fired since the requests went out.
    guard_has_run: bool,
}

enum Finding {
    /// With the id of a new row.
    Landed(Option<Id>),
    NotLanded,
    Unknown,
}

impl<'a> Walk<'a> {
    /// If everything landed, the walk goes on. What did not is never sent again.
    pub(super) async fn settle(&mut self, lease: &mut Lease, doubts: Vec<Doubt>) -> Result<()> {
        let had_fired = lease.guard_has_fired();
        let mut evidence = Evidence {
            now: self.read_again(lease, &doubts).await.ok(),
            taken: HashSet::default(),
            guard_has_run: lease.guard_has_fired() && !had_fired,
        };
        for step in &self.plan.steps {
            if let Some(id) = self.created.get(&step.row.id) {
                evidence.taken.insert((&step.menu.path, *id));
            }
        }
        let mut result = Ok(());
        for doubt in &doubts {
            result = result.and(self.settle_one(lease, doubt, &mut evidence));
        }
        if evidence.guard_has_run {
            return Err(lease.access_lost());
        }
        result
    }

    async fn read_again(&self, lease: &mut Lease, doubts: &[Doubt]) -> Result<Snapshot> {
        // A timeout calls for the longest wait.
        let worst = doubts
            .iter()
            .filter(|doubt| self.may_be_cut_off(lease, doubt))
            .max_by_key(|doubt| doubt.error.category() == Category::RouterTimeout);
        if let Some(doubt) = worst {
            lease.regain_after(&doubt.error).await?;
        }
        let in_doubt = doubts.iter().flat_map(|doubt| &doubt.steps);
        let paths: BTreeSet<&Name> = in_doubt.map(|id| &self.plan.steps[*id].menu.path).collect();
        let menus = paths.into_iter().map(|path| (path.clone(), None)).collect();
        fetch::refresh(&lease.client().past_breaker(), self.before, menus).await
    }

    /// Whether our connection or our login may have stopped working.
    fn may_be_cut_off(&self, lease: &Lease, doubt: &Doubt) -> bool {
        let let_us_in = doubt
            .error
            .fault()
            .is_some_and(|fault| fault.is_answer() && fault != RouterFault::LoginRefused);
        // RouterOS has been seen to refuse a change of one's own password, and make it.
        let changes_our_password = doubt
            .steps
            .iter()
            .any(|id| lease.connection.changes_our_password(&self.plan.steps[*id]));
        !let_us_in || doubt.error.is_outcome_unknown() || changes_our_password
    }

    /// Gives each step of the doubt its outcome, and fails with the error of the first that did not land.
    fn settle_one(
        &mut self,
        lease: &Lease,
        doubt: &Doubt,
        evidence: &mut Evidence<'a>,
    ) -> Result<()> {
        let steps = &self.plan.steps;
        let error = &doubt.error;
        let companions: HashSet<Id> = doubt.steps.iter().map(|id| steps[*id].row.id).collect();
        let has_timed_out =
            error.category() == Category::RouterTimeout && error.is_outcome_unknown();
        let mut failure = None;
        for &id in &doubt.steps {
            let state = match self.find(lease, id, error, evidence, &companions) {
                Finding::Landed(new_row) => {
                    if let Some(row) = new_row {
                        evidence.taken.insert((&steps[id].menu.path, row));
                    }
                    self.landed(id, new_row);
                    continue;
                }
                Finding::Unknown => State::Unknown,
                // The router stops at the first step that it refuses, and never comes to the others.
                Finding::NotLanded if failure.is_none() => State::Failed,
                Finding::NotLanded => State::Skipped,
            };
            let blamed = (state != State::Skipped).then(|| self.blame(id, error, state));
            if failure.is_none() {
                failure.clone_from(&blamed);
            }
            self.outcomes[id] = Outcome {
                state,
                error: blamed,
            };
            if has_timed_out && state != State::Unknown {
                self.overdue.insert(id);
            }
        }
        if let Some(failure) = failure {
            return Err(failure);
        }
        let message = format!("a write landed although its reply said otherwise: {error}");
        self.warnings
            .push(Warning::new(WarningCode::ReplyLost, message, ""));
        Ok(())
    }

    /// What became of one step. `error` is that of its request, and `companions` are the rows in that request.
    fn find(
        &self,
        lease: &Lease,
        id: StepId,
        error: &Error,
        evidence: &Evidence<'a>,
        companions: &HashSet<Id>,
    ) -> Finding {
        let step = &self.plan.steps[id];
        let landing = self.look_for(id, evidence, companions);
        let took_our_password =
            lease.connection.changes_our_password(step) && lease.connection.has_new_password();
        match landing {
            Some(Landing::Landed(new_row)) => Finding::Landed(new_row),
            Some(Landing::Partly) => Finding::Unknown,
            // The write that cuts us off gets no reply, and the guard has taken it back by the time we look.
            Some(Landing::Absent)
                if evidence.guard_has_run && error.is_outcome_unknown() && self.is_guarded(id) =>
            {
                Finding::Unknown
            }
            Some(Landing::Absent) => Finding::NotLanded,
            // A password cannot be read, but a login with it is proof.
            Some(Landing::Unknown) | None if took_our_password => Finding::Landed(None),
            Some(Landing::Unknown) | None if error.is_outcome_unknown() => Finding::Unknown,
            None if error.fault().is_some_and(RouterFault::was_taken_up) => Finding::Unknown,
            Some(Landing::Unknown) | None => Finding::NotLanded,
        }
    }

    /// `None` if the step's menu could not be read.
    fn look_for(
        &self,
        id: StepId,
        evidence: &Evidence<'a>,
        companions: &HashSet<Id>,
    ) -> Option<Landing> {
        let step = &self.plan.steps[id];
        let path = &step.menu.path;
        let now = evidence.now.as_ref()?.model.table(path)?;
        let before = self.before.model.table(path)?;
        let is_new = |row: Id| before.get(row).is_none() && !evidence.taken.contains(&(path, row));
        Some(verify::landing(
            step,
            now,
            |row| self.real_id(row),
            is_new,
            companions,
        ))
    }

    fn is_guarded(&self, id: StepId) -> bool {
        self.plan
            .guard_script
            .as_ref()
            .is_some_and(|guard| guard.steps.contains(&id.0))
    }

    /// The error of a request, as the failure of one of its steps.
    fn blame(&self, id: StepId, error: &Error, state: State) -> Error {
        let step = &self.plan.steps[id];
        let mut error = if state == State::Unknown {
            error.clone().outcome_unknown()
        } else {
            error.clone().outcome_known()
        };
        error.message = format!("{}: {}", step.title(), error.message);
        error.at(step.source()).with("step", id.0)
    }
}
