//! Live state that follows the configuration and the world `outside`: links, leases, sessions, and their log lines.
//!
//! A write only marks it as stale. It is worked out afresh, or *settled*, when someone looks.

use std::time::Duration;

use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;

use super::Device;
use super::live_state::{Age, Session};
use super::outside::Part;
use crate::base::text::Text;
use crate::catalog::{self, INTERFACES};
use crate::error::{Code, Error, Result};
use crate::model::{Fields, Id, Row};
use crate::yaml::Node;

/// The ids of the rows that are made here. No counter reaches them.
const MADE: std::ops::Range<u64> = 0x7_1000..0x8_0000;

const PPPOE_CLIENTS: &str = "/interface/pppoe-client";
const RULE_TABLES: [&str; 4] = [
    "/ip/firewall/filter",
    "/ip/firewall/mangle",
    "/ip/firewall/nat",
    "/ip/firewall/raw",
];
/// How many interfaces can be stacked on each other.
const DEEPEST: usize = 6;

/// The sessions of one settling.
pub(super) type Round = IndexMap<String, Session>;

impl Session {
    pub(super) fn new(topics: &'static str, came: String, went: String) -> Self {
        Self {
            topics,
            came,
            went,
            due: Duration::ZERO,
            is_up: false,
        }
    }
}

impl Device {
    pub(super) fn mark_stale(&mut self) {
        self.live.stale_since = Some(self.clock.uptime);
    }

    /// Changes the world outside: once for a mapping, and in turn for a list of them.
    pub(super) fn change_outside(&mut self, node: &Node) -> Result<()> {
        self.settle();
        if self.live.age == Age::Installing {
            self.live.age = Age::Replaying;
        }
        for event in node.one_or_many() {
            let mut outside = self.live.outside.clone();
            let ago = outside.update(event)?;
            let mut ports = outside.unplugged.iter();
            if let Some(name) = ports.find(|name| self.port(name.as_bytes()).is_none()) {
                let message = format!("the lab has no port `{}`", Text::from(name.as_str()));
                let remedy = "Name one such as `ether1`.";
                return Err(Error::new(Code::InvalidValue, message, remedy).at(&event.place));
            }
            self.live.outside = outside;
            let booted = self.clock.booted;
            self.clock.booted = booted.checked_sub(ago).unwrap_or(booted);
            self.mark_stale();
            self.settle();
            self.clock.booted = booted;
        }
        self.has_unsaved_changes = true;
        Ok(())
    }

    pub(super) fn settle(&mut self) {
        let live = &self.live;
        let is_timed = !live.outside.neighbours.is_empty() || !live.outside.delay.is_zero();
        if live.stale_since.is_none() && !is_timed {
            return;
        }
        let mut round = Round::new();
        self.live.shown.clear();
        self.settle_links(&mut round);
        self.settle_lease(&mut round);
        self.rank_default_routes("/ip/route", "0.0.0.0/0");
        self.rank_default_routes("/ipv6/route", "::/0");
        self.settle_neighbours(&mut round);
        self.mark_invalid_rows();
        self.log_changes(round);
        self.live.stale_since = None;
    }

    /// Notes that a session has what it needs. Once `delay` has passed it is up, and this says for how long.
    pub(super) fn attempt_session(
        &self,
        round: &mut Round,
        key: String,
        mut session: Session,
        delay: Duration,
    ) -> Option<Duration> {
        let now = self.clock.uptime;
        session.due = match self.live.sessions.get(&key) {
            Some(known) => known.due,
            None if self.live.age != Age::Running => now,
            None => self.live.stale_since.unwrap_or(now).saturating_add(delay),
        };
        let uptime = now.checked_sub(session.due);
        session.is_up = uptime.is_some();
        round.insert(key, session);
        uptime
    }

    fn log_changes(&mut self, round: Round) {
        let before = std::mem::replace(&mut self.live.sessions, round);
        if self.live.age == Age::Installing {
            return;
        }
        let is_up = |round: &Round, key: &str| round.get(key).is_some_and(|it| it.is_up);
        let mut lines = Vec::new();
        for (key, session) in &before {
            if session.is_up && !is_up(&self.live.sessions, key) {
                lines.push((session.topics, session.went.clone()));
            }
        }
        for (key, session) in &self.live.sessions {
            if session.is_up && !is_up(&before, key) {
                lines.push((session.topics, session.came.clone()));
            }
        }
        for (topics, message) in lines {
            self.log_under(topics, message.into());
        }
    }

