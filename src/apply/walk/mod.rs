//! Sends the steps, stage by stage. No write is sent twice: a doubt is settled by reading.

mod batch;
mod make_way;
mod queue;
mod settle;

use std::collections::BTreeSet;
use std::ops::Range;

use foldhash::HashMap;
use tokio::task::JoinSet;

use super::dynamic::InTheWay;
use super::journal::Journal;
use super::lease::Lease;
use super::verify::{self, touched};
use super::{Event, Options, Outcome, State};
use crate::catalog::{MenuTrait, Trait};
use crate::error::{Code, Error, Result, Warning};
use crate::lockout::Impact;
use crate::model::Id;
use crate::plan::{Plan, Snapshot, Step, UndoRecord};
use crate::router::fetch;
use batch::Batch;
use queue::Queue;
use settle::Doubt;

pub(super) struct Walk<'a> {
    plan: &'a Plan,
    before: &'a Snapshot,
    /// `None` while undoing, which the journal already describes.
    journal: Option<&'a mut Journal>,
    options: &'a Options,
    changes: Vec<Option<UndoRecord>>,
    /// Steps below this are in the journal.
    recorded: usize,
    /// The id that the router gave each new row.
    created: HashMap<Id, Id>,
    /// Steps that timed out and had not landed when we looked. A stalled router may yet get to them.
    overdue: BTreeSet<usize>,
    in_the_way: InTheWay,
    /// The steps for which a dynamic entry was removed, and the undo records of those entries.
    replacing: Vec<usize>,
    displaced: Vec<UndoRecord>,
    outcomes: Vec<Outcome>,
    warnings: Vec<Warning>,
}

