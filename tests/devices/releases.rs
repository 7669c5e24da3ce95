//! Menus, words and commands that older releases have in another way.

use insta::assert_snapshot;
use mikromcp::config::Transport;

use super::doubt::{findings, release};
use crate::common::World;
use crate::engine::rig::{Rig, TRANSPORTS};

const OVPN: &str = "/interface/ovpn-server/server";

#[tokio::test]
async fn the_one_openvpn_server_is_declared_as_settings_or_as_a_row() {
    for transport in TRANSPORTS {
        let rig = Rig::over(transport, release(16, "")).await;
        for (declared, enabled, port) in [
            ("{enabled: yes, port: 1200}", "true", "1200"),
            ("[{name: vpn, disabled: yes, port: 1201}]", "false", "1201"),
            ("[{enabled: yes, port: 1202}]", "true", "1202"),
        ] {
            let state = format!("prune: true\n{OVPN}: {declared}");
            assert_eq!(findings(&state), "");
            rig.apply(&state).await;
            assert_eq!(rig.column(OVPN, "enabled"), [enabled]);
            assert_eq!(rig.column(OVPN, "port"), [port]);
        }
        let change = rig.apply(&format!("{OVPN}: {{port: 1300}}")).await;
        assert!(rig.rollback(&change.journal_id.unwrap()).await.is_success());
        assert_eq!(rig.column(OVPN, "port"), ["1202"]);
    }
}

#[tokio::test]
async fn a_shape_that_the_release_cannot_hold_is_refused() {
    let two = format!("prune: false\n{OVPN}: [{{name: a}}, {{name: b, port: 1200}}]");
    assert_snapshot!(Rig::new(release(16, "")).await.preview(&two).await, @"
    would_fail
    VALIDATION_ERROR: /interface/ovpn-server/server has another shape on this router (RouterOS 7.16) | This release has just one. Declare one row, or write it as a mapping of settings.
    ");
    let newer = Rig::new(release(17, "")).await;
    assert_snapshot!(newer.preview(&format!("{OVPN}: {{port: 1200}}")).await, @"
    would_fail
    VALIDATION_ERROR: /interface/ovpn-server/server has another shape on this router (RouterOS 7.17) | Write it as a list of rows.
    ");
    newer.apply(&two).await;
}

#[test]
fn an_import_of_an_old_release_holds_on_it() {
    for (minor, seed) in [
        (
            16,
            "/interface/ovpn-server/server: {enabled: yes, port: 1200}",
        ),
        (16, "/ip/cloud: {ddns-enabled: no, update-time: no}"),
        (15, "/routing/rip/instance: [{name: r, afi: ipv4}]"),
        (
            9,
            "/routing/bgp/template: [{name: t, input.affinity: 0, output.affinity: 0}]",
        ),
    ] {
        let mut world = World::new();
        world.router("edge", Transport::Rest, release(minor, seed));
        world.run("import --out state.yaml").expect(0);
        let checked = world.run("validate state.yaml").expect(0);
        assert_eq!(checked.stderr, "", "{seed}");
        assert!(
            !world.read("state.yaml").contains("x-beyond-catalog"),
            "{seed}"
        );
        let plan = world.run("plan state.yaml --format json").expect(0).json();
        assert_eq!(plan["routers"][0]["status"], "no_change", "{plan}");
    }
}

#[tokio::test]
async fn words_and_packages_go_by_release() {
    let rig = Rig::new(release(12, "/ip/cloud: {ddns-enabled: yes}")).await;
    let state = "prune: false\n/ip/cloud: {ddns-enabled: no}
/routing/rip/instance: [{name: r, afi: ipv4}]
/interface/veth: [{name: v, address: 192.0.2.2/24, gateway: 192.0.2.1}]
/caps-man/channel: [{name: c}]";
    assert_eq!(findings(state), "");
    assert!(rig.plan(state).await.plan.warnings.is_empty());
    rig.apply(state).await;
    assert_eq!(rig.column("/ip/cloud", "ddns-enabled"), ["false"]);

    let newer = Rig::new(release(24, "")).await;
    assert_snapshot!(newer.preview(state).await, @"
    would_fail
    Update /ip/cloud ddns-enabled: auto -> no;
    Create /routing/rip/instance `r`
    UNKNOWN_MENU: this router (RouterOS 7.24) has no menu /interface/veth | It needs the package `container`.
    UNKNOWN_MENU: this router (RouterOS 7.24) has no menu /caps-man/channel | It needs the package `wireless`.
    warning INVALID_VALUE: `afi` in /routing/rip/instance does not take `ipv4`, as far as the catalog knows, so the router decides | RouterOS 7.18 was the last to take it. Now it takes one of: ip, ipv6.
    ");
}

/// So many rules go out as scripts where they can, and their guard needs several parts.
#[tokio::test]
async fn a_release_that_cannot_return_script_output_gets_plain_requests() {
    let mut state = String::from("prune: true\n/ip/firewall/filter:\n");
    for port in 1000..1300 {
        let comment = format!("{port} {}", "x".repeat(200));
        state += &format!(
            "  - {{chain: input, action: accept, protocol: udp, dst-port: {port}, comment: {comment}}}\n"
        );
    }
    for (minor, is_one_by_one) in [(7, true), (8, false)] {
        let mut rig = Rig::over(Transport::Api, release(minor, "")).await;
        rig.planning.guard = mikromcp::engine::GuardMode::Always;
        rig.apply(&state).await;
        assert!(!rig.writes("/system/script").is_empty());
        let scripts = rig.lab.requests().into_iter().filter(|command| {
            command
                .arguments
                .str("script")
                .contains("firewall/filter/add")
        });
        assert_eq!(scripts.count() == 0, is_one_by_one);
    }
}
