//! Lines such as `guest -> mgmt  tcp/22`: what is said of one pair of zones, and how pairs that read alike are joined.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexMap;
use serde::Serialize;

use super::view::{Places, View};
use super::words;
use super::zones::{Target, Zones};
use crate::error::Span;
use crate::flow::{Probe, Set};
use crate::net::RuleRef;

/// What a plan does to some connections.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Change {
    /// They arrive, or their replies return, where they did not.
    Opened,
    /// They arrived, or their replies returned, and no longer do.
    Closed,
    /// They arrive as before, but at another place or under other addresses.
    Redirected,
}

/// Some connections from one place to another, and what becomes of them.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Line {
    /// `None` in an audit, which says what is and not what changes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub change: Option<Change>,
    /// Interfaces and interface lists, with commas between them, or `any`.
    pub from: String,
    /// The same, and `router` and `internet`.
    pub to: String,
    /// As an expectation names them. After `all`, those with a `!` are left out.
    pub services: Vec<String>,
    /// Whether it holds whatever the router's configuration does not tell.
    pub certain: bool,
    /// The label of the rule that decides it.
    pub rule: Option<String>,
    /// One such packet, unless it would give away a secret.
    pub example: Option<Probe>,
    /// The reason and the conditions, in words.
    pub detail: String,
    /// The menu of `rule`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub menu: Option<&'static str>,
    /// Where the files declare `rule`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<Span>,
    /// It is about what ports carry, and `detail` says all of it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub ports: bool,
    /// It is only about a corner case, such as forged sources or hosts that share a segment.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub minor: bool,
    /// The interfaces that `from` stands for.
    pub from_interfaces: Vec<String>,
    /// Those that `to` stands for, and `router`. In an audit, also `internet`.
    pub to_interfaces: Vec<String>,
}

impl Line {
    /// A sure line about all services between some interfaces, which no rule decides.
    pub(super) fn between(
        change: Change,
        from: Vec<String>,
        to: Vec<String>,
        detail: String,
    ) -> Self {
        Self {
            change: Some(change),
            from: words::names(&from),
            to: words::names(&to),
            services: vec!["all".into()],
            certain: true,
            rule: None,
            example: None,
            detail,
            menu: None,
            source: None,
            ports: false,
            minor: false,
            from_interfaces: from,
            to_interfaces: to,
        }
    }

    /// Says that `what` may do anything to the connections of some interfaces, or with none to those of any.
    pub(crate) fn unfollowed(interfaces: Vec<String>, what: &str) -> Self {
        let detail = format!("depends on {what}, which is not followed");
        let mut line = Self::between(Change::Redirected, interfaces, Vec::new(), detail);
        if line.from.is_empty() {
            line.from = "any".into();
        }
        line.to = "any".into();
        line.certain = false;
        line
    }

    /// `tcp/22, icmp`, `everything` or `all but tcp/25`.
    pub fn services_in_words(&self) -> String {
        words::services_in_words(&self.services)
    }
}

/// All that a line says besides its ends.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Statement {
    pub change: Option<Change>,
    pub services: Vec<String>,
    pub certain: bool,
    pub is_minor: bool,
    /// Phrases, the reason first.
    pub detail: Vec<String>,
}

/// A statement about one pair of zones.
pub struct Piece {
    pub from: usize,
    pub to: Target,
    pub statement: Statement,
    pub rule: Option<RuleRef>,
    pub packets: Set,
}

/// The part of `packets` that is sure, and the part that hangs on something unknown, each with whether it is sure.
pub fn by_certainty(packets: &Set) -> impl Iterator<Item = (bool, Set)> + use<> {
    let sure = packets.must();
    let doubtful = packets - &sure;
    let parts = [(true, sure), (false, doubtful)].into_iter();
    parts.filter(|(_, part)| !part.is_empty())
}

