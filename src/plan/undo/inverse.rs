//! What takes a change to one row back.
//!
//! Two executors use it. The guard's script is written before the apply and runs blind, and an undo
//! is planned afterwards against the live rows. They differ in how they find a row and check it.
//! What they then write is decided here.

use std::sync::Arc;

use crate::base::text::{Name, Text};
use crate::catalog::{Field, Menu, Trait};
use crate::model::{Fields, Id, Row, Table, identity};
use crate::plan::edit::{Edit, live_value};

/// The way back to a row as it was before a change.
#[derive(Clone, Copy)]
pub(crate) struct Inverse<'a> {
    menu: &'a Menu,
    before: &'a Fields,
}

impl<'a> Inverse<'a> {
    pub fn new(menu: &'a Menu, before: &'a Fields) -> Self {
        Self { menu, before }
    }

    /// Takes back an update of these fields: each gets its old value, or is unset if it had none.
    pub fn restore<'n>(self, names: impl IntoIterator<Item = &'n Name>) -> Edit {
        let mut edit = Edit::default();
        for name in names {
            let old = live_value(self.menu, self.before, name);
            edit.want(
                self.menu,
                name,
                old.map(|text| self.to_send(name, text)).as_ref(),
            );
        }
        edit
    }

    /// An old value without what the router had added to it. `eui-64=yes` takes only a bare prefix.
    fn to_send(self, name: &str, text: &Text) -> Text {
        match self.menu.field(name) {
            Some(field) => self.before.as_written(self.menu, field, text),
            None => text.clone(),
        }
    }

    /// Whether an update of the `changed` fields makes the router drop others, which must then be restored too.
    /// A DNS record that goes from `type=A` to `type=CNAME` loses its `address`.
    pub fn drops_fields<'n>(self, changed: impl IntoIterator<Item = &'n Name>) -> bool {
        changed
            .into_iter()
            .any(|name| self.menu.field_is(name, Trait::Decisive))
    }

    /// The fields that such an update may have dropped, and that a `set` can bring back.
    pub fn droppable_fields(self) -> impl Iterator<Item = &'a Field> {
        self.before
            .settings(self.menu)
            .filter_map(|(name, _)| self.menu.field(name))
            .filter(|field| !field.is(Trait::CreateOnly))
    }

    /// Takes back a removal: the values to add the row with, and the fields to unset after that.
    /// The router presets those in every new row, and this one did not have them.
    pub fn add_again(self, can_send: impl Fn(&Field, &Text) -> bool) -> Edit {
        let mut values = Fields::default();
        for (name, text) in self.before.iter() {
            if self
                .menu
                .field(name)
                .is_some_and(|field| can_send(field, text))
            {
                values.set(name.clone(), self.to_send(name, text));
            }
        }
        let mut unset = Vec::new();
        for (name, _) in self.menu.presets() {
            if self.before.get(name).is_none() {
                unset.push(name.clone());
            }
        }
        Edit {
            fields: Edit::for_new_row(self.menu, values.iter()),
            unset,
        }
    }

    /// Takes back a move or the removal of a rule: it goes before the first of these that is still there.
    /// `table` is as before the change.
    pub fn followers(self, table: &'a Table, id: Id) -> impl Iterator<Item = &'a Arc<Row>> {
        identity::followers(table, id, self.before)
    }
}
