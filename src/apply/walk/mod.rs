//! Sends the steps, stage by stage. No write is sent twice: a doubt is settled by reading.

mod batch;
mod queue;
mod settle;

use std::collections::BTreeSet;
use std::ops::Range;

use foldhash::HashMap;
use tokio::task::JoinSet;

use batch::Batch;
use queue::Queue;
use settle::Doubt;

use super::hold::Hold;
use super::journal::Journal;
use super::verify::{self, touched};
use super::{Event, Options, Outcome, State};
use crate::catalog::MenuTrait;
use crate::error::{Caveat, Code, Error, Result, Warning};
use crate::model::Id;
use crate::model::access::Concern;
use crate::plan::{Change, Plan, Snapshot};
use crate::survey;

pub(super) struct Walk<'a> {
    plan: &'a Plan,
    before: &'a Snapshot,
    /// `None` while undoing, which the journal already describes.
    journal: Option<&'a mut Journal>,
    options: &'a Options,
    changes: Vec<Option<Change>>,
    /// Steps below this are in the journal.
    recorded: usize,
    /// The id that the router gave each new row.
    created: HashMap<Id, Id>,
    /// Steps that timed out and had not landed when we looked. A stalled router may yet get to them.
    overdue: BTreeSet<usize>,
    pub outcomes: Vec<Outcome>,
    pub warnings: Vec<Warning>,
}

impl<'a> Walk<'a> {
    pub fn new(plan: &'a Plan, before: &'a Snapshot, journal: Option<&'a mut Journal>, options: &'a Options) -> Self {
        let changes = if journal.is_some() { Change::of_plan(plan, &before.model) } else { Vec::new() };
        Self {
            plan,
            before,
            journal,
            options,
            changes,
            recorded: 0,
            created: HashMap::default(),
            overdue: BTreeSet::new(),
            outcomes: vec![Outcome::default(); plan.steps.len()],
            warnings: Vec::new(),
        }
    }

    pub fn real_id(&self, id: Id) -> Option<Id> {
        if id.is_planned() { self.created.get(&id).copied() } else { Some(id) }
    }

    /// The whole plan. The guard is confirmed as soon as nothing more concerns the way in.
    pub async fn run(&mut self, hold: &mut Hold) -> Result<()> {
        let steps = &self.plan.steps;
        let last_touch = steps.iter().rposition(|step| step.concern == Concern::Touches);
        let last_guarded = hold.revert.as_ref().and_then(|revert| revert.steps.last().copied());
        let guarded = last_guarded.or(last_touch).map_or(0, |last| last + 1);
        if guarded > 0 {
            // A change of the clock before the first guarded step is over before the timer starts.
            let first = hold.revert.as_ref().and_then(|revert| revert.steps.first().copied()).unwrap_or(0);
            let start =
                steps[..first].iter().rposition(|step| step.menu.is(MenuTrait::SetsClock)).map_or(0, |clock| clock + 1);
            self.steps(hold, 0..start).await?;
            hold.arm(steps.iter().any(|step| step.risk.is_some())).await?;
            self.steps(hold, start..guarded).await?;
            hold.confirm().await?;
        }
        self.steps(hold, guarded..steps.len()).await?;
        if last_touch.is_some_and(|last| last >= guarded) {
            hold.confirm().await?;
        }
        self.verify(hold).await
    }

    pub async fn steps(&mut self, hold: &mut Hold, range: Range<usize>) -> Result<()> {
        let mut start = range.start;
        for stage in self.plan.steps[range].chunk_by(|a, b| a.stage == b.stage) {
            self.stage(hold, start..start + stage.len()).await?;
            start += stage.len();
            if stage.iter().any(|step| hold.may_be_cut_by(step)) {
                hold.check_access().await?;
            }
        }
        Ok(())
    }

