//! Sends the steps, stage by stage. No write is sent twice: a doubt is settled by reading.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};
use std::ops::Range;

use foldhash::{HashMap, HashSet};
use tokio::task::JoinSet;

use super::batch::{self, Batch};
use super::hold::Hold;
use super::journal::Journal;
use super::verify::{self, Landing};
use super::{Event, Options, Outcome, State, touched};
use crate::catalog::MenuTrait;
use crate::error::{Category, Code, Error, Origin, Result, Warning};
use crate::model::Id;
use crate::model::access::Concern;
use crate::plan::{Change, Plan, Snapshot, Verb};
use crate::router::Written;
use crate::survey;
use crate::text::{Name, Text};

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
    pub outcomes: Vec<Outcome>,
    pub warnings: Vec<Warning>,
}

/// Steps whose request failed. Any of them may have landed all the same.
struct Doubt {
    steps: Vec<usize>,
    error: Error,
}

/// The batches of one stage, and which of them may go.
struct Queue {
    batches: Vec<Batch>,
    waiting: Vec<usize>,
    followers: Vec<Vec<usize>>,
    ready: BinaryHeap<Reverse<usize>>,
}

impl Queue {
    fn new(plan: &Plan, stage: Range<usize>) -> Self {
        let batches = batch::divide(plan, stage);
        let batch_of: HashMap<usize, usize> = batches
            .iter()
            .enumerate()
            .flat_map(|(number, batch)| batch.0.iter().map(move |at| (*at, number)))
            .collect();
        let (mut waiting, mut followers) = (vec![0; batches.len()], vec![Vec::new(); batches.len()]);
        for (number, batch) in batches.iter().enumerate() {
            let earlier = batch
                .0
                .iter()
                .flat_map(|at| &plan.steps[*at].depends_on)
                .filter_map(|first| batch_of.get(first).copied());
            for first in earlier
                .chain(number.checked_sub(1).filter(|_| plan.is_chained))
                .filter(|first| *first != number)
                .collect::<BTreeSet<_>>()
            {
                waiting[number] += 1;
                followers[first].push(number);
            }
        }
        let ready = (0..batches.len()).filter(|number| waiting[*number] == 0).map(Reverse).collect();
        Self { batches, waiting, followers, ready }
    }

