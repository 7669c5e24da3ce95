//! Removes the dynamic entries that are in a batch's way, just before it is sent.

use futures_util::future::join_all;

use super::Walk;
use super::batch::Batch;
use crate::apply::State;
use crate::apply::lease::Lease;
use crate::base::words::count;
use crate::catalog::Menu;
use crate::error::{Result, Warning, WarningCode};
use crate::model::Row;
use crate::plan::UndoRecord;
use crate::router::Write;

/// The undo record of a dynamic entry, which is as secret as the row that takes its place.
fn displacement(menu: &Menu, entry: &Row, successor: &UndoRecord) -> UndoRecord {
    let mut fields = entry.fields.clone();
    fields.retain(|name, _| menu.field(name).is_some());
    UndoRecord {
        id: entry.id,
        before: Some(fields),
        after: None,
        twins: Vec::new(),
        ..successor.clone()
    }
}

impl Walk<'_> {
    pub(super) async fn make_way_for(&mut self, lease: &Lease, batch: &Batch) -> Result<()> {
        let mut removals = Vec::new();
        let mut records = Vec::new();
        for &id in &batch.steps {
            let Some(entry) = self.in_the_way.remove(&id) else {
                continue;
            };
            let menu = &self.plan.steps[id].menu;
            removals.push(Write::remove(menu.path.clone(), &[entry.id]));
            self.replacing.push(id);
            // An entry without a timeout belongs to something else, such as a lease, and could only come back static.
            if entry.fields.expires(menu)
                && let Some(Some(successor)) = self.changes.get(id.0)
            {
                // These records are numbered behind those of the steps.
                records.push((
                    self.plan.steps.len() + id.0,
                    displacement(menu, &entry, successor),
                ));
            }
        }
        if !records.is_empty()
            && let Some(journal) = &mut self.journal
        {
            journal.record(records.iter().map(|(number, record)| (*number, record)))?;
        }
        self.displaced
            .extend(records.into_iter().map(|(_, record)| record));
        // An entry may have expired by now. If one is still there, the step itself is refused and says so.
        let client = lease.writer(false).past_breaker();
        join_all(removals.into_iter().map(|removal| client.write(removal))).await;
        Ok(())
    }

    pub(super) fn warn_of_replaced(&mut self) {
        self.replacing
            .retain(|id| self.outcomes[*id].state == State::Done);
        let Some(&first) = self.replacing.first() else {
            return;
        };
        let step = &self.plan.steps[first];
        let mut message = format!("a dynamic entry gave way to {}", step.title());
        if self.replacing.len() > 1 {
            message += &format!(
                ", and others to {}",
                count(self.replacing.len() - 1, "more row")
            );
        }
        let hint = "A list holds an address only once. The static entry has no timeout.";
        self.warnings
            .push(Warning::new(WarningCode::DynamicReplaced, message, hint).at(step.source()));
    }
}
