//! The rules that no packet reaches and matches.
//!
//! Each chain is given every packet that its place in the router allows: any addresses, interfaces, state and marks.
//! That is more than can really get there, so a rule that is found dead is dead.

use foldhash::{HashMap, HashSet};

use super::diagram::Level;
use super::outcome::{DeadRule, Hook, Why};
use super::packets::{Cases, NO_MARK, Packets};
use super::pass::{Leg, Pass};
use super::router::Router;
use super::set::Field;
use super::space::{Space, TooLarge};
use crate::net::rows::{bytes, key};
use crate::net::{End, Family, Interface, Mark, Ranges, Rule, RuleTable, Side, State, Test, menu};

const STATES: [State; 5] = [
    State::New,
    State::Established,
    State::Related,
    State::Invalid,
    State::Untracked,
];

/// Makes each of `values` a case, by the number in a field. One more number stands for none of them.
fn spread<T>(space: &Space, field: Field, values: Vec<T>, may_be_none: bool) -> Cases<T> {
    let highest = (values.len() + usize::from(may_be_none)).saturating_sub(1) as u128;
    let numbered = (0..).zip(values);
    Cases(
        numbered
            .map(|(number, value)| {
                (
                    value,
                    space.among(field as Level, &Ranges::one(number), highest),
                )
            })
            .collect(),
    )
}

impl Router<'_> {
    /// In the order of the menus and their rows. A table is passed over if something that it relies on was not read.
    pub fn dead_rules(&self) -> Result<Vec<DeadRule>, TooLarge> {
        let net = self.net;
        let unseen = net.links.interfaces.unseen();
        let known = net
            .interfaces()
            .iter()
            .filter(|interface| interface.master.is_none());
        let interfaces: Vec<&Interface> = known.chain(&unseen).collect();
        let mut dead = Vec::new();
        let needed = [
            crate::catalog::INTERFACES,
            menu::LISTS,
            menu::MEMBERS,
            menu::PORTS,
        ];
        for family in Family::BOTH {
            let gaps = net.gaps(family);
            for table in RuleTable::ALL {
                let is_known = !net.is_unread(table.menu(family))
                    && !needed.iter().any(|path| gaps.contains(path));
                if is_known && !net.rules(family, table).is_empty() {
                    dead.extend(dead_in(self, family, table, &interfaces));
                }
            }
        }
        self.space.check()?;
        Ok(dead)
    }
}

fn dead_in<'a>(
    router: &Router<'a>,
    family: Family,
    table: RuleTable,
    interfaces: &[&'a Interface<'a>],
) -> Vec<DeadRule> {
    let net = router.net;
    let (mut alive, mut reasons) = (HashSet::default(), HashMap::default());
    let anything = any_packets(router, family, table, interfaces);
    for (chain, hook) in entrances(router, family, table) {
        let mut pass = Pass::new(router, family, Leg::Any, anything.clone());
        match hook {
            Hook::Prerouting | Hook::Input => {
                pass.packets.interfaces[Side::Out as usize] = Cases::default()
            }
            Hook::Output => pass.packets.interfaces[Side::In as usize] = Cases::default(),
            Hook::Forward | Hook::Postrouting => {}
        }
        if hook == Hook::Postrouting {
            // What the router itself sends has no in-interface.
            pass.packets.interfaces[Side::In as usize] =
                spread(&router.space, Field::Place, interfaces.to_vec(), true);
        }
        pass.run_from(table, hook, chain, &router.space.family(family));
        alive.extend(pass.record.steps.iter().map(|step| step.rule.id()));
        for miss in pass.record.misses {
            if matches!(miss.why, Why::Shadowed(_)) || !reasons.contains_key(&miss.rule.id()) {
                reasons.insert(miss.rule.id(), miss.why);
            }
        }
    }
    let mut dead = Vec::new();
    for rule in net.rules(family, table) {
        if !alive.contains(&rule.at.id())
            && !rule.fields().is_true("dynamic")
            && !names_unseen_interface(router, rule)
        {
            let why = reasons
                .remove(&rule.at.id())
                .unwrap_or(Why::ChainNotEntered);
            dead.push(DeadRule {
                rule: rule.at.clone(),
                why,
            });
        }
    }
    dead
}

/// An export leaves out untouched ports, and dynamic interfaces come and go.
fn names_unseen_interface(router: &Router, rule: &Rule) -> bool {
    rule.matchers().iter().any(|matcher| match &matcher.test {
        Test::Interface(_, name) => router.net.interface_named(name.as_bytes()).is_none(),
        _ => false,
    })
}

/// The built-in chains, and those that the router adds jumps to by itself.
fn entrances<'a>(router: &Router<'a>, family: Family, table: RuleTable) -> Vec<(&'a [u8], Hook)> {
    let mut entrances: Vec<(&[u8], Hook)> = Vec::new();
    for chain in table.built_in_chains() {
        let hook = match *chain {
            "prerouting" | "dstnat" => Hook::Prerouting,
            "input" => Hook::Input,
            "output" => Hook::Output,
            "postrouting" | "srcnat" => Hook::Postrouting,
            _ => Hook::Forward,
        };
        entrances.push((chain.as_bytes(), hook));
    }
    let profiles = || router.net.model.rows(menu::PPP_PROFILES);
    let mut seen = HashSet::default();
    for chain in router
        .net
        .rules(family, table)
        .iter()
        .map(|rule| rule.chain)
        .filter(|chain| seen.insert(*chain))
    {
        let is_own = [
            "hs-",
            "pre-hs-",
            "pre-hotspot",
            "hotspot",
            "unused-hs-chain",
            "ppp",
            "kid-control",
        ]
        .iter()
        .any(|start| chain.starts_with(start.as_bytes()));
        let mut filters = profiles().flat_map(|row| {
            ["incoming-filter", "outgoing-filter"].map(|field| bytes(&row.fields, field))
        });
        if is_own || filters.any(|filter| filter == chain) {
            entrances.push((chain, Hook::Forward));
        }
    }
    entrances
}

/// Packets of which nothing is settled.
fn any_packets<'a>(
    router: &Router<'a>,
    family: Family,
    table: RuleTable,
    interfaces: &[&'a Interface<'a>],
) -> Packets<'a> {
    let space = &router.space;
    let mut packets = Packets::as_sent(space);
    packets.interfaces =
        [Field::Place, Field::Out].map(|field| spread(space, field, interfaces.to_vec(), false));
    packets.state = match table {
        RuleTable::Nat => Cases::always(space, State::New),
        _ => spread(space, Field::State, STATES.to_vec(), false),
    };
    for end in [End::Src, End::Dst] {
        packets.ends[end as usize].translated =
            space.maybe(key(("translated", end)), || "NAT".into());
    }
    for kind in [Mark::Connection, Mark::Packet, Mark::Routing] {
        // The empty name stands for every mark that no rule asks about.
        let mut marks = indexmap::IndexSet::from([NO_MARK, b"".as_slice()]);
        for matcher in router
            .net
            .rules(family, table)
            .iter()
            .flat_map(Rule::matchers)
        {
            if let Test::Mark(asked, name) = &matcher.test
                && *asked == kind
            {
                marks.insert(name.as_bytes());
            }
        }
        let choices = space.choice(key((kind, family, table, marks.len())), marks.len(), || {
            "marks".into()
        });
        packets.marks[kind as usize] = Cases(marks.into_iter().zip(choices).collect());
    }
    packets
}
