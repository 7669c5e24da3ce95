//! `doctor`: whether each router can be managed, and with `--deep`, whether one behaves as we assume.

use super::flags::Choice;
use super::{Context, Exit, Format, signals};
use crate::base::text::Printable;
use crate::engine::deep::{self, Verdict};
use crate::engine::doctor::Health;
use crate::error::{Code, Error, Result};
use crate::render;

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    choice: Choice,
    /// Check what mikromcp assumes of RouterOS, by writing test rows to one router. Needs MIKROMCP_TEST_ROUTER=ID
    /// and MIKROMCP_TEST_ALLOW_WRITES=yes
    #[arg(long, conflicts_with_all = ["tag", "all", "shard", "parallel"])]
    deep: bool,
}

pub(super) async fn run(args: &Args, context: &mut Context) -> Result<Exit> {
    if args.deep {
        Box::pin(examine(&args.choice, context)).await
    } else {
        diagnose(&args.choice, context).await
    }
}

async fn examine(choice: &Choice, context: &mut Context) -> Result<Exit> {
    let id = deep::consent(&context.environment)?.to_owned();
    let mut selection = choice.selection();
    if let Some(other) = selection.ids.iter().find(|chosen| **chosen != id) {
        return Err(Error::new(
            Code::ValidationError,
            format!(
                "`--router` names `{}`, but MIKROMCP_TEST_ROUTER allows writes to `{}`",
                Printable(other),
                Printable(&id)
            ),
            "Name the same router in both, or leave `--router` out.",
        ));
    }
    selection.ids = vec![id.clone()];
    let engine = context.engine(&selection)?;
    let engine = context.connect(engine, &selection.ids).await?;
    let stop = signals::watch(context.output, "stopping; the test rows are being removed")?;
    context
        .output
        .note("on a real router this takes about three minutes; Ctrl-C stops it and cleans up");
    let table = engine
        .examine(&id, context.lab_clock(), stop.cancelled())
        .await?;
    match context.output.format {
        Format::Json => context.output.json(&table),
        _ => context.output.print(&table.to_string()),
    }?;
    Ok(Exit::failed_if(
        !table.assumptions(Verdict::Fails).is_empty(),
    ))
}

async fn diagnose(choice: &Choice, context: &mut Context) -> Result<Exit> {
    let mut selection = choice.selection();
    let engine = context.engine(&selection)?;
    selection.all |= !selection.names_routers() && engine.environment.default_router().is_none();
    let ids = engine.select(&selection, None)?;
    let fleet = context.fleet(engine, &ids, choice.parallel()).await?;
    let results = fleet
        .each(&ids, async |engine, id| {
            Ok(engine.diagnose(engine.routers.get(&id)?).await)
        })
        .await;
    let diagnoses = results
        .into_iter()
        .map(|(_, diagnosis)| diagnosis)
        .collect::<Result<Vec<_>>>()?;
    match context.output.format {
        Format::Json => context.output.routers(&diagnoses),
        _ => context
            .output
            .print(&render::doctor::text(&diagnoses, context.output.verbose)),
    }?;
    Ok(Exit::failed_if(
        diagnoses
            .iter()
            .any(|diagnosis| diagnosis.status == Health::Failed),
    ))
}
