//! How a write changes the model.
//!
//! It takes two calls. `prepare` works out the new row and every refusal, and changes nothing.
//! `commit` then carries the write out, if the caller wants that: the lab does not after a refusal,
//! while rehearsal does, so that one mistake is reported once.

use std::sync::Arc;

use super::constraints::{Touch, broken_check};
use super::refusal::{Reason, Refusal};
use super::row::{Fields, Id, Op, Row};
use super::store::Model;
use super::table::Table;
use crate::base::text::{Name, Text};
use crate::catalog::{Field, INTERFACES, Menu, MenuTrait, Trait, Type, scalar};

/// The fields that `/interface` shows of a row in one of the interface menus.
const SHARED_FIELDS: [&str; 7] = [
    "name",
    "default-name",
    "comment",
    "disabled",
    "dynamic",
    "mtu",
    "l2mtu",
];

/// An operation that has been checked but not carried out.
#[derive(Debug)]
pub struct Prepared {
    pub refusals: Vec<Refusal>,
    pub old: Option<Arc<Row>>,
    /// The row as it would read back; `None` after a removal.
    pub new: Option<Arc<Row>>,
    menu: Arc<Menu>,
    /// The row that it goes before, if it is placed; `Some(None)` for the end.
    position: Option<Option<Id>>,
}

impl Prepared {
    /// The row that it goes before, if the write places it; `Some(None)` for the end.
    pub fn position(&self) -> Option<Option<Id>> {
        self.position
    }
}

fn no_such_row() -> Refusal {
    Refusal::new(Reason::NoSuchRow, "no such item")
}

/// A new row that names itself names nothing yet. That is fine where the catalog says so, and sure to fail only
/// where the row needs the other to exist, as a VLAN needs its interface.
fn doubt_own_name(menu: &Menu, row: &Fields, refusals: &mut Vec<Refusal>) {
    for mut refusal in std::mem::take(refusals) {
        if let Reason::MissingReferent { name } = &refusal.reason
            && let Some(field) = refusal.field.as_ref().and_then(|name| menu.field(name))
            && row.get("name") == Some(name)
            && field.links_to(menu)
        {
            if field.is(Trait::NamesItself) {
                continue;
            }
            refusal.sure &= field.is(Trait::Required) || field.is(Trait::Expected);
        }
        refusals.push(refusal);
    }
}

impl Model {
    /// Works out what `op` would do and why it might be refused. An added row gets `new_id`.
    pub fn prepare(&self, table: &Table, op: &Op, new_id: Id) -> Prepared {
        let menu = table.menu();
        let old = match op {
            Op::Add { .. } => None,
            Op::Set { id, .. } | Op::Move { id, .. } | Op::Remove { id } => table.get(*id).cloned(),
        };
        let mut refusals = Vec::new();
        let mut position = None;
        let new = match (op, &old) {
            (Op::Add { fields, before }, _) => {
                position = before.map(Some);
                let fields = self.added(table, fields, *before, &mut refusals);
                Some(Arc::new(Row { id: new_id, fields }))
            }
            (_, None) => {
                refusals.push(no_such_row());
                None
            }
            (Op::Set { fields, unset, .. }, Some(old)) => {
                refusals.extend(self.untouchable(menu, old, Touch::Change));
                let fields = self.assign(menu, old.fields.clone(), fields, unset, &mut refusals);
                self.check_row(menu, Some(old), &fields, &mut refusals);
                Some(Arc::new(Row { id: old.id, fields }))
            }
            (Op::Move { before, .. }, Some(old)) => {
                position = Some(*before);
                self.check_move(table, old, *before, &mut refusals);
                Some(Arc::clone(old))
            }
            (Op::Remove { .. }, Some(old)) => {
                refusals.extend(self.untouchable(menu, old, Touch::Remove));
                None
            }
        };
        Prepared {
            refusals,
            old,
            new,
            menu: Arc::clone(menu),
            position,
        }
    }

    /// The row that an `add` makes.
    fn added(
        &self,
        table: &Table,
        written: &Fields,
        before: Option<Id>,
        refusals: &mut Vec<Refusal>,
    ) -> Fields {
        let menu = table.menu();
        if !menu.takes_new_rows() {
            refusals.push(Refusal::new(Reason::Fixed, "no such command"));
        }
        if before.is_some_and(|before| table.get(before).is_none()) {
            refusals.push(no_such_row());
        }
        let presets = menu
            .presets()
            .map(|(name, text)| (name.clone(), text))
            .collect();
        let row = self.assign(menu, presets, written, &[], refusals);
        doubt_own_name(menu, &row, refusals);
        self.missing_fields(menu, written, refusals);
        self.check_row(menu, None, &row, refusals);
        row
    }

