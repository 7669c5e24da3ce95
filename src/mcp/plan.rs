//! `plan_changes`, and the planning that each write begins with.

use std::fmt::Write;
use std::sync::Arc;

use indexmap::IndexMap;
use serde_json::{Value, json};

use super::call::Call;
use super::outcome;
use super::read::check_selectable;
use super::reply::Reply;
use super::server::Proposal;
use super::steps::StepCall;
use crate::apply::{Planned, Report};
use crate::base::text::Printable;
use crate::desired::{DesiredMenu, Files, Resolved, menu_or_unknown};
use crate::engine::Audit;
use crate::engine::selection::Selection;
use crate::engine::tickets::Reviewed;
use crate::error::{Code, Error, Result};
use crate::plan::{self, Goal};

pub fn goal<'a>(steps: impl Iterator<Item = &'a StepCall>) -> Goal {
    Goal::Requests(steps.map(|step| step.request.clone()).collect())
}

pub fn plan_not_found() -> Error {
    Error::new(
        Code::PlanNotFound,
        "you have no plan with this id for this router; a plan lasts 15 minutes, and is applied once",
        "Call `plan_changes` again.",
    )
}

fn check_selectors(declared: &DesiredMenu) -> Result<()> {
    let menu = menu_or_unknown(&declared.path);
    for term in declared.selectors().flat_map(|selector| &selector.terms) {
        check_selectable(&menu, term).map_err(|error| error.at(&term.place))?;
    }
    Ok(())
}

impl Call {
    /// No call can allow a lock-out or a mass removal, or pass over an expectation.
    pub fn options(&self) -> plan::Options {
        plan::Options {
            hide_private: true,
            readable: self.identity.readable_menus(),
            no_traffic: self.check_may_see_traffic().is_err(),
            ..plan::Options::default()
        }
    }

    pub fn proposal(&self, plan_id: &str) -> Result<Arc<Proposal>> {
        let asked = self.given("routerId");
        let proposal = self.server.plans.get(&self.identity, plan_id);
        proposal
            .filter(|proposal| asked.is_none_or(|id| proposal.goals.contains_key(id)))
            .ok_or_else(plan_not_found)
    }

    /// Waits for a plan, and refuses it if it changes a menu that the caller may not.
    pub async fn planned(
        &self,
        planning: impl Future<Output = Result<Planned>>,
    ) -> Result<Planned> {
        let planned = self.unless_cancelled(planning).await?;
        self.check_menus(
            planned
                .plan
                .steps
                .iter()
                .map(|step| step.menu.path.as_str()),
        )?;
        Ok(planned)
    }

    /// A plan to apply.
    pub async fn plan(&self, router_id: &str, goal: Goal) -> Result<Planned> {
        self.planned(self.server.engine.plan(router_id, goal, &self.options()))
            .await
    }

    /// A plan to show.
    pub async fn preview(&self, router_id: &str, goal: Goal) -> Result<Planned> {
        self.planned(self.server.engine.preview(router_id, goal, &self.options()))
            .await
    }

    /// `checked` is what [`Call::check_state`] has returned.
    pub async fn preview_files(
        &self,
        router_id: &str,
        files: &Files,
        checked: Option<Resolved>,
    ) -> Result<Planned> {
        let engine = &self.server.engine;
        let options = self.options();
        match checked {
            Some(resolved) => {
                self.planned(engine.preview_resolved(router_id, resolved, &options))
                    .await
            }
            None => {
                self.planned(engine.preview_state(router_id, files, &options))
                    .await
            }
        }
    }

    /// The state that the call gives or names, if it is for these routers.
    pub fn files(&self, ids: &[String]) -> Result<Files> {
        let files = match (&self.arguments["desiredState"], self.text("path")) {
            (_, Some(path)) => {
                let files = self.files_under_state_dir(path)?;
                let not_state = &self.server.options.not_state;
                self.server.engine.check_whole(&files, ids, not_state)?;
                files
            }
            (Value::String(yaml), _) => Files::inline("desiredState", yaml),
            // Not as JSON, which leaves raw some characters that YAML refuses or folds.
            (state, _) => {
                let yaml = serde_yaml::to_string(state)
                    .map_err(|cause| Error::internal(cause.to_string()))?;
                Files::inline("desiredState", &yaml)
            }
        };
        // A file that cannot be read names no routers, and the plan says why.
        if files.problems().is_empty() {
            let selection = Selection::only(ids);
            self.server.engine.select(&selection, Some(&files))?;
        }
        Ok(files)
    }

