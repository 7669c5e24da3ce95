//! What has been read from a router, and what a planner can ask to have read.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::base::text::Name;
use crate::catalog::{self, GROUPS, INTERFACES, Kind, Menu, USERS, Version};
use crate::desired::Desired;
use crate::lockout::Session;
use crate::model::{Completeness, Fields, Id, Model, Op, ReadScope, Row, Table, conceal_rows};
use crate::net::Source;

/// A router as far as it has been read.
#[derive(Debug, Clone)]
pub struct Snapshot {
    /// The rows. Each table knows how much of its menu it holds.
    pub model: Model,
    /// How we are logged in; `None` for an export.
    pub session: Option<Session>,
    /// Menus that an export failed to include.
    pub(crate) unreadable: Vec<Name>,
    /// Those, and the menus of which the export's reader had to leave a line out.
    pub(crate) incomplete: Vec<Name>,
    /// Menus that the router has been asked to describe.
    described: BTreeSet<Name>,
    /// Each menu and field that the catalog lacks and that is taken on trust, since no router could be asked.
    unconfirmed: foldhash::HashSet<(Name, Name)>,
}

/// Something to read before planning can go on.
#[derive(Debug, Clone)]
pub enum Need {
    /// This much of a menu.
    Rows(Arc<Menu>, ReadScope),
    /// The router's own account of a menu, to learn whether it has these fields.
    Description(Name, Vec<Name>),
    /// How many rows a menu has, to learn whether it can be searched.
    Size(Name),
}

/// What `/console/inspect` says of a menu. Both lists are empty if there is no such menu.
#[derive(Debug, Default)]
pub struct Description {
    pub commands: Vec<Name>,
    /// Of `add` and `set` together.
    pub arguments: Vec<Name>,
}

impl Description {
    fn takes(&self, argument: &str) -> bool {
        self.arguments.iter().any(|known| known == argument)
    }

    fn has_command(&self, command: &str) -> bool {
        self.commands.iter().any(|known| known == command)
    }

    /// The kind of menu that has these commands. Only a `set` that picks a row takes `numbers`.
    fn kind(&self) -> Kind {
        if self.has_command("add") && self.has_command("move") {
            Kind::Ordered
        } else if self.has_command("add") {
            Kind::List
        } else if self.takes("numbers") {
            Kind::Fixed
        } else {
            Kind::Settings
        }
    }
}

impl Snapshot {
    /// A live router of which nothing has been read yet.
    pub fn live(session: Session) -> Self {
        Self {
            session: Some(session),
            ..Self::of_export(Model::new(Version::CATALOG), Vec::new())
        }
    }

    pub fn of_export(mut model: Model, unreadable: Vec<Name>) -> Self {
        model.mark_values(|menu, _, name, text| Some(menu.field(name)?.conceal(text)));
        Self {
            model,
            session: None,
            incomplete: unreadable.clone(),
            unreadable,
            described: BTreeSet::new(),
            unconfirmed: foldhash::HashSet::default(),
        }
    }

