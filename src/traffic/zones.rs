//! The interfaces that hosts live behind, and the shortest names for groups of them.

use std::collections::BTreeSet;

use indexmap::IndexMap;

use super::view::View;
use super::words;
use crate::flow::Set;
use crate::model::Id;
use crate::net::{Addresses, Family, Interface, menu};

/// Names that RouterOS makes up, without their number. An interface list says more than one of these.
const MADE_UP_NAMES: [&str; 7] = [
    "bridge",
    "ether",
    "vlan",
    "pppoe-out",
    "lte",
    "sfp",
    "sfp-sfpplus",
];

/// A list with a longer name is a rule's helper, such as `accept-input-winbox`, and not what its one member is called.
const LONGEST_ALIAS: usize = 10;

pub struct Zone {
    pub name: String,
    /// Mostly one. A VRRP interface goes with the one that it runs on, and a thousand subscribers are one zone.
    pub interfaces: Vec<Id>,
    pub is_uplink: bool,
    /// The packets whose source could be a real host behind it. Only the family and the source are constrained.
    pub hosts: Set,
    /// The hosts on its own networks.
    pub networks: Addresses,
    /// Those networks, whole.
    pub prefixes: Addresses,
    /// It is on a bridge none of whose ports carries it, in some model.
    pub is_portless: bool,
}

/// Where a connection can end.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Target {
    Router,
    /// Through this uplink.
    Internet(usize),
    /// Behind an uplink, that is all but the internet.
    Zone(usize),
}

/// The zones of one router, or of the same router before and after a change.
pub struct Zones {
    pub all: Vec<Zone>,
    /// Those that have hosts.
    pub inhabited: BTreeSet<usize>,
    pub targets: Vec<Target>,
    pub internet: Addresses,
    /// The first and the last address of each network, which no host has.
    pub reserved: Addresses,
    /// The router's own addresses.
    pub own: Addresses,
    /// Those, and the networks of the zones that are no uplinks.
    local: Addresses,
    /// The interface lists, with the zones that are in them and have hosts.
    lists: Vec<(String, BTreeSet<usize>)>,
}

fn zone_name(interface: &Interface) -> String {
    if interface.row.fields.is_true("dynamic") && interface.kind.ends_with("-in") {
        format!("{} clients", interface.kind.trim_end_matches("-in"))
    } else {
        interface.name.to_string()
    }
}

/// The networks on some interfaces, whole.
fn prefixes(views: &[&View], interfaces: &[Id]) -> Addresses {
    let mut prefixes = Addresses::default();
    for view in views {
        for address in Family::BOTH.iter().flat_map(|it| view.net().addresses(*it)) {
            if !address.is_unknown && interfaces.contains(&address.interface) {
                prefixes = prefixes.union(&address.network.into());
            }
        }
    }
    prefixes.without(&Addresses::link_local())
}

impl Zone {
    /// `addresses`, with each of the zone's networks made whole of which they hold all the hosts.
    pub fn rounded(&self, addresses: &Addresses) -> Addresses {
        let mut rounded = addresses.clone();
        for span in self.prefixes.spans() {
            let prefix = Addresses::from_iter([span]);
            let hosts = self.networks.intersection(&prefix);
            if !hosts.is_empty() && hosts.without(addresses).is_empty() {
                rounded = rounded.union(&prefix);
            }
        }
        rounded
    }
}

/// The routed interfaces of all views, by the name of their zone.
fn routed_interfaces(views: &[&View]) -> IndexMap<String, Vec<Id>> {
    let mut by_name: IndexMap<String, Vec<Id>> = IndexMap::new();
    let mut seen = BTreeSet::new();
    for view in views {
        for interface in view.net().interfaces() {
            if interface.is_routed() && seen.insert(interface.id) {
                let segment = view.net().interface(view.router.segment_of(interface.id));
                let name = zone_name(segment.unwrap_or(interface));
                by_name.entry(name).or_default().push(interface.id);
            }
        }
    }
    by_name
}

