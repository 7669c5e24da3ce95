//! Which rows and fields a state owns, and so may change or remove.

use insta::assert_snapshot;
use mikromcp::error::Code;
use mikromcp::lab::{self, Version};

use super::rig::{Rig, blank, codes, factory};

#[tokio::test]
async fn stock_rows_under_pruning() {
    let rig = Rig::new(blank("/queue/type: [{name: old-shaper, kind: sfq}]")).await;
    assert_snapshot!(rig.applied("prune: true\n/queue/type: [{name: shaper, kind: cake}]").await, @"
    applied
    Create /queue/type `shaper`
    Remove /queue/type `old-shaper`
    ");
}

#[tokio::test]
async fn a_hand_edit_to_an_undeclared_field() {
    let rule = "chain: forward, action: drop, src-address: 203.0.113.0/24, comment: block";
    let rig = Rig::new(blank(&format!(
        "/ip/firewall/filter: [{{{rule}, disabled: true, in-interface: ether5}}]"
    )))
    .await;
    assert!(
        rig.preview(&format!("prune: false\n/ip/firewall/filter: [{{{rule}}}]"))
            .await
            .contains("AMBIGUOUS_MATCH")
    );
    let named =
        format!("prune: false\n/ip/firewall/filter: [{{{rule}, $was: {{comment: block}}}}]");
    assert_snapshot!(rig.preview(&named).await, @"
    no_change
    warning UNDECLARED_FIELD: /ip/firewall/filter `forward: block` also has `disabled=yes` and `in-interface=ether5` on the router, which the file does not declare | Declare it, set it to `null`, or use `prune: true` to have it reset.
    ");
    assert_snapshot!(rig.applied(&format!("prune: true\n/ip/firewall/filter: [{{{rule}}}]")).await, @"
    applied
    Update /ip/firewall/filter `forward: block` disabled: yes -> no; in-interface: ether5 -> -;
    ");
}

#[tokio::test]
async fn never_send_what_was_not_declared() {
    let rig = Rig::new(lab::Options {
        version: Version::new(7, 22),
        ..blank("/routing/bgp/instance: [{name: main, as: 64496, not-yet-known: x}]")
    })
    .await;
    let row = "name: up1, instance: main, local.role: ebgp, remote.address: 198.51.100.1, remote.as: 64500";
    assert_snapshot!(rig.preview(&format!("/routing/bgp/connection: [{{{row}, add-path-out: all}}]")).await, @"
    would_fail
    Create /routing/bgp/connection `up1`
    UNKNOWN_FIELD: /routing/bgp/connection has no writable field `add-path-out` on RouterOS 7.22 | RouterOS 7.21 was the last to have it.
    ");
    rig.apply(&format!(
        "/routing/bgp/instance: [{{name: main}}]\n/routing/bgp/connection: [{{{row}}}]"
    ))
    .await;
    assert_eq!(rig.writes("/routing/bgp/connection")[0].arguments.len(), 5);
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
async fn our_own_rows_are_never_pruned_but_a_user_may_share_their_prefix() {
    let rig = Rig::new(blank(
        "/system/script: [{name: mikromcp-guard-1, source: ':put 1'}]",
    ))
    .await;
    assert_eq!(
        rig.preview("prune: true\n/system/script: []").await,
        "no_change"
    );
    assert!(
        rig.preview("/system/script: [{name: mikromcp-guard-1, source: ':put 1'}]")
            .await
            .contains("INVALID_VALUE")
    );
    rig.apply("prune: false\n/user: [{name: mikromcp-ci, group: read, password: a-password}]")
        .await;
}

#[tokio::test]
async fn mass_removal_counts_what_goes_whatever_comes() {
    let feed = |from: usize, to: usize| {
        format!(
            "/ip/dns/static: [{{$each: 'range({from}, {to})', name: 'h${{{{ item }}}}', address: 192.0.2.1}}]"
        )
    };
    let literal = "/ip/dns/static: []".to_owned();
    let filtered =
        "/ip/dns/static: [{$each: range(3), $if: item > 5, name: h, address: 192.0.2.1}]"
            .to_owned();
    let cases = [
        (20, feed(20, 40), true),
        (9, feed(0, 1), true),
        (13, feed(0, 9), true),
        (14, feed(0, 10), false),
        (5, feed(0, 2), false),
        (1, feed(0, 0), true),
        (1, filtered, true),
        (3, literal.clone(), false),
        (4, literal, true),
    ];
    for (rows, state, is_refused) in cases {
        let rig = Rig::new(blank("")).await;
        rig.apply(&feed(0, rows)).await;
        let refusals = codes(&rig, &format!("prune: true\n{state}")).await;
        assert_eq!(
            refusals,
            if is_refused {
                vec!["MASS_REMOVAL"]
            } else {
                vec![]
            },
            "{rows} rows, {state}"
        );
    }
}

#[tokio::test]
async fn no_entry_can_be_declared_dynamic() {
    let rig = Rig::new(blank(
        "/ip/firewall/address-list: [{list: a, address: 192.0.2.1}]",
    ))
    .await;
    for (address, field) in [
        ("192.0.2.1", "timeout: 1h"),
        ("192.0.2.2", "timeout: 1h"),
        ("192.0.2.2", "dynamic: yes"),
    ] {
        let state = format!(
            "prune: false\n/ip/firewall/address-list: [{{list: a, address: {address}, {field}}}]"
        );
        assert!(
            rig.preview(&state)
                .await
                .contains("is dynamic and does not last"),
            "{state}"
        );
    }
}

#[tokio::test]
async fn absent_and_was_stay_within_their_scope() {
    let rig = Rig::new(factory("")).await;
    let block = |row: &str| {
        format!("/ip/firewall/filter: {{prune: false, scope: {{chain: input}}, rows: [{row}]}}")
    };
    assert_eq!(
        rig.preview(&block("{comment: '*fasttrack', $absent: true}"))
            .await,
        "no_change"
    );
    let narrowed = "{chain: input, action: drop, connection-state: invalid, protocol: udp, $was: {comment: '*invalid'}}";
    assert_eq!(
        rig.apply(&block(narrowed))
            .await
            .plan
            .summary()
            .steps
            .update,
        1
    );
    assert_eq!(
        rig.apply(&block("{comment: '*invalid', $absent: true}"))
            .await
            .plan
            .summary()
            .steps
            .remove,
        1
    );
    assert_eq!(
        rig.column("/ip/firewall/filter", "comment")
            .iter()
            .filter(|text| text.ends_with("invalid"))
            .count(),
        1
    );
}

#[tokio::test]
async fn replaced_rules_do_not_hide_a_mass_removal() {
    let rules = |chain: &str, count: usize| {
        let rules =
            (1..=count).map(|n| format!("{{chain: {chain}, action: accept, comment: r{n}}}"));
        format!(
            "/ip/firewall/filter: [{}]",
            rules.collect::<Vec<_>>().join(", ")
        )
    };
    let rig = Rig::new(blank(&rules("old", 10))).await;
    let plan = async |count| {
        rig.plan(&format!("prune: true\n{}", rules("new", count)))
            .await
            .report()
            .failure()
    };
    assert_eq!(
        plan(6).await.map(|error| error.code.clone()),
        Some(Code::MassRemoval)
    );
    assert!(plan(7).await.is_none());
}

#[tokio::test]
async fn a_field_that_pruning_leaves_is_shown() {
    let lease = "address: 192.0.2.5, mac-address: '00:00:5E:00:53:01'";
    let rig = Rig::new(blank(&format!(
        "/ip/dhcp-server/lease: [{{{lease}, block-access: yes, lease-time: 0s}}]"
    )))
    .await;
    assert_snapshot!(rig.preview(&format!("prune: true\n/ip/dhcp-server/lease: [{{{lease}}}]")).await, @"
    no_change
    warning UNMANAGED_FIELD: 1 field in /ip/dhcp-server/lease left unmanaged, since no default is known for certain: `block-access` of `00:00:5E:00:53:01` | Declare it to manage it.
    ");
}

#[tokio::test]
async fn no_row_can_be_renamed_to_one_of_ours() {
    let rig = Rig::new(blank("/system/script: [{name: a, source: ':put 1'}]")).await;
    let report = rig
        .plan("/system/script: [{name: mikromcp-guard-1, $was: {name: a}}]")
        .await
        .report();
    assert!(
        report
            .failure()
            .unwrap()
            .message
            .contains("kept for the lock and the guard")
    );
}

#[tokio::test]
async fn an_absent_takes_exact_copies_and_passes_over_what_an_earlier_one_takes() {
    let rule = "chain: c, action: drop, protocol: gre";
    let seed = format!("/ip/firewall/raw: [{{{rule}}}, {{{rule}, comment: old}}, {{{rule}}}]");
    let rig = Rig::new(blank(&seed)).await;
    let block = |rows: &str| format!("/ip/firewall/raw: {{prune: false, rows: [{rows}]}}");
    let broad = format!("{{{rule}, $absent: true}}");
    assert!(
        rig.preview(&block(&broad))
            .await
            .contains("AMBIGUOUS_MATCH")
    );
    rig.apply(&block(&format!("{{comment: old, $absent: true}}, {broad}")))
        .await;
    assert_eq!(rig.column("/ip/firewall/raw", "chain").len(), 0);
}
