//! The places that our connection may come from, and whether it still gets in from them.

use std::net::IpAddr;

use super::dependencies::{Assumptions, Dependencies};
use super::firewall::{Guesses, InputFirewall};
use super::link::{BRIDGES, IngressPort, Links};
use super::login::{self, Account};
use super::tracer::{Start, Tracer};
use super::unmodelled::{self, ARP, NEIGHBOURS, ROUTING_RULES};
use super::{
    Family, IPV4, IPV6, Impact, PacketState, Reachability, Session, bytes, enabled, number, origins,
};
use crate::catalog::{INTERFACES, Menu};
use crate::model::{Fields, Model, Row};

const BRIDGE_HOSTS: &str = "/interface/bridge/host";

const STATES: [PacketState; 2] = [PacketState::New, PacketState::Established];

/// One account of how we got in. Any of its plugs may go with any of its guesses.
#[derive(Clone)]
pub(crate) struct Origin {
    client: IpAddr,
    local: IpAddr,
    port: u16,
    plugs: Vec<IngressPort>,
    /// For each of [`STATES`], the guesses under which the firewall let us in.
    guesses: [Vec<Guesses>; 2],
    /// False if the replies found their way without a route that we can see.
    needs_route: bool,
    /// The client is on a network of the router's own.
    is_adjacent: bool,
    is_unusual: bool,
}

/// Predicts whether a change locks us out.
///
/// We are connected now, so only the origins that get in before any step are kept. A state is safe if all of them
/// still get in, and lost if none does.
#[derive(Clone)]
pub struct ManagementPath {
    session: Session,
    account: Account,
    start: Start,
    origins: Vec<Origin>,
    /// As before any step.
    notes: Assumptions,
    /// Of every state so far, so that a step which mends a broken path is judged too.
    trail: Dependencies,
}

fn service_port(model: &Model, session: &Session) -> u16 {
    login::service(model, session.service.name())
        .and_then(|row| number(&row.fields, "port"))
        .unwrap_or(session.port)
}

/// Keeps the items that `is_likely`, unless that leaves none.
fn prefer<T>(items: &mut Vec<T>, is_likely: impl Fn(&T) -> bool) {
    if items.iter().any(&is_likely) {
        items.retain(is_likely);
    }
}

impl ManagementPath {
    /// Works out how we got in. `model` is the router before any step.
    pub fn find(model: &Model, session: &Session) -> Self {
        let links = Links::new(model);
        let (start, account) = (Start::of(model, &links), Account::of(model, session));
        let mut origins = Self::explore(&mut Tracer::new(model, &links, &start), session);
        origins.retain(|origin| account.judge(model, session, origin.client) == Reachability::Safe);
        let (notes, trail) = (Assumptions::default(), Dependencies::default());
        let mut way_in = Self {
            session: session.clone(),
            account,
            start,
            origins,
            notes,
            trail,
        };
        (_, way_in.notes, way_in.trail) =
            way_in.follow(model, &way_in.origins, Dependencies::default());
        way_in
    }

    /// The origins from which the tables let us in.
    pub(crate) fn explore(tracer: &mut Tracer, session: &Session) -> Vec<Origin> {
        let (model, links, port) = (
            tracer.model,
            tracer.links,
            service_port(tracer.model, session),
        );
        let mut origins = Vec::new();
        for (client, reached) in origins::ends(model, session) {
            if login::silence(model, session.service.name(), port)
                .or(login::refusal(model, session.service.name(), client))
                .is_some()
            {
                continue;
            }
            let routes = tracer.routes(client);
            let hops = routes.to(client, &mut tracer.trail).unwrap_or_default();
            let known = reached
                .into_iter()
                .chain(session.host)
                .find(|local| routes.holding(*local).next().is_some());
            let mut addresses: Vec<_> = routes
                .addresses
                .iter()
                .filter(|address| known.is_none_or(|known| known == address.own))
                .collect();
            if known.is_none() {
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
            }
            for address in addresses {
                let mut doors: Vec<&Row> = hops.iter().map(|hop| hop.interface).collect();
                // With several uplinks, replies may leave by another one than we come in through.
                if hops
                    .iter()
                    .all(|hop| hop.is_default || hop.gateway.is_some())
                    || address.network.contains(&client)
                {
                    doors.push(address.interface);
                }
                doors.sort_by_key(|door| door.id);
                doors.dedup_by_key(|door| door.id);
                for door in doors {
                    let neighbour = hops
                        .iter()
                        .find(|hop| hop.interface.id == door.id)
                        .and_then(|hop| hop.gateway);
                    let mut plugs = links.plugs(door);
                    narrow(model, links, &mut plugs, neighbour.unwrap_or(client));
                    let (local, needs_route) = (address.own, !hops.is_empty());
                    let (guesses, is_adjacent) =
                        (Default::default(), address.network.contains(&client));
                    let origin = Origin {
                        client,
                        local,
                        port,
                        plugs,
                        guesses,
                        needs_route,
                        is_adjacent,
                        is_unusual: false,
                    };
                    origins.extend(origin.confirmed(tracer, door));
                }
            }
        }
        prefer(&mut origins, |origin| !origin.is_unusual);
        origins
    }

