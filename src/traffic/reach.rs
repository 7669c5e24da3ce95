//! The audit of one router: who reaches what, and the findings.

use indexmap::IndexMap;
use serde::Serialize;

use super::findings::{Finding, findings};
use super::lines::{self, Line, Piece, Statement, translation_in_words};
use super::pair::{Pair, Phrases};
use super::suspicious::suspicious_addresses;
use super::view::{Places, View};
use super::words;
use super::zones::{Target, Zones};
use crate::flow::{Field, Set, Space, TooLarge};
use crate::net::{Family, Net, RuleRef};

/// Two sets of senders are taken to be one if this many of their ranges are.
const MOST_COMPARED: usize = 64;

/// What a router lets through, and what looks wrong with it.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Audit {
    /// The interfaces that hosts live behind.
    pub interfaces: Vec<String>,
    /// The new connections that arrive. A pair of interfaces that no line has is closed.
    pub reach: Vec<Line>,
    /// The gravest come first.
    pub findings: Vec<Finding>,
    /// A row for each of `interfaces`, and a column for the router, the internet and each of `interfaces`.
    #[serde(skip)]
    pub(crate) matrix: Vec<Vec<&'static str>>,
}

/// The cell of the matrix for the pieces of one pair.
fn cell(pieces: &[Piece]) -> &'static str {
    let is_whole = |piece: &Piece| {
        let statement = &piece.statement;
        statement.certain && statement.services == ["all"] && statement.detail.is_empty()
    };
    if pieces.iter().any(is_whole) {
        "all"
    } else if pieces.iter().any(|piece| piece.statement.certain) {
        "some"
    } else if pieces.is_empty() {
        "-"
    } else {
        "?"
    }
}

pub fn audit(net: &Net, places: &Places) -> Result<Audit, TooLarge> {
    let space = Space::new(&[net]);
    let view = View::new(net, &space)?;
    let mut audit = Audit {
        findings: findings(&view, places)?,
        ..Audit::default()
    };
    audit.findings.extend(suspicious_addresses(net, places));
    let zones = Zones::new(&view, None);
    let pieces = reach(&view, &zones, &mut audit);
    audit.reach = lines::join(&pieces, &zones, &view, places, true);
    space.check()?;
    Ok(audit)
}

/// Fills in the matrix, and returns the pieces that it is made from.
fn reach(view: &View, zones: &Zones, audit: &mut Audit) -> Vec<Piece> {
    let space = view.space();
    let inhabited = &zones.inhabited;
    let usual = zones.usual(view);
    let internet = zones
        .targets
        .iter()
        .filter(|it| matches!(it, Target::Internet(_)));
    let mut columns = vec![vec![Target::Router], internet.copied().collect()];
    columns.extend(inhabited.iter().map(|zone| vec![Target::Zone(*zone)]));
    let arriving = |targets: &Vec<Target>| {
        space.union(targets.iter().map(|target| zones.arriving(view, *target))) & &usual
    };
    let arriving: Vec<Set> = columns.iter().map(arriving).collect();
    // Most pairs are closed, which these smaller sets show without a pass over every destination.
    let senders = arriving
        .iter()
        .map(|it| it.alike_in(&[Field::Place, Field::Src]));
    let senders: Vec<Set> = senders.collect();
    let (mut all, phrases) = (Vec::new(), &Phrases::default());
    for &from in inhabited.iter().take_while(|_| space.check().is_ok()) {
        let zone = &zones.all[from];
        let sent = zones.sent_by(view, from);
        let mut row = Vec::new();
        let mut to_internet = space.none();
        for (column, targets) in columns.iter().enumerate() {
            let Some(&to) = targets.first() else {
                row.push("-");
                continue;
            };
            let is_itself = to == Target::Zone(from) || targets.contains(&Target::Internet(from));
            if !sent.intersects(&senders[column]) {
                row.push(if is_itself { "" } else { "-" });
                continue;
            }
            let mut packets = &sent & &arriving[column];
            if is_itself {
                // Hosts of one segment reach each other anyway. Only a forward that leads back there is news.
                packets &= &view.redirected();
            }
            // What may go to the internet may go to the uplink's neighbours too. The cell says so, with no line.
            let is_implied = matches!(to, Target::Zone(zone) if zones.all[zone].is_uplink)
                && packets.is_subset(&to_internet);
            if matches!(to, Target::Internet(_)) {
                to_internet = packets.same_services();
            }
            let pieces = describe(
                view,
                &Pair {
                    zones,
                    phrases,
                    from,
                    to,
                },
                packets,
            );
            row.push(if is_itself { "" } else { cell(&pieces) });
            // A `?` beside a sure way to the internet needs its line all the same.
            let is_sure = row.get(1).is_some_and(|cell| *cell != "?");
            let is_plain =
                |it: &Piece| it.statement.detail.is_empty() || (is_sure && !it.statement.certain);
            all.extend(pieces.into_iter().filter(|it| !is_implied || is_plain(it)));
        }
        audit.interfaces.push(zone.name.clone());
        audit.matrix.push(row);
    }
    all
}

