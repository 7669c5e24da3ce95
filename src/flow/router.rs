//! One router in one space, and the sets of packets that its configuration gives a meaning to.

use std::cell::RefCell;
use std::hash::Hash;
use std::rc::Rc;

use foldhash::HashMap;

use super::packets::{Cases, Value};
use super::set::{Field, Set};
use super::space::Space;
use super::wishes::Wishes;
use crate::base::text::Text;
use crate::model::Id;
use crate::net::rows::{Key, key};
use crate::net::{Address, Addresses, Family, Net, Place, Ranges, Way, where_longest};

/// Beyond this many ranges, whether a lease is among them is a free variable of its own.
const MOST_LEASE_RANGES: usize = 64;

/// What one who is connected now takes for granted. See [`Net::as_it_stands`].
#[derive(Debug, Clone, Default)]
pub struct Premises {
    /// The lists that may or may not hold an address, with a hash of the reasons. `None` is an end that is not known.
    pub doubtful_lists: HashMap<(Text, Option<u128>), Key>,
    /// The connection may have come through IPsec, NAT or a hotspot that the model does not show.
    pub is_unusual: bool,
    /// The VRF of the connection's interface. The firewall is said to see the VRF's own interface in its place.
    pub vrf: Option<Text>,
}

/// What is costly to work out for each rule or question anew.
#[derive(Default)]
struct Cache {
    listed: HashMap<(Family, Text, Value), Set>,
    openness: HashMap<(Family, Text), Option<String>>,
    answered: HashMap<Id, Set>,
    entering: HashMap<Id, Set>,
    hosts: Option<Addresses>,
}

/// The engine over one state of a router.
#[derive(Clone)]
pub struct Router<'a> {
    pub net: &'a Net<'a>,
    pub space: Space,
    pub(super) premises: Premises,
    cache: Rc<RefCell<Cache>>,
    pub(super) wishes: Rc<Wishes>,
}

impl<'a> Router<'a> {
    pub fn new(net: &'a Net<'a>, space: &Space) -> Self {
        Self::granting(net, space, Premises::default())
    }

    pub fn granting(net: &'a Net<'a>, space: &Space, premises: Premises) -> Self {
        Self {
            net,
            space: space.clone(),
            premises,
            cache: Rc::default(),
            wishes: Rc::default(),
        }
    }

    /// The answer to a question from one table of the cache, where `find` puts it the first time.
    fn remembered<Q: Eq + Hash>(
        &self,
        table: fn(&mut Cache) -> &mut HashMap<Q, Set>,
        question: Q,
        find: impl FnOnce() -> Set,
    ) -> Set {
        if let Some(known) = table(&mut self.cache.borrow_mut()).get(&question) {
            return known.clone();
        }
        let found = find();
        table(&mut self.cache.borrow_mut()).insert(question, found.clone());
        found
    }

    pub fn at_places(&self, places: &Ranges) -> Set {
        self.space.with(Field::Place, places)
    }

    /// The frames whose way passes `test`.
    pub fn going(&self, test: impl Fn(&Way) -> bool) -> Set {
        self.at_places(&self.net.places_where(&test))
    }

    /// The frames that a layer-3 interface takes, or for a slave all that cross it.
    ///
    /// The hosts of an interface also reach the router through a VRRP or MACVLAN interface on it, so those count.
    pub fn entering(&self, interface: Id) -> Set {
        self.remembered(
            |cache| &mut cache.entering,
            interface,
            || self.find_entering(interface),
        )
    }

    fn find_entering(&self, interface: Id) -> Set {
        if self
            .net
            .interface(interface)
            .is_some_and(|it| it.master.is_some())
        {
            return self.going(|way| way.climb.crossed.contains(&interface));
        }
        let mut sets = Vec::new();
        for (taker, places) in self.net.places() {
            if *taker == interface || self.segment_of(*taker) == interface {
                sets.push(self.at_places(places));
            }
        }
        self.space.union(sets)
    }

    /// The interface whose hosts a VRRP or MACVLAN interface shares. For any other, itself.
    pub fn segment_of(&self, interface: Id) -> Id {
        let shared = self
            .net
            .interface(interface)
            .filter(|it| it.vlan_id.is_none());
        shared.and_then(|it| it.parent).unwrap_or(interface)
    }

    pub fn entering_port(&self, port: Id, vlan: Option<u16>) -> Set {
        let tags = Vec::from_iter(vlan);
        self.at_places(&Ranges::one(Place { port, tags }.number()))
    }

