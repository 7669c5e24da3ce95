//! Gathers the reads that a stage of planning wants, and works out which of them are still missing.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::snapshot::{Need, Snapshot};
use crate::base::text::Name;
use crate::catalog::{INTERFACES, Kind, Menu, MenuTrait};
use crate::lockout::{self, Session};
use crate::model::{Completeness, Fields, ReadScope, Table};

/// A rule that the goal would put on the router, with the path of its menu.
pub(super) type PlannedRule<'a> = (&'a str, Fields);

pub(crate) struct Needs<'a> {
    pub(super) snapshot: &'a Snapshot,
    rows: BTreeMap<Name, ReadScope>,
    descriptions: BTreeMap<Name, Vec<Name>>,
    sizes: BTreeSet<Name>,
    /// What is worth reading in a round that is due anyway, but not worth a round of its own. `None` is a count.
    extras: Vec<(Name, Option<ReadScope>)>,
}

impl<'a> Needs<'a> {
    pub fn new(snapshot: &'a Snapshot) -> Self {
        Self {
            snapshot,
            rows: BTreeMap::new(),
            descriptions: BTreeMap::new(),
            sizes: BTreeSet::new(),
            extras: Vec::new(),
        }
    }

    /// This much of a menu, besides what is wanted of it already.
    pub(super) fn part(&mut self, path: &str, scope: &ReadScope) {
        let wanted = self
            .rows
            .entry(path.into())
            .or_insert_with(|| scope.clone());
        *wanted = wanted.union(scope);
    }

    /// The menu's static rows, and its dynamic ones where other rows can name them or packets meet them.
    pub fn menu(&mut self, path: &str) {
        let all_dynamic = self.snapshot.menu(path).is_none_or(|menu| {
            !menu.is(MenuTrait::Bulky) && (lockout::can_matter(menu) || menu.key == ["name"])
        });
        self.part(
            path,
            &ReadScope {
                all_dynamic,
                ..ReadScope::default()
            },
        );
    }

    pub(super) fn menus(&mut self, paths: impl IntoIterator<Item = impl AsRef<str>>) {
        for path in paths {
            self.menu(path.as_ref());
        }
    }

    /// As [`Needs::menu`], for a menu that is only looked at.
    pub(super) fn context(&mut self, path: &str) {
        if path == INTERFACES {
            self.part(
                path,
                &ReadScope {
                    brief: true,
                    ..ReadScope::everything()
                },
            );
        } else {
            self.menu(path);
        }
    }

    /// How many rows the menu has, unless that is known.
    pub(super) fn count(&mut self, path: &str) {
        let model = &self.snapshot.model;
        if model.size(path).is_none() && !model.has_all_rows(path) {
            self.sizes.insert(path.into());
        }
    }

    /// As [`Needs::count`], but only if something else is read too.
    pub(super) fn count_alongside(&mut self, path: &str) {
        self.extras.push((path.into(), None));
    }

    /// As [`Needs::part`], but only if something else is read too.
    pub(super) fn part_alongside(&mut self, path: &str, scope: &ReadScope) {
        self.extras.push((path.into(), Some(scope.clone())));
    }

    /// Whether this much of the menu has been read.
    pub(super) fn has(&self, path: &str, wanted: &ReadScope) -> bool {
        let model = &self.snapshot.model;
        let read = model.table(path).and_then(Table::scope);
        model.completeness(path) == Completeness::Absent
            || read.is_some_and(|read| read.union(wanted) == *read)
    }

    /// Has a route table counted before it is searched. Returns whether the search can go ahead.
    pub(super) fn count_routes(&mut self, path: &str) -> bool {
        let model = &self.snapshot.model;
        if !model.knows(path) && model.size(path).is_none() {
            self.sizes.insert(path.into());
            return false;
        }
        lockout::unsearched_routes(model, path).is_none()
    }

