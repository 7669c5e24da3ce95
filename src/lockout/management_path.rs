//! The way in as a whole: found once, and judged again after each step that comes near it.

use super::assumptions::Assumptions;
use super::connection::Connection;
use super::dependencies::Dependencies;
use super::impact::Touch;
use super::inspection::{Inspection, Start};
use super::login::Account;
use super::origins::{self, Origin, prefer, service_port};
use super::reads::unsearched_routes;
use super::{Impact, Reachability, Session, unmodelled, whereabouts};
use crate::catalog::Menu;
use crate::flow::Space;
use crate::model::{Fields, Model, Prepared};
use crate::net::menu::{BRIDGES, IPSEC_POLICIES};
use crate::net::rows::named;
use crate::net::{Family, Net, Place};

/// After this many judged steps, a rule that provably changes nothing for us is guarded without being judged.
/// Each judgement goes through the whole chain, so thousands of them would take quadratic time.
const MOST_NEEDLESS_JUDGEMENTS: usize = 16;

/// What following the origins through one state of the router gives.
struct Trace {
    verdict: Reachability,
    assumptions: Assumptions,
    dependencies: Dependencies,
}

/// The size of a route table that the way in needs, and that was too large to be read.
fn too_many_routes(model: &Model) -> Option<usize> {
    unsearched_routes(model, Family::V4.route()).or(unsearched_routes(model, Family::V6.route()))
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
    /// The premises of the origins are sets of this space.
    space: Space,
    /// How many steps have been taken in, and whether our packets got through after the last.
    judged: usize,
    is_in: bool,
    origins: Vec<Origin>,
    /// As before any step.
    assumptions: Assumptions,
    /// Of every state so far, so that a step which mends a broken path is judged too.
    dependencies: Dependencies,
}

impl ManagementPath {
    /// Works out how we got in. `model` is the router before any step.
    pub fn find(model: &Model, session: &Session) -> Self {
        let (start, space) = (Start::new(model), Space::new(&[]));
        let net = start.net(model);
        let account = Account::new(model, session);
        let mut origins = origins::explore(&mut Inspection::new(&net, &space, &start), session);
        origins.retain(|origin| account.judge(model, session, origin.client) == Reachability::Safe);
        // Without the routes, a connected network may look like the way back when a learned route is.
        if too_many_routes(model).is_some() {
            origins.clear();
        }
        let mut path = Self {
            session: session.clone(),
            account,
            start,
            space,
            judged: 0,
            is_in: true,
            origins,
            assumptions: Assumptions::default(),
            dependencies: Dependencies::default(),
        };
        let trace = path.follow(&net, &path.origins, Dependencies::default());
        path.assumptions = trace.assumptions;
        path.dependencies = trace.dependencies;
        path
    }

    /// Whether the ARP and bridge host tables could tell more.
    pub fn is_port_uncertain(&self) -> bool {
        self.origins.iter().any(|origin| origin.ingresses.len() > 1)
    }

    /// How close a step comes. `model` is the router before it; a move has `old == new`.
    pub fn impact(
        &self,
        model: &Model,
        menu: &Menu,
        old: Option<&Fields>,
        new: Option<&Fields>,
    ) -> Impact {
        self.touch(model, menu, old, new).impact()
    }

    /// The same for a write whose place in its chain is known.
    pub fn impact_of(&self, model: &Model, menu: &Menu, write: &Prepared) -> Impact {
        let [old, new] = [&write.old, &write.new].map(|row| row.as_ref().map(|row| &row.fields));
        let touch = self.touch(model, menu, old, new);
        match touch.impact() {
            Impact::Direct
                if self.judged >= MOST_NEEDLESS_JUDGEMENTS
                    && touch.changes_nothing(write, self.is_in) =>
            {
                Impact::Unmodelled
            }
            impact => impact,
        }
    }

