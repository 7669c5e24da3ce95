//! The explanations of how our connection gets in, and whether each still holds.

use std::net::IpAddr;

use super::firewall::{Guesses, InputFirewall};
use super::link::{IngressPort, Links};
use super::route::{Address, Hop, Routes};
use super::tracer::Tracer;
use super::unmodelled::{self, ARP, NEIGHBOURS, ROUTING_RULES};
use super::{PacketState, Reachability, Session, bytes, enabled, login, number, whereabouts};
use crate::catalog::INTERFACES;
use crate::model::{Model, Row};

const BRIDGE_HOSTS: &str = "/interface/bridge/host";

const STATES: [PacketState; 2] = [PacketState::New, PacketState::Established];

/// One account of how we got in. Any of its ingresses may go with any of its guesses.
#[derive(Clone)]
pub(crate) struct Origin {
    pub client: IpAddr,
    pub local: IpAddr,
    pub port: u16,
    pub ingresses: Vec<IngressPort>,
    /// For each of [`STATES`], the guesses under which the firewall let us in.
    guesses: [Vec<Guesses>; 2],
    /// False if the replies found their way without a route that we can see.
    needs_route: bool,
    /// The client is on a network of the router's own.
    pub is_adjacent: bool,
    /// We got in only if IPsec, dst-nat or a hotspot let us.
    is_unusual: bool,
}

pub fn service_port(model: &Model, session: &Session) -> u16 {
    login::service(model, session.service.name())
        .and_then(|row| number(&row.fields, "port"))
        .unwrap_or(session.port)
}

/// Keeps the items that `is_likely`, unless that leaves none.
pub fn prefer<T>(items: &mut Vec<T>, is_likely: impl Fn(&T) -> bool) {
    if items.iter().any(&is_likely) {
        items.retain(is_likely);
    }
}

/// The origins from which the tables let us in.
pub fn explore(tracer: &mut Tracer, session: &Session) -> Vec<Origin> {
    let (model, links) = (tracer.model, tracer.links);
    let service = session.service.name();
    let port = service_port(model, session);
    let mut origins = Vec::new();
    for (client, reached) in whereabouts::ends(model, session) {
        if login::silence(model, service, port).is_some()
            || login::refusal(model, service, client).is_some()
        {
            continue;
        }
        let routes = tracer.routes(client);
        let hops = routes
            .to(client, &mut tracer.dependencies)
            .unwrap_or_default();
        let dialled = reached
            .into_iter()
            .chain(session.host)
            .find(|local| routes.holding(*local).next().is_some());
        let addresses = match dialled {
            Some(local) => routes.holding(local).collect(),
            None => likely_addresses(&routes, client, &hops),
        };
        for address in addresses {
            for in_interface in likely_in_interfaces(address, client, &hops) {
                let way_back = hops.iter().find(|hop| hop.interface.id == in_interface.id);
                let neighbour = way_back.and_then(|hop| hop.gateway).unwrap_or(client);
                let mut ingresses = links.ingresses(in_interface);
                narrow(model, links, &mut ingresses, neighbour);
                let origin = Origin {
                    client,
                    local: address.own,
                    port,
                    ingresses,
                    guesses: Default::default(),
                    needs_route: !hops.is_empty(),
                    is_adjacent: address.network.contains(&client),
                    is_unusual: false,
                };
                origins.extend(origin.confirmed(tracer, in_interface));
            }
        }
    }
    prefer(&mut origins, |origin| !origin.is_unusual);
    origins
}

/// The router's addresses that `client` may have reached, where NAT hides which one it did.
fn likely_addresses<'r, 'a>(
    routes: &'r Routes<'a>,
    client: IpAddr,
    hops: &[Hop],
) -> Vec<&'r Address<'a>> {
    let mut addresses: Vec<_> = routes.addresses.iter().collect();
    prefer(&mut addresses, |address| address.network.contains(&client));
    prefer(&mut addresses, |address| {
        address.network.contains(&client)
            || hops
                .iter()
                .any(|hop| hop.interface.id == address.interface.id)
    });
    prefer(&mut addresses, |address| {
        !address.row.fields.is_true("link-local")
    });
    addresses
}

/// The interfaces that packets from `client` to `address` may come in through. `hops` lead back to it.
fn likely_in_interfaces<'a>(
    address: &Address<'a>,
    client: IpAddr,
    hops: &[Hop<'a>],
) -> Vec<&'a Row> {
    let mut interfaces: Vec<&Row> = hops.iter().map(|hop| hop.interface).collect();
    // With several uplinks, replies may leave by another one than we come in through.
    let is_routed = hops
        .iter()
        .all(|hop| hop.is_default || hop.gateway.is_some());
    if is_routed || address.network.contains(&client) {
        interfaces.push(address.interface);
    }
    interfaces.sort_by_key(|interface| interface.id);
    interfaces.dedup_by_key(|interface| interface.id);
    interfaces
}

