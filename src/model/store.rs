//! The tables of one router, and the links between their rows.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::scope::Completeness;
use super::{Fields, Id, Row, Table};
use crate::base::text::{Name, Text};
use crate::catalog::{Field, INTERFACES, Kind, Menu, MenuTrait, Version};

/// Cloning is cheap: tables are copied when they are first written.
#[derive(Debug, Clone)]
pub struct Model {
    pub version: Version,
    /// `None` is a menu that the router is known to lack.
    tables: BTreeMap<Name, Option<Arc<Table>>>,
    /// How many rows the router has, dynamic ones included, in the menus that were counted.
    sizes: BTreeMap<Name, usize>,
}

impl Model {
    /// A router of which nothing has been read yet.
    pub fn new(version: Version) -> Self {
        Self {
            version,
            tables: BTreeMap::new(),
            sizes: BTreeMap::new(),
        }
    }

    pub fn insert(&mut self, table: Table) {
        self.tables
            .insert(table.menu().path.clone(), Some(Arc::new(table)));
    }

    /// Adds `menu` as a blank router has it: its stock rows, or its one record.
    pub fn insert_blank(&mut self, menu: &Arc<Menu>) {
        // The loopback interface is `*1`; other menus count from `*0`.
        let first_id = if menu.path == INTERFACES { 1 } else { 0 };
        let mut rows = Vec::new();
        for (number, stock) in (first_id..).zip(&menu.stock) {
            let mut fields = Fields::default();
            for (name, text) in stock {
                let text = Text::from(text.as_str());
                let shown = menu
                    .field(name)
                    .and_then(|field| field.read_back(&text).ok());
                fields.set(name.clone(), shown.unwrap_or(text));
            }
            if menu.takes_new_rows()
                && !fields.is_routers_own()
                && !menu.is(MenuTrait::StockUnmarked)
            {
                fields.set("default", "true");
            }
            rows.push(Row {
                id: Id(number),
                fields,
            });
        }
        if menu.kind == Kind::Settings {
            rows.push(Row {
                id: Id::NONE,
                fields: Fields::default(),
            });
        }
        self.insert(Table::new(Arc::clone(menu), rows));
    }

    /// Records that the router has no such menu.
    pub fn insert_absent(&mut self, path: &str) {
        self.tables.insert(path.into(), None);
    }

    pub fn set_size(&mut self, path: Name, rows: usize) {
        self.sizes.insert(path, rows);
    }

    /// How many rows the router counted in the menu, if it was asked to.
    pub fn size(&self, path: &str) -> Option<usize> {
        self.sizes.get(path).copied()
    }

    /// How much is known of the menu's rows.
    pub fn completeness(&self, path: &str) -> Completeness<'_> {
        match self.tables.get(path) {
            None => Completeness::Unread,
            Some(None) => Completeness::Absent,
            Some(Some(table)) => table.completeness(),
        }
    }

    /// Whether a row that [`Model::rows`] does not give is surely not on the router.
    pub fn has_all_rows(&self, path: &str) -> bool {
        matches!(
            self.completeness(path),
            Completeness::Whole | Completeness::Absent
        )
    }

    /// Whether the router has answered about the menu at all. Its rows may still be known only in part.
    pub fn knows(&self, path: &str) -> bool {
        self.tables.contains_key(path)
    }

    pub fn table(&self, path: &str) -> Option<&Table> {
        self.tables.get(path)?.as_deref()
    }

    /// For changes that RouterOS makes by itself. Nothing is checked, and no link follows.
    pub fn table_mut(&mut self, path: &str) -> Option<&mut Table> {
        self.tables.get_mut(path)?.as_mut().map(Arc::make_mut)
    }

    pub fn tables(&self) -> impl Iterator<Item = &Table> {
        self.tables.values().filter_map(Option::as_deref)
    }

    /// The rows of a menu in order; none if it is absent or unread. See [`Model::has_all_rows`].
    pub fn rows<'a>(&'a self, path: &str) -> impl Iterator<Item = &'a Arc<Row>> + use<'a> {
        self.table(path).into_iter().flat_map(Table::rows)
    }

    /// The row that `name` means in `field`.
    pub fn referent(&self, field: &Field, name: &[u8]) -> Option<(&Table, &Arc<Row>)> {
        for target in &field.refers {
            let Some(table) = self.table(&target.menu) else {
                continue;
            };
            let row = if target.field == "name" {
                table.named(name)
            } else {
                table.rows().find(|row| {
                    row.fields
                        .get(&target.field)
                        .is_some_and(|text| text.as_bytes() == name)
                })
            };
            if let Some(row) = row {
                return Some((table, row));
            }
        }
        None
    }

    /// The rows with a hard reference to the row of `menu` called `name`, and the field that has it.
    pub fn referrers(&self, menu: &Menu, name: &Text) -> Vec<(&Table, &Arc<Row>, &Field)> {
        let mut found = Vec::new();
        for table in self.tables().filter(|table| !table.is_empty()) {
            for row in table.mentioning(name.as_bytes()) {
                for (field, text) in row.fields.iter() {
                    if let Some(field) = table.menu().field(field)
                        && field.links_to(menu)
                        && field.names(text).any(|item| item == name.as_bytes())
                    {
                        found.push((table, row, field));
                    }
                }
            }
        }
        found
    }
}
