//! Applies during which the router changes, stalls or goes away: the way in is kept, and the report is true.

use std::sync::Arc;
use std::time::Duration;

use mikromcp::config::Transport;
use mikromcp::lab::{Effect, Fault, Lab, Options, Service};
use serde_json::Value;

use crate::common::{World, blank, factory};

fn world(options: Options, state: &str) -> (World, Arc<Lab>) {
    let mut world = World::new();
    let lab = world.router("edge", Transport::Rest, options);
    world.write("state.yaml", format!("prune: false\n{state}"));
    (world, lab)
}

fn apply(world: &World, flags: &str, exit: i32) -> Value {
    world
        .run(&format!("apply state.yaml --yes --format json {flags}"))
        .expect(exit)
        .json()["routers"][0]
        .clone()
}

fn warnings(report: &Value) -> Vec<&str> {
    report["warnings"]
        .as_array()
        .unwrap()
        .iter()
        .map(|warning| warning["code"].as_str().unwrap())
        .collect()
}

/// Makes a hand edit just before the request that `fault` strikes.
fn edit_at(lab: &Arc<Lab>, fault: Fault, script: &'static str) {
    let editor = Arc::downgrade(lab);
    lab.inject(fault.hook(move |_| drop(editor.upgrade().unwrap().edit(script).unwrap())));
}

fn refusal(menu: &str) -> Fault {
    Fault::new(Effect::Refuse("failure: no".into()))
        .menu(menu)
        .writes()
}

const RAW: &str = "/ip/firewall/raw";
const DROP_ALL: &str = "/ip/firewall/raw/add chain=prerouting action=drop";

/// An accept for us, and a secret, which is written after the confirmation and refused.
fn with_a_late_failure() -> (World, Arc<Lab>) {
    let state =
        "/ip/firewall/raw: [{chain: prerouting, action: accept, src-address: 192.168.88.254}]
/ppp/secret: [{name: ann, password: new}]";
    let (world, lab) = world(
        Options {
            seed: "/ppp/secret: [{name: ann, password: old}]".into(),
            ..factory()
        },
        state,
    );
    lab.inject(refusal("/ppp/secret"));
    (world, lab)
}

#[test]
fn an_undo_leaves_a_rule_that_has_become_our_way_in() {
    let (world, lab) = with_a_late_failure();
    edit_at(
        &lab,
        Fault::new(Effect::Pass).menu("/ppp/secret").writes(),
        DROP_ALL,
    );
    let report = apply(&world, "", 1);
    assert_eq!(
        [&report["status"], &report["steps"][0]["action"]],
        ["failed", "created"]
    );
    assert_eq!(warnings(&report), ["NOT_UNDONE"]);
    lab.advance(Duration::from_secs(600));
    assert!(lab.is_reachable(Service::Www));
}

#[test]
fn an_undo_that_cuts_us_off_is_taken_back_by_its_own_guard() {
    let (world, lab) = with_a_late_failure();
    edit_at(
        &lab,
        Fault::new(Effect::Pass).menu(RAW).verb("remove"),
        DROP_ALL,
    );
    let report = apply(&world, "--guard-timeout 4s --timeout 3s", 1);
    assert!(lab.is_reachable(Service::Www), "{report:#}");
    assert_eq!(
        [&report["status"], &report["steps"][0]["action"]],
        ["failed", "created"]
    );
    assert_eq!(
        lab.rows(RAW)
            .iter()
            .map(|rule| rule.str("action"))
            .collect::<Vec<_>>(),
        ["accept", "drop"]
    );
}

#[test]
fn an_undo_whose_reply_never_came_is_unknown() {
    let (world, lab) = with_a_late_failure();
    edit_at(
        &lab,
        Fault::new(Effect::Pass).menu(RAW).verb("remove"),
        DROP_ALL,
    );
    let report = apply(&world, "--guard off --timeout 3s", 1);
    assert_eq!(
        [
            &report["steps"][0]["outcomeUnknown"],
            &report["error"]["details"]["outcomeUnknown"]
        ],
        [true, true]
    );
    assert_ne!(report["steps"][0]["action"], "created");
}

