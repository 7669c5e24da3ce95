//! The interfaces on which the router does not ask for its neighbours' MAC addresses, and so reaches only those it knows.

use super::family::number_of;
use super::interfaces::Interface;
use super::ranges::Ranges;
use super::reads::menu::{ARP, BONDS, BRIDGES, DHCP_SERVERS, ETHERNET, MACVLAN, VLANS, VRRP};
use super::rows::{bytes, enabled};
use super::view::Net;
use crate::model::Fields;

const WITH_ARP_MODE: [&str; 6] = [ETHERNET, BRIDGES, BONDS, VLANS, VRRP, MACVLAN];

impl Net<'_> {
    /// Each interface with `arp: reply-only` or `disabled`, and the IPv4 addresses that have a static entry on it.
    ///
    /// One whose DHCP server has `add-arp` is not among them, since its clients get their entries with their leases.
    pub fn without_arp(&self) -> Vec<(&Interface<'_>, Ranges)> {
        let mut found = Vec::new();
        for row in WITH_ARP_MODE.iter().flat_map(|it| enabled(self.model, it)) {
            if !matches!(row.fields.str("arp"), "reply-only" | "disabled") {
                continue;
            }
            let name = bytes(&row.fields, "name");
            let is_there = |other: &&Fields| bytes(other, "interface") == name;
            let mut servers = self.static_rows(DHCP_SERVERS).into_iter().filter(is_there);
            if servers.any(|server| server.is_true("add-arp")) {
                continue;
            }
            let entries = self.static_rows(ARP).into_iter().filter(is_there);
            let hosts = entries.filter_map(|entry| entry.str("address").parse().ok());
            let hosts = hosts.map(number_of).map(|host| (host, host)).collect();
            found.extend(self.interface_named(name).map(|it| (it, hosts)));
        }
        found
    }
}
