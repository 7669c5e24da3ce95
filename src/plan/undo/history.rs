//! Undo records gathered by row, and where each of those rows is now.
//!
//! A *version* is one of the forms that a row had during the apply, its original among them.

use std::borrow::Cow;
use std::sync::Arc;

use foldhash::HashSet;
use indexmap::IndexMap;

use super::record::{Knowledge, UndoRecord};
use crate::base::text::{Name, Text};
use crate::catalog::{Kind, Menu};
use crate::model::{By, Fields, Id, Row, RowIndex, Table, identity};
use crate::plan::Snapshot;
use crate::plan::diff::renames::Renames;
use crate::plan::edit::holds;
use crate::plan::readback::resembles;

/// Everything that one apply did to one row, with references under their original names.
pub(super) struct History<'a> {
    pub records: Vec<&'a UndoRecord>,
    /// `None` for a row that the apply added.
    pub original: Option<Fields>,
    /// What each step made of it; `None` removed it.
    pub later: Vec<Option<Fields>>,
    /// The row as it is now, once [`locate`] has found it.
    pub live: Option<Arc<Row>>,
}

impl History<'_> {
    pub fn versions(&self) -> impl Iterator<Item = &Fields> {
        self.original.iter().chain(self.later.iter().flatten())
    }

    /// The fields of all its versions, some of them several times.
    pub fn field_names(&self) -> impl Iterator<Item = &Name> {
        self.versions().flat_map(Fields::iter).map(|(name, _)| name)
    }

    pub fn original_name(&self) -> Option<&Text> {
        self.original.as_ref()?.get("name")
    }

    pub fn was_removed(&self) -> bool {
        self.later.last().is_some_and(Option::is_none)
    }

    /// The rules that stood behind it before it was first moved or removed.
    pub fn followers(&self) -> Option<&Vec<Row>> {
        self.records
            .iter()
            .find_map(|record| record.followers.as_ref())
    }

    pub fn secrets(&self) -> impl Iterator<Item = &Name> {
        self.records.iter().flat_map(|record| &record.secrets)
    }

    /// The fields that were written and never shown.
    pub fn unseen(&self) -> impl Iterator<Item = &Name> {
        self.records.iter().flat_map(|record| &record.unseen)
    }

    /// What is known of the row that a step wrote says nothing of a lookalike under another id.
    pub fn knowledge(&self) -> Knowledge {
        match (self.records.first(), &self.live) {
            (Some(record), Some(live)) if record.id == live.id => record.knowledge,
            _ => Knowledge::ReadBack,
        }
    }

    /// Whether its secrets are sealed with a key that we do not have.
    pub fn is_locked(&self) -> bool {
        self.records.iter().any(|record| record.is_locked)
    }

    pub fn why_irreversible(&self) -> Option<&str> {
        self.records
            .iter()
            .find_map(|record| record.irreversible.as_deref())
    }

    /// Whether the row under its id may be what the router made of it, although no record has it so.
    fn may_be_respelled_as(&self, menu: &Menu, row: &Fields) -> bool {
        let resembles_row = |version: &Fields| {
            version.iter().all(|(name, text)| {
                holds(menu, row, name, Some(text)) || resembles(menu, row, name, text)
            })
        };
        match self.records.first().map(|record| record.knowledge) {
            _ if self.was_removed() => false,
            Some(Knowledge::JustWritten) => true,
            Some(Knowledge::Unread) => self.later.iter().flatten().any(resembles_row),
            Some(Knowledge::ReadBack) | None => false,
        }
    }

    /// Whether `row` has the key, or for a rule the matchers, of one of its versions.
    fn is_recognised_in(&self, menu: &Menu, row: &Fields) -> bool {
        menu.kind == Kind::Settings
            || self
                .versions()
                .any(|version| identity::of_row(menu, version) == identity::of_row(menu, row))
    }
}

/// By menu, and by the id that a row had during the apply.
pub(super) type Histories<'a> = IndexMap<&'a Name, IndexMap<Id, History<'a>>>;

