//! What a plan does to new connections: those that it opens, closes or redirects.
//!
//! Both models are followed in one space of packets, so their sets can be subtracted. The *usual* packets, which real
//! hosts send, are compared first. What changes for the others is a *minor* line, and is left out where a line for the
//! usual ones has said it already.

use indexmap::IndexMap;

use super::difference::{Difference, Entrance, Outcomes};
use super::lines::{self, Change, Line, Piece, Statement};
use super::pair::{Pair, Phrases};
use super::reasons::{self, Reason};
use super::view::{Places, View};
use super::zones::{Target, Zones};
use super::{ports, words};
use crate::flow::{Field, Parts, Set};
use crate::net::{Addresses, Family, RuleRef, Service};

/// What both models do with the packets for one target.
struct Reached {
    /// The packets that arrive there before the plan, and after it.
    before: Set,
    after: Set,
    /// What changes for the zones that stay where they are, all at once.
    differences: Vec<Difference>,
}

struct Comparison<'c, 'a> {
    before: &'c View<'a>,
    after: &'c View<'a>,
    zones: &'c Zones,
    phrases: &'c Phrases,
    places: &'c Places,
    targets: IndexMap<Target, Reached>,
    outcomes: Outcomes,
    /// The packets that arrived at each target before.
    formerly: Parts<Target>,
    /// For each uplink, what is sent astray through it before and after.
    astray: Vec<(usize, [Set; 2])>,
    /// The frames that a bridge passes on in both models, whoever is a neighbour in each.
    still_switched: Set,
    usual: Set,
    /// The packets that dial an address which the router has in one model only. They reach it as by its others.
    to_new_addresses: Set,
    pieces: Vec<Piece>,
}

/// The usual connections to the services of a change that stay as they were.
///
/// The set itself is never built: with 500 rules it would hold 500 services again for each of 500 destinations.
struct Spared {
    within: Vec<Set>,
    changed: Set,
}

impl Spared {
    fn has_any(&self, services: &Set) -> bool {
        services.meets(&self.within, &self.changed)
    }
}

/// The lines, the most telling first. Both views must share one space.
pub fn changes<'a>(
    before: &View<'a>,
    after: &View<'a>,
    places: &Places,
    with_examples: bool,
) -> Vec<Line> {
    let zones = Zones::new(after, Some(before));
    let phrases = Phrases::default();
    let mut comparison = Comparison::new(before, after, &zones, &phrases, places);
    for zone in (0..zones.all.len()).take_while(|_| after.space().check().is_ok()) {
        comparison.compare_zone(zone);
    }
    comparison.compare_listeners();
    let mut lines = lines::join(&comparison.pieces, &zones, after, places, with_examples);
    lines.extend(ports::changes(before, after, &zones));
    lines.sort_by_key(|line| (line.minor, line.ports, !line.certain, line.change));
    lines
}

impl<'c, 'a> Comparison<'c, 'a> {
    fn new(
        before: &'c View<'a>,
        after: &'c View<'a>,
        zones: &'c Zones,
        phrases: &'c Phrases,
        places: &'c Places,
    ) -> Self {
        let space = after.space();
        let uplinks = (0..zones.all.len()).filter(|zone| zones.all[*zone].is_uplink);
        let astray =
            uplinks.map(|zone| (zone, [before, after].map(|view| zones.astray(view, zone))));
        let [formerly, now] = [before, after].map(|view| {
            Vec::from_iter(
                zones
                    .targets
                    .iter()
                    .map(|it| (*it, zones.arriving(view, *it))),
            )
        });
        let [arrived, arrives] =
            [&formerly, &now].map(|all| space.union(all.iter().map(|(_, set)| set.clone())));
        let outcomes = Outcomes::new(before, after, arrived, arrives);
        let mut targets = IndexMap::new();
        for ((target, was), (_, is)) in formerly.iter().zip(now) {
            let reached = Reached {
                differences: outcomes.differences(space, was, &is),
                before: was.clone(),
                after: is,
            };
            targets.insert(*target, reached);
        }
        let [old, new] = [before, after].map(|view| view.router.own_addresses());
        Self {
            usual: zones.usual(after),
            to_new_addresses: space.dst(&old.without(&new).union(&new.without(&old))),
            before,
            after,
            zones,
            phrases,
            places,
            targets,
            outcomes,
            formerly: Parts::new(formerly),
            still_switched: &before.fate.switched & &after.fate.switched,
            astray: astray.collect(),
            pieces: Vec::new(),
        }
    }

