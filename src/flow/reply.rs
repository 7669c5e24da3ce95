//! The way back: whether the answer to a packet that arrived gets to its sender.

use foldhash::HashMap;
use indexmap::IndexMap;

use super::fate::Fate;
use super::outcome::{Cause, Reply};
use super::packets::{Cases, Endpoint, Packets, Ttl, Value};
use super::parts::Parts;
use super::pass::{Leg, Pass, Rewrite};
use super::router::Router;
use super::set::Set;
use super::space::{ACK, SYN, TooLarge, USUAL_TTL, echo_types};
use crate::model::Id;
use crate::net::rows::key;
use crate::net::{Addresses, End, Hop, Mark, Ranges, Side, State, Stop, TCP, number_of};

impl<'a> Router<'a> {
    /// Follows the replies to those packets of `fate` that arrive and ask for one.
    pub fn reply(&self, fate: &Fate<'a>) -> Result<Reply, TooLarge> {
        let space = &self.space;
        let requests = space.requests();
        let mut reply = Reply {
            returned: &fate.unknown & &requests,
            lost: Parts::default(),
            steps: Vec::new(),
        };
        let one_way = self.going(|way| way.climb.no_way_back.is_some() && way.climb.end.is_ok());
        self.reply_through_bridges(&(&fate.switched & &requests), &mut reply);
        for first in &fate.passes {
            let local = &first.local & &requests;
            let mut back = first.replying(&Packets::as_sent(space).ends);
            back.drop(Cause::ForEveryone, &(first.for_everyone() & &local));
            back.go_out(&local, &first.way_back_on_link());
            back.conclude(first, &local, &one_way, &mut reply);

            let forwarded = first.packets.hops.matching(space, |_| true) & &requests;
            let mut back = first.replying(&Packets::as_sent(space).ends);
            back.packets.interfaces[Side::In as usize] =
                first.packets.interfaces[Side::Out as usize].clone();
            back.drop(Cause::Link, &(first.leaving_by_deaf_ports() & &forwarded));
            let direct = back.answered_directly(first, &forwarded, &mut reply);
            back.drop(Cause::PrivateSource, &(first.unanswerable() & &forwarded));
            let forwarded = forwarded - &direct;
            back.note_unmodelled(&forwarded, &space.none(), Pass::arriving_at);
            back.come_in(&forwarded);
            back.drop(Cause::NotTranslatedBack, &back.local.clone());
            back.conclude(first, &forwarded, &one_way, &mut reply);
        }
        space.check()?;
        Ok(reply)
    }

    /// A switched frame is answered through the port that it left by, and must leave again as it came.
    fn reply_through_bridges(&self, switched: &Set, reply: &mut Reply) {
        let links = &self.net.links;
        let (mut lost, mut doubtful) = (Vec::new(), Vec::new());
        for way in self.net.ways().iter().filter(|way| way.is_switched) {
            let (mut exits, mut deaf) = (0, 0);
            for crossing in &way.climb.bridges {
                for port in links.interfaces.slaves(crossing.bridge) {
                    if links.passes_on(*crossing, port) {
                        exits += 1;
                        deaf += usize::from(links.is_deaf(port, crossing.vlan));
                    }
                }
            }
            if deaf == exits || matches!(way.climb.no_way_back, Some(Stop::NotSent { .. })) {
                lost.push(way.numbers);
            } else if deaf > 0 {
                doubtful.push(way.numbers);
            }
        }
        let mut lost = self.at_places(&lost.into_iter().collect());
        if !doubtful.is_empty() {
            let name = || {
                "whether the host is on a port that sends its VLAN out and does not let it in"
                    .into()
            };
            lost |= &(self.at_places(&doubtful.into_iter().collect())
                & &self.space.maybe(key("deaf port"), name));
        }
        reply.returned |= &(switched - &lost);
        reply
            .lost
            .extend(&self.space, [(Cause::Link, lost & switched)]);
    }
}

