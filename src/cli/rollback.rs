//! `rollback`: the undo of an apply, as a plan like any other.

use std::cell::Cell;
use std::path::Path;

use serde_json::json;

use super::applying::Applying;
use super::flags::Planning;
use super::progress::Bar;
use super::{Context, Exit, Format, planning};
use crate::apply::journal::{Journals, Recorded};
use crate::engine::fleet::{Fleet, Member};
use crate::engine::lab_mismatch;
use crate::engine::selection::Selection;
use crate::error::Result;
use crate::plan::Options;

#[derive(clap::Args)]
pub(super) struct Args {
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

pub(super) async fn run(args: Args, context: &mut Context) -> Result<Exit> {
    let output = context.output;
    let journals = Journals::new(&context.environment);
    let recorded = read(&journals, &args.journal)?;
    if let (Some(router), Some(entry)) = (&args.router, &recorded.entry) {
        entry.header.check_router(router)?;
    }
    let header = match &recorded.entry {
        Some(entry) if !recorded.changes.is_empty() => entry.header.clone(),
        _ => {
            output.note("that apply wrote nothing, so there is nothing to roll back");
            if output.format != Format::Text {
                output.plans(&[])?;
            }
            return Ok(Exit::Done);
        }
    };
    if header.simulated != context.global.lab {
        let apply = format!("the apply `{}`", header.journal_id);
        return Err(lab_mismatch(&apply, header.simulated));
    }
    let id = args.router.as_ref().unwrap_or(&header.router_id);
    let ids = vec![id.clone()];
    let engine = context.engine(&Selection::only(&ids))?;
    let fleet = Fleet::new(context.connect(engine, &ids).await?, 1, 1);
    let options = args
        .planning
        .over(Options::default(), context.global.verbose);
    let context = &*context;
    let unused = Cell::new(Some(recorded));
    let plan = async |_: &[String]| {
        let _bar = Bar::reading(context, 1);
        // A plan consumes the records, so only a second plan reads them again.
        let recorded = match unused.take() {
            Some(recorded) => recorded,
            None => read(&journals, &args.journal)?,
        };
        let planned = fleet.engine().plan_rollback(id, recorded, &options).await;
        Ok(vec![Member::new(id, planned)])
    };
    if args.dry_run {
        let reports = planning::reports(plan(&ids).await?);
        output.plans(&reports)?;
        return Ok(Exit::after(&reports));
    }
    let params = json!({"journalId": header.journal_id, "options": options});
    let rollout = args.applying.rollout("rollback", params, context);
    args.applying
        .roll_out(&fleet, ids, rollout, plan, context)
        .await
}

/// `typed` is the id of an apply, or the path of its journal.
fn read(journals: &Journals, typed: &str) -> Result<Recorded> {
    if Path::new(typed).is_file() || typed.contains(std::path::is_separator) {
        journals.read(Path::new(typed), None)
    } else {
        journals.find(typed)
    }
}
