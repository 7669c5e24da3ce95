//! One simulated router, with no sockets: commands in, replies out.

mod access;
mod clock;
mod derived;
mod menus;
mod query;
mod saved;
mod seed;
mod view;
mod write;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

pub(super) use access::{Link, Session};
pub use saved::Dump;
pub(super) use saved::Saved;
pub(super) use view::View;

use super::command::{Command, Reply, SEVERITIES, Trap, WRITES};
use super::fault::Faults;
use super::script::{Job, Value};
use super::{Counters, Options};
use crate::base::text::{Name, Text};
use crate::catalog::{Kind, Menu, MenuTrait, Version};
use crate::error::Result;
use crate::model::{Fields, Id, Model, Row};

const LOG: &str = "/log";
const LOG_LINES: usize = 1000;

/// From this release on, what a script printed comes without its last line end.
const TRIMMED_OUTPUT: Version = Version::new(7, 25);

#[derive(Clone)]
pub(super) struct Device {
    options: Arc<Options>,
    model: Model,
    /// The last id given out in each menu. Ids are never used twice.
    last_ids: BTreeMap<Name, u64>,
    clock: clock::Clock,
    jobs: Vec<clock::Sleeper>,
    ways: Vec<access::Way>,
    random: fastrand::Rng,
    pub globals: BTreeMap<Name, Value>,
    pub faults: Faults,
    pub counters: Counters,
    /// What the `:delay`s of a foreground script add to the time that its reply takes.
    pub delayed: Duration,
    pub has_unsaved_changes: bool,
}

impl Device {
    pub fn new(options: Arc<Options>, saved: Option<Saved>) -> Result<Self> {
        let mut device = Self {
            model: Model::new(options.version),
            options,
            last_ids: BTreeMap::new(),
            clock: clock::Clock::new(),
            jobs: Vec::new(),
            ways: Vec::new(),
            random: fastrand::Rng::new(),
            globals: BTreeMap::new(),
            faults: Faults::default(),
            counters: Counters::default(),
            delayed: Duration::ZERO,
            has_unsaved_changes: false,
        };
        match saved {
            Some(saved) => device.restore(saved),
            None => device.install()?,
        }
        // A state file from before labs had a licence gets one now.
        if device.setting(menus::LICENSE, "system-id").is_empty() {
            device.take_new_system_id();
        }
        device.plug(
            device
                .options
                .arrival
                .clone()
                .unwrap_or_else(|| device.usual_arrival()),
        );
        Ok(device)
    }

    /// As on a CHR, the id of its licence tells one lab from another.
    fn take_new_system_id(&mut self) {
        let id: String = std::iter::repeat_with(fastrand::alphanumeric)
            .take(11)
            .collect();
        self.put(
            menus::LICENSE,
            Id::NONE,
            [("system-id", id.as_str()), ("level", "free")].into(),
        );
        self.has_unsaved_changes = true;
    }

    pub fn run(&mut self, command: &Command, session: &Session) -> Result<Reply, Trap> {
        let arguments = &command.arguments;
        let required = |name: &str| {
            arguments
                .get(name)
                .ok_or_else(|| Trap::Missing(vec![name.into()]))
        };
        let verb = command.verb.as_str();
        match (command.menu.as_str(), verb) {
            ("", "execute") => {
                return self.execute(
                    required("script")?,
                    arguments.get("as-string").is_some(),
                    session,
                );
            }
            ("/console", "inspect") => return self.inspect(arguments),
            (LOG, _) if SEVERITIES.contains(&verb) => {
                self.log(verb, required("message")?.clone());
                return Ok(Reply::default());
            }
            _ => {}
        }
        let menu = self.menu_with(&command.menu, verb)?;
        if WRITES.contains(&verb) {
            session.need("write")?;
            if menu.path == "/user" || menu.path.starts_with("/user/") {
                session.need("policy")?;
            }
            return self.write(&menu, verb, arguments, session);
        }
        session.need("read")?;
        match verb {
            "print" => self.print(&menu, command, session),
            "get" => {
                let row = self.target(&menu, arguments)?;
                let view = View::of(self, &menu, session);
                Ok(match arguments.get("value-name") {
                    Some(name) => Reply {
                        rows: Vec::new(),
                        ret: view.value(&row, &name.lossy()),
                    },
                    None => Reply {
                        rows: vec![view.whole(&row)],
                        ret: None,
                    },
                })
            }
            "run" => {
                let script = self.target(&menu, arguments)?;
                let job = self.stored_script(&script, session)?;
                Ok(Reply::returning(self.run_to_end(job)))
            }
            _ => Err(Trap::NoCommand),
        }
    }

    fn execute(
        &mut self,
        source: &Text,
        in_foreground: bool,
        session: &Session,
    ) -> Result<Reply, Trap> {
        if source.as_bytes().len() > 64 * 1024 {
            return Err(Trap::says("failure: script is too long"));
        }
        let job = Job::compile(source.as_bytes(), session.clone(), self);
        Ok(match in_foreground {
            true => Reply::returning(self.run_to_end(job)),
            false => Reply::returning(self.start(job)),
        })
    }