    /// Makes `wanted` the rows that live state gives the menu at `path`. Each has a number that stays its own.
    pub(super) fn keep_rows(&mut self, path: &str, wanted: Vec<(u64, Fields)>) {
        let id_of = |number: u64| Id(MADE.start + number % (MADE.end - MADE.start));
        let mut wanted: IndexMap<Id, Fields> = wanted
            .into_iter()
            .map(|(number, fields)| (id_of(number), fields))
            .collect();
        let mut changed = Vec::new();
        for row in self.rows(path).filter(|row| MADE.contains(&row.id.0)) {
            // A lease that someone has made static is no longer ours to take away.
            let is_ours = row.fields.is_true("dynamic") || catalog::is_status(path);
            if !is_ours || wanted.get(&row.id) == Some(&row.fields) {
                wanted.shift_remove(&row.id);
            } else if !wanted.contains_key(&row.id) {
                changed.push((row.id, None));
            }
        }
        changed.extend(wanted.into_iter().map(|(id, fields)| (id, Some(fields))));
        for (id, fields) in changed {
            match fields {
                Some(fields) => self.put(path, id, fields),
                None => self.delete(path, id),
            }
            if path == "/ip/address" {
                self.connect("/ip", id);
            }
            if matches!(path, "/ip/address" | "/ip/route") {
                self.forget_all_verdicts();
            }
        }
    }

    pub(super) fn is_running(&self, name: &Text) -> bool {
        let row = self
            .model
            .table(INTERFACES)
            .and_then(|table| table.named(name.as_bytes()));
        row.is_some_and(|row| row.fields.is_enabled()) && !self.live.down.contains(name)
    }

    /// The name of the port that the provider is behind.
    pub(super) fn uplink(&self) -> Option<&Text> {
        let port = self.port(self.options.ports.first()?.as_bytes())?;
        port.fields.get("name")
    }

    /// Whether `interface` is the first port, its bridge, or a VLAN on one of those.
    pub(super) fn faces_provider(&self, interface: &Text) -> bool {
        let Some(uplink) = self.uplink().filter(|uplink| self.is_running(uplink)) else {
            return false;
        };
        let vlans = self.model.table("/interface/vlan");
        let vlan = vlans.and_then(|table| table.named(interface.as_bytes()));
        let carrier = vlan
            .and_then(|vlan| vlan.fields.get("interface"))
            .unwrap_or(interface);
        self.is_running(interface)
            && (carrier == uplink || self.masters().get(uplink.as_bytes()) == Some(&carrier))
    }

    fn settle_links(&mut self, round: &mut Round) {
        let mut down: HashSet<Text> = HashSet::default();
        for row in self
            .rows(INTERFACES)
            .chain(self.rows("/interface/ethernet"))
        {
            if !row.fields.is_enabled() || matches!(row.fields.str("running"), "false" | "no") {
                down.extend(row.fields.get("name").cloned());
            }
        }
        for name in &self.live.outside.unplugged {
            let port = self.port(name.as_bytes());
            down.extend(port.and_then(|port| port.fields.get("name")).cloned());
        }
        self.take_down_what_rests_on(&mut down);
        self.live.down = down;
        self.settle_ports(round);
        self.settle_pppoe(round);
    }

    /// A VLAN needs its parent, and a bond one of its slaves.
    fn take_down_what_rests_on(&self, down: &mut HashSet<Text>) {
        for _ in 0..DEEPEST {
            let known = down.len();
            for (path, below) in [
                ("/interface/vlan", "interface"),
                ("/interface/bonding", "slaves"),
            ] {
                for row in self.rows(path) {
                    let mut carriers = row.fields.get(below).into_iter().flat_map(Text::items);
                    if carriers.all(|name| down.contains(name)) {
                        down.extend(row.fields.get("name").cloned());
                    }
                }
            }
            if down.len() == known {
                break;
            }
        }
    }

    fn settle_ports(&mut self, round: &mut Round) {
        let ports: Vec<_> = self.rows("/interface/ethernet").cloned().collect();
        for port in ports {
            let name = port.fields.get("name").cloned().unwrap_or_default();
            let key = format!("link {}", port.id);
            if self.is_running(&name) {
                let came = format!("{name} link up (speed 1G, full duplex)");
                let link = Session::new("interface,info", came, format!("{name} link down"));
                self.attempt_session(round, key, link, Duration::ZERO);
            } else if self.live.sessions.contains_key(&key) && self.live.age != Age::Installing {
                let now = self.clock_text();
                let losses = self.live.link_losses.entry(port.id).or_default();
                *losses = (losses.0 + 1, now);
            }
            if let Some((times, last)) = self.live.link_losses.get(&port.id).cloned() {
                let shown = [
                    ("link-downs", times.to_string().into()),
                    ("last-link-down-time", last),
                ];
                self.live.show(INTERFACES, port.id, shown);
            }
        }
    }