    /// Whether the ARP and bridge host tables could tell more.
    pub fn is_port_uncertain(&self) -> bool {
        self.origins.iter().any(|origin| origin.plugs.len() > 1)
    }

    /// How close a step comes. `model` is the router before it; a move has `old == new`.
    pub fn concern(
        &self,
        model: &Model,
        menu: &Menu,
        old: Option<&Fields>,
        new: Option<&Fields>,
    ) -> Impact {
        super::impact::Touch {
            model,
            menu,
            old,
            new,
            trail: &self.trail,
            is_blind: self.origins.is_empty(),
        }
        .concern()
    }

    /// Whether we could still work with the router in this state.
    pub fn judge(&self, model: &Model) -> Reachability {
        if self.origins.is_empty() {
            return Reachability::Maybe(match origins::clients(model, &self.session).first() {
                Some(client) => format!(
                    "the router's tables do not explain how our connection from {client} gets in"
                ),
                None => "the router does not show which address we connect from".into(),
            });
        }
        let (verdict, notes, _) = self.follow(model, &self.origins, Dependencies::default());
        let here = verdict
            .and(notes.added_since(&self.notes))
            .and(notes.gone_since(&self.notes));
        if here == Reachability::Safe {
            return here;
        }
        // A new path need not keep what the old one relied on.
        let there = self
            .reconnections(model)
            .into_iter()
            .map(|(origins, is_sure)| {
                let (verdict, notes, _) = self.follow(model, &origins, Dependencies::default());
                match verdict.and(notes.added_since(&self.notes)) {
                    Reachability::Safe if !is_sure => Reachability::Maybe(
                        "the router may not answer where we will reconnect".into(),
                    ),
                    verdict => verdict,
                }
            });
        there.fold(here, |best, other| {
            if other.severity() < best.severity() {
                other
            } else {
                best
            }
        })
    }

    /// Takes in a step that [`Impact::Direct`] the way in.
    pub fn advance(&mut self, model: &Model) {
        let mut trail = std::mem::take(&mut self.trail);
        let before = std::mem::take(&mut trail.connections);
        trail = self.follow(model, &self.origins, trail).2;
        for (origins, _) in self.reconnections(model) {
            trail = self.follow(model, &origins, trail).2;
        }
        if trail.connections.is_empty() {
            trail.connections = before;
        }
        self.trail = trail;
    }

