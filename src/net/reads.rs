//! Which menus bear on traffic, and what it means when a model lacks one.

use super::family::Family;
use super::rows::{enabled, is_off};
use crate::base::text::Name;
use crate::catalog::{self, INTERFACES, MenuTrait};
use crate::model::{Completeness, Fields, Model, ReadScope};

/// The paths of the menus that exist once, whatever the family.
pub mod menu {
    pub const LISTS: &str = "/interface/list";
    pub const MEMBERS: &str = "/interface/list/member";
    pub const BRIDGES: &str = "/interface/bridge";
    pub const PORTS: &str = "/interface/bridge/port";
    pub const BRIDGE_VLANS: &str = "/interface/bridge/vlan";
    pub const BRIDGE_SETTINGS: &str = "/interface/bridge/settings";
    pub const BRIDGE_FILTER: &str = "/interface/bridge/filter";
    pub const BRIDGE_NAT: &str = "/interface/bridge/nat";
    pub const ETHERNET: &str = "/interface/ethernet";
    pub const VLANS: &str = "/interface/vlan";
    pub const BONDS: &str = "/interface/bonding";
    pub const VRRP: &str = "/interface/vrrp";
    pub const MACVLAN: &str = "/interface/macvlan";
    pub const VXLANS: &str = "/interface/vxlan";
    pub const PEERS: &str = "/interface/wireguard/peers";
    pub const SWITCHES: &str = "/interface/ethernet/switch";
    pub const SWITCH_RULES: &str = "/interface/ethernet/switch/rule";
    pub const DOT1X: &str = "/interface/dot1x/server";
    pub const L2TP_SERVER: &str = "/interface/l2tp-server/server";
    pub const ARP: &str = "/ip/arp";
    pub const DHCP_SERVERS: &str = "/ip/dhcp-server";
    pub const VRFS: &str = "/ip/vrf";
    pub const HOTSPOTS: &str = "/ip/hotspot";
    pub const UPNP: &str = "/ip/upnp";
    pub const TRACKING: &str = "/ip/firewall/connection/tracking";
    pub const IPSEC_POLICIES: &str = "/ip/ipsec/policy";
    pub const IPSEC_IDENTITIES: &str = "/ip/ipsec/identity";
    pub const IPSEC_PEERS: &str = "/ip/ipsec/peer";
    pub const ROUTING_RULES: &str = "/routing/rule";
    pub const ROUTING_TABLES: &str = "/routing/table";
    pub const ROUTING_SETTINGS: &str = "/routing/settings";
    pub const SERVICES: &str = "/ip/service";
    pub const PPP_PROFILES: &str = "/ppp/profile";
    pub const PPPOE_CLIENTS: &str = "/interface/pppoe-client";
    pub const POOLS: &str = "/ip/pool";
    pub const NAT_PMP: &str = "/ip/nat-pmp";
    pub const KID_DEVICES: &str = "/ip/kid-control/device";
    pub const SWITCH_ACL: &str = "/interface/ethernet/switch/acl";
    pub const SWITCH_VLANS: &str = "/interface/ethernet/switch/vlan";
    pub const WIREGUARD: &str = "/interface/wireguard";
    pub const WIFI: &str = "/interface/wifi";
    pub const WIFI_ACCESS_LIST: &str = "/interface/wifi/access-list";
    pub const WIRELESS: &str = "/interface/wireless";
}

/// Menus whose rows put addresses on lists, and the field that names the lists.
pub(super) const LIST_FILLERS: [(&str, &str); 4] = [
    (menu::PPP_PROFILES, "address-list"),
    (menu::DHCP_SERVERS, "address-lists"),
    ("/ip/dhcp-server/lease", "address-lists"),
    ("/ip/dns/static", "address-list"),
];

/// The servers that clients dial in to.
const PPP_SERVERS: [&str; 5] = [
    menu::L2TP_SERVER,
    "/interface/ovpn-server/server",
    "/interface/pppoe-server/server",
    "/interface/pptp-server/server",
    "/interface/sstp-server/server",
];

/// The menu of a server that takes clients.
pub fn dial_in_server(model: &Model) -> Option<&'static str> {
    PPP_SERVERS
        .into_iter()
        .find(|path| enabled(model, path).any(|server| takes_clients(&server.fields)))
}

