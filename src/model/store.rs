//! The tables of one router, and how a write changes them.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::refusal::{broken_check, missing_fields};
use super::scope::Completeness;
use super::{Fields, Id, Op, Reason, Refusal, Row, Table};
use crate::base::text::{Name, Text};
use crate::catalog::{Field, INTERFACES, Kind, Menu, MenuTrait, Trait, Type, Version, scalar};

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

/// Cloning is cheap: tables are copied when they are first written.
#[derive(Debug, Clone)]
pub struct Model {
    pub version: Version,
    /// `None` is a menu that the router is known to lack.
    tables: BTreeMap<Name, Option<Arc<Table>>>,
}

/// An operation that has been checked but not carried out.
#[derive(Debug)]
pub struct Prepared {
    pub refusals: Vec<Refusal>,
    pub old: Option<Arc<Row>>,
    /// The row as it would read back; `None` after a removal.
    pub new: Option<Arc<Row>>,
    menu: Arc<Menu>,
    position: Option<Option<Id>>,
}

impl Model {
    /// A router of which nothing has been read yet.
    pub fn new(version: Version) -> Self {
        Self {
            version,
            tables: BTreeMap::new(),
        }
    }

    pub fn insert(&mut self, table: Table) {
        self.tables
            .insert(table.menu().path.clone(), Some(Arc::new(table)));
    }

    /// Adds `menu` as a blank router has it: its stock rows, or its one record.
    pub fn insert_blank(&mut self, menu: &Arc<Menu>) {
        let stock = menu.stock.iter().zip(0..).map(|(stock, number)| {
            let spell = |name: &str, text: Text| {
                menu.field(name)
                    .and_then(|field| field.read_back(&text).ok())
                    .unwrap_or(text)
            };
            let mut fields: Fields = stock
                .iter()
                .map(|(name, text)| (name.clone(), spell(name, text.as_str().into())))
                .collect();
            if menu.takes_new_rows()
                && !fields.is_routers_own()
                && !menu.is(MenuTrait::StockUnmarked)
            {
                fields.set("default", "true");
            }
            // The loopback interface is `*1`; other menus count from `*0`.
            Row {
                id: Id(number + u64::from(menu.path == INTERFACES)),
                fields,
            }
        });
        let record = (menu.kind == Kind::Settings).then(|| Row {
            id: Id::NONE,
            fields: Fields::default(),
        });
        self.insert(Table::new(Arc::clone(menu), stock.chain(record)));
    }

    /// Records that the router has no such menu.
    pub fn insert_absent(&mut self, path: &str) {
        self.tables.insert(path.into(), None);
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
        field.refers.iter().find_map(|target| {
            let table = self.table(&target.menu)?;
            let by_field = || {
                table.rows().find(|row| {
                    row.fields
                        .get(&target.field)
                        .is_some_and(|text| text.as_bytes() == name)
                })
            };
            Some((
                table,
                if target.field == "name" {
                    table.named(name)
                } else {
                    by_field()
                }?,
            ))
        })
    }

    /// The rows with a hard reference to the row of `menu` called `name`, and the field that has it.
    pub fn referrers(&self, menu: &Menu, name: &Text) -> Vec<(&Table, &Arc<Row>, &Field)> {
        let mut found = Vec::new();
        for table in self.tables().filter(|table| !table.is_empty()) {
            for row in table.mentioning(name.as_bytes()) {
                let links = row.fields.iter().filter_map(|(field, text)| {
                    let field = table
                        .menu()
                        .field(field)
                        .filter(|field| field.links_to(menu))?;
                    field
                        .names(text)
                        .any(|item| item == name.as_bytes())
                        .then_some((table, row, field))
                });
                found.extend(links);
            }
        }
        found
    }

