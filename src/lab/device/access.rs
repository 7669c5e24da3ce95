//! Who gets in: the packet path from the client, logins and policies.

use std::collections::BTreeSet;
use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;

use super::Device;
use super::client::{Client, Link};
use super::lease::{LEASED_ADDRESS, UPSTREAM};
use super::paths::{ACTIVE_USERS, SERVICES};
use crate::base::text::Text;
use crate::catalog::{INTERFACES, Version, scalar};
use crate::lab::caller::Caller;
use crate::lab::{Lockout, Preset, Service};
use crate::lockout::{Arrival, PacketState, Reach, can_matter};
use crate::model::{Fields, Id, Row};

/// From this release on, `/ip/service` also lists each open connection.
pub(super) const CONNECTION_ROWS: Version = Version::new(7, 19);

/// The client's row in `/ip/arp` and in `/interface/bridge/host`.
const NEIGHBOUR: Id = Id(0x7_0000);
const CLIENT_MAC: &str = "02:00:5E:00:53:01";

impl Device {
    pub(super) fn usual_arrival(&self) -> Arrival {
        let (client, local, port) = match self.options.preset {
            Preset::Blank => (UPSTREAM, LEASED_ADDRESS, self.options.ports.first()),
            Preset::Factory => (
                [192, 168, 88, 254].into(),
                [192, 168, 88, 1].into(),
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

    fn client_at(&self, arrival: Arrival) -> Client {
        let port = self.port(arrival.port.as_bytes()).map(|row| row.id);
        let dialled = Service::ALL.map(|service| self.port_of(service));
        Client {
            arrival,
            port,
            dialled,
            verdicts: Default::default(),
            watched: BTreeSet::new(),
        }
    }

    /// Moves the usual client. It dials the ports that the services have now.
    pub fn move_client(&mut self, arrival: Arrival) {
        let client = self.client_at(arrival);
        self.clients.splice(..self.clients.len().min(1), [client]);
    }

    /// A further client, which dials `port`.
    pub fn add_client(&mut self, arrival: Arrival, service: Service, port: u16) -> Link {
        let mut client = self.client_at(arrival);
        client.dialled[service as usize] = port;
        self.clients.push(client);
        Link {
            service,
            client: self.clients.len() - 1,
        }
    }

    pub fn arrival(&self, client: usize) -> Arrival {
        let Client { arrival, port, .. } = &self.clients[client];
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

    /// What becomes of the client's packets. The verdict is kept until a write could change it.
    pub fn reach(&mut self, link: Link, is_new: bool) -> Reach {
        let service = link.service as usize;
        if let Some(verdict) = self.clients[link.client].verdicts[service][usize::from(is_new)] {
            return verdict;
        }
        let arrival = self.arrival(link.client);
        let state = if is_new {
            PacketState::New
        } else {
            PacketState::Established
        };
        let port = self.clients[link.client].dialled[service];
        let verdict = arrival.reaches_port(&self.model, link.service.name(), port, state);
        let watched = self
            .gateways()
            .chain([arrival.client, arrival.local])
            .collect();
        let client = &mut self.clients[link.client];
        client.watched = watched;
        client.verdicts[service][usize::from(is_new)] = Some(verdict);
        verdict
    }

    fn gateways(&self) -> impl Iterator<Item = IpAddr> {
        let routes = self.rows("/ip/route").chain(self.rows("/ipv6/route"));
        routes.filter_map(|row| {
            row.fields
                .str("gateway")
                .split(['%', '@'])
                .next()?
                .parse()
                .ok()
        })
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

    pub(super) fn forget_all_verdicts(&mut self) {
        for client in &mut self.clients {
            client.verdicts = Default::default();
        }
    }

    /// Forgets the verdicts that `row`, which has come or gone, could bear on. Bulk writes must not each cost one.
    pub(super) fn forget_verdicts(&mut self, path: &str, row: &Fields) {
        let is_elsewhere = matches!(row.str("chain"), "forward" | "srcnat");
        if is_elsewhere
            || !self
                .model
                .table(path)
                .is_some_and(|table| can_matter(table.menu()))
        {
            return;
        }
        for client in &mut self.clients {
            // What is absent, negated or a host name could be anything.
            let covers = |name| {
                let range = scalar::address_range(row.str(name));
                range.is_none_or(|(low, high)| {
                    client
                        .watched
                        .iter()
                        .any(|address| (low..=high).contains(address))
                })
            };
            let matters = match path.rsplit('/').next() {
                Some("address-list") => covers("address"),
                Some("route") => covers("dst-address"),
                Some("address") => covers("address") || (row.has("network") && covers("network")),
                Some("filter" | "raw" | "mangle" | "nat") => covers("src-address"),
                _ => true,
            };
            if matters {
                client.verdicts = Default::default();
            }
        }
    }

    /// Lists a connection in `/ip/service`, until [`Device::close`].
    pub fn open(&mut self, link: Link, client_port: u16) -> Option<Id> {
        let Arrival { client, local, .. } = self.arrival(link.client);
        let local = local.to_string();
        let remote = SocketAddr::new(client, client_port).to_string();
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
        if let Some(id) = connection {
            self.delete(SERVICES, id);
        }
        if let Some(id) = login {
            self.delete(ACTIVE_USERS, id);
        }
    }

    pub fn authenticate(&self, link: Link, name: &[u8], password: &[u8]) -> Option<Caller> {
        let user = &self.model.table("/user")?.named(name)?.fields;
        let client = self.clients[link.client].arrival.client;
        let allows = |net: &str| scalar::prefix(net).is_some_and(|net| net.contains(&client));
        let is_valid = user.is_enabled()
            && user.get("password").map_or(&[][..], Text::as_bytes) == password
            && (!user.has("address") || user.str("address").split(',').any(allows));
        let group = self
            .model
            .table("/user/group")?
            .named(user.get("group")?.as_bytes())?;
        is_valid.then(|| {
            Caller::with_policy(
                name,
                group.fields.get("policy").cloned().unwrap_or_default(),
            )
        })
    }

    pub fn serves_rest(&self, service: Service) -> bool {
        let switch = if service.is_tls() {
            "rest-secure"
        } else {
            "rest-plain"
        };
        self.setting("/ip/service/webserver", switch) != "false"
    }

    /// Lists a login in `/user/active`. A REST login shows twice and never leaves, so it has no id to return.
    pub fn list_login(&mut self, link: Link, caller: &Caller) -> Option<Id> {
        let address = self.clients[link.client].arrival.client.to_string();
        let is_listed = |row: &Fields| {
            row.str("via") == "rest-api"
                && row.get("name") == Some(&caller.user)
                && row.str("address") == address
        };
        if link.service.is_rest() && self.rows(ACTIVE_USERS).any(|row| is_listed(&row.fields)) {
            return None;
        }
        let group = self
            .model
            .table("/user")?
            .named(caller.user.as_bytes())?
            .fields
            .get("group")?
            .clone();
        let mut row: Fields = [
            ("name", caller.user.clone()),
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
        let id = self.append(ACTIVE_USERS, row);
        if link.service.is_rest() {
            None
        } else {
            Some(id)
        }
    }

    /// Brings the usual client's row up to date, if `path` is a menu of neighbours.
    pub(super) fn learn_client(&mut self, path: &str) {
        if !self.options.learns_client {
            return;
        }
        let row = match path {
            "/ip/arp" => self.arp_entry(),
            "/interface/bridge/host" => self.bridge_host(),
            _ => return,
        };
        match row {
            Some(row) => self.put(path, NEIGHBOUR, row),
            None => self.delete(path, NEIGHBOUR),
        }
    }

    fn arp_entry(&self) -> Option<Fields> {
        let client = self.arrival(0).client;
        let interface = self.interface_towards(client)?;
        let master = self.masters().get(interface.as_bytes()).copied();
        let mut row = Fields::from([("mac-address", CLIENT_MAC), ("dynamic", "true")]);
        row.set("address", client.to_string());
        row.set("complete", "true");
        row.set("interface", master.unwrap_or(interface).clone());
        Some(row)
    }

    fn bridge_host(&self) -> Option<Fields> {
        let Arrival { port, vlan, .. } = self.arrival(0);
        let member = self
            .rows("/interface/bridge/port")
            .find(|row| row.fields.is_enabled() && row.fields.get("interface") == Some(&port))?;
        let name = member.fields.get("bridge")?;
        let bridge = self
            .model
            .table("/interface/bridge")?
            .named(name.as_bytes())?;
        let mut row = Fields::from([("mac-address", CLIENT_MAC), ("dynamic", "true")]);
        if bridge.fields.is_true("vlan-filtering") {
            let pvid = member.fields.get("pvid").cloned().unwrap_or("1".into());
            row.set("vid", vlan.map_or(pvid, |vlan| vlan.to_string().into()));
        }
        row.set("bridge", name.clone());
        row.set("on-interface", port.clone());
        row.set("local", "false");
        row.set("interface", port);
        Some(row)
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
