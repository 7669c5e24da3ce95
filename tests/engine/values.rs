//! How values are compared and written: spellings, defaults, unsetting and awkward bytes.

use insta::assert_snapshot;

use super::rig::{Rig, TRANSPORTS, blank};
use super::states::UPLINK;

#[tokio::test]
async fn a_duration_in_another_spelling() {
    let rig = Rig::new(blank(
        "/ip/dns/static: [{name: nas.example, type: A, address: 192.0.2.10, ttl: 10m}]",
    ))
    .await;
    let state =
        |ttl| format!("/ip/dns/static: [{{name: nas.example, address: 192.0.2.10, ttl: {ttl}}}]");
    for same in ["600", "600s", "\"00:10:00\""] {
        assert_eq!(rig.preview(&state(same)).await, "no_change");
    }
    assert_snapshot!(rig.applied(&state("601")).await, @"
    applied
    Update /ip/dns/static `nas.example 192.0.2.10` ttl: 10m -> 601;
    ");
}

#[tokio::test]
async fn a_set_that_the_router_completes() {
    let rig = Rig::new(blank(
        "/user/group: [{name: monitor, policy: [read, test, api]}]",
    ))
    .await;
    assert_eq!(
        rig.preview("/user/group: [{name: monitor, policy: [api, read, test]}]")
            .await,
        "no_change"
    );
    assert_eq!(
        rig.apply("/user/group: [{name: monitor, policy: [api, read]}]")
            .await
            .plan
            .steps
            .len(),
        1
    );
    assert!(rig.column("/user/group", "policy")[3].contains("!test"));
}

#[tokio::test]
async fn a_duration_that_also_takes_words() {
    let rig = Rig::new(blank(
        "/ip/dhcp-server/config: {store-leases-disk: immediately}",
    ))
    .await;
    for value in ["never", "5m"] {
        assert_eq!(
            rig.apply(&format!(
                "/ip/dhcp-server/config: {{store-leases-disk: {value}}}"
            ))
            .await
            .plan
            .summary()
            .steps
            .update,
            1
        );
    }
    assert_snapshot!(rig.preview("/ip/dhcp-server/config: {store-leases-disk: soon}").await, @"
    would_fail
    Update /ip/dhcp-server/config store-leases-disk: 5m -> soon;
    INVALID_VALUE: `store-leases-disk` in /ip/dhcp-server/config does not take `soon` | It takes a duration such as 10m, or one of: immediately, never.
    ");
}

#[tokio::test]
async fn unset_is_not_the_empty_string() {
    for transport in TRANSPORTS {
        let rig = Rig::over(transport, blank("/ip/firewall/filter: [{chain: forward, protocol: tcp, dst-port: 8443, in-interface: ether2, comment: app}]")).await;
        let id = rig.column("/ip/firewall/filter", ".id");
        rig.apply(
            "prune: true\n/ip/firewall/filter: [{chain: forward, protocol: tcp, dst-port: null, in-interface: null, comment: app}]",
        )
        .await;
        let row = &rig.lab.rows("/ip/firewall/filter")[0];
        assert_eq!(
            (row.get("dst-port"), row.get("in-interface"), row.str(".id")),
            (None, None, id[0].as_str())
        );
    }
}

#[tokio::test]
async fn bytes_that_are_not_utf8() {
    for transport in TRANSPORTS {
        let rig = Rig::over(transport, blank("/ip/dhcp-server/lease: [{address: 192.0.2.20, mac-address: '00:00:5E:00:53:20', comment: {hex: C4EEEC}}]")).await;
        let report = rig
            .apply("prune: false\n/ip/dhcp-server/lease: [{address: 192.0.2.21, mac-address: '00:00:5E:00:53:20'}]")
            .await;
        assert_eq!(report.plan.steps[0].view.diff.len(), 1);
        assert_eq!(
            rig.lab.rows("/ip/dhcp-server/lease")[0]
                .get("comment")
                .unwrap()
                .as_bytes(),
            b"\xC4\xEE\xEC"
        );
    }
}

#[tokio::test]
async fn awkward_characters_in_a_name() {
    const COMMENT: &str = "50% \"off\" $x $[/system/identity/set name=x]; a&b? [c] é \\";
    // Enough rules to be sent as a script.
    let rules: String = (1..=9).map(|port| format!("  - {{chain: forward, in-interface: Office LAN, protocol: tcp, dst-port: {port}, comment: '{COMMENT}'}}\n")).collect();
    for transport in TRANSPORTS {
        let rig = Rig::over(transport, blank("")).await;
        rig.apply(&format!("/interface/bridge: [{{name: Office LAN, comment: '{COMMENT}'}}]\n/ip/address: [{{address: 192.0.2.1/24, interface: Office LAN}}]\n/ip/firewall/filter:\n{rules}")).await;
        assert_eq!(rig.column("/interface/bridge", "comment"), [COMMENT]);
        assert_eq!(rig.column("/ip/firewall/filter", "comment"), [COMMENT; 9]);
        assert!(rig.writes("/ip/firewall/filter").is_empty());
    }
}

#[tokio::test]
async fn tcp_flags_are_replaced_since_set_would_merge_them() {
    let rig = Rig::new(blank(
        "/ip/firewall/filter: [{chain: forward, protocol: tcp, tcp-flags: 'syn,!ack', comment: c}]",
    ))
    .await;
    rig.apply("prune: true\n/ip/firewall/filter: [{chain: forward, protocol: tcp, tcp-flags: fin, comment: c}]").await;
    assert_eq!(rig.column("/ip/firewall/filter", "tcp-flags"), ["fin"]);
}

#[tokio::test]
async fn a_preset_field_can_be_turned_off_from_the_start() {
    let mut rig = Rig::new(blank("")).await;
    let state = |more| {
        format!("prune: true\n/interface/gre: [{{name: t, remote-address: 192.0.2.1{more}}}]")
    };
    for (more, keepalive) in [
        (", keepalive: null", ""),
        ("", "10s,10"),
        (", keepalive: null", ""),
    ] {
        rig.apply(&state(more)).await;
        assert_eq!(rig.column("/interface/gre", "keepalive"), [keepalive]);
    }
    rig.planning.allow_mass_removal = true;
    let removal = rig.apply("prune: true\n/interface/gre: []").await;
    rig.rollback(&removal.journal_id.unwrap()).await;
    assert_eq!(rig.column("/interface/gre", "keepalive"), [""]);
}

#[tokio::test]
async fn parts_that_the_router_fills_in_are_no_difference() {
    let seed = "
/interface/bridge/filter: [{chain: forward, action: drop, src-mac-address: '00:00:5E:00:53:AA/FF:FF:FF:FF:FF:FF'}]
/ip/firewall/filter: [{chain: forward, protocol: icmp, icmp-options: '8:0-255', limit: '5,10:packet'}]";
    let state = "
prune: true
/interface/bridge/filter: [{chain: forward, action: drop, src-mac-address: '00:00:5e:00:53:aa'}]
/ip/firewall/filter: [{chain: forward, protocol: icmp, icmp-options: 8, limit: '5/1s,10'}]";
    assert_eq!(
        Rig::new(blank(seed)).await.preview(state).await,
        "no_change"
    );
}

#[tokio::test]
async fn unsetting_what_the_router_generates_leaves_it() {
    let rig = Rig::new(blank(
        "/interface/wireguard: [{name: wg0, private-key: 'b2xk', listen-port: 13231}]",
    ))
    .await;
    for key in ["null", "''"] {
        let state =
            format!("/interface/wireguard: [{{name: wg0, private-key: {key}, listen-port: null}}]");
        assert_eq!(rig.preview(&state).await, "no_change");
    }
}

#[tokio::test]
async fn a_default_that_was_replaced_is_written_back() {
    let rig = Rig::new(blank(
        "/ip/dhcp-client: [{interface: ether2, dhcp-options: 'hostname,clientid'}]",
    ))
    .await;
    let state = "prune: false\n/ip/dhcp-client: [{interface: ether2, dhcp-options: ''}]";
    rig.there_and_back(state, "/ip/dhcp-client", "dhcp-options")
        .await;
    assert_eq!(
        rig.writes("/ip/dhcp-client")
            .pop()
            .unwrap()
            .arguments
            .str("dhcp-options"),
        "hostname,clientid"
    );
}

#[tokio::test]
async fn a_group_with_no_policy_settles() {
    let rig = Rig::new(blank("/user/group: [{name: ops, policy: read}]")).await;
    rig.there_and_back(
        "/user/group: [{name: ops, policy: null}]",
        "/user/group",
        "policy",
    )
    .await;
}

#[tokio::test]
async fn a_declared_row_is_enabled_where_rows_start_disabled() {
    let rig = Rig::new(blank(UPLINK)).await;
    let state = |prune: bool, more: &str| {
        let rows = format!(
            "{{name: isp, interface: ether1, user: old}}, {{name: spare, interface: ether2, user: u{more}}}"
        );
        format!("prune: {prune}\n/interface/pppoe-client: [{rows}]")
    };
    assert_eq!(rig.apply(&state(true, "")).await.all_warnings().count(), 0);
    assert_eq!(
        rig.column("/interface/pppoe-client", "disabled"),
        ["false", "false"]
    );
    assert_eq!(rig.preview(&state(false, "")).await, "no_change");
    for (prune, more) in [(true, ""), (false, ", disabled: null")] {
        rig.apply(&state(true, ", disabled: yes")).await;
        assert!(
            rig.preview(&state(false, ""))
                .await
                .contains("`spare` also has `disabled=yes`")
        );
        rig.apply(&state(prune, more)).await;
        assert_eq!(
            rig.column("/interface/pppoe-client", "disabled"),
            ["false", "false"]
        );
    }
}
