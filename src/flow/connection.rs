//! One connection to the router itself: its first packet, its later ones, and the replies to each.

use std::net::IpAddr;

use super::outcome::{Cause, ChainEnd, Hook, Step};
use super::packets::{Cases, Packets, Value};
use super::pass::{Leg, Pass, Rewrite};
use super::router::Router;
use super::set::{Field, Set};
use super::space::{ACK, PSH, SYN, TooLarge};
use crate::net::RuleTable::{Filter, Mangle, Nat, Raw};
use crate::net::rows::key;
use crate::net::{End, Family, Hop, Interface, Mark, Ranges, Side, State, TCP, number_of};

/// Where operating systems take a client's port from.
pub const CLIENT_PORTS: (u128, u128) = (32768, 65535);

/// No sender is so far away that less is left of its TTL.
const LEAST_TTL: u128 = 16;

/// What is known of a connection. `None` may be anything.
#[derive(Debug, Clone, Copy)]
pub struct Dial<'a> {
    pub family: Family,
    pub client: Option<IpAddr>,
    /// The router's address, as it was dialled.
    pub local: Option<IpAddr>,
    pub protocol: Option<u8>,
    pub port: Option<u16>,
    pub interface: &'a Interface<'a>,
    /// Take it to the router and back as it is, whatever NAT and routing would do. Their rules are only matched.
    pub is_direct: bool,
}

impl<'a> Dial<'a> {
    /// A TCP connection of which both ends are known.
    pub fn tcp(
        (client, local): (IpAddr, IpAddr),
        port: u16,
        interface: &'a Interface<'a>,
        is_direct: bool,
    ) -> Self {
        Self {
            family: Family::of(client),
            client: Some(client),
            local: Some(local),
            protocol: Some(TCP),
            port: Some(port),
            interface,
            is_direct,
        }
    }
}

/// One way through the router.
#[derive(Debug, Clone)]
pub struct Journey {
    pub steps: Vec<Step>,
    pub dropped: Vec<(Cause, Set)>,
    pub chain_ends: Vec<ChainEnd>,
}

/// Packets of one state, and the replies to them.
pub struct Exchange<'a> {
    /// They differ only in what is not known, such as the client's port.
    pub packets: Set,
    pub inward: Journey,
    pub back: Journey,
    /// Those that routing gives to the router itself.
    pub local: Set,
    /// Those that get there, and whose replies leave.
    pub answered: Set,
    /// Those that the router sees come from another address.
    pub disguised: Set,
    /// The ways out that replies take.
    pub hops: Vec<(Hop, Set)>,
    arrived: Pass<'a>,
}

impl Exchange<'_> {
    /// The packets that are for this port after NAT.
    pub fn for_port(&self, port: u16) -> Set {
        self.arrived.among(
            &self.arrived.packets.end(End::Dst).port,
            &Ranges::one(port.into()),
        )
    }
}

impl<'a> Router<'a> {
    /// Follows the packet that opens a connection, and then those of the open connection.
    pub fn connect(&self, dial: &Dial<'a>) -> Result<[Exchange<'a>; 2], TooLarge> {
        let space = &self.space;
        let mut packets = space.with(Field::Ttl, &Ranges::span(LEAST_TTL, 255));
        if let Some(protocol) = dial.protocol {
            packets &= &space.protocol(protocol);
        }
        if dial.protocol == Some(TCP) {
            packets &= &space.with(
                Field::SrcPort,
                &Ranges::span(CLIENT_PORTS.0, CLIENT_PORTS.1),
            );
        }
        let mut sent = Packets::as_sent(space);
        let fixed = |number: u128| Cases::always(space, Value::Fixed(number));
        for (end, address) in [(End::Src, dial.client), (End::Dst, dial.local)] {
            if let Some(address) = address {
                sent.ends[end as usize].address = fixed(number_of(address));
            }
        }
        if let Some(port) = dial.port {
            sent.ends[End::Dst as usize].port = fixed(port.into());
        }
        sent.interfaces[Side::In as usize] = Cases::always(space, dial.interface);

        let mut first = Pass::new(self, dial.family, Leg::First, sent.clone());
        first.packets.detail = fixed(SYN.into());
        first.packets.state = first.state_if_tracked(State::New);
        let opening = first.exchange(dial, &sent, &packets);

        let mut later = Pass::new(self, dial.family, Leg::Later, sent.clone());
        let has_data = space.maybe(key("data"), || "whether a packet carries data".into());
        later.packets.detail = Cases(vec![
            (Value::Fixed(ACK.into()), has_data.complement()),
            (Value::Fixed((ACK | PSH).into()), has_data),
        ]);
        later.packets.state = later.state_if_tracked(State::Established);
        let opened = &opening.arrived.packets;
        later.packets.marks[Mark::Connection as usize] =
            opened.marks[Mark::Connection as usize].clone();
        for end in [End::Src, End::Dst] {
            let to = opened.end(end).clone();
            later.packets.ends[end as usize].translated = to.translated.clone();
            later.rewrites[end as usize] = Some(Rewrite {
                packets: to.translated.clone(),
                to,
            });
        }
        let open = later.exchange(dial, &sent, &packets);
        space.check()?;
        Ok([opening, open])
    }
}

impl<'a> Pass<'a> {
    fn state_if_tracked(&self, state: State) -> Cases<State> {
        Cases::always(
            &self.space,
            if self.is_tracking() {
                state
            } else {
                State::Untracked
            },
        )
    }

    fn exchange(mut self, dial: &Dial<'a>, sent: &Packets<'a>, packets: &Set) -> Exchange<'a> {
        if dial.is_direct {
            self.come_straight_in(packets);
        } else {
            self.come_in(packets);
        }
        let mut back = self.replying(&sent.ends);
        if self.leg == Leg::Later {
            back.leg = Leg::LaterReply;
            back.packets.detail = self.packets.detail.clone();
        }
        if dial.is_direct {
            back.packets.interfaces[Side::Out as usize] =
                Cases::always(&self.space, dial.interface);
            for table in [Raw, Mangle, Filter] {
                back.run(table, Hook::Output, packets);
            }
        } else {
            back.go_out(&self.local, &self.way_back_on_link());
        }
        Exchange {
            packets: packets.clone(),
            inward: self.journey(),
            back: back.journey(),
            local: self.local.clone(),
            answered: &self.local - &self.gone - &back.gone,
            disguised: self.packets.end(End::Src).translated.clone(),
            hops: back.packets.hops.0,
            arrived: self,
        }
    }

    fn come_straight_in(&mut self, packets: &Set) {
        self.run(Raw, Hook::Prerouting, packets);
        self.run(Mangle, Hook::Prerouting, packets);
        let before = self.packets.ends.clone();
        let new = self.packets.in_state(&self.space, State::New) & packets;
        for hook in [Hook::Prerouting, Hook::Input] {
            self.run(Nat, hook, &new);
            self.packets.ends.clone_from(&before);
        }
        self.run(Mangle, Hook::Input, packets);
        self.run(Filter, Hook::Input, packets);
        self.local = packets.clone();
    }

    fn journey(&mut self) -> Journey {
        let record = std::mem::take(&mut self.record);
        Journey {
            steps: record.steps,
            dropped: record.dropped,
            chain_ends: record.chain_ends,
        }
    }
}
