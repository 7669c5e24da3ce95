//! What must be read to find the way in, and who the router says we are.

use std::net::IpAddr;

use super::carrier::{PEERS, WIREGUARD, is_modelled};
use super::link::{BONDS, BRIDGE_VLANS, BRIDGES, LISTS, Links, MEMBERS, PORTS, VLANS};
use super::login::{SERVICES, WEB_SERVER};
use super::tracer::{Start, Tracer};
use super::unmodelled::{self, IPSEC_POLICIES, ROUTING_RULES};
use super::{Family, IPV4, ManagementPath, Session, enabled};
use crate::catalog::{self, GROUPS, INTERFACES, Menu, MenuTrait, USERS};
use crate::model::{Fields, Model, Row};

const ACTIVE_USERS: &str = "/user/active";

/// The tables that tell our address. Their dynamic rows are needed.
pub const WHEREABOUTS: &[&str] = &[SERVICES, ACTIVE_USERS];

/// An address, with or without a port or a zone.
fn host(text: &str) -> Option<IpAddr> {
    text.trim_matches(['[', ']'])
        .split('%')
        .next()?
        .parse()
        .ok()
        .map(|address: IpAddr| address.to_canonical())
}

/// Each address that we may have, with the one that it reached if the router says so.
pub fn ends(model: &Model, session: &Session) -> Vec<(IpAddr, Option<IpAddr>)> {
    let is_ours = |login: &&Row| login.fields.get("name") == Some(&session.user);
    let logins: Vec<&Row> = enabled(model, ACTIVE_USERS).filter(is_ours).collect();
    let via = if session.is_rest() { "rest-api" } else { "api" };
    let addresses = |is_exact: bool| -> Vec<IpAddr> {
        let logins = logins
            .iter()
            .filter(|login| !is_exact || login.fields.str("via") == via);
        logins
            .filter_map(|login| host(login.fields.str("address")))
            .collect()
    };
    let logins = Some(addresses(true))
        .filter(|exact| !exact.is_empty())
        .unwrap_or_else(|| addresses(false));

    // HTTPS connections are sometimes listed under the reverse proxy.
    let serves_us = |name: &str| {
        name == session.service.name()
            || (name == "reverse-proxy" && session.service == crate::config::Service::WwwSsl)
    };
    let sockets = enabled(model, SERVICES).filter(|row| serves_us(row.fields.str("name")));
    let sockets: Vec<_> = sockets
        .filter_map(|row| {
            Some((
                host(row.fields.str("remote").rsplit_once(':')?.0)?,
                host(row.fields.str("local")),
            ))
        })
        .collect();
    let mut ends: Vec<_> = sockets
        .iter()
        .copied()
        .filter(|(client, _)| logins.contains(client))
        .collect();
    if ends.is_empty() {
        ends = if sockets.is_empty() {
            logins.into_iter().map(|client| (client, None)).collect()
        } else {
            sockets
        };
    }
    ends.sort_unstable();
    ends.dedup();
    ends
}

/// The addresses that the router may see us at, going by [`WHEREABOUTS`].
pub fn clients(model: &Model, session: &Session) -> Vec<IpAddr> {
    let mut clients: Vec<IpAddr> = ends(model, session)
        .into_iter()
        .map(|(client, _)| client)
        .collect();
    clients.dedup();
    clients
}

/// Whether the way in is judged by what `menu` holds. Any other menu is harmless or unmodelled.
pub fn can_matter(menu: &Menu) -> bool {
    let path = menu.path.as_str();
    let is_radio_profile = path.starts_with("/interface/wi")
        && [
            "/configuration",
            "/security",
            "/security-profiles",
            "/datapath",
            "/channel",
        ]
        .iter()
        .any(|ending| path.ends_with(ending));
    menu.is(MenuTrait::Interface)
        || is_radio_profile
        || Family::having(path).is_some()
        || unmodelled::in_menu(path).next().is_some()
        || [
            INTERFACES,
            PORTS,
            BRIDGE_VLANS,
            LISTS,
            MEMBERS,
            SERVICES,
            WEB_SERVER,
            USERS,
            GROUPS,
        ]
        .contains(&path)
}

