//! The lease that the provider gives to a DHCP client on the first port, or on its bridge.

use std::net::Ipv4Addr;

use super::Device;
use super::live::{Round, default_route};
use super::live_state::Session;
use super::outside::Part;
use crate::model::{Fields, Id, Row};

pub(super) const LEASED_ADDRESS: Ipv4Addr = Ipv4Addr::new(10, 0, 2, 15);
pub(super) const UPSTREAM: Ipv4Addr = Ipv4Addr::new(10, 0, 2, 2);
pub(super) const PROVIDERS_DNS: Ipv4Addr = Ipv4Addr::new(10, 0, 2, 3);

const CLIENTS: &str = "/ip/dhcp-client";

/// Ids that no counter reaches.
const LEASED: Id = Id(0x7_0000);
const LEASED_ROUTE: Id = Id(0x8FFF_FFFF);

impl Device {
    pub(super) fn settle_lease(&mut self, round: &mut Round) {
        let candidate = self.upstream_client();
        let mut holder = None;
        if let Some(client) = &candidate
            && let Some(interface) = client.fields.get("interface")
            && self.live.outside.has(Part::Dhcp)
            && self.faces_provider(interface)
        {
            let said =
                |verb| format!("dhcp-client on {interface} {verb} IP address {LEASED_ADDRESS}");
            let session = Session::new("dhcp,info", said("got"), said("lost"));
            let (key, delay) = (format!("lease {}", client.id), self.live.outside.delay);
            if self.attempt_session(round, key, session, delay).is_some() {
                holder = Some(client);
            }
        }
        self.live.awaits_lease = candidate.is_some() && holder.is_none();
        self.give_lease(holder);
        self.show_clients(holder);
    }

    fn upstream_client(&self) -> Option<Row> {
        let uplink = self.uplink();
        let master = uplink.and_then(|name| self.masters().get(name.as_bytes()).copied());
        let is_upstream =
            |row: &Fields| row.is_enabled() && [uplink, master].contains(&row.get("interface"));
        let client = self.rows(CLIENTS).find(|row| is_upstream(&row.fields))?;
        Some(Row::clone(client))
    }

    /// The holder has an address, and a default route unless it declines that.
    fn give_lease(&mut self, holder: Option<&Row>) {
        if self.get("/ip/address", LEASED).is_some() != holder.is_some() {
            self.forget_all_verdicts();
        }
        let mut route = None;
        if let Some(Row { fields: client, .. }) = holder {
            let net = ipnet::Ipv4Net::new_assert(LEASED_ADDRESS, 24);
            let mut row = Fields::from([
                ("address", net.to_string()),
                ("network", net.network().to_string()),
                ("dynamic", "true".to_owned()),
            ]);
            row.set(
                "interface",
                client.get("interface").cloned().unwrap_or_default(),
            );
            self.put("/ip/address", LEASED, row);
            if client.str("add-default-route") != "no" {
                route = Some(default_route(UPSTREAM.to_string().into(), "dhcp", client));
            }
        } else {
            self.delete("/ip/address", LEASED);
        }
        match route {
            Some(route) => self.put("/ip/route", LEASED_ROUTE, route),
            None => self.delete("/ip/route", LEASED_ROUTE),
        }
        self.connect("/ip", LEASED);
    }

    fn show_clients(&mut self, holder: Option<&Row>) {
        let clients: Vec<_> = self.rows(CLIENTS).cloned().collect();
        for client in clients {
            let interface = client.fields.get("interface");
            let status = if holder.is_some_and(|holder| holder.id == client.id) {
                "bound"
            } else if client.fields.is_enabled() && interface.is_some_and(|it| self.is_running(it))
            {
                "searching..."
            } else {
                "stopped"
            };
            self.live.show(CLIENTS, client.id, [("status", status)]);
        }
        let Some(holder) = holder else { return };
        let lease = [
            ("address", format!("{LEASED_ADDRESS}/24")),
            ("gateway", UPSTREAM.to_string()),
            ("dhcp-server", UPSTREAM.to_string()),
            ("primary-dns", PROVIDERS_DNS.to_string()),
        ];
        self.live.show(CLIENTS, holder.id, lease);
        if holder.fields.str("use-peer-dns") != "false" {
            let servers = [("dynamic-servers", PROVIDERS_DNS.to_string())];
            self.live.show("/ip/dns", Id::NONE, servers);
        }
    }
}
