//! `apply` and `rollback`: show, ask, roll out, report.

use std::cell::Cell;
use std::collections::HashSet;
use std::io::IsTerminal;
use std::num::NonZeroUsize;
use std::path::Path;
use std::time::Duration;

use indexmap::IndexMap;
use serde_json::{Value, json};

use super::args::{Choice, Planning, State, positive_duration};
use super::progress::Bar;
use super::{Context, Exit, Format, plan, signals};
use crate::apply::{self, Report, Status};
use crate::config::Identity;
use crate::engine::fleet::{Fleet, Inquiry, Member, Rollout};
use crate::engine::lab_mismatch;
use crate::engine::saved::SavedPlan;
use crate::engine::selection::Selection;
use crate::error::{Code, Error, Result};
use crate::plan::Options;
use crate::render::diagnostics::Findings;
use crate::render::text;

/// How often a plan that has gone stale is made again.
const REPLANS: usize = 2;

#[derive(clap::Args)]
#[command(mut_arg("paths", |paths| paths.help("Files or folders of desired state, or one saved plan. Without any, the `state` of routers.yaml")))]
pub(super) struct Args {
    #[command(flatten)]
    state: State,
    #[command(flatten)]
    applying: Applying,
    #[command(flatten)]
    choice: Choice,
    /// Apply to this many routers first, and go on only if all of them succeed
    #[arg(
        long,
        value_name = "N",
        default_value_t = 0,
        help_heading = "Rolling out"
    )]
    canary: usize,
    /// Apply to this many routers at a time, each batch after the last has ended
    #[arg(long, value_name = "N", help_heading = "Rolling out")]
    batch: Option<NonZeroUsize>,
    /// Start no further router once more than this many applies have failed
    #[arg(
        long,
        value_name = "N",
        default_value_t = 0,
        help_heading = "Rolling out"
    )]
    max_failures: usize,
    #[command(flatten)]
    planning: Planning,
}

#[derive(clap::Args)]
pub(super) struct RollbackArgs {
    /// An id from `history`, or a journal file
    #[arg(value_name = "ID|JOURNALFILE")]
    journal: String,
    /// Show the plan and stop
    #[arg(long)]
    dry_run: bool,
    /// Refuse unless the apply was made on this router
    #[arg(long, short, value_name = "ID")]
    router: Option<String>,
    #[command(flatten)]
    applying: Applying,
    #[command(flatten)]
    planning: Planning,
}

#[derive(clap::Args)]
struct Applying {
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
    /// How long the router waits for us before it reverts
    #[arg(long, value_name = "DURATION", value_parser = positive_duration, default_value = "120s", help_heading = "Safety")]
    guard_timeout: Duration,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum OnFailure {
    Rollback,
    Keep,
}

impl Applying {
    fn rollout(&self, command: &'static str, params: Value, context: &Context) -> Rollout {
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
            guard_timeout: self.guard_timeout,
            ..apply::Options::default()
        };
        Rollout {
            canary: 0,
            batch: None,
            max_failures: 0,
            options,
            identity,
            command,
            params,
        }
    }
}

pub(super) async fn run(args: Args, context: &mut Context) -> Result<Exit> {
    let saved = match &args.state.paths[..] {
        [path] => SavedPlan::read(path)?,
        _ => None,
    };
    let base = saved
        .as_ref()
        .map(|saved| saved.sources.options.clone())
        .unwrap_or_default();
    let options = args.planning.over(base, context.global.verbose);
    if saved.is_some() && options.show_scripts {
        let message =
            "a saved plan is applied as it was reviewed, so `--show-scripts` does not go with it";
        let remedy = "To read the scripts, run `plan --show-scripts` on the state files.";
        return Err(Error::new(Code::ValidationError, message, remedy));
    }
    let run = match &saved {
        None => context.prepare(&args.state, &args.choice).await?,
        Some(saved) if saved.sources.simulated != context.global.lab => {
            return Err(lab_mismatch("the saved plan", saved.sources.simulated));
        }
        Some(saved) => {
            let allow_path = [&saved.sources.allowed_paths[..], &args.state.allow_path].concat();
            let (state, selection) = (
                State {
                    paths: saved.sources.paths.clone(),
                    allow_path,
                },
                args.choice.selection(),
            );
            let lab_tags = saved.sources.lab_tags.clone();
            let engine = context.engine(&Selection {
                ids: saved.router_ids(),
                tags: lab_tags,
                ..Selection::default()
            })?;
            let (files, ids) = (
                context.load(&engine, &state)?,
                engine.narrow(saved.router_ids(), &selection)?,
            );
            let mut run = context
                .prepare_for(engine, &state, files, ids, &args.choice)
                .await?;
            run.fleet.inquiry = Inquiry::Device;
            run
        }
    };
    let paths: Vec<_> = args
        .state
        .paths
        .iter()
        .map(|path| path.to_string_lossy())
        .collect();
    let rollout = Rollout {
        canary: args.canary,
        batch: args.batch.map(NonZeroUsize::get),
        max_failures: args.max_failures,
        ..args.applying.rollout(
            "apply",
            json!({"paths": paths, "options": options}),
            context,
        )
    };
    let context = &*context;
    let plan = async |ids: &[String]| {
        let mut members = plan::members(&run, ids, &options, true, context).await?;
        saved
            .as_ref()
            .map_or(Ok(()), |saved| saved.check(&mut members))?;
        Ok(members)
    };
    let session = Session {
        context,
        fleet: &run.fleet,
        yes: args.applying.yes,
        rollout,
        tried: HashSet::new(),
    };
    session
        .run(
            run.ids.clone(),
            if saved.is_some() { 0 } else { REPLANS },
            plan,
        )
        .await
}

