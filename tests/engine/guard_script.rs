//! The guard's script, run by the router after we have been killed.

use std::collections::BTreeSet;
use std::time::Duration;

use insta::assert_snapshot;
use mikromcp::config::Transport;
use mikromcp::engine::GuardMode;
use mikromcp::error::Code;
use mikromcp::lab::{self, DeviceMode, Effect, Fault, Service};
use mikromcp::report::Status;

use super::rig::{Rig, TRANSPORTS, at_login, blank, factory, kill_at, lines, meaning};

const SCRIPTS: &str = "/system/script";

async fn always_guarded(options: lab::Options) -> Rig {
    let mut rig = Rig::new(options).await;
    rig.planning.guard = GuardMode::Always;
    rig
}

/// Kills the apply when it logs in to confirm, which is after the last step that the guard covers.
async fn kill_before_confirming(rig: &Rig, state: &str) {
    let planned = rig.plan(state).await;
    assert!(
        planned.plan.guard_script.is_some() && planned.is_ready(),
        "{}",
        lines(&planned.report())
    );
    let login = at_login(rig, Effect::Stall);
    let report = kill_at(rig, login, rig.engine.apply(&planned, &rig.applying)).await;
    assert_eq!(report.as_ref().map(lines), None);
}

fn let_guard_fire(rig: &Rig) {
    rig.lab.advance(rig.applying.guard_timeout * 2);
    rig.assert_tidy();
    assert_no_parts(rig);
}

fn assert_no_parts(rig: &Rig) {
    assert!(!rig.lab.rows(SCRIPTS).iter().any(|row| row.is_temporary()));
}

/// All the script text that has been sent.
fn scripts_sent(rig: &Rig) -> String {
    let requests = rig.lab.requests();
    let sources = requests.iter().flat_map(|command| {
        ["on-event", "source", "script"].map(|name| command.arguments.str(name))
    });
    sources.collect()
}

/// Without the last line, which names the apply.
fn guard_log(rig: &Rig) -> Vec<String> {
    let mut log = rig.column("/log", "message");
    assert!(
        log.pop()
            .unwrap()
            .ends_with("was not confirmed, so its guard has run")
    );
    log
}

fn customers(count: usize) -> String {
    format!(
        "prune: false\n/ip/firewall/mangle:
  - {{$each: range({count}), chain: forward, action: accept, src-address: '10.0.0.${{{{ item }}}}', comment: 'customer ${{{{ item }}}}'}}"
    )
}

#[tokio::test]
async fn the_script_is_the_one_that_the_module_shows() {
    let rig = always_guarded(blank(
        "/ip/pool: [{name: lan, ranges: 192.0.2.10-192.0.2.99, comment: old}]",
    ))
    .await;
    let state = "prune: false\n/ip/pool: [{name: lan, comment: new}]\n/ip/firewall/filter: [{chain: input, action: drop, protocol: udp}]";
    let id = rig.apply(state).await.journal_id.unwrap();
    let script = rig.writes("/system/scheduler")[0]
        .arguments
        .str("on-event")
        .replace(&id, "ID");
    let documented = include_str!("../../src/plan/guard/mod.rs")
        .split("```")
        .nth(1)
        .unwrap()
        .replace("//!", "");
    let words = |text: &str| {
        text.split_whitespace()
            .map(String::from)
            .collect::<Vec<_>>()
    };
    assert_eq!(words(&script), words(&documented)[1..], "\n{script}");
}

#[tokio::test]
async fn a_large_guard_is_stored_in_parts_and_reverts() {
    for device_mode in [DeviceMode::Advanced, DeviceMode::Home] {
        let rig = always_guarded(lab::Options {
            device_mode,
            ..blank("")
        })
        .await;
        let before = meaning(&rig);
        let state = customers(200) + "\n/ip/pool: [{name: last, $absent: true}]";
        rig.lab
            .seed("/ip/pool: [{name: last, ranges: 192.0.2.1}]")
            .unwrap();
        kill_before_confirming(&rig, &state).await;
        assert_eq!(rig.lab.rows("/ip/firewall/mangle").len(), 200);
        let sizes: Vec<usize> = rig
            .lab
            .rows(SCRIPTS)
            .iter()
            .map(|row| row.str("source").len())
            .collect();
        assert!(
            sizes.len() > 1 && sizes.iter().all(|size| *size <= 29_000),
            "{sizes:?}"
        );

        let_guard_fire(&rig);
        assert_eq!(guard_log(&rig), [""; 0]);
        rig.lab.edit("/ip/pool/remove last").unwrap();
        assert_eq!(meaning(&rig), before);
    }
}

