//! Plans, applies and rollbacks of several routers in one call. They roll out as on the command line.

use std::fmt::Write;
use std::sync::Arc;

use indexmap::IndexMap;
use serde_json::{Value, json};

use super::call::Call;
use super::consent::Consent;
use super::outcome::{self, Choice};
use super::plan::{goal, plan_not_found};
use super::reply::{PAGE_BYTES, Reply, plain};
use super::server::Proposal;
use super::steps::StepCall;
use super::wording::explained;
use crate::apply::journal::{Entry, Run, new_run_id};
use crate::apply::{self, Planned, Report, Status};
use crate::base::text::Printable;
use crate::config::Identity;
use crate::engine::Audit;
use crate::engine::fleet::{self, Event, Member, Progress};
use crate::engine::rollout::Rollout;
use crate::engine::tickets::Reviewed;
use crate::error::{Code, Error, Result};
use crate::render;

/// How many routers ended in each way.
pub fn by_status(reports: &[Report]) -> Value {
    let mut counts: IndexMap<String, usize> = IndexMap::new();
    for report in reports {
        *counts.entry(report.status.to_string()).or_default() += 1;
    }
    json!(counts)
}

/// Each router's id, with its plan or why it has none.
type Plans = Vec<(String, Result<Planned>)>;

fn members_of(plans: Plans) -> Vec<Member> {
    let member = |(id, planned): (String, _)| Member::new(&id, planned);
    plans.into_iter().map(member).collect()
}

fn reports_of(members: &[Member]) -> Vec<Report> {
    members.iter().map(|member| member.report.clone()).collect()
}

/// The first failure among the routers, with the others behind it.
fn failure(reports: &[Report]) -> Option<Error> {
    let failures = reports.iter().filter_map(|report| {
        let mut error = report.failure()?.with("routerId", &report.router_id);
        error.message = format!("{}: {}", Printable(&report.router_id), error.message);
        Some(error)
    });
    Error::all(failures).err()
}

/// The routers that have the same steps, and with whom those and their checks fared alike.
fn alike(reports: &[Report]) -> Vec<Vec<&Report>> {
    let mut groups = Vec::new();
    for planned_alike in render::same_changes(reports) {
        let by_fate = render::grouped(planned_alike, |&report| {
            let steps: Vec<_> = report.outcomes.iter().map(|it| it.state).collect();
            let checks: Vec<_> = report.checks.iter().map(|it| it.status).collect();
            let errors: Vec<_> = report.apply_errors().map(|it| &it.message).collect();
            let warnings: Vec<_> = report.warnings.iter().map(|it| &it.message).collect();
            (report.status, steps, checks, errors, warnings)
        });
        groups.extend(by_fate.into_values());
    }
    groups
}

/// An entry for each router, and the steps once for each group of routers that are [`alike`].
fn listed(reports: &[Report], choice: Choice) -> Reply {
    let summary = render::text::summary(reports, false);
    let mut text = plain(&summary);
    let mut changes = Vec::new();
    let groups = alike(reports);
    for group in &groups {
        if text.len() >= PAGE_BYTES {
            let left = &groups[changes.len()..];
            let rest = outcome::tally(left.iter().flat_map(|group| &group[0].plan.steps));
            let _ = writeln!(
                text,
                "{} more sets of changes are not shown.{rest}",
                left.len()
            );
            break;
        }
        let first = group[0];
        let mut shown = outcome::with_remarks(outcome::listed(first, choice), first);
        let mut heading = render::ids(group, 8);
        if !first.is_success() {
            heading += &format!(" ({})", render::words(first.status, first.is_rollback));
        }
        let _ = write!(text, "\nOn {heading}:\n{}", shown.text);
        let ids: Vec<&str> = group.iter().map(|it| it.router_id.as_str()).collect();
        shown.data["routerIds"] = json!(ids);
        changes.push(shown.data);
    }
    let mut routers = Vec::new();
    for report in reports {
        let mut entry = json!({"routerId": report.router_id, "status": report.status});
        if let Some(id) = &report.journal_id {
            entry["journalId"] = id.as_str().into();
        }
        if let Some(error) = report.failure() {
            entry["code"] = error.code.as_str().into();
            entry["error"] = explained(&error).into();
        }
        routers.push(entry);
    }
    let mut data = json!({"summary": by_status(reports), "routers": routers, "changes": changes});
    let in_place = reports.iter().find(|report| report.can_be_undone());
    if let Some(id) = in_place.and_then(|report| report.run_id.as_ref()) {
        data["runId"] = id.as_str().into();
    }
    Reply::new(text, data)
}

