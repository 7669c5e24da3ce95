//! What a killed, stalled or refused apply leaves behind, and whether it is told truly and taken back whole.

use std::time::Duration;

use mikromcp::apply::Status;
use mikromcp::error::{Code, WarningCode};
use mikromcp::lab::{self, DeviceMode, Effect, Fault, Service};
use mikromcp::plan::GuardMode;

use super::properties::meaning;
use super::rig::{Rig, blank, factory, lines};
use super::sweep::kill_at;

fn at_write(menu: &str, nth: u64) -> Fault {
    Fault::new(Effect::Pass).menu(menu).writes().nth(nth)
}

fn refusal(menu: &str) -> Fault {
    Fault::new(Effect::Refuse("failure: no".into()))
        .menu(menu)
        .writes()
}

#[tokio::test]
async fn the_guard_restores_a_row_that_it_cannot_tell_from_its_successor() {
    let listed = "/ip/firewall/address-list: [{list: mgmt, address: 192.168.88.254}]
/ip/firewall/raw: [{chain: prerouting, action: drop, src-address-list: '!mgmt'}]";
    let cases = [
        (
            listed,
            "/ip/firewall/address-list",
            "{scope: {list: mgmt}, rows: [{list: mgmt, address: {env: A}}]}",
        ),
        (
            "/ip/firewall/raw: [{chain: prerouting, action: accept, fragment: no}]",
            "/ip/firewall/raw",
            "[{chain: prerouting, action: accept}]",
        ),
    ];
    for (seed, menu, rows) in cases {
        let mut rig = Rig::new(factory(seed)).await;
        rig.restart(&[("A", "203.0.113.7")]);
        rig.planning.allow_lockout = true;
        let (before, state) = (meaning(&rig), format!("prune: true\n{menu}: {rows}"));
        let planned = rig.plan(&state).await;
        let shown = serde_json::to_string(
            &planned
                .report()
                .plan
                .steps
                .iter()
                .map(|it| (&it.view.label, &it.view.diff))
                .collect::<Vec<_>>(),
        );
        assert!(!shown.unwrap().contains("192.168.88.254"));
        kill_at(
            &rig,
            at_write(menu, 1).verb("set"),
            rig.engine.apply(&planned, &rig.applying),
        )
        .await;
        assert_ne!(meaning(&rig), before);
        rig.lab.advance(rig.applying.guard_timeout);
        assert!(rig.lab.is_reachable(Service::Www));
        assert_eq!(meaning(&rig), before);
    }
}

#[tokio::test]
async fn the_guard_takes_back_a_change_of_type() {
    let mut rig = Rig::new(factory("")).await;
    rig.planning.guard = GuardMode::Always;
    let state = "prune: false\n/ip/dns/static: [{name: router.lan, type: CNAME, cname: gw.lan, $was: {name: router.lan}}]";
    kill_at(&rig, at_write("/ip/dns/static", 1), rig.try_apply(state)).await;
    rig.lab.advance(rig.applying.guard_timeout);
    assert_eq!(
        [
            rig.column("/ip/dns/static", "type"),
            rig.column("/ip/dns/static", "address")
        ],
        [["A"], ["192.168.88.1"]]
    );
}

#[tokio::test]
async fn a_row_that_was_left_parked_is_put_back_before_the_next_apply() {
    let vlans = |a: u8, b: u8| {
        format!(
            "/interface/vlan: [{{name: a, interface: ether2, vlan-id: {a}}}, {{name: b, interface: ether2, vlan-id: {b}}}]"
        )
    };
    let rig = Rig::new(blank(&vlans(10, 20))).await;
    kill_at(
        &rig,
        at_write("/interface/vlan", 1),
        rig.try_apply(&vlans(20, 10)),
    )
    .await;
    assert_eq!(rig.column("/interface/vlan", "disabled"), ["true", "false"]);
    assert_eq!(
        rig.try_apply(&vlans(20, 10)).await.error.unwrap().code,
        Code::PlanStale
    );
    rig.apply(&vlans(20, 10)).await;
    assert_eq!(
        rig.column("/interface/vlan", "disabled"),
        ["false", "false"]
    );
}

