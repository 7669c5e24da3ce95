//! The explanations of how our connection gets in, and whether each still holds.

use std::net::IpAddr;

use super::inspection::Inspection;
use super::unmodelled::{self, ARP, NEIGHBOURS};
use super::verdict::Outcome;
use super::{PacketState, Reachability, Session, login, whereabouts};
use crate::flow::{Dial, Exchange, Set, TooLarge};
use crate::model::{Id, Model};
use crate::net::menu::ROUTING_RULES;
use crate::net::rows::{bytes, enabled, number};
use crate::net::{Action, Address, Family, Hop, Interface, Mark, Net, Place};

const BRIDGE_HOSTS: &str = "/interface/bridge/host";

const STATES: [PacketState; 2] = [PacketState::New, PacketState::Established];

/// How much of our getting in the model explains.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Explanation {
    /// All of it: NAT, marks, routing and the replies too. The router may itself translate the port that we dial.
    Whole { dialled: Option<u16> },
    /// Only that raw and filter let us in. The other rules that we meet are assumed to be harmless while they stay.
    Firewall,
    /// Not even that, unless IPsec, dst-nat or a hotspot brought us there.
    Unusual,
}

/// One account of how we got in.
#[derive(Clone)]
pub(crate) struct Origin {
    pub client: IpAddr,
    pub local: IpAddr,
    pub port: u16,
    pub ingresses: Vec<Place>,
    pub explanation: Explanation,
    /// For each of [`STATES`], the packets and the values of the free variables with which we got in.
    premises: Vec<Set>,
    /// False if the replies found their way without a route that we can see.
    needs_route: bool,
    /// The client is on a network of the router's own.
    pub is_adjacent: bool,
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
pub fn explore(inspection: &mut Inspection, session: &Session) -> Vec<Origin> {
    let (net, model) = (inspection.net, inspection.net.model);
    let service = session.service.name();
    let port = service_port(model, session);
    let mut origins = Vec::new();
    for (client, reached) in whereabouts::ends(model, session) {
        if login::silence(model, service, port).is_some()
            || login::refusal(model, service, client).is_some()
        {
            continue;
        }
        let hops = inspection.ways_to(client).unwrap_or_default();
        let known = reached
            .into_iter()
            .chain(session.host)
            .filter(|local| local.is_ipv4() == client.is_ipv4());
        let dialled = known
            .map(|local| inspection.holding(local))
            .find(|holders| !holders.is_empty());
        for address in dialled.unwrap_or_else(|| likely_addresses(net, client, &hops)) {
            for in_interface in likely_in_interfaces(address, client, &hops)
                .into_iter()
                .filter_map(|id| net.interface(id))
            {
                let way_back = hops.iter().find(|hop| hop.interface == in_interface.id);
                let neighbour = way_back.and_then(|hop| hop.gateway).unwrap_or(client);
                let mut ingresses = net.links.places_of(in_interface.id);
                narrow(net, &mut ingresses, neighbour);
                let origin = Origin {
                    client,
                    local: address.own,
                    port,
                    ingresses,
                    explanation: Explanation::Unusual,
                    premises: Vec::new(),
                    needs_route: !hops.is_empty(),
                    is_adjacent: address.network.contains(&client),
                };
                origins.extend(origin.confirmed(inspection, session, in_interface));
            }
        }
    }
    prefer(&mut origins, |origin| {
        origin.explanation != Explanation::Unusual
    });
    origins
}

/// The router's addresses that `client` may have reached, where NAT hides which one it did.
fn likely_addresses<'a>(net: &'a Net<'a>, client: IpAddr, hops: &[Hop]) -> Vec<&'a Address<'a>> {
    let mut addresses: Vec<_> = net
        .configured_addresses(Family::of(client))
        .iter()
        .collect();
    prefer(&mut addresses, |address| address.network.contains(&client));
    prefer(&mut addresses, |address| {
        address.network.contains(&client)
            || hops.iter().any(|hop| hop.interface == address.interface)
    });
    prefer(&mut addresses, |address| {
        !address.row.fields.is_true("link-local")
    });
    addresses
}

/// The interfaces that packets from `client` to `address` may come in through. `hops` lead back to it.
fn likely_in_interfaces(address: &Address, client: IpAddr, hops: &[Hop]) -> Vec<Id> {
    let mut interfaces: Vec<Id> = hops.iter().map(|hop| hop.interface).collect();
    // With several uplinks, replies may leave by another one than we come in through.
    let is_routed = hops
        .iter()
        .all(|hop| hop.is_default || hop.gateway.is_some());
    if is_routed || address.network.contains(&client) {
        interfaces.push(address.interface);
    }
    interfaces.sort_unstable();
    interfaces.dedup();
    interfaces
}