    fn touch<'t>(
        &'t self,
        model: &'t Model,
        menu: &'t Menu,
        old: Option<&'t Fields>,
        new: Option<&'t Fields>,
    ) -> Touch<'t> {
        Touch {
            model,
            menu,
            old,
            new,
            dependencies: &self.dependencies,
            is_blind: self.origins.is_empty(),
        }
    }

    /// Whether we could still work with the router in this state.
    pub fn judge(&self, model: &Model) -> Reachability {
        if let Some(routes) = too_many_routes(model) {
            return Reachability::Maybe(format!(
                "its {routes} routes are too many to search for the way back to us"
            ));
        }
        if self.origins.is_empty() {
            return Reachability::Maybe(match whereabouts::clients(model, &self.session).first() {
                Some(client) => format!(
                    "the router's tables do not explain how our connection from {client} gets in"
                ),
                None => "the router does not show which address we connect from".into(),
            });
        }
        let net = self.start.net(model);
        let trace = self.follow(&net, &self.origins, Dependencies::default());
        let mut best = trace
            .verdict
            .and(trace.assumptions.added_since(&self.assumptions))
            .and(trace.assumptions.gone_since(&self.assumptions));
        if best == Reachability::Safe {
            return best;
        }
        for (origins, is_sure) in self.reconnections(&net) {
            // A new path need not keep what the old one relied on, so only new risks count.
            let trace = self.follow(&net, &origins, Dependencies::default());
            let mut verdict = trace
                .verdict
                .and(trace.assumptions.added_since(&self.assumptions));
            if verdict == Reachability::Safe && !is_sure {
                verdict =
                    Reachability::Maybe("the router may not answer where we will reconnect".into());
            }
            if verdict.severity() < best.severity() {
                best = verdict;
            }
        }
        best
    }

    /// Takes in the router after a step with an [`Impact::Direct`], since the connection may now consult other things.
    pub fn advance(&mut self, model: &Model) {
        let mut dependencies = std::mem::take(&mut self.dependencies);
        let before = std::mem::take(&mut dependencies.connections);
        dependencies.chain_ends.clear();
        let net = self.start.net(model);
        let trace = self.follow(&net, &self.origins, dependencies);
        self.judged += 1;
        self.is_in = trace.verdict == Reachability::Safe
            && trace.assumptions.added_since(&self.assumptions) == Reachability::Safe;
        dependencies = trace.dependencies;
        for (origins, _) in self.reconnections(&net) {
            dependencies = self.follow(&net, &origins, dependencies).dependencies;
        }
        if dependencies.connections.is_empty() {
            dependencies.connections = before;
        }
        self.dependencies = dependencies;
    }

    /// Follows each of `origins` through `net`, and adds what that consults to `dependencies`.
    fn follow(&self, net: &Net, origins: &[Origin], dependencies: Dependencies) -> Trace {
        let (session, model) = (&self.session, net.model);
        let mut inspection = Inspection::new(net, &self.space, &self.start);
        inspection.dependencies = dependencies;
        if let Some((Some(host), _)) = session.reconnect {
            inspection.dependencies.addresses.insert(host);
        }
        let mut verdicts = Vec::new();
        for origin in origins {
            let path = origin.judge(&mut inspection, session);
            verdicts.push(path.and(self.account.judge(model, session, origin.client)));
        }
        if origins.is_empty() {
            self.follow_blindly(&mut inspection);
        }
        inspection.note_ipsec();
        let Inspection {
            mut dependencies,
            mut assumptions,
            ..
        } = inspection;
        let crosses_bridge = dependencies
            .links
            .iter()
            .any(|name| named(model, BRIDGES, name.as_bytes()).is_some());
        if origins.is_empty() || crosses_bridge {
            dependencies.menus.insert(BRIDGES.into());
        }
        self.account
            .note(model, session, &mut dependencies, &mut assumptions);
        dependencies.follows_routing = !origins.is_empty()
            && origins.iter().all(Origin::is_followed_whole)
            && dependencies.tunnels.is_empty()
            && !dependencies.menus.contains(IPSEC_POLICIES);
        unmodelled::note(model, &dependencies, &mut assumptions);
        let verdict = Reachability::of_paths(verdicts).unwrap_or(Reachability::Safe);
        Trace {
            verdict,
            assumptions,
            dependencies,
        }
    }

    /// Without an origin nothing can be judged, but our port still tells which rules may be about us.
    fn follow_blindly(&self, inspection: &mut Inspection) {
        let clients = whereabouts::clients(inspection.net.model, &self.session);
        let port = service_port(inspection.net.model, &self.session);
        if clients.is_empty() {
            for family in Family::BOTH {
                inspection.note_connection(Connection::vague(family, None, port));
            }
        }
        for client in clients {
            inspection.note_connection(Connection::vague(Family::of(client), Some(client), port));
        }
    }

    /// The origins that `--reconnect` stands for, and whether it surely means them.
    fn reconnections(&self, net: &Net) -> Vec<(Vec<Origin>, bool)> {
        let Some((host, port)) = self.session.reconnect else {
            return Vec::new();
        };
        let listening = service_port(net.model, &self.session);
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
        let mut moved = self.origins.clone();
        for origin in &mut moved {
            origin.move_to(port);
        }
        if host == self.session.host || host.is_none() {
            found.push((moved.clone(), is_port_sure));
        }
        let family = Family::of(
            host.filter(|host| !host.is_loopback())
                .unwrap_or(first.client),
        );
        let is_direct = self.session.host == Some(first.local);
        let mut addresses: Vec<_> = net
            .configured_addresses(family)
            .iter()
            .filter(|address| Some(address.own) == host || !is_direct)
            .collect();
        prefer(&mut addresses, |address| Some(address.own) == host);
        for address in addresses {
            let local = address.own;
            let is_sure = is_port_sure && Some(local) == host;
            let mut readdressed = moved.clone();
            for origin in &mut readdressed {
                origin.local = local;
            }
            if local.is_ipv4() == first.client.is_ipv4() {
                found.push((readdressed.clone(), is_sure));
            }
            // A client next to the router moves to the new network with it, on the port where it is.
            if is_sure
                && first.is_adjacent
                && let Some(client) = address.network.hosts().rev().find(|host| *host != local)
            {
                let ingresses = net.links.places_of(address.interface);
                for origin in &mut readdressed {
                    let is_same_port =
                        |new: &&Place| origin.ingresses.iter().any(|old| old.port == new.port);
                    origin.ingresses = ingresses.iter().filter(is_same_port).cloned().collect();
                    origin.client = client;
                }
                found.push((readdressed, true));
            }
        }
        found
    }
}