    /// What the rows say of a menu that they leave out, for questions about traffic.
    pub(crate) fn source(&self) -> Source<'_> {
        Source {
            is_export: self.is_offline(),
            unreadable: &self.incomplete,
            as_read: Some(&self.model),
        }
    }

    pub fn is_offline(&self) -> bool {
        self.session.is_none()
    }

    pub(crate) fn is_described(&self, path: &str) -> bool {
        self.described.contains(path)
    }

    /// The menu as this router has it, or else as the catalog does.
    pub fn menu(&self, path: &str) -> Option<&Arc<Menu>> {
        self.model
            .table(path)
            .map(Table::menu)
            .or_else(|| catalog::menu(path))
    }

    /// Takes in a read. `None` means that the router has no such menu.
    pub fn store(&mut self, menu: &Arc<Menu>, scope: ReadScope, rows: Option<Vec<Row>>) {
        let menu = Arc::clone(self.model.table(&menu.path).map_or(menu, Table::menu));
        match rows {
            Some(mut rows) => {
                conceal_rows(&menu, &mut rows);
                self.model
                    .insert(Table::new(menu, rows).read_in(Some(scope)));
            }
            None => self.model.insert_absent(&menu.path),
        }
    }

    /// Takes the router's word on a menu and on the `asked` fields.
    pub fn describe(&mut self, path: &Name, asked: &[Name], description: &Description) {
        self.described.insert(path.clone());
        let is_absent = self.model.completeness(path) == Completeness::Absent;
        let is_silent = description.arguments.is_empty();
        let mut menu = match self.menu(path) {
            Some(_) if is_absent => return,
            Some(_) if is_silent => return self.take_on_trust(path, asked),
            Some(menu) => Menu::clone(menu),
            None if is_silent => return self.model.insert_absent(path),
            None => Menu::inspected(path, description.kind()),
        };
        for field in menu.fields.values_mut() {
            if !description.takes(&field.name) && field.exists_in(self.model.version) {
                field.is_lacking = true;
            }
        }
        for name in asked {
            let is_field = !matches!(name.as_str(), "numbers" | "place-before" | "copy-from");
            if is_field && description.takes(name) {
                menu.learn_field(name);
            }
        }
        let scope = self.model.table(path).and_then(Table::scope).cloned();
        self.replace_table(Arc::new(menu), scope);
    }

    /// An export, or a router that does not describe itself, leaves the doubt open. The write will settle it.
    fn take_on_trust(&mut self, path: &Name, asked: &[Name]) {
        let Some(table) = self.model.table(path) else {
            return;
        };
        let (mut menu, scope) = (Arc::clone(table.menu()), table.scope().cloned());
        let mut doubted = asked.to_vec();
        doubted.retain(|name| !menu.knows(name) && !menu.surely_lacks(name));
        if doubted.is_empty() {
            return;
        }
        for name in doubted {
            if !table.rows().any(|row| row.fields.has(&name)) {
                self.unconfirmed.insert((path.clone(), name.clone()));
            }
            Arc::make_mut(&mut menu).learn_field(&name);
        }
        self.replace_table(menu, scope);
    }

    pub(crate) fn is_unconfirmed(&self, path: &Name, field: &Name) -> bool {
        !self.unconfirmed.is_empty() && self.unconfirmed.contains(&(path.clone(), field.clone()))
    }

    /// An export leaves out empty menus, so one that the catalog lacks may exist all the same.
    pub(crate) fn assume_menus(&mut self, desired: &Desired) {
        for declared in desired.menus.values() {
            if self.menu(&declared.path).is_none() && !catalog::is_mistyped_menu(&declared.path) {
                let kind = if declared.is_settings {
                    Kind::Settings
                } else {
                    Kind::List
                };
                self.model
                    .insert_blank(&Arc::new(Menu::inspected(&declared.path, kind)));
            }
        }
    }

    /// Keeps the rows of a menu, under another description of it or another scope.
    fn replace_table(&mut self, menu: Arc<Menu>, scope: Option<ReadScope>) {
        let rows: Vec<Row> = self
            .model
            .rows(&menu.path)
            .map(|row| Row::clone(row))
            .collect();
        self.model.insert(Table::new(menu, rows).read_in(scope));
    }

    /// Answers a need with what a blank router has.
    pub(crate) fn assume(&mut self, need: Need) {
        match need {
            Need::Rows(menu, _) if !self.model.knows(&menu.path) => self.model.insert_blank(&menu),
            Need::Rows(menu, _) => {
                if let Some(table) = self.model.table(&menu.path)
                    && table.completeness() != Completeness::Whole
                {
                    self.replace_table(Arc::clone(table.menu()), Some(ReadScope::everything()));
                }
            }
            Need::Description(path, asked) => self.describe(&path, &asked, &Description::default()),
            Need::Size(path) => self.model.set_size(path, 0),
        }
    }

    /// An export leaves out untouched ports, so those that the files name are taken to exist.
    pub(crate) fn assume_hardware(&mut self, desired: &Desired) {
        let wanted = desired.menus.values().flat_map(|menu| {
            menu.rows
                .iter()
                .filter_map(|row| Some((catalog::menu(&menu.path)?, row.text("default-name")?)))
        });
        for (number, (menu, name)) in (0x7000_0000..).zip(wanted) {
            for menu in catalog::menu(INTERFACES).into_iter().chain([menu]) {
                self.assume(Need::Rows(Arc::clone(menu), ReadScope::everything()));
            }
            let Some(table) = self.model.table(&menu.path) else {
                continue;
            };
            if !table
                .rows()
                .any(|row| row.fields.get("default-name") == Some(name))
            {
                let fields = Fields::from([("default-name", name.clone()), ("name", name.clone())]);
                let prepared = self.model.prepare(
                    table,
                    &Op::Add {
                        fields,
                        before: None,
                    },
                    Id(number),
                );
                self.model.commit(&prepared);
            }
        }
    }

    /// Whether the router shows us secrets, which takes the `sensitive` policy. `None` if our group has not been read.
    pub(crate) fn sees_secrets(&self) -> Option<bool> {
        Some(self.policies()?.contains(&"sensitive"))
    }

    /// The policies of our own user, if its group has been read.
    pub(crate) fn policies(&self) -> Option<Vec<&str>> {
        let user = self
            .model
            .table(USERS)?
            .named(self.session.as_ref()?.user.as_bytes())?;
        let group = self
            .model
            .table(GROUPS)?
            .named(user.fields.get("group")?.as_bytes())?;
        Some(group.fields.str("policy").split(',').collect())
    }
}
