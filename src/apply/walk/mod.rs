//! Follows a plan's schedule, and sends its steps.
//!
//! Steps go out in *batches* of one request each, and those in *rounds* of several at a time. No write is sent twice: a
//! request that fails leaves a *doubt*, which is *settled* by reading what the router has now.

mod batch;
mod cut_over;
mod make_way;
mod procedure;
mod reply;
mod send;
mod sequence;
mod settle;

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;

use super::dynamic::InTheWay;
use super::journal::Journal;
use super::lease::Lease;
use super::read_back::{ReadBack, read_back};
use super::verify::touched;
use super::{Event, Options, Outcome, Planned, State, checks};
use crate::base::text::Name;
use crate::error::{Error, Result, Warning};
use crate::live::{Changes, CheckResult, Checker};
use crate::model::{By, Id, Model, RowIndex, Table};
use crate::plan::{Plan, Snapshot, StepId, Task, UndoRecord};
use crate::router::fetch;

pub(super) struct Walk<'a> {
    plan: &'a Plan,
    before: &'a Snapshot,
    /// `None` while undoing, which the journal already describes.
    journal: Option<&'a mut Journal>,
    options: &'a Options,
    /// The undo record of each step that writes. Empty without a journal.
    changes: Vec<Option<UndoRecord>>,
    /// Steps below this are in the journal.
    recorded: usize,
    /// The id that the router gave each new row.
    created: HashMap<Id, Id>,
    /// Steps that timed out and had not landed when we looked. A stalled router may yet get to them.
    overdue: BTreeSet<StepId>,
    in_the_way: InTheWay,
    /// The steps for which a dynamic entry was removed, and the undo records of those entries.
    replacing: Vec<StepId>,
    displaced: Vec<UndoRecord>,
    /// See [`ReadBack::strays`].
    strays: Vec<StepId>,
    /// `None` if the plan has no checks.
    pub checker: Option<Checker>,
    read_early: Option<EarlyRead>,
    outcomes: Vec<Outcome>,
    warnings: Vec<Warning>,
    /// What to say of the pinned fingerprint if the apply goes through.
    new_pin: Option<Warning>,
}

/// The written menus as they were read during the confirmation, which has to wait anyway.
struct EarlyRead {
    router: Snapshot,
    /// Those that were read, since no later step writes to them.
    menus: BTreeSet<Name>,
}

/// What a walk has left on the router.
pub(super) struct Walked {
    pub outcomes: Vec<Outcome>,
    pub warnings: Vec<Warning>,
    pub checks: Vec<CheckResult>,
    /// The undo records of the writes that landed, may have, or still may.
    pub changes: Vec<UndoRecord>,
    /// The id that each step's row has on the router.
    pub ids: Vec<Id>,
    /// Steps that timed out and had not landed when we looked.
    pub overdue: Vec<StepId>,
    /// Steps whose rows the next apply would add again.
    pub strays: Vec<StepId>,
}

impl<'a> Walk<'a> {
    pub fn new(
        plan: &'a Plan,
        before: &'a Snapshot,
        in_the_way: InTheWay,
        journal: Option<&'a mut Journal>,
        options: &'a Options,
    ) -> Self {
        let changes = if journal.is_some() {
            UndoRecord::of_plan(plan, &before.model)
        } else {
            Vec::new()
        };
        Self {
            plan,
            before,
            journal,
            options,
            changes,
            recorded: 0,
            created: HashMap::default(),
            overdue: BTreeSet::new(),
            in_the_way,
            replacing: Vec::new(),
            displaced: Vec::new(),
            strays: Vec::new(),
            checker: None,
            read_early: None,
            outcomes: vec![Outcome::default(); plan.steps.len()],
            warnings: Vec::new(),
            new_pin: None,
        }
    }

    /// The router's id for a row; `None` for a new row that has not landed.
    fn real_id(&self, id: Id) -> Option<Id> {
        if id.is_planned() {
            self.created.get(&id).copied()
        } else {
            Some(id)
        }
    }

