//! Runs an export's statements on a model.

use std::sync::Arc;

use super::statement::{Pick, Statement, Verb};
use crate::base::text::{Name, Text};
use crate::catalog::{INTERFACES, Kind, Menu, MenuTrait};
use crate::model::{Fields, Id, Model, Op, Prepared, Reason, Refusal, Row, Table};

/// The id that RouterOS gives the last of a menu's late stock rows.
const LAST_ID: Id = Id(0xFFFF_FFFE);
/// Above the ids of stock rows.
const FIRST_ID: u64 = 0x100;

const ETHERNET: &str = "/interface/ethernet";

pub struct Replay {
    pub model: Model,
    last_id: u64,
}

impl Replay {
    pub fn new(model: Model) -> Self {
        Self {
            model,
            last_id: FIRST_ID,
        }
    }

    /// Returns what is doubtful about a statement that was carried out, or else why it was not.
    pub fn run(&mut self, statement: &Statement) -> Result<Vec<String>, String> {
        let Statement {
            path,
            verb,
            pick,
            before,
            ..
        } = statement;
        let menu = Arc::clone(self.table(path)?.menu());
        let (mut fields, mut doubts) = (statement.fields.clone(), Vec::new());
        let mut unset = statement.unset.clone();
        unset.retain(|name| {
            let Some(field) = menu.field(name) else {
                return false;
            };
            match (&field.default, &field.clear) {
                (Some(default), Some(clear)) if default != clear => {
                    fields.set(name.clone(), clear.as_str())
                }
                _ => return true,
            }
            false
        });
        let ids = match (verb, pick) {
            (Verb::Add, _) if menu.takes_new_rows() => {
                let before = before
                    .as_ref()
                    .map(|pick| self.existing(path, pick))
                    .transpose()?;
                doubts.extend(self.add(
                    &menu,
                    fields.clone(),
                    before.and_then(|ids| ids.first().copied()),
                )?);
                unset.retain(|name| menu.field(name).is_some_and(|field| field.preset.is_some()));
                fields = Fields::default();
                if unset.is_empty() {
                    Vec::new()
                } else {
                    vec![Id(self.last_id)]
                }
            }
            (Verb::Set, None) if menu.kind == Kind::Settings => vec![Id::NONE],
            (Verb::Set, Some(pick)) => self.picked(&menu, pick, &fields)?,
            (Verb::Remove, Some(pick)) if menu.takes_new_rows() => self.existing(path, pick)?,
            _ => return Err("the menu does not take this command".into()),
        };
        for id in ids {
            let op = match verb {
                Verb::Remove => Op::Remove { id },
                _ => Op::Set {
                    id,
                    fields: fields.clone(),
                    unset: unset.clone(),
                },
            };
            let prepared = self.prepare(path, &op)?;
            // Ports swap names in passing, and go by their factory names anyway.
            let is_taken = |refusal: &Refusal| {
                refusal.sure && matches!(refusal.reason, Reason::Duplicate { .. })
            };
            if !menu.is(MenuTrait::Interface) && prepared.refusals.iter().any(is_taken) {
                return Err("an earlier line gives another row the same identity".into());
            }
            doubts.extend(self.commit(&prepared));
        }
        Ok(doubts)
    }

    fn table(&self, path: &str) -> Result<&Table, String> {
        self.model
            .table(path)
            .ok_or_else(|| "the catalog lacks the menu".to_owned())
    }

    fn prepare(&mut self, path: &str, op: &Op) -> Result<Prepared, String> {
        self.last_id += 1;
        Ok(self.model.prepare(self.table(path)?, op, Id(self.last_id)))
    }

    /// A router holds what it exported, whatever the model thinks. But the file may have been edited.
    fn commit(&mut self, prepared: &Prepared) -> Vec<String> {
        self.model.commit(prepared);
        let doubted = prepared
            .refusals
            .iter()
            .filter(|refusal| refusal.sure)
            .filter(|refusal| match refusal.reason {
                Reason::MissingField => refusal
                    .field
                    .as_ref()
                    .is_some_and(|name| name != "password"),
                Reason::BadValue { .. } | Reason::Inconsistent { .. } => true,
                _ => false,
            });
        doubted
            .map(|refusal| format!("RouterOS may refuse this with `{}`", refusal.says))
            .collect()
    }