#[tokio::test]
async fn a_lock_out_among_many_steps_on_the_way_in_is_reverted() {
    let mut rig = Rig::new(blank("")).await;
    rig.planning.allow_lockout = true;
    let state = "prune: false\n/ip/firewall/filter: [{chain: input, action: drop}]\n/ip/firewall/raw:
  - {$each: range(120), chain: prerouting, protocol: tcp, action: add-src-to-address-list, address-list: 'l${{ item }}', address-list-timeout: 1m}";
    let before = meaning(&rig);
    kill_at(
        &rig,
        Fault::new(Effect::Pass)
            .menu("/ip/firewall/filter")
            .writes(),
        rig.try_apply(state),
    )
    .await;
    assert!(!rig.lab.is_reachable(Service::Www) && rig.lab.rows(SCRIPTS).len() > 1);
    let_guard_fire(&rig);
    assert_eq!(meaning(&rig), before);
}

#[tokio::test]
async fn the_parts_go_with_the_confirmation_and_after_a_kill_while_they_are_stored() {
    for (transport, device_mode) in TRANSPORTS
        .into_iter()
        .zip([DeviceMode::Advanced, DeviceMode::Home])
    {
        let mut rig = Rig::over(
            transport,
            lab::Options {
                device_mode,
                ..blank("")
            },
        )
        .await;
        rig.planning.guard = GuardMode::Always;
        let (state, first_part) = (customers(100), || {
            Fault::new(Effect::Pass).menu(SCRIPTS).verb("add")
        });
        kill_at(&rig, first_part(), rig.try_apply(&state)).await;
        assert!(!rig.lab.rows(SCRIPTS).is_empty());
        let_guard_fire(&rig);

        kill_at(&rig, first_part(), rig.try_apply(&state)).await;
        rig.restart(&[]);
        // The first apply after a kill may only get as far as running the guard that it finds.
        rig.try_apply(&state).await;
        rig.apply(&state).await;
        assert_no_parts(&rig);
        assert_eq!(rig.lab.rows("/ip/firewall/mangle").len(), 100);
    }
}

#[tokio::test]
async fn parts_that_go_out_together_share_their_round_trips() {
    let trips = async |customers_count, parts| {
        let mut options = blank("");
        options.latency.round_trip = Duration::from_millis(300);
        let mut rig = Rig::over(Transport::Api, options).await;
        rig.planning.guard = GuardMode::Always;
        let report = rig.try_apply(&customers(customers_count)).await;
        assert_eq!(report.status, Status::Applied);
        let mut adds = rig.writes(SCRIPTS);
        adds.retain(|write| write.verb == "add");
        assert_eq!(adds.len(), parts);
        rig.lab.round_trips()
    };
    let (with_two, with_three) = tokio::join!(trips(100, 2), trips(150, 3));
    assert_eq!(with_two, with_three);
}

#[tokio::test]
async fn nothing_is_written_without_the_guard_that_was_asked_for() {
    let rig = always_guarded(blank("")).await;
    rig.lab.inject(
        Fault::new(Effect::Refuse("failure: not enough space".into()))
            .menu(SCRIPTS)
            .verb("add")
            .nth(2),
    );
    let report = rig.try_apply(&customers(100)).await;
    assert_eq!(report.status, Status::Error, "{}", lines(&report));
    assert_eq!(rig.lab.rows("/ip/firewall/mangle"), []);
    rig.assert_tidy();
    assert_no_parts(&rig);

    rig.lab
        .seed(&format!("/system/note: {{note: {}}}", "x".repeat(30_000)))
        .unwrap();
    assert_snapshot!(rig.plan("/system/note: {note: short}").await.report().failure().unwrap().message,
        @"what takes back the change to /system/note does not fit into a script");
}

