//! The verbs that change rows. The model accepts or refuses; this adds what a live router makes up.

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};

use super::Device;
use super::paths::{JOBS, PACKAGES, SCHEDULER};
use crate::base::text::{Name, Text};
use crate::catalog::{CONTAINERS, INTERFACES, Kind, Menu, MenuTrait, Trait};
use crate::lab::caller::Caller;
use crate::lab::command::{Reply, Trap};
use crate::model::{Fields, Id, Op, Prepared, Row};

/// The arguments that say which rows a command is about.
const SELECTORS: [&str; 3] = [".id", "numbers", "number"];

impl Device {
    /// Several rows are written one by one, so a refusal leaves the earlier ones written.
    pub(super) fn write(
        &mut self,
        menu: &Menu,
        verb: &str,
        given: &Fields,
        caller: &Caller,
    ) -> Result<Reply, Trap> {
        if verb == "add" {
            return self.add(menu, given, caller).map(Reply::returning);
        }
        let ids = self.targets(menu, given)?;
        if verb == "make-static" || menu.path == PACKAGES {
            return self.mark(menu, verb, &ids);
        }
        let before = given
            .get("destination")
            .and_then(|text| self.resolve(menu, text.as_bytes()).ok());
        if verb == "move" && before.is_some_and(|before| ids.contains(&before)) {
            return Err(Trap::says("failure: can not move object before itself"));
        }
        let (mut fields, mut unset) = assignments(given, &SELECTORS);
        match verb {
            "enable" | "disable" => {
                fields.set("disabled", if verb == "enable" { "no" } else { "yes" })
            }
            "unset" => {
                let name = fields
                    .remove("value-name")
                    .ok_or(Trap::Missing(vec!["value-name".into()]))?;
                unset.push(name.lossy().into());
            }
            _ => {}
        }
        if let Some((name, _)) = fields
            .iter()
            .find(|(name, _)| menu.field_is(name, Trait::CreateOnly))
        {
            return Err(Trap::Says(format!("unknown parameter {name}")));
        }
        self.make_keys(menu, &mut fields);
        for id in ids {
            let op = match verb {
                "remove" if menu.path == JOBS => {
                    self.kill(id)?;
                    continue;
                }
                "remove" if menu.path == CONTAINERS => {
                    self.check_stopped(id)?;
                    Op::Remove { id }
                }
                "remove" => Op::Remove { id },
                "move" => Op::Move { id, before },
                _ => Op::Set {
                    id,
                    fields: fields.clone(),
                    unset: unset.clone(),
                },
            };
            self.attempt(menu, &op, id, caller)?;
        }
        Ok(Reply::default())
    }

    /// Commands that change a read-only field. A package would change its state only at a reboot.
    fn mark(&mut self, menu: &Menu, verb: &str, ids: &[Id]) -> Result<Reply, Trap> {
        let table = self.model.table_mut(&menu.path).ok_or(Trap::NoCommand)?;
        for id in ids {
            let Some(mut row) = table.get(*id).map(|row| Row::clone(row)) else {
                continue;
            };
            match verb {
                "make-static" => row.fields.set("dynamic", "false"),
                _ if row.fields.is_enabled() == (verb == "enable") => {
                    row.fields.set("scheduled", "")
                }
                _ => row.fields.set("scheduled", format!("scheduled for {verb}")),
            }
            table.put(row);
            self.counters.rows_written += 1;
        }
        self.has_unsaved_changes = true;
        Ok(Reply::default())
    }

    fn add(&mut self, menu: &Menu, given: &Fields, caller: &Caller) -> Result<Id, Trap> {
        let can_place = given.get("place-before").is_some()
            && self.parameters(menu, "add").contains("place-before");
        let not_fields: &[&str] = if can_place {
            &["copy-from", "place-before"]
        } else {
            &["copy-from"]
        };
        let (mut fields, _) = assignments(given, not_fields);
        let before = match given.get("place-before") {
            Some(text) if can_place => Some(self.row(menu, text.as_bytes())?.id),
            _ => None,
        };
        if let Some(original) = given.get("copy-from") {
            for (name, text) in self.row(menu, original.as_bytes())?.fields.settings(menu) {
                if fields.get(name).is_none() {
                    fields.set(name.clone(), text.clone());
                }
            }
        }
        let id = self.next_id(menu);
        self.generate_fields(menu, id, &mut fields, caller);
        self.attempt(menu, &Op::Add { fields, before }, id, caller)?;
        Ok(id)
    }

