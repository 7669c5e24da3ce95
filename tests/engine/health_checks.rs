//! The checks of a state: they run under the guard, and a failure undoes the apply.

use std::time::Duration;

use insta::assert_snapshot;
use mikromcp::lab::{self, DeviceMode, Effect, Fault};
use mikromcp::report::{CheckStatus, Report, Status};

use super::rig::{Rig, factory, kill_at, lines, meaning};

const BGP: &str = "
/ip/address: [{address: 198.51.100.2/30, interface: ether1}]
/routing/bgp/connection: [{name: transit, remote.address: 198.51.100.1, remote.as: 64500, local.role: ebgp}]
outside: {neighbours: [{address: 198.51.100.1, as: 64500, prefixes: 900}]}
";
const PPPOE: &str = "
/interface/pppoe-client: [{name: dsl, interface: ether1, user: me, password: right, add-default-route: yes, disabled: no}]
outside: {down: [dhcp], pppoe-password: right}
";
const STANDARD: &str = "prune: false\nchecks: [{standard: true, within: 50ms}]\n";
const NO_DHCP: &str = "/ip/dhcp-client: [{interface: ether1, $absent: true}]";

async fn rig(options: lab::Options) -> Rig {
    let mut rig = Rig::new(options).await;
    rig.applying.settle_time = Duration::ZERO;
    rig
}

/// Applies, expects a check to fail, and returns what it saw.
async fn undone(rig: &Rig, state: &str) -> String {
    let before = meaning(rig);
    let report = rig.try_apply(state).await;
    assert_eq!(report.status, Status::RolledBack, "{}", lines(&report));
    let error = report.error.as_ref().unwrap();
    assert_eq!(error.code.as_str(), "CHECK_FAILED", "{}", lines(&report));
    assert_eq!(meaning(rig), before);
    rig.assert_tidy();
    let messages: Vec<_> = error.each().map(|it| it.message.clone()).collect();
    messages.join("\n")
}

fn statuses(report: &Report) -> Vec<CheckStatus> {
    report.checks.iter().map(|check| check.status).collect()
}

#[tokio::test]
async fn standard_undoes_whatever_takes_down_what_was_up() {
    let ospf = "
/routing/ospf/instance: [{name: main}]
/routing/ospf/area: [{name: core, instance: main}]
/routing/ospf/interface-template: [{area: core, interfaces: ether1}]
/ip/firewall/filter: [{chain: forward, action: drop, in-interface: ether1, comment: wan}]
/interface/vlan: [{name: voice, interface: ether1, vlan-id: 9}]
outside: {neighbours: [{address: 198.51.100.1, ospf-area: 0.0.0.0}]}";
    let rig = rig(factory(BGP)).await;
    rig.lab.seed(ospf).unwrap();
    let changes = [
        NO_DHCP,
        "/ip/dhcp-client: [{interface: ether1, add-default-route: no}]",
        "/routing/bgp/connection: [{name: transit, remote.address: 198.51.100.11}]",
        "/routing/bgp/connection: [{name: transit, remote.as: 64050}]",
        "/routing/ospf/area: [{name: core, area-id: 0.0.0.1}]",
        "/interface/ethernet: [{default-name: ether1, disabled: yes}]",
        "/interface/bridge: [{name: wan}]\n/interface/bridge/port: [{bridge: wan, interface: ether1}]",
    ];
    let mut seen = Vec::new();
    for change in changes {
        seen.push(undone(&rig, &format!("{STANDARD}{change}")).await);
    }
    assert_snapshot!(seen.join("\n"));
}

#[tokio::test]
async fn an_undo_waits_for_what_was_up_and_says_if_it_stays_down() {
    let typo = "/routing/bgp/connection: [{name: transit, remote.address: 198.51.100.11}]";
    for (delay, warnings) in [("500ms", 0), ("1h", 1)] {
        let rig = rig(factory(BGP)).await;
        let slow = format!("outside: {{neighbours: [{{address: 198.51.100.1, delay: {delay}}}]}}");
        rig.lab.seed(&slow).unwrap();
        let state = format!("prune: false\nchecks: [{{standard: true, within: 700ms}}]\n{typo}");
        let report = rig.try_apply(&state).await;
        assert_eq!(report.status, Status::RolledBack, "{}", lines(&report));
        assert_eq!(report.warnings.len(), warnings, "{}", lines(&report));
        for warning in &report.warnings {
            assert_snapshot!(warning.message, @"the apply was undone, but the check `standard` still fails: the BGP session `transit-1` with 198.51.100.1 is gone");
        }
        let sessions = rig.lab.rows("/routing/bgp/session");
        let is_up = sessions.iter().any(|row| row.str("established") == "true");
        assert_eq!(is_up, warnings == 0);
    }
}