impl<'a> Pass<'a> {
    /// The pass for the replies to this one's packets, whose ends were `sent`.
    pub fn replying(&self, sent: &[Endpoint; 2]) -> Self {
        let (space, first) = (&self.space, &self.packets);
        let mut packets = Packets::as_sent(space);
        for (end, other) in [(End::Src, End::Dst), (End::Dst, End::Src)] {
            packets.ends[end as usize] = Endpoint {
                translated: first.end(end).translated.clone(),
                ..first.end(other).clone()
            };
        }
        let tcp = space.protocol(TCP);
        let echo_reply = u128::from(echo_types(self.family).1) << 8;
        packets.detail = Cases(vec![
            (Value::Fixed(echo_reply), tcp.complement()),
            (Value::Fixed((SYN | ACK).into()), tcp),
        ]);
        packets.ttl = Cases::always(space, Ttl::Fixed(USUAL_TTL.into()));
        packets.marks[Mark::Connection as usize] = first.marks[Mark::Connection as usize].clone();
        let swapped = |end| if end == End::Src { End::Dst } else { End::Src };
        packets.listed = IndexMap::from_iter(
            first
                .listed
                .iter()
                .map(|((list, end), set)| ((*list, swapped(*end)), set.clone())),
        );

        let mut back = Self::new(&self.router, self.family, Leg::Reply, packets);
        // Without a connection, a SYN-ACK or an echo reply is invalid, and anything else opens one of its own.
        back.packets.state = Cases::always(space, State::Untracked);
        if self.is_tracking() {
            let stateless = space.stateless();
            back.packets.state = Cases(vec![
                (State::Invalid, stateless.complement()),
                (State::New, stateless),
            ]);
        }
        back.packets
            .state
            .overwrite(space, vec![(State::Established, first.tracked(space))]);
        for end in [End::Src, End::Dst] {
            let packets = first.end(end).translated.clone();
            if !packets.is_empty() {
                back.rewrites[swapped(end) as usize] = Some(Rewrite {
                    packets,
                    to: sent[end as usize].clone(),
                });
            }
        }
        back
    }

    /// For a link-local sender: the hop back through the interface that its packet came in by.
    pub fn way_back_on_link(&self) -> Cases<Hop> {
        let arrivals = self.packets.interfaces[Side::In as usize].iter();
        let hop = |interface| Hop {
            interface,
            gateway: None,
            connected: None,
            is_default: false,
            distance: 0,
        };
        Cases(
            arrivals
                .map(|(interface, set)| (hop(interface.id), set.clone()))
                .collect(),
        )
    }

    /// The replies that may come in at one of `places`.
    fn arriving_at(&self, places: &Ranges) -> Set {
        let all_places = self.router.net.places();
        self.packets.interfaces[Side::In as usize].matching(&self.space, |interface| {
            all_places
                .iter()
                .any(|(id, own)| *id == interface.id && !own.intersection(places).is_empty())
        })
    }

    /// The packets that are routed into a VLAN none of whose ports lets an answer in.
    fn leaving_by_deaf_ports(&self) -> Set {
        let links = &self.router.net.links;
        self.packets.interfaces[Side::Out as usize].matching(&self.space, |interface| {
            let deaf = links.deaf_exits(interface.id);
            !deaf.is_empty() && links.exits(interface.id) == Some(deaf)
        })
    }

    /// The packets that are addressed to a whole network or group.
    fn for_everyone(&self) -> Set {
        let own = self
            .router
            .net
            .own_addresses(self.family)
            .union(Addresses::link_local().of(self.family));
        self.addressed(End::Dst, &own).complement()
    }

    /// The packets that leave for the internet with a private source.
    fn unanswerable(&self) -> Set {
        let public = Addresses::public();
        let by_default_route = self
            .packets
            .hops
            .matching(&self.space, |hop| hop.is_default);
        let from_private = self
            .addressed(End::Src, public.of(self.family))
            .complement();
        let unknown_there = from_private - &self.translated_for_uplink() - &self.encrypted;
        by_default_route & &self.addressed(End::Dst, public.of(self.family)) & &unknown_there
    }