/// A menu has either one record with a switch, or a row for each server.
pub(super) fn takes_clients(server: &Fields) -> bool {
    let is_row = server.has("name") || server.has("interface");
    server.is_true("enabled") || (is_row && !is_off(server, "enabled"))
}

/// Menus that say what listens on the router. They do not change where a packet goes.
const LISTENERS: [&str; 7] = [
    menu::SERVICES,
    "/ip/dns",
    "/ip/proxy",
    "/ip/socks",
    "/ip/smb",
    "/snmp",
    "/tool/bandwidth-server",
];

/// Every menu that the view looks at.
pub const MENUS: &[&str] = &[
    INTERFACES,
    menu::LISTS,
    menu::MEMBERS,
    menu::BRIDGES,
    menu::PORTS,
    menu::BRIDGE_VLANS,
    menu::BRIDGE_SETTINGS,
    menu::BRIDGE_FILTER,
    menu::BRIDGE_NAT,
    menu::VLANS,
    menu::BONDS,
    menu::VRRP,
    menu::MACVLAN,
    menu::PEERS,
    menu::SWITCHES,
    menu::SWITCH_RULES,
    menu::DOT1X,
    menu::L2TP_SERVER,
    menu::VRFS,
    menu::HOTSPOTS,
    menu::UPNP,
    menu::TRACKING,
    menu::IPSEC_POLICIES,
    menu::IPSEC_IDENTITIES,
    menu::ROUTING_RULES,
    menu::ROUTING_SETTINGS,
    menu::PPPOE_CLIENTS,
    "/interface/l2tp-client",
    "/interface/ovpn-client",
    "/interface/ppp-client",
    "/interface/pptp-client",
    "/interface/sstp-client",
    "/ip/address",
    "/ip/route",
    "/ip/dhcp-client",
    "/ip/settings",
    "/ip/firewall/address-list",
    "/ip/firewall/raw",
    "/ip/firewall/mangle",
    "/ip/firewall/nat",
    "/ip/firewall/filter",
    "/ipv6/address",
    "/ipv6/route",
    "/ipv6/dhcp-client",
    "/ipv6/settings",
    "/ipv6/firewall/address-list",
    "/ipv6/firewall/raw",
    "/ipv6/firewall/mangle",
    "/ipv6/firewall/nat",
    "/ipv6/firewall/filter",
    LIST_FILLERS[0].0,
    LIST_FILLERS[1].0,
    LIST_FILLERS[2].0,
    LIST_FILLERS[3].0,
    LISTENERS[0],
    LISTENERS[1],
    LISTENERS[2],
    LISTENERS[3],
    LISTENERS[4],
    LISTENERS[5],
    LISTENERS[6],
];

/// Menus that seldom bear on an answer. They are worth a request for a proof or an audit. The lines of a plan count only
/// those that it has read anyway, as it has any that it writes.
pub const RARE_MENUS: &[&str] = &[
    menu::ETHERNET,
    menu::ARP,
    menu::WIREGUARD,
    menu::VXLANS,
    menu::IPSEC_PEERS,
    menu::ROUTING_TABLES,
    menu::NAT_PMP,
    menu::KID_DEVICES,
    menu::SWITCH_ACL,
    menu::SWITCH_VLANS,
    menu::POOLS,
    PPP_SERVERS[1],
    PPP_SERVERS[2],
    PPP_SERVERS[3],
    PPP_SERVERS[4],
];

/// The menus that say which VLAN a Wi-Fi client is in. The dynamic rows of its bridge say so too, until a plan changes that.
pub const RADIO_MENUS: [&str; 5] = [
    menu::WIFI,
    menu::WIFI_ACCESS_LIST,
    "/interface/wifi/configuration",
    "/interface/wifi/datapath",
    menu::WIRELESS,
];

/// Of a larger route table, only the static routes are read.
pub const MOST_ROUTES: usize = 20_000;