#[tokio::test]
async fn standard_lets_go_of_what_the_plan_itself_takes_away_or_replaces() {
    let changes = [
        "/routing/bgp/connection: [{name: transit, disabled: yes}]",
        "/routing/bgp/connection: [{name: transit, $absent: true}]",
        "/routing/bgp/connection: [{name: upstream, $was: {name: transit}}]",
        "/interface/ethernet: [{default-name: ether1, name: wan}, {default-name: ether5, disabled: yes}]",
        "/ip/route: [{dst-address: 0.0.0.0/0, gateway: 198.51.100.1}]\n/ip/dhcp-client: [{interface: ether1, disabled: yes}]",
    ];
    for change in changes {
        let rig = rig(factory(BGP)).await;
        let report = rig.apply(&format!("{STANDARD}{change}")).await;
        assert_eq!(statuses(&report), [CheckStatus::Passed], "{change}");
    }
}

#[tokio::test]
async fn an_access_port_may_lose_its_link_and_a_trunk_may_not() {
    let seed = "/interface/bridge/vlan: [{bridge: bridge, vlan-ids: 10, tagged: ether5}]";
    for (port, expected) in [("ether3", Status::Applied), ("ether5", Status::RolledBack)] {
        let rig = std::sync::Arc::new(rig(factory(seed)).await);
        let inside = std::sync::Arc::downgrade(&rig);
        let unplug = move |_: &_| {
            let rig = inside.upgrade().unwrap();
            rig.lab
                .seed(&format!("outside: {{unplugged: [{port}]}}"))
                .unwrap();
        };
        rig.lab.inject(
            Fault::new(Effect::Pass)
                .menu("/system/identity")
                .writes()
                .hook(unplug),
        );
        let report = rig
            .try_apply(&format!("{STANDARD}/system/identity: {{name: x}}"))
            .await;
        assert_eq!(report.status, expected, "{}", lines(&report));
    }
}

#[tokio::test]
async fn what_is_not_there_fails_a_check_and_never_passes_for_being_empty() {
    let rig = rig(factory(BGP)).await;
    let state = "
/system/identity: {name: x}
checks:
  - {menu: /routing/bgp/sesion, within: 1ms}
  - {menu: /container, within: 1ms}
  - {menu: /ppp/active, expect: {radius: no}, within: 1ms}
  - {menu: /routing/bgp/session, where: {name: 'peer*'}, within: 1ms}
  - {menu: /routing/bgp/session, expect: {stoped: no}, within: 1ms}
  - {menu: /routing/bgp/session, where: {colour: null}, within: 1ms}
  - {menu: /routing/bgp/session, expect: {prefix-count: '>1000'}, within: 1ms}
  - {menu: /routing/bgp/session, expect: {established: yes}, count: 2, within: 1ms}
  - {menu: /ip/route, where: {bgp: yes}, count: 100, within: 1ms}
  - {menu: /ip/route, where: {actve: no}, within: 1ms}
  - {menu: /system/identity, expect: {name: y}, within: 1ms}
  - {ping: 10.9.9.9, within: 1ms}
  - {ping: 192.0.2.1, from: 10.9.9.9, within: 1ms}
  - {resolve: nowhere.invalid, within: 1ms}
";
    let report = rig.try_apply(state).await;
    assert_eq!(report.status, Status::RolledBack);
    assert!(!statuses(&report).contains(&CheckStatus::Passed));
    assert!(
        report
            .checks
            .iter()
            .all(|it| it.failed_before == Some(true))
    );
    let seen: Vec<_> = report.checks.iter().map(|it| it.seen.as_str()).collect();
    assert_snapshot!(seen.join("\n"));
}

