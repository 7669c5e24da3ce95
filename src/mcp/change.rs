//! The tools that plan and write.

use std::fmt::Write;
use std::sync::Arc;

use serde_json::{Value, json};

use super::call::Call;
use super::outcome::{self, MOST_STEPS};
use super::reply::{Reply, merged};
use super::steps::{Step, ToolTrait};
use crate::apply::{self, Event, OnFailure, Planned, Report, State, Status};
use crate::desired::Files;
use crate::engine::Audit;
use crate::engine::access::Reviewed;
use crate::error::{Code, Error, Result};
use crate::plan::{self, Goal, Verb};
use crate::text::Printable;

/// What a `planId` stands for.
pub struct Proposal {
    pub router_id: String,
    goal: Goal,
    /// Empty for desired state.
    steps: Vec<Step>,
    reviewed: Reviewed,
}

/// How far a call that was to write has got.
enum Written {
    Unconfirmed(Reply),
    Report(Report),
}

/// No call can allow a lock-out or a mass removal.
fn options() -> plan::Options {
    plan::Options { hide_private: true, ..plan::Options::default() }
}

fn goal<'a>(steps: impl Iterator<Item = &'a Step>) -> Goal {
    Goal::Requests(steps.map(|step| step.request.clone()).collect())
}

fn plan_not_found() -> Error {
    Error::new(
        Code::PlanNotFound,
        "you have no plan with this id for this router; a plan lasts 15 minutes, and is applied once",
        "Call `plan_changes` again.",
    )
}

/// The first step that failed, or would have; else the first that was not reached.
fn failed_step(report: &Report) -> usize {
    let steps = || report.plan.steps.iter().zip(&report.outcomes);
    steps()
        .position(|(step, outcome)| step.error.is_some() || outcome.error.is_some())
        .or_else(|| steps().position(|(step, outcome)| step.is_change() && outcome.state != State::Done))
        .unwrap_or_default()
}

/// Adds how an apply ended. `reply` holds its `steps`.
fn concluded(mut reply: Reply, report: &Report) -> Reply {
    let note = match (report.status, &report.journal_id) {
        (Status::RolledBack, _) => "What was written has been undone.".to_owned(),
        (_, Some(id)) => format!("To undo what was written, call `rollback_change` with `journalId` `{id}`."),
        (_, None) => "Nothing was written.".to_owned(),
    };
    reply.text.push_str(&note);
    reply.data["note"] = note.into();
    if let Some(id) = &report.journal_id {
        reply.data["journalId"] = id.as_str().into();
    }
    match report.failure() {
        None => reply.with(json!({"status": "success"})),
        Some(error) => {
            let blank = json!({"status": "failed", "failedStep": failed_step(report), "completedSteps": []});
            Reply { data: merged(blank, reply.data), ..reply }.with(json!({"outcome": report.status})).failed(error)
        }
    }
}

impl Call {
    pub fn proposal(&self, plan_id: &str) -> Result<Arc<Proposal>> {
        let asked = self.text("routerId").filter(|id| !id.is_empty());
        let proposal = self.server.plans.get(&self.identity, plan_id);
        proposal.filter(|proposal| asked.is_none_or(|id| id == proposal.router_id)).ok_or_else(plan_not_found)
    }

    async fn planned(&self, planning: impl Future<Output = Result<Planned>>) -> Result<Planned> {
        let mut planned = self.unless_cancelled(planning).await?;
        if planned.plan.would_fail() {
            let plan = Arc::make_mut(&mut planned.plan);
            let errors = plan.problems.iter_mut().chain(plan.steps.iter_mut().filter_map(|step| step.error.as_mut()));
            for error in errors.filter(|error| matches!(error.code, Code::Lockout | Code::MassRemoval)) {
                error.remedy = "Change the plan. Only a person can override this, on the command line.".into();
            }
        }
        self.check_menus(planned.plan.steps.iter().map(|step| step.menu.path.as_str()))?;
        Ok(planned)
    }

    async fn plan(&self, router_id: &str, goal: Goal) -> Result<Planned> {
        self.planned(self.server.engine.plan(router_id, goal, &options())).await
    }

