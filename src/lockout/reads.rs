//! What must be read to find the way in.

use std::net::IpAddr;

use super::carrier::is_modelled;
use super::inspection::{Inspection, Start};
use super::whereabouts::clients;
use super::{Session, origins};
use crate::catalog::{self, GROUPS, INTERFACES, USERS};
use crate::flow::Space;
use crate::model::Model;
use crate::net::menu::{
    BONDS, BRIDGE_VLANS, BRIDGES, IPSEC_POLICIES, LISTS, MEMBERS, PEERS, PORTS, ROUTING_RULES,
    SERVICES, VLANS, VRFS, WIREGUARD,
};
use crate::net::{Family, Interface};

/// Only a few routes are asked for, but the router goes through all of them to find those. At some
/// 10,000 routes a second, a full BGP table would outlast the request.
const MOST_ROUTES: usize = 100_000;

/// The route table that the way back to us is probably in, before our address is known.
pub fn likely_routes(session: &Session) -> &'static str {
    session.host.map_or(Family::V4, Family::of).route()
}

/// How many rows the route table at `path` has, if that is why it was not read.
pub fn unsearched_routes(model: &Model, path: &str) -> Option<usize> {
    let size = model.size(path)?;
    (size > MOST_ROUTES && !model.knows(path)).then_some(size)
}

/// The menus to read. What they hold can call for more, so ask again until nothing is new.
///
/// Menus that only matter when they are written are left out.
pub fn menus(model: &Model, session: &Session) -> Vec<&'static str> {
    let clients = clients(model, session);
    if clients.is_empty() {
        // Without our address no table can clear a step, but these tell which steps are about us.
        let family = session.host.map_or(Family::V4, Family::of);
        return vec![SERVICES, USERS, GROUPS, family.raw(), family.filter()];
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
    let types: [(_, &[_]); 4] = [
        ("vrf", &[VRFS]),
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
    for client in &clients {
        add_family(&mut menus, model, Family::of(*client));
    }
    if menus.iter().all(|menu| model.knows(menu)) {
        add_what_is_crossed(&mut menus, model, session, &clients);
    }
    menus.sort_unstable();
    menus.dedup();
    menus
}

fn add_family(menus: &mut Vec<&'static str>, model: &Model, family: Family) {
    menus.extend([family.address(), family.route(), family.address_list()]);
    menus.extend(family.rules());
    let mut addresses = model.rows(family.address());
    if addresses.any(|row| row.fields.is_true("dynamic") && !row.fields.is_true("link-local")) {
        menus.push(family.dhcp_client());
    }
}

/// Follows our connection through what has been read, and adds the menus of the tunnels that it meets.
fn add_what_is_crossed(
    menus: &mut Vec<&'static str>,
    model: &Model,
    session: &Session,
    clients: &[IpAddr],
) {
    let (start, space) = (Start::default(), Space::new(&[]));
    let net = start.net(model);
    let mut inspection = Inspection::new(&net, &space, &start);
    origins::explore(&mut inspection, session);
    for address in &inspection.dependencies.addresses {
        add_family(menus, model, Family::of(*address));
    }
    // Only a client behind a gateway can be at the far end of an IPsec tunnel.
    let is_adjacent = |client: &IpAddr| {
        net.configured_addresses(Family::of(*client))
            .iter()
            .any(|own| own.network.contains(client))
    };
    if !clients.iter().all(is_adjacent) {
        menus.push(IPSEC_POLICIES);
    }
    for name in &inspection.dependencies.links {
        if let Some(interface) = net.interface_named(name.as_bytes())
            && !is_modelled(interface)
        {
            menus.extend(own_menus(interface));
        }
    }
}

fn own_menus(interface: &Interface) -> Vec<&'static str> {
    match catalog::interface_menu(interface.kind).map(|menu| menu.path.as_str()) {
        Some(WIREGUARD) => vec![WIREGUARD, PEERS],
        path => path.into_iter().collect(),
    }
}