    fn settle_pppoe(&mut self, round: &mut Round) {
        let clients: Vec<_> = self.rows(PPPOE_CLIENTS).cloned().collect();
        let (mut addresses, mut routes) = (Vec::new(), Vec::new());
        for (number, client) in clients.iter().enumerate() {
            let name = client.fields.get("name").cloned().unwrap_or_default();
            let came = format!("{name}: connected");
            let session = Session::new("pppoe,ppp,info", came, format!("{name}: disconnected"));
            let (key, delay) = (format!("pppoe {}", client.id), self.live.outside.delay);
            if !self.may_dial(client) || self.attempt_session(round, key, session, delay).is_none()
            {
                self.live.down.insert(name);
                continue;
            }
            let own = format!("10.0.3.{}/32", 15 + number % 200);
            let mut address = Fields::from([
                ("address", own.as_str()),
                ("network", "10.0.3.2"),
                ("dynamic", "true"),
            ]);
            address.set("interface", name.clone());
            addresses.push((client.id.0, address));
            if client.fields.is_true("add-default-route") {
                routes.push((client.id.0, default_route(name, "vpn", &client.fields)));
            }
        }
        self.keep_rows("/ip/address", addresses);
        self.keep_rows("/ip/route", routes);
    }

    fn may_dial(&self, client: &Row) -> bool {
        let outside = &self.live.outside;
        let password = outside.pppoe_password.as_deref();
        let carrier = client.fields.get("interface");
        outside.has(Part::Pppoe)
            && password.is_none_or(|password| password == client.fields.str("password"))
            && client
                .fields
                .get("name")
                .is_some_and(|name| self.is_running(name))
            && carrier.is_some_and(|carrier| self.faces_provider(carrier))
    }

    /// Of the default routes of one table that can be used, only those with the least distance are active.
    fn rank_default_routes(&mut self, path: &'static str, everywhere: &str) {
        let mut routes = self.usable_routes(path, |destination| destination == everywhere);
        let mut best: HashMap<String, u64> = HashMap::default();
        routes.sort_by_cached_key(|route| route.distance);
        for route in routes {
            let is_unchecked = self
                .get(path, route.id)
                .is_some_and(|row| matches!(row.fields.str("check-gateway"), "" | "none"));
            if !is_unchecked && !self.gateway_answers(&route) {
                self.live
                    .show(path, route.id, [("active", "false"), ("inactive", "true")]);
            } else if *best.entry(route.table).or_insert(route.distance) < route.distance {
                self.live.show(path, route.id, [("active", "false")]);
            }
        }
    }

    /// A rule cannot match a port of a bridge, an address needs its interface, and a DHCP server an address.
    fn mark_invalid_rows(&mut self) {
        let masters = self.masters();
        let enabled = |path| self.rows(path).filter(|row| row.fields.is_enabled());
        let mut invalid = Vec::new();
        let mut addressed = HashSet::default();
        for row in enabled("/ip/address") {
            let Some(name) = row.fields.get("interface") else {
                continue;
            };
            addressed.insert(name);
            if self
                .port(name.as_bytes())
                .is_some_and(|it| !it.fields.is_enabled())
            {
                invalid.push(("/ip/address", row.id));
            }
        }
        for row in enabled("/ip/dhcp-server") {
            if row.fields.get("interface").is_some_and(|name| {
                masters.contains_key(name.as_bytes()) || !addressed.contains(name)
            }) {
                invalid.push(("/ip/dhcp-server", row.id));
            }
        }
        for path in RULE_TABLES {
            for row in enabled(path) {
                let names = ["in-interface", "out-interface"].map(|field| row.fields.str(field));
                if names
                    .iter()
                    .any(|name| masters.contains_key(name.trim_start_matches('!').as_bytes()))
                {
                    invalid.push((path, row.id));
                }
            }
        }
        drop((masters, addressed));
        for (path, id) in invalid {
            self.live.show(path, id, [("invalid", "true")]);
        }
    }
}

/// The route that a DHCP or PPPoE `client` adds. `origin` is the flag that says which.
pub(super) fn default_route(gateway: Text, origin: &str, client: &Fields) -> Fields {
    let mut route = Fields::from([("dst-address", "0.0.0.0/0")]);
    route.set("gateway", gateway);
    route.set("dynamic", "true");
    route.set(origin, "true");
    if let Some(distance) = client.get("default-route-distance") {
        route.set("distance", distance.clone());
    }
    route
}
