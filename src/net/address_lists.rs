//! The firewall's address lists, and which of them change by themselves.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::family::{Family, number_of};
use super::ranges::Ranges;
use super::reads::{LIST_FILLERS, Source};
use super::rows::{bytes, enabled, items};
use crate::base::text::{Name, Text};
use crate::catalog::scalar;
use crate::model::Model;

/// More menus that fill lists. They are not worth a request, but an export has them anyway.
const RARE_FILLERS: [(&str, &str); 4] = [
    ("/ip/hotspot/user/profile", "address-list"),
    ("/ipv6/dhcp-client", "prefix-address-lists"),
    ("/ipv6/dhcp-server", "address-lists"),
    ("/ipv6/dhcp-server/binding", "address-lists"),
];

#[derive(Debug, Clone, Default)]
pub struct AddressList {
    /// The static entries.
    pub fixed: Ranges,
    /// The dynamic entries, as they were when the list was read.
    pub learned: Ranges,
    /// The entries that are names, which the router resolves.
    pub host_names: BTreeSet<Text>,
}

/// The lists that have rows, by name.
pub fn read(model: &Model, family: Family) -> HashMap<Text, AddressList> {
    #[derive(Default)]
    struct Entries {
        fixed: Vec<(u128, u128)>,
        learned: Vec<(u128, u128)>,
        host_names: BTreeSet<Text>,
    }
    let mut lists: HashMap<&[u8], Entries> = HashMap::default();
    for row in model.rows(family.address_list()).map(|row| &row.fields) {
        let entries = lists.entry(bytes(row, "list")).or_default();
        if !row.is_enabled() {
            continue;
        }
        match scalar::address_range(row.str("address")) {
            Some((first, _)) if Family::of(first) != family => {}
            Some((first, last)) if row.is_true("dynamic") || row.has("timeout") => {
                entries.learned.push((number_of(first), number_of(last)));
            }
            Some((first, last)) => entries.fixed.push((number_of(first), number_of(last))),
            None => {
                entries.host_names.insert(bytes(row, "address").into());
            }
        }
    }
    let mut parsed = HashMap::default();
    for (name, entries) in lists {
        let list = AddressList {
            fixed: entries.fixed.into_iter().collect(),
            learned: entries.learned.into_iter().collect(),
            host_names: entries.host_names,
        };
        parsed.insert(name.into(), list);
    }
    parsed
}

/// By list, the entries that are names to be resolved.
pub fn host_names(model: &Model, family: Family) -> HashMap<Text, BTreeSet<Text>> {
    let lists = read(model, family).into_iter();
    lists.map(|(name, list)| (name, list.host_names)).collect()
}

/// Whether a rule, a lease, a profile or a script may put addresses on the list.
pub fn is_filled(model: &Model, family: Family, list: &[u8]) -> bool {
    for path in family.rules() {
        let mut rules = enabled(model, path).map(|rule| &rule.fields);
        if rules.any(|rule| {
            bytes(rule, "address-list") == list && rule.str("action").starts_with("add-")
        }) {
            return true;
        }
    }
    for (path, field) in LIST_FILLERS.into_iter().chain(RARE_FILLERS) {
        if enabled(model, path).any(|row| items(&row.fields, field).any(|name| name == list)) {
            return true;
        }
    }
    let name = String::from_utf8_lossy(list);
    // Netwatch, DHCP, PPP and VRRP have scripts of their own.
    for table in model.tables() {
        let menu = table.menu();
        for field in menu.fields.keys().filter(|field| menu.is_script(field)) {
            let mut scripts = enabled(model, &menu.path).map(|row| row.fields.str(field));
            if scripts.any(|script| script.contains("address-list") && script.contains(&*name)) {
                return true;
            }
        }
    }
    false
}

/// The menu that was not read, or not whole, and that may hold or add entries of the list.
pub fn unread_menu(
    model: &Model,
    source: Source,
    family: Family,
    list: &[u8],
) -> Option<&'static str> {
    let path = family.address_list();
    let is_read = match model.table(path).and_then(|table| table.scope()) {
        Some(scope) if !source.is_export => {
            let is_asked =
                |(field, lists): &(Name, BTreeSet<Text>)| field == "list" && lists.contains(list);
            scope.all_dynamic && scope.only.as_ref().is_none_or(is_asked)
        }
        _ => !source.is_unread(model, path),
    };
    if !is_read {
        return Some(path);
    }
    let mut fillers = LIST_FILLERS
        .iter()
        .map(|(path, _)| *path)
        .chain(family.rules());
    fillers.find(|path| source.is_unread(model, path))
}
