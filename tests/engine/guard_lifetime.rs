//! How the guard is armed, renewed and removed, and what becomes of one that a killed apply has left.

use std::time::Duration;

use mikromcp::engine::GuardMode;
use mikromcp::error::Code;
use mikromcp::lab::{self, DeviceMode, Effect, Fault, Lockout, Service};
use mikromcp::report::Status;

use super::rig::{Rig, TRANSPORTS, at_write, blank, factory, kill_at, lines, meaning};
use super::states::LEAVE_LAN;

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
async fn the_router_reverts_with_the_client_killed_even_without_a_scheduler() {
    for device_mode in [DeviceMode::Advanced, DeviceMode::Home] {
        let mut rig = Rig::new(lab::Options {
            device_mode,
            ..factory("")
        })
        .await;
        rig.planning.allow_lockout = true;
        let before = meaning(&rig);
        kill_at(
            &rig,
            Fault::new(Effect::Pass)
                .menu("/interface/list/member")
                .writes(),
            rig.try_apply(LEAVE_LAN),
        )
        .await;
        assert!(!rig.lab.is_reachable(Service::Www));
        assert_eq!(rig.engine.journals.history()[0].status, Status::Interrupted);
        rig.lab.advance(rig.applying.guard_timeout);
        assert!(rig.lab.is_reachable(Service::Www));
        assert_eq!(meaning(&rig), before);
        rig.assert_tidy();
    }
}

#[tokio::test]
async fn a_safe_apply_without_a_scheduler_leaves_no_job() {
    let rig = Rig::new(lab::Options {
        device_mode: DeviceMode::Home,
        ..factory("")
    })
    .await;
    rig.apply(include_str!(
        "../../examples/desired-state/home-router.yaml"
    ))
    .await;
    let after = rig.lab.dump();
    assert_eq!(rig.lab.rows("/system/script/job"), []);
    rig.lab.advance(Duration::from_secs(600));
    assert_eq!(rig.lab.dump(), after);
}

#[tokio::test]
async fn the_guard_is_renewed_through_a_slow_apply() {
    let run = async |device_mode| {
        let mut rig = Rig::over(
            TRANSPORTS[1],
            lab::Options {
                device_mode,
                ..blank("")
            },
        )
        .await;
        (rig.planning.guard, rig.applying.guard_timeout) =
            (GuardMode::Always, Duration::from_secs(5));
        rig.lab.inject(
            Fault::new(Effect::Delay(Duration::from_millis(900)))
                .menu("/ip/firewall/nat")
                .verb("add")
                .forever(),
        );
        let rules: Vec<String> = (1..=6)
            .map(|port| format!("{{chain: srcnat, protocol: udp, dst-port: {port}}}"))
            .collect();
        rig.apply(&format!("/ip/firewall/nat: [{}]", rules.join(", ")))
            .await;
    };
    tokio::join!(run(DeviceMode::Advanced), run(DeviceMode::Home));
}

#[tokio::test]
async fn a_guard_left_by_a_killed_apply_runs_before_the_next_one() {
    let mut rig = Rig::new(factory("")).await;
    let state = "prune: false\n/ip/firewall/filter: [{chain: input, protocol: tcp, comment: new, $before: {protocol: icmp}}]";
    kill_at(
        &rig,
        Fault::new(Effect::Pass)
            .menu("/ip/firewall/filter")
            .writes(),
        rig.try_apply(state),
    )
    .await;
    rig.restart(&[]);
    assert_eq!(
        rig.try_apply(state).await.failure().unwrap().code,
        Code::PlanStale
    );
    assert_eq!(rig.apply(state).await.status, Status::Applied);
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
