//! Layer 3: the router's addresses, and the way back to a client.

use std::cmp::Reverse;
use std::net::IpAddr;

use foldhash::HashSet;
use ipnet::IpNet;

use super::dependencies::Dependencies;
use super::link::Links;
use super::{Family, IPV4, bytes, enabled, items, number};
use crate::base::text::Text;
use crate::catalog::scalar;
use crate::model::{Fields, Id, Model, Row};

/// How many other routes a gateway may be resolved through.
const RECURSION: usize = 2;

/// The interface types that get a dynamic address from a DHCP client and from nothing else.
const LEASING: [&str; 6] = ["ether", "bridge", "vlan", "bond", "wlan", "wifi"];

/// One of the router's own addresses.
pub struct Address<'a> {
    pub row: &'a Row,
    pub own: IpAddr,
    pub network: IpNet,
    /// As written in the row.
    pub written_on: &'a Row,
    /// Its master, if that is a slave.
    pub interface: &'a Row,
}

/// One way for a packet to leave the router.
#[derive(Clone, Copy)]
pub struct Hop<'a> {
    pub interface: &'a Row,
    pub gateway: Option<IpAddr>,
    /// Messages must not name the gateway.
    pub is_secret: bool,
    pub is_connected: bool,
    pub is_default: bool,
    pub distance: u16,
}

#[derive(Clone, Copy)]
enum Source<'a> {
    Connected(&'a Row),
    Route(&'a Row),
}

pub struct Routes<'a> {
    model: &'a Model,
    links: &'a Links<'a>,
    family: &'static Family,
    pub addresses: Vec<Address<'a>>,
    /// Some route has a secret gateway or destination. Routes resolve through each other, so none is then spelled out.
    has_secret: bool,
    /// The main table, best first.
    table: Vec<(IpNet, u16, Source<'a>)>,
}

/// An address row's own address, and the network that it connects.
pub fn span(fields: &Fields) -> Option<(IpAddr, IpNet)> {
    let net = scalar::prefix(fields.str("address"))?;
    // A point-to-point address has the far end as its `network`: `address=10.0.0.1/32 network=10.0.0.2`.
    let network = match scalar::prefix(fields.str("network")) {
        Some(far_end) if net.prefix_len() == net.max_prefix_len() => far_end,
        _ => net,
    };
    Some((net.addr(), network.trunc()))
}

pub fn destination(family: &Family, route: &Fields) -> Option<IpNet> {
    let everywhere = if family == IPV4 { "0.0.0.0/0" } else { "::/0" };
    scalar::prefix(if route.has("dst-address") {
        route.str("dst-address")
    } else {
        everywhere
    })
}

pub fn is_in_main(route: &Fields) -> bool {
    matches!(route.str("routing-table"), "" | "main")
}

pub fn adds_default_route(menu: &str, client: &Fields) -> bool {
    match client.str("add-default-route") {
        "" => menu == IPV4.dhcp_client,
        choice => !matches!(choice, "no" | "false"),
    }
}

fn dhcp_client<'a>(model: &'a Model, family: &Family, interface: &[u8]) -> Option<&'a Row> {
    enabled(model, family.dhcp_client)
        .find(|client| bytes(&client.fields, "interface") == interface)
}

/// A dynamic address that looks leased, though no DHCP client is there to hold the lease.
pub fn lacks_lease(model: &Model, links: &Links, family: &Family, address: &Fields) -> bool {
    let interface = bytes(address, "interface");
    address.is_true("dynamic")
        && (family == IPV4 || span(address).is_some_and(|(_, network)| network.prefix_len() == 128))
        && model.has_all_rows(family.dhcp_client)
        && links
            .named(interface)
            .is_some_and(|row| LEASING.contains(&row.fields.str("type")))
        && dhcp_client(model, family, interface).is_none()
}

impl<'a> Routes<'a> {
    /// `unleased` are the dynamic addresses that are known to need no DHCP client.
    pub fn new(
        model: &'a Model,
        links: &'a Links<'a>,
        family: &'static Family,
        unleased: &HashSet<Id>,
    ) -> Self {
        let addresses: Vec<Address> = enabled(model, family.address)
            .filter(|row| {
                unleased.contains(&row.id) || !lacks_lease(model, links, family, &row.fields)
            })
            .filter_map(|row| {
                let (own, network) = span(&row.fields)?;
                let written_on = links.named(bytes(&row.fields, "interface"))?;
                Some(Address {
                    row,
                    own,
                    network,
                    written_on,
                    interface: links.acting(written_on),
                })
            })
            .collect();
        // The model does not update dynamic rows, so connected routes are derived and the printed ones dropped.
        let is_connected =
            |route: &Fields| route.is_true("connect") || route.str("distance") == "0";
        let has_failed = |route: &Fields| {
            route.is_true("inactive") && !matches!(route.str("check-gateway"), "" | "none")
        };
        let routes = enabled(model, family.route)
            .filter(|row| {
                is_in_main(&row.fields) && !is_connected(&row.fields) && !has_failed(&row.fields)
            })
            .filter_map(|row| {
                let distance = number(&row.fields, "distance").unwrap_or(1);
                Some((
                    destination(family, &row.fields)?,
                    distance,
                    Source::Route(row),
                ))
            });
        let connected = addresses
            .iter()
            .map(|address| (address.network, 0, Source::Connected(address.interface)));
        let mut table: Vec<_> = connected.chain(routes).collect();
        table.sort_by_key(|(net, distance, _)| (Reverse(net.prefix_len()), *distance));
        let is_secret = |route: &Row, name| route.fields.get(name).is_some_and(Text::has_secret);
        let has_secret = model
            .rows(family.route)
            .any(|route| is_secret(route, "gateway") || is_secret(route, "dst-address"));
        Self {
            model,
            links,
            family,
            addresses,
            has_secret,
            table,
        }
    }

