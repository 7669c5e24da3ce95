//! `--menu`: the steps of some menus, and the steps that those need.

use insta::assert_snapshot;
use mikromcp::config::Transport;

use crate::common::{World, blank, factory, filters};

const STATE: &str = "
/system/identity: {name: edge}
/interface/vlan:
  - {name: guest, interface: ether2, vlan-id: 10}
  - {name: iot, interface: ether2, vlan-id: 20}
/ip/address: [{address: 10.10.0.1/24, interface: guest}]
/ip/firewall/address-list:
  - {list: printers, address: 10.10.0.9}
  - {list: other, address: 10.20.0.9}
/ip/firewall/filter: [{chain: forward, action: drop, dst-address-list: '!printers', in-interface: guest}]
/ip/pool: [{name: lan, ranges: 10.0.0.10-10.0.0.20}]
";

#[test]
fn a_part_brings_what_it_needs_and_counts_the_rest() {
    let _filters = filters();
    let mut world = World::new();
    let lab = world.router("edge", Transport::Api, blank());
    // A row that no file declares stops a plan only if its menu is chosen.
    lab.seed("/ip/pool: [{name: stray, ranges: 10.9.0.1}]")
        .unwrap();
    world.write("state.yaml", STATE);
    world.run("plan state.yaml --menu /ip").expect(1);
    let part = "state.yaml --menu /ip/firewall/filter --menu /ip/address";
    assert_snapshot!(world.run(&format!("plan {part} --out saved.json")));

    let applied = world.run("apply saved.json --yes --format json").expect(0);
    assert_eq!(applied.json()["routers"][0]["summary"]["leftOut"], 4);
    assert_eq!(lab.rows("/interface/vlan").len(), 1);
    assert_eq!(lab.rows("/ip/firewall/address-list").len(), 1);
    assert_snapshot!(world.run(&format!("drift {part}")));
    world.run("drift state.yaml --menu /ip/firewall").expect(2);
    world
        .run("apply state.yaml --menu /ip/firewall --yes")
        .expect(0);
    assert_eq!(lab.rows("/ip/firewall/address-list").len(), 2);
}

#[test]
fn a_menu_that_picks_nothing_is_never_taken_for_a_clean_one() {
    let mut world = World::new();
    world.router("edge", Transport::Api, blank());
    world.write("state.yaml", STATE);
    let typo = world.run("drift state.yaml --menu /ip/firewal").expect(1);
    assert!(
        typo.stderr.contains("Did you mean `/ip/firewall`?"),
        "{typo}"
    );
    let unused = world.run("plan state.yaml --menu /ip/dns").expect(0);
    assert!(
        unused.stdout.contains("declare nothing in /ip/dns"),
        "{unused}"
    );
    world.run("plan state.yaml --menu /").expect(1);
}

#[test]
fn a_part_answers_only_for_the_expectations_and_checks_that_it_breaks() {
    const GUEST: &str = "/interface/vlan: [{name: guest, interface: ether1, vlan-id: 30}]
/ip/address: [{address: 10.30.0.1/24, interface: guest}]";
    const BLOCK: &str =
        "/ip/firewall/raw: [{chain: prerouting, action: drop, protocol: tcp, dst-port: 25}]";
    let cases = [
        (
            "expect: [{from: guest, to: internet, allow: tcp/443}]",
            "/ip/dns",
            0,
            "did not hold before",
        ),
        (
            "expect: [{from: bridge, to: internet, deny: tcp/25}]",
            "/ip/dns",
            0,
            "did not hold before",
        ),
        (
            "expect: [{from: bridge, to: internet, allow: tcp/25}]",
            "/ip/firewall",
            1,
            "EXPECTATION_FAILED",
        ),
        (
            "expect: [{from: guest, to: internet, deny: tcp/25}]",
            "/ip/address",
            1,
            "EXPECTATION_FAILED",
        ),
        (
            "checks: [{menu: /interface, where: {name: guest}, within: 1ms}]",
            "/ip/dns",
            0,
            "failed before the apply",
        ),
        (
            "checks: [{menu: /ip/dns, expect: {servers: '!=10.0.0.1'}, within: 1ms}]",
            "/ip/dns",
            1,
            "was undone",
        ),
    ];
    for (claim, menu, code, words) in cases {
        let mut world = World::new();
        world.router("edge", Transport::Api, factory());
        let state =
            format!("prune: false\n{GUEST}\n{BLOCK}\n/ip/dns: {{servers: 10.0.0.1}}\n{claim}");
        world.write("state.yaml", state);
        let ran = world.run(&format!("apply state.yaml --menu {menu} --yes"));
        let ran = ran.expect(code).to_string();
        assert!(
            ran.contains(words) && !ran.contains("proved"),
            "{claim}: {ran}"
        );
    }
}
