//! Follows connections through one state of the router, and records what they come across.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::net::IpAddr;
use std::rc::Rc;

use foldhash::HashSet;

use super::address_lists::{AddressLists, HostNames};
use super::dependencies::{Assumptions, Dependencies, describe, settings_hash};
use super::firewall::{Chains, Hit};
use super::link::{IngressPort, L2Path, Links};
use super::packet::{Connection, End, InInterface, Match, Packet};
use super::route::{self, Hop, Routes};
use super::{Family, IPV4, IPV6, PacketState, Reachability, bytes, enabled, name_of, number};
use crate::base::text::Text;
use crate::catalog::MenuTrait;
use crate::model::{Id, Model, Row, Table};

/// What the dynamic rows stemmed from when they were read.
#[derive(Clone, Default)]
pub struct Start {
    /// Dynamic addresses that need no DHCP client.
    unleased: HashSet<Id>,
    /// For IPv4, then IPv6. `None` for a router that neither resolves names nor fills lists by itself.
    host_names: Option<[HostNames; 2]>,
}

impl Start {
    pub fn of(model: &Model, links: &Links) -> Self {
        let unleased = |family: &'static Family| {
            let rows = enabled(model, family.address);
            rows.filter(|row| route::lacks_lease(model, links, family, &row.fields))
                .map(|row| row.id)
        };
        Self {
            unleased: unleased(IPV4).chain(unleased(IPV6)).collect(),
            host_names: Some(
                [IPV4, IPV6].map(|family| AddressLists::new(model, family).host_names),
            ),
        }
    }
}