pub(super) fn histories<'a>(records: &'a [UndoRecord], snapshot: &Snapshot) -> Histories<'a> {
    let mut all = Histories::default();
    let mut original_names = Renames::default();
    for record in records {
        // A menu that neither the router nor the catalog has gets its entry too, so that the undo reports it.
        let rows = all.entry(&record.menu).or_default();
        let Some(menu) = snapshot.menu(&record.menu) else {
            continue;
        };
        let restate = |row: &Fields| with_names(&original_names, menu, row).into_owned();
        let history = rows.entry(record.id).or_insert_with(|| History {
            records: Vec::new(),
            original: record.before.as_ref().map(restate),
            later: Vec::new(),
            live: None,
        });
        history.records.push(record);
        history.later.push(record.after.as_ref().map(restate));
        if let (Some(old), Some(new)) = record.values("name")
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

fn with_names<'a>(renames: &Renames, menu: &Menu, row: &'a Fields) -> Cow<'a, Fields> {
    renames
        .applied(menu, row)
        .map_or(Cow::Borrowed(row), Cow::Owned)
}

/// Finds each row by its id, or by what it looked like: ids do not outlast a restore or a rollback.
pub(super) fn locate(table: &Table, rows: &mut IndexMap<Id, History>, renames: &Renames) {
    let mut search = Search {
        table,
        renames,
        index: RowIndex::default(),
        taken: HashSet::default(),
    };
    let mut lost = Vec::new();
    for (id, history) in rows {
        history.live = search.under_its_id(*id, history);
        if history.live.is_none() {
            lost.push((*id, history));
        }
    }
    // A row that could be an old one put back, or a new one, is the old one: a wrong guess then removes nothing.
    lost.sort_by_cached_key(|(_, history)| history.original.is_none());
    // Rows can share a key, as routes of different distances do, so each first gets one that is wholly like it.
    for likeness in [Likeness::EveryField, Likeness::Identity] {
        for (_, history) in &mut lost {
            if history.live.is_none() {
                history.live = search.lookalike(history, likeness);
            }
        }
    }
    // A row that is there under its id but unrecognisable has been edited, which is a conflict.
    for (id, history) in lost {
        if history.live.is_none() && !history.was_removed() && !search.taken.contains(&id) {
            history.live = search.row(id);
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Likeness {
    EveryField,
    Identity,
}

/// Hands out the live rows of one menu, each at most once, with references under their original names.
struct Search<'a> {
    table: &'a Table,
    renames: &'a Renames,
    index: RowIndex<Id>,
    taken: HashSet<Id>,
}

impl Search<'_> {
    fn row(&self, id: Id) -> Option<Arc<Row>> {
        Some(self.renames.view(self.table.menu(), self.table.get(id)?))
    }

    fn under_its_id(&mut self, id: Id, history: &History) -> Option<Arc<Row>> {
        let row = self.row(id)?;
        if !history.is_recognised_in(self.table.menu(), &row.fields)
            && !history.may_be_respelled_as(self.table.menu(), &row.fields)
        {
            return None;
        }
        self.taken.insert(id);
        Some(row)
    }

    fn lookalike(&mut self, history: &History, likeness: Likeness) -> Option<Arc<Row>> {
        let Self {
            table,
            renames,
            index,
            taken,
        } = self;
        let menu = table.menu();
        // A row that was added with a timeout is dynamic. Any other dynamic row is the router's.
        let may_be_dynamic = history.versions().any(|version| version.expires(menu));
        for version in history.versions() {
            let all_rows = table
                .rows()
                .map(|row| (row.id, with_names(renames, menu, &row.fields)));
            for id in index.find(menu, &By::Identity, version, all_rows) {
                if taken.contains(id)
                    || history
                        .records
                        .iter()
                        .any(|record| record.twins.contains(id))
                {
                    continue;
                }
                let row = renames.view(menu, table.get(*id)?);
                if row.fields.is_true("dynamic") && !may_be_dynamic {
                    continue;
                }
                if likeness == Likeness::Identity
                    || history
                        .versions()
                        .any(|version| is_equal(menu, &row.fields, version))
                {
                    taken.insert(*id);
                    return Some(row);
                }
            }
        }
        None
    }
}

/// Whether two rows agree in all but their secrets.
fn is_equal(menu: &Menu, live: &Fields, version: &Fields) -> bool {
    let mut settings = live.settings(menu).chain(version.settings(menu));
    settings.all(|(name, _)| menu.is_secret(name) || holds(menu, live, name, version.get(name)))
}
