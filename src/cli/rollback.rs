//! `rollback`: the undo of an apply, or of all the applies of a run, as a plan like any other.

use std::path::Path;

use serde_json::json;

use super::applying::{Applying, SAME_COMMAND};
use super::flags::Planning;
use super::progress::Bar;
use super::{Context, Exit, Format, planning};
use crate::apply::journal::{Entry, Header, Journals, Recorded, Run};
use crate::base::text::Printable;
use crate::engine::fleet::DEFAULT_PARALLEL;
use crate::engine::lab_mismatch;
use crate::engine::selection::Selection;
use crate::error::Result;
use crate::plan::Options;

#[derive(clap::Args)]
pub(super) struct Args {
    /// The id of an apply or of a run from `history`, `last` for the newest run, or a journal file
    #[arg(value_name = "ID|last|JOURNALFILE")]
    journal: String,
    /// Show the plan and stop
    #[arg(long)]
    dry_run: bool,
    /// Of a run, undo only the apply to this router. Refuse an apply that was made on another
    #[arg(long, short, value_name = "ID")]
    router: Option<String>,
    #[command(flatten)]
    applying: Applying,
    #[command(flatten)]
    planning: Planning,
}

/// An apply that is to be undone.
struct Target {
    header: Header,
    /// What [`read`] finds its records by.
    reference: String,
}

pub(super) async fn run(args: Args, context: &mut Context) -> Result<Exit> {
    let output = context.output;
    let mut journals = Journals::new(&context.environment);
    journals.simulated = context.global.lab;
    let (undone, targets) = choose(&args, &journals, context)?;
    if targets.is_empty() {
        output.note("that apply left nothing on a router, so there is nothing to roll back");
        if output.format != Format::Text {
            output.plans(&[])?;
        }
        return Ok(Exit::Done);
    }
    let mut ids = Vec::new();
    for Target { header, .. } in &targets {
        if header.simulated != context.global.lab {
            let apply = format!("the apply `{}`", header.journal_id);
            return Err(lab_mismatch(&apply, header.simulated));
        }
        ids.push(header.router_id.clone());
    }
    let options = args
        .planning
        .over(Options::default(), context.global.verbose);
    planning::check_reconnect(&options, &ids)?;
    let engine = context.engine(&Selection::only(&ids))?;
    let fleet = context.fleet(engine, &ids, DEFAULT_PARALLEL).await?;
    let context = &*context;
    let plan = async |ids: &[String]| {
        let bar = Bar::reading(context, ids.len());
        let mut applies = Vec::new();
        for Target { header, reference } in &targets {
            if ids.contains(&header.router_id) {
                applies.push((header.router_id.clone(), read(&journals, reference)));
            }
        }
        Ok(fleet.plan_rollbacks(applies, &options, &bar.progress).await)
    };
    if args.dry_run {
        let reports = planning::reports(plan(&ids).await?);
        output.plans(&reports)?;
        return Ok(Exit::after(&reports));
    }
    let params = json!({"journalId": undone, "options": options});
    let rollout = args.applying.rollout("rollback", params, &options, context);
    let again = repetition(&args, &undone, context);
    args.applying
        .roll_out(&fleet, ids, rollout, plan, &again, context)
        .await
}

/// The command that finishes a rollback of `undone`. It names the run, since any later apply changes what `last` is.
fn repetition(args: &Args, undone: &str, context: &Context) -> String {
    if args.journal != "last" || args.router.is_some() {
        return SAME_COMMAND.to_owned();
    }
    format!(
        "`mikromcp rollback {}{}`",
        Printable(undone),
        context.flags()
    )
}

/// The id of what is undone, and those of its applies that have written something.
fn choose(args: &Args, journals: &Journals, context: &Context) -> Result<(String, Vec<Target>)> {
    let is_wanted = |entry: &Entry| {
        let wanted = args.router.as_ref();
        wanted.is_none_or(|id| *id == entry.header.router_id)
    };
    if !is_path(&args.journal)
        && let Some(run) = journals.run(&args.journal, is_wanted)?
    {
        if let Some(Entry { header, .. }) = run.applies.first() {
            context.output.note(&describe_run(&run, header));
        }
        let mut targets = Vec::new();
        for Entry { header, .. } in run.applies {
            let reference = header.journal_id.clone();
            targets.push(Target { header, reference });
        }
        return Ok((run.id, targets));
    }
    let recorded = read(journals, &args.journal)?;
    let Some(Entry { header, .. }) = recorded.entry else {
        return Ok((args.journal.clone(), Vec::new()));
    };
    if let Some(router) = &args.router {
        header.check_router(router)?;
    }
    let id = header.journal_id.clone();
    if recorded.changes.is_empty() {
        return Ok((id, Vec::new()));
    }
    let reference = args.journal.clone();
    Ok((id, vec![Target { header, reference }]))
}

/// A second `rollback last` undoes the first, which is worth saying.
fn describe_run(run: &Run, first: &Header) -> String {
    let mut note = format!(
        "undoing {}, made by {} at {} UTC",
        Printable(&run.id),
        Printable(&first.identity),
        first.started_at.strftime("%F %T")
    );
    if first.undoes.is_some() {
        note += "; that was itself a rollback";
    }
    if let Some(id) = &run.unfinished_rollback {
        note += &format!("; this finishes the rollback {}", Printable(id));
    }
    note
}

fn is_path(typed: &str) -> bool {
    Path::new(typed).is_file() || typed.contains(std::path::is_separator)
}

/// `typed` is the id of an apply, or the path of its journal.
fn read(journals: &Journals, typed: &str) -> Result<Recorded> {
    if is_path(typed) {
        journals.read(Path::new(typed), None)
    } else {
        journals.find(typed)
    }
}
