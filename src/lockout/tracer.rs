//! Follows connections through one state of the router, and records what they come across.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::net::IpAddr;
use std::rc::Rc;

use foldhash::HashSet;

use super::address_lists::{AddressLists, HostNames};
use super::assumptions::{Assumptions, describe, settings_hash};
use super::dependencies::Dependencies;
use super::firewall::{Chains, Hit};
use super::link::{IngressPort, L2Path, Links};
use super::packet::{Connection, End, InInterface, Match, Packet};
use super::route::{self, Address, Hop, Routes};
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
    pub fn new(model: &Model, links: &Links) -> Self {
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

/// Follows connections through one state of the router.
pub struct Tracer<'a> {
    pub model: &'a Model,
    pub links: &'a Links<'a>,
    start: &'a Start,
    /// IPv4, then IPv6.
    routes: [Rc<Routes<'a>>; 2],
    address_lists: [OnceCell<Option<AddressLists<'a>>>; 2],
    /// The interfaces that have been noted.
    pub noted: HashSet<Id>,
    pub dependencies: Dependencies,
    pub assumptions: Assumptions,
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
            address_lists: Default::default(),
            noted: HashSet::default(),
            dependencies: Dependencies::default(),
            assumptions: Assumptions::default(),
        }
    }

    pub fn routes(&self, to: IpAddr) -> Rc<Routes<'a>> {
        self.routes[usize::from(to.is_ipv6())].clone()
    }

    /// The layer-3 interface that frames from `ingress` reach, or what stops them.
    pub fn follow_frames(&mut self, ingress: &IngressPort) -> Result<&'a Row, String> {
        let L2Path {
            crossed,
            vlans,
            end,
        } = self.links.l2_path(ingress);
        self.dependencies.vlans.extend(vlans);
        for interface in crossed {
            self.note_interface(interface);
        }
        end
    }

    /// Notes a next hop that our replies take. Whether it really leads to `target` is not known.
    pub fn note_hop(&mut self, hop: &Hop, target: &str) {
        let via = match hop.gateway {
            Some(gateway) if !hop.is_secret => format!(" via {gateway}"),
            _ => String::new(),
        };
        let subject = format!("the route to {target}{via} on `{}`", name_of(hop.interface));
        self.assumptions.fixture(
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
            let menu = table.menu();
            let distance = number(&row.fields, "default-route-distance").unwrap_or(1);
            // A PPPoE client is an interface, and a DHCP client is on one.
            let field = if menu.is(MenuTrait::Interface) {
                "name"
            } else {
                "interface"
            };
            let interface = bytes(&row.fields, field);
            let identity = (
                &menu.path,
                self.links.named(interface).map(|interface| interface.id),
                distance,
            );
            if distance <= ours.distance || interface == bytes(&ours.interface.fields, "name") {
                self.assumptions.risk(
                    identity,
                    describe(menu, &row.fields),
                    "may change the default route that we rely on",
                );
            }
        }
    }

    /// Whether packets for `local` that come in through `in_interface` are taken, and the replies find their way.
    pub fn delivery(
        &mut self,
        client: IpAddr,
        local: IpAddr,
        in_interface: &'a Row,
        needs_route: bool,
    ) -> Reachability {
        let routes = self.routes(client);
        self.dependencies.addresses.extend([client, local]);
        let holders: Vec<_> = routes.holding(local).collect();
        self.dependencies
            .exits
            .extend(holders.iter().map(|address| name_of(address.interface)));
        let holders = holders
            .into_iter()
            .filter(|address| address.interface.fields.is_enabled());
        let Some(address) = holders.min_by_key(|address| address.interface.id != in_interface.id)
        else {
            return self.without_address(&routes, local, in_interface);
        };
        self.note_address(&routes, address, in_interface);

        let hops = match routes.to(client, &mut self.dependencies) {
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
        let strays = |hop: &Hop| hop.interface.id != in_interface.id;
        if address.interface.id != in_interface.id
            && hops.iter().all(|hop| {
                strays(hop) && (hop.is_connected || hop.interface.id == address.interface.id)
            })
        {
            return Reachability::Lost(format!(
                "address {local} is on `{}`, but we come in through `{}`",
                name_of(address.interface),
                name_of(in_interface)
            ));
        }
        for hop in hops
            .iter()
            .filter(|hop| strays(hop) || hop.gateway.is_some() || hop.is_default)
        {
            self.note_hop(hop, &client.to_string());
            if strays(hop) {
                self.dependencies.is_asymmetric = true;
                self.note_carrier(hop.interface);
            }
        }
        Reachability::Safe
    }

    /// The verdict where the router does not have the address `local`. Only a DHCP client could bring it back.
    fn without_address(&self, routes: &Routes, local: IpAddr, in_interface: &Row) -> Reachability {
        let name = name_of(in_interface);
        let was_leased = |row: &Row| {
            row.fields.is_true("dynamic")
                && route::span(&row.fields).is_some_and(|(own, _)| own == local)
        };
        let may_return = routes.dhcp_client(in_interface).is_some_and(|client| {
            client.id.is_planned()
                || enabled(self.model, Family::for_address(local).address).any(was_leased)
        });
        if may_return {
            Reachability::Maybe(format!(
                "the DHCP client on `{name}` may not be given {local}"
            ))
        } else {
            Reachability::Lost(format!(
                "the router no longer has the address {local} on `{name}`"
            ))
        }
    }

    /// Notes what is unusual about the address that we reach through `in_interface`.
    fn note_address(&mut self, routes: &Routes<'a>, address: &Address<'a>, in_interface: &Row) {
        let local = address.own;
        let holder = name_of(address.interface);
        if address.written_on.id != address.interface.id {
            let subject = format!(
                "address {local} is on the slave interface `{}`,",
                name_of(address.written_on)
            );
            self.assumptions
                .risk((local, "slave"), subject, "where it may stop working");
            self.note_interface(address.written_on);
        }
        if address.interface.id != in_interface.id {
            let subject = format!("address {local} is on `{holder}`,");
            self.assumptions.risk(
                (local, address.interface.id, in_interface.id),
                subject,
                "which we do not come in through",
            );
            self.note_carrier(address.interface);
        }
        if address.row.fields.is_true("dynamic")
            && let Some(client) = routes.dhcp_client(address.written_on)
        {
            let subject = format!("the new DHCP client on `{holder}`");
            self.assumptions
                .risk((local, client.id), subject, "may be given another address");
        }
    }

    /// A TCP connection as its ends and its interface make it.
    pub fn outline(
        &self,
        family: &'static Family,
        client: Option<IpAddr>,
        local: Option<IpAddr>,
        port: Option<u16>,
        in_interface: Option<&Row>,
    ) -> Connection {
        let in_interface = in_interface.map(|row| self.in_interface(row));
        let client = self.end(client);
        let router = End {
            port,
            ..self.end(local)
        };
        Connection {
            family,
            client,
            router,
            protocol: Some("tcp"),
            in_interface,
            is_unusual: false,
            markers: BTreeSet::new(),
        }
    }

    fn in_interface(&self, row: &Row) -> InInterface {
        let name = name_of(row);
        let lists = self.links.lists(row).into_iter().map(Text::from).collect();
        let mut in_interface = InInterface {
            name,
            kind: bytes(&row.fields, "type").into(),
            lists,
            vrfs: Default::default(),
        };
        let vrfs = self
            .model
            .table("/ip/vrf")
            .filter(|table| table.menu().is(crate::catalog::MenuTrait::MakesInterface));
        for vrf in vrfs.into_iter().flat_map(|table| table.rows()) {
            let mut members = vrf
                .fields
                .get("interfaces")
                .into_iter()
                .flat_map(Text::items);
            let is_member = members.any(|member| {
                member == in_interface.name.as_bytes() || in_interface.lists.contains(member)
            });
            if is_member && !vrf.fields.is_true("builtin") {
                in_interface.vrfs.insert(name_of(vrf));
            }
        }
        in_interface
    }

    fn end(&self, address: Option<IpAddr>) -> End {
        let listed = address.and_then(|address| {
            let version = usize::from(address.is_ipv6());
            let all_lists = self.address_lists[version].get_or_init(|| {
                AddressLists::if_consulted(self.model, Family::for_address(address))
            });
            Some(all_lists.as_ref()?.end(
                address,
                self.start.host_names.as_ref().map(|names| &names[version]),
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
        in_interface: &Row,
        is_unusual: bool,
    ) -> Connection {
        let connection = self.outline(
            Family::for_address(client),
            Some(client),
            Some(local),
            Some(port),
            Some(in_interface),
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
            let next = self.marked_and_listed(&connection);
            if next == connection {
                break;
            }
            connection = next;
        }
        self.dependencies.addresses.extend(
            connection
                .client
                .address
                .into_iter()
                .chain(connection.router.address),
        );
        if !self.dependencies.connections.contains(&connection) {
            self.dependencies.connections.push(connection.clone());
        }
        connection
    }

    /// `connection` with the marks and the address lists that one pass through the rules may add.
    fn marked_and_listed(&mut self, connection: &Connection) -> Connection {
        let mut next = connection.clone();
        for packet in connection.inbound().chain([connection.reply()]) {
            for path in connection.family.rules() {
                for hit in self.may_fire(path, packet) {
                    let reasons = match hit.action() {
                        "mark-connection" | "mark-packet" | "mark-routing" => &mut next.markers,
                        action @ ("add-src-to-address-list" | "add-dst-to-address-list") => {
                            // The source of a reply is the router.
                            let is_client = action.starts_with("add-src") != packet.is_reply;
                            let end = if is_client {
                                &mut next.client
                            } else {
                                &mut next.router
                            };
                            end.doubtful_lists
                                .entry(bytes(hit.rule, "address-list").into())
                                .or_default()
                        }
                        _ => continue,
                    };
                    reasons.insert(settings_hash(hit.menu, hit.rule, &[]));
                }
            }
        }
        next
    }

    fn may_fire(&mut self, path: &str, packet: Packet) -> Vec<Hit<'a>> {
        Chains::new(self.model, self.links, path, packet, &mut self.dependencies).may_fire()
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

    /// Notes the rules of `path` that may harm `packet`, and those before them that may spare it.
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
                self.dependencies.is_translated |= is_nat;
                self.dependencies.uses_policy_routing |= !is_nat;
                self.assumptions.fixture(identity, hit.describe(), harm);
            } else if hit.hides_source() {
                self.assumptions.fixture(
                    identity,
                    hit.describe(),
                    "may change the address that the router sees us at",
                );
            } else if hit.blocks() {
                self.assumptions.risk(identity, hit.describe(), harm);
            } else if matches!(hit.action(), "accept" | "return" | "jump") {
                self.assumptions.need(identity, hit.describe());
            }
        }
    }
}