/// Keeps the ingresses that fit what the router knows of its neighbour: a link, and where its MAC address was seen.
fn narrow(net: &Net, ingresses: &mut Vec<Place>, neighbour: IpAddr) {
    prefer(ingresses, |ingress| {
        net.interface(ingress.port)
            .is_some_and(|port| port.row.fields.str("running") != "false")
    });
    let entries = enabled(net.model, ARP).chain(enabled(net.model, NEIGHBOURS));
    let macs: Vec<&str> = entries
        .filter(|entry| {
            entry.fields.str("address").parse() == Ok(neighbour) && entry.fields.has("mac-address")
        })
        .map(|entry| entry.fields.str("mac-address"))
        .collect();
    let mut ports = Vec::new();
    for host in enabled(net.model, BRIDGE_HOSTS).map(|host| &host.fields) {
        if macs.contains(&host.str("mac-address")) {
            let mut named = ["on-interface", "interface"]
                .into_iter()
                .filter_map(|field| net.interface_named(bytes(host, field)));
            ports.extend(named.next().map(|port| port.id));
        }
    }
    prefer(ingresses, |ingress| {
        net.links
            .climb(ingress)
            .crossed
            .iter()
            .any(|crossed| ports.contains(crossed))
    });
}

/// Whether the port that we dial may be translated on the way, and by the router itself.
fn may_dial_another_port(session: &Session, port: u16) -> bool {
    session.port != port && session.host.is_none_or(|host| !host.is_loopback())
}

impl Origin {
    /// The same origin, dialling `port` as it is.
    pub fn move_to(&mut self, port: u16) {
        if port != self.port && self.is_followed_whole() {
            self.explanation = Explanation::Whole { dialled: None };
        }
        self.port = port;
    }

    pub fn is_followed_whole(&self) -> bool {
        matches!(self.explanation, Explanation::Whole { .. })
    }

    fn dial<'a>(&self, in_interface: &'a Interface<'a>, port: u16, is_direct: bool) -> Dial<'a> {
        Dial::tcp((self.client, self.local), port, in_interface, is_direct)
    }