    async fn stage(&mut self, hold: &mut Hold, stage: Range<usize>) -> Result<()> {
        let steps = &self.plan.steps;
        let mut queue = Queue::new(self.plan, stage.clone());
        let window = hold.client.window();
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
                let ready = self.ready_for(hold, batch, stage.end).await;
                match ready.and_then(|()| batch.request(steps, |id| self.real_id(id))) {
                    Ok(write) => {
                        let client = hold.writer(batch.0.iter().any(|at| hold.may_be_cut_by(&steps[*at])));
                        batch.0.iter().for_each(|at| self.outcomes[*at].state = State::Unknown);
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
                Some(Err(fault)) => stop = Some(Error::internal(format!("a write was lost track of: {fault}"))),
                None if doubts.is_empty() => return stop.map_or(Ok(()), Err),
                None => {
                    doubts.sort_by_key(|(number, _)| *number);
                    let (numbers, open): (Vec<usize>, Vec<Doubt>) = doubts.drain(..).unzip();
                    self.settle(hold, open).await?;
                    numbers.into_iter().for_each(|number| queue.finish(number));
                }
            }
        }
    }

    /// Nothing is sent without its undo record on disk, the lock held, and time left on the guard.
    async fn ready_for(&mut self, hold: &mut Hold, batch: &Batch, stage_end: usize) -> Result<()> {
        /// Steps that share one sync.
        const GROUP: usize = 1000;
        if self.options.cancel.is_cancelled() {
            return Err(Error::new(Code::Interrupted, "the apply was interrupted", "Apply again to finish it."));
        }
        if let (Some(journal), Some(&last)) = (&mut self.journal, batch.0.last().filter(|last| **last >= self.recorded))
        {
            let end = stage_end.min(last + GROUP);
            journal.record((self.recorded..end).filter_map(|at| Some((at, self.changes[at].as_ref()?))))?;
            self.recorded = end;
        }
        hold.keep().await?;
        batch.0.iter().try_for_each(|at| hold.expect(&self.plan.steps[*at]))
    }

    fn landed(&mut self, at: usize, id: Option<Id>) {
        self.outcomes[at].state = State::Done;
        if let Some(id) = id {
            self.created.insert(self.plan.steps[at].id, id);
            self.journal.iter_mut().for_each(|journal| journal.created(at, id));
        }
        (self.options.progress)(Event::Advanced(1));
    }

    async fn verify(&mut self, hold: &mut Hold) -> Result<()> {
        let menus = touched(self.plan, |id| self.real_id(id)).into_iter().collect::<Vec<_>>();
        let now = match survey::refresh(&hold.client, self.before, menus.clone()).await {
            Ok(now) => now,
            // One bad reply is no reason to undo an apply that went through.
            Err(error) => {
                hold.regain_after(&error).await?;
                survey::refresh(&hold.client, self.before, menus).await?
            }
        };
        let (failures, mut warnings) = verify::read_back(self.plan, &now.model, |id| self.real_id(id));
        self.warnings.append(&mut warnings);
        failures.iter().for_each(|(at, error)| self.outcomes[*at].error = Some(error.clone()));
        Error::all(failures.into_iter().map(|(_, error)| error).take(20))
    }

    /// The undo records of the steps that landed or may have. The journal is told of the others.
    pub fn written(&mut self) -> Vec<Change> {
        let may_have_landed = |at: &usize| matches!(self.outcomes[*at].state, State::Done | State::Unknown);
        let (written, mut unwritten): (Vec<usize>, Vec<usize>) =
            (0..self.recorded).filter(|at| self.changes[*at].is_some()).partition(may_have_landed);
        unwritten.retain(|at| !self.overdue.contains(at));
        if let Some(step) = self.overdue.first().map(|at| &self.plan.steps[*at]) {
            let message =
                format!("{} got no reply and was not on the router, but may still be carried out", step.title());
            let hint = "Plan again in a minute. If it has landed by then, `rollback` takes it back.";
            self.warnings.push(Warning::new(Caveat::MayStillLand, message, hint));
        }
        self.journal.iter_mut().for_each(|journal| journal.not_written(&unwritten));
        let changes: Vec<Change> = written.into_iter().filter_map(|at| self.changes[at].take()).collect();
        changes
            .into_iter()
            .map(|change| Change { id: self.real_id(change.id).unwrap_or(change.id), ..change })
            .collect()
    }
}
