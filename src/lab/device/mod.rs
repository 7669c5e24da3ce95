//! One simulated router, with no sockets: commands in, replies out.
//!
//! Its rows are a [`Model`], which accepts or refuses a write just as it does for the planner. The files here
//! add what only a live router does: logins, time, the rows that it keeps by itself, its `live` state, and how a row
//! reads back.
//! A *trap* is RouterOS's word for a refusal.

mod access;
mod certificates;
mod client;
mod clock;
mod derived;
mod inspect;
mod ipv6;
mod lease;
mod live;
mod live_state;
mod menus;
mod neighbours;
mod odd_habits;
mod outside;
mod paths;
mod probes;
mod procedures;
mod query;
mod routing;
mod saved;
mod scheduler;
mod seed;
mod store;
mod view;
mod write;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

pub(super) use certificates::Served;
pub(super) use client::Link;
pub use saved::Dump;
pub(super) use saved::Saved;
pub(super) use store::Device;
pub(super) use view::View;

use super::caller::Caller;
use super::command::{Command, PROCEDURES, Reply, SEVERITIES, Trap, WRITES};
use super::fault::Faults;
use super::script::Job;
use super::{Counters, Options};
use crate::base::text::{Name, Text};
use crate::catalog::{Kind, Menu, MenuTrait, Version};
use crate::error::Result;
use crate::model::{Fields, Id, Model, Row};
use paths::{LICENSE, LOG};

/// From this release on, what a script printed comes without its last line end.
const TRIMMED_OUTPUT: Version = Version::new(7, 25);

impl Device {
    pub fn new(options: Arc<Options>, saved: Option<Saved>) -> Result<Self> {
        let mut device = Self {
            model: Model::new(options.version),
            options,
            last_ids: BTreeMap::new(),
            clock: clock::Clock::new(),
            live: live_state::LiveState::default(),
            jobs: Vec::new(),
            nested_scripts: 0,
            clients: Vec::new(),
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
        if device.setting(LICENSE, "system-id").is_empty() {
            device.take_new_system_id();
        }
        device.complete_stock_certificate();
        let arrival = device.options.arrival.clone();
        device.move_client(arrival.unwrap_or_else(|| device.usual_arrival()));
        device.mark_stale();
        device.settle();
        device.live.age = live_state::Age::Running;
        Ok(device)
    }

    /// As on a CHR, the id of its licence tells one lab from another.
    fn take_new_system_id(&mut self) {
        let id: String = std::iter::repeat_with(fastrand::alphanumeric)
            .take(11)
            .collect();
        self.put(
            LICENSE,
            Id::NONE,
            [("system-id", id.as_str()), ("level", "free")].into(),
        );
        self.has_unsaved_changes = true;
    }

    pub fn run(&mut self, command: &Command, caller: &Caller) -> Result<Reply, Trap> {
        let arguments = &command.arguments;
        let required = |name: &str| {
            arguments
                .get(name)
                .ok_or_else(|| Trap::Missing(vec![name.into()]))
        };
        if let Some(outcome) = self.probe(command, caller) {
            return outcome;
        }
        let verb = command.verb.as_str();
        match (command.menu.as_str(), verb) {
            ("", "execute") => {
                return self.execute(
                    required("script")?,
                    arguments.get("as-string").is_some(),
                    caller,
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
        if PROCEDURES.contains(&verb) {
            return self.run_procedure(&menu, verb, arguments, caller);
        }
        if WRITES.contains(&verb) {
            caller.need("write")?;
            if menu.path == "/user" || menu.path.starts_with("/user/") {
                caller.need("policy")?;
            }
            if menu.path == paths::FILES {
                caller.need("ftp")?;
            }
            return self.write(&menu, verb, arguments, caller);
        }
        caller.need("read")?;
        match verb {
            "print" => self.print(&menu, command, caller),
            "get" => {
                let row = self.target(&menu, arguments)?;
                let view = View::new(self, &menu, caller);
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
                self.run_stored(&script, caller).map(Reply::returning)
            }
            _ => Err(Trap::NoCommand),
        }
    }

    fn execute(
        &mut self,
        source: &Text,
        in_foreground: bool,
        caller: &Caller,
    ) -> Result<Reply, Trap> {
        if in_foreground && self.model.version < Version::SCRIPT_OUTPUT {
            return Err(Trap::says("unknown parameter as-string"));
        }
        if source.as_bytes().len() > 64 * 1024 {
            return Err(Trap::says("failure: script is too long"));
        }
        let job = Job::compile(source.as_bytes(), caller.clone(), self);
        if in_foreground {
            Ok(Reply::returning(self.run_to_end(job)))
        } else {
            Ok(Reply::returning(self.start(job)))
        }
    }

    /// What a script printed, or why it stopped. It meets no injected fault, and does not wait at a `:delay`.
    pub fn at_console(&mut self, source: &str) -> Result<Text, String> {
        let faults = std::mem::take(&mut self.faults);
        let mut job = Job::compile(source.as_bytes(), Caller::owner(), self);
        while job.resume(self).is_some() {}
        self.faults = faults;
        job.failure
            .map_or_else(|| Ok(job.output.trim_ascii_end().into()), Err)
    }

    fn run_stored(&mut self, script: &Row, caller: &Caller) -> Result<Text, Trap> {
        /// A script that runs itself would overflow our stack.
        const DEEPEST: usize = 8;
        if self.nested_scripts == DEEPEST {
            return Err(Trap::says(
                "failure: scripts are nested too deeply for the lab",
            ));
        }
        let job = self.stored_script(script, caller)?;
        self.nested_scripts += 1;
        let output = self.run_to_end(job);
        self.nested_scripts -= 1;
        Ok(output)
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
        caller: &Caller,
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
        self.settle();
        self.learn_client(&menu.path);
        let query = query::Query::parse(&command.query)?;
        let view = View::new(self, menu, caller);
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
    pub fn read_back(&mut self, path: &str, id: &Text, caller: &Caller) -> Result<Reply, Trap> {
        let menu = self.menu_with(path, "print")?;
        let row = self.row(&menu, id.as_bytes())?;
        Ok(Reply {
            rows: vec![View::new(self, &menu, caller).whole(&row)],
            ret: None,
        })
    }

    /// The rows of a menu as they read back, `.id` included. None if the router lacks the menu.
    pub fn shown(&mut self, path: &str, caller: &Caller) -> Vec<Fields> {
        let Some(menu) = self.menu(path) else {
            return Vec::new();
        };
        self.settle();
        self.learn_client(path);
        let view = View::new(self, &menu, caller);
        self.model.rows(path).map(|row| view.whole(row)).collect()
    }
}
