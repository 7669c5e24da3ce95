//! One apply from start to end: the journal, the lock, the check that the plan still holds, and the walk.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::connection::Connection;
use super::dynamic::{self, InTheWay};
use super::journal::{Journal, Journals};
use super::lease::{Lease, abandoned, rows};
use super::verify::{is_same, touched};
use super::walk::Walk;
use super::{Device, Options, Outcome, Planned, Report, State, Status, checks};
use crate::base::text::Name;
use crate::config::RouterConfig;
use crate::error::{Code, Error, Result};
use crate::live::Checker;
use crate::lockout::{self, Impact};
use crate::model::Id;
use crate::plan::{DEVICE_MODE, Plan, Snapshot, UndoRecord, allows_scheduler};
use crate::router::{Barrier, Client, fetch};

/// Applies a plan. Every failure is in the report, and so is what became of each step.
pub async fn run(
    client: &Client,
    router: &RouterConfig,
    planned: &Planned,
    journals: &Journals,
    options: &Options,
) -> Report {
    let mut report = planned.report();
    report.outcomes = vec![Outcome::default(); planned.plan.steps.len()];
    if !planned.is_ready() {
        return report;
    }
    let journal = match journals.begin(planned, options) {
        Ok(journal) => journal,
        Err(error) => return report.failed(Status::Error, error),
    };
    let connection = Connection::new(client, planned, journal.id(), options);
    let lease = Lease::new(connection, journal.id(), options);
    let mut apply = Apply {
        planned,
        options,
        lease,
        journal,
        report,
    };
    match Box::pin(apply.prepare(router, journals)).await {
        Ok(Some(prepared)) => Box::pin(apply.write(prepared)).await,
        Ok(None) if !planned.plan.has_changes() => {}
        Ok(None) => {
            let nothing_left = Plan {
                unchanged: planned.plan.unchanged,
                ..Plan::default()
            };
            apply.report = Report::of_plan(&planned.router_id, Arc::new(nothing_left));
        }
        Err(error) => apply.report = apply.report.failed(Status::Error, error),
    }
    let Apply {
        mut lease,
        journal,
        mut report,
        ..
    } = apply;
    let leftovers = lease.release().await;
    report.journal_id = journal.finish(report.status, leftovers.is_some());
    if report.journal_id.is_some() {
        report.run_id.clone_from(&options.run_id);
    }
    report.warnings.extend(lease.connection.new_address(router));
    report
        .warnings
        .extend(lease.warnings.into_iter().chain(leftovers));
    report
}

/// An apply under way.
pub(super) struct Apply<'a> {
    pub planned: &'a Planned,
    pub options: &'a Options,
    pub lease: Lease,
    pub journal: Journal,
    /// Its plan is the one that is walked, which may be newer than that of `planned`.
    pub report: Report,
}

/// The router as it is under the lock, before the first write.
struct Prepared {
    before: Snapshot,
    in_the_way: InTheWay,
    /// The undo record of each step that writes.
    records: Vec<Option<UndoRecord>>,
}

/// What must be read again before the plan can be trusted: menus, and in large ones only some rows.
fn relied_on(planned: &Planned, is_fresh: bool) -> BTreeMap<Name, Option<Vec<Id>>> {
    let Planned { plan, snapshot, .. } = planned;
    if !is_fresh || !plan.has_changes() {
        return snapshot
            .model
            .tables()
            .map(|table| (table.menu().path.clone(), None))
            .collect();
    }
    let mut menus = touched(plan, |id| (!id.is_planned()).then_some(id));
    if plan
        .steps
        .iter()
        .any(|step| step.access.impact != Impact::None)
    {
        let session = snapshot.session.iter();
        let way_in: Vec<&str> = session
            .flat_map(|session| lockout::menus(&snapshot.model, session))
            .collect();
        for table in snapshot.model.tables() {
            let menu = table.menu();
            // The traffic lines read some thirty menus that most routers leave empty, and no verdict rests on those.
            let bears_on_verdict = !table.is_empty() || way_in.contains(&menu.path.as_str());
            if lockout::can_matter(menu) && bears_on_verdict {
                menus
                    .entry(menu.path.clone())
                    .or_insert_with(|| Some(Vec::new()));
            }
        }
    }
    menus
}

/// The menus that the plan relies on, the router with those read again, and the dynamic entries that are in its way.
async fn read_again(
    client: &Client,
    planned: &Planned,
    is_fresh: bool,
) -> Result<(Vec<Name>, Snapshot, InTheWay)> {
    let menus = relied_on(planned, is_fresh);
    let paths = menus.keys().cloned().collect();
    let just_read = is_fresh.then_some(&planned.snapshot.model);
    let (router, in_the_way) = tokio::try_join!(
        fetch::refresh(client, &planned.snapshot, menus.into_iter().collect()),
        dynamic::in_the_way(client, &planned.plan, just_read),
    )?;
    Ok((paths, router, in_the_way))
}

