//! `trace`: live, as a plan would leave the router, against an export, and for a file of packets.

use insta::assert_snapshot;
use mikromcp::config::Transport;
use serde_json::{Value, json};

use crate::common::{World, factory};

const EXPORT: &str = "\
# 2026-01-01 00:00:00 by RouterOS 7.20
/ip address
add address=203.0.113.2/29 interface=ether1
add address=10.0.0.1/24 interface=ether2
/ip route
add gateway=203.0.113.1
/ip firewall nat
add action=dst-nat chain=dstnat comment=web dst-port=8443 in-interface=ether1 protocol=tcp to-addresses=10.0.0.5 to-ports=443
/ip firewall filter
add action=accept chain=forward comment=known connection-state=established,related
add action=accept chain=forward comment=forwards connection-nat-state=dstnat
add action=accept chain=input comment=ping limit=5,5:packet protocol=icmp
add action=drop chain=input comment=rest
";

#[test]
fn a_packet_and_its_reply_are_shown_stage_by_stage() {
    let world = World::new();
    world.write("edge.rsc", EXPORT);
    let from_outside = "trace --against edge.rsc --in ether1 --src 198.51.100.7 --dst 203.0.113.2";
    let shown = ["tcp --dst-port 8443", "tcp --dst-port 22", "icmp"].map(|protocol| {
        world
            .run(&format!("{from_outside} --protocol {protocol}"))
            .expect(0)
            .stdout
    });
    assert_snapshot!(shown.join("\n"));
}

#[test]
fn a_file_of_packets_gets_a_line_for_each() {
    let world = World::new();
    world.write("edge.rsc", EXPORT);
    let probes = [
        json!({"in": "ether1", "src": "198.51.100.7", "dst": "203.0.113.2", "protocol": "tcp", "dst-port": 8443}),
        json!({"in": "ether7", "src": "10.7.0.2", "dst": "10.0.0.1", "protocol": "17", "dst-port": "53", "vlan": null}),
        json!({"in": "ether2", "src": "10.0.0.2", "dst": "10.0.0.1", "protocol": "icmp"}),
    ];
    world.write(
        "probes.jsonl",
        probes.map(|probe| format!("{probe}\n")).concat(),
    );
    let ran = world
        .run("trace --against edge.rsc --packets probes.jsonl --format json")
        .expect(0);
    let answers: Vec<Value> = ran
        .stdout
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    let keys = [
        "verdict",
        "packet",
        "in-interface",
        "out-interface",
        "decided-by",
    ];
    let answers: Vec<_> = answers
        .iter()
        .map(|answer| keys.map(|key| &answer[key]))
        .collect();
    let translated =
        json!({"src": "198.51.100.7", "dst": "10.0.0.5", "src-port": 40000, "dst-port": 443});
    assert_eq!(
        json!(answers),
        json!([
            [
                "forwarded",
                translated,
                "ether1",
                "ether2",
                "/ip/firewall/filter#1"
            ],
            ["dropped", null, "ether7", null, "/ip/firewall/filter#3"],
            ["unsure", null, "ether2", null, null],
        ])
    );
}

#[test]
fn a_wrong_packet_is_refused_with_its_place() {
    let world = World::new();
    world.write("edge.rsc", EXPORT);
    let good = r#""src": "10.0.0.2", "dst": "10.0.0.1", "protocol": "icmp""#;
    let mut errors = String::new();
    for line in [
        "ether2 10.0.0.2".to_owned(),
        format!(r#"{{"in": "ether2", {good}, "dst_port": 22}}"#),
        format!(r#"{{"in": "ether2", {good}, "dst-port": 22}}"#),
        format!(r#"{{"in": "ether2", {good}, "vlan": 4095}}"#),
        format!(r#"{{"in": "uplink", {good}}}"#),
        r#"{"in": "ether2", "src": "10.0.0.2", "dst": "2001:db8::1", "protocol": "icmp"}"#
            .to_owned(),
        r#"{"in": "ether2", "src": "10.0.0.2", "dst": "10.0.0.1", "protocol": "tcp"}"#.to_owned(),
    ] {
        world.write("probes.jsonl", format!("\n{line}\n"));
        errors += &world
            .run("trace --against edge.rsc --packets probes.jsonl")
            .expect(1)
            .stderr;
    }
    assert_snapshot!(errors);
}

#[test]
fn a_router_is_traced_as_it_is_or_as_a_plan_would_leave_it() {
    let mut world = World::new();
    let lab = world.router("edge", Transport::Rest, factory());
    world.write("state.yaml", "prune: false\n/ip/firewall/filter: [{chain: input, action: drop, protocol: tcp, dst-port: 23}]");
    let verdict = |path: &str| {
        let packet =
            "--in ether2 --src 192.168.88.9 --dst 192.168.88.1 --protocol tcp --dst-port 23";
        world
            .run(&format!("trace {path} {packet} --format json"))
            .expect(0)
            .json()["verdict"]
            .clone()
    };
    assert_eq!(
        [verdict(""), verdict("state.yaml")],
        ["delivered", "dropped"]
    );
    assert_eq!(lab.counters().writes, 0);
}
