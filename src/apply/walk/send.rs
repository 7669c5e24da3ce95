//! Sends the batches of one round, as many at a time as the router's window allows.

use futures_util::FutureExt;
use tokio::task::JoinSet;

use super::Walk;
use super::batch::{self, Batch};
use super::reply::{self, Doubt};
use super::sequence;
use crate::apply::State;
use crate::apply::lease::{Lease, SETTLING};
use crate::apply::options::interrupted;
use crate::error::{Error, Result};
use crate::lockout::Impact;
use crate::plan::{Stage, StepId};
use crate::router::{Client, Write, Written};

/// The undo records of this many steps share one sync of the journal.
const JOURNAL_GROUP: usize = 1000;

/// The requests that are out.
struct InFlight {
    /// Each ends with the number of its batch, and its reply.
    requests: JoinSet<(usize, Result<Written>)>,
    window: usize,
    load: usize,
}

impl InFlight {
    /// Three full batches keep a router busy. More would only queue up against their timeout.
    fn weight(&self, batch: &Batch) -> usize {
        batch.steps.len().min(self.window.div_ceil(3))
    }

    fn has_room(&self) -> bool {
        self.load < self.window
    }

    fn send(&mut self, number: usize, batch: &Batch, client: Client, write: Write) {
        self.load += self.weight(batch);
        let mut request = async move { (number, client.write(write).await) }.boxed();
        // Tasks start in any order. Begun here, the requests leave in that of their batches.
        if let Some(reply) = (&mut request).now_or_never() {
            request = std::future::ready(reply).boxed();
        }
        self.requests.spawn(request);
    }

    /// The next reply, with the number of its batch; `None` if no request is out.
    async fn next_reply(&mut self, batches: &[Batch]) -> Result<Option<(usize, Result<Written>)>> {
        let Some(joined) = self.requests.join_next().await else {
            return Ok(None);
        };
        let (number, reply) = joined
            .map_err(|cause| Error::internal(format!("a write was lost track of: {cause}")))?;
        self.load -= self.weight(&batches[number]);
        Ok(Some((number, reply)))
    }
}

