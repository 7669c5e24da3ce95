//! What a plan does to new connections: those that it opens, closes or redirects.
//!
//! Both models are followed in one space of packets, so their sets can be subtracted. The *usual* packets, which real
//! hosts send, are compared first. What changes for the others is a *minor* line, and is left out where a line for the
//! usual ones has said it already.

use indexmap::IndexMap;

use super::lines::{self, Change, Line, Pair, Piece, Statement};
use super::reasons::{self, Reason};
use super::view::{Places, View};
use super::zones::{Target, Zones};
use super::{ports, words};
use crate::base::text::Text;
use crate::flow::{Field, Set};
use crate::net::RuleRef;

/// What one model does with the packets for one target.
struct Reached {
    arriving: Set,
    /// Those whose reply returns too.
    working: Set,
}

struct Comparison<'c, 'a> {
    before: &'c View<'a>,
    after: &'c View<'a>,
    zones: &'c Zones,
    places: &'c Places,
    /// For each target: before, after, and the packets for which the two differ.
    targets: Vec<(Target, Reached, Reached, Set)>,
    /// The packets that arrived somewhere before, and those that do after.
    arrived: Set,
    arrives: Set,
    /// The packets that NAT gives other addresses or ports than before.
    retranslated: Set,
    usual: Set,
    /// The packets that dial an address which the router has in one model only. They reach it as by its others.
    to_new_addresses: Set,
    pieces: Vec<Piece>,
}

/// The packets of one zone in both models, so that they can be compared one for one.
struct Entrance {
    before: Set,
    /// The ports and tags that are compared.
    compared: Set,
    /// The zone has no port and tag in common with its former self, as when a VLAN gets another id.
    has_moved: bool,
}

impl Entrance {
    /// A port that joins or leaves a zone does not change what the zone may do. `ports` has the lines for that.
    fn new(before: Set, after: Set) -> Self {
        let common = &before & &after;
        let has_moved = common.is_empty() && !before.is_empty() && !after.is_empty();
        let compared = match (common.is_empty(), after.is_empty()) {
            (false, _) => common,
            (true, false) => after,
            (true, true) => before.clone(),
        };
        Self {
            before,
            compared,
            has_moved,
        }
    }

    /// The zone's part of a set of the former model.
    fn formerly(&self, packets: &Set) -> Set {
        let own = packets & &self.before;
        if self.has_moved {
            own.forget(&[Field::Place]) & &self.compared
        } else {
            own & &self.compared
        }
    }
}

fn differing(one: &Set, other: &Set) -> Set {
    (one - other) | &(other - one)
}

/// The packets that some rule translates in one model, and none translates alike in the other.
fn retranslated(before: &[(RuleRef, Set)], after: &[(RuleRef, Set)], none: &Set) -> Set {
    let mut by_translation: IndexMap<[Option<&Text>; 4], [Set; 2]> = IndexMap::new();
    for (side, rules) in [before, after].into_iter().enumerate() {
        for (rule, packets) in rules {
            let fields = ["action", "to-addresses", "to-address", "to-ports"];
            let sets = by_translation.entry(fields.map(|name| rule.row.fields.get(name)));
            sets.or_insert_with(|| [none.clone(), none.clone()])[side] |= packets;
        }
    }
    let mut changed = none.clone();
    for [before, after] in by_translation.values() {
        changed |= &differing(before, after);
    }
    changed
}

/// The lines, the most telling first. Both views must share one space.
pub fn changes<'a>(before: &View<'a>, after: &View<'a>, places: &Places) -> Vec<Line> {
    let Some(zones) = Zones::new(&[after, before]) else {
        return Vec::new();
    };
    let mut comparison = Comparison::new(before, after, &zones, places);
    for zone in 0..zones.all.len() {
        comparison.compare_zone(zone);
    }
    let place = |rule: &RuleRef| places.get(rule.menu, rule.id()).cloned();
    let mut lines = lines::join(&comparison.pieces, &zones, after, place);
    lines.extend(ports::changes(before, after, &zones));
    lines.sort_by_key(|line| (line.minor, !line.certain, line.change));
    lines
}

