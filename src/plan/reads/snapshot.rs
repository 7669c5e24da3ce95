//! What has been read from a router, and what a planner can ask to have read.

use std::collections::{BTreeMap, BTreeSet};
use std::net::IpAddr;
use std::sync::Arc;

use crate::base::text::{Name, Text};
use crate::catalog::{self, INTERFACES, Kind, Menu, Trait, Version};
use crate::desired::Desired;
use crate::lockout::{GROUPS, Session, USERS};
use crate::model::{Fields, Id, Model, Op, Row, Table, conceal_rows};

#[derive(Debug, Clone)]
pub struct Snapshot {
    pub model: Model,
    /// How we are logged in; `None` for an export.
    pub session: Option<Session>,
    /// Menus that an export failed to include.
    pub(crate) unreadable: Vec<Name>,
    extents: BTreeMap<Name, ReadScope>,
    described: BTreeSet<Name>,
}

#[derive(Debug, Clone)]
pub enum Need {
    Rows(Arc<Menu>, ReadScope),
    /// The router's own account of a menu, to learn whether it has these fields.
    Description(Name, Vec<Name>),
}

/// What `/console/inspect` says of a menu. Both lists are empty if there is no such menu.
#[derive(Debug, Default)]
pub struct Description {
    pub commands: Vec<Name>,
    /// Of `add` and `set` together.
    pub arguments: Vec<Name>,
}

/// How much of a menu is read. The default is its static rows, whole.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct ReadScope {
    /// Only rows where this field has one of these values.
    pub only: Option<(Name, BTreeSet<Text>)>,
    pub all_dynamic: bool,
    /// Also the dynamic rows whose prefix holds one of these addresses.
    pub covering: BTreeSet<IpAddr>,
    /// Only the fields that say what an interface is.
    pub brief: bool,
}

impl ReadScope {
    pub fn everything() -> Self {
        Self {
            all_dynamic: true,
            ..Self::default()
        }
    }

    pub fn only(field: &str, values: impl IntoIterator<Item = Text>) -> Self {
        Self {
            only: Some((field.into(), values.into_iter().collect())),
            ..Self::everything()
        }
    }

    #[must_use]
    pub fn union(&self, other: &Self) -> Self {
        let only = match (&self.only, &other.only) {
            (Some((field, ours)), Some((same, theirs))) if field == same => {
                Some((field.clone(), ours | theirs))
            }
            _ => None,
        };
        let all_dynamic = self.all_dynamic || other.all_dynamic;
        let covering = if all_dynamic {
            BTreeSet::new()
        } else {
            &self.covering | &other.covering
        };
        Self {
            only,
            all_dynamic,
            covering,
            brief: self.brief && other.brief,
        }
    }

    /// The `.proplist`; empty for every field.
    pub fn fields(&self) -> Vec<Name> {
        let brief = [
            "name",
            "default-name",
            "type",
            "disabled",
            "dynamic",
            "running",
            "comment",
        ];
        brief
            .into_iter()
            .filter(|_| self.brief)
            .map(Name::from)
            .collect()
    }

    /// The query words that select these rows on the router.
    pub fn filter(&self, menu: &Menu) -> Vec<Text> {
        let mut words: Vec<Text> = Vec::new();
        if !self.all_dynamic && menu.state.iter().any(|name| name == "dynamic") {
            // `dynamic=false` would hide the rows that have no such field.
            words.extend(["dynamic=true".into(), "#!".into()]);
            if let Some(field) = menu.fields.values().find(|field| field.is(Trait::Masked)) {
                let prefixes = self.covering.iter().flat_map(|address| {
                    (0..=128).filter_map(|length| ipnet::IpNet::new(*address, length).ok())
                });
                let spelled: BTreeSet<Text> = prefixes
                    .filter_map(|net| field.read_back(&net.to_string().into()).ok())
                    .collect();
                words.extend(
                    spelled
                        .iter()
                        .flat_map(|prefix| [equals(&field.name, prefix), "#|".into()]),
                );
            }
        }
        for (at, (field, value)) in self
            .only
            .iter()
            .flat_map(|(field, values)| values.iter().map(move |value| (field, value)))
            .enumerate()
        {
            words.push(equals(field, value));
            words.extend((at > 0).then(|| "#|".into()));
        }
        words
    }
}

fn equals(field: &str, value: &Text) -> Text {
    [field.as_bytes(), b"=", value.as_bytes()].concat().into()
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
        let extents = model
            .tables()
            .map(|table| (table.menu().path.clone(), ReadScope::everything()))
            .collect();
        Self {
            model,
            session: None,
            unreadable,
            extents,
            described: BTreeSet::new(),
        }
    }

    pub fn is_offline(&self) -> bool {
        self.session.is_none()
    }

    pub fn extent(&self, path: &str) -> Option<&ReadScope> {
        self.extents.get(path)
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
    pub fn store(&mut self, menu: &Arc<Menu>, extent: ReadScope, rows: Option<Vec<Row>>) {
        let menu = Arc::clone(self.model.table(&menu.path).map_or(menu, Table::menu));
        self.extents.insert(menu.path.clone(), extent);
        match rows {
            Some(mut rows) => {
                conceal_rows(&menu, &mut rows);
                self.model.insert(Table::new(menu, rows));
            }
            None => self.model.insert_absent(&menu.path),
        }
    }

    /// Takes the router's word on a menu and on the `asked` fields.
    pub fn describe(&mut self, path: &Name, asked: &[Name], description: &Description) {
        self.described.insert(path.clone());
        let has = |list: &[Name], word: &str| list.iter().any(|known| known == word);
        let Description {
            commands,
            arguments,
        } = description;
        let mut menu = match self.menu(path) {
            Some(_)
                if arguments.is_empty()
                    || self.model.table(path).is_none() && self.model.knows(path) =>
            {
                return;
            }
            Some(menu) => Menu::clone(menu),
            None if arguments.is_empty() => return self.model.insert_absent(path),
            None if has(commands, "add") => Menu::inspected(
                path,
                if has(commands, "move") {
                    Kind::Ordered
                } else {
                    Kind::List
                },
            ),
            None => Menu::inspected(
                path,
                if has(arguments, "numbers") {
                    Kind::Fixed
                } else {
                    Kind::Settings
                },
            ),
        };
        for field in menu
            .fields
            .values_mut()
            .filter(|field| !has(arguments, &field.name) && field.exists_in(self.model.version))
        {
            field.is_lacking = true;
        }
        let is_field = |name: &&Name| {
            has(arguments, name)
                && !matches!(name.as_str(), "numbers" | "place-before" | "copy-from")
        };
        asked
            .iter()
            .filter(is_field)
            .for_each(|name| menu.learn_field(name));
        let rows: Vec<Row> = self.model.rows(path).map(|row| Row::clone(row)).collect();
        self.model.insert(Table::new(Arc::new(menu), rows));
    }

    /// Answers a need with what a blank router has.
    pub(crate) fn assume(&mut self, need: Need) {
        match need {
            Need::Rows(menu, _) => {
                if !self.model.knows(&menu.path) {
                    self.model.insert_blank(&menu);
                }
                self.extents
                    .insert(menu.path.clone(), ReadScope::everything());
            }
            Need::Description(path, asked) => self.describe(&path, &asked, &Description::default()),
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
