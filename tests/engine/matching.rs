//! Ownership, selectors, swaps, and what the router knows that the catalog does not.

use insta::assert_snapshot;
use mikromcp::catalog::Kind;
use mikromcp::lab::{self, Extra};

use super::rig::{Rig, blank, factory};

#[tokio::test]
async fn the_examples_converge_and_roll_back() {
    let examples = [
        (
            factory(""),
            include_str!("../../examples/desired-state/home-router.yaml"),
        ),
        (
            blank(""),
            include_str!("../../examples/desired-state/vlan-switch.yaml"),
        ),
        (
            blank(""),
            include_str!("../../examples/desired-state/bgp-edge.yaml"),
        ),
    ];
    for (options, state) in examples {
        let rig = Rig::new(options).await;
        let before = rig.lab.dump();
        let report = rig.apply(state).await;
        assert_eq!(
            report
                .all_warnings()
                .map(|warning| &warning.message)
                .collect::<Vec<_>>(),
            Vec::<&String>::new()
        );
        let undone = rig.rollback(&report.journal_id.unwrap()).await;
        assert!(undone.is_success(), "{}", super::rig::lines(&undone));
        assert_eq!(rig.lab.dump(), before);
    }
}

#[tokio::test]
async fn every_mistake_is_reported_in_one_run() {
    let state = "
/ip/adress: [{address: 192.0.2.1/24}]
/ip/pool:
  prune: false
  rows:
    - {name: a, ranges: 192.0.2.5-192.0.2.9}
    - {name: a, ranges: 192.0.2.15-192.0.2.19}
/ip/firewall/filter:
  prune: false
  ignore: [{coment: x}]
  rows:
    - {chain: forward, action: acept, dstAddress: 192.0.2.1}
    - {chain: forward, in-interface-list: WNA}
    - {chain: forward, dst-port: 80}
/interface/vlan: [{name: v, interface: bridge, vlan-id: 5000, running: yes}, {name: w, interface: bridge, vlanid: 5}]
/queue/simple: [{name: q, target: 192.0.2.1, max-limit: '2,5M'}, {name: '', target: 192.0.2.2}]";
    assert_snapshot!(Rig::new(factory("")).await.preview(state).await, @"
    would_fail
    Create /interface/vlan `v`
    Create /interface/vlan `w`
    Create /queue/simple `q`
    Create /queue/simple `target=192.0.2.2/32`
    Create /ip/firewall/filter `forward: acept`
    Create /ip/firewall/filter `forward: accept in-interface-list=WNA`
    Create /ip/firewall/filter `forward: accept dst-port=80`
    DUPLICATE_ROW: this row is declared twice, first at state.yaml:6:8 | Remove one of them, or join the two.
    UNKNOWN_MENU: there is no configurable menu /ip/adress | Did you mean `/ip/address`?
    UNKNOWN_FIELD: /ip/firewall/filter has no writable field `coment` | Did you mean `comment`?
    INVALID_VALUE: `vlan-id` in /interface/vlan does not take `5000` | It must be from 1 to 4094.
    UNKNOWN_FIELD: /interface/vlan has no writable field `running` on RouterOS 7.24 | It is read-only. Remove it.
    UNKNOWN_FIELD: /interface/vlan has no writable field `vlanid` on RouterOS 7.24 | Did you mean `vlan-id`?
    INVALID_VALUE: `max-limit` in /queue/simple does not take `2,5M` | It takes a rate such as 25M.
    INVALID_VALUE: `name` in /queue/simple does not take an empty value | Give the row a name, or no later plan could find it.
    INVALID_VALUE: `action` in /ip/firewall/filter does not take `acept` | Did you mean `accept`?
    UNKNOWN_FIELD: /ip/firewall/filter has no writable field `dstAddress` on RouterOS 7.24 | Did you mean `dst-address`?
    MISSING_REFERENCE: /ip/firewall/filter `forward: accept in-interface-list=WNA` names `WNA` in `in-interface-list`, which is neither declared nor on the router | Did you mean `WAN`?
    INVALID_VALUE: RouterOS would refuse /ip/firewall/filter `forward: accept dst-port=80`: ports can be specified if proto is tcp,udp,udp-lite,dccp,sctp | Set `protocol` to one of: tcp, udp, udp-lite, dccp, sctp.
    ");
}

#[tokio::test]
async fn undeclared_rows_and_mass_removal_need_a_decision() {
    let entries = |count| {
        (1..=count)
            .map(|n| format!("{{list: l, address: 198.18.0.{n}}}"))
            .collect::<Vec<_>>()
            .join(", ")
    };
    let rig = Rig::new(blank(&format!(
        "/ip/firewall/address-list: [{}, {{list: other, address: 198.18.1.1}}]",
        entries(10)
    )))
    .await;
    let problem = async |options: &str, count| {
        let planned = rig
            .plan(&format!(
                "/ip/firewall/address-list: {{{options} scope: {{list: l}}, rows: [{}]}}",
                entries(count)
            ))
            .await;
        planned
            .plan
            .errors()
            .map(|error| error.code.to_string())
            .collect::<String>()
    };
    assert_eq!(problem("", 10).await, "");
    assert_eq!(problem("", 9).await, "UNDECLARED_ROWS");
    assert_eq!(problem("prune: false,", 0).await, "");
    assert_eq!(problem("prune: true,", 7).await, "");
    assert_eq!(problem("prune: true,", 6).await, "MASS_REMOVAL");
    assert_eq!(problem("prune: true, max-remove: 50%,", 6).await, "");
    assert_eq!(
        problem("prune: true, max-remove: 1,", 8).await,
        "MASS_REMOVAL"
    );
    assert_eq!(problem("prune: true, max-remove: 100%,", 0).await, "");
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
async fn anchors_place_rules_among_unmanaged_ones() {
    let rig = Rig::new(blank("/ip/firewall/filter: [{chain: forward, protocol: icmp, comment: first}, {chain: forward, action: drop, comment: last}]")).await;
    let rule = |port, anchor: &str| {
        format!(
            "  - {{chain: forward, protocol: tcp, dst-port: {port}, comment: p{port}{anchor}}}\n"
        )
    };
    let state =
        |rules: &[String]| format!("prune: false\n/ip/firewall/filter:\n{}", rules.concat());
    assert_snapshot!(rig.preview(&state(&[rule(1, "")])).await, @r#"
    changes
    Create /ip/firewall/filter `forward: p1`
    warning BEHIND_CATCH_ALL: /ip/firewall/filter `forward: p1` would sit behind `forward: last`, which takes its packets first | To put it in front, add `$before: {comment: "last"}`.
    "#);
    rig.apply(&state(&[
        rule(1, ""),
        rule(2, ", $before: {action: drop}"),
        rule(3, ", $after: {comment: first}"),
    ]))
    .await;
    assert_eq!(
        rig.column("/ip/firewall/filter", "comment"),
        ["first", "p3", "p1", "p2", "last"]
    );
    rig.apply(&state(&[
        rule(2, ""),
        rule(1, ""),
        rule(4, ", $before: {comment: p2}"),
        rule(3, ", $before: {comment: first}"),
    ]))
    .await;
    assert_eq!(
        rig.column("/ip/firewall/filter", "comment"),
        ["p3", "first", "p4", "p2", "p1", "last"]
    );
    assert_snapshot!(rig.preview(&state(&[rule(5, ", $before: {comment: 'p*'}"), rule(6, ", $after: {comment: none}")])).await, @r#"
    would_fail
    Create /ip/firewall/filter `forward: p5`
    Create /ip/firewall/filter `forward: p6`
    AMBIGUOUS_MATCH: `$before` fits 5 rows in /ip/firewall/filter: `forward: p6`, `forward: p3`, `forward: p4`, `forward: p2`, `forward: p1` | Name more fields, so that only one row fits.
    ROW_NOT_FOUND: `$after` matches no other row of this chain in /ip/firewall/filter | It must match exactly one row that is declared, or that stays on the router.
    warning BEHIND_CATCH_ALL: /ip/firewall/filter `forward: p5` would sit behind `forward: last`, which takes its packets first | To put it in front, add `$before: {comment: "last"}`.
    warning BEHIND_CATCH_ALL: /ip/firewall/filter `forward: p6` would sit behind `forward: last`, which takes its packets first | To put it in front, add `$before: {comment: "last"}`.
    "#);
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
async fn the_router_has_the_last_word_on_menus_and_fields() {
    let extra = |menu: &str, fields: &[&str]| Extra {
        menu: menu.into(),
        kind: Kind::List,
        fields: fields.iter().map(|name| name.to_string()).collect(),
    };
    let extras = vec![
        extra("/ip/pool", &["colour"]),
        extra("/ip/teleport", &["name", "target"]),
    ];
    let rig = Rig::new(lab::Options {
        extras,
        ..blank("/ip/teleport: [{name: theirs, target: moon}]")
    })
    .await;
    let state = |target| {
        format!(
            "prune: true\n/ip/pool: [{{name: p, ranges: 192.0.2.1-192.0.2.9, colour: {target}}}]\n/ip/teleport: [{{name: ours, target: {target}}}]"
        )
    };
    rig.apply(&state("mars")).await;
    let second = rig.apply(&state("venus")).await;
    assert_eq!(rig.column("/ip/teleport", "target"), ["moon", "venus"]);
    assert!(rig.rollback(&second.journal_id.unwrap()).await.is_success());
    assert_eq!(
        (
            rig.column("/ip/teleport", "target")[1].as_str(),
            rig.column("/ip/pool", "colour")[0].as_str()
        ),
        ("mars", "mars")
    );
}

#[tokio::test]
async fn a_plan_reads_each_menu_once() {
    let rig = Rig::new(blank("")).await;
    rig.plan(include_str!("../../examples/desired-state/bgp-edge.yaml"))
        .await;
    let mut menus: Vec<_> = rig
        .lab
        .requests()
        .into_iter()
        .filter(|command| command.verb == "print")
        .map(|command| command.menu)
        .collect();
    menus.sort();
    assert_eq!(menus.windows(2).find(|pair| pair[0] == pair[1]), None);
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
async fn our_own_rows_are_never_pruned_but_a_user_may_share_their_prefix() {
    let rig = Rig::new(blank(
        "/system/script: [{name: mikromcp-x, source: ':put 1'}]",
    ))
    .await;
    assert_eq!(
        rig.preview("prune: true\n/system/script: []").await,
        "no_change"
    );
    assert!(
        rig.preview("/system/script: [{name: mikromcp-x, source: ':put 1'}]")
            .await
            .contains("INVALID_VALUE")
    );
    rig.apply("prune: false\n/user: [{name: mikromcp-ci, group: read, password: a-password}]")
        .await;
}