impl Call {
    /// Plans each of `ids` with `plan`, several at a time.
    async fn plan_each<Planning>(
        &self,
        ids: &[String],
        plan: impl Fn(Arc<Call>, String) -> Planning + Sync,
    ) -> Plans
    where
        Planning: Future<Output = Result<Planned>> + Send + 'static,
    {
        let call = Arc::new(self.clone());
        let fleet = self.fleet(ids.len());
        fleet.each(ids, |_, id| plan(Arc::clone(&call), id)).await
    }

    pub async fn plan_fleet(&self, steps: Vec<StepCall>, audit: &mut Audit) -> Result<Reply> {
        let ids = self.chosen_routers()?;
        for id in &ids {
            self.admit_steps(id, &steps)?;
        }
        let plans = if steps.is_empty() {
            let files = Arc::new(self.files(&ids)?);
            audit.attempt()?;
            let plan = |call: Arc<Call>, id: String| {
                let files = Arc::clone(&files);
                async move {
                    let checked = call.check_state(&id, &files).await?;
                    call.preview_files(&id, &files, checked).await
                }
            };
            self.plan_each(&ids, plan).await
        } else {
            audit.attempt()?;
            let goal = goal(steps.iter().filter(|step| !step.is_dry_run()));
            let plan = |call: Arc<Call>, id: String| {
                let goal = goal.clone();
                async move { call.preview(&id, goal).await }
            };
            self.plan_each(&ids, plan).await
        };
        let mut goals = IndexMap::new();
        for planned in plans.iter().flat_map(|(_, planned)| planned) {
            goals.insert(planned.router_id.clone(), planned.goal.clone());
        }
        let mut members = members_of(plans);
        fleet::warn_of_shared_keys(&mut members);
        let reports = reports_of(&members);
        let errors = reports.iter().flat_map(|report| &report.error);
        self.server.engine.forget_refused_logins(errors);
        let (offset, limit) = self.page();
        let mut reply = listed(&reports, Choice::Page(offset, limit));
        if let Some(error) = failure(&reports) {
            reply = outcome::with_obstacle(reply, error);
            reply.text += "To go on without the routers that fail, name the others in `routerIds`.";
            return Ok(reply.with(json!({"status": Status::WouldFail})));
        }
        let status = if members.iter().any(Member::is_ready) {
            Status::Changes
        } else {
            Status::NoChange
        };
        self.propose(reply.with(json!({"status": status})), &reports, goals, None)
    }

    pub async fn apply_fleet(&self, proposal: &Proposal, audit: &mut Audit) -> Result<Reply> {
        let ids: Vec<String> = proposal.goals.keys().cloned().collect();
        self.identity.check_tool(self.tool.name())?;
        if ids.len() > 1 && self.given("routerId").is_some() {
            let message = "this plan is for several routers, and is applied to all of them";
            let remedy = "Leave out `routerId`, or plan that router by itself.";
            return Err(Error::new(Code::ValidationError, message, remedy));
        }
        for id in &ids {
            match self.admit_steps(id, &[]) {
                // A router that is only read again needs no window.
                Err(error)
                    if error.code == Code::OutsideMaintenanceWindow
                        && proposal.unchanged.contains(id) => {}
                admitted => admitted?,
            }
        }
        let consent = self.consent(&ids.join(","), audit)?;
        let _turns = self.turns(&ids).await?;
        let plan = |call: Arc<Call>, id: String| {
            let goal = proposal.goals[&id].clone();
            async move { call.plan(&id, goal).await }
        };
        let members = members_of(self.plan_each(&ids, plan).await);
        let canary = self.number("canary");
        let reply = self.roll_out(members, Some(&proposal.reviewed), consent, canary, audit);
        let mut reply = reply.await?;
        let note = match reply.data["runId"].as_str() {
            Some(id) => {
                format!("To undo all of it, call `rollback_change` with `journalId` `{id}`.")
            }
            None => "No router has been changed.".to_owned(),
        };
        if let Some(id) = reply.data.get("runId").cloned() {
            reply.data["journalId"] = id;
        }
        let status = if reply.failure.is_some() {
            "failed"
        } else {
            "success"
        };
        reply.text += &note;
        Ok(reply.with(json!({"status": status, "note": note})))
    }

