//! What RouterOS menus, fields and values are.
//!
//! The knowledge is data, in `menus/*.yaml`. A menu is parsed when it is first asked for.

mod conceal;
mod field;
mod menu;
pub mod scalar;
mod types;
mod value;
mod version;

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock, OnceLock};

pub use field::{Field, Target, Trait, Type};
pub use menu::{Check, Kind, Menu, MenuTrait, Unique};
pub use value::BadValue;
pub use version::Version;

use crate::error::{Code, Error, suggest};
use crate::text::Printable;

/// The menu that shows the interfaces of every type, which share one set of names.
pub const INTERFACES: &str = "/interface";

macro_rules! areas {
    ($($area:literal)*) => { &[$(include_str!(concat!("menus/", $area, ".yaml"))),*] };
}

const AREAS: &[&str] = areas! {
    "bridge" "ethernet" "interface" "iot" "ip" "ip-dhcp-dns" "ip-firewall" "ipv6" "ipv6-firewall"
    "packages" "queue" "routing" "system" "tool" "users" "wifi" "wireless"
};

struct Entry {
    yaml: &'static str,
    parsed: OnceLock<Option<Arc<Menu>>>,
}

/// In the data files a blank line ends a menu, and its path is the first thing in it.
static INDEX: LazyLock<BTreeMap<&str, Entry>> = LazyLock::new(|| {
    let entries = AREAS.iter().flat_map(|area| area.split("\n\n")).filter_map(|block| block.split_once(":\n"));
    entries.map(|(path, yaml)| (path, Entry { yaml, parsed: OnceLock::new() })).collect()
});

pub fn menu(path: &str) -> Option<&'static Arc<Menu>> {
    let entry = INDEX.get(path)?;
    entry.parsed.get_or_init(|| Menu::parse(path, entry.yaml).ok().map(Arc::new)).as_ref()
}

/// Every path, sorted, without parsing anything.
pub fn paths() -> impl Iterator<Item = &'static str> {
    INDEX.keys().copied()
}

pub fn menus() -> impl Iterator<Item = &'static Arc<Menu>> {
    paths().filter_map(menu)
}

/// Whether `path` lies under `area`, as `/ip/firewall/nat` does under `/ip`.
pub fn is_below(path: &str, area: &str) -> bool {
    path.strip_prefix(area).is_some_and(|rest| rest.starts_with('/'))
}

/// The menu of the interfaces that `/interface` shows with this `type`.
pub fn interface_menu(kind: &str) -> Option<&'static Arc<Menu>> {
    let needle = format!("  listed-as: {kind}\n");
    match INDEX.iter().find(|(_, entry)| entry.yaml.contains(&needle)) {
        Some((path, _)) => menu(path),
        None => menu(&format!("{INTERFACES}/{}", kind.trim_end_matches("-tunnel"))),
    }
}

/// `elsewhere` says where the menus are listed, for a path that is close to none.
pub fn unknown_menu(path: &str, elsewhere: &str) -> Error {
    let remedy = suggest(path, paths(), format!("`{elsewhere}` lists the menus."));
    Error::new(Code::UnknownMenu, format!("there is no configurable menu {}", Printable(path)), remedy)
        .with("menu", path)
}

/// The menus with a hard reference that a row of `referent` could satisfy.
pub fn referrers(referent: &Menu) -> Vec<&'static Arc<Menu>> {
    let needles: Vec<String> =
        referent.answers_to().flat_map(|path| [format!("{path}]"), format!("{path},")]).collect();
    let mentions = INDEX.iter().filter(|(_, entry)| needles.iter().any(|needle| entry.yaml.contains(needle)));
    mentions
        .filter_map(|(path, _)| menu(path))
        .filter(|menu| menu.fields.values().any(|field| field.links_to(referent)))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_menu_parses_and_names_only_what_exists() {
        assert!(INDEX.len() >= 441);
        for (path, entry) in INDEX.iter() {
            let parsed = Menu::parse(path, entry.yaml).unwrap_or_else(|error| panic!("{path}: {error}"));
            for name in parsed.key.iter().chain(parsed.unique.iter().flat_map(|unique| &unique.fields)) {
                assert!(parsed.field(name).is_some() || parsed.state.contains(name), "{path} {name}");
            }
        }
    }

    #[test]
    fn only_a_field_that_says_so_refuses_ipv4() {
        for menu in menus().filter(|menu| !menu.path.contains('6')) {
            let strict = menu.fields.values().find(|field| field.family == Some(6) && !field.name.contains('6'));
            assert_eq!(strict.map(|field| &field.name), None, "{}", menu.path);
        }
    }

    #[test]
    fn an_interface_leads_back_to_its_menu() {
        for own in menus().filter(|menu| menu.is(MenuTrait::Interface) && menu.path.matches('/').count() == 2) {
            assert_eq!(interface_menu(own.interface_type()).map(|menu| &menu.path), Some(&own.path));
        }
        assert_eq!(interface_menu("ipip-tunnel").unwrap().path, "/interface/ipip");
    }

    #[test]
    fn referrers_are_found_through_the_shared_interface_names() {
        let paths = |path| referrers(menu(path).unwrap()).iter().map(|menu| menu.path.as_str()).collect::<Vec<_>>();
        assert!(paths("/interface/vlan").contains(&"/ip/address"));
        assert!(paths("/ip/pool").contains(&"/ip/dhcp-server"));
        assert!(paths("/ip/firewall/address-list").is_empty());
    }
}