impl<'c, 'a> Comparison<'c, 'a> {
    fn new(
        before: &'c View<'a>,
        after: &'c View<'a>,
        zones: &'c Zones,
        places: &'c Places,
    ) -> Self {
        let space = after.space();
        let none = space.none();
        let retranslated = retranslated(&before.fate.dst_nat, &after.fate.dst_nat, &none)
            | &retranslated(&before.fate.src_nat, &after.fate.src_nat, &none);
        let mut targets = Vec::new();
        for target in &zones.targets {
            let [old, new] = [before, after].map(|view| {
                let arriving = zones.arriving(view, *target);
                let working = &arriving & &view.reply().returned;
                Reached { arriving, working }
            });
            let changed = differing(&old.arriving, &new.arriving)
                | &differing(&old.working, &new.working)
                | &(&new.arriving & &retranslated);
            targets.push((*target, old, new, changed));
        }
        let [old, new] = [before, after].map(|view| view.router.own_addresses());
        Self {
            usual: zones.usual(after),
            to_new_addresses: space.dst(&old.without(&new).union(&new.without(&old))),
            before,
            after,
            zones,
            places,
            arrived: space.union(targets.iter().map(|(_, old, ..)| old.arriving.clone())),
            arrives: space.union(targets.iter().map(|(_, _, new, _)| new.arriving.clone())),
            targets,
            retranslated,
            pieces: Vec::new(),
        }
    }

    /// Whether the router would answer any host through the zone.
    fn has_hosts(&self, view: &View, zone: usize) -> bool {
        let zone = &self.zones.all[zone];
        let mut interfaces = zone.interfaces.iter();
        interfaces.any(|id| view.router.answered_through(*id).intersects(&zone.hosts))
    }

    fn compare_zone(&mut self, from: usize) {
        let none = self.after.space().none();
        let [mut old, mut new] = [self.before, self.after].map(|it| self.zones.entering(it, from));
        // A zone begins with its first address, and ends with its last.
        match [self.before, self.after].map(|view| self.has_hosts(view, from)) {
            [false, true] => old = none,
            [true, false] => new = none,
            _ => {}
        }
        let is_same_zone = old == new;
        let is_gone = new.is_empty();
        let is_lasting = !is_gone && !old.is_empty();
        let entrance = Entrance::new(old, new.clone());
        let mut arrived = entrance.formerly(&self.arrived);
        let mut arrives = &self.arrives & &new;
        for (to, old, now, _) in &self.targets {
            // What comes from an uplink and goes back out there has not arrived anywhere that counts.
            if self.zones.all[from].is_uplink && Zones::is_within(*to, from) {
                arrived -= &entrance.formerly(&old.arriving);
                arrives -= &now.arriving;
            }
        }
        let mut found = Vec::new();
        for (to, old, now, changed) in &self.targets {
            if is_same_zone && !changed.intersects(&entrance.compared) {
                continue;
            }
            let [was_arriving, was_working] =
                [&old.arriving, &old.working].map(|set| entrance.formerly(set));
            let [arriving, working] =
                [&now.arriving, &now.working].map(|set| set & &new & &entrance.compared);
            let stays = &arriving & &was_arriving;
            let opened = (&arriving - &stays - &arrived) | &(&stays & &(&working - &was_working));
            let closed =
                (&was_arriving - &stays - &arrives) | &(&stays & &(&was_working - &working));
            let redirected =
                ((&arriving - &was_arriving) | &(&stays & &self.retranslated)) - &opened - &closed;
            found.push((*to, Change::Redirected, redirected));
            found.push((*to, Change::Opened, opened));
            found.push((*to, Change::Closed, closed));
        }
        let mut usual = &self.usual & &self.zones.all[from].hosts;
        if is_lasting {
            usual -= &self.to_new_addresses;
        }
        self.describe_zone(from, found, &usual, is_gone);
    }

