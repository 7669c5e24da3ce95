//! One pass of some packets through the router, and the record that it keeps.
//!
//! A packet that is dropped is not taken out of the sets that later stages work on. It is noted as *gone*, and left
//! out of whatever is recorded afterwards. What 2,000 filter rules let through is a large diagram, and this way
//! NAT, routing and the reply never have to work through it.

use super::outcome::{Cause, ChainEnd, DeadRule, Step};
use super::packets::{Cases, Endpoint, Packets, Value};
use super::router::Router;
use super::set::Set;
use super::space::Space;
use crate::net::rows::Key;
use crate::net::{End, Family, Ranges, RuleRef};

/// Which packets of a connection a pass is about. A `limit` may match one and not the other.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Leg {
    First,
    Reply,
    /// Those of a connection that is open, and the replies to them.
    Later,
    LaterReply,
    /// Any packet that a chain may see, of any connection.
    Any,
}

/// A translation that connection tracking repeats, or undoes, for the packets of a known connection.
#[derive(Clone)]
pub struct Rewrite {
    pub packets: Set,
    pub to: Endpoint,
}

#[derive(Clone, Default)]
pub struct Record {
    pub steps: Vec<Step>,
    pub dropped: Vec<(Cause, Set)>,
    pub accepted_by: Vec<(RuleRef, Set)>,
    /// By [`End`], the rules that translated it.
    pub translated_by: [Vec<(RuleRef, Set)>; 2],
    pub chain_ends: Vec<ChainEnd>,
    /// Each visit to a rule that no packet reached and matched. Kept only for [`Leg::Any`].
    pub misses: Vec<DeadRule>,
}

#[derive(Clone)]
pub struct Pass<'a> {
    pub router: Router<'a>,
    pub space: Space,
    pub family: Family,
    pub leg: Leg,
    pub packets: Packets<'a>,
    /// By [`End`].
    pub rewrites: [Option<Rewrite>; 2],
    /// By [`End`], the packets that a NAT rule has changed in this pass.
    pub changed: [Set; 2],
    /// Dropped, or lost track of.
    pub gone: Set,
    /// Those of them that may have ended anywhere.
    pub unknown: Set,
    /// The packets that the switch chip routes, unseen by the firewall.
    pub offloaded: Set,
    /// The packets that routing gave to the router itself.
    pub local: Set,
    /// Those that got as far as the `forward` chains.
    pub forwarding: Set,
    /// Those that an IPsec policy encrypted on their way out.
    pub encrypted: Set,
    pub record: Record,
}

impl<'a> Pass<'a> {
    pub fn new(router: &Router<'a>, family: Family, leg: Leg, packets: Packets<'a>) -> Self {
        let space = router.space.clone();
        Self {
            router: router.clone(),
            family,
            leg,
            packets,
            rewrites: [None, None],
            changed: [space.none(), space.none()],
            gone: space.none(),
            unknown: space.none(),
            offloaded: space.none(),
            local: space.none(),
            forwarding: space.none(),
            encrypted: space.none(),
            record: Record::default(),
            space,
        }
    }

    /// The packets for which `value` is now one of `ranges`. A stand-in counts as the address that it is.
    pub fn among(&self, value: &Cases<Value>, ranges: &Ranges) -> Set {
        value.among(&self.space, self.family, ranges)
    }

    /// The same for the address of one end.
    pub fn addressed(&self, end: End, ranges: &Ranges) -> Set {
        self.among(&self.packets.end(end).address, ranges)
    }

    pub fn drop(&mut self, cause: Cause, packets: &Set) {
        let dropped = packets - &self.gone;
        if !dropped.is_empty() {
            self.gone |= packets;
            self.record.dropped.push((cause, dropped));
        }
    }

    /// Something that is not known may drop `packets`.
    pub fn may_drop(&mut self, packets: &Set, key: Key, name: &str) {
        if !packets.is_empty() {
            let drops = self.space.maybe(key, || name.to_owned());
            self.drop(Cause::Unmodelled(name.to_owned()), &(drops & packets));
        }
    }

    /// Something that is not known may leave `packets` alone, drop them, or send them anywhere.
    pub fn lose_track(&mut self, packets: &Set, key: Key, name: &str) {
        if packets.is_empty() {
            return;
        }
        let choices = self.space.choice(key, 3, || name.to_owned());
        self.drop(Cause::Unmodelled(name.to_owned()), &(packets & &choices[1]));
        let diverted = packets & &choices[2];
        self.unknown |= &(&diverted - &self.gone);
        self.gone |= &diverted;
    }
}
