//! The planning that `plan`, `drift` and `apply` share.

use std::path::Path;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use super::context::{Context, Job};
use super::progress::Bar;
use crate::apply::Report;
use crate::engine::fleet::{Event, Member, Progress, Purpose};
use crate::error::{Code, Error, Result};
use crate::export::{self, Export};
use crate::plan::Options;
use crate::render::text;

/// Once no router has finished for this long, those that have finished are shown without waiting for the rest.
const LULL: Duration = Duration::from_secs(5);

type ShowEarly<'a> = &'a mut dyn FnMut(&[Report]);

/// Plans `ids` under a progress bar.
///
/// In the first lull, tells how the finished routers fared, and hands their reports to `show_early`.
pub(super) async fn plan_routers(
    job: &Job,
    ids: &[String],
    options: &Options,
    purpose: Purpose,
    context: &Context,
    show_early: Option<ShowEarly<'_>>,
) -> Result<Vec<Member>> {
    check_reconnect(options, &job.ids)?;
    let bar = Bar::reading(context, ids.len());
    let (sender, mut arrivals) = tokio::sync::mpsc::unbounded_channel();
    let advance_bar = Arc::clone(&bar.progress);
    let progress: Progress = Arc::new(move |id, event| {
        if let Event::Planned(report) = &event {
            let _ = sender.send(Report::clone(report));
        }
        advance_bar(id, event);
    });
    let mut planning = pin!(job.fleet.plan(ids, &job.files, options, purpose, &progress));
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
        if let Some(show) = show_early {
            show(&finished);
        }
        context.output.tell(&text::so_far(&finished, &awaited));
    });
    Ok(planning.await)
}

pub(super) fn check_reconnect(options: &Options, ids: &[String]) -> Result<()> {
    if options.reconnect.is_some() && ids.len() > 1 {
        let message = "`--reconnect` names one address, but several routers are chosen";
        return Err(Error::new(
            Code::ValidationError,
            message,
            "Readdress one router at a time, with `--router`.",
        ));
    }
    Ok(())
}

pub(super) fn read_export(path: &Path) -> Result<Export> {
    let bytes = crate::files::input::read_bytes(path)?;
    export::read(&path.display().to_string(), &bytes)
}

pub(super) fn reports(members: Vec<Member>) -> Vec<Report> {
    members.into_iter().map(|member| member.report).collect()
}
