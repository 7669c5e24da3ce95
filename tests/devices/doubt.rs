//! What the catalog only doubts goes to the router, and what no router takes does not.

use insta::assert_snapshot;
use mikromcp::config::Transport;
use mikromcp::lab::{Options, Version};
use mikromcp::report::Status;

use crate::common::World;
use crate::engine::rig::{Rig, blank, factory, reached_at};

/// What `validate` says of a state, for no router in particular.
pub fn findings(state: &str) -> String {
    let world = World::new();
    world.write("state.yaml", state);
    let printed = world.run("validate state.yaml").stderr;
    let is_heading = |line: &&str| line.starts_with("error") || line.starts_with("warning");
    printed
        .lines()
        .filter(is_heading)
        .collect::<Vec<_>>()
        .join("\n")
}

pub fn release(minor: u16, seed: &str) -> Options {
    Options {
        version: Version::new(7, minor),
        ..blank(seed)
    }
}

#[tokio::test]
async fn an_unlisted_word_warns_until_the_router_holds_it() {
    let rig = Rig::new(blank("")).await;
    let first = "prune: false\n/interface/bridge:\n  - {name: a, protocol-mode: spb}";
    assert_snapshot!(findings(first), @"warning[INVALID_VALUE]: `protocol-mode` in /interface/bridge does not take `spb`, as far as the catalog knows, so the router decides");
    assert_eq!(rig.plan(first).await.plan.warnings.len(), 1);
    rig.apply(first).await;

    let second = format!("{first}\n  - {{name: b, protocol-mode: spb}}");
    assert_snapshot!(rig.preview(&second).await, @"
    changes
    Create /interface/bridge `b`
    ");
    assert_eq!(findings(&format!("x-beyond-catalog: true\n{second}")), "");
}

#[tokio::test]
async fn typos_and_malformed_values_stop_validate_and_the_plan_alike() {
    let rig = Rig::new(blank("")).await;
    for state in [
        "/interface/bridge: [{name: a, protocol-mode: rtsp}]",
        "/interface/bridge: [{name: a, protocol-mod: rstp}]",
        "/interface/brigde: [{name: a}]",
        "/ip/firewall: [{chain: input}]",
        "/ip/firewall/filter: [{chain: forward, action: allow}]",
        "/ip/address: [{address: 192.0.2.300/24, interface: ether2}]",
        "/interface/vlan: [{name: v, interface: ether2, vlan-id: 5000}]",
    ] {
        let state = format!("x-beyond-catalog: true\nprune: false\n{state}");
        assert!(findings(&state).starts_with("error"), "{state}");
        assert!(!rig.try_apply(&state).await.is_success(), "{state}");
    }
    assert_eq!(rig.lab.counters().writes, 0);
    assert!(
        rig.lab
            .edit("/interface/bridge/add protocol-mode=rtsp")
            .is_err()
    );
}

#[test]
fn a_field_or_menu_that_is_no_typo_is_left_to_the_router() {
    let mut world = World::new();
    let state = "prune: false\n/ip/pool: [{name: p, ranges: 192.0.2.0/28, colour: red}]\n/ip/teleport: [{name: t}]";
    world.write("state.yaml", state);
    world.write(
        "r.rsc",
        "# 2026-01-02 10:00:00 by RouterOS 7.20\n/system identity\nset name=r\n",
    );
    for command in ["validate state.yaml", "plan state.yaml --against r.rsc"] {
        let ran = world.run(command).expect(0);
        assert_eq!(
            ran.to_string().matches("so the router decides").count(),
            2,
            "{ran}"
        );
    }
    world.router("edge", Transport::Rest, blank(""));
    let refused = world.run("plan state.yaml").expect(1).to_string();
    assert!(refused.contains("UNKNOWN_FIELD") && refused.contains("UNKNOWN_MENU"));
}

#[test]
fn a_simulated_stand_in_has_every_package() {
    let world = World::new();
    world.write("state.yaml", "prune: false\n/caps-man/channel: [{name: c}]");
    world.run("apply state.yaml --lab --yes").expect(0);
}

#[tokio::test]
async fn values_from_real_exports_are_taken_without_a_warning() {
    let seed = "/interface/wireless: [{default-name: wlan1}]\n/interface/wifi: [{default-name: wifi1}, {default-name: wifi2}]";
    let options = Options {
        has_every_menu: true,
        ..release(16, seed)
    };
    let rig = Rig::new(options).await;
    for state in [
        "/caps-man/channel: [{name: c, extension-channel: XXXX, secondary-frequency: disabled}, {name: d, extension-channel: XX}]",
        "/interface/wireless: [{default-name: wlan1, tdma-period-size: auto, wds-default-cost: 0}]",
        "/interface/wifi/configuration: [{name: a, country: United States}, {name: b, country: North Macedonia}]",
        "/interface/list: [{name: aps}]\n/interface/wifi/access-list: [{action: accept, interface: aps}]",
        "/routing/bgp/connection: [{name: c, as: 64500, local.role: ebgp, remote.address: 192.0.2.1, input.filter: '', output.network: ''}]",
        // A virtual access point, on a radio that keeps its factory name and on one that no file mentions.
        "/interface/wireless: [{default-name: wlan1, ssid: a}, {name: visitors, master-interface: wlan1, ssid: b}]",
        "/interface/wifi: [{default-name: wifi1, disabled: no}, {name: v1, master-interface: wifi1}, {name: v2, master-interface: wifi2}]",
    ] {
        let state = format!("prune: true\n{state}");
        assert_eq!(findings(&state), "", "{state}");
        let applied = rig.applied(&state).await;
        assert!(!applied.contains("INVALID_VALUE"), "{applied}");
    }
}

#[tokio::test]
async fn a_vrf_is_an_interface_that_comes_before_its_users_and_goes_after_them() {
    let rig = Rig::new(release(19, "")).await;
    let rule = "/ip/firewall/filter: [{chain: forward, action: accept, in-interface: red}]";
    let state = format!(
        "prune: true\n/ip/route: [{{dst-address: 198.51.100.0/24, gateway: red@red}}]\n{rule}\n/ip/vrf: [{{name: red, interfaces: ether4}}]"
    );
    assert_eq!(findings(&state), "");
    assert_snapshot!(rig.applied(&state).await, @"
    applied
    Create /ip/vrf `red`
    Create /ip/route `198.51.100.0/24 via red@red`
    Create /ip/firewall/filter `forward: accept in-interface=red`
    ");
    rig.apply(&format!("prune: true\n{}", rule.replace("accept", "drop")))
        .await;
    assert!(
        rig.preview("prune: true\n/ip/vrf: []")
            .await
            .contains("ROW_IN_USE")
    );
    let nothing = "prune: true\n/ip/vrf: []\n/ip/route: []\n/ip/firewall/filter: []";
    assert_snapshot!(rig.applied(nothing).await, @"
    applied
    Remove /ip/firewall/filter `forward: drop in-interface=red`
    Remove /ip/route `198.51.100.0/24 via red@red`
    Remove /ip/vrf `red`
    ");

    let older = Rig::new(release(13, "")).await;
    assert!(older.preview(&state).await.contains("MISSING_REFERENCE"));
}

#[tokio::test]
async fn dropping_the_vrf_that_we_come_in_through_is_not_called_safe() {
    let seed = "/ip/address: [{address: 192.0.2.1/24, interface: ether2}]\n/ip/vrf: [{name: ours, interfaces: ether2}, {name: other, interfaces: ether3}]";
    let rig = Rig::new(reached_at(seed, "192.0.2.1", "ether2", None)).await;
    for (vrf, is_risky) in [("ours", true), ("other", false)] {
        let state = format!(
            "prune: false\n/ip/firewall/filter: [{{chain: input, action: drop, in-interface: {vrf}}}]"
        );
        let plan = rig.preview(&state).await;
        assert_eq!(plan.contains("LOCKOUT"), is_risky, "{plan}");
    }
}

#[tokio::test]
async fn variables_are_added_before_the_container_that_lists_them() {
    for (minor, lists, list) in [(20, "envlists", "list"), (16, "envlist", "name")] {
        let options = Options {
            packages: vec!["container".into()],
            ..release(minor, "/interface/veth: [{name: v}]")
        };
        let rig = Rig::new(options).await;
        let state = format!(
            "prune: true\n/container: [{{comment: dns, interface: v, {lists}: dns, remote-image: 'example/dns:1'}}]
/container/envs: [{{{list}: dns, key: A, value: a}}, {{{list}: dns, key: B, value: b}}]"
        );
        assert_eq!(findings(&state), "");
        let plan = rig.plan(&state).await.plan.clone();
        assert_eq!(plan.steps[2].depends_on.len(), 2);
        rig.apply(&state).await;
        let mistyped = state.replace(&format!("{lists}: dns"), &format!("{lists}: web"));
        assert!(findings(&mistyped).contains("no file declares"));
    }
}

#[tokio::test]
async fn unsetting_a_field_that_the_release_lacks_is_no_change() {
    let rig = Rig::new(blank("")).await;
    let state = "prune: true\n/ip/firewall/filter:
  - {chain: forward, action: fasttrack-connection, hw-offload: \"${{ 'yes' if router.version < 7.21 else none }}\"}";
    assert_eq!(rig.apply(state).await.plan.summary().steps.create, 1);
    let mistyped = state.replace("hw-offload", "hw-ofload");
    assert_eq!(rig.plan(&mistyped).await.report().status, Status::WouldFail);
}

#[tokio::test]
async fn a_port_that_the_board_lacks_is_answered_with_its_ports() {
    let rig = Rig::new(factory(
        "/interface/ethernet: [{default-name: ether5, name: uplink}]",
    ))
    .await;
    let state = "prune: false\n/ip/address:
  - {address: 192.0.2.1/24, interface: sfp1}
  - {address: 198.51.100.1/24, interface: ether5}
  - {address: 203.0.113.1/24, interface: ehter2}";
    assert_snapshot!(rig.preview(state).await, @"
    would_fail
    Create /ip/address `192.0.2.1/24 on sfp1`
    Create /ip/address `198.51.100.1/24 on ether5`
    Create /ip/address `203.0.113.1/24 on ehter2`
    MISSING_REFERENCE: /ip/address `192.0.2.1/24 on sfp1` names `sfp1` in `interface`, which is neither declared nor on the router | The router's ports are `ether1`, `ether2`, `ether3`, `ether4`, `uplink`.
    MISSING_REFERENCE: /ip/address `198.51.100.1/24 on ether5` names `ether5` in `interface`, which is neither declared nor on the router | That port is now called `uplink`.
    MISSING_REFERENCE: /ip/address `203.0.113.1/24 on ehter2` names `ehter2` in `interface`, which is neither declared nor on the router | Did you mean `ether2`?
    ");
}

#[test]
fn an_error_in_a_var_shows_its_expression() {
    let world = World::new();
    let state = "vars:\n  gateway: ${{ '10.0.0.0/33' | host(1) }}\n  key: ${{ 'hunter2' | nope }}\n/system/identity: {name: '${{ gateway }}'}";
    world.write("state.yaml", state);
    let errors = world.run("validate state.yaml").expect(1).stderr;
    assert!(errors.contains("key: ${{ '*******' | nope }}"), "{errors}");
    assert!(
        errors.contains("gateway: ${{ '10.0.0.0/33' | host(1) }}"),
        "{errors}"
    );
}

#[tokio::test]
async fn an_undo_puts_back_an_unlisted_word_without_a_warning() {
    let rig = Rig::new(blank("/interface/bridge: [{name: a, protocol-mode: spb}]")).await;
    let change = rig
        .apply("prune: false\n/interface/bridge: [{name: a, protocol-mode: none}]")
        .await;
    let undone = rig.rollback(&change.journal_id.unwrap()).await;
    assert_snapshot!(crate::engine::rig::lines(&undone), @"
    applied
    Update /interface/bridge `a` protocol-mode: none -> spb;
    ");
    assert_eq!(rig.column("/interface/bridge", "protocol-mode"), ["spb"]);
}

#[tokio::test]
async fn an_unlisted_policy_is_not_lost_in_the_comparison() {
    let rig = Rig::new(blank("/user/group: [{name: noc, policy: read}]")).await;
    let state = "prune: false\n/user/group: [{name: noc, policy: [read, dude]}]";
    assert_eq!(rig.apply(state).await.plan.summary().steps.update, 1);
}

#[tokio::test]
async fn a_confederation_and_a_vrrp_group_that_names_itself_are_taken() {
    let rig = Rig::new(release(16, "")).await;
    let state = "prune: false
/routing/bgp/template: [{name: t, as: 64500/64512}]
/interface/vrrp: [{name: v, interface: ether2, group-authority: v}]";
    assert_eq!(findings(state), "");
    let plan = rig.preview(state).await;
    assert!(!plan.contains("MISSING_REFERENCE"), "{plan}");
    rig.apply(state).await;
    let own_parent = "prune: false\n/interface/vlan: [{name: w, interface: w, vlan-id: 5}]";
    assert!(!rig.try_apply(own_parent).await.is_success());
}
