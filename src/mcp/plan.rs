//! `plan_changes`, and the planning that each write begins with.

use std::fmt::Write;
use std::sync::Arc;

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
use crate::error::{Code, Error, Result};
use crate::plan::{self, Goal};

/// No call can allow a lock-out or a mass removal.
pub fn options() -> plan::Options {
    plan::Options {
        hide_private: true,
        ..plan::Options::default()
    }
}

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
    pub fn proposal(&self, plan_id: &str) -> Result<Arc<Proposal>> {
        let asked = self.text("routerId").filter(|id| !id.is_empty());
        let proposal = self.server.plans.get(&self.identity, plan_id);
        proposal
            .filter(|proposal| asked.is_none_or(|id| id == proposal.router_id))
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
        self.planned(self.server.engine.plan(router_id, goal, &options()))
            .await
    }

    /// A plan to show.
    pub async fn preview(&self, router_id: &str, goal: Goal) -> Result<Planned> {
        self.planned(self.server.engine.preview(router_id, goal, &options()))
            .await
    }

    async fn preview_state(&self, router_id: &str, audit: &mut Audit) -> Result<Planned> {
        let engine = &self.server.engine;
        let files = self.files(router_id)?;
        let checked = self.check_state(router_id, &files).await?;
        audit.attempt()?;
        let options = options();
        match checked {
            Some(resolved) => {
                self.planned(engine.preview_resolved(router_id, resolved, &options))
                    .await
            }
            None => {
                self.planned(engine.preview_state(router_id, &files, &options))
                    .await
            }
        }
    }

    /// The state that the call gives or names, if it is for this router.
    fn files(&self, router_id: &str) -> Result<Files> {
        let files = match (&self.arguments["desiredState"], self.text("path")) {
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
            let selection = Selection::only(&[router_id.to_owned()]);
            self.server.engine.select(&selection, Some(&files))?;
        }
        Ok(files)
    }

    /// Refuses a state that asks for more than the caller may. If that took resolving it, the result is returned.
    async fn check_state(&self, router_id: &str, files: &Files) -> Result<Option<Resolved>> {
        let is_inline = self.text("path").is_none();
        let is_limited = !self.identity.allowed_menus.is_empty() || self.is_held_to_step_tools();
        if !is_inline && !is_limited {
            return Ok(None);
        }
        let resolving = self.server.engine.resolve_live(files, router_id);
        let resolved = self.unless_cancelled(resolving).await?;
        let menus = &resolved.desired.menus;
        self.check_menus(menus.keys().map(|menu| menu.as_str()))?;
        // The caller cannot write the files of the state folder, so their selectors are trusted.
        if is_inline {
            for menu in menus.values() {
                check_selectors(menu)?;
            }
        }
        Ok(Some(resolved))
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
        let engine = &self.server.engine;
        let not_state = &self.server.options.not_state;
        let files = engine.load_state(&[path], std::slice::from_ref(root), not_state)?;
        engine.check_whole(&files, &[router_id.to_owned()], not_state)?;
        Ok(files)
    }

    pub async fn plan_changes(
        &self,
        router_id: &str,
        steps: Vec<StepCall>,
        audit: &mut Audit,
    ) -> Result<Reply> {
        let planned = if steps.is_empty() {
            self.preview_state(router_id, audit).await?
        } else {
            audit.attempt()?;
            self.preview(router_id, goal(steps.iter())).await?
        };
        let report = planned.report();
        let mut reply = outcome::summed_up(self.listing(&steps, &report), &report)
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
        let reviewed = planned.plan.digest();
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