    fn add(
        &mut self,
        menu: &Menu,
        fields: Fields,
        before: Option<Id>,
    ) -> Result<Vec<String>, String> {
        let mut prepared = self.prepare(
            &menu.path,
            &Op::Add {
                fields: fields.clone(),
                before,
            },
        )?;
        let same_key = |other: &Row| {
            menu.key
                .iter()
                .all(|name| other.fields.canonical(menu, name) == fields.canonical(menu, name))
        };
        let twin = prepared
            .refusals
            .iter()
            .find_map(|refusal| match &refusal.reason {
                Reason::Duplicate {
                    menu: holder,
                    other,
                    ..
                } if refusal.sure && holder.path == menu.path && same_key(other) => Some(other),
                _ => None,
            });
        let namesake = fields.get("name").filter(|_| menu.is(MenuTrait::Interface));
        match twin.or_else(|| self.model.table(&menu.path)?.named(namesake?.as_bytes())) {
            // What one release has from the start, another adds.
            Some(twin) if twin.fields.is_stock(menu) => {
                prepared = self.prepare(
                    &menu.path,
                    &Op::Set {
                        id: twin.id,
                        fields,
                        unset: Vec::new(),
                    },
                )?;
            }
            Some(_) => return Err("an earlier line adds the same row".into()),
            None => {}
        }
        Ok(self.commit(&prepared))
    }

    /// The rows that `pick` means, of those that the model has.
    fn existing(&self, path: &str, pick: &Pick) -> Result<Vec<Id>, String> {
        let table = self.table(path)?;
        let ids = match pick {
            Pick::Find(terms) => {
                Some(find(table, terms)).filter(|ids| !ids.is_empty() || terms.is_empty())
            }
            Pick::Listed(list) => items(table, list)
                .iter()
                .map(|item| listed(table, item))
                .collect(),
        };
        ids.ok_or_else(|| "the row that it names is not in the export".into())
    }

    /// As [`Self::existing`], but an export never adds the rows that came with the hardware: `set` shows them.
    fn picked(&mut self, menu: &Menu, pick: &Pick, fields: &Fields) -> Result<Vec<Id>, String> {
        let table = self.table(&menu.path)?;
        let list = match pick {
            Pick::Find(terms) => {
                let is_identity = |name: &Name| {
                    menu.is_identity(name)
                        || menu.state.contains(name)
                        || name == "name" && has_ports(menu)
                };
                return match self.existing(&menu.path, pick) {
                    Ok(ids) if ids.is_empty() && (has_ports(menu) || !menu.takes_new_rows()) => {
                        Err("which rows it finds depends on the hardware".into())
                    }
                    Err(_) if terms.iter().all(|(name, _)| is_identity(name)) => {
                        Ok(vec![self.reveal(menu, terms.clone())?])
                    }
                    found => found,
                };
            }
            Pick::Listed(list) => items(table, list),
        };
        let mut ids = Vec::new();
        for item in list {
            let table = self.table(&menu.path)?;
            let number = item.as_str().and_then(|item| item.parse::<u16>().ok());
            // A verbose export gives the name too, which is safer than counting.
            let by_name = fields
                .get("name")
                .filter(|_| number.is_some())
                .and_then(|name| table.named(name.as_bytes()));
            let key =
                menu.key.first().map_or(
                    "name",
                    |key| if key == "default-name" { "name" } else { key },
                );
            let name = match number {
                _ if let Some(id) = by_name.map(|row| row.id).or_else(|| listed(table, &item)) => {
                    ids.push(id);
                    continue;
                }
                None if Id::parse(item.as_bytes()).is_none() => item,
                _ if let Some(name) = fields.get(key).filter(|_| menu.kind == Kind::Fixed) => {
                    name.clone()
                }
                Some(number) if menu.path == "/interface/ethernet/switch" => {
                    format!("switch{}", u32::from(number) + 1).into()
                }
                _ if fields.iter().all(|(name, text)| {
                    menu.field(name)
                        .is_some_and(|field| field.is_as_absent(text))
                }) =>
                {
                    continue;
                }
                _ => return Err("which row has that number depends on the hardware".into()),
            };
            ids.push(self.reveal(menu, [(key, name)].into())?);
        }
        Ok(ids)
    }