    /// Does the tasks of the plan's schedule in turn, until one fails.
    pub async fn run(&mut self, lease: &mut Lease) -> Result<()> {
        let plan = self.plan;
        let cancel = &self.options.cancel;
        let is_moving = lease.connection.expects_to_move();
        let is_due = |task: &&Task| is_moving || **task != Task::CheckAccessIfMoving;
        let mut tasks = plan.schedule.tasks.iter().filter(is_due).peekable();
        let mut sequence = Vec::new();
        while let Some(task) = tasks.next() {
            let may_cut_us_off = matches!(
                tasks.peek(),
                Some(Task::CheckAccess | Task::CheckAccessIfMoving)
            );
            if let Task::Stage(stage) = task
                && !may_cut_us_off
            {
                sequence.push(stage);
                continue;
            }
            self.send_stages(
                lease,
                &std::mem::take(&mut sequence),
                *task == Task::Confirm,
            )
            .await?;
            match task {
                Task::Arm => {
                    if let Some(script) = &plan.guard_script {
                        lease.arm(script, plan.schedule.needs_guard).await?;
                    }
                }
                Task::Stage(stage) => self.send_stages(lease, &[stage], false).await?,
                Task::CutOver(stage) => self.send_cut_over(lease, stage).await?,
                Task::CheckAccess | Task::CheckAccessIfMoving => lease.check_access(cancel).await?,
                Task::Checks { spares_failing, .. } => self.check(lease, *spares_failing).await?,
                Task::Confirm => self.confirm(lease).await?,
            }
        }
        self.send_stages(lease, &sequence, false).await
    }

    /// Confirms, and reads the written rows back meanwhile where that cannot get in the way of the login.
    async fn confirm(&mut self, lease: &mut Lease) -> Result<()> {
        let cancel = &self.options.cancel;
        let may_be_cut = self.plan.schedule.tasks.contains(&Task::CheckAccess)
            || lease.connection.expects_to_move();
        let is_read_back = self.journal.is_some();
        if may_be_cut || !is_read_back {
            return lease.confirm(cancel).await;
        }
        let mut menus = touched(self.plan, |id| self.real_id(id));
        let unsent = self.plan.steps.iter().zip(&self.outcomes);
        for (step, _) in
            unsent.filter(|(step, outcome)| step.writes() && outcome.state != State::Done)
        {
            menus.remove(&step.menu.path);
        }
        if !self.is_quick_to_read(&menus) {
            return lease.confirm(cancel).await;
        }
        let client = lease.writer(true).past_breaker().single_attempt();
        let paths = menus.keys().cloned().collect();
        let reading = fetch::refresh(&client, self.before, menus.into_iter().collect());
        let (confirmed, router) = tokio::join!(lease.confirm(cancel), reading);
        self.read_early = router.ok().map(|router| EarlyRead {
            router,
            menus: paths,
        });
        confirmed
    }

    /// Whether these menus, as the plan leaves them, are read in about the time of a round trip.
    fn is_quick_to_read(&self, menus: &BTreeMap<Name, Option<Vec<Id>>>) -> bool {
        const MOST_ROWS: usize = 600;
        let tables = self.plan.after.iter().flat_map(Model::tables);
        let read = tables.filter(|table| menus.contains_key(&table.menu().path));
        read.map(Table::len).sum::<usize>() <= MOST_ROWS
    }

    /// The router with the written menus as they are now.
    async fn read_written(&mut self, lease: &mut Lease) -> Result<Snapshot> {
        let mut menus = touched(self.plan, |id| self.real_id(id));
        let early = self.read_early.take();
        if let Some(early) = &early {
            menus.retain(|path, _| !early.menus.contains(path));
        }
        let known = early.as_ref().map_or(self.before, |early| &early.router);
        let menus: Vec<_> = menus.into_iter().collect();
        let planned = self.plan.after.as_ref().unwrap_or(&known.model);
        match fetch::refresh_expecting(lease.client(), known, menus.clone(), planned).await {
            Ok(now) => Ok(now),
            // One bad reply is no reason to undo an apply that went through.
            Err(error) => {
                lease.regain_after(&error).await?;
                fetch::refresh_expecting(lease.client(), known, menus, planned).await
            }
        }
    }

