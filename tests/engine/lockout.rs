//! Changes that would cut the management connection are refused, reordered or followed.

use std::time::Duration;

use insta::assert_snapshot;
use mikromcp::engine::GuardMode;
use mikromcp::error::Code;
use mikromcp::lab::{self, Arrival, DeviceMode, Effect, Fault, Service};
use mikromcp::report::Status;

use super::rig::{Rig, TRANSPORTS, blank, factory, lines, reached_at};
use super::states::{ADMINS_ONLY, LEAVE_LAN};

const MAYBE_DROP: &str = "prune: false\n/ip/firewall/filter: [{chain: input, action: drop, packet-mark: suspect, $before: {protocol: icmp}}]";

#[tokio::test]
async fn a_change_that_cuts_the_connection() {
    let without_established = ADMINS_ONLY.replace(
        "  - {chain: input, action: accept, connection-state: [established, related]}\n",
        "",
    );
    let run = async |transport, seed: &str| {
        let mut rig = Rig::over(transport, reached_at(seed, "192.0.2.1", "ether2", None)).await;
        let (before, state) = (
            rig.lab.dump(),
            format!(
                "prune: true{}",
                seed.replace("src-address: 192.0.2.0/24", "src-address: 198.51.100.0/24")
            ),
        );
        assert_eq!(
            rig.try_apply(&state).await.failure().unwrap().code,
            Code::Lockout
        );
        (rig.planning.allow_lockout, rig.applying.guard_timeout) = (true, Duration::from_secs(4));
        let report = rig.try_apply(&state).await;
        assert_eq!(
            (report.status, report.failure().unwrap().code.clone()),
            (Status::RolledBack, Code::AccessLost),
            "{}",
            lines(&report)
        );
        assert_eq!(rig.lab.dump(), before);
        assert!(rig.lab.is_reachable(Service::Www));
        rig.assert_tidy();
    };
    futures_util::future::join_all(TRANSPORTS.into_iter().flat_map(|transport| {
        [
            run(transport, ADMINS_ONLY),
            run(transport, &without_established),
        ]
    }))
    .await;
}

#[tokio::test]
async fn safe_start_safe_end_unsafe_middle() {
    let seed = "/interface/bridge: [{name: bridge}]\n/interface/bridge/port: [{bridge: bridge, interface: ether3}]\n/interface/vlan: [{name: mgmt, interface: bridge, vlan-id: 99}]\n/ip/address: [{address: 192.0.2.2/24, interface: mgmt}]";
    let rig = Rig::new(reached_at(seed, "192.0.2.2", "ether3", Some(99))).await;
    assert_snapshot!(rig.applied("/interface/bridge: [{name: bridge, vlan-filtering: true}]\n/interface/bridge/vlan: [{bridge: bridge, vlan-ids: 99, tagged: [bridge, ether3]}]").await, @"
    applied
    Create /interface/bridge/vlan `99 on bridge`
    Update /interface/bridge `bridge` vlan-filtering: no -> yes;
    warning UNDECLARED_FIELD: this brings `frame-types` and `pvid` of /interface/bridge `bridge` into force, with whatever the router holds there and does not show | The plan counts on the default. To be sure of it, declare it, as in `pvid: 1`.
    ");
}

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
async fn a_failure_after_the_confirmation_moves_the_router_back() {
    for transport in TRANSPORTS {
        let mut rig = Rig::over(transport, factory("")).await;
        let (service, name) = if transport == TRANSPORTS[0] {
            (Service::Www, "www")
        } else {
            (Service::Api, "api")
        };
        let port = rig
            .lab
            .open(rig.lab.arrival(), service, 8080)
            .await
            .unwrap();
        rig.planning.reconnect = Some(("127.0.0.1".into(), Some(port)));
        rig.applying.guard_timeout = Duration::from_secs(10);
        let state = format!(
            "prune: false\n/ip/service: [{{name: {name}, port: 8080}}]\n/system/clock: {{time-zone-name: Europe/Riga}}"
        );
        let before = rig.lab.dump();
        let refusal = Fault::new(Effect::Refuse("failure: no".into()));
        rig.lab.inject(refusal.menu("/system/clock").writes());
        for (status, has_moved) in [(Status::RolledBack, false), (Status::Applied, true)] {
            let report = rig.try_apply(&state).await;
            assert_eq!(report.status, status, "{}", lines(&report));
            let mut codes = report.warnings.iter().map(|warning| warning.code.as_str());
            assert_eq!(codes.any(|code| code == "NEW_ADDRESS"), has_moved);
            assert_eq!(rig.lab.dump() != before, has_moved);
            rig.assert_tidy();
        }
    }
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
