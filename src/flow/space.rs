//! The space of all packets, in which sets are made.

use std::fmt;
use std::sync::{Arc, Mutex, OnceLock};

use foldhash::HashSet;

use super::diagram::{Level, Node, Store};
use super::numbering::Numbering;
use super::set::{Common, Field, Point, Set, Shared};
use crate::base::mutex::lock;
use crate::net::rows::Key;
use crate::net::{Addresses, Family, Net, Place, Ranges, RuleTable, TCP, Test};

/// Lists and route tables with more ranges than this are renumbered.
const LONG: usize = 64;

pub const FIN: u8 = 0x01;
pub const SYN: u8 = 0x02;
pub const RST: u8 = 0x04;
pub const PSH: u8 = 0x08;
pub const ACK: u8 = 0x10;

pub const USUAL_TTL: u8 = 64;

/// The ICMP types of an echo request and of its reply.
pub fn echo_types(family: Family) -> (u8, u8) {
    match family {
        Family::V4 => (8, 0),
        Family::V6 => (128, 129),
    }
}

/// The rules combine in more ways than can be worked through.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct TooLarge;

impl fmt::Display for TooLarge {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(
            "the rules divide packets in too many ways to work through in a few seconds and 400 MB",
        )
    }
}

/// Sets can be combined only with others of the same space. A clone is the same space.
#[derive(Clone)]
pub struct Space {
    nothing: Set,
}

impl Space {
    /// A space that suits these routers. It works for any other too, but may be slower.
    pub fn new(nets: &[&Net]) -> Self {
        let addresses = Family::BOTH.map(|family| {
            let own: Vec<Ranges> = nets
                .iter()
                .flat_map(|net| [net.own_addresses(family), net.shared_addresses(family)])
                .collect();
            let mut lists: Vec<&Ranges> = own.iter().collect();
            for net in nets {
                lists.extend(long_lists(net, family));
            }
            Numbering::new(family.highest(), &distinct(lists))
        });
        let places = nets
            .iter()
            .flat_map(|net| net.places())
            .map(|(_, places)| places);
        let shared = Shared {
            store: Mutex::new(Store::new()),
            variables: Mutex::default(),
            common: Common::default(),
            addresses,
            places: Numbering::new(Place::HIGHEST_NUMBER, &distinct(places.collect())),
        };
        Self {
            nothing: Set {
                shared: Arc::new(shared),
                node: Node::EMPTY,
            },
        }
    }

    pub(super) fn shared(&self) -> &Shared {
        &self.nothing.shared
    }

    /// Whether the sets made so far are right. Ask before concluding anything from one.
    pub fn check(&self) -> Result<(), TooLarge> {
        self.charge(0)
    }

    /// Starts the count of work anew, for a space that answers many small questions. The bound on memory stays.
    pub fn renew(&self) {
        lock(&self.shared().store).forget_work();
    }

    /// Counts work against the bound.
    pub(super) fn charge(&self, work: usize) -> Result<(), TooLarge> {
        let mut store = lock(&self.shared().store);
        store.charge(work);
        if store.is_exhausted() {
            Err(TooLarge)
        } else {
            Ok(())
        }
    }

    pub fn none(&self) -> Set {
        self.nothing.clone()
    }

    pub fn all(&self) -> Set {
        self.nothing.with(Node::FULL)
    }

    pub(super) fn all_if(&self, condition: bool) -> Set {
        if condition { self.all() } else { self.none() }
    }

    pub fn union(&self, sets: impl IntoIterator<Item = Set>) -> Set {
        self.union_of(&mut sets.into_iter())
    }

    fn union_of(&self, sets: &mut dyn Iterator<Item = Set>) -> Set {
        let nodes = sets.map(|set| set.node).collect();
        self.nothing.with(lock(&self.shared().store).union(nodes))
    }

    /// The set where the number at a level is among `codes`.
    pub(super) fn among(&self, level: Level, codes: &Ranges, highest: u128) -> Set {
        self.nothing
            .with(lock(&self.shared().store).among(level, codes.iter(), highest))
    }

    /// The packets with one of `values` in a field. For an address, that makes sense only within `family`.
    pub(super) fn field(&self, family: Family, field: Field, values: &Ranges) -> Set {
        let highest = Shared::highest(family, field);
        match self.shared().numbering(family, field) {
            Some(numbering) => self.among(field as Level, &numbering.encode(values), highest),
            None => self.among(field as Level, values, highest),
        }
    }

    /// The same for a field that is alike in both families.
    pub(super) fn with(&self, field: Field, values: &Ranges) -> Set {
        self.field(Family::V4, field, values)
    }

    /// The level of the free variable that `key` stands for. `name` is called if it is new.
    pub(super) fn variable(&self, key: Key, name: impl FnOnce() -> String) -> Level {
        let mut variables = lock(&self.shared().variables);
        let entry = variables.entry(key);
        let position = entry.index();
        entry.or_insert_with(name);
        Shared::level_of_variable(position)
    }

    /// Everything, if a free variable is true.
    pub(super) fn maybe(&self, key: Key, name: impl FnOnce() -> String) -> Set {
        self.among(self.variable(key, name), &Ranges::one(1), 1)
    }

    /// Everything, divided by which of `count` values a free variable has.
    pub(super) fn choice(&self, key: Key, count: usize, name: impl FnOnce() -> String) -> Vec<Set> {
        if count == 1 {
            return vec![self.all()];
        }
        let (level, count) = (self.variable(key, name), count as u128);
        (0..count)
            .map(|value| self.among(level, &Ranges::one(value), count - 1))
            .collect()
    }

