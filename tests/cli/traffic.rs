//! Traffic lines, expectations and `audit`, through the binary.

use mikromcp::config::Transport;
use serde_json::{Value, json};

use crate::common::{World, factory, filters};

const HOME: &str = include_str!("../../examples/desired-state/home-router.yaml");

/// Four faults that a reviewer would pass: a hole for guests, WinBox for everyone, and two rules that never match.
const BAD_CHANGE: &str = r#"    - {chain: input, action: accept, protocol: tcp, dst-port: 8291, comment: winbox, $before: {comment: "defconf: drop all not coming from LAN"}}
    - {chain: input, action: accept, in-interface-list: WAN, protocol: tcp, dst-port: 22, comment: ssh, $after: {comment: "defconf: drop all not coming from LAN"}}
    - {chain: forward, action: accept, in-interface: guest, out-interface: bridge, comment: printer for guests}
"#;

/// The home example on a router, and a pull request for it in `bad.yaml`.
fn home() -> World {
    let mut world = World::new();
    world.router("edge", Transport::Api, factory());
    world.write("home.yaml", HOME);
    world.run("apply home.yaml --yes").expect(0);
    let drop = "    - chain: forward\n      action: drop\n";
    let shadowed = "comment: guests and devices reach only the internet\n";
    let tail = "    - {chain: forward, action: accept, in-interface: iot, out-interface: bridge, comment: casting}\n";
    let bad = HOME.replace(drop, &format!("{BAD_CHANGE}{drop}"));
    world.write(
        "bad.yaml",
        bad.replace(shadowed, &format!("{shadowed}{tail}")),
    );
    world
}

fn codes(items: &Value) -> Vec<&str> {
    let items = items.as_array().unwrap().iter();
    items.map(|item| item["code"].as_str().unwrap()).collect()
}

#[test]
fn a_bad_change_is_told_and_refused_in_every_format() {
    let world = home();
    let _filters = filters();
    insta::assert_snapshot!("bad_change", world.run("plan bad.yaml").expect(1));
    let page = world
        .run("plan bad.yaml --no-expect --format markdown")
        .expect(0)
        .stdout;
    insta::assert_snapshot!("bad_change_table", page.split("<details>").next().unwrap());

    let plan = &world.run("plan bad.yaml --format json").expect(1).json()["routers"][0];
    assert_eq!(
        codes(&plan["warnings"]),
        ["EXPOSED_SERVICE", "DEAD_RULE", "DEAD_RULE"]
    );
    assert_eq!(
        plan["error"]["details"]["rule"],
        "forward: printer for guests"
    );
    // Each example is a packet that the router now drops, and that would then arrive.
    for line in plan["traffic"].as_array().unwrap() {
        assert_eq!(
            (&line["change"], &line["certain"]),
            (&json!("opened"), &json!(true))
        );
        world.write("probe", line["example"].to_string());
        let [now, then] = ["", "bad.yaml"].map(|state| {
            let trace = format!("trace {state} --packets probe --format json");
            world.run(&trace).expect(0).json()["verdict"].take()
        });
        assert!(now == "dropped" && then != "dropped", "{line}");
    }

    world.run("apply bad.yaml --yes").expect(1);
    assert!(
        world
            .run("plan home.yaml")
            .stdout
            .ends_with("5 expectations hold.\n")
    );
    let quiet = world
        .run("apply bad.yaml --yes --no-expect --no-traffic")
        .expect(0);
    assert!(!quiet.stdout.contains("Traffic"));
    // An expectation is judged even when there is nothing to change.
    world.run("plan bad.yaml").expect(1);
    world.run("drift bad.yaml").expect(0);
}

#[test]
fn an_audit_is_of_the_router_of_a_state_or_of_an_export() {
    let world = home();
    let _filters = filters();
    insta::assert_snapshot!("audit", world.run("audit").expect(0));
    insta::assert_snapshot!(
        "audit_markdown",
        world.run("audit bad.yaml --format markdown").expect(2)
    );
    insta::assert_snapshot!(
        "audit_mermaid",
        world.run("audit --format mermaid").expect(0)
    );
    assert!(
        world
            .run("audit --format dot")
            .expect(0)
            .stdout
            .contains("label=\"wg-home\"")
    );
    let audit = world.run("audit bad.yaml --format json").expect(2).json();
    assert_eq!(audit["routers"][0]["findings"][1]["row"], "input: ssh");

    world.write(
        "open.rsc",
        "/ip address add address=192.0.2.2/24 interface=ether1\n/ip route add gateway=192.0.2.1\n",
    );
    let open = world
        .run("audit --against open.rsc --format json")
        .expect(2)
        .json();
    assert!(
        codes(&open["routers"][0]["findings"])
            .iter()
            .all(|code| *code == "EXPOSED_SERVICE")
    );
}

#[test]
fn the_factory_has_no_finding_until_its_ipv6_firewall_goes() {
    let mut world = World::new();
    world.router("edge", Transport::Rest, factory());
    world.run("audit").expect(0);
    let addresses = "/ipv6/address: [{address: '2001:db8:1::2/64', interface: ether1}, {address: '2001:db8:2::1/64', interface: bridge}]
/ipv6/route: [{dst-address: '::/0', gateway: '2001:db8:1::1'}]";
    world.write("ipv6.yaml", format!("prune: false\n{addresses}"));
    world.run("apply ipv6.yaml --yes").expect(0);
    world.run("audit").expect(0);

    world.write(
        "none.yaml",
        "/ipv6/firewall/filter: {prune: true, rows: []}",
    );
    let plan = world
        .run("plan none.yaml --allow-mass-removal --format json")
        .expect(0)
        .json();
    let found = codes(&plan["routers"][0]["warnings"]);
    assert!(
        found.contains(&"IPV6_UNFILTERED") && found.contains(&"EXPOSED_SERVICE"),
        "{found:?}"
    );
}

#[test]
fn mistakes_in_expectations_have_their_place_and_a_remedy() {
    let world = World::new();
    let state = "expect:
  - {from: guest, to: mgmt}
  - {from: guest, too: mgmt, deny: all}
  - {from: router, to: internet, allow: icmp}
  - {from: LAN, to: 10.0.0.300, deny: all}
  - {from: LAN, to: WAN, deny: [tcp/22, 80]}
  - {from: {interface-list: LAN}, to: WAN, only: icmp}
  - {from: [], to: WAN, deny: all}
  - {from: LAN, to: WAN, only: all}
  - {from: LAN, to: WAN, deny: all, family: 6}
  - {from: WAN, to: LAN, deny: 22}
";
    world.write("state.yaml", state);
    let _filters = filters();
    insta::assert_snapshot!(
        "bad_expectations",
        world.run("validate state.yaml").expect(1)
    );
}
