//! Which fields the lines of a script or a compact export give a value, or unset.
//!
//! Someone chose those, even where the value is the catalog's default: `allow-remote-requests=no` undoes what a
//! factory router comes with. A verbose export spells out everything, so there it says nothing.

use foldhash::HashMap;

use crate::base::text::Name;
use crate::catalog::{INTERFACES, Menu, MenuTrait};
use crate::model::Id;

#[derive(Debug, Clone, Default)]
pub struct Spelled(HashMap<(Name, Id), Vec<Name>>);

impl Spelled {
    pub(super) fn record(&mut self, menu: &Menu, id: Id, names: impl Iterator<Item = Name>) {
        let spelled = self.0.entry(place(menu, id)).or_default();
        for name in names {
            // A release that takes both names of a field shows the new one.
            spelled.extend(menu.field(&name).and_then(|field| field.becomes.clone()));
            spelled.push(name);
        }
    }

    /// The fields that were spelled out for this row.
    pub fn of(&self, menu: &Menu, id: Id) -> &[Name] {
        self.0.get(&place(menu, id)).map_or(&[], Vec::as_slice)
    }
}

/// A port is one row, whether a line sets it under `/interface` or under its own menu.
fn place(menu: &Menu, id: Id) -> (Name, Id) {
    if menu.is(MenuTrait::Interface) {
        (INTERFACES.into(), id)
    } else {
        (menu.path.clone(), id)
    }
}