    /// The run that `journalId` names, as far as it is about `routerId`. `None` if it names one apply.
    pub fn named_run(&self) -> Result<Option<Run>> {
        let only = self.given("routerId");
        let is_wanted = |entry: &Entry| only.is_none_or(|id| id == entry.header.router_id);
        let reference = self.text("journalId").unwrap_or_default();
        self.server.engine.journals.run(reference, is_wanted)
    }

    pub async fn rollback_run(&self, run: Run, audit: &mut Audit) -> Result<Reply> {
        self.identity.check_tool(self.tool.name())?;
        let mut ids = Vec::new();
        for Entry { header, .. } in &run.applies {
            self.admit_steps(&header.router_id, &[])?;
            self.check_menus(header.menus.iter().map(String::as_str))?;
            ids.push(header.router_id.clone());
        }
        ids.sort_unstable();
        if ids.is_empty() {
            audit.attempt()?;
            return Ok(outcome::nothing_to_undo(&run.id));
        }
        let consent = self.consent(&ids.join(","), audit)?;
        let _turns = self.turns(&ids).await?;
        let plan = |call: Arc<Call>, id: String| {
            let mut applies = run.applies.iter().map(|entry| &entry.header);
            let header = applies.find(|header| header.router_id == id);
            let journal_id = header.map(|header| header.journal_id.clone());
            async move {
                let engine = &call.server.engine;
                let recorded = engine.journals.find(&journal_id.unwrap_or_default())?;
                call.planned(engine.plan_rollback(&id, recorded, &call.options()))
                    .await
            }
        };
        let members = members_of(self.plan_each(&ids, plan).await);
        let mut reply = self.roll_out(members, None, consent, 0, audit).await?;
        if let Some(id) = reply.data["runId"].as_str().map(str::to_owned) {
            let _ = write!(reply.text, "This rollback has the `journalId` `{id}`.");
            reply.data["rollbackJournalId"] = id.into();
        }
        if reply.failure.is_none() {
            reply.data["action"] = self.rollback_action().into();
        }
        Ok(reply.with(json!({"journalId": run.id})))
    }

    /// Applies the plans of `members`, unless one would fail, is not as `reviewed`, or is yet to be confirmed.
    async fn roll_out(
        &self,
        members: Vec<Member>,
        reviewed: Option<&Reviewed>,
        consent: Consent,
        canary: usize,
        audit: &mut Audit,
    ) -> Result<Reply> {
        let plans = reports_of(&members);
        let show = || listed(&plans, Choice::FIRST);
        if let Some(error) = failure(&plans) {
            return Ok(show().failed(error));
        }
        if let Some(reviewed) = reviewed {
            reviewed.check(&plans)?;
        }
        if self.is_dry_run() {
            return Ok(show());
        }
        let to_confirm = || listed(&plans, Choice::EachKind);
        if let Some(request) = self.request_consent(consent, &plans, audit, to_confirm)? {
            return Ok(request);
        }
        self.spend_plan_id()?;
        let rollout = Rollout {
            canary,
            batch: None,
            max_failures: 0,
            replans: 0,
            options: apply::Options {
                cancel: self.cancel.clone(),
                run_id: Some(new_run_id()?),
                ..apply::Options::default()
            },
            identity: Identity::clone(&self.identity),
            command: self.tool.name(),
            params: self.arguments.clone(),
        };
        let listener = self.progress_listener(&plans);
        let progress: Progress = Arc::new(move |_, event| {
            if let Event::Applying(event) = event {
                listener(event);
            }
        });
        let fleet = self.fleet(members.len());
        let reports = fleet.apply_once(members, &rollout, &progress).await;
        let reply = listed(&reports, Choice::FIRST);
        Ok(match failure(&reports) {
            Some(error) => reply.failed(error),
            None => reply,
        })
    }

    /// A plan is applied once.
    pub fn spend_plan_id(&self) -> Result<()> {
        if let Some(plan_id) = self.text("planId") {
            let spent = self.server.plans.take(&self.identity, plan_id);
            spent.ok_or_else(plan_not_found)?;
        }
        Ok(())
    }
}
