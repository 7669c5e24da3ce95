//! `plan`: what an apply would change, against routers or an export.

use std::path::{Path, PathBuf};

use super::context::shell_word;
use super::flags::{Choice, Part, Planning, State};
use super::planning::{plan_routers, read_export, reports};
use super::target::for_export;
use super::{Context, Exit, Format};
use crate::apply::{Report, Status};
use crate::engine::fleet::Purpose;
use crate::engine::saved::{SavedPlan, Sources};
use crate::error::{Code, Error, Hint, Result};
use crate::plan::Options;
use crate::render::text;

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    state: State,
    #[command(flatten)]
    part: Part,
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
    let output = context.output;
    let mut options = args
        .planning
        .over(Options::default(), context.global.verbose);
    options.menus.clone_from(&args.part.menus);
    options.script = output.format.script();
    options.no_examples = output.format != Format::Json && args.out.is_none();
    if let Some(out) = &args.out {
        check_replaceable(out)?;
    }
    let mut shown = Vec::new();
    let reports = if let Some(export) = &args.against {
        vec![against(export, &args, &options, context)?]
    } else {
        let job = context.prepare(&args.state, &args.choice).await?;
        if options.script.is_some() && job.ids.len() > 1 {
            let message = "a script is for one router, and several are chosen";
            return Err(Error::hinted(
                Code::MissingRouterId,
                message,
                Hint::NameRouter,
            ));
        }
        let purpose = if args.out.is_some() {
            Purpose::Save
        } else {
            Purpose::Show
        };
        // The other formats are one document, which cannot be handed out in parts.
        let mut show_early = |finished: &[Report]| {
            if output.format == Format::Text
                && output.print(&text::steps(finished, output.verbose)).is_ok()
            {
                shown.extend(finished.iter().map(|report| report.router_id.clone()));
            }
        };
        reports(
            plan_routers(
                &job,
                &job.ids,
                &options,
                purpose,
                context,
                Some(&mut show_early),
            )
            .await?,
        )
    };
    if let Some(out) = &args.out {
        SavedPlan::write(out, sources(&args, options, context), &reports)?;
    }
    output.remaining_plans(&reports, &shown)?;
    if let Some(out) = &args.out
        && reports
            .iter()
            .any(|report| report.status == Status::Changes)
    {
        output.note(&format!(
            "saved; to carry it out: mikromcp apply {}{}",
            shell_word(out),
            context.flags()
        ));
    }
    if args.detailed_exitcode {
        Ok(Exit::detailed(&reports))
    } else {
        Ok(Exit::after(&reports))
    }
}

/// `--out` replaces only an empty file or an earlier plan, and so never a state file that was named by mistake.
fn check_replaceable(out: &Path) -> Result<()> {
    let has_content = out.metadata().is_ok_and(|file| file.len() > 0);
    if !has_content || matches!(SavedPlan::read(out), Ok(Some(_))) {
        return Ok(());
    }
    let message = format!("{} exists, and is not a saved plan", out.display());
    Err(Error::new(
        Code::FileNotWritten,
        message,
        "Give `--out` another name, or remove that file.",
    ))
}

fn sources(args: &Args, options: Options, context: &Context) -> Sources {
    let simulated = context.global.lab;
    Sources {
        paths: args.state.paths.clone(),
        allowed_paths: args.state.allow_path.clone(),
        options,
        simulated,
        lab_tags: if simulated {
            args.choice.selection().tags
        } else {
            Vec::new()
        },
    }
}

fn against(path: &Path, args: &Args, options: &Options, context: &Context) -> Result<Report> {
    let (engine, files, id) = for_export(context, &args.state, &args.choice)?;
    let router = id.as_ref().map(|id| engine.routers.get(id)).transpose()?;
    let export = read_export(path)?;
    let name = router.map_or_else(|| path.display().to_string(), |router| router.id.clone());
    Ok(engine.plan_against(&name, export, &files, router, options))
}
