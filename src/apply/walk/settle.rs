//! Finds out by reading what became of steps whose request failed.

use std::collections::BTreeSet;
use std::time::Duration;

use foldhash::HashSet;

use super::Walk;
use super::reply::Doubt;
use crate::apply::lease::Lease;
use crate::apply::verify::{self, Landing};
use crate::apply::{Outcome, State};
use crate::base::text::Name;
use crate::error::{Category, Error, Result, RouterFault, Warning, WarningCode};
use crate::model::Id;
use crate::plan::{Snapshot, Step, StepId, Verb};
use crate::router::fetch;

/// A slow router takes some 50 ms for a write, so a script that has written nothing for this long has ended.
const QUIET: Duration = Duration::from_millis(400);
const MOST_LOOKS: usize = 50;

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

/// A read shows only how a script has left the router. A step that a later one has overwritten looks as if it had not
/// landed, and a rule may stand in its new place by chance. But a script runs its steps in turn, until one is refused.
fn follow_script_order(steps: &[&Step], findings: &mut [Finding]) {
    let is_proof = |index: &usize| {
        matches!(findings[*index], Finding::Landed(_)) && steps[*index].verb != Verb::Move
    };
    let reached = (0..steps.len()).rfind(is_proof).map_or(0, |last| last + 1);
    let mut has_stopped = false;
    for (index, (step, finding)) in steps.iter().zip(findings).enumerate() {
        if index < reached {
            // A new row counts only once we have found it.
            if step.verb != Verb::Create {
                *finding = Finding::Landed(None);
            }
        } else if has_stopped {
            *finding = Finding::NotLanded;
        } else {
            has_stopped = matches!(finding, Finding::NotLanded);
        }
    }
}

/// The step that the router has refused, if that is known. It never came to the others that have not landed.
fn refused_step(doubt: &Doubt, findings: &[Finding]) -> Option<StepId> {
    let mut open = doubt.steps.iter().zip(findings);
    let is_miscompiled = |(id, finding): &(&StepId, &Finding)| {
        doubt.miscompiled == Some(**id) && matches!(finding, Finding::NotLanded)
    };
    let (id, finding) = open
        .clone()
        .find(is_miscompiled)
        .or_else(|| open.find(|(_, finding)| !matches!(finding, Finding::Landed(_))))?;
    matches!(finding, Finding::NotLanded).then_some(*id)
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
        let menus: Vec<_> = paths.iter().map(|path| ((*path).clone(), None)).collect();
        let client = lease.client().past_breaker();
        let mut now = fetch::refresh(&client, self.before, menus.clone()).await?;

        // A script whose reply was lost may still be at work. It has ended when its menus no longer change.
        let may_be_running = |doubt: &Doubt| doubt.is_script && doubt.error.is_outcome_unknown();
        if !doubts.iter().any(may_be_running) {
            return Ok(now);
        }
        for _ in 0..MOST_LOOKS {
            tokio::time::sleep(QUIET).await;
            let later = fetch::refresh(&client, self.before, menus.clone()).await?;
            let is_quiet = paths.iter().all(|path| verify::is_same(path, &now, &later));
            now = later;
            if is_quiet {
                break;
            }
        }
        Ok(now)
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
        let error = &doubt.error;
        let has_timed_out =
            error.category() == Category::RouterTimeout && error.is_outcome_unknown();
        let findings = self.find_all(lease, doubt, evidence);
        let refused = refused_step(doubt, &findings);
        let mut failure = None;
        for (&id, finding) in doubt.steps.iter().zip(findings) {
            let state = match finding {
                Finding::Landed(new_row) => {
                    self.landed(id, new_row);
                    continue;
                }
                Finding::Unknown => State::Unknown,
                Finding::NotLanded if Some(id) == refused => State::Failed,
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

    /// What became of each step of the doubt.
    fn find_all(
        &mut self,
        lease: &Lease,
        doubt: &Doubt,
        evidence: &mut Evidence<'a>,
    ) -> Vec<Finding> {
        let plan = self.plan;
        let steps: Vec<&Step> = doubt.steps.iter().map(|id| &plan.steps[*id]).collect();
        let moves = steps.iter().filter(|step| step.verb == Verb::Move);
        let companions: HashSet<Id> = moves.map(|step| step.row.id).collect();
        let mut findings = Vec::with_capacity(steps.len());
        for &id in &doubt.steps {
            let finding = self.find(lease, id, &doubt.error, evidence, &companions);
            // A later step of a script may be about this new row.
            if let Finding::Landed(Some(row)) = finding {
                let step = &plan.steps[id];
                evidence.taken.insert((&step.menu.path, row));
                self.created.insert(step.row.id, row);
            }
            findings.push(finding);
        }
        if doubt.is_script {
            follow_script_order(&steps, &mut findings);
        }
        findings
    }

    /// What became of one step. `error` is that of its request, and `companions` are the rows that it moved.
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
    pub(super) fn blame(&self, id: StepId, error: &Error, state: State) -> Error {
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