    /// Makes pieces of what changes for one zone, leaving out what an earlier piece has said.
    fn describe_zone(
        &mut self,
        from: usize,
        found: Vec<(Target, Change, Set)>,
        usual: &Set,
        is_gone: bool,
    ) {
        let none = self.after.space().none();
        let mut said: IndexMap<(Target, Change), Set> = IndexMap::new();
        for (to, change, mut packets) in found {
            if packets.is_empty() {
                continue;
            }
            let pair = Pair {
                zones: self.zones,
                from,
                to,
            };
            // A rule that redirects a service also takes the addresses at which that used to be dropped.
            if let (Change::Opened, Some(redirected)) =
                (change, said.get(&(to, Change::Redirected)))
            {
                packets -= &(redirected & &self.after.redirected());
            }
            // A line about the internet stands for all that lies beyond the uplink.
            let beyond = |change| match to {
                Target::Zone(zone) => said.get(&(Target::Internet(zone), change)).cloned(),
                _ => None,
            };
            let mut covered = beyond(change).unwrap_or_else(|| none.clone());
            let is_side_effect = change == Change::Redirected && beyond(Change::Closed).is_some();
            for (is_unusual, packets) in [(false, &packets & usual), (true, &packets - usual)] {
                for (is_certain, packets) in lines::by_certainty(&packets) {
                    let packets = packets - &covered;
                    if packets.is_empty() {
                        continue;
                    }
                    covered |= &words::same_services(&packets);
                    for reason in self.reasons(&pair, change, packets, is_gone) {
                        let mut piece = self.piece(&pair, change, reason, is_certain, is_unusual);
                        piece.statement.is_minor |= is_side_effect;
                        self.pieces.push(piece);
                    }
                }
            }
            said.insert((to, change), covered);
        }
    }

    fn reasons(&self, pair: &Pair, change: Change, packets: Set, is_gone: bool) -> Vec<Reason> {
        let why = reasons::Why {
            before: self.before,
            after: self.after,
            places: self.places,
        };
        match change {
            _ if is_gone => vec![Reason::new(
                "it no longer has an address or a port",
                packets,
            )],
            Change::Opened => why.opened(pair, packets),
            Change::Closed => why.closed(packets),
            Change::Redirected => {
                let olds = self.targets.iter();
                let olds: Vec<_> = olds
                    .map(|(to, old, ..)| (*to, old.arriving.clone()))
                    .collect();
                why.redirected(pair, packets, &olds)
            }
        }
    }

    fn piece(
        &self,
        pair: &Pair,
        change: Change,
        reason: Reason,
        certain: bool,
        is_unusual: bool,
    ) -> Piece {
        let view = self.after;
        let packets = reason.packets;
        let rules: Vec<&RuleRef> = reason.rule.iter().chain(&reason.former_rule).collect();
        let is_forward = reason.is_nat && !self.zones.all[pair.from].is_uplink;
        let mut detail = reason.words;
        if is_unusual {
            detail.push(self.oddity(pair, &packets).into());
        } else {
            if !reason.names_senders {
                let senders = pair.senders(view, &packets, &rules);
                detail.extend(senders.map(|words| format!("from {words}")));
            }
            if !reason.names_receivers {
                let receivers = pair.receivers(view, &packets, &rules);
                detail.extend(receivers.map(|words| format!("to {words}")));
            }
            detail.extend(pair.family(view, &packets));
        }
        if !certain {
            detail.push(format!("depends on {}", words::unknowns(&packets)));
        }
        Piece {
            from: pair.from,
            to: pair.to,
            statement: Statement {
                change: Some(change),
                services: lines::services_of(view, &packets),
                certain,
                is_minor: is_unusual || (Zones::is_within(pair.to, pair.from) && !is_forward),
                detail,
            },
            rule: reason.rule,
            packets,
        }
    }

    /// What makes `packets` other than those that real hosts send.
    fn oddity(&self, pair: &Pair, packets: &Set) -> &'static str {
        let genuine = packets & &self.zones.all[pair.from].hosts;
        if genuine.is_empty() {
            "only from source addresses that do not belong there"
        } else if genuine.intersects(&(&self.to_new_addresses & &self.usual)) {
            "only to an address that the router gains or loses"
        } else {
            "only for unusual packets"
        }
    }
}
