//! The features in use that bear on traffic and are not modelled. Each is a doubt about the packets that it can touch.

use std::collections::BTreeSet;

use foldhash::HashSet;

use super::family::Family;
use super::frames::Way;
use super::ranges::Ranges;
use super::reads::menu;
use super::rows::{Key, bytes, enabled, is_setting_on, key, number};
use super::view::Net;
use crate::base::text::Text;
use crate::model::{Fields, Id, Model};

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

/// Menus of the switch chip that can drop a frame.
const SWITCH_FILTERS: [&str; 3] = [menu::SWITCH_RULES, menu::SWITCH_ACL, menu::SWITCH_VLANS];

impl<'a> Net<'a> {
    pub(super) fn static_rows(&self, path: &str) -> Vec<&'a Fields> {
        let rows = enabled(self.model, path).map(|row| &row.fields);
        rows.filter(|row| !row.is_true("dynamic")).collect()
    }

    /// The places from which frames go a way that passes `test`.
    pub fn places_where(&self, test: &dyn Fn(&Way) -> bool) -> Ranges {
        let ways = self.ways().iter().filter(|way| test(way));
        ways.map(|way| way.numbers).collect()
    }

    fn feature(
        &self,
        name: String,
        rows: &[&Fields],
        effect: Effect,
        touches: &dyn Fn(&Way) -> bool,
    ) -> Unmodelled {
        let mut settings: Vec<_> = Vec::new();
        for row in rows {
            let mut fields: Vec<_> = row.iter().collect();
            fields.retain(|(name, _)| !matches!(name.as_str(), "comment" | "bytes" | "packets"));
            fields.sort_unstable();
            settings.push(fields);
        }
        Unmodelled {
            key: key((&name, effect as u8, settings)),
            name,
            effect,
            places: self.places_where(touches),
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
                features.push(self.feature(name.clone(), &rows, Effect::Drops, &touches));
                // A switch rule or a RADIUS server can move a frame to another VLAN.
                let moves = |row: &&Fields| row.has("new-vlan-id") || row.has("new-vrf");
                if path == menu::DOT1X || rows.iter().any(moves) {
                    features.push(self.feature(name, &rows, Effect::Diverts, &touches));
                }
            }
        }
        for interface in self.interfaces() {
            if let Some(vrf) = self.vrf_of(interface) {
                let touches = |way: &Way| way.climb.end == Ok(interface.id);
                features.push(self.feature(format!("VRF `{vrf}`"), &[], Effect::Diverts, &touches));
            }
        }
        let comes_by = |way: &Way, kind| {
            self.interface(way.place.port)
                .is_some_and(|port| port.kind == kind)
        };
        if self.has_moved_caps() {
            let name = "the bridges and VLANs that CAPsMAN gives after this plan";
            features.push(self.feature(name.into(), &[], Effect::Diverts, &|way| {
                comes_by(way, "cap")
            }));
        }
        for interface in self.mixing_tags() {
            let name = format!(
                "which frames have an 802.1ad tag on `{}`",
                self.name_of(interface)
            );
            let touches = |way: &Way| way.climb.crossed.contains(&interface);
            features.push(self.feature(name, &[], Effect::Diverts, &touches));
        }
        let mut switches = self.model.rows(menu::SWITCHES);
        if switches.any(|switch| switch.fields.is_true("l3-hw-offloading")) {
            let touches = |way: &Way| comes_by(way, "ether");
            features.push(self.feature(
                "L3 hardware offloading".into(),
                &[],
                Effect::Bypasses,
                &touches,
            ));
        }
        if family == Family::V4 {
            features.extend(self.ipv4_features());
        }
        features
    }

    /// The interfaces on which it matters whether a tag is one of 802.1Q or of 802.1ad. The model knows only its number.
    ///
    /// A bridge takes a tag of the other kind for none. So such a frame gets into the `pvid` of its port with the tag
    /// still on it, and from there to a VLAN interface that the port would otherwise not lead to.
    fn mixing_tags(&self) -> BTreeSet<Id> {
        let (mut mixing, mut filtering) = (BTreeSet::new(), HashSet::default());
        for bridge in enabled(self.model, menu::BRIDGES).map(|row| &row.fields) {
            if bridge.is_true("vlan-filtering")
                && let Some(interface) = self.interface_named(bytes(bridge, "name"))
            {
                filtering.insert(interface.id);
                if !matches!(bridge.str("ether-type"), "" | "0x8100") {
                    mixing.insert(interface.id);
                }
            }
        }
        let mut seen = HashSet::default();
        for vlan in enabled(self.model, menu::VLANS).map(|row| &row.fields) {
            if let Some(parent) = self.interface_named(bytes(vlan, "interface")) {
                let (id, is_service) = (number(vlan, "vlan-id"), vlan.is_true("use-service-tag"));
                seen.insert((parent.id, id, is_service));
                let has_twin = seen.contains(&(parent.id, id, !is_service));
                if has_twin || (is_service && filtering.contains(&parent.id)) {
                    mixing.insert(parent.id);
                }
            }
        }
        mixing
    }

    /// Whether a plan has changed where the older CAPsMAN puts clients. The dynamic ports that it made are then out of date.
    fn has_moved_caps(&self) -> bool {
        let Some(as_read) = self.source.and_then(|source| source.as_read) else {
            return false;
        };
        for path in [
            "/caps-man/datapath",
            "/caps-man/configuration",
            "/caps-man/interface",
        ] {
            for row in self.model.rows(path) {
                let old = as_read.table(path).and_then(|table| table.get(row.id));
                if old.is_some_and(|old| datapath(&old.fields) != datapath(&row.fields)) {
                    return true;
                }
            }
        }
        caps_client_vlans(as_read) != caps_client_vlans(self.model)
    }

    fn ipv4_features(&self) -> Vec<Unmodelled> {
        let mut features = Vec::new();
        for hotspot in self.static_rows(menu::HOTSPOTS) {
            if let Some(interface) = self.interface_named(bytes(hotspot, "interface")) {
                let name = format!("the hotspot on `{}`", interface.name);
                let touches = |way: &Way| way.climb.end == Ok(interface.id);
                features.push(self.feature(name, &[], Effect::Diverts, &touches));
            }
        }
        for (path, name) in [(menu::UPNP, "UPnP"), (menu::NAT_PMP, "NAT-PMP")] {
            if is_setting_on(self.model, path, "enabled") {
                let uplinks = self.shown_uplinks(Family::V4);
                let touches = |way: &Way| way.climb.end.is_ok_and(|end| uplinks.contains(&end));
                let name = format!("the port forwards that {name} makes");
                features.push(self.feature(name, &[], Effect::DivertsOwn, &touches));
            }
        }
        if !self.static_rows(menu::KID_DEVICES).is_empty() {
            features.push(self.feature("kid control".into(), &[], Effect::DropsRouted, &|_| true));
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
                features.push(self.feature(name, &filter, effect, &touches));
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
            features.push(self.feature(name, &nat, effect, &is_bridged));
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
}

/// The fields of a row of the older CAPsMAN that say where its clients go.
fn datapath(row: &Fields) -> Fields {
    let mut fields = row.clone();
    fields.retain(|name, _| {
        matches!(
            name.trim_start_matches("datapath."),
            "configuration" | "datapath" | "bridge" | "vlan-id" | "vlan-mode" | "interface-list"
        )
    });
    fields
}

/// The VLANs that the access list of the older CAPsMAN gives some clients.
fn caps_client_vlans(model: &Model) -> Vec<&str> {
    let rows = enabled(model, "/caps-man/access-list").filter(|row| row.fields.has("vlan-id"));
    rows.map(|row| row.fields.str("vlan-id")).collect()
}