    /// Works out what `op` would do and why it might be refused. An added row gets `new_id`.
    pub fn prepare(&self, table: &Table, op: &Op, new_id: Id) -> Prepared {
        let menu = table.menu();
        let mut prepared = Prepared {
            refusals: Vec::new(),
            old: None,
            new: None,
            menu: Arc::clone(menu),
            position: None,
        };
        let refusals = &mut prepared.refusals;
        let no_such_row = || Refusal::new(Reason::NoSuchRow, "no such item");
        if let Op::Set { id, .. } | Op::Move { id, .. } | Op::Remove { id } = op {
            prepared.old = table.get(*id).cloned();
        }
        match (op, &prepared.old) {
            (Op::Add { fields, before }, _) => {
                if !menu.takes_new_rows() {
                    refusals.push(Refusal::new(Reason::Fixed, "no such command"));
                }
                refusals.extend(
                    before
                        .filter(|before| table.get(*before).is_none())
                        .map(|_| no_such_row()),
                );
                let presets = menu.presets().map(|(name, text)| (name.clone(), text));
                let row = self.assign(menu, Some(&presets.collect()), fields, &[], refusals);
                refusals.extend(missing_fields(menu, fields, self));
                self.check_row(menu, None, &row, refusals);
                prepared.new = Some(Arc::new(Row {
                    id: new_id,
                    fields: row,
                }));
                prepared.position = before.map(Some);
            }
            (_, None) => refusals.push(no_such_row()),
            (Op::Set { fields, unset, .. }, Some(old)) => {
                refusals.extend(self.immovable(menu, old, "change"));
                let row = self.assign(menu, Some(&old.fields), fields, unset, refusals);
                self.check_row(menu, Some(old), &row, refusals);
                prepared.new = Some(Arc::new(Row {
                    id: old.id,
                    fields: row,
                }));
            }
            (Op::Move { id, before }, Some(old)) => {
                if *before == Some(*id) {
                    refusals.push(Refusal::new(
                        Reason::Fixed,
                        "failure: can not move object before itself",
                    ));
                }
                let anchor = before.and_then(|before| table.get(before));
                refusals.extend(
                    [Some(old), anchor]
                        .into_iter()
                        .flatten()
                        .find_map(|row| self.immovable(menu, row, "move")),
                );
                (prepared.new, prepared.position) = (Some(Arc::clone(old)), Some(*before));
            }
            (Op::Remove { .. }, Some(old)) => refusals.extend(self.immovable(menu, old, "remove")),
        }
        prepared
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
        match (old, new) {
            (_, Some(new)) => {
                table.put(Arc::clone(new));
                position.inspect(|before| table.place(new.id, *before));
            }
            (Some(old), None) => drop(table.delete(old.id)),
            (None, None) => return,
        }
        let own_menu = self.mirror(menu, old.as_deref(), new.as_deref());
        // RouterOS links by id: a new name shows everywhere at once, and a dead link shows the id.
        if let Some((old, old_name)) = old
            .as_ref()
            .and_then(|old| Some((old, old.fields.get("name")?)))
        {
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
    }

    fn relink(&mut self, menu: &Menu, from: &Text, to: &Text) {
        let rewrite = |(table, row, field): (&Table, &Arc<Row>, &Field)| {
            let text = field.renamed(row.fields.get(&field.name)?, |name| {
                (name == from.as_bytes()).then(|| to.clone())
            })?;
            Some((table.menu().path.clone(), row.id, field.name.clone(), text))
        };
        let edits: Vec<_> = self
            .referrers(menu, from)
            .into_iter()
            .filter_map(rewrite)
            .collect();
        for (path, id, name, text) in edits {
            if let Some(table) = self.table_mut(&path)
                && let Some(mut row) = table.get(id).map(|row| Row::clone(row))
            {
                row.fields.set(name, text);
                table.put(row);
            }
        }
    }

    /// Keeps `/interface` and the interface's own menu in step. Returns that menu if it was written through `/interface`.
    fn mirror(&mut self, menu: &Menu, old: Option<&Row>, new: Option<&Row>) -> Option<Arc<Menu>> {
        let id = new.or(old)?.id;
        let twin = if menu.is(MenuTrait::Interface) {
            INTERFACES.into()
        } else if menu.path == INTERFACES {
            self.tables()
                .find(|table| table.menu().is(MenuTrait::Interface) && table.get(id).is_some())?
                .menu()
                .path
                .clone()
        } else {
            return None;
        };
        let table = self.table_mut(&twin)?;
        let Some(new) = new else {
            return table.delete(id).and(None);
        };
        let mut fields = table.get(id).map_or_else(
            || Fields::from([("type", menu.interface_type())]),
            |row| row.fields.clone(),
        );
        for name in SHARED_FIELDS {
            match new.fields.get(name) {
                Some(text) => fields.set(name, text.clone()),
                None if old.is_some_and(|old| old.fields.has(name)) => drop(fields.remove(name)),
                None => {}
            }
        }
        table.put(Row { id, fields });
        (menu.path == INTERFACES).then(|| Arc::clone(table.menu()))
    }

    fn assign(
        &self,
        menu: &Menu,
        old: Option<&Fields>,
        written: &Fields,
        unset: &[Name],
        refusals: &mut Vec<Refusal>,
    ) -> Fields {
        let mut row = old.cloned().unwrap_or_default();
        let assignments = written
            .iter()
            .map(|(name, text)| (name, Some(text)))
            .chain(unset.iter().map(|name| (name, None)));
        for (name, text) in assignments {
            let Some(field) = menu
                .field(name)
                .filter(|field| field.exists_in(self.version))
            else {
                refusals.push(
                    Refusal::new(Reason::UnknownField, format!("unknown parameter {name}"))
                        .of_field(name, true),
                );
                text.inspect(|text| row.set(name.clone(), (*text).clone()));
                continue;
            };
            // Where both names are taken, reads use the new one.
            let stored = field
                .becomes
                .as_ref()
                .filter(|new| {
                    menu.field(new)
                        .is_some_and(|new| new.exists_in(self.version))
                })
                .unwrap_or(name);
            let Some(text) = text else {
                if field.is(Trait::Required) {
                    refusals.push(
                        Refusal::new(Reason::MissingField, format!("missing ={name}="))
                            .of_field(name, true),
                    );
                }
                row.remove(stored);
                continue;
            };
            let merged = row.get(name).and_then(|old| merge(field, old, text));
            let value = field
                .read_back(merged.as_ref().unwrap_or(text))
                .unwrap_or_else(|bad| {
                    // A release newer than the catalog may take values that we have not heard of.
                    let sure = bad.sure
                        && (field.kind != Type::Enum || self.version.series() <= Version::CATALOG);
                    refusals.push(
                        Refusal::new(Reason::BadValue { remedy: bad.remedy }, bad.says)
                            .of_field(name, sure),
                    );
                    text.clone()
                });
            refusals.extend(self.missing_referent(field, &value));
            if name == "comment" && value.is_empty() || field.kind == Type::Flag && value == "false"
            {
                row.remove(stored);
            } else {
                row.set(stored.clone(), value);
            }
        }
        if menu.field_is("network", Trait::Generated)
            && !written.has("network")
            && let Some(net) = scalar::prefix(written.str("address"))
        {
            let address = written.get("address").cloned().unwrap_or_default();
            row.set("network", address.derive(net.network().to_string()));
        }
        row
    }

    fn check_row(
        &self,
        menu: &Menu,
        old: Option<&Arc<Row>>,
        row: &Fields,
        refusals: &mut Vec<Refusal>,
    ) {
        refusals.extend(
            menu.checks
                .iter()
                .filter_map(|check| broken_check(menu, check, row)),
        );
        refusals.extend(self.duplicate(
            menu,
            old.map(|old| old.id),
            old.map(|old| &old.fields),
            row,
        ));
    }
}

/// What `set` makes of the two kinds of field that it merges into instead of replacing.
fn merge(field: &Field, old: &Text, written: &Text) -> Option<Text> {
    let is_negated = |item: &[u8]| item.starts_with(b"!");
    let survives = |item: &&[u8]| {
        if field.is(Trait::Completed) {
            !written
                .items()
                .any(|new| new.strip_prefix(b"!") == Some(item))
        } else {
            !written
                .items()
                .any(|new| is_negated(new) == is_negated(item))
        }
    };
    (field.is(Trait::Completed) || field.is(Trait::Merged)).then(|| {
        written.derive(
            written
                .items()
                .chain(old.items().filter(survives))
                .collect::<Vec<_>>()
                .join(&b','),
        )
    })
}