    /// The layer-3 interfaces that the frames of an interface reach: itself, unless it is a slave.
    pub fn taking(&self, interface: Id) -> Vec<Id> {
        if self
            .net
            .interface(interface)
            .is_none_or(|it| it.master.is_none())
        {
            return vec![interface, self.segment_of(interface)];
        }
        let ways = self
            .net
            .ways()
            .iter()
            .filter(|way| way.climb.crossed.contains(&interface));
        ways.filter_map(|way| way.climb.end.ok()).collect()
    }

    fn per_family(ranges: impl Fn(Family) -> Ranges) -> Addresses {
        Addresses {
            v4: ranges(Family::V4),
            v6: ranges(Family::V6),
        }
    }

    /// With the stand-ins for leases.
    pub fn own_addresses(&self) -> Addresses {
        Self::per_family(|family| self.net.own_addresses(family))
    }

    /// Those of `addresses` that another host can have.
    pub fn hosts_among(&self, addresses: &Addresses) -> Addresses {
        let mut cache = self.cache.borrow_mut();
        addresses.intersection(cache.hosts.get_or_insert_with(|| {
            let shared = Self::per_family(|family| self.net.shared_addresses(family));
            Addresses::unicast()
                .without(&self.own_addresses())
                .without(&shared)
                .without(&Addresses::link_local())
        }))
    }

    /// The hosts on the connected networks of an interface.
    pub fn networks(&self, interface: Id) -> Addresses {
        let takers = self.taking(interface);
        self.hosts_among(&Self::per_family(|family| {
            let networks = takers.iter().map(|taker| self.net.networks(family, *taker));
            networks.fold(Ranges::default(), |all, more| all.union(&more))
        }))
    }

    /// The packets from sources that some route leads to through an interface, if only as a backup.
    pub fn answered_through(&self, interface: Id) -> Set {
        self.remembered(
            |cache| &mut cache.answered,
            interface,
            || self.sources_behind(interface),
        )
    }

    fn sources_behind(&self, interface: Id) -> Set {
        let takers = self.taking(interface);
        let mut sources = Self::per_family(|family| {
            let mut prefixes = Vec::new();
            for (prefix, hops) in self.net.all_routes(family) {
                if hops.iter().any(|hop| takers.contains(&hop.interface)) {
                    prefixes.push(*prefix);
                }
            }
            where_longest(&prefixes, self.net.targets(family, b"main"))
        });
        let tunnel = self.net.interface(interface);
        let allowed = tunnel.and_then(|it| self.net.allowed_addresses(it));
        let allowed = allowed.unwrap_or_else(Addresses::all);
        sources = sources.intersection(&allowed);
        let known = self.space.src(&self.hosts_among(&sources));
        // A route that the model does not show may lead to more of them.
        let mut sets = vec![known];
        for family in Family::BOTH {
            for hidden in self.net.hidden_routes(family, b"main") {
                if hidden.interfaces.iter().any(|exit| takers.contains(exit)) {
                    let hosts = self.hosts_among(
                        &Addresses::in_family(family, hidden.destinations).intersection(&allowed),
                    );
                    let leads_there = self
                        .space
                        .maybe(key((&hidden.name, family, interface)), || {
                            hidden.name.clone()
                        });
                    sets.push(self.space.src(&hosts) & &leads_there);
                }
            }
        }
        self.space.union(sets)
    }

    /// The interfaces that a default route of any table leads through.
    pub fn uplinks(&self, family: Family) -> Vec<Id> {
        let mut uplinks = self.net.shown_uplinks(family);
        // One that may be advertised, or whose gateway may be on the network of a lease.
        for hidden in self.net.hidden_routes(family, b"main") {
            if hidden.is_default {
                uplinks.extend(hidden.interfaces);
            }
        }
        uplinks.sort_unstable();
        uplinks.dedup();
        uplinks
    }

    /// The public addresses that lie behind a default route.
    pub fn internet(&self) -> Addresses {
        let public = Addresses::public();
        self.hosts_among(&Self::per_family(|family| {
            let uplinks = self.uplinks(family);
            if uplinks.is_empty() {
                return Ranges::default();
            }
            let mut inside = Vec::new();
            for (target, ranges) in self.net.targets(family, b"main") {
                if target.prefix_length > 0
                    && !target
                        .hops
                        .iter()
                        .any(|hop| uplinks.contains(&hop.interface))
                {
                    inside.extend(ranges.iter());
                }
            }
            public.of(family).without(&inside.into_iter().collect())
        }))
    }