#[tokio::test]
async fn a_row_is_added_again_with_the_fields_that_its_release_takes() {
    let rig = always_guarded(lab::Options {
        version: "7.20".parse().unwrap(),
        ..blank("")
    })
    .await;
    rig.lab
        .seed("/interface/vrrp: [{name: v, interface: ether2, vrid: 7, mtu: 1500}]")
        .unwrap();
    assert_eq!(rig.column("/interface/vrrp", "mtu"), ["1500"]);
    kill_before_confirming(
        &rig,
        "prune: false\n/interface/vrrp: [{name: v, $absent: true}]",
    )
    .await;
    let_guard_fire(&rig);
    assert_eq!(rig.column("/interface/vrrp", "vrid"), ["7"]);
}

#[tokio::test]
async fn a_guard_that_the_router_does_not_compile_stops_the_apply() {
    let seed = "/interface/vrrp: [{name: v, interface: ether2, mtu: 1500}]\n/ip/pool: [{name: a, ranges: 192.0.2.1}]";
    let release = |version: &str| {
        always_guarded(lab::Options {
            version: version.parse().unwrap(),
            ..blank(seed)
        })
    };
    // As if the router were upgraded between the plan and the apply: the guard has a field that it no longer takes.
    let planned = release("7.19")
        .await
        .plan("prune: false\n/interface/vrrp: [{name: v, $absent: true}]")
        .await;
    let rig = release("7.20").await;
    let report = rig.engine.apply(&planned, &rig.applying).await;
    assert_eq!(
        report.failure().map(|error| error.code.clone()),
        Some(Code::GuardFailed),
        "{}",
        lines(&report)
    );
    assert_eq!(rig.lab.rows("/interface/vrrp").len(), 1);
    rig.assert_tidy();

    // One that will not say is not held against the guard.
    rig.lab
        .inject(Fault::new(Effect::Refuse("not enough permissions (9)".into())).verb("execute"));
    rig.apply("prune: false\n/ip/pool: [{name: a, $absent: true}]")
        .await;
}

#[tokio::test]
async fn rows_that_differ_only_in_a_list_are_found() {
    let rig = always_guarded(factory(
        "/interface/bridge/vlan: [{bridge: bridge, vlan-ids: '10,20', tagged: 'bridge,ether2'}, {bridge: bridge, vlan-ids: 30, tagged: 'bridge,ether3'}]
/ip/firewall/mangle: [{chain: forward, connection-state: 'established,related'}, {chain: forward, protocol: tcp, dst-port: '80,443'}]",
    ))
    .await;
    let before = meaning(&rig);
    let state = "prune: true
/interface/bridge/vlan: [{bridge: bridge, vlan-ids: '10,20', tagged: 'bridge,ether4'}, {bridge: bridge, vlan-ids: '40,41', tagged: 'bridge,ether2'}]
/ip/firewall/mangle:
  - {chain: forward, protocol: tcp, dst-port: '80,8080'}
  - {chain: forward, connection-state: 'new,untracked'}
  - {chain: forward, connection-state: 'established,related'}";
    kill_before_confirming(&rig, state).await;
    assert_ne!(meaning(&rig), before);
    let_guard_fire(&rig);
    assert_eq!((meaning(&rig), guard_log(&rig)), (before, Vec::new()));
}

#[tokio::test]
async fn rules_that_no_script_can_tell_apart_keep_their_order() {
    let [slow, fast] = ["1,5:packet", "9,5:packet"]
        .map(|limit| format!("{{chain: custom, action: accept, limit: '{limit}'}}"));
    let (log, drop) = (
        "{chain: custom, action: log}",
        "{chain: custom, action: drop}",
    );
    for rules in [
        format!("{fast}, {log}, {slow}, {drop}"),
        format!("{log}, {fast}, {drop}"),
    ] {
        let rig = always_guarded(blank(&format!(
            "/ip/firewall/filter: [{slow}, {log}, {fast}]"
        )))
        .await;
        let (before, state) = (
            meaning(&rig),
            format!("prune: true\n/ip/firewall/filter: [{rules}]"),
        );
        kill_before_confirming(&rig, &state).await;
        let_guard_fire(&rig);
        assert_eq!(
            meaning(&rig)["/ip/firewall/filter"],
            before["/ip/firewall/filter"],
            "{}",
            rig.preview(&state).await
        );
        rig.apply(&state).await;
    }
}