    /// Waits until no other call is writing to the router.
    async fn turn(&self, router_id: &str) -> Result<tokio::sync::MutexGuard<'_, ()>> {
        let turn = self.server.turns.get(router_id).ok_or_else(|| Error::internal("an unknown router was admitted"))?;
        self.unless_cancelled(async { Ok(turn.lock().await) }).await
    }

    fn files(&self, router_id: &str) -> Result<Files> {
        match (&self.arguments["desiredState"], self.text("path")) {
            (Value::String(yaml), _) => Ok(Files::inline("desiredState", yaml)),
            (_, Some(path)) => self.files_under_state_dir(router_id, path),
            (state, None) => Ok(Files::inline("desiredState", &format!("{state:#}"))),
        }
    }

    fn files_under_state_dir(&self, router_id: &str, typed: &str) -> Result<Files> {
        let Some(root) = &self.server.options.state_dir else {
            let remedy = "Give `desiredState`, or start the server with `--state-dir`.";
            return Err(Error::new(Code::FileNotFound, "this server has no folder of state files", remedy));
        };
        // The folder also holds the files that secrets are read from. One answer for all, so that nothing can be probed.
        let is_state = |path: &std::path::PathBuf| {
            let is_yaml = path.extension().is_some_and(|end| ["yaml", "yml", "json"].iter().any(|known| end == *known));
            path.starts_with(root) && (path.is_dir() || is_yaml)
        };
        let path = root.join(typed).canonicalize().ok().filter(is_state).ok_or_else(|| {
            let message = format!("the state folder has no state file or folder `{}`", Printable(typed));
            Error::new(Code::FileNotFound, message, "Give a path inside it, or `.` for all.").with("path", typed)
        })?;
        let (engine, not_state) = (&self.server.engine, &self.server.options.not_state);
        let files = engine.load_state(&[path], std::slice::from_ref(root), not_state)?;
        engine.check_whole(&files, &[router_id.to_owned()], not_state).map(|()| files)
    }

    pub async fn plan_changes(&self, router_id: &str, steps: Vec<Step>, audit: &mut Audit) -> Result<Reply> {
        let engine = &self.server.engine;
        let planned = if steps.is_empty() {
            let files = self.files(router_id)?;
            if !(self.identity.allowed_menus.is_empty() && self.identity.allowed_tool_patterns.is_empty()) {
                let desired = engine.resolve(&files, Some(engine.routers.get(router_id)?)).desired;
                self.check_menus(desired.menus.keys().map(|menu| menu.as_str()))?;
            }
            audit.attempt()?;
            self.planned(engine.plan_state(router_id, &files, &options())).await?
        } else {
            audit.attempt()?;
            self.plan(router_id, goal(steps.iter())).await?
        };
        let report = planned.report();
        let mut reply =
            outcome::summed_up(self.preview(&steps, &report), &report).with(json!({"status": report.status}));
        if planned.plan.would_fail() {
            return Ok(if steps.is_empty() { outcome::with_obstacle(reply, &report) } else { reply });
        }
        let rows = planned.plan.steps.len() + planned.plan.unchanged;
        let reviewed = Reviewed::of(&planned.plan);
        let proposal = Proposal { router_id: planned.router_id, goal: planned.goal, steps, reviewed };
        let (plan_id, expires_at) = self.server.plans.issue(&self.identity, proposal, rows)?;
        let _ = write!(reply.text, "Nothing was written. To apply this, call `apply_plan` with `planId` `{plan_id}`.");
        Ok(reply.with(json!({"planId": plan_id, "expiresAt": expires_at})))
    }

    /// Every step that the caller gave, or else a page of the steps of its state.
    fn preview(&self, steps: &[Step], report: &Report) -> Reply {
        if !steps.is_empty() {
            let text = outcome::numbered((0..steps.len()).map(|at| (at, outcome::sentence(report, at))));
            let steps: Value =
                steps.iter().enumerate().map(|(at, step)| outcome::previewed(step, report, at)).collect();
            return Reply::new(text, json!({"steps": steps}));
        }
        let (offset, limit) = self.page();
        let mut reply = outcome::listed(report, offset, limit);
        let next = offset.saturating_add(reply.data["steps"].as_array().map_or(0, Vec::len));
        if next < report.plan.steps.len() {
            reply.data["nextOffset"] = next.into();
            let _ = writeln!(reply.text, "For the next ones, call again with offset={next}.");
        }
        reply
    }

    /// Confirms, audits and applies. A plan that would fail comes back as a report of nothing written.
    async fn write(&self, planned: &Planned, audit: &mut Audit) -> Result<Written> {
        let (server, router_id) = (&self.server, &planned.router_id);
        if !self.identity.skips_confirmation() && server.engine.environment.confirmation_secret().is_some() {
            let mut call = merged(self.arguments.clone(), json!({"tool": self.tool.name(), "routerId": router_id}));
            call.as_object_mut().and_then(|call| call.shift_remove("confirmationToken"));
            match self.text("confirmationToken").filter(|token| !token.is_empty()) {
                Some(token) => {
                    server.confirmations.redeem(&self.identity, token, &call)?.1.check(router_id, &planned.plan)?
                }
                None if planned.plan.would_fail() => {}
                None => {
                    let report = planned.report();
                    let shown = outcome::summed_up(outcome::listed(&report, 0, MOST_STEPS), &report);
                    let error = server.confirmations.require(&self.attempt(), router_id, call, &planned.plan);
                    let reply = Reply::new(shown.text, json!({})).failed(error.with("changes", shown.data));
                    return Ok(Written::Unconfirmed(reply));
                }
            }
        }
        if let Some(plan_id) = self.text("planId") {
            server.plans.take(&self.identity, plan_id).ok_or_else(plan_not_found)?;
        }
        audit.attempt()?;
        let total = planned.plan.steps.iter().filter(|step| step.is_change()).count() as f64;
        let progress = self.progress.clone();
        let options = apply::Options {
            on_failure: if planned.plan.is_chained { OnFailure::Keep } else { OnFailure::Rollback },
            identity: self.identity.id.clone(),
            cancel: self.cancel.clone(),
            progress: Arc::new(move |event| {
                progress.send_modify(|now| {
                    // MCP wants each notification to be further on than the last, even one with only a note.
                    (now.done, now.message) = match event {
                        Event::Advanced(steps @ 1..) => (now.done.floor() + steps as f64, "applying".to_owned()),
                        Event::Advanced(0) => (now.done + 1e-6, now.message.clone()),
                        Event::Note(note) => (now.done + 1e-6, note),
                    };
                    now.total = total.max(now.done);
                });
            }),
            ..apply::Options::default()
        };
        Ok(Written::Report(server.engine.apply(planned, &options).await))
    }

    pub async fn apply_plan(&self, router_id: &str, steps: Vec<Step>, audit: &mut Audit) -> Result<Reply> {
        let proposal = self.text("planId").map(|plan_id| self.proposal(plan_id)).transpose()?;
        let steps = proposal.as_ref().map_or(&steps, |proposal| &proposal.steps);
        let _turn = self.turn(router_id).await?;
        let plans = async {
            let whole = proposal.as_ref().map_or_else(|| goal(steps.iter()), |proposal| proposal.goal.clone());
            let whole = self.plan(router_id, whole).await?;
            proposal.iter().try_for_each(|proposal| proposal.reviewed.check(router_id, &whole.plan))?;
            // Steps that are only previewed must not count as done for those behind them.
            if whole.plan.would_fail() || !steps.iter().any(Step::is_dry_run) {
                return Ok((None, whole));
            }
            Ok((
                Some(whole.report()),
                self.plan(router_id, goal(steps.iter().filter(|step| !step.is_dry_run()))).await?,
            ))
        };
        let (preview, planned) = match plans.await {
            Ok(plans) => plans,
            Err(error) => return Ok(concluded(Reply::new("", json!({})), &Report::of_error(router_id, error))),
        };
        let report = match self.write(&planned, audit).await? {
            Written::Unconfirmed(reply) => return Ok(reply),
            Written::Report(report) => report,
        };
        let reply = match steps.is_empty() {
            true => outcome::listed(&report, 0, MOST_STEPS),
            false => self.finished_steps(steps, preview.as_ref(), &report).await,
        };
        Ok(concluded(outcome::summed_up(reply, &report), &report))
    }

    /// `report` has no place for the steps that `preview` answers.
    async fn finished_steps(&self, steps: &[Step], preview: Option<&Report>, report: &Report) -> Reply {
        let failed = (!report.is_success()).then(|| failed_step(report));
        let (mut done, mut text, mut next, mut failed_index) = (Vec::new(), String::new(), 0, None);
        for (index, step) in steps.iter().enumerate() {
            let (source, at) = match preview.filter(|_| step.is_dry_run()) {
                Some(preview) => (preview, index),
                None => {
                    next += 1;
                    failed_index = failed_index.or((failed == Some(next - 1)).then_some(index));
                    (report, next - 1)
                }
            };
            let is_written = source.outcomes.get(at).is_some_and(|outcome| outcome.state == State::Done);
            let is_idle = source.outcomes.is_empty() || source.plan.steps.get(at).is_some_and(|step| !step.is_change());
            let (sentence, is_done) = (outcome::sentence(source, at), is_written || is_idle && failed_index.is_none());
            if is_done || failed_index == Some(index) {
                let _ = writeln!(text, "{}. {sentence}", index + 1);
            }
            if is_done {
                let entry = json!({
                    "stepIndex": index, "tool": step.tool.name, "status": "success", "action": source.action(at),
                    "journalId": source.step_journal_id(at), "result": sentence,
                });
                done.push(merged(entry, self.public_key(step, source, at, &mut text).await));
            }
        }
        match failed {
            None => Reply::new(text, json!({"steps": done})),
            Some(_) => {
                Reply::new(text, json!({"failedStep": failed_index.unwrap_or_default(), "completedSteps": done}))
            }
        }
    }

    /// The key that the router made for a WireGuard interface. The write stands even if it cannot be read.
    async fn public_key(&self, step: &Step, report: &Report, at: usize, text: &mut String) -> Value {
        let is_there = |planned: &&plan::Step| planned.verb == Verb::Create && report.action(at) != "dry_run";
        let read = async {
            report.plan.steps.get(at).filter(is_there).filter(|_| step.tool.is(ToolTrait::ReturnsPublicKey))?;
            let menu = &step.request.menu;
            let model = self.server.engine.read(&report.router_id, std::slice::from_ref(menu)).await.ok()?;
            let name = step.params.get("name")?.as_str()?;
            model.table(menu)?.named(name.as_bytes())?.fields.get("public-key").cloned()
        };
        let Some(key) = read.await else { return json!({}) };
        let _ = writeln!(text, "Its public key is {key}");
        json!({"publicKey": key})
    }

    pub async fn step_on_its_own(&self, router_id: &str, steps: Vec<Step>, audit: &mut Audit) -> Result<Reply> {
        let [step] = &steps[..] else { return Err(Error::internal("a step tool has no step")) };
        let _turn = self.turn(router_id).await?;
        let planned = self.plan(router_id, goal(steps.iter())).await?;
        let report = match self.is_dry_run() {
            true => audit.attempt().map(|()| planned.report())?,
            false => match self.write(&planned, audit).await? {
                Written::Unconfirmed(reply) => return Ok(reply),
                Written::Report(report) => report,
            },
        };
        if !report.is_success() {
            return Ok(concluded(outcome::summed_up(Reply::new("", json!({})), &report), &report));
        }
        let mut text = format!("{}\n", outcome::sentence(&report, 0));
        let data = merged(outcome::verdict(step, &report, 0), self.public_key(step, &report, 0, &mut text).await);
        let reply = Reply::new(text, merged(data, json!({"journalId": report.step_journal_id(0)})));
        Ok(concluded(outcome::summed_up(reply, &report), &report))
    }

    pub async fn rollback_change(&self, router_id: &str, audit: &mut Audit) -> Result<Reply> {
        let (engine, journal_id) = (&self.server.engine, self.text("journalId").unwrap_or_default());
        let _turn = self.turn(router_id).await?;
        let recorded = engine.journals.find(journal_id)?;
        let is_settled_here =
            |entry: &apply::journal::Entry| entry.header.router_id == router_id && entry.status != Status::Running;
        if recorded.changes.is_empty() && recorded.entry.as_ref().is_none_or(is_settled_here) {
            audit.attempt()?;
            let data = json!({"action": "no_snapshot", "journalId": journal_id});
            return Ok(Reply::new("That wrote nothing, so there is nothing to undo.", data));
        }
        self.check_menus(recorded.changes.iter().map(|change| change.menu.as_str()))?;
        let planned = self.planned(engine.plan_rollback(router_id, recorded, &options())).await?;
        let (report, action) = match self.is_dry_run() {
            true => (audit.attempt().map(|()| planned.report())?, "dry_run"),
            false => match self.write(&planned, audit).await? {
                Written::Unconfirmed(reply) => return Ok(reply),
                Written::Report(report) => (report, "rolled_back"),
            },
        };
        let mut reply = outcome::restored(&report).with(json!({"journalId": journal_id}));
        if let Some(id) = &report.journal_id {
            reply.data["rollbackJournalId"] = id.as_str().into();
            let _ = write!(reply.text, "This rollback has the `journalId` `{id}`.");
        }
        Ok(match report.failure() {
            None => reply.with(json!({"action": action})),
            Some(error) => reply.failed(error),
        })
    }
}
