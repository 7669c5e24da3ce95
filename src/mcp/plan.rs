//! `plan_changes`, and the planning that each write begins with.

use std::fmt::Write;
use std::sync::Arc;

use serde_json::{Value, json};

use super::call::Call;
use super::outcome;
use super::read::check_selectable;
use super::reply::Reply;
use super::steps::Step;
use crate::apply::{Planned, Report};
use crate::base::text::Printable;
use crate::desired::{DesiredMenu, Files, menu_or_unknown};
use crate::engine::Audit;
use crate::engine::selection::Selection;
use crate::engine::tickets::Reviewed;
use crate::error::{Code, Error, Result};
use crate::plan::{self, Goal};

/// What a `planId` stands for.
pub struct Proposal {
    pub router_id: String,
    pub goal: Goal,
    /// Empty for desired state.
    pub steps: Vec<Step>,
    pub reviewed: Reviewed,
}

/// No call can allow a lock-out or a mass removal.
pub fn options() -> plan::Options {
    plan::Options {
        hide_private: true,
        ..plan::Options::default()
    }
}

pub fn goal<'a>(steps: impl Iterator<Item = &'a Step>) -> Goal {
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
    declared
        .selectors()
        .flat_map(|selector| &selector.terms)
        .try_for_each(|term| check_selectable(&menu, term).map_err(|error| error.at(&term.place)))
}

impl Call {
    pub fn proposal(&self, plan_id: &str) -> Result<Arc<Proposal>> {
        let asked = self.text("routerId").filter(|id| !id.is_empty());
        let proposal = self.server.plans.get(&self.identity, plan_id);
        proposal
            .filter(|proposal| asked.is_none_or(|id| id == proposal.router_id))
            .ok_or_else(plan_not_found)
    }

    pub async fn planned(
        &self,
        planning: impl Future<Output = Result<Planned>>,
    ) -> Result<Planned> {
        let mut planned = self.unless_cancelled(planning).await?;
        if planned.plan.would_fail() {
            let plan = Arc::make_mut(&mut planned.plan);
            let errors = plan
                .problems
                .iter_mut()
                .chain(plan.steps.iter_mut().filter_map(|step| step.error.as_mut()));
            for error in
                errors.filter(|error| matches!(error.code, Code::Lockout | Code::MassRemoval))
            {
                error.remedy =
                    "Change the plan. Only a person can override this, on the command line.".into();
            }
        }
        self.check_menus(
            planned
                .plan
                .steps
                .iter()
                .map(|step| step.menu.path.as_str()),
        )?;
        Ok(planned)
    }

    pub async fn plan(&self, router_id: &str, goal: Goal) -> Result<Planned> {
        self.planned(self.server.engine.plan(router_id, goal, &options()))
            .await
    }

    /// The state to plan, once it is known to be for this router and within what the caller may ask.
    async fn state(&self, router_id: &str) -> Result<Files> {
        let (engine, path) = (&self.server.engine, self.text("path"));
        let files = match (&self.arguments["desiredState"], path) {
            (_, Some(path)) => self.files_under_state_dir(router_id, path)?,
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
            engine.select(
                &Selection {
                    ids: vec![router_id.to_owned()],
                    ..Selection::default()
                },
                Some(&files),
            )?;
        }
        let is_limited = !self.identity.allowed_menus.is_empty() || self.is_held_to_step_tools();
        if is_limited || path.is_none() {
            let desired = self
                .unless_cancelled(engine.resolve_live(&files, router_id))
                .await?
                .desired;
            self.check_menus(desired.menus.keys().map(|menu| menu.as_str()))?;
            // The files of the state folder are not the caller's to write.
            desired
                .menus
                .values()
                .filter(|_| path.is_none())
                .try_for_each(check_selectors)?;
        }
        Ok(files)
    }

    fn files_under_state_dir(&self, router_id: &str, typed: &str) -> Result<Files> {
        let Some(root) = &self.server.options.state_dir else {
            let remedy = "Give `desiredState`, or start the server with `--state-dir`.";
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
        let (engine, not_state) = (&self.server.engine, &self.server.options.not_state);
        let files = engine.load_state(&[path], std::slice::from_ref(root), not_state)?;
        engine
            .check_whole(&files, &[router_id.to_owned()], not_state)
            .map(|()| files)
    }

    pub async fn plan_changes(
        &self,
        router_id: &str,
        steps: Vec<Step>,
        audit: &mut Audit,
    ) -> Result<Reply> {
        let files = if steps.is_empty() {
            Some(self.state(router_id).await?)
        } else {
            None
        };
        audit.attempt()?;
        let planned = match &files {
            Some(files) => {
                self.planned(self.server.engine.plan_state(router_id, files, &options()))
                    .await?
            }
            None => self.plan(router_id, goal(steps.iter())).await?,
        };
        let report = planned.report();
        let mut reply = outcome::summed_up(self.preview(&steps, &report), &report)
            .with(json!({"status": report.status}));
        if planned.plan.would_fail() {
            let is_explained = !steps.is_empty() && planned.plan.problems.is_empty();
            return Ok(if is_explained {
                reply
            } else {
                outcome::with_obstacle(reply, &report)
            });
        }
        let rows = planned.plan.steps.len() + planned.plan.unchanged;
        let reviewed = Reviewed::of(&planned.plan);
        let proposal = Proposal {
            router_id: planned.router_id,
            goal: planned.goal,
            steps,
            reviewed,
        };
        let (plan_id, expires_at) = self.server.plans.issue(&self.identity, proposal, rows)?;
        let _ = write!(
            reply.text,
            "Nothing was written. To apply this, call `apply_plan` with `planId` `{plan_id}`."
        );
        Ok(reply.with(json!({"planId": plan_id, "expiresAt": expires_at})))
    }

    /// Every step that the caller gave, or else a page of the steps of its state.
    fn preview(&self, steps: &[Step], report: &Report) -> Reply {
        if !steps.is_empty() {
            let text =
                outcome::numbered((0..steps.len()).map(|at| (at, outcome::sentence(report, at))));
            let steps: Value = steps
                .iter()
                .enumerate()
                .map(|(at, step)| outcome::previewed(step, report, at))
                .collect();
            return Reply::new(text, json!({"steps": steps}));
        }
        let (offset, limit) = self.page();
        let mut reply = outcome::listed(report, offset, limit);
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
