//! What the router shows of the neighbours that a seed declares: BGP sessions, OSPF adjacencies, and the leases, ARP
//! entries and bridge hosts of its clients. No routes are exchanged.

use std::time::Duration;

use super::Device;
use super::live::Round;
use super::live_state::Session;
use super::outside::Neighbour;
use super::routing::Route;
use crate::base::text::Text;
use crate::catalog::scalar;
use crate::model::Fields;

const LEASES: &str = "/ip/dhcp-server/lease";

fn in_seconds(time: Duration) -> String {
    scalar::show_duration(Duration::from_secs(time.as_secs()))
}

/// Whether a comma list of prefixes has one that holds the neighbour.
fn covers(prefixes: &str, neighbour: &Neighbour) -> bool {
    let mut networks = prefixes.split(',').filter_map(scalar::prefix);
    networks.any(|network| network.contains(&neighbour.address))
}

impl Device {
    pub(super) fn settle_neighbours(&mut self, round: &mut Round) {
        let mut tables: [(&str, Vec<(u64, Fields)>); 5] = [
            "/routing/bgp/session",
            "/routing/ospf/neighbor",
            "/ip/arp",
            "/interface/bridge/host",
            LEASES,
        ]
        .map(|path| (path, Vec::new()));
        for (number, neighbour) in (0..).zip(self.live.outside.neighbours.clone()) {
            let Some(route) = self.route_to(neighbour.address) else {
                continue;
            };
            if !self.reaches(neighbour.address) {
                continue;
            }
            let mut rows = [
                self.bgp_session(&neighbour, &route, round),
                None,
                None,
                None,
                None,
            ];
            if route.is_connected {
                let mac = neighbour.mac_address.clone();
                let mac = mac.unwrap_or(format!(
                    "02:00:5E:10:{:02X}:{:02X}",
                    number / 256,
                    number % 256
                ));
                rows[1] = self.ospf_adjacency(&neighbour, &route, round);
                rows[2] = Some(arp_entry(&neighbour, &mac, &route));
                rows[3] = self.host_entry(&neighbour, &mac);
                rows[4] = self.client_lease(&neighbour, &mac, &route, round);
            }
            for ((_, table), row) in tables.iter_mut().zip(rows) {
                table.extend(row.map(|row| (number, row)));
            }
        }
        for (path, rows) in tables {
            self.keep_rows(path, rows);
        }
    }

    /// The enabled row of `path` that has this name.
    fn enabled_row(&self, path: &str, name: &str) -> Option<&Fields> {
        let row = self.model.table(path)?.named(name.as_bytes())?;
        row.fields.is_enabled().then_some(&row.fields)
    }

    /// A session needs a connection with the neighbour's address, and with its AS if it names one.
    fn bgp_session(
        &self,
        neighbour: &Neighbour,
        route: &Route,
        round: &mut Round,
    ) -> Option<Fields> {
        let as_number = neighbour.as_number?.to_string();
        let connection = self.rows("/routing/bgp/connection").find(|row| {
            let fields = &row.fields;
            let instance = fields.str("instance");
            fields.is_enabled()
                && covers(fields.str("remote.address"), neighbour)
                && ["", &as_number].contains(&fields.str("remote.as"))
                && (instance.is_empty()
                    || self
                        .enabled_row("/routing/bgp/instance", instance)
                        .is_some())
        })?;
        let name = format!("{}-1", connection.fields.str("name"));
        let address = neighbour.address.to_string();
        let said = |state| format!("{name} {{r_addr: {address}}} {state}");
        let session = Session::new("route,bgp,info", said("Established"), said("Idle"));
        let key = format!("bgp {} {address}", connection.id);
        let uptime = self.attempt_session(round, key, session, neighbour.delay)?;
        let mut row = Fields::from([
            ("name", name),
            ("established", "true".to_owned()),
            ("remote.address", address.clone()),
            ("remote.as", as_number),
            ("remote.id", address),
            ("prefix-count", neighbour.prefixes.to_string()),
            ("uptime", in_seconds(uptime)),
        ]);
        if let Some((own, _)) = self.own_addresses().find(|(_, on)| **on == route.interface) {
            row.set("local.address", own.to_string());
        }
        Some(row)
    }

