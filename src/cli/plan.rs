//! `plan`.

use std::path::{Path, PathBuf};
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use super::args::{Choice, Planning, State};
use super::context::Run;
use super::progress::Bar;
use super::{Context, Exit, Format};
use crate::apply::{Report, Status};
use crate::engine::fleet::{Event, Inquiry, Member, Progress};
use crate::engine::saved::{SavedPlan, Sources};
use crate::error::{Code, Error, Result};
use crate::export::{self, Export};
use crate::plan::Options;
use crate::render::text;

/// Once no router has finished for this long, those that have finished are shown without waiting for the rest.
const LULL: Duration = Duration::from_secs(5);

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    state: State,
    /// Save the plan, so that `apply FILE` does exactly this or nothing
    #[arg(long, short, value_name = "FILE", conflicts_with = "show_scripts")]
    out: Option<PathBuf>,
    /// Exit with 2 if there are changes
    #[arg(long)]
    detailed_exitcode: bool,
    /// Plan against the output of `/export`, with no router and no credentials
    #[arg(long, value_name = "EXPORT.rsc", conflicts_with_all = ["out", "reconnect"])]
    against: Option<PathBuf>,
    #[command(flatten)]
    choice: Choice,
    #[command(flatten)]
    planning: Planning,
}

pub(super) async fn run(args: Args, context: &mut Context) -> Result<Exit> {
    let options = args
        .planning
        .over(Options::default(), context.global.verbose);
    if let Some(out) = args
        .out
        .as_ref()
        .filter(|out| out.metadata().is_ok_and(|file| file.len() > 0))
        && !matches!(SavedPlan::read(out), Ok(Some(_)))
    {
        let message = format!("{} exists, and is not a saved plan", out.display());
        return Err(Error::new(
            Code::FileNotWritten,
            message,
            "Give `--out` another name, or remove that file.",
        ));
    }
    let mut shown = Vec::new();
    let reports = match &args.against {
        Some(export) => vec![against(export, &args, &options, context)?],
        None => {
            let mut run = context.prepare(&args.state, &args.choice).await?;
            if args.out.is_some() {
                run.fleet.inquiry = Inquiry::Device;
            }
            let output = context.output;
            // The other formats are one document, which cannot be handed out in parts.
            let show_early = |finished: &[Report]| {
                if output.format == Format::Text
                    && output.print(&text::steps(finished, output.verbose)).is_ok()
                {
                    shown.extend(finished.iter().map(|report| report.router_id.clone()));
                }
            };
            let members =
                plan_routers(&run, &run.ids, &options, false, context, show_early).await?;
            members.into_iter().map(|member| member.report).collect()
        }
    };
    if let Some(out) = &args.out {
        let (paths, allowed_paths) = (args.state.paths, args.state.allow_path);
        let simulated = context.global.lab;
        let lab_tags = if simulated {
            args.choice.selection().tags
        } else {
            Vec::new()
        };
        SavedPlan::write(
            out,
            Sources {
                paths,
                allowed_paths,
                options,
                simulated,
                lab_tags,
            },
            &reports,
        )?;
    }
    context.output.remaining_plans(&reports, &shown)?;
    if let Some(out) = args.out.as_ref().filter(|_| {
        reports
            .iter()
            .any(|report| report.status == Status::Changes)
    }) {
        context.output.note(&format!(
            "saved; to carry it out: mikromcp apply {}{}",
            out.display(),
            context.flags()
        ));
    }
    Ok(exit(&reports, args.detailed_exitcode))
}

pub(super) fn exit(reports: &[Report], is_detailed: bool) -> Exit {
    match Exit::unless(!reports.iter().all(Report::is_success)) {
        Exit::Done
            if is_detailed
                && reports
                    .iter()
                    .any(|report| report.status == Status::Changes) =>
        {
            Exit::ChangesPending
        }
        exit => exit,
    }
}

pub(super) async fn members(
    run: &Run,
    ids: &[String],
    options: &Options,
    to_apply: bool,
    context: &Context,
) -> Result<Vec<Member>> {
    plan_routers(run, ids, options, to_apply, context, |_| {}).await
}

/// In the first lull, tells how the finished routers fared, and hands their reports to `show_early`.
async fn plan_routers(
    run: &Run,
    ids: &[String],
    options: &Options,
    to_apply: bool,
    context: &Context,
    show_early: impl FnOnce(&[Report]),
) -> Result<Vec<Member>> {
    if options.reconnect.is_some() && run.ids.len() > 1 {
        let message = "`--reconnect` names one address, but several routers are chosen";
        return Err(Error::new(
            Code::ValidationError,
            message,
            "Readdress one router at a time, with `--router`.",
        ));
    }
    let bar = Bar::reading(context, ids.len());
    let (sender, mut arrivals) = tokio::sync::mpsc::unbounded_channel();
    let advance_bar = Arc::clone(&bar.progress);
    let progress: Progress = Arc::new(move |id, event| {
        if let Event::Planned(report) = &event {
            let _ = sender.send(Report::clone(report));
        }
        advance_bar(id, event);
    });
    let mut planning = pin!(
        run.fleet
            .plan(ids, &run.files, options, to_apply, &progress)
    );
    let mut finished = Vec::new();
    loop {
        tokio::select! {
            biased;
            members = &mut planning => return Ok(members),
            Some(report) = arrivals.recv() => finished.push(report),
            () = tokio::time::sleep(LULL), if !finished.is_empty() => break,
        }
    }
    drop(arrivals);
    finished.sort_by_cached_key(|report| ids.iter().position(|id| *id == report.router_id));
    let is_awaited = |id: &&str| !finished.iter().any(|report| report.router_id == *id);
    let awaited: Vec<&str> = ids.iter().map(String::as_str).filter(is_awaited).collect();
    bar.suspend(|| {
        show_early(&finished);
        context.output.tell(&text::so_far(&finished, &awaited));
    });
    Ok(planning.await)
}

/// Plans that will not be applied.
pub(super) async fn reports(
    run: &Run,
    options: &Options,
    context: &Context,
) -> Result<Vec<Report>> {
    Ok(members(run, &run.ids, options, false, context)
        .await?
        .into_iter()
        .map(|member| member.report)
        .collect())
}

pub(super) fn read_export(path: &Path) -> Result<Export> {
    let bytes = crate::files::input::read_bytes(path)?;
    export::read(&path.display().to_string(), &bytes)
}

/// A router of routers.yaml lends its id, tags and vars if it is asked for, or if the files name routers.
fn against(path: &Path, args: &Args, options: &Options, context: &Context) -> Result<Report> {
    let selection = args.choice.selection();
    let engine = context.offline_engine(&selection)?;
    let files = context.load(&engine, &args.state)?;
    let engine = context.with_the_files_router(engine, &selection, &files);
    let ids = match engine.select(&selection, Some(&files)) {
        Err(_) if !selection.names_routers() && !files.names_routers() => Vec::new(),
        Ok(ids) if ids.len() == 1 => ids,
        Err(error) if selection.names_routers() => return Err(error),
        _ => {
            let message = "an export is of one router, and it is not clear which";
            return Err(Error::new(
                Code::MissingRouterId,
                message,
                "Name it with `--router`.",
            ));
        }
    };
    context.check_whole(&engine, &args.state, &files, &ids)?;
    let router = ids.first().map(|id| engine.routers.get(id)).transpose()?;
    let export = read_export(path)?;
    let name = router.map_or_else(|| path.display().to_string(), |router| router.id.clone());
    Ok(engine.plan_against(&name, export, &files, router, options))
}
