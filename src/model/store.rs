//! The tables of one router, and the links between their rows.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::scope::Completeness;
use super::{Fields, Id, Row, Table};
use crate::base::text::{Name, Text};
use crate::catalog::{Field, INTERFACES, Kind, Menu, MenuTrait, Target, Version};

/// Cloning is cheap: tables are copied when they are first written.
#[derive(Debug, Clone)]
pub struct Model {
    pub version: Version,
    /// `None` is a menu that the router is known to lack.
    tables: BTreeMap<Name, Option<Arc<Table>>>,
    /// How many rows the router has, dynamic ones included, in the menus that were counted.
    sizes: foldhash::HashMap<Name, usize>,
}

impl Model {
    /// A router of which nothing has been read yet.
    pub fn new(version: Version) -> Self {
        Self {
            version,
            tables: BTreeMap::new(),
            sizes: foldhash::HashMap::default(),
        }
    }

    /// Adds a table, under its menu as this release has it.
    pub fn insert(&mut self, mut table: Table) {
        let menu = table.menu().in_release(self.version);
        if !Arc::ptr_eq(&menu, table.menu()) {
            let rows = table.rows().map(|row| Row::clone(row));
            table = Table::new(menu, rows).read_in(table.scope().cloned());
        }
        self.tables
            .insert(table.menu().path.clone(), Some(Arc::new(table)));
    }

    /// Takes in the router's release, which may become known only after the first menus have been read.
    pub fn learn_version(&mut self, version: Version) {
        self.version = version;
        let mut changed = Vec::new();
        for table in self.tables() {
            if !Arc::ptr_eq(&table.menu().in_release(version), table.menu()) {
                changed.push(table.clone());
            }
        }
        for table in changed {
            self.insert(table);
        }
    }

    /// Adds `menu` as a blank router has it: its stock rows, or its one record.
    pub fn insert_blank(&mut self, menu: &Arc<Menu>) {
        let menu = &menu.in_release(self.version);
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

    /// Whether the menu has no dynamic row, and all its rows were read: as such, or as many as the router has counted.
    pub(crate) fn has_only_static_rows(&self, path: &str) -> bool {
        let is_counted_in = |table: &Table| self.size(path) == Some(table.len());
        (self.has_all_rows(path) || self.table(path).is_some_and(is_counted_in))
            && !self.rows(path).any(|row| row.fields.is_true("dynamic"))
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

    /// Takes what `other` knows of one menu.
    pub(crate) fn take_table_of(&mut self, other: &Self, path: &Name) {
        if let Some(table) = other.tables.get(path) {
            self.tables.insert(path.clone(), table.clone());
        }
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
            let found = self.row_called(target, name);
            if found.is_some() {
                return found;
            }
        }
        // A VRF that is only planned is not in `/interface` yet.
        if field.refers_to(INTERFACES) {
            for table in self.tables() {
                if table.menu().is(MenuTrait::MakesInterface)
                    && let Some(row) = table.named(name)
                    && !row.fields.is_true("builtin")
                {
                    return Some((table, row));
                }
            }
        }
        None
    }

    fn row_called(&self, target: &Target, name: &[u8]) -> Option<(&Table, &Arc<Row>)> {
        let table = self.table(&target.menu)?;
        if target.field == "name" {
            return Some((table, table.named(name)?));
        }
        let spellings = table.menu().names_of(&target.field);
        let row = table.rows().find(|row| {
            let mut values = spellings.iter().filter_map(|field| row.fields.get(field));
            values.any(|text| text.as_bytes() == name)
        })?;
        Some((table, row))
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
