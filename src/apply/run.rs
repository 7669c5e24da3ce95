//! One apply from start to end: the journal, the lock, the check that the plan still holds, and the walk.

use std::sync::Arc;
use std::time::Duration;

use super::hold::Hold;
use super::journal::{Journal, Journals};
use super::verify::touched;
use super::walk::Walk;
use super::{Options, Outcome, Planned, Report, State, Status};
use crate::error::{Caveat, Code, Error, Result, Warning};
use crate::model::access::{self, Concern};
use crate::model::{Id, Table};
use crate::plan::Plan;
use crate::router::Client;
use crate::survey;

pub async fn run(client: &Client, planned: &Planned, journals: &Journals, options: &Options) -> Report {
    let mut report = planned.report();
    report.outcomes = vec![Outcome::default(); planned.plan.steps.len()];
    if !planned.is_ready() {
        return report;
    }
    let mut journal = match journals.begin(planned, &options.identity) {
        Ok(journal) => journal,
        Err(error) => return report.failed(Status::Error, error),
    };
    let mut hold = Hold::new(client, planned, journal.id(), options);
    let mut run = Run { planned, options, hold: &mut hold, journal: &mut journal, report };
    let outcome = run.prepare(journals).await;
    match outcome {
        Ok(true) => run.write().await,
        Ok(false) if !planned.plan.has_changes() => {}
        Ok(false) => {
            run.report = Report::of_plan(
                &planned.router_id,
                Arc::new(Plan { unchanged: planned.plan.unchanged, ..Plan::default() }),
            )
        }
        Err(error) => (run.report.status, run.report.error) = (Status::Error, Some(error)),
    }
    let mut report = run.report;
    let leftovers = hold.release().await;
    report.journal_id = journal.finish(report.status, leftovers.is_some());
    report.warnings.extend(hold.warnings.into_iter().chain(leftovers));
    report
}

pub(super) struct Run<'a> {
    pub planned: &'a Planned,
    pub options: &'a Options,
    pub hold: &'a mut Hold,
    journal: &'a mut Journal,
    pub report: Report,
}

/// Whether two reads of a menu hold the same configuration. Counters and dynamic rows always move.
fn is_same(old: &Table, new: &Table) -> bool {
    let [old_rows, new_rows] = [old, new].map(|table| {
        table
            .rows()
            .filter(|row| {
                !row.fields.is_temporary() && (!row.fields.is_true("dynamic") || row.fields.expires(table.menu()))
            })
            .collect::<Vec<_>>()
    });
    old_rows.len() == new_rows.len()
        && old_rows.iter().zip(new_rows).all(|(a, b)| {
            a.id == b.id && (a.fields == b.fields || a.fields.settings(old.menu()).eq(b.fields.settings(old.menu())))
        })
}

impl Run<'_> {
    /// Takes the lock and checks that the plan still holds. False if nothing is left to write.
    async fn prepare(&mut self, journals: &Journals) -> Result<bool> {
        /// After this long, rows that the plan does not touch may have changed too.
        const FRESH: Duration = Duration::from_secs(2);
        let Planned { plan, snapshot, goal, options, .. } = self.planned;
        self.hold.lock(journals).await?;
        let mut menus = touched(plan, |id| (!id.is_planned()).then_some(id));
        if plan.steps.iter().any(|step| step.concern != Concern::None) {
            for table in snapshot.model.tables().filter(|table| access::can_matter(table.menu())) {
                menus.entry(table.menu().path.clone()).or_insert_with(|| Some(Vec::new()));
            }
        }
        if self.planned.made.elapsed() > FRESH || !plan.has_changes() {
            menus = snapshot.model.tables().map(|table| (table.menu().path.clone(), None)).collect();
        }
        let client = self.hold.client.clone();
        let (had_guard, mut fresh) = tokio::try_join!(
            self.hold.run_abandoned_guard(),
            survey::refresh(&client, snapshot, menus.clone().into_iter().collect())
        )?;
        let stale = |why: &str| {
            Error::new(
                Code::PlanStale,
                format!("{} has changed since the plan was made: {why}", self.planned.router_id),
                "Nothing was written. Plan again.",
            )
        };
        if had_guard {
            return Err(stale("the guard of an unfinished apply has reverted its steps"));
        }
        let moved = menus.keys().find(|path| {
            snapshot.model.table(path).is_some_and(|old| fresh.model.table(path).is_none_or(|new| !is_same(old, new)))
        });
        let Some(moved) = moved else { return Ok(plan.has_changes()) };
        let again = survey::plan(&client, &mut fresh, goal, options).await?;
        if again.would_fail() || !again.writes_the_same_as(plan) {
            return if again.would_fail() || again.has_changes() || plan.is_chained {
                Err(stale(&format!("{moved} differs")))
            } else {
                Ok(false)
            };
        }
        // The guard finds rows by what sets them apart, which depends on the rows beside them.
        self.hold.revert = again.revert;
        self.hold.before = fresh;
        Ok(plan.has_changes())
    }

    async fn write(&mut self) {
        let plan = &*self.planned.plan;
        let before = self.hold.before.clone();
        let mut walk = Walk::new(plan, &before, Some(self.journal), self.options);
        let result = walk.run(self.hold).await;
        let changes = walk.written();
        self.report.warnings.append(&mut walk.warnings);
        let ids: Vec<Id> = plan.steps.iter().map(|step| walk.real_id(step.id).unwrap_or(step.id)).collect();
        self.report.outcomes = walk.outcomes;
        let Err(error) = result else {
            self.report.status = Status::Applied;
            return;
        };
        let is_untouched = self.report.outcomes.iter().all(|outcome| outcome.state == State::Skipped);
        self.report.status = if is_untouched { Status::Error } else { Status::Failed };
        if let Err(trouble) = self.recover(&error, changes, &ids).await {
            let message = format!("what was written could not be undone: {trouble}");
            let hint =
                format!("When the router answers, apply again, or run `mikromcp rollback {}`.", self.journal.id());
            self.report.warnings.extend((!is_untouched).then(|| Warning::new(Caveat::NotUndone, message, hint)));
        }
        self.report.error = Some(error);
    }
}
