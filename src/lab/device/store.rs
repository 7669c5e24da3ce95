//! What a simulated router holds, and how it changes its own rows, with no checks.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use super::client::Client;
use super::clock::{Clock, Sleeper};
use super::live_state::LiveState;
use super::paths::LOG;
use crate::base::text::{Name, Text};
use crate::catalog::Version;
use crate::lab::counters::Counters;
use crate::lab::fault::Faults;
use crate::lab::options::Options;
use crate::lab::script::ScriptValue;
use crate::model::{Fields, Id, Model, Row};

const LOG_LINES: usize = 1000;

#[derive(Clone)]
pub struct Device {
    pub(super) options: Arc<Options>,
    pub(super) model: Model,
    /// The last id given out in each menu. Ids are never used twice.
    pub(super) last_ids: BTreeMap<Name, u64>,
    pub(super) clock: Clock,
    pub(super) live: LiveState,
    pub(super) jobs: Vec<Sleeper>,
    /// How many stored scripts are running, each inside the one before.
    pub(super) nested_scripts: usize,
    pub(super) clients: Vec<Client>,
    pub(super) random: fastrand::Rng,
    pub globals: BTreeMap<Name, ScriptValue>,
    pub faults: Faults,
    pub counters: Counters,
    /// What the `:delay`s of a foreground script add to the time that its reply takes.
    pub delayed: Duration,
    pub has_unsaved_changes: bool,
}

impl Device {
    pub fn rows(&self, path: &str) -> impl Iterator<Item = &Arc<Row>> {
        self.model.rows(path)
    }

    pub(super) fn get(&self, path: &str, id: Id) -> Option<&Arc<Row>> {
        self.model.table(path)?.get(id)
    }

    pub fn version(&self) -> Version {
        self.model.version
    }

    /// A field of a settings menu, as stored.
    pub(super) fn setting(&self, path: &str, name: &str) -> &str {
        self.model
            .rows(path)
            .next()
            .map_or("", |row| row.fields.str(name))
    }

    /// Adds or replaces a row as the router does by itself, with no checks.
    pub(super) fn put(&mut self, path: &str, id: Id, fields: Fields) {
        self.menu(path);
        if let Some(table) = self.model.table_mut(path) {
            table.put(Row { id, fields });
        }
    }

    pub(super) fn append(&mut self, path: &str, fields: Fields) -> Id {
        let id = self.menu(path).map_or(Id::NONE, |menu| self.next_id(&menu));
        self.put(path, id, fields);
        id
    }

    pub(super) fn amend(&mut self, path: &str, id: Id, change: impl FnOnce(&mut Fields)) {
        if let Some(mut fields) = self.get(path, id).map(|row| row.fields.clone()) {
            change(&mut fields);
            self.put(path, id, fields);
        }
    }

    pub(super) fn delete(&mut self, path: &str, id: Id) {
        if let Some(table) = self.model.table_mut(path) {
            table.delete(id);
        }
    }

    pub fn log(&mut self, severity: &str, message: Text) {
        self.log_under(&format!("script,{severity}"), message);
    }

    pub(super) fn log_under(&mut self, topics: &str, message: Text) {
        self.append(
            LOG,
            [
                ("time", self.clock_text()),
                ("topics", topics.into()),
                ("message", message),
            ]
            .into(),
        );
        let full = self
            .model
            .table(LOG)
            .filter(|table| table.len() > LOG_LINES);
        if let Some(oldest) = full.and_then(|table| Some(table.rows().next()?.id)) {
            self.delete(LOG, oldest);
        }
    }
}