/// Keeps the ingresses that fit what the router knows of its neighbour: a link, and where its MAC address was seen.
fn narrow(model: &Model, links: &Links, ingresses: &mut Vec<IngressPort>, neighbour: IpAddr) {
    prefer(ingresses, |ingress| {
        links
            .by_id(ingress.port)
            .is_some_and(|port| port.fields.str("running") != "false")
    });
    let entries = enabled(model, ARP).chain(enabled(model, NEIGHBOURS));
    let macs: Vec<&str> = entries
        .filter(|entry| {
            entry.fields.str("address").parse() == Ok(neighbour) && entry.fields.has("mac-address")
        })
        .map(|entry| entry.fields.str("mac-address"))
        .collect();
    let hosts =
        enabled(model, BRIDGE_HOSTS).filter(|host| macs.contains(&host.fields.str("mac-address")));
    let ports: Vec<&Row> = hosts
        .filter_map(|host| {
            ["on-interface", "interface"]
                .iter()
                .find_map(|field| super::named(model, INTERFACES, bytes(&host.fields, field)))
        })
        .collect();
    prefer(ingresses, |ingress| {
        links
            .l2_path(ingress)
            .crossed
            .iter()
            .any(|crossed| ports.iter().any(|port| port.id == crossed.id))
    });
}

impl Origin {
    /// This origin with the guesses under which it gets in through `in_interface`, if there are any.
    fn confirmed<'a>(mut self, tracer: &mut Tracer<'a>, in_interface: &'a Row) -> Option<Self> {
        if self.ingresses.is_empty()
            || tracer.delivery(self.client, self.local, in_interface, self.needs_route)
                != Reachability::Safe
        {
            return None;
        }
        for is_unusual in [false, true] {
            let connection =
                tracer.connection(self.client, self.local, self.port, in_interface, is_unusual);
            self.is_unusual = is_unusual;
            self.guesses = STATES.map(|state| {
                let firewall = InputFirewall::new(
                    tracer.model,
                    tracer.links,
                    &connection,
                    state,
                    &mut tracer.dependencies,
                );
                let outcomes = firewall.outcomes(&Guesses::default()).into_iter();
                outcomes
                    .filter(|(_, verdict)| !matches!(verdict, Reachability::Lost(_)))
                    .map(|(guesses, _)| guesses)
                    .collect()
            });
            if self.guesses.iter().all(|guesses| !guesses.is_empty()) {
                self.ingresses
                    .retain(|ingress| tracer.follow_frames(ingress).is_ok());
                return Some(self);
            }
        }
        None
    }

    /// Whether we still get in from this origin.
    pub fn judge(&self, tracer: &mut Tracer, session: &Session) -> Reachability {
        let ends: Vec<_> = self
            .ingresses
            .iter()
            .map(|ingress| tracer.links.l2_path(ingress).end)
            .collect();
        let mut in_interfaces: Vec<&Row> = ends.iter().flatten().copied().collect();
        in_interfaces.sort_by_key(|in_interface| in_interface.id);
        in_interfaces.dedup_by_key(|in_interface| in_interface.id);
        let mut verdicts: Vec<Reachability> = in_interfaces
            .into_iter()
            .map(|in_interface| self.judge_at(tracer, session, in_interface))
            .collect();
        // Only now do the dependencies know the client, by which a tunnel's peer is found.
        verdicts.extend(
            self.ingresses
                .iter()
                .filter_map(|ingress| tracer.follow_frames(ingress).err())
                .map(Reachability::Lost),
        );
        let nowhere = || Reachability::Lost(format!("no port leads to {}", self.local));
        Reachability::of_paths(verdicts).unwrap_or_else(nowhere)
    }

    fn judge_at<'a>(
        &self,
        tracer: &mut Tracer<'a>,
        session: &Session,
        in_interface: &'a Row,
    ) -> Reachability {
        let (model, service) = (tracer.model, session.service.name());
        let connection = tracer.connection(
            self.client,
            self.local,
            self.port,
            in_interface,
            self.is_unusual,
        );
        tracer.note_detours(&connection);
        if session.port != self.port && session.host.is_none_or(|host| !host.is_loopback()) {
            // The router itself may be what translates the port that we dial.
            let dialled = tracer.connection(
                self.client,
                self.local,
                session.port,
                in_interface,
                self.is_unusual,
            );
            tracer.note_detours(&dialled);
        }
        let mut delivery = tracer.delivery(self.client, self.local, in_interface, self.needs_route);
        let mut rules =
            enabled(model, ROUTING_RULES).filter(|rule| !rule.fields.is_true("default"));
        tracer.dependencies.uses_policy_routing |= !self.needs_route
            || rules
                .any(|rule| unmodelled::is_our_routing_rule(&tracer.dependencies, &rule.fields));
        if tracer.dependencies.uses_policy_routing
            && tracer
                .routes(self.local)
                .holding(self.local)
                .next()
                .is_some()
        {
            delivery = delivery.softened();
        }
        let mut verdict = delivery;
        for (state, guesses) in STATES.into_iter().zip(&self.guesses) {
            let firewall = InputFirewall::new(
                model,
                tracer.links,
                &connection,
                state,
                &mut tracer.dependencies,
            );
            let outcomes = guesses.iter().flat_map(|known| firewall.outcomes(known));
            let outcome = outcomes
                .map(|(_, outcome)| outcome)
                .reduce(Reachability::either);
            verdict = verdict.and(outcome.unwrap_or(Reachability::Safe));
        }
        let mut listener = login::silence(model, service, self.port)
            .map_or(Reachability::Safe, Reachability::Lost);
        if tracer.dependencies.is_translated
            && login::service(model, service).is_some_and(|row| row.fields.is_enabled())
        {
            listener = listener.softened();
        }
        let refusal = login::refusal(model, service, self.client)
            .map_or(Reachability::Safe, Reachability::Lost);
        verdict.and(listener).and(refusal)
    }
}
