//! Reads the written rows back, in as few round trips of their own as can be.
//!
//! Menus that are finished are read during the confirmation, which has to wait anyway. Of the others it tries a `glance`
//! first, where that saves time.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use foldhash::HashMap;
use futures_util::future::try_join_all;

use super::glance::{EarlyRead, Glance, with_neighbours};
use super::{Walk, sequence};
use crate::apply::lease::Lease;
use crate::apply::lease::rows::ADDRESS_LISTS;
use crate::apply::read_back::{ReadBack, read_back};
use crate::apply::verify::touched;
use crate::apply::{Planned, State};
use crate::base::text::Name;
use crate::catalog::Kind;
use crate::error::{Error, Result};
use crate::model::{By, Id, Model, RowIndex, Table};
use crate::plan::{Snapshot, Stage, Step, StepId};
use crate::router::{Client, fetch};

/// Menus, each with the rows that were written there.
type Menus = BTreeMap<Name, Option<Vec<Id>>>;

/// This many rows are read in about the time of a round trip.
const MOST_ROWS_EARLY: usize = 600;

/// Over a shorter link, a read that overtakes its write costs more than the round trip that it might have saved.
const SHORTEST_TRIP_TO_SAVE: Duration = Duration::from_millis(10);

/// A shorter table of rules is read whole.
const LONG_TABLE: usize = 200;

impl<'a> Walk<'a> {
    fn written_menus(&self) -> Menus {
        let mut menus = touched(self.plan, |id| self.real_id(id));
        for early in &self.read_early {
            menus.retain(|path, _| !early.menus.contains(path));
        }
        menus
    }

    /// A row that may have expired passes without being seen, which in a glance would prove nothing.
    fn has_expiring_rows(&self) -> bool {
        self.plan.steps.iter().any(Step::row_expires)
    }

