//! What a plan does on the second layer: which zones a port leads to, and which ports hear each other.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;
use indexmap::{IndexMap, IndexSet};

use super::lines::{self, Change, Line};
use super::view::View;
use super::words;
use super::zones::Zones;
use crate::base::words::first_of;
use crate::flow::{Field, Set};
use crate::model::Id;
use crate::net::{Ranges, radio_vlan};

const UNLIKELY_TAG: u16 = 4093;
const MOST_NAMED: usize = 5;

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

pub fn changes<'a>(before: &View<'a>, after: &View<'a>, zones: &Zones) -> Vec<Line> {
    let mut lines = memberships([before, after], zones);
    let retagged = retagged_radios(before, after, &lines);
    lines.extend(retagged);
    let ports = bridge_ports(before, after);
    let mut routed = Vec::new();
    for &zone in &zones.inhabited {
        routed.extend([before, after].map(|view| zones.entering(view, zone)));
    }
    let mut switching = switching(&ports, before, after, &after.space().union(routed));
    for line in &mut switching {
        let has_moved = |port| {
            lines
                .iter()
                .any(|it| !it.minor && it.from_interfaces.contains(port))
        };
        line.minor |=
            line.from_interfaces.iter().all(has_moved) || line.to_interfaces.iter().all(has_moved);
    }
    lines.extend(switching);
    lines
}

/// Lines for the radios that give their clients another VLAN, unless one of `said` is about them already.
///
/// To its bridge such a radio is a trunk, which carries the same VLANs before and after.
fn retagged_radios(before: &View, after: &View, said: &[Line]) -> Vec<Line> {
    let mut lines = Vec::new();
    for radio in after.net().interfaces() {
        let Some(former) = before.net().interface(radio.id) else {
            continue;
        };
        let was = radio_vlan(before.net().model, former);
        let is = radio_vlan(after.net().model, radio);
        let name = radio.name.to_string();
        let is_said = |line: &Line| !line.minor && line.from_interfaces.contains(&name);
        if was == is || said.iter().any(is_said) {
            continue;
        }
        let [was, is] = [was, is].map(|vlan| match vlan {
            None => "the port's own VLAN".to_owned(),
            Some(_) if after.net().has_secret_values() => "a tagged VLAN".to_owned(),
            Some(vlan) => format!("VLAN {vlan}"),
        });
        let detail = format!("{name} now puts its clients into {is} in place of {was}");
        lines.push(Line {
            ports: true,
            ..Line::between(Change::Redirected, vec![name], Vec::new(), detail)
        });
    }
    lines
}

/// A zone that a port leads to, and the tags that its frames have there.
type Membership = (usize, Vec<u16>);

/// By port and whether they are minor, its memberships with one place of each.
type Memberships = IndexMap<(Id, bool), BTreeMap<Membership, u128>>;

/// Whether they are minor, and the memberships that a port loses and gains.
type Move<'m> = (bool, [Vec<&'m Membership>; 2]);

/// A membership is minor if the zone has no hosts, or if the port would not send replies as the frames came.
fn memberships_in(view: &View, zones: &Zones) -> Memberships {
    let net = view.net();
    let mut zone_of = HashMap::default();
    for (index, zone) in zones.all.iter().enumerate() {
        let has_hosts = zones.has_hosts(view, index);
        zone_of.extend(zone.interfaces.iter().map(|id| (*id, (index, has_hosts))));
    }
    let mut memberships = Memberships::new();
    for way in net.ways() {
        if let Ok(end) = way.climb.end
            && end != way.place.port
            && let Some(&(zone, has_hosts)) = zone_of.get(&end)
        {
            // A bond stands for its members.
            let port = way
                .climb
                .bridges
                .first()
                .map_or(way.place.port, |it| it.port);
            let is_minor = !has_hosts || way.climb.no_way_back.is_some();
            let own = memberships.entry((port, is_minor)).or_default();
            own.insert((zone, way.place.tags.clone()), way.numbers.0);
        }
    }
    memberships
}