#[tokio::test]
async fn no_guard_outlives_an_apply_that_finds_nothing_to_do() {
    for device_mode in [DeviceMode::Advanced, DeviceMode::Home] {
        let mut rig = Rig::new(lab::Options {
            device_mode,
            ..blank("")
        })
        .await;
        rig.planning.guard = GuardMode::Always;
        let state = "/ip/dns: {servers: 192.0.2.53}";
        kill_at(&rig, at_write("/ip/dns", 1), rig.try_apply(state)).await;
        if !rig.try_apply(state).await.is_success() {
            rig.apply(state).await;
        }
        rig.assert_tidy();
        rig.lab.advance(2 * rig.applying.guard_timeout);
        assert_eq!(rig.column("/ip/dns", "servers"), ["192.0.2.53"]);
    }
}

#[tokio::test]
async fn a_disabled_twin_does_not_pass_for_the_removed_row() {
    let address = "address: 192.0.2.1/24, interface: ether2";
    let rig = Rig::new(blank(&format!(
        "/ip/address: [{{{address}}}, {{{address}, disabled: yes}}]"
    )))
    .await;
    let before = meaning(&rig);
    let state = format!("prune: false\n/ip/address: [{{{address}, disabled: no, $absent: true}}]");
    rig.there_and_back(&state, "/ip/pool", "name").await;
    assert_eq!(meaning(&rig), before);
}

#[tokio::test]
async fn a_secret_that_was_not_written_is_not_reported_as_written() {
    for (old, new) in [("''", "declared"), ("former", "''")] {
        for fault in [
            refusal("/ppp/secret"),
            Fault::new(Effect::DropBefore).menu("/ppp/secret").writes(),
        ] {
            let rig = Rig::new(blank(&format!(
                "/ppp/secret: [{{name: bob, password: {old}}}]"
            )))
            .await;
            rig.lab.inject(fault);
            let report = rig
                .try_apply(&format!("/ppp/secret: [{{name: bob, password: {new}}}]"))
                .await;
            assert!(
                !report.is_success() && report.error.is_some(),
                "{}",
                lines(&report)
            );
        }
    }
}

#[tokio::test]
async fn a_write_that_lands_late_can_be_rolled_back() {
    let mut rig = Rig::new(blank("")).await;
    rig.set_timeout(Duration::from_millis(500));
    rig.lab
        .inject(Fault::new(Effect::Stall).menu("/ip/pool").writes());
    let report = rig
        .try_apply("/ip/pool: [{name: late, ranges: 192.0.2.1}]")
        .await;
    assert!(
        report
            .warnings
            .iter()
            .any(|warning| warning.is(WarningCode::MayStillLand)),
        "{}",
        lines(&report)
    );
    rig.set_timeout(Duration::from_secs(20));
    rig.lab
        .edit("/ip/pool/add name=late ranges=192.0.2.1")
        .unwrap();
    assert_eq!(
        rig.rollback(&report.journal_id.unwrap()).await.status,
        Status::Applied
    );
    assert_eq!(rig.lab.rows("/ip/pool"), []);
}

#[tokio::test]
async fn a_removed_row_that_has_come_back_changed_is_a_conflict() {
    let rig = Rig::new(blank("/ip/pool: [{name: p, ranges: 192.0.2.1}]")).await;
    let removed = rig
        .apply("/ip/pool: [{name: p, $absent: true}]")
        .await
        .journal_id
        .unwrap();
    rig.apply("/ip/pool: [{name: p, ranges: 192.0.2.2}]").await;
    assert_eq!(
        rig.rollback(&removed).await.failure().unwrap().code,
        Code::RollbackConflict
    );
    rig.apply("/ip/pool: [{name: p, ranges: 192.0.2.1}]").await;
    assert_eq!(rig.rollback(&removed).await.status, Status::NoChange);
}

#[tokio::test]
async fn links_that_the_guard_leaves_dead_are_mended() {
    let seed = "/interface/pppoe-client: [{name: wan, interface: ether1, user: u, password: p, disabled: no}]
/interface/list/member: [{list: WAN, interface: wan}]
/ip/firewall/filter: [{chain: forward, action: drop, in-interface: wan}]";
    let state = "prune: false
/interface/pppoe-client: [{name: wan, $absent: true}]
/interface/vlan: [{name: wan, interface: ether1, vlan-id: 35}]
/interface/list/member: [{list: WAN, interface: wan}, {list: LAN, interface: bridge, $absent: true}]
/ip/firewall/filter: [{chain: forward, action: drop, in-interface: wan}]";
    let mut rig = Rig::new(factory(seed)).await;
    rig.planning.allow_lockout = true;
    let before = meaning(&rig);
    kill_at(
        &rig,
        at_write("/interface/list/member", 1).verb("remove"),
        rig.try_apply(state),
    )
    .await;
    rig.lab.advance(rig.applying.guard_timeout);
    assert_eq!(meaning(&rig), before);

    // As if the guard had got no further than removing the new interface.
    kill_at(
        &rig,
        at_write("/ip/firewall/filter", 1),
        rig.try_apply(state),
    )
    .await;
    rig.lab
        .edit("/system/scheduler/remove [find]; /interface/vlan/remove [find]")
        .unwrap();
    let undone = rig
        .rollback(&rig.engine.journals.history()[0].header.journal_id)
        .await;
    assert_eq!(meaning(&rig), before, "{}", lines(&undone));
}