impl Zones {
    /// An interface that both views have is named as in `latest`.
    pub fn new<'a>(latest: &View<'a>, former: Option<&View<'a>>) -> Self {
        let views = &Vec::from_iter([latest].into_iter().chain(former));
        let space = latest.space();
        let mut uplinks = BTreeSet::new();
        let mut internet = Addresses::default();
        let mut local = Addresses::default();
        for view in views {
            for family in Family::BOTH {
                uplinks.extend(view.router.uplinks(family));
            }
            internet = internet.union(&view.router.internet());
            local = local.union(&view.router.own_addresses());
        }
        let own = local.clone();
        let mut reserved = Addresses::default();
        let mut all = Vec::new();
        for (name, interfaces) in routed_interfaces(views) {
            let mut hosts = Vec::new();
            let mut networks = Addresses::default();
            for view in views {
                for id in &interfaces {
                    hosts.push(view.router.answered_through(*id));
                    networks = networks.union(&view.router.networks(*id));
                }
            }
            // A routing protocol may bring a route to anywhere. Those who are surely there say more.
            let hosts = space.union(hosts) - &space.src(&Addresses::link_local());
            let sure = hosts.must();
            let is_portless = views.iter().any(|view| {
                let exits = |id: &Id| view.net().links.exits(*id);
                interfaces
                    .iter()
                    .all(|id| exits(id).is_some_and(|ports| ports.is_empty()))
            });
            let zone = Zone {
                name,
                is_uplink: interfaces.iter().any(|id| uplinks.contains(id)),
                hosts: if sure.is_empty() && !is_portless {
                    hosts
                } else {
                    sure
                },
                networks: networks.without(&Addresses::link_local()),
                prefixes: prefixes(views, &interfaces),
                is_portless,
                interfaces,
            };
            let prefixes = &zone.prefixes;
            reserved = reserved.union(&prefixes.without(&zone.networks).without(&own));
            internet = internet.without(prefixes);
            if !zone.is_uplink {
                local = local.union(prefixes);
            }
            all.push(zone);
        }
        let mut zones = Self {
            all,
            inhabited: BTreeSet::new(),
            targets: vec![Target::Router],
            internet: internet.without(&local),
            reserved,
            own,
            local,
            lists: Vec::new(),
        };
        zones.finish(latest);
        zones
    }

    fn finish(&mut self, view: &View) {
        let local_sources = view.space().src(&self.local.union(&self.reserved));
        for (index, zone) in self.all.iter_mut().enumerate() {
            if zone.is_uplink {
                // While a network is missing, the default route answers for it. It is not out there, though.
                zone.hosts -= &local_sources;
                self.targets.push(Target::Internet(index));
            }
            self.targets.push(Target::Zone(index));
            if !zone.hosts.is_empty() {
                self.inhabited.insert(index);
            }
        }
        let net = view.net();
        for list in net.model.rows(menu::LISTS) {
            let Some(name) = list.fields.get("name") else {
                continue;
            };
            if list.fields.is_true("builtin") {
                continue;
            }
            let members = net.interface_list(name.as_bytes()).unwrap_or_default();
            let mut zones = self.inhabited.clone();
            zones.retain(|zone| {
                let interfaces = &self.all[*zone].interfaces;
                interfaces.iter().any(|id| members.contains(id))
            });
            if !zones.is_empty() {
                self.lists.push((name.to_string(), zones));
            }
        }
        self.lists
            .sort_by_key(|(name, zones)| (std::cmp::Reverse(zones.len()), name.len()));
    }

    /// Whether the target lies behind the zone itself.
    pub fn is_within(target: Target, zone: usize) -> bool {
        target == Target::Zone(zone) || target == Target::Internet(zone)
    }

    /// Whether connections from the zone to the target come from an uplink and leave by one.
    pub fn is_transit(&self, target: Target, zone: usize) -> bool {
        let (Target::Zone(to) | Target::Internet(to)) = target else {
            return false;
        };
        self.all[zone].is_uplink && self.all[to].is_uplink
    }

    /// What real hosts send, wherever they are.
    pub fn usual(&self, view: &View) -> Set {
        let space = view.space();
        let unreal = self.reserved.union(&Addresses::link_local());
        // An address that the router gains or loses is no host's just because the router lacks it.
        (space.ordinary() & view.as_hosts_send()) - &space.dst(&unreal) - &space.src(&self.own)
    }

    /// Whether the router would answer any host through the zone.
    pub fn has_hosts(&self, view: &View, zone: usize) -> bool {
        let zone = &self.all[zone];
        let mut interfaces = zone.interfaces.iter();
        interfaces.any(|id| view.router.answered_through(*id).intersects(&zone.hosts))
    }

    /// The packets that come in from a zone, whatever their source.
    pub fn entering(&self, view: &View, zone: usize) -> Set {
        let interfaces = self.all[zone].interfaces.iter();
        let routed =
            interfaces.filter(|id| view.net().interface(**id).is_some_and(Interface::is_routed));
        view.space()
            .union(routed.map(|id| view.router.entering(*id)))
    }

    /// Those of them that its own hosts send.
    pub fn sent_by(&self, view: &View, zone: usize) -> Set {
        self.entering(view, zone) & &self.all[zone].hosts
    }

    fn leaving(zone: &Zone, view: &View) -> Set {
        let interfaces = zone.interfaces.iter();
        let routed =
            interfaces.filter(|id| view.net().interface(**id).is_some_and(Interface::is_routed));
        view.space()
            .union(routed.map(|id| view.fate.to_interface(*id)))
    }

    /// The packets for the router's own networks that it sends out of an uplink, as for want of a route.
    pub fn astray(&self, view: &View, uplink: usize) -> Set {
        Self::leaving(&self.all[uplink], view) & &view.fate.ending_at(&self.local)
    }

    /// The packets that arrive at a target.
    pub fn arriving(&self, view: &View, target: Target) -> Set {
        let zone = match target {
            Target::Router => return view.fate.to_router(),
            Target::Internet(zone) | Target::Zone(zone) => &self.all[zone],
        };
        let leaving = Self::leaving(zone, view);
        if !zone.is_uplink {
            return leaving;
        }
        let to_internet = view.fate.ending_at(&self.internet);
        match target {
            Target::Internet(_) => leaving & &to_internet,
            // What is sent to the uplink for want of a local network arrives nowhere.
            _ => leaving - &to_internet - &view.fate.ending_at(&self.local),
        }
    }

    /// The addresses that a target stands for. The router's are not looked at.
    pub fn addresses(&self, target: Target) -> Option<&Addresses> {
        match target {
            Target::Router => None,
            Target::Internet(_) => Some(&self.internet),
            Target::Zone(zone) => Some(&self.all[zone].networks),
        }
    }

    /// `LAN`, `guest, iot` or `any`. The zone `free` may be counted in where that gives a shorter name.
    pub fn name(&self, zones: &BTreeSet<usize>, free: Option<usize>) -> String {
        let mut rest = zones.clone();
        let is_meant = |zone: &usize| zones.contains(zone) || Some(*zone) == free;
        if zones.len() > 2 && self.inhabited.iter().all(is_meant) {
            return "any".into();
        }
        let mut names = Vec::new();
        for (name, members) in &self.lists {
            let covered: Vec<usize> = members.intersection(&rest).copied().collect();
            let says_more = match covered[..] {
                [] => false,
                [only] => {
                    members.len() == 1 && self.has_made_up_name(only) && name.len() <= LONGEST_ALIAS
                }
                _ => true,
            };
            if says_more && members.iter().all(is_meant) {
                names.push(name.as_str());
                rest.retain(|zone| !members.contains(zone));
            }
        }
        names.extend(rest.iter().map(|zone| self.all[*zone].name.as_str()));
        words::names(&names)
    }

    /// As [`Zones::name`], for where connections end.
    pub fn name_targets(&self, targets: &BTreeSet<Target>, free: Option<usize>) -> String {
        let mut names = Vec::new();
        if targets.contains(&Target::Router) {
            names.push("router".to_owned());
        }
        if targets.iter().any(|it| matches!(it, Target::Internet(_))) {
            names.push("internet".to_owned());
        }
        let mut zones = BTreeSet::new();
        for target in targets {
            if let Target::Zone(zone) = target {
                zones.insert(*zone);
            }
        }
        if !zones.is_empty() {
            names.push(self.name(&zones, free));
        }
        if names == ["router", "internet", "any"] {
            return "any".into();
        }
        names.join(", ")
    }

    fn has_made_up_name(&self, zone: usize) -> bool {
        let name = &self.all[zone].name;
        MADE_UP_NAMES.contains(&name.trim_end_matches(|c: char| c.is_ascii_digit()))
    }
}
