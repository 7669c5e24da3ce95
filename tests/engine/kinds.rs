//! The pitfalls' kinds of fault in other menus, spellings and orders.

use std::time::Duration;

use insta::assert_snapshot;
use mikromcp::apply::{State, Status};
use mikromcp::error::Code;
use mikromcp::lab::{self, Effect, Fault, Lockout};
use mikromcp::plan::GuardMode;

use super::rig::{Rig, blank, factory, lines};

impl Rig {
    /// Applies, then checks that a rollback brings back the values of one field.
    pub async fn there_and_back(&self, state: &str, menu: &str, field: &str) -> String {
        let before = self.column(menu, field);
        let report = self.apply(state).await;
        let undone = self.rollback(report.journal_id.as_ref().unwrap()).await;
        assert!(undone.is_success(), "{}", lines(&undone));
        assert_eq!(self.column(menu, field), before);
        lines(&report)
    }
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
async fn a_secret_that_may_be_hidden_is_never_restored_as_empty() {
    let seed = "
/user/group: [{name: blind, policy: 'read,write,api,rest-api'}]
/user: [{name: blind, group: blind, password: lab}]
/ppp/secret: [{name: customer}]";
    let mut rig = Rig::new(blank(seed)).await;
    let state = "prune: false\n/ppp/secret: [{name: customer, $absent: true}]";
    assert!(!rig.plan(state).await.plan.steps[0].irreversible);
    rig.restart(&[("LAB_USER", "blind")]);
    let report = rig.apply(state).await;
    assert!(report.plan.steps[0].irreversible);
    rig.rollback(&report.journal_id.unwrap()).await;
    assert_eq!(rig.column("/ppp/secret", "name"), [""; 0]);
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
async fn a_removed_row_comes_back_with_values_that_may_not_be_this_releases_default() {
    let rig = Rig::new(blank(
        "/ip/ipsec/profile: [{name: site, dpd-maximum-failures: 4}]",
    ))
    .await;
    let state = "/ip/ipsec/profile: {prune: false, rows: [{name: site, $absent: true}]}";
    rig.there_and_back(state, "/ip/ipsec/profile", "name").await;
    let added = rig.writes("/ip/ipsec/profile").pop().unwrap();
    assert_eq!(added.arguments.str("dpd-maximum-failures"), "4");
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
async fn a_near_copy_of_a_row_without_a_key_is_pointed_out() {
    let rig = Rig::new(blank(
        "/routing/rule: [{action: lookup, table: main, src-address: 192.0.2.0/24}]",
    ))
    .await;
    let state = "prune: false\n/routing/rule: [{action: lookup, table: main, src-address: 198.51.100.0/24}]";
    assert!(rig.preview(state).await.contains("SIMILAR_ROW"));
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

#[tokio::test]
async fn the_guard_spares_an_old_rule_that_looks_like_one_not_yet_added() {
    let state = "
prune: true
/ip/firewall/filter:
  - {chain: forward, action: log, $was: {action: drop}}
  - {chain: forward, action: drop}";
    // The first three writes are the lock, the guard and its `:parse`.
    for stop in 3..=5 {
        let mut rig = Rig::new(blank(
            "/ip/firewall/filter: [{chain: forward, action: drop}]",
        ))
        .await;
        rig.planning.guard = GuardMode::Always;
        let planned = rig.plan(state).await;
        let fault = Fault::new(Effect::Pass).writes().nth(stop);
        super::sweep::kill_at(&rig, fault, rig.engine.apply(&planned, &rig.applying)).await;
        rig.lab.advance(rig.applying.guard_timeout);
        assert_eq!(
            rig.column("/ip/firewall/filter", "action"),
            ["drop"],
            "write {stop}"
        );
    }
}

#[tokio::test]
async fn a_silent_lockout_that_the_guard_ends_is_reported_as_one() {
    let mut rig = Rig::new(lab::Options {
        lockout: Lockout::Silent,
        ..factory("")
    })
    .await;
    (rig.planning.allow_lockout, rig.applying.guard_timeout) = (true, Duration::from_secs(4));
    let report = rig
        .try_apply("prune: false\n/interface/list/member: [{list: LAN, $absent: true}]")
        .await;
    assert!(
        lines(&report).starts_with("rolled_back") && lines(&report).contains("ACCESS_LOST"),
        "{}",
        lines(&report)
    );
}

#[tokio::test]
async fn a_refusal_that_no_read_can_settle_may_have_landed() {
    let pools: Vec<String> = (1..=9)
        .map(|n| format!("{{name: p{n}, ranges: 192.0.2.{n}}}"))
        .collect();
    let mut rig = Rig::new(blank(&format!("/ip/pool: [{}]", pools.join(", ")))).await;
    rig.planning.allow_mass_removal = true;
    // A list of ids is worked off up to the first that fails.
    rig.lab.inject(
        Fault::new(Effect::Refuse("failure: no".into()))
            .menu("/ip/pool")
            .verb("remove"),
    );
    rig.lab.inject(
        Fault::new(Effect::Refuse("failure: busy".into()))
            .menu("/ip/pool")
            .verb("print")
            .nth(3)
            .forever(),
    );
    let report = rig.try_apply("/ip/pool: {prune: true, rows: []}").await;
    assert_eq!(report.status, Status::Failed);
    assert!(report.error.unwrap().is_outcome_unknown());
    assert!(
        report
            .outcomes
            .iter()
            .all(|outcome| outcome.state == State::Unknown)
    );

    rig.lab.clear_faults();
    rig.lab.edit("/ip/pool/remove p1,p2").unwrap();
    assert_eq!(
        rig.rollback(&report.journal_id.unwrap()).await.status,
        Status::Applied
    );
    assert_eq!(rig.lab.rows("/ip/pool").len(), 9);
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