    fn pair(&self, from: usize, to: Target) -> Pair<'c> {
        Pair {
            zones: self.zones,
            phrases: self.phrases,
            from,
            to,
        }
    }

    fn compare_zone(&mut self, from: usize) {
        let none = self.after.space().none();
        let [mut old, mut new] = [self.before, self.after].map(|it| self.zones.entering(it, from));
        // A zone begins with its first address, and ends with its last.
        match [self.before, self.after].map(|view| self.zones.has_hosts(view, from)) {
            [false, true] => old = none,
            [true, false] => new = none,
            _ => {}
        }
        let entrance = Entrance::new(old, new);
        let found = self.differences(from, &entrance);
        if !found.is_empty() {
            let mut usual = &self.usual & &self.zones.all[from].hosts;
            if entrance.is_lasting() {
                usual -= &self.to_new_addresses;
            }
            self.describe_zone(from, found, &usual, entrance.after.is_empty());
        }
        self.compare_strays(from, &entrance);
    }

    /// What changes for the packets of one zone, at each target.
    fn differences(&self, from: usize, entrance: &Entrance) -> Vec<(Target, Difference)> {
        let (is_uplink, compared) = (self.zones.all[from].is_uplink, &entrance.compared);
        let mut found = Vec::new();
        if entrance.stays() && !is_uplink {
            for (to, reached) in &self.targets {
                for difference in &reached.differences {
                    found.push((*to, difference.narrowed(|all| all & compared)));
                }
            }
            found.retain(|(_, difference)| !difference.is_empty());
            return found;
        }
        let mut outcomes = self.outcomes.at(entrance);
        for (to, reached) in &self.targets {
            // What comes from an uplink and goes back out there has not arrived anywhere that counts.
            if is_uplink && Zones::is_within(*to, from) {
                outcomes.arrived -= &entrance.formerly(&reached.before);
                outcomes.arrives -= &reached.after;
            }
        }
        for (to, reached) in &self.targets {
            let was = entrance.formerly(&reached.before) & compared;
            let is = entrance.now(&reached.after) & compared;
            for difference in outcomes.differences(self.after.space(), &was, &is) {
                found.push((*to, difference));
            }
        }
        found
    }

    /// Minor pieces for what starts or stops going astray, and arrives nowhere either way.
    fn compare_strays(&mut self, from: usize, entrance: &Entrance) {
        for (uplink, [old, new]) in &self.astray {
            let old = entrance.formerly(old) & &entrance.compared;
            let new = entrance.now(new) & &entrance.compared;
            let opened = &new - &old - &entrance.formerly(&self.outcomes.arrived);
            let closed = &old - &new - &self.outcomes.arrives;
            let redirected = old & &new & &self.outcomes.retranslated;
            for (change, packets) in [
                (Change::Opened, opened),
                (Change::Closed, closed),
                (Change::Redirected, redirected),
            ] {
                for (certain, packets) in lines::by_certainty(&packets) {
                    let pair = self.pair(from, Target::Zone(*uplink));
                    let reason = Reason::new(
                        "only what is meant for an inner network, and goes astray",
                        packets,
                    );
                    let mut piece = self.piece(&pair, change, reason, certain);
                    piece.statement.is_minor = true;
                    self.pieces.push(piece);
                }
            }
        }
    }

    /// Pieces for the packets that reach the router as before, where a service now answers them or no longer does.
    fn compare_listeners(&mut self) {
        let [old, new] = [self.before, self.after].map(|view| view.net().services());
        let arriving = &self.before.fate.delivered & &self.after.fate.delivered & &self.usual;
        for (change, verb, [(view, services), (other_view, others)]) in [
            (
                Change::Opened,
                "now answers",
                [(self.after, &new), (self.before, &old)],
            ),
            (
                Change::Closed,
                "no longer answers",
                [(self.before, &old), (self.after, &new)],
            ),
        ] {
            for service in services {
                let is_same =
                    |it: &&Service| (it.menu, it.row.id) == (service.menu, service.row.id);
                let other = others.iter().find(is_same);
                let is_alike = |it: &Service| {
                    it.port == service.port
                        && it.protocols == service.protocols
                        && it.allowed == service.allowed
                };
                if other.is_some_and(is_alike) {
                    continue;
                }
                let mut packets = view.fate.to_service(service) & &arriving;
                if let Some(other) = other {
                    packets -= &other_view.fate.to_service(other);
                }
                for &from in &self.zones.inhabited {
                    let sent = self.zones.sent_by(view, from);
                    for (certain, packets) in lines::by_certainty(&(sent & &packets)) {
                        let pair = self.pair(from, Target::Router);
                        let mut reason = Reason::new(format!("`{}` {verb}", service.name), packets);
                        self.qualify(&pair, &mut reason, None);
                        let piece = self.piece(&pair, change, reason, certain);
                        self.pieces.push(piece);
                    }
                }
            }
        }
    }

    /// Makes pieces of what changes for one zone, leaving out what an earlier piece has said.
    fn describe_zone(
        &mut self,
        from: usize,
        found: Vec<(Target, Difference)>,
        usual: &Set,
        is_gone: bool,
    ) {
        let none = self.after.space().none();
        let mut said: IndexMap<(Target, Change), Set> = IndexMap::new();
        for (to, difference) in found {
            let change = difference.change;
            let mut difference = difference.narrowed(|all| all - &self.still_switched);
            if difference.is_empty() {
                continue;
            }
            let pair = self.pair(from, to);
            // A rule that redirects a service also takes the addresses at which that used to be dropped.
            if let (Change::Opened, Some(redirected)) =
                (change, said.get(&(to, Change::Redirected)))
            {
                let said = redirected & &self.after.redirected();
                difference = difference.narrowed(|all| all - &said);
            }
            // A line about the internet stands for all that lies beyond the uplink.
            let beyond = |change| match to {
                Target::Zone(zone) => said.get(&(Target::Internet(zone), change)).cloned(),
                _ => None,
            };
            let mut covered = beyond(change).unwrap_or_else(|| none.clone());
            let is_side_effect = change == Change::Redirected && beyond(Change::Closed).is_some();
            let spared = self.spared(&pair, &difference, usual);
            let openers = &self.after.openers;
            for (is_unusual, part) in [
                (false, difference.narrowed(|all| all & usual)),
                (true, difference.narrowed(|all| (all & openers) - usual)),
                (true, difference.narrowed(|all| all - openers)),
            ] {
                let packets = part.narrowed(|all| all - &covered).packets();
                for (is_certain, packets) in lines::by_certainty(&packets) {
                    let packets = packets - &covered;
                    if packets.is_empty() {
                        continue;
                    }
                    covered |= &packets.same_services();
                    let reasons = if is_unusual {
                        self.odd_reasons(&pair, change, packets, usual, is_gone)
                    } else {
                        let reasons = self.reasons(&pair, change, packets, is_gone).into_iter();
                        reasons.map(|reason| (reason, false)).collect()
                    };
                    for (mut reason, is_odd) in reasons {
                        if !is_odd {
                            self.qualify(&pair, &mut reason, spared.as_ref());
                        }
                        let is_minor =
                            is_odd || is_side_effect || self.is_aside(&pair, &reason, is_certain);
                        let mut piece = self.piece(&pair, change, reason, is_certain);
                        piece.statement.is_minor = is_minor;
                        self.pieces.push(piece);
                    }
                }
            }
            said.insert((to, change), covered);
        }
    }

    /// `None` for what is opened.
    fn spared(&self, pair: &Pair, difference: &Difference, usual: &Set) -> Option<Spared> {
        if difference.change == Change::Opened {
            return None;
        }
        let changed = difference.narrowed(|all| all & usual).packets();
        let mut within = vec![
            changed.same_services().forget(&[Field::Family]),
            self.zones.entering(self.after, pair.from),
            usual.clone(),
            self.targets.get(&pair.to)?.after.clone(),
        ];
        if difference.change == Change::Closed {
            within.push(self.after.reply().returned.clone());
        }
        Some(Spared { within, changed })
    }

    fn why(&self) -> reasons::Why<'_, 'a> {
        reasons::Why {
            before: self.before,
            after: self.after,
            places: self.places,
            outcomes: &self.outcomes,
        }
    }

    fn is_by_touched_rule(&self, reason: &Reason) -> bool {
        reason
            .rule
            .as_ref()
            .is_some_and(|rule| self.why().is_touched(rule))
    }

    /// The reasons for packets that real hosts do not usually send, each with whether it is minor.
    ///
    /// Any host can pick its source port, so what a rule does by that is not minor.
    fn odd_reasons(
        &self,
        pair: &Pair,
        change: Change,
        mut packets: Set,
        usual: &Set,
        is_gone: bool,
    ) -> Vec<(Reason, bool)> {
        let mut reasons = Vec::new();
        let by_port = usual.forget(&[Field::SrcPort]) & &packets;
        if !by_port.is_empty() {
            packets -= &by_port.same_services();
            for mut reason in self.reasons(pair, change, by_port, is_gone) {
                let [ipv4, ipv6] = Family::BOTH.map(|it| reason.packets.values(it, Field::SrcPort));
                let ports = if self.after.net().has_secret_values() {
                    "some ports".into()
                } else {
                    words::ports_in_words(&ipv4.union(&ipv6))
                };
                reason.words.push(format!("only from source {ports}"));
                // A rule for a service also meets the replies to a client that happens to pick its port.
                let is_by_chance = reason.rule.as_ref().is_some_and(|rule| {
                    rule.row.fields.has("dst-port") && !rule.row.fields.has("src-port")
                });
                let is_minor =
                    change != Change::Opened && (is_by_chance || !self.is_by_touched_rule(&reason));
                reasons.push((reason, is_minor));
            }
        }
        if !packets.is_empty() {
            let mut found = self.reasons(pair, change, packets.clone(), is_gone);
            found.retain(|reason| self.is_by_touched_rule(reason));
            for reason in &found {
                packets -= &reason.packets;
            }
            // What the old rules do with the rest is not worth a line for each.
            if !packets.is_empty() {
                found.push(Reason::untold(packets));
            }
            for mut reason in found {
                reason.words.push(self.oddity(pair, &reason.packets).into());
                reasons.push((reason, true));
            }
        }
        reasons
    }

    /// Whether usual packets are of little interest all the same.
    fn is_aside(&self, pair: &Pair, reason: &Reason, is_certain: bool) -> bool {
        let zones = self.zones;
        let is_forward = reason.is_nat && !zones.all[pair.from].is_uplink;
        if Zones::is_within(pair.to, pair.from) {
            return !is_forward;
        }
        // A line about its ports says so already.
        let is_portless = zones.all[pair.from].is_portless
            || matches!(pair.to, Target::Zone(to) if zones.all[to].is_portless);
        (is_portless && !is_certain)
            || (zones.is_transit(pair.to, pair.from) && !self.is_by_touched_rule(reason))
    }

    fn reasons(&self, pair: &Pair, change: Change, packets: Set, is_gone: bool) -> Vec<Reason> {
        let why = self.why();
        match change {
            _ if is_gone => vec![Reason::new(
                "it no longer has an address, a port or a peer",
                packets,
            )],
            Change::Opened => why.opened(pair, packets, &self.targets[&pair.to].before),
            Change::Closed => why.closed(packets),
            Change::Redirected => why.redirected(pair, packets, &self.formerly),
        }
    }

    /// Adds which hosts and which family a reason is about, unless that is all.
    ///
    /// Where a change has `spared` no connection, the exceptions are those that never worked, and need no word.
    fn qualify(&self, pair: &Pair, reason: &mut Reason, spared: Option<&Spared>) {
        let (view, packets) = (self.after, &reason.packets);
        let is_whole = || spared.is_some_and(|it| !it.has_any(&packets.same_services()));
        let rules: Vec<&RuleRef> = reason.rule.iter().chain(&reason.former_rule).collect();
        let is_telling = |part: &String| {
            let names_exceptions = part.starts_with("all but") || part == words::SOME_ADDRESSES;
            !(names_exceptions && is_whole())
        };
        if !reason.names_senders {
            let senders = pair.senders(view, packets, &rules).filter(is_telling);
            reason
                .words
                .extend(senders.map(|words| format!("from {words}")));
        }
        // A forward from outside takes every address but its own target, which then needs no translation.
        let is_forwarded_in =
            self.zones.all[pair.from].is_uplink && packets.is_subset(&view.redirected());
        if !reason.names_receivers && !is_forwarded_in {
            let receivers = pair.receivers(view, packets, &rules).filter(is_telling);
            reason
                .words
                .extend(receivers.map(|words| format!("to {words}")));
        }
        if let Some(family) = pair.family(view, packets)
            && spared.is_none_or(|it| it.has_any(&view.space().all()))
        {
            reason.words.push(family);
        }
    }

    /// The piece is not minor until the caller says so.
    fn piece(&self, pair: &Pair, change: Change, reason: Reason, certain: bool) -> Piece {
        let (view, packets, mut detail) = (self.after, reason.packets, reason.words);
        if !certain {
            detail.push(format!("depends on {}", words::unknowns(&packets)));
        }
        Piece {
            from: pair.from,
            to: pair.to,
            statement: Statement {
                change: Some(change),
                services: view.services_of(&packets),
                certain,
                is_minor: false,
                detail,
            },
            rule: reason.rule,
            packets,
        }
    }

    /// What makes `packets` other than those that real hosts send.
    fn oddity(&self, pair: &Pair, packets: &Set) -> &'static str {
        let genuine = packets & &self.zones.all[pair.from].hosts;
        let is_on_link = packets.intersects(&self.after.space().src(&Addresses::link_local()));
        if !packets.intersects(&self.after.openers) {
            "only for packets that open no connection"
        } else if genuine.is_empty() && is_on_link {
            "only from link-local or forged sources"
        } else if genuine.is_empty() {
            "only from forged sources"
        } else if genuine.intersects(&(&self.to_new_addresses & &self.usual)) {
            "only to an address that the router gains or loses"
        } else {
            "only for unusual packets"
        }
    }
}
