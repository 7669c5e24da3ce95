//! `apply`: desired state, or a saved plan.

use std::num::NonZeroUsize;

use serde_json::json;

use super::applying::{Applying, SAME_COMMAND};
use super::context::Job;
use super::flags::{Choice, Part, Planning, State};
use super::planning::plan_routers;
use super::{Context, Exit, Format};
use crate::base::threads::drop_aside;
use crate::engine::fleet::Purpose;
use crate::engine::lab_mismatch;
use crate::engine::saved::SavedPlan;
use crate::engine::selection::Selection;
use crate::error::{Code, Error, Result};
use crate::plan::Options;

#[derive(clap::Args)]
#[command(mut_arg("paths", |paths| paths.help("Files or folders of desired state, or one saved plan. Without any, the `state` of routers.yaml")))]
pub(super) struct Args {
    #[command(flatten)]
    state: State,
    #[command(flatten)]
    part: Part,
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

pub(super) async fn run(args: Args, context: &mut Context) -> Result<Exit> {
    let saved = match &args.state.paths[..] {
        [path] => SavedPlan::read(path)?,
        _ => None,
    };
    let base = saved.as_ref().map(|saved| saved.sources.options.clone());
    let mut options = args
        .planning
        .over(base.unwrap_or_default(), context.global.verbose);
    if saved.is_none() {
        options.menus.clone_from(&args.part.menus);
        options.no_examples = context.output.format == Format::Text;
    }
    let (job, purpose) = match &saved {
        None => (
            context.prepare(&args.state, &args.choice).await?,
            Purpose::Apply,
        ),
        Some(saved) => (
            prepare_saved(saved, &args, &options, context).await?,
            Purpose::ApplySaved,
        ),
    };
    let paths: Vec<_> = args
        .state
        .paths
        .iter()
        .map(|path| path.to_string_lossy())
        .collect();
    let params = json!({"paths": paths, "options": options});
    let mut rollout = args.applying.rollout("apply", params, &options, context);
    rollout.canary = args.canary;
    rollout.batch = args.batch.map(NonZeroUsize::get);
    rollout.max_failures = args.max_failures;
    if saved.is_some() {
        rollout.replans = 0;
    }
    let context = &*context;
    let plan = async |ids: &[String]| {
        let mut members = plan_routers(&job, ids, &options, purpose, context, None).await?;
        if let Some(saved) = &saved {
            saved.check(&mut members);
        }
        Ok(members)
    };
    let ids = job.ids.clone();
    let applying = args
        .applying
        .roll_out(&job.fleet, ids, rollout, plan, SAME_COMMAND, context);
    let exit = applying.await;
    drop_aside(job.files);
    exit
}

/// The files and the routers that a saved plan was made from.
async fn prepare_saved(
    saved: &SavedPlan,
    args: &Args,
    options: &Options,
    context: &mut Context,
) -> Result<Job> {
    if options.show_scripts {
        let message =
            "a saved plan is applied as it was reviewed, so `--show-scripts` does not go with it";
        let remedy = "To read the scripts, run `plan --show-scripts` on the state files.";
        return Err(Error::new(Code::ValidationError, message, remedy));
    }
    if !args.part.menus.is_empty() && args.part.menus != options.menus {
        let message = "a saved plan is applied as it was reviewed, so `--menu` does not go with it";
        let remedy = "Give `--menu` to `plan --out`.";
        return Err(Error::new(Code::ValidationError, message, remedy));
    }
    let sources = &saved.sources;
    if sources.simulated != context.global.lab {
        return Err(lab_mismatch("the saved plan", sources.simulated));
    }
    let state = State {
        paths: sources.paths.clone(),
        allow_path: [&sources.allowed_paths[..], &args.state.allow_path].concat(),
    };
    let engine = context.engine(&Selection {
        ids: saved.router_ids(),
        tags: sources.lab_tags.clone(),
        ..Selection::default()
    })?;
    let files = context.load(&engine, &state)?;
    let ids = engine.narrow(saved.router_ids(), &args.choice.selection())?;
    context
        .prepare_for(engine, &state, files, ids, &args.choice)
        .await
}
