//! Puts a connection to the engine, and records what the answer rests on.

use std::collections::BTreeSet;
use std::net::IpAddr;

use foldhash::{HashMap, HashSet};

use super::assumptions::{Assumptions, describe_rule, settings_hash};
use super::connection::{Connection, End, InInterface, consults_address_lists, entrances};
use super::dependencies::Dependencies;
use crate::base::text::Text;
use crate::catalog;
use crate::flow::{Dial, Exchange, Hook, Premises, Router, Space, Step, TooLarge};
use crate::model::{Id, Model};
use crate::net::rows::{Key, enabled, key};
use crate::net::{
    self, Action, Family, Interface, Mark, Matcher, Nat, Net, Place, RuleTable, Test, number_of,
};

/// By list, the entries that are names to be resolved.
type HostNames = HashMap<Text, BTreeSet<Text>>;

/// By list and address, why the one may hold the other.
type Doubts = HashMap<(Text, Option<u128>), BTreeSet<Key>>;

/// What the dynamic rows stemmed from when they were read.
#[derive(Clone, Default)]
pub struct Start {
    /// Dynamic addresses that need no DHCP client.
    unleased: HashSet<Id>,
    /// The gateways that fail their check. `None` for a router whose flags are up to date.
    silent: Option<HashSet<Text>>,
    /// For IPv4, then IPv6. `None` for a router that neither resolves names nor fills lists by itself.
    host_names: Option<[HostNames; 2]>,
}

impl Start {
    pub fn new(model: &Model) -> Self {
        let mut unleased = HashSet::default();
        for family in Family::BOTH {
            let rows = enabled(model, family.address());
            unleased.extend(
                rows.filter(|row| net::lacks_lease(model, family, &row.fields))
                    .map(|row| row.id),
            );
        }
        let host_names = Family::BOTH.map(|family| net::host_names(model, family));
        Self {
            silent: Some(Net::silent_gateways(model, &unleased)),
            unleased,
            host_names: Some(host_names),
        }
    }

    /// One state of the router, where the dynamic rows are as they were at the start.
    pub fn net<'a>(&self, model: &'a Model) -> Net<'a> {
        let now = || Net::silent_gateways(model, &self.unleased);
        let silent = self.silent.clone().unwrap_or_else(now);
        Net::as_it_stands(model, &self.unleased, &silent)
    }
}

/// One look at one state of the router.
pub struct Inspection<'a> {
    pub net: &'a Net<'a>,
    space: &'a Space,
    start: &'a Start,
    /// The interfaces that have been noted.
    pub noted: HashSet<Id>,
    pub dependencies: Dependencies,
    pub assumptions: Assumptions,
}

impl<'a> Inspection<'a> {
    pub fn new(net: &'a Net<'a>, space: &'a Space, start: &'a Start) -> Self {
        space.renew();
        Self {
            net,
            space,
            start,
            noted: HashSet::default(),
            dependencies: Dependencies::default(),
            assumptions: Assumptions::default(),
        }
    }

    /// The layer-3 interface that frames from `place` reach and can be answered by, or what stops them.
    pub fn follow_frames(&mut self, place: &Place) -> Result<&'a Interface<'a>, String> {
        let net = self.net;
        let climb = net.links.climb(place);
        self.dependencies.vlans.extend(&climb.vlans);
        for interface in climb.crossed.iter().filter_map(|id| net.interface(*id)) {
            self.note_interface(interface);
        }
        net.reached_both_ways(&climb)
            .map_err(|stop| net.explain(stop, "our"))
    }

    /// What becomes of a new connection's packets, and of an open one's.
    ///
    /// A rule that the connection meets may put an end of it on a list, and so decide on its later packets.
    /// Then it is followed again with that list in doubt, until no more lists are.
    pub fn connect(
        &mut self,
        dial: &Dial<'a>,
        is_unusual: bool,
    ) -> Result<[Exchange<'a>; 2], TooLarge> {
        let mut doubts = self.unsettled_host_names(dial);
        loop {
            let premises = Premises {
                doubtful_lists: doubts
                    .iter()
                    .map(|(what, reasons)| (what.clone(), key(reasons)))
                    .collect(),
                is_unusual,
                vrf: self.net.vrf_of(dial.interface).cloned(),
            };
            let exchanges = Router::granting(self.net, self.space, premises).connect(dial)?;
            let known = doubts.clone();
            if self.start.host_names.is_some() {
                add_listings(&mut doubts, dial, &exchanges);
            }
            if doubts == known {
                self.note_connection(self.describe(dial, &exchanges, &doubts, is_unusual));
                self.note_chain_ends(&exchanges);
                return Ok(exchanges);
            }
        }
    }