    fn finish(&mut self, number: usize) {
        for &next in &self.followers[number] {
            self.waiting[next] -= 1;
            if self.waiting[next] == 0 {
                self.ready.push(Reverse(next));
            }
        }
    }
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
        let guarded =
            last_guarded.or(last_touch).map_or(0, |last| steps.partition_point(|step| step.stage <= steps[last].stage));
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
            if stage
                .iter()
                .any(|step| step.risk.is_some() || step.concern == Concern::Touches && hold.expects_readdress())
            {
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
                && let Some(Reverse(number)) = queue.ready.pop()
            {
                let batch = &queue.batches[number];
                let ready = self.ready_for(hold, batch, stage.end).await;
                match ready.and_then(|()| batch.request(steps, |id| self.real_id(id))) {
                    Ok(write) => {
                        let client = hold.writer(batch.0.iter().any(|at| {
                            steps[*at].risk.is_some()
                                || steps[*at].concern == Concern::Touches && hold.expects_readdress()
                        }));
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
        hold.keep().await
    }

    fn landed(&mut self, at: usize, id: Option<Id>) {
        self.outcomes[at].state = State::Done;
        if let Some(id) = id {
            self.created.insert(self.plan.steps[at].id, id);
            self.journal.iter_mut().for_each(|journal| journal.created(at, id));
        }
        (self.options.progress)(Event::Advanced(1));
    }

    fn take_reply(&mut self, batch: &Batch, reply: Result<Written>) -> Option<Doubt> {
        let steps = &self.plan.steps;
        let written = match reply {
            Ok(written) => written,
            Err(error) => return Some(Doubt { steps: batch.0.clone(), error }),
        };
        if batch.0.iter().any(|at| steps[*at].verb != Verb::Create) {
            batch.0.iter().for_each(|at| self.landed(*at, None));
            return None;
        }
        let mut lines = written
            .output
            .as_bytes()
            .split(|byte| matches!(byte, b'\r' | b'\n'))
            .filter(|line| !line.is_empty())
            .peekable();
        let ids: Vec<Id> = if batch.is_script(steps) {
            std::iter::from_fn(|| Id::parse(lines.next_if(|line| Id::parse(line).is_some())?)).collect()
        } else {
            written.id.into_iter().collect()
        };
        batch.0.iter().zip(&ids).for_each(|(at, id)| self.landed(*at, Some(*id)));
        let rest = batch.0.get(ids.len()..).filter(|rest| !rest.is_empty())?;
        let words = Text::from(lines.collect::<Vec<_>>().join(&b' '));
        let error = if words.is_empty() || !batch.is_script(steps) {
            Error::new(
                Code::ResponseParseError,
                "the router did not say what it added",
                "Plan again to see what is there.",
            )
            .outcome_unknown()
        } else {
            // A script's refusal comes with status 200, but is the same refusal.
            let code = Code::Other(
                if words.lossy().contains("not enough permissions") {
                    Category::RouterAuthFailed
                } else {
                    Category::RouterError
                },
                "HTTP_400".into(),
            );
            let error = Error::new(code, format!("the router refused: {words}"), "Correct the row, and apply again.")
                .with("detail", words.to_string());
            error.from_origin(Origin::Http { status: 400, body: None })
        };
        Some(Doubt { steps: rest.to_vec(), error })
    }

    /// Reads the menus in doubt. If everything landed the walk goes on; what did not is never sent again.
    async fn settle(&mut self, hold: &mut Hold, doubts: Vec<Doubt>) -> Result<()> {
        let steps = &self.plan.steps;
        let menus: BTreeSet<&Name> =
            doubts.iter().flat_map(|doubt| &doubt.steps).map(|at| &steps[*at].menu.path).collect();
        let is_lost = |doubt: &&Doubt| {
            doubt.error.status().is_none_or(|status| status == 401) || doubt.error.is_outcome_unknown()
        };
        let access =
            match doubts.iter().filter(is_lost).max_by_key(|doubt| doubt.error.category() == Category::RouterTimeout) {
                Some(doubt) => hold.regain_after(&doubt.error).await,
                None => Ok(()),
            };
        let now = match access {
            Ok(()) => survey::refresh(
                &hold.client.past_breaker(),
                self.before,
                menus.into_iter().map(|path| (path.clone(), None)).collect(),
            )
            .await
            .ok(),
            Err(_) => None,
        };
        let mut taken: HashSet<(&Name, Id)> =
            steps.iter().filter_map(|step| Some((&step.menu.path, *self.created.get(&step.id)?))).collect();
        let mut failure = None;
        for Doubt { steps: members, error } in doubts {
            let companions: HashSet<Id> = members.iter().map(|at| steps[*at].id).collect();
            let mut is_first = true;
            for at in members {
                let step = &steps[at];
                let tables = now
                    .as_ref()
                    .and_then(|now| now.model.table(&step.menu.path))
                    .zip(self.before.model.table(&step.menu.path));
                let is_new = |id: Id| {
                    tables.is_some_and(|(_, before)| before.get(id).is_none())
                        && !taken.contains(&(&step.menu.path, id))
                };
                let state = match tables.map_or(Landing::Unknown, |(now, _)| {
                    verify::landing(step, now, |id| self.real_id(id), is_new, &companions)
                }) {
                    Landing::Landed(id) => {
                        taken.extend(id.map(|id| (&step.menu.path, id)));
                        self.landed(at, id);
                        continue;
                    }
                    Landing::Partly => State::Unknown,
                    Landing::Unknown if error.is_outcome_unknown() => State::Unknown,
                    Landing::Unknown | Landing::Absent if is_first => State::Failed,
                    Landing::Unknown | Landing::Absent => State::Skipped,
                };
                let error =
                    (std::mem::take(&mut is_first) || state == State::Unknown).then(|| self.blame(at, &error, state));
                failure = failure.or_else(|| error.clone());
                self.outcomes[at] = Outcome { state, error };
            }
            if is_first {
                let mut error = error;
                companions
                    .iter()
                    .filter_map(|id| steps.iter().find(|step| step.id == *id))
                    .take(1)
                    .for_each(|step| step.scrub(&mut error));
                self.warnings.push(Warning::new(
                    "REPLY_LOST",
                    format!("a write landed although its reply said otherwise: {error}"),
                    "",
                ));
            }
        }
        match failure {
            _ if hold.guard_has_fired() => Err(hold.access_lost()),
            Some(error) => Err(error),
            None => Ok(()),
        }
    }

    /// The error of a request, as the failure of one of its steps.
    fn blame(&self, at: usize, error: &Error, state: State) -> Error {
        let step = &self.plan.steps[at];
        let mut error =
            if state == State::Unknown { error.clone().outcome_unknown() } else { error.clone().outcome_known() };
        step.scrub(&mut error);
        error.message = format!("{}: {}", step.title(), error.message);
        error.at(&step.source).with("step", at)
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
        let (written, unwritten): (Vec<usize>, Vec<usize>) =
            (0..self.recorded).filter(|at| self.changes[*at].is_some()).partition(may_have_landed);
        self.journal.iter_mut().for_each(|journal| journal.not_written(&unwritten));
        let changes: Vec<Change> = written.into_iter().filter_map(|at| self.changes[at].take()).collect();
        changes
            .into_iter()
            .map(|change| Change { id: self.real_id(change.id).unwrap_or(change.id), ..change })
            .collect()
    }
}