/// A piece for each port forward among `packets`, and one for the rest; and the same again for what is not sure.
fn describe(view: &View, pair: &Pair, packets: Set) -> Vec<Piece> {
    let mut pieces = Vec::new();
    let mut said = view.space().none();
    for (certain, part) in lines::by_certainty(&packets) {
        // That more hosts may reach a service that some surely do is not worth a line.
        let mut rest = part - &said;
        said = rest.same_services();
        let mut parts = Vec::new();
        for (forward, packets) in view.fate.dst_nat.share_out(&mut rest) {
            let mut rules = accepting(view, &packets);
            rules.push(forward);
            parts.push((Some(forward), rules, packets));
        }
        if !rest.is_empty() {
            let alike = by_senders(view, pair, rest).into_iter();
            parts.extend(alike.map(|(rules, packets)| (None, rules, packets)));
        }
        for (forward, rules, packets) in parts {
            let mut detail = Vec::new();
            detail.extend(
                pair.senders(view, &packets, &rules)
                    .map(|it| format!("from {it}")),
            );
            let receivers = match forward {
                Some(rule) => translation_in_words(rule).map(|it| format!("forwarded to {it}")),
                None => pair
                    .receivers(view, &packets, &rules)
                    .map(|it| format!("to {it}")),
            };
            detail.extend(receivers);
            detail.extend(pair.family(view, &packets));
            if !packets.intersects(&view.reply().returned) {
                detail.push("no reply returns".into());
            }
            if !certain {
                detail.push(format!("depends on {}", words::unknowns(&packets)));
            }
            pieces.push(Piece {
                from: pair.from,
                to: pair.to,
                statement: Statement {
                    change: None,
                    services: view.services_of(&packets),
                    certain,
                    is_minor: false,
                    detail,
                },
                rule: forward.cloned(),
                packets,
            });
        }
    }
    pieces
}

fn accepting<'r>(view: &'r View, packets: &Set) -> Vec<&'r RuleRef> {
    let parts = view.fate.accepted_by.meeting(packets);
    parts.map(|(rule, _)| rule).collect()
}

/// Parts of `packets` in each of which the same hosts reach the same services, with the rules that accept them.
///
/// Said in one line, "ping from anywhere, and everything from one host" would read as everything from anywhere.
fn by_senders<'r>(view: &'r View, pair: &Pair, packets: Set) -> Vec<(Vec<&'r RuleRef>, Set)> {
    let space = view.space();
    if words::is_uniform(space, &packets) {
        return vec![(accepting(view, &packets), packets)];
    }
    let mut rest = packets;
    let accepted = view.fate.accepted_by.share_out(&mut rest).into_iter();
    let mut parts: Vec<_> = accepted.map(|(rule, part)| (Some(rule), part)).collect();
    parts.extend(Family::BOTH.map(|family| (None, &rest & &space.family(family))));
    let mut alike: IndexMap<_, (Vec<&RuleRef>, Vec<Set>)> = IndexMap::new();
    for (rule, part) in parts.into_iter().filter(|(_, part)| !part.is_empty()) {
        let senders: Vec<_> = part.sources().spans().take(MOST_COMPARED).collect();
        let key = (senders, pair.receivers(view, &part, &[]));
        let (rules, sets) = alike.entry(key).or_default();
        rules.extend(rule);
        sets.push(part);
    }
    let alike = alike.into_values();
    alike
        .map(|(rules, sets)| (rules, space.union(sets)))
        .collect()
}
