//! Sets of packets, and what can be asked of one.

use std::fmt;
use std::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, Sub, SubAssign};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};

use indexmap::IndexMap;

use super::diagram::{Level, Levels, Node, Operation, Removal, Store};
use super::numbering::Numbering;
use crate::base::mutex::lock;
use crate::net::rows::Key;
use crate::net::{Addresses, Family, Place, Ranges, TCP, UDP};

/// What tells packets apart, in the order of a diagram's levels.
///
/// The destination comes early because rules name more destinations than anything else. Further down, its
/// wide node would be stored again for each interface and source.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Field {
    Family,
    /// Whether the frame is for another host's MAC address.
    Switched,
    /// The connection state. Only the search for dead rules leaves it open; otherwise it follows from the rest.
    State,
    Dst,
    Place,
    /// The out-interface, likewise only for dead rules.
    Out,
    Src,
    Protocol,
    DstPort,
    SrcPort,
    /// The TCP flags, or the ICMP type and code.
    Detail,
    Ttl,
}

impl Field {
    /// Those that a packet has when it is sent.
    pub const OF_A_PACKET: [Self; 10] = [
        Self::Family,
        Self::Switched,
        Self::Dst,
        Self::Place,
        Self::Src,
        Self::Protocol,
        Self::DstPort,
        Self::SrcPort,
        Self::Detail,
        Self::Ttl,
    ];
}

pub const FIELDS: usize = Field::Ttl as usize + 1;

/// One packet, as a code for each field.
pub type Point = [u128; FIELDS];

/// The sets that nearly every question needs, each made when it is first asked for.
#[derive(Default)]
pub struct Common {
    pub families: [OnceLock<Node>; 2],
    pub icmp: OnceLock<Node>,
    pub ordinary: OnceLock<Node>,
}

/// What the sets of one space have in common.
pub struct Shared {
    pub store: Mutex<Store>,
    /// The names of the free variables, in the order in which they were met.
    pub variables: Mutex<IndexMap<Key, String>>,
    pub common: Common,
    /// IPv4, then IPv6.
    pub addresses: [Numbering; 2],
    pub places: Numbering,
}

impl Shared {
    /// A newer variable goes above the older ones, so that "this rule and none before it" adds one node.
    pub fn level_of_variable(position: usize) -> Level {
        Level::MAX - 1 - position as Level
    }

    pub fn numbering(&self, family: Family, field: Field) -> Option<&Numbering> {
        match field {
            Field::Src | Field::Dst => Some(&self.addresses[family as usize]),
            Field::Place => Some(&self.places),
            _ => None,
        }
    }

    pub fn highest(family: Family, field: Field) -> u128 {
        match field {
            Field::Family | Field::Switched => 1,
            Field::Src | Field::Dst => family.highest(),
            Field::Place => Place::HIGHEST_NUMBER,
            Field::Protocol | Field::Ttl => u8::MAX.into(),
            Field::DstPort | Field::SrcPort | Field::Detail => u16::MAX.into(),
            Field::State | Field::Out => u32::MAX.into(),
        }
    }
}

/// The protocols and ports of some packets, as they were dialled.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Services {
    /// Each that any of the packets has.
    pub protocols: Ranges,
    pub tcp: Ranges,
    pub udp: Ranges,
}

/// Packets as they arrive, each for some values of the free variables. It is cheap to clone and to compare.
#[derive(Clone)]
pub(crate) struct Set {
    pub(super) shared: Arc<Shared>,
    pub(super) node: Node,
}

