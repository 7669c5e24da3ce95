//! `check_drift`: which routers differ from the server's state files, a line for each.

use std::fmt::Write;
use std::sync::Arc;

use indexmap::IndexSet;
use serde_json::{Value, json};

use super::call::Call;
use super::reply::Reply;
use super::wording::explained;
use crate::apply::{Report, Status};
use crate::base::text::Printable;
use crate::desired::Files;
use crate::engine::fleet::{Progress, Purpose};
use crate::engine::selection::Selection;
use crate::error::Result;
use crate::plan;
use crate::render::drift::{self, Drift};

impl Call {
    pub async fn check_drift(&self) -> Result<Reply> {
        self.identity.check_tool(self.tool.name())?;
        let is_narrowed = self.names_fleet() || self.given("routerId").is_some();
        let named = if is_narrowed {
            self.chosen_routers()?
        } else {
            Vec::new()
        };
        let files = Arc::new(self.state_files()?);
        let ids = self.routers_with_state(named, &files)?;
        let engine = &self.server.engine;
        engine.check_whole(&files, &ids, &self.server.options.not_state)?;

        let options = plan::Options {
            hide_private: true,
            ..plan::Options::for_drift()
        };
        let fleet = self.fleet(ids.len());
        let progress: Progress = Arc::new(|_, _| {});
        let planning = fleet.plan(&ids, &files, &options, Purpose::Drift, &progress);
        let members = self.unless_cancelled(async { Ok(planning.await) }).await?;
        let mut reports: Vec<Report> = members.into_iter().map(|member| member.report).collect();
        engine.forget_refused_logins(reports.iter().flat_map(|report| &report.error));
        // The first page has the routers that need looking at.
        reports.sort_by_cached_key(|report| report.status == Status::NoChange);

        let mut text = format!("{}\n", drift::headline(&reports));
        let mut routers = Vec::new();
        let (offset, limit) = self.page();
        for report in reports.iter().skip(offset).take(limit) {
            routers.push(self.drift_of(report, &mut text));
        }
        if reports.iter().any(|report| report.plan.has_changes()) {
            let _ = writeln!(text, "{}", drift::LEGEND);
        }
        if let Some(caveat) = drift::not_checked("drift", &reports) {
            let _ = write!(text, "Note: {caveat}.");
        }
        let returned = routers.len();
        let data = json!({"summary": super::fleet::by_status(&reports), "routers": routers});
        Ok(Reply::new(text, data).paged(offset, returned, reports.len()))
    }

    /// `path`, or else the whole state folder, or else the `state` of routers.yaml.
    fn state_files(&self) -> Result<Files> {
        let engine = &self.server.engine;
        let options = &self.server.options;
        match self.given("path") {
            None if options.state_dir.is_none() && !engine.routers.state.is_empty() => {
                engine.load_state(&[], &[], &options.not_state)
            }
            path => self.files_under_state_dir(path.unwrap_or(".")),
        }
    }

    /// The routers that were named, each of which must have a state, or else all that have one.
    fn routers_with_state(&self, named: Vec<String>, files: &Files) -> Result<Vec<String>> {
        let engine = &self.server.engine;
        if !named.is_empty() {
            return engine.select(&Selection::only(&named), Some(files));
        }
        let everyone = Selection {
            all: true,
            ..Selection::default()
        };
        let mut ids = engine.select(&everyone, Some(files))?;
        ids.retain(|id| self.identity.allows_router(id));
        if ids.is_empty() {
            return Err(crate::engine::selection::no_state_for(
                "any router that you may use",
            ));
        }
        Ok(ids)
    }

    /// Adds the router's line to `text`, and returns the same as data.
    fn drift_of(&self, report: &Report, text: &mut String) -> Value {
        let drift = Drift::new(report);
        let mut entry = json!({"routerId": report.router_id, "status": report.status, "menus": {}});
        let _ = write!(text, "{}", Printable(&report.router_id));
        if let Some(version) = report.plan.version {
            entry["rosVersion"] = json!(version);
            entry["menusNotChecked"] = report.plan.menus_not_checked.into();
            let _ = write!(text, " ({version})");
        }
        let _ = write!(text, ": {}", drift.status());
        for (menu, counts) in &drift.menus {
            if self.identity.allows_menu(menu) {
                entry["menus"][*menu] = json!(counts);
                let _ = write!(text, ", {} {}", Printable(menu), drift::cell(*counts));
            }
        }
        if let Some(error) = report.failure() {
            entry["code"] = error.code.as_str().into();
            // The error of a plan can quote rows, and so is only for a caller who may read every menu.
            if report.status == Status::Error || self.identity.allowed_menus.is_empty() {
                entry["error"] = explained(&error).into();
                let _ = write!(text, ": {error}");
            }
        }
        // Only the codes, since a message can quote a row. `plan_changes` has the rest.
        let warnings = report.plan.warnings.iter();
        let codes: IndexSet<&str> = warnings.map(|warning| warning.code.as_str()).collect();
        if !codes.is_empty() {
            entry["warnings"] = json!(codes);
            let _ = write!(text, "; warns of {}", Vec::from_iter(codes).join(", "));
        }
        text.push('\n');
        entry
    }
}