    fn attempt(&mut self, menu: &Menu, op: &Op, id: Id, caller: &Caller) -> Result<(), Trap> {
        let mut prepared = self.prepare(menu, op, id)?;
        if let Some(trap) = Trap::for_refusals(&prepared.refusals) {
            return Err(trap);
        }
        if let (Some(new), Op::Add { fields, .. } | Op::Set { fields, .. }) =
            (&mut prepared.new, op)
        {
            let new = &mut Arc::make_mut(new).fields;
            check_policies(menu, prepared.old.as_deref(), fields, caller)?;
            self.check_scheduling(menu, fields, prepared.old.is_none())?;
            // Two writes that RouterOS acknowledges and does not carry out.
            if menu.path == "/user" && new.get("name") == Some(&caller.user) {
                new.remove("disabled");
            } else if menu.path == "/ip/dns/static" && new.str("type") == "CNAME" {
                new.remove("address");
            }
        }
        self.commit(menu, op, prepared);
        self.counters.rows_written += 1;
        Ok(())
    }

    pub(super) fn prepare(&mut self, menu: &Menu, op: &Op, id: Id) -> Result<Prepared, Trap> {
        // The model checks a reference only against menus that it has.
        if let Op::Add { fields, .. } | Op::Set { fields, .. } = op {
            for target in fields
                .iter()
                .filter_map(|(name, _)| menu.field(name))
                .flat_map(|field| &field.refers)
            {
                if !self.model.knows(&target.menu) && self.menu(&target.menu).is_none() {
                    self.model.insert_absent(&target.menu);
                }
            }
        }
        Ok(self
            .model
            .prepare(self.model.table(&menu.path).ok_or(Trap::NoCommand)?, op, id))
    }

    pub(super) fn commit(&mut self, menu: &Menu, op: &Op, prepared: Prepared) {
        self.model.commit(&prepared);
        let nothing = Fields::default();
        let written = if let Op::Add { fields, .. } | Op::Set { fields, .. } = op {
            fields
        } else {
            &nothing
        };
        if let Some(row) = prepared.new.as_ref().or(prepared.old.as_ref()) {
            self.follow(menu, row.id, written, prepared.old.is_none());
        }
        for row in prepared.old.iter().chain(&prepared.new) {
            self.forget_verdicts(&menu.path, &row.fields);
        }
        self.has_unsaved_changes = true;
    }

    fn check_scheduling(&self, menu: &Menu, written: &Fields, is_new: bool) -> Result<(), Trap> {
        let is_armed = is_new || (written.has("disabled") && written.is_enabled());
        if menu.path != SCHEDULER || !is_armed {
            return Ok(());
        }
        if self.setting("/system/device-mode", "flagged") == "true" {
            return Err(Trap::says(
                "failure: configuration flagged, check all router configuration for unauthorized changes and update \
                 device-mode",
            ));
        }
        if self.may_schedule() {
            Ok(())
        } else {
            Err(Trap::says("failure: not allowed by device-mode"))
        }
    }

    /// Fills in the fields of a new row that the router generates.
    pub(super) fn generate_fields(
        &mut self,
        menu: &Menu,
        id: Id,
        fields: &mut Fields,
        caller: &Caller,
    ) {
        let generated = menu
            .fields
            .values()
            .filter(|field| field.is(Trait::Generated) && !field.is(Trait::Required));
        for field in generated {
            if fields.get(&field.name).is_some() || !field.exists_in(self.model.version) {
                continue;
            }
            let [.., high, low] = id.0.to_be_bytes();
            let text: Text = match field.name.as_str() {
                "name" => fields
                    .get("default-name")
                    .cloned()
                    .unwrap_or_else(|| self.free_name(menu)),
                "mac-address" | "orig-mac-address" => {
                    format!("02:00:5E:00:{high:02X}:{low:02X}").into()
                }
                "listen-port" => self.random.u16(10_000..).to_string().into(),
                "private-key" if menu.is(MenuTrait::Interface) => "auto".into(),
                "start-date" => self.local_time().date().to_string().into(),
                "start-time" => self.local_time().strftime("%T").to_string().into(),
                "owner" => caller.user.clone(),
                "policy" => {
                    let usual = field.default.as_deref().unwrap_or_default().split(',');
                    usual
                        .filter(|word| caller.need(word).is_ok())
                        .collect::<Vec<_>>()
                        .join(",")
                        .into()
                }
                _ => continue,
            };
            fields.set(field.name.clone(), text);
        }
        self.make_keys(menu, fields);
    }

    fn make_keys(&mut self, menu: &Menu, fields: &mut Fields) {
        for name in ["private-key", "preshared-key"] {
            if fields.str(name) == "auto" && menu.path.starts_with("/interface/wireguard") {
                fields.set(
                    name,
                    BASE64_STANDARD.encode([(); 32].map(|()| self.random.u8(..))),
                );
            }
        }
    }

