//! The stages of the IP layer, in the order in which a packet meets them.
//!
//! ```text
//! in -> raw -> tracking -> mangle -> dst-nat -> routing -+-> mangle, filter, NAT input -> the router
//!                                                        +-> mangle, filter forward -+
//! the router -> routing -> raw, mangle, filter output -> routing again --------------+-> mangle -> src-nat -> out
//! ```

use super::chains::TtlChange;
use super::outcome::{Cause, Hook};
use super::packets::{Cases, NO_MARK};
use super::pass::{Leg, Pass};
use super::routing::Routed;
use super::set::Set;
use super::space::ACK;
use crate::base::words::first_of;
use crate::model::Id;
use crate::net::RuleTable::{Filter, Mangle, Nat, Raw};
use crate::net::rows::{is_setting_off, is_setting_on, key, setting};
use crate::net::{
    Addresses, Effect, End, Family, Hop, Mark, Ranges, Side, State, TCP, UDP, menu, number_of,
};

/// The ICMPv6 types of neighbour and multicast discovery, which are never tracked.
const DISCOVERY: [u8; 8] = [130, 131, 132, 133, 134, 135, 136, 143];

impl Pass<'_> {
    pub fn is_tracking(&self) -> bool {
        !is_setting_off(self.router.net.model, menu::TRACKING, "enabled")
    }

    /// The state of packets that belong to no known connection.
    pub fn states_of_strangers(&self) -> Cases<State> {
        let (space, model) = (&self.space, self.router.net.model);
        if !self.is_tracking() {
            return Cases::always(space, State::Untracked);
        }
        let mut new = space.new_connections();
        if !is_setting_off(model, menu::TRACKING, "loose-tcp-tracking") {
            new |= &space.tcp_with(ACK);
        }
        let untracked = space.icmp_with(Family::V6, &DISCOVERY);
        let invalid = (&new | &untracked).complement();
        Cases(vec![
            (State::New, new),
            (State::Untracked, untracked),
            (State::Invalid, invalid),
        ])
    }

    /// Puts `packets` in doubt if a menu was not read that any of them may depend on.
    pub fn note_gaps(&mut self, packets: &Set) {
        let gaps = self.router.net.gaps(self.family);
        if !gaps.is_empty() {
            let verb = if gaps.len() == 1 { "was" } else { "were" };
            let name = format!(
                "{}, which {verb} not read",
                first_of(gaps.iter(), gaps.len(), 3)
            );
            self.lose_track(packets, key(&gaps), &name);
        }
        if self.has_custom_lookups() {
            self.lose_track(
                packets,
                key("policy-rules"),
                "the chains that `policy-rules` names",
            );
        }
    }

    /// Lets the features that are not modelled have their way with frames that come in at the places that `at` gives.
    pub fn note_unmodelled(
        &mut self,
        routed: &Set,
        switched: &Set,
        at: impl Fn(&Self, &Ranges) -> Set,
    ) {
        for feature in self.router.net.unmodelled(self.family) {
            let (touched, name) = (at(self, &feature.places), &feature.name);
            let meaning = key((feature.key, self.leg));
            let own = || self.addressed(End::Dst, &self.local_destinations());
            match feature.effect {
                Effect::Drops => self.may_drop(&((routed | switched) & &touched), meaning, name),
                Effect::DropsRouted => self.may_drop(&(touched & routed), meaning, name),
                Effect::DropsSwitched => self.may_drop(&(touched & switched), meaning, name),
                Effect::Diverts => self.lose_track(&(touched & routed), meaning, name),
                Effect::DivertsOwn if self.leg == Leg::First => {
                    let with_ports = self.space.protocol(TCP) | &self.space.protocol(UDP);
                    self.lose_track(&(touched & routed & &own() & &with_ports), meaning, name)
                }
                Effect::DivertsOwn => {}
                Effect::Bypasses => {
                    let offloaded =
                        (touched - &own()) & &self.space.maybe(meaning, || name.clone());
                    self.offloaded |= &offloaded;
                }
            }
        }
    }

    /// Takes packets from their in-interface to the router, or out of it again.
    pub fn come_in(&mut self, packets: &Set) {
        let model = self.router.net.model;
        if self.family == Family::V6 && is_setting_on(model, self.family.settings(), "disable-ipv6")
        {
            return self.drop(Cause::Link, packets);
        }
        self.check_wireguard(Side::In, packets);
        let (decrypted, discarded) = self.by_ipsec_policy(Side::In);
        self.packets.decrypted = decrypted;

        self.run(Raw, Hook::Prerouting, packets);
        self.run(Mangle, Hook::Prerouting, packets);
        self.run_nat(Hook::Prerouting, End::Dst, packets);

        let packets = packets - &self.drop_martians(packets);
        self.check_reverse_path(&packets);
        self.drop(Cause::IpsecPolicy, &(discarded & &packets));
        let routed = self.route(&self.packets, &packets);
        self.local = routed.local.clone();
        let onward = self.take_hops(routed);

        let local = self.local.clone();
        self.run(Mangle, Hook::Input, &local);
        self.run(Filter, Hook::Input, &local);
        self.run_nat(Hook::Input, End::Src, &local);
        self.forward(&onward);
    }

    fn forward(&mut self, packets: &Set) {
        if packets.is_empty() {
            return;
        }
        let switch = if self.family == Family::V4 {
            "ip-forward"
        } else {
            "forward"
        };
        if is_setting_off(self.router.net.model, self.family.settings(), switch) {
            self.drop(Cause::ForwardingOff, packets);
        }
        let link_local = self.addressed(End::Src, Addresses::link_local().of(self.family));
        self.drop(Cause::Martian, &(link_local & packets));
        let multicast = self.addressed(End::Dst, Addresses::multicast().of(self.family));
        self.drop(Cause::NoRoute, &(multicast & packets));
        self.drop(Cause::Ttl, &(self.with_ttl(&Ranges::span(0, 1)) & packets));
        self.change_ttl(TtlChange::Add(-1), &self.space.all());
        self.forwarding = packets - &self.gone;
        self.run(Mangle, Hook::Forward, packets);
        self.run(Filter, Hook::Forward, packets);
        self.leave(packets);
    }

    /// Takes packets that the router itself sends out of it. Those for a link-local address leave by `link`.
    pub fn go_out(&mut self, packets: &Set, link: &Cases<Hop>) {
        let on_link = self.addressed(End::Dst, Addresses::link_local().of(self.family)) & packets;
        let route = |pass: &Self, packets: &Set| {
            let mut routed = pass.route(&pass.packets, &(packets - &on_link));
            routed
                .hops
                .extend(link.iter().map(|(hop, set)| (*hop, set & &on_link)));
            routed.failed.push((Cause::NoRoute, routed.local.clone()));
            routed
        };
        let mut packets = self.take_hops(route(self, packets));
        self.run(Raw, Hook::Output, &packets);
        self.run(Mangle, Hook::Output, &packets);
        self.rewrite(End::Dst);
        // The filter still sees the interface of the first decision.
        self.run(Filter, Hook::Output, &packets);
        let marks = &self.packets.marks[Mark::Routing as usize];
        if marks.iter().any(|(mark, _)| *mark != NO_MARK)
            || self.rewrites[End::Dst as usize].is_some()
        {
            packets = self.take_hops(route(self, &packets));
        }
        self.leave(&packets);
    }

    fn leave(&mut self, packets: &Set) {
        self.run(Mangle, Hook::Postrouting, packets);
        self.run_nat(Hook::Postrouting, End::Src, packets);
        let (encrypted, discarded) = self.by_ipsec_policy(Side::Out);
        self.encrypted = encrypted;
        self.drop(Cause::IpsecPolicy, &(discarded & packets));
        self.check_wireguard(Side::Out, packets);
        let net = self.router.net;
        if net.is_as_it_stands() {
            return;
        }
        for (interface, leaving) in self.packets.interfaces[Side::Out as usize].0.clone() {
            if net
                .links
                .exits(interface.id)
                .is_some_and(|ports| ports.is_empty())
            {
                let name = format!("whether `{}` has ports that are not shown", interface.name);
                self.may_drop(&leaving, key(("ports", interface.id)), &name);
            }
        }
        if self.family == Family::V4 {
            self.check_arp(packets);
        }
    }

    /// Where the router asks for no MAC address, a neighbour without a static entry may be out of its reach.
    fn check_arp(&mut self, packets: &Set) {
        let net = self.router.net;
        for (interface, known) in net.without_arp() {
            let hops = self.packets.hops.iter();
            let mut doubtful = Vec::new();
            for (hop, leaving) in hops.filter(|(hop, _)| hop.interface == interface.id) {
                match hop.gateway {
                    Some(gateway) if known.contains(number_of(gateway)) => {}
                    Some(_) => doubtful.push(leaving.clone()),
                    None => doubtful.push(leaving - &self.addressed(End::Dst, &known)),
                }
            }
            let doubtful = self.space.union(doubtful) & packets;
            let name = format!("an entry in /ip/arp, which `{}` needs", interface.name);
            self.may_drop(&doubtful, key(("arp", interface.id)), &name);
        }
    }

    /// NAT rules see only the first packet of a connection. Tracking does the same to the others.
    fn run_nat(&mut self, hook: Hook, end: End, packets: &Set) {
        if packets.is_empty() {
            return;
        }
        let new = self.packets.in_state(&self.space, State::New);
        self.run(Nat, hook, &(new & packets));
        self.rewrite(end);
    }

    /// Acts on a routing decision, and returns the packets that have a way out.
    fn take_hops(&mut self, routed: Routed) -> Set {
        for (cause, packets) in routed.failed {
            self.drop(cause, &packets);
        }
        self.packets.hops = Cases::merged(&self.space, routed.hops);
        let by_interface = self
            .packets
            .hops
            .iter()
            .map(|(hop, set)| (hop.interface, set.clone()));
        let mut out = Vec::new();
        for (id, set) in Cases::merged(&self.space, by_interface).0 {
            out.extend(
                self.router
                    .net
                    .interface(id)
                    .map(|interface| (interface, set)),
            );
        }
        let onward = self.space.union(out.iter().map(|(_, set)| set.clone()));
        self.packets.interfaces[Side::Out as usize] = Cases(out);
        onward
    }

    /// Drops and returns the packets whose addresses cannot occur on a wire.
    fn drop_martians(&mut self, packets: &Set) -> Set {
        let (net, family) = (self.router.net, self.family);
        let mut sources = Addresses::unicast().of(family).clone();
        let own = net.own_addresses(family);
        if family == Family::V4 {
            sources = sources.without(&own).without(&net.shared_addresses(family));
        }
        let special = Addresses::listed("0.0.0.0/8,127.0.0.0/8,::/127");
        let stand_ins = own.intersection(&Ranges::span(2, 0xFF_FFFF));
        let bad_destinations = special.of(family).without(&stand_ins);
        // A host without an address may ask everyone for one.
        let everyone = Addresses::listed("255.255.255.255,ff02::/16");
        let asks_everyone = self.addressed(End::Src, &Ranges::one(0))
            & &self.addressed(End::Dst, everyone.of(family));
        let bad_source = (self.addressed(End::Src, &sources) | &asks_everyone).complement();
        let martians = (bad_source | &self.addressed(End::Dst, &bad_destinations)) & packets;
        self.drop(Cause::Martian, &martians);
        martians
    }

    fn check_reverse_path(&mut self, packets: &Set) {
        let mode = setting(self.router.net.model, self.family.settings(), "rp-filter");
        if !matches!(mode, "strict" | "loose") {
            return;
        }
        let mut back = self.packets.clone();
        back.ends.swap(0, 1);
        back.interfaces = Default::default();
        back.marks[Mark::Routing as usize] = Cases::always(&self.space, NO_MARK);
        // A client that dials in brings its own route.
        let arrivals = &self.packets.interfaces[Side::In as usize];
        let mut passing = vec![arrivals.matching(&self.space, |it| it.id == Id::NONE)];
        for (hop, set) in self.route(&back, packets).hops {
            passing.push(
                set & &arrivals
                    .matching(&self.space, |it| mode == "loose" || it.id == hop.interface),
            );
        }
        self.drop(Cause::ReversePath, &(packets - &self.space.union(passing)));
    }

    /// A peer may send only from its allowed addresses, and they pick the peer that a packet goes to.
    fn check_wireguard(&mut self, side: Side, packets: &Set) {
        let end = if side == Side::In { End::Src } else { End::Dst };
        for (interface, using) in self.packets.interfaces[side as usize].0.clone() {
            if let Some(allowed) = self.router.net.allowed_addresses(interface) {
                let stray = (using & packets) - &self.addressed(end, allowed.of(self.family));
                self.drop(Cause::NoPeer, &stray);
            }
        }
    }
}