#[tokio::test]
async fn a_change_may_be_the_cure_and_a_slow_neighbour_is_waited_for_under_a_renewed_guard() {
    let seed = "/ip/address: [{address: 198.51.100.2/30, interface: ether1}]
outside: {neighbours: [{address: 198.51.100.1, as: 64500, prefixes: 2000, delay: 3500ms}]}";
    let mut rig = rig(factory(seed)).await;
    rig.applying.guard_timeout = Duration::from_secs(4);
    let state = "
prune: false
/routing/bgp/connection: [{name: transit, remote.address: 198.51.100.1, local.role: ebgp}]
checks:
  - standard
  - {ping: 192.0.2.1, from: 192.168.88.1}
  - {resolve: example.com}
  - {menu: /routing/bgp/session, where: {name: 'transit*'}, expect: {established: yes, prefix-count: '>1000'}}
";
    let report = rig.apply(state).await;
    assert_eq!(statuses(&report), [CheckStatus::Passed; 4]);
    let failed_before: Vec<_> = report.checks.iter().map(|it| it.failed_before).collect();
    assert_eq!(failed_before, [false, false, false, true].map(Some));
    assert!(
        rig.writes("/system/scheduler")
            .iter()
            .any(|it| it.verb == "set")
    );

    // The session is no reason to refuse the rollback that takes it away again.
    let undo = rig.rollback(report.journal_id.as_ref().unwrap()).await;
    assert_eq!(undo.status, Status::Applied, "{}", lines(&undo));
    assert_eq!(statuses(&undo), [CheckStatus::Passed; 3]);
}

#[tokio::test]
async fn a_rollback_that_would_break_what_worked_before_the_apply_is_undone() {
    let mut rig = rig(factory(BGP)).await;
    let state = "
prune: false
checks: [{ping: 192.0.2.1, within: 1ms}]
/ip/route: [{dst-address: 0.0.0.0/0, gateway: 198.51.100.1}]
/ip/dhcp-client: [{interface: ether1, default-route-distance: 5}]";
    let id = rig.apply(state).await.journal_id.unwrap();
    rig.lab.seed("outside: {down: [gateway]}").unwrap();
    let refused = rig.rollback(&id).await;
    assert_eq!(refused.status, Status::RolledBack, "{}", lines(&refused));
    assert_eq!(refused.error.unwrap().code.as_str(), "CHECK_FAILED");
    rig.planning.no_checks = true;
    assert_eq!(rig.rollback(&id).await.status, Status::Applied);
}

#[tokio::test]
async fn killed_during_the_checks_the_router_reverts_by_itself() {
    let cases = [
        ("", NO_DHCP),
        (
            PPPOE,
            "/interface/pppoe-client: [{name: dsl, $absent: true}]",
        ),
        (
            "",
            "/ip/dns: {servers: 10.9.9.9}\n/ip/pool: [{name: spare, ranges: 10.1.0.1}]",
        ),
    ];
    for device_mode in [DeviceMode::Advanced, DeviceMode::Home] {
        for (seed, change) in cases {
            let rig = rig(lab::Options {
                device_mode,
                ..factory(seed)
            })
            .await;
            let before = meaning(&rig);
            let state = format!("prune: false\nchecks: [{{ping: 192.0.2.1}}]\n{change}");
            let second_ping = Fault::new(Effect::Stall).verb("ping").nth(2);
            assert!(
                kill_at(&rig, second_ping, rig.try_apply(&state))
                    .await
                    .is_none()
            );
            assert_ne!(meaning(&rig), before);
            rig.lab.advance(rig.applying.guard_timeout * 2);
            assert_eq!(meaning(&rig), before, "{change}");
            rig.assert_tidy();
        }
    }
}

#[tokio::test]
async fn a_new_secret_is_checked_and_what_cannot_be_undone_waits_for_the_checks() {
    let rig = rig(factory(&format!(
        "{PPPOE}/user: [{{name: old, group: read, password: x}}]"
    )))
    .await;
    let gone = "/user: [{name: old, $absent: true}]\n";
    let wrong =
        format!("{STANDARD}{gone}/interface/pppoe-client: [{{name: dsl, password: wrong}}]");
    assert_snapshot!(undone(&rig, &wrong).await, @"the check `standard` failed: interface `dsl` is not running; the default route via `dsl` is gone");
    assert!(rig.preview(&wrong).await.contains("warning UNGUARDED"));

    rig.lab.seed("outside: {pppoe-password: newer}").unwrap();
    let cure = "prune: false\nchecks: [{ping: 192.0.2.1}]\n/interface/pppoe-client: [{name: dsl, password: newer}]";
    rig.apply(&format!("{cure}\n{gone}")).await;
}