    /// Refuses a state that asks for more than the caller may. If that took resolving it, the result is returned.
    pub async fn check_state(&self, router_id: &str, files: &Files) -> Result<Option<Resolved>> {
        let is_inline = self.text("path").is_none();
        let is_limited = !self.identity.allowed_menus.is_empty() || self.is_held_to_step_tools();
        if !is_inline && !is_limited {
            return Ok(None);
        }
        let resolving = self.server.engine.resolve_live(files, router_id);
        let resolved = self.unless_cancelled(resolving).await?;
        let menus = &resolved.desired.menus;
        self.check_menus(menus.keys().map(|menu| menu.as_str()))?;
        // The caller cannot write the files of the state folder, so their selectors and checks are trusted.
        if is_inline {
            if !resolved.desired.expect.is_empty() {
                self.check_may_see_traffic()?;
            }
            for menu in menus.values() {
                check_selectors(menu)?;
            }
            self.admit_checks(&resolved.desired.checks)?;
        }
        Ok(Some(resolved))
    }

    pub fn files_under_state_dir(&self, typed: &str) -> Result<Files> {
        let Some(root) = &self.server.options.state_dir else {
            let remedy =
                "Start the server with `--state-dir`. To plan without one, give `desiredState`.";
            return Err(Error::new(
                Code::FileNotFound,
                "this server has no folder of state files",
                remedy,
            ));
        };
        // The folder also holds the files that secrets are read from. One answer for all, so that nothing can be probed.
        let is_state = |path: &std::path::PathBuf| {
            let is_yaml = path
                .extension()
                .is_some_and(|end| ["yaml", "yml", "json"].iter().any(|known| end == *known));
            path.starts_with(root) && (path.is_dir() || is_yaml)
        };
        let path = root
            .join(typed)
            .canonicalize()
            .ok()
            .filter(is_state)
            .ok_or_else(|| {
                let message = format!(
                    "the state folder has no state file or folder `{}`",
                    Printable(typed)
                );
                Error::new(
                    Code::FileNotFound,
                    message,
                    "Give a path inside it, or `.` for all.",
                )
                .with("path", typed)
            })?;
        let engine = &self.server.engine;
        let not_state = &self.server.options.not_state;
        engine.load_state(&[path], std::slice::from_ref(root), not_state)
    }

    pub async fn plan_changes(
        &self,
        router_id: &str,
        steps: Vec<StepCall>,
        audit: &mut Audit,
    ) -> Result<Reply> {
        let planned = if steps.is_empty() {
            let files = self.files(&[router_id.to_owned()])?;
            let checked = self.check_state(router_id, &files).await?;
            audit.attempt()?;
            self.preview_files(router_id, &files, checked).await?
        } else {
            audit.attempt()?;
            self.preview(router_id, goal(steps.iter())).await?
        };
        let report = planned.report();
        let reply = outcome::summed_up(self.listing(&steps, &report), &report)
            .with(json!({"status": report.status}));
        let Some(error) = report.failure() else {
            let goals = IndexMap::from([(planned.router_id, planned.goal)]);
            return self.propose(reply, &[report], goals, Some(steps));
        };
        let is_explained = !steps.is_empty() && planned.plan.problems.is_empty();
        Ok(if is_explained {
            reply
        } else {
            outcome::with_obstacle(reply, error)
        })
    }

    /// Keeps `plans` and their `goals` under a new `planId`, and adds that to the reply that shows them.
    pub fn propose(
        &self,
        mut reply: Reply,
        plans: &[Report],
        goals: IndexMap<String, Goal>,
        steps: Option<Vec<StepCall>>,
    ) -> Result<Reply> {
        let mut proposal = Proposal {
            goals,
            unchanged: Default::default(),
            steps,
            reviewed: Reviewed::of(plans),
        };
        let mut rows = 0;
        for Report {
            router_id, plan, ..
        } in plans
        {
            if !plan.has_changes() {
                proposal.unchanged.insert(router_id.clone());
            }
            rows += plan.steps.len() + plan.unchanged;
        }
        let (plan_id, expires_at) = self.server.plans.issue(&self.identity, proposal, rows)?;
        reply.text += "Nothing was written. ";
        reply.text += &if self.server.lets_write(&self.identity) {
            format!("To apply this, call `apply_plan` with `planId` `{plan_id}`.")
        } else {
            format!(
                "You cannot write here, so give the user the changes. The `planId` is `{plan_id}`."
            )
        };
        Ok(reply.with(json!({"planId": plan_id, "expiresAt": expires_at})))
    }

    /// Every step that the caller gave, or else a page of the steps of its state.
    fn listing(&self, steps: &[StepCall], report: &Report) -> Reply {
        if !steps.is_empty() {
            let text = outcome::numbered(
                (0..steps.len()).map(|index| (index, outcome::sentence(report, index))),
            );
            let steps: Value = steps
                .iter()
                .enumerate()
                .map(|(index, step)| outcome::previewed(step, report, index))
                .collect();
            return Reply::new(text, json!({"steps": steps}));
        }
        let (offset, limit) = self.page();
        let mut reply = outcome::listed(report, outcome::Choice::Page(offset, limit));
        let next = offset.saturating_add(reply.data["steps"].as_array().map_or(0, Vec::len));
        if next < report.plan.steps.len() {
            reply.data["nextOffset"] = next.into();
            let _ = writeln!(
                reply.text,
                "For the next ones, call again with offset={next}."
            );
        }
        reply
    }
}