    /// `bridge1`, `peer2`, `queue3`.
    fn free_name(&self, menu: &Menu) -> Text {
        let stem = match menu.path.as_str() {
            "/ip/dhcp-server" => "dhcp",
            "/ip/dhcp-client" => "client",
            "/interface/pppoe-client" => "pppoe-out",
            "/interface/wireguard/peers" => "peer",
            "/queue/simple" | "/queue/tree" => "queue",
            path => path.rsplit('/').next().unwrap_or(path),
        };
        let rivals = self.model.table(if menu.is(MenuTrait::Interface) {
            INTERFACES
        } else {
            &menu.path
        });
        let rows = self
            .model
            .table(&menu.path)
            .map_or(0, |table| table.len().saturating_sub(menu.stock.len()));
        let mut names = (rows + 1..).map(|number| Text::from(format!("{stem}{number}")));
        names
            .find(|name| rivals.is_none_or(|table| table.named(name.as_bytes()).is_none()))
            .unwrap_or_default()
    }

    fn targets(&self, menu: &Menu, given: &Fields) -> Result<Vec<Id>, Trap> {
        let list = SELECTORS
            .iter()
            .find_map(|name| Some((name, given.get(name)?)));
        match (menu.kind, list) {
            (Kind::Settings, None) => Ok(vec![Id::NONE]),
            (Kind::Settings, Some((name, _))) => {
                Err(Trap::Says(format!("unknown parameter {name}")))
            }
            (_, Some((_, list))) if !list.is_empty() => {
                list.items().map(|item| self.resolve(menu, item)).collect()
            }
            _ => Err(Trap::Missing(vec![".id".into()])),
        }
    }

    pub fn target(&self, menu: &Menu, given: &Fields) -> Result<Arc<Row>, Trap> {
        let [id] = self.targets(menu, given)?[..] else {
            return Err(Trap::says("invalid internal item number"));
        };
        self.get(&menu.path, id).cloned().ok_or(Trap::NoItem)
    }

    pub fn row(&self, menu: &Menu, text: &[u8]) -> Result<Arc<Row>, Trap> {
        self.get(&menu.path, self.resolve(menu, text)?)
            .cloned()
            .ok_or(Trap::NoItem)
    }

    /// An id, a position, a name or a comment. An id is not looked up.
    fn resolve(&self, menu: &Menu, text: &[u8]) -> Result<Id, Trap> {
        let table = self.model.table(&menu.path).ok_or(Trap::NoItem)?;
        let with = |name| {
            table.rows().filter(move |row| {
                row.fields
                    .get(name)
                    .is_some_and(|has| has.as_bytes() == text)
            })
        };
        let row = || match std::str::from_utf8(text)
            .ok()
            .and_then(|text| text.parse().ok())
        {
            Some(position) => table.rows().nth(position),
            // 7.19.0 could take a service's name to mean one of its open connections.
            None if menu.path == "/ip/service"
                && self.model.version == super::access::CONNECTION_ROWS =>
            {
                with("name").last()
            }
            None => table.named(text).or_else(|| with("comment").next()),
        };
        Id::parse(text)
            .or_else(|| Some(row()?.id))
            .ok_or(Trap::NoItem)
    }
}

/// Nobody may edit a script or a scheduler entry that has a policy which they lack, nor give it one.
fn check_policies(
    menu: &Menu,
    old: Option<&Row>,
    written: &Fields,
    caller: &Caller,
) -> Result<(), Trap> {
    if !menu.is(MenuTrait::HasPolicies) {
        return Ok(());
    }
    let is_beyond_caller = |row: &Fields| {
        let mut policies = row.str("policy").split(',');
        policies.any(|policy| !policy.is_empty() && caller.need(policy).is_err())
    };
    if old.is_some_and(|old| is_beyond_caller(&old.fields)) {
        return Err(Trap::says(
            "failure: user's policy does not allow to edit this script",
        ));
    }
    if is_beyond_caller(written) {
        return Err(Trap::says(
            "failure: user's policy does not allow to set such script policy",
        ));
    }
    Ok(())
}

/// The fields to write and, from `!name`, those to clear.
fn assignments(given: &Fields, except: &[&str]) -> (Fields, Vec<Name>) {
    let mut fields = given.clone();
    fields.retain(|name, _| !name.starts_with('!') && !except.contains(&name));
    (
        fields,
        given
            .iter()
            .filter_map(|(name, _)| name.strip_prefix('!'))
            .map(Name::from)
            .collect(),
    )
}