#[tokio::test]
async fn a_probe_is_sent_once_for_each_look_and_one_that_is_forbidden_fails_at_once() {
    let rig = rig(factory("")).await;
    let state = "checks: [{ping: 192.0.2.1}]\n/system/identity: {name: x}";
    rig.lab.inject(Fault::new(Effect::DropBefore).verb("ping"));
    let report = rig.apply(state).await;
    assert_eq!(report.checks[0].failed_before, Some(true));
    assert_eq!(
        rig.lab
            .requests()
            .iter()
            .filter(|it| it.verb == "ping")
            .count(),
        2
    );

    let forbidden = Effect::Refuse("not enough permissions (9)".into());
    rig.lab.inject(Fault::new(forbidden).verb("ping").forever());
    let seen = undone(&rig, &state.replace("name: x", "name: y")).await;
    assert!(seen.contains("the policy `test`"), "{seen}");
}

#[tokio::test]
async fn a_wait_that_the_guard_cannot_outlast_is_refused_by_the_plan() {
    let mut rig = rig(factory("")).await;
    let state = "checks: [{ping: 192.0.2.1, within: 2m}]\n/system/identity: {name: x}";
    assert_eq!(super::rig::codes(&rig, state).await, ["VALIDATION_ERROR"]);
    rig.planning.guard_timeout = Some(Duration::from_secs(150));
    assert_eq!(rig.plan(state).await.report().status, Status::Changes);
}

/// One or two changes that take nothing down.
fn harmless(random: &mut fastrand::Rng, n: usize) -> String {
    let port = random.usize(3..=5);
    let changes = [
        format!("/system/identity: {{name: r{n}}}"),
        format!(
            "/ip/dns/static: [{{name: h{n}.lan, address: 192.168.88.{}}}]",
            2 + n % 200
        ),
        format!(
            "/interface/vlan: [{{name: v{n}, interface: bridge, vlan-id: {}}}]",
            100 + n
        ),
        format!(
            "/interface/vlan: [{{name: v{}, $absent: true}}]",
            random.usize(..=n)
        ),
        format!("/ip/address: [{{address: 10.{n}.9.1/24, interface: bridge}}]"),
        format!(
            "/interface/ethernet: [{{default-name: ether{port}, disabled: {}}}]",
            random.bool()
        ),
        format!("/interface/ethernet: [{{default-name: ether1, name: wan{n}}}]"),
        format!(
            "/ip/firewall/filter: [{{chain: forward, action: accept, src-address: 10.{n}.0.0/16}}]"
        ),
        format!(
            "/ip/route: [{{dst-address: 0.0.0.0/0, gateway: 198.51.100.1, distance: {}}}]",
            random.u8(1..4)
        ),
        format!(
            "/ip/dhcp-client: [{{$was: {{comment: defconf}}, default-route-distance: {}}}]",
            random.u8(1..4)
        ),
        format!("/routing/bgp/connection: [{{name: transit, comment: c{n}}}]"),
        format!(
            "/queue/simple: [{{name: q{n}, target: 192.168.88.{}/32}}]",
            2 + n % 200
        ),
    ];
    let first = random.usize(..changes.len());
    let second = (first + 3 + random.usize(..6)) % changes.len();
    format!(
        "{STANDARD}{}\n---\nprune: false\n{}",
        changes[first], changes[second]
    )
}

async fn harmless_changes_pass(changes: usize) {
    let rig = rig(factory(BGP)).await;
    let mut random = fastrand::Rng::with_seed(7);
    for n in 0..changes {
        rig.apply(&harmless(&mut random, n)).await;
    }
}

#[tokio::test]
async fn harmless_random_changes_fail_no_standard_check() {
    harmless_changes_pass(8).await;
}

#[tokio::test]
#[ignore = "a long sweep"]
async fn a_hundred_harmless_random_changes_fail_no_standard_check() {
    harmless_changes_pass(100).await;
}

#[tokio::test]
async fn a_connection_named_like_anothers_session_does_not_excuse_it() {
    let rig = rig(factory(BGP)).await;
    let other = "/routing/bgp/connection: [{name: transit-1, remote.address: 198.51.100.9, local.role: ebgp}]";
    rig.lab.seed(other).unwrap();
    let change = "/routing/bgp/connection: [{name: transit, remote.as: 64050}, {name: transit-1, disabled: yes}]";
    let seen = undone(&rig, &format!("{STANDARD}{change}")).await;
    assert!(seen.contains("the BGP session `transit-1`"), "{seen}");
}