    /// A read of the menus that no further step writes to.
    pub(super) fn read_finished_menus(
        &self,
        lease: &Lease,
    ) -> impl Future<Output = Option<EarlyRead>> + use<'a> {
        let mut menus = self.written_menus();
        for (step, outcome) in self.plan.steps.iter().zip(&self.outcomes) {
            if step.writes() && outcome.state != State::Done {
                menus.remove(&step.menu.path);
            }
        }
        self.early_read(lease, menus, None)
    }

    /// A glance to follow `stages`, which are the last, if they take one round trip and the link is long.
    pub(super) fn read_behind(
        &self,
        lease: &Lease,
        stages: &[&Stage],
    ) -> impl Future<Output = Option<EarlyRead>> + use<'a> {
        let trip = lease.client().round_trip();
        let is_worth_it = trip >= SHORTEST_TRIP_TO_SAVE
            && sequence::is_one_trip(self.plan, stages, lease.client().window())
            && !self.has_expiring_rows();
        let mut menus = Menus::new();
        if is_worth_it {
            // The ids of new rows are not known yet, so each menu is read whole.
            menus.extend(self.written_menus().into_keys().map(|path| (path, None)));
        }
        self.early_read(lease, menus, Some(trip / 10))
    }

    /// Reads nothing of menus that are large, nor during an undo. With `glance_after`, it lets writes get ahead first.
    fn early_read(
        &self,
        lease: &Lease,
        menus: Menus,
        glance_after: Option<Duration>,
    ) -> impl Future<Output = Option<EarlyRead>> + use<'a> {
        let tables = self.plan.after.iter().flat_map(Model::tables);
        let read = tables.filter(|table| menus.contains_key(&table.menu().path));
        let is_due = self.journal.is_some()
            && !menus.is_empty()
            && read.map(Table::len).sum::<usize>() <= MOST_ROWS_EARLY;
        let client = lease.writer(true).past_breaker().single_attempt();
        let before = self.before;
        async move {
            if !is_due {
                return None;
            }
            if let Some(lead) = glance_after {
                tokio::time::sleep(lead).await;
            }
            let paths = menus.keys().cloned().collect();
            let router = fetch::refresh(&client, before, menus.into_iter().collect()).await;
            Some(EarlyRead {
                router: router.ok()?,
                menus: paths,
                is_glance: glance_after.is_some(),
            })
        }
    }

    /// A glance at a long table, if the rules that were written and their neighbours are few.
    fn few_rules(&self, path: &Name, written: &[Id]) -> Option<Glance> {
        let planned = self.plan.after.as_ref()?.table(path)?;
        if planned.menu().kind != Kind::Ordered || planned.len() < LONG_TABLE {
            return None;
        }
        let written: BTreeSet<Id> = written.iter().copied().collect();
        let is_written = |id| self.real_id(id).is_some_and(|id| written.contains(&id));
        let around = with_neighbours(planned, is_written).into_iter();
        let mut neighbours: Vec<Id> = around.filter_map(|id| self.real_id(id)).collect();
        neighbours.retain(|id| !written.contains(id));
        neighbours.sort_unstable();
        let most = fetch::MOST_IDS_IN_A_QUERY.min(planned.len() / 4);
        (written.len() + neighbours.len() <= most).then(|| Glance::Rules {
            written: Vec::from_iter(written),
            neighbours,
        })
    }

    /// The `written` rows that were removed, if a count can show that they are gone, and the count that does.
    fn countable(&self, path: &Name, written: &[Id]) -> Option<(Vec<Id>, usize)> {
        let before = self.before.model.table(path)?;
        let planned = self.plan.after.as_ref()?.table(path)?;
        let is_removed = |id: &Id| before.get(*id).is_some() && planned.get(*id).is_none();
        let removed: Vec<Id> = written.iter().copied().filter(is_removed).collect();
        let is_countable = !removed.is_empty()
            && fetch::is_read_by_id(before, written.len())
            && self.before.model.has_only_static_rows(path)
            && !self.has_expiring_rows();
        let lock_rows = usize::from(path == ADDRESS_LISTS);
        is_countable.then_some((removed, planned.len() + lock_rows))
    }

    /// The router with the written menus as they are now, and whether some were only glanced at.
    async fn read_written(&self, client: &Client, may_glance: bool) -> Result<(Snapshot, bool)> {
        let mut menus = Vec::new();
        let mut glances = Vec::new();
        for (path, written) in self.written_menus() {
            let mut written = written.unwrap_or_default();
            if may_glance && let Some(glance) = self.few_rules(&path, &written) {
                glances.push((path, glance));
                continue;
            }
            if may_glance && let Some((removed, rows)) = self.countable(&path, &written) {
                written.retain(|id| !removed.contains(id));
                glances.push((path.clone(), Glance::Count { removed, rows }));
            }
            menus.push((path, Some(written)));
        }
        let planned = self.plan.after.as_ref().unwrap_or(&self.before.model);
        let looks = glances.iter().map(|(path, it)| it.take(client, path));
        let (mut now, seen) = tokio::try_join!(
            fetch::refresh_expecting(client, self.before, menus, planned),
            try_join_all(looks.collect::<Vec<_>>())
        )?;
        for ((path, _), seen) in glances.iter().zip(seen) {
            seen.put_into(&mut now, path);
        }
        for early in &self.read_early {
            for path in &early.menus {
                now.model.take_table_of(&early.router.model, path);
            }
        }
        let has_glanced = !glances.is_empty() || self.read_early.iter().any(|it| it.is_glance);
        Ok((now, has_glanced))
    }

    /// The router with the written menus as they are now, and what they show of the steps.
    async fn hold_against_router(
        &mut self,
        lease: &mut Lease,
        planned: &Planned,
    ) -> Result<(Snapshot, ReadBack)> {
        let mut may_glance = true;
        loop {
            let (now, has_glanced) = match self.read_written(lease.client(), may_glance).await {
                Ok(read) => read,
                // One bad reply is no reason to undo an apply that went through.
                Err(error) => {
                    lease.regain_after(&error).await?;
                    self.read_written(lease.client(), false).await?
                }
            };
            let found = read_back(self.plan, planned, &now, |id| self.real_id(id));
            if !has_glanced || found.is_as_planned() {
                return Ok((now, found));
            }
            self.read_early.retain(|early| !early.is_glance);
            may_glance = false;
        }
    }

    /// Reads the written rows back, and fails if any is not as planned.
    pub async fn verify(&mut self, lease: &mut Lease, planned: &Planned) -> Result<()> {
        let (now, mut found) = self.hold_against_router(lease, planned).await?;
        self.strays = found.strays;
        self.record_as_shown(&found.differences, &now)?;
        self.warnings.append(&mut found.warnings);
        if found.failures.is_empty() {
            self.warnings.extend(self.new_pin.take());
        }
        for (step, error) in &found.failures {
            self.outcomes[*step].error = Some(error.clone());
        }
        Error::all(found.failures.into_iter().map(|(_, error)| error).take(20))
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
}
