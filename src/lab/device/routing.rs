//! Where the router's own packets go, and whether anyone answers. It follows the routes, and not the firewall.

use std::net::IpAddr;

use super::lease::{PROVIDERS_DNS, UPSTREAM};
use super::outside::Part;
use super::{Device, View};
use crate::base::text::Text;
use crate::catalog::scalar;
use crate::lab::caller::Caller;
use crate::model::Id;

/// A route that is active.
pub(super) struct Route {
    pub id: Id,
    pub table: String,
    pub distance: u64,
    prefix_length: u8,
    /// `None` where the destination is on the link, or the link has one other end.
    pub gateway: Option<IpAddr>,
    /// Empty for a black hole.
    pub interface: Text,
    pub is_connected: bool,
}

/// What becomes of a packet.
pub(super) enum Journey {
    NoRoute,
    /// With the routers that it got through.
    Lost(Vec<IpAddr>),
    Answered(Vec<IpAddr>),
}

fn is_private(address: IpAddr) -> bool {
    match address {
        IpAddr::V4(address) => address.is_private() || address.is_link_local(),
        IpAddr::V6(address) => address.is_unique_local() || address.is_unicast_link_local(),
    }
}

impl Device {
    /// The active routes of the menu at `path` whose destination `is_wanted` accepts.
    pub(super) fn usable_routes(&self, path: &str, is_wanted: impl Fn(&str) -> bool) -> Vec<Route> {
        let Some(table) = self.model.table(path) else {
            return Vec::new();
        };
        let view = View::new(self, table.menu(), &Caller::owner());
        let mut routes = Vec::new();
        for row in table.rows() {
            let shown = |name| {
                view.value(row, name)
                    .unwrap_or_default()
                    .lossy()
                    .into_owned()
            };
            let destination = shown("dst-address");
            if !is_wanted(&destination) || shown("active") != "true" {
                continue;
            }
            let next_hop = shown("immediate-gw");
            let (gateway, interface) = next_hop.split_once('%').unwrap_or(("", &next_hop));
            routes.push(Route {
                id: row.id,
                table: shown("routing-table"),
                distance: shown("distance").parse().unwrap_or(1),
                prefix_length: scalar::prefix(&destination).map_or(0, |net| net.prefix_len()),
                gateway: gateway.parse().ok(),
                interface: interface.into(),
                is_connected: row.fields.is_true("connect"),
            });
        }
        routes
    }

    pub(super) fn route_to(&self, target: IpAddr) -> Option<Route> {
        let path = if target.is_ipv4() {
            "/ip/route"
        } else {
            "/ipv6/route"
        };
        let covers = |text: &str| scalar::prefix(text).is_some_and(|net| net.contains(&target));
        let mut routes = self.usable_routes(path, covers);
        routes.retain(|route| matches!(route.table.as_str(), "main" | ""));
        routes
            .into_iter()
            .min_by_key(|route| (std::cmp::Reverse(route.prefix_length), route.distance))
    }

    /// The router's addresses, each with its interface.
    pub(super) fn own_addresses(&self) -> impl Iterator<Item = (IpAddr, &Text)> {
        let rows = self.rows("/ip/address").chain(self.rows("/ipv6/address"));
        rows.filter(|row| row.fields.is_enabled())
            .filter_map(|row| {
                let address = scalar::prefix(row.fields.str("address"))?.addr();
                Some((address, row.fields.get("interface")?))
            })
    }

    pub(super) fn is_pppoe(&self, interface: &Text) -> bool {
        let clients = self.model.table("/interface/pppoe-client");
        clients.is_some_and(|table| table.named(interface.as_bytes()).is_some())
    }

    /// Whether someone has `address` on the link of `interface`.
    fn is_on_link(&self, address: IpAddr, interface: &Text) -> bool {
        let outside = &self.live.outside;
        if let Some(neighbour) = outside.neighbour(address) {
            let port = neighbour
                .port
                .as_deref()
                .and_then(|name| self.port(name.as_bytes()));
            let port = port.and_then(|port| port.fields.get("name"));
            return !neighbour.is_dead && port.is_none_or(|port| self.is_running(port));
        }
        if address == UPSTREAM || address == PROVIDERS_DNS || self.is_pppoe(interface) {
            let is_providers = self.faces_provider(interface) || self.is_pppoe(interface);
            return is_providers && outside.has(Part::Gateway);
        }
        self.clients
            .iter()
            .any(|client| client.arrival.client == address)
    }

    pub(super) fn gateway_answers(&self, route: &Route) -> bool {
        match route.gateway {
            Some(gateway) => self.is_on_link(gateway, &route.interface),
            None if self.is_pppoe(&route.interface) => self.live.outside.has(Part::Gateway),
            None => !route.interface.is_empty(),
        }
    }

    /// Nobody outside has a route back to a private address of ours, other than the one that they gave us.
    fn gets_replies(&self, source: Option<IpAddr>, route: &Route) -> bool {
        let Some(source) = source.filter(|source| is_private(*source)) else {
            return true;
        };
        let translates = self.rows("/ip/firewall/nat").any(|rule| {
            rule.fields.is_enabled()
                && matches!(rule.fields.str("action"), "masquerade" | "src-nat")
        });
        translates
            || self
                .own_addresses()
                .any(|own| own == (source, &route.interface))
    }

    pub(super) fn journey(&self, target: IpAddr, source: Option<IpAddr>) -> Journey {
        if target.is_loopback() || self.own_addresses().any(|(own, _)| own == target) {
            return Journey::Answered(Vec::new());
        }
        let Some(route) = self.route_to(target) else {
            return Journey::NoRoute;
        };
        let outside = &self.live.outside;
        let mut hops = Vec::new();
        let is_answered = if route.is_connected {
            self.is_on_link(target, &route.interface)
        } else if !self.gateway_answers(&route) {
            false
        } else {
            hops.extend(route.gateway);
            let is_provider = route.gateway.is_some() || self.is_pppoe(&route.interface);
            match outside.neighbour(target) {
                Some(neighbour) => !neighbour.is_dead,
                None if target == PROVIDERS_DNS => is_provider,
                None => {
                    is_provider
                        && !is_private(target)
                        && outside.has(Part::Internet)
                        && self.gets_replies(source, &route)
                }
            }
        };
        if is_answered {
            Journey::Answered(hops)
        } else {
            Journey::Lost(hops)
        }
    }

    /// As [`Device::journey`], for a packet that is sent out of `interface` with no look at the routes.
    pub(super) fn journey_on_link(&self, target: IpAddr, interface: &Text) -> Journey {
        let is_own = self.own_addresses().any(|own| own == (target, interface));
        if !self.is_running(interface) {
            Journey::NoRoute
        } else if is_own || self.is_on_link(target, interface) {
            Journey::Answered(Vec::new())
        } else {
            Journey::Lost(Vec::new())
        }
    }

    pub(super) fn reaches(&self, target: IpAddr) -> bool {
        matches!(self.journey(target, None), Journey::Answered(_))
    }
}
