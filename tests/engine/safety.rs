//! The lock, the guard, the journal and rollback.

use std::time::Duration;

use insta::assert_snapshot;
use mikromcp::apply::{OnFailure, Status};
use mikromcp::error::Code;
use mikromcp::lab::{self, DeviceMode, Effect, Fault, Latency, Service};
use mikromcp::lockout::Arrival;
use mikromcp::plan::GuardMode;

use super::rig::{ROUTER, Rig, TRANSPORTS, blank, factory, lines, reached_at};
use super::sweep::kill_at;

const LEAVE_LAN: &str =
    "prune: false\n/interface/list/member: [{list: LAN, interface: bridge, $absent: true}]";
const MAYBE_DROP: &str = "prune: false\n/ip/firewall/filter: [{chain: input, action: drop, packet-mark: suspect, $before: {protocol: icmp}}]";
const POOLS: &str = "prune: false\n/ip/pool: [{name: a, ranges: 192.0.2.1-192.0.2.9}]\n/ip/dhcp-server: [{name: a, interface: ether2, address-pool: a}]";

#[tokio::test]
async fn a_lock_out_names_the_step_and_the_rule() {
    assert_snapshot!(Rig::new(factory("")).await.preview(LEAVE_LAN).await, @"
    would_fail
    Remove /interface/list/member `bridge in LAN`
    LOCKOUT: /interface/list/member `bridge in LAN` would cut off this connection: rule `input: defconf: drop all not coming from LAN` in /ip/firewall/filter drops new connections from 192.168.88.254 | Keep a way in. With `--allow-lockout` it is applied anyway, and the router reverts by itself unless a new login works.
    ");
}

#[tokio::test]
async fn steps_are_reordered_to_keep_the_way_in() {
    let state = "prune: true\n/ip/firewall/filter:
  - {chain: input, action: jump, jump-target: admins}
  - {chain: input, action: drop}
  - {chain: admins, action: accept, src-address: 10.0.2.0/24}";
    assert_snapshot!(Rig::new(blank("")).await.applied(state).await, @"
    applied
    Create /ip/firewall/filter `input: jump jump-target=admins`
    Create /ip/firewall/filter `admins: accept src-address=10.0.2.0/24`
    Create /ip/firewall/filter `input: drop`
    ");
}

#[tokio::test]
async fn a_maybe_needs_the_guard_or_an_override() {
    let code = async |device_mode, guard| {
        let mut rig = Rig::new(lab::Options {
            device_mode,
            ..factory("")
        })
        .await;
        rig.planning.guard = guard;
        let report = rig.plan(MAYBE_DROP).await.report();
        report.failure().map_or_else(
            || report.plan.warnings[0].code.to_string(),
            |error| error.code.to_string(),
        )
    };
    assert_eq!(
        code(DeviceMode::Advanced, GuardMode::Auto).await,
        "LOCKOUT_POSSIBLE"
    );
    assert_eq!(code(DeviceMode::Advanced, GuardMode::Off).await, "LOCKOUT");
    assert_eq!(code(DeviceMode::Home, GuardMode::Auto).await, "LOCKOUT");
    assert_eq!(code(DeviceMode::Flagged, GuardMode::Auto).await, "LOCKOUT");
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
        let before = super::properties::meaning(&rig);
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
        assert_eq!(super::properties::meaning(&rig), before);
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
async fn an_intended_readdress_is_followed() {
    let mut rig = Rig::new(reached_at(
        "/ip/address: [{address: 192.0.2.1/24, interface: ether2}]",
        "192.0.2.1",
        "ether2",
        None,
    ))
    .await;
    let state = "prune: true\n/ip/address: [{address: 192.0.2.2/24, interface: ether2}]\n/ip/service: [{name: ftp, disabled: yes}]";
    assert_eq!(
        rig.try_apply(state).await.failure().unwrap().code,
        Code::Lockout
    );
    let (service, number) = if rig.transport == TRANSPORTS[0] {
        (Service::Www, 80)
    } else {
        (Service::Api, 8728)
    };
    let port = rig
        .lab
        .open(
            Arrival {
                local: "192.0.2.2".parse().unwrap(),
                ..rig.lab.arrival()
            },
            service,
            number,
        )
        .await
        .unwrap();
    (rig.planning.reconnect, rig.planning.allow_lockout) =
        (Some(("127.0.0.1".into(), Some(port))), true);
    let report = rig.try_apply(state).await;
    assert_eq!(report.status, Status::Applied, "{}", lines(&report));
    assert!(
        !rig.column("/ip/address", "address")
            .contains(&"192.0.2.1/24".into())
    );
    rig.assert_tidy();
}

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
    assert_snapshot!(lines(&rig.try_apply(POOLS).await), @"
    rolled_back
    Create /ip/pool `a` [Undone]
    Create /ip/dhcp-server `a` [Skipped]
    INTERRUPTED: the apply was interrupted | Apply again to finish it.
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
async fn a_marked_value_is_secret_in_any_field_and_wherever_its_row_is_mentioned() {
    let mut rig = Rig::new(blank("")).await;
    rig.restart(&[("KNOCK", "47113"), ("OFFICE", "198.18.77.1")]);
    let knock = "{chain: input, action: log, protocol: tcp, dst-port: {env: KNOCK}}";
    let state = |rules: &[&str], more: &str| {
        format!(
            "prune: true\n/ip/firewall/address-list: [{{list: l, address: {{env: OFFICE}}{more}}}]\n/ip/firewall/filter: [{}]",
            rules.join(", ")
        )
    };
    let (old, new) = (
        "{chain: input, protocol: tcp}",
        "{chain: input, protocol: tcp, dst-port: 80, src-port: 81}",
    );
    rig.apply(&state(&[old, knock], "")).await;
    let ambiguous = rig
        .try_apply(&state(
            &[
                old,
                knock,
                "{chain: input, comment: c, $before: {protocol: tcp}}",
            ],
            "",
        ))
        .await;
    let report = rig.apply(&state(&[new, knock], ", comment: office")).await;
    let undone = rig.rollback(report.journal_id.as_ref().unwrap()).await;
    assert_eq!(
        (ambiguous.status, undone.status),
        (Status::WouldFail, Status::Applied)
    );

    let guards: Vec<String> = rig
        .writes("/system/scheduler")
        .iter()
        .map(|write| write.arguments.str("on-event").to_owned())
        .collect();
    assert!(guards.iter().any(|script| script.contains("/move")));
    let files = walkdir::WalkDir::new(rig.home.path())
        .into_iter()
        .filter_map(|entry| std::fs::read_to_string(entry.unwrap().path()).ok());
    for output in [ambiguous, report, undone]
        .iter()
        .map(|report| serde_json::to_string(report).unwrap())
        .chain(guards)
        .chain(files)
    {
        assert!(
            !output.contains("47113") && !output.contains("198.18.77.1"),
            "{output}"
        );
    }
}

#[tokio::test]
async fn a_script_is_sealed_in_the_journal_and_restored() {
    let rig = Rig::new(blank(
        "/system/script: [{name: s, source: ':put old-password'}]",
    ))
    .await;
    let id = rig
        .apply("/system/script: [{name: s, source: ':put new-password'}]")
        .await
        .journal_id
        .unwrap();
    let journal = std::fs::read_to_string(
        rig.engine
            .environment
            .data_dir()
            .join(format!("journal/{id}.ndjson")),
    );
    assert!(!journal.unwrap().contains("-password"));
    rig.rollback(&id).await;
    assert_eq!(
        rig.column("/system/script", "source"),
        [":put old-password"]
    );
}

#[tokio::test]
async fn a_change_of_our_own_password_is_followed() {
    let state = "prune: false\n/user: [{name: admin, password: changed}]";
    let outcomes = [
        (Effect::Pass, Status::Applied, "changed"),
        (Effect::DropAfter, Status::Applied, "changed"),
        (
            Effect::Refuse("failure: too weak".into()),
            Status::RolledBack,
            "lab",
        ),
    ];
    for transport in TRANSPORTS {
        for (effect, status, password) in outcomes.clone() {
            let mut rig = Rig::over(transport, blank("")).await;
            rig.planning.rotate_secrets = vec!["/user".into()];
            assert_eq!(
                rig.try_apply(state).await.failure().unwrap().code,
                Code::Lockout
            );
            rig.planning.allow_lockout = true;
            rig.lab.inject(Fault::new(effect).menu("/user").writes());
            let report = rig.try_apply(state).await;
            assert_eq!(report.status, status, "{}", lines(&report));
            rig.assert_tidy();
            rig.restart(&[("LAB_PASS", password)]);
            rig.planning.rotate_secrets.clear();
            assert_eq!(rig.plan("{}").await.report().status, Status::NoChange);
        }
    }
}