    pub fn holding(&self, own: IpAddr) -> impl Iterator<Item = &Address<'a>> {
        self.addresses
            .iter()
            .filter(move |address| address.own == own)
    }

    pub fn dhcp_client(&self, interface: &Row) -> Option<&'a Row> {
        dhcp_client(self.model, self.family, bytes(&interface.fields, "name"))
    }

    /// The equally good ways to `client`, or why there is none.
    pub fn to(
        &self,
        client: IpAddr,
        dependencies: &mut Dependencies,
    ) -> Result<Vec<Hop<'a>>, String> {
        let found = self.look_up(client, u16::MAX, 0, dependencies);
        dependencies.uses_default_route |= found
            .as_ref()
            .map_or(true, |hops| hops.iter().any(|hop| hop.is_default));
        found
    }

    fn look_up(
        &self,
        to: IpAddr,
        scope: u16,
        depth: usize,
        dependencies: &mut Dependencies,
    ) -> Result<Vec<Hop<'a>>, String> {
        dependencies.addresses.insert(to);
        let covering: Vec<_> = self
            .table
            .iter()
            .filter(|(net, ..)| net.contains(&to))
            .collect();
        for equals in covering
            .chunk_by(|one, other| (one.0.prefix_len(), one.1) == (other.0.prefix_len(), other.1))
        {
            let (mut hops, mut blackhole) = (Vec::new(), None);
            for &&(net, distance, source) in equals {
                let is_default = net.prefix_len() == 0;
                let (exits, is_connected) = match source {
                    Source::Connected(interface) => (vec![(interface, None)], true),
                    Source::Route(route)
                        if number(&route.fields, "scope").unwrap_or(30) > scope =>
                    {
                        continue;
                    }
                    Source::Route(route)
                        if route
                            .fields
                            .get("blackhole")
                            .is_some_and(|flag| flag != "false") =>
                    {
                        blackhole = Some(net);
                        continue;
                    }
                    Source::Route(route) => (self.exits(&route.fields, depth, dependencies), false),
                };
                for (interface, gateway) in exits {
                    dependencies.exits.insert(super::name_of(interface));
                    if interface.fields.is_enabled() {
                        hops.push(Hop {
                            interface,
                            gateway,
                            is_secret: self.has_secret,
                            is_connected,
                            is_default,
                            distance,
                        });
                    }
                }
            }
            match blackhole {
                _ if !hops.is_empty() => return Ok(hops),
                Some(_) if self.has_secret => {
                    return Err(format!("a blackhole route swallows the replies to {to}"));
                }
                Some(net) => {
                    return Err(format!(
                        "the blackhole route to {net} swallows the replies to {to}"
                    ));
                }
                None => {}
            }
        }
        Err(format!("no route leads back to {to}"))
    }

    /// The interfaces that a route leaves by, each with its next hop.
    fn exits(
        &self,
        route: &Fields,
        depth: usize,
        dependencies: &mut Dependencies,
    ) -> Vec<(&'a Row, Option<IpAddr>)> {
        let mut exits = Vec::new();
        for gateway in items(route, "gateway") {
            let text = String::from_utf8_lossy(gateway);
            // A gateway is an address, an interface or `ADDRESS%INTERFACE`, and may end in `@TABLE`.
            let next_hop = text.split('@').next().unwrap_or_default();
            let (address, interface) = match next_hop.split_once('%') {
                Some((address, interface)) => (address.parse().ok(), interface.as_bytes()),
                None => (next_hop.parse().ok(), gateway),
            };
            if let Some(interface) = self.links.named(interface) {
                exits.push((self.links.acting(interface), address));
            } else if let Some(address) = address
                && depth <= RECURSION
            {
                let scope = number(route, "target-scope").unwrap_or(10);
                let hops = self
                    .look_up(address, scope, depth + 1, dependencies)
                    .unwrap_or_default();
                exits.extend(
                    hops.iter()
                        .map(|hop| (hop.interface, hop.gateway.or(Some(address)))),
                );
            }
        }
        if route.is_true("dhcp") && self.model.has_all_rows(self.family.dhcp_client) {
            exits.retain(|(interface, _)| {
                dependencies.exits.insert(super::name_of(interface));
                self.dhcp_client(interface).is_some_and(|client| {
                    adds_default_route(self.family.dhcp_client, &client.fields)
                })
            });
        }
        exits
    }
}