/// How much of a menu to read. Less is safe too, and leaves more unknown.
fn scope(path: &str) -> ReadScope {
    if LIST_FILLERS.iter().any(|(filler, _)| *filler == path) {
        return ReadScope::default();
    }
    ReadScope {
        brief: path == INTERFACES,
        ..ReadScope::everything()
    }
}

/// What to read, less what the model already rules out.
pub fn needs(model: &Model) -> Vec<(&'static str, ReadScope)> {
    let mut needs = Vec::new();
    for path in MENUS.iter().filter(|path| may_have_rows(model, path)) {
        let is_routes = Family::BOTH.iter().any(|family| family.route() == *path);
        if is_routes && model.size(path).is_some_and(|size| size > MOST_ROUTES) {
            needs.push((*path, ReadScope::default()));
        } else {
            needs.push((*path, scope(path)));
        }
    }
    needs
}

/// False for a menu that the release lacks, or that is about a type of interface which the router has none of.
fn may_have_rows(model: &Model, path: &str) -> bool {
    let Some(menu) = catalog::menu(path) else {
        return false;
    };
    let kind = match path {
        _ if path.starts_with(menu::BRIDGES) => "bridge",
        menu::PEERS => "wg",
        _ if menu.is(MenuTrait::Interface) => menu.interface_type(),
        _ => return true,
    };
    let mut interfaces = model.rows(INTERFACES);
    model.completeness(INTERFACES) == Completeness::Unread
        || interfaces.any(|row| row.fields.str("type") == kind)
}

/// Whether a write to the menu can change what becomes of a packet.
pub fn can_affect_traffic(path: &str) -> bool {
    MENUS.contains(&path)
        || RADIO_MENUS.contains(&path)
        // A pool says only which addresses a client that dials in may get.
        || (RARE_MENUS.contains(&path) && path != menu::POOLS)
        || catalog::menu(path).is_some_and(|menu| menu.is(MenuTrait::Interface))
}

/// Where a model's rows come from.
#[derive(Debug, Clone, Copy, Default)]
pub struct Source<'a> {
    /// An export leaves out blank menus, and all dynamic rows.
    pub is_export: bool,
    /// Menus that the export failed to include.
    pub unreadable: &'a [Name],
    /// The router before any plan, which is what its dynamic rows and flags stem from. `None` is the model itself.
    pub as_read: Option<&'a Model>,
}

impl Source<'_> {
    /// Whether the router may have static rows in the menu that the model lacks.
    pub(super) fn is_unread(&self, model: &Model, path: &str) -> bool {
        if self.is_export {
            return self.unreadable.iter().any(|menu| menu == path);
        }
        match model.completeness(path) {
            Completeness::Unread => true,
            Completeness::Partial(scope) => scope.only.is_some(),
            Completeness::Absent | Completeness::Whole => false,
        }
    }

    /// Whether the model has the menu's dynamic rows.
    pub(super) fn shows_dynamic_rows(&self, model: &Model, path: &str) -> bool {
        match model.completeness(path) {
            _ if self.is_export => false,
            Completeness::Unread => false,
            Completeness::Partial(scope) => scope.all_dynamic,
            Completeness::Absent | Completeness::Whole => true,
        }
    }

    /// The menus that were not read, and without which the way of any packet of `family` is in doubt.
    /// Rules and address lists are not among them: they put only the packets in doubt that meet them.
    pub(super) fn gaps(&self, model: &Model, family: Family) -> Vec<&'static str> {
        let mut gaps = Vec::new();
        for path in MENUS.iter().copied() {
            let is_other_family = Family::BOTH.into_iter().any(|other| {
                other != family && (Family::having(path) == Some(other) || other.settings() == path)
            });
            let is_met_later = family.rules().contains(&path)
                || path == family.address_list()
                || LISTENERS.contains(&path)
                || LIST_FILLERS.iter().any(|(filler, _)| *filler == path);
            if !is_other_family
                && !is_met_later
                && self.is_unread(model, path)
                && may_have_rows(model, path)
            {
                gaps.push(path);
            }
        }
        gaps
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_catalog_has_every_menu_that_is_read() {
        for path in MENUS.iter().chain(RARE_MENUS).chain(&RADIO_MENUS) {
            assert!(catalog::menu(path).is_some(), "{path}");
        }
    }
}
