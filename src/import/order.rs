//! Which menus are imported, and the order in which people expect menus and fields.

use crate::base::text::Name;
use crate::catalog::{self, Menu, Type};

/// From the wire upwards. A menu goes with the longest path here that it lies under.
const MENUS: [&str; 33] = [
    "/system/identity",
    "/interface/ethernet",
    "/interface/bonding",
    "/interface/bridge",
    "/interface/vlan",
    "/interface",
    "/caps-man",
    "/interface/list",
    "/ip/address",
    "/ip/dhcp-client",
    "/ip/pool",
    "/ip/dhcp-server",
    "/ip/dns",
    "/ip/route",
    "/ip/firewall/address-list",
    "/ip/firewall/filter",
    "/ip/firewall/nat",
    "/ip/firewall",
    "/ip",
    "/ipv6/address",
    "/ipv6",
    "/ipv6/firewall",
    "/routing/table",
    "/routing",
    "/mpls",
    "/ppp",
    "/queue",
    "",
    "/ip/service",
    "/snmp",
    "/system",
    "/tool",
    "/user",
];

/// Who a row is, and for a rule what it does.
const FIRST_FIELDS: [&str; 6] = ["default-name", "default", "name", "list", "chain", "action"];

/// After the key: the way a packet goes.
const NEXT_FIELDS: [&str; 15] = [
    "interface",
    "connection-state",
    "in-interface",
    "in-interface-list",
    "out-interface",
    "out-interface-list",
    "protocol",
    "src-address",
    "src-address-list",
    "src-port",
    "dst-address",
    "dst-address-list",
    "dst-port",
    "to-addresses",
    "to-ports",
];

/// The menus worth reading from a live router.
pub fn menus() -> Vec<Name> {
    let mut paths = catalog::configurable_paths().to_vec();
    paths.sort_by_cached_key(|path| menu_rank(path));
    paths
}

/// `paths` and the menus of their profiles, without which an inherited value cannot be told from a row's own.
pub fn with_profiles(paths: &[Name]) -> Vec<Name> {
    let mut all = paths.to_vec();
    let mut next = 0;
    while let Some(path) = all.get(next) {
        next += 1;
        let Some(menu) = catalog::menu(path) else {
            continue;
        };
        for target in menu.profile_fields().iter().flat_map(|field| &field.refers) {
            if !all.contains(&target.menu) {
                all.push(target.menu.clone());
            }
        }
    }
    all
}

pub fn menu_rank(path: &str) -> usize {
    let areas = MENUS
        .iter()
        .enumerate()
        .filter(|(_, area)| path == **area || catalog::is_below(path, area));
    areas
        .max_by_key(|(_, area)| area.len())
        .map_or(0, |(rank, _)| rank)
}

pub fn field_rank(menu: &Menu, name: &str) -> (u8, usize) {
    let among = |names: &[&str]| names.iter().position(|known| *known == name);
    match name {
        _ if let Some(index) = among(&FIRST_FIELDS) => (0, index),
        _ if let Some(index) = menu.key.iter().position(|key| key == name) => (1, index),
        _ if let Some(index) = among(&NEXT_FIELDS) => (2, index),
        "disabled" => (4, 0),
        "comment" => (5, 0),
        _ if menu
            .field(name)
            .is_some_and(|field| field.kind == Type::Script) =>
        {
            (6, 0)
        }
        _ => (3, 0),
    }
}
