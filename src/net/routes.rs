//! The routing tables of one family, with their gateways resolved.
//!
//! The model does not keep dynamic rows up to date through a plan. So connected routes are derived from the
//! addresses, and a client's default route from the client's settings.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::net::IpAddr;

use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;
use ipnet::IpNet;

use super::addresses::{Address, Client};
use super::family::{Family, number_of};
use super::interfaces::Interfaces;
use super::protocols::Outdated;
use super::ranges::Ranges;
use super::reads::menu::ROUTING_TABLES;
use super::rows::{bytes, enabled, items, named, number};
use crate::base::text::Text;
use crate::catalog::scalar;
use crate::model::{Fields, Id, Model};

/// How many other routes a gateway may be resolved through.
const RECURSION: usize = 2;

const MAIN: &[u8] = b"main";

/// One way for a packet to leave the router.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Hop {
    pub interface: Id,
    pub gateway: Option<IpAddr>,
    /// For a connected network, the router's address in it.
    pub connected: Option<IpAddr>,
    pub is_default: bool,
    pub distance: u16,
}

/// What the best routes to some prefixes do with a packet.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Target {
    /// Equally good ones, of which a hash picks. None for a blackhole.
    pub hops: Vec<Hop>,
    pub prefix_length: u8,
}

/// What a look-up went through. A change to anything else cannot alter its outcome.
#[derive(Debug, Clone, Default)]
pub struct Consulted {
    /// The destination, and the gateways on the way to it.
    pub addresses: HashSet<IpAddr>,
    /// The interfaces that routes were tried through.
    pub interfaces: HashSet<Id>,
}

#[derive(Clone, Copy)]
enum Kind<'a> {
    Connected(Id, IpAddr),
    /// A client's default route that the model does not show.
    Leased(Id),
    Row(&'a Fields),
}

#[derive(Clone, Copy)]
struct Route<'a> {
    distance: u16,
    kind: Kind<'a>,
}

#[derive(Default)]
struct Table<'a> {
    /// By prefix, best first.
    routes: BTreeMap<IpNet, Vec<Route<'a>>>,
    lengths: BTreeSet<u8>,
    targets: OnceCell<Vec<(Target, Ranges)>>,
    /// The prefixes of the routes that a protocol brought before its settings changed.
    outdated: Vec<IpNet>,
    unsettled: OnceCell<Ranges>,
}

impl<'a> Table<'a> {
    fn add(&mut self, prefix: IpNet, route: Route<'a>) {
        let routes = self.routes.entry(prefix.trunc()).or_default();
        let position = routes.partition_point(|other| other.distance <= route.distance);
        routes.insert(position, route);
        self.lengths.insert(prefix.prefix_len());
    }
}

/// The prefix that a route is for.
pub fn destination(family: Family, route: &Fields) -> Option<IpNet> {
    if route.has("dst-address") {
        return scalar::prefix(route.str("dst-address"));
    }
    IpNet::new(family.address_of(0), 0).ok()
}

pub struct Routes<'a> {
    tables: HashMap<Text, Table<'a>>,
    /// The interfaces whose DHCP client brings a default route; `None` if the clients were not read.
    leasing: Option<HashSet<Id>>,
}

