//! The tools that write: `apply_plan`, a step tool on its own, and `rollback_change`.

use std::fmt::Write;
use std::sync::Arc;

use serde_json::{Value, json};

use super::call::Call;
use super::outcome::{self, MOST_STEPS};
use super::plan::{goal, options, plan_not_found};
use super::reply::{Reply, merged};
use super::steps::{Step, ToolTrait};
use crate::apply::{self, Event, OnFailure, Planned, Report, Status};
use crate::base::text::Text;
use crate::engine::Audit;
use crate::engine::tickets::Reviewed;
use crate::error::{Error, Result};
use crate::plan::Intent;

/// Where a call stands with confirmation.
enum Consent {
    Unneeded,
    /// With the call that a token would be for.
    Missing(Value),
    Given(Arc<(Value, Reviewed)>),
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
            return audit.attempt().map(|()| Consent::Unneeded);
        }
        let mut call = merged(
            self.arguments.clone(),
            json!({"tool": self.tool.name(), "routerId": router_id}),
        );
        call.as_object_mut()
            .and_then(|call| call.shift_remove("confirmationToken"));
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
        audit.attempt().map(|()| Consent::Given(confirmed))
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
        let (server, router_id) = (&self.server, &planned.router_id);
        match consent {
            _ if self.is_dry_run() => return Ok(Written::Report(planned.report())),
            Consent::Given(confirmed) => confirmed.1.check(router_id, &planned.plan)?,
            Consent::Missing(call) if !planned.plan.would_fail() => {
                let report = planned.report();
                let shown = outcome::summed_up(outcome::listed(&report, 0, MOST_STEPS), &report);
                let error =
                    server
                        .confirmations
                        .require(&self.attempt(), router_id, call, &planned.plan);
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
        steps: Vec<Step>,
        audit: &mut Audit,
    ) -> Result<Reply> {
        let proposal = self
            .text("planId")
            .map(|plan_id| self.proposal(plan_id))
            .transpose()?;
        let steps = proposal.as_ref().map_or(&steps, |proposal| &proposal.steps);
        let consent = self.consent(router_id, audit)?;
        let _turn = self.turn(router_id).await?;
        let plans = async {
            let whole = proposal
                .as_ref()
                .map_or_else(|| goal(steps.iter()), |proposal| proposal.goal.clone());
            let whole = self.plan(router_id, whole).await?;
            let whole = self
                .unless_cancelled(self.server.engine.to_apply(whole))
                .await?;
            proposal
                .iter()
                .try_for_each(|proposal| proposal.reviewed.check(router_id, &whole.plan))?;
            // Steps that are only previewed must not count as done for those behind them.
            if whole.plan.would_fail() || !steps.iter().any(Step::is_dry_run) {
                return Ok((None, whole));
            }
            let real = self
                .plan(
                    router_id,
                    goal(steps.iter().filter(|step| !step.is_dry_run())),
                )
                .await?;
            Ok((Some(whole.report()), real))
        };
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
        let reply = match steps.is_empty() {
            true => outcome::listed(&report, 0, MOST_STEPS),
            false => outcome::finished(
                steps,
                preview.as_ref(),
                &report,
                &self.public_keys(steps, &report).await,
            ),
        };
        Ok(outcome::concluded(
            outcome::summed_up(reply, &report),
            &report,
        ))
    }

    /// For each step, the key that the router made for its WireGuard interface. The writes stand even if it is unread.
    async fn public_keys(&self, steps: &[Step], report: &Report) -> Vec<Option<Text>> {
        let makes_key = |step: &&Step| {
            step.tool.is(ToolTrait::ReturnsPublicKey)
                && matches!(step.request.intent, Intent::Add { .. })
        };
        // A router that has stopped answering is not waited for again.
        let is_answering = report
            .failure()
            .is_none_or(|error| error.retry_after().is_none());
        let Some(first) = steps.iter().find(makes_key).filter(|_| is_answering) else {
            return Vec::new();
        };
        let menus = [first.request.menu.clone()];
        let model = self
            .unless_cancelled(self.server.engine.read(&report.router_id, &menus))
            .await;
        let key = |step: &Step| {
            let name = Some(step).filter(makes_key)?.params.get("name")?.as_str()?;
            model
                .as_ref()
                .ok()?
                .table(&step.request.menu)?
                .named(name.as_bytes())?
                .fields
                .get("public-key")
                .cloned()
        };
        steps.iter().map(key).collect()
    }

    pub async fn step_on_its_own(
        &self,
        router_id: &str,
        steps: Vec<Step>,
        audit: &mut Audit,
    ) -> Result<Reply> {
        let [step] = &steps[..] else {
            return Err(Error::internal("a step tool has no step"));
        };
        let consent = self.consent(router_id, audit)?;
        let _turn = self.turn(router_id).await?;
        let planned = self.plan(router_id, goal(steps.iter())).await?;
        let planned = self
            .unless_cancelled(self.server.engine.to_apply(planned))
            .await?;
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
        let (engine, journal_id) = (
            &self.server.engine,
            self.text("journalId").unwrap_or_default(),
        );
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