    fn asks_about_lists(&self, family: Family) -> bool {
        let rules = RuleTable::ALL
            .iter()
            .flat_map(|table| self.net.rules(family, *table));
        consults_address_lists(rules.map(|rule| rule.fields()))
    }

    /// A new name may resolve to an end of the connection, and a dynamic row may go with a name that is removed.
    fn unsettled_host_names(&self, dial: &Dial) -> Doubts {
        let mut doubts = Doubts::default();
        let Some(resolved) = &self.start.host_names else {
            return doubts;
        };
        // The lists can be huge.
        if !self.asks_about_lists(dial.family) {
            return doubts;
        }
        let (lists, none) = (self.net.address_lists(dial.family), BTreeSet::new());
        for (name, list) in lists {
            let before = resolved[dial.family as usize].get(name).unwrap_or(&none);
            for address in [dial.client, dial.local]
                .into_iter()
                .flatten()
                .map(number_of)
            {
                let is_settled = if list.learned.contains(address) {
                    before.is_subset(&list.host_names)
                } else {
                    list.host_names.is_subset(before)
                };
                if !is_settled {
                    doubts
                        .entry((name.clone(), Some(address)))
                        .or_default()
                        .insert(key("host names"));
                }
            }
        }
        doubts
    }

    fn describe(
        &self,
        dial: &Dial,
        exchanges: &[Exchange; 2],
        doubts: &Doubts,
        is_unusual: bool,
    ) -> Connection {
        let lists = self
            .asks_about_lists(dial.family)
            .then(|| self.net.address_lists(dial.family));
        let end = |address: Option<IpAddr>, port| {
            let number = address.map(number_of);
            let doubtful = doubts.keys().filter(|(_, about)| *about == number);
            let doubtful_lists: HashSet<Text> = doubtful.map(|(list, _)| list.clone()).collect();
            let lists = lists.zip(number).map(|(lists, number)| {
                let holding = lists.iter().filter(|(name, list)| {
                    list.fixed.contains(number)
                        || (list.learned.contains(number) && !doubtful_lists.contains(*name))
                });
                holding.map(|(name, _)| name.clone()).collect()
            });
            End {
                address,
                port,
                lists,
                doubtful_lists,
            }
        };
        let is_diverted = exchanges.iter().any(|exchange| {
            let mut actions = exchange
                .inward
                .steps
                .iter()
                .map(|step| Action::of(&step.rule.row.fields));
            actions.any(|action| matches!(action, Action::Translate(_)))
                || exchange
                    .hops
                    .iter()
                    .any(|(hop, _)| hop.interface != dial.interface.id)
        });
        Connection {
            family: dial.family,
            client: end(dial.client, None),
            router: end(dial.local, dial.port),
            protocol: dial.protocol,
            in_interface: Some(InInterface::new(
                dial.interface,
                self.net.vrf_of(dial.interface),
            )),
            is_unusual,
            is_diverted: is_diverted && !dial.is_direct,
        }
    }

    /// Notes a connection, the chains that it may enter, and what their rules may ask about it.
    pub fn note_connection(&mut self, connection: Connection) {
        let ends = connection
            .client
            .address
            .into_iter()
            .chain(connection.router.address);
        self.dependencies.addresses.extend(ends);
        if self.dependencies.connections.contains(&connection) {
            return;
        }
        for table in RuleTable::ALL {
            for is_reply in [false, true] {
                self.note_chains(&connection, table, is_reply);
            }
        }
        self.dependencies.connections.push(connection);
    }

    fn note_chains(&mut self, connection: &Connection, table: RuleTable, is_reply: bool) {
        let (net, path) = (self.net, table.menu(connection.family));
        let mut pending: Vec<&[u8]> = entrances(path, is_reply)
            .iter()
            .map(|chain| chain.as_bytes())
            .collect();
        let mut entered = HashSet::default();
        while let Some(chain) = pending.pop() {
            if !entered.insert(chain) {
                continue;
            }
            self.dependencies
                .chains
                .insert((path.into(), chain.into(), is_reply));
            for rule in net.chain(connection.family, table, chain) {
                let others = rule
                    .matchers()
                    .iter()
                    .filter(|matcher| !matches!(matcher.test, Test::AddressList(..)));
                if !connection.may_match(others, is_reply) {
                    continue;
                }
                for matcher in rule.matchers() {
                    self.note_asked(matcher);
                }
                if let Action::Jump(target) = rule.action {
                    pending.push(target);
                }
            }
        }
    }