    fn follow(
        &self,
        model: &Model,
        origins: &[Origin],
        trail: Dependencies,
    ) -> (Reachability, Assumptions, Dependencies) {
        let (links, session) = (Links::new(model), &self.session);
        let mut tracer = Tracer::new(model, &links, &self.start);
        tracer.trail = trail;
        tracer
            .trail
            .addresses
            .extend(session.reconnect.and_then(|(host, _)| host));
        let verdicts: Vec<Reachability> = origins
            .iter()
            .map(|origin| {
                origin.judge(&mut tracer, session).and(self.account.judge(
                    model,
                    session,
                    origin.client,
                ))
            })
            .collect();
        if origins.is_empty() {
            let clients = origins::clients(model, session);
            let port = service_port(model, session);
            let unknown = [IPV4, IPV6]
                .into_iter()
                .filter(|_| clients.is_empty())
                .map(|family| (family, None));
            for (family, client) in unknown.chain(
                clients
                    .iter()
                    .map(|client| (Family::of(*client), Some(*client))),
            ) {
                tracer.vague_connection(family, client, port);
            }
        }
        tracer.note_ipsec();
        let Tracer {
            mut trail,
            mut notes,
            ..
        } = tracer;
        if origins.is_empty()
            || trail
                .links
                .iter()
                .any(|name| super::named(model, BRIDGES, name.as_bytes()).is_some())
        {
            trail.menus.insert(BRIDGES.into());
        }
        self.account.note(model, session, &mut trail, &mut notes);
        unmodelled::note(model, &trail, &mut notes);
        (
            Reachability::of_paths(verdicts).unwrap_or(Reachability::Safe),
            notes,
            trail,
        )
    }

    /// The origins that `--reconnect` stands for, and whether it surely means them.
    fn reconnections(&self, model: &Model) -> Vec<(Vec<Origin>, bool)> {
        let Some((host, port)) = self.session.reconnect else {
            return Vec::new();
        };
        let links = Links::new(model);
        let tracer = Tracer::new(model, &links, &self.start);
        let listening = service_port(model, &self.session);
        let mut found = Vec::new();
        let Some(first) = self.origins.first() else {
            return found;
        };
        // Behind NAT, the router cannot tell us what a new port or address is translated to.
        let (port, is_port_sure) = match port.filter(|port| *port != self.session.port) {
            Some(port) if self.session.port == first.port => (port, true),
            Some(port) => (listening, port == listening),
            None => (first.port, true),
        };
        let moved = |change: &dyn Fn(&Origin) -> Origin| -> Vec<Origin> {
            self.origins
                .iter()
                .map(|origin| Origin {
                    port,
                    ..change(origin)
                })
                .collect()
        };
        if host == self.session.host || host.is_none() {
            found.push((moved(&Origin::clone), is_port_sure));
        }
        let routes = tracer.routes(
            host.filter(|host| !host.is_loopback())
                .unwrap_or(first.client),
        );
        let is_direct = self.session.host == Some(first.local);
        let mut addresses: Vec<_> = routes
            .addresses
            .iter()
            .filter(|address| Some(address.own) == host || !is_direct)
            .collect();
        prefer(&mut addresses, |address| Some(address.own) == host);
        for address in addresses {
            let (local, is_sure) = (address.own, is_port_sure && Some(address.own) == host);
            if local.is_ipv4() == first.client.is_ipv4() {
                found.push((
                    moved(&|origin| Origin {
                        local,
                        ..origin.clone()
                    }),
                    is_sure,
                ));
            }
            // A client next to the router moves to the new network with it.
            let neighbour = address
                .network
                .hosts()
                .rev()
                .find(|neighbour| *neighbour != local);
            if let Some(client) = neighbour.filter(|_| is_sure && first.is_adjacent) {
                let plugs = links.plugs(address.interface);
                let replugged = |origin: &Origin| {
                    let is_same_port =
                        |plug: &&IngressPort| origin.plugs.iter().any(|old| old.port == plug.port);
                    let plugs = plugs.iter().filter(is_same_port).cloned().collect();
                    Origin {
                        client,
                        local,
                        plugs,
                        ..origin.clone()
                    }
                };
                found.push((moved(&replugged), true));
            }
        }
        found
    }
}

