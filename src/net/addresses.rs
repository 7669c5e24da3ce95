//! The router's own addresses, and the clients that lease one.
//!
//! An export shows no lease, and a client that a plan adds has none yet. Such a client is taken to get one,
//! just as a cable is taken to be plugged in. Its address is not known, so a *stand-in* takes its place.

use std::net::IpAddr;

use foldhash::HashSet;
use ipnet::IpNet;

use super::family::{Addresses, Family};
use super::interfaces::Interfaces;
use super::rows::{bytes, enabled, is_setting_on, key, number};
use crate::base::text::Text;
use crate::catalog::{INTERFACES, MenuTrait, scalar};
use crate::model::{Fields, Id, Model, Row};

/// The interface types that get a dynamic address from a DHCP client and from nothing else.
const LEASING: [&str; 6] = ["ether", "bridge", "vlan", "bond", "wlan", "wifi"];

/// One of the router's own addresses.
#[derive(Debug, Clone)]
pub struct Address<'a> {
    /// Its own row, or that of the client which leases it.
    pub row: &'a Row,
    pub own: IpAddr,
    pub network: IpNet,
    /// The layer-3 interface: the master, if it is written on a slave.
    pub interface: Id,
    pub written_on: Id,
    /// Whether `own` and `network` are stand-ins.
    pub is_unknown: bool,
}

/// A DHCP, PPP or LTE client.
#[derive(Debug, Clone)]
pub struct Client<'a> {
    pub row: &'a Row,
    pub interface: Id,
    /// The tables that it brings a default route into, each with the distance.
    pub default_routes: Vec<(Text, u16)>,
    pub gets_address: bool,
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

/// Whether a client in the menu `path` brings a default route.
pub fn adds_default_route(path: &str, client: &Fields) -> bool {
    match client.str("add-default-route") {
        "" => path == Family::V4.dhcp_client(),
        choice => !matches!(choice, "no" | "false"),
    }
}

/// Where a client puts its default route. `default-route-tables` has items such as `main` and `isp2:5`.
fn default_routes(client: &Fields) -> Vec<(Text, u16)> {
    let usual = number(client, "default-route-distance").unwrap_or(1);
    let mut routes = Vec::new();
    for item in client.str("default-route-tables").split(',') {
        let (table, distance) = item.split_once(':').unwrap_or((item, ""));
        let table = match table {
            "" | "default" => "main",
            name => name,
        };
        routes.push((table.into(), distance.parse().unwrap_or(usual)));
    }
    routes
}

/// A dynamic address that looks leased, though no DHCP client is there to hold the lease.
pub fn lacks_lease(model: &Model, family: Family, address: &Fields) -> bool {
    let interface = bytes(address, "interface");
    let is_one_address = || span(address).is_some_and(|(_, network)| network.prefix_len() == 128);
    let can_lease = || {
        let row = model
            .table(INTERFACES)
            .and_then(|table| table.named(interface));
        row.is_some_and(|row| LEASING.contains(&row.fields.str("type")))
    };
    address.is_true("dynamic")
        && (family == Family::V4 || is_one_address())
        && model.has_all_rows(family.dhcp_client())
        && can_lease()
        && !enabled(model, family.dhcp_client())
            .any(|client| bytes(&client.fields, "interface") == interface)
}

/// The addresses that the model shows. `unleased` are dynamic ones that are known to need no DHCP client.
pub fn shown<'a>(
    model: &'a Model,
    interfaces: &Interfaces,
    family: Family,
    unleased: &HashSet<Id>,
) -> Vec<Address<'a>> {
    let mut addresses = Vec::new();
    for row in enabled(model, family.address()) {
        let written_on = interfaces.named(bytes(&row.fields, "interface"));
        let (Some((mut own, mut network)), Some(written_on)) = (span(&row.fields), written_on)
        else {
            continue;
        };
        if lacks_lease(model, family, &row.fields) && !unleased.contains(&row.id) {
            continue;
        }
        // `address=::1/64 from-pool=isp` says nothing of the prefix that the pool will give.
        let is_unknown =
            row.fields.has("from-pool") && matches!(own, IpAddr::V6(own) if own.segments()[0] == 0);
        if is_unknown {
            network = stand_in(family, written_on.id);
            own = family.address_of(super::family::number_of(network.addr()) + 1);
        }
        addresses.push(Address {
            row,
            own,
            network,
            interface: interfaces.acting(written_on).id,
            written_on: written_on.id,
            is_unknown,
        });
    }
    addresses
}

