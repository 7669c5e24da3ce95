//! Menus in which the order of the rows matters, such as the firewall.

use insta::assert_snapshot;

use super::rig::{Rig, blank, reached_at};
use super::states::ADMINS_ONLY;

#[tokio::test]
async fn a_new_rule_in_the_middle() {
    let rig = Rig::new(reached_at(ADMINS_ONLY, "192.0.2.1", "ether2", None)).await;
    let before = rig.column("/ip/firewall/filter", ".id");
    let state = ADMINS_ONLY.replace(
        "  - {chain: input, action: drop}",
        "  - {chain: input, action: accept, protocol: udp, dst-port: 51820}\n  - {chain: input, action: drop}",
    );
    assert_snapshot!(rig.applied(&state).await, @"
    applied
    Create /ip/firewall/filter `input: accept dst-port=51820 protocol=udp` (before `input: drop`)
    ");
    assert_eq!(rig.writes("/ip/firewall/filter").len(), 1);
    let mut after = rig.column("/ip/firewall/filter", ".id");
    after.remove(2);
    assert_eq!(after, before);
}

#[tokio::test]
async fn a_first_rule_below_a_dynamic_row() {
    let fasttrack =
        "{chain: forward, action: fasttrack-connection, connection-state: [established, related]}";
    let rig = Rig::new(blank(&format!(
        "/ip/firewall/filter: [{{chain: forward, action: passthrough, dynamic: true}}, {fasttrack}]"
    )))
    .await;
    rig.apply(&format!(
        "prune: true\n/ip/firewall/filter: [{{chain: forward, action: drop, src-address: 203.0.113.0/24}}, {fasttrack}]"
    ))
    .await;
    assert_eq!(
        rig.column("/ip/firewall/filter", "action"),
        ["passthrough", "drop", "fasttrack-connection"]
    );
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
    warning DEAD_RULE: /ip/firewall/filter `forward: p1` never matches: `forward: last` takes all its packets first | To put it in front, add `$before: {comment: "last"}`.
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
async fn queues_can_be_listed_in_any_order_around_their_new_parents() {
    let rows = [
        "name: a",
        "name: b, parent: a",
        "name: c, parent: b",
        "name: d, parent: a",
    ];
    let orders = (0..256).map(|n| [n & 3, n >> 2 & 3, n >> 4 & 3, n >> 6]);
    for order in orders.filter(|order| (0..4).all(|at| order.contains(&at))) {
        let rig = Rig::new(blank("")).await;
        let listed = order.map(|at| format!("{{{}, target: 192.0.2.0/24}}", rows[at]));
        rig.apply(&format!("/queue/simple: [{}]", listed.join(", ")))
            .await;
        assert_eq!(
            rig.column("/queue/simple", "name"),
            order.map(|at| ["a", "b", "c", "d"][at])
        );
    }
}

#[tokio::test]
async fn a_rule_that_changes_chain_lands_in_its_place_and_comes_back() {
    let seed = "/ip/firewall/filter: [{chain: old, comment: a}, {chain: old, comment: b}]";
    let state = "
prune: true
/ip/firewall/filter:
  - {chain: old, comment: b}
  - {chain: new, action: log, comment: a}
  - {chain: new, action: drop, comment: c}";
    let rig = Rig::new(blank(seed)).await;
    let report = rig.apply(state).await;
    assert_eq!(
        rig.column("/ip/firewall/filter", "comment"),
        ["b", "a", "c"]
    );
    rig.rollback(&report.journal_id.unwrap()).await;
    assert_eq!(rig.column("/ip/firewall/filter", "comment"), ["a", "b"]);
}

#[tokio::test]
async fn a_replaced_rule_keeps_the_matchers_that_no_file_declares() {
    let rule = "chain: forward, protocol: tcp, comment: app";
    let rig = Rig::new(blank(&format!(
        "/ip/firewall/filter: [{{{rule}, tcp-flags: ack, src-address: 192.0.2.1}}]"
    )))
    .await;
    rig.apply(&format!(
        "prune: false\n/ip/firewall/filter: [{{{rule}, tcp-flags: syn, $was: {{comment: app}}}}]"
    ))
    .await;
    assert_eq!(
        rig.column("/ip/firewall/filter", "src-address"),
        ["192.0.2.1"]
    );
}
