//! The features in use that bear on traffic and are not modelled. Each is a doubt about the packets that it can touch.

use super::addresses::{has_global_ipv6, takes_advertisements};
use super::family::Family;
use super::frames::Way;
use super::protocols::PROTOCOLS;
use super::ranges::Ranges;
use super::reads::{Source, menu};
use super::rows::{Key, bytes, enabled, is_setting_on, key};
use super::view::Net;
use crate::base::text::Text;
use crate::model::{Fields, Id, Row};

/// What a feature may do to a packet.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    Drops,
    /// It drops only frames on their way to the router.
    DropsRouted,
    /// It drops only frames on their way to another host.
    DropsSwitched,
    /// It may send a packet for the router's MAC address anywhere.
    Diverts,
    /// The same, but only TCP and UDP that are also addressed to the router.
    DivertsOwn,
    /// It may route a packet without the firewall.
    Bypasses,
}

#[derive(Debug, Clone)]
pub struct Unmodelled {
    /// For messages: "the rules in /interface/bridge/filter".
    pub name: String,
    /// Changes with the rows, so that a doubt before a plan is the same one after it only if they stay.
    pub key: Key,
    pub effect: Effect,
    /// The places whose frames it may touch.
    pub places: Ranges,
}

/// Routes that the router may have without the model showing them.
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

/// Menus of the switch chip that can drop a frame.
const SWITCH_FILTERS: [&str; 3] = [menu::SWITCH_RULES, menu::SWITCH_ACL, menu::SWITCH_VLANS];