/// Where a rule of the NAT table sends packets: `192.168.88.5 port 443`.
pub fn translation_in_words(rule: &RuleRef) -> Option<String> {
    let fields = &rule.row.fields;
    let address = fields.get("to-addresses").or(fields.get("to-address"));
    match (address, fields.get("to-ports")) {
        (Some(address), Some(ports)) => Some(format!("{address} port {ports}")),
        (Some(address), None) => Some(address.to_string()),
        (None, Some(ports)) => Some(format!("port {ports}")),
        (None, None) => None,
    }
}

/// The sources that have the same targets. A zone's traffic with itself does not keep it out of a group.
pub fn rectangles<T: Ord + Copy>(
    pairs: BTreeMap<usize, BTreeSet<T>>,
    as_target: impl Fn(usize) -> T,
) -> Vec<(BTreeSet<usize>, BTreeSet<T>)> {
    let mut groups: Vec<(BTreeSet<usize>, BTreeSet<T>)> = Vec::new();
    for (from, targets) in pairs {
        let fits = |(sources, known): &&mut (BTreeSet<usize>, BTreeSet<T>)| {
            let mut extra = known.difference(&targets);
            let mut lacking = targets.difference(known);
            extra.all(|target| *target == as_target(from))
                && lacking.all(|target| sources.iter().map(|it| as_target(*it)).eq([*target]))
        };
        match groups.iter_mut().find(fits) {
            Some((sources, known)) => {
                sources.insert(from);
                known.extend(targets);
            }
            None => groups.push((BTreeSet::from([from]), targets)),
        }
    }
    groups
}

fn sole<T: Copy + Ord>(items: &BTreeSet<T>) -> Option<T> {
    items.first().copied().filter(|_| items.len() == 1)
}

/// Joins the pieces that make the same statement.
pub fn join(
    pieces: &[Piece],
    zones: &Zones,
    view: &View,
    places: &Places,
    with_examples: bool,
) -> Vec<Line> {
    let mut alike: IndexMap<&Statement, Vec<&Piece>> = IndexMap::new();
    for piece in pieces {
        alike.entry(&piece.statement).or_default().push(piece);
    }
    let mut lines = Vec::new();
    for (statement, pieces) in alike {
        let mut pairs: BTreeMap<usize, BTreeSet<Target>> = BTreeMap::new();
        let mut firsts = Vec::new();
        for piece in pieces {
            let targets = pairs.entry(piece.from).or_default();
            if targets.is_empty() {
                firsts.push(piece);
            }
            targets.insert(piece.to);
        }
        for (sources, targets) in rectangles(pairs, Target::Zone) {
            // The example should come in by a port, so that it can be sent.
            let own = firsts.iter().filter(|piece| sources.contains(&piece.from));
            let Some(first) = own.min_by_key(|piece| zones.all[piece.from].is_portless) else {
                continue;
            };
            let sole_target = match sole(&targets) {
                Some(Target::Zone(zone)) => Some(zone),
                _ => None,
            };
            let name = |zone: &usize| zones.all[*zone].name.clone();
            let target_name = |target: &Target| match target {
                Target::Router => "router".to_owned(),
                Target::Internet(_) if statement.change.is_none() => "internet".to_owned(),
                Target::Internet(zone) | Target::Zone(zone) => name(zone),
            };
            let rule = first.rule.as_ref();
            lines.push(Line {
                change: statement.change,
                from: zones.name(&sources, sole_target),
                to: zones.name_targets(&targets, sole(&sources)),
                services: statement.services.clone(),
                certain: statement.certain,
                rule: rule.map(RuleRef::label),
                example: with_examples
                    .then(|| view.example_of(&first.packets))
                    .flatten(),
                detail: statement.detail.join("; "),
                menu: rule.map(|rule| rule.menu),
                source: rule.and_then(|rule| places.of_rule(rule)).cloned(),
                ports: false,
                minor: statement.is_minor,
                from_interfaces: sources.iter().map(name).collect(),
                to_interfaces: targets.iter().map(target_name).collect(),
            });
        }
    }
    lines
}
