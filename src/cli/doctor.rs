//! `doctor`: whether each router can be managed.

use super::flags::Choice;
use super::{Context, Exit, Format};
use crate::engine::doctor::Health;
use crate::engine::fleet::Fleet;
use crate::error::Result;
use crate::render;

pub(super) async fn run(choice: &Choice, context: &mut Context) -> Result<Exit> {
    let mut selection = choice.selection();
    let engine = context.engine(&selection)?;
    selection.all |= !selection.names_routers() && engine.environment.default_router().is_none();
    let ids = engine.select(&selection, None)?;
    let fleet = Fleet::new(
        context.connect(engine, &ids).await?,
        ids.len(),
        choice.parallel(),
    );
    let results = fleet
        .each(&ids, async |engine, id| {
            Ok(engine.diagnose(engine.routers.get(&id)?).await)
        })
        .await;
    let diagnoses = results
        .into_iter()
        .map(Result::flatten)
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