    /// The frames that a host would send straight to their destination: those for a neighbour on its network,
    /// and all where the router has no address.
    pub(super) fn for_neighbours(&self) -> Set {
        let (mut sets, mut addressed) = (Vec::new(), Vec::new());
        let not_hosts = Addresses::all().without(&self.hosts_among(&Addresses::all()));
        for (interface, places) in self.net.places() {
            let segment = self.segment_of(*interface);
            let networks = Self::per_family(|family| self.net.networks(family, segment))
                .without(&Addresses::link_local());
            // The peers of a tunnel share a network, but reach each other only through the router.
            let is_tunnel = self
                .net
                .interface(segment)
                .is_some_and(|it| it.kind == "wg");
            if !networks.is_empty() && !is_tunnel {
                sets.push(self.space.dst(&networks.without(&not_hosts)) & &self.at_places(places));
                addressed.push(self.at_places(places));
            }
        }
        sets.push(
            self.going(|way| way.is_switched)
                - &self.space.union(addressed)
                - &self.space.dst(&not_hosts),
        );
        self.space.union(sets)
    }

    /// The frames that go to the MAC address which a host would pick: a neighbour's own, or else the router's.
    pub fn as_hosts_send(&self) -> Set {
        let (direct, switched) = (self.for_neighbours(), self.space.switched());
        (&direct & &switched) | &(switched | &direct).complement()
    }

    pub fn src_in_list(&self, name: &[u8]) -> Set {
        let src = Cases::always(&self.space, Value::Field(Field::Src));
        let sets = Family::BOTH
            .map(|family| self.in_list(family, &src, &name.into()) & &self.space.family(family));
        self.space.union(sets)
    }

    /// The packets whose `address` is one of `ranges`, where a stand-in is whatever its lease turns out to be.
    pub(super) fn has_address(
        &self,
        family: Family,
        address: &Cases<Value>,
        ranges: &Ranges,
    ) -> Set {
        address.select(&self.space, |value| self.value_is(family, *value, ranges))
    }

    fn value_is(&self, family: Family, value: Value, ranges: &Ranges) -> Set {
        let mut set = value.among(&self.space, family, ranges);
        if let Value::Fixed(number) = value
            && !self.net.may_stand_in(family, number)
        {
            return set;
        }
        for lease in self
            .net
            .addresses(family)
            .iter()
            .filter(|address| address.is_unknown)
        {
            let standing_in = value.among(&self.space, family, &lease.network.into());
            if !standing_in.is_empty() {
                set = (set - &standing_in) | &(standing_in & &self.lease_is(family, lease, ranges));
            }
        }
        set
    }

    /// For which values of the free variables a lease is one of `ranges`. It is taken not to clash with another network.
    fn lease_is(&self, family: Family, lease: &Address, ranges: &Ranges) -> Set {
        let possible = self.net.leasable(family);
        let matching = ranges.intersection(possible);
        if matching.is_empty() || matching == *possible {
            return self.space.all_if(!matching.is_empty());
        }
        let name = || {
            format!(
                "the address that `{}` is leased",
                self.net.name_of(lease.interface)
            )
        };
        if matching.len() > MOST_LEASE_RANGES {
            return self.space.maybe(key((lease.own, &matching)), name);
        }
        self.space.among(
            self.space.variable(key(lease.own), name),
            &matching,
            family.highest(),
        )
    }

    /// The packets whose `address` is on an address list.
    pub(super) fn in_list(&self, family: Family, address: &Cases<Value>, name: &Text) -> Set {
        address.select(&self.space, |value| {
            let question = (family, name.clone(), *value);
            self.remembered(
                |cache| &mut cache.listed,
                question,
                || self.value_in_list(family, *value, name),
            )
        })
    }

    fn value_in_list(&self, family: Family, value: Value, name: &Text) -> Set {
        let list = self.net.address_lists(family).get(name.as_bytes());
        let fixed = list.map_or(self.space.none(), |list| {
            self.value_is(family, value, &list.fixed)
        });
        if self.net.is_as_it_stands() {
            let address = if let Value::Fixed(number) = value {
                Some(number)
            } else {
                None
            };
            let more = match self.premises.doubtful_lists.get(&(name.clone(), address)) {
                Some(reasons) => self.space.maybe(key((name, value, reasons)), || {
                    format!("the entries of list `{name}`")
                }),
                None => list.map_or(self.space.none(), |list| {
                    value.among(&self.space, family, &list.learned)
                }),
            };
            return fixed | &more;
        }
        let mut cache = self.cache.borrow_mut();
        let openness = cache.openness.entry((family, name.clone()));
        match openness.or_insert_with(|| self.net.openness(family, name)) {
            Some(what) => {
                let host_names = list
                    .map(|list| &list.host_names)
                    .filter(|names| !names.is_empty());
                fixed
                    | &self
                        .space
                        .maybe(key((family, name, value, host_names)), || what.clone())
            }
            None => fixed,
        }
    }
}