    fn check_move(
        &self,
        table: &Table,
        row: &Row,
        before: Option<Id>,
        refusals: &mut Vec<Refusal>,
    ) {
        if before == Some(row.id) {
            refusals.push(Refusal::new(
                Reason::Fixed,
                "failure: can not move object before itself",
            ));
        }
        // Nothing can go before a built-in rule either.
        let anchor = before.and_then(|before| table.get(before));
        let refusal = self.untouchable(table.menu(), row, Touch::Move);
        refusals.extend(refusal.or_else(|| self.untouchable(table.menu(), anchor?, Touch::Move)));
    }

    fn check_row(&self, menu: &Menu, old: Option<&Row>, row: &Fields, refusals: &mut Vec<Refusal>) {
        refusals.extend(
            menu.checks
                .iter()
                .filter_map(|check| broken_check(menu, check, row)),
        );
        refusals.extend(self.duplicate(menu, old, row));
    }

    /// `row` as it reads back once the fields are written and unset.
    fn assign(
        &self,
        menu: &Menu,
        mut row: Fields,
        written: &Fields,
        unset: &[Name],
        refusals: &mut Vec<Refusal>,
    ) -> Fields {
        for (name, text) in written.iter() {
            let Some(field) = self.writable(menu, name, refusals) else {
                row.set(name.clone(), text.clone());
                continue;
            };
            let value = self.value_after(field, row.get(name), text, refusals);
            // An empty comment and a flag that is off do not show at all.
            if (name == "comment" && value.is_empty())
                || (field.kind == Type::Flag && value == "false")
            {
                row.remove(self.shown_name(menu, field));
            } else {
                row.set(self.shown_name(menu, field).clone(), value);
            }
        }
        for name in unset {
            let Some(field) = self.writable(menu, name, refusals) else {
                continue;
            };
            if field.is(Trait::Required) {
                refusals.push(
                    Refusal::new(Reason::MissingField, format!("missing ={name}=")).about(name),
                );
            }
            row.remove(self.shown_name(menu, field));
        }
        // The router works out `network` from a new `address`.
        if menu.field_is("network", Trait::Generated)
            && !written.has("network")
            && let Some(prefix) = scalar::prefix(written.str("address"))
        {
            row.set("network", prefix.network().to_string());
        }
        row
    }

