//! What `apply` and `rollback` share: show the plans, ask, follow the rollout, and report.

use std::collections::HashSet;
use std::io::IsTerminal;

use serde_json::Value;
use tokio_util::sync::CancellationToken;

use super::progress::Bar;
use super::{Context, Exit, Format, signals};
use crate::apply::{self, Report, Status};
use crate::base::threads::drop_aside;
use crate::config::Identity;
use crate::engine::fleet::{Fleet, Member, Progress};
use crate::engine::rollout::{Ending, Operator, REPLANS, Rollout};
use crate::error::{Code, Error, Result};
use crate::plan;
use crate::render::diagnostics::Findings;
use crate::render::text;

pub(super) const SAME_COMMAND: &str = "the same command";

#[derive(clap::Args)]
pub(super) struct Applying {
    /// Do not ask
    #[arg(long, short)]
    yes: bool,
    /// What becomes of the steps that were done when a later one fails
    #[arg(
        long,
        value_enum,
        value_name = "THEN",
        default_value = "rollback",
        help_heading = "Safety"
    )]
    on_failure: OnFailure,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum OnFailure {
    Rollback,
    Keep,
}

impl Applying {
    /// The rules of a rollout that has no canary and no batches.
    pub fn rollout(
        &self,
        command: &'static str,
        params: Value,
        planning: &plan::Options,
        context: &Context,
    ) -> Rollout {
        let user = ["GITHUB_ACTOR", "GITLAB_USER_LOGIN", "USER", "USERNAME"]
            .iter()
            .find_map(|name| context.environment.nonempty(name));
        let identity = Identity {
            id: user.map_or("cli".into(), |user| format!("cli:{user}")),
            ..Identity::builtin()
        };
        let on_failure = match self.on_failure {
            OnFailure::Rollback => apply::OnFailure::Rollback,
            OnFailure::Keep => apply::OnFailure::Keep,
        };
        let options = apply::Options {
            on_failure,
            guard_timeout: planning.guard_timeout(),
            ..apply::Options::default()
        };
        Rollout {
            canary: 0,
            batch: None,
            max_failures: 0,
            replans: REPLANS,
            options,
            identity,
            command,
            params,
        }
    }

    /// Runs a rollout with the person at the terminal as its operator. `again` is what finishes it if it stops early.
    pub async fn roll_out(
        &self,
        fleet: &Fleet,
        ids: Vec<String>,
        rollout: Rollout,
        plan: impl AsyncFn(&[String]) -> Result<Vec<Member>>,
        again: &str,
        context: &Context,
    ) -> Result<Exit> {
        let mut terminal = Terminal {
            context,
            yes: self.yes,
            confirmed: HashSet::new(),
        };
        match fleet.roll_out(ids, rollout, plan, &mut terminal).await? {
            Ending::Declined { reports, refusal } => {
                context.output.outcomes(&reports, Some(&refusal))?;
                context.output.findings(&Findings::of_error(&refusal));
                Ok(Exit::Failed)
            }
            Ending::Finished(reports) => {
                terminal.report(&reports, again)?;
                let exit = Exit::after(&reports);
                drop_aside(reports);
                Ok(exit)
            }
        }
    }
}

struct Terminal<'a> {
    context: &'a Context,
    yes: bool,
    /// The routers whose plans were confirmed. Until there is one, a signal just ends the process.
    confirmed: HashSet<String>,
}

impl Operator for Terminal<'_> {
    async fn review(&mut self, members: &[Member], cancel: &mut CancellationToken) -> Result<()> {
        let output = self.context.output;
        let reports: Vec<_> = members.iter().map(|member| member.report.clone()).collect();
        if output.format == Format::Text {
            output.plans(&reports)?;
        }
        let ready = members.iter().filter(|member| member.is_ready());
        let ready: Vec<_> = ready.map(|member| &member.report).collect();
        if ready.is_empty() {
            return Ok(());
        }
        if !self.yes {
            self.ask(&reports, &ready, cancel).await?;
        }
        if self.confirmed.is_empty() {
            let note = "stopping after the writes in flight; a second signal exits at once, and undoes nothing";
            *cancel = signals::watch(output, note)?;
        }
        self.confirmed
            .extend(ready.iter().map(|report| report.router_id.clone()));
        Ok(())
    }

    fn watch(&self, steps: usize, routers: usize) -> impl AsRef<Progress> {
        Bar::applying(self.context, steps, routers)
    }

    fn replanning(&self) {
        let note = "a router changed after it was planned, and was not written to; planning again";
        self.context.output.note(note);
    }
}

impl Terminal<'_> {
    /// Fails unless someone answers yes.
    async fn ask(
        &self,
        all: &[Report],
        ready: &[&Report],
        cancel: &CancellationToken,
    ) -> Result<()> {
        let output = self.context.output;
        if !output.is_attended() {
            let message = "there is no terminal to ask on, so nothing was written";
            return Err(Error::new(
                Code::ConfirmationRequired,
                message,
                "Review the plan, then add `--yes`.",
            ));
        }
        let has_seen_plans = output.format == Format::Text && std::io::stdout().is_terminal();
        if !has_seen_plans {
            output.plans_aside(all);
        }
        let question = format!("\n{}", text::question(ready));
        if cancel.run_until_cancelled(output.confirm(&question)).await == Some(true) {
            return Ok(());
        }
        let message = "the plan was not confirmed, so nothing was written";
        Err(Error::new(
            Code::ConfirmationRequired,
            message,
            "Answer `yes` to apply it.",
        ))
    }

    fn report(&self, reports: &[Report], again: &str) -> Result<()> {
        let output = self.context.output;
        let mut findings = Findings::warnings(reports, |report| &report.warnings);
        if output.format != Format::Text {
            output.outcomes(reports, None)?;
            output.findings(&Findings::errors(reports));
            output.findings(&findings);
        } else if !self.confirmed.is_empty() {
            for report in reports {
                // The review has shown the errors of routers that were never tried.
                if self.confirmed.contains(&report.router_id) {
                    let router = (reports.len() > 1).then_some(report.router_id.as_str());
                    findings.add_errors(router, report.apply_errors());
                }
            }
            output.print(&format!("\n{}", text::aftermath(reports, output.verbose)))?;
            output.findings(&findings);
            let summary = text::summary(reports, output.verbose);
            let journals = text::journals(reports, &self.context.flags());
            output.print(&(summary + &journals))?;
        }
        if reports
            .iter()
            .any(|report| report.status == Status::Skipped)
        {
            output.note(&format!(
                "the rollout stopped early; once the cause is mended, {again} finishes the rest"
            ));
        }
        Ok(())
    }
}