impl<'a> Net<'a> {
    fn static_rows(&self, path: &str) -> Vec<&'a Fields> {
        let rows = enabled(self.model, path).map(|row| &row.fields);
        rows.filter(|row| !row.is_true("dynamic")).collect()
    }

    fn feature(
        &self,
        name: String,
        rows: &[&Fields],
        effect: Effect,
        touches: impl Fn(&Way) -> bool,
    ) -> Unmodelled {
        let mut settings: Vec<_> = Vec::new();
        for row in rows {
            let mut fields: Vec<_> = row.iter().collect();
            fields.retain(|(name, _)| !matches!(name.as_str(), "comment" | "bytes" | "packets"));
            fields.sort();
            settings.push(fields);
        }
        Unmodelled {
            key: key((&name, effect as u8, settings)),
            name,
            effect,
            places: self
                .ways()
                .iter()
                .filter(|way| touches(way))
                .map(|way| way.numbers)
                .collect(),
        }
    }

    /// Whether frames that go `way` cross an interface that `field` names. Without the field, or with a `!`, any may.
    fn may_cross(&self, way: &Way, row: &Fields, field: &str) -> bool {
        let mut crossed = way
            .climb
            .crossed
            .iter()
            .filter_map(|id| self.interface(*id));
        !row.has(field)
            || row.str(field).starts_with('!')
            || crossed.any(|it| it.is_named_in(row, field))
    }

    /// The features that touch packets of `family` as they come in.
    pub fn unmodelled(&self, family: Family) -> Vec<Unmodelled> {
        if self.is_as_it_stands() {
            return Vec::new();
        }
        let mut features = self.bridge_features();
        for path in SWITCH_FILTERS.into_iter().chain([menu::DOT1X]) {
            let rows = self.static_rows(path);
            let field = if path == menu::DOT1X {
                "interface"
            } else {
                "ports"
            };
            if !rows.is_empty() {
                let touches = |way: &Way| rows.iter().any(|row| self.may_cross(way, row, field));
                let name = format!("the rows of {path}");
                features.push(self.feature(name.clone(), &rows, Effect::Drops, touches));
                // A switch rule or a RADIUS server can move a frame to another VLAN.
                let moves = |row: &&Fields| row.has("new-vlan-id") || row.has("new-vrf");
                if path == menu::DOT1X || rows.iter().any(moves) {
                    features.push(self.feature(name, &rows, Effect::Diverts, touches));
                }
            }
        }
        for interface in self.interfaces() {
            if let Some(vrf) = self.vrf_of(interface) {
                let touches = |way: &Way| way.climb.end == Ok(interface.id);
                features.push(self.feature(format!("VRF `{vrf}`"), &[], Effect::Diverts, touches));
            }
        }
        if self.has_moved_caps() {
            let touches = |way: &Way| {
                self.interface(way.place.port)
                    .is_some_and(|port| port.kind == "cap")
            };
            let name = "the bridges and VLANs that CAPsMAN gives after this plan";
            features.push(self.feature(name.into(), &[], Effect::Diverts, touches));
        }
        let mut switches = self.model.rows(menu::SWITCHES);
        if switches.any(|switch| switch.fields.is_true("l3-hw-offloading")) {
            let touches = |way: &Way| {
                self.interface(way.place.port)
                    .is_some_and(|port| port.kind == "ether")
            };
            features.push(self.feature(
                "L3 hardware offloading".into(),
                &[],
                Effect::Bypasses,
                touches,
            ));
        }
        if family == Family::V4 {
            features.extend(self.ipv4_features());
        }
        features
    }

    /// Whether a plan has changed a datapath of the older CAPsMAN. The dynamic ports that stem from it are then out of date.
    fn has_moved_caps(&self) -> bool {
        let Some(as_read) = self.source.and_then(|source| source.as_read) else {
            return false;
        };
        let datapath = |row: &Row| {
            let mut fields = row.fields.clone();
            fields.retain(|name, _| {
                let name = name.trim_start_matches("datapath.");
                matches!(
                    name,
                    "datapath" | "bridge" | "vlan-id" | "vlan-mode" | "interface-list"
                )
            });
            fields
        };
        for path in ["/caps-man/datapath", "/caps-man/configuration"] {
            for row in self.model.rows(path) {
                let old = as_read.table(path).and_then(|table| table.get(row.id));
                if old.is_some_and(|old| datapath(old) != datapath(row)) {
                    return true;
                }
            }
        }
        false
    }

    fn ipv4_features(&self) -> Vec<Unmodelled> {
        let mut features = Vec::new();
        for hotspot in self.static_rows(menu::HOTSPOTS) {
            if let Some(interface) = self.interface_named(bytes(hotspot, "interface")) {
                let name = format!("the hotspot on `{}`", interface.name);
                let touches = |way: &Way| way.climb.end == Ok(interface.id);
                features.push(self.feature(name, &[], Effect::Diverts, touches));
            }
        }
        for (path, name) in [(menu::UPNP, "UPnP"), (menu::NAT_PMP, "NAT-PMP")] {
            if is_setting_on(self.model, path, "enabled") {
                let uplinks = self.shown_uplinks(Family::V4);
                let touches = |way: &Way| way.climb.end.is_ok_and(|end| uplinks.contains(&end));
                let name = format!("the port forwards that {name} makes");
                features.push(self.feature(name, &[], Effect::DivertsOwn, touches));
            }
        }
        if !self.static_rows(menu::KID_DEVICES).is_empty() {
            features.push(self.feature("kid control".into(), &[], Effect::DropsRouted, |_| true));
        }
        features
    }

    fn bridge_features(&self) -> Vec<Unmodelled> {
        let mut features = Vec::new();
        let is_bridged = |way: &Way| !way.climb.bridges.is_empty();
        let filter = self.static_rows(menu::BRIDGE_FILTER);
        for (effect, other_chain) in [
            (Effect::DropsRouted, "forward"),
            (Effect::DropsSwitched, "input"),
        ] {
            let mut drops = filter.clone();
            drops.retain(|rule| rule.str("action") == "drop" && rule.str("chain") != other_chain);
            if !drops.is_empty() {
                let touches = |way: &Way| {
                    // A rule in `output` meets whatever is routed into the bridge, wherever that came from.
                    drops.iter().any(|rule| {
                        rule.str("chain") == "output"
                            || (is_bridged(way)
                                && self.may_cross(way, rule, "in-interface")
                                && self.may_cross(way, rule, "in-bridge"))
                    })
                };
                let name = format!("the rules in {}", menu::BRIDGE_FILTER);
                features.push(self.feature(name, &filter, effect, touches));
            }
        }
        let nat = self.static_rows(menu::BRIDGE_NAT);
        let firewall = "`use-ip-firewall` of the bridges";
        let mut doubts = Vec::new();
        if !nat.is_empty() {
            let name = format!("the rules in {}", menu::BRIDGE_NAT);
            doubts.extend([
                (name.clone(), Effect::Diverts),
                (name, Effect::DropsSwitched),
            ]);
        }
        if is_setting_on(self.model, menu::BRIDGE_SETTINGS, "use-ip-firewall") {
            doubts.push((firewall.into(), Effect::DropsSwitched));
            // Prerouting then sees the bridge as the in-interface of tagged frames, and not their VLAN.
            if is_setting_on(
                self.model,
                menu::BRIDGE_SETTINGS,
                "use-ip-firewall-for-vlan",
            ) {
                doubts.push((firewall.into(), Effect::Diverts));
            }
        }
        for (name, effect) in doubts {
            features.push(self.feature(name, &nat, effect, is_bridged));
        }
        features
    }

    /// Whether a packet may have a packet mark before any rule of the IP firewall has set it. For `no-mark`, any mark.
    ///
    /// A bridge's rules can set one. Lock-out prediction does not always read those, so there a mark that no mangle
    /// rule sets is taken to come from somewhere.
    pub fn may_come_marked(&self, family: Family, mark: &Text) -> bool {
        let sets_it = |path| {
            let mut marks =
                enabled(self.model, path).filter_map(|rule| rule.fields.get("new-packet-mark"));
            marks.any(|set| set == mark || mark == "no-mark")
        };
        sets_it(menu::BRIDGE_FILTER)
            || sets_it(menu::BRIDGE_NAT)
            || (self.is_as_it_stands() && mark != "no-mark" && !sets_it(family.mangle()))
    }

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
                let mut destinations = Ranges::from(prefix);
                for (target, ranges) in self.targets(family, table) {
                    if target.prefix_length > prefix.prefix_len() {
                        destinations = destinations.without(ranges);
                    }
                }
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
