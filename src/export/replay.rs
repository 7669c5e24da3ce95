//! Runs an export's instructions on a model.
//!
//! An export never adds the rows that came with the board. They are *revealed* when a line sets one:
//! `set [ find default-name=ether1 ] name=wan` shows that there is an `ether1`.

use std::sync::Arc;

use ipnet::Ipv4Net;

use super::instruction::{Instruction, Pick, Verb};
use super::notes::Notes;
use super::pick::{self, NOT_IN_EXPORT, has_ports};
use super::spelled::Spelled;
use crate::base::text::{Name, Text};
use crate::catalog::{self, INTERFACES, Kind, Menu, MenuTrait, ShownAs, Trait};
use crate::model::{Fields, Id, Model, Op, Prepared, Reason, Refusal, Row, Table, identity};

/// Above the ids of stock rows.
const FIRST_ID: u64 = 0x100;

const ETHERNET: &str = "/interface/ethernet";

/// The error says why an instruction cannot be carried out.
type Result<T> = std::result::Result<T, &'static str>;

pub fn run(blank: Model, instructions: &[Instruction], notes: &mut Notes) -> (Model, Spelled) {
    let mut replay = Replay {
        model: blank,
        last_id: FIRST_ID,
        spelled: Spelled::default(),
        doubts: Vec::new(),
    };
    for instruction in instructions {
        if let Err(why) = replay.carry_out(instruction) {
            notes.skipped(&instruction.place, Some(&instruction.path), why);
            replay.doubts.clear();
        }
        for doubt in replay.doubts.drain(..) {
            notes.doubt(&instruction.place, doubt);
        }
    }
    (replay.model, replay.spelled)
}

struct Replay {
    model: Model,
    last_id: u64,
    spelled: Spelled,
    /// About the instruction at hand.
    doubts: Vec<String>,
}

impl Replay {
    fn carry_out(&mut self, instruction: &Instruction) -> Result<()> {
        let path = &instruction.path;
        let menu = Arc::clone(self.table(path)?.menu());
        let (fields, unset) = assignments(&menu, instruction);
        match (instruction.verb, &instruction.pick) {
            (Verb::Add, _) if menu.takes_new_rows() => {
                let before = self.anchor(instruction)?;
                let mut row = self.copy(&menu, instruction)?;
                row.retain(|name, _| !unset.iter().any(|gone| gone == name));
                for (name, text) in fields.iter() {
                    row.set(name.clone(), text.clone());
                }
                self.add(&menu, row, before)?;
                self.unset_presets(&menu, unset)?;
            }
            (Verb::Set, None) if menu.kind == Kind::Settings => {
                self.set(&menu, Id::NONE, &fields, &unset)?;
            }
            (Verb::Set, Some(pick)) => {
                for id in self.pick_or_reveal(&menu, pick, &fields)? {
                    self.set(&menu, id, &fields, &unset)?;
                }
            }
            (Verb::Remove, Some(pick)) if menu.takes_new_rows() => {
                for id in pick::existing(self.table(path)?, pick)? {
                    self.change(&menu, &Op::Remove { id })?;
                }
            }
            (Verb::Move, Some(pick)) if menu.kind == Kind::Ordered => {
                let before = self.anchor(instruction)?;
                for id in pick::existing(self.table(path)?, pick)? {
                    if before != Some(id) {
                        self.change(&menu, &Op::Move { id, before })?;
                    }
                }
            }
            _ => return Err("the menu does not take this command"),
        }
        Ok(())
    }

    /// The row before which the instruction puts its own; `None` for the end.
    fn anchor(&self, instruction: &Instruction) -> Result<Option<Id>> {
        let Some(pick) = &instruction.before else {
            return Ok(None);
        };
        Ok(pick::existing(self.table(&instruction.path)?, pick)?
            .first()
            .copied())
    }

    /// The settings of the row that `copy-from` names, if it is given.
    fn copy(&self, menu: &Menu, instruction: &Instruction) -> Result<Fields> {
        let Some(pick) = &instruction.original else {
            return Ok(Fields::default());
        };
        let table = self.table(&menu.path)?;
        let ids = pick::existing(table, pick)?;
        let original = ids
            .first()
            .and_then(|id| table.get(*id))
            .ok_or(NOT_IN_EXPORT)?;
        let mut fields = original.fields.clone();
        fields.retain(|name, _| {
            menu.field(name)
                .is_some_and(|field| !field.is(Trait::Generated))
        });
        Ok(fields)
    }

    fn set(&mut self, menu: &Menu, id: Id, fields: &Fields, unset: &[Name]) -> Result<()> {
        let op = Op::Set {
            id,
            fields: fields.clone(),
            unset: unset.to_vec(),
        };
        self.change(menu, &op)?;
        let names = fields.iter().map(|(name, _)| name).chain(unset);
        self.spelled.record(menu, id, names.cloned());
        Ok(())
    }

