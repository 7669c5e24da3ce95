//! What a plan does on the second layer: which zones a port leads to, and which ports hear each other.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexMap;

use super::lines::{self, Change, Line};
use super::view::View;
use super::words;
use super::zones::Zones;
use crate::flow::{Field, Set};
use crate::model::Id;

const UNLIKELY_TAG: u16 = 4093;

struct Port {
    id: Id,
    name: String,
}

/// The ports of bridges in either model.
fn bridge_ports(before: &View, after: &View) -> Vec<Port> {
    let mut ports: IndexMap<Id, Port> = IndexMap::new();
    for net in [after.net(), before.net()] {
        for interface in net.interfaces() {
            let master = interface.master.and_then(|id| net.interface(id));
            if master.is_some_and(|master| master.kind == "bridge") {
                let (id, name) = (interface.id, interface.name.to_string());
                ports.entry(id).or_insert(Port { id, name });
            }
        }
    }
    ports.into_values().collect()
}

fn entering(view: &View, port: &Port) -> Set {
    match view.net().interface(port.id) {
        Some(_) => view.router.entering(port.id),
        None => view.space().none(),
    }
}

fn line(change: Change, from: Vec<String>, to: Vec<String>, detail: String) -> Line {
    Line {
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
        minor: false,
        from_interfaces: from,
        to_interfaces: to,
    }
}

pub fn changes(before: &View, after: &View, zones: &Zones) -> Vec<Line> {
    let ports = bridge_ports(before, after);
    // For each model, the zones that have hosts there, with the frames that reach them.
    let entrances = [before, after].map(|view| {
        let mut entrances = Vec::new();
        for zone in zones.inhabited() {
            let ids = &zones.all[zone].interfaces;
            let hosts = &zones.all[zone].hosts;
            if ids
                .iter()
                .any(|id| view.router.answered_through(*id).intersects(hosts))
            {
                entrances.push((zone, zones.entering(view, zone)));
            }
        }
        entrances
    });
    let mut lines = memberships(&ports, [before, after], &entrances, zones);
    let routed = entrances.iter().flatten().map(|(_, frames)| frames.clone());
    let mut switching = switching(&ports, before, after, &after.space().union(routed));
    for line in &mut switching {
        let has_moved = |port| lines.iter().any(|it| it.from_interfaces.contains(port));
        line.minor |=
            line.from_interfaces.iter().all(has_moved) || line.to_interfaces.iter().all(has_moved);
    }
    lines.extend(switching);
    lines
}

/// A line for the ports that lead to other zones than before.
fn memberships(
    ports: &[Port],
    views: [&View; 2],
    entrances: &[Vec<(usize, Set)>; 2],
    zones: &Zones,
) -> Vec<Line> {
    let mut moves: IndexMap<[Vec<usize>; 2], Vec<&Port>> = IndexMap::new();
    for port in ports {
        let [old, new] = [0, 1].map(|side| {
            let frames = entering(views[side], port) & views[side].as_hosts_send();
            let reached = entrances[side]
                .iter()
                .filter(|(_, set)| set.intersects(&frames));
            reached.map(|(zone, _)| *zone).collect::<BTreeSet<_>>()
        });
        if old != new {
            let lost = old.difference(&new).copied().collect();
            let gained = new.difference(&old).copied().collect();
            moves.entry([lost, gained]).or_default().push(port);
        }
    }
    let mut lines = Vec::new();
    for ([lost, gained], ports) in moves {
        let names = |all: &[usize]| -> Vec<String> {
            all.iter()
                .map(|zone| zones.all[*zone].name.clone())
                .collect()
        };
        let from = ports.iter().map(|port| port.name.clone()).collect();
        let mut line = match (lost.is_empty(), gained.is_empty()) {
            (true, _) => line(
                Change::Opened,
                from,
                names(&gained),
                "now carried there".into(),
            ),
            (_, true) => line(
                Change::Closed,
                from,
                names(&lost),
                "no longer carried there".into(),
            ),
            _ => {
                let detail = format!("now carried there; before, to {}", names(&lost).join(", "));
                line(Change::Redirected, from, names(&gained), detail)
            }
        };
        let side = usize::from(!gained.is_empty());
        if let (Some(zone), Some(port)) = (gained.first().or(lost.first()), ports.first()) {
            let view = views[side];
            let frames = entering(view, port) & &zones.entering(view, *zone);
            let frames = frames & &zones.all[*zone].hosts & &view.fate.switched;
            line.example = lines::example_of(view, &frames);
        }
        lines.push(line);
    }
    lines
}

/// Lines for the ports between which frames are switched in one model only.
///
/// The lines of [`memberships`] say as much for the `routed` frames, which reach a zone. So those are minor.
fn switching(ports: &[Port], before: &View, after: &View, routed: &Set) -> Vec<Line> {
    let space = after.space();
    let frames = space.switched() & &space.ordinary();
    let mut differences = Vec::new();
    for (to, port) in ports.iter().enumerate() {
        let [old, new] = [before, after].map(|view| match view.net().interface(port.id) {
            Some(_) => view.fate.to_interface(port.id) & &view.fate.switched & &frames,
            None => space.none(),
        });
        // Which addresses are on a segment is not the bridge's business.
        let [was, is] = [&old, &new].map(|set| set.forget(&[Field::Src, Field::Dst]));
        for (change, set) in [(Change::Opened, &new - &was), (Change::Closed, &old - &is)] {
            if !set.is_empty() {
                differences.push((to, change, set));
            }
        }
    }
    type Pairs = BTreeMap<usize, BTreeSet<usize>>;
    let mut alike: IndexMap<_, (Pairs, BTreeMap<usize, Set>)> = IndexMap::new();
    for (from, port) in ports.iter().enumerate().filter(|_| !differences.is_empty()) {
        let entered = entering(before, port) | &entering(after, port);
        for (to, change, set) in differences.iter().filter(|(to, ..)| *to != from) {
            let all = set & &entered;
            let unrouted = &all - routed;
            // A bridge that does not filter VLANs passes every tag, though no host uses them.
            let any_tag = after.router.entering_port(port.id, Some(UNLIKELY_TAG));
            let is_minor = unrouted.is_empty() || unrouted.intersects(&any_tag);
            let packets = if is_minor { all } else { unrouted };
            if packets.is_empty() {
                continue;
            }
            let services = lines::services_of(after, &packets);
            let is_certain = !packets.must().is_empty();
            let key = (*change, is_minor, is_certain, services);
            let (pairs, examples) = alike.entry(key).or_default();
            pairs.entry(from).or_default().insert(*to);
            examples.entry(from).or_insert(packets);
        }
    }
    let mut lines = Vec::new();
    for ((change, minor, certain, services), (pairs, examples)) in alike {
        for (sources, targets) in lines::rectangles(pairs, |port| port) {
            let names =
                |all: &BTreeSet<usize>| all.iter().map(|it| ports[*it].name.clone()).collect();
            let packets = sources.first().and_then(|from| examples.get(from));
            let example = packets.and_then(|packets| lines::example_of(after, packets));
            let detail = match example.as_ref().and_then(|probe| probe.vlan) {
                Some(vlan) => format!("switched, as with tag {vlan}"),
                None => "switched".to_owned(),
            };
            lines.push(Line {
                services: services.clone(),
                certain,
                minor,
                example,
                ..line(change, names(&sources), names(&targets), detail)
            });
        }
    }
    lines
}
