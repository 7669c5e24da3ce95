//! Rows as they will read once their referents have been renamed.
//!
//! RouterOS links by id, so a rename reaches every hard referrer with no write of its own.

use std::sync::Arc;

use foldhash::HashMap;

use crate::base::text::{Name, Text};
use crate::catalog::{INTERFACES, Menu, Target, Trait};
use crate::model::{Fields, Row};

#[derive(Default)]
pub(crate) struct Renames {
    /// New names by old ones, for each menu that a reference can look in.
    names: HashMap<Name, HashMap<Text, Text>>,
    /// For each old name of an interface, the menu whose step renames it.
    renamed_in: HashMap<Text, Name>,
}

/// An interface is one row under two menus: `/interface` and its own.
fn holds_interfaces(menu: &Menu) -> bool {
    menu.answers_to().any(|path| path == INTERFACES)
}

impl Renames {
    pub fn is_empty(&self) -> bool {
        self.names.is_empty()
    }

    pub fn insert(&mut self, menu: &Menu, from: &Text, to: &Text) {
        if holds_interfaces(menu) {
            self.renamed_in
                .entry(from.clone())
                .or_insert_with(|| menu.path.clone());
        }
        for path in menu.answers_to() {
            self.names
                .entry(path.into())
                .or_default()
                .insert(from.clone(), to.clone());
        }
    }

    /// Drops a rename, and returns the new name that it had.
    pub fn forget(&mut self, menu: &Menu, from: &Text) -> Option<Text> {
        menu.answers_to()
            .filter_map(|path| self.names.get_mut(path)?.remove(from))
            .last()
    }

    fn new_name(&self, path: &str, old: &[u8]) -> Option<Text> {
        self.names.get(path)?.get(old).cloned()
    }

    /// An interface is one row under two menus. If the files rename `ether2` in `/interface/ethernet`,
    /// this gives its row in `/interface` the new name too.
    pub fn in_other_menu(&self, menu: &Menu, mut row: Arc<Row>) -> Arc<Row> {
        if let Some(old) = row.fields.get("name")
            && self
                .renamed_in
                .get(old)
                .is_some_and(|path| *path != menu.path)
            && holds_interfaces(menu)
            && let Some(new) = self.new_name(INTERFACES, old.as_bytes())
        {
            Arc::make_mut(&mut row).fields.set("name", new);
        }
        row
    }

    /// `None` if no name in `fields` changes.
    pub fn applied(&self, menu: &Menu, fields: &Fields) -> Option<Fields> {
        if self.is_empty() {
            return None;
        }
        let mut result: Option<Fields> = None;
        for (name, text) in fields.iter() {
            let Some(field) = menu.field(name).filter(|field| !field.is(Trait::Soft)) else {
                continue;
            };
            let rename = |name: &[u8]| {
                field
                    .refers
                    .iter()
                    .flat_map(Target::paths)
                    .find_map(|path| self.new_name(path, name))
            };
            if let Some(text) = field.renamed(text, rename) {
                result
                    .get_or_insert_with(|| fields.clone())
                    .set(name.clone(), text);
            }
        }
        result
    }

    /// The row as it will read.
    pub fn view(&self, menu: &Menu, row: &Arc<Row>) -> Arc<Row> {
        self.applied(menu, &row.fields).map_or_else(
            || Arc::clone(row),
            |fields| Arc::new(Row { id: row.id, fields }),
        )
    }
}