#[tokio::test]
async fn what_was_edited_by_hand_is_left_and_logged() {
    let rig = always_guarded(factory(
        "/ip/pool: [{name: a, ranges: 192.0.2.1}, {name: b, ranges: 192.0.2.2}]",
    ))
    .await;
    let state = "prune: false
/system/note: {note: ours}
/ip/service: [{name: www, address: '192.168.88.0/24,10.0.0.0/8'}]
/ip/dhcp-server: [{name: defconf, lease-time: 1h}]
/ip/pool: [{name: a, ranges: 192.0.2.11, comment: ours}, {name: b, $absent: true}, {name: c, ranges: 192.0.2.3}, {name: d, ranges: 192.0.2.4}, {name: e, ranges: 192.0.2.5}]";
    kill_before_confirming(&rig, state).await;
    rig.lab
        .edit(
            "/system/note/set note=theirs; /ip/service/set [find name=www dynamic!=yes] address=192.168.0.0/16
            /ip/dhcp-server/set defconf lease-time=2h; /ip/pool/set a ranges=192.0.2.21
            /ip/pool/add name=b ranges=192.0.2.22; /ip/pool/set c ranges=192.0.2.23; /ip/pool/set e comment=theirs",
        )
        .unwrap();
    let_guard_fire(&rig);
    assert_eq!(
        [
            rig.column("/system/note", "note"),
            rig.column("/ip/dhcp-server", "lease-time")
        ],
        [["theirs"], ["2h"]]
    );
    assert!(
        rig.lab
            .rows("/ip/service")
            .iter()
            .any(|row| row.iter().any(|(_, text)| text == "192.168.0.0/16"))
    );
    let kept = ["192.0.2.21", "192.0.2.22", "192.0.2.23", "192.0.2.5"].map(String::from);
    assert_eq!(
        BTreeSet::from_iter(&rig.column("/ip/pool", "ranges")[1..]),
        BTreeSet::from_iter(&kept)
    );
    assert!(!rig.column("/ip/pool", "comment").contains(&"ours".into()));
    assert_snapshot!(guard_log(&rig).join("\n"), @"
    mikromcp: found nothing to revert: /ip/pool b
    mikromcp: found nothing to revert: /ip/pool e
    mikromcp: found nothing to revert: /ip/pool c
    mikromcp: left what is not as written: /ip/pool a
    mikromcp: left what is not as written: /ip/dhcp-server defconf
    mikromcp: left what is not as written: /ip/service www
    mikromcp: left what is not as written: /system/note
    ");
}

#[tokio::test]
async fn a_restored_rule_stays_ahead_of_one_that_was_appended_since() {
    for first in ["", "{chain: custom, action: log}, "] {
        let rig = always_guarded(blank(&format!(
            "/ip/firewall/raw: [{first}{{chain: custom, action: accept}}]"
        )))
        .await;
        let before = rig.column("/ip/firewall/raw", "action");
        kill_before_confirming(&rig, &format!("prune: true\n/ip/firewall/raw: [{first}]")).await;
        rig.lab
            .edit("/ip/firewall/raw/add chain=custom action=drop")
            .unwrap();
        let_guard_fire(&rig);
        assert_eq!(
            rig.column("/ip/firewall/raw", "action"),
            [before, vec!["drop".into()]].concat()
        );
    }
}

#[tokio::test]
async fn the_rule_that_let_us_in_goes_back_ahead_of_one_that_was_inserted_since() {
    let rig = Rig::new(blank(
        "/ip/firewall/raw: [{chain: prerouting, action: accept, protocol: tcp}, {chain: prerouting, action: log}]",
    ))
    .await;
    kill_before_confirming(
        &rig,
        "prune: true\n/ip/firewall/raw: [{chain: prerouting, action: log}]",
    )
    .await;
    rig.lab
        .edit("/ip/firewall/raw/add chain=prerouting action=drop place-before=[find action=log]")
        .unwrap();
    let_guard_fire(&rig);
    assert_eq!(
        rig.column("/ip/firewall/raw", "action"),
        ["accept", "drop", "log"]
    );
}

#[tokio::test]
async fn the_guard_holds_no_secret_script_or_file() {
    let rig = always_guarded(blank(
        "/system/script: [{name: gone, source: ':put MARK1'}, {name: edited, source: ':put MARK2'}]
/tool/netwatch: [{host: 192.0.2.1, down-script: ':put MARK3'}]
/ip/dhcp-client: [{interface: ether3, script: ':put MARK4'}]
/file: [{name: a.txt, contents: MARK5}]
/snmp/community: [{name: MARK6}]
/ip/dns: {use-doh-server: 'https://user:MARK7@dns.example/query'}",
    ))
    .await;
    let state = "prune: false
/system/script: [{name: gone, $absent: true}, {name: edited, source: ':put 1'}]
/tool/netwatch: [{host: 192.0.2.1, $absent: true}]
/ip/dhcp-client: [{interface: ether3, script: ':put 2', use-peer-dns: no}]
/file: [{name: a.txt, contents: new}]
/snmp/community: [{name: MARK6, $absent: true}, {name: MARK8}]
/ip/dns: {use-doh-server: ''}";
    rig.apply(state).await;
    let sent = scripts_sent(&rig);
    assert!(
        sent.contains("use-peer-dns=yes") && !sent.contains("MARK"),
        "{sent}"
    );
}

#[tokio::test]
async fn a_row_with_a_secret_is_parked_until_the_confirmation() {
    let seed = "/interface/wireguard: [{name: vpn, private-key: b2xk}]
/interface/wireguard/peers: [{name: p, interface: vpn, public-key: cGVlcg==, allowed-address: 10.9.0.2/32}]
/ip/address: [{address: 10.9.0.1/24, interface: vpn}]
/interface/vlan: [{name: isp, interface: ether3, vlan-id: 7}]
/interface/pppoe-client: [{name: wan, interface: isp, user: u, password: p, disabled: no}]
/ip/pool: [{name: last, ranges: 192.0.2.1}]";
    let state = "prune: true
/interface/wireguard: []
/interface/wireguard/peers: []
/interface/pppoe-client: []
/interface/vlan: [{name: vpn, interface: ether2, vlan-id: 9}]
/ip/address: [{address: 10.9.0.1/24, interface: vpn}]
/ip/pool: []";
    let mut rig = always_guarded(blank(seed)).await;
    rig.planning.allow_mass_removal = true;
    let before = meaning(&rig);
    kill_before_confirming(&rig, state).await;
    assert_eq!(rig.column("/interface/wireguard", "disabled"), ["true"]);
    let_guard_fire(&rig);
    assert_eq!(meaning(&rig), before);
    assert_eq!(rig.column("/interface/wireguard", "private-key"), ["b2xk"]);
    assert_snapshot!(rig.applied(state).await, @"
    applied
    Update /interface/wireguard `vpn` name: vpn -> swap-7; disabled: no -> yes; (for the moment, to free a unique value)
    Create /interface/vlan `vpn`
    Update /ip/address `10.9.0.1/24 on swap-7` interface: swap-7 -> vpn; (to follow the interface that is replaced)
    Remove /interface/wireguard/peers `p`
    Remove /ip/pool `last`
    Remove /interface/wireguard `swap-7`
    Remove /interface/pppoe-client `wan`
    Remove /interface/vlan `isp`
    ");
    rig.lab.advance(Duration::from_secs(600));
    assert_eq!(rig.lab.rows("/interface/wireguard"), []);
}

#[tokio::test]
async fn a_script_waits_for_the_confirmation_and_goes_before_what_cannot_be_undone() {
    let seed = "/user: [{name: former, group: read, password: x}]
/ip/dhcp-server: [{name: defconf, lease-script: ':put 1'}]";
    let state = "prune: false
/user: [{name: former, $absent: true}]
/ip/dhcp-server: [{name: defconf, lease-script: ':put 2'}]
/interface/bridge: [{name: bridge, vlan-filtering: yes}]";
    let plan = Rig::new(factory(seed)).await.plan(state).await.plan;
    let menus: Vec<&str> = plan.steps.iter().map(|step| step.menu_path()).collect();
    assert_eq!(menus, ["/interface/bridge", "/ip/dhcp-server", "/user"]);
    assert_eq!(plan.guard_script.as_ref().unwrap().steps, [0]);
}

#[tokio::test]
async fn a_guard_too_large_for_a_router_fails_the_plan() {
    let rig = always_guarded(blank("")).await;
    let state =
        "/ip/dns/static: [{$each: range(1500), name: 'h${{ item }}', type: TXT, text: LONG}]";
    let report = rig
        .plan(&state.replace("LONG", &"x".repeat(2500)))
        .await
        .report();
    assert_snapshot!(report.failure().unwrap().message, @"the guard would take more than 3712 kB on the router");
}

#[tokio::test]
async fn what_the_guard_cannot_take_back_is_named() {
    let rig = always_guarded(blank("/ppp/secret: [{name: a, password: old}]")).await;
    assert_snapshot!(rig.preview("/ppp/secret: [{name: a, password: new}]").await, @"
    changes
    Update /ppp/secret `a` password: (secret) -> (secret);
    warning UNGUARDED: the guard cannot take back the change to /ppp/secret `a` | The same goes for every step of this plan, so no guard is armed.
    ");
}

/// Changes to a factory router, and whether each is guarded with a warning, guarded without one, or not guarded.
const RISKS: &[(&str, &str)] = &[
    (
        "/interface/ethernet/switch/acl: [{action: drop, src-ports: ether2}]",
        "warned",
    ),
    ("/interface/ethernet/switch/acl: [{action: drop}]", "warned"),
    (
        "/interface/ethernet/switch/acl: [{action: drop, src-ports: ether1}]",
        "guarded",
    ),
    (
        "/ip/firewall/nat: [{chain: input, action: src-nat, to-addresses: 192.0.2.9}]",
        "warned",
    ),
    (
        "/ip/firewall/nat: [{chain: input, action: src-nat, to-addresses: 192.0.2.9, protocol: udp}]",
        "quiet",
    ),
    ("/ip/service: [{name: ssh, port: 80}]", "warned"),
    ("/ip/service: [{name: ssh, port: 2222}]", "quiet"),
    ("/ip/proxy: {enabled: yes, port: 80}", "warned"),
    ("/ip/socks: {enabled: yes, port: 80}", "warned"),
    ("/ip/settings: {max-neighbor-entries: 1}", "guarded"),
    (
        "/interface/bridge/settings: {use-ip-firewall: yes}",
        "guarded",
    ),
    ("/routing/ospf/instance: [{name: a}]", "guarded"),
    (
        "/queue/simple: [{name: us, target: 192.168.88.0/24, max-limit: 1k/1k}]",
        "guarded",
    ),
    (
        "/queue/simple: [{name: them, target: 198.51.100.7/32, max-limit: 1k/1k}]",
        "quiet",
    ),
    (
        "/ip/dns/static: [{name: nas.lan, address: 192.168.88.5}]",
        "quiet",
    ),
    (
        "/ip/dhcp-server/lease: [{mac-address: '00:00:5E:00:53:01', address: 192.168.88.5}]",
        "quiet",
    ),
    ("/system/identity: {name: edge}", "quiet"),
];

#[tokio::test]
async fn a_menu_is_guarded_unless_it_is_known_to_be_harmless() {
    let extras = [
        "/interface/ethernet/switch/acl",
        "/interface/ethernet/switch/rule",
    ];
    let extras = extras.map(|menu| lab::Extra {
        menu: menu.into(),
        kind: mikromcp::lab::Kind::Ordered,
        fields: Vec::new(),
    });
    let rig = Rig::over(
        TRANSPORTS[0],
        lab::Options {
            extras: extras.into(),
            ..factory("")
        },
    )
    .await;
    for &(state, expected) in RISKS {
        let planned = rig.plan(&format!("prune: false\n{state}")).await;
        assert!(planned.is_ready(), "{}", lines(&planned.report()));
        let is_warned = planned
            .plan
            .warnings
            .iter()
            .any(|warning| warning.code.as_str() == "LOCKOUT_POSSIBLE");
        let outcome = match (planned.plan.guard_script.is_some(), is_warned) {
            (true, true) => "warned",
            (true, false) => "guarded",
            (false, _) => "quiet",
        };
        assert_eq!(outcome, expected, "{state}");
    }
}
