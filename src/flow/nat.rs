//! What NAT rules, and connection tracking after them, do to addresses and ports.

use super::outcome::Cause;
use super::packets::{Cases, Value};
use super::pass::Pass;
use super::set::Set;
use crate::net::rows::key;
use crate::net::{Addresses, End, Nat, Ranges, Rule, Side, State, number_of};

/// A `netmap` that is fed from more networks than this gives any address of its own.
const MOST_BLOCKS: usize = 256;

/// The new values for one end. They take effect together, once the table is through.
#[derive(Default)]
pub struct Translations {
    addresses: Vec<(Value, Set)>,
    ports: Vec<(Value, Set)>,
}

impl Pass<'_> {
    pub fn plan_translation(
        &mut self,
        translations: &mut Translations,
        rule: &Rule,
        kind: Nat,
        end: End,
        hit: &Set,
    ) {
        match (kind, rule.to_addresses()) {
            (Nat::Own, _) => {
                let own = self.own_addresses_for(end, hit);
                let served = self.space.union(own.iter().map(|(_, set)| set.clone()));
                self.drop(Cause::NoAddress, &(hit - &served));
                translations.addresses.extend(own);
            }
            (Nat::Netmap, Some(block)) => translations
                .addresses
                .extend(self.mapped(rule, end, block, hit)),
            (Nat::Fixed, Some(range)) => translations
                .addresses
                .push((self.any_of(rule, "address", range), hit.clone())),
            (_, None) => {}
        }
        if let Some(range) = rule.to_ports() {
            translations
                .ports
                .push((self.any_of(rule, "port", range), hit.clone()));
        }
    }

    fn any_of(&self, rule: &Rule, what: &str, (first, last): (u128, u128)) -> Value {
        if first == last {
            return Value::Fixed(first);
        }
        let name = || format!("the {what} that rule `{}` picks", rule.at.label());
        let level = self
            .space
            .variable(key((rule.at.menu, rule.at.id(), what, first, last)), name);
        Value::Chosen { level, first, last }
    }

    /// The addresses that `redirect` or `masquerade` gives.
    fn own_addresses_for(&self, end: End, hit: &Set) -> Vec<(Value, Set)> {
        let (net, mut own) = (self.router.net, Vec::new());
        if end == End::Src {
            for (hop, set) in self.packets.hops.iter() {
                let set = set & hit;
                if !set.is_empty() {
                    own.extend(
                        net.source_for(self.family, hop)
                            .map(|address| (address, set)),
                    );
                }
            }
        } else {
            let link_local = Addresses::link_local();
            for (interface, set) in self.packets.interfaces[Side::In as usize].iter() {
                let addresses = net
                    .addresses(self.family)
                    .iter()
                    .filter(|address| address.interface == interface.id);
                let first = addresses.min_by_key(|address| link_local.contains(address.own));
                own.extend(first.map(|address| (address.own, set & hit)));
            }
        }
        own.into_iter()
            .map(|(address, set)| (Value::Fixed(number_of(address)), set))
            .collect()
    }

    /// What `netmap` gives: the same host in the block from `first` to `last`.
    fn mapped(
        &self,
        rule: &Rule,
        end: End,
        (first, last): (u128, u128),
        hit: &Set,
    ) -> Vec<(Value, Set)> {
        let host_bits = last - first;
        let is_network = host_bits & host_bits.wrapping_add(1) == 0 && first & host_bits == 0;
        let mut mapped = Vec::new();
        for (value, set) in self.packets.end(end).address.iter() {
            let set = set & hit;
            match *value {
                Value::Fixed(number) if is_network => {
                    mapped.push((Value::Fixed(first | number & host_bits), set))
                }
                Value::Field(field)
                    if is_network
                        && host_bits > 0
                        && let Some(blocks) =
                            blocks(&set.values(self.family, field), host_bits) =>
                {
                    for from in blocks {
                        let block = self.space.field(
                            self.family,
                            field,
                            &Ranges::span(from, from | host_bits),
                        );
                        let moved = if from == first {
                            *value
                        } else {
                            Value::Moved {
                                field,
                                from,
                                first,
                                last,
                            }
                        };
                        mapped.push((moved, block & &set));
                    }
                }
                _ => mapped.push((self.any_of(rule, "address", (first, last)), set)),
            }
        }
        mapped
    }

    /// Makes the translations that a table has planned.
    pub fn translate(&mut self, end: End, translations: Translations) {
        let now = self.packets.end(end);
        let changed = self.differing(&now.address, &translations.addresses)
            | &self.differing(&now.port, &translations.ports);
        let now = &mut self.packets.ends[end as usize];
        now.address.overwrite(&self.space, translations.addresses);
        now.port.overwrite(&self.space, translations.ports);
        now.translated |= &changed;
        self.changed[end as usize] |= &changed;
    }

    /// The packets whose `new` value is not the `old` one. A rule that changes nothing has not translated anything.
    pub fn differing(&self, old: &Cases<Value>, new: &[(Value, Set)]) -> Set {
        self.space.union(new.iter().map(|(value, set)| match value {
            Value::Fixed(number) => set - &self.among(old, &Ranges::one(*number)),
            _ => set - &old.matching(&self.space, |old| old == value),
        }))
    }

    /// Does to the packets of known connections what their first packet's NAT calls for.
    pub fn rewrite(&mut self, end: End) {
        let Some(rewrite) = &self.rewrites[end as usize] else {
            return;
        };
        let known = self.packets.in_state(&self.space, State::Established) & &rewrite.packets;
        let now = &mut self.packets.ends[end as usize];
        for (cases, to) in [
            (&mut now.address, &rewrite.to.address),
            (&mut now.port, &rewrite.to.port),
        ] {
            cases.overwrite(
                &self.space,
                to.iter()
                    .map(|(value, set)| (*value, set & &known))
                    .collect(),
            );
        }
    }
}

/// The first address of each block that holds some of `addresses`, unless there are too many.
fn blocks(addresses: &Ranges, host_bits: u128) -> Option<Vec<u128>> {
    let mut blocks = Vec::new();
    for (first, last) in addresses.iter() {
        let mut block = first & !host_bits;
        loop {
            if blocks.last() != Some(&block) {
                blocks.push(block);
            }
            if blocks.len() > MOST_BLOCKS {
                return None;
            }
            if block | host_bits >= last {
                break;
            }
            block = (block | host_bits) + 1;
        }
    }
    Some(blocks)
}
