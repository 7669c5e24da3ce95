//! Which live row a declared row is: by key, by content or by comment.

use insta::assert_snapshot;

use super::rig::{Rig, blank, codes};

#[tokio::test]
async fn rows_with_no_key() {
    let rig = Rig::new(blank(
        "/interface/wifi/configuration: [{name: indoor}, {name: outdoor}]",
    ))
    .await;
    let state = "prune: true\n/interface/wifi/provisioning:
  - {action: create-dynamic-enabled, identity-regexp: ^in-, master-configuration: indoor}
  - {action: create-dynamic-enabled, identity-regexp: ^out-, master-configuration: outdoor}";
    rig.apply(state).await;
    rig.lab.edit("/interface/wifi/provisioning/add action=create-dynamic-enabled identity-regexp=\"^in-\" master-configuration=indoor").unwrap();
    assert_snapshot!(rig.applied(state).await, @"
    applied
    Remove /interface/wifi/provisioning `create-dynamic-enabled identity-regexp=^in- master-configuration=indoor`
    ");
    assert_eq!(
        rig.column("/interface/wifi/provisioning", "master-configuration"),
        ["indoor", "outdoor"]
    );
}

#[tokio::test]
async fn a_dynamic_row_with_the_same_name() {
    // Our own connection is listed as a second row called `www`.
    let rig = Rig::new(blank("")).await;
    assert_snapshot!(rig.applied("prune: true\n/ip/service: [{name: www, max-sessions: 30}]").await, @"
    applied
    Update /ip/service `www` max-sessions: 20 -> 30;
    ");
    assert_eq!(rig.writes("/ip/service").len(), 1);
}

#[tokio::test]
async fn hardware_rows_go_by_factory_name() {
    let rig = Rig::new(blank(
        "/interface/wifi: [{default-name: wifi1, name: wifi1}, {default-name: wifi2, name: wifi2}]",
    ))
    .await;
    assert_snapshot!(rig.applied("prune: true\n/interface/wifi: [{default-name: wifi1, name: radio-5g}]").await, @"
    applied
    Update /interface/wifi `wifi1` name: wifi1 -> radio-5g;
    ");
    assert_snapshot!(rig.preview("/interface/wifi: [{default-name: wifi3, name: third}]").await, @"
    would_fail
    Create /interface/wifi `third`
    ROW_NOT_FOUND: /interface/wifi has no row with `default-name=wifi3`, and none can be added | It has `wifi1`, `wifi2`.
    ");
}

#[tokio::test]
async fn repeated_keys_are_decided_by_content_or_refused() {
    let route = "dst-address: 198.18.0.0/24, gateway: 10.0.2.2";
    let rig = Rig::new(blank(&format!(
        "/ip/route: [{{{route}, distance: 5}}, {{{route}, distance: 6}}]"
    )))
    .await;
    assert_eq!(
        rig.preview(&format!(
            "prune: false\n/ip/route: [{{{route}, distance: 6}}]"
        ))
        .await,
        "no_change"
    );
    assert_snapshot!(rig.preview(&format!("prune: false\n/ip/route: [{{{route}, distance: 7}}]")).await, @"
    would_fail
    Create /ip/route `198.18.0.0/24 via 10.0.2.2`
    AMBIGUOUS_MATCH: this row fits 2 rows in /ip/route: `198.18.0.0/24 via 10.0.2.2 distance=5`, `198.18.0.0/24 via 10.0.2.2 distance=6` | Give the one that you mean a comment, on the router and here.
    ");
}

#[tokio::test]
async fn a_comment_never_pairs_a_row_that_would_stay() {
    let cases = [
        (
            "/ip/firewall/nat",
            "chain: dstnat, action: dst-nat, to-addresses: 192.0.2.5, protocol: tcp, dst-port",
            "443",
            "8443",
        ),
        (
            "/ip/firewall/filter",
            "chain: forward, action",
            "drop",
            "accept",
        ),
        (
            "/ip/firewall/address-list",
            "list: admins, address",
            "198.51.100.7",
            "203.0.113.9",
        ),
        (
            "/ip/route",
            "gateway: 10.0.2.2, dst-address",
            "10.20.0.0/16",
            "10.30.0.0/16",
        ),
    ];
    for (menu, fields, old, new) in cases {
        let field = fields.rsplit(' ').next().unwrap();
        let row = |value: &str, more: &str| {
            format!("{menu}: [{{comment: nas, {fields}: {value}{more}}}]")
        };
        for (way_out, rows) in [(", $was: {comment: nas}", 1), (", $was: null", 2)] {
            let rig = Rig::new(blank(&row(old, ""))).await;
            for prune in ["prune: false\n", ""] {
                assert_eq!(
                    codes(&rig, &format!("{prune}{}", row(new, ""))).await,
                    ["AMBIGUOUS_MATCH"],
                    "{menu}"
                );
            }
            rig.apply(&format!("prune: false\n{}", row(new, way_out)))
                .await;
            let values = rig.column(menu, field);
            let count = |value: &str| values.iter().filter(|held| *held == value).count();
            assert_eq!((count(old), count(new)), (rows - 1, 1), "{menu}{way_out}");
        }
    }
    let rig = Rig::new(blank(
        "/ip/firewall/filter: [{chain: forward, action: drop, comment: nas}]",
    ))
    .await;
    let state = "/ip/firewall/filter: [{chain: forward, action: accept, comment: nas}]";
    assert_snapshot!(rig.preview(&format!("prune: false\n{state}")).await, @r#"
    would_fail
    Create /ip/firewall/filter `forward: nas`
    AMBIGUOUS_MATCH: this row has the comment of `forward: nas` in /ip/firewall/filter, but is not the same row | To change that row, add `$was: {comment: "nas"}`. To add this one beside it, add `$was: null`.
    "#);
    assert_snapshot!(rig.applied(&format!("prune: true\n{state}")).await, @"
    applied
    Update /ip/firewall/filter `forward: nas` action: drop -> accept;
    ");
}

#[tokio::test]
async fn a_row_with_no_content_converges() {
    let rows = [
        "/tool/graphing/resource: [{allow-address: null}]",
        "/tool/graphing/resource: [{comment: all}]",
        "/interface/bridge: [{comment: null}]",
        "/routing/rule: [{src-address: null}]",
    ];
    for row in rows {
        for prune in [true, false] {
            Rig::new(blank(""))
                .await
                .apply(&format!("prune: {prune}\n{row}"))
                .await;
        }
    }
}

#[tokio::test]
async fn a_default_route_is_named_by_its_destination() {
    let state =
        "prune: false\n/ip/route: [{dst-address: 0.0.0.0/0, gateway: 192.0.2.1, distance: 9}]";
    assert!(
        Rig::new(blank(""))
            .await
            .preview(state)
            .await
            .contains("`0.0.0.0/0 via 192.0.2.1`")
    );
}

#[tokio::test]
async fn a_near_copy_of_a_row_without_a_key_is_pointed_out() {
    let rig = Rig::new(blank(
        "/routing/rule: [{action: lookup, table: main, src-address: 192.0.2.0/24}]",
    ))
    .await;
    let state = "prune: false\n/routing/rule: [{action: lookup, table: main, src-address: 198.51.100.0/24}]";
    assert!(rig.preview(state).await.contains("SIMILAR_ROW"));
}

#[tokio::test]
async fn a_shared_comment_does_not_make_another_row_ours() {
    let rig = Rig::new(blank(
        "/user: [{name: bob, group: read, password: his-own, comment: NOC}]
/ip/firewall/filter: [{chain: input, action: accept, protocol: tcp, dst-port: 8291, comment: office}]
/ip/route: [{dst-address: 198.51.100.0/24, gateway: 192.0.2.1, comment: vpn}]
/interface/pppoe-client: [{name: isp, interface: ether2, user: u, password: '*****', disabled: no, comment: wan}]",
    ))
    .await;
    let others = "/user: [{name: alice, group: read, password: her-own, comment: NOC}]
/ip/firewall/filter: [{chain: forward, action: accept, comment: office}]
/ip/route: [{dst-address: 198.51.100.0/24, gateway: 192.0.2.2, distance: 5, comment: vpn}]";
    assert_snapshot!(rig.preview(&format!("prune: false\n{others}")).await, @"
    changes
    Create /user `alice`
    Create /ip/route `198.51.100.0/24 via 192.0.2.2`
    Create /ip/firewall/filter `forward: office`
    ");
    let edits = "/ip/route: [{dst-address: 198.51.100.0/24, gateway: 192.0.2.2, comment: vpn}]
/interface/pppoe-client: [{name: fibre, interface: ether2, user: u, password: declared, comment: wan}]";
    let refused = rig.plan(&format!("prune: false\n{edits}")).await;
    assert_eq!(
        refused
            .plan
            .errors()
            .map(|error| error.code.to_string())
            .collect::<Vec<_>>(),
        ["AMBIGUOUS_MATCH"; 2]
    );
    assert_snapshot!(rig.preview(&format!("prune: true\n{edits}")).await, @"
    changes
    Update /ip/route `198.51.100.0/24 via 192.0.2.1` gateway: 192.0.2.1 -> 192.0.2.2;
    Update /interface/pppoe-client `isp` name: isp -> fibre; password: (secret) -> (secret);
    ");
}

#[tokio::test]
async fn bridge_ports_are_bonded_with_their_comment_kept() {
    let seed = "/interface/bridge: [{name: br}]
/interface/bridge/port: [{bridge: br, interface: ether2, comment: uplink}, {bridge: br, interface: ether3}]";
    let state = "prune: true
/interface/bonding: [{name: bond1, slaves: [ether2, ether3]}]
/interface/bridge/port: [{bridge: br, interface: bond1, comment: uplink";
    let rig = Rig::new(blank(seed)).await;
    assert_snapshot!(rig.preview(&format!("{state}, $was: {{interface: ether2}}}}]")).await, @"
    would_fail
    Update /interface/bridge/port `ether2` interface: ether2 -> bond1;
    Remove /interface/bridge/port `ether3`
    Create /interface/bonding `bond1`
    DEPENDENCY_CYCLE: these steps wait for each other: `/interface/bonding bond1`, `/interface/bridge/port bond1` | Make the change in two applies. If one row takes another's place, `$was` may do it in one.
    DEPENDENCY_CYCLE: these steps wait for each other: `/interface/bonding bond1`, `/interface/bridge/port bond1` | Make the change in two applies. If one row takes another's place, `$was` may do it in one.
    ");
    assert_snapshot!(rig.applied(&format!("{state}}}]")).await, @"
    applied
    Remove /interface/bridge/port `ether2`
    Remove /interface/bridge/port `ether3`
    Create /interface/bonding `bond1`
    Create /interface/bridge/port `bond1`
    ");
}
