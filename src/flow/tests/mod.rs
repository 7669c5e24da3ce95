//! The engine against small routers, written as exports.

mod packets;
mod sets;

use serde_json::{Map, Value};

use super::{Probe, Trace, Verdict, trace};
use crate::export;
use crate::model::Model;
use crate::net::{Net, Source};

/// An uplink, and two VLANs on a bridge with a trunk and an access port each.
const OFFICE: &str = "\
/interface ethernet
set [ find default-name=ether1 ] comment=uplink
set [ find default-name=ether2 ] comment=trunk
set [ find default-name=ether3 ] comment=staff
set [ find default-name=ether4 ] comment=guest
set [ find default-name=ether5 ] comment=spare
/interface bridge add name=bridge vlan-filtering=yes
/interface vlan
add name=staff interface=bridge vlan-id=10
add name=guest interface=bridge vlan-id=20
/interface bridge port
add bridge=bridge interface=ether2 frame-types=admit-only-vlan-tagged
add bridge=bridge interface=ether3 pvid=10
add bridge=bridge interface=ether4 pvid=20
/interface bridge vlan add bridge=bridge vlan-ids=10,20 tagged=ether2
/interface list
add name=WAN
add name=LAN
/interface list member
add list=WAN interface=ether1
add list=LAN interface=staff
add list=LAN interface=guest
/ip address
add address=10.0.10.1/24 interface=staff
add address=10.0.20.1/24 interface=guest
/ip firewall nat add chain=srcnat action=masquerade out-interface-list=WAN
";

const STATIC_UPLINK: &str = "\
/ip address add address=203.0.113.2/29 interface=ether1
/ip route add gateway=203.0.113.1
";

const EXPORT: Source = Source {
    as_read: None,
    is_export: true,
    unreadable: &[],
};

/// The office with more commands, which `;` may separate.
fn router(uplink: &str, more: &str) -> Model {
    let text = format!(
        "# by RouterOS 7.20\n{OFFICE}{uplink}\n{}\n",
        more.replace(';', "\n")
    );
    let export = export::read("test.rsc", text.as_bytes()).unwrap();
    assert!(export.notes.is_empty(), "{more}: {:?}", export.notes);
    export.model
}

fn office(more: &str) -> Model {
    router(STATIC_UPLINK, more)
}

/// Reads `PORT SRC DST PROTOCOL[/PORT] [KEY=VALUE]...`.
fn probe(text: &str) -> Probe {
    let words: Vec<&str> = text.split(' ').collect();
    let mut service = words[3].split('/');
    let mut pairs = vec![
        ("in", words[0]),
        ("src", words[1]),
        ("dst", words[2]),
        ("protocol", service.next().unwrap()),
    ];
    pairs.extend(service.map(|port| ("dst-port", port)));
    pairs.extend(words[4..].iter().map(|word| word.split_once('=').unwrap()));
    let map: Map<String, Value> = pairs
        .into_iter()
        .map(|(key, value)| (key.into(), value.into()))
        .collect();
    Probe::from_json(&map.into()).unwrap()
}

/// `forwarded ether1 as A -> B by filter#1; returns`.
fn summary(trace: &Trace) -> String {
    let mut text = format!("{:?}", trace.verdict).to_lowercase();
    match trace.verdict {
        Verdict::Unsure => return format!("unsure: {}", trace.depends_on.join(", ")),
        Verdict::Dropped => return format!("dropped: {}", trace.cause.as_deref().unwrap()),
        Verdict::Forwarded => {
            text += &format!(" {}", trace.out_interface.as_deref().unwrap_or("-"))
        }
        Verdict::Delivered => {}
    }
    if let Some(headers) = trace
        .packet
        .filter(|headers| *headers != trace.probe.headers())
    {
        text += &format!(" as {headers}");
    }
    if let Some(rule) = &trace.decided_by {
        text += &format!(" by {}", rule.rsplit('/').next().unwrap());
    }
    match trace.reply.as_ref().map(|reply| (reply.returned, reply)) {
        Some((Some(true), _)) => text + "; returns",
        Some((Some(false), reply)) => format!("{text}; lost: {}", reply.cause.as_deref().unwrap()),
        Some((None, reply)) => format!("{text}; unsure: {}", reply.depends_on.join(", ")),
        None => text,
    }
}

/// Each line is `PROBE => SUMMARY`. It must hold among all packets, and for the packet alone.
#[track_caller]
fn check_net(net: &Net, cases: &str) {
    let cases: Vec<(&str, &str)> = cases
        .lines()
        .map(|line| line.trim().split_once(" => ").unwrap())
        .collect();
    let mut probes: Vec<Probe> = cases.iter().map(|(text, _)| probe(text)).collect();
    probes.push(probes[0].clone());
    let mut wrong = String::new();
    for ((text, expected), among_all) in cases.iter().zip(trace(net, &probes).unwrap()) {
        let alone = trace(net, &[probe(text)]).unwrap();
        for found in [summary(&among_all), summary(&alone[0])] {
            if found != *expected {
                wrong += &format!("{text} => {found}\n");
            }
        }
    }
    assert!(wrong.is_empty(), "\n{wrong}");
}

#[track_caller]
fn check(model: &Model, cases: &str) {
    check_net(&Net::new(model, EXPORT), cases);
}
