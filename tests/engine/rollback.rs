//! Taking back a recorded apply from its journal.

use insta::assert_snapshot;
use mikromcp::engine::GuardMode;
use mikromcp::error::Code;
use mikromcp::lab::{Effect, Fault};
use mikromcp::report::Status;

use super::rig::{ROUTER, Rig, at_write, blank, factory, kill_at, lines, meaning};
use super::states::POOLS;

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
async fn a_name_that_is_handed_on_is_handed_back() {
    let seed = "/interface/vlan: [{name: guest, interface: ether2, vlan-id: 20}]
/ip/address: [{address: 192.0.2.1/24, interface: guest}]
/ip/dhcp-server: [{name: guest, interface: guest}]";
    let state = "prune: true
/interface/vlan: [{name: v20, $was: {name: guest}, interface: ether2, vlan-id: 20}]
/interface/bridge: [{name: guest}]
/interface/bridge/port: [{interface: v20, bridge: guest}]
/ip/address: [{address: 192.0.2.1/24, interface: guest}]
/ip/dhcp-server: [{name: guest, interface: guest}]";
    let rig = Rig::new(blank(seed)).await;
    let before = meaning(&rig);
    for menu in ["/interface/bridge/port", "/ip/dhcp-server", "/ip/address"] {
        for verb in ["add", "set", "remove"] {
            rig.lab.clear_faults();
            rig.lab.inject(
                Fault::new(Effect::Refuse("failure: no".into()))
                    .menu(menu)
                    .verb(verb),
            );
            let mut report = rig.try_apply(state).await;
            if report.status == Status::Applied {
                rig.lab.clear_faults();
                report = rig.rollback(&report.journal_id.unwrap()).await;
            }
            assert!(
                matches!(report.status, Status::Applied | Status::RolledBack),
                "{menu} {verb} {}",
                lines(&report)
            );
            assert_eq!(meaning(&rig), before, "{menu} {verb}");
        }
    }
}

#[tokio::test]
async fn a_record_that_changed_its_type_comes_back_whole() {
    let state = "prune: false\n/ip/dns/static: [{name: router.lan, type: CNAME, cname: gw.lan, $was: {name: router.lan}}]";
    Rig::new(factory(""))
        .await
        .there_and_back(state, "/ip/dns/static", "address")
        .await;
}

#[tokio::test]
async fn rollback_spares_later_edits_and_can_be_rolled_back() {
    let rig = Rig::new(blank("")).await;
    let id = rig.apply(POOLS).await.journal_id.unwrap();
    rig.lab
        .edit("/ip/pool/add name=later ranges=198.51.100.1; /ip/dhcp-server/set [find name=a] interface=ether3")
        .unwrap();
    assert_snapshot!(lines(&rig.rollback(&id).await), @"
    would_fail
    Remove /ip/dhcp-server `a` [Skipped]
    Remove /ip/pool `a` [Skipped]
    ROLLBACK_CONFLICT: /ip/dhcp-server `a` has been changed since, in `interface` | Take back that later change first, or make the change that you want as desired state.
    ROW_IN_USE: /ip/pool `a` is still named by `address-pool` of `a` in /ip/dhcp-server | The router has changed since the apply. Take back that later change first.
    ");
    rig.lab
        .edit("/ip/dhcp-server/set [find name=a] interface=ether2")
        .unwrap();
    let undo = rig.rollback(&id).await.journal_id.unwrap();
    assert_eq!(rig.column("/ip/pool", "name"), ["later"]);
    assert_eq!(rig.rollback(&id).await.status, Status::NoChange);
    rig.rollback(&undo).await;
    assert_eq!(rig.preview(POOLS).await, "no_change");
    assert_eq!(rig.engine.journals.history()[0].header.undoes, Some(undo));
}

#[tokio::test]
async fn rollback_restores_secrets_only_with_the_key_and_relinks() {
    let mut rig = Rig::new(blank(
        "/interface/wireguard: [{name: wg, private-key: b2xk}]\n/user: [{name: guest, group: read, password: x}]",
    ))
    .await;
    let old_id = rig.column("/interface/wireguard", ".id").remove(0);
    let id = rig
        .apply("prune: false\n/interface/wireguard: [{name: wg, $absent: true}]\n/user: [{name: guest, $absent: true}]")
        .await
        .journal_id
        .unwrap();
    rig.lab
        .seed(&format!(
            "/ip/address: [{{address: 192.0.2.1/24, interface: '{old_id}'}}]"
        ))
        .unwrap();
    rig.restart(&[("MIKROMCP_JOURNAL_KEY", "another")]);
    assert_eq!(
        rig.rollback(&id).await.failure().unwrap().code,
        Code::RollbackConflict
    );
    rig.restart(&[]);
    assert_snapshot!(lines(&rig.rollback(&id).await).replace(&old_id, "*ID"), @"
    applied
    Create /interface/wireguard `wg`
    Update /ip/address `192.0.2.1/24 on *ID` interface: *ID -> wg; (relinks `192.0.2.1/24 on *ID`)
    warning IRREVERSIBLE: /user `guest` is not restored: the router never showed what it held | Put it back by hand.
    ");
    assert_eq!(rig.column("/interface/wireguard", "private-key"), ["b2xk"]);
    assert!(
        rig.column("/ip/address", "interface")
            .contains(&"wg".into())
    );
}

#[tokio::test]
async fn a_killed_apply_with_a_torn_journal_is_rolled_back() {
    let mut rig = Rig::new(blank("")).await;
    kill_at(
        &rig,
        Fault::new(Effect::Pass).menu("/ip/pool").writes(),
        rig.try_apply(POOLS),
    )
    .await;
    assert_eq!(rig.lab.rows("/ip/pool").len(), 1);
    let id = rig.engine.journals.history().remove(0).header.journal_id;
    let path = rig
        .engine
        .environment
        .data_dir()
        .join(format!("journal/{id}.ndjson"));
    std::fs::write(
        &path,
        std::fs::read_to_string(&path).unwrap() + "{\"step\":{\"st",
    )
    .unwrap();
    #[cfg(unix)]
    assert_eq!(
        std::os::unix::fs::PermissionsExt::mode(&path.metadata().unwrap().permissions()) & 0o777,
        0o600
    );
    rig.restart(&[]);
    assert_eq!(rig.rollback(&id).await.status, Status::Applied);
    assert_eq!(rig.lab.rows("/ip/pool"), []);
}

/// Every later release must still open this.
#[tokio::test]
async fn a_journal_of_format_1_is_rolled_back() {
    let rig = Rig::new(blank(
        "/ip/pool: [{name: new, ranges: 192.0.2.1-192.0.2.9}]",
    ))
    .await;
    let path = std::path::Path::new(concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/tests/fixtures/journal-1.ndjson"
    ));
    let engine = super::rig::engine(
        &rig.lab,
        &rig.home,
        rig.transport,
        &[("MIKROMCP_JOURNAL_KEY", "fixture")],
    );
    let planned = engine
        .plan_rollback(
            ROUTER,
            engine.journals.read(path, None).unwrap(),
            &rig.planning,
        )
        .await
        .unwrap();
    assert_eq!(
        engine.apply(&planned, &rig.applying).await.status,
        Status::Applied
    );
    assert_eq!(
        (
            rig.lab.rows("/ip/pool").len(),
            rig.column("/ppp/secret", "password")
        ),
        (0, vec!["sealed".to_owned()])
    );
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
