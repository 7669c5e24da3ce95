//! Who gets in: the packet path from the client, logins and policies.

use std::collections::BTreeSet;
use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;

use super::Device;
use super::derived::{LEASED_ADDRESS, UPSTREAM};
use crate::base::text::Text;
use crate::catalog::{INTERFACES, Version, scalar};
use crate::lab::command::Trap;
use crate::lab::{Lockout, Preset, Service};
use crate::lockout::{Arrival, PacketState, Reach, can_matter};
use crate::model::{Fields, Id, Row};

/// From this release on, `/ip/service` also lists each open connection.
pub(super) const CONNECTION_ROWS: Version = Version::new(7, 19);

pub(super) const SERVICES: &str = "/ip/service";
pub(super) const ACTIVE_USERS: &str = "/user/active";

/// The client's row in `/ip/arp` and in `/interface/bridge/host`.
const NEIGHBOUR: Id = Id(0x7_0000);
const CLIENT_MAC: &str = "02:00:5E:00:53:01";

/// On whose authority a command runs.
#[derive(Clone)]
pub(in crate::lab) struct Session {
    pub user: Text,
    /// `None` allows everything.
    policy: Option<Text>,
}

impl Session {
    /// Someone at the console.
    pub fn owner() -> Self {
        Self {
            user: "admin".into(),
            policy: None,
        }
    }

    pub fn with_policy(user: impl Into<Text>, policy: Text) -> Self {
        Self {
            user: user.into(),
            policy: Some(policy),
        }
    }

    pub fn need(&self, wanted: &str) -> Result<(), Trap> {
        let is_granted = self
            .policy
            .as_ref()
            .is_none_or(|policy| policy.items().any(|word| word == wanted.as_bytes()));
        if is_granted {
            Ok(())
        } else {
            Err(Trap::forbidden())
        }
    }
}

/// One place from which a client reaches the router.
#[derive(Clone)]
pub(super) struct Way {
    arrival: Arrival,
    /// The cable stays in the port when the port is renamed.
    port: Option<Id>,
    /// The router's port that the client dials for each service, by `Service as usize`.
    dialled: [u16; 4],
    /// By service, and then by whether the connection is new.
    verdicts: [[Option<Reach>; 2]; 4],
    /// The addresses that the verdicts rest on: both ends, and every gateway.
    watched: BTreeSet<IpAddr>,
}

/// A listening socket: a service, as reached by one of the ways.
#[derive(Clone, Copy)]
pub(in crate::lab) struct Link {
    pub service: Service,
    pub way: usize,
}

impl Device {
    pub(super) fn usual_arrival(&self) -> Arrival {
        let (client, local, port) = match self.options.preset {
            Preset::Blank => (UPSTREAM, LEASED_ADDRESS, self.options.ports.first()),
            Preset::Factory => (
                [192, 168, 88, 254],
                [192, 168, 88, 1],
                self.options.ports.get(1),
            ),
        };
        Arrival {
            client: client.into(),
            local: local.into(),
            port: port.map_or("", String::as_str).into(),
            vlan: None,
        }
    }

    /// An interface by its name, or else by its factory name.
    pub(super) fn port(&self, name: &[u8]) -> Option<&Arc<Row>> {
        let by_factory_name = || {
            self.rows(INTERFACES).find(|row| {
                row.fields
                    .get("default-name")
                    .is_some_and(|has| has.as_bytes() == name)
            })
        };
        self.model
            .table(INTERFACES)?
            .named(name)
            .or_else(by_factory_name)
    }

    fn way(&self, arrival: Arrival) -> Way {
        let port = self.port(arrival.port.as_bytes()).map(|row| row.id);
        let dialled = Service::ALL.map(|service| self.port_of(service));
        Way {
            arrival,
            port,
            dialled,
            verdicts: Default::default(),
            watched: BTreeSet::new(),
        }
    }

    /// Moves the usual client. It dials the ports that the services have now.
    pub fn plug(&mut self, arrival: Arrival) {
        let way = self.way(arrival);
        self.ways.splice(..self.ways.len().min(1), [way]);
    }

    /// A further way in, on which the client dials `port`.
    pub fn add_way(&mut self, arrival: Arrival, service: Service, port: u16) -> Link {
        let mut way = self.way(arrival);
        way.dialled[service as usize] = port;
        self.ways.push(way);
        Link {
            service,
            way: self.ways.len() - 1,
        }
    }