    fn table(&self, path: &str) -> Result<&Table> {
        self.model.table(path).ok_or("the catalog lacks the menu")
    }

    fn prepare(&mut self, path: &str, op: &Op) -> Result<Prepared> {
        self.last_id += 1;
        Ok(self.model.prepare(self.table(path)?, op, Id(self.last_id)))
    }

    /// A router holds what it exported, whatever the model thinks. But the file may have been edited.
    fn commit(&mut self, prepared: &Prepared) {
        self.model.commit(prepared);
        for refusal in &prepared.refusals {
            if suggests_an_edit(refusal) {
                self.doubts
                    .push(format!("RouterOS may refuse this with `{}`", refusal.says));
            }
        }
    }

    fn change(&mut self, menu: &Menu, op: &Op) -> Result<()> {
        let prepared = self.prepare(&menu.path, op)?;
        let is_taken =
            |refusal: &Refusal| refusal.sure && matches!(refusal.reason, Reason::Duplicate { .. });
        // Ports swap names in passing, and go by their factory names anyway.
        if !menu.is(MenuTrait::Interface) && prepared.refusals.iter().any(is_taken) {
            return Err("an earlier line gives another row the same identity");
        }
        self.commit(&prepared);
        Ok(())
    }

    fn add(&mut self, menu: &Menu, fields: Fields, before: Option<Id>) -> Result<()> {
        let op = Op::Add {
            fields: fields.clone(),
            before,
        };
        let prepared = self.prepare(&menu.path, &op)?;
        if let Some(same) = self.same_row(menu, &fields, &prepared) {
            if !same.fields.is_stock(menu) {
                return Err("an earlier line adds the same row");
            }
            // What one release has from the start, another adds.
            return self.set(menu, same.id, &fields, &[]);
        }
        self.commit(&prepared);
        // A new row is without these anyway, unless they have a default.
        let given = fields.iter().filter(|(_, text)| !text.is_empty());
        self.spelled
            .record(menu, Id(self.last_id), given.map(|(name, _)| name.clone()));
        Ok(())
    }

    /// The row that already has the identity of a new one.
    fn same_row<'a>(
        &'a self,
        menu: &Menu,
        fields: &Fields,
        add: &'a Prepared,
    ) -> Option<&'a Arc<Row>> {
        for refusal in &add.refusals {
            if let Reason::Duplicate {
                menu: holder,
                other,
                ..
            } = &refusal.reason
                && refusal.sure
                && holder.path == menu.path
                && identity::has_same_key(menu, &other.fields, fields)
            {
                return Some(other);
            }
        }
        if !menu.is(MenuTrait::Interface) {
            return None;
        }
        self.model
            .table(&menu.path)?
            .named(fields.get("name")?.as_bytes())
    }

    /// After `add !field`, takes away what the new row got unasked.
    fn unset_presets(&mut self, menu: &Menu, mut unset: Vec<Name>) -> Result<()> {
        unset.retain(|name| menu.field(name).is_some_and(|field| field.preset.is_some()));
        if unset.is_empty() {
            return Ok(());
        }
        self.change(
            menu,
            &Op::Set {
                id: Id(self.last_id),
                fields: Fields::default(),
                unset,
            },
        )
    }

    /// The rows on which a `set` writes `fields`.
    fn pick_or_reveal(&mut self, menu: &Menu, pick: &Pick, fields: &Fields) -> Result<Vec<Id>> {
        let table = self.table(&menu.path)?;
        match pick {
            Pick::Find(terms) => match pick::existing(table, pick) {
                Ok(ids) if ids.is_empty() && (has_ports(menu) || !menu.takes_new_rows()) => {
                    // Names are unique, so `set [ find ] name=lte1` is about a board with one such port.
                    let name = fields
                        .get("name")
                        .filter(|name| menu.has_factory_prefix(&name.lossy()))
                        .ok_or("which rows it finds depends on the hardware")?;
                    Ok(vec![self.reveal(menu, [("name", name.clone())].into())?])
                }
                Err(_)
                    if terms
                        .iter()
                        .all(|(name, _)| names_a_factory_row(menu, name)) =>
                {
                    Ok(vec![self.reveal(menu, terms.clone())?])
                }
                found => found,
            },
            Pick::Listed(list) => {
                let mut ids = Vec::new();
                for item in pick::items(table, list) {
                    ids.extend(self.listed_or_revealed(menu, item, fields)?);
                }
                Ok(ids)
            }
        }
    }

    /// The row of `set ITEM ...`. `None` if it is unknown, but the line only repeats defaults.
    fn listed_or_revealed(
        &mut self,
        menu: &Menu,
        item: Text,
        fields: &Fields,
    ) -> Result<Option<Id>> {
        let table = self.table(&menu.path)?;
        let number = item.as_str().and_then(|item| item.parse::<u16>().ok());
        // A verbose export gives the name too, which is safer than counting.
        if number.is_some()
            && let Some(name) = fields.get("name")
            && let Some(row) = table.named(name.as_bytes())
        {
            return Ok(Some(row.id));
        }
        if let Some(id) = pick::listed(table, &item) {
            return Ok(Some(id));
        }
        let key = match menu.key.first() {
            Some(key) if key != "default-name" => key.as_str(),
            _ => "name",
        };
        let name = if number.is_none() && Id::parse(item.as_bytes()).is_none() {
            item
        } else if (menu.kind == Kind::Fixed || menu.path == "/system/leds")
            && let Some(name) = fields.get(key)
        {
            name.clone()
        } else if menu.path == "/interface/ethernet/switch"
            && let Some(number) = number
        {
            format!("switch{}", u32::from(number) + 1).into()
        } else if has_only_defaults(menu, fields) {
            return Ok(None);
        } else {
            return Err("which row has that number depends on the hardware");
        };
        self.reveal(menu, [(key, name)].into()).map(Some)
    }

    /// Adds a row that the router had from the start.
    fn reveal(&mut self, menu: &Menu, mut row: Fields) -> Result<Id> {
        let name = row.get("default-name").or(row.get("name")).cloned();
        let mut path = &menu.path;
        // `/interface` has no rows of its own. Only the name can tell that this one is a port.
        if menu.path == INTERFACES {
            let ethernet = catalog::menu(ETHERNET).ok_or(NOT_IN_EXPORT)?;
            if !name
                .as_ref()
                .is_some_and(|name| ethernet.has_factory_prefix(&name.lossy()))
            {
                return Err(NOT_IN_EXPORT);
            }
            if !self.model.knows(ETHERNET) {
                self.model.insert_blank(ethernet);
            }
            path = &ethernet.path;
        }
        if has_ports(menu)
            && let Some(name) = name
        {
            row = [("default-name", name.clone()), ("name", name)].into();
        } else if menu.takes_new_rows() {
            row.set("default", "true");
        }
        let prepared = self.prepare(
            path,
            &Op::Add {
                fields: row,
                before: None,
            },
        )?;
        self.model.commit(&prepared);
        Ok(Id(self.last_id))
    }
}