pub(super) async fn rollback(args: RollbackArgs, context: &mut Context) -> Result<Exit> {
    let journals = apply::journal::Journals::new(&context.environment);
    let is_file =
        Path::new(&args.journal).is_file() || args.journal.contains(std::path::is_separator);
    let read = || {
        if is_file {
            journals.read(Path::new(&args.journal), None)
        } else {
            journals.find(&args.journal)
        }
    };
    let recorded = read()?;
    if let (Some(router), Some(entry)) = (&args.router, &recorded.entry) {
        entry.header.check_router(router)?;
    }
    let Some(header) = recorded
        .entry
        .as_ref()
        .filter(|_| !recorded.changes.is_empty())
        .map(|entry| entry.header.clone())
    else {
        context
            .output
            .note("that apply wrote nothing, so there is nothing to roll back");
        return (context.output.format != Format::Text)
            .then(|| context.output.plans(&[]))
            .transpose()
            .map(|_| Exit::Done);
    };
    if header.simulated != context.global.lab {
        return Err(lab_mismatch(
            &format!("the apply `{}`", header.journal_id),
            header.simulated,
        ));
    }
    let ids = vec![
        args.router
            .clone()
            .unwrap_or_else(|| header.router_id.clone()),
    ];
    let engine = context.engine(&Selection {
        ids: ids.clone(),
        ..Selection::default()
    })?;
    let fleet = Fleet::new(context.connect(engine, &ids).await?, 1, 1);
    let options = args
        .planning
        .over(Options::default(), context.global.verbose);
    let (context, unused) = (&*context, Cell::new(Some(recorded)));
    let plan = async |_: &[String]| {
        let _bar = Bar::reading(context, 1);
        // A plan consumes the records, so only a second plan reads them again.
        let recorded = unused.take().map_or_else(read, Ok)?;
        Ok(vec![Member::new(
            &ids[0],
            fleet
                .engine
                .plan_rollback(&ids[0], recorded, &options)
                .await,
        )])
    };
    if args.dry_run {
        let reports: Vec<_> = plan(&ids)
            .await?
            .into_iter()
            .map(|member| member.report)
            .collect();
        return context
            .output
            .plans(&reports)
            .map(|()| plan::exit(&reports, false));
    }
    let rollout = args.applying.rollout(
        "rollback",
        json!({"journalId": header.journal_id, "options": options}),
        context,
    );
    Session {
        context,
        fleet: &fleet,
        yes: args.applying.yes,
        rollout,
        tried: HashSet::new(),
    }
    .run(ids.clone(), REPLANS, plan)
    .await
}

struct Session<'a> {
    context: &'a Context,
    fleet: &'a Fleet,
    yes: bool,
    rollout: Rollout,
    /// The routers whose plans were confirmed. Until there is one, a signal just ends the process.
    tried: HashSet<String>,
}

