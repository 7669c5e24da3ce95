//! Checks on the command line: in an apply, in a rollout, and by themselves.

use insta::assert_snapshot;
use mikromcp::config::Transport;

use crate::common::{World, blank, factory, filters};

const BREAKS_WAN: &str = "
checks:
  - {standard: true, within: 1s}
  - {name: the internet, ping: 192.0.2.1, within: 1s}
/ip/dhcp-client: {prune: true, rows: []}
";

#[test]
fn a_failed_check_undoes_the_canary_and_no_other_router_is_touched() {
    let _filters = filters();
    let mut world = World::new();
    let labs = ["a", "b", "c"].map(|id| world.router(id, Transport::Rest, factory()));
    let before = labs[0].dump();
    world.write("state.yaml", BREAKS_WAN);
    assert_snapshot!(world.run("apply state.yaml --all --canary 1 --yes"));
    assert_eq!(labs[0].dump(), before);
    assert_eq!(
        [labs[1].counters().writes, labs[2].counters().writes],
        [0, 0]
    );

    let skipped = world.run("apply state.yaml -r b --yes --no-checks --format json");
    assert!(skipped.expect(0).json()["routers"][0]["checks"].is_null());
    assert!(labs[1].rows("/ip/dhcp-client").is_empty());
}

#[test]
fn check_runs_them_alone_and_writes_nothing() {
    let _filters = filters();
    let mut world = World::new();
    let labs = ["a", "b"].map(|id| world.router(id, Transport::Api, factory()));
    world.write("state.yaml", BREAKS_WAN);
    assert_snapshot!(world.run("check state.yaml -r a"));

    labs[1].seed("outside: {unplugged: [ether1]}").unwrap();
    let both = world
        .run("check state.yaml --all --format json")
        .expect(1)
        .json();
    assert_eq!(both["routers"][0]["status"], "passed");
    assert_eq!(both["routers"][1]["error"]["code"], "CHECK_FAILED");
    let seen = both["routers"][1]["checks"][0]["seen"].as_str().unwrap();
    assert!(
        seen.starts_with("the uplink `ether1` is not running"),
        "{seen}"
    );
    assert_eq!(labs.map(|lab| lab.counters().writes), [0, 0]);

    world.write("none.yaml", "/system/identity: {name: x}");
    let none = world.run("check none.yaml -r a").expect(1);
    assert!(none.stderr.contains("declare no check"), "{none}");
}

#[test]
fn a_secret_name_stays_out_of_what_a_check_saw() {
    let mut world = World::new();
    let lab = world.router("a", Transport::Api, factory());
    lab.seed("/interface/vlan: [{name: customer-acme, interface: ether1, vlan-id: 5}]")
        .unwrap();
    let state = "
prune: false
checks: [{standard: true, within: 1ms}, {menu: /interface, expect: {running: yes}, within: 1ms}]
/interface/vlan: [{name: {env: CUSTOMER}, interface: ether1, vlan-id: 5}]
/interface/ethernet: [{default-name: ether1, disabled: yes}]";
    world.write("state.yaml", state);
    let ran = world
        .env("CUSTOMER", "customer-acme")
        .run("apply state.yaml --yes")
        .expect(1);
    assert!(
        ran.to_string()
            .contains("interface `(secret)` is not running"),
        "{ran}"
    );
    assert!(!ran.to_string().contains("acme"), "{ran}");
    for journal in std::fs::read_dir(world.path("home/.mikromcp/data/journal")).unwrap() {
        assert!(
            !std::fs::read_to_string(journal.unwrap().path())
                .unwrap()
                .contains("acme")
        );
    }
}

#[test]
fn standard_alone_wants_a_way_out_where_the_router_is_meant_to_have_one() {
    const NO_LEASE: &str = "/ip/dhcp-client/set [find] disabled=yes";
    const BLACKHOLE: &str = "/ip/route/add dst-address=0.0.0.0/0 blackhole=yes";
    let cases = [
        (factory(), NO_LEASE, 1),
        (factory(), &format!("{NO_LEASE}\n{BLACKHOLE}"), 1),
        (blank(), BLACKHOLE, 0),
        (blank(), "/system/identity/set name=switch", 0),
    ];
    for (options, script, code) in cases {
        let mut world = World::new();
        world
            .router("a", Transport::Api, options)
            .edit(script)
            .unwrap();
        world.write("state.yaml", "checks: [{standard: true, within: 1ms}]");
        let ran = world.run("check state.yaml").expect(code);
        let is_said = ran.to_string().contains("there is no active default route");
        assert_eq!(is_said, code == 1, "{ran}");
    }
}

#[test]
fn a_row_that_is_named_must_be_there_and_an_exception_must_be_possible() {
    let cases = [
        (
            "/interface, where: {name: [ether1, ether2]}, expect: {running: yes}",
            "passed",
        ),
        (
            "/interface, where: {name: [ether1, ether9]}, expect: {running: yes}",
            "failed",
        ),
        (
            "/interface, where: {name: [ether1, ether9]}, count: 1",
            "passed",
        ),
        ("/interface, where: {type: [ether, vlan]}", "passed"),
        (
            "/ip/route, where: {dst-address: [0.0.0.0/0, 192.168.88.0/24]}",
            "passed",
        ),
        (
            "/ip/route, where: {dst-address: [0.0.0.0/0, 10.9.0.0/16]}",
            "failed",
        ),
        (
            "/interface, where: {name: ether1}, expect: {running: '!=false'}",
            "passed",
        ),
        (
            "/interface, where: {name: ether1}, expect: {running: '!=flase'}",
            "failed",
        ),
        (
            "/interface, where: {name: ether1}, expect: {running: '!=down'}",
            "failed",
        ),
        (
            "/interface, where: {name: ether1}, expect: {disabled: '!=ys'}",
            "failed",
        ),
        ("/ip/dhcp-client, expect: {status: '!=stopped'}", "passed"),
    ];
    let mut world = World::new();
    world.router("a", Transport::Api, factory());
    let checks = cases.map(|(check, _)| format!("  - {{within: 1ms, menu: {check}}}\n"));
    world.write("state.yaml", format!("checks:\n{}", checks.concat()));
    let ran = world.run("check state.yaml --format json").expect(1).json();
    for (index, (check, status)) in cases.into_iter().enumerate() {
        let result = &ran["routers"][0]["checks"][index];
        assert_eq!(result["status"], status, "{check}: {result}");
    }
}
