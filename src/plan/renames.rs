//! Rows as they will read once their referents have been renamed.
//!
//! RouterOS links by id, so a rename reaches every hard referrer with no write of its own.

use std::sync::Arc;

use foldhash::HashMap;

use crate::catalog::{Menu, Trait};
use crate::model::{Fields, Row};
use crate::text::{Name, Text};

#[derive(Default)]
pub(super) struct Renames(HashMap<Name, HashMap<Text, Text>>);

impl Renames {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn insert(&mut self, menu: &Menu, from: &Text, to: &Text) {
        for path in menu.answers_to() {
            self.0.entry(path.into()).or_default().insert(from.clone(), to.clone());
        }
    }

    pub fn forget(&mut self, menu: &Menu, from: &Text) -> Option<Text> {
        menu.answers_to().filter_map(|path| self.0.get_mut(path)?.remove(from)).last()
    }

    /// `None` if no name in `fields` changes.
    pub fn applied(&self, menu: &Menu, fields: &Fields) -> Option<Fields> {
        let mut result: Option<Fields> = None;
        for (name, text) in fields.iter().take_while(|_| !self.is_empty()) {
            let Some(field) = menu.field(name).filter(|field| !field.is(Trait::Soft)) else { continue };
            let rename =
                |name: &[u8]| field.refers.iter().find_map(|target| self.0.get(&target.menu)?.get(name).cloned());
            if let Some(text) = field.renamed(text, rename) {
                result.get_or_insert_with(|| fields.clone()).set(name.clone(), text);
            }
        }
        result
    }

    pub fn view(&self, menu: &Menu, row: &Arc<Row>) -> Arc<Row> {
        self.applied(menu, &row.fields).map_or_else(|| Arc::clone(row), |fields| Arc::new(Row { id: row.id, fields }))
    }
}