    /// The packets whose source was translated, and not to an address that is foreign to the interface which they leave by.
    ///
    /// Behind a provider's NAT the uplink's own address is private too, and is answered. One of the LAN is not.
    fn translated_for_uplink(&self) -> Set {
        let net = self.router.net;
        let mut translated = self.packets.end(End::Src).translated.clone();
        for (hop, leaving) in self.packets.hops.iter().filter(|(hop, _)| hop.is_default) {
            let mut near = net.networks(self.family, hop.interface);
            let mut is_known = !near.is_empty();
            for address in net.addresses(self.family) {
                if address.interface == hop.interface {
                    near = near.union(&Ranges::one(number_of(address.own)));
                    is_known &= !address.is_unknown;
                }
            }
            if is_known {
                translated -= &(leaving - &self.addressed(End::Src, &near));
            }
        }
        translated
    }

    /// A host that sees a neighbour as the source answers it directly. Returns those packets, and judges them.
    fn answered_directly(&mut self, first: &Self, forwarded: &Set, reply: &mut Reply) -> Set {
        let net = self.router.net;
        let own = net.own_addresses(self.family);
        let (mut direct, mut same_link) = (Vec::new(), Vec::new());
        for (hop, leaving) in first
            .packets
            .hops
            .iter()
            .filter(|(hop, _)| hop.connected.is_some())
        {
            let neighbours = net.networks(self.family, hop.interface).without(&own);
            let from_neighbour = first.addressed(End::Src, &neighbours) & leaving;
            let came_in_there = first.packets.interfaces[Side::In as usize]
                .matching(&self.space, |it| it.id == hop.interface);
            same_link.push(came_in_there & &from_neighbour);
            direct.push(from_neighbour);
        }
        let direct = self.space.union(direct) & forwarded;
        let returning = (self.space.union(same_link) & &direct) - &first.translated();
        self.drop(Cause::Bypasses, &(&direct - &returning));
        reply.returned |= &(returning - &self.gone);
        direct
    }

    fn translated(&self) -> Set {
        &self.packets.end(End::Src).translated | &self.packets.end(End::Dst).translated
    }

    /// Judges the replies to `packets` at the end of their pass, and adds them to `reply`.
    fn conclude(mut self, first: &Self, packets: &Set, one_way: &Set, reply: &mut Reply) {
        let space = self.space.clone();
        let established = self.packets.in_state(&space, State::Established);
        let altered = (first.translated() - &established) | &self.changed[0] | &self.changed[1];
        self.drop(Cause::NotTranslatedBack, &(altered & packets));
        let alive = packets - &self.gone;
        let arrivals = first.packets.interfaces[Side::In as usize].iter();
        let by_segment = arrivals.map(|(it, set)| (self.router.segment_of(it.id), set.clone()));
        let by_segment: HashMap<Id, Set> =
            Cases::merged(&space, by_segment).0.into_iter().collect();
        // Those that leave as they came are gathered, and not the others: all the sources that do not belong to an
        // interface, for each interface and destination, would be a far larger set.
        let mut homeward = Vec::new();
        for (interface, leaving) in self.packets.interfaces[Side::Out as usize].iter() {
            let came_in_there = by_segment.get(&self.router.segment_of(interface.id));
            let came_in_there = came_in_there.cloned().unwrap_or_else(|| space.none());
            let leaving = leaving - &self.gone;
            let cause = Cause::LeavesElsewhere(interface.name.clone());
            self.record.dropped.push((cause, &leaving - &came_in_there));
            homeward.push(leaving & &came_in_there);
        }
        let homeward = space.union(homeward) & &alive;
        self.record.dropped.push((Cause::Link, &homeward & one_way));

        reply.returned |= &((homeward - one_way) | &self.unknown);
        reply.lost.extend(&space, self.record.dropped);
        reply.steps.extend(self.record.steps);
    }
}
