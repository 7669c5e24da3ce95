//! The parts of the view put together.

use std::cell::OnceCell;
use std::net::IpAddr;

use foldhash::{HashMap, HashSet};
use ipnet::IpNet;

use super::address_lists::{self, AddressList};
use super::addresses::{self, Address};
use super::family::{Addresses, Family, number_of};
use super::frames::{self, Climb, Links, Stop, Way};
use super::interfaces::{Interface, Interfaces};
use super::protocols::Outdated;
use super::ranges::Ranges;
use super::reads::{MENUS, RADIO_MENUS, RARE_MENUS, Source, dial_in_server, menu};
use super::routes::{Consulted, Hop, Routes, Target, is_checked_and_inactive};
use super::rows::enabled;
use super::rule::{Action, Nat, Rule, RuleRef, RuleTable, Rules};
use crate::base::text::{HIDDEN, Text};
use crate::model::{Id, Model};

/// What exists once for each family.
struct Stack<'a> {
    /// Those on a disabled interface too.
    configured: Vec<Address<'a>>,
    active: Vec<Address<'a>>,
    routes: Routes<'a>,
    rules: [Rules<'a>; 4],
    address_lists: OnceCell<HashMap<Text, AddressList>>,
    leasable: OnceCell<Ranges>,
    all_routes: OnceCell<Vec<(IpNet, Vec<Hop>)>>,
}

/// One state of a router, as a network.
pub struct Net<'a> {
    pub model: &'a Model,
    /// `None` for a router [as it stands](Self::as_it_stands).
    pub(super) source: Option<Source<'a>>,
    pub links: Links<'a>,
    stacks: [Stack<'a>; 2],
    ways: OnceCell<Vec<Way>>,
    places: OnceCell<Vec<(Id, Ranges)>>,
    has_secrets: OnceCell<bool>,
    /// The interface of a client that may dial in, once for each choice of interface lists that the profiles give.
    pub dial_ins: Vec<Interface<'a>>,
}

impl<'a> Net<'a> {
    /// The view for proofs: whatever the model does not show may be anything.
    pub fn new(model: &'a Model, source: Source<'a>) -> Self {
        let unleased = HashSet::default();
        let silent = Net::silent_gateways(source.as_read.unwrap_or(model), &unleased);
        Self::build(model, Some(source), &unleased, &silent)
    }

    /// The view of one who is connected now: the rows are all that there is, and the dynamic ones stay as they are.
    /// `unleased` are the dynamic addresses that are known to need no DHCP client.
    pub fn as_it_stands(model: &'a Model, unleased: &HashSet<Id>, silent: &HashSet<Text>) -> Self {
        Self::build(model, None, unleased, silent)
    }

    /// The gateways that fail their check on a router as it was read: nothing else keeps their routes inactive.
    pub fn silent_gateways(model: &'a Model, unleased: &HashSet<Id>) -> HashSet<Text> {
        let (net, mut silent) = (OnceCell::new(), HashSet::default());
        for family in Family::BOTH {
            let routes = enabled(model, family.route()).map(|route| &route.fields);
            for route in routes.filter(|route| is_checked_and_inactive(route)) {
                let net =
                    net.get_or_init(|| Self::build(model, None, unleased, &HashSet::default()));
                if net
                    .stack(family)
                    .routes
                    .resolves(net.all_interfaces(), route)
                {
                    silent.extend(route.get("gateway").cloned());
                }
            }
        }
        silent
    }

    fn build(
        model: &'a Model,
        source: Option<Source<'a>>,
        unleased: &HashSet<Id>,
        silent: &HashSet<Text>,
    ) -> Self {
        let links = Links::new(model, source.is_some_and(|source| source.is_export));
        let interfaces = &links.interfaces;
        let as_read = source.and_then(|source| source.as_read);
        let outdated = as_read.map_or_else(Outdated::default, |old| Outdated::between(old, model));
        let stacks = Family::BOTH.map(|family| {
            let clients = addresses::clients(model, interfaces, family);
            let mut configured = addresses::shown(model, interfaces, family, unleased);
            let connected = configured.iter().filter(|address| {
                source.is_none()
                    || interfaces
                        .get(address.interface)
                        .is_some_and(|it| vrf_of(model, it).is_none())
            });
            let mut routes = Routes::new(model, family, connected, &clients, silent, &outdated);
            if source.is_some() {
                addresses::add_leases(&mut configured, &clients, family);
                routes.follow_clients(interfaces, family, &clients);
                routes.drop_idle_tables(model);
            }
            let mut active = configured.clone();
            active.retain(|address| interfaces.is_up(address.interface));
            Stack {
                configured,
                active,
                routes,
                rules: RuleTable::ALL.map(|table| Rules::new(model, family, table)),
                address_lists: OnceCell::new(),
                all_routes: OnceCell::new(),
                leasable: OnceCell::new(),
            }
        });
        let mut dial_ins = Vec::new();
        if source.is_some() && dial_in_server(model).is_some() {
            dial_ins = interfaces.unseen();
            dial_ins.retain(|interface| interface.kind.ends_with("-in"));
        }
        Self {
            model,
            source,
            links,
            stacks,
            ways: OnceCell::new(),
            places: OnceCell::new(),
            has_secrets: OnceCell::new(),
            dial_ins,
        }
    }