/// What a walk has left on the router.
pub(super) struct Walked {
    pub outcomes: Vec<Outcome>,
    pub warnings: Vec<Warning>,
    /// The undo records of the writes that landed, may have, or still may.
    pub changes: Vec<UndoRecord>,
    /// The id that each step's row has on the router.
    pub ids: Vec<Id>,
    /// Steps that timed out and had not landed when we looked.
    pub overdue: Vec<usize>,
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
            outcomes: vec![Outcome::default(); plan.steps.len()],
            warnings: Vec::new(),
        }
    }

    fn real_id(&self, id: Id) -> Option<Id> {
        if id.is_planned() {
            self.created.get(&id).copied()
        } else {
            Some(id)
        }
    }

    /// The whole plan. The guard is confirmed as soon as nothing more concerns the way in.
    ///
    /// With `needs_guard`, nothing is written if the router refuses the guard.
    pub async fn run(&mut self, lease: &mut Lease, needs_guard: bool) -> Result<()> {
        let steps = &self.plan.steps;
        let covered = self
            .plan
            .revert
            .as_ref()
            .map_or(&[][..], |revert| &revert.steps);
        let last_touch = steps
            .iter()
            .rposition(|step| step.access.impact == Impact::Direct);
        let guarded = covered
            .last()
            .copied()
            .or(last_touch)
            .map_or(0, |last| last + 1);
        if guarded > 0 {
            // A change of the clock before the first guarded step is over before the timer starts.
            let first = covered.first().copied().unwrap_or(0);
            let start = steps[..first]
                .iter()
                .rposition(|step| step.menu.is(MenuTrait::SetsClock))
                .map_or(0, |clock| clock + 1);
            self.steps(lease, 0..start).await?;
            if let Some(revert) = &self.plan.revert {
                lease.arm(revert, needs_guard).await?;
            }
            self.steps(lease, start..guarded).await?;
            lease.confirm(&self.options.cancel).await?;
        }
        self.steps(lease, guarded..steps.len()).await?;
        if last_touch.is_some_and(|last| last >= guarded) {
            lease.confirm(&self.options.cancel).await?;
        }
        Ok(())
    }

    async fn steps(&mut self, lease: &mut Lease, range: Range<usize>) -> Result<()> {
        let mut start = range.start;
        for stage in self.plan.steps[range].chunk_by(|a, b| a.stage == b.stage) {
            self.stage(lease, start..start + stage.len()).await?;
            start += stage.len();
            if stage
                .iter()
                .any(|step| lease.connection.may_be_cut_by(step) || restarts_our_ports(step))
            {
                lease.check_access(&self.options.cancel).await?;
            }
        }
        Ok(())
    }

    async fn stage(&mut self, lease: &mut Lease, stage: Range<usize>) -> Result<()> {
        let steps = &self.plan.steps;
        let mut queue = Queue::new(self.plan, stage.clone());
        let window = lease.client().window();
        // A few full batches keep a router busy; more would only queue up against their timeout.
        let weight = |batch: &Batch| batch.0.len().min(window.div_ceil(3));
        let (mut flying, mut load) = (JoinSet::new(), 0);
        let (mut doubts, mut stop): (Vec<(usize, Doubt)>, Option<Error>) = (Vec::new(), None);
        loop {
            while stop.is_none()
                && doubts.is_empty()
                && load < window
                && let Some(number) = queue.next()
            {
                let batch = &queue.batches[number];
                let ready = self.ready_for(lease, batch, stage.end).await;
                match ready.and_then(|()| batch.request(steps, |id| self.real_id(id))) {
                    Ok(write) => {
                        let client = lease.writer(
                            batch
                                .0
                                .iter()
                                .any(|at| lease.connection.may_be_cut_by(&steps[*at])),
                        );
                        batch
                            .0
                            .iter()
                            .for_each(|at| self.outcomes[*at].state = State::Unknown);
                        load += weight(batch);
                        flying.spawn(async move { (number, client.write(write).await) });
                    }
                    Err(error) => stop = Some(error),
                }
            }
            match flying.join_next().await {
                Some(Ok((number, reply))) => {
                    load -= weight(&queue.batches[number]);
                    match self.take_reply(&queue.batches[number], reply) {
                        Some(doubt) => doubts.push((number, doubt)),
                        None => queue.finish(number),
                    }
                }
                Some(Err(fault)) => {
                    stop = Some(Error::internal(format!(
                        "a write was lost track of: {fault}"
                    )))
                }
                None if doubts.is_empty() => return stop.map_or(Ok(()), Err),
                None => {
                    doubts.sort_by_key(|(number, _)| *number);
                    let (numbers, open): (Vec<usize>, Vec<Doubt>) = doubts.drain(..).unzip();
                    self.settle(lease, open).await?;
                    numbers.into_iter().for_each(|number| queue.finish(number));
                }
            }
        }
    }

    /// Nothing is sent without its undo record on disk, the lock held, and time left on the guard.
    async fn ready_for(
        &mut self,
        lease: &mut Lease,
        batch: &Batch,
        stage_end: usize,
    ) -> Result<()> {
        /// Steps that share one sync.
        const GROUP: usize = 1000;
        if self.options.cancel.is_cancelled() {
            return Err(Error::new(
                Code::Interrupted,
                "the apply was interrupted",
                "Apply again to finish it.",
            ));
        }
        if let (Some(journal), Some(&last)) = (
            &mut self.journal,
            batch.0.last().filter(|last| **last >= self.recorded),
        ) {
            let end = stage_end.min(last + GROUP);
            journal.record(
                (self.recorded..end).filter_map(|at| Some((at, self.changes[at].as_ref()?))),
            )?;
            self.recorded = end;
        }
        lease.keep().await?;
        self.make_way_for(lease, batch).await?;
        batch
            .0
            .iter()
            .try_for_each(|at| lease.connection.expect(&self.plan.steps[*at]))
    }

    fn landed(&mut self, at: usize, id: Option<Id>) {
        self.outcomes[at].state = State::Done;
        if let Some(id) = id {
            self.created.insert(self.plan.steps[at].row.id, id);
            self.journal
                .iter_mut()
                .for_each(|journal| journal.created(at, id));
        }
        (self.options.progress)(Event::Advanced(1));
    }

    pub async fn verify(&mut self, lease: &mut Lease) -> Result<()> {
        let menus = touched(self.plan, |id| self.real_id(id))
            .into_iter()
            .collect::<Vec<_>>();
        let now = match fetch::refresh(lease.client(), self.before, menus.clone()).await {
            Ok(now) => now,
            // One bad reply is no reason to undo an apply that went through.
            Err(error) => {
                lease.regain_after(&error).await?;
                fetch::refresh(lease.client(), self.before, menus).await?
            }
        };
        let (failures, mut warnings) =
            verify::read_back(self.plan, &now.model, |id| self.real_id(id));
        self.warnings.append(&mut warnings);
        failures
            .iter()
            .for_each(|(at, error)| self.outcomes[*at].error = Some(error.clone()));
        Error::all(failures.into_iter().map(|(_, error)| error).take(20))
    }

    /// Ends the walk, and tells the journal which of its steps were never written.
    pub fn finish(mut self) -> Walked {
        let (mut changes, mut unwritten) = (Vec::new(), Vec::new());
        for at in 0..self.recorded {
            let Some(change) = self.changes[at].take() else {
                continue;
            };
            if matches!(self.outcomes[at].state, State::Done | State::Unknown)
                || self.overdue.contains(&at)
            {
                changes.push(UndoRecord {
                    id: self.real_id(change.id).unwrap_or(change.id),
                    ..change
                });
            } else {
                unwritten.push(at);
            }
        }
        changes.append(&mut self.displaced);
        if let Some(journal) = &mut self.journal {
            journal.not_written(&unwritten);
        }
        self.warn_of_replaced();
        Walked {
            ids: self
                .plan
                .steps
                .iter()
                .map(|step| self.real_id(step.row.id).unwrap_or(step.row.id))
                .collect(),
            outcomes: self.outcomes,
            warnings: self.warnings,
            changes,
            overdue: self.overdue.into_iter().collect(),
        }
    }
}

/// A switch such as `vlan-filtering` takes the ports down for a while, so a write sent right after it would be lost.
fn restarts_our_ports(step: &Step) -> bool {
    step.access.impact == Impact::Direct
        && step
            .changed()
            .any(|name| step.menu.field_is(name, Trait::Switch))
}