impl<'a> Routes<'a> {
    /// `addresses` are those whose networks are in the main table. `silent` are the gateways that fail their check.
    pub fn new<'s>(
        model: &'a Model,
        family: Family,
        addresses: impl Iterator<Item = &'s Address<'s>>,
        clients: &[Client],
        silent: &HashSet<Text>,
        outdated: &Outdated,
    ) -> Self {
        let mut tables: HashMap<Text, Table> = HashMap::default();
        let main = tables.entry(MAIN.into()).or_default();
        for address in addresses {
            let kind = Kind::Connected(address.interface, address.own);
            main.add(address.network, Route { distance: 0, kind });
        }
        for row in enabled(model, family.route()).map(|row| &row.fields) {
            let is_connected = row.is_true("connect") || row.str("distance") == "0";
            let has_failed = is_checked_and_inactive(row) && silent.contains(bytes(row, "gateway"));
            let is_of = |protocols: &[&str]| protocols.iter().any(|flag| row.is_true(flag));
            if let Some(prefix) = destination(family, row)
                && Family::of(prefix.addr()) == family
                && !is_connected
                && !has_failed
                && !is_of(&outdated.stopped)
            {
                let table = row.get("routing-table").filter(|name| !name.is_empty());
                let route = Route {
                    distance: number(row, "distance").unwrap_or(1),
                    kind: Kind::Row(row),
                };
                let table = tables
                    .entry(table.cloned().unwrap_or(MAIN.into()))
                    .or_default();
                table.add(prefix, route);
                if is_of(&outdated.changed) {
                    table.outdated.push(prefix);
                }
            }
        }
        let bringing = clients
            .iter()
            .filter(|client| !client.default_routes.is_empty());
        let leasing = bringing.map(|client| client.interface).collect();
        Self {
            tables,
            leasing: model.has_all_rows(family.dhcp_client()).then_some(leasing),
        }
    }

    /// Gives each client the default routes that its settings ask for, whatever the rows show.
    pub fn follow_clients(&mut self, interfaces: &Interfaces, family: Family, clients: &[Client]) {
        let Some(everywhere) = destination(family, &Fields::default()) else {
            return;
        };
        // By interface. The row is still of use for its gateway.
        let mut brought: HashMap<Id, Kind> = HashMap::default();
        let mut others = HashSet::default();
        let mut kept = Vec::new();
        for (name, table) in &self.tables {
            for route in table.routes.get(&everywhere).into_iter().flatten() {
                if let Kind::Row(row) = route.kind
                    && row.is_true("dynamic")
                {
                    let exits = self.exits(interfaces, row, 0, &mut Consulted::default());
                    let is_of_client = row.is_true("dhcp") || row.is_true("vpn");
                    if let [(exit, _)] = exits[..]
                        && is_of_client
                        && clients.iter().any(|client| client.interface == exit)
                    {
                        brought.insert(exit, route.kind);
                        continue;
                    }
                    others.extend(exits.iter().map(|(exit, _)| (name.clone(), *exit)));
                }
                kept.push((name.clone(), *route));
            }
        }
        for client in clients {
            for (table, distance) in client.default_routes.iter().cloned() {
                let kind = match brought.get(&client.interface) {
                    Some(row) => *row,
                    // A modem's route, or an advertised one.
                    None if others.contains(&(table.clone(), client.interface)) => continue,
                    None => Kind::Leased(client.interface),
                };
                kept.push((table, Route { distance, kind }));
            }
        }
        for table in self.tables.values_mut() {
            table.routes.remove(&everywhere);
        }
        for (table, route) in kept {
            self.tables.entry(table).or_default().add(everywhere, route);
        }
    }

    /// Leaves out the tables that no packet is routed by: those that are disabled, or lack `fib`.
    pub fn drop_idle_tables(&mut self, model: &Model) {
        self.tables.retain(|name, _| {
            let row = named(model, ROUTING_TABLES, name.as_bytes()).map(|row| &row.fields);
            name == "main"
                || row.is_none_or(|row| {
                    row.is_true("dynamic") || (row.is_enabled() && row.has_flag("fib"))
                })
        });
    }

    /// The best target for `to` in the main table.
    pub fn look_up(
        &self,
        interfaces: &Interfaces,
        to: IpAddr,
        consulted: &mut Consulted,
    ) -> Option<Target> {
        self.look_up_within(interfaces, to, u16::MAX, 0, consulted)
    }

    /// The same among the routes of at most this `scope`, as a gateway is resolved.
    fn look_up_within(
        &self,
        interfaces: &Interfaces,
        to: IpAddr,
        scope: u16,
        depth: usize,
        consulted: &mut Consulted,
    ) -> Option<Target> {
        consulted.addresses.insert(to);
        let main = &self.tables[MAIN];
        for length in main.lengths.iter().rev() {
            if let Ok(prefix) = IpNet::new(to, *length)
                && let Some(routes) = main.routes.get(&prefix.trunc())
                && let Some(target) =
                    self.best(interfaces, prefix, routes, (scope, depth), consulted)
            {
                return Some(target);
            }
        }
        None
    }

    /// What the active routes of the lowest distance among `routes` do.
    fn best(
        &self,
        interfaces: &Interfaces,
        prefix: IpNet,
        routes: &[Route],
        (scope, depth): (u16, usize),
        consulted: &mut Consulted,
    ) -> Option<Target> {
        for equals in routes.chunk_by(|one, other| one.distance == other.distance) {
            let (mut hops, mut is_blackhole) = (Vec::<Hop>::new(), false);
            for route in equals {
                let route_scope = match route.kind {
                    Kind::Connected(..) => 0,
                    Kind::Leased(_) => 30,
                    Kind::Row(row) => number(row, "scope").unwrap_or(30),
                };
                if route_scope > scope {
                    continue;
                }
                is_blackhole |= matches!(route.kind, Kind::Row(row) if row.has_flag("blackhole"));
                for hop in self.hops(interfaces, prefix, route, depth, consulted) {
                    if !hops.iter().any(|known| {
                        (known.interface, known.gateway) == (hop.interface, hop.gateway)
                    }) {
                        hops.push(hop);
                    }
                }
            }
            if is_blackhole || !hops.is_empty() {
                let prefix_length = prefix.prefix_len();
                return Some(Target {
                    hops,
                    prefix_length,
                });
            }
        }
        None
    }

    /// The ways out that one route gives. None if it is inactive.
    fn hops(
        &self,
        interfaces: &Interfaces,
        prefix: IpNet,
        route: &Route,
        depth: usize,
        consulted: &mut Consulted,
    ) -> Vec<Hop> {
        let (exits, connected) = match route.kind {
            Kind::Connected(interface, own) => (vec![(interface, None)], Some(own)),
            Kind::Leased(interface) => (vec![(interface, None)], None),
            Kind::Row(row) if row.has_flag("blackhole") => return Vec::new(),
            Kind::Row(row) => (self.exits(interfaces, row, depth, consulted), None),
        };
        let mut hops = Vec::new();
        for (interface, gateway) in exits {
            consulted.interfaces.insert(interface);
            let has_lost_its_client = matches!(route.kind, Kind::Row(row) if row.is_true("dhcp"))
                && self
                    .leasing
                    .as_ref()
                    .is_some_and(|leasing| !leasing.contains(&interface));
            if interfaces.is_up(interface) && !has_lost_its_client {
                hops.push(Hop {
                    interface,
                    gateway,
                    connected,
                    is_default: prefix.prefix_len() == 0,
                    distance: route.distance,
                });
            }
        }
        hops
    }

    /// Whether a route's gateway is behind an interface that is up.
    pub fn resolves(&self, interfaces: &Interfaces, route: &Fields) -> bool {
        let exits = self.exits(interfaces, route, 0, &mut Consulted::default());
        exits.iter().any(|(exit, _)| interfaces.is_up(*exit))
    }

    /// The interfaces that a route's gateways are on, each with its next hop.
    fn exits(
        &self,
        interfaces: &Interfaces,
        route: &Fields,
        depth: usize,
        consulted: &mut Consulted,
    ) -> Vec<(Id, Option<IpAddr>)> {
        let mut exits = Vec::new();
        for gateway in items(route, "gateway") {
            // A gateway is an address, an interface or `ADDRESS%INTERFACE`, and may end in `@TABLE`.
            let text = String::from_utf8_lossy(gateway);
            let next_hop = text.split('@').next().unwrap_or_default();
            let (address, name) = next_hop.split_once('%').unwrap_or((next_hop, next_hop));
            let address: Option<IpAddr> = address.parse().ok();
            if let Some(interface) = interfaces
                .named(gateway)
                .or(interfaces.named(name.as_bytes()))
            {
                exits.push((interfaces.acting(interface).id, address));
            } else if let Some(address) = address
                && depth <= RECURSION
            {
                let scope = number(route, "target-scope").unwrap_or(10);
                let target = self.look_up_within(interfaces, address, scope, depth + 1, consulted);
                for hop in target.into_iter().flat_map(|target| target.hops) {
                    // The router cannot be its own gateway.
                    if hop.connected != Some(address) {
                        exits.push((hop.interface, hop.gateway.or(Some(address))));
                    }
                }
            }
        }
        exits
    }

    /// The addresses that a table has a route to, divided by what the longest matching prefix does with them.
    pub fn targets(&self, interfaces: &Interfaces, table: &[u8]) -> &[(Target, Ranges)] {
        let Some(table) = self.tables.get(table) else {
            return &[];
        };
        table.targets.get_or_init(|| {
            let mut consulted = Consulted::default();
            let mut best = Vec::new();
            for (prefix, routes) in &table.routes {
                if let Some(target) =
                    self.best(interfaces, *prefix, routes, (u16::MAX, 0), &mut consulted)
                {
                    best.push((*prefix, target));
                }
            }
            divide(&best)
        })
    }

    /// The addresses for whose longest prefix the table has a route that may be out of date.
    pub fn unsettled(&self, interfaces: &Interfaces, name: &[u8]) -> Option<&Ranges> {
        let table = self.tables.get(name).filter(|it| !it.outdated.is_empty())?;
        let unsettled = || where_longest(&table.outdated, self.targets(interfaces, name));
        Some(table.unsettled.get_or_init(unsettled))
    }

    /// Every route of every table that is not a blackhole, the backups too. One without hops is inactive.
    pub fn all(&self, interfaces: &Interfaces) -> Vec<(IpNet, Vec<Hop>)> {
        let mut consulted = Consulted::default();
        let mut all = Vec::new();
        for table in self.tables.values() {
            for (prefix, routes) in &table.routes {
                for route in routes {
                    if !matches!(route.kind, Kind::Row(row) if row.has_flag("blackhole")) {
                        all.push((
                            *prefix,
                            self.hops(interfaces, *prefix, route, 0, &mut consulted),
                        ));
                    }
                }
            }
        }
        all
    }

    /// The prefixes of a table's routes that are inactive because no network holds their gateway.
    pub fn with_stray_gateway(&self, interfaces: &Interfaces, table: &[u8]) -> Vec<IpNet> {
        let mut prefixes = Vec::new();
        for (prefix, routes) in self
            .tables
            .get(table)
            .into_iter()
            .flat_map(|table| &table.routes)
        {
            for route in routes {
                if let Kind::Row(row) = route.kind
                    && row.str("gateway").parse::<IpAddr>().is_ok()
                    && self
                        .exits(interfaces, row, 0, &mut Consulted::default())
                        .is_empty()
                {
                    prefixes.push(*prefix);
                }
            }
        }
        prefixes
    }
}