    /// The field, if this release has it.
    fn writable<'m>(
        &self,
        menu: &'m Menu,
        name: &Name,
        refusals: &mut Vec<Refusal>,
    ) -> Option<&'m Field> {
        let field = menu
            .field(name)
            .filter(|field| field.exists_in(self.version));
        if field.is_none() {
            refusals.push(
                Refusal::new(Reason::UnknownField, format!("unknown parameter {name}")).about(name),
            );
        }
        field
    }

    /// A release that takes both the old and the new name of a field shows the new one.
    fn shown_name<'f>(&self, menu: &Menu, field: &'f Field) -> &'f Name {
        match &field.becomes {
            Some(new)
                if menu
                    .field(new)
                    .is_some_and(|new| new.exists_in(self.version)) =>
            {
                new
            }
            _ => &field.name,
        }
    }

    /// What a field that held `old` reads back as once `written` is sent.
    fn value_after(
        &self,
        field: &Field,
        old: Option<&Text>,
        written: &Text,
        refusals: &mut Vec<Refusal>,
    ) -> Text {
        let merged = old.and_then(|old| merge(field, old, written));
        let value = match field.read_back(merged.as_ref().unwrap_or(written)) {
            Ok(value) => value,
            Err(bad) => {
                let may_be_new_word = field.may_be_newer_word(written, self.version);
                let remedy = match field.last_release_to_take(written) {
                    Some(last) => format!(
                        "RouterOS {last} was the last to take it. Now it takes {}.",
                        field.describe()
                    ),
                    None => bad.remedy,
                };
                let refusal = Refusal::new(Reason::BadValue { remedy }, bad.says);
                refusals.push(
                    refusal
                        .about(&field.name)
                        .sure_if(bad.sure && !may_be_new_word),
                );
                written.clone()
            }
        };
        refusals.extend(self.missing_referent(field, &value));
        value
    }

    /// Carries out an operation, whatever its refusals.
    pub fn commit(&mut self, prepared: &Prepared) {
        let Prepared {
            menu,
            old,
            new,
            position,
            ..
        } = prepared;
        let Some(table) = self.table_mut(&menu.path) else {
            return;
        };
        if let Some(new) = new {
            table.put(Arc::clone(new));
            if let Some(before) = position {
                table.place(new.id, *before);
            }
        } else if let Some(old) = old {
            table.delete(old.id);
        }
        let own_menu = self.mirror(menu, old.as_deref(), new.as_deref());

        // RouterOS links by id: a new name shows everywhere at once, and a link to a removed row shows the id.
        let Some(old) = old else { return };
        let Some(old_name) = old.fields.get("name") else {
            return;
        };
        let new_name = new
            .as_ref()
            .and_then(|new| new.fields.get("name").cloned())
            .unwrap_or_else(|| old.id.into());
        let has_namesake = self
            .table(&menu.path)
            .is_some_and(|table| table.named(old_name.as_bytes()).is_some());
        if new_name != *old_name && !has_namesake {
            self.relink(own_menu.as_deref().unwrap_or(menu), old_name, &new_name);
        }
    }

    /// Makes the rows that name `from`, a row of `menu`, show `to`.
    fn relink(&mut self, menu: &Menu, from: &Text, to: &Text) {
        let rename = |name: &[u8]| (name == from.as_bytes()).then(|| to.clone());
        let mut edits = Vec::new();
        for (table, row, field) in self.referrers(menu, from) {
            if let Some(text) = row
                .fields
                .get(&field.name)
                .and_then(|text| field.renamed(text, rename))
            {
                edits.push((table.menu().path.clone(), row.id, field.name.clone(), text));
            }
        }
        for (path, id, name, text) in edits {
            if let Some(table) = self.table_mut(&path)
                && let Some(mut row) = table.get(id).map(|row| Row::clone(row))
            {
                row.fields.set(name, text);
                table.put(row);
            }
        }
    }

    /// An interface is one row under two menus, such as `/interface/vlan` and `/interface`. This repeats a
    /// write in the other one, and returns the interface's own menu if the write went through `/interface`.
    fn mirror(&mut self, menu: &Menu, old: Option<&Row>, new: Option<&Row>) -> Option<Arc<Menu>> {
        let id = new.or(old)?.id;
        let other_menu = self.other_menu_of(menu, id)?;
        let table = self.table_mut(&other_menu)?;
        let Some(new) = new else {
            table.delete(id);
            return None;
        };
        let mut fields = match table.get(id) {
            Some(row) => row.fields.clone(),
            None => Fields::from([("type", menu.interface_type())]),
        };
        for name in SHARED_FIELDS {
            if let Some(text) = new.fields.get(name) {
                fields.set(name, text.clone());
            } else if old.is_some_and(|old| old.fields.has(name)) {
                fields.remove(name);
            }
        }
        table.put(Row { id, fields });
        (menu.path == INTERFACES).then(|| Arc::clone(table.menu()))
    }

    fn other_menu_of(&self, menu: &Menu, id: Id) -> Option<Name> {
        if menu.is(MenuTrait::Interface) {
            return Some(INTERFACES.into());
        }
        if menu.path != INTERFACES {
            return None;
        }
        let own = self
            .tables()
            .find(|table| table.menu().is(MenuTrait::Interface) && table.get(id).is_some())?;
        Some(own.menu().path.clone())
    }
}

/// What `set` makes of the two kinds of field that it merges into. `None` for a field that it replaces.
///
/// A group's `policy=write` keeps every other policy. `tcp-flags=fin` over `syn,!ack` keeps the `!ack`.
fn merge(field: &Field, old: &Text, written: &Text) -> Option<Text> {
    if !field.is(Trait::Completed) && !field.is(Trait::Merged) {
        return None;
    }
    let mut items: Vec<&[u8]> = written.items().collect();
    for item in old.items() {
        let is_replaced = if field.is(Trait::Completed) {
            written
                .items()
                .any(|new| new.strip_prefix(b"!") == Some(item))
        } else {
            written
                .items()
                .any(|new| new.starts_with(b"!") == item.starts_with(b"!"))
        };
        if !is_replaced {
            items.push(item);
        }
    }
    Some(items.join(&b',').into())
}
