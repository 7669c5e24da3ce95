//! Applies that meet another apply, or a router that has changed since the plan.

use std::time::Duration;

use mikromcp::error::Code;
use mikromcp::lab::{self, Latency};
use mikromcp::report::Status;

use super::rig::{Rig, blank};
use super::states::POOLS;

#[tokio::test]
async fn two_applies_at_once_never_interleave() {
    let rig = Rig::new(lab::Options {
        latency: Latency {
            round_trip: Duration::from_millis(10),
            ..Latency::default()
        },
        ..blank("")
    })
    .await;
    let other = super::rig::engine(&rig.lab, &rig.home, rig.transport, &[]);
    let state = |table: &str| {
        format!(
            "/ip/firewall/{table}: [{}]",
            (1..=5)
                .map(|port| format!("{{chain: custom, protocol: udp, dst-port: {port}}}"))
                .collect::<Vec<_>>()
                .join(", ")
        )
    };
    let (nat, mangle, same) = (
        rig.plan(&state("nat")).await,
        rig.plan(&state("mangle")).await,
        rig.plan(&state("nat")).await,
    );
    let (first, second) = tokio::join!(
        rig.engine.apply(&nat, &rig.applying),
        other.apply(&mangle, &rig.applying)
    );
    assert_eq!(
        (first.status, second.status),
        (Status::Applied, Status::Applied)
    );
    let mut menus: Vec<_> = rig
        .lab
        .requests()
        .into_iter()
        .filter(|command| command.is_write() && !command.menu.ends_with("list"))
        .map(|command| command.menu)
        .collect();
    menus.dedup();
    assert_eq!(menus.len(), 2);
    assert_eq!(
        other.apply(&same, &rig.applying).await.status,
        Status::NoChange
    );
    assert_eq!(rig.lab.rows("/ip/firewall/nat").len(), 5);
}

#[tokio::test]
async fn a_plan_is_stale_only_if_its_steps_would_differ() {
    let rig = Rig::new(blank("/ip/pool: [{name: a, ranges: 192.0.2.1-192.0.2.5}]")).await;
    let planned = rig.plan(POOLS).await;
    rig.lab
        .edit("/ip/pool/set [find name=a] ranges=192.0.2.1-192.0.2.6")
        .unwrap();
    assert_eq!(
        rig.engine
            .apply(&planned, &rig.applying)
            .await
            .failure()
            .unwrap()
            .code,
        Code::PlanStale
    );
    assert!(rig.writes("/ip/pool").is_empty() && rig.engine.journals.history().is_empty());
    let planned = rig.plan(POOLS).await;
    rig.lab
        .edit("/ip/pool/add name=unrelated ranges=198.51.100.1")
        .unwrap();
    assert_eq!(
        rig.engine.apply(&planned, &rig.applying).await.status,
        Status::Applied
    );
}

#[tokio::test]
async fn after_waiting_for_the_lock_menus_without_steps_are_read_again_too() {
    const LISTS: &str = "/ip/firewall/address-list";
    let rig = Rig::new(blank("/queue/type: [{name: fair, kind: sfq}]")).await;
    let state = "prune: false
/queue/type: [{name: fair, kind: sfq}]
/ip/pool: [{name: a, ranges: 192.0.2.9}]";
    let planned = rig.plan(state).await;
    let lock =
        format!("{LISTS}/add list=mikromcp-lock address=192.0.2.1 comment=other timeout=30s");
    rig.lab.edit(&lock).unwrap();
    let other_apply = async {
        // The failed try, and the look of one who waits.
        while rig
            .lab
            .requests()
            .iter()
            .filter(|it| it.menu == LISTS)
            .count()
            < 6
        {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
        rig.lab.edit("/queue/type/remove [find name=fair]").unwrap();
        let unlock = format!("{LISTS}/remove [find list=mikromcp-lock]");
        rig.lab.edit(&unlock).unwrap();
    };
    let (report, ()) = tokio::join!(rig.engine.apply(&planned, &rig.applying), other_apply);
    assert_eq!(report.failure().unwrap().code, Code::PlanStale);
}
