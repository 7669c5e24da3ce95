//! Which menus, verbs and arguments this router has.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::Device;
use super::paths::{JOBS, LOG, PACKAGES};
use crate::catalog::{self, CERTIFICATES, CONTAINERS, INTERFACES, Kind, Menu, MenuTrait, Trait};
use crate::lab::command::{SEVERITIES, Trap};
use crate::model::Id;

fn is_movable(menu: &Menu) -> bool {
    menu.kind == Kind::Ordered || menu.is(MenuTrait::Movable)
}

pub(super) fn verbs(menu: &Menu) -> impl Iterator<Item = &'static str> {
    let has_rows = menu.kind != Kind::Settings;
    let can_disable = (has_rows && menu.field("disabled").is_some()) || menu.path == PACKAGES;
    let verbs = [
        ("add", menu.takes_new_rows()),
        ("comment", has_rows && menu.field("comment").is_some()),
        ("disable", can_disable),
        ("enable", can_disable),
        ("export-certificate", menu.path == CERTIFICATES),
        ("find", has_rows),
        ("get", true),
        ("import", menu.path == CERTIFICATES),
        ("make-static", menu.path == "/ip/dhcp-server/lease"),
        ("move", is_movable(menu)),
        ("print", true),
        ("remove", menu.takes_new_rows() || menu.path == JOBS),
        ("run", menu.path == "/system/script"),
        ("set", !catalog::is_status(&menu.path)),
        ("sign", menu.path == CERTIFICATES),
        ("start", menu.path == CONTAINERS),
        ("stop", menu.path == CONTAINERS),
        (
            "unset",
            menu.fields.values().any(|field| field.is(Trait::Optional)),
        ),
    ];
    let severities = SEVERITIES.map(|verb| (verb, menu.path == LOG));
    verbs
        .into_iter()
        .chain(severities)
        .filter_map(|(verb, exists)| exists.then_some(verb))
}

impl Device {
    /// What `path` would be on a router that had it.
    pub(super) fn definition(&self, path: &str) -> Option<Arc<Menu>> {
        let mut menu = catalog::menu_in(path, self.model.version)
            .or_else(|| catalog::status_menu(path).map(Arc::new));
        for extra in self
            .options
            .extras
            .iter()
            .filter(|extra| extra.menu == path)
        {
            let menu = Arc::make_mut(
                menu.get_or_insert_with(|| Arc::new(Menu::inspected(path, extra.kind))),
            );
            for name in &extra.fields {
                menu.learn_field(name);
            }
        }
        menu
    }

    pub(super) fn installed(&self, path: &str) -> Option<Arc<Menu>> {
        if let Some(table) = self.model.table(path) {
            return Some(Arc::clone(table.menu()));
        }
        let menu = self.definition(path)?;
        let is_extra = self.options.extras.iter().any(|extra| extra.menu == path);
        let is_in_release = menu.exists_in(self.model.version);
        let has_package = menu
            .package
            .as_ref()
            .is_none_or(|needed| self.options.packages.iter().any(|has| has == needed));
        let is_on_board = has_package && !menu.is(MenuTrait::Hardware);
        let is_usual = is_in_release && (is_on_board || self.options.has_every_menu);
        (is_extra || is_usual).then_some(menu)
    }

    /// The menu at `path`. Its table comes into being on first use, so that a lab starts quickly.
    pub fn menu(&mut self, path: &str) -> Option<Arc<Menu>> {
        let menu = self.installed(path)?;
        if self.model.table(path).is_none() {
            self.model.insert_blank(&menu);
        }
        Some(menu)
    }

    pub fn menu_with(&mut self, path: &str, verb: &str) -> Result<Arc<Menu>, Trap> {
        match self.menu(path) {
            Some(menu) if verbs(&menu).any(|known| known == verb) => Ok(menu),
            _ => Err(self
                .unknown_word(path)
                .map_or(Trap::NoCommand, Trap::NoMenu)),
        }
    }

    /// The first word of `path` that leads to no menu.
    pub fn unknown_word(&self, path: &str) -> Option<String> {
        let mut above = String::new();
        for word in path.split('/').skip(1) {
            above.extend(["/", word]);
            if !self.is_folder(&above) {
                return Some(word.into());
            }
        }
        None
    }

    pub(super) fn is_folder(&self, path: &str) -> bool {
        path == "/console"
            || self.installed(path).is_some()
            || self.words_below(path).next().is_some()
    }

    pub(super) fn words_below<'a>(&'a self, path: &'a str) -> impl Iterator<Item = &'a str> {
        let extras = self.options.extras.iter().map(|extra| extra.menu.as_str());
        let fixed = catalog::paths().chain(catalog::status_paths());
        fixed
            .map(|known| -> &'a str { known })
            .chain(extras)
            .filter_map(move |known| {
                let word = known
                    .strip_prefix(path)?
                    .strip_prefix('/')?
                    .split('/')
                    .next()?;
                self.installed(known).map(|_| word)
            })
    }

    /// The arguments of `add` or `set`.
    pub fn parameters<'a>(&self, menu: &'a Menu, verb: &str) -> BTreeSet<&'a str> {
        let fields = menu
            .fields
            .values()
            .filter(|field| field.exists_in(self.model.version));
        let fields = fields.filter(|field| verb == "add" || !field.is(Trait::CreateOnly));
        let others = [
            ("copy-from", verb == "add"),
            ("place-before", verb == "add" && is_movable(menu)),
            ("numbers", verb == "set" && menu.kind != Kind::Settings),
        ];
        let others = others
            .into_iter()
            .filter_map(|(name, exists)| exists.then_some(name));
        fields
            .map(|field| field.name.as_str())
            .chain(others)
            .collect()
    }

    pub(super) fn next_id(&mut self, menu: &Menu) -> Id {
        let path = if menu.is(MenuTrait::Interface) {
            INTERFACES
        } else {
            &menu.path
        };
        let before_first = || match path {
            "/ip/route" | "/ipv6/route" => 0x8000_0000,
            "/interface/list" => 0x200_000F,
            "/queue/tree" => 0xFF_FFFF,
            INTERFACES => 1,
            _ => menu.stock.len().saturating_sub(1) as u64,
        };
        let last = self
            .last_ids
            .entry(path.into())
            .or_insert_with(before_first);
        *last += 1;
        Id(*last)
    }
}