    pub fn is_as_it_stands(&self) -> bool {
        self.source.is_none()
    }

    fn stack(&self, family: Family) -> &Stack<'a> {
        &self.stacks[family as usize]
    }

    fn all_interfaces(&self) -> &Interfaces<'a> {
        &self.links.interfaces
    }

    /// Whether the router may have rows in the menu that the model lacks.
    pub fn is_unread(&self, path: &str) -> bool {
        self.source
            .is_some_and(|source| source.is_unread(self.model, path))
    }

    /// The unread menus that put every packet of the family in doubt.
    pub fn gaps(&self, family: Family) -> Vec<&'static str> {
        self.source
            .map_or_else(Vec::new, |source| source.gaps(self.model, family))
    }

    pub fn interfaces(&self) -> &[Interface<'a>] {
        &self.all_interfaces().all
    }

    pub fn interface(&self, id: Id) -> Option<&Interface<'a>> {
        self.all_interfaces().get(id)
    }

    pub fn interface_named(&self, name: &[u8]) -> Option<&Interface<'a>> {
        self.all_interfaces().named(name)
    }

    pub fn name_of(&self, interface: Id) -> Text {
        self.interface(interface)
            .map(|it| it.name.clone())
            .unwrap_or_default()
    }

    /// The members of an interface list; `None` if there is no such list.
    pub fn interface_list(&self, name: &[u8]) -> Option<Vec<Id>> {
        let members = self.all_interfaces().in_list(name).map(|member| member.id);
        self.all_interfaces()
            .has_list(name)
            .then(|| members.collect())
    }

    /// Every way that a frame can get anywhere by.
    pub fn ways(&self) -> &[Way] {
        self.ways.get_or_init(|| self.links.ways())
    }

    /// By layer-3 interface, the numbers of the places whose frames it takes.
    pub fn places(&self) -> &[(Id, Ranges)] {
        self.places
            .get_or_init(|| frames::places_by_interface(self.ways()))
    }

    /// The layer-3 interface that takes some frames, if their replies can leave as they came.
    pub fn reached_both_ways(&self, climb: &Climb) -> Result<&Interface<'a>, Stop> {
        let end = climb.no_way_back.map_or(climb.end, Err)?;
        self.interface(end).ok_or(Stop::Removed)
    }

    /// The name of the VRF that holds an interface, unless that is `main`.
    pub fn vrf_of(&self, interface: &Interface) -> Option<&'a Text> {
        vrf_of(self.model, interface)
    }

    /// Says what stops some frames. `whose` is `our` or `these`.
    pub fn explain(&self, stop: Stop, whose: &str) -> String {
        let name = |id| self.name_of(id);
        let kind = |is_tagged| if is_tagged { "tagged" } else { "untagged" };
        // A VLAN's number is computed from rows, so it is hidden if any of them has it from a secret.
        let shown = |vlan: u16| {
            let sources = [menu::VLANS, menu::PORTS, menu::BRIDGES, menu::BRIDGE_VLANS];
            if self.has_secret_in(&sources, &["vlan-id", "vlan-ids", "pvid"]) {
                HIDDEN.to_owned()
            } else {
                vlan.to_string()
            }
        };
        match stop {
            Stop::Removed => {
                format!("the interface that {whose} frames come in through is removed")
            }
            Stop::Disabled(interface) => format!("interface `{}` is disabled", name(interface)),
            Stop::Loop(interface) => format!("interface `{}` is part of a loop", name(interface)),
            Stop::NotAdmitted {
                bridge,
                port,
                is_tagged,
            } => format!(
                "port `{}` of bridge `{}` does not admit {whose} {} frames",
                name(port),
                name(bridge),
                kind(is_tagged)
            ),
            Stop::NotSent {
                bridge,
                port,
                vlan,
                is_tagged,
            } => format!(
                "bridge `{}` filters VLANs and does not send VLAN {} {} to port `{}`",
                name(bridge),
                shown(vlan),
                kind(is_tagged),
                name(port)
            ),
            Stop::BridgeNotMember { bridge, vlan } => format!(
                "bridge `{}` filters VLANs and is not itself a member of VLAN {}",
                name(bridge),
                shown(vlan)
            ),
            Stop::NoVlanInterface { parent, vlan } => format!(
                "no VLAN interface on `{}` takes {whose} frames in VLAN {}",
                name(parent),
                shown(vlan)
            ),
        }
    }

    /// Whether any of these fields has a secret value in any of these menus.
    pub fn has_secret_in(&self, menus: &[&str], fields: &[&str]) -> bool {
        let mut rows = menus.iter().flat_map(|path| self.model.rows(path));
        rows.any(|row| {
            row.fields
                .iter()
                .any(|(name, text)| text.has_secret() && fields.contains(&name.as_str()))
        })
    }

    /// Whether an address, a port or a VLAN id comes from a secret. A set of packets may then give it away.
    pub fn has_secret_values(&self) -> bool {
        let fields = [
            "address",
            "allowed-address",
            "allowed-addresses4",
            "allowed-addresses6",
            "available-from",
            "bridge-pvid",
            "datapath.vlan-id",
            "dst-address",
            "dst-port",
            "gateway",
            "listen-port",
            "network",
            "port",
            "pvid",
            "src-address",
            "src-port",
            "to-address",
            "to-addresses",
            "to-ports",
            "vlan-id",
            "vlan-ids",
        ];
        *self.has_secrets.get_or_init(|| {
            let menus = [MENUS, RARE_MENUS, &RADIO_MENUS].concat();
            self.has_secret_in(&menus, &fields)
        })
    }

    /// The addresses that the router has, on interfaces that are up.
    pub fn addresses(&self, family: Family) -> &[Address<'a>] {
        &self.stack(family).active
    }

    /// The same with those on interfaces that are down.
    pub fn configured_addresses(&self, family: Family) -> &[Address<'a>] {
        &self.stack(family).configured
    }

    pub fn own_addresses(&self, family: Family) -> Ranges {
        let own = self
            .addresses(family)
            .iter()
            .map(|address| number_of(address.own));
        own.map(|own| (own, own)).collect()
    }

    /// The addresses that stand for a whole connected network, and that the router takes for itself too:
    /// the last of each in IPv4 (broadcast) and the first in IPv6 (any router).
    pub fn shared_addresses(&self, family: Family) -> Ranges {
        let mut shared = Vec::new();
        for network in self.addresses(family).iter().map(|address| address.network) {
            if network.prefix_len() + 1 < network.max_prefix_len() {
                let address = if family == Family::V4 {
                    network.broadcast()
                } else {
                    network.network()
                };
                shared.push((number_of(address), number_of(address)));
            }
        }
        shared.into_iter().collect()
    }

    /// Whether an address is in the block that stand-ins come from.
    pub fn may_stand_in(&self, family: Family, number: u128) -> bool {
        self.source.is_some() && addresses::may_stand_in(family, number)
    }

    /// What a lease that is not shown may be. It is taken not to clash with another network of the router.
    pub fn leasable(&self, family: Family) -> &Ranges {
        self.stack(family).leasable.get_or_init(|| {
            let usable = if family == Family::V4 {
                Addresses::unicast()
            } else {
                Addresses::public()
            };
            let networks = self
                .addresses(family)
                .iter()
                .filter(|address| !address.is_unknown);
            let taken =
                networks.map(|address| (address.network.network(), address.network.broadcast()));
            usable.without(&taken.collect()).of(family).clone()
        })
    }

    /// The connected networks of an interface.
    pub fn networks(&self, family: Family, interface: Id) -> Ranges {
        let addresses = self
            .addresses(family)
            .iter()
            .filter(|address| address.interface == interface);
        let networks = addresses.map(|address| address.network);
        networks
            .map(|network| (number_of(network.network()), number_of(network.broadcast())))
            .collect()
    }

    /// The address that the router sends from through `hop`, as `masquerade` picks it.
    pub fn source_for(&self, family: Family, hop: &Hop) -> Option<IpAddr> {
        let link_local = Addresses::link_local();
        let usable = self
            .addresses(family)
            .iter()
            .filter(|address| !link_local.contains(address.own));
        let best = usable.min_by_key(|address| {
            let has_gateway = hop
                .gateway
                .is_some_and(|gateway| address.network.contains(&gateway));
            (address.interface != hop.interface, !has_gateway)
        });
        hop.connected.or(best.map(|address| address.own))
    }

    /// What the main table does with a packet for `to`.
    pub fn route_to(&self, to: IpAddr, consulted: &mut Consulted) -> Option<Target> {
        let routes = &self.stack(Family::of(to)).routes;
        routes.look_up(self.all_interfaces(), to, consulted)
    }

    /// The addresses that a routing table has a route to, by what it does with them.
    pub fn targets(&self, family: Family, table: &[u8]) -> &[(Target, Ranges)] {
        self.stack(family)
            .routes
            .targets(self.all_interfaces(), table)
    }

    /// The routes of all tables, backups too, each with its hops.
    pub fn all_routes(&self, family: Family) -> &[(IpNet, Vec<Hop>)] {
        let stack = self.stack(family);
        stack
            .all_routes
            .get_or_init(|| stack.routes.all(self.all_interfaces()))
    }

    /// The prefixes of a table's routes whose gateway is on no known network.
    pub(super) fn stray_routes(&self, family: Family, table: &[u8]) -> Vec<IpNet> {
        self.stack(family)
            .routes
            .with_stray_gateway(self.all_interfaces(), table)
    }

    /// The addresses that a table routes as a protocol told it to, before a plan changed that protocol.
    pub(super) fn unsettled_routes(&self, family: Family, table: &[u8]) -> Option<&Ranges> {
        self.stack(family)
            .routes
            .unsettled(self.all_interfaces(), table)
    }

    /// The enabled rules of a table, in order.
    pub fn rules(&self, family: Family, table: RuleTable) -> &[Rule<'a>] {
        &self.stack(family).rules[table as usize].all
    }

    pub fn chain<'s>(
        &'s self,
        family: Family,
        table: RuleTable,
        name: &[u8],
    ) -> impl Iterator<Item = &'s Rule<'a>> + use<'s, 'a> {
        self.stack(family).rules[table as usize].chain(name)
    }

    /// Whether RouterOS marks the rule invalid, and passes over it, because it names a slave interface.
    pub fn is_invalid(&self, rule: &Rule) -> bool {
        rule.matchers().iter().any(|matcher| {
            matches!(matcher.name.as_str(), "in-interface" | "out-interface")
                && self
                    .interface_named(matcher.value.as_bytes())
                    .is_some_and(|it| it.master.is_some())
        })
    }

    /// The enabled rules that send a connection on to another address.
    pub fn port_forwards(&self) -> Vec<RuleRef> {
        let mut forwards = Vec::new();
        for rule in Family::BOTH
            .iter()
            .flat_map(|family| self.rules(*family, RuleTable::Nat))
        {
            let is_netmap =
                rule.action == Action::Translate(Nat::Netmap) && rule.chain != b"srcnat";
            if is_netmap || rule.fields().str("action") == "dst-nat" {
                forwards.push(rule.at.clone());
            }
        }
        forwards
    }

    /// The address lists that have rows.
    pub fn address_lists(&self, family: Family) -> &HashMap<Text, AddressList> {
        let lists = &self.stack(family).address_lists;
        lists.get_or_init(|| address_lists::read(self.model, family))
    }

    /// Whether the list has rows, or something that fills it, in either family.
    pub fn has_address_list(&self, name: &[u8]) -> bool {
        Family::BOTH.into_iter().any(|family| {
            self.address_lists(family).contains_key(name)
                || address_lists::is_filled(self.model, family, name)
        })
    }

    /// What may put any address on the list, beyond its static entries.
    pub fn openness(&self, family: Family, name: &Text) -> Option<String> {
        let source = self.source?;
        let list = self.address_lists(family).get(name.as_bytes());
        if list.is_some_and(|list| !list.host_names.is_empty()) {
            return Some(format!("what the host names in list `{name}` resolve to"));
        }
        if list.is_some_and(|list| !list.learned.is_empty())
            || address_lists::is_filled(self.model, family, name.as_bytes())
        {
            return Some(format!("the dynamic entries of list `{name}`"));
        }
        let unread = address_lists::unread_menu(self.model, source, family, name.as_bytes())?;
        Some(format!(
            "the entries of list `{name}`, since {unread} was not read in full"
        ))
    }
}

fn vrf_of<'a>(model: &'a Model, interface: &Interface) -> Option<&'a Text> {
    let mut vrfs = enabled(model, menu::VRFS).map(|vrf| &vrf.fields);
    let vrf = vrfs.find(|vrf| {
        !vrf.is_true("builtin")
            && vrf.str("name") != "main"
            && interface.is_named_in(vrf, "interfaces")
    })?;
    vrf.get("name")
}
