//! What becomes of first packets, and the questions that can be put to that.

use super::outcome::{Cause, Step};
use super::packets::{Cases, Packets};
use super::parts::Parts;
use super::pass::{Leg, Pass};
use super::router::Router;
use super::set::Set;
use super::space::{Space, TooLarge};
use crate::model::Id;
use crate::net::rows::key;
use crate::net::{Addresses, End, Family, Interface, Ranges, RuleRef, Service, Side};

/// Where some packets end. Every set holds the packets as they were sent, and may hang on free variables.
pub struct Fate<'a> {
    /// To the router itself, whether or not a service listens.
    pub delivered: Set,
    /// Routed, by out-interface.
    pub forwarded: Parts<Id>,
    /// Passed on by a bridge.
    pub switched: Set,
    pub dropped: Parts<Cause>,
    /// Those that may end anywhere, always for only some values of a free variable. The methods count them in.
    pub unknown: Set,
    /// By the rule of the filter that accepted them.
    pub accepted_by: Parts<RuleRef>,
    pub dst_nat: Parts<RuleRef>,
    pub src_nat: Parts<RuleRef>,
    /// Each rule that matched any, in the order in which they met it.
    pub steps: Vec<Step>,
    /// Those of `switched` that a host would send so.
    switched_to_neighbours: Set,
    pub(super) router: Router<'a>,
    /// For each family that has packets, its pass as it ended.
    pub(super) passes: Vec<Pass<'a>>,
}

impl<'a> Router<'a> {
    /// Follows `packets`, none of which belongs to a known connection.
    pub fn follow(&self, packets: &Set) -> Result<Fate<'a>, TooLarge> {
        let mut arrivals = Vec::new();
        for (interface, places) in self.net.places() {
            arrivals.extend(
                self.net
                    .interface(*interface)
                    .map(|interface| (interface, self.at_places(places))),
            );
        }
        self.follow_from(&arrivals, packets)
    }

    /// The same for packets that come in by an interface which the model does not show.
    pub fn follow_newcomer(
        &self,
        interface: &'a Interface<'a>,
        packets: &Set,
    ) -> Result<Fate<'a>, TooLarge> {
        let nowhere = self.at_places(&Ranges::one(0));
        let routed = (packets & &nowhere) - &self.space.switched();
        self.follow_from(&[(interface, nowhere)], &routed)
    }

    /// `arrivals` has the frames that each layer-3 interface takes.
    fn follow_from(
        &self,
        arrivals: &[(&'a Interface<'a>, Set)],
        packets: &Set,
    ) -> Result<Fate<'a>, TooLarge> {
        let space = &self.space;
        let taken =
            space.union(arrivals.iter().map(|(_, places)| places.clone())) - &space.switched();
        let passed_on = self.going(|way| way.is_switched) & &space.switched();
        let mut fate = Fate::new(self);
        for family in Family::BOTH {
            let packets = packets & &space.family(family);
            if packets.is_empty() {
                continue;
            }
            let mut pass = Pass::new(self, family, Leg::First, Packets::as_sent(space));
            pass.packets.interfaces[Side::In as usize] = Cases(arrivals.to_vec());
            pass.packets.state = pass.states_of_strangers();
            let (routed, switched) = (&packets & &taken, &packets & &passed_on);
            pass.note_gaps(&packets);
            pass.drop(Cause::Link, &(&packets - &routed - &switched));
            pass.note_unmodelled(&routed, &switched, |pass, places| {
                pass.router.at_places(places)
            });
            fate.switched |= &(switched - &pass.gone);
            pass.come_in(&routed);
            fate.take_in(pass);
        }
        if !fate.switched.is_empty() {
            fate.switched_to_neighbours = &fate.switched & &self.for_neighbours();
        }
        space.check()?;
        Ok(fate)
    }
}

impl<'a> Fate<'a> {
    fn new(router: &Router<'a>) -> Self {
        let none = router.space.none();
        Self {
            delivered: none.clone(),
            forwarded: Parts::default(),
            switched: none.clone(),
            dropped: Parts::default(),
            unknown: none.clone(),
            accepted_by: Parts::default(),
            dst_nat: Parts::default(),
            src_nat: Parts::default(),
            steps: Vec::new(),
            switched_to_neighbours: none,
            router: router.clone(),
            passes: Vec::new(),
        }
    }

    fn space(&self) -> &Space {
        &self.router.space
    }

    fn take_in(&mut self, mut pass: Pass<'a>) {
        let space = pass.space.clone();
        let record = std::mem::take(&mut pass.record);
        let [src_nat, dst_nat] = record.translated_by;
        self.dropped.extend(&space, record.dropped);
        self.accepted_by.extend(&space, record.accepted_by);
        self.src_nat.extend(&space, src_nat);
        self.dst_nat.extend(&space, dst_nat);
        let out = pass.packets.interfaces[Side::Out as usize].iter();
        let out = out.map(|(interface, set)| (interface.id, set - &pass.gone));
        self.forwarded.extend(&space, out);
        self.steps.extend(record.steps);
        self.delivered |= &(&pass.local - &pass.gone);
        self.unknown |= &pass.unknown;
        self.passes.push(pass);
    }