/// The fields to write and those to unset. Where "not set" is another value than the default, `!field` writes that.
fn assignments(menu: &Menu, instruction: &Instruction) -> (Fields, Vec<Name>) {
    let mut fields = instruction.fields.clone();
    let mut unset = Vec::new();
    fold_netmask(menu, &mut fields);
    // Some releases export "not set" as `""`, even in a field that takes no empty value: `dst-address=""`.
    fields.retain(|name, text| {
        let is_unset = text.is_empty()
            && menu
                .field(name)
                .is_some_and(|field| field.read_back(text).is_err_and(|bad| bad.sure));
        if is_unset {
            unset.push(name.into());
        }
        !is_unset
    });
    for field in instruction.unset.iter().filter_map(|name| menu.field(name)) {
        match (&field.default, &field.clear) {
            (Some(default), Some(clear)) if default != clear => {
                fields.set(field.name.clone(), clear.as_str())
            }
            _ => unset.push(field.name.clone()),
        }
    }
    (fields, unset)
}

/// `address=192.0.2.1 netmask=255.255.255.0` is how the console also takes `address=192.0.2.1/24`.
fn fold_netmask(menu: &Menu, fields: &mut Fields) {
    let has_netmask = menu
        .field("netmask")
        .is_some_and(|field| field.shown_as == Some(ShownAs::Netmask));
    if has_netmask
        && let (Ok(address), Ok(netmask)) =
            (fields.str("address").parse(), fields.str("netmask").parse())
        && let Ok(prefix) = Ipv4Net::with_netmask(address, netmask)
    {
        fields.set("address", prefix.to_string());
        fields.remove("netmask");
    }
}

/// Whether no router would have exported a line with this fault. An export does leave out passwords.
fn suggests_an_edit(refusal: &Refusal) -> bool {
    refusal.sure
        && match refusal.reason {
            Reason::MissingField => refusal
                .field
                .as_ref()
                .is_some_and(|name| name != "password"),
            Reason::BadValue { .. } | Reason::Inconsistent { .. } => true,
            _ => false,
        }
}

/// Whether a `find` by this field can be for a row that came with the router.
fn names_a_factory_row(menu: &Menu, field: &Name) -> bool {
    menu.is_identity(field) || menu.state.contains(field) || (field == "name" && has_ports(menu))
}

fn has_only_defaults(menu: &Menu, fields: &Fields) -> bool {
    fields.iter().all(|(name, text)| {
        menu.field(name)
            .is_some_and(|field| field.is_as_absent(text))
    })
}