pub struct Tracer<'a> {
    pub model: &'a Model,
    pub links: &'a Links<'a>,
    start: &'a Start,
    /// IPv4, then IPv6.
    routes: [Rc<Routes<'a>>; 2],
    listings: [OnceCell<Option<AddressLists<'a>>>; 2],
    /// The interfaces that have been noted.
    pub noted: HashSet<Id>,
    pub trail: Dependencies,
    pub notes: Assumptions,
}

impl<'a> Tracer<'a> {
    pub fn new(model: &'a Model, links: &'a Links<'a>, start: &'a Start) -> Self {
        let routes =
            [IPV4, IPV6].map(|family| Routes::new(model, links, family, &start.unleased).into());
        Self {
            model,
            links,
            start,
            routes,
            listings: Default::default(),
            noted: HashSet::default(),
            trail: Dependencies::default(),
            notes: Assumptions::default(),
        }
    }

    pub fn routes(&self, to: IpAddr) -> Rc<Routes<'a>> {
        self.routes[usize::from(to.is_ipv6())].clone()
    }

    /// The layer-3 interface that frames from `plug` reach, or what stops them.
    pub fn climb(&mut self, plug: &IngressPort) -> Result<&'a Row, String> {
        let L2Path {
            crossed,
            vlans,
            end,
        } = self.links.climb(plug);
        self.trail.vlans.extend(vlans);
        crossed
            .into_iter()
            .for_each(|interface| self.note_interface(interface));
        end
    }

    pub fn note_hop(&mut self, hop: &Hop, target: &str) {
        let via = match hop.gateway {
            Some(gateway) if !hop.is_secret => format!(" via {gateway}"),
            _ => String::new(),
        };
        let subject = format!("the route to {target}{via} on `{}`", name_of(hop.interface));
        self.notes.fixture(
            (hop.interface.id, hop.gateway),
            subject,
            "is new, and may not lead there",
        );
        if hop.is_default {
            self.note_rival_defaults(hop);
        }
    }

    /// The clients that may bring a default route which the model does not show.
    fn default_route_sources(&self) -> Vec<(&'a Table, &'a Row)> {
        let tables = self
            .model
            .tables()
            .filter(|table| table.menu().field("add-default-route").is_some());
        let rows = tables.flat_map(|table| table.rows().map(move |row| (table, &**row)));
        rows.filter(|(table, row)| {
            row.fields.is_enabled() && route::adds_default_route(&table.menu().path, &row.fields)
        })
        .collect()
    }

    fn note_rival_defaults(&mut self, ours: &Hop) {
        for (table, row) in self.default_route_sources() {
            let (menu, distance) = (
                table.menu(),
                number(&row.fields, "default-route-distance").unwrap_or(1),
            );
            let interface = bytes(
                &row.fields,
                if menu.is(MenuTrait::Interface) {
                    "name"
                } else {
                    "interface"
                },
            );
            let identity = (
                &menu.path,
                self.links.named(interface).map(|interface| interface.id),
                distance,
            );
            if distance <= ours.distance || interface == bytes(&ours.interface.fields, "name") {
                self.notes.risk(
                    identity,
                    describe(menu, &row.fields),
                    "may change the default route that we rely on",
                );
            }
        }
    }

    /// Whether packets for `local` that come in through `door` are taken, and the replies find their way.
    pub fn delivery(
        &mut self,
        client: IpAddr,
        local: IpAddr,
        door: &'a Row,
        needs_route: bool,
    ) -> Reachability {
        let (routes, door_name) = (self.routes(client), name_of(door));
        self.trail.addresses.extend([client, local]);
        let holders: Vec<_> = routes.holding(local).collect();
        self.trail
            .exits
            .extend(holders.iter().map(|address| name_of(address.interface)));
        let holders = holders
            .into_iter()
            .filter(|address| address.interface.fields.is_enabled());
        let Some(address) = holders.min_by_key(|address| address.interface.id != door.id) else {
            let was_leased = |row: &Row| {
                row.fields.is_true("dynamic")
                    && route::span(&row.fields).is_some_and(|(own, _)| own == local)
            };
            let may_return = routes.dhcp_client(door).is_some_and(|client| {
                client.id.is_planned()
                    || enabled(self.model, Family::of(local).address).any(was_leased)
            });
            return if may_return {
                Reachability::Maybe(format!(
                    "the DHCP client on `{door_name}` may not be given {local}"
                ))
            } else {
                Reachability::Lost(format!(
                    "the router no longer has the address {local} on `{door_name}`"
                ))
            };
        };
        let (holder, is_on_door) = (name_of(address.interface), address.interface.id == door.id);
        if address.written_on.id != address.interface.id {
            let subject = format!(
                "address {local} is on the slave interface `{}`,",
                name_of(address.written_on)
            );
            self.notes
                .risk((local, "slave"), subject, "where it may stop working");
            self.note_interface(address.written_on);
        }
        if !is_on_door {
            let subject = format!("address {local} is on `{holder}`,");
            self.notes.risk(
                (local, address.interface.id, door.id),
                subject,
                "which we do not come in through",
            );
            self.note_carrier(address.interface);
        }
        if address.row.fields.is_true("dynamic")
            && let Some(client) = routes.dhcp_client(address.written_on)
        {
            let subject = format!("the new DHCP client on `{holder}`");
            self.notes
                .risk((local, client.id), subject, "may be given another address");
        }
        let hops = match routes.to(client, &mut self.trail) {
            Ok(hops) => hops,
            Err(_) if !needs_route => return Reachability::Safe,
            Err(cause)
                if self
                    .default_route_sources()
                    .iter()
                    .any(|(_, row)| row.id.is_planned()) =>
            {
                return Reachability::Maybe(cause);
            }
            Err(cause) => return Reachability::Lost(cause),
        };
        let strays = |hop: &Hop| hop.interface.id != door.id;
        if !is_on_door
            && hops.iter().all(|hop| {
                strays(hop) && (hop.is_connected || hop.interface.id == address.interface.id)
            })
        {
            return Reachability::Lost(format!(
                "address {local} is on `{holder}`, but we come in through `{door_name}`"
            ));
        }
        for hop in hops
            .iter()
            .filter(|hop| strays(hop) || hop.gateway.is_some() || hop.is_default)
        {
            self.note_hop(hop, &client.to_string());
            if strays(hop) {
                self.trail.is_asymmetric = true;
                self.note_carrier(hop.interface);
            }
        }
        Reachability::Safe
    }

    /// A TCP connection as its ends and its interface make it.
    pub fn outline(
        &self,
        family: &'static Family,
        client: Option<IpAddr>,
        local: Option<IpAddr>,
        port: Option<u16>,
        door: Option<&Row>,
    ) -> Connection {
        let door = door.map(|door| InInterface {
            name: name_of(door),
            kind: bytes(&door.fields, "type").into(),
            lists: self.links.lists(door).into_iter().map(Text::from).collect(),
        });
        let (client, router) = (
            self.end(client),
            End {
                port,
                ..self.end(local)
            },
        );
        Connection {
            family,
            client,
            router,
            protocol: Some("tcp"),
            door,
            is_unusual: false,
            markers: BTreeSet::new(),
        }
    }

    fn end(&self, address: Option<IpAddr>) -> End {
        let listed = address.and_then(|address| {
            let at = usize::from(address.is_ipv6());
            let listing = self.listings[at]
                .get_or_init(|| AddressLists::if_consulted(self.model, Family::of(address)));
            Some(listing.as_ref()?.end(
                address,
                self.start.host_names.as_ref().map(|names| &names[at]),
            ))
        });
        listed.unwrap_or_else(|| End {
            address,
            ..End::default()
        })
    }

    /// Our connection to `port`, as the firewall sees it.
    pub fn connection(
        &mut self,
        client: IpAddr,
        local: IpAddr,
        port: u16,
        door: &Row,
        is_unusual: bool,
    ) -> Connection {
        let connection = self.outline(
            Family::of(client),
            Some(client),
            Some(local),
            Some(port),
            Some(door),
        );
        self.complete(Connection {
            is_unusual,
            ..connection
        })
    }

    /// Our connection, when little is known of it.
    pub fn vague_connection(
        &mut self,
        family: &'static Family,
        client: Option<IpAddr>,
        port: u16,
    ) -> Connection {
        let connection = self.outline(family, client, None, Some(port), None);
        self.complete(Connection {
            is_unusual: true,
            ..connection
        })
    }

    /// Adds the lists and marks that rules may give a connection. Each may lead to more.
    pub fn complete(&mut self, mut connection: Connection) -> Connection {
        while self.start.host_names.is_some() {
            let mut next = connection.clone();
            for packet in connection.inbound().chain([connection.reply()]) {
                for hit in connection
                    .family
                    .rules()
                    .into_iter()
                    .flat_map(|path| self.may_fire(path, packet))
                {
                    let reasons = match (hit.action(), packet.is_reply) {
                        ("mark-connection" | "mark-packet" | "mark-routing", _) => {
                            Some(&mut next.markers)
                        }
                        ("add-src-to-address-list", false) | ("add-dst-to-address-list", true) => {
                            Some(
                                next.client
                                    .doubtful_lists
                                    .entry(bytes(hit.rule, "address-list").into())
                                    .or_default(),
                            )
                        }
                        ("add-src-to-address-list" | "add-dst-to-address-list", _) => Some(
                            next.router
                                .doubtful_lists
                                .entry(bytes(hit.rule, "address-list").into())
                                .or_default(),
                        ),
                        _ => None,
                    };
                    reasons.map(|reasons| reasons.insert(settings_hash(hit.menu, hit.rule, &[])));
                }
            }
            if std::mem::replace(&mut connection, next) == connection {
                break;
            }
        }
        self.trail.addresses.extend(
            connection
                .client
                .address
                .into_iter()
                .chain(connection.router.address),
        );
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
        for packet in [
            new,
            connection.packet(PacketState::Established),
            connection.reply(),
        ] {
            self.note_rules(family.mangle, packet, "may divert our connection");
        }
        for path in [family.raw, family.filter] {
            self.note_rules(path, connection.reply(), "may drop the replies to us");
        }
    }

    pub fn note_rules(&mut self, path: &str, packet: Packet, harm: &'static str) {
        let hits = self.may_fire(path, packet);
        let diverts = |hit: &Hit| {
            matches!(
                hit.action(),
                "dst-nat" | "redirect" | "netmap" | "mark-routing" | "route"
            )
        };
        let last_threat = hits
            .iter()
            .rposition(|hit| hit.blocks() || hit.hides_source() || diverts(hit));
        for hit in hits.iter().take(last_threat.map_or(0, |last| last + 1)) {
            let doubt = if let Match::Unsure { key, .. } = hit.certainty {
                Some(key)
            } else {
                None
            };
            let identity = (
                settings_hash(hit.menu, hit.rule, &[]),
                doubt,
                packet.state,
                packet.connection.protocol,
            );
            if diverts(hit) {
                let is_nat = path == packet.connection.family.nat;
                self.trail.is_translated |= is_nat;
                self.trail.uses_policy_routing |= !is_nat;
                self.notes.fixture(identity, hit.describe(), harm);
            } else if hit.hides_source() {
                self.notes.fixture(
                    identity,
                    hit.describe(),
                    "may change the address that the router sees us at",
                );
            } else if hit.blocks() {
                self.notes.risk(identity, hit.describe(), harm);
            } else if matches!(hit.action(), "accept" | "return" | "jump") {
                self.notes.need(identity, hit.describe());
            }
        }
    }
}