    fn note_asked(&mut self, matcher: &Matcher) {
        match &matcher.test {
            Test::AddressList(_, list) => {
                self.dependencies.address_lists.insert(list.clone());
            }
            Test::Mark(_, mark) => {
                self.dependencies.marks.insert(mark.clone());
            }
            // RouterOS passes over a rule that names a slave, so it matters whether this one is.
            Test::Interface(_, name) if matcher.is_negated => {
                if let Some(interface) = self.net.interface_named(name.as_bytes()) {
                    let stack = self.net.links.interfaces.stack(interface.id);
                    let aliases = stack.iter().take(2).flat_map(|it| it.aliases());
                    self.dependencies.links.extend(aliases.cloned());
                }
            }
            _ => {}
        }
    }

    fn note_chain_ends(&mut self, exchanges: &[Exchange; 2]) {
        let journeys = exchanges
            .iter()
            .flat_map(|exchange| [&exchange.inward, &exchange.back]);
        for end in journeys.flat_map(|journey| &journey.chain_ends) {
            let ends = self
                .dependencies
                .chain_ends
                .entry((end.menu, end.chain.clone()));
            ends.or_default().insert(end.rule);
        }
    }

    /// Notes the rules that may drop, translate or reroute a connection that was taken straight in, other than
    /// those of raw and filter on its way in.
    pub fn note_detours(&mut self, family: Family, exchanges: &[Exchange; 2]) {
        for (state, exchange) in exchanges.iter().enumerate() {
            for path in [family.nat(), family.mangle()] {
                self.note_rules(path, exchange, (state, false), "may divert our connection");
            }
            self.note_rules(
                family.mangle(),
                exchange,
                (state, true),
                "may divert our connection",
            );
            for path in [family.raw(), family.filter()] {
                self.note_rules(path, exchange, (state, true), "may drop the replies to us");
            }
        }
    }

    /// Notes the rules of `path` that may harm one leg of an exchange, and those before them that may spare it.
    /// `leg` is the exchange's position, and whether it is about the replies.
    pub fn note_rules(
        &mut self,
        path: &str,
        exchange: &Exchange,
        leg: (usize, bool),
        harm: &'static str,
    ) {
        let journey = if leg.1 {
            &exchange.back
        } else {
            &exchange.inward
        };
        let steps: Vec<&Step> = journey
            .steps
            .iter()
            .filter(|step| step.rule.menu == path)
            .collect();
        let last_threat = steps.iter().rposition(|step| {
            let action = Action::of(&step.rule.row.fields);
            matches!(
                action,
                Action::Drop
                    | Action::Translate(_)
                    | Action::Mark(Mark::Routing, _)
                    | Action::Unknown
            )
        });
        let Some((last_threat, menu)) = last_threat.zip(catalog::menu(path)) else {
            return;
        };
        for step in &steps[..=last_threat] {
            let rule = &step.rule.row.fields;
            let is_sure = step.packets == exchange.packets;
            let (identity, subject) = (
                (settings_hash(menu, rule, &[]), is_sure, leg),
                describe_rule(&step.rule),
            );
            match Action::of(rule) {
                Action::Translate(kind) if step.hook == Hook::Input && kind != Nat::Netmap => {
                    self.assumptions.fixture(
                        identity,
                        subject,
                        "may change the address that the router sees us at",
                    );
                }
                Action::Translate(_) => {
                    self.dependencies.is_translated = true;
                    self.assumptions.fixture(identity, subject, harm);
                }
                Action::Mark(Mark::Routing, _) | Action::Unknown => {
                    self.dependencies.uses_policy_routing = true;
                    self.assumptions.fixture(identity, subject, harm);
                }
                Action::Drop => self.assumptions.risk(identity, subject, harm),
                Action::Accept | Action::Return | Action::Jump(_) => {
                    self.assumptions.need(identity, subject)
                }
                _ => {}
            }
        }
    }
}

/// Adds the lists that the rules which a connection met may put its ends on.
fn add_listings(doubts: &mut Doubts, dial: &Dial, exchanges: &[Exchange; 2]) {
    for exchange in exchanges {
        for (journey, is_reply) in [(&exchange.inward, false), (&exchange.back, true)] {
            for rule in journey.steps.iter().map(|step| &step.rule) {
                if let Action::AddToList(end, list) = Action::of(&rule.row.fields)
                    && let Some(menu) = catalog::menu(rule.menu)
                {
                    // The source of a reply is the router.
                    let is_client = (end == net::End::Src) != is_reply;
                    let address = if is_client { dial.client } else { dial.local };
                    let reasons = doubts
                        .entry((list.into(), address.map(number_of)))
                        .or_default();
                    reasons.insert(settings_hash(menu, &rule.row.fields, &[]));
                }
            }
        }
    }
}
