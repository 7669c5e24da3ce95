//! The routes that a router may have without the model showing them.

use super::addresses::{has_global_ipv6, takes_advertisements};
use super::family::Family;
use super::protocols::PROTOCOLS;
use super::ranges::Ranges;
use super::reads::Source;
use super::routes::where_longest;
use super::view::Net;
use crate::model::Id;

/// Some routes that may or may not be there.
#[derive(Debug, Clone)]
pub struct HiddenRoutes {
    pub name: String,
    pub destinations: Ranges,
    /// The interfaces that they may lead through.
    pub interfaces: Vec<Id>,
    /// Whether it is known to be a default route, if it is there.
    pub is_default: bool,
    /// Whether the routes that are shown for these destinations may be gone, with none in their place.
    pub may_withdraw: bool,
}

impl Net<'_> {
    /// The interfaces that the default routes of a family lead through, as far as the model shows them.
    pub fn shown_uplinks(&self, family: Family) -> Vec<Id> {
        let hops = self.all_routes(family).iter().flat_map(|(_, hops)| hops);
        let mut uplinks: Vec<Id> = hops
            .filter(|hop| hop.is_default)
            .map(|hop| hop.interface)
            .collect();
        uplinks.sort_unstable();
        uplinks.dedup();
        uplinks
    }

    /// The default route that the provider may advertise on the IPv4 uplinks, if IPv6 has no other.
    fn advertised_route(&self) -> Option<HiddenRoutes> {
        if !takes_advertisements(self.model)
            || !has_global_ipv6(self.model)
            || !self.shown_uplinks(Family::V6).is_empty()
        {
            return None;
        }
        let mut destinations = Ranges::span(0, Family::V6.highest());
        for (_, routed) in self.targets(Family::V6, b"main") {
            destinations = destinations.without(routed);
        }
        Some(HiddenRoutes {
            name: "whether the provider advertises an IPv6 default route".into(),
            destinations,
            interfaces: self.shown_uplinks(Family::V4),
            is_default: true,
            may_withdraw: false,
        })
    }

    /// The routes that a table may have beyond those that the model shows.
    pub fn hidden_routes(&self, family: Family, table: &[u8]) -> Vec<HiddenRoutes> {
        let Some(source) = self.source else {
            return Vec::new();
        };
        let mut hidden = Vec::new();
        let addresses = self.addresses(family);
        let unknown = addresses.iter().filter(|address| address.is_unknown);
        let leasing: Vec<Id> = unknown.map(|address| address.interface).collect();
        if !leasing.is_empty() {
            for prefix in self.stray_routes(family, table) {
                let destinations = where_longest(&[prefix], self.targets(family, table));
                hidden.push(HiddenRoutes {
                    name:
                        "whether a route's gateway is on the network of a lease that is not shown"
                            .into(),
                    destinations,
                    interfaces: leasing.clone(),
                    is_default: prefix.prefix_len() == 0,
                    may_withdraw: false,
                });
            }
        }
        if family == Family::V6
            && table == b"main"
            && !source.shows_dynamic_rows(self.model, family.route())
        {
            hidden.extend(self.advertised_route());
        }
        hidden.extend(self.learned_routes(source, family, table));
        hidden
    }

    /// What the routing protocols may bring, unless the model shows that and no plan has changed them.
    fn learned_routes(&self, source: Source, family: Family, table: &[u8]) -> Option<HiddenRoutes> {
        let may_learn = |path| self.is_unread(path) || !self.static_rows(path).is_empty();
        let is_unshown = !source.shows_dynamic_rows(self.model, family.route())
            && PROTOCOLS
                .iter()
                .any(|(_, _, neighbours)| may_learn(neighbours));
        let mut name = "the routes that a routing protocol brings".to_owned();
        let mut destinations = Ranges::span(0, family.highest());
        if !is_unshown {
            destinations = self.unsettled_routes(family, table)?.clone();
            name += " after this plan";
        }
        let addresses = self.addresses(family);
        let mut interfaces: Vec<Id> = addresses.iter().map(|address| address.interface).collect();
        interfaces.sort_unstable();
        interfaces.dedup();
        let connected = addresses
            .iter()
            .flat_map(|address| Vec::from_iter(Ranges::from(address.network).iter()));
        Some(HiddenRoutes {
            name,
            destinations: destinations.without(&connected.collect()),
            interfaces,
            is_default: false,
            may_withdraw: !is_unshown,
        })
    }
}
