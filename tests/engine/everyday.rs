//! Changes that operators make every day, where a small slip of ours costs a customer.

use insta::assert_snapshot;
use mikromcp::apply::Status;
use mikromcp::lab::{self, DeviceMode, Effect, Fault};

use super::properties::meaning;
use super::rig::{Rig, blank, factory, lines};
use super::sweep::kill_at;

const UPLINK: &str = "/interface/pppoe-client: [{name: isp, interface: ether1, user: old, password: before, disabled: no}]";

#[tokio::test]
async fn a_shared_comment_does_not_make_another_row_ours() {
    let rig = Rig::new(blank(
        "/user: [{name: bob, group: read, password: his-own, comment: NOC}]
/ip/firewall/filter: [{chain: input, action: accept, protocol: tcp, dst-port: 8291, comment: office}]
/ip/route: [{dst-address: 198.51.100.0/24, gateway: 192.0.2.1, comment: vpn}]
/interface/pppoe-client: [{name: isp, interface: ether2, user: u, password: '*****', disabled: no, comment: wan}]",
    ))
    .await;
    let others = "/user: [{name: alice, group: read, password: her-own, comment: NOC}]
/ip/firewall/filter: [{chain: forward, action: accept, comment: office}]
/ip/route: [{dst-address: 198.51.100.0/24, gateway: 192.0.2.2, distance: 5, comment: vpn}]";
    assert_snapshot!(rig.preview(&format!("prune: false\n{others}")).await, @"
    changes
    Create /user `alice`
    Create /ip/route `198.51.100.0/24 via 192.0.2.2`
    Create /ip/firewall/filter `forward: office`
    ");
    let edits = "/ip/route: [{dst-address: 198.51.100.0/24, gateway: 192.0.2.2, comment: vpn}]
/interface/pppoe-client: [{name: fibre, interface: ether2, user: u, password: declared, comment: wan}]";
    let refused = rig.plan(&format!("prune: false\n{edits}")).await;
    assert_eq!(
        refused
            .plan
            .errors()
            .map(|error| error.code.to_string())
            .collect::<Vec<_>>(),
        ["AMBIGUOUS_MATCH"; 2]
    );
    assert_snapshot!(rig.preview(&format!("prune: true\n{edits}")).await, @"
    changes
    Update /ip/route `198.51.100.0/24 via 192.0.2.1` gateway: 192.0.2.1 -> 192.0.2.2;
    Update /interface/pppoe-client `isp` name: isp -> fibre; password: (secret) -> (secret);
    ");
}

#[tokio::test]
async fn bridge_ports_are_bonded_with_their_comment_kept() {
    let seed = "/interface/bridge: [{name: br}]
/interface/bridge/port: [{bridge: br, interface: ether2, comment: uplink}, {bridge: br, interface: ether3}]";
    let state = "prune: true
/interface/bonding: [{name: bond1, slaves: [ether2, ether3]}]
/interface/bridge/port: [{bridge: br, interface: bond1, comment: uplink";
    let rig = Rig::new(blank(seed)).await;
    assert_snapshot!(rig.preview(&format!("{state}, $was: {{interface: ether2}}}}]")).await, @"
    would_fail
    Update /interface/bridge/port `ether2` interface: ether2 -> bond1;
    Remove /interface/bridge/port `ether3`
    Create /interface/bonding `bond1`
    DEPENDENCY_CYCLE: these steps wait for each other: `/interface/bonding bond1`, `/interface/bridge/port bond1` | Make the change in two applies. If one row takes another's place, `$was` may do it in one.
    DEPENDENCY_CYCLE: these steps wait for each other: `/interface/bonding bond1`, `/interface/bridge/port bond1` | Make the change in two applies. If one row takes another's place, `$was` may do it in one.
    ");
    assert_snapshot!(rig.applied(&format!("{state}}}]")).await, @"
    applied
    Remove /interface/bridge/port `ether2`
    Remove /interface/bridge/port `ether3`
    Create /interface/bonding `bond1`
    Create /interface/bridge/port `bond1`
    ");
}

#[tokio::test]
async fn a_declared_row_is_enabled_where_rows_start_disabled() {
    let rig = Rig::new(blank(UPLINK)).await;
    let state = |prune: bool, more: &str| {
        let rows = format!(
            "{{name: isp, interface: ether1, user: old}}, {{name: spare, interface: ether2, user: u{more}}}"
        );
        format!("prune: {prune}\n/interface/pppoe-client: [{rows}]")
    };
    assert_eq!(rig.apply(&state(true, "")).await.all_warnings().count(), 0);
    assert_eq!(
        rig.column("/interface/pppoe-client", "disabled"),
        ["false", "false"]
    );
    assert_eq!(rig.preview(&state(false, "")).await, "no_change");
    for (prune, more) in [(true, ""), (false, ", disabled: null")] {
        rig.apply(&state(true, ", disabled: yes")).await;
        assert!(
            rig.preview(&state(false, ""))
                .await
                .contains("`spare` also has `disabled=yes`")
        );
        rig.apply(&state(prune, more)).await;
        assert_eq!(
            rig.column("/interface/pppoe-client", "disabled"),
            ["false", "false"]
        );
    }
}

#[tokio::test]
async fn a_field_that_pruning_leaves_is_shown() {
    let lease = "address: 192.0.2.5, mac-address: '00:00:5E:00:53:01'";
    let rig = Rig::new(blank(&format!(
        "/ip/dhcp-server/lease: [{{{lease}, block-access: yes, lease-time: 0s}}]"
    )))
    .await;
    assert_snapshot!(rig.preview(&format!("prune: true\n/ip/dhcp-server/lease: [{{{lease}}}]")).await, @"
    no_change
    warning UNMANAGED_FIELD: 1 field in /ip/dhcp-server/lease left unmanaged, since no default is known for certain: `block-access` of `00:00:5E:00:53:01` | Declare it to manage it.
    ");
}

#[tokio::test]
async fn the_guard_leaves_no_dead_link_in_a_row_that_it_cannot_take_back() {
    let seed =
        format!("{UPLINK}\n/interface/vlan: [{{name: first, interface: ether1, vlan-id: 34}}]");
    let state = "prune: false
/interface/vlan: [{name: isp35, interface: ether1, vlan-id: 35}]
/interface/list/member: [{list: LAN, interface: bridge, $absent: true}]
/interface/pppoe-client: [{name: NAME, $was: {name: isp}, interface: isp35, user: new, password: after}]";
    // A new rule that names it has the rename run while the guard is armed. The password still waits.
    let pulled = state.replace("NAME", "fibre")
        + "\n/ip/firewall/nat: [{chain: srcnat, action: masquerade, out-interface: fibre}]";
    for state in [state.replace("NAME", "isp"), pulled] {
        let mut rig = Rig::new(factory(&seed)).await;
        rig.planning.allow_lockout = true;
        let before = meaning(&rig);
        kill_at(
            &rig,
            Fault::new(Effect::Pass)
                .menu("/interface/list/member")
                .writes(),
            rig.try_apply(&state),
        )
        .await;
        rig.lab.advance(rig.applying.guard_timeout);
        assert_eq!(
            rig.column("/interface/pppoe-client", "interface"),
            ["ether1"]
        );
        let undone = rig
            .rollback(&rig.engine.journals.history()[0].header.journal_id)
            .await;
        assert!(undone.is_success(), "{}", lines(&undone));
        assert_eq!(meaning(&rig), before);
    }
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
async fn a_plan_shows_neither_a_mistyped_secret_nor_a_script_that_goes() {
    let rig = Rig::new(blank(
        "/system/script: [{name: mail, source: 'send password=hunter2'}]",
    ))
    .await;
    let state = "prune: false\n/ppp/secret: [{name: x, pasword: hunter2}]\n/system/script: [{name: mail, $absent: true}]";
    let json = serde_json::to_string(&rig.plan(state).await.report()).unwrap();
    assert!(
        json.contains("pasword") && json.contains("source") && !json.contains("hunter2"),
        "{json}"
    );
    let edited = rig
        .preview("/system/script: [{name: mail, source: 'send password=$stored'}]")
        .await;
    assert!(
        edited.contains("send password=(secret) -> send password=$stored"),
        "{edited}"
    );
    rig.lab
        .edit("/ppp/secret/add name=al password=hunter2")
        .unwrap();
    assert_snapshot!(rig.preview("/ppp/secret: [{password: 'h*', $absent: true}]").await, @"
    would_fail
    VALIDATION_ERROR: `password` in /ppp/secret is a secret, so it cannot pick out rows | Use another field, such as `comment`.
    ");
}

#[tokio::test]
async fn rules_that_no_packet_reaches_are_pointed_out() {
    let seed = "/interface/vlan: [{name: guest, interface: bridge, vlan-id: 20}]\n/ip/firewall/filter: [{chain: forward, action: drop}]";
    let rig = Rig::new(factory(seed)).await;
    let state = |before: &str| {
        format!(
            "prune: false\n/ip/firewall/filter:
  - {{chain: foward, action: drop, src-address: 192.0.2.1}}
  - {{chain: input, action: accept, in-interface: guest, protocol: udp, dst-port: 53}}
  - {{chain: input, action: accept, in-interface: bridge, protocol: udp, dst-port: 123}}
  - {{chain: forward, action: accept, protocol: gre, {before}}}"
        )
    };
    let warnings = rig.plan(&state("")).await.plan.warnings.clone();
    assert_snapshot!(warnings.iter().map(|it| format!("{}: {} | {}\n", it.code, it.message, it.hint)).collect::<String>(), @r#"
    UNKNOWN_NAME: /ip/firewall/filter `foward: drop src-address=192.0.2.1` starts the chain `foward`, which no rule jumps to | Did you mean `forward`?
    BEHIND_CATCH_ALL: /ip/firewall/filter `input: accept dst-port=53 in-interface=guest protocol=udp` would sit behind `input: defconf: drop all not coming from LAN`, which takes its packets first | To put it in front, add `$before: {comment: "defconf: drop all not coming from LAN"}`.
    BEHIND_CATCH_ALL: /ip/firewall/filter `forward: accept protocol=gre` would sit behind `forward: drop`, which takes its packets first | To put it in front, add `$before: {action: "drop", connection-state: null}`.
    "#);
    let pasted = rig
        .plan(&state(
            warnings.last().unwrap().hint.split('`').nth(1).unwrap(),
        ))
        .await;
    assert_eq!(
        (pasted.report().status, pasted.plan.warnings.len()),
        (Status::Changes, warnings.len() - 1)
    );
}

#[tokio::test]
async fn a_rename_that_goes_wrong_says_why() {
    let rig = Rig::new(factory("/interface/wireguard: [{name: wg0}]")).await;
    let state = "prune: false
/interface/ethernet: [{default-name: ether1, name: wan}]
/interface/list/member: [{list: WAN, interface: ether1}]
/interface/wireguard: [{name: wg-old, $was: {name: wg0}}, {name: wg0}]";
    assert_snapshot!(rig.preview(state).await, @"
    would_fail
    Update /interface/ethernet `ether1` name: ether1 -> wan;
    Create /interface/list/member `ether1 in WAN`
    Create /interface/wireguard `wg-old`
    MISSING_REFERENCE: /interface/list/member `ether1 in WAN` names `ether1`, which this plan renames to `wan` | Write the new name here too.
    warning SIMILAR_ROW: `$was` fits /interface/wireguard `wg0`, but the files still declare that row, so this one is created | To hand a name on, rename in one apply, and use the old name again in the next.
    ");
}

#[tokio::test]
async fn what_the_device_mode_or_our_group_forbids_is_foreseen() {
    let rig = Rig::new(lab::Options {
        device_mode: DeviceMode::Home,
        ..blank("")
    })
    .await;
    rig.lab
        .edit("/user/add name=root group=full password=x; /user/set admin group=write")
        .unwrap();
    let state = "prune: false
/system/scheduler: [{name: nightly, interval: 1d, on-event: backup}]
/user: [{name: noc, group: read, password: long-enough}]
/ip/route: [{dst-address: '', gateway: 192.0.2.1}]";
    assert_snapshot!(rig.preview(state).await, @"
    would_fail
    Create /system/scheduler `nightly`
    Create /user `noc`
    Create /ip/route `192.0.2.1`
    MISSING_POLICY: /user `noc` takes the `policy` policy, which our user lacks | `mikromcp doctor` prints the command that grants it.
    INVALID_VALUE: `dst-address` in /ip/route does not take an empty value | It cannot be empty. Write `null` to unset it.
    warning DEVICE_MODE: /system/scheduler `nightly` needs `scheduler`, which the router's device-mode forbids | `/system device-mode update scheduler=yes` allows it, after a button press or a power cut.
    ");
}

#[tokio::test]
async fn a_replaced_interface_is_followed_under_the_names_that_the_plan_gives() {
    let rig = Rig::new(blank(
        "/interface/bridge: [{name: br}]
/interface/eoip: [{name: up, remote-address: 192.0.2.9, tunnel-id: 1}]
/interface/bridge/vlan: [{bridge: br, vlan-ids: 10, tagged: 'up,ether4'}]",
    ))
    .await;
    let state = "prune: false
/interface/ethernet: [{default-name: ether4, name: ether5}, {default-name: ether5, name: ether4}]
/interface/eoip: [{name: up, $absent: true}]
/interface/vxlan: [{name: up, vni: 1}]
/interface/bridge/vlan: [{bridge: br, vlan-ids: 10, tagged: [up, ether5]}]";
    rig.there_and_back(state, "/interface/bridge/vlan", "tagged")
        .await;
}

#[tokio::test]
async fn no_row_can_be_renamed_to_one_of_ours() {
    let rig = Rig::new(blank("/system/script: [{name: a, source: ':put 1'}]")).await;
    let report = rig
        .plan("/system/script: [{name: mikromcp-a, $was: {name: a}}]")
        .await
        .report();
    assert!(
        report
            .failure()
            .unwrap()
            .message
            .contains("kept for the lock and the guard")
    );
}
