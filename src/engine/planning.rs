//! Planning for one router: desired state, single requests, and the undo of an apply. Nothing here writes.

use std::sync::Arc;
use std::time::Instant;

use futures_util::future::BoxFuture;

use super::Engine;
use crate::apply::journal::{Entry, Recorded};
use crate::apply::{Device, Planned, Report, Status, has_pending_guard};
use crate::base::text::Printable;
use crate::catalog::{self, Version};
use crate::config::RouterConfig;
use crate::desired::{Files, Resolved};
use crate::error::{Code, Error, Hint, Result, Warning, WarningCode};
use crate::export::Export;
use crate::net;
use crate::plan::{self, Goal, Plan, Snapshot};
use crate::router::fetch;

impl Engine {
    /// Reads the router, and makes a plan that [`Engine::apply`] can carry out.
    pub(crate) async fn plan(
        &self,
        router_id: &str,
        goal: Goal,
        options: &plan::Options,
    ) -> Result<Planned> {
        let planning = Box::pin(self.preview(router_id, goal, options));
        self.looking_for_guard(router_id, planning).await
    }

    /// As [`Engine::plan`], for desired state. Mistakes in the files and those that only the router shows come back
    /// together.
    pub async fn plan_state(
        &self,
        router_id: &str,
        files: &Files,
        options: &plan::Options,
    ) -> Result<Planned> {
        let resolved = self.resolve_live(files, router_id).await?;
        let planning = Box::pin(self.preview_resolved(router_id, resolved, options));
        self.looking_for_guard(router_id, planning).await
    }

    /// As [`Engine::plan`], for a plan that is only shown. It spares the look for a pending guard.
    pub(crate) async fn preview(
        &self,
        router_id: &str,
        goal: Goal,
        options: &plan::Options,
    ) -> Result<Planned> {
        let client = self.client(router_id)?;
        let mut snapshot = self.blank_snapshot(&client, options)?;
        if !options.differences_only {
            catalog::parse_ahead(net::MENUS);
        }
        let mut plan = fetch::plan(&client, &mut snapshot, &goal, options).await?;
        if client.has_empty_password() {
            plan.warnings.push(Warning::new(
                WarningCode::EmptyPassword,
                "the password is empty, so anyone who reaches the router can log in",
                "Set one with `/password`, or declare one in /user.",
            ));
        }
        let router = self.routers.get(router_id)?;
        plan.warnings.extend(super::certificates::warnings(
            &goal, &plan, &snapshot, router,
        ));
        let plan = Arc::new(plan);
        Ok(Planned {
            router_id: router_id.to_owned(),
            plan,
            goal,
            options: options.clone(),
            undoes: None,
            device: None,
            earlier: None,
            snapshot,
            made: Instant::now(),
        })
    }

    /// As [`Engine::plan_state`], for a plan that is only shown.
    pub async fn preview_state(
        &self,
        router_id: &str,
        files: &Files,
        options: &plan::Options,
    ) -> Result<Planned> {
        let resolved = self.resolve_live(files, router_id).await?;
        self.preview_resolved(router_id, resolved, options).await
    }

    /// As [`Engine::preview_state`], for what [`Engine::resolve_live`] has returned.
    pub(crate) async fn preview_resolved(
        &self,
        router_id: &str,
        resolved: Resolved,
        options: &plan::Options,
    ) -> Result<Planned> {
        let router = self.routers.get(router_id)?;
        let Resolved {
            desired,
            problems,
            warnings,
            ..
        } = resolved;
        let desired = Arc::new(desired);
        let with_offline_checks = |problems: Vec<Error>| {
            let (errors, _) = plan::validate(&desired, Version::listed(&router.ros_version));
            problems.into_iter().chain(errors)
        };
        // Without a whole file, most of what a plan could say would be wrong.
        if problems
            .iter()
            .any(|problem| problem.code == Code::InvalidSyntax)
        {
            Error::all(with_offline_checks(problems.clone()))?;
        }
        match self
            .preview(router_id, Goal::State(Arc::clone(&desired)), options)
            .await
        {
            Ok(mut planned) => {
                add_findings(Arc::make_mut(&mut planned.plan), problems, warnings);
                Ok(planned)
            }
            Err(error) => Err(error.and(with_offline_checks(problems))),
        }
    }

    /// "No changes" must not be the last word while the guard of a dead apply is yet to revert them.
    async fn looking_for_guard(
        &self,
        router_id: &str,
        planning: BoxFuture<'_, Result<Planned>>,
    ) -> Result<Planned> {
        let look = async { Ok(has_pending_guard(&self.client(router_id)?).await) };
        let (mut planned, is_pending) = self.beside(router_id, planning, look).await?;
        // An apply that has something to do looks for itself, under its lock.
        if !planned.is_ready() && !planned.plan.would_fail() && is_pending? {
            Arc::make_mut(&mut planned.plan).note_pending_guard();
        }
        Ok(planned)
    }