/// Whether the router has a public IPv6 address, or asks for one.
pub fn has_global_ipv6(model: &Model) -> bool {
    let public = Addresses::public();
    let is_public = |row: &Row| span(&row.fields).is_some_and(|(own, _)| public.contains(own));
    enabled(model, Family::V6.address()).any(is_public)
        || enabled(model, Family::V6.dhcp_client()).next().is_some()
}

/// Whether a neighbour's advertisement gives the router an IPv6 default route.
pub fn takes_advertisements(model: &Model) -> bool {
    is_setting_on(model, Family::V6.settings(), "accept-router-advertisements")
}

/// The enabled clients of a family.
pub fn clients<'a>(
    model: &'a Model,
    interfaces: &Interfaces<'a>,
    family: Family,
) -> Vec<Client<'a>> {
    let mut clients = Vec::new();
    for table in model.tables() {
        let menu = table.menu();
        // A PPP client's default route is one of IPv6 too, where the provider offers that.
        let is_dialled = menu.is(MenuTrait::Interface)
            && menu.field("add-default-route").is_some()
            && (family == Family::V4 || has_global_ipv6(model));
        if !is_dialled && menu.path != family.dhcp_client() {
            continue;
        }
        for row in enabled(model, &menu.path) {
            let name = bytes(&row.fields, if is_dialled { "name" } else { "interface" });
            let Some(interface) = interfaces.named(name) else {
                continue;
            };
            // An IPv6 default route usually comes from the advertisements on the client's link.
            let is_advertised = family == Family::V6 && !is_dialled && takes_advertisements(model);
            let brings_route = is_advertised || adds_default_route(&menu.path, &row.fields);
            clients.push(Client {
                row,
                interface: interfaces.acting(interface).id,
                default_routes: if brings_route {
                    default_routes(&row.fields)
                } else {
                    Vec::new()
                },
                gets_address: family == Family::V4 || row.fields.str("request").contains("address"),
            });
        }
    }
    for modem in interfaces
        .all
        .iter()
        .filter(|it| it.kind == "lte" && it.is_enabled)
    {
        if family == Family::V4 && !clients.iter().any(|client| client.interface == modem.id) {
            clients.push(Client {
                row: modem.row,
                interface: modem.id,
                default_routes: vec![("main".into(), 2)],
                gets_address: true,
            });
        }
    }
    clients
}

/// Adds a stand-in for each client whose address is not among `addresses`.
pub fn add_leases<'a>(addresses: &mut Vec<Address<'a>>, clients: &[Client<'a>], family: Family) {
    for client in clients.iter().filter(|client| client.gets_address) {
        let is_shown = addresses.iter().any(|address| {
            let is_leased =
                address.row.fields.is_true("dynamic") && !address.row.fields.is_true("link-local");
            address.interface == client.interface && (is_leased || address.is_unknown)
        });
        if !is_shown {
            let own = stand_in(family, client.interface).addr();
            addresses.push(Address {
                row: client.row,
                own,
                network: own.into(),
                interface: client.interface,
                written_on: client.interface,
                is_unknown: true,
            });
        }
    }
}

/// Whether an address is in the block that stand-ins come from.
pub fn may_stand_in(family: Family, number: u128) -> bool {
    match family {
        Family::V4 => number >> 24 == 0,
        Family::V6 => number >> 96 == 0x3fff_0fff,
    }
}

/// An address in 0.0.0.0/8, or a /64 in 3fff:fff::/32, which no real packet has. It depends on the interface
/// alone, so that it is the same before and after a plan.
fn stand_in(family: Family, interface: Id) -> IpNet {
    let unique = u128::from(key(interface) % 0xFF_FFFE) + 2;
    match family {
        Family::V4 => family.address_of(unique).into(),
        Family::V6 => {
            let prefix = family.address_of(0x3fff_0fff << 96 | unique << 64);
            IpNet::new(prefix, 64).unwrap_or(prefix.into())
        }
    }
}
