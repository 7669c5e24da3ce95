//! Follows connections through one state of the router, and records what they come across.

use std::collections::BTreeSet;
use std::net::{IpAddr, Ipv4Addr};

use foldhash::{HashMap, HashSet};

use super::firewall::{Chains, Hit};
use super::link::{BONDS, Climb, Links, PORTS, Plug};
use super::packet::{Connection, Door, End, Match, Packet};
use super::route::{self, Hop, Routes};
use super::trail::{Notes, Trail, describe, key, substance};
use super::{Family, IPV4, IPV6, PacketState, Verdict, bytes, covers, enabled, name_of, number};
use crate::catalog::{INTERFACES, MenuTrait, scalar};
use crate::model::{Id, Model, Row, Table};
use crate::text::Text;

pub const WIREGUARD: &str = "/interface/wireguard";
pub const PEERS: &str = "/interface/wireguard/peers";

/// The interface types whose forwarding is modelled.
const MODELLED: [&str; 4] = ["ether", "bridge", "vlan", "bond"];

/// The types that need no IP connection to carry them, besides those.
const LOCAL: [&str; 11] =
    ["wlan", "wifi", "cap", "lte", "veth", "loopback", "pppoe-out", "pppoe-in", "vrrp", "macvlan", "macsec"];

/// The settings of a modelled interface or a bridge port that can stop frames, though the model ignores them.
#[rustfmt::skip]
const DELICATE: [&str; 13] = [
    "arp", "ether-type", "use-service-tag", "mode", "min-links", "speed", "auto-negotiation", "advertise",
    "full-duplex", "combo-mode", "fec-mode", "tag-stacking", "bpdu-guard",
];

/// Stands for a tunnel's far end when that is not known: only a default route leads there.
const SOMEWHERE: IpAddr = IpAddr::V4(Ipv4Addr::new(192, 0, 0, 8));

pub fn is_modelled(interface: &Row) -> bool {
    MODELLED.contains(&interface.fields.str("type"))
}

pub fn is_tunnel(interface: &Row) -> bool {
    !is_modelled(interface) && !LOCAL.contains(&interface.fields.str("type"))
}

/// What the dynamic rows stemmed from when they were read.
#[derive(Clone, Default)]
pub struct Start {
    /// Dynamic addresses that need no DHCP client.
    unleased: HashSet<Id>,
    /// By address list, the host names that the router had resolved. `None` where nothing resolves names.
    host_names: Option<HashMap<(&'static str, Text), BTreeSet<Text>>>,
}

fn host_names(model: &Model, family: &'static Family) -> HashMap<(&'static str, Text), BTreeSet<Text>> {
    let mut names: HashMap<_, BTreeSet<Text>> = HashMap::default();
    for Row { fields, .. } in enabled(model, family.address_list) {
        if scalar::address_range(fields.str("address")).is_none() {
            let list = names.entry((family.address_list, bytes(fields, "list").into())).or_default();
            list.insert(bytes(fields, "address").into());
        }
    }
    names
}

impl Start {
    pub fn of(model: &Model, links: &Links) -> Self {
        let unleased = |family: &'static Family| {
            let rows = enabled(model, family.address);
            rows.filter(|row| route::lacks_lease(model, links, family, &row.fields)).map(|row| row.id)
        };
        Self {
            unleased: unleased(IPV4).chain(unleased(IPV6)).collect(),
            host_names: Some(host_names(model, IPV4).into_iter().chain(host_names(model, IPV6)).collect()),
        }
    }
}

pub struct Survey<'a> {
    pub model: &'a Model,
    pub links: &'a Links<'a>,
    start: &'a Start,
    /// IPv4, then IPv6.
    routes: [std::rc::Rc<Routes<'a>>; 2],
    /// The interfaces that have been noted.
    noted: HashSet<Id>,
    pub trail: Trail,
    pub notes: Notes,
}

