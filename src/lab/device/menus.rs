//! Which menus, verbs and arguments this router has.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::clock::JOBS;
use super::{Device, LOG};
use crate::catalog::{self, INTERFACES, Kind, Menu, MenuTrait, Trait};
use crate::lab::command::{Reply, SEVERITIES, Trap};
use crate::model::{Fields, Id};

pub(super) const LICENSE: &str = "/system/license";
pub(super) const PACKAGES: &str = "/system/package";

fn is_movable(menu: &Menu) -> bool {
    menu.kind == Kind::Ordered || menu.is(MenuTrait::Movable)
}

fn verbs(menu: &Menu) -> impl Iterator<Item = &'static str> {
    let has_rows = menu.kind != Kind::Settings;
    let can_disable = has_rows && menu.field("disabled").is_some() || menu.path == PACKAGES;
    let verbs = [
        ("add", menu.takes_new_rows()),
        ("comment", has_rows && menu.field("comment").is_some()),
        ("disable", can_disable),
        ("enable", can_disable),
        ("find", has_rows),
        ("get", true),
        ("make-static", menu.path == "/ip/dhcp-server/lease"),
        ("move", is_movable(menu)),
        ("print", true),
        ("remove", menu.takes_new_rows() || menu.path == JOBS),
        ("run", menu.path == "/system/script"),
        ("set", !catalog::is_status(&menu.path)),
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
        let mut menu = catalog::menu(path)
            .cloned()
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
            extra.fields.iter().for_each(|name| menu.learn_field(name));
        }
        menu
    }

    fn installed(&self, path: &str) -> Option<Arc<Menu>> {
        if let Some(table) = self.model.table(path) {
            return Some(Arc::clone(table.menu()));
        }
        self.definition(path).filter(|menu| {
            self.options.extras.iter().any(|extra| extra.menu == path)
                || !menu.is(MenuTrait::Hardware)
                    && menu.since.is_none_or(|since| self.model.version >= since)
                    && menu
                        .package
                        .as_ref()
                        .is_none_or(|needed| self.options.packages.iter().any(|has| has == needed))
        })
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
        let is_unknown = |word: &&str| {
            above = format!("{above}/{word}");
            !self.is_folder(&above)
        };
        path.split('/').skip(1).find(is_unknown).map(String::from)
    }

    fn is_folder(&self, path: &str) -> bool {
        path == "/console"
            || self.installed(path).is_some()
            || self.words_below(path).next().is_some()
    }

    fn words_below<'a>(&'a self, path: &'a str) -> impl Iterator<Item = &'a str> {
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

    pub(super) fn inspect(&self, arguments: &Fields) -> Result<Reply, Trap> {
        if arguments.str("request") != "child" {
            return Err(Trap::says("failure: the lab answers only request=child"));
        }
        let words: Vec<&str> = arguments
            .str("path")
            .split(',')
            .filter(|word| !word.is_empty())
            .collect();
        let path = |words: &[&str]| {
            words
                .iter()
                .flat_map(|word| ["/", word])
                .collect::<String>()
        };
        let command = |words: &[&str]| {
            let (verb, above) = words.split_last()?;
            let menu = self
                .installed(&path(above))
                .filter(|menu| verbs(menu).any(|known| known == *verb))?;
            let names = matches!(*verb, "add" | "set")
                .then(|| self.parameters(&menu, verb))
                .unwrap_or_default();
            Some(
                names
                    .into_iter()
                    .map(|name| (name.to_owned(), "arg"))
                    .collect::<BTreeSet<_>>(),
            )
        };
        let is_argument = |(name, above): (&&str, &[&str])| {
            command(above).is_some_and(|names| names.iter().any(|(known, _)| known == name))
        };
        let whole = path(&words);
        let (kind, children) = if arguments.str("path").contains('/') {
            return Ok(Reply::default());
        } else if self.is_folder(&whole) {
            let menu = self.installed(&whole);
            let commands = menu
                .iter()
                .flat_map(|menu| verbs(menu))
                .map(|verb| (verb.to_owned(), "cmd"));
            (
                "dir",
                self.words_below(&whole)
                    .map(|word| (word.to_owned(), "dir"))
                    .chain(commands)
                    .collect(),
            )
        } else if let Some(names) = command(&words) {
            ("cmd", names)
        } else if words.split_last().is_some_and(is_argument) {
            ("arg", BTreeSet::new())
        } else {
            return Ok(Reply::default());
        };
        let row = |name: &str, kind, relation| {
            Fields::from([("name", name), ("node-type", kind), ("type", relation)])
        };
        let own = row(words.last().unwrap_or(&""), kind, "self");
        let rows = std::iter::once(own)
            .chain(children.iter().map(|(name, kind)| row(name, kind, "child")));
        Ok(Reply {
            rows: rows.collect(),
            ret: None,
        })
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
