//! Words for the hosts at both ends of some connections from one zone to one target.

use std::cell::RefCell;

use foldhash::HashMap;
use indexmap::IndexSet;

use super::view::View;
use super::words;
use super::zones::{Target, Zones};
use crate::flow::{Field, Set};
use crate::net::{Addresses, Family, RuleRef};

/// An address list or a prefix, as a line calls it, with the packets that come from its addresses.
type Named = (String, Set);

/// The words that have been found for some sources or destinations.
///
/// "All but list blocked" takes a pass over 100,000 prefixes, and is said of each zone that reaches the internet.
#[derive(Default)]
pub struct Phrases {
    senders: Remembered<usize>,
    receivers: Remembered<Target>,
}

type Remembered<End> = RefCell<HashMap<(End, Set, Vec<Named>), Option<String>>>;

/// One pair of zones, as far as words for its packets need to know it.
pub struct Pair<'p> {
    pub zones: &'p Zones,
    /// Shared by all pairs of `zones`.
    pub phrases: &'p Phrases,
    pub from: usize,
    pub to: Target,
}

/// The address lists and prefixes that `rules` name. For a reply, a rule's source is the receiver.
fn named_by(view: &View, rules: &[&RuleRef]) -> Vec<Named> {
    let mut named = IndexSet::new();
    for rule in rules {
        for field in ["src-address-list", "dst-address-list"] {
            if let Some(list) = rule.row.fields.get(field) {
                let name = list.as_bytes();
                let members = view
                    .router
                    .src_in_list(name.strip_prefix(b"!").unwrap_or(name));
                let words = format!("list {}", list.to_string().trim_start_matches('!'));
                named.insert((words, members.must()));
            }
        }
    }
    for rule in rules {
        for field in ["src-address", "dst-address"] {
            let text = rule.row.fields.str(field).trim_start_matches('!');
            named.extend(Addresses::parse(text).map(|it| (text.to_owned(), view.space().src(&it))));
        }
    }
    named.into_iter().collect()
}

fn with_addresses(named: &[Named]) -> impl Iterator<Item = (&str, Addresses)> {
    named
        .iter()
        .map(|(words, from)| (words.as_str(), from.sources()))
}

impl Pair<'_> {
    /// Which hosts of the zone send `packets`; `None` if all do. `rules` may name them.
    pub fn senders(&self, view: &View, packets: &Set, rules: &[&RuleRef]) -> Option<String> {
        let question = (
            self.from,
            packets.alike_in(&[Field::Src]),
            named_by(view, rules),
        );
        let mut known = self.phrases.senders.borrow_mut();
        let words = known
            .entry(question)
            .or_insert_with_key(|(_, from, named)| self.sources_in_words(from.sources(), named));
        Some(unless_secret(view, words.clone()?))
    }

    fn sources_in_words(&self, mut some: Addresses, named: &[Named]) -> Option<String> {
        let zone = &self.zones.all[self.from];
        let mut hosts = zone.hosts.sources();
        // Beside the whole internet, the uplink's own few neighbours are not worth a word.
        if zone.is_uplink && !some.without(&zone.networks).is_empty() {
            some = some.without(&zone.networks);
            hosts = hosts.without(&zone.networks);
        }
        words::part_in_words(&some, &hosts, with_addresses(named), |it| zone.rounded(it))
    }

    /// Which addresses of the target `packets` go to; `None` if all. `rules` may name them.
    pub fn receivers(&self, view: &View, packets: &Set, rules: &[&RuleRef]) -> Option<String> {
        let question = (
            self.to,
            packets.alike_in(&[Field::Dst]),
            named_by(view, rules),
        );
        let mut known = self.phrases.receivers.borrow_mut();
        let words = known.entry(question).or_insert_with_key(|(_, to, named)| {
            self.destinations_in_words(&to.destinations(), named)
        });
        Some(unless_secret(view, words.clone()?))
    }

    fn destinations_in_words(&self, dialled: &Addresses, named: &[Named]) -> Option<String> {
        let all = self.zones.addresses(self.to)?;
        if dialled.without(&self.zones.own).is_empty() {
            return Some("an address of the router".to_owned());
        }
        let some = dialled.intersection(all);
        if some.is_empty() {
            // They go to networks that are routed through it.
            return words::addresses_in_words(dialled);
        }
        words::part_in_words(&some, all, with_addresses(named), |addresses| {
            match self.to {
                Target::Zone(zone) => self.zones.all[zone].rounded(addresses),
                _ => addresses.clone(),
            }
        })
    }

    /// `IPv6 only`, if both ends have both families and `packets` have one.
    pub fn family(&self, view: &View, packets: &Set) -> Option<String> {
        let space = view.space();
        let mut possible = self.zones.all[self.from].hosts.clone();
        let addresses = self.zones.addresses(self.to);
        for family in Family::BOTH {
            if addresses.is_some_and(|it| !it.is_empty() && it.of(family).is_empty()) {
                possible -= &space.family(family);
            }
        }
        let family = words::sole_family(space, packets, &possible)?;
        Some(format!("{} only", words::family_name(family)))
    }
}

fn unless_secret(view: &View, words: String) -> String {
    if view.net().has_secret_values() {
        words::SOME_ADDRESSES.into()
    } else {
        words
    }
}