/// Its gateway may have failed the check. But the flag has other causes too, and outlasts them in a plan.
pub fn is_checked_and_inactive(route: &Fields) -> bool {
    route.is_true("inactive") && !matches!(route.str("check-gateway"), "" | "none")
}

/// The addresses of `prefixes` that no longer prefix among `targets` takes.
pub fn where_longest(prefixes: &[IpNet], targets: &[(Target, Ranges)]) -> Ranges {
    let mut by_length: HashMap<u8, Vec<(u128, u128)>> = HashMap::default();
    for prefix in prefixes {
        let spans = by_length.entry(prefix.prefix_len()).or_default();
        spans.extend(Ranges::from(*prefix).iter());
    }
    let mut left = Ranges::default();
    for (length, spans) in by_length {
        let longer = targets.iter().filter(|(it, _)| it.prefix_length > length);
        let elsewhere = longer.flat_map(|(_, ranges)| ranges.iter()).collect();
        left = left.union(&Ranges::from_iter(spans).without(&elsewhere));
    }
    left
}

/// Gives each address to the longest of the prefixes that hold it. A prefix must come before those inside it.
fn divide(prefixes: &[(IpNet, Target)]) -> Vec<(Target, Ranges)> {
    // By position, the prefixes that lie directly inside that one.
    let mut inner: Vec<Vec<(u128, u128)>> = vec![Vec::new(); prefixes.len()];
    let mut enclosing: Vec<usize> = Vec::new();
    for (position, (prefix, _)) in prefixes.iter().enumerate() {
        while enclosing
            .last()
            .is_some_and(|outer| !prefixes[*outer].0.contains(prefix))
        {
            enclosing.pop();
        }
        if let Some(outer) = enclosing.last() {
            inner[*outer].push((number_of(prefix.network()), number_of(prefix.broadcast())));
        }
        enclosing.push(position);
    }
    let mut shares: IndexMap<&Target, Vec<(u128, u128)>> = IndexMap::new();
    for ((prefix, target), inner) in prefixes.iter().zip(inner) {
        let share = Ranges::from(*prefix).without(&inner.into_iter().collect());
        shares.entry(target).or_default().extend(share.iter());
    }
    let shares = shares.into_iter();
    shares
        .map(|(target, share)| (target.clone(), share.into_iter().collect()))
        .collect()
}