impl Walk<'_> {
    /// Sends stages that have no other task between them. `is_before_login` if the management path is checked next.
    pub(super) async fn send_stages(
        &mut self,
        lease: &mut Lease,
        stages: &[&Stage],
        is_before_login: bool,
    ) -> Result<()> {
        let plan = self.plan;
        // Over a longer link, the round trip is all the wait that a login needs.
        let spares_tail = is_before_login && lease.client().round_trip() < SETTLING / 2;
        for round in sequence::rounds(plan, stages, lease.client().window(), spares_tail) {
            self.send_round(lease, &round).await?;
        }
        Ok(())
    }

    /// After a doubt or an error nothing more goes out, but the replies to what is out are still awaited.
    async fn send_round(&mut self, lease: &mut Lease, batches: &[Batch]) -> Result<()> {
        let plan = self.plan;
        let steps = batches.iter().flat_map(|batch| &batch.steps);
        let end = StepId(steps.max().map_or(0, |last| last.0 + 1));
        let mut queue = batch::queue(plan, batches);
        let mut in_flight = InFlight {
            requests: JoinSet::new(),
            window: lease.client().window(),
            load: 0,
        };
        let mut doubts: Vec<(usize, Doubt)> = Vec::new();
        let mut result = Ok(());
        loop {
            while result.is_ok()
                && doubts.is_empty()
                && in_flight.has_room()
                && let Some(number) = queue.take()
            {
                let batch = &batches[number];
                if batch.is_aside {
                    lease.client().let_write_lead().await;
                }
                let Some((id, procedure)) = batch.procedure(&plan.steps) else {
                    match self.prepare(lease, batch, end).await {
                        Ok((client, write)) => in_flight.send(number, batch, client, write),
                        Err(error) => result = Err(error),
                    }
                    continue;
                };
                // A procedure runs here and not beside the others, since it needs the lease and the journal.
                result = self.make_ready(lease, batch, end).await;
                if result.is_ok() {
                    self.mark_sent(batch);
                    let reply;
                    (reply, result) = self.carry_out(lease, id, procedure).await;
                    self.note_change(lease, batch);
                    match self.take_reply(batch, reply) {
                        Some(doubt) => doubts.push((number, doubt)),
                        None => queue.finish(number),
                    }
                }
            }
            match in_flight.next_reply(batches).await {
                Ok(Some((number, reply))) => {
                    self.note_change(lease, &batches[number]);
                    match self.take_reply(&batches[number], reply) {
                        Some(doubt) => doubts.push((number, doubt)),
                        None => queue.finish(number),
                    }
                }
                Ok(None) if doubts.is_empty() => return result,
                Ok(None) => {
                    doubts.sort_by_cached_key(|(number, _)| *number);
                    let (numbers, open): (Vec<usize>, Vec<Doubt>) = doubts.drain(..).unzip();
                    self.settle(lease, open).await?;
                    for number in numbers {
                        self.note_change(lease, &batches[number]);
                        queue.finish(number);
                    }
                }
                Err(error) => result = Err(error),
            }
        }
    }

    /// Starts the wait before a login anew, if the batch that has just ended was near the management path.
    fn note_change(&self, lease: &mut Lease, batch: &Batch) {
        let steps = &self.plan.steps;
        if batch
            .steps
            .iter()
            .any(|id| steps[*id].access.impact > Impact::None)
        {
            lease.note_change();
        }
    }

    /// The batch's request, and the client to send it with at once.
    async fn prepare(
        &mut self,
        lease: &mut Lease,
        batch: &Batch,
        end: StepId,
    ) -> Result<(Client, Write)> {
        self.make_ready(lease, batch, end).await?;
        let steps = &self.plan.steps;
        let write = batch.request(steps, |id| self.real_id(id))?;
        let is_risky = batch
            .steps
            .iter()
            .any(|id| lease.connection.may_be_cut_by(&steps[*id]));
        self.mark_sent(batch);
        Ok((lease.writer(is_risky), write))
    }

    /// Nothing is sent without its undo record on disk, the lock held, and time left on the guard.
    ///
    /// The steps before `end` are about to be sent too, so their records may share the journal's sync.
    pub(super) async fn make_ready(
        &mut self,
        lease: &mut Lease,
        batch: &Batch,
        end: StepId,
    ) -> Result<()> {
        if self.options.cancel.is_cancelled() {
            return Err(interrupted());
        }
        if let Some(&last) = batch.steps.iter().max() {
            self.record_through(last, end)?;
        }
        lease.keep().await?;
        self.make_way_for(lease, batch).await?;
        for &id in &batch.steps {
            self.follow_certificate(lease, id).await?;
            lease.connection.expect(&self.plan.steps[id])?;
        }
        Ok(())
    }

    pub(super) fn mark_sent(&mut self, batch: &Batch) {
        for &id in &batch.steps {
            self.outcomes[id].state = State::Unknown;
        }
    }

    /// Makes sure that the journal has the steps up to `last`. Some more of those before `end` go with them.
    fn record_through(&mut self, last: StepId, end: StepId) -> Result<()> {
        if let Some(journal) = &mut self.journal
            && last.0 >= self.recorded
        {
            let end = end.0.min(last.0 + JOURNAL_GROUP);
            journal.record(
                (self.recorded..end)
                    .filter_map(|number| Some((number, self.changes[number].as_ref()?))),
            )?;
            self.recorded = end;
        }
        Ok(())
    }

    pub(super) fn take_reply(&mut self, batch: &Batch, reply: Result<Written>) -> Option<Doubt> {
        let answer = reply::read(batch, &self.plan.steps, reply);
        for (step, new_row) in answer.landed {
            self.landed(step, new_row);
        }
        if let Some(journal) = &mut self.journal {
            journal.write_notes();
        }
        answer.doubt
    }
}