    /// What a script printed, or why it stopped. It meets no injected fault, and does not wait at a `:delay`.
    pub fn at_console(&mut self, source: &str) -> Result<Text, String> {
        let faults = std::mem::take(&mut self.faults);
        let mut job = Job::compile(source.as_bytes(), Session::owner(), self);
        while job.resume(self).is_some() {}
        self.faults = faults;
        job.failure
            .map_or_else(|| Ok(job.output.trim_ascii_end().into()), Err)
    }

    fn run_to_end(&mut self, mut job: Job) -> Text {
        while let Some(delay) = job.resume(self) {
            self.delayed = self.delayed.saturating_add(delay);
        }
        let mut output = job.output;
        match job.failure {
            Some(failure) => output.extend(failure.as_bytes()),
            None if self.model.version >= TRIMMED_OUTPUT => {
                output.truncate(output.len().saturating_sub(2))
            }
            None => {}
        }
        output.into()
    }

    fn print(
        &mut self,
        menu: &Arc<Menu>,
        command: &Command,
        session: &Session,
    ) -> Result<Reply, Trap> {
        let known = [
            ".proplist",
            "count-only",
            "detail",
            "as-value",
            "without-paging",
            "show-sensitive",
        ];
        if let Some((name, _)) = command
            .arguments
            .iter()
            .find(|(name, _)| !known.contains(&name.as_str()))
        {
            return Err(Trap::Says(format!("unknown parameter {name}")));
        }
        self.learn_client(&menu.path);
        let query = query::Query::parse(&command.query)?;
        let view = View::of(self, menu, session);
        let table = self.model.table(&menu.path).ok_or(Trap::NoCommand)?;
        // Reading rows back by id must not cost a pass over the table. Without `move`, ids are in table order.
        let keeps_id_order = menu.kind == Kind::List && !menu.is(MenuTrait::Movable);
        let candidates: Box<dyn Iterator<Item = &Arc<Row>>> = match query.ids() {
            Some(ids) if ids.len() == 1 || keeps_id_order => {
                Box::new(ids.into_iter().filter_map(|id| table.get(id)))
            }
            _ => Box::new(
                table
                    .rows()
                    .filter(|row| query.matches(|name| view.value(row, name))),
            ),
        };
        if command.arguments.get("count-only").is_some() {
            return Ok(Reply::returning(candidates.count().to_string()));
        }
        let rows: Vec<Fields> = match command.arguments.get(".proplist") {
            None => candidates.map(|row| view.whole(row)).collect(),
            Some(list) => {
                let list = list.lossy();
                let names: indexmap::IndexSet<Name> = list.split(',').map(Name::from).collect();
                let part = |row| {
                    names
                        .iter()
                        .filter_map(|name| Some((name.clone(), view.value(row, name)?)))
                        .collect()
                };
                candidates.map(|row| part(row)).collect()
            }
        };
        self.counters.rows_read += rows.len() as u64;
        Ok(Reply { rows, ret: None })
    }

    /// The row that REST shows after a write. It is not counted as read.
    pub fn read_back(&mut self, path: &str, id: &Text, session: &Session) -> Result<Reply, Trap> {
        let menu = self.menu_with(path, "print")?;
        let row = self.row(&menu, id.as_bytes())?;
        Ok(Reply {
            rows: vec![View::of(self, &menu, session).whole(&row)],
            ret: None,
        })
    }

    /// The rows of a menu as they read back, `.id` included. None if the router lacks the menu.
    pub fn shown(&mut self, path: &str, session: &Session) -> Vec<Fields> {
        let Some(menu) = self.menu(path) else {
            return Vec::new();
        };
        self.learn_client(path);
        let view = View::of(self, &menu, session);
        self.model.rows(path).map(|row| view.whole(row)).collect()
    }

    pub fn rows(&self, path: &str) -> impl Iterator<Item = &Arc<Row>> {
        self.model.rows(path)
    }

    fn get(&self, path: &str, id: Id) -> Option<&Arc<Row>> {
        self.model.table(path)?.get(id)
    }

    pub fn version(&self) -> Version {
        self.model.version
    }

    /// A field of a settings menu, as stored.
    fn setting(&self, path: &str, name: &str) -> &str {
        self.model
            .rows(path)
            .next()
            .map_or("", |row| row.fields.str(name))
    }

    /// Adds or replaces a row as the router does by itself, with no checks.
    fn put(&mut self, path: &str, id: Id, fields: Fields) {
        self.menu(path);
        if let Some(table) = self.model.table_mut(path) {
            table.put(Row { id, fields });
        }
    }

    fn append(&mut self, path: &str, fields: Fields) -> Id {
        let id = self.menu(path).map_or(Id::NONE, |menu| self.next_id(&menu));
        self.put(path, id, fields);
        id
    }

    fn amend(&mut self, path: &str, id: Id, change: impl FnOnce(&mut Fields)) {
        if let Some(mut fields) = self.get(path, id).map(|row| row.fields.clone()) {
            change(&mut fields);
            self.put(path, id, fields);
        }
    }

    fn delete(&mut self, path: &str, id: Id) {
        if let Some(table) = self.model.table_mut(path) {
            table.delete(id);
        }
    }

    pub fn log(&mut self, severity: &str, message: Text) {
        let topics = format!("script,{severity}");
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
