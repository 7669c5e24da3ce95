//! The router as data: all that outlives a restart, and the configuration alone.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Device;
use super::outside::Outside;
use super::paths::{ACTIVE_USERS, JOBS, LOG, SERVICES};
use crate::base::text::{Name, Text};
use crate::catalog::{INTERFACES, Kind, is_status};
use crate::model::{Id, Model, Row, Table};

/// The rows of each menu, with no ids. They are sorted, except where their order means something.
pub type Dump = BTreeMap<Name, Vec<BTreeMap<Name, Text>>>;

#[derive(Serialize, Deserialize)]
pub struct Saved {
    tables: BTreeMap<Name, Vec<Arc<Row>>>,
    last_ids: BTreeMap<Name, u64>,
    timeouts: Vec<(Name, Id, Duration)>,
    /// In milliseconds since 1970: the real time, and the router's.
    saved_at: i64,
    clock: i64,
    #[serde(default)]
    outside: Outside,
}

impl Device {
    pub fn save(&self) -> Saved {
        let mut tables = BTreeMap::new();
        for table in self.model.tables() {
            let path = &table.menu().path;
            if [ACTIVE_USERS, JOBS, LOG].contains(&path.as_str()) {
                continue;
            }
            // An open connection is a row of `/ip/service` too.
            let lasting = table
                .rows()
                .filter(|row| path != SERVICES || !row.fields.has("remote"));
            tables.insert(path.clone(), lasting.cloned().collect());
        }
        Saved {
            tables,
            last_ids: self.last_ids.clone(),
            timeouts: self.clock.timeouts().collect(),
            saved_at: Timestamp::now().as_millisecond(),
            clock: self.clock.now().as_millisecond(),
            outside: self.live.outside.clone(),
        }
    }

    /// Time has gone on meanwhile: rows have expired, and an overdue scheduler entry runs once.
    pub(super) fn restore(&mut self, saved: Saved) {
        for (path, rows) in saved.tables {
            if let Some(menu) = self.definition(&path) {
                self.model
                    .insert(Table::new(menu, rows.into_iter().map(Arc::unwrap_or_clone)));
            }
        }
        self.last_ids = saved.last_ids;
        self.live.outside = saved.outside;
        let away = Timestamp::now()
            .as_millisecond()
            .saturating_sub(saved.saved_at)
            .max(0);
        self.clock.booted = Timestamp::from_millisecond(saved.clock.saturating_add(away))
            .unwrap_or(self.clock.booted);
        for (path, id, left) in saved.timeouts {
            self.clock.expire(
                &path,
                id,
                Some(left.saturating_sub(Duration::from_millis(away.unsigned_abs()))),
            );
        }
    }

    /// A router with the same rows, that nobody has connected to yet.
    pub fn copy(&self) -> Self {
        let mut copy = Self {
            counters: Default::default(),
            faults: Default::default(),
            ..self.clone()
        };
        for path in [SERVICES, ACTIVE_USERS] {
            for row in self.rows(path) {
                if row.fields.has("remote") || row.fields.has("via") {
                    copy.delete(path, row.id);
                }
            }
        }
        copy.take_new_system_id();
        copy
    }

    /// Leaves out the router's own rows, state, and values that equal their defaults.
    pub fn dump(&self) -> Dump {
        let mut blank = Model::new(self.model.version);
        let mut dump = Dump::new();
        for table in self.model.tables() {
            let path = &table.menu().path;
            // `/interface` only mirrors other menus.
            if path == INTERFACES || is_status(path) {
                continue;
            }
            // A menu that has merely been looked at must not make a difference.
            blank.insert_blank(table.menu());
            let rows = configuration(table);
            if blank
                .table(path)
                .is_some_and(|untouched| rows != configuration(untouched))
            {
                dump.insert(path.clone(), rows);
            }
        }
        dump
    }
}

/// One menu of a [`Dump`].
fn configuration(table: &Table) -> Vec<BTreeMap<Name, Text>> {
    let menu = table.menu();
    let mut rows: Vec<BTreeMap<Name, Text>> = Vec::new();
    for row in table.rows().filter(|row| !row.fields.is_routers_own()) {
        let identity = row.fields.iter().filter(|(name, _)| menu.is_identity(name));
        let mut values = BTreeMap::new();
        for (name, text) in row.fields.settings(menu).chain(identity) {
            // Which subnet of a pool an address has depends on the order of the writes.
            let text = match menu.field(name) {
                Some(field) => row.fields.as_written(menu, field, text),
                None => text.clone(),
            };
            values.insert(name.clone(), text);
        }
        rows.push(values);
    }
    match (menu.kind, &menu.group) {
        (Kind::Ordered, Some(chain)) => rows.sort_by_key(|row| row.get(chain).cloned()),
        (Kind::Ordered, None) => {}
        _ => rows.sort(),
    }
    rows
}