    /// The router's word on whether a menu has these fields.
    pub(super) fn describe<'f>(&mut self, path: &Name, fields: impl Iterator<Item = &'f Name>) {
        if !self.snapshot.is_described(path) {
            let asked = self.descriptions.entry(path.clone()).or_default();
            asked.extend(fields.cloned().collect::<BTreeSet<_>>());
        }
    }

    /// Whether the catalog doubts that the router has one of these fields. Its version is known only after the first read.
    pub(super) fn doubts<'f>(
        &self,
        menu: &Menu,
        mut fields: impl Iterator<Item = &'f Name>,
    ) -> bool {
        let model = &self.snapshot.model;
        model.knows(&menu.path) && !fields.all(|name| menu.takes(name, Some(model.version)))
    }

    /// A route table or an address list as lock-out prediction needs it: the static rows, and the dynamic ones that
    /// hold our address. So it waits until that address and the rules are known.
    pub(super) fn bulky(&mut self, menu: &Menu, session: &Session, planned: &[PlannedRule]) {
        let model = &self.snapshot.model;
        let first = before_bulky(menu);
        self.menus(&first);
        let is_ready = first.iter().all(|path| model.knows(path));
        if !is_ready || (is_address_list(menu) && !is_consulted(menu, self.snapshot, planned)) {
            return;
        }
        let scope = ReadScope {
            covering: lockout::clients(model, session).into_iter().collect(),
            ..ReadScope::default()
        };
        self.part(&menu.path, &scope);
    }

    /// What is wanted and has not been read. A read replaces its table, so it takes in the earlier scope.
    pub fn check(mut self) -> Result<(), Vec<Need>> {
        let lacks_rows = self.rows.iter().any(|(path, it)| !self.has(path, it));
        if !lacks_rows && self.descriptions.is_empty() && self.sizes.is_empty() {
            return Ok(());
        }
        for (path, scope) in std::mem::take(&mut self.extras) {
            match scope {
                Some(scope) => self.part(&path, &scope),
                None => self.count(&path),
            }
        }
        let mut needs = Vec::new();
        for (path, wanted) in std::mem::take(&mut self.rows) {
            if self.has(&path, &wanted) {
                continue;
            }
            let scope = match self.snapshot.model.table(&path).and_then(Table::scope) {
                Some(read) => read.union(&wanted),
                None => wanted,
            };
            let menu = match self.snapshot.menu(&path) {
                Some(menu) => Arc::clone(menu),
                // A status menu, such as `/user/active`.
                None => Arc::new(Menu::inspected(&path, Kind::Fixed)),
            };
            needs.push(Need::Rows(menu, scope));
        }
        for (path, fields) in self.descriptions {
            needs.push(Need::Description(path, fields));
        }
        needs.extend(self.sizes.into_iter().map(Need::Size));
        Err(needs)
    }
}

/// The menus that tell which rows of a route table or an address list the way in depends on.
pub(super) fn before_bulky(menu: &Menu) -> Vec<String> {
    let mut paths: Vec<String> = lockout::WHEREABOUTS
        .iter()
        .map(|it| (*it).to_owned())
        .collect();
    if is_address_list(menu) {
        paths.extend(rule_tables(menu));
    }
    paths
}

pub(super) fn is_address_list(menu: &Menu) -> bool {
    menu.list_field().is_some()
}

/// The rule tables that can consult this address list.
pub(super) fn rule_tables(list: &Menu) -> [String; 4] {
    let firewall = list
        .path
        .rsplit_once('/')
        .map_or("", |(firewall, _)| firewall);
    ["filter", "raw", "nat", "mangle"].map(|table| format!("{firewall}/{table}"))
}

/// Whether a rule on the way in, live or planned, looks at address lists.
pub(super) fn is_consulted(list: &Menu, snapshot: &Snapshot, planned: &[PlannedRule]) -> bool {
    let tables = rule_tables(list);
    let live = tables.iter().flat_map(|path| snapshot.model.rows(path));
    let planned = planned
        .iter()
        .filter(|(path, _)| tables.iter().any(|table| table == path));
    lockout::consults_address_lists(
        live.map(|row| &row.fields)
            .chain(planned.map(|(_, rule)| rule)),
    )
}