#[tokio::test]
async fn a_failure_beside_a_rename_is_undone_whole() {
    let route = "dst-address: 198.51.100.0/24, gateway: 192.0.2.1, routing-table: ta";
    let seed = format!(
        "/routing/table: [{{name: ta, fib: yes}}]\n/ip/route: [{{{route}, distance: 2}}, {{{route}, distance: 3}}]"
    );
    let cases = [
        (
            refusal("/ip/route").nth(2),
            "prune: true\n/routing/table: [{name: tb, fib: yes, $was: {name: ta}}]\n/ip/route: []",
        ),
        (
            refusal("/ip/pool"),
            "prune: false\n/ip/pool: [{name: new, $was: {name: default-dhcp}}]
/ip/dhcp-server: [{name: defconf, address-pool: static-only}]",
        ),
    ];
    for (fault, state) in cases {
        let mut rig = Rig::new(factory(&seed)).await;
        rig.planning.allow_mass_removal = true;
        let before = meaning(&rig);
        rig.lab.inject(fault);
        let report = rig.try_apply(state).await;
        assert_eq!(
            (report.status, meaning(&rig)),
            (Status::RolledBack, before),
            "{}",
            lines(&report)
        );
    }
}

#[tokio::test]
async fn a_rollback_after_the_guard_leaves_identical_rules_in_order() {
    let [log, accept] =
        ["log", "accept"].map(|action| format!("{{chain: forward, action: {action}}}"));
    let mut rig = Rig::new(blank(&format!(
        "/ip/firewall/filter: [{log}, {accept}, {log}]"
    )))
    .await;
    rig.planning.guard = GuardMode::Always;
    let state = format!("prune: true\n/ip/firewall/filter: [{accept}, {log}]");
    kill_at(
        &rig,
        at_write("/ip/firewall/filter", 1),
        rig.try_apply(&state),
    )
    .await;
    rig.lab.advance(rig.applying.guard_timeout);
    assert_eq!(
        rig.rollback(&rig.engine.journals.history()[0].header.journal_id)
            .await
            .status,
        Status::NoChange
    );
    assert_eq!(
        rig.column("/ip/firewall/filter", "action"),
        ["log", "accept", "log"]
    );
}

#[tokio::test]
async fn restored_rows_that_share_a_key_are_not_taken_for_each_other() {
    let route = "dst-address: 198.51.100.0/24, gateway: 192.0.2.1";
    let mut rig = Rig::new(blank(&format!(
        "/ip/route: [{{{route}, distance: 2}}, {{{route}, comment: main}}]"
    )))
    .await;
    rig.planning.allow_mass_removal = true;
    let before = meaning(&rig);
    let removed = rig
        .apply("prune: true\n/ip/route: []")
        .await
        .journal_id
        .unwrap();
    // In the order in which the guard would put them back.
    for rest in ["comment=main", "distance=2"] {
        rig.lab
            .edit(&format!(
                "/ip/route/add dst-address=198.51.100.0/24 gateway=192.0.2.1 {rest}"
            ))
            .unwrap();
    }
    assert_eq!(rig.rollback(&removed).await.status, Status::NoChange);
    assert_eq!(meaning(&rig), before);
}

#[tokio::test]
async fn the_guard_restores_a_tunnel_without_the_keepalive_that_it_lacked() {
    let mut rig = Rig::new(blank("")).await;
    rig.apply("/interface/gre: [{name: far, remote-address: 192.0.2.1, keepalive: null}]")
        .await;
    rig.planning.guard = GuardMode::Always;
    kill_at(
        &rig,
        at_write("/interface/gre", 1),
        rig.try_apply("/interface/gre: [{name: far, $absent: true}]"),
    )
    .await;
    assert_eq!(rig.lab.rows("/interface/gre"), []);
    rig.lab.advance(rig.applying.guard_timeout);
    assert_eq!(rig.column("/interface/gre", "keepalive"), [""]);
}
