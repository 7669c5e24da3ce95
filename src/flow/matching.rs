//! Which packets a rule's matchers select.

use super::packets::{NO_MARK, Ttl};
use super::pass::{Leg, Pass};
use super::set::{Field, Set};
use crate::base::text::Name;
use crate::net::rows::{enabled, key};
use crate::net::{Addresses, End, Mark, Matcher, Policy, Ranges, Rule, Side, Test, menu};

impl Pass<'_> {
    pub fn matching(&self, rule: &Rule) -> Set {
        let mut matching = self.space.all();
        // Free variables come last, so that a rule which cannot match makes none.
        for is_free in [false, true] {
            for matcher in rule.matchers() {
                if matches!(matcher.test, Test::Chance | Test::Property) == is_free {
                    matching &= &self.meeting(rule, matcher);
                    if matching.is_empty() {
                        return matching;
                    }
                }
            }
        }
        matching
    }

    fn meeting(&self, rule: &Rule, matcher: &Matcher) -> Set {
        let passing = self.passing(rule, matcher);
        let meeting = if matcher.is_negated {
            passing.complement()
        } else {
            passing
        };
        if matches!(matcher.test, Test::Mark(Mark::Connection, _)) {
            // A packet without a connection matches no `connection-mark`, negated or not.
            return meeting & &self.packets.tracked(&self.space);
        }
        meeting
    }

    /// The packets that pass a matcher's test, before any `!`.
    fn passing(&self, rule: &Rule, matcher: &Matcher) -> Set {
        let (space, packets, router) = (&self.space, &self.packets, &self.router);
        let premises = &router.premises;
        let is_open = self.leg == Leg::Any || premises.is_unusual;
        match &matcher.test {
            Test::Address(end, ranges) => {
                router.has_address(self.family, &packets.end(*end).address, ranges)
            }
            Test::AddressList(end, name) => {
                let listed = router.in_list(self.family, &packets.end(*end).address, name);
                match packets.listed.get(&(name.as_bytes(), *end)) {
                    Some(just_added) => listed | just_added,
                    None => listed,
                }
            }
            Test::AddressType(..) if self.leg == Leg::Any => self.property(rule, matcher),
            Test::AddressType(end, types) => self.of_type(*end, types),
            Test::Protocol(number) => space.protocol(*number),
            Test::Ports(Some(end), ports) => self.among(&packets.end(*end).port, ports),
            Test::Ports(None, ports) => {
                space.union(packets.ends.iter().map(|end| self.among(&end.port, ports)))
            }
            Test::Interface(..) | Test::InterfaceList(..)
                if self.is_blurred_by_vrf(&matcher.test) =>
            {
                self.property(rule, matcher)
            }
            Test::Interface(side, name) => packets.interfaces[*side as usize]
                .matching(space, |it| it.answers_to(name.as_bytes())),
            Test::InterfaceList(side, name) => {
                packets.interfaces[*side as usize].matching(space, |it| it.lists.contains(name))
            }
            Test::States(states) => packets
                .state
                .matching(space, |state| states.contains(state)),
            Test::Translated(_) | Test::Ipsec { .. } if premises.is_unusual => {
                self.property(rule, matcher)
            }
            Test::Translated(ends) => {
                space.union(ends.iter().map(|end| packets.end(*end).translated.clone()))
                    & &packets.tracked(space)
            }
            Test::Mark(Mark::Packet, name) if router.net.may_come_marked(self.family, name) => {
                let so_far_unmarked = self.marked(Mark::Packet, NO_MARK);
                let as_it_came = self.property(rule, matcher) & &so_far_unmarked;
                (self.marked(Mark::Packet, name.as_bytes()) - &so_far_unmarked) | &as_it_came
            }
            Test::Mark(kind, name) => self.marked(*kind, name.as_bytes()),
            Test::Detail(ranges) => self.among(&packets.detail, ranges),
            Test::Ttl(ranges) => self.with_ttl(ranges),
            Test::Ipsec { side, is_encrypted } if *is_encrypted => self.encrypted(*side),
            Test::Ipsec { side, .. } => self.encrypted(*side).complement(),
            Test::Classifier {
                fields,
                buckets,
                remainder,
            } => {
                let name = || format!("the hash of `per-connection-classifier={fields}`");
                let level = space.variable(key((fields, buckets, self.leg)), name);
                space.among(level, &Ranges::one(*remainder), buckets.saturating_sub(1))
            }
            Test::Property if matcher.name == "hotspot" && !is_open && !self.has_hotspot() => {
                space.all_if(matcher.value.items().all(|flag| flag.starts_with(b"!")))
            }
            Test::Property => self.property(rule, matcher),
            Test::Chance => self.chance(rule, matcher),
        }
    }

    fn marked(&self, kind: Mark, name: &[u8]) -> Set {
        self.packets.marks[kind as usize].matching(&self.space, |mark| *mark == name)
    }

    /// The packets that came in through IPsec, or that will leave through it.
    fn encrypted(&self, side: Side) -> Set {
        if self.leg == Leg::Any {
            let variable = key(("ipsec-policy", side));
            return self.space.maybe(variable, || "IPsec".into());
        }
        match side {
            Side::In => self.packets.decrypted.clone(),
            Side::Out => self.by_ipsec_policy(Side::Out).0,
        }
    }

    fn is_blurred_by_vrf(&self, test: &Test) -> bool {
        match (&self.router.premises.vrf, test) {
            (Some(vrf), Test::Interface(side, name)) => {
                let mut interfaces = self.packets.interfaces[*side as usize].iter();
                vrf == name
                    || interfaces.any(|(interface, _)| interface.answers_to(name.as_bytes()))
            }
            (vrf, _) => vrf.is_some(),
        }
    }

    fn has_hotspot(&self) -> bool {
        let net = self.router.net;
        !net.is_as_it_stands() && enabled(net.model, menu::HOTSPOTS).next().is_some()
    }

    fn property(&self, rule: &Rule, matcher: &Matcher) -> Set {
        let meaning = key((&matcher.name, &matcher.value, self.leg));
        self.space.maybe(meaning, || matcher_name(rule, matcher))
    }

    fn chance(&self, rule: &Rule, matcher: &Matcher) -> Set {
        // Whoever is connected has got past this rule, and would get past one that replaces it with the same
        // `limit`. For a proof, two such rules are two counters.
        let owner = if self.router.net.is_as_it_stands() {
            key(rule.fields().str("action"))
        } else {
            key(rule.at.id())
        };
        let meaning = key((rule.at.menu, owner, &matcher.name, &matcher.value, self.leg));
        self.space.maybe(meaning, || matcher_name(rule, matcher))
    }

    fn of_type(&self, end: End, types: &[Name]) -> Set {
        let (net, family) = (self.router.net, self.family);
        let local = net
            .own_addresses(family)
            .union(Addresses::listed("127.0.0.0/8,::1").of(family));
        let broadcast = net
            .shared_addresses(family)
            .union(Addresses::listed("255.255.255.255").of(family));
        let multicast = Addresses::multicast().of(family).clone();
        let special = local.union(&broadcast).union(&multicast);
        let mut sets = Vec::new();
        for kind in types {
            sets.push(match kind.as_str() {
                "local" => self.addressed(end, &local),
                "broadcast" => self.addressed(end, &broadcast),
                "multicast" => self.addressed(end, &multicast),
                _ => {
                    // Linux does not count the router's own addresses as unicast. RouterOS does not say.
                    let counts = if net.is_as_it_stands() {
                        self.space.maybe(key("unicast"), || {
                            "whether the router's own address is `unicast`".into()
                        })
                    } else {
                        self.space.none()
                    };
                    self.addressed(end, &special).complement()
                        | &(counts & &self.addressed(end, &local))
                }
            });
        }
        self.space.union(sets)
    }

    /// The packets whose TTL is now one of `ranges`.
    pub fn with_ttl(&self, ranges: &Ranges) -> Set {
        let holds = |ttl: i32| ranges.contains(ttl.clamp(0, 255).unsigned_abs().into());
        self.packets.ttl.select(&self.space, |ttl| match *ttl {
            Ttl::Fixed(ttl) => self.space.all_if(holds(ttl)),
            Ttl::Changed(change) => {
                let sent = (0..=u8::MAX).filter(|sent| holds(i32::from(*sent) + change));
                self.space.with(
                    Field::Ttl,
                    &sent.map(|sent| (sent.into(), sent.into())).collect(),
                )
            }
        })
    }

    /// The packets that the IPsec policies encrypt, and those that they discard.
    ///
    /// One that comes in and that a policy covers must have come through the tunnel, or it would have been dropped.
    pub fn by_ipsec_policy(&self, side: Side) -> (Set, Set) {
        let (mut encrypted, mut discarded, mut taken) =
            (self.space.none(), self.space.none(), self.space.none());
        for policy in self.router.net.ipsec_policies(self.family) {
            let mut selected = self.selected_by(&policy, side) - &taken;
            if policy.is_template && !selected.is_empty() {
                let name = || "the IPsec policies that peers make when they connect".to_owned();
                // A policy that covers a packet on its way in covers the reply on its way out.
                let is_near_end_first =
                    (side == Side::Out) == matches!(self.leg, Leg::First | Leg::Later);
                selected &= &self
                    .space
                    .maybe(key(("template", self.family, is_near_end_first)), name);
            }
            match policy.action {
                _ if policy.is_peerless => {
                    let name =
                        || "whether an IPsec policy with no working peer drops packets".into();
                    selected &= &self.space.maybe(key("peerless"), name);
                    discarded |= &selected;
                }
                "none" => {}
                "discard" => discarded |= &selected,
                _ => encrypted |= &selected,
            }
            taken |= &selected;
        }
        (encrypted, discarded)
    }

    fn selected_by(&self, policy: &Policy, side: Side) -> Set {
        let (near, far) = match side {
            Side::Out => (End::Src, End::Dst),
            Side::In => (End::Dst, End::Src),
        };
        let mut selected = policy
            .protocol
            .map_or(self.space.all(), |number| self.space.protocol(number));
        for (end, addresses, ports) in [
            (near, &policy.src, &policy.src_ports),
            (far, &policy.dst, &policy.dst_ports),
        ] {
            let end = self.packets.end(end);
            selected &= &self
                .router
                .has_address(self.family, &end.address, addresses);
            if let Some(ports) = ports {
                selected &= &self.among(&end.port, ports);
            }
        }
        selected
    }
}

fn matcher_name(rule: &Rule, matcher: &Matcher) -> String {
    format!("`{}` of rule `{}`", matcher.name, rule.at.label())
}