/// Whether a write to `menu` can make the router answer at another address or port.
pub fn can_readdress(menu: &Menu) -> bool {
    let path = menu.path.as_str();
    path == SERVICES
        || Family::having(path)
            .is_some_and(|it| [it.address, it.dhcp_client, it.nat].contains(&path))
}

/// Whether any of these rules could ask an address list about a connection to the router.
pub fn consults_address_lists<'a>(mut rules: impl Iterator<Item = &'a Fields>) -> bool {
    rules.any(|rule| {
        !matches!(rule.str("chain"), "forward" | "srcnat" | "postrouting")
            && (rule.has("src-address-list") || rule.has("dst-address-list"))
    })
}

/// The menus to read. What they hold can call for more, so ask again until nothing is new.
///
/// Menus that only matter when they are written are left out.
pub fn menus(model: &Model, session: &Session) -> Vec<&'static str> {
    let clients = clients(model, session);
    if clients.is_empty() {
        // Without our address no table can clear a step, but these tell which steps are about us.
        let family = session.host.map_or(IPV4, Family::of);
        return vec![SERVICES, USERS, GROUPS, family.raw, family.filter];
    }
    let mut menus = vec![
        INTERFACES,
        LISTS,
        MEMBERS,
        SERVICES,
        USERS,
        GROUPS,
        ROUTING_RULES,
    ];
    let types: [(_, &[_]); 3] = [
        ("bridge", &[BRIDGES, PORTS, BRIDGE_VLANS]),
        ("vlan", &[VLANS]),
        ("bond", &[BONDS]),
    ];
    for (kind, own) in types {
        if model
            .rows(INTERFACES)
            .any(|row| row.fields.str("type") == kind)
        {
            menus.extend(own);
        }
    }
    let add_family = |menus: &mut Vec<_>, family: &Family| {
        menus.extend(
            [family.address, family.route, family.address_list]
                .into_iter()
                .chain(family.rules()),
        );
        if model
            .rows(family.address)
            .any(|row| row.fields.is_true("dynamic") && !row.fields.is_true("link-local"))
        {
            menus.push(family.dhcp_client);
        }
    };
    clients
        .iter()
        .for_each(|client| add_family(&mut menus, Family::of(*client)));
    if menus.iter().all(|menu| model.knows(menu)) {
        let (links, start) = (Links::new(model), Start::default());
        let mut tracer = Tracer::new(model, &links, &start);
        ManagementPath::explore(&mut tracer, session);
        for address in &tracer.trail.addresses {
            add_family(&mut menus, Family::of(*address));
        }
        // Only a client behind a gateway can be at the far end of an IPsec tunnel.
        let is_adjacent = |client: &IpAddr| {
            tracer
                .routes(*client)
                .addresses
                .iter()
                .any(|own| own.network.contains(client))
        };
        menus.extend((!clients.iter().all(is_adjacent)).then_some(IPSEC_POLICIES));
        let crossed = tracer
            .trail
            .links
            .iter()
            .filter_map(|name| links.named(name.as_bytes()));
        menus.extend(
            crossed
                .filter(|interface| !is_modelled(interface))
                .flat_map(own_menus),
        );
    }
    menus.sort_unstable();
    menus.dedup();
    menus
}

fn own_menus(interface: &Row) -> Vec<&'static str> {
    match catalog::interface_menu(interface.fields.str("type")).map(|menu| menu.path.as_str()) {
        Some(WIREGUARD) => vec![WIREGUARD, PEERS],
        path => path.into_iter().collect(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_menu_that_the_way_in_is_judged_by_is_called_harmless() {
        for menu in catalog::menus().filter(|menu| can_matter(menu)) {
            assert!(!menu.is(MenuTrait::Harmless), "{}", menu.path);
        }
    }
}