    /// The set of one packet.
    pub(super) fn only(&self, point: &Point) -> Set {
        let family = if point[Field::Family as usize] == 0 {
            Family::V4
        } else {
            Family::V6
        };
        let mut only = self.all();
        for field in Field::OF_A_PACKET.into_iter().rev() {
            only &= &self.among(
                field as Level,
                &Ranges::one(point[field as usize]),
                Shared::highest(family, field),
            );
        }
        only
    }

    fn once(&self, known: &OnceLock<Node>, make: impl FnOnce() -> Set) -> Set {
        self.nothing.with(*known.get_or_init(|| make().node))
    }

    pub fn family(&self, family: Family) -> Set {
        self.once(&self.shared().common.families[family as usize], || {
            self.with(Field::Family, &Ranges::one(family as u128))
        })
    }

    fn addressed(&self, field: Field, addresses: &Addresses) -> Set {
        self.union(
            Family::BOTH.map(|family| {
                self.field(family, field, addresses.of(family)) & &self.family(family)
            }),
        )
    }

    pub fn src(&self, addresses: &Addresses) -> Set {
        self.addressed(Field::Src, addresses)
    }

    /// As dialled.
    pub fn dst(&self, addresses: &Addresses) -> Set {
        self.addressed(Field::Dst, addresses)
    }

    pub fn protocol(&self, number: u8) -> Set {
        self.protocols(&Ranges::one(number.into()))
    }

    pub fn protocols(&self, numbers: &Ranges) -> Set {
        self.with(Field::Protocol, numbers)
    }

    /// ICMP in IPv4, and ICMPv6 in IPv6.
    pub fn icmp(&self) -> Set {
        self.once(&self.shared().common.icmp, || {
            self.union(Family::BOTH.map(|it| self.family(it) & &self.protocol(it.icmp())))
        })
    }

    /// As dialled, in any protocol.
    pub fn dst_ports(&self, ports: &Ranges) -> Set {
        self.with(Field::DstPort, ports)
    }

    /// The frames that are sent to another host's MAC address, and not to the router's.
    pub fn switched(&self) -> Set {
        self.with(Field::Switched, &Ranges::one(1))
    }

    /// The TCP packets that have just the flags `wanted` of FIN, SYN, RST and ACK.
    pub(super) fn tcp_with(&self, wanted: u8) -> Set {
        let flags = (0..=u8::MAX).filter(|flags| flags & (FIN | SYN | RST | ACK) == wanted);
        let flags = flags.map(|flags| (flags.into(), flags.into())).collect();
        self.protocol(TCP) & &self.with(Field::Detail, &flags)
    }

    /// The packets of a family's ICMP that have one of these types.
    pub(super) fn icmp_with(&self, family: Family, types: &[u8]) -> Set {
        let codes = types
            .iter()
            .map(|kind| u128::from(*kind) << 8)
            .map(|base| (base, base + 255));
        self.family(family)
            & &self.protocol(family.icmp())
            & &self.with(Field::Detail, &codes.collect())
    }

    /// The packets of protocols in which connection tracking takes any packet for the start of a connection.
    pub(super) fn stateless(&self) -> Set {
        (self.protocol(TCP) | &self.icmp()).complement()
    }

    /// Every packet that opens a connection.
    pub fn new_connections(&self) -> Set {
        self.union([
            self.tcp_with(SYN),
            self.icmp_with(Family::V4, &[8, 13, 15, 17]),
            self.icmp_with(Family::V6, &[128, 139]),
            self.stateless(),
        ])
    }

    /// Those that a host answers: a plain SYN, a ping, or any packet of another protocol.
    pub(super) fn requests(&self) -> Set {
        let mut requests = self.protocol(TCP) & &self.with(Field::Detail, &Ranges::one(SYN.into()));
        for family in Family::BOTH {
            let ping = Ranges::one(u128::from(echo_types(family).0) << 8);
            requests |= &(self.icmp() & &self.family(family) & &self.with(Field::Detail, &ping));
        }
        requests | &self.stateless()
    }

    /// The packets with which hosts usually open a connection.
    pub fn ordinary(&self) -> Set {
        self.once(&self.shared().common.ordinary, || self.find_ordinary())
    }

    fn find_ordinary(&self) -> Set {
        let mut hosts = Addresses::unicast();
        let from_a_host = self.src(&hosts);
        // The stand-ins for leases are in 0.0.0.0/8, and can be dialled.
        hosts.v4 = hosts.v4.union(&Ranges::span(1, 0xFF_FFFF));
        self.with(Field::Ttl, &Ranges::one(USUAL_TTL.into()))
            & &self.with(Field::SrcPort, &Ranges::span(32768, 60999))
            & &self.requests()
            & &from_a_host
            & &self.dst(&hosts)
    }
}

fn distinct(mut lists: Vec<&Ranges>) -> Vec<&Ranges> {
    let mut seen = HashSet::default();
    lists.retain(|list| seen.insert(*list));
    lists
}

/// The long ones among the address lists that rules ask about, and among the shares of the main table.
fn long_lists<'n>(net: &'n Net, family: Family) -> Vec<&'n Ranges> {
    let mut names = indexmap::IndexSet::new();
    for rule in RuleTable::ALL
        .iter()
        .flat_map(|table| net.rules(family, *table))
    {
        for matcher in rule.matchers() {
            if let Test::AddressList(_, name) = &matcher.test {
                names.insert(name);
            }
        }
    }
    let named = names
        .into_iter()
        .filter_map(|name| net.address_lists(family).get(name.as_bytes()));
    let routed = net
        .targets(family, b"main")
        .iter()
        .map(|(_, ranges)| ranges);
    let lists = named.map(|list| &list.fixed).chain(routed);
    lists.filter(|list| list.len() > LONG).collect()
}
