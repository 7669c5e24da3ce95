//! The tools that write: `apply_plan`, a step tool on its own, and `rollback_change`.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::sync::Arc;

use serde_json::json;

use super::call::Call;
use super::consent::Consent;
use super::outcome::{self, Choice};
use super::plan::goal;
use super::reply::Reply;
use super::server::Proposal;
use super::steps::{StepCall, ToolTrait};
use crate::apply::{self, Event, OnFailure, Planned, Report, Status};
use crate::base::text::Text;
use crate::engine::Audit;
use crate::error::{Error, Result};
use crate::model::Model;
use crate::plan::Intent;

/// How far a call that was to write has got.
enum Written {
    Unconfirmed(Reply),
    Report(Report),
}

impl Call {
    /// Waits until no other call is writing to any of the routers.
    pub async fn turns(&self, ids: &[String]) -> Result<Vec<tokio::sync::MutexGuard<'_, ()>>> {
        // Two calls must take their turns in the same order, or each could wait for the other.
        let mut turns = Vec::new();
        for id in BTreeSet::from_iter(ids) {
            let Some(turn) = self.server.turns.get(id) else {
                return Err(Error::internal("an unknown router was admitted"));
            };
            let waiting = async { Ok(turn.lock().await) };
            turns.push(self.unless_cancelled(waiting).await?);
        }
        Ok(turns)
    }

    /// A dry run, and a plan that would fail, come back as a report of nothing written.
    async fn write(
        &self,
        planned: &Planned,
        consent: Consent,
        audit: &mut Audit,
    ) -> Result<Written> {
        let plans = [planned.report()];
        let [plan] = &plans;
        if self.is_dry_run() {
            return Ok(Written::Report(planned.report()));
        }
        let show = || outcome::summed_up(outcome::listed(plan, Choice::EachKind), plan);
        if let Some(request) = self.request_consent(consent, &plans, audit, show)? {
            return Ok(Written::Unconfirmed(request));
        }
        self.spend_plan_id()?;
        let options = apply::Options {
            on_failure: if planned.plan.is_chained() {
                OnFailure::Keep
            } else {
                OnFailure::Rollback
            },
            identity: self.identity.id.clone(),
            cancel: self.cancel.clone(),
            progress: self.progress_listener(&plans),
            ..apply::Options::default()
        };
        let report = self.server.engine.apply(planned, &options).await;
        Ok(Written::Report(report))
    }

    /// Turns the events of the applies of `plans` into the progress of this call.
    pub fn progress_listener(&self, plans: &[Report]) -> Arc<dyn Fn(Event) + Send + Sync> {
        let steps = plans.iter().flat_map(|report| &report.plan.steps);
        let total = steps.filter(|step| step.is_change()).count() as f64;
        let progress = self.progress.clone();
        Arc::new(move |event| {
            progress.send_modify(|now| {
                // MCP wants each notification to be further on than the last, even one with only a note.
                (now.done, now.message) = match event {
                    Event::Advanced(steps @ 1..) => {
                        (now.done.floor() + steps as f64, "applying".to_owned())
                    }
                    Event::Advanced(0) => (now.done + 1e-6, now.message.clone()),
                    Event::Note(note) => (now.done + 1e-6, note),
                };
                now.total = total.max(now.done);
            });
        })
    }

    /// Applies the plan of one router: a `proposal`, or else `steps`.
    pub async fn apply_plan(
        &self,
        router_id: &str,
        steps: &[StepCall],
        proposal: Option<&Proposal>,
        audit: &mut Audit,
    ) -> Result<Reply> {
        let consent = self.consent(router_id, audit)?;
        let _turn = self.turns(&[router_id.to_owned()]).await?;
        let (preview, planned) = match self.plan_for_apply(router_id, steps, proposal).await {
            Ok(plans) => plans,
            Err(error) => {
                return Ok(outcome::concluded(
                    Reply::default(),
                    &Report::of_error(router_id, error),
                ));
            }
        };
        let report = match self.write(&planned, consent, audit).await? {
            Written::Unconfirmed(reply) => return Ok(reply),
            Written::Report(report) => report,
        };
        let reply = if steps.is_empty() {
            outcome::listed(&report, Choice::FIRST)
        } else {
            let keys = self.public_keys(steps, &report).await;
            outcome::finished(steps, preview.as_ref(), &report, &keys)
        };
        Ok(outcome::concluded(
            outcome::summed_up(reply, &report),
            &report,
        ))
    }

    /// The plan to apply. If some steps are dry runs it leaves them out, and a report on all steps comes with it.
    async fn plan_for_apply(
        &self,
        router_id: &str,
        steps: &[StepCall],
        proposal: Option<&Proposal>,
    ) -> Result<(Option<Report>, Planned)> {
        let whole_goal = match proposal.and_then(|proposal| proposal.goals.get(router_id)) {
            Some(proposed) => proposed.clone(),
            None => goal(steps.iter()),
        };
        let whole = self.plan(router_id, whole_goal).await?;
        if let Some(proposal) = proposal {
            proposal.reviewed.check(&[whole.report()])?;
        }
        if whole.plan.would_fail() || !steps.iter().any(StepCall::is_dry_run) {
            return Ok((None, whole));
        }
        // A step that is only previewed must not count as done for those behind it.
        let real_steps = steps.iter().filter(|step| !step.is_dry_run());
        // Not `plan`: a call whose only changes are dry runs must not set off the guard of a dead apply.
        let real = self.preview(router_id, goal(real_steps)).await?;
        Ok((Some(whole.report()), real))
    }

    /// For each step, the key that the router made for its WireGuard interface. The writes stand even if it is unread.
    async fn public_keys(&self, steps: &[StepCall], report: &Report) -> Vec<Option<Text>> {
        // A router that has stopped answering is not waited for again.
        if report
            .failure()
            .is_some_and(|error| error.retry_after().is_some())
        {
            return Vec::new();
        }
        let Some(first) = steps.iter().find(|step| makes_key(step)) else {
            return Vec::new();
        };
        let menus = [first.request.menu.clone()];
        let reading = self.server.engine.read(&report.router_id, &menus);
        match self.unless_cancelled(reading).await {
            Ok(model) => steps.iter().map(|step| public_key(step, &model)).collect(),
            Err(_) => Vec::new(),
        }
    }

    pub async fn step_on_its_own(
        &self,
        router_id: &str,
        steps: Vec<StepCall>,
        audit: &mut Audit,
    ) -> Result<Reply> {
        let [step] = &steps[..] else {
            return Err(Error::internal("a step tool has no step"));
        };
        let consent = self.consent(router_id, audit)?;
        let _turn = self.turns(&[router_id.to_owned()]).await?;
        let planned = self.plan(router_id, goal(steps.iter())).await?;
        let report = match self.write(&planned, consent, audit).await? {
            Written::Unconfirmed(reply) => return Ok(reply),
            Written::Report(report) => report,
        };
        let mut reply = Reply::default();
        if report.is_success() {
            let key = self.public_keys(&steps, &report).await.pop().flatten();
            reply.text = format!("{}\n", outcome::sentence(&report, 0));
            reply.data = outcome::with_public_key(
                outcome::verdict(step, &report, 0),
                key.as_ref(),
                &mut reply.text,
            );
            reply.data["journalId"] = report.step_journal_id(0).into();
        }
        Ok(outcome::concluded(
            outcome::summed_up(reply, &report),
            &report,
        ))
    }

    /// The `action` of a rollback that has gone well.
    pub fn rollback_action(&self) -> &'static str {
        if self.is_dry_run() {
            "dry_run"
        } else {
            "rolled_back"
        }
    }

    pub async fn rollback_change(&self, router_id: &str, audit: &mut Audit) -> Result<Reply> {
        let engine = &self.server.engine;
        let journal_id = self.text("journalId").unwrap_or_default();
        let _turn = self.turns(&[router_id.to_owned()]).await?;
        let recorded = engine.journals.find(journal_id)?;
        let is_settled_here = |entry: &apply::journal::Entry| {
            entry.header.router_id == router_id && entry.status != Status::Running
        };
        if recorded.changes.is_empty() && recorded.entry.as_ref().is_none_or(is_settled_here) {
            audit.attempt()?;
            return Ok(outcome::nothing_to_undo(journal_id));
        }
        self.check_menus(recorded.changes.iter().map(|change| change.menu.as_str()))?;
        let consent = self.consent(router_id, audit)?;
        let planned = self
            .planned(engine.plan_rollback(router_id, recorded, &self.options()))
            .await?;
        let report = match self.write(&planned, consent, audit).await? {
            Written::Unconfirmed(reply) => return Ok(reply),
            Written::Report(report) => report,
        };
        let mut reply = outcome::restored(&report).with(json!({"journalId": journal_id}));
        if let Some(id) = &report.journal_id {
            reply.data["rollbackJournalId"] = id.as_str().into();
            let _ = write!(reply.text, "This rollback has the `journalId` `{id}`.");
        }
        Ok(match report.failure() {
            None => reply.with(json!({"action": self.rollback_action()})),
            Some(error) => reply.failed(error),
        })
    }
}

fn makes_key(step: &StepCall) -> bool {
    step.tool.is(ToolTrait::ReturnsPublicKey) && matches!(step.request.intent, Intent::Add { .. })
}

fn public_key(step: &StepCall, model: &Model) -> Option<Text> {
    if !makes_key(step) {
        return None;
    }
    let name = step.params.get("name")?.as_str()?;
    let interface = model.table(&step.request.menu)?.named(name.as_bytes())?;
    interface.fields.get("public-key").cloned()
}
