//! Follows a plan's schedule, and sends its steps.
//!
//! Steps go out in *batches* of one request each, and those in *rounds* of several at a time. No write is sent twice: a
//! request that fails leaves a *doubt*, which is *settled* by reading what the router has now.

mod batch;
mod cut_over;
mod glance;
mod make_way;
mod procedure;
mod reply;
mod send;
mod sequence;
mod settle;
mod written;

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::connection::OldConnection;
use super::dynamic::InTheWay;
use super::journal::Journal;
use super::lease::Lease;
use super::{Event, Options, Outcome, State, checks};
use crate::error::{Error, Result, Warning};
use crate::live::{Changes, CheckResult, Checker};
use crate::model::Id;
use crate::plan::{Plan, Snapshot, Stage, StepId, Task, UndoRecord};
use glance::EarlyRead;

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
    /// See [`Walked::strays`].
    strays: Vec<StepId>,
    /// `None` if the plan has no checks.
    pub checker: Option<Checker>,
    read_early: Vec<EarlyRead>,
    outcomes: Vec<Outcome>,
    warnings: Vec<Warning>,
    /// What to say of the pinned fingerprint if the apply goes through.
    new_pin: Option<Warning>,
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
        options: &'a Options,
    ) -> Self {
        Self {
            plan,
            before,
            journal: None,
            options,
            changes: Vec::new(),
            recorded: 0,
            created: HashMap::default(),
            overdue: BTreeSet::new(),
            in_the_way,
            replacing: Vec::new(),
            displaced: Vec::new(),
            strays: Vec::new(),
            checker: None,
            read_early: Vec::new(),
            outcomes: vec![Outcome::default(); plan.steps.len()],
            warnings: Vec::new(),
            new_pin: None,
        }
    }

    /// Has each step's undo record, which is among `changes`, put into `journal` before the step is sent.
    pub fn recording(self, journal: &'a mut Journal, changes: Vec<Option<UndoRecord>>) -> Self {
        Self {
            journal: Some(journal),
            changes,
            ..self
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
                Task::CheckAccess | Task::CheckAccessIfMoving => {
                    lease.check_access(OldConnection::MayBeCut, cancel).await?
                }
                Task::Checks { spares_failing, .. } => self.check(lease, *spares_failing).await?,
                Task::Confirm => self.confirm(lease).await?,
            }
        }
        self.send_last_stages(lease, &sequence).await
    }

    /// Confirms, and reads the written rows back meanwhile where that cannot get in the way of the login.
    async fn confirm(&mut self, lease: &mut Lease) -> Result<()> {
        let cancel = &self.options.cancel;
        let may_be_cut = self.plan.schedule.tasks.contains(&Task::CheckAccess)
            || lease.connection.expects_to_move();
        if may_be_cut {
            return lease.confirm(OldConnection::MayBeCut, cancel).await;
        }
        let reading = self.read_finished_menus(lease);
        let (confirmed, read) = tokio::join!(lease.confirm(OldConnection::Works, cancel), reading);
        // The read came before the disarming, so it would not show what a guard has taken back since.
        if !lease.guard_may_have_fired() {
            self.read_early.extend(read);
        }
        confirmed
    }

    /// Sends the stages that no task follows.
    async fn send_last_stages(&mut self, lease: &mut Lease, stages: &[&Stage]) -> Result<()> {
        let reading = self.read_behind(lease, stages);
        let (sent, read) = tokio::join!(biased; self.send_stages(lease, stages, false), reading);
        self.read_early.extend(read);
        sent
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