    fn follow<'a>(
        &self,
        inspection: &mut Inspection<'a>,
        in_interface: &'a Interface<'a>,
        explanation: Explanation,
    ) -> Result<[Exchange<'a>; 2], TooLarge> {
        let dial = match explanation {
            Explanation::Whole { dialled } => {
                self.dial(in_interface, dialled.unwrap_or(self.port), false)
            }
            _ => self.dial(in_interface, self.port, true),
        };
        inspection.connect(&dial, explanation == Explanation::Unusual)
    }

    /// The ways back in the main table. Without a route there, the replies may still have one that we cannot see.
    fn usual_ways_back(&self, inspection: &mut Inspection) -> Result<Vec<Hop>, String> {
        match inspection.ways_to(self.client) {
            Err(_) if !self.needs_route => Ok(Vec::new()),
            ways => ways,
        }
    }

    /// This origin with the fullest explanation under which it gets in through `in_interface`, if there is any.
    fn confirmed<'a>(
        mut self,
        inspection: &mut Inspection<'a>,
        session: &Session,
        in_interface: &'a Interface<'a>,
    ) -> Option<Self> {
        let ways_back = self.usual_ways_back(inspection);
        if self.ingresses.is_empty()
            || inspection.delivery((self.client, self.local), in_interface, ways_back)
                != Reachability::Safe
        {
            return None;
        }
        let mut explanations = vec![
            Explanation::Whole { dialled: None },
            Explanation::Firewall,
            Explanation::Unusual,
        ];
        if may_dial_another_port(session, self.port) {
            explanations.insert(
                0,
                Explanation::Whole {
                    dialled: Some(session.port),
                },
            );
        }
        for explanation in explanations {
            self.explanation = explanation;
            let exchanges = self.follow(inspection, in_interface, explanation).ok()?;
            let listening = self.is_followed_whole().then_some(self.port);
            let outcomes = exchanges
                .iter()
                .zip(STATES)
                .map(|(exchange, state)| Outcome {
                    exchange,
                    state,
                    client: self.client,
                    listening,
                });
            self.premises = outcomes.map(|outcome| outcome.working()).collect();
            if self.premises.iter().all(|premise| !premise.is_empty()) {
                self.ingresses
                    .retain(|ingress| inspection.follow_frames(ingress).is_ok());
                return Some(self);
            }
        }
        None
    }

    /// Whether we still get in from this origin.
    pub fn judge(&self, inspection: &mut Inspection, session: &Session) -> Reachability {
        let net = inspection.net;
        let ends = self
            .ingresses
            .iter()
            .map(|ingress| net.reached_both_ways(&net.links.climb(ingress)));
        let mut in_interfaces: Vec<&Interface> = ends.flatten().collect();
        in_interfaces.sort_by_cached_key(|in_interface| in_interface.id.0);
        in_interfaces.dedup_by_key(|in_interface| in_interface.id);
        let mut verdicts = Vec::new();
        for in_interface in in_interfaces {
            let verdict = self.judge_at(inspection, session, in_interface);
            verdicts.push(
                verdict.unwrap_or_else(|too_large| Reachability::Maybe(too_large.to_string())),
            );
        }
        // Only now do the dependencies know the client, by which a tunnel's peer is found.
        for ingress in &self.ingresses {
            verdicts.extend(
                inspection
                    .follow_frames(ingress)
                    .err()
                    .map(Reachability::Lost),
            );
        }
        let nowhere = || Reachability::Lost(format!("no port leads to {}", self.local));
        Reachability::of_paths(verdicts).unwrap_or_else(nowhere)
    }

    fn judge_at<'a>(
        &self,
        inspection: &mut Inspection<'a>,
        session: &Session,
        in_interface: &'a Interface<'a>,
    ) -> Result<Reachability, TooLarge> {
        let (model, service) = (inspection.net.model, session.service.name());
        // Without its address the router would pass our packets on, which says nothing of when the address is back.
        let has_address = inspection
            .dialled_address(self.local, in_interface)
            .is_some();
        let is_whole = self.is_followed_whole() && has_address;
        let explanation = if self.is_followed_whole() && !is_whole {
            Explanation::Firewall
        } else {
            self.explanation
        };
        let exchanges = self.follow(inspection, in_interface, explanation)?;
        if !is_whole {
            inspection.note_detours(Family::of(self.client), &exchanges);
        }
        if may_dial_another_port(session, self.port)
            && !matches!(explanation, Explanation::Whole { dialled: Some(_) })
        {
            let dialled = inspection.connect(
                &self.dial(in_interface, session.port, true),
                explanation == Explanation::Unusual,
            )?;
            inspection.note_detours(Family::of(self.client), &dialled);
        }
        let mut verdict =
            self.judge_delivery(inspection, in_interface, is_whole.then_some(&exchanges));

        // NAT may bring us to a service that has moved.
        let listening = service_port(model, session);
        let is_brought_there = is_whole
            && exchanges[0]
                .for_port(listening)
                .intersects(&self.premises[0]);
        let port = if is_brought_there {
            listening
        } else {
            self.port
        };
        for ((exchange, state), premise) in exchanges.iter().zip(STATES).zip(&self.premises) {
            let outcome = Outcome {
                exchange,
                state,
                client: self.client,
                listening: is_whole.then_some(port),
            };
            verdict = verdict.and(outcome.judge(premise));
        }
        let mut listener =
            login::silence(model, service, port).map_or(Reachability::Safe, Reachability::Lost);
        if inspection.dependencies.is_translated
            && login::service(model, service).is_some_and(|row| row.fields.is_enabled())
        {
            listener = listener.softened();
        }
        let refusal = login::refusal(model, service, self.client)
            .map_or(Reachability::Safe, Reachability::Lost);
        Ok(listener.and(verdict).and(refusal))
    }

    /// `followed` are the exchanges, if the engine took them through routing.
    fn judge_delivery<'a>(
        &self,
        inspection: &mut Inspection<'a>,
        in_interface: &'a Interface<'a>,
        followed: Option<&[Exchange; 2]>,
    ) -> Reachability {
        let mut rules = enabled(inspection.net.model, ROUTING_RULES)
            .filter(|rule| !rule.fields.is_true("default"));
        let mut steps = followed
            .into_iter()
            .flatten()
            .flat_map(|exchange| exchange.inward.steps.iter().chain(&exchange.back.steps));
        inspection.dependencies.uses_policy_routing |= !self.needs_route
            || steps.any(|step| {
                matches!(
                    Action::of(&step.rule.row.fields),
                    Action::Mark(Mark::Routing, _)
                )
            })
            || rules.any(|rule| {
                unmodelled::is_our_routing_rule(&inspection.dependencies, &rule.fields)
            });
        let uses_policy_routing = inspection.dependencies.uses_policy_routing;
        if uses_policy_routing {
            inspection.note_policy_routes([self.client, self.local]);
        }
        let mut ways_back = self.usual_ways_back(inspection);
        let mut taken = Vec::new();
        for (exchange, premise) in followed.into_iter().flatten().zip(&self.premises) {
            let hops = exchange
                .hops
                .iter()
                .filter(|(_, replies)| replies.intersects(premise));
            taken.extend(hops.map(|(hop, _)| *hop));
        }
        if !taken.is_empty() {
            ways_back = Ok(taken);
        }
        let verdict = inspection.delivery((self.client, self.local), in_interface, ways_back);
        if uses_policy_routing && !inspection.holding(self.local).is_empty() {
            verdict.softened()
        } else {
            verdict
        }
    }
}