impl Session<'_> {
    async fn run(
        mut self,
        mut ids: Vec<String>,
        replans: usize,
        plan: impl AsyncFn(&[String]) -> Result<Vec<Member>>,
    ) -> Result<Exit> {
        let (output, retention) = (
            self.context.output,
            self.context.environment.snapshot_retention()?,
        );
        let mut latest: IndexMap<String, Report> = IndexMap::new();
        for round in 0..=replans {
            let mut members = plan(&ids).await?;
            self.fleet.check_windows(&mut members);
            match self.review(&members).await {
                Ok(()) => {}
                Err(refusal) if round == 0 => return self.decline(members, &refusal),
                Err(_) => break,
            }
            let ready: Vec<_> = members.iter().filter(|member| member.is_ready()).collect();
            let steps = ready
                .iter()
                .flat_map(|member| &member.report.plan.steps)
                .filter(|step| step.is_change());
            let bar = Bar::applying(self.context, steps.count(), ready.len());
            let rolled_out = self
                .fleet
                .apply(members, &self.rollout, &bar.progress)
                .await;
            drop(bar);
            for mut report in rolled_out.reports {
                // A round that wrote no step can still have cancelled the guard of a dead apply.
                if let Some(earlier) = latest.get_mut(&report.router_id) {
                    report
                        .warnings
                        .splice(0..0, std::mem::take(&mut earlier.warnings));
                }
                latest.insert(report.router_id.clone(), report);
            }
            self.rollout.max_failures = self
                .rollout
                .max_failures
                .saturating_sub(rolled_out.failures);
            ids = rolled_out.worth_replanning;
            if ids.is_empty() || round == replans {
                break;
            }
            output.note(
                "a router changed after it was planned, and was not written to; planning again",
            );
        }
        let reports: Vec<Report> = latest.into_values().collect();
        if !self.tried.is_empty() {
            self.fleet.engine.journals.prune(retention);
        }
        self.report(&reports)?;
        Ok(plan::exit(&reports, false))
    }

    /// Shows the plans, and gets a yes if there is anything to apply.
    async fn review(&mut self, members: &[Member]) -> Result<()> {
        let output = self.context.output;
        let reports: Vec<_> = members.iter().map(|member| member.report.clone()).collect();
        let ready: Vec<_> = members
            .iter()
            .filter(|member| member.is_ready())
            .map(|member| &member.report)
            .collect();
        let asks = !ready.is_empty() && !self.yes;
        if output.format == Format::Text {
            output.plans(&reports)?;
        }
        if asks
            && output.is_attended()
            && !(output.format == Format::Text && std::io::stdout().is_terminal())
        {
            output.plans_aside(&reports);
        }
        let refusal =
            |message, remedy| Err(Error::new(Code::ConfirmationRequired, message, remedy));
        if asks && !output.is_attended() {
            return refusal(
                "there is no terminal to ask on, so nothing was written",
                "Review the plan, then add `--yes`.",
            );
        }
        let question = format!("\n{}", text::question(&ready));
        if asks
            && self
                .rollout
                .options
                .cancel
                .run_until_cancelled(output.confirm(&question))
                .await
                != Some(true)
        {
            return refusal(
                "the plan was not confirmed, so nothing was written",
                "Answer `yes` to apply it.",
            );
        }
        if !ready.is_empty() && self.tried.is_empty() {
            let note = "stopping after the writes in flight; a second signal exits at once, and undoes nothing";
            self.rollout.options.cancel = signals::watch(output, note)?;
        }
        self.tried
            .extend(ready.iter().map(|report| report.router_id.clone()));
        Ok(())
    }

    /// The document of a run that never started still holds the plans.
    fn decline(&self, members: Vec<Member>, refusal: &Error) -> Result<Exit> {
        let output = self.context.output;
        let untried = |member: Member| {
            if member.is_ready() {
                member.report.skipped()
            } else {
                member.report
            }
        };
        output.outcomes(
            &members.into_iter().map(untried).collect::<Vec<_>>(),
            Some(refusal),
        )?;
        output.findings(&Findings::of_error(refusal));
        Ok(Exit::Failed)
    }

    fn report(&self, reports: &[Report]) -> Result<()> {
        let output = self.context.output;
        let mut findings = Findings::warnings(reports, |report| &report.warnings);
        if output.format != Format::Text {
            output.outcomes(reports, None)?;
            output.findings(&Findings::errors(reports));
            output.findings(&findings);
        } else if !self.tried.is_empty() {
            // The review has shown the errors of routers that were never tried.
            for report in reports
                .iter()
                .filter(|report| self.tried.contains(&report.router_id))
            {
                findings.add_errors(
                    (reports.len() > 1).then_some(&*report.router_id),
                    report.apply_errors(),
                );
            }
            output.print(&format!("\n{}", text::aftermath(reports, output.verbose)))?;
            output.findings(&findings);
            output.print(
                &(text::summary(reports, output.verbose)
                    + &text::journals(reports, &self.context.flags())),
            )?;
        }
        if reports
            .iter()
            .any(|report| report.status == Status::Skipped)
        {
            output.note("the rollout stopped early; the same command again finishes the rest");
        }
        Ok(())
    }
}
