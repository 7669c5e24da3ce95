//! Applies that are refused, stalled or killed midway: the report is true, and the finished steps are undone.

use std::time::Duration;

use insta::assert_snapshot;
use mikromcp::engine::OnFailure;
use mikromcp::error::{Code, WarningCode};
use mikromcp::lab::{Effect, Fault};
use mikromcp::report::{State, Status};

use super::rig::{Rig, blank, factory, lines, meaning, refusal};
use super::states::POOLS;

#[tokio::test]
async fn the_router_refuses_a_step_midway() {
    let state = "/system/identity: {name: new}\n/ip/pool: [{name: lan, ranges: 192.0.2.100-192.0.2.199}]\n/ip/dhcp-server: [{name: lan, interface: ether2, address-pool: lan}]";
    let rig = Rig::new(blank("/system/identity: {name: old}")).await;
    let before = rig.lab.dump();
    rig.lab.inject(
        Fault::new(Effect::Refuse("failure: not today".into()))
            .menu("/ip/dhcp-server")
            .writes(),
    );
    assert_snapshot!(lines(&rig.try_apply(state).await), @r"
    rolled_back
    Update /system/identity name: old -> new; [Undone]
    Create /ip/pool `lan` [Undone]
    Create /ip/dhcp-server `lan` [Failed]
    HTTP_400: /ip/dhcp-server `lan`: router `edge` answered: failure: not today | Change the request to what the router accepts.
    warning SUSPICIOUS_ADDRESS: /ip/pool `lan` lies outside the subnet of its server `lan` on ether2 | Correct it, or the address of that interface. Clients that get it cannot reach their gateway.
    ");
    assert_eq!(rig.lab.dump(), before);
    rig.assert_tidy();
    rig.apply(state).await;
}

#[tokio::test]
async fn running_again_after_an_interruption() {
    let nat = "/ip/firewall/nat: [{chain: srcnat, action: masquerade, out-interface: ether1}]";
    let rig = Rig::new(blank(&format!(
        "/ip/address: [{{address: 192.0.2.1/24, interface: ether2}}]\n{nat}"
    )))
    .await;
    rig.lab
        .inject(Fault::new(Effect::DropAfter).menu("/ip/address").writes());
    let report = rig.apply(&format!("/ip/address: [{{address: 192.0.2.1/24, interface: ether2}}, {{address: 198.51.100.1/24, interface: ether3}}]\n{nat}")).await;
    assert_eq!(
        (
            report.plan.steps.len(),
            rig.writes("/ip/address").len(),
            rig.writes("/ip/firewall/nat").len()
        ),
        (1, 1, 0)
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
            .after_write()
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
async fn keep_leaves_finished_steps_and_cancelling_undoes_them() {
    let mut rig = Rig::new(blank("")).await;
    rig.applying.on_failure = OnFailure::Keep;
    rig.lab.inject(
        Fault::new(Effect::Refuse("failure: no".into()))
            .menu("/ip/dhcp-server")
            .writes(),
    );
    let report = rig.try_apply(POOLS).await;
    assert_eq!(
        (report.status, rig.lab.rows("/ip/pool").len()),
        (Status::Failed, 1)
    );
    assert_eq!(
        rig.rollback(&report.journal_id.unwrap())
            .await
            .plan
            .steps
            .len(),
        1
    );

    rig.applying.on_failure = OnFailure::Rollback;
    let cancel = rig.applying.cancel.clone();
    rig.lab.inject(
        Fault::new(Effect::Pass)
            .menu("/ip/pool")
            .writes()
            .hook(move |_| cancel.cancel()),
    );
    assert_snapshot!(lines(&rig.try_apply(POOLS).await), @r"
    rolled_back
    Create /ip/pool `a` [Undone]
    Create /ip/dhcp-server `a` [Skipped]
    INTERRUPTED: the apply was interrupted | Apply again to finish it.
    warning SUSPICIOUS_ADDRESS: /ip/pool `a` lies outside the subnet of its server `a` on ether2 | Correct it, or the address of that interface. Clients that get it cannot reach their gateway.
    ");
    assert_eq!(rig.lab.rows("/ip/pool"), []);
}

#[tokio::test]
async fn a_write_that_does_not_read_back_is_undone() {
    let rig = std::sync::Arc::new(Rig::new(blank("")).await);
    let meddler = std::sync::Arc::clone(&rig);
    let meddle = move |_: &_| drop(meddler.lab.edit("/system/identity/set name=CHR"));
    rig.lab.inject(
        Fault::new(Effect::Pass)
            .menu("/ip/dhcp-server")
            .writes()
            .hook(meddle),
    );
    let report = rig
        .try_apply(&format!("/system/identity: {{name: new}}\n{POOLS}"))
        .await;
    assert_eq!(
        (report.status, report.failure().unwrap().code.clone()),
        (Status::RolledBack, Code::VerifyFailed)
    );
}

#[tokio::test]
async fn without_a_journal_nothing_is_written() {
    let mut rig = Rig::new(blank("")).await;
    let file = rig.home.path().join("state.yaml");
    rig.restart(&[("MIKROMCP_DATA_DIR", file.to_str().unwrap())]);
    assert_eq!(
        rig.try_apply(POOLS).await.failure().unwrap().code,
        Code::JournalWriteFailed
    );
    assert_eq!(rig.lab.counters().writes, 0);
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
