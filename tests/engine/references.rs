//! Rows that name other rows: the order of steps, renames, replacements and swaps.

use insta::assert_snapshot;
use mikromcp::lab::{self, Effect, Fault};
use mikromcp::report::Status;

use super::rig::{Rig, blank, factory, lines, reached_at};

#[tokio::test]
async fn renaming_the_management_bridge() {
    let state = |bridge: &str, was: &str| {
        format!(
            "/interface/bridge: [{{name: {bridge}{was}}}]\n/interface/bridge/port: [{{bridge: {bridge}, interface: ether2}}]\n/ip/address: [{{address: 192.0.2.1/24, interface: {bridge}}}]"
        )
    };
    let rig = Rig::new(reached_at(
        &state("bridge", ""),
        "192.0.2.1",
        "ether2",
        None,
    ))
    .await;
    // Without `$was` it is another bridge, and the way there is a cut-over.
    let unmarked = format!("prune: true\n{}", state("lan", ""));
    let plan = rig.plan(&unmarked).await.plan;
    assert_eq!(plan.steps.iter().filter(|it| it.is_cut_over()).count(), 3);
    // Nobody is asked to try a replacement that only perhaps takes over.
    let doubtful = format!(
        "{unmarked}\n/ip/firewall/filter: [{{chain: input, action: drop, packet-mark: x}}]"
    );
    let refusal = rig.try_apply(&doubtful).await.failure().unwrap();
    assert_snapshot!(format!("{} | {}", refusal.message, refusal.advice()), @"/interface/bridge `bridge` would cut off this connection: it is the management path, and what replaces it may not be | If this is a rename, say so: add `$was: {name: OLD}` to the new row. Keep a way in. With `--allow-lockout` it is applied anyway, and the router reverts by itself unless a new login works.");
    assert_eq!(rig.lab.counters().writes, 0);
    assert_snapshot!(rig.applied(&format!("prune: true\n{}", state("lan", ", $was: {name: bridge}"))).await, @"
    applied
    Update /interface/bridge `bridge` name: bridge -> lan;
    ");
}

#[tokio::test]
async fn a_reference_declared_later_or_not_at_all() {
    let mut rig = Rig::new(blank("")).await;
    let users = "/interface/wireguard/peers: [{interface: wg0, public-key: 'cGVlcg==', allowed-address: 198.51.100.2/32}]\n/ip/address: [{address: 198.51.100.1/24, interface: wg0}]\n";
    assert_snapshot!(rig.preview(users).await, @"
    would_fail
    Create /interface/wireguard/peers `cGVlcg== on wg0`
    Create /ip/address `198.51.100.1/24 on wg0`
    MISSING_REFERENCE: /interface/wireguard/peers `cGVlcg== on wg0` names `wg0` in `interface`, which is neither declared nor on the router | Declare it in /interface/wireguard, or name one that exists.
    MISSING_REFERENCE: /ip/address `198.51.100.1/24 on wg0` names `wg0` in `interface`, which is neither declared nor on the router | Declare that interface, or name one that exists.
    ");
    assert_snapshot!(rig.applied(&format!("{users}/interface/wireguard: [{{name: wg0, listen-port: 51820}}]")).await, @"
    applied
    Create /interface/wireguard `wg0`
    Create /interface/wireguard/peers `cGVlcg== on wg0`
    Create /ip/address `198.51.100.1/24 on wg0`
    ");
    rig.planning.allow_mass_removal = true;
    assert_snapshot!(rig.applied("prune: true\n/interface/wireguard: []\n/ip/address: []\n/interface/wireguard/peers: []").await, @"
    applied
    Remove /ip/address `198.51.100.1/24 on wg0`
    Remove /interface/wireguard/peers `peer1`
    Remove /interface/wireguard `wg0`
    ");
}

#[tokio::test]
async fn a_removal_that_must_come_first() {
    let seed = "/interface/bridge: [{name: bridge}]\n/interface/bridge/port: [{bridge: bridge, interface: ether2}, {bridge: bridge, interface: ether3}]\n/ip/address: [{address: 192.0.2.1/24, interface: bridge}]";
    let state = "prune: true\n/interface/bonding: [{name: bond1, mode: 802.3ad, slaves: [ether2, ether3]}]\n/interface/bridge/port: [{bridge: bridge, interface: bond1}]";
    assert_snapshot!(Rig::new(blank(seed)).await.applied(state).await, @"
    applied
    Remove /interface/bridge/port `ether2`
    Remove /interface/bridge/port `ether3`
    Create /interface/bonding `bond1`
    Create /interface/bridge/port `bond1`
    ");
    for learns_client in [true, false] {
        let through_a_port = Rig::new(lab::Options {
            learns_client,
            ..reached_at(seed, "192.0.2.1", "ether2", None)
        })
        .await;
        let report = through_a_port.apply(state).await;
        assert!(report.plan.steps.iter().any(|step| step.is_cut_over()));
    }
}

#[tokio::test]
async fn a_swap_goes_through_a_spare_value() {
    let state = |a, b, x, y| {
        format!(
            "/ip/dhcp-server/lease: [{{mac-address: '00:00:5E:00:53:01', address: 192.0.2.{a}}}, {{mac-address: '00:00:5E:00:53:02', address: 192.0.2.{b}}}]
/interface/ethernet: [{{default-name: ether4, name: {x}}}, {{default-name: ether5, name: {y}}}]
/ip/address: [{{address: 198.51.100.1/24, interface: left}}]"
        )
    };
    let rig = Rig::new(blank("")).await;
    rig.apply(&state(1, 2, "left", "right")).await;
    let before = rig.lab.dump();
    let report = rig
        .apply(&format!("prune: true\n{}", state(2, 1, "right", "left")))
        .await;
    assert_snapshot!(super::rig::lines(&report), @"
    applied
    Update /interface/ethernet `left` name: left -> swap-6; (for the moment, to free a unique value)
    Update /interface/ethernet `right` name: right -> left;
    Update /interface/ethernet `swap-6` name: swap-6 -> right;
    Create /ip/address `198.51.100.1/24 on left`
    Update /ip/dhcp-server/lease `00:00:5E:00:53:01` address: 192.0.2.1 -> 198.19.0.7; (for the moment, to free a unique value)
    Update /ip/dhcp-server/lease `00:00:5E:00:53:02` address: 192.0.2.2 -> 192.0.2.1;
    Update /ip/dhcp-server/lease `00:00:5E:00:53:01` address: 198.19.0.7 -> 192.0.2.2;
    Remove /ip/address `198.51.100.1/24 on right`
    ");
    assert!(rig.rollback(&report.journal_id.unwrap()).await.is_success());
    assert_eq!(rig.lab.dump(), before);
}

#[tokio::test]
async fn a_vlan_renamed_without_was_is_replaced_under_its_users() {
    let state = |name| {
        format!(
            "prune: true\n/interface/vlan: [{{name: {name}, interface: ether2, vlan-id: 20}}]\n/ip/dhcp-server: [{{name: s, interface: {name}}}]"
        )
    };
    let rig = Rig::new(blank("")).await;
    rig.apply(&state("guest")).await;
    assert_snapshot!(rig.applied(&state("visitors")).await, @r#"
    applied
    Update /interface/vlan `guest` disabled: no -> yes; (for the moment, to free a unique value)
    Create /interface/vlan `visitors`
    Update /ip/dhcp-server `s` interface: guest -> visitors;
    Remove /interface/vlan `guest`
    warning SIMILAR_ROW: the new /interface/vlan `visitors` differs only in `name` from `guest`, which is removed | To change that row instead, add `$was: {name: "guest"}`.
    "#);
}

#[tokio::test]
async fn a_removal_never_orphans_a_row_in_an_undeclared_menu() {
    assert_snapshot!(Rig::new(factory("")).await.preview("prune: false\n/ip/pool: [{name: default-dhcp, $absent: true}]").await, @"
    would_fail
    Remove /ip/pool `default-dhcp`
    ROW_IN_USE: /ip/pool `default-dhcp` is still named by `address-pool` of `defconf` in /ip/dhcp-server | Remove those rows too, or declare them with a name that stays. To rename this one, declare it under its new name with `$was`.
    ");
}

#[tokio::test]
async fn an_interface_renamed_in_one_menu_is_renamed_in_the_other() {
    let state = "
prune: false
/interface/bridge/vlan: [{bridge: lan, vlan-ids: 10}]
/interface/bridge: [{name: lan, comment: ours}]
/interface/bridge/port: [{bridge: lan, interface: ether2}]
/interface: [{name: lan, $was: {name: bridge}}, {name: wan, comment: uplink}]
/interface/ethernet: [{default-name: ether1, name: wan}]";
    assert_snapshot!(Rig::new(factory("")).await.there_and_back(state, "/interface", "name").await, @"
    applied
    Update /interface/bridge `bridge` comment: defconf -> ours;
    Update /interface `bridge` name: bridge -> lan;
    Create /interface/bridge/vlan `10 on lan`
    Update /interface `ether1` comment: - -> uplink;
    Update /interface/ethernet `ether1` name: ether1 -> wan;
    ");
}

#[tokio::test]
async fn a_row_that_is_disabled_before_its_removal_keeps_its_name() {
    let rig = Rig::new(blank("")).await;
    let plan = rig
        .preview("prune: true\n/user: [{name: other, group: full, password: example}]")
        .await;
    assert!(
        plan.contains("Remove /user `admin`") && !plan.contains("swap"),
        "{plan}"
    );
}

#[tokio::test]
async fn an_interface_is_replaced_by_another_type_under_its_name() {
    let rig = Rig::new(blank(
        "/interface/vlan: [{name: guest, interface: ether2, vlan-id: 20}]
/ip/address: [{address: 192.0.2.1/24, interface: guest}]
/ip/dhcp-server: [{name: guests, interface: guest}]",
    ))
    .await;
    let state = "prune: false
/interface/vlan: [{name: guest, $absent: true}]
/interface/bridge: [{name: guest}]
/ip/address: [{address: 192.0.2.1/24, interface: guest}]\n";
    assert_snapshot!(rig.preview(state).await, @"
    would_fail
    Update /interface/vlan `guest` name: guest -> swap-3; (for the moment, to free a unique value)
    Create /interface/bridge `guest`
    Update /ip/address `192.0.2.1/24 on swap-3` interface: swap-3 -> guest; (to follow the interface that is replaced)
    Remove /interface/vlan `swap-3`
    ROW_IN_USE: /interface/vlan `swap-3` is still named by `interface` of `guests` in /ip/dhcp-server | Remove those rows too, or declare them with a name that stays. To rename this one, declare it under its new name with `$was`.
    ");

    let state = format!("{state}/ip/dhcp-server: [{{name: guests, interface: guest}}]");
    let links = || ["/ip/address", "/ip/dhcp-server"].map(|menu| rig.column(menu, "interface"));
    let before = (links(), rig.column("/interface/vlan", "name"));
    for (menu, nth) in [
        ("/interface/bridge", 1),
        ("/ip/address", 1),
        ("/ip/dhcp-server", 1),
        ("/interface/vlan", 2),
    ] {
        rig.lab.inject(
            Fault::new(Effect::Refuse("failure: no".into()))
                .menu(menu)
                .writes()
                .nth(nth),
        );
        let report = rig.try_apply(&state).await;
        assert_eq!(report.status, Status::RolledBack, "{}", lines(&report));
        assert_eq!((links(), rig.column("/interface/vlan", "name")), before);
    }
    assert_snapshot!(rig.there_and_back(&state, "/interface/vlan", "name").await, @"
    applied
    Update /interface/vlan `guest` name: guest -> swap-4; (for the moment, to free a unique value)
    Create /interface/bridge `guest`
    Update /ip/address `192.0.2.1/24 on swap-4` interface: swap-4 -> guest; (to follow the interface that is replaced)
    Update /ip/dhcp-server `guests` interface: swap-4 -> guest; (to follow the interface that is replaced)
    Remove /interface/vlan `swap-4`
    ");
    assert_eq!(links(), before.0);
}

#[tokio::test]
async fn a_rename_that_goes_wrong_says_why() {
    let rig = Rig::new(factory("/interface/wireguard: [{name: wg0}]")).await;
    let state = "prune: false
/interface/ethernet: [{default-name: ether1, name: wan}]
/interface/list/member: [{list: WAN, interface: ether1}]
/interface/wireguard: [{name: wg-old, $was: {name: wg0}}, {name: wg0}]";
    assert_snapshot!(rig.preview(state).await, @"
    would_fail
    Update /interface/ethernet `ether1` name: ether1 -> wan;
    Create /interface/list/member `ether1 in WAN`
    Create /interface/wireguard `wg-old`
    MISSING_REFERENCE: /interface/list/member `ether1 in WAN` names `ether1`, which this plan renames to `wan` | Write the new name here too.
    warning SIMILAR_ROW: `$was` fits /interface/wireguard `wg0`, but the files still declare that row, so this one is created | To hand a name on, rename in one apply, and use the old name again in the next.
    ");
}

#[tokio::test]
async fn a_replaced_interface_is_followed_under_the_names_that_the_plan_gives() {
    let rig = Rig::new(blank(
        "/interface/bridge: [{name: br}]
/interface/eoip: [{name: up, remote-address: 192.0.2.9, tunnel-id: 1}]
/interface/bridge/vlan: [{bridge: br, vlan-ids: 10, tagged: 'up,ether4'}]",
    ))
    .await;
    let state = "prune: false
/interface/ethernet: [{default-name: ether4, name: ether5}, {default-name: ether5, name: ether4}]
/interface/eoip: [{name: up, $absent: true}]
/interface/vxlan: [{name: up, vni: 1}]
/interface/bridge/vlan: [{bridge: br, vlan-ids: 10, tagged: [up, ether5]}]";
    rig.there_and_back(state, "/interface/bridge/vlan", "tagged")
        .await;
}