#[test]
fn logins_that_fail_for_a_while_do_not_undo_a_good_change() {
    let state =
        "/ip/firewall/raw: [{chain: prerouting, action: accept, src-address: 192.168.88.254}]";
    for (effect, times) in [
        (Effect::DropBefore, 3),
        (Effect::Status(401), 3),
        (Effect::Stall, 2),
    ] {
        let (world, lab) = world(factory(), state);
        lab.inject(Fault::new(effect).menu("/system/identity").times(times));
        let applied = world.run("apply state.yaml --yes --timeout 2s").expect(0);
        assert!(
            applied
                .stderr
                .contains("takes no new login yet; trying for up to 1m"),
            "{applied}"
        );
    }
}

#[test]
fn nothing_is_sent_while_vlan_filtering_has_the_ports_down() {
    let state = "/interface/bridge: [{name: bridge, vlan-filtering: yes}]\n/ppp/secret: [{name: ann, password: new}]";
    let seed = "/ppp/secret: [{name: ann, password: old}]".into();
    let (world, lab) = world(Options { seed, ..factory() }, state);
    let router = Arc::downgrade(&lab);
    let outage = move |_: &_| {
        router
            .upgrade()
            .unwrap()
            .inject(Fault::new(Effect::DropBefore).times(3))
    };
    lab.inject(
        Fault::new(Effect::Pass)
            .menu("/interface/bridge")
            .writes()
            .hook(outage),
    );
    assert_eq!(apply(&world, "", 0)["status"], "applied");
}

#[test]
fn a_write_that_the_guard_has_reverted_is_not_said_to_be_on_its_way() {
    let (world, lab) = world(
        factory(),
        "/ip/firewall/raw: [{chain: prerouting, action: drop}]",
    );
    lab.inject(Fault::new(Effect::StallAfter).menu(RAW).writes());
    let report = apply(&world, "--allow-lockout --guard-timeout 4s --timeout 2s", 1);
    assert_eq!(
        [&report["status"], &report["steps"][0]["action"]],
        ["rolled_back", "rolled_back"]
    );
    assert_eq!(warnings(&report), ["LOCKOUT"]);
}

#[test]
fn a_write_that_lands_before_the_undo_is_undone_with_the_rest() {
    let (world, lab) = world(blank(), "/ip/pool: [{name: late, ranges: 192.0.2.1}]");
    lab.inject(Fault::new(Effect::Stall).menu("/ip/pool").writes());
    // The pools are read for the plan, under the lock, after the timeout, and for the undo.
    let fourth_read = Fault::new(Effect::Pass)
        .menu("/ip/pool")
        .verb("print")
        .nth(4);
    edit_at(&lab, fourth_read, "/ip/pool/add name=late ranges=192.0.2.1");
    let report = apply(&world, "--timeout 2s", 1);
    assert_eq!(
        [&report["status"], &report["steps"][0]["action"]],
        ["rolled_back", "rolled_back"]
    );
    assert_eq!((warnings(&report), lab.rows("/ip/pool")), (vec![], vec![]));
}

#[test]
fn the_plan_that_is_made_under_the_lock_is_the_one_that_is_walked() {
    // The rule is in a chain that nothing jumps to, until someone adds the jump as we take the lock.
    let state = "/ip/firewall/filter: [{chain: checks, action: drop, packet-mark: suspect}]";
    let (world, lab) = world(blank(), state);
    let lock = Fault::new(Effect::Pass)
        .menu("/ip/firewall/address-list")
        .writes();
    edit_at(
        &lab,
        lock,
        "/ip/firewall/filter/add chain=input action=jump jump-target=checks",
    );
    let report = apply(&world, "--guard-timeout 4s --timeout 2s", 1);
    assert_eq!(
        [&report["status"], &report["error"]["code"]],
        ["rolled_back", "ACCESS_LOST"]
    );
    assert!(warnings(&report).contains(&"LOCKOUT_POSSIBLE"));
    assert!(lab.is_reachable(Service::Www));
}