    /// Plans desired state against an export, with no router and no credentials.
    pub(crate) fn plan_against(
        &self,
        name: &str,
        export: Export,
        files: &Files,
        router: Option<&RouterConfig>,
        options: &plan::Options,
    ) -> Report {
        let mut subject = self.subject(router);
        if let Some(version) = export.version {
            subject.ros_version = version.to_string();
        }
        let Resolved {
            desired,
            mut problems,
            warnings,
            reads_router,
            reads_version,
            ..
        } = self.resolve_for(files, &subject);
        if router.is_none() && (reads_router || (reads_version && export.version.is_none())) {
            let message =
                "the files use `router`, and it is not known which router the export is of";
            problems.push(Error::hinted(
                Code::MissingRouterId,
                message,
                Hint::NameRouter,
            ));
        }
        let mut snapshot = Snapshot::of_export(export.model, export.unreadable);
        snapshot.incomplete.extend(export.partial);
        let mut plan = plan::plan_offline(&Goal::State(Arc::new(desired)), snapshot, options);
        add_findings(&mut plan, problems, warnings);
        plan.warnings.extend(export.notes);
        Report::of_plan(name, Arc::new(plan))
    }

    /// Plans the undo of a recorded apply on `router_id`, which must be the router that it was made on.
    pub async fn plan_rollback(
        &self,
        router_id: &str,
        recorded: Recorded,
        options: &plan::Options,
    ) -> Result<Planned> {
        let mut undoes = None;
        if let Some(entry) = &recorded.entry {
            self.check_can_roll_back(entry, router_id)?;
            undoes = Some(entry.header.journal_id.clone());
        }
        let options = plan::Options {
            checks: plan::Checks(recorded.held_before.checks),
            ..options.clone()
        };
        let planning = self.plan(router_id, Goal::Undo(recorded.changes), &options);
        let mut planned = match recorded.device {
            None => planning.await?,
            Some(device) => {
                let (mut planned, found) = self
                    .beside(router_id, Box::pin(planning), self.device(router_id))
                    .await?;
                let journal_id = Printable(undoes.as_deref().unwrap_or_default());
                device.check(&found, router_id, &format!("the apply `{journal_id}`"))?;
                planned.device = Some(device);
                planned
            }
        };
        planned.undoes = undoes;
        planned.earlier = recorded.held_before.baseline;
        Ok(planned)
    }

    fn check_can_roll_back(&self, entry: &Entry, router_id: &str) -> Result<()> {
        entry.header.check_router(router_id)?;
        let apply = format!("the apply `{}`", entry.header.journal_id);
        if entry.header.simulated != self.is_lab() {
            return Err(lab_mismatch(&apply, entry.header.simulated));
        }
        if entry.status == Status::Running {
            let message = format!("{apply} is still running");
            return Err(Error::new(
                Code::RouterLocked,
                message,
                "Wait until it has ended.",
            ));
        }
        Ok(())
    }

    /// Which device answers as `router_id`.
    pub(super) async fn device(&self, router_id: &str) -> Result<Device> {
        Device::read(&self.client(router_id)?, self.routers.get(router_id)?).await
    }

    /// Asks a `question` of the router while it is being planned, so that it costs no round trip of its own.
    pub(super) async fn beside<T>(
        &self,
        router_id: &str,
        planning: BoxFuture<'_, Result<Planned>>,
        question: impl Future<Output = Result<T>>,
    ) -> Result<(Planned, T)> {
        // A breaker that is half open admits one request.
        if !self
            .client(router_id)
            .is_ok_and(|client| client.is_healthy())
        {
            return Ok((planning.await?, question.await?));
        }
        // If the plan fails, its error says more, and the answer is not waited for.
        let (planned, answer) = tokio::try_join!(biased; planning, async { Ok(question.await) })?;
        Ok((planned, answer?))
    }
}

/// Adds the problems and warnings of the files to a plan.
///
/// A problem means that rows are missing from the state. The plan would remove those, so all that is kept of it is
/// the failures that do not follow from their absence.
fn add_findings(plan: &mut Plan, mut problems: Vec<Error>, warnings: Vec<Warning>) {
    if !problems.is_empty() {
        let mut steps = std::mem::take(&mut plan.steps);
        steps.retain(|step| step.error.as_ref().is_some_and(holds_without_all_rows));
        for step in &mut steps {
            step.depends_on.clear();
        }
        problems.extend(plan.problems.drain(..).filter(holds_without_all_rows));
        *plan = Plan {
            steps,
            problems,
            ..Plan::default()
        };
    }
    plan.warnings.splice(0..0, warnings);
}

fn holds_without_all_rows(error: &Error) -> bool {
    !matches!(
        error.code,
        Code::UndeclaredRows
            | Code::MassRemoval
            | Code::Lockout
            | Code::ExpectationFailed
            | Code::ExpectationUnsure
            | Code::RowInUse
            | Code::DependencyFailed
    )
}

/// What was made on simulated routers never reaches real ones, nor the other way round.
pub fn lab_mismatch(what: &str, was_simulated: bool) -> Error {
    let (kind, hint) = if was_simulated {
        ("simulated", Hint::UseLab)
    } else {
        ("real", Hint::LeaveLab)
    };
    Error::hinted(
        Code::ValidationError,
        format!("{what} was made on a {kind} router"),
        hint,
    )
}