impl Apply<'_> {
    /// Takes the lock and checks that the plan still holds. `None` if nothing is left to write.
    async fn prepare(
        &mut self,
        router: &RouterConfig,
        journals: &Journals,
    ) -> Result<Option<Prepared>> {
        let Planned {
            plan,
            snapshot,
            goal,
            options,
            ..
        } = self.planned;
        let client = self.lease.client().clone();
        let is_fresh = self.planned.is_fresh();
        let mut mode = snapshot.model.rows(DEVICE_MODE);
        let has_scheduler = is_fresh && mode.any(|mode| allows_scheduler(&mode.fields));
        let barrier = Arc::new(Barrier::new());
        let locked = client.behind(&barrier);
        // No lock keeps a device from being another, so this need not wait for ours.
        let device = Device::read(&client, router);
        let reads = read_again(&locked, self.planned, is_fresh);
        // These take a while in a large list, so they are made while the requests travel.
        let records = async {
            tokio::task::yield_now().await;
            UndoRecord::of_plan(plan, &snapshot.model)
        };
        // A read that fails must not leave the lock half taken, nor a guard unsettled.
        let (has_waited, (device, guard, mut reads, records)) = tokio::try_join!(
            biased;
            self.lease.lock(journals, &self.options.cancel, &barrier, !has_scheduler),
            async { Ok(tokio::join!(device, rows::scheduler_entry(&locked), reads, records)) }
        )?;
        let (markers, lease) = (self.lease.take_markers(), &mut self.lease);
        if abandoned::settle(guard?, markers, &lease.connection, &mut lease.warnings).await? {
            return Err(self.stale("the guard of an unfinished apply has run"));
        }
        // The apply that held the lock may have written anywhere.
        if has_waited && is_fresh {
            reads = read_again(&client, self.planned, false).await;
        }
        let (menus, mut fresh, in_the_way) = reads?;
        let device = device?;
        if let Some(expected) = &self.planned.device {
            expected.check(&device, &router.id, "the plan")?;
        }
        self.journal.made_on(device);

        let moved = menus.iter().find(|path| !is_same(path, snapshot, &fresh));
        let Some(moved) = moved else {
            return Ok(plan.has_changes().then(|| Prepared {
                before: snapshot.clone(),
                in_the_way,
                records,
            }));
        };
        let again = fetch::plan(&client, &mut fresh, goal, options).await?;
        if !again.would_fail()
            && !again.has_changes()
            && (!plan.is_chained() || !plan.has_changes())
        {
            return Ok(None);
        }
        if again.would_fail() || again.digest() != plan.digest() {
            return Err(self.stale(&format!("{moved} differs")));
        }
        // The steps that write come first in both plans, so they have kept their indices.
        self.adopt(again);
        Ok(Some(Prepared {
            records: UndoRecord::of_plan(&self.report.plan, &fresh.model),
            before: fresh,
            in_the_way,
        }))
    }

    fn stale(&self, why: &str) -> Error {
        let message = format!(
            "{} has changed since the plan was made: {why}",
            self.planned.router_id
        );
        Error::new(Code::PlanStale, message, "Nothing was written. Plan again.")
    }

    /// Makes `again` the plan to walk. Its writes are the reviewed ones, but their risks, their stages, their undo
    /// records and their guard all depend on the rows beside them.
    fn adopt(&mut self, mut again: Plan) {
        let reviewed = &self.planned.plan.warnings;
        for warning in std::mem::replace(&mut again.warnings, reviewed.clone()) {
            if !reviewed
                .iter()
                .any(|known| known.message == warning.message)
            {
                self.report.warnings.push(warning);
            }
        }
        self.report.outcomes = vec![Outcome::default(); again.steps.len()];
        self.report.plan = Arc::new(again);
    }

    async fn write(&mut self, prepared: Prepared) {
        let plan = Arc::clone(&self.report.plan);
        let before_writing =
            checks::before_writing(&mut self.lease, &plan, self.planned, &mut self.journal);
        let checker = match before_writing.await {
            Ok(checker) => checker,
            Err(error) => {
                self.report = self.report.clone().failed(Status::Error, error);
                return;
            }
        };
        let for_undo = checker.as_ref().map(Checker::for_undo);
        let mut walk = Walk::new(&plan, &prepared.before, prepared.in_the_way, self.options)
            .recording(&mut self.journal, prepared.records);
        walk.checker = checker;
        let mut result = walk.run(&mut self.lease).await;
        if result.is_ok() {
            result = walk.verify(&mut self.lease, self.planned).await;
        }
        let mut walked = walk.finish();
        self.report.warnings.append(&mut walked.warnings);
        self.report.outcomes = std::mem::take(&mut walked.outcomes);
        self.report.checks = std::mem::take(&mut walked.checks);
        match result {
            Ok(()) => self.report.status = Status::Applied,
            Err(error) => {
                let is_untouched = walked.changes.is_empty()
                    && self
                        .report
                        .outcomes
                        .iter()
                        .all(|outcome| outcome.state == State::Skipped);
                self.report.status = if is_untouched {
                    Status::Error
                } else {
                    Status::Failed
                };
                let has_failed_check = error.code == Code::CheckFailed;
                self.recover(error, walked).await;
                if has_failed_check
                    && self.report.status == Status::RolledBack
                    && let Some(checker) = for_undo
                {
                    let waiting =
                        checks::after_undoing(checker, &mut self.lease, &plan, self.options);
                    self.report.warnings.extend(waiting.await);
                }
            }
        }
    }
}