/// Lines for the ports that lead to other zones than before, or to the same under other tags.
fn memberships<'a>(views: [&View<'a>; 2], zones: &Zones) -> Vec<Line> {
    let [old, new] = views.map(|view| memberships_in(view, zones));
    let none = BTreeMap::new();
    let mut moves: IndexMap<Move, (Vec<String>, u128)> = IndexMap::new();
    for key @ (port, is_minor) in new.keys().chain(old.keys()).collect::<IndexSet<_>>() {
        let [was, is] = [&old, &new].map(|all| all.get(key).unwrap_or(&none));
        // One that only stops being minor, or starts to, has its line among those that are not.
        let only_in =
            |one: &'_ BTreeMap<Membership, u128>, membership: &Membership, other: &Memberships| {
                let is_major = other
                    .get(&(*port, false))
                    .is_some_and(|it| it.contains_key(membership));
                !one.contains_key(membership) && !is_major
            };
        let lost: Vec<_> = was.keys().filter(|it| only_in(is, it, &new)).collect();
        let gained: Vec<_> = is.keys().filter(|it| only_in(was, it, &old)).collect();
        let place = gained
            .first()
            .map(|it| is[*it])
            .or(lost.first().map(|it| was[*it]));
        let interface = views
            .iter()
            .rev()
            .find_map(|view| view.net().interface(*port));
        if let (Some(place), Some(interface)) = (place, interface) {
            let (ports, _) = moves
                .entry((*is_minor, [lost, gained]))
                .or_insert((Vec::new(), place));
            ports.push(interface.name.to_string());
        }
    }
    let mut lines = Vec::new();
    for ((minor, [lost, gained]), (ports, place)) in moves {
        let hides_tags = views.iter().any(|view| view.net().has_secret_values());
        let [was, is] = [&lost, &gained].map(|all| in_words(all, zones, hides_tags));
        let subject = words::names(&ports);
        let verb = match (minor, ports.len()) {
            (false, 1) => "carries",
            (false, _) => "carry",
            (true, 1) => "lets stray frames into",
            (true, _) => "let stray frames into",
        };
        let (change, detail) = match (lost.is_empty(), gained.is_empty()) {
            (true, _) => (Change::Opened, format!("{subject} now {verb} {is}")),
            (_, true) => (Change::Closed, format!("{subject} no longer {verb} {was}")),
            _ => (
                Change::Redirected,
                format!("{subject} now {verb} {is} in place of {was}"),
            ),
        };
        let (shown, [view, other]) = match change {
            Change::Closed => (&lost, views),
            _ => (&gained, [views[1], views[0]]),
        };
        let frames = view.router.at_places(&Ranges::one(place)) & &view.openers;
        let frames = frames & &view.fate.to_anywhere();
        let frames = (frames - &other.fate.to_anywhere()) & &zones.all[shown[0].0].hosts;
        let to: IndexSet<String> = shown
            .iter()
            .map(|(zone, _)| zones.all[*zone].name.clone())
            .collect();
        lines.push(Line {
            ports: true,
            minor,
            example: view.example_of(&frames),
            ..Line::between(change, ports, to.into_iter().collect(), detail)
        });
    }
    lines
}

/// `office (untagged), guest (tag 20)`.
fn in_words(memberships: &[&Membership], zones: &Zones, hides_tags: bool) -> String {
    let named = memberships.iter().map(|(zone, tags)| {
        let name = &zones.all[*zone].name;
        match tags[..] {
            [] => format!("{name} (untagged)"),
            [tag] if !hides_tags => format!("{name} (tag {tag})"),
            [inner, outer] if !hides_tags => format!("{name} (tag {inner} inside {outer})"),
            _ => format!("{name} (tagged)"),
        }
    });
    first_of(named, memberships.len(), MOST_NAMED)
}

/// Lines for the ports between which frames are switched in one model only.
///
/// The lines of [`memberships`] say as much for the `routed` frames, which reach a zone. So those are minor.
fn switching<'a>(ports: &[Port], before: &View<'a>, after: &View<'a>, routed: &Set) -> Vec<Line> {
    let space = after.space();
    let frames = space.switched() & &space.ordinary();
    let mut differences = Vec::new();
    for (to, port) in ports.iter().enumerate() {
        let [old, new] = [before, after].map(|view| match view.net().interface(port.id) {
            Some(_) => view.fate.to_interface(port.id) & &view.fate.switched & &frames,
            None => space.none(),
        });
        // Which addresses are on a segment is not the bridge's business.
        let [was, is] = [&old, &new].map(|set| {
            set.forget(&[
                Field::Family,
                Field::Src,
                Field::Dst,
                Field::Protocol,
                Field::Detail,
            ])
        });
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
            let services = after.services_of(&packets);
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
            let view = if change == Change::Closed {
                before
            } else {
                after
            };
            let example = packets.and_then(|packets| view.example_of(packets));
            let detail = match example.as_ref().and_then(|probe| probe.vlan) {
                Some(vlan) => format!("through the bridge, for example with tag {vlan}"),
                None => "through the bridge".to_owned(),
            };
            lines.push(Line {
                services: services.clone(),
                certain,
                minor,
                example,
                ..Line::between(change, names(&sources), names(&targets), detail)
            });
        }
    }
    lines
}