    pub fn arrival(&self, way: usize) -> Arrival {
        let Way { arrival, port, .. } = &self.ways[way];
        let name = port.and_then(|id| self.get(INTERFACES, id)?.fields.get("name"));
        Arrival {
            port: name.unwrap_or(&arrival.port).clone(),
            ..arrival.clone()
        }
    }

    fn port_of(&self, service: Service) -> u16 {
        let row = self
            .model
            .table(SERVICES)
            .and_then(|table| table.named(service.name().as_bytes()));
        row.and_then(|row| row.fields.str("port").parse().ok())
            .unwrap_or_default()
    }

    /// What becomes of the client's packets.
    pub fn reach(&mut self, Link { service, way }: Link, is_new: bool) -> Reach {
        if let Some(verdict) = self.ways[way].verdicts[service as usize][usize::from(is_new)] {
            return verdict;
        }
        let (arrival, state) = (
            self.arrival(way),
            if is_new {
                PacketState::New
            } else {
                PacketState::Established
            },
        );
        let verdict = arrival.reaches_port(
            &self.model,
            service.name(),
            self.ways[way].dialled[service as usize],
            state,
        );
        let routes = self.rows("/ip/route").chain(self.rows("/ipv6/route"));
        let gateways = routes.filter_map(|row| {
            row.fields
                .str("gateway")
                .split(['%', '@'])
                .next()?
                .parse()
                .ok()
        });
        self.ways[way].watched = gateways.chain([arrival.client, arrival.local]).collect();
        self.ways[way].verdicts[service as usize][usize::from(is_new)] = Some(verdict);
        verdict
    }

    /// As [`Device::reach`], for a lab that may have been told to be lenient.
    pub fn admits(&mut self, link: Link, is_new: bool) -> Reach {
        let lockout = self.options.lockout;
        match lockout {
            Lockout::Never => Reach::Pass,
            Lockout::Closed if self.reach(link, is_new) != Reach::Pass => Reach::Refused,
            _ => self.reach(link, is_new),
        }
    }

    /// Forgets the verdicts that `row`, which has come or gone, could bear on. Bulk writes must not each cost one.
    pub(super) fn reconsider(&mut self, path: &str, row: &Fields) {
        let is_elsewhere = matches!(row.str("chain"), "forward" | "srcnat");
        if is_elsewhere
            || !self
                .model
                .table(path)
                .is_some_and(|table| can_matter(table.menu()))
        {
            return;
        }
        for way in &mut self.ways {
            // What is absent, negated or a host name could be anything.
            let covers = |name| {
                let range = scalar::address_range(row.str(name));
                range.is_none_or(|(low, high)| {
                    way.watched
                        .iter()
                        .any(|address| (low..=high).contains(address))
                })
            };
            let matters = match path.rsplit('/').next() {
                Some("address-list") => covers("address"),
                Some("route") => covers("dst-address"),
                Some("address") => covers("address") || row.has("network") && covers("network"),
                Some("filter" | "raw" | "mangle" | "nat") => covers("src-address"),
                _ => true,
            };
            if matters {
                way.verdicts = Default::default();
            }
        }
    }

    /// Lists a connection in `/ip/service`, until [`Device::close`].
    pub fn open(&mut self, link: Link, client_port: u16) -> Option<Id> {
        let Arrival { client, local, .. } = self.arrival(link.way);
        let (local, remote) = (
            local.to_string(),
            SocketAddr::new(client, client_port).to_string(),
        );
        let name = link.service.name();
        let mut row: Fields = [
            ("name", name),
            ("dynamic", "true"),
            ("connection", "true"),
            ("local", &local),
            ("remote", &remote),
        ]
        .into();
        row.set("port", self.port_of(link.service).to_string());
        (self.model.version >= CONNECTION_ROWS).then(|| self.append(SERVICES, row))
    }

    pub fn close(&mut self, connection: Option<Id>, login: Option<Id>) {
        connection.inspect(|id| self.delete(SERVICES, *id));
        login.inspect(|id| self.delete(ACTIVE_USERS, *id));
    }