impl<'a> Survey<'a> {
    pub fn new(model: &'a Model, links: &'a Links<'a>, start: &'a Start) -> Self {
        let routes = [IPV4, IPV6].map(|family| Routes::new(model, links, family, &start.unleased).into());
        Self {
            model,
            links,
            start,
            routes,
            noted: HashSet::default(),
            trail: Trail::default(),
            notes: Notes::default(),
        }
    }

    pub fn routes(&self, to: IpAddr) -> std::rc::Rc<Routes<'a>> {
        self.routes[usize::from(to.is_ipv6())].clone()
    }

    /// The layer-3 interface that frames from `plug` reach, or what stops them.
    pub fn climb(&mut self, plug: &Plug) -> Result<&'a Row, String> {
        let Climb { crossed, vlans, end } = self.links.climb(plug);
        self.trail.vlans.extend(vlans);
        crossed.into_iter().for_each(|interface| self.note_interface(interface));
        end
    }

    fn note_interface(&mut self, interface: &'a Row) {
        if !self.noted.insert(interface.id) {
            return;
        }
        self.trail.links.extend(self.links.aliases(interface));
        let harm = "changes in a way that may stop our frames";
        let port = self.links.master(interface).and_then(|(_, port)| self.model.table(PORTS).zip(port));
        let own = self.model.tables().filter(|table| table.menu().is(MenuTrait::Interface));
        let own = own.filter_map(|table| Some((table, self.links.own_row(&table.menu().path, interface)?))).next();
        let delicate = port.into_iter().chain(own.filter(|_| is_modelled(interface)));
        for (table, row) in delicate {
            let (menu, subject) = (table.menu(), format!("interface `{}`", name_of(interface)));
            let settings = substance(menu, &row.fields, &DELICATE);
            // The far end of a bond must agree with it, even with its defaults.
            if menu.path == BONDS || settings != substance(menu, &Default::default(), &DELICATE) {
                self.notes.fixture((interface.id, settings), subject, harm);
            }
        }
        if let Some((table, row)) = own.filter(|_| !is_modelled(interface)) {
            self.note_row(table, row);
            if let Some(carrier) = self.links.named(bytes(&row.fields, "interface")) {
                self.notes.need((interface.id, carrier.id), format!("the carrier of `{}`", name_of(interface)));
                self.note_carrier(carrier);
            }
        }
        if is_tunnel(interface) {
            self.note_tunnel(interface, own.map(|(_, row)| row));
        }
    }

    /// Notes a row whose every setting may matter, and the profiles that it refers to.
    fn note_row(&mut self, table: &Table, row: &Row) {
        let menu = table.menu();
        if !self.trail.rows.insert((menu.path.clone(), name_of(row))) {
            return;
        }
        let harm = "changes, and our connection runs through it";
        self.notes.fixture((row.id, substance(menu, &row.fields, &[])), describe(menu, &row.fields), harm);
        for (field, text) in row.fields.iter().filter_map(|(name, text)| Some((menu.field(name)?, text))) {
            let referents = field.names(text).filter_map(|name| self.model.referent(field, name));
            for (table, row) in referents.filter(|(table, _)| table.menu().path != INTERFACES).collect::<Vec<_>>() {
                self.note_row(table, row);
            }
        }
    }

    /// Notes the ports that feed an interface which carries another.
    fn note_carrier(&mut self, carrier: &'a Row) {
        self.note_interface(carrier);
        for plug in self.links.plugs(carrier) {
            if self.climb(&plug).is_ok() {
                self.notes.need((carrier.id, &plug), format!("the link under `{}`", name_of(carrier)));
            }
        }
    }

    /// Follows the connections that carry a tunnel.
    fn note_tunnel(&mut self, tunnel: &'a Row, own: Option<&'a Row>) {
        let name = name_of(tunnel);
        let is_wireguard = tunnel.fields.str("type") == "wg";
        let far_end = |row: &Row| {
            let fields = ["current-endpoint-address", "endpoint-address", "remote-address", "connect-to"];
            fields.iter().find_map(|field| row.fields.str(field).parse::<IpAddr>().ok())
        };
        self.trail.tunnels.insert(name.clone());
        let mut far_ends = Vec::new();
        for peer in enabled(self.model, PEERS).filter(|peer| super::watch::is_our_peer(&self.trail, &peer.fields)) {
            far_ends.push(far_end(peer));
        }
        if far_ends.is_empty() {
            far_ends.push(own.and_then(far_end));
        }
        for far_end in far_ends {
            let target = far_end.unwrap_or(SOMEWHERE);
            let hops = self.routes(target).to(target, &mut self.trail).unwrap_or_default();
            for hop in hops.iter().filter(|hop| hop.interface.id != tunnel.id) {
                self.note_hop(hop, &format!("the far end of `{name}`"));
                self.note_carrier(hop.interface);
                let routes = self.routes(target);
                let mut locals = routes.addresses.iter().filter(|address| address.interface.id == hop.interface.id);
                let local = locals.next().map(|address| address.own);
                self.notes.need((tunnel.id, local), format!("the address of `{}`", name_of(hop.interface)));
                let port = own.and_then(|own| number(&own.fields, "listen-port"));
                let mut outer = self.describe_connection(Family::of(target), far_end, local, port, Some(hop.interface));
                outer.protocol = is_wireguard.then_some("udp");
                let outer = self.complete(outer);
                for state in [PacketState::New, PacketState::Established] {
                    for path in [outer.family.raw, outer.family.filter] {
                        self.note_rules(path, outer.packet(state), "may drop the tunnel that we come in through");
                    }
                }
                self.note_detours(&outer);
            }
        }
    }

    fn note_hop(&mut self, hop: &Hop, target: &str) {
        let via = hop.gateway.map(|gateway| format!(" via {gateway}")).unwrap_or_default();
        let subject = format!("the route to {target}{via} on `{}`", name_of(hop.interface));
        self.notes.fixture((hop.interface.id, hop.gateway), subject, "is new, and may not lead there");
        if hop.is_default {
            self.note_rival_defaults(hop);
        }
    }

    /// The clients that may bring a default route which the model does not show.
    fn default_route_sources(&self) -> Vec<(&'a Table, &'a Row)> {
        let tables = self.model.tables().filter(|table| table.menu().field("add-default-route").is_some());
        let rows = tables.flat_map(|table| table.rows().map(move |row| (table, &**row)));
        rows.filter(|(table, row)| {
            row.fields.is_enabled() && route::adds_default_route(&table.menu().path, &row.fields)
        })
        .collect()
    }

    fn note_rival_defaults(&mut self, ours: &Hop) {
        for (table, row) in self.default_route_sources() {
            let (menu, distance) = (table.menu(), number(&row.fields, "default-route-distance").unwrap_or(1));
            let interface = bytes(&row.fields, if menu.is(MenuTrait::Interface) { "name" } else { "interface" });
            let identity = (&menu.path, self.links.named(interface).map(|interface| interface.id), distance);
            if distance <= ours.distance || interface == bytes(&ours.interface.fields, "name") {
                self.notes.risk(identity, describe(menu, &row.fields), "may change the default route that we rely on");
            }
        }
    }

    /// Whether packets for `local` that come in through `door` are taken, and the replies find their way.
    pub fn delivery(&mut self, client: IpAddr, local: IpAddr, door: &'a Row, needs_route: bool) -> Verdict {
        let (routes, door_name) = (self.routes(client), name_of(door));
        self.trail.addresses.extend([client, local]);
        let holders: Vec<_> = routes.holding(local).collect();
        self.trail.exits.extend(holders.iter().map(|address| name_of(address.interface)));
        let holders = holders.into_iter().filter(|address| address.interface.fields.is_enabled());
        let Some(address) = holders.min_by_key(|address| address.interface.id != door.id) else {
            let was_leased = |row: &Row| {
                row.fields.is_true("dynamic") && route::span(&row.fields).is_some_and(|(own, _)| own == local)
            };
            let may_return = routes.dhcp_client(door).is_some_and(|client| {
                client.id.is_planned() || enabled(self.model, Family::of(local).address).any(was_leased)
            });
            return if may_return {
                Verdict::Maybe(format!("the DHCP client on `{door_name}` may not be given {local}"))
            } else {
                Verdict::Lost(format!("the router no longer has the address {local} on `{door_name}`"))
            };
        };
        let (holder, is_on_door) = (name_of(address.interface), address.interface.id == door.id);
        if address.written_on.id != address.interface.id {
            let subject = format!("address {local} is on the slave interface `{}`,", name_of(address.written_on));
            self.notes.risk((local, "slave"), subject, "where it may stop working");
            self.note_interface(address.written_on);
        }
        if !is_on_door {
            let subject = format!("address {local} is on `{holder}`,");
            self.notes.risk((local, address.interface.id, door.id), subject, "which we do not come in through");
            self.note_carrier(address.interface);
        }
        if address.row.fields.is_true("dynamic")
            && let Some(client) = routes.dhcp_client(address.written_on)
        {
            let subject = format!("the new DHCP client on `{holder}`");
            self.notes.risk((local, client.id), subject, "may be given another address");
        }
        let hops = match routes.to(client, &mut self.trail) {
            Ok(hops) => hops,
            Err(_) if !needs_route => return Verdict::Safe,
            Err(cause) if self.default_route_sources().iter().any(|(_, row)| row.id.is_planned()) => {
                return Verdict::Maybe(cause);
            }
            Err(cause) => return Verdict::Lost(cause),
        };
        let strays = |hop: &Hop| hop.interface.id != door.id;
        if !is_on_door
            && hops.iter().all(|hop| strays(hop) && (hop.is_connected || hop.interface.id == address.interface.id))
        {
            return Verdict::Lost(format!("address {local} is on `{holder}`, but we come in through `{door_name}`"));
        }
        for hop in hops.iter().filter(|hop| strays(hop) || hop.gateway.is_some() || hop.is_default) {
            self.note_hop(hop, &client.to_string());
            if strays(hop) {
                self.trail.is_asymmetric = true;
                self.note_carrier(hop.interface);
            }
        }
        Verdict::Safe
    }

    fn describe_connection(
        &self,
        family: &'static Family,
        client: Option<IpAddr>,
        local: Option<IpAddr>,
        port: Option<u16>,
        door: Option<&Row>,
    ) -> Connection {
        let door = door.map(|door| Door {
            name: name_of(door),
            kind: bytes(&door.fields, "type").into(),
            lists: self.links.lists(door).into_iter().map(Text::from).collect(),
        });
        let (client, router) = (self.end(family, client), End { port, ..self.end(family, local) });
        Connection { family, client, router, protocol: Some("tcp"), door, is_unusual: false, markers: BTreeSet::new() }
    }

    fn end(&self, family: &'static Family, address: Option<IpAddr>) -> End {
        let mut end = End { address, ..End::default() };
        let Some(address) = address else { return end };
        let mut learned = HashSet::default();
        for Row { fields, .. } in enabled(self.model, family.address_list) {
            if covers(fields.str("address"), address) == Some(true) {
                let lists = if fields.is_true("dynamic") { &mut learned } else { &mut end.lists };
                lists.insert(Text::from(bytes(fields, "list")));
            }
        }
        // A new host name may resolve to this address, and a dynamic entry may go with a removed one.
        if let Some(before) = &self.start.host_names {
            let (now, none) = (host_names(self.model, family), BTreeSet::new());
            for id @ (_, list) in now.keys().chain(before.keys()).filter(|(menu, _)| *menu == family.address_list) {
                let (now, before) = (now.get(id).unwrap_or(&none), before.get(id).unwrap_or(&none));
                if !if learned.contains(list) { before.is_subset(now) } else { now.is_subset(before) } {
                    end.doubtful_lists.entry(list.clone()).or_default().insert(key("host names"));
                }
            }
        }
        learned.retain(|list| !end.doubtful_lists.contains_key(list));
        end.lists.extend(learned);
        end
    }

    /// Our connection to `port`, as the firewall sees it.
    pub fn connection(&mut self, client: IpAddr, local: IpAddr, port: u16, door: &Row, is_unusual: bool) -> Connection {
        let connection =
            self.describe_connection(Family::of(client), Some(client), Some(local), Some(port), Some(door));
        self.complete(Connection { is_unusual, ..connection })
    }

    /// Our connection, when little is known of it.
    pub fn vague_connection(&mut self, family: &'static Family, client: Option<IpAddr>, port: u16) -> Connection {
        let connection = self.describe_connection(family, client, None, Some(port), None);
        self.complete(Connection { is_unusual: true, ..connection })
    }

    /// Adds the lists and marks that rules may give a connection. Each may lead to more.
    fn complete(&mut self, mut connection: Connection) -> Connection {
        // Only a real router fills lists by itself.
        while self.start.host_names.is_some() {
            let mut next = connection.clone();
            for packet in connection.inbound().chain([connection.reply()]) {
                for hit in connection.family.rules().into_iter().flat_map(|path| self.may_fire(path, packet)) {
                    let reasons = match (hit.action(), packet.is_reply) {
                        ("mark-connection" | "mark-packet" | "mark-routing", _) => Some(&mut next.markers),
                        ("add-src-to-address-list", false) | ("add-dst-to-address-list", true) => {
                            Some(next.client.doubtful_lists.entry(bytes(hit.rule, "address-list").into()).or_default())
                        }
                        ("add-src-to-address-list" | "add-dst-to-address-list", _) => {
                            Some(next.router.doubtful_lists.entry(bytes(hit.rule, "address-list").into()).or_default())
                        }
                        _ => None,
                    };
                    reasons.map(|reasons| reasons.insert(substance(hit.menu, hit.rule, &[])));
                }
            }
            if std::mem::replace(&mut connection, next) == connection {
                break;
            }
        }
        self.trail.addresses.extend(connection.client.address.into_iter().chain(connection.router.address));
        if !self.trail.connections.contains(&connection) {
            self.trail.connections.push(connection.clone());
        }
        connection
    }

    fn may_fire(&mut self, path: &str, packet: Packet) -> Vec<Hit<'a>> {
        Chains::new(self.model, self.links, path, packet, &mut self.trail).may_fire()
    }

    /// Notes the rules that may drop, translate or reroute a connection, outside the chains that decide on it.
    pub fn note_detours(&mut self, connection: &Connection) {
        let (family, new) = (connection.family, connection.packet(PacketState::New));
        self.note_rules(family.nat, new, "may divert our connection");
        for packet in [new, connection.packet(PacketState::Established), connection.reply()] {
            self.note_rules(family.mangle, packet, "may divert our connection");
        }
        for path in [family.raw, family.filter] {
            self.note_rules(path, connection.reply(), "may drop the replies to us");
        }
    }

    fn note_rules(&mut self, path: &str, packet: Packet, harm: &'static str) {
        let hits = self.may_fire(path, packet);
        let diverts = |hit: &Hit| matches!(hit.action(), "dst-nat" | "redirect" | "netmap" | "mark-routing" | "route");
        let last_threat = hits.iter().rposition(|hit| hit.blocks() || diverts(hit));
        for hit in hits.iter().take(last_threat.map_or(0, |last| last + 1)) {
            let doubt = if let Match::Unsure { key, .. } = hit.certainty { Some(key) } else { None };
            let identity = (substance(hit.menu, hit.rule, &[]), doubt, packet.state, packet.connection.protocol);
            if diverts(hit) {
                let is_nat = path == packet.connection.family.nat;
                self.trail.is_translated |= is_nat;
                self.trail.uses_policy_routing |= !is_nat;
                self.notes.fixture(identity, hit.describe(), harm);
            } else if hit.blocks() {
                self.notes.risk(identity, hit.describe(), harm);
            } else if matches!(hit.action(), "accept" | "return" | "jump") {
                self.notes.need(identity, hit.describe());
            }
        }
    }
}