    async fn check(&mut self, lease: &mut Lease, spares_failing: bool) -> Result<()> {
        let changes = Changes::of(self.plan, |id| self.real_id(id));
        // Should we be killed while we wait, a rollback finds the new rows by their ids.
        if let Some(journal) = &mut self.journal {
            journal.write_notes();
        }
        let Some(checker) = &mut self.checker else {
            return Err(Error::internal("a plan's checks were not prepared"));
        };
        // What would cure a check may be among the steps that were left out.
        let spares_failing = spares_failing || self.plan.left_out > 0;
        checks::after_writing(checker, lease, changes, spares_failing, self.options).await
    }

    /// `new_row` is the id of the row that the step has added.
    fn landed(&mut self, step: StepId, new_row: Option<Id>) {
        self.outcomes[step].state = State::Done;
        if let Some(id) = new_row {
            self.created.insert(self.plan.steps[step].row.id, id);
            if let Some(journal) = &mut self.journal {
                journal.created(step.0, id);
            }
        }
        (self.options.progress)(Event::Advanced(1));
    }

    /// Reads the written rows back, and fails if any is not as planned.
    pub async fn verify(&mut self, lease: &mut Lease, planned: &Planned) -> Result<()> {
        let now = self.read_written(lease).await?;
        let ReadBack {
            failures,
            mut warnings,
            differences,
            strays,
        } = read_back(self.plan, planned, &now, |id| self.real_id(id));
        self.strays = strays;
        self.record_as_shown(&differences, &now)?;
        self.warnings.append(&mut warnings);
        if failures.is_empty() {
            self.warnings.extend(self.new_pin.take());
        }
        for (step, error) in &failures {
            self.outcomes[*step].error = Some(error.clone());
        }
        Error::all(failures.into_iter().map(|(_, error)| error).take(20))
    }

    /// Records these steps again, with the fields as the router shows them. An undo would otherwise take the
    /// router's spelling for someone's later change.
    fn record_as_shown(
        &mut self,
        differences: &[(StepId, Vec<Name>)],
        now: &Snapshot,
    ) -> Result<()> {
        if differences.is_empty() || self.journal.is_none() {
            return Ok(());
        }
        let mut indexes: HashMap<&Name, RowIndex<Id>> = HashMap::default();
        for (id, names) in differences {
            let step = &self.plan.steps[*id];
            let live = self
                .real_id(step.row.id)
                .and_then(|row| now.model.table(&step.menu.path)?.get(row));
            if let (Some(live), Some(record)) = (live, &mut self.changes[*id]) {
                let old_rows = self.before.model.rows(&step.menu.path);
                let twins = indexes.entry(&step.menu.path).or_default().find(
                    &step.menu,
                    &By::Identity,
                    &live.fields,
                    old_rows.map(|row| (row.id, &row.fields)),
                );
                record.take_as_shown(step, names, &live.fields, twins);
            }
        }
        let changes = &self.changes;
        let records = differences
            .iter()
            .filter_map(|(id, _)| Some((id.0, changes[*id].as_ref()?)));
        match &mut self.journal {
            Some(journal) => journal.record(records),
            None => Ok(()),
        }
    }

    /// Ends the walk, and tells the journal which of its steps were never written.
    pub fn finish(mut self) -> Walked {
        let mut changes = Vec::new();
        let mut unwritten = Vec::new();
        for step in (0..self.recorded).map(StepId) {
            let Some(mut record) = self.changes[step].take() else {
                continue;
            };
            if self.outcomes[step].state.may_be_in_place() || self.overdue.contains(&step) {
                record.id = self.real_id(record.id).unwrap_or(record.id);
                changes.push(record);
            } else {
                unwritten.push(step.0);
            }
        }
        changes.append(&mut self.displaced);
        if let Some(journal) = &mut self.journal {
            journal.not_written(&unwritten);
        }
        self.warn_of_replaced();
        if let Some(checker) = &self.checker
            && self.plan.left_out > 0
        {
            self.warnings.extend(checks::spared(checker));
        }
        Walked {
            ids: self
                .plan
                .steps
                .iter()
                .map(|step| self.real_id(step.row.id).unwrap_or(step.row.id))
                .collect(),
            outcomes: self.outcomes,
            warnings: self.warnings,
            checks: self.checker.map(|it| it.results).unwrap_or_default(),
            changes,
            overdue: self.overdue.into_iter().collect(),
            strays: self.strays,
        }
    }
}