    /// Adds a row that the router had from the start.
    fn reveal(&mut self, menu: &Menu, mut identity: Fields) -> Result<Id, String> {
        let name = identity
            .get("default-name")
            .or(identity.get("name"))
            .cloned();
        let is_port = name.as_ref().is_some_and(|name| {
            crate::catalog::menu(ETHERNET)
                .is_some_and(|menu| menu.has_factory_prefix(&name.lossy()))
        });
        if menu.path == INTERFACES && !is_port {
            return Err("the row that it names is not in the export".into());
        }
        if let Some(name) = name.filter(|_| has_ports(menu)) {
            identity = [("default-name", name.clone()), ("name", name)].into();
        } else if menu.takes_new_rows() {
            identity.set("default", "true");
        }
        let path = if menu.path == INTERFACES {
            ETHERNET
        } else {
            &menu.path
        };
        if let Some(ethernet) = crate::catalog::menu(path).filter(|_| !self.model.knows(path)) {
            self.model.insert_blank(ethernet);
        }
        let prepared = self.prepare(
            path,
            &Op::Add {
                fields: identity,
                before: None,
            },
        )?;
        self.model.commit(&prepared);
        Ok(Id(self.last_id))
    }
}

fn has_ports(menu: &Menu) -> bool {
    menu.path == INTERFACES
        || menu.is(MenuTrait::Interface) && menu.state.iter().any(|name| name == "default-name")
}

fn find(table: &Table, terms: &Fields) -> Vec<Id> {
    let menu = table.menu();
    let wanted: Vec<_> = terms
        .iter()
        .map(|(name, text)| (name, menu.canonical(name, text)))
        .collect();
    let holds = |row: &Row, (name, meaning): &(&Name, Text)| match name.as_str() {
        "default" | "dynamic" => row.fields.is_true(name) == (meaning == "true"),
        // A stock row's factory name is the one that it has in the catalog.
        "default-name" if row.fields.is_true("default") => row.fields.get("name") == Some(meaning),
        _ => row.fields.canonical(menu, name) == *meaning,
    };
    table
        .rows()
        .filter(|row| wanted.iter().all(|term| holds(row, term)))
        .map(|row| row.id)
        .collect()
}

/// A name may have a comma in it.
fn items(table: &Table, list: &Text) -> Vec<Text> {
    if table.named(list.as_bytes()).is_some() {
        vec![list.clone()]
    } else {
        list.items().map(Text::from).collect()
    }
}

/// The row with this name, number or id.
fn listed(table: &Table, item: &Text) -> Option<Id> {
    let menu = table.menu();
    let by_key = || {
        menu.key
            .first()
            .and_then(|key| table.rows().find(|row| row.fields.get(key) == Some(item)))
    };
    let late_ids = menu.stock.len().saturating_sub(menu.late_stock) as u64..menu.stock.len() as u64;
    match (
        Id::parse(item.as_bytes()),
        item.as_str().and_then(|item| item.parse::<usize>().ok()),
    ) {
        (Some(LAST_ID), _) => late_ids.last().map(Id),
        (Some(id), _) => table.get(id).filter(|_| id == Id(0)).map(|row| row.id),
        // Hardware rows are known only as far as the export names them, so they cannot be counted.
        (_, Some(_))
            if menu.stock.is_empty() && table.rows().any(|row| row.fields.is_stock(menu))
                || has_ports(menu) =>
        {
            None
        }
        (_, Some(number)) => {
            let ids = || table.rows().map(|row| row.id);
            ids()
                .filter(|id| !late_ids.contains(&id.0))
                .chain(ids().filter(|id| late_ids.contains(&id.0)))
                .nth(number)
        }
        _ => None,
    }
    .or_else(|| {
        table
            .named(item.as_bytes())
            .or_else(by_key)
            .map(|row| row.id)
    })
}