/// Keeps the plugs that fit what the router knows of its neighbour: a link, and where its MAC address was seen.
fn narrow(model: &Model, links: &Links, plugs: &mut Vec<IngressPort>, neighbour: IpAddr) {
    prefer(plugs, |plug| {
        links
            .by_id(plug.port)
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
    prefer(plugs, |plug| {
        links
            .climb(plug)
            .crossed
            .iter()
            .any(|crossed| ports.iter().any(|port| port.id == crossed.id))
    });
}

impl Origin {
    /// This origin with the guesses under which it gets in through `door`, if there are any.
    fn confirmed<'a>(mut self, tracer: &mut Tracer<'a>, door: &'a Row) -> Option<Self> {
        if self.plugs.is_empty()
            || tracer.delivery(self.client, self.local, door, self.needs_route)
                != Reachability::Safe
        {
            return None;
        }
        for is_unusual in [false, true] {
            let connection =
                tracer.connection(self.client, self.local, self.port, door, is_unusual);
            self.is_unusual = is_unusual;
            self.guesses = STATES.map(|state| {
                let gate = InputFirewall::new(
                    tracer.model,
                    tracer.links,
                    &connection,
                    state,
                    &mut tracer.trail,
                );
                let outcomes = gate.outcomes(&Guesses::default()).into_iter();
                outcomes
                    .filter(|(_, verdict)| !matches!(verdict, Reachability::Lost(_)))
                    .map(|(guesses, _)| guesses)
                    .collect()
            });
            if self.guesses.iter().all(|guesses| !guesses.is_empty()) {
                self.plugs.retain(|plug| tracer.climb(plug).is_ok());
                return Some(self);
            }
        }
        None
    }

    fn judge(&self, tracer: &mut Tracer, session: &Session) -> Reachability {
        let ends: Vec<_> = self
            .plugs
            .iter()
            .map(|plug| tracer.links.climb(plug).end)
            .collect();
        let mut doors: Vec<&Row> = ends.iter().flatten().copied().collect();
        doors.sort_by_key(|door| door.id);
        doors.dedup_by_key(|door| door.id);
        let mut verdicts: Vec<Reachability> = doors
            .into_iter()
            .map(|door| self.judge_at(tracer, session, door))
            .collect();
        // Only now does the trail know the client, by which a tunnel's peer is found.
        verdicts.extend(
            self.plugs
                .iter()
                .filter_map(|plug| tracer.climb(plug).err())
                .map(Reachability::Lost),
        );
        let nowhere = || Reachability::Lost(format!("no port leads to {}", self.local));
        Reachability::of_paths(verdicts).unwrap_or_else(nowhere)
    }

    fn judge_at<'a>(
        &self,
        tracer: &mut Tracer<'a>,
        session: &Session,
        door: &'a Row,
    ) -> Reachability {
        let (model, service) = (tracer.model, session.service.name());
        let connection =
            tracer.connection(self.client, self.local, self.port, door, self.is_unusual);
        tracer.note_detours(&connection);
        if session.port != self.port && session.host.is_none_or(|host| !host.is_loopback()) {
            // The router itself may be what translates the port that we dial.
            let dialled =
                tracer.connection(self.client, self.local, session.port, door, self.is_unusual);
            tracer.note_detours(&dialled);
        }
        let mut delivery = tracer.delivery(self.client, self.local, door, self.needs_route);
        let mut rules =
            enabled(model, ROUTING_RULES).filter(|rule| !rule.fields.is_true("default"));
        tracer.trail.uses_policy_routing |= !self.needs_route
            || rules.any(|rule| unmodelled::is_our_routing_rule(&tracer.trail, &rule.fields));
        if tracer.trail.uses_policy_routing
            && tracer
                .routes(self.local)
                .holding(self.local)
                .next()
                .is_some()
        {
            delivery = delivery.softened();
        }
        let firewall = STATES.iter().zip(&self.guesses).map(|(state, guesses)| {
            let gate =
                InputFirewall::new(model, tracer.links, &connection, *state, &mut tracer.trail);
            let outcomes = guesses.iter().flat_map(|known| gate.outcomes(known));
            outcomes
                .map(|(_, verdict)| verdict)
                .reduce(Reachability::either)
                .unwrap_or(Reachability::Safe)
        });
        let firewall = firewall.fold(Reachability::Safe, Reachability::and);
        let mut listener = login::silence(model, service, self.port)
            .map_or(Reachability::Safe, Reachability::Lost);
        if tracer.trail.is_translated
            && login::service(model, service).is_some_and(|row| row.fields.is_enabled())
        {
            listener = listener.softened();
        }
        let refusal = login::refusal(model, service, self.client)
            .map_or(Reachability::Safe, Reachability::Lost);
        delivery.and(firewall).and(listener).and(refusal)
    }
}