impl Set {
    fn store(&self) -> MutexGuard<'_, Store> {
        lock(&self.shared.store)
    }

    pub(super) fn with(&self, node: Node) -> Self {
        Self {
            shared: Arc::clone(&self.shared),
            node,
        }
    }

    fn applied(&self, operation: Operation, other: &Self) -> Node {
        self.store().apply(operation, self.node, other.node)
    }

    pub fn is_empty(&self) -> bool {
        self.node == Node::EMPTY
    }

    /// Whether it holds every packet, whatever the free variables are.
    pub fn is_all(&self) -> bool {
        self.node == Node::FULL
    }

    pub fn intersects(&self, other: &Self) -> bool {
        let found = self
            .store()
            .glance(vec![(self.node, true), (other.node, true)]);
        found.unwrap_or_else(|| self.applied(Operation::And, other) != Node::EMPTY)
    }

    /// Whether it has a packet that is in each of `others`, and not in `except`.
    pub fn meets(&self, others: &[Self], except: &Self) -> bool {
        let mut terms = vec![(self.node, true), (except.node, false)];
        terms.extend(others.iter().map(|other| (other.node, true)));
        let found = self.store().glance(terms);
        found.unwrap_or_else(|| {
            let mut common = self.clone();
            for other in others {
                common &= other;
            }
            !common.is_subset(except)
        })
    }

    pub fn is_subset(&self, other: &Self) -> bool {
        if self == other {
            return true;
        }
        match self.plainly_exceeds([other]) {
            Some(exceeds) => !exceeds,
            None => self.applied(Operation::Without, other) == Node::EMPTY,
        }
    }

    /// Whether it has a packet that none of `others` has, if that is quickly seen.
    pub(super) fn plainly_exceeds<'s>(
        &self,
        others: impl IntoIterator<Item = &'s Self>,
    ) -> Option<bool> {
        let mut terms = vec![(self.node, true)];
        terms.extend(others.into_iter().map(|other| (other.node, false)));
        self.store().glance(terms)
    }

    #[must_use]
    pub(super) fn without_all(&self, others: Vec<Self>) -> Self {
        let nodes = others.iter().map(|other| other.node).collect();
        let union = self.store().union(nodes);
        self - &self.with(union)
    }

    #[must_use]
    pub fn complement(&self) -> Self {
        &self.with(Node::FULL) - self
    }

    /// The packets that it holds whatever the free variables are.
    #[must_use]
    pub fn must(&self) -> Self {
        self.settled(Node::EMPTY)
    }

    /// The packets that it holds for some values of the free variables.
    #[must_use]
    pub fn may(&self) -> Self {
        self.settled(Node::FULL)
    }

    /// No node is stored without need, so one that tests a variable has both members and non-members below it.
    fn settled(&self, in_doubt: Node) -> Self {
        let removal = Removal::Replace(in_doubt);
        self.with(self.store().remove(self.node, Levels::VARIABLES, removal))
    }

    /// The names of the free variables that it hangs on.
    pub fn unknowns(&self) -> Vec<String> {
        let variables = lock(&self.shared.variables);
        let store = self.store();
        let mut positions = Vec::new();
        if store.tests(self.node, Levels::VARIABLES) {
            for node in store.nodes_down_to(self.node, Level::MAX - 1) {
                if (FIELDS as Level..Level::MAX).contains(&store.level(node)) {
                    positions.push((Shared::level_of_variable(0) - store.level(node)) as usize);
                }
            }
        }
        positions.sort_unstable();
        let names: indexmap::IndexSet<&String> = positions
            .into_iter()
            .map(|position| &variables[position])
            .collect();
        names.into_iter().cloned().collect()
    }

    /// The packets that differ from one of its own in these fields at most.
    #[must_use]
    pub fn forget(&self, fields: &[Field]) -> Self {
        let levels = Levels::of(fields.iter().map(|field| *field as Level));
        self.with(self.store().remove(self.node, levels, Removal::Join))
    }

    /// Every packet that may dial a service which one of its own dials, in the same family.
    #[must_use]
    pub fn same_services(&self) -> Self {
        self.alike_in(&[Field::Protocol, Field::DstPort])
    }

    /// Every packet that has the family and these fields in common with one that it may hold.
    #[must_use]
    pub fn alike_in(&self, fields: &[Field]) -> Self {
        let others = Field::OF_A_PACKET.into_iter();
        let others = others.filter(|it| *it != Field::Family && !fields.contains(it));
        let levels = Levels::of(others.map(|field| field as Level));
        let possible = self.may();
        self.with(self.store().remove(possible.node, levels, Removal::Join))
    }

    /// The lowest and the highest code that its packets have in a field.
    pub(super) fn extent(&self, field: Field) -> (u128, u128) {
        let mut extent = (u128::MAX, 0);
        for (first, last) in self.store().project(self.node, field as Level) {
            extent = (extent.0.min(first), extent.1.max(last));
        }
        extent
    }

    /// For which values of the free variables it holds one packet: all, none, or some.
    #[must_use]
    pub fn at(&self, point: &Point) -> Self {
        let store = self.store();
        let mut node = self.node;
        while let Some(code) = point.get(store.level(node) as usize) {
            node = store.child_at(node, *code);
        }
        self.with(node)
    }

    /// The values that its packets of one family have in a field.
    pub fn values(&self, family: Family, field: Field) -> Ranges {
        let store = self.store();
        let mut node = self.node;
        if store.level(node) == Field::Family as Level {
            node = store.child_at(node, family as u128);
        }
        if node == Node::EMPTY {
            return Ranges::default();
        }
        let codes: Ranges = store.project(node, field as Level).into_iter().collect();
        let codes = codes.intersection(&Ranges::span(0, Shared::highest(family, field)));
        match self.shared.numbering(family, field) {
            Some(numbering) => numbering.decode(&codes),
            None => codes,
        }
    }

    fn addresses(&self, field: Field) -> Addresses {
        Addresses {
            v4: self.values(Family::V4, field),
            v6: self.values(Family::V6, field),
        }
    }

    pub fn sources(&self) -> Addresses {
        self.addresses(Field::Src)
    }

    /// As dialled.
    pub fn destinations(&self) -> Addresses {
        self.addresses(Field::Dst)
    }

    pub fn services(&self) -> Services {
        let mut store = self.store();
        let (protocol, port) = (Field::Protocol as Level, Field::DstPort as Level);
        let (mut protocols, mut tcp, mut udp) = (Vec::new(), Vec::new(), Vec::new());
        let nodes = store.nodes_down_to(self.node, protocol - 1);
        store.charge(nodes.len());
        for node in nodes
            .into_iter()
            .filter(|node| store.level(*node) >= protocol)
        {
            protocols.extend(store.project(node, protocol));
            for (number, ports) in [(TCP, &mut tcp), (UDP, &mut udp)] {
                let below = if store.level(node) == protocol {
                    store.child_at(node, number.into())
                } else {
                    node
                };
                ports.extend(store.project(below, port));
            }
        }
        let up_to = |ranges: Vec<_>, highest: u16| {
            Ranges::from_iter(ranges).intersection(&Ranges::span(0, highest.into()))
        };
        Services {
            protocols: up_to(protocols, u8::MAX.into()),
            tcp: up_to(tcp, u16::MAX),
            udp: up_to(udp, u16::MAX),
        }
    }
}

impl PartialEq for Set {
    fn eq(&self, other: &Self) -> bool {
        self.node == other.node
    }
}

impl Eq for Set {}

impl std::hash::Hash for Set {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.node.hash(state);
    }
}

impl fmt::Debug for Set {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.node.fmt(f)
    }
}

/// Defines an operator for a borrowed or an owned left side, and its assigning form.
macro_rules! operator {
    ($operation:ident, $trait:ident::$method:ident, $assign_trait:ident::$assign_method:ident) => {
        impl $trait<&Set> for &Set {
            type Output = Set;

            fn $method(self, other: &Set) -> Set {
                self.with(self.applied(Operation::$operation, other))
            }
        }

        impl $trait<&Set> for Set {
            type Output = Set;

            fn $method(mut self, other: &Set) -> Set {
                self.$assign_method(other);
                self
            }
        }

        impl $assign_trait<&Set> for Set {
            fn $assign_method(&mut self, other: &Set) {
                self.node = self.applied(Operation::$operation, other);
            }
        }
    };
}

operator!(And, BitAnd::bitand, BitAndAssign::bitand_assign);
operator!(Or, BitOr::bitor, BitOrAssign::bitor_assign);
operator!(Without, Sub::sub, SubAssign::sub_assign);