    /// An adjacency needs the first template that fits the link to be in the neighbour's area, and not passive.
    fn ospf_adjacency(
        &self,
        neighbour: &Neighbour,
        route: &Route,
        round: &mut Round,
    ) -> Option<Fields> {
        let area_id = neighbour.ospf_area.as_deref()?;
        let template = self.rows("/routing/ospf/interface-template").find(|row| {
            let fields = &row.fields;
            let mut interfaces = fields.str("interfaces").split(',');
            fields.is_enabled()
                && (!fields.has("networks") || covers(fields.str("networks"), neighbour))
                && interfaces.any(|name| matches!(name, "" | "all") || route.interface == name)
        })?;
        let area = self.enabled_row("/routing/ospf/area", template.fields.str("area"))?;
        self.enabled_row("/routing/ospf/instance", area.str("instance"))?;
        let own_id = if area.has("area-id") {
            area.str("area-id")
        } else {
            "0.0.0.0"
        };
        let is_passive = template
            .fields
            .get("passive")
            .is_some_and(|text| text != "false");
        if own_id != area_id || is_passive {
            return None;
        }
        let address = neighbour.address.to_string();
        let said = |state| format!("neighbor {{ router-id: {address} }} state change to {state}");
        let session = Session::new("route,ospf,info", said("Full"), said("Down"));
        let uptime =
            self.attempt_session(round, format!("ospf {address}"), session, neighbour.delay)?;
        Some(Fields::from([
            ("instance", area.str("instance")),
            ("area", area.str("name")),
            ("interface", &route.interface.lossy()),
            ("address", &address),
            ("router-id", &address),
            ("state", "Full"),
            ("adjacency", &in_seconds(uptime)),
        ]))
    }

    fn host_entry(&self, neighbour: &Neighbour, mac: &str) -> Option<Fields> {
        let port = self
            .port(neighbour.port.as_ref()?.as_bytes())?
            .fields
            .get("name")?;
        let bridge: &Text = self.masters().get(port.as_bytes())?;
        let mut row = Fields::from([
            ("mac-address", mac),
            ("dynamic", "true"),
            ("local", "false"),
        ]);
        row.set("bridge", bridge.clone());
        row.set("interface", port.clone());
        row.set("on-interface", port.clone());
        Some(row)
    }

    /// The dynamic lease of a client. If it has a static one, that is shown as bound instead.
    fn client_lease(
        &mut self,
        neighbour: &Neighbour,
        mac: &str,
        route: &Route,
        round: &mut Round,
    ) -> Option<Fields> {
        let host_name = neighbour.name.as_deref()?;
        let server = self.rows("/ip/dhcp-server").find(|row| {
            row.fields.is_enabled() && row.fields.get("interface") == Some(&route.interface)
        })?;
        let server = server.fields.str("name").to_owned();
        let address = neighbour.address.to_string();
        let said = |verb| format!("{server} {verb} {address} for {mac} {host_name}");
        let session = Session::new("dhcp,info", said("assigned"), said("deassigned"));
        self.attempt_session(round, format!("client {address}"), session, neighbour.delay)?;
        let mut row = Fields::from([
            ("status", "bound"),
            ("host-name", host_name),
            ("active-address", &address),
            ("active-mac-address", mac),
            ("active-server", &server),
            ("last-seen", "0s"),
        ]);
        let pinned = self.rows(LEASES).find(|lease| {
            lease.fields.str("mac-address") == mac && !lease.fields.is_true("dynamic")
        });
        if let Some(id) = pinned.map(|lease| lease.id) {
            self.live.show(LEASES, id, row);
            return None;
        }
        row.set("address", address);
        row.set("mac-address", mac);
        row.set("server", server);
        row.set("dynamic", "true");
        Some(row)
    }
}

fn arp_entry(neighbour: &Neighbour, mac: &str, route: &Route) -> Fields {
    let mut row = Fields::from([
        ("mac-address", mac),
        ("dynamic", "true"),
        ("complete", "true"),
    ]);
    row.set("address", neighbour.address.to_string());
    row.set("interface", route.interface.clone());
    row
}