    pub fn authenticate(&self, link: Link, name: &[u8], password: &[u8]) -> Option<Session> {
        let user = &self.model.table("/user")?.named(name)?.fields;
        let client = self.ways[link.way].arrival.client;
        let allows = |net: &str| scalar::prefix(net).is_some_and(|net| net.contains(&client));
        let is_valid = user.is_enabled()
            && user.get("password").map_or(&[][..], Text::as_bytes) == password
            && (!user.has("address") || user.str("address").split(',').any(allows));
        let group = self
            .model
            .table("/user/group")?
            .named(user.get("group")?.as_bytes())?;
        is_valid.then(|| {
            Session::with_policy(
                name,
                group.fields.get("policy").cloned().unwrap_or_default(),
            )
        })
    }

    pub fn serves_rest(&self, service: Service) -> bool {
        self.setting(
            "/ip/service/webserver",
            if service.is_tls() {
                "rest-secure"
            } else {
                "rest-plain"
            },
        ) != "false"
    }

    /// Lists a login in `/user/active`. A REST login shows twice and never leaves, so it has no id to return.
    pub fn list_login(&mut self, link: Link, session: &Session) -> Option<Id> {
        let address = self.ways[link.way].arrival.client.to_string();
        let is_listed = |row: &Fields| {
            row.str("via") == "rest-api"
                && row.get("name") == Some(&session.user)
                && row.str("address") == address
        };
        if link.service.is_rest() && self.rows(ACTIVE_USERS).any(|row| is_listed(&row.fields)) {
            return None;
        }
        let group = self
            .model
            .table("/user")?
            .named(session.user.as_bytes())?
            .fields
            .get("group")?
            .clone();
        let mut row: Fields = [
            ("name", session.user.clone()),
            ("group", group),
            ("when", self.clock_text()),
            ("via", "api".into()),
        ]
        .into();
        if link.service.is_rest() {
            self.append(ACTIVE_USERS, row.clone());
            row.set("via", "rest-api");
        }
        row.set("address", address);
        Some(self.append(ACTIVE_USERS, row)).filter(|_| !link.service.is_rest())
    }

    /// Brings the usual client's row up to date, if `path` is a menu of neighbours.
    pub(super) fn learn_client(&mut self, path: &str) {
        if !self.options.learns_client || !matches!(path, "/ip/arp" | "/interface/bridge/host") {
            return;
        }
        let Arrival {
            client, port, vlan, ..
        } = self.arrival(0);
        let mut row = Fields::from([("mac-address", CLIENT_MAC), ("dynamic", "true")]);
        let master = |name: &Text| {
            self.masters()
                .get(name.as_bytes())
                .map(|master| (*master).clone())
        };
        let interface = if path == "/ip/arp" {
            row.set("address", client.to_string());
            row.set("complete", "true");
            self.interface_towards(client)
                .map(|name| master(name).unwrap_or(name.clone()))
        } else {
            let mut ports = self
                .rows("/interface/bridge/port")
                .filter(|row| row.fields.is_enabled());
            ports
                .find(|row| row.fields.get("interface") == Some(&port))
                .and_then(|member| {
                    let bridge = member.fields.get("bridge")?;
                    if self
                        .model
                        .table("/interface/bridge")?
                        .named(bridge.as_bytes())?
                        .fields
                        .is_true("vlan-filtering")
                    {
                        let pvid = member.fields.get("pvid").cloned().unwrap_or("1".into());
                        row.set("vid", vlan.map_or(pvid, |vlan| vlan.to_string().into()));
                    }
                    row.set("bridge", bridge.clone());
                    row.set("on-interface", port.clone());
                    row.set("local", "false");
                    Some(port.clone())
                })
        };
        match interface {
            Some(interface) => self.put(
                path,
                NEIGHBOUR,
                row.into_iter()
                    .chain([("interface".into(), interface)])
                    .collect(),
            ),
            None => self.delete(path, NEIGHBOUR),
        }
    }

    fn interface_towards(&self, client: IpAddr) -> Option<&Text> {
        let mut addresses = self
            .rows("/ip/address")
            .map(|row| &row.fields)
            .filter(|row| row.is_enabled());
        addresses
            .find(|row| {
                scalar::prefix(row.str("address")).is_some_and(|net| net.contains(&client))
            })?
            .get("interface")
    }
}
