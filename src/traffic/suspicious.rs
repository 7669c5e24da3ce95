//! Addresses, pools and leases that RouterOS takes, and that cannot work as they were meant to.

use foldhash::HashMap;
use ipnet::IpNet;

use super::findings::Finding;
use super::view::Places;
use crate::error::WarningCode;
use crate::model::{Id, Row, label};
use crate::net::menu::POOLS;
use crate::net::rows::{bytes, enabled};
use crate::net::{Address, Addresses, Family, Net};

const SERVERS: &str = "/ip/dhcp-server";
const LEASES: &str = "/ip/dhcp-server/lease";

/// The menus that are looked at besides those that packets meet.
pub const DHCP_MENUS: [&str; 3] = [SERVERS, POOLS, LEASES];

struct Inspection<'i, 'a> {
    net: &'i Net<'a>,
    places: &'i Places,
    /// By interface, its IPv4 addresses.
    addresses: HashMap<Id, Vec<&'i Address<'a>>>,
    /// By server, its static leases.
    leases: HashMap<&'a [u8], Vec<&'a Row>>,
    findings: Vec<Finding>,
}

/// A menu that has not been read gives no finding.
pub fn suspicious_addresses(net: &Net, places: &Places) -> Vec<Finding> {
    let mut inspection = Inspection {
        net,
        places,
        addresses: HashMap::default(),
        leases: HashMap::default(),
        findings: Vec::new(),
    };
    for address in net.addresses(Family::V4) {
        inspection
            .addresses
            .entry(address.interface)
            .or_default()
            .push(address);
    }
    for lease in enabled(net.model, LEASES).filter(|it| !it.fields.is_true("dynamic")) {
        inspection
            .leases
            .entry(bytes(&lease.fields, "server"))
            .or_default()
            .push(lease);
    }
    for family in Family::BOTH {
        let written = net.addresses(family).iter();
        let written: Vec<&Address> = written
            .filter(|it| !it.is_unknown && !it.row.fields.is_true("dynamic"))
            .collect();
        for address in &written {
            inspection.placement(family, address);
        }
        inspection.overlaps(family, written);
    }
    for server in net.model.rows(SERVERS) {
        inspection.server(server);
    }
    inspection.findings
}

impl Inspection<'_, '_> {
    fn label(&self, path: &str, row: &Row) -> String {
        let table = self.net.model.table(path);
        table.map_or_else(String::new, |table| label(table.menu(), &row.fields))
    }

    /// `kind` tells apart the findings about one row.
    fn report(&mut self, path: &str, row: &Row, kind: &str, what: &str, hint: &str) {
        let name = self.label(path, row);
        let mut finding = Finding::new(WarningCode::SuspiciousAddress, path, row.id, name);
        finding.message = format!("{path} `{}` {what}", finding.row);
        finding.hint = hint.into();
        finding.source = self.places.get(path, row.id).cloned();
        finding.subject.1 = kind.into();
        self.findings.push(finding);
    }

    fn placement(&mut self, family: Family, address: &Address) {
        let net = self.net;
        let Some(interface) = net.interface(address.written_on) else {
            return;
        };
        if let Some(master) = interface.master.and_then(|id| net.interface(id)) {
            let what = format!("is on a port of `{}`", master.name);
            let hint = "Put it on the bridge or the bond, or on one of its VLAN interfaces.";
            self.report(family.address(), address.row, "port", &what, hint);
        }
        if family == Family::V6 || address.network != IpNet::from(address.own) {
            return;
        }
        // A loopback, a tunnel and a virtual router have such addresses on purpose. So has a bridge without ports.
        let has_ports = net.links.interfaces.slaves(interface.id).next().is_some();
        let has_neighbours =
            has_ports || matches!(interface.kind, "ether" | "vlan" | "wlan" | "wifi");
        let mut others = self.addresses.get(&address.interface).into_iter().flatten();
        if has_neighbours && !others.any(|other| other.network != IpNet::from(other.own)) {
            let what = "has no prefix length, so it reaches no neighbour";
            let hint = "Write it with the length of its network, as in `/24`.";
            self.report(family.address(), address.row, "alone", what, hint);
        }
    }

    fn overlaps(&mut self, family: Family, mut addresses: Vec<&Address>) {
        let net = self.net;
        addresses.retain(|address| {
            let interface = net.interface(address.interface);
            let is_virtual = interface.is_some_and(|it| matches!(it.kind, "vrrp" | "macvlan"));
            let is_single = address.network.prefix_len() == address.network.max_prefix_len();
            let is_complete = !address.row.fields.has("from-pool");
            let is_link_local = Addresses::link_local().contains(address.own);
            !is_virtual && !is_single && is_complete && !is_link_local
        });
        let vrf_of = |address: &Address| net.vrf_of(net.interface(address.interface)?);
        // In this order a network comes right before those that it holds.
        addresses.sort_by_cached_key(|it| (vrf_of(it), it.network.trunc()));
        let mut outer: Option<&Address> = None;
        for address in addresses {
            let holder = outer.filter(|outer| {
                outer.network.contains(&address.network) && vrf_of(outer) == vrf_of(address)
            });
            match holder {
                None => outer = Some(address),
                Some(outer) if outer.interface != address.interface => {
                    let other = self.label(family.address(), outer.row);
                    let what = format!("overlaps `{other}`");
                    let hint = "Give each interface a subnet of its own.";
                    self.report(family.address(), address.row, "overlap", &what, hint);
                }
                Some(_) => {}
            }
        }
    }

    fn server(&mut self, server: &Row) {
        let (net, fields) = (self.net, &server.fields);
        let interface = net.interface_named(fields.str("interface").as_bytes());
        let is_relayed = !matches!(fields.str("relay"), "" | "0.0.0.0");
        let (Some(interface), false, true) = (interface, is_relayed, fields.is_enabled()) else {
            return;
        };
        let acting = interface.master.unwrap_or(interface.id);
        let mut subnets = Addresses::default();
        for address in self.addresses.get(&acting).into_iter().flatten() {
            if address.is_unknown {
                return;
            }
            subnets = subnets.union(&address.network.into());
        }
        let is_outside = |text: &str| {
            let mut parts = text.split(',').filter_map(Addresses::parse);
            parts.any(|part| !part.without(&subnets).is_empty())
        };
        let name = self.label(SERVERS, server);
        let what = format!(
            "lies outside the subnet of its server `{name}` on {}",
            interface.name
        );
        let hint = "Correct it, or the address of that interface. Clients that get it cannot reach their gateway.";
        let pools = net.model.table(POOLS);
        if let Some(pool) = pools.and_then(|it| it.named(fields.str("address-pool").as_bytes()))
            && is_outside(pool.fields.str("ranges"))
        {
            self.report(POOLS, pool, &name, &what, hint);
        }
        for lease in self
            .leases
            .remove(bytes(fields, "name"))
            .unwrap_or_default()
        {
            if is_outside(lease.fields.str("address")) {
                self.report(LEASES, lease, "", &what, hint);
            }
        }
    }
}
