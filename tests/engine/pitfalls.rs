//! Faults that users have reported against other RouterOS tools, one test for each kind.

use std::time::Duration;

use insta::assert_snapshot;
use mikromcp::apply::Status;
use mikromcp::catalog::Version;
use mikromcp::error::Code;
use mikromcp::lab::{self, Effect, Fault, Service};

use super::rig::{Rig, TRANSPORTS, blank, lines, reached_at};

#[tokio::test]
async fn p01_a_duration_in_another_spelling() {
    let rig = Rig::new(blank(
        "/ip/dns/static: [{name: nas.example, type: A, address: 192.0.2.10, ttl: 10m}]",
    ))
    .await;
    let state =
        |ttl| format!("/ip/dns/static: [{{name: nas.example, address: 192.0.2.10, ttl: {ttl}}}]");
    for same in ["600", "600s", "\"00:10:00\""] {
        assert_eq!(rig.preview(&state(same)).await, "no_change");
    }
    assert_snapshot!(rig.applied(&state("601")).await, @"
    applied
    Update /ip/dns/static `nas.example 192.0.2.10` ttl: 10m -> 10m1s;
    ");
}

#[tokio::test]
async fn p02_a_set_that_the_router_completes() {
    let rig = Rig::new(blank(
        "/user/group: [{name: monitor, policy: [read, test, api]}]",
    ))
    .await;
    assert_eq!(
        rig.preview("/user/group: [{name: monitor, policy: [api, read, test]}]")
            .await,
        "no_change"
    );
    assert_eq!(
        rig.apply("/user/group: [{name: monitor, policy: [api, read]}]")
            .await
            .plan
            .steps
            .len(),
        1
    );
    assert!(rig.column("/user/group", "policy")[3].contains("!test"));
}

#[tokio::test]
async fn p03_a_duration_that_also_takes_words() {
    let rig = Rig::new(blank(
        "/ip/dhcp-server/config: {store-leases-disk: immediately}",
    ))
    .await;
    for value in ["never", "5m"] {
        assert_eq!(
            rig.apply(&format!(
                "/ip/dhcp-server/config: {{store-leases-disk: {value}}}"
            ))
            .await
            .plan
            .summary()
            .steps
            .update,
            1
        );
    }
    assert_snapshot!(rig.preview("/ip/dhcp-server/config: {store-leases-disk: soon}").await, @"
    would_fail
    Update /ip/dhcp-server/config store-leases-disk: 5m -> soon;
    INVALID_VALUE: `store-leases-disk` in /ip/dhcp-server/config does not take `soon` | It takes a duration such as 10m, or one of: immediately, never.
    ");
}

const ADMINS_ONLY: &str = "
/ip/address: [{address: 192.0.2.1/24, interface: ether2}]
/ip/firewall/filter:
  - {chain: input, action: accept, connection-state: [established, related]}
  - {chain: input, action: accept, src-address: 192.0.2.0/24}
  - {chain: input, action: drop}
";

#[tokio::test]
async fn p04_a_new_rule_in_the_middle() {
    let rig = Rig::new(reached_at(ADMINS_ONLY, "192.0.2.1", "ether2", None)).await;
    let before = rig.column("/ip/firewall/filter", ".id");
    let state = ADMINS_ONLY.replace(
        "  - {chain: input, action: drop}",
        "  - {chain: input, action: accept, protocol: udp, dst-port: 51820}\n  - {chain: input, action: drop}",
    );
    assert_snapshot!(rig.applied(&state).await, @"
    applied
    Create /ip/firewall/filter `input: accept dst-port=51820 protocol=udp` (before `input: drop`)
    ");
    assert_eq!(rig.writes("/ip/firewall/filter").len(), 1);
    let mut after = rig.column("/ip/firewall/filter", ".id");
    after.remove(2);
    assert_eq!(after, before);
}

#[tokio::test]
async fn p05_a_first_rule_below_a_dynamic_row() {
    let fasttrack =
        "{chain: forward, action: fasttrack-connection, connection-state: [established, related]}";
    let rig = Rig::new(blank(&format!(
        "/ip/firewall/filter: [{{chain: forward, action: passthrough, dynamic: true}}, {fasttrack}]"
    )))
    .await;
    rig.apply(&format!(
        "prune: true\n/ip/firewall/filter: [{{chain: forward, action: drop, src-address: 203.0.113.0/24}}, {fasttrack}]"
    ))
    .await;
    assert_eq!(
        rig.column("/ip/firewall/filter", "action"),
        ["passthrough", "drop", "fasttrack-connection"]
    );
}

#[tokio::test]
async fn p06_rows_with_no_key() {
    let rig = Rig::new(blank(
        "/interface/wifi/configuration: [{name: indoor}, {name: outdoor}]",
    ))
    .await;
    let state = "prune: true\n/interface/wifi/provisioning:
  - {action: create-dynamic-enabled, identity-regexp: ^in-, master-configuration: indoor}
  - {action: create-dynamic-enabled, identity-regexp: ^out-, master-configuration: outdoor}";
    rig.apply(state).await;
    rig.lab.edit("/interface/wifi/provisioning/add action=create-dynamic-enabled identity-regexp=\"^in-\" master-configuration=indoor").unwrap();
    assert_snapshot!(rig.applied(state).await, @"
    applied
    Remove /interface/wifi/provisioning `create-dynamic-enabled identity-regexp=^in- master-configuration=indoor`
    ");
    assert_eq!(
        rig.column("/interface/wifi/provisioning", "master-configuration"),
        ["indoor", "outdoor"]
    );
}

#[tokio::test]
async fn p07_a_dynamic_row_with_the_same_name() {
    // Our own connection is listed as a second row called `www`.
    let rig = Rig::new(blank("")).await;
    assert_snapshot!(rig.applied("prune: true\n/ip/service: [{name: www, max-sessions: 30}]").await, @"
    applied
    Update /ip/service `www` max-sessions: 20 -> 30;
    ");
    assert_eq!(rig.writes("/ip/service").len(), 1);
}

#[tokio::test]
async fn p08_stock_rows_under_pruning() {
    let rig = Rig::new(blank("/queue/type: [{name: old-shaper, kind: sfq}]")).await;
    assert_snapshot!(rig.applied("prune: true\n/queue/type: [{name: shaper, kind: cake}]").await, @"
    applied
    Create /queue/type `shaper`
    Remove /queue/type `old-shaper`
    ");
}

#[tokio::test]
async fn p09_unset_is_not_the_empty_string() {
    for transport in TRANSPORTS {
        let rig = Rig::over(transport, blank("/ip/firewall/filter: [{chain: forward, protocol: tcp, dst-port: 8443, in-interface: ether2, comment: app}]")).await;
        let id = rig.column("/ip/firewall/filter", ".id");
        rig.apply(
            "prune: true\n/ip/firewall/filter: [{chain: forward, protocol: tcp, dst-port: null, in-interface: null, comment: app}]",
        )
        .await;
        let row = &rig.lab.rows("/ip/firewall/filter")[0];
        assert_eq!(
            (row.get("dst-port"), row.get("in-interface"), row.str(".id")),
            (None, None, id[0].as_str())
        );
    }
}

#[tokio::test]
async fn p10_a_hand_edit_to_an_undeclared_field() {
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
async fn p11_renaming_the_management_bridge() {
    let state = |bridge: &str, was: &str| {
        format!(
            "/interface/bridge: [{{name: {bridge}{was}}}]\n/interface/bridge/port: [{{bridge: {bridge}, interface: ether2}}]\n/ip/address: [{{address: 192.0.2.1/24, interface: {bridge}}}]"
        )
    };
    let rig = Rig::new(reached_at(
        &state("bridge", ""),
        "192.0.2.1",
        "ether2",
        None,
    ))
    .await;
    let unmarked = rig
        .try_apply(&format!("prune: true\n{}", state("lan", "")))
        .await;
    assert_snapshot!(lines(&unmarked), @"
    would_fail
    Create /interface/bridge `lan` [Skipped]
    Create /ip/address `192.0.2.1/24 on lan` [Skipped]
    Update /interface/bridge/port `ether2` bridge: bridge -> lan; [Skipped]
    Remove /ip/address `192.0.2.1/24 on bridge` [Skipped]
    Remove /interface/bridge `bridge` [Skipped]
    LOCKOUT: /interface/bridge `bridge` would cut off this connection: it is the management path, and what replaces it may not be | If this is a rename, say so: add `$was: {name: OLD}` to the new row. Keep a way in. With `--allow-lockout` it is applied anyway, and the router reverts by itself unless a new login works.
    warning LOCKOUT_POSSIBLE: /ip/address `192.0.2.1/24 on lan` may cut off this connection: the route to 192.0.2.50 on `lan` is new, and may not lead there | If it does, the router reverts by itself unless a new login works.
    warning LOCKOUT_POSSIBLE: /interface/bridge/port `ether2` may cut off this connection: the route to 192.0.2.50 on `bridge` is new, and may not lead there | If it does, the router reverts by itself unless a new login works.
    ");
    assert_eq!(rig.lab.counters().writes, 0);
    assert_snapshot!(rig.applied(&format!("prune: true\n{}", state("lan", ", $was: {name: bridge}"))).await, @"
    applied
    Update /interface/bridge `bridge` name: bridge -> lan;
    ");
}

#[tokio::test]
async fn p12_hardware_rows_go_by_factory_name() {
    let rig = Rig::new(blank(
        "/interface/wifi: [{default-name: wifi1, name: wifi1}, {default-name: wifi2, name: wifi2}]",
    ))
    .await;
    assert_snapshot!(rig.applied("prune: true\n/interface/wifi: [{default-name: wifi1, name: radio-5g}]").await, @"
    applied
    Update /interface/wifi `wifi1` name: wifi1 -> radio-5g;
    ");
    assert_snapshot!(rig.preview("/interface/wifi: [{default-name: wifi3, name: third}]").await, @"
    would_fail
    Create /interface/wifi `third`
    ROW_NOT_FOUND: /interface/wifi has no row with `default-name=wifi3`, and none can be added | It has `wifi1`, `wifi2`.
    ");
}

#[tokio::test]
async fn p13_a_reference_declared_later_or_not_at_all() {
    let mut rig = Rig::new(blank("")).await;
    let users = "/interface/wireguard/peers: [{interface: wg0, public-key: 'cGVlcg==', allowed-address: 198.51.100.2/32}]\n/ip/address: [{address: 198.51.100.1/24, interface: wg0}]\n";
    assert_snapshot!(rig.preview(users).await, @"
    would_fail
    Create /interface/wireguard/peers `cGVlcg== on wg0`
    Create /ip/address `198.51.100.1/24 on wg0`
    MISSING_REFERENCE: /interface/wireguard/peers `cGVlcg== on wg0` names `wg0` in `interface`, which is neither declared nor on the router | Declare it in /interface/wireguard, or name one that exists.
    MISSING_REFERENCE: /ip/address `198.51.100.1/24 on wg0` names `wg0` in `interface`, which is neither declared nor on the router | Declare that interface, or name one that exists.
    ");
    assert_snapshot!(rig.applied(&format!("{users}/interface/wireguard: [{{name: wg0, listen-port: 51820}}]")).await, @"
    applied
    Create /interface/wireguard `wg0`
    Create /interface/wireguard/peers `cGVlcg== on wg0`
    Create /ip/address `198.51.100.1/24 on wg0`
    ");
    rig.planning.allow_mass_removal = true;
    assert_snapshot!(rig.applied("prune: true\n/interface/wireguard: []\n/ip/address: []\n/interface/wireguard/peers: []").await, @"
    applied
    Remove /ip/address `198.51.100.1/24 on wg0`
    Remove /interface/wireguard/peers `peer1`
    Remove /interface/wireguard `wg0`
    ");
}

#[tokio::test]
async fn p14_a_removal_that_must_come_first() {
    let seed = "/interface/bridge: [{name: bridge}]\n/interface/bridge/port: [{bridge: bridge, interface: ether2}, {bridge: bridge, interface: ether3}]\n/ip/address: [{address: 192.0.2.1/24, interface: bridge}]";
    let state = "prune: true\n/interface/bonding: [{name: bond1, mode: 802.3ad, slaves: [ether2, ether3]}]\n/interface/bridge/port: [{bridge: bridge, interface: bond1}]";
    assert_snapshot!(Rig::new(blank(seed)).await.applied(state).await, @"
    applied
    Remove /interface/bridge/port `ether2`
    Remove /interface/bridge/port `ether3`
    Create /interface/bonding `bond1`
    Create /interface/bridge/port `bond1`
    ");
    for learns_client in [true, false] {
        let through_a_port = Rig::new(lab::Options {
            learns_client,
            ..reached_at(seed, "192.0.2.1", "ether2", None)
        })
        .await;
        assert_eq!(
            through_a_port
                .try_apply(state)
                .await
                .failure()
                .unwrap()
                .code,
            Code::Lockout
        );
        assert_eq!(through_a_port.lab.counters().writes, 0);
    }
}

#[tokio::test]
async fn p15_a_change_that_cuts_the_connection() {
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
async fn p16_safe_start_safe_end_unsafe_middle() {
    let seed = "/interface/bridge: [{name: bridge}]\n/interface/bridge/port: [{bridge: bridge, interface: ether3}]\n/interface/vlan: [{name: mgmt, interface: bridge, vlan-id: 99}]\n/ip/address: [{address: 192.0.2.2/24, interface: mgmt}]";
    let rig = Rig::new(reached_at(seed, "192.0.2.2", "ether3", Some(99))).await;
    assert_snapshot!(rig.applied("/interface/bridge: [{name: bridge, vlan-filtering: true}]\n/interface/bridge/vlan: [{bridge: bridge, vlan-ids: 99, tagged: [bridge, ether3]}]").await, @"
    applied
    Create /interface/bridge/vlan `99 on bridge`
    Update /interface/bridge `bridge` vlan-filtering: no -> yes;
    ");
}

#[tokio::test]
async fn p17_never_send_what_was_not_declared() {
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
async fn p18_one_file_two_versions() {
    let state = "/routing/bgp/connection: [{name: up1, as: 64496, router-id: 192.0.2.1, local.role: ebgp, remote.address: 198.51.100.1}]";
    assert_eq!(
        Rig::new(lab::Options {
            version: Version::new(7, 19),
            ..blank("")
        })
        .await
        .apply(state)
        .await
        .plan
        .summary()
        .steps
        .create,
        1
    );
    let newer = Rig::new(lab::Options {
        version: Version::new(7, 20),
        ..blank("")
    })
    .await;
    assert_snapshot!(lines(&newer.try_apply(state).await), @"
    would_fail
    Create /routing/bgp/connection `up1` [Skipped]
    UNKNOWN_FIELD: /routing/bgp/connection has no writable field `router-id` on RouterOS 7.20 | RouterOS 7.19 was the last to have it.
    warning MISSING_FIELD: /routing/bgp/connection `up1` has no `instance`, which RouterOS may require | If it is refused, give `instance` a value.
    ");
    assert_eq!(newer.lab.counters().writes, 0);
}

#[tokio::test]
async fn p19_bytes_that_are_not_utf8() {
    for transport in TRANSPORTS {
        let rig = Rig::over(transport, blank("/ip/dhcp-server/lease: [{address: 192.0.2.20, mac-address: '00:00:5E:00:53:20', comment: {hex: C4EEEC}}]")).await;
        let report = rig
            .apply("prune: false\n/ip/dhcp-server/lease: [{address: 192.0.2.21, mac-address: '00:00:5E:00:53:20'}]")
            .await;
        assert_eq!(report.plan.steps[0].view.diff.len(), 1);
        assert_eq!(
            rig.lab.rows("/ip/dhcp-server/lease")[0]
                .get("comment")
                .unwrap()
                .as_bytes(),
            b"\xC4\xEE\xEC"
        );
    }
}

#[tokio::test]
async fn p20_awkward_characters_in_a_name() {
    const COMMENT: &str = "50% \"off\" $x $[/system/identity/set name=x]; a&b? [c] é \\";
    // Enough rules to be sent as a script.
    let rules: String = (1..=9).map(|port| format!("  - {{chain: forward, in-interface: Office LAN, protocol: tcp, dst-port: {port}, comment: '{COMMENT}'}}\n")).collect();
    for transport in TRANSPORTS {
        let rig = Rig::over(transport, blank("")).await;
        rig.apply(&format!("/interface/bridge: [{{name: Office LAN, comment: '{COMMENT}'}}]\n/ip/address: [{{address: 192.0.2.1/24, interface: Office LAN}}]\n/ip/firewall/filter:\n{rules}")).await;
        assert_eq!(rig.column("/interface/bridge", "comment"), [COMMENT]);
        assert_eq!(rig.column("/ip/firewall/filter", "comment"), [COMMENT; 9]);
        assert!(rig.writes("/ip/firewall/filter").is_empty());
    }
}

#[tokio::test]
async fn p21_a_secret_that_does_not_read_back() {
    let mut rig = Rig::new(blank(
        "/interface/wireguard: [{name: wg0, private-key: '*****'}]",
    ))
    .await;
    let state = "/interface/wireguard: [{name: wg0, private-key: 'bmV3IGtleQ=='}]";
    assert_snapshot!(rig.preview(state).await, @"
    no_change
    warning NOT_COMPARABLE: 1 secret in /interface/wireguard cannot be compared, because the router does not show this user the value: `private-key` of `wg0` | It is left as it is. To write it anyway, pass `--rotate-secrets /interface/wireguard`.
    ");
    rig.planning.rotate_secrets = vec!["/interface/wireguard:other*".into()];
    assert!(!rig.plan(state).await.plan.has_changes());
    rig.planning.rotate_secrets = vec!["/interface/wireguard:wg*".into()];
    rig.apply(state).await;
    assert_eq!(
        rig.column("/interface/wireguard", "private-key"),
        ["bmV3IGtleQ=="]
    );
}

#[tokio::test]
async fn p22_a_secret_stays_out_of_every_output() {
    let rig = Rig::new(blank(
        "/interface/wifi/security: [{name: home, passphrase: old-example-phrase}]",
    ))
    .await;
    let state = "/interface/wifi/security: [{name: home, passphrase: new-example-phrase}]";
    rig.lab.inject(
        Fault::new(Effect::Refuse(
            "failure: new-example-phrase is too weak".into(),
        ))
        .menu("/interface/wifi/security")
        .writes(),
    );
    let (refused, applied) = (rig.try_apply(state).await, rig.apply(state).await);
    assert_snapshot!(lines(&refused), @"
    rolled_back
    Update /interface/wifi/security `home` passphrase: (secret) -> (secret); [Failed]
    HTTP_400: /interface/wifi/security `home`: router `edge` answered: failure: (secret) is too weak | UndoRecord the request to what the router accepts.
    ");
    let journals = walkdir::WalkDir::new(rig.home.path().join(".mikromcp"))
        .into_iter()
        .filter_map(|entry| std::fs::read_to_string(entry.unwrap().path()).ok());
    let outputs: Vec<String> = [refused, applied]
        .iter()
        .flat_map(|report| {
            [
                serde_json::to_string(report).unwrap(),
                format!("{:?}", report.plan.steps),
            ]
        })
        .chain(journals)
        .collect();
    assert_eq!(outputs.len(), 7);
    assert!(
        outputs
            .iter()
            .all(|output| !output.contains("example-phrase"))
    );
}

#[tokio::test]
async fn p23_a_few_rows_in_a_huge_menu() {
    let feed: String = (0..3000)
        .map(|n| {
            format!(
                "  - {{list: feed, address: 198.18.{}.{}, dynamic: true}}\n",
                n / 250,
                n % 250
            )
        })
        .collect();
    let rig = Rig::new(blank(&format!(
        "/ip/firewall/address-list:\n  - {{list: admins, address: 192.0.2.10}}\n{feed}"
    )))
    .await;
    let state = "/ip/firewall/address-list: [{list: admins, address: 192.0.2.10}, {list: admins, address: 192.0.2.11}]";
    assert_eq!(rig.plan(state).await.plan.summary().steps.create, 1);
    assert_eq!(
        rig.lab
            .requests()
            .iter()
            .filter(|command| command.menu == "/ip/firewall/address-list")
            .count(),
        1
    );
    rig.apply(state).await;
    assert!(rig.lab.counters().rows_read < 200);
}

#[tokio::test]
async fn p24_many_small_rows() {
    let state = |count| {
        format!(
            "prune: false\n/ip/dns/static:\n{}",
            (1..=count)
                .map(|n| format!("  - {{name: host{n}.example, address: 192.0.2.{n}}}\n"))
                .collect::<String>()
        )
    };
    let mut rig = Rig::new(blank("")).await;
    rig.apply(&state(250)).await;
    assert_eq!(rig.column("/ip/dns/static", "name")[249], "host250.example");
    assert!(rig.lab.counters().connections <= 14);
    let requests = async |count| {
        rig.lab.reset_counters();
        rig.plan(&state(count)).await;
        rig.lab.counters().requests
    };
    assert_eq!(requests(250).await, requests(1).await);
    rig.set_timeout(Duration::from_millis(100));
    rig.lab.inject(Fault::new(Effect::Stall).forever());
    assert_eq!(
        rig.try_apply(&state(1)).await.failure().unwrap().code,
        Code::TimedOut
    );
}

#[tokio::test]
async fn p25_the_router_refuses_a_step_midway() {
    let state = "/system/identity: {name: new}\n/ip/pool: [{name: lan, ranges: 192.0.2.100-192.0.2.199}]\n/ip/dhcp-server: [{name: lan, interface: ether2, address-pool: lan}]";
    let rig = Rig::new(blank("/system/identity: {name: old}")).await;
    let before = rig.lab.dump();
    rig.lab.inject(
        Fault::new(Effect::Refuse("failure: not today".into()))
            .menu("/ip/dhcp-server")
            .writes(),
    );
    assert_snapshot!(lines(&rig.try_apply(state).await), @"
    rolled_back
    Update /system/identity name: old -> new; [Undone]
    Create /ip/pool `lan` [Undone]
    Create /ip/dhcp-server `lan` [Failed]
    HTTP_400: /ip/dhcp-server `lan`: router `edge` answered: failure: not today | UndoRecord the request to what the router accepts.
    ");
    assert_eq!(rig.lab.dump(), before);
    rig.assert_tidy();
    rig.apply(state).await;
}

#[tokio::test]
async fn p26_running_again_after_an_interruption() {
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
