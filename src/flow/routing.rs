//! The routing decision: marks, the router's own addresses, routing rules and the main table.

use super::outcome::Cause;
use super::packets::{Cases, NO_MARK, Packets, Value};
use super::pass::Pass;
use super::set::Set;
use crate::model::Fields;
use crate::net::rows::{bytes, key, number, setting};
use crate::net::{Addresses, Consulted, End, Hop, Mark, Ranges, RuleRef, Side, Target, menu};

const DEFAULT_ORDER: &str = "mangle,vrf-lookup,vrf-unreach,local,user,main";

/// Where routing sends some packets.
pub struct Routed {
    /// Those that nothing has decided on yet.
    rest: Set,
    pub local: Set,
    pub hops: Vec<(Hop, Set)>,
    pub failed: Vec<(Cause, Set)>,
}

impl Routed {
    fn fail(&mut self, cause: Cause, packets: Set) {
        self.rest -= &packets;
        self.failed.push((cause, packets));
    }
}

impl Pass<'_> {
    fn lookup_order(&self) -> &str {
        match setting(
            self.router.net.model,
            menu::ROUTING_SETTINGS,
            "policy-rules",
        ) {
            "" => DEFAULT_ORDER,
            order => order,
        }
    }

    /// Whether `policy-rules` names a chain of routing rules other than the usual ones.
    pub fn has_custom_lookups(&self) -> bool {
        self.lookup_order()
            .split(',')
            .any(|stage| !DEFAULT_ORDER.split(',').any(|known| known == stage))
    }

    /// The destinations that the router takes for itself.
    pub fn local_destinations(&self) -> Ranges {
        let (net, family) = (self.router.net, self.family);
        // Its link-local addresses and the groups that it has joined are not all known, so any may be.
        let on_link = Addresses::listed("255.255.255.255,224.0.0.0/24,fe80::/10,ff02::/16");
        net.own_addresses(family)
            .union(&net.shared_addresses(family))
            .union(on_link.of(family))
    }

    /// Routes `packets` by what `view` says of them.
    pub fn route(&self, view: &Packets, packets: &Set) -> Routed {
        let mut routed = Routed {
            rest: packets.clone(),
            local: self.space.none(),
            hops: Vec::new(),
            failed: Vec::new(),
        };
        for stage in self.lookup_order().split(',') {
            match stage {
                "mangle" => {
                    for (table, marked) in view.marks[Mark::Routing as usize].iter() {
                        if *table != NO_MARK {
                            self.look_up(view, table, None, marked, &mut routed);
                        }
                    }
                }
                "local" => {
                    routed.local = self
                        .among(&view.end(End::Dst).address, &self.local_destinations())
                        & &routed.rest;
                    routed.rest -= &routed.local;
                }
                "user" => self.apply_routing_rules(view, &mut routed),
                "main" => self.look_up(view, b"main", None, &self.space.all(), &mut routed),
                _ => {}
            }
        }
        routed.fail(Cause::NoRoute, routed.rest.clone());
        routed
    }

    fn apply_routing_rules(&self, view: &Packets, routed: &mut Routed) {
        for (index, row) in self.router.net.model.rows(menu::ROUTING_RULES).enumerate() {
            let rule = &row.fields;
            // Newer releases show the built-in stages as rules too.
            if !rule.is_enabled()
                || rule.is_true("default")
                || !matches!(rule.str("chain"), "" | "user")
            {
                continue;
            }
            let at = RuleRef::new(menu::ROUTING_RULES, index, row);
            let mut selected = self.selected_by_rule(view, rule) & &routed.rest;
            if selected.is_empty() {
                continue;
            }
            let action = if rule.has("action") {
                rule.str("action")
            } else {
                "lookup"
            };
            let is_known = matches!(
                action,
                "lookup" | "lookup-only-in-table" | "drop" | "unreachable"
            );
            if rule.has("vrf") || rule.has("realm") || !is_known {
                selected &= &self.space.maybe(key((at.menu, at.id())), || {
                    format!("the routing rule `{}`", at.label())
                });
            }
            if action.starts_with("lookup") {
                let table = if rule.has("table") {
                    bytes(rule, "table")
                } else {
                    b"main"
                };
                self.look_up(view, table, number(rule, "min-prefix"), &selected, routed);
            }
            if action != "lookup" {
                routed.fail(Cause::RoutingRule(at), selected & &routed.rest);
            }
        }
    }

    fn selected_by_rule(&self, view: &Packets, rule: &Fields) -> Set {
        let mut selected = self.space.all();
        for (field, end) in [("src-address", End::Src), ("dst-address", End::Dst)] {
            if let Some(addresses) = Addresses::parse(rule.str(field)) {
                selected &= &self.router.has_address(
                    self.family,
                    &view.end(end).address,
                    addresses.of(self.family),
                );
            }
        }
        if rule.has("interface") {
            let name = bytes(rule, "interface");
            selected &= &view.interfaces[Side::In as usize]
                .matching(&self.space, |it| it.name.as_bytes() == name);
        }
        if rule.has("routing-mark") {
            let name = bytes(rule, "routing-mark");
            selected &=
                &view.marks[Mark::Routing as usize].matching(&self.space, |mark| *mark == name);
        }
        selected
    }

    /// Routes those of `packets` that a table has a route for, unless its prefix is no longer than `min_prefix`.
    fn look_up(
        &self,
        view: &Packets,
        table: &[u8],
        min_prefix: Option<u16>,
        packets: &Set,
        routed: &mut Routed,
    ) {
        let (net, dst) = (self.router.net, &view.end(End::Dst).address);
        if !packets.intersects(&routed.rest) {
            return;
        }
        self.look_up_hidden(dst, table, packets, routed);
        let packets = packets & &routed.rest;
        // For one address, a search is cheaper than dividing up a table of thousands of routes.
        let found;
        let targets = match dst.0[..] {
            [(Value::Fixed(only), _)] if table == b"main" => {
                let target = net.route_to(self.family.address_of(only), &mut Consulted::default());
                found = Vec::from_iter(target.map(|target| (target, Ranges::one(only))));
                &found
            }
            _ => net.targets(self.family, table),
        };
        let mut covered = Vec::new();
        for (target, ranges) in targets {
            if min_prefix.is_none_or(|least| u16::from(target.prefix_length) > least) {
                self.send(target, self.among(dst, ranges) & &packets, routed);
                covered.extend(ranges.iter());
            }
        }
        routed.rest -= &(self.among(dst, &covered.into_iter().collect()) & &packets);
    }

    fn send(&self, target: &Target, packets: Set, routed: &mut Routed) {
        if packets.is_empty() {
            return;
        }
        if target.hops.is_empty() {
            return routed.failed.push((Cause::Blackhole, packets));
        }
        let name = || "which of several equal routes is taken".to_owned();
        let choices = self
            .space
            .choice(key((&target.hops, self.leg)), target.hops.len(), name);
        for (hop, chosen) in target.hops.iter().zip(choices) {
            routed.hops.push((*hop, chosen & &packets));
        }
    }

    /// A route that the model does not show may take a packet through any of some interfaces, or may not be there.
    fn look_up_hidden(&self, dst: &Cases<Value>, table: &[u8], packets: &Set, routed: &mut Routed) {
        for hidden in self.router.net.hidden_routes(self.family, table) {
            let packets = self.among(dst, &hidden.destinations) & packets & &routed.rest;
            if packets.is_empty() {
                continue;
            }
            let meaning = key((
                &hidden.name,
                self.family,
                table,
                &hidden.interfaces,
                self.leg,
            ));
            if hidden.may_withdraw {
                let is_gone = self
                    .space
                    .maybe(key((meaning, "gone")), || hidden.name.clone());
                routed.fail(Cause::NoRoute, &packets & &is_gone);
            }
            let packets = packets & &routed.rest;
            let choices = self
                .space
                .choice(meaning, hidden.interfaces.len() + 1, || hidden.name.clone());
            routed.rest -= &(&packets - &choices[0]);
            for (interface, chosen) in hidden.interfaces.iter().zip(&choices[1..]) {
                let hop = Hop {
                    interface: *interface,
                    gateway: None,
                    connected: None,
                    is_default: hidden.is_default,
                    distance: 1,
                };
                routed.hops.push((hop, chosen & &packets));
            }
        }
    }
}
