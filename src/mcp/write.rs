//! The tools that write: `apply_plan`, a step tool on its own, and `rollback_change`.

use std::fmt::Write;
use std::sync::Arc;

use serde_json::{Value, json};

use super::call::Call;
use super::outcome::{self, MOST_STEPS};
use super::plan::{goal, options, plan_not_found};
use super::reply::{Reply, merged};
use super::server::Proposal;
use super::steps::{StepCall, ToolTrait};
use crate::apply::{self, Event, OnFailure, Planned, Report, Status};
use crate::base::text::Text;
use crate::engine::Audit;
use crate::engine::tickets::{Confirmed, check_reviewed};
use crate::error::{Error, Result};
use crate::model::Model;
use crate::plan::Intent;

/// Where a call stands with confirmation.
enum Consent {
    Unneeded,
    /// With the call that a token would be for.
    Missing(Value),
    Given(Arc<Confirmed>),
}

/// How far a call that was to write has got.
enum Written {
    Unconfirmed(Reply),
    Report(Report),
}

impl Call {
    /// Spends the token and audits the attempt, before any router is contacted.
    fn consent(&self, router_id: &str, audit: &mut Audit) -> Result<Consent> {
        let is_on = self
            .server
            .engine
            .environment
            .confirmation_secret()
            .is_some();
        if !is_on || self.identity.skips_confirmation() || self.is_dry_run() {
            audit.attempt()?;
            return Ok(Consent::Unneeded);
        }
        let mut call = merged(
            self.arguments.clone(),
            json!({"tool": self.tool.name(), "routerId": router_id}),
        );
        if let Some(call) = call.as_object_mut() {
            call.shift_remove("confirmationToken");
        }
        let Some(token) = self
            .text("confirmationToken")
            .filter(|token| !token.is_empty())
        else {
            return Ok(Consent::Missing(call));
        };
        let confirmed = self
            .server
            .confirmations
            .redeem(&self.identity, token, &call)?;
        audit.attempt()?;
        Ok(Consent::Given(confirmed))
    }

    /// Waits until no other call is writing to the router.
    async fn turn(&self, router_id: &str) -> Result<tokio::sync::MutexGuard<'_, ()>> {
        let turn = self
            .server
            .turns
            .get(router_id)
            .ok_or_else(|| Error::internal("an unknown router was admitted"))?;
        self.unless_cancelled(async { Ok(turn.lock().await) }).await
    }

    /// A dry run, and a plan that would fail, come back as a report of nothing written.
    async fn write(&self, planned: &Planned, consent: Consent) -> Result<Written> {
        let server = &self.server;
        let router_id = &planned.router_id;
        match consent {
            _ if self.is_dry_run() => return Ok(Written::Report(planned.report())),
            Consent::Given(confirmed) => {
                check_reviewed(&confirmed.changes, router_id, &planned.plan)?
            }
            Consent::Missing(call) if !planned.plan.would_fail() => {
                let report = planned.report();
                let shown = outcome::summed_up(outcome::listed(&report, 0, MOST_STEPS), &report);
                let error = server.confirmations.require(
                    &self.access_request(),
                    router_id,
                    call,
                    &planned.plan,
                );
                let reply =
                    Reply::new(shown.text, json!({})).failed(error.with("changes", shown.data));
                return Ok(Written::Unconfirmed(reply));
            }
            Consent::Missing(_) | Consent::Unneeded => {}
        }
        if let Some(plan_id) = self.text("planId") {
            server
                .plans
                .take(&self.identity, plan_id)
                .ok_or_else(plan_not_found)?;
        }
        Ok(Written::Report(
            server
                .engine
                .apply(planned, &self.apply_options(planned))
                .await,
        ))
    }

    fn apply_options(&self, planned: &Planned) -> apply::Options {
        let total = planned
            .plan
            .steps
            .iter()
            .filter(|step| step.is_change())
            .count() as f64;
        let progress = self.progress.clone();
        apply::Options {
            on_failure: if planned.plan.is_chained() {
                OnFailure::Keep
            } else {
                OnFailure::Rollback
            },
            identity: self.identity.id.clone(),
            cancel: self.cancel.clone(),
            progress: Arc::new(move |event| {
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
            }),
            ..apply::Options::default()
        }
    }

    pub async fn apply_plan(
        &self,
        router_id: &str,
        steps: Vec<StepCall>,
        audit: &mut Audit,
    ) -> Result<Reply> {
        let proposal = self
            .text("planId")
            .map(|plan_id| self.proposal(plan_id))
            .transpose()?;
        let steps = proposal.as_ref().map_or(&steps, |proposal| &proposal.steps);
        let consent = self.consent(router_id, audit)?;
        let _turn = self.turn(router_id).await?;
        let plans = self.plan_for_apply(router_id, steps, proposal.as_deref());
        let (preview, planned) = match plans.await {
            Ok(plans) => plans,
            Err(error) => {
                return Ok(outcome::concluded(
                    Reply::default(),
                    &Report::of_error(router_id, error),
                ));
            }
        };
        let report = match self.write(&planned, consent).await? {
            Written::Unconfirmed(reply) => return Ok(reply),
            Written::Report(report) => report,
        };
        let reply = if steps.is_empty() {
            outcome::listed(&report, 0, MOST_STEPS)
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
        let whole_goal = match proposal {
            Some(proposal) => proposal.goal.clone(),
            None => goal(steps.iter()),
        };
        let whole = self.plan(router_id, whole_goal).await?;
        if let Some(proposal) = proposal {
            check_reviewed(&proposal.reviewed, router_id, &whole.plan)?;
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
        let _turn = self.turn(router_id).await?;
        let planned = self.plan(router_id, goal(steps.iter())).await?;
        let report = match self.write(&planned, consent).await? {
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

    pub async fn rollback_change(&self, router_id: &str, audit: &mut Audit) -> Result<Reply> {
        let engine = &self.server.engine;
        let journal_id = self.text("journalId").unwrap_or_default();
        let _turn = self.turn(router_id).await?;
        let recorded = engine.journals.find(journal_id)?;
        let is_settled_here = |entry: &apply::journal::Entry| {
            entry.header.router_id == router_id && entry.status != Status::Running
        };
        if recorded.changes.is_empty() && recorded.entry.as_ref().is_none_or(is_settled_here) {
            audit.attempt()?;
            let data = json!({"action": "no_snapshot", "journalId": journal_id});
            return Ok(Reply::new(
                "That wrote nothing, so there is nothing to undo.",
                data,
            ));
        }
        self.check_menus(recorded.changes.iter().map(|change| change.menu.as_str()))?;
        let consent = self.consent(router_id, audit)?;
        let planned = self
            .planned(engine.plan_rollback(router_id, recorded, &options()))
            .await?;
        let report = match self.write(&planned, consent).await? {
            Written::Unconfirmed(reply) => return Ok(reply),
            Written::Report(report) => report,
        };
        let mut reply = outcome::restored(&report).with(json!({"journalId": journal_id}));
        if let Some(id) = &report.journal_id {
            reply.data["rollbackJournalId"] = id.as_str().into();
            let _ = write!(reply.text, "This rollback has the `journalId` `{id}`.");
        }
        Ok(match report.failure() {
            None => reply
                .with(json!({"action": if self.is_dry_run() { "dry_run" } else { "rolled_back" }})),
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
