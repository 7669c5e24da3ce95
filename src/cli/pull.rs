//! `pull`: makes the files say what the routers have.

use super::context::Job;
use super::flags::{Choice, Part, State};
use super::{Context, Exit, Format, Output, planning};
use crate::apply::Report;
use crate::base::text::Printable;
use crate::config::Routers;
use crate::desired::Files;
use crate::engine::fleet::{Member, Purpose};
use crate::engine::{self, Engine};
use crate::error::{Code, Error, Result, WarningCode};
use crate::plan::Options;
use crate::pull::{self, Change, Pull, Pulled};
use crate::render::diagnostics::Findings;
use crate::render::pull::{FileDiff, Outcome, Status, headline, text};
use crate::render::{BOLD, drift, markdown};

const ANSWERS: &str = "y - write this into the files
n - leave it as drift, for `apply` to take back
a - write this and all that follow
q - leave this and all that follow, and write what was taken so far
";

#[derive(clap::Args)]
#[command(mut_arg("menus", |menus| menus.help("Only this menu, or an area such as /ip/firewall (repeatable)")))]
pub(super) struct Args {
    #[command(flatten)]
    state: State,
    #[command(flatten)]
    part: Part,
    /// Take every change without asking
    #[arg(long, short)]
    yes: bool,
    /// Show the edit, and write nothing
    #[arg(long, conflicts_with = "yes")]
    dry_run: bool,
    #[command(flatten)]
    choice: Choice,
}

/// What to do with the changes that are yet to come.
#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Ask,
    TakeAll,
    LeaveAll,
}

struct Session {
    output: Output,
    mode: Mode,
    /// With the edits for the routers so far.
    files: Files,
}

pub(super) async fn run(args: &Args, context: &mut Context) -> Result<Exit> {
    let output = context.output;
    let job = context.prepare(&args.state, &args.choice).await?;
    Error::all(job.files.problems().iter().cloned())?;
    check_lab_knows_all(context, &job)?;
    let options = Options {
        menus: args.part.menus.clone(),
        ..Options::for_drift()
    };
    let planning = planning::plan_routers(&job, &job.ids, &options, Purpose::Pull, context, None);
    let members = planning.await?;

    let asks = !args.yes && !args.dry_run && output.is_attended();
    let mut session = Session {
        output,
        mode: if asks { Mode::Ask } else { Mode::TakeAll },
        files: Files::clone(&job.files),
    };
    let mut outcomes = Vec::new();
    for member in &members {
        let id = &member.report.router_id;
        let outcome = session.router(job.fleet.engine(), member).await;
        outcomes.push(outcome.unwrap_or_else(|error| Outcome {
            error: Some(error),
            ..Outcome::new(id, Status::Error)
        }));
    }

    let revisions = pull::revisions(&job.files, &session.files);
    if output.format == Format::Text && !asks {
        output.print(&outcomes.iter().map(text).collect::<String>())?;
    }
    if !args.dry_run && !revisions.is_empty() {
        if !args.yes && !asks {
            let message = "there is no terminal to ask on, so nothing was written";
            let remedy = "Review the edit, then add `--yes`.";
            return Err(Error::new(Code::ConfirmationRequired, message, remedy));
        }
        engine::pull::save(&revisions)?;
        for outcome in outcomes.iter_mut().filter(|it| !it.files.is_empty()) {
            outcome.status = Status::Pulled;
        }
    }
    let reports = planning::reports(members);
    let headline = headline(&outcomes, &reports, revisions.len(), args.dry_run);
    let exit = report(&outcomes, &headline, output)?;
    if output.format != Format::Json {
        tell_what_went_unseen(&reports, output);
    }
    Ok(exit)
}

/// `--lab` without `--config` knows no real router, and would take a file that those share for the simulator's own.
fn check_lab_knows_all(context: &Context, job: &Job) -> Result<()> {
    if !context.global.lab || context.global.config.is_some() {
        return Ok(());
    }
    let environment = &context.environment;
    let real = context.engine_of(environment.clone(), Routers::load(None, environment)?);
    for router in real.routers.iter().filter(|it| !job.ids.contains(&it.id)) {
        let subject = real.subject(Some(router));
        if let Some(file) = job.files.state_files().find(|it| it.applies_to(&subject)) {
            let message = format!(
                "{} is also the state of `{}`, which a pull from the lab must not change",
                Printable(file.source.name()),
                Printable(&router.id)
            );
            let remedy = "Give the lab files of its own, with `routers: [lab]`. To simulate your routers, name routers.yaml with `--config`.";
            return Err(Error::new(Code::PullRefused, message, remedy));
        }
    }
    Ok(())
}

/// A hand edit can hide in a value that the router will not show, and in a menu that was not read.
fn tell_what_went_unseen(reports: &[Report], output: Output) {
    let mut findings = Findings::default();
    for report in reports {
        let router = (reports.len() > 1).then_some(report.router_id.as_str());
        let warnings = report.plan.warnings.iter();
        findings.add_warnings(
            router,
            warnings.filter(|it| it.is(WarningCode::NotComparable)),
        );
    }
    output.findings(&findings);
    if let Some(caveat) = drift::not_checked("pull", reports) {
        output.note(&caveat);
    }
}

