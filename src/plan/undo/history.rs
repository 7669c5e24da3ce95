//! Undo records gathered by row, and where each of those rows is now.

use std::sync::Arc;

use foldhash::HashSet;
use indexmap::IndexMap;

use super::record::{UndoRecord, by_identity};
use crate::base::text::Name;
use crate::catalog::{Kind, Menu};
use crate::model::{Fields, Id, Row, Table, identity};
use crate::plan::Snapshot;
use crate::plan::diff::renames::Renames;
use crate::plan::edit::holds;

/// Everything that one apply did to one row, with references under their original names.
pub(super) struct History<'a> {
    pub changes: Vec<&'a UndoRecord>,
    pub original: Option<Fields>,
    /// What each step made of it; `None` removed it.
    pub later: Vec<Option<Fields>>,
    pub live: Option<Arc<Row>>,
}

impl History<'_> {
    pub fn versions(&self) -> impl Iterator<Item = &Fields> {
        self.original.iter().chain(self.later.iter().flatten())
    }

    pub fn was_removed(&self) -> bool {
        self.later.last().is_some_and(Option::is_none)
    }

    pub fn followers(&self) -> Option<&Vec<Row>> {
        self.changes
            .iter()
            .find_map(|change| change.followers.as_ref())
    }
}

pub(super) type Histories<'a> = IndexMap<&'a Name, IndexMap<Id, History<'a>>>;

pub(super) fn histories<'a>(changes: &'a [UndoRecord], snapshot: &Snapshot) -> Histories<'a> {
    let (mut all, mut original_names) = (Histories::default(), Renames::default());
    for change in changes {
        let Some(menu) = snapshot.menu(&change.menu) else {
            continue;
        };
        let restate = |fields: &Option<Fields>| {
            fields.as_ref().map(|fields| {
                original_names
                    .applied(menu, fields)
                    .unwrap_or_else(|| fields.clone())
            })
        };
        let history = all
            .entry(&change.menu)
            .or_default()
            .entry(change.id)
            .or_insert_with(|| History {
                changes: Vec::new(),
                original: restate(&change.before),
                later: Vec::new(),
                live: None,
            });
        history.changes.push(change);
        history.later.push(restate(&change.after));
        if let [Some(old), Some(new)] =
            [&change.before, &change.after].map(|row| row.as_ref().and_then(|row| row.get("name")))
            && old != new
        {
            let first = original_names
                .forget(menu, old)
                .unwrap_or_else(|| old.clone());
            original_names.insert(menu, new, &first);
        }
    }
    all
}

/// Finds each row by its id, or by what it looked like: ids do not outlast a restore or a rollback.
pub(super) fn locate(table: &Table, rows: &mut IndexMap<Id, History>, renames: &Renames) {
    let menu = table.menu();
    let view = |id: Id| table.get(id).map(|row| renames.view(menu, row));
    let mut taken: HashSet<Id> = HashSet::default();
    for (id, history) in rows.iter_mut() {
        let is_familiar = |row: &Arc<Row>| {
            menu.kind == Kind::Settings
                || history.versions().any(|version| {
                    identity::of_row(menu, version) == identity::of_row(menu, &row.fields)
                })
        };
        history.live = view(*id).filter(is_familiar);
        taken.extend(history.live.as_ref().map(|row| row.id));
    }
    let mut lost: Vec<_> = rows
        .iter_mut()
        .filter(|(_, history)| history.live.is_none())
        .collect();
    if lost.is_empty() {
        return;
    }
    let index = by_identity(menu, table.rows().map(|row| renames.view(menu, row)));
    // A row that could be an old one put back, or a new one, is the old one: a wrong guess then removes nothing.
    lost.sort_by_key(|(_, history)| history.original.is_none());
    // Rows can share a key, as routes of different distances do, so each first gets one that is wholly like it.
    for must_be_equal in [true, false] {
        for (_, history) in lost
            .iter_mut()
            .filter(|(_, history)| history.live.is_none())
        {
            let is_twin = |id: &Id| {
                history
                    .changes
                    .iter()
                    .any(|change| change.twins.contains(id))
            };
            let fits = |row: &Arc<Row>| {
                (!row.fields.is_true("dynamic")
                    || history.versions().any(|version| version.expires(menu)))
                    && (!must_be_equal
                        || history
                            .versions()
                            .any(|version| is_equal(menu, &row.fields, version)))
            };
            let lookalikes = history
                .versions()
                .filter_map(|version| index.get(&identity::of_row(menu, version)))
                .flatten();
            let found = lookalikes
                .filter(|id| !taken.contains(id) && !is_twin(id))
                .copied()
                .filter_map(view)
                .find(fits);
            taken.extend(found.as_ref().map(|row| row.id));
            history.live = found;
        }
    }
    // A row that is there under its id but unrecognisable has been edited, which is a conflict.
    for (id, history) in lost
        .into_iter()
        .filter(|(id, history)| history.live.is_none() && !taken.contains(id))
    {
        history.live = view(*id).filter(|_| !history.was_removed());
    }
}

fn is_equal(menu: &Menu, live: &Fields, version: &Fields) -> bool {
    let names = live
        .settings(menu)
        .chain(version.settings(menu))
        .map(|(name, _)| name);
    names
        .filter(|name| !menu.is_secret(name))
        .all(|name| holds(menu, live, name, version.get(name)))
}