    pub fn to_router(&self) -> Set {
        &self.delivered | &self.unknown
    }

    /// Routed out of a layer-3 interface, or switched to a neighbour on it. For a slave, those that can leave by it.
    pub fn to_interface(&self, interface: Id) -> Set {
        let (router, links) = (&self.router, &self.router.net.links);
        let mut sets = vec![self.unknown.clone()];
        // The interface, then the bond or the bridge that it is a slave of, and so on.
        let stack = links.interfaces.stack(interface);
        for (out, packets) in self.forwarded.iter() {
            let leaves_by_it = match stack[..] {
                [] => false,
                [_] => *out == interface || router.segment_of(*out) == interface,
                _ => match links.exits(*out) {
                    Some(ports) => stack.iter().any(|slave| ports.contains(&slave.id)),
                    None => router.net.interface(*out).is_some_and(|out| {
                        stack
                            .iter()
                            .any(|master| master.id == out.id || Some(master.id) == out.parent)
                    }),
                },
            };
            if leaves_by_it {
                sets.push(packets.clone());
            }
        }
        if !self.switched_to_neighbours.is_empty() {
            let nearby = match stack[..] {
                [_] => router.entering(interface),
                _ => router.going(|way| {
                    let mut crossings = way.climb.bridges.iter();
                    crossings
                        .any(|crossing| stack.iter().any(|exit| links.passes_on(*crossing, exit)))
                }),
            };
            sets.push(nearby & &self.switched_to_neighbours);
        }
        self.space().union(sets)
    }

    /// Delivered, forwarded, or switched to a neighbour.
    pub fn to_anywhere(&self) -> Set {
        let forwarded = self.forwarded.iter().map(|(_, packets)| packets.clone());
        self.space()
            .union(forwarded.chain([self.to_router(), self.switched_to_neighbours.clone()]))
    }

    /// Delivered to a service's port, from a source that it answers.
    pub fn to_service(&self, service: &Service) -> Set {
        let protocols = service
            .protocols
            .iter()
            .map(|protocol| self.space().protocol(*protocol));
        let answered =
            self.of_passes(|pass| pass.addressed(End::Src, service.allowed.of(pass.family)));
        let reaching =
            self.space().union(protocols) & &self.ending_at_port(&Ranges::one(service.port.into()));
        (reaching & &answered & &self.delivered) | &self.unknown
    }

    /// Masqueraded out by a default route, though for a private address. Whether anyone out there has it is not known.
    pub fn maybe_to_nobody(&self) -> Set {
        let name = || "the private networks beyond the uplink".to_owned();
        let is_absent = self.space().maybe(key("beyond the uplink"), name);
        let public = Addresses::public();
        self.of_passes(|pass| {
            let packets = &pass.packets;
            let by_default = packets.hops.matching(self.space(), |hop| hop.is_default);
            let masqueraded = by_default & &packets.end(End::Src).translated & &is_absent;
            masqueraded - &pass.addressed(End::Dst, public.of(pass.family)) - &pass.encrypted
        })
    }

    /// The packets that `select` gives for the pass of their family.
    fn of_passes(&self, select: impl Fn(&Pass<'a>) -> Set) -> Set {
        let sets = self
            .passes
            .iter()
            .map(|pass| select(pass) & &self.space().family(pass.family));
        self.space().union(sets)
    }

    /// The packets whose destination after NAT is one of `addresses`, whether or not they arrive.
    pub fn ending_at(&self, addresses: &Addresses) -> Set {
        let possible =
            self.of_passes(|pass| self.space().all_if(!addresses.of(pass.family).is_empty()));
        self.of_passes(|pass| pass.addressed(End::Dst, addresses.of(pass.family)))
            | &(possible & &self.unknown)
    }

    /// The same for an address list of `router`.
    pub fn ending_in_list(&self, router: &Router, name: &[u8]) -> Set {
        let listed = |pass: &Pass| {
            router.in_list(
                pass.family,
                &pass.packets.end(End::Dst).address,
                &name.into(),
            )
        };
        self.of_passes(listed) | &self.unknown
    }

    /// The same for ports.
    pub fn ending_at_port(&self, ports: &Ranges) -> Set {
        self.of_passes(|pass| pass.among(&pass.packets.end(End::Dst).port, ports)) | &self.unknown
    }

    /// The packets whose `end` has another address or port after NAT than it has in `former`.
    pub fn translated_unlike(&self, former: &Self, end: End) -> Set {
        self.of_passes(|pass| {
            let Some(former) = former.passes.iter().find(|it| it.family == pass.family) else {
                return self.space().none();
            };
            let (old, new) = (former.packets.end(end), pass.packets.end(end));
            let mut changed = self.space().none();
            for (old, new) in [(&old.address, &new.address), (&old.port, &new.port)] {
                // Each way round sees that a fixed value may be the one that the packet had anyway.
                if old.0 != new.0 {
                    changed |= &(pass.differing(old, &new.0) & &pass.differing(new, &old.0));
                }
            }
            changed
        })
    }
}