fn report(outcomes: &[Outcome], headline: &str, output: Output) -> Result<Exit> {
    let mut findings = Findings::default();
    for outcome in outcomes {
        let router = (outcomes.len() > 1).then_some(outcome.router_id.as_str());
        findings.add_warnings(router, &outcome.warnings);
        findings.add_errors(router, &outcome.error);
    }
    output.findings(&findings);
    match output.format {
        Format::Json => output.routers(outcomes)?,
        Format::Markdown => output.data(&markdown::pull(
            output.page(),
            outcomes,
            headline,
            &findings,
        ))?,
        _ => output.print(&format!("{BOLD}{headline}{BOLD:#}\n"))?,
    }
    Ok(if outcomes.iter().any(|it| it.error.is_some()) {
        Exit::Failed
    } else if outcomes.iter().any(|it| !it.warnings.is_empty()) {
        Exit::ChangesPending
    } else {
        Exit::Done
    })
}

impl Session {
    async fn router(&mut self, engine: &Engine, member: &Member) -> Result<Outcome> {
        let Report {
            router_id: id,
            plan,
            error,
            ..
        } = &member.report;
        if let Some(error) = error {
            return Err(error.clone());
        }
        if plan.has_pending_guard {
            let message = format!(
                "an apply has armed the guard on `{}`, so what it has now may be reverted",
                Printable(id)
            );
            let remedy = "Pull once that apply has ended, or the guard has run.";
            return Err(Error::new(Code::RouterLocked, message, remedy));
        }
        let Some(planned) = member.planned() else {
            return Ok(Outcome::new(id, Status::NoChange));
        };
        // A mistyped `--menu` would otherwise leave nothing to pull.
        let is_slip =
            |problem: &&Error| problem.code == Code::UnknownMenu && problem.place.is_none();
        Error::all(plan.problems.iter().filter(is_slip).cloned())?;
        let before = self.files.clone();
        let decide = async |pull: Pull<'_>| {
            let changes = pull.changes();
            let is_taken = self.choose(id, &pull, &changes).await?;
            let pulled = pull.without(&declined(&changes, &is_taken))?;
            Ok((changes, is_taken, pulled))
        };
        let (changes, is_taken, Pulled { files, left }) =
            engine.pull(planned, &before, decide).await?;
        let mut outcome = Outcome::new(id, Status::Changes);
        outcome.files = diffs(&before, &files);
        outcome.declined = declined(&changes, &is_taken).len();
        outcome.warnings = left;
        if !outcome.files.is_empty() {
            let taken = changes.into_iter().zip(is_taken).filter(|(_, it)| *it);
            outcome.changes = taken.map(|(change, _)| change).collect();
        }
        self.files = files;
        Ok(outcome)
    }

    /// For each change, whether it is taken. Each is shown as what it adds to the edit so far.
    async fn choose(&mut self, id: &str, pull: &Pull<'_>, changes: &[Change]) -> Result<Vec<bool>> {
        let mut is_taken = vec![false; changes.len()];
        let mut so_far = self.files.clone();
        for (position, change) in changes.iter().enumerate() {
            is_taken[position] = self.mode != Mode::LeaveAll;
            if self.mode != Mode::Ask {
                continue;
            }
            let with_it = pull.without(&declined(changes, &is_taken))?.files;
            let diffs = diffs(&so_far, &with_it);
            // An earlier change has taken it along, or a warning will say why it cannot be pulled.
            if diffs.is_empty() {
                continue;
            }
            let heading = format!("{}: {}", Printable(id), change.sentence());
            let shown: String = diffs.iter().map(FileDiff::coloured).collect();
            self.output
                .tell(&format!("\n{BOLD}{heading}{BOLD:#}\n{shown}"));
            is_taken[position] = self.ask(position + 1, changes.len()).await;
            if is_taken[position] {
                so_far = with_it;
            }
        }
        Ok(is_taken)
    }

    async fn ask(&mut self, number: usize, total: usize) -> bool {
        let question = format!("({number}/{total}) Keep this in the files? [y,N,a,q,?]");
        loop {
            match self
                .output
                .ask(&question)
                .await
                .trim()
                .to_lowercase()
                .as_str()
            {
                "y" | "yes" => return true,
                "n" | "no" | "" => return false,
                "a" => self.mode = Mode::TakeAll,
                "q" => self.mode = Mode::LeaveAll,
                _ => self.output.tell(ANSWERS),
            }
            if self.mode != Mode::Ask {
                return self.mode == Mode::TakeAll;
            }
        }
    }
}

fn declined<'c>(changes: &'c [Change], is_taken: &[bool]) -> Vec<&'c Change> {
    let declined = changes.iter().zip(is_taken).filter(|(_, it)| !**it);
    declined.map(|(change, _)| change).collect()
}

fn diffs(old: &Files, new: &Files) -> Vec<FileDiff> {
    pull::revisions(old, new)
        .iter()
        .map(FileDiff::new)
        .collect()
}
